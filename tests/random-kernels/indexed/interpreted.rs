//! Interprets the forms of an indexed kernel, for targets that the machine need not have.

use std::sync::atomic::{AtomicUsize, Ordering};

use sycl_abi::plan::{LaunchPlan, Variant, WIDEST_ACCESS};
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::interpreter::Launch;
use sycl_compiler::ir::Kernel;
use sycl_compiler::passes::Facts;
use sycl_compiler::{Draft, Launches};

use super::IndexedKernel;
use super::trial::{FUEL, Outcome, Trial};
use crate::Verdict;
use crate::random::Random;

const ROUNDS: usize = 8;

/// What a form's IR has if an optimisation applied to it, and how many forms have had that.
static MARKS: [(&str, &str, AtomicUsize); 4] = [
    ("forms", "kernel ", AtomicUsize::new(0)),
    ("with vectors", " vector $", AtomicUsize::new(0)),
    ("with dot products", "= Dot", AtomicUsize::new(0)),
    ("with unrolled loops that remain", "unrolled by(1)", AtomicUsize::new(0)),
];
static LAUNCHES: AtomicUsize = AtomicUsize::new(0);
static FAULTS: AtomicUsize = AtomicUsize::new(0);

/// Tells what has been interpreted so far.
pub fn summary() -> String {
    let [launches, faults] = [&LAUNCHES, &FAULTS].map(|it| it.load(Ordering::Relaxed));
    let marks = MARKS.each_ref().map(|it| format!("{} {}", it.2.load(Ordering::Relaxed), it.0));
    format!("{launches} launches, of which {faults} fault, in {}", marks.join(", "))
}

/// A draft, with each form that has been made of it.
struct Forms {
    variant: Variant,
    draft: Draft,
    forms: Vec<(Facts, Kernel)>,
}

impl Forms {
    /// The form that assumes all that is proved of a launch, and one of the others that the launch may take.
    fn for_launch(&mut self, words: &[u64], random: &mut Random) -> [&Kernel; 2] {
        let facts = self.draft.questions.answers(words);
        let own = self.forms.iter().position(|it| it.0 == facts).unwrap_or_else(|| {
            let form = self.draft.lowered(&facts).unwrap();
            let text = form.to_string();
            for (_, mark, count) in &MARKS {
                count.fetch_add(text.contains(mark).into(), Ordering::Relaxed);
            }
            self.forms.push((facts.clone(), form));
            self.forms.len() - 1
        });
        let right = Vec::from_iter(self.forms.iter().filter(|it| facts.imply(&it.0)));
        [&self.forms[own].1, &random.pick(&right).1]
    }
}

impl IndexedKernel {
    /// Every kernel is tried for CUDA, and for one other target.
    pub fn interpret(&self, seed: u64) -> Verdict {
        let (trials, mut random) = (self.trials(seed, ROUNDS), Random::new(seed));
        let opencl = |is_cpu, has_sub_groups| {
            TargetInfo { is_cpu, has_sub_groups, ..TargetInfo::new(Dialect::OpenClC) }
                .with_usual_faults()
        };
        let [cuda, hip, spirv] = [Dialect::Cuda, Dialect::Hip, Dialect::Spirv].map(TargetInfo::new);
        let other = random.pick(&[
            hip,
            spirv,
            opencl(false, false),
            opencl(true, false),
            opencl(true, true),
        ]);
        for (target, step) in [(cuda, 1), (other, 3)] {
            let mut drafts = Vec::new();
            for (trial, expected) in trials.iter().step_by(step) {
                self.interpret_trial(trial, expected, &target, &mut drafts, &mut random)
                    .map_err(|why| format!("{why}\nfor {trial:?}\non {target:?}"))?;
            }
        }
        Ok(())
    }

    fn interpret_trial(
        &self,
        trial: &Trial,
        expected: &Outcome,
        target: &TargetInfo,
        drafts: &mut Vec<Forms>,
        random: &mut Random,
    ) -> Result<(), String> {
        let lacks_pointers = target.dialect == Dialect::OpenClC;
        let has_an_offset = trial.offsets.iter().any(|&it| it > 0);
        let variant =
            if lacks_pointers && has_an_offset { Variant::PITCHED } else { trial.variant() };
        let program = (self.entry)().program(variant).expect("the kernel is accepted");
        let own_local_bytes = program.plan.own_local_bytes(trial.group.iter().product());
        let launch = trial.launch(&program.info, variant, own_local_bytes);

        let words = &launch.words[..];
        let suits =
            |it: &Forms| it.variant == variant && it.draft.has_shape(|number| words[number]);
        let at = drafts.iter().position(suits).unwrap_or_else(|| {
            // As in the runtime, the later shapes share a draft.
            let launches = match drafts.len() {
                ..3 => Launches::ShapedLike(words),
                _ => random.pick(&[Launches::OfAnyShape, Launches::All]),
            };
            let draft = Draft::new(self.compiled(), target, variant, launches)
                .expect("the kernel compiles");
            drafts.push(Forms { variant, draft, forms: Vec::new() });
            drafts.len() - 1
        });
        let [own, other] = drafts[at].for_launch(words, random);
        for form in [own].into_iter().chain((!std::ptr::eq(own, other)).then_some(other)) {
            let launch = on_a_grid(launch.clone(), trial, target, &program.plan, form, random);
            let got = Outcome::of(launch, form).map_err(|why| format!("{why:?}"));
            got.and_then(|got| compare(&got, expected)).map_err(|why| format!("{form}{why}"))?;
            LAUNCHES.fetch_add(1, Ordering::Relaxed);
            FAULTS.fetch_add((!expected.faults.is_empty()).into(), Ordering::Relaxed);
        }
        Ok(())
    }
}

/// The launch as a driver of the `target` could run it.
fn on_a_grid(
    mut launch: Launch,
    trial: &Trial,
    target: &TargetInfo,
    plan: &LaunchPlan,
    form: &Kernel,
    random: &mut Random,
) -> Launch {
    let is_cpp = matches!(target.dialect, Dialect::Cuda | Dialect::Hip);
    if trial.group.is_empty() {
        launch.group_size = random.pick(&[1, 4, 5]);
        launch.groups = match is_cpp && (form.coarsening_factor > 1 || form.has_grid_stride_loop) {
            true if form.coarsening_factor > 1 && form.is_specialized => {
                trial.items().div_ceil(launch.group_size * form.coarsening_factor as u64)
            }
            true => random.pick(&[1, 2, 13]),
            false => trial.items().div_ceil(launch.group_size),
        };
    }
    let plan = LaunchPlan { staged_bytes: form.staged_bytes, ..*plan };
    Launch {
        spare_groups: random.below(2) as u64,
        local_bytes: plan.local_bytes_with_staged(launch.local_bytes as usize) as u64,
        local_align: if is_cpp { WIDEST_ACCESS as u64 } else { 8 },
        has_independent_threads: random.below(2) == 0,
        fuel: 100 * FUEL,
        ..launch
    }
}

fn compare(got: &Outcome, expected: &Outcome) -> Result<(), String> {
    if !got.faults.is_subset(&expected.faults)
        || got.faults.is_empty() != expected.faults.is_empty()
    {
        return Err(format!("the faults are {:?}, not among {:?}", got.faults, expected.faults));
    }
    let mut buffers = got.buffers.iter().zip(&expected.buffers);
    match buffers.position(|(got, expected)| !got.changes().eq(expected.changes())) {
        Some(buffer) if expected.faults.is_empty() => Err(format!("buffer {buffer} differs")),
        _ => Ok(()),
    }
}
