//! Events, from pools that grow.
//!
//! An event may be reset or destroyed only when no command refers to it. The core keeps one that a
//! queue waits for, and the pools keep one that is still to be signalled.

use std::collections::{HashMap, VecDeque};
use std::ptr::with_exposed_provenance_mut as native;
use std::sync::Arc;

use sycl_core::Result;
use sycl_core::hal::{EventImpl, Handle, lock};
use sycl_driver::import::Owner;
use sycl_driver::raw::exposed;
use sycl_driver::status::{Status, readiness, wait_in_earnest};
use sycl_driver::{call, fetch};

use crate::context::Scope;
use crate::driver::{Loader, typed};
use crate::memory::allocate_on_host;
use crate::sys::ze::*;

const EVENTS_PER_POOL: u32 = 256;

/// How many dropped events are polled before a new one is made. With more than one, an event that
/// is stuck behind foreign work does not hide the rest.
const POLLS_PER_EVENT: usize = 2;

const SLOTS_PER_PAGE: usize = 512;

const FOR_EVER: u64 = u64::MAX;

#[derive(Default)]
pub struct EventPools {
    pools: Vec<Handle>,
    /// The slots that are left in the last pool.
    room: u32,
    /// Not signalled, and in no command.
    fresh: Vec<Handle>,
    /// Dropped, and signalled now or soon.
    spent: VecDeque<Handle>,
    /// For each event that has marked a timestamp, where the device writes that. So a slot is used
    /// again only with its event, after the last write.
    slots: HashMap<Handle, Handle>,
    /// Each has [`SLOTS_PER_PAGE`] slots.
    slot_pages: Vec<Handle>,
}

impl EventPools {
    fn take(&mut self, scope: &Scope) -> Status<Handle> {
        if let Some(event) = self.fresh.pop() {
            return Ok(event);
        }
        for _ in 0..POLLS_PER_EVENT {
            let Some(&event) = self.spent.front() else { break };
            // SAFETY: the event is the pool's, and once it is signalled no command refers to it.
            unsafe {
                if is_signalled(scope.loader, event)? {
                    call!(scope.loader, zeEventHostReset(native(event)))?;
                    self.spent.pop_front();
                    return Ok(event);
                }
            }
            self.spent.rotate_left(1);
        }
        self.create(scope)
    }

    fn create(&mut self, scope: &Scope) -> Status<Handle> {
        if self.room == 0 {
            let description = typed!(
                ze_event_pool_desc_t,
                ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
                flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
                count: EVENTS_PER_POOL,
            );
            let mut devices: Vec<_> = scope.devices.iter().copied().map(native).collect();
            let (count, devices) = (devices.len() as u32, devices.as_mut_ptr());
            let (loader, context) = (scope.loader, scope.raw());
            // SAFETY: the devices are the context's.
            let pool = unsafe {
                fetch!(loader, zeEventPoolCreate(context, &description, count, devices; _))?
            };
            self.pools.push(exposed(pool));
            self.room = EVENTS_PER_POOL;
        }
        // The host reads results and fault reports as soon as it has seen an event.
        let description = typed!(
            ze_event_desc_t,
            ZE_STRUCTURE_TYPE_EVENT_DESC,
            index: EVENTS_PER_POOL - self.room,
            signal: ZE_EVENT_SCOPE_FLAG_HOST,
            wait: ZE_EVENT_SCOPE_FLAG_HOST,
        );
        let pool = native(self.pools[self.pools.len() - 1]);
        // SAFETY: the pool is alive, and the index is unused.
        let event = unsafe { fetch!(scope.loader, zeEventCreate(pool, &description; _))? };
        self.room -= 1;
        Ok(exposed(event))
    }

    pub fn slot_of(&mut self, scope: &Scope, event: Handle) -> Status<Handle> {
        if let Some(&slot) = self.slots.get(&event) {
            return Ok(slot);
        }
        let (page, index) = (self.slots.len() / SLOTS_PER_PAGE, self.slots.len() % SLOTS_PER_PAGE);
        if page == self.slot_pages.len() {
            self.slot_pages
                .push(exposed(allocate_on_host(scope, SLOTS_PER_PAGE * size_of::<u64>())?));
        }
        Ok(*self.slots.entry(event).or_insert(self.slot_pages[page] + index * size_of::<u64>()))
    }

    /// For when the context goes, and with it the last [`ZeEvent`].
    pub fn destroy(&mut self, Loader { library, .. }: &Loader, context: ze_context_handle_t) {
        // SAFETY: the objects are ours, and each goes after its last use.
        unsafe {
            for &event in &self.spent {
                library.zeEventHostSynchronize(native(event), FOR_EVER);
            }
            for event in self.spent.drain(..).chain(self.fresh.drain(..)) {
                library.zeEventDestroy(native(event));
            }
            for page in self.slot_pages.drain(..) {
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
    /// `None` for an event from the context's pools.
    importer: Option<Owner>,
    scope: Arc<Scope>,
}

impl ZeEvent {
    /// An event from the pools. If `submit` succeeds, it has submitted a command that signals it.
    pub fn signalled_by(
        scope: &Arc<Scope>,
        submit: impl FnOnce(ze_event_handle_t) -> Status,
    ) -> Status<Arc<Self>> {
        let handle = lock(&scope.events).take(scope)?;
        submit(native(handle)).inspect_err(|_| lock(&scope.events).fresh.push(handle))?;
        Ok(Arc::new(Self { handle, importer: None, scope: scope.clone() }))
    }

    /// # Safety
    /// `handle` is an event of this context that the host can see, which lives as `owner` says.
    pub unsafe fn import(scope: &Arc<Scope>, handle: Handle, owner: Owner) -> Self {
        Self { handle, importer: Some(owner), scope: scope.clone() }
    }

    pub fn synchronize(&self) -> Status {
        // SAFETY: the event lives as long as `self`.
        wait_in_earnest(|| unsafe {
            call!(self.scope.loader, zeEventHostSynchronize(native(self.handle), FOR_EVER))
        })
    }

    pub fn is_signalled(&self) -> Status<bool> {
        // SAFETY: the event lives as long as `self`.
        unsafe { is_signalled(self.scope.loader, self.handle) }
    }
}

impl EventImpl for ZeEvent {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn wait(&self) -> Result<()> {
        self.scope.run("wait for an event", || self.synchronize())
    }

    fn is_complete(&self) -> Result<bool> {
        self.scope.run("poll an event", || self.is_signalled())
    }

    fn may_drop_in_use(&self) -> bool {
        self.importer.as_ref().is_some_and(Owner::is_kept)
    }

    fn may_drop_unreached(&self) -> bool {
        self.importer.as_ref().is_none_or(Owner::is_kept)
    }
}

impl Drop for ZeEvent {
    fn drop(&mut self) {
        match &self.importer {
            None => lock(&self.scope.events).spent.push_back(self.handle),
            Some(owner) if owner.destroys() => {
                // SAFETY: the event is ours, and the core drops it after its signal and its waits.
                unsafe { self.scope.loader.library.zeEventDestroy(native(self.handle)) };
            }
            Some(_) => {}
        }
    }
}
