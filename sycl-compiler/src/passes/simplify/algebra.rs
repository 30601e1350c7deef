//! Identities that look through an operand's definition, and what a branch tells about `bool`s.

use super::Simplifier;
use super::knowledge::Key;
use crate::ir::{BinaryOp, Comparison, Op, Scalar, Statement, UnaryOp, Value};

impl Simplifier<'_> {
    /// The constant that a `bool` of the copy has at this point, if that is known.
    pub(super) fn truth_of(&self, value: Value) -> Option<bool> {
        if self.kernel.scalar_of(value) != Scalar::Bool {
            return None;
        }
        let truth = |it| self.kernel.known_bits(it).map(|bits| bits != 0);
        let (key, holds_if_true) = self.truth_key(value);
        truth(value).or_else(|| Some(truth(self.known.get(key)?)? == holds_if_true))
    }

    /// The key under which a `bool` is known, and the truth of that key if the `bool` is true.
    fn truth_key(&self, value: Value) -> (Key, bool) {
        match self.definition(value) {
            Some(&Op::Compare { comparison, left, right })
                if !self.kernel.scalar_of(left).is_float() =>
            {
                Key::relation(comparison, left, right)
            }
            Some(&Op::Unary { operand, .. }) => (Key::Truth(operand), false),
            _ => (Key::Truth(value), true),
        }
    }

    /// Learns that a `bool` of the copy has this `truth`, and what follows for its operands.
    pub(super) fn assume(&mut self, value: Value, truth: bool) {
        let mut due = vec![(value, truth)];
        while let Some((value, truth)) = due.pop() {
            if self.truth_of(value).is_some() {
                continue;
            }
            match self.definition(value) {
                Some(&Op::Unary { operand, .. }) => {
                    due.push((operand, !truth));
                    continue;
                }
                Some(&Op::Binary { op, left, right })
                    if op == if truth { BinaryOp::And } else { BinaryOp::Or } =>
                {
                    due.extend([(left, truth), (right, truth)])
                }
                _ => {}
            }
            let (key, holds_if_true) = self.truth_key(value);
            let holds = self.boolean(truth == holds_if_true);
            self.known.set(key, holds);
        }
    }

    pub(super) fn not(&mut self, operand: Value, into: &mut Vec<Statement>) -> Value {
        self.define(None, Scalar::Bool, Op::Unary { op: UnaryOp::Not, operand }, into)
    }

    /// The result of `op`, if an identity gives it by simpler means.
    pub(super) fn by_identity(
        &mut self,
        scalar: Scalar,
        op: &Op,
        into: &mut Vec<Statement>,
    ) -> Option<Value> {
        let simpler = match *op {
            Op::Read { variable, .. } if !self.is_opaque[variable.0] => {
                return self.constants[variable.0].map(|bits| self.kernel.constant(scalar, bits));
            }
            Op::Unary { op: UnaryOp::Not, operand } => match *self.definition(operand)? {
                Op::Unary { op: UnaryOp::Not, operand } => return Some(operand),
                Op::Compare { comparison, left, right }
                    if !self.kernel.scalar_of(left).is_float() =>
                {
                    Op::Compare { comparison: comparison.opposite(), left, right }
                }
                _ => return None,
            },
            Op::Binary { op: BinaryOp::Sub, left, right } if !scalar.is_float() => {
                return match self.definition(left) {
                    _ if left == right => Some(self.kernel.constant(scalar, 0)),
                    Some(&Op::Binary { op: BinaryOp::Add, left: a, right: b }) => {
                        (a == right).then_some(b).or((b == right).then_some(a))
                    }
                    _ => None,
                };
            }
            Op::Binary { op: BinaryOp::And | BinaryOp::Or, left, right } if left == right => {
                return Some(left);
            }
            Op::Compare { comparison, left, right } if !self.kernel.scalar_of(left).is_float() => {
                return self.compared(comparison, left, right, into);
            }
            Op::Select { condition, if_true, if_false } if scalar == Scalar::Bool => {
                let (constant, other, chosen_if) =
                    match [if_true, if_false].map(|it| self.kernel.known_bits(it)) {
                        [Some(bits), _] => (bits != 0, if_false, true),
                        [_, Some(bits)] => (bits != 0, if_true, false),
                        _ => return None,
                    };
                let left =
                    if constant == chosen_if { condition } else { self.not(condition, into) };
                let op = if constant { BinaryOp::Or } else { BinaryOp::And };
                Op::Binary { op, left, right: other }
            }
            Op::Convert(middle) => match *self.definition(middle)? {
                Op::Convert(first) if self.can_skip(first, middle, scalar) => {
                    if self.kernel.scalar_of(first) == scalar {
                        return Some(first);
                    }
                    Op::Convert(first)
                }
                _ => return None,
            },
            Op::Bitcast(middle) => {
                let Op::Bitcast(first) = *self.definition(middle)? else { return None };
                return Some(first);
            }
            _ => return None,
        };
        Some(self.define(None, scalar, simpler, into))
    }

    /// Whether converting the integer `first` straight to `to` gives the same as going through `middle`.
    fn can_skip(&self, first: Value, middle: Value, to: Scalar) -> bool {
        let [first, middle] = [first, middle].map(|it| self.kernel.scalar_of(it));
        let are_integers = ![first, middle, to].iter().any(|it| it.is_float());
        are_integers
            && (to.bits() <= middle.bits()
                || middle.min() <= first.min() && first.max() <= middle.max())
    }

    /// A comparison of an integer with itself, or of a choice between two constants with a third.
    fn compared(
        &mut self,
        comparison: Comparison,
        left: Value,
        right: Value,
        into: &mut Vec<Statement>,
    ) -> Option<Value> {
        if left == right {
            let holds = matches!(comparison, Comparison::Eq | Comparison::Le | Comparison::Ge);
            return Some(self.boolean(holds));
        }
        let Op::Select { condition, if_true, if_false } = *self.definition(left)? else {
            return None;
        };
        let mut with =
            |left| self.kernel.fold(Scalar::Bool, &Op::Compare { comparison, left, right });
        let op = Op::Select { condition, if_true: with(if_true)?, if_false: with(if_false)? };
        Some(self.define(None, Scalar::Bool, op, into))
    }
}
