use std::ptr::{null_mut, with_exposed_provenance_mut as native};
use std::sync::{Arc, Mutex, Once};

use sycl_core::Result;
use sycl_core::hal::{Address, Command, Fence, Handle, QueueImpl, Rows, Timestamp, lock, ours};
use sycl_driver::call;
use sycl_driver::import::Owner;
use sycl_driver::raw::exposed;
use sycl_driver::status::Status;

use crate::context::Scope;
use crate::device::Gpu;
use crate::event::ZeEvent;
use crate::immediate::{ImmediateLists, Work, create_list};
use crate::kernel::ZeKernel;
use crate::list::{Lists, barrier};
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

// The fields drop in this order: the guard goes before the context.
pub struct ZeQueue {
    handle: Handle,
    /// Locked while submitting, which only one thread may do at a time.
    route: Mutex<Route>,
    /// Has run once foreign code may have the handle.
    exposure: Once,
    is_immediate: bool,
    /// Whether the driver keeps commands in order. If not, a barrier goes before each.
    in_order: bool,
    max_fill_pattern: usize,
    owner: Owner,
    pub gpu: &'static Gpu,
    pub scope: Arc<Scope>,
}

enum Route {
    Immediate(ImmediateLists),
    Through(Lists),
}

impl ZeQueue {
    /// A queue that `is_timed` stays on the compute engine, whose clock its timestamps read.
    pub fn create(scope: &Arc<Scope>, gpu: &'static Gpu, is_timed: bool) -> Status<Self> {
        let (ordinal, copy_ordinal) = (gpu.compute_ordinal, gpu.copy_ordinal.filter(|_| !is_timed));
        // SAFETY: the core checked that the device is in the context, and the new list is ours
        // alone.
        unsafe {
            let list = create_list(scope, gpu, ordinal)?;
            let native = NativeQueue::ImmediateList(native(list));
            let mut queue = Self::import(scope, gpu, native, ordinal, Owner::RUNTIME);
            queue.route =
                Route::Immediate(ImmediateLists::new(scope, gpu, list, copy_ordinal)).into();
            queue.in_order = gpu.driver.keeps_order();
            Ok(queue)
        }
    }

