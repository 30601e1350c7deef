//! The passes, which take a kernel from the elaborator's form to one that an emitter can print. Unstable.
//!
//! Some make it faster, some make it safe where a driver's behaviour is undefined, and some avoid a driver's
//! bugs. A few files change nothing: `calls` and `aspects` refuse kernels, and `outputs` informs launches.
//!
//! Every pass keeps these rules:
//!
//! - It takes valid IR and leaves valid IR, as [`crate::ir`] defines that.
//! - It keeps the kernel's results, and which fault a work-item reports first.
//! - It adds no fault site and moves no parameter, since a launch reads those from the kernel as it was
//!   before the passes for its device.
//! - Its output depends only on its input, and never on the order of a hash table, because a stored image is
//!   matched to its kernel by a hash of the generated code.
//!
//! To add a pass, write a function that takes `&mut Kernel` in a file of its own. `ir::rewrite` replaces
//! statements, and `Kernel::rebuild` lends a builder to make new ones; `intel_cpu.rs` is a short example of
//! both. Run the pass through [`Kernel::apply`], which validates its result, and test it in `tests/compiler`.

mod answer;
mod aspects;
mod calls;
mod carry;
mod checks;
mod coarsening;
mod constant_propagation;
mod converge;
mod dead_code;
mod divergence;
mod intel_cpu;
mod joins;
mod jumps;
mod one_barrier;
mod outputs;
mod sums;
mod work_mapping;

pub use answer::with_answers;
pub(crate) use aspects::needs;
pub use aspects::{Profile, Requirements, SetMethod, Unmet};
pub use calls::check_calls;
pub use checks::gather_checks;
pub use constant_propagation::{is_worth_propagating, propagate_constants};
pub use converge::lower_faults;
pub use dead_code::eliminate_dead_code;
pub(crate) use divergence::declare_divergence_faults;
pub use divergence::{PARTIAL_GROUP, guard_collectives};
pub use intel_cpu::suit_intels_vectoriser;
pub use joins::merge_joins;
pub use jumps::thread_jumps;
pub use one_barrier::merge_barriers;
pub use outputs::pure_outputs;
pub use sums::compensate_sums;
pub use work_mapping::{WorkMapping, map_work_items, plan_work_mapping};

use crate::ir::{Feature, Kernel, Op};

/// What a driver's compiler can do, beyond OpenCL 1.2.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub sub_groups: bool,
    /// Whether the driver runs a work-group as a loop on one core. Of such drivers only Intel's has
    /// `sub_groups`.
    pub is_cpu: bool,
    pub float_atomic_add: bool,
    pub half_conversion: bool,
    pub work_mapping: WorkMapping,
    /// Whether the emitter can print [`Op::ThreadsAreIndependent`] and [`Op::Vote`].
    pub may_have_independent_threads: bool,
}

/// The kernel as an emitter needs it for a compiler with these abilities.
pub fn specialise(kernel: &Kernel, abilities: Abilities) -> Kernel {
    let answer = |op: &Op| match op {
        Op::Has(Feature::SubGroups) => Some(abilities.sub_groups.into()),
        Op::Has(Feature::FloatAtomicAdd) => Some(abilities.float_atomic_add.into()),
        Op::Has(Feature::HalfConversion) => Some(abilities.half_conversion.into()),
        _ => None,
    };
    let mut kernel = with_answers(kernel, &answer).into_owned();
    kernel.validate_after("folding the compiler's features");
    kernel.sub_group_size = kernel.sub_group_size.filter(|_| abilities.sub_groups);
    kernel.apply("guarding collectives", guard_collectives);
    kernel.apply("merging joins", merge_joins);
    if is_worth_propagating(&kernel) {
        kernel.apply("jump threading", thread_jumps);
        kernel.apply("constant propagation", propagate_constants);
        kernel.apply("dead code elimination", eliminate_dead_code);
    }
    kernel.apply("gathering checks", gather_checks);
    kernel.apply("compensating sums", |it| compensate_sums(it, abilities.work_mapping));
    kernel.apply("work mapping", |it| map_work_items(it, abilities.work_mapping));
    kernel.apply("lowering faults", |it| lower_faults(it, abilities.may_have_independent_threads));
    match (abilities.is_cpu, abilities.sub_groups) {
        (false, _) => {}
        (true, true) => kernel.apply("suiting Intel's vectoriser", suit_intels_vectoriser),
        (true, false) => kernel.apply("merging barriers", merge_barriers),
    }
    kernel
}
