//! Writes each integer as a sum of multiples of other values, which shows how two indices are related.

use std::rc::Rc;

use crate::ir::{BinaryOp, Kernel, Op, Scalar, Statement, UnaryOp, Value, walk};

/// A longer sum is treated as one value, which keeps the analysis linear.
const MAX_TERMS: usize = 12;

/// A constant, plus a factor times each of some values that are not sums themselves. Like the IR's arithmetic it
/// wraps: it equals its value only modulo two to the power of that value's bits.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Linear {
    /// In the order of their values. No factor is zero.
    pub terms: Vec<(Value, i64)>,
    pub constant: i64,
}

/// The number nearest to zero that is `number` in a type of this width.
fn reduced(number: i64, scalar: Scalar) -> i64 {
    scalar.signed().integer_from_bits(number as u64 & scalar.mask()) as i64
}

impl Linear {
    pub fn factor_of(&self, value: Value) -> i64 {
        self.terms.iter().find(|term| term.0 == value).map_or(0, |term| term.1)
    }

    /// `self + factor * other`, in the type `scalar`.
    pub fn plus(&self, factor: i64, other: &Self, scalar: Scalar) -> Self {
        let add =
            |own: i64, other: i64| reduced(own.wrapping_add(factor.wrapping_mul(other)), scalar);
        let mut terms = self.terms.clone();
        for &(value, times) in &other.terms {
            match terms.binary_search_by_key(&value, |term| term.0) {
                Ok(at) => terms[at].1 = add(terms[at].1, times),
                Err(at) => terms.insert(at, (value, add(0, times))),
            }
        }
        terms.retain(|term| term.1 != 0);
        Self { terms, constant: add(self.constant, other.constant) }
    }
}

/// The definition of each of a kernel's values, and the sum that each integer is.
pub struct Expressions<'a> {
    kernel: &'a Kernel,
    definitions: Vec<Option<&'a Op>>,
    sums: Vec<Option<Rc<Linear>>>,
}

impl<'a> Expressions<'a> {
    pub fn of(kernel: &'a Kernel) -> Self {
        let values = kernel.values.len();
        let mut this = Self { kernel, definitions: vec![None; values], sums: vec![None; values] };
        walk(&kernel.body, &mut |statement| {
            if let Statement::Define { value, op } = statement {
                this.definitions[value.0] = Some(op);
                let sum = this.sum_of(kernel.scalar_of(*value), op);
                this.sums[value.0] = sum.filter(|it| it.terms.len() <= MAX_TERMS).map(Rc::new);
            }
        });
        this
    }

    pub fn definition(&self, value: Value) -> Option<&'a Op> {
        self.definitions[value.0]
    }

    /// The sum that an integer is.
    pub fn linear(&self, value: Value) -> Rc<Linear> {
        self.sums[value.0].clone().unwrap_or_else(|| {
            Rc::new(match self.kernel.known_bits(value) {
                Some(bits) => Linear {
                    terms: Vec::new(),
                    constant: reduced(bits as i64, self.kernel.scalar_of(value)),
                },
                None => Linear { terms: vec![(value, 1)], constant: 0 },
            })
        })
    }

    /// How many of the lowest bits of a sum are known to be zero, apart from its constant.
    pub fn trailing_zeros_of_terms(&self, linear: &Linear) -> u32 {
        let zeros = |&(value, factor): &(Value, i64)| {
            factor.trailing_zeros() + u32::from(self.kernel.values[value.0].trailing_zeros)
        };
        linear.terms.iter().map(zeros).min().unwrap_or(64)
    }

    fn sum_of(&self, scalar: Scalar, op: &Op) -> Option<Linear> {
        if scalar.is_float() || scalar == Scalar::Bool {
            return None;
        }
        let bits = |value| self.kernel.known_bits(value);
        let times =
            |factor: u64, value| Linear::default().plus(factor as i64, &self.linear(value), scalar);
        Some(match *op {
            Op::Unary { op: UnaryOp::Neg, operand } => times(u64::MAX, operand),
            Op::Binary { op, left, right } => match (op, bits(left), bits(right)) {
                (BinaryOp::Add, ..) => self.linear(left).plus(1, &self.linear(right), scalar),
                (BinaryOp::Sub, ..) => self.linear(left).plus(-1, &self.linear(right), scalar),
                (BinaryOp::Mul, Some(factor), _) => times(factor, right),
                (BinaryOp::Mul, _, Some(factor)) => times(factor, left),
                (BinaryOp::Shl, _, Some(amount @ ..64)) => times(1 << amount, left),
                _ => return None,
            },
            _ => return None,
        })
    }
}
