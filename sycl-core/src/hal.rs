//! The traits that a backend implements, and what it needs to build core objects. Unstable.
//!
//! A backend translates calls and nothing more. The core checks arguments, orders commands, and
//! keeps every object alive for as long as a command uses it.

use std::any::Any;
use std::ffi::{CStr, CString};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

pub use sycl_compiler::emit::*;
pub use sycl_compiler::passes::PARTIAL_GROUP;
pub use sycl_compiler::{ImageFormat, ir};
pub use sycl_kernel::HOST_ASPECTS;
pub use sycl_kernel::entry::{MAX_PARAMS, MAX_WORDS};
pub use sycl_kernel::host::{HostFn, Member, Word, Work};
pub use sycl_kernel::param::MAX_ALIGNMENT;
pub use sycl_kernel::program::Program;

pub use crate::build::toolchain::*;
pub use crate::diagnostics::panic_text;
pub use crate::fork::expect_parent;
pub use crate::signals::keep_signals;
use crate::{Architecture, Aspect, Backend, Device, DeviceType, Ownership, Placement, Result};

/// For a backend whose driver cannot tell that it has shut down at exit.
pub mod exit {
    pub use crate::exit::{
        Reasons, at_exit, outlast_commands, outlast_commands_at_exit, wait_until,
    };
}

/// A native handle's bits. Handles that are pointers have their provenance exposed.
pub type Handle = usize;

/// A vendor's type for a [`Handle`].
pub trait FromHandle {
    fn from_handle(handle: Handle) -> Self;
}

impl<T> FromHandle for *mut T {
    fn from_handle(handle: Handle) -> Self {
        std::ptr::with_exposed_provenance_mut(handle)
    }
}

impl FromHandle for i32 {
    fn from_handle(ordinal: Handle) -> Self {
        ordinal as Self
    }
}

impl FromHandle for u64 {
    fn from_handle(address: Handle) -> Self {
        address as Self
    }
}

/// The backend's own type behind an object that the core hands back to it.
#[inline]
pub fn ours<T: Any>(object: &dyn Any) -> &T {
    object.downcast_ref().expect("the core checks that objects belong to the queue's context")
}

/// Locks a mutex whose data stays valid even if a thread panicked while holding it.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct PlatformInfo {
    pub backend: Backend,
    pub handle: Handle,
    pub name: String,
    pub vendor: String,
    pub version: String,
}

pub struct DeviceInfo {
    pub handle: Handle,
    pub device_type: DeviceType,
    pub architecture: Architecture,
    pub name: String,
    pub vendor: String,
    pub version: String,
    pub driver_version: String,
    pub uuid: Option<[u8; 16]>,
    pub pci_address: Option<String>,
    pub max_compute_units: u32,
    pub max_work_group_size: usize,
    pub sub_group_sizes: Vec<usize>,
    pub global_mem_size: u64,
    pub local_mem_size: u64,
    pub max_mem_alloc_size: u64,
    /// All but the one for the device's type, and `OnlineCompiler`.
    pub aspects: Vec<Aspect>,
}

pub trait DeviceImpl: Any + Send + Sync {
    /// The context that queues use unless given another. The core asks until it succeeds once.
    fn default_context(&self) -> Result<Box<dyn ContextImpl>> {
        self.create_context()
    }

    fn create_context(&self) -> Result<Box<dyn ContextImpl>>;

    /// In bytes. Asking leaves no context behind, and the caller's current one as it was.
    fn free_memory(&self) -> Option<u64>;

    /// Why kernels cannot be compiled for the device, if they cannot.
    fn check_compiler(&self) -> Result<()> {
        Ok(())
    }

    /// Whether the driver loads such images. It may crash or hang on any other.
    fn takes(&self, _: ImageFormat) -> bool {
        false
    }

    /// Whether [`ContextImpl::allocate_pointer`] takes this placement.
    fn has_pointers_to(&self, _: Placement) -> bool {
        true
    }

    /// On a CPU, the bytes of stack that the driver's threads have, if the system decides that.
    fn worker_stack_size(&self) -> Option<usize> {
        None
    }

    /// Whether an integer division by zero in a kernel raises `SIGFPE` in this process.
    fn traps_division(&self) -> bool {
        false
    }

    /// Whether every atomic operation of a kernel is sound on memory of this placement.
    fn has_atomics_in(&self, _: Placement) -> bool {
        true
    }

    /// Whether its kernels use the driver's sub-groups.
    fn has_sub_groups(&self) -> bool {
        true
    }
}

