//! A *window* is a run of neighbouring elements that moves with the work-item, as each row of a stencil does. The
//! windows of a batch overlap, so it loads each element once, and as vectors where they are aligned.
//!
//! Those loads come before all the batch's other code, so that they are in flight together. A work-item may skip a
//! load, as at the edge of a grid. So each load runs only if some work-item of the batch would have run it.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use super::super::checks::Check;
use crate::analysis::Expressions;
use crate::ir::{Address, BinaryOp, Builder, Items, Kernel, Label, Op, Region, Scalar, Statement};
use crate::ir::{Value, WIDEST_ACCESS, walk};

/// The most loads of one work-item that its batch takes in windows. All their results are in registers at once.
const MAX_LOADS: usize = 32;

pub struct Window {
    pub buffer: usize,
    pub scalar: Scalar,
    /// The terms of its index that are the same for the whole batch.
    pub terms: Vec<(Value, i64)>,
    /// The other term, which is the work-item's id or its column.
    counter: Value,
    /// Each of the work-item's loads from it, by its result, with its index and the constant part of that.
    loads: BTreeMap<Value, (Value, i64)>,
}

#[derive(Default)]
pub struct Windows {
    pub all: Vec<Window>,
    /// The values that cannot be computed before the rest of the work-item's code, whichever branches it takes.
    /// The others are *early*.
    late: HashSet<Value>,
}

impl Windows {
    /// Finds the windows among the loads that are `candidates`. `shares_row` says that no batch crosses the end of
    /// a row.
    pub fn of(
        kernel: &Kernel,
        expressions: &Expressions<'_>,
        items: &Items,
        candidates: &HashSet<Value>,
        shares_row: bool,
    ) -> Self {
        let (mut this, mut late) = (Self::default(), HashSet::new());
        // What differs within a batch, and of that what goes up by one from each work-item to the next.
        let (mut varying, mut counting) = (HashSet::from([items.id]), vec![items.id]);
        let (mut has_branched, mut is_path_late) = (false, false);
        walk(&items.body, &mut |statement| {
            let uses =
                |set: &HashSet<Value>| statement.operands().iter().any(|it| set.contains(it));
            if matches!(statement, Statement::If { .. }) && Check::of(statement).is_none() {
                (has_branched, is_path_late) = (true, is_path_late || uses(&late));
            }
            let Statement::Define { value, ref op } = *statement else { return };
            match items.coordinate_in(statement).filter(|_| shares_row) {
                Some(BinaryOp::Div) => {}
                coordinate => {
                    counting.extend(coordinate.map(|_| value));
                    varying.extend(uses(&varying).then_some(value));
                }
            }
            if let Op::Load(Address { region: Region::Global(buffer), index }) = *op
                && candidates.contains(&value)
                && !is_path_late
                && !uses(&late)
            {
                let linear = expressions.linear(index);
                let (moving, terms): (Vec<_>, _) =
                    linear.terms.iter().partition(|it| varying.contains(&it.0));
                if matches!(moving[..], [(term, 1)] if counting.contains(&term)) {
                    this.add(
                        buffer,
                        kernel.scalar_of(value),
                        terms,
                        moving[0].0,
                        (value, (index, linear.constant)),
                    );
                }
            }
            let is_arithmetic = matches!(op, Op::Binary { .. });
            let is_pure = !matches!(op, Op::Read { .. })
                && (kernel.is_always_defined(op) || is_arithmetic && !has_branched);
            // After a late branch nothing tells whether a value is on its path, where alone it is proved narrow.
            late.extend((!is_pure || is_path_late || uses(&late)).then_some(value));
        });
        this.late = late;
        if this.all.iter().map(|it| it.loads.len()).sum::<usize>() > MAX_LOADS {
            Self::default()
        } else {
            this
        }
    }

    fn add(
        &mut self,
        buffer: usize,
        scalar: Scalar,
        terms: Vec<(Value, i64)>,
        counter: Value,
        load: (Value, (Value, i64)),
    ) {
        let is_it = |it: &Window| {
            (it.buffer, it.scalar, it.counter) == (buffer, scalar, counter) && it.terms == terms
        };
        match self.all.iter().position(is_it) {
            Some(at) => self.all[at].loads.extend([load]),
            None => self.all.push(Window { buffer, scalar, terms, counter, loads: [load].into() }),
        }
    }

    pub fn has(&self, load: Value) -> bool {
        self.all.iter().any(|it| it.loads.contains_key(&load))
    }

