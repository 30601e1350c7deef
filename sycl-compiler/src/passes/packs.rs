//! Neighbouring work-items that run together, so that their elements move in wide accesses.

use std::collections::{BTreeMap, HashSet};

use super::outputs::always_stores;
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Copier, Items, Kernel, Op, Parameter, Region, Scalar,
    Statement, Value, WIDEST_ACCESS, length, rewrite, walk,
};

/// A longer pack is bound by arithmetic, and only takes longer to compile.
const MAX_STATEMENTS: usize = 4096;

/// What [`Kernel::lanes`] should be.
pub(super) fn lanes(kernel: &Kernel) -> usize {
    let mut lanes = 1;
    walk(&kernel.body, &mut |statement| {
        if let Statement::Items(items) = statement
            && let Some(streams) = streams(kernel, items)
            && let Some(widest) = streams.values().map(|it| it.scalar.bytes()).max()
        {
            let affordable = MAX_STATEMENTS / length(&items.body);
            lanes = 1 << (WIDEST_ACCESS / widest).min(affordable).max(1).ilog2();
        }
    });
    lanes
}

/// A buffer of which each work-item uses only the element at its id.
struct Stream {
    scalar: Scalar,
    len: Value,
    is_read: bool,
    is_written: bool,
}

/// By buffer. `None` if the work-items loop, or reach memory in a way that packs would scatter.
fn streams(kernel: &Kernel, items: &Items) -> Option<BTreeMap<usize, Stream>> {
    let mut uniform =
        HashSet::<Value>::from_iter(kernel.parameters.iter().filter_map(|it| match it {
            Parameter::Value(value) => Some(*value),
            Parameter::Buffer(_) => None,
        }));
    let (mut streams, mut suits) = (BTreeMap::<_, Stream>::new(), true);
    let mut broadcast = HashSet::new();
    walk(&items.body, &mut |statement| {
        let is_uniform =
            |it: &Value| uniform.contains(it) || kernel.values[it.0].constant.is_some();
        let (address, value, is_store) = match *statement {
            Statement::Define(_, Op::Atomic(..)) | Statement::Loop(_) | Statement::Fence => {
                return suits = false;
            }
            Statement::Define(value, Op::Load(address)) => (address, value, false),
            Statement::Store(address, value, _) => (address, value, true),
            Statement::Define(value, ref op @ (Op::Binary(..) | Op::Convert(_)))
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
    // A pack's stores come late.
    suits &= streams.iter().all(|(buffer, it)| !it.is_written || !broadcast.contains(buffer));
    suits.then_some(streams)
}

pub struct Packs<'a> {
    items: &'a Items,
    lanes: usize,
    streams: BTreeMap<usize, Stream>,
}

impl<'a> Packs<'a> {
    pub fn of(kernel: &Kernel, items: &'a Items) -> Option<Self> {
        let streams = streams(kernel, items).filter(|_| kernel.lanes > 1)?;
        Some(Self { items, lanes: kernel.lanes, streams })
    }

    /// How many whole packs the range has, and how many work-items those are. There are none if a
    /// buffer is unaligned or too short.
    pub fn count(&self, builder: &mut Builder) -> [Value; 2] {
        let (count, mut fits) = (self.items.count, builder.boolean(true));
        for (&buffer, stream) in &self.streams {
            let address = builder.define(Scalar::U64, Op::AddressOf(buffer));
            let excess =
                builder.binary_with(BinaryOp::And, address, self.lanes * stream.scalar.bytes() - 1);
            let is_aligned = builder.compare_to(Comparison::Eq, excess, 0);
            let is_long = builder.compare(Comparison::Le, count, stream.len);
            let suits = builder.binary(BinaryOp::And, is_aligned, is_long);
            fits = builder.binary(BinaryOp::And, fits, suits);
        }
        let (whole, none) =
            (builder.binary_with(BinaryOp::Div, count, self.lanes), builder.index(0));
        let packs = builder.select(fits, whole, none);
        [packs, builder.binary_with(BinaryOp::Mul, packs, self.lanes)]
    }

    /// Runs the work-items of one pack, on private copies of their elements.
    pub fn run(&self, builder: &mut Builder, index: Value) {
        let Items { id, ref body, .. } = *self.items;
        let packs = BTreeMap::from_iter(self.streams.iter().map(|(&buffer, stream)| {
            let name = builder.kernel.buffers[buffer].name;
            (buffer, builder.kernel.new_variable(stream.scalar, Some(name), self.lanes))
        }));
        let transfer = |buffer, is_store| Statement::Transfer {
            pack: packs[&buffer],
            address: Address { region: Region::Global(buffer), index },
            is_store,
        };
        for (&buffer, stream) in &self.streams {
            let (region, size) = (Region::Global(buffer), stream.scalar.bytes());
            if stream.is_read || !always_stores(&builder.kernel, body, region, size) {
                builder.push(transfer(buffer, false));
            }
        }
        let lane = builder.kernel.new_value(Scalar::U64);
        let pack_at = |address: Address| match address.region {
            Region::Global(buffer) if address.index == id => packs.get(&buffer).copied(),
            _ => None,
        };
        let in_a_lane = rewrite(body.clone(), &mut |statement| {
            vec![match statement {
                Statement::Define(value, Op::Load(at)) if let Some(pack) = pack_at(at) => {
                    Statement::Define(value, Op::Read(pack, lane))
                }
                Statement::Store(at, value, _) if let Some(pack) = pack_at(at) => {
                    Statement::Write(pack, lane, value)
                }
                other => other,
            }]
        });
        let first = builder.binary_with(BinaryOp::Mul, index, self.lanes);
        for number in 0..self.lanes {
            let own_id = builder.binary_with(BinaryOp::Add, first, number);
            let replaced = [(id, own_id), (lane, builder.index(number))];
            let copy = Copier::new(&mut builder.kernel, |_| false).copy(&in_a_lane, &replaced);
            builder.extend(copy);
        }
        for (&buffer, _) in self.streams.iter().filter(|it| it.1.is_written) {
            builder.push(transfer(buffer, true));
        }
    }
}
