//! Thread coarsening: one thread runs a *batch* of neighbouring work-items, so that it can load and store
//! their elements as vectors. A GPU needs such wide accesses to reach the bandwidth of its memory.
//!
//! `work_mapping.rs` makes the loop over batches, and runs the work-items that are left over one by one.

use std::collections::{BTreeMap, HashSet};

use super::constant_propagation::duplicate;
use super::outputs::always_stores;
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Items, Kernel, Op, Parameter, Region, Scalar,
    Statement, Value, WIDEST_ACCESS, length, rewrite, walk,
};

/// The most statements in a batch. A longer batch is limited by arithmetic and not by memory, so it would
/// only take longer to compile.
const MAX_STATEMENTS: usize = 4096;

/// The value for [`Kernel::coarsening_factor`]: as many work-items as fill the widest access with the kernel's
/// largest elements, or fewer if the kernel is long. It is a power of two.
pub(super) fn coarsening_factor(kernel: &Kernel) -> usize {
    let mut factor = 1;
    walk(&kernel.body, &mut |statement| {
        if let Statement::Items(items) = statement
            && let Some(streams) = streams(kernel, items)
            && let Some(widest) = streams.values().map(|it| it.scalar.bytes()).max()
        {
            let affordable = MAX_STATEMENTS / length(&items.body);
            factor = 1 << (WIDEST_ACCESS / widest).min(affordable).max(1).ilog2();
        }
    });
    factor
}

/// A buffer of which each work-item uses the element at its own id, so that a batch's elements are a vector.
struct Stream {
    scalar: Scalar,
    /// The number of elements in the buffer.
    len: Value,
    is_read: bool,
    is_written: bool,
}

/// The streams, by the indices of their buffers. It is `None` if coarsening does not suit the work-items: if they
/// loop, use atomics or fences, or access anything but streams and elements that are the same for them all.
fn streams(kernel: &Kernel, items: &Items) -> Option<BTreeMap<usize, Stream>> {
    // The values that are the same for every work-item, apart from constants.
    let mut uniform =
        HashSet::<Value>::from_iter(kernel.parameters.iter().filter_map(|it| match it {
            Parameter::Value(value) => Some(*value),
            Parameter::Buffer(_) => None,
        }));
    let (mut streams, mut suits) = (BTreeMap::<_, Stream>::new(), true);
    // The buffers from which all work-items load the same element.
    let mut broadcast = HashSet::new();
    walk(&items.body, &mut |statement| {
        let is_uniform = |it: &Value| uniform.contains(it) || kernel.known_bits(*it).is_some();
        let (address, value, is_store) = match *statement {
            Statement::Define { op: Op::Atomic { .. }, .. }
            | Statement::Loop { .. }
            | Statement::Fence => {
                return suits = false;
            }
            Statement::Define { value, op: Op::Load(address) } => (address, value, false),
            Statement::Store { address, value, .. } => (address, value, true),
            Statement::Define { value, op: ref op @ (Op::Binary { .. } | Op::Convert(_)) }
                if op.operands().iter().all(is_uniform) =>
            {
                uniform.insert(value);
                return;
            }
            _ => return,
        };
        let Region::Global(buffer) = address.region else { return suits = false };
        match kernel.buffers[buffer].len {
            Some(len) if address.index == items.id => {
                let scalar = kernel.scalar_of(value);
                let unused = Stream { scalar, len, is_read: false, is_written: false };
                let stream = streams.entry(buffer).or_insert(unused);
                *(if is_store { &mut stream.is_written } else { &mut stream.is_read }) = true;
                suits &= stream.scalar == scalar;
            }
            _ => {
                suits &= !is_store && is_uniform(&address.index);
                broadcast.insert(buffer);
            }
        }
    });
    // A batch stores its vectors only at its end, so a broadcast load from the same buffer would be stale.
    suits &= streams.iter().all(|(buffer, it)| !it.is_written || !broadcast.contains(buffer));
    suits.then_some(streams)
}

