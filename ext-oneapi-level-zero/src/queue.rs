//! A queue, which is an immediate command list or an imported command queue.

use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::{Arc, Mutex, Once};

use sycl_core::Result;
use sycl_core::hal::{Address, Command, Fence, Handle, QueueImpl, Rows, Timestamp, lock, ours};
use sycl_driver::call;
use sycl_driver::import::Owner;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;

use crate::context::NativeContext;
use crate::device::Gpu;
use crate::event::ZeEvent;
use crate::immediate::{CommandKind, ImmediateLists, create_list};
use crate::kernel::ZeKernel;
use crate::list::{RegularLists, barrier, wait_for};
use crate::sys::ze::*;
use crate::timestamp::ZeTimestamp;

/// What a queue is in Level Zero. The runtime's own queues are immediate lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NativeQueue {
    /// A list from `zeCommandListCreateImmediate`.
    ImmediateList(ze_command_list_handle_t),
    /// A queue from `zeCommandQueueCreate`.
    CommandQueue(ze_command_queue_handle_t),
}

impl From<ze_command_list_handle_t> for NativeQueue {
    fn from(list: ze_command_list_handle_t) -> Self {
        Self::ImmediateList(list)
    }
}

impl From<ze_command_queue_handle_t> for NativeQueue {
    fn from(queue: ze_command_queue_handle_t) -> Self {
        Self::CommandQueue(queue)
    }
}

// The fields drop in this order, so a guard in `owner` is dropped before the context.
pub struct ZeQueue {
    handle: Handle,
    /// How commands reach the device. It is locked while submitting, which Level Zero allows only
    /// one thread at a time.
    route: Mutex<Route>,
    /// Runs when foreign code first gets the handle. See [`Self::expose`].
    exposure: Once,
    is_immediate: bool,
    /// Whether the driver keeps commands in order. If not, a barrier goes before each.
    in_order: bool,
    max_fill_pattern: usize,
    owner: Owner,
    pub gpu: &'static Gpu,
    pub ctx: Arc<NativeContext>,
}

enum Route {
    Immediate(ImmediateLists),
    Regular(RegularLists),
}

impl ZeQueue {
    /// A new immediate list. Copies between the host and the device go to the queue group
    /// `copy_ordinal`, if there is one.
    pub fn create(
        ctx: &Arc<NativeContext>,
        gpu: &'static Gpu,
        copy_ordinal: Option<u32>,
    ) -> Result<Arc<Self>> {
        let ordinal = gpu.compute_ordinal;
        // SAFETY: the core checked that the device is in the context, and the new list is ours
        // alone.
        ctx.run("create a queue", || unsafe {
            let list = create_list(ctx, gpu, ordinal)?;
            let native = NativeQueue::ImmediateList(native(list));
            let mut queue = Self::import(ctx, gpu, native, ordinal, Owner::Runtime);
            queue.route =
                Route::Immediate(ImmediateLists::new(ctx, gpu, list, copy_ordinal)).into();
            queue.in_order = gpu.driver.keeps_order();
            Ok(Arc::new(queue))
        })
    }

    /// # Safety
    /// `queue` is of this context, device and queue group, and lives as `owner` says.
    pub unsafe fn import(
        ctx: &Arc<NativeContext>,
        gpu: &'static Gpu,
        queue: NativeQueue,
        ordinal: u32,
        owner: Owner,
    ) -> Self {
        let (handle, route) = match queue {
            NativeQueue::ImmediateList(list) => {
                // SAFETY: the caller's promise.
                let lists = unsafe { ImmediateLists::new(ctx, gpu, exposed(list), None) };
                (exposed(list), Route::Immediate(lists))
            }
            NativeQueue::CommandQueue(queue) => {
                (exposed(queue), Route::Regular(RegularLists::new(ctx, gpu.handle, ordinal)))
            }
        };
        Self {
            handle,
            is_immediate: matches!(route, Route::Immediate(_)),
            route: Mutex::new(route),
            exposure: Once::new(),
            in_order: false,
            max_fill_pattern: gpu.queue_groups[ordinal as usize].max_fill_pattern,
            owner,
            gpu,
            ctx: ctx.clone(),
        }
    }

