//! Decides where the runs of a segment end.
//!
//! Take an integer with the stride one. Its comparison with a bound stays the same from one work-item to the next
//! until it meets the bound or wraps. So does its quotient until the remainder returns to zero. A run is *cut* at
//! each such place, and in return those results have strides in it.
//!
//! The cuts must be known before a run starts, even if the integer changes in a loop. But `id + 256 * round` can
//! meet a bound only in work-items whose lowest eight bits match the bound's, whatever the round. So it is enough
//! to predict an integer's lowest bits, which wrapping leaves intact.

use std::collections::{HashMap, HashSet};

use super::patterns::{as_bounds_test, is_check, is_for_one};
use super::strides::{Stride, Strides};
use crate::ir::{BinaryOp, Builder, Comparison, Op, Region, Scalar, Statement, UnaryOp};
use crate::ir::{Value, Variable, contains, walk};

/// No cut is made that is sure to leave runs of fewer work-items than this.
const SHORTEST_RUN: u64 = 8;

/// The length of a run in which each work-item loops over memory of its own. More such streams would evict each
/// other from the cache.
const STREAMS: u64 = 16;

/// How many operations deep a prediction looks.
const MAX_DEPTH: usize = 48;

/// What is known of an integer of a run's first work-item: its bits under the `mask` are those of `bits`. The mask
/// is a `u64` that is one less than a power of two, or has every bit.
#[derive(Clone, Copy)]
struct Prediction {
    bits: Value,
    mask: Value,
}

#[derive(Clone, Copy)]
enum Cut {
    /// Before each work-item whose id is a multiple of this.
    Every(u64),
    /// After the work-item that comes this many, as a `u64`, after the run's first.
    After(Value),
}

pub struct Cutter<'a> {
    definitions: HashMap<Value, &'a Op>,
    writes: HashMap<Variable, Vec<Value>>,
    /// The values that something else uses than a select, a bounds check or a branch for one work-item. Those need
    /// no cut.
    steering: HashSet<Value>,
    /// The id of the run's first work-item.
    start: Value,
    predictions: HashMap<Value, Prediction>,
    /// The statements that compute the predictions and the cuts from `start`.
    code: Vec<Statement>,
    cuts: HashMap<Value, Option<Vec<Cut>>>,
}

impl<'a> Cutter<'a> {
    pub fn new(builder: &mut Builder, body: &'a [Statement], id: Value) -> Self {
        let (mut definitions, mut steering) = (HashMap::new(), HashSet::new());
        let mut writes = HashMap::<_, Vec<_>>::new();
        walk(body, &mut |statement| {
            let mut operands = statement.operands();
            match *statement {
                Statement::Define { value, ref op } => {
                    definitions.insert(value, op);
                    operands.drain(..usize::from(matches!(op, Op::Select { .. })));
                }
                Statement::Write { variable, value, .. } => {
                    writes.entry(variable).or_default().push(value)
                }
                Statement::If { condition, .. } if is_check(statement) => {
                    let test = definitions
                        .get(&condition)
                        .and_then(|it| as_bounds_test(&builder.kernel, it));
                    operands.retain(|_| test.is_none());
                }
                Statement::If { .. }
                    if is_for_one(statement, |it| definitions.get(&it).copied()).is_some() =>
                {
                    operands.clear()
                }
                _ => {}
            }
            steering.extend(operands);
        });
        let start = builder.kernel.new_value(Scalar::U64);
        let predictions = [(id, exactly(builder, start))].into();
        Self {
            definitions,
            writes,
            steering,
            start,
            predictions,
            code: Vec::new(),
            cuts: HashMap::new(),
        }
    }

    /// The stride that `value` has if runs are cut for it, provided that they can be.
    pub fn cut_for(
        &mut self,
        builder: &mut Builder,
        strides: &Strides,
        value: Value,
        op: &Op,
    ) -> Stride {
        let of = |value| strides.of_value(value);
        let stride = match *op {
            Op::Compare { left, right, .. } if self.steering.contains(&value) => {
                (of(left)? <= 1 && of(right)? <= 1).then_some(0)?
            }
            Op::Convert(from) if of(from) == Some(1) => 1,
            Op::Binary { op, left, right } if (of(left), of(right)) == (Some(1), Some(0)) => {
                match op {
                    BinaryOp::Div | BinaryOp::Shr => 0,
                    BinaryOp::Rem | BinaryOp::And => 1,
                    _ => return None,
                }
            }
            _ => return None,
        };
        if !self.cuts.contains_key(&value) {
            let mut cuts = None;
            let code = builder.built(|builder| cuts = self.cuts_for(builder, strides, op));
            self.code.extend(code);
            self.cuts.insert(value, cuts);
        }
        self.cuts[&value].as_ref().map(|_| stride)
    }

