//! Declares the entry point's parameters as `sycl_abi::arguments` lays them out, and makes of them the values
//! that the user's function receives.

use std::ptr;
use std::rc::Rc;

use sycl_abi::ParamKind;
use sycl_abi::arguments::{Argument, Arguments, AxisWords, ValueWords};
use sycl_abi::plan::{Variant, WIDEST_ACCESS};

use super::print::PrintLog;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome, Parameter};
use crate::front::syntax::{Declaration, Layout, Parts, standard};
use crate::ir::{
    self, Address, BinaryOp, BufferInfo, Builder, Kernel, LocalInfo, Region, Scalar, Sum, Value,
    Variable,
};

/// How the user's function gets one of its arguments from the entry point's parameters.
pub(super) enum Received {
    Item,
    /// A value that is the same for every work-item.
    Shared(Val),
    /// A reference to the work-item's own element.
    Element {
        first: Place,
        spacing: Spacing,
    },
    /// A reference to the work-item's own slice of `len` elements.
    Row {
        first: Place,
        len: Value,
        spacing: Spacing,
    },
}

/// How far apart the work-items' own elements or rows are.
pub(super) enum Spacing {
    /// They follow each other in the order of the work-items' linear ids.
    Dense,
    /// There are so many elements from one row of the range to the next.
    Pitch(Value),
    /// There is a stride for each axis of the range.
    Strides(Vec<Value>),
}

pub(super) struct Reducer {
    /// A reference to the work-item's `Reducer`.
    pub accumulator: Val,
    /// The two variables that hold the reducer's value, if that is a sum of floats.
    pub sum: Option<Sum>,
    /// A reference to the memory that receives the result.
    pub result: Val,
    /// Whether the result replaces the old value in memory, instead of being combined with it.
    pub overwrites: Value,
}

/// What the entry point has received from a launch.
#[derive(Default)]
pub(super) struct Launch {
    pub received: Vec<Received>,
    pub reducers: Vec<Reducer>,
    /// The arguments that describe the launch itself, such as its range, and belong to no parameter of the
    /// function.
    pub own: Declared,
    pub extents: Vec<Value>,
    pub group_extents: Vec<Value>,
}

/// The IR's parameters for one set of [`Arguments`].
#[derive(Default)]
pub(super) struct Declared {
    /// The first element of the memory among these arguments, if there is any, with the offset applied.
    memory: Option<Place>,
    words: [Option<Value>; Argument::ALL.len()],
}

impl Declared {
    pub fn get(&self, argument: Argument) -> Option<Value> {
        self.words[argument as usize]
    }

    pub fn word(&self, argument: Argument) -> Value {
        self.get(argument).expect("the layout has this argument")
    }

    pub fn memory(&self) -> Place {
        self.memory.clone().expect("the layout has memory here")
    }
}

/// Describes a buffer whose elements have this `layout`. A launch lets no two work-items write the same element.
fn buffer_of(name: &'static str, layout: &Layout) -> BufferInfo {
    let scalar = match layout.parts {
        Parts::Scalar(scalar) | Parts::Atomic(scalar) => scalar,
        _ => Scalar::U8,
    };
    BufferInfo {
        name,
        scalar,
        is_shared: false,
        is_volatile: false,
        align: layout.align,
        len: None,
        has_own_numbers: false,
    }
}

/// Whether the type is a number, or a struct around just one, as an `f16` is.
fn is_a_number(layout: &Layout) -> bool {
    match &layout.parts {
        Parts::Struct(_, fields) => matches!(&fields[..], [(_, only)] if is_a_number(only)),
        other => matches!(other, Parts::Scalar(_)),
    }
}

/// Describes a buffer of numbers that any work-item may write.
pub(super) fn shared_buffer_of(name: &'static str, scalar: Scalar) -> BufferInfo {
    BufferInfo {
        name,
        scalar,
        is_shared: true,
        is_volatile: false,
        align: scalar.bytes(),
        len: None,
        has_own_numbers: false,
    }
}

/// Adds a buffer parameter, and returns the address of its first element.
fn declare_buffer(builder: &mut Builder, buffer: BufferInfo) -> Address {
    let number = builder.kernel.buffers.len();
    builder.kernel.parameters.push(ir::Parameter::Buffer(number));
    builder.kernel.buffers.push(buffer);
    Address { region: Region::Global(number), index: builder.index(0) }
}

