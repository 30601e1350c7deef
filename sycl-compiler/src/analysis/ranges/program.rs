//! A straight program over ranges, which computes the ranges of a kernel's values from its arguments.

use std::collections::HashMap;

use super::Range;
use crate::ir::{BinaryOp, Comparison, Scalar};

/// The place of one range in a [`Program`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Slot(usize);

/// One of a launch's words that a [`Program`] reads.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Input {
    /// Its position among the words.
    pub number: usize,
    /// The bits of it that matter.
    pub mask: u64,
    /// Whether the word is a buffer's. It must then be its address, or any number that is no better aligned.
    pub is_address: bool,
}

/// One operation. Most are the method of [`Range`] that has their name.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Step {
    Argument(Input, Scalar),
    Sum(Slot, Slot),
    Product(Slot, Slot),
    Wrapped(Slot, Scalar),
    Binary(Slot, BinaryOp, Slot, Scalar),
    HighProduct(Slot, Slot),
    Union(Slot, Slot),
    Intersection(Slot, Slot),
    SuchThat(Slot, Comparison, Slot),
    Compared(Slot, Comparison, Slot),
    Difference {
        of: Slot,
        and: Slot,
        residues: Slot,
        scalar: Scalar,
    },
    Stepped {
        first: Slot,
        before: Slot,
        steps: Slot,
        scalar: Scalar,
    },
    /// From zero to the greatest of the range.
    UpTo(Slot),
}

impl Step {
    /// It is `None` if `get` lacks an operand, or if the step needs one of the `arguments` and there are none.
    fn run(self, get: impl Fn(Slot) -> Option<Range>, arguments: &[u64]) -> Option<Range> {
        Some(match self {
            Self::Argument(Input { number, mask, .. }, scalar) => {
                Range::only(scalar.integer_from_bits(arguments.get(number)? & mask))
            }
            Self::Sum(a, b) => get(a)?.sum(get(b)?),
            Self::Product(a, b) => get(a)?.product(get(b)?),
            Self::Wrapped(a, scalar) => get(a)?.wrapped(scalar),
            Self::Binary(a, op, b, scalar) => get(a)?.binary(op, get(b)?, scalar),
            Self::HighProduct(a, b) => get(a)?.high_product(get(b)?),
            Self::Union(a, b) => get(a)?.union(get(b)?),
            Self::Intersection(a, b) => get(a)?.intersection(get(b)?),
            Self::SuchThat(a, comparison, b) => get(a)?.such_that(comparison, get(b)?),
            Self::Compared(a, comparison, b) => get(a)?.compared(comparison, get(b)?),
            Self::Difference { of, and, residues, scalar } => {
                get(of)?.difference(get(and)?, get(residues)?, scalar)
            }
            Self::Stepped { first, before, steps, scalar } => {
                get(first)?.stepped(get(before)?, get(steps)?, scalar)
            }
            Self::UpTo(a) => Range::between(0, get(a)?.high),
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Entry {
    /// A range that is the same for every launch.
    Constant(Range),
    Computed(Step),
}

#[derive(Default)]
pub struct Program {
    entries: Vec<Entry>,
}

impl Program {
    /// The range in a slot, if it does not depend on the arguments.
    pub fn constant(&self, slot: Slot) -> Option<Range> {
        if let Entry::Constant(range) = self.entries[slot.0] { Some(range) } else { None }
    }

    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.entries.iter().filter_map(|entry| match *entry {
            Entry::Computed(Step::Argument(input, _)) => Some(input),
            _ => None,
        })
    }

    /// The range in each slot, for a launch with these `arguments`.
    pub fn run(&self, arguments: &[u64]) -> impl Fn(Slot) -> Range + use<> {
        let mut ranges = Vec::<Range>::with_capacity(self.entries.len());
        for entry in &self.entries {
            ranges.push(match *entry {
                Entry::Constant(range) => range,
                Entry::Computed(step) => step
                    .run(|slot| Some(ranges[slot.0]), arguments)
                    .expect("the launch has every argument"),
            });
        }
        move |slot| ranges[slot.0]
    }
}

/// Makes a [`Program`], in which nothing is computed twice and constants are folded.
#[derive(Default)]
pub(super) struct Writer {
    pub program: Program,
    slots: HashMap<Entry, Slot>,
}

impl Writer {
    fn slot_of(&mut self, entry: Entry) -> Slot {
        *self.slots.entry(entry).or_insert_with(|| {
            self.program.entries.push(entry);
            Slot(self.program.entries.len() - 1)
        })
    }

    pub fn constant(&mut self, range: Range) -> Slot {
        self.slot_of(Entry::Constant(range))
    }

    pub fn number(&mut self, number: impl Into<i128>) -> Slot {
        self.constant(Range::only(number.into()))
    }

    pub fn add(&mut self, step: Step) -> Slot {
        let is = |slot, range| self.program.constant(slot) == Some(range);
        match step {
            Step::Sum(a, b) | Step::Sum(b, a) if is(b, Range::only(0)) => a,
            Step::Product(a, b) if is(b, Range::only(1)) => a,
            Step::Union(a, b) | Step::Union(b, a) if a == b || is(b, Range::EMPTY) => a,
            Step::Intersection(a, b) if a == b => a,
            _ => {
                let folded = step.run(|slot| self.program.constant(slot), &[]);
                self.slot_of(folded.map_or(Entry::Computed(step), Entry::Constant))
            }
        }
    }
}
