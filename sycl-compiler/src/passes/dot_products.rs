//! Turns sums of products of bytes into [`Op::DotBytes`], which makes four products and four sums at once.
//!
//! That pays only if each four bytes are neighbours in a word already, so they must come from vector loads.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use super::eliminate_dead_code;
use crate::ir::{BinaryOp, Builder, Kernel, Op, Scalar, Statement, Value, Variable};
use crate::ir::{count_uses, rewrite, walk};

pub fn form_dot_products(kernel: &mut Kernel) {
    let (mut definitions, mut vectors) = (HashMap::new(), HashSet::new());
    walk(&kernel.body, &mut |statement| match *statement {
        Statement::VectorAccess { vector, is_store: false, .. }
            if kernel.variables[vector.0].scalar.bits() == 8 =>
        {
            vectors.insert(vector);
        }
        Statement::Define { value, ref op } if !vectors.is_empty() => {
            _ = definitions.insert(value, op.clone())
        }
        _ => {}
    });
    if vectors.is_empty() {
        return;
    }
    let body = mem::take(&mut kernel.body);
    kernel.body = without_overwritten(kernel, body);
    let finder = Finder { definitions, vectors, uses: count_uses(&kernel.body) };
    let inner = HashSet::<Value>::from_iter(
        finder
            .definitions
            .keys()
            .filter_map(|&it| finder.addends(it))
            .flatten()
            .filter(|&it| finder.is_inner(it)),
    );
    kernel.rebuild(|builder, body| {
        rewrite(body, &mut |statement| match statement.result() {
            Some(sum) if finder.addends(sum).is_some() && !inner.contains(&sum) => {
                finder.rewritten(builder, sum).unwrap_or_else(|| vec![statement])
            }
            _ => vec![statement],
        })
    });
    eliminate_dead_code(kernel);
}

/// The list without each write that another replaces before any read or branch. An unrolled loop writes its sum
/// after every product, and those writes would keep the partial sums in use.
fn without_overwritten(kernel: &Kernel, body: Vec<Statement>) -> Vec<Statement> {
    let (mut kept, mut overwritten) = (Vec::new(), HashSet::new());
    for statement in body.into_iter().rev() {
        match statement {
            Statement::Write { variable, .. } => {
                if kernel.variables[variable.0].len == 1 && !overwritten.insert(variable) {
                    continue;
                }
            }
            Statement::Define { op: Op::Read { variable, .. }, .. } => {
                _ = overwritten.remove(&variable)
            }
            Statement::Define { .. } | Statement::Store { .. } | Statement::VectorAccess { .. } => {
            }
            _ => overwritten.clear(),
        }
        kept.push(statement.map_nested(|nested| without_overwritten(kernel, nested)));
    }
    kept.reverse();
    kept
}

/// An element of a vector of bytes.
#[derive(Clone, Copy)]
struct Byte {
    vector: Variable,
    lane: u64,
    value: Value,
}

struct Finder {
    definitions: HashMap<Value, Op>,
    vectors: HashSet<Variable>,
    uses: HashMap<Value, usize>,
}

impl Finder {
    fn addends(&self, value: Value) -> Option<[Value; 2]> {
        let Op::Binary { op: BinaryOp::Add, left, right } = *self.definitions.get(&value)? else {
            return None;
        };
        Some([left, right])
    }

    /// Whether the value is a sum that only one other statement uses.
    fn is_inner(&self, value: Value) -> bool {
        self.addends(value).is_some() && self.uses.get(&value) == Some(&1)
    }

    /// The two bytes whose product, in 32 bits, the value is.
    fn factors(&self, kernel: &Kernel, value: Value) -> Option<[Byte; 2]> {
        let Op::Binary { op: BinaryOp::Mul, left, right } = *self.definitions.get(&value)? else {
            return None;
        };
        let byte = |wide| {
            let Op::Convert(value) = *self.definitions.get(&wide)? else { return None };
            let Op::Read { variable: vector, index } = *self.definitions.get(&value)? else {
                return None;
            };
            self.vectors.contains(&vector).then_some(Byte {
                vector,
                lane: kernel.known_bits(index)?,
                value,
            })
        };
        Some([byte(left)?, byte(right)?])
    }

    /// The statements that define `sum` by dot products, if it has any.
    fn rewritten(&self, builder: &mut Builder, sum: Value) -> Option<Vec<Statement>> {
        let scalar =
            Some(builder.scalar_of(sum)).filter(|it| matches!(it, Scalar::I32 | Scalar::U32))?;
        let (mut due, mut others) = (Vec::from(self.addends(sum)?), Vec::new());
        // The products, by whether each factor has a sign. Wrapping sums may be added in any order.
        let mut products = BTreeMap::<_, Vec<_>>::new();
        while let Some(term) = due.pop() {
            match (
                self.addends(term).filter(|_| self.is_inner(term)),
                self.factors(&builder.kernel, term),
            ) {
                (Some(addends), _) => due.extend(addends),
                (_, Some(bytes)) => products
                    .entry(bytes.map(|it| builder.scalar_of(it.value).is_signed()))
                    .or_default()
                    .push((term, bytes)),
                _ => others.push(term),
            }
        }
        if products.values().all(|alike| alike.len() < 4) {
            return None;
        }
        Some(builder.built(|builder| {
            builder.source = builder.kernel.values[sum.0].source;
            let mut total = builder.constant(scalar, 0);
            for term in others {
                total = builder.binary(BinaryOp::Add, total, term);
            }
            for (are_signed, mut alike) in products {
                alike.sort_by_key(|(_, [first, _])| (first.vector, first.lane));
                let (fours, rest) = alike.as_chunks::<4>();
                for four in fours {
                    let [left, right] =
                        [0, 1].map(|side| packed(builder, four.map(|it| it.1[side].value)));
                    total = builder.define(
                        scalar,
                        Op::DotBytes { left, right, accumulator: total, are_signed },
                    );
                }
                total =
                    rest.iter().fold(total, |total, it| builder.binary(BinaryOp::Add, total, it.0));
            }
            builder.push(Statement::Define { value: sum, op: Op::Convert(total) });
        }))
    }
}

/// The word that has these bytes, with the first lowest.
fn packed(builder: &mut Builder, bytes: [Value; 4]) -> Value {
    let zero = builder.constant(Scalar::U32, 0);
    bytes.into_iter().enumerate().fold(zero, |word, (lane, byte)| {
        let bits = builder.to_bits(byte, Scalar::U32);
        let shifted = builder.binary_with(BinaryOp::Shl, bits, 8 * lane);
        builder.binary(BinaryOp::Or, word, shifted)
    })
}
