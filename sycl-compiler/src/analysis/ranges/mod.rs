//! Range analysis: the numbers that each integer may be, over all work-items and iterations of one launch.
//!
//! Most bounds depend on the launch: `row * n + column` is inside a slice only for some `n`. So the analysis does
//! not give ranges. It writes a [`Program`] that computes them from the arguments, which a launch runs in
//! microseconds. What holds for all launches is folded to a constant as the program is written.
//!
//! A range follows from a value's operands, from the branches around the place where it is used, and for a
//! variable from all its writes. A check that the work-item has passed is not used, so the results hold
//! wherever `passes/checks.rs` moves an operation, and whichever checks are removed. Whatever is too long or too
//! deep to follow may be any number of its type.
//!
//! A check that is wrongly removed lets safe code reach outside its memory. So the tests compare each operation
//! on ranges with the numbers in them, and run random kernels against their ranges.

mod paths;
mod program;
mod range;
mod variables;

use std::collections::HashMap;

pub use paths::Path;
use paths::Paths;
pub use program::{Input, Program, Slot};
use program::{Step, Writer};
pub use range::Range;
use variables::Variables;

use super::linear::{Expressions, Linear};
use crate::ir::{
    BinaryOp, Comparison, Intrinsic, Items, Kernel, Op, Parameter, Position, Scalar, Statement,
};
use crate::ir::{UnaryOp, Value, WIDEST_ACCESS};

/// How many operations deep a value is followed, and how many values are followed in one kernel.
const MAX_DEPTH: usize = 40;
const MAX_STEPS: usize = 100_000;

pub struct Ranges<'a> {
    kernel: &'a Kernel,
    pub expressions: Expressions<'a>,
    /// Whether the program may read the launch's arguments. If not, each may be any number.
    knows_arguments: bool,
    /// Each statement of the kernel, in source order, with the path to it.
    pub statements: Vec<(&'a Statement, Path)>,
    items: Option<&'a Items>,
    paths: Paths,
    variables: Variables,
    writer: Writer,
    found: HashMap<(Value, Path), Slot>,
    depth: usize,
    steps: usize,
}

impl<'a> Ranges<'a> {
    pub fn of(kernel: &'a Kernel, knows_arguments: bool) -> Self {
        let mut this = Self {
            kernel,
            expressions: Expressions::of(kernel),
            knows_arguments,
            statements: Vec::new(),
            items: None,
            paths: Paths::default(),
            variables: Variables::of(kernel),
            writer: Writer::default(),
            found: HashMap::new(),
            depth: 0,
            steps: 0,
        };
        this.follow(&kernel.body, Path::ANY);
        this
    }

    pub fn finish(self) -> Program {
        self.writer.program
    }

    /// The range in a slot, if it is the same for every launch.
    pub fn constant(&self, slot: Slot) -> Option<Range> {
        self.writer.program.constant(slot)
    }

    /// The range of an integer or a `bool` at the end of this path.
    pub fn value(&mut self, value: Value, path: Path) -> Slot {
        let scalar = self.kernel.scalar_of(value);
        if let Some(bits) = self.kernel.known_bits(value) {
            return self.writer.number(scalar.integer_from_bits(bits));
        } else if let Some(&slot) = self.found.get(&(value, path)) {
            return slot;
        } else if self.depth == MAX_DEPTH || self.steps >= MAX_STEPS {
            return self.any(scalar);
        }
        (self.depth, self.steps) = (self.depth + 1, self.steps + 1);
        let linear = self.expressions.linear(value);
        let mut slot = match linear.terms[..] {
            [(only, 1)] if only == value => self.term(value, path),
            _ => self.sum(&linear, path),
        };
        slot = self.writer.add(Step::Wrapped(slot, scalar));
        slot = self.within_bounds(slot, &linear, scalar, path);
        self.depth -= 1;
        self.found.insert((value, path), slot);
        slot
    }

    /// The range of the address of a buffer, as far as its alignment goes.
    pub fn address(&mut self, buffer: usize) -> Slot {
        let is_it = |it: &Parameter| matches!(*it, Parameter::Buffer(own) if own == buffer);
        match self.kernel.parameters.iter().position(is_it).filter(|_| self.knows_arguments) {
            Some(number) => self.writer.add(Step::Argument(
                Input { number, mask: WIDEST_ACCESS as u64 - 1, is_address: true },
                Scalar::U64,
            )),
            None => self.writer.number(self.kernel.buffers[buffer].align as u64),
        }
    }

    /// The rows of an exact grid, and the work-items in each of them.
    pub fn grid(&mut self) -> [Slot; 2] {
        let (mut rows, mut width) = (self.writer.number(1), self.position(Position::GroupSize));
        for (axis, (&all, &each)) in
            self.kernel.extents.iter().zip(&self.kernel.group_extents).rev().enumerate()
        {
            let groups = Step::Binary(
                self.value(all, Path::ANY),
                BinaryOp::Div,
                self.value(each, Path::ANY),
                Scalar::U64,
            );
            let product = if axis == 0 { &mut width } else { &mut rows };
            let groups = self.writer.add(groups);
            *product = self.writer.add(Step::Binary(*product, BinaryOp::Mul, groups, Scalar::U64));
        }
        [rows, width]
    }

    /// The range of all the numbers in some ranges.
    pub fn union(&mut self, slots: impl IntoIterator<Item = Slot>) -> Slot {
        let empty = self.writer.constant(Range::EMPTY);
        slots.into_iter().fold(empty, |all, slot| self.writer.add(Step::Union(all, slot)))
    }

