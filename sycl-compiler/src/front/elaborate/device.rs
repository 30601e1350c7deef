//! What a kernel asks about its device.

use super::value::Val;
use super::{Elaborator, Outcome};
use crate::front::syntax::standard;
use crate::ir::{BinaryOp, Comparison, Op, Question, Scalar};
use sycl_abi::Aspect;

impl Elaborator {
    pub(super) fn about_the_device(
        &mut self,
        name: &str,
        arguments: &[Val],
    ) -> Outcome<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("this_device_has", [aspect]) => {
                let Val::Enum(_, tag, variants) = aspect else {
                    return self.unsuited(aspect, "ask its device for");
                };
                let mut has = self.builder.boolean(false);
                for (index, &aspect) in Aspect::ALL.iter().enumerate() {
                    if variants[index].is_some() {
                        let is_asked = self.builder.compare_to(Comparison::Eq, *tag, index as i128);
                        let answer =
                            self.builder.define(Scalar::Bool, Op::Ask(Question::Has(aspect)));
                        let counts = self.builder.binary(BinaryOp::And, is_asked, answer);
                        has = self.builder.binary(BinaryOp::Or, has, counts);
                    }
                }
                has.into()
            }
            ("this_architecture", []) => {
                let ask = |part| self.builder.define(Scalar::U32, Op::Ask(part)).into();
                Val::standard(
                    &standard::ARCHITECTURE,
                    [Question::Family, Question::Number].map(ask).into(),
                )
            }
            _ => return Ok(None),
        }))
    }
}
