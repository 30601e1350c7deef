//! The one device, and its contexts.

use std::sync::{Arc, Mutex, OnceLock};
use std::{env, thread};

use rayon::{ThreadPool, ThreadPoolBuilder};
use sycl_core::hal::{
    BackendDevice, BundleImpl, Code, ContextImpl, DeviceImpl, DeviceInfo, Dialect, FaultPage,
    GroupLoops, HOST_ASPECTS, Handle, MemoryImpl, PlatformInfo, Property, QueueImpl, TargetInfo,
    Toolchain, lock,
};
use sycl_core::{Architecture, Aspect, DeviceType, Errc, Error, Placement, Platform, Result};

#[cfg(unix)]
use crate::compiler::COMPILER;
use crate::fault::PanicPage;
use crate::group::{LOCAL_MEM_SIZE, MAX_GROUP_SIZE};
use crate::kernel::NativeKernel;
use crate::memory::HostMemory;
use crate::queue::HostQueue;
use crate::stacks::THREAD_STACK_SIZE;
use crate::strand::Strand;
use crate::{BACKEND, machine};

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The one platform, whose one device is this machine's processor.
pub fn platforms() -> Result<Vec<Platform>> {
    static PLATFORM: OnceLock<Platform> = OnceLock::new();
    let platform = PLATFORM.get_or_init(|| {
        let info = PlatformInfo {
            backend: BACKEND,
            handle: 0,
            name: "Native CPU".into(),
            vendor: "sycl".into(),
            version: VERSION.into(),
        };
        // SAFETY: the objects are this backend's own.
        unsafe { Platform::from_hal(info, vec![(describe(), Box::new(Cpu))]) }
    });
    Ok(vec![platform.clone()])
}

fn thread_count() -> usize {
    let asked = env::var("RAYON_NUM_THREADS").ok().and_then(|count| count.trim().parse().ok());
    let available = || thread::available_parallelism().map_or(1, usize::from);
    asked.filter(|&count| count > 0).unwrap_or_else(available)
}

fn describe() -> DeviceInfo {
    let memory = machine::total_memory().unwrap_or(isize::MAX as u64);
    DeviceInfo {
        handle: 0,
        device_type: DeviceType::Cpu,
        architecture: Architecture::of_host(),
        name: machine::processor().unwrap_or_else(|| "Host CPU".into()),
        vendor: machine::vendor().unwrap_or_else(|| "unknown".into()),
        version: env::consts::ARCH.into(),
        driver_version: VERSION.into(),
        uuid: None,
        pci_address: None,
        max_compute_units: u32::try_from(thread_count()).unwrap_or(u32::MAX),
        max_work_group_size: MAX_GROUP_SIZE,
        sub_group_sizes: vec![1],
        global_mem_size: memory,
        local_mem_size: LOCAL_MEM_SIZE,
        max_mem_alloc_size: memory,
        aspects: HOST_ASPECTS.into_iter().filter(|&aspect| aspect != Aspect::Cpu).collect(),
    }
}

/// The worker threads, which start with the first context. They are not rayon's global pool, so a
/// user who waits for a queue on that pool's threads cannot starve the kernels.
fn pool() -> Result<&'static ThreadPool> {
    static POOL: Mutex<Option<&'static ThreadPool>> = Mutex::new(None);
    let mut pool = lock(&POOL);
    if let Some(pool) = *pool {
        return Ok(pool);
    }
    let started = ThreadPoolBuilder::new()
        .num_threads(thread_count())
        .stack_size(THREAD_STACK_SIZE)
        .thread_name(|index| format!("sycl-cpu-{index}"))
        .build()
        .map_err(|error| {
            let message = format!(
                "cannot start the worker threads: {error}. Set RAYON_NUM_THREADS to a smaller \
                 number."
            );
            Error::of(BACKEND, Errc::Runtime, message)
        })?;
    Ok(pool.insert(Box::leak(Box::new(started))))
}

struct Cpu;

impl DeviceImpl for Cpu {
    fn target(&self) -> TargetInfo {
        #[cfg(target_arch = "x86_64")]
        let has_f16c = is_x86_feature_detected!("f16c");
        #[cfg(not(target_arch = "x86_64"))]
        let has_f16c = false;
        let group_loops = Some(GroupLoops {
            max_group_size: MAX_GROUP_SIZE,
            max_stack_bytes: 16 << 20,
            has_f16c,
        });
        TargetInfo {
            has_sub_groups: false,
            is_cpu: true,
            group_loops,
            ..TargetInfo::new(Dialect::Host)
        }
    }

    fn create_context(&self) -> Result<Box<dyn ContextImpl>> {
        Ok(Box::new(HostContext(pool()?)))
    }

    fn free_memory(&self) -> Option<u64> {
        machine::available_memory()
    }

    fn property(&self, property: Property) -> Option<u64> {
        crate::properties::property(property)
    }

    #[cfg(unix)]
    fn work_groups(&self) -> Option<String> {
        Some(match COMPILER.as_ref().map(|compiler| compiler.check()) {
            Ok(Ok(command)) => format!("loops, compiled by `{command}`"),
            Ok(Err(error)) => format!("fibers: {error}"),
            Err(why) => format!("fibers: {why}"),
        })
    }
}

struct HostContext(&'static ThreadPool);

impl ContextImpl for HostContext {
    fn handle(&self) -> Handle {
        std::ptr::from_ref(self).addr()
    }

    fn create_queue(&self, _: &BackendDevice, _: bool) -> Result<Arc<dyn QueueImpl>> {
        Ok(Arc::new(HostQueue(Strand::new(self.0))))
    }

    fn allocate(
        &self,
        _: &BackendDevice,
        bytes: usize,
        _: Placement,
    ) -> Result<Box<dyn MemoryImpl>> {
        Ok(Box::new(HostMemory::allocate(bytes)?))
    }

    fn wants_a_pool(&self) -> bool {
        false
    }

    fn toolchain(&self) -> Toolchain<'_> {
        #[cfg(unix)]
        let compiler = COMPILER.as_ref().ok().map(|compiler| compiler as _);
        #[cfg(not(unix))]
        let compiler = None;
        Toolchain::Host { wrap: NativeKernel::wrap, compiler }
    }

    unsafe fn load(&self, _: &BackendDevice, _: Code<'_>) -> Result<Box<dyn BundleImpl>> {
        let message = "cannot load the binary: this device runs only Rust. Write the kernel with \
                       `#[kernel]`, or use another device.";
        Err(Error::of(BACKEND, Errc::FeatureNotSupported, message))
    }

    fn create_fault_page(&self, _: &BackendDevice) -> Result<Box<dyn FaultPage>> {
        Ok(Box::new(PanicPage::default()))
    }
}
