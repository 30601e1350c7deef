//! The commands that a driver's queue takes.

use super::{Address, FaultPage, Fence, Handle, KernelImpl, NativeKernelImpl, Word};

pub enum Command<'a> {
    /// The pattern's length is a power of two that divides the offset and `bytes`.
    Fill {
        to: Address,
        bytes: usize,
        pattern: &'a [u8],
    },
    /// The two ranges do not overlap.
    Copy {
        from: Address,
        to: Address,
        bytes: usize,
    },
    Rows(Rows),
    /// The handle of a [`GraphImpl`].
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
pub struct Launch<'a> {
    pub kernel: &'a dyn KernelImpl,
    pub pass: Pass,
    /// At least one. The kernel numbers them along the rows of a grid, which may have more.
    pub groups: usize,
    /// Within the kernel's limit.
    pub group_size: usize,
    /// Within the device's limit. Zero if and only if the kernel takes no local memory.
    pub local_bytes: usize,
    /// The kernel's arguments. The last two are the fault slot's, if it has one.
    pub words: &'a [Word],
    /// For a kernel that runs on the host.
    pub fault_slot: Option<(&'a dyn FaultPage, usize)>,
}

/// What a launch runs. Only the host needs to know: generated code reads it from its words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Pass {
    /// This many work-items. With reducers, each group must leave a partial result.
    Items(usize),
    /// The user's work-groups.
    Groups,
    /// What combines the partial results.
    Combine,
}

/// A launch of a kernel from a bundle. The contiguous dimension comes first, and no extent is zero.
pub struct Dispatch<'a> {
    pub kernel: &'a dyn NativeKernelImpl,
    pub dimensions: usize,
    pub groups: [usize; 3],
    /// Within the device's limit.
    pub group_size: [usize; 3],
    pub arguments: &'a [NativeArgument<'a>],
}

#[derive(Clone, Copy)]
pub enum NativeArgument<'a> {
    Bytes(&'a [u8]),
    Memory(Handle),
    /// Into memory from [`ContextImpl::allocate_pointer`], on a backend whose handles are no pointers.
    Pointer(Handle),
    /// A size in bytes. All of a launch's together fit the device.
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