    /// Returns the native queue for foreign code. The first call stops the use of the copy engine, so that
    /// foreign work on the returned handle follows all earlier commands.
    pub fn expose(&self) -> NativeQueue {
        self.exposure.call_once(|| {
            if let Route::Immediate(lists) = &mut *lock(&self.route) {
                lists.leave_the_copy_engine();
            }
        });
        self.native()
    }

    fn native(&self) -> NativeQueue {
        match self.is_immediate {
            true => NativeQueue::ImmediateList(native(self.handle)),
            false => NativeQueue::CommandQueue(native(self.handle)),
        }
    }

    /// Submits what `append` puts in a list, after all that is in the queue.
    ///
    /// Foreign work that is submitted later also follows this command, because the core records a fence
    /// after each command on a queue whose handle foreign code has.
    pub fn submit(
        &self,
        work: CommandKind,
        append: impl FnOnce(ze_command_list_handle_t) -> Status,
    ) -> Status {
        let in_turn = |list| {
            if !self.in_order {
                // SAFETY: the list is alive, and the lock below keeps other threads out.
                unsafe { barrier(self.ctx.loader, list, null_mut())? };
            }
            append(list)
        };
        match &mut *lock(&self.route) {
            Route::Immediate(lists) => in_turn(native(lists.list_for(work)?)),
            // SAFETY: the queue lives as long as `self`, and is locked.
            Route::Regular(lists) => unsafe { lists.execute(self.handle, in_turn) }.map(drop),
        }
    }

    /// An event after all that is in the queue.
    fn signal(&self) -> Status<Arc<ZeEvent>> {
        match &mut *lock(&self.route) {
            Route::Immediate(lists) => lists.signal(),
            // SAFETY: the queue lives as long as `self`, and is locked.
            Route::Regular(lists) => unsafe { lists.execute(self.handle, |_| Ok(())) },
        }
    }

    /// Waits for the queue when no event can be had, as when memory has run out. The core frees the
    /// commands' objects even after `finish` has failed, so the work must have ended.
    fn wait_with_no_event(&self) {
        match &*lock(&self.route) {
            Route::Immediate(lists) => lists.synchronize(u64::MAX),
            Route::Regular(lists) => lists.wait(),
        }
    }

    /// Polls the immediate lists themselves. Only then does Intel's driver free the patterns of
    /// finished fills, and print kernels' output.
    fn poll_lists(&self) {
        if let Route::Immediate(lists) = &*lock(&self.route) {
            lists.synchronize(0);
        }
    }

    /// Copies between any two addresses, and waits for the copy. The event to wait on is obtained before
    /// the copy is submitted, so that a failure to get one cannot leave the copy in flight.
    ///
    /// # Safety
    /// Both ranges are valid, and nothing conflicting uses them meanwhile.
    pub unsafe fn transfer(&self, from: *const u8, to: *mut u8, bytes: usize) -> Status {
        let (source, target) = (from.expose_provenance(), to.expose_provenance());
        let (loader, from, to) = (self.ctx.loader, from.cast(), to.cast());
        let copied = ZeEvent::signalled_by(&self.ctx, |event| {
            let Route::Immediate(lists) = &mut *lock(&self.route) else {
                unreachable!("the runtime's own queues carry the transfers")
            };
            let list = native(lists.list_for_copy(source, target)?);
            let waits = null_mut();
            // SAFETY: the caller's promise, and the list is locked.
            unsafe {
                call!(loader, zeCommandListAppendMemoryCopy(list, to, from, bytes, event, 0, waits))
            }
        });
        copied?.synchronize()
    }
}

fn pointer(address: Address) -> *mut std::ffi::c_void {
    native(address.pointer())
}

impl QueueImpl for ZeQueue {
    fn handle(&self) -> Handle {
        self.handle
    }

