//! One call of a kernel, from Python's arguments to a launch.

use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyTuple};
use smallvec::{SmallVec, smallvec};
use sycl::untyped::{Argument, Given, TypeCode};
use sycl::{Event, ParamKind, Queue};

use crate::arrays::Array;
use crate::dlpack::Device;
use crate::errors::exception;
use crate::function::{Arguments, Function, Instance, Keyword, takes_an_array};
use crate::in_flight::{self, Kept};
use crate::layout::{self, Memory};
use crate::range::Range;
use crate::streams::CurrentStream;
use crate::{cpu, values};

/// Refuses a forked child, before anything takes a lock that another thread of the parent may have held.
pub fn expect_parent(py: Python<'_>) -> PyResult<()> {
    let advice = " With `multiprocessing` or a `DataLoader`, choose the start method \"spawn\".";
    sycl::hal::expect_parent().map_err(|error| exception(py, &error, advice))
}

pub fn call(
    function: &Function,
    positional: &Bound<'_, PyTuple>,
    named: Option<&Bound<'_, PyDict>>,
) -> PyResult<()> {
    let py = positional.py();
    expect_parent(py)?;
    let arguments = function.bind(positional, named)?;
    let arrays = read_arrays(function, &arguments)?;
    let launch = Launch::new(function, choose_instance(function, &arrays)?, &arguments, &arrays)?;
    let device = arrays.first().map(|it| it.device).filter(|it| it.kind != Device::CPU);
    let on_gpu = device.map(|it| OnGpu::new(py, it, &arguments, &arrays)).transpose()?;
    for array in arrays.iter().filter(|it| function.info.params()[it.position].kind().writes()) {
        if let Some(torch) = &array.framework.torch {
            torch.note_write(&arguments.positional[array.position])?;
        }
    }
    // Even a launch on a GPU may take long: it may compile, or find the driver's queue full.
    let outcome = py.detach(|| {
        let earlier = " That was an earlier launch, and this call has done nothing.";
        in_flight::report_fault().map_err(|error| (error, earlier))?;
        // SAFETY: the arrays are on the queue's device, and their owners outlive the kernel: `arrays` until
        // a wait, and `in_flight` or PyTorch's allocator after that. As with any native operation, it is
        // for the program not to use an array on two threads or streams at once.
        let submit = |queue: &Queue| unsafe { launch.submit(queue) };
        let launched = match on_gpu {
            Some(on_gpu) => on_gpu.run(submit),
            None => cpu::run(submit),
        };
        launched.map_err(|error| (error, ""))
    });
    outcome.map_err(|(error, note)| exception(py, &error, note))
}

/// The arrays among the arguments, which are all on one device.
fn read_arrays<'py>(function: &Function, arguments: &Arguments<'py>) -> PyResult<Vec<Array<'py>>> {
    let mut arrays = Vec::<Array<'_>>::with_capacity(function.names.len());
    for (position, param) in function.info.params().iter().enumerate() {
        if !takes_an_array(param) {
            continue;
        }
        let blame = function.blame(position);
        let array = Array::new(&arguments.positional[position], position, blame)?;
        if let Some(first) = arrays.first().filter(|first| first.device != array.device) {
            return Err(blame.value_error(format_args!(
                "is on {}, but `{}` is on {}. Move one of them.",
                array.device, function.names[first.position], first.device
            )));
        } else if array.is_read_only && param.kind().writes() {
            return Err(blame.value_error(
                "is read-only, but the kernel writes it. Pass an array that is mutable.",
            ));
        }
        arrays.push(array);
    }
    let tensors = || arrays.iter().filter_map(|it| Some((it.framework.torch.as_ref()?, it)));
    if let Some((torch, first)) = tensors().next()
        && torch.may_be_recording(first.owner.py())?
    {
        for (torch, &Array { position, .. }) in tensors() {
            torch.expect_unrecorded(&arguments.positional[position], function.blame(position))?;
        }
    }
    Ok(arrays)
}

/// The first instance whose types the arrays have.
fn choose_instance<'a>(function: &'a Function, arrays: &[Array<'_>]) -> PyResult<&'a Instance> {
    let suited = |instance: &Instance| {
        arrays.iter().take_while(|it| it.is_of(&instance.types[it.position].array)).count()
    };
    if let Some(instance) = function.instances.iter().find(|it| suited(it) == arrays.len()) {
        return Ok(instance);
    }
    // The array to blame is the first that suits none of the instances which the earlier arrays leave.
    let most = function.instances.iter().map(suited).max().unwrap_or(0);
    let (array, blame) = (&arrays[most], function.blame(arrays[most].position));
    let left = function.instances.iter().filter(|it| suited(it) == most);
    let types = Vec::from_iter(left.map(|it| &it.types[array.position].array));
    let mut wanted = Vec::from_iter(types.iter().map(ToString::to_string));
    wanted.dedup();
    let (wanted, dtype, shape) = (wanted.join(" or "), array.dtype, array.shape_text());
    Err(match types.iter().any(|it| it.dtype == dtype) {
        true => blame.value_error(format_args!("takes {wanted}, and has the shape {shape}.")),
        false => {
            blame.type_error(format_args!("takes {wanted}, and is given {dtype}. Convert it."))
        }
    })
}

/// An argument with nothing of Python left in it.
enum Lowered {
    Value(SmallVec<[u8; 16]>),
    Local(usize),
    Memory(Memory),
}

struct Launch<'a> {
    instance: &'a Instance,
    range: Range,
    arguments: Vec<Lowered>,
    overwrites: bool,
}

