//! Reads an argument through DLPack.

use std::mem::MaybeUninit;

use pyo3::exceptions::PyException;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;
use smallvec::SmallVec;

use crate::dlpack::{self, DataType, Device, Tensor, VersionedTensor};
use crate::errors::Blame;
use crate::frameworks::{Framework, Torch};
use crate::types::{ArrayType, shape_text};

#[derive(Clone, Copy)]
pub struct Axis {
    pub extent: usize,
    /// In bytes.
    pub stride: isize,
}

pub type Axes = SmallVec<[Axis; 4]>;

pub struct Array<'py> {
    /// The position of its parameter.
    pub position: usize,
    pub framework: &'static Framework,
    /// What keeps the memory alive: the capsule, or else the tensor that was borrowed from. A capsule is
    /// never marked as consumed, so dropping it calls the producer's deleter.
    pub owner: Bound<'py, PyAny>,
    /// The device that runs kernels on it.
    pub device: Device,
    /// The address of the element whose indices are all zero.
    pub address: usize,
    pub dtype: DataType,
    pub axes: Axes,
    pub is_read_only: bool,
}

/// The `TypeError` for an export that the producer refused.
#[cold]
fn unexportable(py: Python<'_>, cause: PyErr, blame: Blame<'_>) -> PyErr {
    if !cause.is_instance_of::<PyException>(py) {
        return cause;
    }
    let reason = cause.value(py).to_string();
    let reason = reason.lines().next().unwrap_or_default();
    let error = blame.type_error(format_args!("cannot be shared through DLPack: {reason}"));
    error.set_cause(py, Some(cause));
    error
}

/// The tensor in a capsule, and whether it may be written. Its pointers are valid while the capsule lives.
fn open(
    capsule: &Bound<'_, PyAny>,
    framework: &Framework,
    blame: Blame<'_>,
) -> PyResult<(Tensor, bool)> {
    let named =
        |name| capsule.cast::<PyCapsule>().ok().filter(|it| it.is_valid_checked(Some(name)));
    if let Some(capsule) = named(dlpack::VERSIONED_TENSOR) {
        let managed = capsule.pointer_checked(Some(dlpack::VERSIONED_TENSOR))?;
        let managed = managed.cast::<VersionedTensor>().as_ptr();
        // SAFETY: a capsule of this name holds this struct, whose first field is the same in all versions.
        unsafe {
            match (*managed).major {
                // What is written to a copy would be lost.
                dlpack::MAJOR_VERSION => Ok((
                    (*managed).tensor,
                    (*managed).flags & (dlpack::READ_ONLY | dlpack::IS_COPIED) == 0,
                )),
                other => Err(blame.type_error(format_args!(
                    "is exported as DLPack {other}, but version 1 was asked for."
                ))),
            }
        }
    } else if let Some(capsule) = named(dlpack::TENSOR) {
        let managed = capsule.pointer_checked(Some(dlpack::TENSOR))?;
        // SAFETY: a capsule of this name holds a struct that starts with a tensor.
        Ok((unsafe { managed.cast::<Tensor>().read() }, framework.is_mutable_if_unflagged))
    } else {
        Err(blame.type_error("has a `__dlpack__` that returns no DLPack capsule."))
    }
}

/// `None` if an extent is negative, or if the array would have more bytes than there are addresses.
///
/// # Safety
/// The tensor's shape and strides are valid.
unsafe fn axes_of(tensor: &Tensor) -> Option<Axes> {
    let (mut axes, size) = (Axes::new(), tensor.dtype.bytes() as isize);
    let mut row_major = size.max(1);
    for index in (0..usize::try_from(tensor.ndim).ok()?).rev() {
        // SAFETY: the caller's promise.
        let (extent, stride) = unsafe {
            (
                *tensor.shape.add(index),
                (!tensor.strides.is_null()).then(|| *tensor.strides.add(index)),
            )
        };
        // CuPy divides a negative stride as an unsigned number, and wrapping undoes that.
        let stride = stride.map_or(row_major, |it| (it as isize).wrapping_mul(size));
        axes.push(Axis { extent: extent.try_into().ok()?, stride });
        row_major = row_major.checked_mul(extent.max(1).try_into().ok()?)?;
    }
    axes.reverse();
    Some(axes)
}

impl<'py> Array<'py> {
    pub fn new(object: &Bound<'py, PyAny>, position: usize, blame: Blame<'_>) -> PyResult<Self> {
        let py = object.py();
        let framework = Framework::of(object)?;
        let framework =
            framework.ok_or_else(|| blame.takes("an array with `__dlpack__`", object))?;
        if let Some(torch) = &framework.torch {
            torch.expect_plain(object, blame)?;
        }
        let (owner, (tensor, is_writable)) =
            if let Some(borrow) = framework.torch.as_ref().and_then(|it| it.borrow_tensor) {
                let mut tensor = MaybeUninit::uninit();
                // SAFETY: the table is that of the object's class, and fills the tensor in if it succeeds.
                match unsafe { (borrow(object.as_ptr(), tensor.as_mut_ptr()), tensor) } {
                    // SAFETY: it succeeded.
                    (0, tensor) => (object.clone(), (unsafe { tensor.assume_init() }, true)),
                    _ => return Err(unexportable(py, PyErr::fetch(py), blame)),
                }
            } else {
                let capsule = framework.export(object).map_err(|it| unexportable(py, it, blame))?;
                let opened = open(&capsule, framework, blame)?;
                (capsule, opened)
            };
        // SAFETY: `owner` is alive, and no Python code has run that could change a borrowed tensor.
        let axes = unsafe { axes_of(&tensor) };
        let axes = axes.ok_or_else(|| blame.value_error("has a shape that no array can have."))?;
        let device = tensor.device.runner().ok_or_else(|| {
            let device = tensor.device;
            blame.value_error(format_args!("is on {device}. Move it to the CPU, CUDA or ROCm."))
        })?;
        let address = tensor.data.expose_provenance().wrapping_add(tensor.byte_offset as usize);
        if framework.torch.is_some() {
            Torch::expect_storage(object, address, blame)?;
        }
        Ok(Self {
            position,
            framework,
            owner,
            device,
            address,
            dtype: tensor.dtype,
            axes,
            is_read_only: !(is_writable && framework.is_mutable),
        })
    }

    /// Whether its dtype and its last axes are those of `ty`.
    pub fn is_of(&self, ty: &ArrayType) -> bool {
        let last = self.axes.iter().rev().take(ty.inner.len()).map(|axis| axis.extent);
        self.dtype == ty.dtype && last.eq(ty.inner.iter().rev().copied())
    }

    pub fn shape_text(&self) -> String {
        shape_text(self.axes.iter().map(|axis| axis.extent))
    }

    /// The bytes from its lowest element to the end of its highest.
    pub fn span(&self) -> usize {
        let reach = |axis: &Axis| axis.stride.unsigned_abs().saturating_mul(axis.extent - 1);
        match self.axes.iter().any(|axis| axis.extent == 0) {
            true => 0,
            false => self.axes.iter().map(reach).fold(self.dtype.bytes(), usize::saturating_add),
        }
    }
}