/// Makes the code for batches of a range's work-items.
pub(super) struct Coarsening<'a> {
    items: &'a Items,
    /// The number of work-items in a batch.
    pub factor: usize,
    streams: BTreeMap<usize, Stream>,
}

impl<'a> Coarsening<'a> {
    /// `None` if the work-items must run one by one.
    pub fn of(kernel: &Kernel, items: &'a Items) -> Option<Self> {
        let factor = kernel.coarsening_factor;
        Some(Self { items, factor, streams: streams(kernel, items).filter(|_| factor > 1)? })
    }

    /// Computes the number of whole batches in the range. It is zero if a buffer is not aligned for vectors, or
    /// is shorter than the range.
    pub fn batches(&self, builder: &mut Builder) -> Value {
        let (count, mut fits) = (self.items.count, builder.boolean(true));
        for (&buffer, stream) in &self.streams {
            let address = builder.define(Scalar::U64, Op::AddressOf { buffer });
            let vector_bytes = self.factor * stream.scalar.bytes();
            let excess = builder.binary_with(BinaryOp::And, address, vector_bytes - 1);
            let is_aligned = builder.compare_to(Comparison::Eq, excess, 0);
            let is_long = builder.compare(Comparison::Le, count, stream.len);
            let suits = builder.binary(BinaryOp::And, is_aligned, is_long);
            fits = builder.binary(BinaryOp::And, fits, suits);
        }
        let whole = builder.binary_with(BinaryOp::Div, count, self.factor);
        let none = builder.index(0);
        builder.select(fits, whole, none)
    }

    /// Adds the code for the batch with this index. It loads a private vector from each stream, runs the
    /// work-items on their lanes of those vectors, and then stores the vectors.
    pub fn run(&self, builder: &mut Builder, index: Value) {
        let Items { id, ref body, .. } = *self.items;
        let vectors = BTreeMap::from_iter(self.streams.iter().map(|(&buffer, stream)| {
            let name = builder.kernel.buffers[buffer].name;
            (buffer, builder.kernel.new_variable(stream.scalar, Some(name), self.factor))
        }));
        let first = builder.binary_with(BinaryOp::Mul, index, self.factor);
        let access = |buffer, is_store| {
            let address = Address { region: Region::Global(buffer), index: first };
            Statement::VectorAccess { vector: vectors[&buffer], address, is_store }
        };
        for (&buffer, stream) in &self.streams {
            // A stream that is never read is still loaded if a work-item may skip its store. Storing the
            // whole vector then writes that element's old value back.
            let (region, size) = (Region::Global(buffer), stream.scalar.bytes());
            if stream.is_read || !always_stores(&builder.kernel, body, region, size) {
                builder.push(access(buffer, false));
            }
        }
        // `lane` is a placeholder, for which each copy of the work-item gets a constant.
        let lane = builder.kernel.new_value(Scalar::U64);
        let vector_at = |address: Address| match address.region {
            Region::Global(buffer) if address.index == id => vectors.get(&buffer).copied(),
            _ => None,
        };
        let on_vectors = rewrite(body.clone(), &mut |statement| match statement {
            Statement::Define { value, op: Op::Load(at) } if let Some(variable) = vector_at(at) => {
                vec![Statement::Define { value, op: Op::Read { variable, index: lane } }]
            }
            Statement::Store { address, value, .. } if let Some(variable) = vector_at(address) => {
                vec![Statement::Write { variable, index: lane, value }]
            }
            other => vec![other],
        });
        for number in 0..self.factor {
            let own_id = builder.binary_with(BinaryOp::Add, first, number);
            let substitutes = [(id, own_id), (lane, builder.index(number))];
            let copy = duplicate(&mut builder.kernel, &on_vectors, &substitutes);
            builder.extend(copy);
        }
        let written = self.streams.iter().filter(|(_, stream)| stream.is_written);
        builder.extend(written.map(|(&buffer, _)| access(buffer, true)));
    }
}
