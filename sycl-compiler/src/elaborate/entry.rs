//! A kernel's entry point: its parameters, and the code around the user's function.
//!
//! A launch hands every backend the same list of words, in this order:
//!
//! | For | Words |
//! |---|---|
//! | A value | Itself if it has 1, 2, 4 or 8 bytes, or else as many `u64`s as it fills |
//! | An own element | A pointer; in the pitched form also the pitch |
//! | A slice, row, `Scatter`, atomics or objects | A pointer, and a length |
//! | A `Local` | Its first byte in local memory, and a length |
//! | A `Reducer` | A pointer, and whether to overwrite |
//! | The range | Each extent; for a kernel with no item, the count, or rows and columns if pitched |
//! | An `NdItem` | Each extent of a work-group, and the bytes of local memory |
//! | Any `Reducer` | A pointer to a `u64` for each reducer and group, the groups, and whether this is the second launch, which combines those |
//! | `println!` | A pointer to the log |
//! | That, or a fault | A pointer to fault codes, and a `u32` slot |
//!
//! A partial result has the bits of the reducer's value, which is an `f32` for a 16-bit float.
//!
//! In the pitched form each parameter's pointer is followed by the bytes to skip, since an OpenCL
//! memory object cannot be pointed into.

use std::ptr;
use std::rc::Rc;

use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome, reached};
use crate::ir::{
    self, Address, BinaryOp, BufferInfo, Comparison, Kernel, Position, Region, Scalar, Sum, Value,
    Variable, WIDEST_ACCESS,
};
use crate::syntax::{Declaration, Implementation, Layout, Parts, Twin, Type, standard};
use crate::{KernelInfo, ParamInfo, ParamKind};

pub enum Parameter {
    Item,
    /// A slice of references to this `dyn` type.
    Objects(Type),
    Bound {
        layout: Rc<Layout>,
        /// A reducer's operation.
        operation: Option<&'static Declaration>,
    },
}

pub struct Signature {
    pub info: KernelInfo,
    /// Those of the function, of which the bound ones are in `info` too.
    pub parameters: Vec<Parameter>,
    pub twin: Twin,
    pub fast_math: bool,
    /// Those that its virtual calls may go into.
    pub sets: Vec<Type>,
    /// All in the program, whatever their set.
    pub implementations: Rc<[Implementation]>,
    /// Whether memory may start at an offset, and own elements are found by row and column.
    pub is_pitched: bool,
}

/// A parameter, once its words are known.
enum Received {
    Item,
    /// The same for every work-item.
    Shared(Val),
    Element {
        first: Place,
        pitch: Option<Value>,
    },
    Row {
        first: Place,
        len: Value,
    },
}

struct Reducer {
    accumulator: Val,
    /// The parts of its value, if it is a sum of floats.
    sum: Option<Sum>,
    result: Val,
    overwrites: Value,
}

#[derive(Default)]
struct Launch {
    received: Vec<Received>,
    reducers: Vec<Reducer>,
    /// Where the first `Local` starts.
    local_start: Option<Value>,
    extents: Vec<Value>,
    group_extents: Vec<Value>,
}

impl Signature {
    pub(super) fn empty_kernel(&self) -> Kernel {
        let items =
            |extents: &[usize]| extents.iter().fold(1_usize, |all, &it| all.saturating_mul(it));
        let mut kernel = Kernel::default();
        kernel.symbol = self.info.symbol();
        kernel.fast_math = self.fast_math;
        kernel.group_size = self.info.reqd_work_group_size().map(items);
        kernel.sub_group_size = self.info.reqd_sub_group_size();
        kernel
    }
}

impl Elaborator {
    fn word(&mut self, scalar: Scalar, name: &'static str) -> Value {
        let value = self.builder.kernel.new_value(scalar);
        self.builder.name(value, name);
        self.builder.kernel.parameters.push(ir::Parameter::Value(value));
        value
    }

    fn words(&mut self, count: usize, name: &'static str) -> Vec<Value> {
        (0..count).map(|_| self.word(Scalar::U64, name)).collect()
    }

