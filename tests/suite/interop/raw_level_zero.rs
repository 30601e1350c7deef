//! The foreign application, on Level Zero. It never destroys the events and lists that it makes in
//! passing, so it works only in a context that lasts until exit.

use std::ffi::c_void;
use std::ptr::null_mut;
use std::sync::OnceLock;

use sycl::ext::oneapi::backend::level_zero::sys::ze::*;
use sycl::ext::oneapi::backend::level_zero::{self, LevelZero, NativeQueue};
use sycl::prelude::*;
use sycl::{Kernel, KernelBundle, Result};

use super::foreign::{Foreign, Gate, Handle, conversions, fetch, ok};

pub fn loader() -> &'static ZeLibrary {
    static LOADER: OnceLock<ZeLibrary> = OnceLock::new();
    let path = std::env::var_os("SYCL_LEVEL_ZERO_LIBRARY").unwrap_or("libze_loader.so.1".into());
    // SAFETY: it is the loader that the runtime loads.
    LOADER.get_or_init(|| unsafe { ZeLibrary::new(path) }.unwrap())
}

/// A call on handles that the test keeps alive.
macro_rules! call {
    ($function:ident($($argument:expr),*)) => {
        // SAFETY: see the trait.
        ok(unsafe { loader().$function($($argument),*) })
    };
}
pub(crate) use call;

macro_rules! typed {
    ($ty:ident, $stype:ident $(, $field:ident: $value:expr)*) => {
        &$ty { stype: $stype, $($field: $value,)* ..Default::default() }
    };
}
pub(crate) use typed;

/// Marks the [`Handle`] of a command queue, since an address has the bit free.
const COMMAND_QUEUE: Handle = 1;

fn untag(queue: Handle) -> NativeQueue {
    match queue & COMMAND_QUEUE {
        0 => NativeQueue::ImmediateList(queue as _),
        _ => NativeQueue::CommandQueue((queue - COMMAND_QUEUE) as _),
    }
}

pub struct RawLevelZero {
    context: Context,
}

impl RawLevelZero {
    pub fn new(queue: &Queue) -> Self {
        Self { context: queue.context().clone() }
    }

    fn context(&self) -> ze_context_handle_t {
        self.context.get_native::<LevelZero>().unwrap()
    }

    fn device(&self) -> ze_device_handle_t {
        self.context.devices()[0].get_native::<LevelZero>().unwrap()
    }

    /// The first queue group that runs kernels, or the first that does not.
    pub fn ordinal(&self, computes: bool) -> Option<u32> {
        let group = typed!(
            ze_command_queue_group_properties_t,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES
        );
        let (mut groups, mut count) = ([*group; 16], 16);
        call!(zeDeviceGetCommandQueueGroupProperties(
            self.device(),
            &raw mut count,
            &raw mut groups[0]
        ));
        let flag = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE;
        (0..count).find(|&ordinal| (groups[ordinal as usize].flags & flag != 0) == computes)
    }

    /// Neither kind is in order.
    pub fn create_queue_of(&self, ordinal: u32, immediate: bool) -> Handle {
        let description = typed!(
            ze_command_queue_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
            ordinal: ordinal,
            mode: ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS
        );
        let (context, device) = (self.context(), self.device());
        if immediate {
            let list =
                fetch(|to| call!(zeCommandListCreateImmediate(context, device, description, to)));
            // The loader's check of lifetimes takes a new immediate list for a closed one.
            call!(zeCommandListReset(list as _));
            return list;
        }
        fetch(|to| call!(zeCommandQueueCreate(context, device, description, to))) + COMMAND_QUEUE
    }

    pub fn create_regular_list(&self) -> Handle {
        let description = typed!(
            ze_command_list_desc_t,
            ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC,
            commandQueueGroupOrdinal: self.ordinal(true).unwrap()
        );
        fetch(|to| call!(zeCommandListCreate(self.context(), self.device(), description, to)))
    }

    fn create_event(&self) -> Handle {
        let description = typed!(
            ze_event_pool_desc_t,
            ZE_STRUCTURE_TYPE_EVENT_POOL_DESC,
            flags: ZE_EVENT_POOL_FLAG_HOST_VISIBLE,
            count: 1
        );
        let pool =
            fetch(|to| call!(zeEventPoolCreate(self.context(), description, 0, null_mut(), to)));
        let description =
            typed!(ze_event_desc_t, ZE_STRUCTURE_TYPE_EVENT_DESC, signal: ZE_EVENT_SCOPE_FLAG_HOST);
        fetch(|to| call!(zeEventCreate(pool as _, description, to)))
    }

    /// Submits with no barrier: that is for the runtime to add.
    fn submit(&self, queue: Handle, append: impl FnOnce(ze_command_list_handle_t)) {
        match untag(queue) {
            NativeQueue::ImmediateList(list) => append(list),
            NativeQueue::CommandQueue(queue) => {
                let mut list = self.create_regular_list() as _;
                append(list);
                call!(zeCommandListClose(list));
                call!(zeCommandQueueExecuteCommandLists(queue, 1, &raw mut list, null_mut()));
            }
            _ => unreachable!(),
        }
    }
}