    fn cuts_for(&mut self, builder: &mut Builder, strides: &Strides, op: &Op) -> Option<Vec<Cut>> {
        let mut cuts = Vec::new();
        match *op {
            Op::Compare { comparison, left, right } => {
                let (comparison, moving, other) = match strides.of_value(left) {
                    Some(1) => (comparison, left, right),
                    _ => (comparison.reversed(), right, left),
                };
                let both_move = strides.of_value(other) == Some(1);
                if !matches!(comparison, Comparison::Eq | Comparison::Ne) {
                    for value in [moving].into_iter().chain(both_move.then_some(other)) {
                        cuts.extend(self.where_it_wraps(builder, strides, value)?);
                    }
                }
                let past_the_bound = match comparison {
                    _ if both_move => 0..0,
                    Comparison::Lt | Comparison::Ge => 0..1,
                    Comparison::Le | Comparison::Gt => 1..2,
                    Comparison::Eq | Comparison::Ne => 0..2,
                };
                for offset in past_the_bound {
                    let Prediction { bits, mask } = self.predict(builder, other, 0);
                    let bits = builder.binary_with(BinaryOp::Add, bits, offset);
                    cuts.push(self.where_it_meets(builder, moving, Prediction { bits, mask })?);
                }
            }
            Op::Convert(from) => cuts.extend(self.where_it_wraps(builder, strides, from)?),
            Op::Binary { op, left, right } => {
                let scalar = builder.scalar_of(left);
                let period = match (op, builder.known_bits(right)) {
                    (BinaryOp::Shr, amount) => Some(1_u64.checked_shl(amount? as u32)?),
                    (BinaryOp::And, mask) => {
                        Some(mask?.checked_add(1).filter(|it| it.is_power_of_two())?)
                    }
                    _ if scalar.is_signed() && !strides.is_the_id(left) => return None,
                    (_, divisor) if scalar.is_signed() => {
                        Some(divisor.filter(|&it| it <= scalar.max() as u64)?)
                    }
                    (_, divisor) => divisor,
                };
                match period {
                    Some(..SHORTEST_RUN) => return None,
                    Some(period) if strides.is_the_id(left) => cuts.push(Cut::Every(period)),
                    Some(period) if period.is_power_of_two() => {
                        let (bits, mask) = (
                            builder.constant(scalar, 0),
                            builder.constant(Scalar::U64, period - 1),
                        );
                        cuts.push(self.where_it_meets(builder, left, Prediction { bits, mask })?);
                    }
                    _ => {
                        let (dividend, divisor) =
                            (self.exact(builder, left, 0)?, self.exact(builder, right, 0)?);
                        let divisor = at_least_one(builder, divisor);
                        let rest = builder.binary(BinaryOp::Rem, dividend, divisor);
                        let last = builder.binary_with(BinaryOp::Sub, divisor, 1);
                        let more = builder.binary(BinaryOp::Sub, last, rest);
                        cuts.push(Cut::After(builder.to_bits(more, Scalar::U64)));
                        cuts.extend(self.where_it_wraps(builder, strides, left)?);
                    }
                }
            }
            _ => return None,
        }
        Some(cuts)
    }

    /// The cut before the work-item in which `value` wraps, unless it never does.
    fn where_it_wraps(
        &mut self,
        builder: &mut Builder,
        strides: &Strides,
        value: Value,
    ) -> Option<Option<Cut>> {
        if strides.never_wraps(value) {
            return Some(None);
        }
        let scalar = builder.scalar_of(value);
        let least = builder.integer(scalar, scalar.min());
        let least = exactly(builder, least);
        self.where_it_meets(builder, value, least).map(Some)
    }

    /// The cut before the next work-item in which `value`, whose stride is one, may equal the `target`.
    fn where_it_meets(
        &mut self,
        builder: &mut Builder,
        value: Value,
        target: Prediction,
    ) -> Option<Cut> {
        let own = self.predict(builder, value, 0);
        let mask = common_mask(builder, own.mask, target.mask);
        if builder.known_bits(mask).is_some_and(|it| it < SHORTEST_RUN - 1) {
            return None;
        }
        let distance = builder.binary(BinaryOp::Sub, target.bits, own.bits);
        let between = builder.binary_with(BinaryOp::Sub, distance, 1);
        let between = builder.to_bits(between, Scalar::U64);
        Some(Cut::After(builder.binary(BinaryOp::And, between, mask)))
    }

    fn exact(&mut self, builder: &mut Builder, value: Value, depth: usize) -> Option<Value> {
        let Prediction { bits, mask } = self.predict(builder, value, depth);
        (builder.known_bits(mask) == Some(u64::MAX)).then_some(bits)
    }