    /// The first element of a new buffer parameter.
    fn buffer(&mut self, name: &'static str, layout: Rc<Layout>, is_shared: bool) -> Place {
        let scalar = match layout.parts {
            Parts::Scalar(scalar) | Parts::Atomic(scalar) => scalar,
            _ => Scalar::U8,
        };
        let kernel = &mut self.builder.kernel;
        let region = Region::Global(kernel.buffers.len());
        kernel.parameters.push(ir::Parameter::Buffer(kernel.buffers.len()));
        kernel.buffers.push(BufferInfo { name, scalar, is_shared, align: layout.align, len: None });
        Place::Memory(Address { region, index: self.builder.index(0) }, layout)
    }

    /// As `buffer`, for one of the user's.
    fn memory(&mut self, info: &ParamInfo, layout: Rc<Layout>, is_pitched: bool) -> Place {
        let is_shared = matches!(info.kind(), ParamKind::Scatter | ParamKind::Atomics);
        match self.buffer(info.name(), layout, is_shared) {
            Place::Memory(first, layout) if is_pitched => {
                let skipped = self.word(Scalar::U64, "skipped");
                let index = self.builder.binary_with(BinaryOp::Div, skipped, layout.align);
                Place::Memory(Address { index, ..first }, layout)
            }
            first => first,
        }
    }

    /// Notes the length of the buffer that starts at `first`.
    fn set_len(&mut self, first: &Place, len: Value) {
        if let Place::Memory(Address { region: Region::Global(buffer), .. }, _) = first {
            self.builder.kernel.buffers[*buffer].len = Some(len);
        }
    }

    pub(super) fn receive_reports(&mut self) {
        let Some(slot) = (match self.log {
            Some((log, slot)) => {
                self.builder.kernel.parameters.push(ir::Parameter::Buffer(log));
                Some(slot)
            }
            None if self.builder.kernel.faults.is_empty() => None,
            None => Some(self.builder.kernel.new_value(Scalar::U32)),
        }) else {
            return;
        };
        let codes = self.buffer("fault_codes", Layout::number(Scalar::U32, Parts::Scalar), true);
        let Place::Memory(codes, _) = codes else { unreachable!("a buffer is memory") };
        self.builder.name(slot, "fault_slot");
        self.builder.kernel.parameters.push(ir::Parameter::Value(slot));
        self.builder.kernel.report = Some(Address { index: slot, ..codes });
    }

    fn receive_value(&mut self, name: &'static str, layout: &Layout) -> Outcome {
        let words = match (&layout.parts, layout.size) {
            (&Parts::Scalar(scalar), _) => return Ok(self.word(scalar, name).into()),
            (_, 1) => vec![self.word(Scalar::U8, name)],
            (_, 2) => vec![self.word(Scalar::U16, name)],
            (_, 4) => vec![self.word(Scalar::U32, name)],
            (_, size) => self.words(size.div_ceil(8), name),
        };
        self.unpack(&words, 0, layout)
    }

    /// The value that starts `offset` bytes into `words`.
    fn unpack(&mut self, words: &[Value], offset: usize, layout: &Layout) -> Outcome {
        match &layout.parts {
            Parts::Scalar(scalar) if offset.is_multiple_of(layout.size) => {
                let bits =
                    self.builder.binary_with(BinaryOp::Shr, words[offset / 8], offset % 8 * 8);
                Ok(self.builder.reinterpret(bits, *scalar).into())
            }
            Parts::Array(element, len) => {
                let unpack = |index| self.unpack(words, offset + index * element.size, element);
                let elements = (0..*len).map(unpack).collect::<Outcome<_>>()?;
                self.array_of(elements)
            }
            Parts::Struct(nominal, fields) => {
                let fields =
                    fields.iter().map(|(at, field)| self.unpack(words, offset + at, field));
                Ok(Val::Record(Head::Struct(*nominal), fields.collect::<Outcome<_>>()?))
            }
            Parts::Opaque(name) => self.unknown_type(name),
            _ => self.packed_struct(),
        }
    }