/// Adds the last parameters, which say where faults and prints are reported. A kernel has only those that it
/// needs, so all its fault sites must be known by now.
pub(crate) fn declare_reports(kernel: Kernel, log: Option<PrintLog>) -> Kernel {
    let arguments = Arguments::default().with_reports(!kernel.faults.is_empty(), log.is_some());
    let (mut builder, mut codes) = (Builder::new(kernel), None);
    for argument in arguments {
        let (name, kernel) = (argument.name(), &mut builder.kernel);
        match (argument, log) {
            (Argument::Log, Some(log)) => kernel.parameters.push(ir::Parameter::Buffer(log.buffer)),
            (Argument::FaultCodes, _) => {
                codes = Some(declare_buffer(&mut builder, shared_buffer_of(name, Scalar::U32)));
            }
            _ => {
                let index = log.map_or_else(|| kernel.new_value(Scalar::U32), |log| log.slot);
                kernel.parameters.push(ir::Parameter::Value(index));
                kernel.report = codes.map(|codes| Address { index, ..codes });
                builder.name(index, name);
            }
        }
    }
    builder.finish()
}

impl Elaborator {
    fn word(&mut self, scalar: Scalar, name: &'static str) -> Value {
        let value = self.builder.kernel.new_value(scalar);
        self.builder.name(value, name);
        self.builder.kernel.parameters.push(ir::Parameter::Value(value));
        value
    }

    /// Adds a parameter for each of the `arguments`. A memory argument is declared as `buffer`, and its
    /// elements have this `layout`.
    fn declare_arguments(
        &mut self,
        arguments: Arguments,
        buffer: BufferInfo,
        layout: &Rc<Layout>,
    ) -> Declared {
        let (mut declared, mut first) = (Declared::default(), None);
        for argument in arguments {
            if let Argument::Memory | Argument::PartialResults = argument {
                first = Some(declare_buffer(&mut self.builder, buffer));
                continue;
            }
            let name = if argument == Argument::LocalStart { buffer.name } else { argument.name() };
            declared.words[argument as usize] = Some(self.word(Scalar::U64, name));
        }
        if let (Some(first), Some(bytes)) = (&mut first, declared.get(Argument::Offset)) {
            first.index = self.builder.binary_with(BinaryOp::Div, bytes, layout.align);
        }
        declared.memory = first.map(|first| Place::Memory(first, layout.clone()));
        declared
    }

    /// Notes the length of the buffer that starts at `first`.
    pub(super) fn set_len(&mut self, first: &Place, len: Value) {
        if let Place::Memory(Address { region: Region::Global(buffer), .. }, _) = first {
            self.builder.kernel.buffers[*buffer].len = Some(len);
        }
    }

    /// Declares a parameter's [`AxisWords`], and returns its extents and its strides.
    fn declare_axes(&mut self, words: AxisWords) -> [Vec<Value>; 2] {
        [(words.extents, "extent"), (words.strides, "stride")]
            .map(|(count, name)| (0..count).map(|_| self.word(Scalar::U64, name)).collect())
    }

    /// Makes an `NdSlice` or an `NdScatter`.
    fn receive_array(&mut self, kind: ParamKind, first: Place, axes: [Vec<Value>; 2]) -> Outcome {
        let [extents, mut strides] = axes;
        let columns = extents[extents.len() - 1];
        if strides.len() < extents.len() {
            strides.push(self.builder.index(1));
            if kind == ParamKind::NdSlice {
                self.set_len(&first, columns);
            }
        }
        let mut fields = vec![Val::slice(first, columns)];
        for numbers in [extents, strides] {
            fields.push(self.array_of(numbers.into_iter().map(Val::from).collect())?);
        }
        let declaration = if kind.writes() { &standard::ND_SCATTER } else { &standard::ND_SLICE };
        Ok(Val::standard(declaration, fields))
    }

    fn receive_value(&mut self, name: &'static str, layout: &Layout) -> Outcome {
        if let Parts::Scalar(scalar) = layout.parts {
            return Ok(self.word(scalar, name).into());
        }
        let ValueWords { count, bytes_each } = ValueWords::of(layout.size);
        let scalar =
            [Scalar::U8, Scalar::U16, Scalar::U32, Scalar::U64][bytes_each.ilog2() as usize];
        let words = Vec::from_iter((0..count).map(|_| self.word(scalar, name)));
        self.unpack(&words, 0, layout)
    }

