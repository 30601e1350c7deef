//! One suite for every backend. A test on a device is named `module::test::backend:index`.

#[macro_use]
mod harness;

mod abi;
mod aot;
mod buffers;
mod bundles;
mod cache;
mod compilers;
mod device_code;
mod devices;
mod faults;
mod ffi;
mod images;
mod intel_gpus;
mod interop;
mod introspection;
mod kernels;
mod language;
mod launches;
mod loading;
mod ordering;
mod parallel;
mod queries;
mod repeats;
mod routes;
mod runtime;
mod selection;
mod specialization;
mod stand_in;
mod tuning;
mod virtual_calls;

fn main() -> std::process::ExitCode {
    harness::run(&[
        devices::TESTS,
        selection::selector::TESTS,
        selection::choice::TESTS,
        selection::identity::TESTS,
        buffers::TESTS,
        kernels::TESTS,
        launches::TESTS,
        ordering::TESTS,
        faults::TESTS,
        ffi::headers::TESTS,
        ffi::programs::TESTS,
        ffi::released::TESTS,
        ffi::stored::TESTS,
        ffi::wording::TESTS,
        language::calls::TESTS,
        language::captures::TESTS,
        language::casts::TESTS,
        language::chunks::TESTS,
        language::clones::TESTS,
        language::closures::TESTS,
        language::coercions::TESTS,
        language::constants::TESTS,
        language::control::TESTS,
        language::crates::TESTS,
        language::data::TESTS,
        language::derefs::TESTS,
        language::discriminants::TESTS,
        language::effects::TESTS,
        language::elements::TESTS,
        language::fast_math::TESTS,
        language::floats::TESTS,
        language::functions::TESTS,
        language::halves::TESTS,
        language::hidden::TESTS,
        language::inference::TESTS,
        language::instances::TESTS,
        language::integers::TESTS,
        language::iterators::TESTS,
        language::lifetimes::TESTS,
        language::math::TESTS,
        language::names::TESTS,
        language::nesting::TESTS,
        language::operators::TESTS,
        language::options::TESTS,
        language::order::TESTS,
        language::paths::TESTS,
        language::patterns::TESTS,
        language::references::TESTS,
        language::refusals::TESTS,
        language::results::TESTS,
        language::shadowing::TESTS,
        language::slices::TESTS,
        language::sorting::TESTS,
        language::sources::TESTS,
        language::standard_traits::TESTS,
        language::traits::TESTS,
        language::unmarked::TESTS,
        language::wide::TESTS,
        parallel::atomics::TESTS,
        parallel::barriers::TESTS,
        parallel::collectives::TESTS,
        parallel::corners::TESTS,
        parallel::cpu_drivers::TESTS,
        parallel::digits::TESTS,
        parallel::divergence::TESTS,
        parallel::exchanges::TESTS,
        parallel::faults::TESTS,
        parallel::groups::TESTS,
        parallel::native_paths::TESTS,
        parallel::owned::TESTS,
        parallel::placements::TESTS,
        parallel::printing::TESTS,
        parallel::reducers::TESTS,
        parallel::refusals::TESTS,
        parallel::shapes::TESTS,
        parallel::tools::TESTS,
        parallel::views::TESTS,
        parallel::local_limit::TESTS,
        introspection::lines::TESTS,
        specialization::TESTS,
        tuning::checks::TESTS,
        tuning::costs::TESTS,
        tuning::functions::TESTS,
        tuning::packs::TESTS,
        tuning::ranges::TESTS,
        tuning::stacks::TESTS,
        introspection::aspects::TESTS,
        introspection::info::TESTS,
        introspection::properties::TESTS,
        runtime::awaiting::TESTS,
        runtime::contexts::TESTS,
        runtime::host_tasks::TESTS,
        runtime::misuse::TESTS,
        runtime::model::TESTS,
        runtime::native_commands::TESTS,
        runtime::capture::TESTS,
        runtime::exit::TESTS,
        runtime::graphs::TESTS,
        runtime::handlers::TESTS,
        runtime::long_runs::TESTS,
        runtime::memory::TESTS,
        runtime::process::TESTS,
        runtime::profiling::TESTS,
        runtime::scale::TESTS,
        runtime::signals::TESTS,
        runtime::slices::TESTS,
        runtime::temporaries::TESTS,
        virtual_calls::buffers::TESTS,
        virtual_calls::made::TESTS,
        virtual_calls::refusals::TESTS,
        virtual_calls::sets::TESTS,
        interop::order::TESTS,
        interop::round_trips::TESTS,
        interop::streams::TESTS,
        interop::graphs::TESTS,
        interop::functions::TESTS,
        interop::pointers::TESTS,
        interop::sub_devices::TESTS,
        interop::unfenced::TESTS,
        interop::opencl_only::TESTS,
        interop::level_zero_only::TESTS,
        interop::cuda_only::TESTS,
        bundles::building::TESTS,
        bundles::launching::TESTS,
        bundles::handles::TESTS,
        queries::TESTS,
        repeats::TESTS,
        cache::reuse::TESTS,
        cache::bounds::TESTS,
        cache::hazards::TESTS,
        images::choosing::TESTS,
        images::running::TESTS,
        stand_in::costs::TESTS,
        stand_in::failures::TESTS,
        stand_in::memory::TESTS,
        stand_in::ownership::TESTS,
        stand_in::hip::TESTS,
        stand_in::level_zero::TESTS,
        stand_in::discrete_gpus::TESTS,
        stand_in::old_drivers::TESTS,
        stand_in::threads::TESTS,
        stand_in::sweep::TESTS,
        runtime::soak::TESTS,
        loading::TESTS,
        aot::files::TESTS,
        aot::building::TESTS,
        abi::TESTS,
        device_code::building::TESTS,
        device_code::running::TESTS,
        compilers::TESTS,
        intel_gpus::TESTS,
        routes::TESTS,
    ])
}