    /// A reference to a new reducer, and the parts of its value if it is a sum of floats.
    fn accumulator(
        &mut self,
        name: &'static str,
        layout: &Layout,
        operation: &'static Declaration,
    ) -> Outcome<(Val, Option<Sum>)> {
        let zeros = [self.builder.index(0)];
        let arguments = vec![Val::standard(operation, Vec::new()), self.unpack(&zeros, 0, layout)?];
        let reducer = self.call_library("new_reducer", arguments)?;
        // A reducer holds one scalar, so storing it makes one variable.
        let recent = Variable(self.builder.kernel.variables.len());
        let accumulator = Val::reference(self.variable(Some(name), &reducer)?);
        let kernel = &mut self.builder.kernel;
        let scalar = kernel.variables[recent.0].scalar;
        let is_float_sum = scalar.is_float() && ptr::eq(operation, &standard::PLUS);
        let sum = is_float_sum
            .then(|| Sum { recent, total: kernel.new_variable(scalar, Some("total"), 1) });
        kernel.sums.extend(sum);
        Ok((accumulator, sum))
    }

    /// All that the reducer has combined, of which a sum of floats has most in its `total`.
    fn combined(&mut self, reducer: &Reducer) -> Outcome {
        let Some(Sum { recent, total }) = reducer.sum else {
            let value = self.field(reducer.accumulator.clone().into(), "value")?;
            return self.read(&value);
        };
        let [total, recent] = [total, recent].map(|part| self.builder.get(part));
        Ok(self.builder.binary(BinaryOp::Add, total, recent).into())
    }

    fn receive(&mut self, signature: &Signature) -> Outcome<Launch> {
        let (mut launch, mut infos) = (Launch::default(), signature.info.params().iter());
        for parameter in &signature.parameters {
            let (layout, operation) = match parameter {
                Parameter::Bound { layout, operation } => (layout.clone(), *operation),
                Parameter::Objects(object) => (self.layout_of_object(*object), None),
                Parameter::Item => {
                    launch.received.push(Received::Item);
                    continue;
                }
            };
            let info = infos.next().expect("each bound parameter is described");
            let (name, kind, is_pitched) = (info.name(), info.kind(), signature.is_pitched);
            let received = match kind {
                ParamKind::Value => Received::Shared(self.receive_value(name, &layout)?),
                ParamKind::Element | ParamKind::ElementMut => Received::Element {
                    first: self.memory(info, layout, is_pitched),
                    pitch: is_pitched.then(|| self.word(Scalar::U64, "pitch")),
                },
                ParamKind::Row => Received::Row {
                    first: self.memory(info, layout, is_pitched),
                    len: self.word(Scalar::U64, "len"),
                },
                ParamKind::Slice | ParamKind::Scatter | ParamKind::Atomics | ParamKind::Objects => {
                    let first = self.memory(info, layout, is_pitched);
                    let len = self.word(Scalar::U64, "len");
                    if kind == ParamKind::Slice {
                        self.set_len(&first, len);
                    }
                    let slice = Val::reference(Place::Run(first.into(), len));
                    Received::Shared(match kind {
                        ParamKind::Scatter => Val::standard(&standard::SCATTER, vec![slice]),
                        _ => slice,
                    })
                }
                ParamKind::Local => {
                    let (start, len) =
                        (self.word(Scalar::U64, name), self.word(Scalar::U64, "len"));
                    launch.local_start.get_or_insert(start);
                    // This changes nothing, but lets a compiler join neighbouring accesses.
                    let start =
                        self.builder.binary_with(BinaryOp::And, start, !(WIDEST_ACCESS - 1));
                    let index = self.builder.binary_with(BinaryOp::Div, start, layout.align);
                    let first = Place::Memory(Address { region: Region::Local, index }, layout);
                    let slice = Val::reference(Place::Run(first.into(), len));
                    Received::Shared(Val::standard(&standard::LOCAL, vec![slice]))
                }
                ParamKind::Reducer => {
                    let (accumulator, sum) =
                        self.accumulator(name, &layout, operation.expect("a reducer has one"))?;
                    let result = Val::reference(self.memory(info, layout, is_pitched));
                    let overwrites = self.word(Scalar::U64, "overwrite");
                    launch.reducers.push(Reducer {
                        accumulator: accumulator.clone(),
                        sum,
                        result,
                        overwrites,
                    });
                    Received::Shared(accumulator)
                }
            };
            launch.received.push(received);
        }
        let dimensions =
            signature.info.dimensions().unwrap_or(1 + usize::from(signature.is_pitched));
        launch.extents = self.words(dimensions, "extent");
        launch.group_extents =
            self.words(if signature.info.has_groups() { dimensions } else { 0 }, "group_extent");
        Ok(launch)
    }

