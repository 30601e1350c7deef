//! The commands that a driver's queue takes.

use super::{Address, FaultPage, Fence, Handle, KernelImpl, NativeKernelImpl, Word};

#[derive(Clone, Copy)]
pub enum Command<'a> {
    /// Repeats a pattern, whose length is a power of two that divides the offset and `bytes`.
    Fill {
        to: Address,
        bytes: usize,
        pattern: &'a [u8],
    },
    /// Copies between two ranges that do not overlap.
    Copy {
        from: Address,
        to: Address,
        bytes: usize,
    },
    Rows(Rows),
    /// Runs the [`GraphImpl`](super::GraphImpl) with this handle.
    Replay(Handle),
    Launch(Launch<'a>),
    Dispatch(Dispatch<'a>),
    /// Holds later commands until the fence, which belongs to the same context, is reached.
    Wait(&'a Fence),
}

/// A copy of `count` rows of `bytes` bytes. None is empty, and none overlaps another.
#[derive(Clone, Copy, Debug)]
pub struct Rows {
    pub from: Address,
    pub to: Address,
    pub from_pitch: usize,
    pub to_pitch: usize,
    pub bytes: usize,
    pub count: usize,
}

impl Rows {
    /// Whether every size fits in a C `int`.
    pub fn is_small(&self) -> bool {
        [self.from_pitch, self.to_pitch, self.count].iter().all(|&it| i32::try_from(it).is_ok())
    }
}

/// A launch of a Rust kernel.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: &'a dyn KernelImpl,
    pub pass: Pass,
    /// The number of work-groups, at least one. A backend may launch a grid with more, since the
    /// kernel numbers its groups along the rows and skips the extra ones.
    pub groups: usize,
    /// The rows of a grid that must have exactly `groups`. Only code for CUDA and HIP asks for one, within their
    /// limits.
    pub exact_rows: Option<u32>,
    /// The work-items in each group, within the kernel's limit.
    pub group_size: usize,
    /// The local memory of each group, within the device's limit. It is zero if and only if the
    /// kernel takes none.
    pub local_bytes: usize,
    /// The kernel's arguments. The last two are the fault slot's, if it has one.
    pub words: &'a [Word],
    /// The page and the index of the launch's fault slot. Only a kernel that runs on the host needs this
    /// field, since other kernels find the slot in `words`.
    pub fault_slot: Option<(&'a dyn FaultPage, usize)>,
}

/// What a launch runs. Only the host needs to know: generated code learns the pass from its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// This many work-items. With reducers, each group must leave a partial result.
    Items(usize),
    /// The work-groups of the user's `NdRange`.
    Groups,
    /// The second launch of a reduction, which combines the partial results.
    Combine,
}

/// A launch of a kernel from a bundle. The contiguous dimension comes first, and no extent is zero.
#[derive(Clone, Copy)]
pub struct Dispatch<'a> {
    pub kernel: &'a dyn NativeKernelImpl,
    pub dimensions: usize,
    pub groups: [usize; 3],
    /// The work-items in each group, within the device's limit.
    pub group_size: [usize; 3],
    pub arguments: &'a [NativeArgument<'a>],
}

#[derive(Clone, Copy)]
pub enum NativeArgument<'a> {
    Bytes(&'a [u8]),
    Memory(Handle),
    /// A pointer into memory from `ContextImpl::allocate_pointer`, on a backend whose handles are
    /// not pointers.
    Pointer(Handle),
    /// Local memory of this many bytes. The sizes of one launch together fit the device.
    Local(usize),
}

impl NativeArgument<'_> {
    /// The value's size and address, as drivers take them. Local memory has no address.
    #[inline]
    pub fn as_raw(&self) -> (usize, *const std::ffi::c_void) {
        match self {
            Self::Bytes(bytes) => (bytes.len(), bytes.as_ptr().cast()),
            Self::Memory(handle) | Self::Pointer(handle) => {
                (size_of::<Handle>(), std::ptr::from_ref(handle).cast())
            }
            Self::Local(bytes) => (*bytes, std::ptr::null()),
        }
    }
}
