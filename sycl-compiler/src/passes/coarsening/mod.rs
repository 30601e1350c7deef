//! Thread coarsening: one thread runs a *batch* of neighbouring work-items, so that it can load and store
//! their elements as vectors. A GPU needs such wide accesses to reach the bandwidth of its memory.
//!
//! `work_mapping.rs` makes the loop over batches, and runs the work-items that are left over one by one.

mod views;
mod windows;

use std::collections::{BTreeMap, HashMap, HashSet};

use views::{Rows, ViewRow};
use windows::{Window, Windows};

use super::duplicate::duplicate;
use super::outputs::always_stores;
use crate::analysis::{Expressions, read_only_buffers};
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Items, Kernel, Op, Parameter, Region, Scalar,
    Statement, Value, WIDEST_ACCESS, contains, length, rewrite, walk,
};

/// The most statements in a batch. A longer batch is limited by arithmetic and not by memory, so it would
/// only take longer to compile.
const MAX_STATEMENTS: usize = 4096;

/// The value for [`Kernel::coarsening_factor`]: as many work-items as fill the widest access with the kernel's
/// largest elements, or fewer if the kernel is long. It is a power of two.
pub(super) fn coarsening_factor(kernel: &Kernel) -> usize {
    let mut factor = 1;
    walk(&kernel.body, &mut |statement| {
        if let Statement::Items(items) = statement {
            factor = Coarsening::as_proved(kernel, items).map_or(1, |it| it.factor);
        }
    });
    factor
}

/// A buffer of which each work-item uses the element at its own id, or its own element of a view, so that a batch's
/// elements are a vector.
struct Stream {
    scalar: Scalar,
    /// The number of scalars in an element, which is a power of two.
    width: usize,
    place: Place,
    /// For the index of each access, the number of its scalar within the element.
    parts: HashMap<Value, usize>,
    is_read: bool,
    is_written: bool,
}

enum Place {
    /// At the work-item's id, in a buffer with so many elements.
    AtId {
        len: Value,
    },
    InView(ViewRow),
}

impl Stream {
    fn element_bytes(&self) -> usize {
        self.width * self.scalar.bytes()
    }
}

/// How the work-items use memory, if each of their accesses suits a batch.
struct Accesses {
    /// The streams, by the indices of their buffers.
    streams: BTreeMap<usize, Stream>,
    /// The other loads, apart from those that are the same for all work-items.
    gathers: HashSet<Value>,
}

/// Whether an index comes from one value by operations with constants. The index of a work-item's own element has
/// the id once, times the element's width. If the id also picks a part of that element, as in `row[id]`, the two
/// terms add up to a step that is not the width.
fn has_one_term(kernel: &Kernel, expressions: &Expressions<'_>, mut index: Value) -> bool {
    while let Some(op) = expressions.definition(index) {
        let mut operands = op.operands();
        operands.retain(|&it| kernel.known_bits(it).is_none());
        let [only] = operands[..] else { return false };
        index = only;
    }
    true
}

/// It is `None` if the work-items loop, use atomics or fences, or store to anything but streams.
/// `takes_view` says whether a view's row may be a stream.
fn accesses(
    kernel: &Kernel,
    expressions: &Expressions<'_>,
    items: &Items,
    takes_view: impl Fn(&ViewRow) -> bool,
) -> Option<Accesses> {
    let rows = Rows::of(kernel, items);
    // The values that are the same for every work-item, apart from constants.
    let mut uniform =
        HashSet::<Value>::from_iter(kernel.parameters.iter().filter_map(|it| match it {
            Parameter::Value(value) => Some(*value),
            Parameter::Buffer(_) => None,
        }));
    let is_read_only = read_only_buffers(kernel);
    let (mut streams, mut suits, mut gathers) =
        (BTreeMap::<_, Stream>::new(), true, HashSet::new());
    walk(&items.body, &mut |statement| {
        let is_uniform = |it: &Value| uniform.contains(it) || kernel.known_bits(*it).is_some();
        let Some((address, value)) = statement.access() else {
            match *statement {
                Statement::Loop { .. } | Statement::Fence => suits = false,
                Statement::Define { ref op, .. } if op.has_effect() => suits = false,
                Statement::Define { value, op: ref op @ (Op::Binary { .. } | Op::Convert(_)) }
                    if op.operands().iter().all(is_uniform) =>
                {
                    uniform.insert(value);
                }
                _ => {}
            }
            return;
        };
        let Region::Global(buffer) = address.region else { return suits = false };
        let (scalar, index) = (kernel.scalar_of(value), expressions.linear(address.index));
        // Only a work-item's own element is known to be as wide as the step from one id to the next.
        let is_width = |len, width: i64| {
            width == 1
                || len == items.count
                    && has_one_term(kernel, expressions, address.index)
                    && (width as u64).is_power_of_two()
                    && width <= WIDEST_ACCESS as i64
        };
        let stream = match (kernel.buffers[buffer].len, &index.terms[..]) {
            (Some(len), &[(id, width)])
                if id == items.id
                    && is_width(len, width)
                    && (0..width).contains(&index.constant) =>
            {
                Some((width as usize, Place::AtId { len }))
            }
            _ => rows
                .row(buffer, scalar, address.index, &index)
                .filter(&takes_view)
                .map(|it| (1, Place::InView(it))),
        };
        match stream {
            Some((width, place)) => {
                let parts = HashMap::new();
                let unused =
                    Stream { scalar, width, place, parts, is_read: false, is_written: false };
                let stream = streams.entry(buffer).or_insert(unused);
                let is_store = matches!(statement, Statement::Store { .. });
                *(if is_store { &mut stream.is_written } else { &mut stream.is_read }) = true;
                stream.parts.insert(address.index, index.constant as usize);
                suits &= (stream.scalar, stream.width) == (scalar, width);
            }
            // A batch stores its vectors only at its end, so another load from the same buffer would be stale.
            None => {
                suits &= is_read_only[buffer];
                gathers.extend((!is_uniform(&address.index)).then_some(value));
            }
        }
    });
    suits.then_some(Accesses { streams, gathers })
}

