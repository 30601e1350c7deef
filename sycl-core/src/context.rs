//! A context, and the state that its queues share.

use std::any::Any;
use std::fmt;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, OnceLock, Weak};

use crate::backend::{
    Backend, ContextImpl, Errc, Error, Handle, Interop, Result, exit, fork, lock,
};
use crate::device::Device;
use crate::extensions::Extensions;
use crate::fault::{CapturedFaults, FaultPagePool};
use crate::order::{SyncPoint, Timeline, wait_for_all_queues};
use crate::profile::Clock;
use crate::release::{Releases, Throttle};

/// The scope in which memory and compiled kernels are shared, and queues wait for each other on the
/// device.
///
/// Its queues, buffers and events keep it alive. When the last of them goes, the drop waits for
/// work that still uses its memory.
#[derive(Clone)]
pub struct Context(Arc<Inner>);

// The fields drop in this order: what uses the native context comes before it.
struct Inner {
    /// Dropping this waits for each queue's last command, so that no command still uses the fields below
    /// when they drop.
    releases: Releases,
    throttle: Throttle,
    /// Holds the pool, and the allocations that were given out as pointers.
    extensions: Extensions,
    timelines: Timelines,
    per_device: DeviceStates,
    devices: Vec<Device>,
    /// The devices' backend. It and the next field are kept here because each launch asks for them.
    backend: Backend,
    has_pointers: bool,
    native: Box<dyn ContextImpl>,
    /// The guards that came with later imports of the same native handle.
    owners: Mutex<Vec<Box<dyn Any + Send>>>,
}

/// The timelines of a context's queues, including queues that have been dropped.
#[derive(Default)]
struct Timelines(Mutex<Vec<Weak<Timeline>>>);

impl Timelines {
    fn all(&self) -> Vec<Arc<Timeline>> {
        lock(&self.0).iter().filter_map(Weak::upgrade).collect()
    }
}

/// Makes each timeline drop its native objects. A buffer of another context may keep a timeline for
/// longer than the native context lives.
impl Drop for Timelines {
    fn drop(&mut self) {
        self.all().iter().for_each(|timeline| timeline.leave_the_context());
    }
}

/// What the queues of one device in one context share.
#[derive(Default)]
pub(crate) struct DeviceState {
    /// Holds the built kernels, and the memory of captured launches.
    pub extensions: Extensions,
    pub fault_pages: FaultPagePool,
    pub captured: Arc<CapturedFaults>,
    /// Whether a queue has been created. A driver may take over signals when it creates the first.
    pub has_had_a_queue: AtomicBool,
    /// Turns the device's timestamps into instants. The first timed queue creates it.
    pub clock: OnceLock<Arc<Clock>>,
}

/// The state of each device or sub-device that a context has used. States are only ever added, so finding
/// one takes no lock.
#[derive(Default)]
struct DeviceStates(OnceLock<(Device, Arc<DeviceState>, Box<DeviceStates>)>);

impl DeviceStates {
    fn get(&self, device: &Device) -> &Arc<DeviceState> {
        let (first, state, others) =
            self.0.get_or_init(|| (device.clone(), Arc::default(), Box::default()));
        if first == device { state } else { others.get(device) }
    }
}

/// What tells one native context from all others.
type NativeId = (Backend, Handle);

/// Every live context, so that importing a handle again gives the same `Context`.
static CONTEXTS: Mutex<Vec<(NativeId, Weak<Inner>)>> = Mutex::new(Vec::new());

compare_by_identity!(Context);

impl Context {
    pub(crate) fn register(devices: Vec<Device>, native: Box<dyn ContextImpl>) -> Self {
        fork::watch();
        exit::WAIT_FOR_QUEUES.get_or_init(|| wait_for_all_queues);
        let context = Self(Arc::new(Inner {
            releases: Releases::default(),
            throttle: Throttle::new(&devices[0]),
            extensions: Extensions::default(),
            timelines: Timelines::default(),
            per_device: DeviceStates::default(),
            backend: devices[0].backend(),
            has_pointers: native.has_pointers(),
            devices,
            native,
            owners: Mutex::default(),
        }));
        let mut contexts = lock(&CONTEXTS);
        contexts.retain(|(_, context)| context.strong_count() > 0);
        contexts.push(((context.backend(), context.0.native.handle()), Arc::downgrade(&context.0)));
        context
    }

    /// The context with this handle, made from `wrap`'s result if there is none.
    ///
    /// # Safety
    /// The backend's objects do what their traits say, and suit the other arguments.
    #[doc(hidden)]
    pub unsafe fn from_hal(
        backend: Backend,
        handle: Handle,
        wrap: impl FnOnce() -> Result<(Vec<Device>, Box<dyn ContextImpl>)>,
    ) -> Result<Self> {
        static IMPORTING: Mutex<()> = Mutex::new(());
        fork::expect_parent()?;
        let _one_at_a_time = lock(&IMPORTING);
        let known = (lock(&CONTEXTS).iter())
            .find_map(|(key, context)| (*key == (backend, handle)).then(|| context.upgrade())?);
        match known {
            Some(inner) => Ok(Self(inner)),
            None => wrap().map(|(devices, native)| Self::register(devices, native)),
        }
    }

    /// Keeps `owner`, a guard of the native handle, until the context has gone. A default context
    /// has its own reference and never goes, so there `owner` is dropped now.
    #[doc(hidden)]
    pub fn adopt(&self, owner: Box<dyn Any + Send>) {
        if lock(self.0.devices[0].extensions().get::<DefaultContext>()).as_ref() != Some(self) {
            lock(&self.0.owners).push(owner);
        }
    }

