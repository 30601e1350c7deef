//! One operation as a C expression.

use super::{CDialect, Emitter, TABLE_ROW, host, identifier};
use crate::ir::{
    Address, BinaryOp, Comparison, Op, Region, Scalar, UnaryOp, Value, ValueInfo, Variable,
};

/// The name in C of a value, a variable or a buffer. The prefix and the number keep the user's name from
/// clashing with C's keywords and macros, or with another name.
fn c_name(prefix: char, index: usize, name: Option<&str>) -> String {
    match name {
        Some(name) => format!("{prefix}{index}_{}", identifier(name)),
        None => format!("{prefix}{index}"),
    }
}

impl Emitter<'_> {
    pub fn value(&self, value: Value) -> String {
        let info = self.kernel.values[value.0];
        let Some(bits) = info.constant else { return c_name('v', value.0, info.name) };
        match self.constant(info.scalar, bits) {
            // C has no 8-bit or 16-bit literals, and a function's overload is chosen by type, so cast.
            literal if matches!(info.scalar.bits(), 8 | 16) => {
                format!("(({})({literal}))", self.dialect.scalar(info.scalar))
            }
            literal if literal.starts_with('-') => format!("({literal})"),
            literal => literal,
        }
    }

    pub fn variable(&self, variable: Variable) -> String {
        c_name('m', variable.0, self.kernel.variables[variable.0].name)
    }

    pub fn element(&self, variable: Variable, index: Value) -> String {
        let (name, info) = (self.variable(variable), &self.kernel.variables[variable.0]);
        let index = self.value(index);
        match info.table {
            None if info.len == 1 => name,
            Some(_) if self.dialect.has_rows(info.len) => {
                format!("{name}[{index} / {TABLE_ROW}][{index} % {TABLE_ROW}]")
            }
            _ => format!("{name}[{index}]"),
        }
    }

    pub fn buffer(&self, index: usize) -> String {
        c_name('b', index, Some(self.kernel.buffers[index].name))
    }

    /// The pointer to the start of a region.
    pub fn region(&self, region: Region) -> String {
        match region {
            Region::Global(buffer) => self.buffer(buffer),
            Region::Local => "local_memory".into(),
        }
    }

    /// An lvalue for the `scalar` at an address.
    pub fn memory(&self, scalar: Scalar, Address { region, index }: Address) -> String {
        let declared = match region {
            Region::Global(buffer) => self.kernel.buffers[buffer].scalar,
            Region::Local => Scalar::U64,
        };
        let (base, index) = (self.region(region), self.value(index));
        match declared == scalar {
            true => format!("{base}[{index}]"),
            false => format!("(({}){base})[{index}]", self.dialect.pointer(region, scalar)),
        }
    }

    fn operands(&self, values: &[Value]) -> String {
        Vec::from_iter(values.iter().map(|&value| self.value(value))).join(", ")
    }

    /// The expression for `op`. C may widen its type, so it must be assigned to one of the type of `result`.
    pub fn op(&self, result: Value, op: &Op) -> String {
        let ValueInfo { scalar, never_overflows, .. } = self.kernel.values[result.0];
        let v = |value: &Value| self.value(*value);
        let ty = self.dialect.scalar(scalar);
        match op {
            Op::Position(position) => self.dialect.position(*position).into(),
            Op::Has(_) | Op::Ask(_) | Op::FixNan { .. } | Op::ExactDiv { .. } => {
                unreachable!("passes answer these")
            }
            Op::Read { variable, index } => self.element(*variable, *index),
            Op::Load(address @ Address { region: Region::Global(buffer), .. })
                if self.kernel.buffers[*buffer].is_volatile =>
            {
                format!(
                    "*(volatile {})&{}",
                    self.dialect.pointer(address.region, scalar),
                    self.memory(scalar, *address)
                )
            }
            Op::Load(address) => self.memory(scalar, *address),
            Op::Atomic { op, address, operands } => format!(
                "{}(&{}, {})",
                self.dialect.atomic(*op, scalar),
                self.memory(scalar, *address),
                self.operands(operands)
            ),
            Op::Shuffle { value, from } => self.dialect.shuffle(&self.operands(&[*value, *from])),
            Op::Any(condition) => self.dialect.any(&v(condition)),
            Op::Exchange { exchange, operands } => {
                self.dialect.exchange(*exchange, &self.operands(operands))
            }
            Op::Vote(condition) => format!("SYCL_VOTE({})", v(condition)),
            Op::ThreadsAreIndependent => "SYCL_INDEPENDENT_THREADS".into(),
            Op::Unary { op: UnaryOp::Not, operand: a } if scalar == Scalar::Bool => {
                format!("!{}", v(a))
            }
            Op::Unary { op: UnaryOp::Not, operand: a } => format!("({ty})~{}", v(a)),
            Op::Unary { op: UnaryOp::Neg, operand: a } if scalar.is_float() => format!("-{}", v(a)),
            Op::Unary { op: UnaryOp::Neg, operand: a } => self.negated(scalar, *a),
            Op::Binary { op, left: a, right: b }
                if let Some(a) = self.negated_by(scalar, *op, *a, *b) =>
            {
                self.negated(scalar, a)
            }
            Op::Binary { op, left: a, right: b } => {
                self.binary(scalar, *op, [*a, *b], never_overflows)
            }
            Op::Compare { comparison, left: a, right: b } => {
                format!("{} {} {}", v(a), comparison_symbol(*comparison), v(b))
            }
            Op::Select { condition, if_true: a, if_false: b } => {
                format!("{} ? {} : {}", v(condition), v(a), v(b))
            }
            Op::Convert(a) => format!("({ty}){}", v(a)),
            Op::Bitcast(a) => format!("{}({})", self.dialect.bitcast(scalar), v(a)),
            Op::ConvertHalf(a) if scalar.is_float() => format!("sycl_widen({})", v(a)),
            Op::ConvertHalf(a) => format!("sycl_narrow({})", v(a)),
            Op::RoundToBf16(a) => format!("sycl_round_to_bf16({})", v(a)),
            Op::DotBytes { are_signed: [is_left_signed, is_right_signed], .. } => format!(
                "({ty})sycl_dot_bytes<{is_left_signed}, {is_right_signed}>({})",
                self.operands(&op.operands())
            ),
            Op::CallFunction { function, operands } => {
                format!("{}({})", self.function_name(*function), self.operands(operands))
            }
            Op::CallForeign(call) => self.foreign_call(call),
            Op::CallResult { call, number } => format!("{}.r{number}", v(call)),
            Op::Argument(position) => format!("a{position}"),
            Op::AddressOf { buffer } => format!("({ty}){}", self.buffer(*buffer)),
            Op::Call { intrinsic, operands } if self.dialect == CDialect::Host => {
                host::call(*intrinsic, scalar, &Vec::from_iter(operands.iter().map(v)))
            }
            Op::Call { intrinsic, operands } => format!(
                "{}{}({})",
                intrinsic.name(self.dialect.is_cpp()),
                self.dialect.float_function_suffix(scalar),
                self.operands(operands)
            ),
        }
    }

    /// The wrapping negation of the integer `a`. NVIDIA's assembler widens a 16-bit negation without wrapping
    /// it, so `-MIN` comes out positive. So a 16-bit number is subtracted from a zero that the compiler
    /// cannot see.
    fn negated(&self, scalar: Scalar, a: Value) -> String {
        let zero = if scalar.bits() == 16 { self.dialect.hidden_zero() } else { "0" };
        format!("({})({zero} - {})", self.dialect.scalar(scalar), self.wrapping(scalar, a))
    }

    /// Returns `x` if the operation is `0 - x` or a product of `x` and -1 in 16 bits. A compiler would turn
    /// those into the 16-bit negation that `negated` avoids.
    fn negated_by(&self, scalar: Scalar, op: BinaryOp, a: Value, b: Value) -> Option<Value> {
        let bits = |value: Value| self.kernel.values[value.0].constant;
        match (op, bits(a), bits(b)) {
            _ if scalar.bits() != 16 => None,
            (BinaryOp::Sub, Some(0), _) | (BinaryOp::Mul, Some(0xFFFF), _) => Some(b),
            (BinaryOp::Mul, _, Some(0xFFFF)) => Some(a),
            _ => None,
        }
    }

    /// Casts `a` to an unsigned type of at least 32 bits, in which overflow wraps. C would promote a narrower
    /// type to a signed `int`.
    fn wrapping(&self, scalar: Scalar, a: Value) -> String {
        let unsigned = if scalar.bits() == 64 { Scalar::U64 } else { Scalar::U32 };
        format!("({}){}", self.dialect.scalar(unsigned), self.value(a))
    }

    fn binary(
        &self,
        scalar: Scalar,
        op: BinaryOp,
        [a, b]: [Value; 2],
        never_overflows: bool,
    ) -> String {
        let (symbol, may_overflow) = match op {
            BinaryOp::Add => ("+", true),
            BinaryOp::Sub => ("-", true),
            BinaryOp::Mul => ("*", true),
            BinaryOp::Shl => ("<<", true),
            BinaryOp::Shr => (">>", false),
            BinaryOp::Div => ("/", false),
            BinaryOp::Rem => ("%", false),
            BinaryOp::And => ("&", false),
            BinaryOp::Or => ("|", false),
            BinaryOp::Xor => ("^", false),
        };
        if may_overflow && !never_overflows && (scalar.is_signed() || scalar.bits() < 32) {
            let [a, b] = [a, b].map(|operand| self.wrapping(scalar, operand));
            format!("({})({a} {symbol} {b})", self.dialect.scalar(scalar))
        } else {
            format!("{} {symbol} {}", self.value(a), self.value(b))
        }
    }

    pub fn constant(&self, scalar: Scalar, bits: u64) -> String {
        let long = if scalar.bits() == 64 { self.dialect.long_suffix() } else { "" };
        let (single, double) = (f32::from_bits(bits as u32), f64::from_bits(bits));
        match scalar {
            Scalar::Bool => (bits != 0).to_string(),
            // The shortest digits that read back as the same float.
            Scalar::F32 if single.is_normal() || single == 0.0 => format!("{single:?}f"),
            Scalar::F64 if double.is_normal() || double == 0.0 => format!("{double:?}"),
            Scalar::F32 | Scalar::F64 if self.dialect == CDialect::Host => {
                host::special_float(scalar, bits)
            }
            Scalar::F32 | Scalar::F64 => {
                format!("{}({bits:#x}u{long})", self.dialect.bitcast(scalar))
            }
            _ if !scalar.is_signed() => format!("{bits}u{long}"),
            _ => match scalar.integer_from_bits(bits) {
                // C has no negative literals, and the least value's magnitude does not fit.
                least if least == scalar.min() => format!("{}{long} - 1", least + 1),
                number => format!("{number}{long}"),
            },
        }
    }
}

fn comparison_symbol(comparison: Comparison) -> &'static str {
    match comparison {
        Comparison::Eq => "==",
        Comparison::Ne => "!=",
        Comparison::Lt => "<",
        Comparison::Le => "<=",
        Comparison::Gt => ">",
        Comparison::Ge => ">=",
    }
}
