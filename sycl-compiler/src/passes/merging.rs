//! Merges loads, and stores, of neighbouring addresses into vector accesses of up to 16 bytes. A GPU issues one
//! instruction for those, and needs them to reach the bandwidth of its memories.
//!
//! It works on straight runs of code. A merged load stands where the first of its parts stood, and a merged
//! store where the last did.

use std::collections::{BTreeMap, HashMap};

use sycl_abi::target::Dialect;

use crate::analysis::Expressions;
use crate::ir::{Address, BinaryOp, Builder, Kernel, Op, Region, Scalar, Statement, Value};
use crate::ir::{WIDEST_ACCESS, contains, walk};

/// The most groups that may still gain members, which keeps the pass linear.
const MAX_OPEN_GROUPS: usize = 64;

pub fn merge_accesses(kernel: &mut Kernel, dialect: Dialect) {
    // OpenCL aligns a group's local memory only for the `u64`s that it is declared as.
    let local_align = if matches!(dialect, Dialect::Cuda | Dialect::Hip) {
        WIDEST_ACCESS
    } else {
        size_of::<u64>()
    };
    let (expressions, mut places, mut bases) =
        (Expressions::of(kernel), HashMap::new(), HashMap::new());
    walk(&kernel.body, &mut |statement| {
        let Some((Address { index, .. }, _)) = statement.access() else { return };
        let (linear, count) = (expressions.linear(index), bases.len());
        let base = *bases.entry(linear.terms.clone()).or_insert(count);
        let zeros = expressions.trailing_zeros_of_terms(&linear);
        places.insert(index, Place { base, zeros, offset: linear.constant });
    });
    kernel.rebuild(|builder, body| Merger { builder, places, local_align }.list(body));
}

/// An index, as a constant `offset` from a sum of values.
#[derive(Clone, Copy)]
struct Place {
    /// A number for the sum, and how many of its lowest bits are zero.
    base: usize,
    zeros: u32,
    offset: i64,
}

/// Accesses of one kind, with one base, that may all be moved to any one of them.
struct Group {
    region: Region,
    /// The type of the first access. The others have its size.
    scalar: Scalar,
    is_store: bool,
    place: Place,
    /// By its offset, the position of each access in its list.
    members: BTreeMap<i64, usize>,
}

struct Merger<'a> {
    builder: &'a mut Builder,
    places: HashMap<Value, Place>,
    local_align: usize,
}

/// Whether an access to memory may be moved past the statement, which is not an access itself.
fn is_transparent(statement: &Statement) -> bool {
    !contains(std::slice::from_ref(statement), |it| match it {
        Statement::Define { op, .. } => matches!(op, Op::Load(_)) || op.has_effect(),
        other => !matches!(other, Statement::Write { .. } | Statement::If { .. }),
    })
}

