//! A function of each element of an array.

use super::{CDialect, Emitter, host};
use crate::ir::{Intrinsic, Mapping, Scalar, Value, Variable};

/// The elements of one of OpenCL's vectors.
const VECTOR: usize = 16;

impl Emitter<'_> {
    pub(super) fn map(&mut self, array: Variable, count: Value, mapping: Mapping) {
        let scalar = self.kernel.variables[array.0].scalar;
        let (array, count) = (self.variable(array), self.value(count));
        let function = match mapping {
            Mapping::Function(function) => function,
            Mapping::WidenHalf => return self.line(format!("sycl_map_widen({array}, {count});")),
            Mapping::NarrowHalf => return self.line(format!("sycl_map_narrow({array}, {count});")),
        };
        let name = function.name(false);
        let lines = match self.dialect {
            CDialect::Host if (function, scalar) == (Intrinsic::Exp, Scalar::F32) => {
                vec![format!(
                    "sycl_map_exp({array}, {count}, {});",
                    host::pointer(function, scalar)
                )]
            }
            CDialect::Host => {
                let call = host::call(function, scalar, &[format!("{array}[i]")]);
                vec![format!("for (ulong i = 0; i < {count}; i++) {array}[i] = {call};")]
            }
            _ => vec![
                "ulong i = 0;".into(),
                format!("for (; i + {VECTOR} <= {count}; i += {VECTOR})"),
                format!("  vstore{VECTOR}({name}(vload{VECTOR}(0, {array} + i)), 0, {array} + i);"),
                format!("for (; i < {count}; i++) {array}[i] = {name}({array}[i]);"),
            ],
        };
        self.line("{");
        lines.into_iter().for_each(|line| self.line(format!("  {line}")));
        self.line("}");
    }
}