impl Foreign for RawLevelZero {
    fn create_queue(&self) -> Handle {
        self.create_queue_of(self.ordinal(true).unwrap(), true)
    }

    fn destroy_queue(&self, queue: Handle) {
        self.finish(queue);
        match untag(queue) {
            NativeQueue::ImmediateList(list) => call!(zeCommandListDestroy(list)),
            NativeQueue::CommandQueue(queue) => call!(zeCommandQueueDestroy(queue)),
            _ => unreachable!(),
        }
    }

    fn finish(&self, queue: Handle) {
        call!(zeEventHostSynchronize(self.record(queue) as _, u64::MAX));
    }

    fn close_gate(&self, queue: Handle) -> Gate {
        let event = self.create_event();
        self.wait_for(queue, event);
        Gate::new(move || call!(zeEventHostSignal(event as _)))
    }

    fn allocate(&self, len: usize) -> Handle {
        let description =
            typed!(ze_device_mem_alloc_desc_t, ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC);
        let (context, device) = (self.context(), self.device());
        fetch::<c_void>(|to| call!(zeMemAllocDevice(context, description, 4 * len, 4, device, to)))
    }

    fn free(&self, memory: Handle) {
        call!(zeMemFree(self.context(), memory as _));
    }

    fn fill(&self, queue: Handle, memory: Handle, len: usize, value: u32) {
        let (memory, value, none) = (memory as _, (&raw const value).cast(), null_mut());
        self.submit(queue, |list| {
            call!(zeCommandListAppendMemoryFill(
                list,
                memory,
                value,
                4,
                4 * len,
                none,
                0,
                null_mut()
            ));
        });
    }

    fn read(&self, queue: Handle, memory: Handle, len: usize) -> Vec<u32> {
        let mut values = vec![0_u32; len];
        let (to, from, none) = (values.as_mut_ptr().cast(), memory as _, null_mut());
        self.finish(queue);
        self.submit(queue, |list| {
            call!(zeCommandListAppendMemoryCopy(list, to, from, 4 * len, none, 0, null_mut()));
        });
        self.finish(queue);
        values
    }

    fn record(&self, queue: Handle) -> Handle {
        let event = self.create_event();
        self.submit(queue, |list| {
            call!(zeCommandListAppendBarrier(list, event as _, 0, null_mut()))
        });
        event
    }

    fn wait_for(&self, queue: Handle, event: Handle) {
        self.submit(queue, |list| {
            call!(zeCommandListAppendWaitOnEvents(list, 1, &mut (event as _)))
        });
    }

    fn load_module(&self, binary: &[u8]) -> Handle {
        let description = typed!(
            ze_module_desc_t,
            ZE_STRUCTURE_TYPE_MODULE_DESC,
            format: ZE_MODULE_FORMAT_IL_SPIRV,
            inputSize: binary.len(),
            pInputModule: binary.as_ptr()
        );
        fetch(|to| {
            call!(zeModuleCreate(self.context(), self.device(), description, to, null_mut()))
        })
    }

    fn launch(&self, queue: Handle, kernel: Handle, items: u32, memory: Handle) {
        let groups = ze_group_count_t { groupCountX: items, groupCountY: 1, groupCountZ: 1 };
        let (kernel, none) = (kernel as _, null_mut());
        call!(zeKernelSetArgumentValue(kernel, 0, size_of::<Handle>(), (&raw const memory).cast()));
        call!(zeKernelSetGroupSize(kernel, 1, 1, 1));
        self.submit(queue, |list| {
            call!(zeCommandListAppendLaunchKernel(list, kernel, &groups, none, 0, null_mut()));
        });
    }

    fn rebuild_context(&self, context: &Context) -> Result<Option<Context>> {
        let handle = context.get_native::<LevelZero>()?;
        // SAFETY: the tests keep the original for longer.
        unsafe { level_zero::make_context(handle, context.devices(), Ownership::Keep) }.map(Some)
    }

    fn make_queue(&self, queue: Handle, ownership: Ownership) -> Result<Queue> {
        let (context, device) = (&self.context, &self.context.devices()[0]);
        // SAFETY: see the trait.
        unsafe { level_zero::make_queue(untag(queue), context, device, ownership) }
    }

    fn native_queue(&self, queue: &Queue) -> Result<Handle> {
        Ok(match queue.get_native::<LevelZero>()? {
            NativeQueue::ImmediateList(list) => list as Handle,
            NativeQueue::CommandQueue(queue) => queue as Handle + COMMAND_QUEUE,
            _ => unreachable!(),
        })
    }

    fn make_bundle(&self, module: Handle, ownership: Ownership) -> Result<KernelBundle> {
        let (context, device) = (&self.context, &self.context.devices()[0]);
        // SAFETY: see the trait.
        unsafe { level_zero::make_kernel_bundle(module as _, context, device, ownership) }
    }

    fn make_kernel(
        &self,
        kernel: Handle,
        of: &KernelBundle,
        ownership: Ownership,
    ) -> Result<Kernel> {
        // SAFETY: see the trait.
        unsafe { level_zero::make_kernel(kernel as _, of, ownership) }
    }

    conversions!(level_zero, LevelZero, |driver| driver);
}