    fn product(&mut self, factors: &[Value]) -> Value {
        let one = self.builder.index(1);
        factors
            .iter()
            .fold(one, |product, &factor| self.builder.binary(BinaryOp::Mul, product, factor))
    }

    /// Splits a row-major position. No extent is zero, since an empty range runs nothing.
    fn coordinates(&mut self, position: Value, extents: &[Value]) -> Vec<Value> {
        let (mut id, scalar) = (vec![position; extents.len()], self.builder.scalar_of(position));
        for axis in (1..extents.len()).rev() {
            let extent = self.builder.convert(extents[axis], scalar);
            id[axis - 1] = self.builder.binary(BinaryOp::Div, id[axis], extent);
            id[axis] = self.builder.binary(BinaryOp::Rem, id[axis], extent);
        }
        id.into_iter().map(|index| self.builder.convert(index, Scalar::U64)).collect()
    }

    fn item(&mut self, linear_id: Value, id: &[Value], extents: &[Value]) -> Outcome {
        let mut array =
            |values: &[Value]| self.array_of(values.iter().map(|&it| it.into()).collect());
        Ok(Val::standard(&standard::ITEM, vec![linear_id.into(), array(id)?, array(extents)?]))
    }

    /// Calls the user's function for the work-item at `id`.
    fn run_item(
        &mut self,
        signature: &Signature,
        launch: &Launch,
        item: Val,
        linear_id: Value,
        id: &[Value],
    ) -> Outcome<()> {
        self.builder.name(linear_id, "linear_id");
        let last = id.len() - 1;
        let mut row = self.builder.index(0);
        for (&extent, &index) in launch.extents.iter().zip(&id[..last]) {
            row = self.builder.multiply_add(row, extent, index);
        }
        let mut arguments = Vec::new();
        for received in &launch.received {
            arguments.push(match *received {
                Received::Item => item.clone(),
                Received::Shared(ref value) => value.clone(),
                Received::Element { ref first, pitch } => {
                    let index = pitch
                        .map_or(linear_id, |pitch| self.builder.multiply_add(row, pitch, id[last]));
                    let element = self.step(first, index);
                    self.borrow(element)?
                }
                Received::Row { ref first, len } => {
                    let start = self.builder.binary(BinaryOp::Mul, linear_id, len);
                    Val::reference(Place::Run(self.step(first, start).into(), len))
                }
            });
        }
        self.call_twin(signature.twin, arguments).map(drop)
    }

    fn run_range(
        &mut self,
        signature: &Signature,
        launch: &Launch,
        groups: Option<Value>,
    ) -> Outcome<()> {
        let (linear_id, count) =
            (self.builder.kernel.new_value(Scalar::U64), self.product(&launch.extents));
        for received in &launch.received {
            if let Received::Element { first, pitch: None } = received {
                self.set_len(first, count);
            }
        }
        let columns = launch.extents[launch.extents.len() - 1];
        let items = ir::Items { id: linear_id, count, columns, groups, body: Vec::new() };
        self.builder.begin(ir::Statement::Items(items));
        let id = self.coordinates(linear_id, &launch.extents);
        let item = self.item(linear_id, &id, &launch.extents)?;
        reached(self.run_item(signature, launch, item, linear_id, &id))?;
        self.builder.end();
        Ok(())
    }