impl Merger<'_> {
    fn list(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        let mut replacements = BTreeMap::new();
        for group in self.groups(&body).into_iter().filter(|it| it.members.len() > 1) {
            let mut members =
                &Vec::from_iter(group.members.iter().map(|(&offset, &at)| (offset, at)))[..];
            while !members.is_empty() {
                let (parts, rest) = members.split_at(self.vector_len(&group, members));
                if parts.len() > 1 {
                    replacements.extend(parts.iter().map(|part| (part.1, Vec::new())));
                    replacements.extend([self.merged(&group, parts, &body)]);
                }
                members = rest;
            }
        }
        let mut merged = Vec::new();
        for (at, statement) in body.into_iter().enumerate() {
            match replacements.remove(&at) {
                Some(replacement) => merged.extend(replacement),
                None => merged.push(statement.map_nested(|nested| self.list(nested))),
            }
        }
        merged
    }

    fn groups(&self, body: &[Statement]) -> Vec<Group> {
        let (mut open, mut closed) = (Vec::<Group>::new(), Vec::new());
        for (at, statement) in body.iter().enumerate() {
            let Some((Address { region, index }, value)) = statement.access() else {
                if !is_transparent(statement) {
                    closed.append(&mut open);
                }
                continue;
            };
            let (place, scalar) = (self.places[&index], self.builder.scalar_of(value));
            let is_store = matches!(statement, Statement::Store { .. });
            let is_alike = |it: &Group| {
                (it.region, it.scalar.bits(), it.place.base) == (region, scalar.bits(), place.base)
            };
            // A later load may join an open group, and an earlier store is still to be moved. So a store ends
            // each other group that may overlap it, and a load ends such groups of stores.
            let is_ended = |it: &mut Group| match is_alike(it) {
                _ if !self.may_overlap(it.region, region) || !is_store && !it.is_store => false,
                true if it.is_store => it.members.contains_key(&place.offset),
                _ => true,
            };
            closed.extend(open.extract_if(.., is_ended));
            match open.iter_mut().rfind(|it| is_alike(it) && it.is_store == is_store) {
                Some(group) => _ = group.members.entry(place.offset).or_insert(at),
                None => open.push(Group {
                    region,
                    scalar,
                    is_store,
                    place,
                    members: [(place.offset, at)].into(),
                }),
            }
            if open.len() > MAX_OPEN_GROUPS {
                closed.push(open.remove(0));
            }
        }
        closed.append(&mut open);
        closed
    }

    /// Only buffers that work-items share can be the same memory, as two slices of atomics can.
    fn may_overlap(&self, a: Region, b: Region) -> bool {
        let is_shared = |it| matches!(it, Region::Global(buffer) if self.builder.kernel.buffers[buffer].is_shared);
        a == b || is_shared(a) && is_shared(b)
    }

    /// How many of the first `members` make the longest aligned vector.
    fn vector_len(&self, group: &Group, members: &[(i64, usize)]) -> usize {
        let align = match group.region {
            Region::Global(buffer) => self.builder.kernel.buffers[buffer].align,
            Region::Local => self.local_align,
        };
        let (first, most) = (members[0].0, align.min(WIDEST_ACCESS) / group.scalar.bytes());
        let aligned = 1 << group.place.zeros.min(first.trailing_zeros()).min(most.max(1).ilog2());
        let adjacent =
            members.iter().zip(0..aligned).take_while(|(it, lane)| it.0.abs_diff(first) == *lane);
        1 << adjacent.count().ilog2()
    }

    /// The statements that replace the `parts`, and the position in the list at which they stand.
    fn merged(
        &mut self,
        group: &Group,
        parts: &[(i64, usize)],
        body: &[Statement],
    ) -> (usize, Vec<Statement>) {
        let positions = parts.iter().map(|part| part.1);
        let at = if group.is_store { positions.max() } else { positions.min() }
            .expect("there are parts");
        let access = |at: usize| body[at].access().expect("a member is an access");
        let statements = self.builder.built(|builder| {
            let vector = builder.kernel.new_variable(group.scalar, None, parts.len());
            // The first part's own index may not be computed yet where a merged load stands.
            let lane =
                parts.iter().position(|part| part.1 == at).filter(|_| !group.is_store).unwrap_or(0);
            let index = builder.binary_with(BinaryOp::Sub, access(parts[lane].1).0.index, lane);
            let address = Address { region: group.region, index };
            let whole = Statement::VectorAccess { vector, address, is_store: group.is_store };
            builder.extend((!group.is_store).then(|| whole.clone()));
            for (lane, part) in parts.iter().enumerate() {
                let (index, value) = (builder.index(lane), access(part.1).1);
                let scalar = builder.scalar_of(value);
                if group.is_store {
                    let element = retyped(builder, value, group.scalar);
                    builder.write(vector, index, element);
                } else if scalar == group.scalar {
                    builder.push(Statement::Define {
                        value,
                        op: Op::Read { variable: vector, index },
                    });
                } else {
                    let element = builder.read(vector, index);
                    let op = Op::Convert(retyped(builder, element, scalar));
                    builder.push(Statement::Define { value, op });
                }
            }
            builder.extend(group.is_store.then_some(whole));
        });
        (at, statements)
    }
}

/// The value of the type `to` that has the same bits.
fn retyped(builder: &mut Builder, value: Value, to: Scalar) -> Value {
    if builder.scalar_of(value) == to {
        return value;
    }
    let bits = builder.to_bits(value, to.unsigned());
    builder.reinterpret(bits, to)
}