    /// Adds the batch's loads. `lanes` has, for each work-item, what stands for its id and its coordinates. This
    /// adds there what stands for each of its loads from a window.
    pub fn load(
        &self,
        builder: &mut Builder,
        body: &[Statement],
        lanes: &mut [HashMap<Value, Value>],
    ) {
        if self.all.is_empty() {
            return;
        }
        let paths = Vec::from_iter(lanes.iter().map(|values| {
            let (exits, reaches) = Default::default();
            let mut paths =
                Paths { windows: self, builder, values: values.clone(), exits, reaches };
            let all = paths.builder.boolean(true);
            paths.list(body, all);
            (paths.values, paths.reaches)
        }));
        for window in &self.all {
            let width = window.vector_len(&builder.kernel, lanes.len()) as i64;
            // For each vector, the offset of each use of it, with the work-item and its load.
            let mut vectors = BTreeMap::<_, Vec<_>>::new();
            for (&load, &(_, constant)) in &window.loads {
                for lane in 0..lanes.len() {
                    let offset = constant.wrapping_add(lane as i64);
                    vectors.entry(offset.div_euclid(width)).or_default().push((offset, lane, load));
                }
            }
            let &(index, constant) = window.loads.values().next().expect("a window has a load");
            let index = *paths[0].0.get(&index).unwrap_or(&index);
            for (number, uses) in vectors {
                let is_one = uses.iter().all(|it| it.0 == uses[0].0);
                let (first, len) =
                    if is_one { (uses[0].0, 1) } else { (number * width, width as usize) };
                let no = builder.boolean(false);
                let paths =
                    BTreeSet::from_iter(uses.iter().map(|&(_, lane, load)| paths[lane].1[&load]));
                let is_needed =
                    paths.into_iter().fold(no, |any, it| builder.binary(BinaryOp::Or, any, it));
                builder.source = builder.kernel.values[uses[0].2.0].source;
                let index = builder.binary_with(
                    BinaryOp::Add,
                    index,
                    first.wrapping_sub(constant) as usize,
                );
                let address = Address { region: Region::Global(window.buffer), index };
                let elements = loaded_if(builder, is_needed, address, window.scalar, len);
                for (offset, lane, load) in uses {
                    lanes[lane].insert(load, elements[offset.wrapping_sub(first) as usize]);
                }
            }
        }
    }
}

impl Window {
    /// The most elements that one load may take. A work-item needs only one element of a vector. The others are
    /// inside the buffer too if the vector is aligned, and the buffer's length is a multiple of the vector's.
    fn vector_len(&self, kernel: &Kernel, lanes: usize) -> usize {
        let zeros = |value: Value| u32::from(kernel.values[value.0].trailing_zeros);
        let buffer = kernel.buffers[self.buffer];
        let most = lanes.min(buffer.align.min(WIDEST_ACCESS) / self.scalar.bytes()).max(1);
        let terms =
            self.terms.iter().map(|&(value, factor)| factor.trailing_zeros() + zeros(value));
        1 << terms.fold(buffer.len.map_or(0, zeros), u32::min).min(most.ilog2())
    }
}

/// The `len` elements at the address, which are zeros unless `is_needed`.
fn loaded_if(
    builder: &mut Builder,
    is_needed: Value,
    address: Address,
    scalar: Scalar,
    len: usize,
) -> Vec<Value> {
    let (vector, zero) =
        (builder.kernel.new_variable(scalar, None, len), builder.constant(scalar, 0));
    let lanes = Vec::from_iter((0..len).map(|lane| builder.index(lane)));
    lanes.iter().for_each(|&lane| builder.write(vector, lane, zero));
    builder.when(is_needed, |builder| match len {
        1 => {
            let element = builder.define(scalar, Op::Load(address));
            builder.set(vector, element);
        }
        _ => builder.push(Statement::VectorAccess { vector, address, is_store: false }),
    });
    lanes.into_iter().map(|lane| builder.read(vector, lane)).collect()
}

/// Computes one work-item's early values, and whether it reaches each load from a window.
struct Paths<'a> {
    windows: &'a Windows,
    builder: &'a mut Builder,
    values: HashMap<Value, Value>,
    /// Whether the work-item has jumped to the end of each open block.
    exits: HashMap<Label, Value>,
    reaches: HashMap<Value, Value>,
}

impl Paths<'_> {
    /// Returns whether the work-item gets to the end of a list, given whether it `is_here` at its start.
    fn list(&mut self, body: &[Statement], mut is_here: Value) -> Value {
        for statement in body {
            match *statement {
                Statement::Define { value, .. } if self.windows.has(value) => {
                    _ = self.reaches.insert(value, is_here)
                }
                Statement::Define { value, ref op }
                    if !self.windows.late.contains(&value) && !self.values.contains_key(&value) =>
                {
                    let op = op.with_operands(|it| Some(*self.values.get(&it).unwrap_or(&it)));
                    let first_new = self.builder.kernel.values.len();
                    let copy = self.builder.define(
                        self.builder.scalar_of(value),
                        op.expect("each operand has a copy"),
                    );
                    // What is proved of a value on its own path holds of the copy only if every work-item takes that.
                    if self.builder.known_bits(is_here) == Some(1) && copy.0 >= first_new {
                        self.builder.kernel.values[copy.0].is_narrow =
                            self.builder.kernel.values[value.0].is_narrow;
                    }
                    self.values.insert(value, copy);
                }
                // No load from a window comes after a branch whose condition is not early.
                Statement::If { condition, .. } if self.windows.late.contains(&condition) => {}
                Statement::If { condition, ref then, ref otherwise } => {
                    let condition = *self.values.get(&condition).unwrap_or(&condition);
                    let opposite = self.builder.not(condition);
                    let starts = [condition, opposite]
                        .map(|it| self.builder.binary(BinaryOp::And, is_here, it));
                    let ends = [self.list(then, starts[0]), self.list(otherwise, starts[1])];
                    if ends != starts {
                        is_here = self.builder.binary(BinaryOp::Or, ends[0], ends[1]);
                    }
                }
                Statement::Block { label, ref body } => {
                    let end = self.list(body, is_here);
                    is_here = self
                        .exits
                        .remove(&label)
                        .map_or(end, |it| self.builder.binary(BinaryOp::Or, it, end));
                }
                Statement::Exit { label } => {
                    let no = self.builder.boolean(false);
                    let before = *self.exits.get(&label).unwrap_or(&no);
                    self.exits.insert(label, self.builder.binary(BinaryOp::Or, before, is_here));
                    return no;
                }
                _ => {}
            }
        }
        is_here
    }
}