    fn run_groups(
        &mut self,
        signature: &Signature,
        launch: &Launch,
        local_bytes: Value,
    ) -> Outcome<()> {
        let Launch { extents, group_extents, .. } = launch;
        let divide = |(&all, &each)| self.builder.binary(BinaryOp::Div, all, each);
        let counts = Vec::from_iter(extents.iter().zip(group_extents).map(divide));
        let (group, in_group) =
            (self.builder.position(Position::Group), self.builder.position(Position::InGroup));
        let count = self.product(&counts);
        let is_spare = self.builder.compare(Comparison::Ge, group, count);
        self.builder.when(is_spare, |builder| builder.diverge(ir::Statement::Return));
        if let Some(start) = launch.local_start {
            let [start, end] =
                [start, local_bytes].map(|bytes| self.builder.binary_with(BinaryOp::Div, bytes, 8));
            let first = Address { region: Region::Local, index: self.builder.index(0) };
            let words = Place::Run(
                Place::Memory(first, Layout::number(Scalar::U64, Parts::Scalar)).into(),
                end,
            );
            self.call_library("clear_local", vec![Val::reference(words), start.into()])?;
        }

        let (group_id, local_id) =
            (self.coordinates(group, &counts), self.coordinates(in_group, group_extents));
        let (mut id, mut linear_id) = (Vec::new(), self.builder.index(0));
        for axis in 0..extents.len() {
            id.push(self.builder.multiply_add(group_id[axis], group_extents[axis], local_id[axis]));
            linear_id = self.builder.multiply_add(linear_id, extents[axis], id[axis]);
        }
        let in_group = self.builder.convert(in_group, Scalar::U64);
        let views = vec![
            self.item(linear_id, &id, extents)?,
            self.item(in_group, &local_id, group_extents)?,
            self.item(group, &group_id, &counts)?,
        ];
        self.run_item(signature, launch, Val::standard(&standard::ND_ITEM, views), linear_id, &id)
    }

    pub(super) fn entry(&mut self, signature: &Signature) -> Outcome<()> {
        let launch = &self.receive(signature)?;
        let local_bytes =
            signature.info.has_groups().then(|| self.word(Scalar::U64, "local_bytes"));
        let run = |this: &mut Self, groups| match local_bytes {
            Some(bytes) => this.run_groups(signature, launch, bytes),
            None => this.run_range(signature, launch, groups),
        };
        if launch.reducers.is_empty() {
            return run(self, None);
        }
        let first =
            self.buffer("partial_results", Layout::number(Scalar::U64, Parts::Scalar), false);
        let (groups, is_second) =
            (self.word(Scalar::U64, "groups"), self.word(Scalar::U64, "is_second"));
        let mut partials = Vec::new();
        for number in 0..launch.reducers.len() {
            let start = self.builder.binary_with(BinaryOp::Mul, groups, number);
            partials.push(Val::reference(Place::Run(self.step(&first, start).into(), groups)));
        }
        let reducers = || launch.reducers.iter().zip(partials.iter().cloned());
        let second = |this: &mut Self| {
            for (reducer @ Reducer { accumulator, result, overwrites, .. }, partials) in reducers()
            {
                this.call_library("combine_partials", vec![accumulator.clone(), partials])?;
                let own = this.combined(reducer)?;
                let arguments =
                    vec![accumulator.clone(), own, result.clone(), (*overwrites).into()];
                this.call_library("finish_reduction", arguments)?;
            }
            Ok(Val::UNIT)
        };
        let first = |this: &mut Self| {
            run(this, Some(groups))?;
            let group = this.builder.position(Position::Group);
            for (reducer, partials) in reducers() {
                let own = this.combined(reducer)?;
                this.call_library(
                    "publish_reduction",
                    vec![reducer.accumulator.clone(), own, partials, group.into()],
                )?;
            }
            Ok(Val::UNIT)
        };
        let is_second = self.builder.convert(is_second, Scalar::Bool);
        reached(self.branch(is_second, second, first)).map(drop)
    }
}