    fn predict(&mut self, builder: &mut Builder, value: Value, depth: usize) -> Prediction {
        if let Some(&known) = self.predictions.get(&value) {
            return known;
        }
        let Some(&op) = self.definitions.get(&value) else { return exactly(builder, value) };
        let scalar = builder.scalar_of(value);
        let unknown = Prediction { bits: builder.constant(scalar, 0), mask: builder.index(0) };
        // A value that depends on itself through a variable finds this entry.
        self.predictions.insert(value, unknown);
        let is_worth_it = depth < MAX_DEPTH && !scalar.is_float();
        let prediction =
            is_worth_it.then(|| self.predict_op(builder, scalar, op, depth + 1)).flatten();
        self.predictions.insert(value, prediction.unwrap_or(unknown));
        prediction.unwrap_or(unknown)
    }

    fn predict_op(
        &mut self,
        builder: &mut Builder,
        scalar: Scalar,
        op: &Op,
        depth: usize,
    ) -> Option<Prediction> {
        match *op {
            Op::Read { variable, .. } if self.writes.contains_key(&variable) => {
                self.predict_counter(builder, variable, depth)
            }
            Op::Binary {
                op: op @ (BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul),
                left,
                right,
            } => {
                let [a, b] = [left, right].map(|it| self.predict(builder, it, depth));
                let is_exact = |it: Prediction| builder.known_bits(it.mask) == Some(u64::MAX);
                let mask = match (op, is_exact(a), is_exact(b)) {
                    (BinaryOp::Mul, false, true) => scaled_mask(builder, a.mask, b.bits),
                    (BinaryOp::Mul, true, false) => scaled_mask(builder, b.mask, a.bits),
                    _ => common_mask(builder, a.mask, b.mask),
                };
                Some(Prediction { bits: builder.binary(op, a.bits, b.bits), mask })
            }
            Op::Binary { op: BinaryOp::Shl, left, right }
                if builder.kernel.is_always_defined(op) =>
            {
                let (own, factor) =
                    (self.predict(builder, left, depth), 1 << builder.known_bits(right)?);
                let factor = builder.constant(scalar, factor);
                let mask = scaled_mask(builder, own.mask, factor);
                Some(Prediction { bits: builder.binary(BinaryOp::Shl, own.bits, right), mask })
            }
            Op::Binary { op: op @ (BinaryOp::Div | BinaryOp::Rem), left, right }
                if !scalar.is_signed() =>
            {
                let (dividend, divisor) =
                    (self.exact(builder, left, depth)?, self.exact(builder, right, depth)?);
                let divisor = at_least_one(builder, divisor);
                let result = builder.binary(op, dividend, divisor);
                Some(exactly(builder, result))
            }
            Op::Convert(from) if builder.kernel.is_always_defined(op) => {
                let Prediction { bits, mut mask } = self.predict(builder, from, depth);
                if builder.known_bits(mask) != Some(u64::MAX) {
                    let narrow = builder.constant(Scalar::U64, builder.scalar_of(from).mask());
                    mask = common_mask(builder, mask, narrow);
                }
                Some(Prediction { bits: builder.convert(bits, scalar), mask })
            }
            _ if builder.kernel.is_always_defined(op) => {
                let op = op.with_operands(|it| self.exact(builder, it, depth))?;
                let result = builder.define(scalar, op);
                Some(exactly(builder, result))
            }
            _ => None,
        }
    }

    /// Predicts a variable that gets one first value, and from then on only steps.
    fn predict_counter(
        &mut self,
        builder: &mut Builder,
        counter: Variable,
        depth: usize,
    ) -> Option<Prediction> {
        let is_own = |value| matches!(self.definitions.get(&value), Some(&&Op::Read { variable, .. }) if variable == counter);
        let (mut firsts, mut steps) = (Vec::new(), Vec::new());
        for &written in &self.writes[&counter] {
            match self.definitions.get(&written) {
                Some(&&Op::Binary { op: BinaryOp::Add | BinaryOp::Sub, left, right })
                    if is_own(left) =>
                {
                    steps.push(right)
                }
                Some(&&Op::Binary { op: BinaryOp::Add, left, right }) if is_own(right) => {
                    steps.push(left)
                }
                _ => firsts.push(written),
            }
        }
        // A segment writes a variable of one element before it reads it, or else `storage.rs` has made it an array.
        let (&[first], 1) = (&firsts[..], builder.kernel.variables[counter.0].len) else {
            return None;
        };
        let Prediction { bits, mut mask } = self.predict(builder, first, depth);
        for step in steps {
            let step = self.predict(builder, step, depth);
            let zeros = below_lowest_one(builder, step.bits);
            let unchanged = common_mask(builder, step.mask, zeros);
            mask = common_mask(builder, mask, unchanged);
        }
        Some(Prediction { bits, mask })
    }