    fn any(&mut self, scalar: Scalar) -> Slot {
        self.writer.constant(Range::of_type(scalar))
    }

    /// The range of a sum, before it wraps.
    fn sum(&mut self, linear: &Linear, path: Path) -> Slot {
        let mut sum = self.writer.number(0);
        for &(value, factor) in &linear.terms {
            let (value, factor) = (self.value(value, path), self.writer.number(factor));
            let term = self.writer.add(Step::Product(value, factor));
            sum = self.writer.add(Step::Sum(sum, term));
        }
        // The constant comes last, so that sums which differ only in it share the rest.
        let constant = self.writer.number(linear.constant);
        self.writer.add(Step::Sum(sum, constant))
    }

    /// The range of a value that is not a sum, by its definition.
    fn term(&mut self, value: Value, path: Path) -> Slot {
        let scalar = self.kernel.scalar_of(value);
        let is_integer = |it| !self.kernel.scalar_of(it).is_float();
        let step = match self.expressions.definition(value) {
            None => return self.input(value, path),
            Some(&Op::Position(position)) => return self.position(position),
            Some(&Op::Read { variable, .. }) => return self.variable(variable),
            Some(&Op::Convert(from)) if is_integer(from) => return self.value(from, path),
            Some(&Op::Unary { op: UnaryOp::Not, operand }) if scalar == Scalar::Bool => {
                Step::Binary(
                    self.writer.number(1),
                    BinaryOp::Sub,
                    self.value(operand, path),
                    scalar,
                )
            }
            Some(&Op::Binary { op, left, right }) => {
                Step::Binary(self.value(left, path), op, self.value(right, path), scalar)
            }
            Some(&Op::Compare { comparison, left, right }) if is_integer(left) => Step::Compared(
                self.difference(left, right, path),
                comparison,
                self.writer.number(0),
            ),
            Some(&Op::Select { condition, if_true, if_false }) => {
                let [if_true, if_false] =
                    [(if_true, true), (if_false, false)].map(|(choice, truth)| {
                        let path = self.assuming(path, condition, truth);
                        self.value(choice, path)
                    });
                Step::Union(if_true, if_false)
            }
            Some(Op::Call { intrinsic: Intrinsic::MulHighU64, operands }) => {
                Step::HighProduct(self.value(operands[0], path), self.value(operands[1], path))
            }
            Some(_) => return self.any(scalar),
        };
        self.writer.add(step)
    }

    /// The range of `left - right`, without wrapping. Terms that the two share cancel.
    fn difference(&mut self, left: Value, right: Value, path: Path) -> Slot {
        let (of, and) = (self.value(left, path), self.value(right, path));
        let ([left, right], scalar) =
            ([left, right].map(|it| self.expressions.linear(it)), self.kernel.scalar_of(left));
        let shares_a_term = left.terms.iter().any(|term| right.factor_of(term.0) != 0);
        let residues = match shares_a_term && scalar != Scalar::Bool {
            true => self.sum(&left.plus(-1, &right, scalar), path),
            false => self.writer.constant(Range::between(-1 << 64, 1 << 64)),
        };
        self.writer.add(Step::Difference { of, and, residues, scalar })
    }

    /// The range of a parameter, or of the id of a range's work-item.
    fn input(&mut self, value: Value, path: Path) -> Slot {
        let scalar = self.kernel.scalar_of(value);
        if let Some(items) = self.items.filter(|items| items.id == value) {
            let count = self.value(items.count, path);
            return self.below(count, scalar);
        }
        let is_it = |it: &Parameter| matches!(*it, Parameter::Value(own) if own == value);
        let number = self.kernel.parameters.iter().position(is_it);
        match number.filter(|&it| self.knows_arguments && it < self.kernel.known_arguments) {
            Some(number) => self.writer.add(Step::Argument(
                Input { number, mask: scalar.mask(), is_address: false },
                scalar,
            )),
            None => self.any(scalar),
        }
    }

    fn below(&mut self, limit: Slot, scalar: Scalar) -> Slot {
        let any = self.any(scalar);
        self.writer.add(Step::SuchThat(any, Comparison::Lt, limit))
    }

    fn position(&mut self, position: Position) -> Slot {
        let scalar = position.scalar();
        let mut group_size = self.any(Scalar::U32);
        if !self.kernel.group_extents.is_empty() {
            group_size = self.writer.number(1);
            for &extent in &self.kernel.group_extents {
                let extent = self.value(extent, Path::ANY);
                group_size =
                    self.writer.add(Step::Binary(group_size, BinaryOp::Mul, extent, Scalar::U64));
            }
        }
        let in_group = self.below(group_size, scalar);
        match (position, self.kernel.warp_size().map(|it| it as i128)) {
            (Position::GroupSize, _) => group_size,
            (Position::SubGroupWidth, _) => {
                self.writer.constant(Range::between(1, u32::MAX.into()))
            }
            (Position::SubGroupSize, Some(size)) => self.writer.constant(Range::between(1, size)),
            (Position::InSubGroup, Some(size)) => self.writer.constant(Range::between(0, size - 1)),
            (Position::SubGroup, Some(size)) => {
                let size = self.writer.number(size);
                self.writer.add(Step::Binary(in_group, BinaryOp::Div, size, scalar))
            }
            (Position::InGroup | Position::InSubGroup | Position::SubGroup, _) => in_group,
            _ => self.any(scalar),
        }
    }
}