    unsafe fn enqueue(&self, command: Command<'_>) -> Result<()> {
        let loader = self.ctx.loader;
        // Submits one `zeCommandListAppend*` call, with no event to signal and none to wait for.
        macro_rules! append {
            ($action:literal, $work:expr, $function:ident($($argument:expr),*)) => {
                self.ctx.run($action, || self.submit($work, |list| {
                    call!(loader, $function(list, $($argument,)* null_mut(), 0, null_mut()))
                }))
            };
        }
        // SAFETY: the caller's promise.
        unsafe {
            match command {
                Command::Launch(launch) => ours::<ZeKernel>(launch.kernel).launch(self, &launch),
                Command::Dispatch(dispatch) => {
                    ours::<ZeKernel>(dispatch.kernel).dispatch(self, &dispatch)
                }
                Command::Fill { to, bytes, pattern } => {
                    self.poll_lists();
                    let (size, pattern) = (pattern.len(), pattern.as_ptr().cast());
                    append!(
                        "fill a buffer",
                        CommandKind::Compute,
                        zeCommandListAppendMemoryFill(pointer(to), pattern, size, bytes)
                    )
                }
                Command::Copy { from, to, bytes } => {
                    append!(
                        "copy a buffer",
                        CommandKind::Copy { from: from.pointer(), to: to.pointer(), bytes },
                        zeCommandListAppendMemoryCopy(pointer(to), pointer(from), bytes)
                    )
                }
                Command::Rows(rows) => {
                    let (width, height) = (rows.bytes as u32, rows.count as u32);
                    let all = &ze_copy_region_t { width, height, ..Default::default() };
                    let (from, from_pitch) = (pointer(rows.from), rows.from_pitch as u32);
                    let (to, to_pitch) = (pointer(rows.to), rows.to_pitch as u32);
                    append!(
                        "copy a view",
                        CommandKind::Compute,
                        zeCommandListAppendMemoryCopyRegion(
                            to, all, to_pitch, 0, from, all, from_pitch, 0
                        )
                    )
                }
                Command::Replay(_) => unreachable!("this backend captures no graph"),
                Command::Wait(fence) => self.ctx.run("order a queue after an event", || {
                    self.submit(CommandKind::Synchronization, |list| {
                        wait_for(loader, list, fence.handle())
                    })
                }),
            }
        }
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        Ok(Box::new(self.ctx.run("take a timestamp", || ZeTimestamp::take(self))?))
    }

    /// Whether the driver can copy these rows as one region. The region must span less than 4 GiB, since
    /// its sizes have 32 bits in the API, and so may the offsets that a driver computes.
    fn takes_rows(&self, rows: &Rows) -> bool {
        self.gpu.copies_regions
            && u32::try_from(rows.count.saturating_mul(rows.from_pitch.max(rows.to_pitch))).is_ok()
    }

    /// Records a fence after all that is in the queue. The core's spare fence is not reused, since an event
    /// cannot be reset until it has been signalled.
    fn record(&self, _: Option<Fence>) -> Result<Fence> {
        Ok(self.ctx.run("record an event", || self.signal())?)
    }

    /// Waits for an event and not for the list, so that the queue is not locked and other threads
    /// can go on submitting.
    fn finish(&self) -> Result<()> {
        self.ctx.run("wait for a queue", || {
            self.signal()
                .and_then(|event| event.synchronize())
                .inspect_err(|_| self.wait_with_no_event())
        })?;
        self.poll_lists();
        Ok(())
    }

    /// Runs a native command after the queue's earlier ones. No barrier is needed after it, since
    /// our next command starts with one if the list is not in order.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.expose();
        if !self.in_order {
            self.ctx.run("order a queue", || self.signal())?;
        }
        let _alone = lock(&self.route);
        work();
        Ok(())
    }

    fn max_fill_pattern(&self) -> usize {
        self.max_fill_pattern
    }

    fn may_drop_in_use(&self) -> bool {
        self.is_immediate && self.owner.is_kept()
    }
}

impl Drop for ZeQueue {
    fn drop(&mut self) {
        match &mut *lock(&self.route) {
            Route::Immediate(lists) if !self.owner.is_kept() => lists.drain(),
            Route::Immediate(_) => {}
            Route::Regular(lists) => lists.drain(),
        }
        let library = &self.ctx.loader.library;
        if self.owner.destroys() {
            // SAFETY: the queue is ours, and the core drops it after all of its work.
            unsafe {
                match self.native() {
                    NativeQueue::ImmediateList(list) => library.zeCommandListDestroy(list),
                    NativeQueue::CommandQueue(queue) => library.zeCommandQueueDestroy(queue),
                }
            };
        }
    }
}