    /// Rebuilds the value of this `layout` that starts `offset` bytes into the `words` in which a launch passes
    /// it.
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
                Ok(Val::Record(RecordKind::Struct(*nominal), fields.collect::<Outcome<_>>()?))
            }
            Parts::Opaque(name) => self.unknown_type(name),
            _ => self.packed_struct(),
        }
    }

    /// Makes a work-item's reducer, and returns a reference to it. For a sum of floats it also returns the two
    /// variables that `passes/sums.rs` will use.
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

    /// Declares all parameters but those of [`declare_reports`].
    pub(super) fn receive(&mut self, variant: Variant) -> Outcome<Launch> {
        let signature = self.signature.clone();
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
            let (name, kind) = (info.name(), info.kind());
            let is_shared =
                matches!(kind, ParamKind::Scatter | ParamKind::NdScatter | ParamKind::Atomics);
            let is_element = matches!(kind, ParamKind::Element | ParamKind::ElementMut);
            let has_own_numbers = is_element && variant.has_offsets() && is_a_number(&layout);
            let buffer = BufferInfo { is_shared, has_own_numbers, ..buffer_of(name, &layout) };
            let own = self.declare_arguments(Arguments::of_param(kind, variant), buffer, &layout);
            let [extents, strides] =
                self.declare_axes(AxisWords::of(&signature.info, info, variant));
            self.builder
                .kernel
                .layout_words
                .extend(strides.iter().filter(|_| variant.is_strided()));
            let spacing = match own.get(Argument::Pitch) {
                Some(pitch) => Spacing::Pitch(pitch),
                None if strides.is_empty() => Spacing::Dense,
                None => Spacing::Strides(strides.clone()),
            };
            let slice_from = |first| Val::slice(first, own.word(Argument::Len));
            let received = match kind {
                ParamKind::Element | ParamKind::ElementMut => {
                    Received::Element { first: own.memory(), spacing }
                }
                ParamKind::Row => {
                    Received::Row { first: own.memory(), len: own.word(Argument::Len), spacing }
                }
                ParamKind::NdSlice | ParamKind::NdScatter => {
                    Received::Shared(self.receive_array(kind, own.memory(), [extents, strides])?)
                }
                ParamKind::Slice => {
                    self.set_len(&own.memory(), own.word(Argument::Len));
                    Received::Shared(slice_from(own.memory()))
                }
                ParamKind::Atomics | ParamKind::Objects => {
                    Received::Shared(slice_from(own.memory()))
                }
                ParamKind::Scatter => Received::Shared(Val::standard(
                    &standard::SCATTER,
                    vec![slice_from(own.memory())],
                )),
                ParamKind::Local => {
                    let start = own.word(Argument::LocalStart);
                    let (len, element_bytes) = (own.word(Argument::Len), layout.size);
                    self.builder.kernel.locals.push(LocalInfo { start, len, element_bytes });
                    // The start is aligned already. The mask shows that to the driver's compiler, which can
                    // then merge neighbouring accesses.
                    let start =
                        self.builder.binary_with(BinaryOp::And, start, !(WIDEST_ACCESS - 1));
                    let index = self.builder.binary_with(BinaryOp::Div, start, layout.align);
                    let first = Place::Memory(Address { region: Region::Local, index }, layout);
                    Received::Shared(Val::standard(&standard::LOCAL, vec![slice_from(first)]))
                }
                ParamKind::Reducer => {
                    let (accumulator, sum) =
                        self.accumulator(name, &layout, operation.expect("a reducer has one"))?;
                    let (result, overwrites) =
                        (Val::reference(own.memory()), own.word(Argument::Overwrites));
                    let reducer =
                        Reducer { accumulator: accumulator.clone(), sum, result, overwrites };
                    launch.reducers.push(reducer);
                    Received::Shared(accumulator)
                }
                _ => Received::Shared(self.receive_value(name, &layout)?),
            };
            launch.received.push(received);
        }
        let word = Layout::number(Scalar::U64, Parts::Scalar);
        let partials = buffer_of(Argument::PartialResults.name(), &word);
        launch.own =
            self.declare_arguments(Arguments::of_launch(&signature.info, variant), partials, &word);
        [launch.extents, launch.group_extents] = [Argument::EXTENTS, Argument::GROUP_EXTENTS]
            .map(|axes| axes.into_iter().filter_map(|axis| launch.own.get(axis)).collect());
        launch.extents.splice(..0, launch.own.get(Argument::Volumes));
        if let Some(required) = signature.info.reqd_work_group_size() {
            launch.group_extents = required.iter().map(|&it| self.builder.index(it)).collect();
        }
        let kernel = &mut self.builder.kernel;
        let is_pitched = |it| matches!(it, &Received::Element { spacing: Spacing::Pitch(_), .. });
        if let [_, .., columns] = launch.extents[..]
            && !signature.info.has_groups()
            && launch.received.iter().any(is_pitched)
        {
            kernel.layout_words.push(columns);
        }
        let later =
            Arguments::of_launch(&signature.info, variant).skip_while(|it| !it.may_change());
        kernel.known_arguments = kernel.parameters.len() - later.count();
        kernel.group_extents = launch.group_extents.clone();
        Ok(launch)
    }
}
