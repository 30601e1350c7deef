//! Passes over a finished kernel. Unstable.

mod answer;
mod aspects;
mod calls;
mod checks;
mod converge;
mod divergence;
mod intel_cpu;
mod joins;
mod jumps;
mod one_barrier;
mod outputs;
mod packs;
mod prune;
mod spread;
mod sums;

use answer::with_answers;
pub(crate) use aspects::needs;
pub use aspects::{Member, Profile, Requirements, Unmet};
pub use calls::check_calls;
pub use divergence::PARTIAL_GROUP;
pub(crate) use divergence::declare_divergence_faults;
pub use outputs::pure_outputs;
pub use prune::prune;
pub use spread::{Spread, plan_spread};

use crate::ir::{Feature, Kernel, Op};

/// What a driver's compiler can do, beyond OpenCL 1.2.
#[derive(Clone, Copy, Debug)]
pub struct Abilities {
    pub sub_groups: bool,
    /// Whether it makes a work-group into a loop on one core. Of such drivers only Intel's has `sub_groups`.
    pub is_cpu: bool,
    pub float_atomic_add: bool,
    pub half_conversion: bool,
    pub spread: Spread,
    /// Whether it can answer [`Op::ThreadsAreIndependent`].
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
    kernel.sub_group_size = kernel.sub_group_size.filter(|_| abilities.sub_groups);
    let mut kernel = divergence::check_meetings(kernel);
    joins::merge_joins(&mut kernel);
    checks::gather_checks(&mut kernel);
    let kernel = sums::settle_sums(kernel, abilities.spread);
    let kernel = spread::spread_items(kernel, abilities.spread);
    let kernel = converge::spell_out_faults(kernel, abilities);
    match (abilities.is_cpu, abilities.sub_groups) {
        (false, _) => kernel,
        (true, true) => intel_cpu::suit_intels_vectoriser(kernel),
        (true, false) => one_barrier::with_one_barrier(kernel),
    }
}