/// Makes the code for batches of a range's work-items.
pub(super) struct Coarsening<'a> {
    items: &'a Items,
    /// The number of work-items in a batch.
    pub factor: usize,
    streams: BTreeMap<usize, Stream>,
    windows: Windows,
    /// Whether no batch crosses the end of a row.
    shares_row: bool,
}

impl<'a> Coarsening<'a> {
    /// The batches for the kernel's [`Kernel::coarsening_factor`], unless the work-items must run one by one. The
    /// `kernel` must still have its body.
    pub fn of(kernel: &Kernel, items: &'a Items) -> Option<Self> {
        let factor = kernel.coarsening_factor;
        Self::as_proved(kernel, items)
            .filter(|it| factor > 1 && factor <= it.factor)
            .map(|it| Self { factor, ..it })
    }

    /// The batches that the kernel would get if it had no checks, and if its rows were aligned.
    pub fn at_best(kernel: &Kernel, items: &'a Items) -> Option<Self> {
        Self::new(kernel, items, u32::MAX, true, |_| true)
    }

    fn as_proved(kernel: &Kernel, items: &'a Items) -> Option<Self> {
        let can_fault = contains(&items.body, |it| matches!(it, Statement::Abandon));
        let row_zeros = kernel.values[items.columns.0].trailing_zeros;
        Self::new(kernel, items, row_zeros.into(), kernel.is_specialized && !can_fault, |row| {
            row.is_aligned(kernel)
        })
    }

    /// `row_zeros` is how many of the lowest bits of a row's length are zero.
    fn new(
        kernel: &Kernel,
        items: &'a Items,
        row_zeros: u32,
        may_have_windows: bool,
        takes_view: impl Fn(&ViewRow) -> bool,
    ) -> Option<Self> {
        let expressions = Expressions::of(kernel);
        let Accesses { streams, mut gathers } = accesses(kernel, &expressions, items, takes_view)?;
        let widest = streams.values().map(Stream::element_bytes).max()?;
        let factor: usize =
            1 << (WIDEST_ACCESS / widest).min(MAX_STATEMENTS / length(&items.body)).max(1).ilog2();
        let shares_row = row_zeros >= factor.ilog2();
        let windows = match may_have_windows {
            true => Windows::of(kernel, &expressions, items, &gathers, shares_row),
            false => Windows::default(),
        };
        // In a batch, the addresses of a warp's other gathers get further apart. That pays only beside streams.
        gathers.retain(|&load| !windows.has(load));
        let gathered: usize = gathers.into_iter().map(|load| kernel.scalar_of(load).bytes()).sum();
        let bytes = |is_used: fn(&&Stream) -> bool| {
            streams.values().filter(is_used).map(Stream::element_bytes).sum::<usize>()
        };
        let (read, written) = (bytes(|it| it.is_read), bytes(|it| it.is_written));
        let pays = gathered == 0 || read > 0 && written > 0 && gathered <= read + written;
        pays.then_some(Self { items, factor, streams, windows, shares_row })
    }

    pub fn windows(&self) -> &[Window] {
        &self.windows.all
    }

    /// The indices of the buffers whose elements a batch loads or stores as a vector.
    pub fn streams(&self) -> impl Iterator<Item = usize> {
        self.streams.keys().copied()
    }

    /// The streams that are in views.
    pub fn view_rows(&self) -> impl Iterator<Item = &ViewRow> {
        self.streams.values().filter_map(|stream| match &stream.place {
            Place::InView(row) => Some(row),
            Place::AtId { .. } => None,
        })
    }

    /// Whether every work-item is proved to be in a batch, so that no code for single ones need be compiled.
    pub fn leaves_none_over(&self, kernel: &Kernel) -> bool {
        let fits = |(&buffer, stream): (&usize, &Stream)| match stream.place {
            Place::AtId { len } => {
                len == self.items.count
                    && kernel.buffers[buffer].align >= self.factor * stream.element_bytes()
            }
            Place::InView(_) => true,
        };
        self.shares_row && self.streams.iter().all(fits)
    }