    /// The backend's own object.
    #[doc(hidden)]
    pub fn hal<T: ContextImpl>(&self, backend: Backend) -> Result<&T> {
        fork::expect_parent()?;
        backend.downcast(self.backend(), &*self.0.native, "context")
    }

    pub(crate) fn native(&self) -> &dyn ContextImpl {
        &*self.0.native
    }

    /// # Safety
    /// As for [`ContextImpl::bytes_from`].
    #[doc(hidden)]
    pub unsafe fn bytes_from(&self, memory: Handle) -> Result<usize> {
        // SAFETY: the caller's promise.
        fork::expect_parent().and_then(|()| unsafe { self.0.native.bytes_from(memory) })
    }

    /// As [`ContextImpl::has_pointers`].
    #[inline]
    pub(crate) fn has_pointers(&self) -> bool {
        self.0.has_pointers
    }

    pub(crate) fn extensions(&self) -> &Extensions {
        &self.0.extensions
    }

    pub(crate) fn releases(&self) -> &Releases {
        &self.0.releases
    }

    pub(crate) fn throttle(&self) -> &Throttle {
        &self.0.throttle
    }

    /// Waits while dropped objects that are still in use hold too much memory, and frees those that
    /// have finished. Call it before taking more memory.
    pub(crate) fn wait_for_room(&self) -> Result<()> {
        self.0.throttle.wait_for_room()?;
        self.0.releases.sweep();
        Ok(())
    }

    pub(crate) fn add_timeline(&self, timeline: &Arc<Timeline>) {
        let mut timelines = lock(&self.0.timelines.0);
        if timelines.len() == timelines.capacity() {
            timelines.retain(|timeline| timeline.strong_count() > 0);
            // Without spare room, a list that stays nearly full would be searched for each new
            // queue.
            let live = timelines.len();
            timelines.reserve(live);
        }
        timelines.push(Arc::downgrade(timeline));
    }

    /// The last command of each of the context's queues.
    pub(crate) fn last_commands(&self) -> Vec<SyncPoint> {
        let timelines = self.0.timelines.all();
        timelines
            .into_iter()
            .map(|timeline| SyncPoint { serial: timeline.submitted(), timeline })
            .collect()
    }

    /// Drops this reference. If it was the last, the context ends only when the result is dropped.
    pub(crate) fn let_go(self) -> Option<impl Sized> {
        let inner = self.0.clone();
        drop(self);
        Arc::into_inner(inner)
    }

    pub(crate) fn all() -> Vec<Self> {
        lock(&CONTEXTS).iter().filter_map(|(_, it)| it.upgrade().map(Self)).collect()
    }

    /// Succeeds if `device` is one of the context's, or a sub-device of one.
    #[doc(hidden)]
    pub fn expect_device(&self, device: &Device) -> Result<()> {
        self.state_of(device).map(drop)
    }

    pub(crate) fn state_of(&self, device: &Device) -> Result<&Arc<DeviceState>> {
        self.backend().expect(device.backend(), "device")?;
        if !self.0.devices.iter().any(|it| device.is_part_of(it)) {
            let message = format!(
                "the device `{}` is not in this context. Use one of `context.devices()`.",
                device.name()
            );
            return Err(Error::of(self.backend(), Errc::Invalid, message));
        }
        Ok(self.0.per_device.get(device))
    }

    pub(crate) fn downgrade(&self) -> WeakContext {
        WeakContext(Arc::downgrade(&self.0))
    }

    /// Succeeds if an `object` of the `other` context can be used in this one.
    #[inline]
    pub(crate) fn expect(&self, other: &Self, object: impl fmt::Display) -> Result<()> {
        if self == other {
            return Ok(());
        }
        let message = format!(
            "{object} belongs to another context ({other:?}) than the queue ({self:?}). \
             Use a queue of that context."
        );
        Err(Error::of(self.backend(), Errc::Invalid, message))
    }

    /// The driver API.
    #[inline]
    pub fn backend(&self) -> Backend {
        self.0.backend
    }

    /// The devices that share the context. There is at least one.
    pub fn devices(&self) -> &[Device] {
        &self.0.devices
    }

    /// Lends the driver's handle for as long as the context lives. It adds no reference.
    ///
    /// HIP has none, and gives [`Errc::FeatureNotSupported`].
    pub fn get_native<B: Interop>(&self) -> Result<B::Context> {
        B::BACKEND.expect(self.backend(), "context")?;
        B::context(self.0.native.handle())
    }
}

/// A device's default context, as the device keeps it in its `Extensions`.
type DefaultContext = Mutex<Option<Context>>;

impl Device {
    /// The context that queues use unless given another. It lives until exit.
    ///
    /// On CUDA it is the device's primary context, which the CUDA runtime and its libraries use.
    pub fn default_context(&self) -> Result<Context> {
        fork::expect_parent()?;
        let mut default = lock(self.extensions().get::<DefaultContext>());
        if let Some(context) = &*default {
            return Ok(context.clone());
        }
        let native = self.keep_signals(|| self.native().default_context())?;
        let context = Context::register(vec![self.clone()], native);
        Ok(default.insert(context).clone())
    }
}

leak_in_a_forked_child!(Context.0);

pub(crate) struct WeakContext(Weak<Inner>);

impl WeakContext {
    pub fn is(&self, context: &Context) -> bool {
        self.0.as_ptr() == Arc::as_ptr(&context.0)
    }

    pub fn upgrade(&self) -> Option<Context> {
        self.0.upgrade().map(Context)
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (handle, device) = (self.0.native.handle(), &self.0.devices[0]);
        write!(f, "Context({}: {handle:#x} on {})", self.backend(), device.name())
    }
}