pub trait ContextImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;
    /// Only a queue that `is_timed` need take timestamps.
    fn create_queue(&self, device: &Device, is_timed: bool) -> Result<Arc<dyn QueueImpl>>;
    /// Uninitialised memory of at least one byte, aligned for any kernel type.
    fn allocate(
        &self,
        device: &Device,
        bytes: usize,
        placement: Placement,
    ) -> Result<Box<dyn MemoryImpl>>;

    /// As `allocate`, with the memory's address. The host can use that unless it is the device's memory.
    fn allocate_pointer(
        &self,
        device: &Device,
        bytes: usize,
        placement: Placement,
    ) -> Result<(Box<dyn MemoryImpl>, Handle)> {
        let memory = self.allocate(device, bytes, placement)?;
        let pointer = memory.handle();
        Ok((memory, pointer))
    }

    /// Whether allocating and freeing cost enough for the core to keep a pool.
    fn wants_a_pool(&self) -> bool {
        true
    }

    /// Whether the driver keeps a whole allocation on one device at a time, so that its parts cannot
    /// be used side by side.
    fn moves_whole_allocations(&self) -> bool {
        false
    }

    fn toolchain(&self) -> Toolchain<'_>;
    /// # Safety
    /// The code is sound to load, and a binary is as its compiler wrote it.
    unsafe fn load(&self, device: &Device, code: Code<'_>) -> Result<Box<dyn BundleImpl>>;
    /// A page of [`FAULT_SLOTS`] empty slots.
    fn create_fault_page(&self, device: &Device) -> Result<Box<dyn FaultPage>>;
}

/// A point in a queue's work.
pub type Fence = Arc<dyn EventImpl>;

/// An in-order queue. The core serialises every call but `finish`, `is_idle` and `is_capturing`.
pub trait QueueImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;

    /// Hands the command to the driver without waiting. After an error none of it is in flight.
    ///
    /// # Safety
    /// The command's objects belong to this queue's context, its ranges are inside their memory,
    /// and they stay alive, free of conflicting use, until it has finished.
    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()>;

    /// A fence after all that is in the queue, foreign work included. `spare` is an earlier fence
    /// of this queue that nothing else refers to.
    fn record(&self, spare: Option<Fence>) -> Result<Fence>;

    /// Blocks until all that is in the queue has finished.
    fn finish(&self) -> Result<()>;

    /// The moment when all that is in the queue has finished.
    fn timestamp(&self) -> Result<Box<dyn Timestamp>>;

    /// Whether foreign code is capturing the queue's commands into a graph.
    fn is_capturing(&self) -> bool {
        false
    }

    /// The commands that `work` puts on this new queue, which does not run them. `None`, without
    /// calling `work`, if the driver has no graphs.
    fn capture(&self, _work: &mut dyn FnMut() -> Result<()>) -> Option<Result<Box<dyn GraphImpl>>> {
        None
    }

    /// Whether a copy within pinned memory would be made inside the call, after waiting for the queue.
    fn host_copies_block(&self) -> bool {
        false
    }

    /// Whether these can be one [`Command::Rows`].
    fn takes_rows(&self, _: &Rows) -> bool {
        true
    }

    /// Calls `work`, which puts foreign work on the queue, so that the work is in order with all else.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        work();
        Ok(())
    }

    /// Whether all that is in the queue is known to have finished.
    fn is_idle(&self) -> bool {
        false
    }

    /// Keeps a clone of dropped `memory` until all that is in the queue has finished, if the
    /// backend can free it at that moment. Returns whether it did. Only the native CPU is asked.
    fn hold(&self, _memory: &Arc<dyn MemoryImpl>) -> bool {
        false
    }

    /// A new queue to record fences in this one's place, if its own are unusable once it is
    /// dropped.
    fn relay(&self) -> Option<Result<Arc<dyn QueueImpl>>> {
        None
    }

    /// The longest pattern in a [`Command::Fill`], a power of two.
    fn max_fill_pattern(&self) -> usize;

    /// Whether the object may be dropped while work is in flight, because the driver defers its
    /// release or it is not ours to release.
    fn may_drop_in_use(&self) -> bool;
}

/// A position in an allocation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Address {
    pub memory: Handle,
    pub offset: usize,
}

impl Address {
    /// For memory whose handle is a pointer.
    #[inline]
    pub fn pointer(self) -> Handle {
        self.memory + self.offset
    }

    /// The host's own memory, in no allocation. Only one side of a [`Command::Copy`] can be that.
    pub fn on_host(pointer: Handle) -> Self {
        Self { memory: 0, offset: pointer }
    }

    pub fn skip(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes, ..self }
    }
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

/// A driver's graph, ready to run. The core drops it after its last replay.
pub trait GraphImpl: Send + Sync {
    fn handle(&self) -> Handle;
}

/// A reading of a device's clock. It may be dropped before it is reached.
pub trait Timestamp: Any + Send + Sync {
    /// Blocks until it is reached.
    fn wait(&self) -> Result<()>;
    /// The seconds after `other`, which is of the same device and context. Both have been reached.
    fn since(&self, other: &dyn Timestamp) -> Result<f64>;
}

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

