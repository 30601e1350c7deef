//! The parts of DLPack's C interface that a consumer needs, as of version 1.3.

use std::ffi::{CStr, c_int, c_void};
use std::fmt;

use pyo3::ffi::PyObject;

pub const MAJOR_VERSION: u32 = 1;

/// The names of capsules that hold a [`Tensor`], a [`VersionedTensor`] and an [`ExchangeApi`].
pub const TENSOR: &CStr = c"dltensor";
pub const VERSIONED_TENSOR: &CStr = c"dltensor_versioned";
pub const EXCHANGE_API: &CStr = c"dlpack_exchange_api";

pub const READ_ONLY: u64 = 1;
pub const IS_COPIED: u64 = 2;

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Device {
    pub kind: u32,
    pub id: i32,
}

impl Device {
    pub const CPU: u32 = 1;
    pub const CUDA: u32 = 2;
    pub const CUDA_HOST: u32 = 3;
    pub const ROCM: u32 = 10;
    pub const ROCM_HOST: u32 = 11;
    pub const CUDA_MANAGED: u32 = 13;

    /// The CPU, or the CUDA or ROCm device, that runs kernels on this device's memory.
    pub fn runner(self) -> Option<Self> {
        match self.kind {
            Self::CPU | Self::CUDA_HOST | Self::ROCM_HOST => Some(Self { kind: Self::CPU, id: 0 }),
            Self::CUDA | Self::CUDA_MANAGED => Some(Self { kind: Self::CUDA, ..self }),
            Self::ROCM => Some(self),
            _ => None,
        }
    }
}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            Self::CPU => f.write_str("the CPU"),
            Self::CUDA => write!(f, "CUDA device {}", self.id),
            Self::ROCM => write!(f, "ROCm device {}", self.id),
            other => write!(f, "a device of DLPack's type {other}"),
        }
    }
}

#[repr(C)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct DataType {
    pub code: u8,
    pub bits: u8,
    pub lanes: u16,
}

impl DataType {
    pub const INT: u8 = 0;
    pub const UINT: u8 = 1;
    pub const FLOAT: u8 = 2;
    pub const BFLOAT: u8 = 4;
    const COMPLEX: u8 = 5;
    const BOOL: u8 = 6;

    pub fn bytes(self) -> usize {
        usize::from(self.bits / 8)
    }
}

/// As NumPy and PyTorch spell it.
impl fmt::Display for DataType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { code, bits, lanes } = *self;
        match code {
            Self::INT => write!(f, "int{bits}")?,
            Self::UINT => write!(f, "uint{bits}")?,
            Self::FLOAT => write!(f, "float{bits}")?,
            Self::BFLOAT => write!(f, "bfloat{bits}")?,
            Self::COMPLEX => write!(f, "complex{bits}")?,
            Self::BOOL => f.write_str("bool")?,
            _ => write!(f, "DLPack's {bits}-bit type {code}")?,
        }
        if lanes == 1 { Ok(()) } else { write!(f, " in vectors of {lanes}") }
    }
}

/// `DLTensor`. A `DLManagedTensor`, which has no version, starts with one.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Tensor {
    pub data: *mut c_void,
    pub device: Device,
    pub ndim: i32,
    pub dtype: DataType,
    pub shape: *const i64,
    /// In elements. Before version 1.2, null means row-major.
    pub strides: *const i64,
    pub byte_offset: u64,
}

/// `DLManagedTensorVersioned`. In another major version, all after `deleter` may differ.
#[repr(C)]
pub struct VersionedTensor {
    pub major: u32,
    minor: u32,
    manager: *mut c_void,
    deleter: Option<unsafe extern "C" fn(*mut Self)>,
    pub flags: u64,
    pub tensor: Tensor,
}

/// `DLPackExchangeAPI`, a framework's table of C functions. Each returns zero, or sets a Python exception.
/// In another major version, all after `previous` may differ.
#[repr(C)]
pub struct ExchangeApi {
    pub major: u32,
    minor: u32,
    /// The table for an earlier major version, or null.
    pub previous: *const Self,
    for_owned_tensors: [*const c_void; 3],
    pub borrow_tensor: Option<BorrowTensor>,
    pub current_stream: Option<CurrentStream>,
}

pub type BorrowTensor = unsafe extern "C" fn(*mut PyObject, *mut Tensor) -> c_int;
pub type CurrentStream = unsafe extern "C" fn(u32, i32, *mut *mut c_void) -> c_int;