    /// Computes the number of whole batches in the range. It is zero if a buffer is not aligned for vectors, or
    /// is shorter than the range.
    pub fn batches(&self, builder: &mut Builder) -> Value {
        if self.leaves_none_over(&builder.kernel) {
            return builder.binary_with(BinaryOp::Div, self.items.count, self.factor);
        }
        let (count, mut fits) = (self.items.count, builder.boolean(true));
        for (&buffer, stream) in &self.streams {
            let Place::AtId { len } = stream.place else { continue };
            let address = builder.define(Scalar::U64, Op::AddressOf { buffer });
            let vector_bytes = self.factor * stream.element_bytes();
            let excess = builder.binary_with(BinaryOp::And, address, vector_bytes - 1);
            let is_aligned = builder.compare_to(Comparison::Eq, excess, 0);
            let is_long = builder.compare(Comparison::Le, count, len);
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
        let body = &self.items.body;
        let first = builder.binary_with(BinaryOp::Mul, index, self.factor);
        let lanes = self.view_rows().next().map(|_| self.lanes(builder, first));
        let mut of_first = lanes.as_ref().map(|it| it[0].clone()).unwrap_or_default();
        let vectors = BTreeMap::from_iter(self.streams.iter().map(|(&buffer, stream)| {
            let (name, len) = (builder.kernel.buffers[buffer].name, self.factor * stream.width);
            let vector = builder.kernel.new_variable(stream.scalar, Some(name), len);
            let index = match &stream.place {
                Place::AtId { .. } => builder.binary_with(BinaryOp::Mul, first, stream.width),
                Place::InView(row) => row.index_for(builder, body, &mut of_first),
            };
            (buffer, (vector, index))
        }));
        let access = |buffer, is_store| {
            let ((vector, index), region) = (vectors[&buffer], Region::Global(buffer));
            Statement::VectorAccess { vector, address: Address { region, index }, is_store }
        };
        for (&buffer, stream) in &self.streams {
            // A stream that is never read is still loaded if a work-item may skip its store. Storing the
            // whole vector then writes that element's old value back.
            let is_stored = |part| {
                always_stores(body, &|at, _| {
                    at.region == Region::Global(buffer) && stream.parts[&at.index] == part
                })
            };
            if stream.is_read || !(0..stream.width).all(is_stored) {
                builder.push(access(buffer, false));
            }
        }
        let mut lanes = lanes.unwrap_or_else(|| self.lanes(builder, first));
        self.windows.load(builder, body, &mut lanes);
        for (lane, substitutes) in lanes.into_iter().enumerate() {
            let on_vectors = rewrite(body.clone(), &mut |statement| {
                if statement.result().is_some_and(|value| substitutes.contains_key(&value)) {
                    return Vec::new();
                }
                let Some((Address { region: Region::Global(buffer), index }, value)) =
                    statement.access()
                else {
                    return vec![statement];
                };
                let Some((stream, &part)) =
                    self.streams.get(&buffer).and_then(|it| Some((it, it.parts.get(&index)?)))
                else {
                    return vec![statement];
                };
                let (variable, index) =
                    (vectors[&buffer].0, builder.index(lane * stream.width + part));
                vec![match statement {
                    Statement::Store { .. } => Statement::Write { variable, index, value },
                    _ => Statement::Define { value, op: Op::Read { variable, index } },
                }]
            });
            let copy = duplicate(&mut builder.kernel, &on_vectors, &Vec::from_iter(substitutes));
            builder.extend(copy);
        }
        let written = self.streams.iter().filter(|(_, stream)| stream.is_written);
        builder.extend(written.map(|(&buffer, _)| access(buffer, true)));
    }

    /// For each work-item of the batch that starts at `first`, what stands for its id, and for its row and its
    /// column if the batch shares a row.
    fn lanes(&self, builder: &mut Builder, first: Value) -> Vec<HashMap<Value, Value>> {
        let mut coordinates = Vec::new();
        walk(&self.items.body, &mut |it| {
            coordinates.extend(it.result().zip(self.items.coordinate_in(it)))
        });
        coordinates.retain(|_| self.shares_row);
        let [row, column] = match coordinates.is_empty() {
            true => [first; 2],
            false => self.items.coordinates(builder, first),
        };
        builder.kernel.values[column.0].trailing_zeros = self.factor.ilog2() as u8;
        Vec::from_iter((0..self.factor).map(|lane| {
            let [id, column] =
                [first, column].map(|it| builder.binary_with(BinaryOp::Add, it, lane));
            let own = coordinates
                .iter()
                .map(|&(value, op)| (value, if op == BinaryOp::Div { row } else { column }));
            own.chain([(self.items.id, id)]).collect()
        }))
    }
}
