//! The device properties of HIP 6 and 7. The other bindings come from HIP 5, whose header lacks
//! them, so this file is written by hand and `tests/hip-abi` checks it.

use core::ffi::{c_char, c_int};

use super::hip::hipError_t;

/// The fields that the backend reads, at their offsets.
#[repr(C)]
pub struct hipDeviceProp_tR0600 {
    pub name: [c_char; 256],
    _identifiers: [u8; 32],
    pub totalGlobalMem: usize,
    pub sharedMemPerBlock: usize,
    _registers: c_int,
    pub warpSize: c_int,
    _pitch: usize,
    pub maxThreadsPerBlock: c_int,
    pub maxThreadsDim: [c_int; 3],
    _grid: [c_int; 3],
    pub clockRate: c_int,
    pub totalConstMem: usize,
    _limits: [u8; 28],
    pub multiProcessorCount: c_int,
    _timeout: c_int,
    pub integrated: c_int,
    _textures: [u8; 180],
    pub ECCEnabled: c_int,
    _buses: [u8; 32],
    pub l2CacheSize: c_int,
    _capabilities: [u8; 540],
    pub gcnArchName: [c_char; 256],
    _rest: [u8; 56],
}

pub type hipGetDevicePropertiesR0600_t =
    Option<unsafe extern "C" fn(*mut hipDeviceProp_tR0600, c_int) -> hipError_t>;
