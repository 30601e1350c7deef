//! Platforms, devices and contexts.

use std::collections::HashSet;

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error};

tests! {
    once:
        backends_print_under_their_sycl_names,
        every_object_is_send_and_sync,
        the_native_cpu_is_always_listed_last,
        the_default_device_is_a_gpu_or_else_an_opencl_cpu_or_else_the_native_cpu;
    on_each_device:
        a_device_describes_itself,
        clones_are_equal_and_new_objects_are_not,
        a_queue_needs_a_device_of_its_context;
}

fn backends_print_under_their_sycl_names() -> Outcome {
    for (backend, name) in [
        (Backend::OpenCl, "opencl"),
        (Backend::ExtOneapiCuda, "ext_oneapi_cuda"),
        (Backend::ExtOneapiHip, "ext_oneapi_hip"),
        (Backend::ExtOneapiLevelZero, "ext_oneapi_level_zero"),
        (Backend::ExtOneapiNativeCpu, "ext_oneapi_native_cpu"),
    ] {
        assert_eq!(backend.to_string(), name);
    }
    Ok(())
}

fn every_object_is_send_and_sync() -> Outcome {
    let queue = Queue::new(&sycl::default_device()?)?;
    let (buffer, event) = (Buffer::from_slice(&queue, &[7_u8])?, queue.marker()?);
    let error = sycl::Error::new(Errc::Invalid, "");
    let objects = (queue.device().platform().clone(), queue.context().clone(), queue, event, error);
    let shared = std::sync::Arc::new((buffer, objects));
    assert_eq!(std::thread::spawn(move || shared.0.to_vec()).join().unwrap()?, [7]);
    Ok(())
}

fn the_native_cpu_is_always_listed_last() -> Outcome {
    let devices = sycl::devices()?;
    let cpu = devices.last().unwrap();
    assert_eq!(cpu.backend(), Backend::ExtOneapiNativeCpu);
    assert!(cpu.has(Aspect::Native) && cpu.has(Aspect::Cpu) && cpu.has(Aspect::HostDebuggable));
    assert_eq!(sycl::devices()?, devices);
    Ok(())
}

fn the_default_device_is_a_gpu_or_else_an_opencl_cpu_or_else_the_native_cpu() -> Outcome {
    let mut usable = sycl::devices()?;
    usable.retain(|device| device.check_compiler().is_ok());
    let first = |aspect| usable.iter().find(|device| device.has(aspect));
    assert_eq!(Some(&sycl::default_device()?), first(Aspect::Gpu).or(first(Aspect::Cpu)));
    Ok(())
}

fn a_device_describes_itself(queue: &Queue) -> Outcome {
    let device = queue.device();
    for text in [device.name(), device.vendor(), device.version(), device.driver_version()] {
        assert!(!text.is_empty() && text == text.trim() && !text.contains('\0'), "{text:?}");
    }
    assert!(device.max_compute_units() > 0 && device.max_work_group_size() > 0);
    assert!(device.max_mem_alloc_size() >= 1 << 20 && device.global_mem_size() >= 1 << 20);
    assert_ne!(device.has(Aspect::Native), device.has(Aspect::Offload));
    assert_eq!(device.has(Aspect::Gpu), device.device_type() == DeviceType::Gpu);
    assert!(device.aspects().into_iter().all(|aspect| device.has(aspect)));
    assert!(device.platform().devices().contains(device));
    Ok(())
}

fn clones_are_equal_and_new_objects_are_not(queue: &Queue) -> Outcome {
    let (device, context) = (queue.device(), queue.context());
    let other = Queue::new(device)?;
    assert_eq!(HashSet::from([queue, &queue.clone(), &other]).len(), 2);
    assert_eq!(HashSet::from([context, other.context(), &Context::new(device)?]).len(), 2);
    let event = queue.marker()?;
    assert_eq!(HashSet::from([&event, &event.clone(), &queue.marker()?]).len(), 2);
    Ok(())
}

fn a_queue_needs_a_device_of_its_context(queue: &Queue) -> Outcome {
    for device in sycl::devices()? {
        let made = Queue::with_context(queue.context(), &device);
        if device == *queue.device() {
            assert_eq!(made?.context(), queue.context());
        } else if device.backend() == queue.backend() {
            expect_error(made, Errc::Invalid, &[device.name(), "not in this context"]);
        } else {
            expect_error(made, Errc::BackendMismatch, &[&device.backend().to_string()]);
        }
    }
    Ok(())
}
