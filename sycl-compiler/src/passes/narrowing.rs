//! Computes in 32 bits what is proved to fit them. A `usize` has 64, so that a GPU needs two registers for it,
//! several instructions for a product, and a long routine for a quotient.

use std::collections::HashMap;

use super::eliminate_dead_code;
use crate::ir::{BinaryOp, Builder, Kernel, Op, Scalar, Statement, Value};

/// Narrows the operations and the variables that `facts.rs` has marked.
pub fn narrow_integers(kernel: &mut Kernel) {
    if !kernel.values.iter().any(|it| it.is_narrow)
        && !kernel.variables.iter().any(|it| it.is_narrow)
    {
        return;
    }
    for variable in kernel.variables.iter_mut().filter(|it| it.is_narrow) {
        variable.scalar = Scalar::I32;
    }
    kernel.rebuild(|builder, body| Narrower { builder, sources: HashMap::new() }.list(body));
    eliminate_dead_code(kernel);
}

struct Narrower<'a> {
    builder: &'a mut Builder,
    /// For each value that was widened from 32 bits, the one that it was made from.
    sources: HashMap<Value, Value>,
}

impl Narrower<'_> {
    fn list(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        self.builder.begin_block();
        for statement in body {
            let statement = statement.map_nested(|nested| self.list(nested));
            let statement = self.narrowed(statement);
            if let Statement::Define { value, op: Op::Convert(from) } = statement
                && matches!(self.builder.scalar_of(from), Scalar::I32 | Scalar::U32)
                && matches!(self.builder.scalar_of(value), Scalar::I64 | Scalar::U64)
            {
                self.sources.insert(value, from);
            }
            self.builder.push(statement);
        }
        self.builder.take()
    }

    /// The low 32 bits of `value`.
    fn low(&mut self, value: Value, scalar: Scalar) -> Value {
        self.builder.convert(self.sources.get(&value).copied().unwrap_or(value), scalar)
    }

    /// What replaces the statement, after the statements that this adds.
    fn narrowed(&mut self, statement: Statement) -> Statement {
        let is_narrow =
            statement.variable().is_some_and(|it| self.builder.kernel.variables[it.0].is_narrow);
        let (value, op) = match statement {
            Statement::Write { variable, index, value } if is_narrow => {
                return Statement::Write { variable, index, value: self.low(value, Scalar::I32) };
            }
            Statement::Define { value, op }
                if is_narrow || self.builder.kernel.values[value.0].is_narrow =>
            {
                (value, op)
            }
            other => return other,
        };
        self.builder.source = self.builder.kernel.values[value.0].source;
        let result = match op {
            Op::Compare { comparison, left, right } => {
                let [left, right] = [left, right].map(|it| self.low(it, Scalar::I32));
                return Statement::Define { value, op: Op::Compare { comparison, left, right } };
            }
            Op::Select { condition, if_true, if_false } => {
                let [if_true, if_false] = [if_true, if_false].map(|it| self.low(it, Scalar::I32));
                self.builder.select(condition, if_true, if_false)
            }
            // A driver's compiler may assume that signed arithmetic does not overflow, and so can move the
            // constant part of an index into an address. Division is cheaper without a sign.
            Op::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Shl),
                left,
                right,
            } => {
                let [left, right] = [left, right].map(|it| self.low(it, Scalar::I32));
                let result = self.builder.kernel.new_value(Scalar::I32);
                let info = &mut self.builder.kernel.values[result.0];
                (info.never_overflows, info.source) = (true, self.builder.source);
                self.builder
                    .push(Statement::Define { value: result, op: Op::Binary { op, left, right } });
                result
            }
            Op::Binary { op, left, right } => {
                let [left, right] = [left, right].map(|it| self.low(it, Scalar::U32));
                self.builder.binary(op, left, right)
            }
            read => self.builder.define(Scalar::I32, read),
        };
        Statement::Define { value, op: Op::Convert(result) }
    }
}
