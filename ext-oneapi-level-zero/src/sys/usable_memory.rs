//! An extension of API 1.15. The header of the other bindings is older, so it is written by hand.

use core::ffi::c_void;

use super::ze::ze_structure_type_t;

pub const ZE_STRUCTURE_TYPE_DEVICE_USABLEMEM_SIZE_EXT_PROPERTIES: ze_structure_type_t = 0x0002_0041;

#[repr(C)]
#[derive(Default)]
pub struct ze_device_usablemem_size_ext_properties_t {
    pub stype: ze_structure_type_t,
    pub pNext: *mut c_void,
    pub currUsableMemSize: u64,
}