    /// # Safety
    /// `queue` is of this context, device and queue group, and lives as `owner` says.
    pub unsafe fn import(
        scope: &Arc<Scope>,
        gpu: &'static Gpu,
        queue: NativeQueue,
        ordinal: u32,
        owner: Owner,
    ) -> Self {
        let (handle, route) = match queue {
            NativeQueue::ImmediateList(list) => {
                // SAFETY: the caller's promise.
                let lists = unsafe { ImmediateLists::new(scope, gpu, exposed(list), None) };
                (exposed(list), Route::Immediate(lists))
            }
            NativeQueue::CommandQueue(queue) => {
                (exposed(queue), Route::Through(Lists::new(scope, gpu.handle, ordinal)))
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
            scope: scope.clone(),
        }
    }

    /// The handle for foreign code, whose work there follows all that is in the queue.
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
    /// Later foreign work is ordered by the fence that the core records after each command on a
    /// queue that foreign code has.
    pub fn submit(
        &self,
        work: Work,
        append: impl FnOnce(ze_command_list_handle_t) -> Status,
    ) -> Status {
        let in_turn = |list| {
            if !self.in_order {
                // SAFETY: the list is alive, and the lock below keeps other threads out.
                unsafe { barrier(self.scope.loader, list, null_mut())? };
            }
            append(list)
        };
        match &mut *lock(&self.route) {
            Route::Immediate(lists) => in_turn(native(lists.list_for(work)?)),
            // SAFETY: the queue lives as long as `self`, and is locked.
            Route::Through(lists) => unsafe { lists.execute(self.handle, in_turn) }.map(drop),
        }
    }

    fn signal(&self) -> Status<Arc<ZeEvent>> {
        match &mut *lock(&self.route) {
            Route::Immediate(lists) => lists.signal(),
            // SAFETY: the queue lives as long as `self`, and is locked.
            Route::Through(lists) => unsafe { lists.execute(self.handle, |_| Ok(())) },
        }
    }

    /// The core frees what is in use once `finish` has failed, as that does when memory has run out.
    fn wait_with_no_event(&self) {
        match &*lock(&self.route) {
            Route::Immediate(lists) => lists.synchronize(u64::MAX),
            Route::Through(lists) => lists.wait(),
        }
    }

    /// Intel's driver frees the patterns of fills, and prints kernels' output, only when it is
    /// asked about an idle list itself.
    fn let_the_driver_tidy(&self) {
        if let Route::Immediate(lists) = &*lock(&self.route) {
            lists.synchronize(0);
        }
    }

    /// Copies between any two addresses, and waits. An event is found first, so that a failure
    /// cannot leave the copy in flight.
    ///
    /// # Safety
    /// Both ranges are valid, and nothing conflicting uses them meanwhile.
    pub unsafe fn transfer(&self, from: *const u8, to: *mut u8, bytes: usize) -> Status {
        let (source, target) = (from.expose_provenance(), to.expose_provenance());
        let (loader, from, to) = (self.scope.loader, from.cast(), to.cast());
        let copied = ZeEvent::signalled_by(&self.scope, |event| {
            let Route::Immediate(lists) = &mut *lock(&self.route) else {
                unreachable!("the runtime's own queues carry the transfers")
            };
            let list = native(lists.list_for_copy(source, target)?);
            // SAFETY: the caller's promise, and the list is locked.
            unsafe {
                call!(
                    loader,
                    zeCommandListAppendMemoryCopy(list, to, from, bytes, event, 0, null_mut())
                )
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
        let loader = self.scope.loader;
        // A command signals no event, and waits for none.
        macro_rules! append {
            ($action:literal, $work:expr, $function:ident($($argument:expr),*)) => {
                self.scope.run($action, || self.submit($work, |list| {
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
                    self.let_the_driver_tidy();
                    let (size, pattern) = (pattern.len(), pattern.as_ptr().cast());
                    append!(
                        "fill a buffer",
                        Work::Compute,
                        zeCommandListAppendMemoryFill(pointer(to), pattern, size, bytes)
                    )
                }
                Command::Copy { from, to, bytes } => {
                    append!(
                        "copy a buffer",
                        Work::Copy { from: from.pointer(), to: to.pointer(), bytes },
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
                        Work::Compute,
                        zeCommandListAppendMemoryCopyRegion(
                            to, all, to_pitch, 0, from, all, from_pitch, 0
                        )
                    )
                }
                Command::Replay(_) => unreachable!("this backend captures no graph"),
                Command::Wait(fence) => self.scope.run("order a queue after an event", || {
                    let mut event = native(fence.handle());
                    self.submit(Work::Synchronization, |list| {
                        call!(loader, zeCommandListAppendWaitOnEvents(list, 1, &raw mut event))
                    })
                }),
            }
        }
    }

    fn timestamp(&self) -> Result<Box<dyn Timestamp>> {
        Ok(Box::new(self.scope.run("take a timestamp", || ZeTimestamp::take(self))?))
    }

    /// A region's sizes have 32 bits, and so may a driver's offsets in it.
    fn takes_rows(&self, rows: &Rows) -> bool {
        self.gpu.copies_regions
            && u32::try_from(rows.count.saturating_mul(rows.from_pitch.max(rows.to_pitch))).is_ok()
    }

    /// The spare fence is no use, since it cannot be reset until it has been signalled.
    fn record(&self, _: Option<Fence>) -> Result<Fence> {
        Ok(self.scope.run("record an event", || self.signal())?)
    }

    /// With an event, so that other threads can go on submitting meanwhile.
    fn finish(&self) -> Result<()> {
        self.scope.run("wait for a queue", || {
            self.signal()
                .and_then(|event| event.synchronize())
                .inspect_err(|_| self.wait_with_no_event())
        })?;
        self.let_the_driver_tidy();
        Ok(())
    }

    /// Our next command starts with a barrier of its own, if it needs one.
    fn lend(&self, work: &mut dyn FnMut()) -> Result<()> {
        self.expose();
        if !self.in_order {
            self.scope.run("order a queue", || self.signal())?;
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
            Route::Through(lists) => lists.drain(),
        }
        let library = &self.scope.loader.library;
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
