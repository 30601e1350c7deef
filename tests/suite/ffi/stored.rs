//! Kernels that a process knows only from a bundle file, as libsycl_ffi does.

use sycl::prelude::*;
use sycl::untyped::{Argument, Given, Launchable, Part, StoredKernel, TypeCode};
use sycl::{BundleBuilder, CodeOrigin, KernelId, Target};

use crate::harness::{Outcome, expect_error, in_child, need};

tests! {
    on_each_device: a_stored_kernel_gets_the_image_for_its_device_and_reports_faults;
}

#[kernel]
fn answer(indices: &u32, from: &[u32], to: &mut u32) {
    *to = from[*indices as usize] + if sycl::this_device_has(Aspect::Gpu) { 100 } else { 200 };
    *to += u32::from(sycl::this_architecture().is_at_least(Architecture::NVIDIA_GPU_SM_80));
}

#[kernel(device_has(Emulated))]
fn picky() {}

/// Gives the kernel the two words of each buffer that start at `offset`.
pub fn launch(
    queue: &Queue,
    kernel: KernelId,
    buffers: &[&Buffer<u8>],
    offset: usize,
) -> sycl::Result<()> {
    launch_as("u32", queue, kernel, buffers, offset)
}

fn launch_as(
    number: &str,
    queue: &Queue,
    kernel: KernelId,
    buffers: &[&Buffer<u8>],
    offset: usize,
) -> sycl::Result<()> {
    let element_type = TypeCode::of_number(number).unwrap();
    let arguments = buffers.iter().map(|buffer| {
        let given = Given::Buffer(Part::new(buffer, 4 * offset, 8)?);
        Ok(Argument {
            given,
            len: 2,
            element_size: 4,
            element_type,
            is_read_only: false,
            overwrites: false,
        })
    });
    // SAFETY: no other thread has the buffers.
    unsafe { queue.launch_untyped(&Launchable::Rust(kernel), (&[2], None), arguments)?.wait() }
}

fn a_stored_kernel_gets_the_image_for_its_device_and_reports_faults(queue: &Queue) -> Outcome {
    let device = queue.device();
    need(device.backend() != Backend::ExtOneapiHip, "a device that takes PTX or SPIR-V")?;
    let body = || {
        let target = if device.backend() == Backend::ExtOneapiCuda {
            Target::NVPTX64
        } else {
            Target::SPIR64
        };
        // SAFETY: the builder wrote it.
        unsafe {
            BundleBuilder::new().kernels([answer::ID, picky::ID]).target(target).build()?.install()
        };
        // A later file for other hardware hides nothing.
        let mut other = sycl::__image::Writer::default();
        StoredKernel::all().for_each(|it| other.kernel(it.description));
        // SAFETY: it has no image.
        unsafe { other.finish()?.install() };
        let stored = StoredKernel::all().map(StoredKernel::id).collect::<sycl::Result<Vec<_>>>()?;
        assert_eq!(stored[0].info().instance(), answer::INFO.instance());
        assert_eq!(StoredKernel::all().next().unwrap().id()?, stored[0]);

        let words = |words: [u32; 4]| Buffer::<u8>::from_slice(queue, bytemuck::cast_slice(&words));
        let (indices, from, to) = (words([1, 0, 1, 2])?, words([10, 20, 30, 40])?, words([0; 4])?);
        for kernel in [stored[0], answer::ID] {
            let mistyped = launch_as("f32", queue, kernel, &[&indices, &from, &to], 1);
            expect_error(mistyped, Errc::KernelArgument, &["`indices` takes `u32`", "given `f32`"]);
        }
        let launched = launch(queue, stored[0], &[&indices, &from, &to], 1);
        if queue.kernel_device_info(answer::ID)?.origin() != CodeOrigin::Image(target) {
            expect_error(
                launched,
                Errc::KernelNotSupported,
                &["`answer`", "spir64 is for ", "export_kernels!"],
            );
            return Ok(());
        }
        let is_recent = device.architecture().is_at_least(Architecture::NVIDIA_GPU_SM_80);
        let added = if device.has(Aspect::Gpu) { 100 } else { 200 } + u32::from(is_recent);
        launched?;
        assert_eq!(to.cast::<u32>()?.to_vec()?, [0, 20 + added, 30 + added, 0]);
        let place = format!("{}:{}", file!(), answer::INFO.line() + 1);
        expect_error(
            launch(queue, stored[0], &[&indices, &from, &to], 2),
            Errc::Kernel,
            &[&place, "index"],
        );
        expect_error(
            launch(queue, stored[1], &[], 0),
            Errc::KernelNotSupported,
            &["needs the aspect `emulated`"],
        );
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}
