//! Finds the aspects that a kernel needs, and refuses a device that lacks one.
//!
//! The device's answers to the kernel's questions are folded in first, so code that is guarded by
//! `this_device_has` needs nothing of a device that does not run it.

use std::borrow::Cow;
use std::fmt;

use super::answer::{Answer, with_answers};
use crate::ir::{Kernel, Need, Op, Question, SetMethod, Source};
use sycl_abi::plan::Refusal;
use sycl_abi::target::TargetInfo;
use sycl_abi::{Aspect, KernelInfo};

/// The aspects that [`Kernel::needs`] can find.
const OPTIONAL_FEATURES: [Aspect; 2] = [Aspect::Fp64, Aspect::Atomic64];

/// A device has exactly one aspect of each list.
const ONE_OF_EACH: [&[Aspect]; 2] = [
    &[Aspect::Native, Aspect::Offload],
    &[Aspect::Cpu, Aspect::Gpu, Aspect::Accelerator, Aspect::Custom],
];

/// An aspect that a kernel needs and a device lacks. It prints as a clause that says what needs the aspect.
#[derive(Clone, Debug)]
pub struct Unmet {
    pub aspect: Aspect,
    needed_by: String,
}

impl fmt::Display for Unmet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} needs the aspect `{}`", self.needed_by, self.aspect)
    }
}

/// The aspects that a kernel needs beyond those of its own code: the ones in its `device_has`, and the ones
/// that the methods in its sets of `indirectly_callable` impls need.
pub struct Requirements {
    declared: &'static [Aspect],
    source: Source,
    methods: Vec<SetMethod>,
}

impl Requirements {
    /// Collects the requirements. Refuses a `device_has` that leaves out an aspect which the code needs.
    pub fn new(info: &KernelInfo, ir: &Kernel, methods: Vec<SetMethod>) -> Result<Self, Refusal> {
        let (declared, source) = (info.device_has(), Source::of_kernel(info));
        let this = Self { declared, source, methods };
        if info.declares_aspects() {
            let has = |aspect| declared.contains(&aspect);
            // The check assumes the poorest device that has the declared aspects. Such a device lacks each
            // optional feature that is not listed, and each aspect that a listed aspect excludes.
            let is_ruled_out = |aspect| {
                let rivals = ONE_OF_EACH.iter().filter(|group| group.contains(&aspect));
                OPTIONAL_FEATURES.contains(&aspect) || rivals.copied().flatten().any(|&it| has(it))
            };
            let answer = |op: &Op| match *op {
                Op::Ask(Question::Has(it)) if has(it) || is_ruled_out(it) => Some(has(it).into()),
                _ => None,
            };
            if let Err(unmet) = this.check(ir, &answer, &has) {
                let message = format!(
                    "its `device_has` is incomplete: {unmet}. List that too, or guard the code by \
                     asking `this_device_has` for it"
                );
                return Err(Refusal::new(message, source));
            }
        }
        Ok(this)
    }

    /// Returns the kernel with the device's answers folded in. Fails if that kernel still needs an aspect
    /// which the device lacks.
    pub fn apply<'a>(&self, ir: &'a Kernel, to: &TargetInfo) -> Result<Cow<'a, Kernel>, Unmet> {
        if let Some(&aspect) = self.declared.iter().find(|&&aspect| !to.has(aspect)) {
            let needed_by = format!("its `device_has` at {}", self.source);
            return Err(Unmet { aspect, needed_by });
        }
        let [family, number] = to.architecture.parts();
        let answer = |op: &Op| match *op {
            Op::Ask(Question::Has(aspect)) => Some(to.has(aspect).into()),
            Op::Ask(Question::Family) => Some(family.into()),
            Op::Ask(Question::Number) => Some(number.into()),
            _ => None,
        };
        self.check(ir, &answer, &|aspect| to.has(aspect))
    }

    /// Folds in the answers, and then requires `has` of each aspect that the kernel or a method still needs.
    fn check<'a>(
        &self,
        ir: &'a Kernel,
        answer: Answer<'_>,
        has: &dyn Fn(Aspect) -> bool,
    ) -> Result<Cow<'a, Kernel>, Unmet> {
        let lacking = |ir: &Kernel| ir.needs().into_iter().find(|need| !has(need.aspect));
        let ir = with_answers(ir, answer);
        if let Cow::Owned(changed) = &ir {
            changed.validate_after("folding the device's answers");
        }
        if let Some(Need { aspect, source }) = lacking(&ir) {
            let needed_by = format!("the code at {}", source.unwrap_or(self.source));
            return Err(Unmet { aspect, needed_by });
        }
        for method in &self.methods {
            if let Some(Need { aspect, source }) = lacking(&with_answers(&method.ir, answer)) {
                let (name, source) = (&method.name, source.unwrap_or(method.source));
                let needed_by = format!("{name}, which is in one of its sets, at {source}");
                return Err(Unmet { aspect, needed_by });
            }
        }
        Ok(ir)
    }

    fn with_methods<'a>(&'a self, ir: &'a Kernel) -> impl Iterator<Item = &'a Kernel> {
        [ir].into_iter().chain(self.methods.iter().map(|method| &method.ir))
    }

    /// The aspects that can change what [`Requirements::apply`] returns.
    pub fn asked_aspects(&self, ir: &Kernel) -> Vec<Aspect> {
        let mut aspects = self.declared.to_vec();
        for ir in self.with_methods(ir) {
            aspects.extend(ir.needs().iter().map(|need| need.aspect));
            aspects.extend(ir.questions().into_iter().filter_map(|question| match question {
                Question::Has(aspect) => Some(aspect),
                _ => None,
            }));
        }
        aspects.sort();
        aspects.dedup();
        aspects
    }

    /// Whether the device's architecture can change what [`Requirements::apply`] returns.
    pub fn asks_architecture(&self, ir: &Kernel) -> bool {
        let mut questions = self.with_methods(ir).flat_map(Kernel::questions);
        questions.any(|question| !matches!(question, Question::Has(_)))
    }
}
