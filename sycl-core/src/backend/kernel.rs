//! Kernels that a driver has loaded: Rust kernels, and those of a vendor's own language.

use std::any::Any;
use std::ffi::{CStr, CString};
use std::sync::Arc;

use super::{BackendDevice, Handle, Result};

pub trait KernelImpl: Any + Send + Sync {
    /// The most work-items in a group.
    fn max_group_size(&self) -> usize;

    fn resources(&self) -> Result<Resources>;

    /// The driver's handle, for foreign code that may change the kernel's settings from now on. Only a
    /// kernel's general form is asked, and a backend with no native handles is not.
    fn export(&self) -> Handle {
        0
    }

    /// What [`load_binary`](super::KernelBuilder::load_binary) takes to make the kernel again, if the driver gives it.
    fn binary(&self) -> Option<Vec<u8>> {
        None
    }
}

/// What the driver says of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// The driver prefers groups whose size is a multiple of this. Zero if it has no preference.
    pub group_size_multiple: usize,
    pub private_bytes: u64,
    /// The local memory that the kernel takes besides [`Launch::local_bytes`](super::Launch::local_bytes).
    pub local_bytes: u64,
    /// The registers of each work-item, if the driver tells.
    pub registers: Option<u32>,
}

/// What a user builds a bundle from.
#[derive(Clone, Copy)]
pub enum Code<'a> {
    /// In the backend's own language.
    Source {
        text: &'a CStr,
        options: &'a [CString],
    },
    Binary(&'a [u8]),
}

pub trait BundleImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;
    /// The kernel with this symbol. The kernel keeps what it needs of the bundle, so it may outlive the
    /// bundle.
    fn kernel(&self, symbol: &CStr) -> Result<Arc<dyn NativeKernelImpl>>;
}

/// A loaded kernel that was not written in Rust. The core drops it after its last launch.
pub trait NativeKernelImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;
    fn name(&self) -> &str;

    /// The work-groups that the kernel can have on `device`, for a launch that names none.
    fn group_limits(&self, device: &BackendDevice) -> Result<GroupLimits> {
        Ok(GroupLimits { max_size: device.info.max_work_group_size, required: None })
    }
}

/// The work-groups that a [`NativeKernelImpl`] allows.
pub struct GroupLimits {
    /// The most work-items in a group.
    pub max_size: usize,
    /// The extents that the kernel's source demands, with the contiguous one first.
    pub required: Option<[usize; 3]>,
}
