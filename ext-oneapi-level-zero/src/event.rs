//! Events, from pools that grow.
//!
//! An event may be reset or destroyed only when no command refers to it. So the core keeps an event alive
//! while a queue waits for it, and the pools do not reuse a dropped event until it has been signalled.

use std::collections::{HashMap, VecDeque};
use std::ptr::with_exposed_provenance_mut as native;
use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{EventImpl, Handle, lock};
use sycl_driver::import::Owner;
use sycl_driver::raw::exposed;
use sycl_driver::status::{Status, readiness, wait_with_retry};
use sycl_driver::{call, fetch};

use crate::context::NativeContext;
use crate::driver::Loader;
use crate::memory::allocate_on_host;
use crate::structure::blank;
use crate::sys::ze::*;

const EVENTS_PER_POOL: u32 = 256;

/// How many dropped events are polled for reuse before a new event is made. Polling more than one means
/// that an event which is stuck behind the application's own work does not hide the rest.
const POLLS_PER_EVENT: usize = 2;

const TIMESTAMPS_PER_PAGE: usize = 512;

const NO_TIMEOUT: u64 = u64::MAX;

#[derive(Default)]
pub struct EventPools {
    pools: Vec<Handle>,
    /// How many more events can be created in the last pool.
    free_indices: u32,
    /// Events that are ready for use: not signalled, and in no command.
    fresh: Vec<Handle>,
    /// Events whose wrappers were dropped, oldest first. Each can be reset once it has been
    /// signalled.
    retired: VecDeque<Handle>,
    /// For each event that has served as a timestamp, the address at which the device writes the
    /// time. An address is reused only with its event, and so only after the last write to it.
    timestamps: HashMap<Handle, Handle>,
    /// The host allocations that hold the timestamps, [`TIMESTAMPS_PER_PAGE`] in each.
    timestamp_pages: Vec<Handle>,
}

impl EventPools {
    /// An event that is not signalled: a fresh one, a retired one that has been reset, or else a
    /// new one.
    fn take(&mut self, ctx: &NativeContext) -> Status<Handle> {
        if let Some(event) = self.fresh.pop() {
            return Ok(event);
        }
        for _ in 0..POLLS_PER_EVENT {
            let Some(&event) = self.retired.front() else { break };
            // SAFETY: the event is the pool's, and once it is signalled no command refers to it.
            unsafe {
                if is_signalled(ctx.loader, event)? {
                    call!(ctx.loader, zeEventHostReset(native(event)))?;
                    self.retired.pop_front();
                    return Ok(event);
                }
            }
            self.retired.rotate_left(1);
        }
        self.create(ctx)
    }

    fn create(&mut self, ctx: &NativeContext) -> Status<Handle> {
        if self.free_indices == 0 {
            let description = ze_event_pool_desc_t {
                flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                count: EVENTS_PER_POOL,
                ..blank()
            };
            let mut devices: Vec<_> = ctx.devices.iter().copied().map(native).collect();
            let (count, devices) = (devices.len() as u32, devices.as_mut_ptr());
            let (loader, context) = (ctx.loader, ctx.raw());
            // SAFETY: the devices are the context's.
            let pool = unsafe {
                fetch!(loader, zeEventPoolCreate(context, &description, count, devices; _))?
            };
            self.pools.push(exposed(pool));
            self.free_indices = EVENTS_PER_POOL;
        }
        // The event has the host's scope, which flushes the device's caches, because the host reads
        // results and fault reports as soon as it sees the signal.
        let description = ze_event_desc_t {
            index: EVENTS_PER_POOL - self.free_indices,
            signal: ZE_EVENT_SCOPE_FLAG_HOST,
            wait: ZE_EVENT_SCOPE_FLAG_HOST,
            ..blank()
        };
        let pool = native(self.pools[self.pools.len() - 1]);
        // SAFETY: the pool is alive, and the index is unused.
        let event = unsafe { fetch!(ctx.loader, zeEventCreate(pool, &description; _))? };
        self.free_indices -= 1;
        Ok(exposed(event))
    }