impl<'a> Launch<'a> {
    fn new(
        function: &Function,
        instance: &'a Instance,
        given: &Arguments<'_>,
        arrays: &[Array<'_>],
    ) -> PyResult<Self> {
        let (range, memory) = layout::lay_out(function, instance, given, arrays)?;
        let mut memory = memory.into_iter();
        let mut arguments = Vec::with_capacity(function.names.len());
        for (position, param) in instance.info.params().iter().enumerate() {
            let (value, blame) = (&given.positional[position], function.blame(position));
            arguments.push(match param.kind() {
                ParamKind::Value => {
                    let mut bytes = smallvec![0; param.element_size()];
                    values::write(value, &instance.types[position].rust, &mut bytes, blame)?;
                    Lowered::Value(bytes)
                }
                ParamKind::Local => {
                    let len = values::count(value, blame)?;
                    let bytes = len.checked_mul(param.element_size());
                    bytes.ok_or_else(|| blame.value_error("is longer than any local memory."))?;
                    Lowered::Local(len)
                }
                _ => Lowered::Memory(memory.next().expect("each array has been laid out")),
            });
        }
        let overwrites = given.get(Keyword::Overwrite).map_or(Ok(false), |value| {
            let flag = value.cast::<PyBool>().map(|it| it.is_true());
            flag.map_err(|_| function.blame_keyword(Keyword::Overwrite).takes("a bool", value))
        })?;
        Ok(Self { instance, range, arguments, overwrites })
    }

    /// The runtime checks the rest: lengths, alignment, overlaps and the device's limits.
    ///
    /// # Safety
    /// As for `Queue::launch_untyped`.
    unsafe fn submit(&self, queue: &Queue) -> sycl::Result<Event> {
        let params = self.instance.info.params();
        let arguments = self.arguments.iter().zip(params).map(|(lowered, param)| {
            let (given, len) = match lowered {
                Lowered::Value(bytes) => (Given::Value(bytes), 1),
                Lowered::Local(len) => (Given::Local, *len),
                Lowered::Memory(memory) => memory.given(),
            };
            Ok(Argument {
                given,
                len,
                element_size: param.element_size(),
                // The instance was chosen by its types, and read-only arrays have been refused.
                element_type: TypeCode::UNKNOWN,
                is_read_only: false,
                overwrites: self.overwrites && param.kind() == ParamKind::Reducer,
            })
        });
        let range = (&*self.range.global, self.range.local.as_deref());
        // SAFETY: the caller's promise.
        unsafe { queue.launch_untyped(&self.instance.kernel, range, arguments) }
    }
}

/// Where a launch on a GPU goes, and what it must be ordered with.
struct OnGpu {
    /// The current stream of the first array's framework.
    own: CurrentStream,
    /// The different current streams of other arrays' frameworks.
    others: Vec<CurrentStream>,
    kept: Vec<Kept>,
    /// Whether a framework does not tell its stream, so that only a wait orders its later work.
    must_wait: bool,
}

impl OnGpu {
    fn new(
        py: Python<'_>,
        device: Device,
        arguments: &Arguments<'_>,
        arrays: &[Array<'_>],
    ) -> PyResult<Self> {
        let own = CurrentStream::of(py, arrays[0].framework, device)?;
        let mut this = Self { own, others: Vec::new(), kept: Vec::new(), must_wait: false };
        for array in arrays {
            let other = (!std::ptr::eq(array.framework, this.own.framework))
                .then(|| CurrentStream::of(py, array.framework, device))
                .transpose()?;
            let (object, torch) = (&arguments.positional[array.position], &array.framework.torch);
            // A tensor lets go of its memory when its `data` is assigned, so what counts is its storage.
            let storage =
                torch.as_ref().map(|_| object.call_method0(intern!(py, "untyped_storage")));
            let storage = storage.transpose()?;
            if torch.as_ref().is_some_and(|it| it.records_streams)
                && let Some(storage) = &storage
                // PyTorch cannot resize another library's memory, and its allocator cannot protect that.
                && storage.call_method0(intern!(py, "resizable"))?.is_truthy()?
                && let Some(stream) = other.as_ref().unwrap_or(&this.own).torch_object(py)?
            {
                // This does nothing for a tensor that was allocated on the stream. So unlike a reference,
                // it lets the allocator reuse a temporary at once.
                object.call_method1(intern!(py, "record_stream"), (stream,))?;
            } else if let bytes @ 1.. = array.span() {
                let owner = storage.unwrap_or_else(|| array.owner.clone());
                this.kept.push(Kept { address: array.address, bytes, owner: owner.unbind() });
            }
            this.must_wait |= !array.framework.has_stream();
            let is_new =
                |it: &CurrentStream| !this.others.iter().chain([&this.own]).any(|k| k.is(it));
            let other = other.filter(is_new);
            this.others.extend(other);
        }
        Ok(this)
    }

    fn run(self, submit: impl FnOnce(&Queue) -> sycl::Result<Event>) -> sycl::Result<()> {
        let Self { own, others, kept, must_wait } = self;
        let queue = &own.stream.queue;
        for other in &others {
            queue.wait_for(&other.stream.queue.marker()?)?;
        }
        let event = submit(queue)?;
        let followed = others.iter().try_for_each(|it| it.stream.queue.wait_for(&event).map(drop));
        let waited = if must_wait { event.finish() } else { Ok(()) };
        in_flight::add(own, event, kept);
        followed.and(waited)?;
        if must_wait { queue.report_visible_fault() } else { Ok(()) }
    }
}