pub trait EventImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;
    fn wait(&self) -> Result<()>;
    fn is_complete(&self) -> Result<bool>;

    /// Fails if `wait` would be refused now.
    fn expect_waitable(&self) -> Result<()> {
        Ok(())
    }

    /// Whether the object may be dropped while a queue waits for it.
    fn may_drop_in_use(&self) -> bool {
        true
    }

    /// Whether an imported event may be dropped before it is reached.
    fn may_drop_unreached(&self) -> bool {
        true
    }
}

pub trait MemoryImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;

    /// A handle for foreign code to reach these bytes by, which lives as long as the memory.
    fn part(&self, bytes: Range<usize>) -> Result<Handle> {
        Ok(self.handle() + bytes.start)
    }

    /// Where the host may use one part of the memory while a device uses another.
    fn host_address(&self) -> Option<*mut u8> {
        None
    }

    /// Whether it held zeros when it was allocated.
    fn starts_zeroed(&self) -> bool {
        false
    }

    /// Copies bytes out, and returns when they have arrived.
    ///
    /// # Safety
    /// They are inside the memory, and nothing writes them meanwhile.
    unsafe fn read(&self, offset: usize, to: &mut [u8]) -> Result<()>;

    /// Replaces bytes, and returns when any queue would see them.
    ///
    /// # Safety
    /// They are inside the memory, and nothing else uses them meanwhile.
    unsafe fn write(&self, offset: usize, from: &[u8]) -> Result<()>;

    /// As `write`, from these bytes of another context's memory, if the driver can reach that.
    ///
    /// # Safety
    /// As for `write`, and as for `read` of the peer.
    unsafe fn fetch(
        &self,
        _offset: usize,
        _peer: &dyn MemoryImpl,
        _bytes: Range<usize>,
    ) -> Option<Result<()>> {
        None
    }

    /// Whether dropping the object frees the memory.
    fn is_owned(&self) -> bool {
        true
    }

    /// Whether it was imported with a guard.
    fn has_a_guard(&self) -> bool {
        false
    }

    /// Hands over whatever would free the memory. A backend with no handles is never asked.
    fn give_up(&mut self) -> Result<Ownership> {
        Ok(Ownership::Keep)
    }

    /// As [`QueueImpl::may_drop_in_use`].
    fn may_drop_in_use(&self) -> bool;
}

pub trait KernelImpl: Any + Send + Sync {
    /// The most work-items in a group.
    fn max_group_size(&self) -> usize;

    fn resources(&self) -> Result<Resources>;

    /// What [`KernelBuilder::load_binary`] takes to make the kernel again, if the driver gives it.
    fn binary(&self) -> Option<Vec<u8>> {
        None
    }

    /// Whether the function itself runs. That can panic where the IR cannot, prints for itself, and
    /// takes its words in the pitched form.
    fn runs_on_host(&self) -> bool {
        false
    }

    /// Whether its code is CUDA's or HIP's, of which [`ir::Kernel::lanes`] speaks.
    fn has_lanes(&self) -> bool {
        false
    }
}

/// What the driver says of a kernel.
#[derive(Clone, Copy, Debug, Default)]
pub struct Resources {
    /// Zero if it has no preference.
    pub group_size_multiple: usize,
    pub private_bytes: u64,
    /// Without [`Launch::local_bytes`].
    pub local_bytes: u64,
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
    /// The kernel keeps what it needs of the bundle.
    fn kernel(&self, symbol: &CStr) -> Result<Arc<dyn NativeKernelImpl>>;
}

/// The core drops it after its last launch.
pub trait NativeKernelImpl: Any + Send + Sync {
    fn handle(&self) -> Handle;
    fn name(&self) -> &str;

    /// The most work-items in a group, and the extents that it requires, with the contiguous one first.
    fn group_limits(&self, device: &Device) -> (usize, Option<[usize; 3]>) {
        (device.max_work_group_size(), None)
    }
}

/// The slots in a [`FaultPage`].
pub const FAULT_SLOTS: usize = 256;

/// Memory in which launches report faults, each in a slot of its own.
pub trait FaultPage: Any + Send + Sync {
    /// What a kernel receives as its pointer to the codes.
    fn handle(&self) -> Handle;

    /// Starts to read the page after its launches on `queue`, so that `collect` need not wait for a
    /// busy device. A fence or a wait follows at once.
    fn prefetch(&mut self, _queue: &dyn QueueImpl) {}

    /// Empties the first `used` slots, and returns their faults. Their launches have finished, unless
    /// they are in a driver's graph.
    fn collect(&mut self, used: usize) -> Result<Vec<(usize, Fault)>>;
}

#[derive(Clone, Debug)]
pub enum Fault {
    /// The code that generated source stores: one more than an index into the IR's fault sites.
    Code(u32),
    /// A panic in the kernel's own function, with its file and line if they are known.
    Panic { message: String, source: Option<(String, u32)> },
}