    /// The cuts that the `strides` of this segment rely on.
    pub fn finish(self, builder: &Builder, body: &[Statement], strides: &Strides) -> Cuts {
        let needed = strides.cut_for.iter().flat_map(|it| self.cuts[it].iter().flatten());
        let mut cuts = Vec::from_iter(needed.copied());
        let is_scattered = |statement: &Statement| {
            statement.access().is_some_and(|(address, value)| {
                let bytes = builder.scalar_of(value).bytes() as u64;
                let is_near =
                    |stride: u64| stride.min(stride.wrapping_neg()).saturating_mul(bytes) < 64;
                address.region != Region::Local
                    && !strides.of_value(address.index).is_some_and(is_near)
            })
        };
        let has_streams = |it: &Statement| matches!(it, Statement::Loop { body, .. } if strides.is_shared(it) && contains(body, is_scattered));
        cuts.extend(contains(body, has_streams).then_some(Cut::Every(STREAMS)));
        Cuts { start: self.start, code: self.code, cuts }
    }
}

fn exactly(builder: &mut Builder, bits: Value) -> Prediction {
    Prediction { bits, mask: builder.constant(Scalar::U64, u64::MAX) }
}

fn common_mask(builder: &mut Builder, a: Value, b: Value) -> Value {
    match (builder.known_bits(a), builder.known_bits(b)) {
        (Some(0), _) | (_, Some(u64::MAX)) => a,
        (_, Some(0)) | (Some(u64::MAX), _) => b,
        _ => builder.binary(BinaryOp::And, a, b),
    }
}

/// The mask of the zeros below the integer's lowest one.
fn below_lowest_one(builder: &mut Builder, integer: Value) -> Value {
    let bits = builder.to_bits(integer, Scalar::U64);
    let (before, inverted) =
        (builder.binary_with(BinaryOp::Sub, bits, 1), builder.unary(UnaryOp::Not, bits));
    builder.binary(BinaryOp::And, before, inverted)
}

/// The mask of an integer's product with a `factor` that is known exactly. Each of the factor's trailing zeros adds
/// a known bit.
fn scaled_mask(builder: &mut Builder, mask: Value, factor: Value) -> Value {
    let zeros = below_lowest_one(builder, factor);
    let power = builder.binary_with(BinaryOp::Add, zeros, 1);
    match builder.known_bits(mask) {
        Some(0) => zeros,
        Some(u64::MAX) => mask,
        _ => builder.multiply_add(mask, power, zeros),
    }
}

/// A divisor that is safe before the kernel has checked it. The kernel never uses the quotient by a zero.
fn at_least_one(builder: &mut Builder, divisor: Value) -> Value {
    let is_zero = builder.compare_to(Comparison::Eq, divisor, 0);
    let one = builder.integer(builder.scalar_of(divisor), 1);
    builder.select(is_zero, one, divisor)
}

/// The cuts of one segment.
pub struct Cuts {
    start: Value,
    code: Vec<Statement>,
    cuts: Vec<Cut>,
}

impl Cuts {
    pub fn is_empty(&self) -> bool {
        self.cuts.is_empty()
    }

    fn periods(&self) -> impl Iterator<Item = u64> {
        self.cuts
            .iter()
            .filter_map(|cut| if let Cut::Every(period) = cut { Some(*period) } else { None })
    }

    /// The most work-items in a run, if a group has at most `most`.
    pub fn max_count(&self, most: usize) -> usize {
        self.periods().fold(most as u64, u64::min) as usize
    }

    /// Adds the code that counts the work-items in the run from `start`, in a group of this `size`.
    pub fn count_from(self, builder: &mut Builder, start: Value, size: Value) -> Value {
        // The runs of a tile are its rows. A C compiler unrolls their loops if it sees that they have one length.
        if let Some(size) = builder.known_bits(size) {
            let row = self.max_count(size as usize) as u64;
            let is_regular =
                |cut: &Cut| matches!(*cut, Cut::Every(it) if it >= size || it.is_multiple_of(row));
            if size.is_multiple_of(row) && self.cuts.iter().all(is_regular) {
                return builder.constant(Scalar::U64, row);
            }
        }
        builder.push(Statement::Define { value: self.start, op: Op::Convert(start) });
        builder.extend(self.code);
        let rest = builder.binary(BinaryOp::Sub, size, start);
        let mut fewest = builder.binary_with(BinaryOp::Sub, rest, 1);
        for cut in self.cuts {
            let more = match cut {
                Cut::After(more) => more,
                Cut::Every(period) => {
                    let done = builder.binary_with(BinaryOp::Rem, start, period as usize);
                    let last = builder.constant(Scalar::U64, period - 1);
                    builder.binary(BinaryOp::Sub, last, done)
                }
            };
            let is_fewer = builder.compare(Comparison::Lt, more, fewest);
            fewest = builder.select(is_fewer, more, fewest);
        }
        builder.binary_with(BinaryOp::Add, fewest, 1)
    }
}