    pub fn timestamp_address(&mut self, ctx: &NativeContext, event: Handle) -> Status<Handle> {
        if let Some(&address) = self.timestamps.get(&event) {
            return Ok(address);
        }
        let (page, index) = (
            self.timestamps.len() / TIMESTAMPS_PER_PAGE,
            self.timestamps.len() % TIMESTAMPS_PER_PAGE,
        );
        if page == self.timestamp_pages.len() {
            self.timestamp_pages
                .push(exposed(allocate_on_host(ctx, TIMESTAMPS_PER_PAGE * size_of::<u64>())?));
        }
        Ok(*self
            .timestamps
            .entry(event)
            .or_insert(self.timestamp_pages[page] + index * size_of::<u64>()))
    }

    /// Destroys all events, pools and pages. The context calls it when it is dropped, which is
    /// after its last [`ZeEvent`].
    pub fn destroy(&mut self, Loader { library, .. }: &Loader, context: ze_context_handle_t) {
        // SAFETY: the objects are ours, and each goes after its last use.
        unsafe {
            for &event in &self.retired {
                library.zeEventHostSynchronize(native(event), NO_TIMEOUT);
            }
            for event in self.retired.drain(..).chain(self.fresh.drain(..)) {
                library.zeEventDestroy(native(event));
            }
            for page in self.timestamp_pages.drain(..) {
                library.zeMemFree(context, native(page));
            }
            for pool in self.pools.drain(..) {
                library.zeEventPoolDestroy(native(pool));
            }
        }
    }
}

/// # Safety
/// The event is alive and visible to the host.
unsafe fn is_signalled(loader: &Loader, event: Handle) -> Status<bool> {
    // SAFETY: the caller's promise.
    readiness(unsafe { call!(loader, zeEventQueryStatus(native(event))) }, ZE_RESULT_NOT_READY)
}

pub struct ZeEvent {
    pub handle: Handle,
    /// Who destroys an imported event. `None` if the event goes back to the context's pools.
    owner: Option<Owner>,
    ctx: Arc<NativeContext>,
}

impl ZeEvent {
    /// Takes an event from the pools, and passes it to `submit`, which must submit a command that signals
    /// the event. If `submit` fails, the event goes back to the pools.
    pub fn signalled_by(
        ctx: &Arc<NativeContext>,
        submit: impl FnOnce(ze_event_handle_t) -> Status,
    ) -> Status<Arc<Self>> {
        let handle = lock(&ctx.events).take(ctx)?;
        submit(native(handle)).inspect_err(|_| lock(&ctx.events).fresh.push(handle))?;
        Ok(Arc::new(Self { handle, owner: None, ctx: ctx.clone() }))
    }

    /// # Safety
    /// `handle` is an event of this context that the host can see, which lives as `owner` says.
    pub unsafe fn import(ctx: &Arc<NativeContext>, handle: Handle, owner: Owner) -> Self {
        Self { handle, owner: Some(owner), ctx: ctx.clone() }
    }

    pub fn synchronize(&self) -> Status {
        // SAFETY: the event lives as long as `self`.
        wait_with_retry(|| unsafe {
            call!(self.ctx.loader, zeEventHostSynchronize(native(self.handle), NO_TIMEOUT))
        })
    }

    pub fn is_signalled(&self) -> Status<bool> {
        // SAFETY: the event lives as long as `self`.
        unsafe { is_signalled(self.ctx.loader, self.handle) }
    }
}

impl EventImpl for ZeEvent {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn wait(&self) -> Result<()> {
        self.ctx.run("wait for an event", || self.synchronize())
    }

    fn is_complete(&self) -> Result<bool> {
        self.ctx.run("poll an event", || self.is_signalled())
    }

    fn may_drop_in_use(&self) -> bool {
        self.owner.as_ref().is_some_and(Owner::is_kept)
    }

    fn may_drop_unreached(&self) -> bool {
        self.owner.as_ref().is_none_or(Owner::is_kept)
    }
}

impl Drop for ZeEvent {
    fn drop(&mut self) {
        match &self.owner {
            None => lock(&self.ctx.events).retired.push_back(self.handle),
            Some(owner) if owner.destroys() => {
                // SAFETY: the event is ours, and the core drops it after its signal and its waits.
                unsafe { self.ctx.loader.library.zeEventDestroy(native(self.handle)) };
            }
            Some(_) => {}
        }
    }
}
