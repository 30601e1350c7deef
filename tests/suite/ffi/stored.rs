//! Kernels that a process knows only from a bundle file, as libsycl_ffi does.

use sycl::prelude::*;
use sycl::untyped::{Argument, Given, Launchable, Layout, Origin, Part, StoredKernel, TypeCode};
use sycl::{BundleBuilder, CodeOrigin, KernelId, Target};

use crate::harness::{Outcome, expect_error, in_child, need};

tests! {
    on_each_device:
        a_stored_kernel_gets_the_image_for_its_device_and_reports_faults,
        a_stored_kernel_takes_views;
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

/// Each view is of `u32`s in a buffer, and starts at the given element.
pub fn launch_on_views(
    queue: &Queue,
    kernel: KernelId,
    range: &[usize],
    views: &[(&Buffer<u8>, usize, Layout)],
) -> sycl::Result<()> {
    let arguments = views.iter().map(|(buffer, first, layout)| {
        Ok(Argument {
            given: Given::View(Origin::Buffer(buffer, *first), layout),
            len: 0,
            element_size: 4,
            element_type: TypeCode::UNKNOWN,
            is_read_only: false,
            overwrites: false,
        })
    });
    // SAFETY: no other thread has the buffers.
    unsafe { queue.launch_untyped(&Launchable::Rust(kernel), (range, None), arguments)?.wait() }
}

#[kernel]
fn pick(item: Item<2>, from: NdSlice<u32, 3>, to: &mut u32) {
    let [i, j] = item.id();
    *to = from[[0, i, j]];
}

fn a_stored_kernel_takes_views(queue: &Queue) -> Outcome {
    need(
        super::released::takes_its_images(queue.device()),
        "a driver that takes SPIR-V, or the PTX of CUDA 13",
    )?;
    let body = || {
        let target = if queue.backend() == Backend::ExtOneapiCuda {
            Target::NVPTX64
        } else {
            Target::SPIR64
        };
        // SAFETY: the builder wrote it.
        unsafe { BundleBuilder::new().kernel(pick::ID).target(target).build()?.install() };
        let stored = StoredKernel::all().next().unwrap();
        assert_eq!(stored.description.signature(), "Item<2>, nd_slice<3> u32, element_mut u32");
        let from = Buffer::<u8>::from_slice(queue, bytemuck::cast_slice(&[1_u32, 2, 3, 4]))?;
        // These take the plain variant, the pitched one and the strided one.
        for (strides, pitch, expected) in [
            ([0, 2, 1], 2, [1, 2, 3, 4, 0]),
            ([0, 2, 1], 3, [1, 2, 0, 3, 4]),
            ([0, 1, 2], 3, [1, 3, 0, 2, 4]),
        ] {
            let to = Buffer::zeroed(queue, 20)?;
            let views = [
                (&from, 0, Layout::new(&[1, 2, 2], &strides)),
                (&to, 0, Layout::new(&[2, 2], &[pitch, 1])),
            ];
            launch_on_views(queue, stored.id()?, &[2, 2], &views)?;
            assert_eq!(to.cast::<u32>()?.to_vec()?, expected);
        }
        Ok(())
    };
    in_child(|child| child, body).map(drop)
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
