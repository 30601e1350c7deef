//! What a kernel needs of its device, once that has answered its questions.

use std::borrow::Cow;
use std::fmt;

use super::with_answers;
use crate::elaborate::Refusal;
use crate::ir::{Kernel, Op, Question, Scalar, Source, Statement, Value, walk};
use crate::{Architecture, Aspect, KernelInfo};

/// The aspects that [`needs`] can find.
const OPTIONAL_FEATURES: [Aspect; 2] = [Aspect::Fp64, Aspect::Atomic64];

/// A device has exactly one aspect of each list.
const ONE_OF_EACH: [&[Aspect]; 2] = [
    &[Aspect::Native, Aspect::Offload],
    &[Aspect::Cpu, Aspect::Gpu, Aspect::Accelerator, Aspect::Custom],
];

/// Each aspect that the code uses, with the first line that does.
pub(crate) fn needs(kernel: &Kernel) -> Vec<(Aspect, Option<Source>)> {
    let mut needs: Vec<(_, Option<_>)> = Vec::new();
    let is_f64 = |value: &Value| kernel.scalar_of(*value) == Scalar::F64;
    walk(&kernel.body, &mut |statement| {
        let (mut uses_f64, mut is_wide_atomic) = (statement.operands().iter().any(is_f64), false);
        let source = match statement {
            Statement::Define(value, op) => {
                uses_f64 |= is_f64(value);
                is_wide_atomic =
                    matches!(op, Op::Atomic(..)) && kernel.scalar_of(*value).bits() == 64;
                kernel.values[value.0].source
            }
            Statement::Store(.., source) => *source,
            _ => None,
        };
        for (aspect, is_used) in OPTIONAL_FEATURES.into_iter().zip([uses_f64, is_wide_atomic]) {
            match needs.iter_mut().find(|need| need.0 == aspect) {
                _ if !is_used => {}
                Some(need) => need.1 = need.1.or(source),
                None => needs.push((aspect, source)),
            }
        }
    });
    needs
}

/// What a kernel can learn of a device.
pub struct Profile<'a> {
    pub architecture: Architecture,
    pub has: &'a dyn Fn(Aspect) -> bool,
}

/// A method in one of the kernel's sets, compiled alone, for any arguments.
#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub source: Source,
    pub ir: Kernel,
}

/// An aspect that a kernel needs and a device lacks. It prints as what needs it.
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

/// What a kernel needs beyond its own code.
pub struct Requirements {
    declared: &'static [Aspect],
    source: Source,
    members: Vec<Member>,
}

impl Requirements {
    /// Refuses a `device_has` that leaves out an aspect which the code cannot do without.
    pub fn new(info: &KernelInfo, ir: &Kernel, members: Vec<Member>) -> Result<Self, Refusal> {
        let (declared, source) =
            (info.device_has(), Source { file: info.file(), line: info.line() });
        let this = Self { declared, source, members };
        if info.declares_aspects() {
            let has = |aspect| declared.contains(&aspect);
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

    /// The kernel with its questions answered, if the device has all that it then needs.
    pub fn apply<'a>(
        &self,
        ir: &'a Kernel,
        device: &Profile<'_>,
    ) -> Result<Cow<'a, Kernel>, Unmet> {
        if let Some(&aspect) = self.declared.iter().find(|&&aspect| !(device.has)(aspect)) {
            return Err(Unmet {
                aspect,
                needed_by: format!("its `device_has` at {}", self.source),
            });
        }
        let [family, number] = device.architecture.parts();
        let answer = |op: &Op| match *op {
            Op::Ask(Question::Has(aspect)) => Some((device.has)(aspect).into()),
            Op::Ask(Question::Family) => Some(family.into()),
            Op::Ask(Question::Number) => Some(number.into()),
            _ => None,
        };
        self.check(ir, &answer, device.has)
    }

    fn check<'a>(
        &self,
        ir: &'a Kernel,
        answer: &dyn Fn(&Op) -> Option<u64>,
        has: &dyn Fn(Aspect) -> bool,
    ) -> Result<Cow<'a, Kernel>, Unmet> {
        let lacking = |ir: &Kernel| needs(ir).into_iter().find(|need| !has(need.0));
        let ir = with_answers(ir, answer);
        if let Some((aspect, source)) = lacking(&ir) {
            let needed_by = format!("the code at {}", source.unwrap_or(self.source));
            return Err(Unmet { aspect, needed_by });
        }
        for member in &self.members {
            if let Some((aspect, source)) = lacking(&with_answers(&member.ir, answer)) {
                let (name, source) = (&member.name, source.unwrap_or(member.source));
                let needed_by = format!("{name}, which is in one of its sets, at {source}");
                return Err(Unmet { aspect, needed_by });
            }
        }
        Ok(ir)
    }

    fn with_members<'a>(&'a self, ir: &'a Kernel) -> impl Iterator<Item = &'a Kernel> {
        [ir].into_iter().chain(self.members.iter().map(|member| &member.ir))
    }

    /// The aspects that can change what [`Requirements::apply`] returns.
    pub fn asked_aspects(&self, ir: &Kernel) -> Vec<Aspect> {
        let mut aspects = self.declared.to_vec();
        for ir in self.with_members(ir) {
            aspects.extend(needs(ir).iter().map(|need| need.0));
            aspects.extend(ir.questions().into_iter().filter_map(|question| match question {
                Question::Has(aspect) => Some(aspect),
                _ => None,
            }));
        }
        aspects.sort();
        aspects.dedup();
        aspects
    }

    /// Whether the architecture can.
    pub fn asks_architecture(&self, ir: &Kernel) -> bool {
        let mut questions = self.with_members(ir).flat_map(Kernel::questions);
        questions.any(|question| !matches!(question, Question::Has(_)))
    }
}
