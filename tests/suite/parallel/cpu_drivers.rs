//! Shapes of code that CPU drivers mishandle, unless they are given others.

use sycl::prelude::*;
use sycl::{BundleBuilder, CodeOrigin, KernelDescription, Target, local};
use sycl_core::__image::Writer;
use sycl_core::hal::{Dialect, TargetInfo};

use super::marked;
use crate::harness::{Outcome, expect_error, in_child, need, testbed};
use crate::images::{compiled, install};
use crate::kernels::{delay, increment};
use crate::runtime::takes_threads;

tests! {
    once: an_ordinary_kernel_is_the_same_for_a_cpu;
    on_each_device:
        a_uniform_index_stays_inside_a_private_array,
        a_uniform_index_that_fails_its_check_is_not_loaded_from,
        sub_groups_keep_their_size_in_nested_loops,
        a_fault_before_a_branch_with_barriers_is_reported,
        groups_of_odd_sizes_are_vectorised_to_their_ends,
        a_function_of_an_extreme_constant_is_right,
        a_value_that_was_loaded_before_a_barrier_is_kept;
    on_each_device(|device| takes_threads(device) && device.backend() == Backend::OpenCl):
        launches_of_one_kernel_with_growing_ranges_may_overlap;
    on_each_device(|device| device.platform().name() == "Intel(R) OpenCL"):
        spirv_images_have_the_code_for_a_cpu,
        machine_code_is_made_from_the_code_for_a_cpu,
        an_image_that_loses_its_sub_groups_gives_way_to_the_compiler;
}

fn spirv_target(has_sub_groups: bool, is_cpu: bool) -> TargetInfo {
    TargetInfo { has_sub_groups, is_cpu, ..TargetInfo::new(Dialect::Spirv) }
}

fn an_ordinary_kernel_is_the_same_for_a_cpu() -> Outcome {
    for sub_groups in [false, true] {
        let [gpu, cpu] = [false, true]
            .map(|is_cpu| compiled(increment::ID, spirv_target(sub_groups, is_cpu)).code);
        assert!(gpu == cpu);
    }
    Ok(())
}

/// The stand-in gives a GPU's code to Intel's CPU driver.
fn need_a_real_driver(queue: &Queue) -> Outcome {
    let is_stand_in = queue.device().name().to_lowercase().contains("stand-in");
    need(!is_stand_in, "a driver that is no stand-in")
}

#[kernel]
#[allow(clippy::manual_is_multiple_of)]
fn pick(item: Item<1>, x: &[u32], places: &[u32], out: &mut u32) {
    let mut own = [0_u32; 16];
    for offset in 0..16 {
        own[offset] = x[item.linear_id() + offset];
    }
    own.swap(places[1] as usize, places[5] as usize);
    *out = own[places[3] as usize];
    let far = places[0] as usize;
    if *out % 2 == 0 && far < own.len() {
        *out = own[far];
    }
}

fn a_uniform_index_that_fails_its_check_is_not_loaded_from(queue: &Queue) -> Outcome {
    #[kernel]
    fn load_at(table: &[u32], at: usize, out: &mut u32) {
        *out = table[at];
    }
    for (len, at) in [(4, 1 << 40), (0, 0)] {
        let (table, mut out) = (Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, 4)?);
        queue.parallel_for(4, load_at::bind(&table, at, &mut out))?;
        expect_error(queue.wait(), Errc::Kernel, &["`load_at`", "index"]);
    }
    Ok(())
}

fn a_uniform_index_stays_inside_a_private_array(queue: &Queue) -> Outcome {
    need_a_real_driver(queue)?;
    let x = Buffer::from_slice(queue, &Vec::from_iter(0..1100))?;
    let places = Buffer::from_slice(queue, &[u32::MAX, 1, 2, 3, 4, 5])?;
    for len in [1024, 1000, 100] {
        let mut out = Buffer::zeroed(queue, len)?;
        queue.parallel_for(len, pick::bind(&x, &places, &mut out))?;
        assert_eq!(out.to_vec()?, Vec::from_iter(3..len as u32 + 3));
    }
    let places = Buffer::from_slice(queue, &[0, 1, 2, u32::MAX, 4, 5])?;
    queue.parallel_for(100, pick::bind(&x, &places, &mut Buffer::zeroed(queue, 100)?))?;
    expect_error(queue.wait(), Errc::Kernel, &["`pick`", "index"]);
    Ok(())
}

/// Intel's compiler can run a vector too many of a loop over part of a group, and can crash on a loop that divides.
fn groups_of_odd_sizes_are_vectorised_to_their_ends(queue: &Queue) -> Outcome {
    #[kernel]
    fn divide(item: NdItem<1>, bound: usize, x: &mut u32, tile: Local<u32>) {
        let own = item.local_linear_id();
        let third = *x / 3;
        tile.set(own, 1000 / (*x | 1));
        item.barrier();
        *x = if own < bound { third + tile.get(own) } else { third };
    }
    need(!queue.device().has(Aspect::Emulated), "a driver that is no simulator")?;
    for size in [36, 37] {
        let len = 128 * size;
        for bound in [0, 16, 17, 32] {
            let mut x = Buffer::from_slice(queue, &Vec::from_iter(0..len as u32))?;
            queue
                .parallel_for(NdRange::new(len, size), divide::bind(bound, &mut x, local(size)))?;
            let right =
                |x: usize| (x / 3 + if x % size < bound { 1000 / (x | 1) } else { 0 }) as u32;
            assert!(x.to_vec()?.into_iter().eq((0..len).map(right)), "{bound} of {size}");
        }
    }
    Ok(())
}

/// Which work-items of the sub-group have the same digit. Its arithmetic wraps in every profile.
#[kernel(reqd_sub_group_size(32))]
fn peers(item: NdItem<1>, digits: &[u32], out: &mut u32) {
    let warp = item.sub_group();
    let (first, lane) = (warp.id().wrapping_mul(128), warp.local_id());
    for round in 0..4_usize {
        let digit = digits[first.wrapping_add(round.wrapping_mul(32)).wrapping_add(lane) % 1024];
        let mut same = u32::MAX;
        // The bound is 8 for both digits, but is not proved to be the same in the whole sub-group.
        for bit in 0..(digit | 1).wrapping_add(1) {
            let own = digit.wrapping_shr(bit) & 1;
            let ballot = warp.reduce(own.wrapping_shl(lane as u32), BitOr);
            same &= if own == 1 { ballot } else { !ballot };
        }
        *out = same;
    }
}

fn sub_groups_keep_their_size_in_nested_loops(queue: &Queue) -> Outcome {
    need_a_real_driver(queue)?;
    need(queue.device().sub_group_sizes().contains(&32), "sub-groups of 32")?;
    let digits = Buffer::from_slice(queue, &[6, 7].repeat(512))?;
    let mut out = Buffer::zeroed(queue, 256)?;
    queue.parallel_for(NdRange::new(256, 256), peers::bind(&digits, &mut out))?;
    assert_eq!(out.to_vec()?, [0x5555_5555, 0xAAAA_AAAA].repeat(128));
    Ok(())
}

fn images_serve(queue: &Queue, target: Target) -> Outcome {
    let body = || {
        let kernels = [pick::ID, peers::ID];
        install(BundleBuilder::new().kernels(kernels).targets([target]).build()?);
        a_uniform_index_stays_inside_a_private_array(queue)?;
        sub_groups_keep_their_size_in_nested_loops(queue)?;
        for kernel in kernels {
            assert_eq!(queue.kernel_device_info(kernel)?.origin(), CodeOrigin::Image(target));
        }
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

fn spirv_images_have_the_code_for_a_cpu(queue: &Queue) -> Outcome {
    images_serve(queue, Target::SPIR64)
}

fn machine_code_is_made_from_the_code_for_a_cpu(queue: &Queue) -> Outcome {
    testbed("SYCL_OPENCL_AOT")?;
    images_serve(queue, Target::SPIR64_X86_64)
}

/// The image has a GPU's code, which the driver cannot vectorise.
fn an_image_that_loses_its_sub_groups_gives_way_to_the_compiler(queue: &Queue) -> Outcome {
    let body = || {
        let (mut file, description) = (Writer::default(), KernelDescription::of(peers::ID.info()));
        let [gpu, cpu] =
            [false, true].map(|is_cpu| compiled(peers::ID, spirv_target(true, is_cpu)));
        file.kernel(&description);
        file.image(description.symbol(), Target::SPIR64, cpu.fingerprint(), &gpu.code);
        install(file.finish()?);
        sub_groups_keep_their_size_in_nested_loops(queue)?;
        assert_eq!(queue.kernel_device_info(peers::ID)?.origin(), CodeOrigin::OnlineCompiler);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

#[kernel]
fn rotate_if(item: NdItem<1>, rotates: &[u32], victim: usize, tile: Local<u32>, out: &mut u32) {
    let own = item.local_linear_id();
    let mut value = own as u32;
    assert!(item.global_linear_id() != victim); // The victim.
    if rotates[0] == 1 {
        tile.set(own, value);
        item.barrier();
        value = tile.get((own + 1) % tile.len());
        item.barrier();
    } else if own < rotates[1] as usize {
        value += rotates[own];
    }
    *out = value + item.group().reduce(rotates[1], BitOr);
}

fn a_fault_before_a_branch_with_barriers_is_reported(queue: &Queue) -> Outcome {
    let (range, mut out) = (NdRange::new(10, 5), Buffer::zeroed(queue, 10)?);
    for (rotates, right) in [(0, [2, 5, 4, 5, 6]), (1, [3, 4, 5, 6, 2])] {
        let rotates = Buffer::from_slice(queue, &[rotates, 2])?;
        queue.parallel_for(range, rotate_if::bind(&rotates, 10, local(5), &mut out))?;
        assert_eq!(out.to_vec()?, right.repeat(2));
        for victim in [0, 9] {
            queue.parallel_for(range, rotate_if::bind(&rotates, victim, local(5), &mut out))?;
            expect_error(queue.wait(), Errc::Kernel, &[&marked!("The victim.")]);
        }
    }
    Ok(())
}

#[kernel]
fn overwrite_neighbour(item: NdItem<1>, tile: Local<u32>, out: &mut [u32; 2]) {
    let own = item.local_linear_id();
    tile.set(own, own as u32);
    item.barrier();
    let before = tile.get(own ^ 1);
    item.barrier();
    tile.set(own, 9);
    item.barrier();
    *out = [before, tile.get(own ^ 1)];
}

fn a_value_that_was_loaded_before_a_barrier_is_kept(queue: &Queue) -> Outcome {
    let mut out = Buffer::zeroed(queue, 4)?;
    queue.parallel_for(NdRange::new(4, 4), overwrite_neighbour::bind(local(4), &mut out))?;
    assert_eq!(out.to_vec()?, [[1, 9], [0, 9], [3, 9], [2, 9]]);
    Ok(())
}

fn a_function_of_an_extreme_constant_is_right(queue: &Queue) -> Outcome {
    /// Only the driver's optimiser finds that the sums are constants.
    #[kernel]
    fn of_extremes(holds: &mut [u8; 3]) {
        let [nan, huge] = [f32::NAN, f32::MAX].map(|it| [it, 0.0].iter().sum::<f32>());
        *holds = [nan.floor().is_nan(), nan.exp().is_nan(), huge.round_ties_even() == huge]
            .map(u8::from);
    }
    let mut holds = Buffer::zeroed(queue, 1)?;
    queue.single_task(of_extremes::bind(&mut holds))?;
    assert_eq!(holds.to_vec()?, [[1; 3]]);
    Ok(())
}

/// Each launch is wider than any before it, and is submitted while the last one runs on another queue.
fn launches_of_one_kernel_with_growing_ranges_may_overlap(queue: &Queue) -> Outcome {
    let body = || {
        let (device, rounds) = (queue.device(), 20 * delay(queue));
        let of_another_context = Queue::builder(device).context(&Context::new(device)?).build()?;
        for (other, first_len) in [(Queue::new(device)?, 1), (of_another_context, 3)] {
            let queues = [queue, &other];
            queues.iter().try_for_each(|it| it.prepare(slow_copy_in_groups::ID))?;
            let ones = queues.map(|it| Buffer::filled(it, 4, 1).unwrap());
            let mut copies =
                [0, 1].map(|turn| Buffer::zeroed(queues[turn], first_len + turn).unwrap());
            for (turn, copy) in copies.iter_mut().enumerate() {
                let range = NdRange::new(copy.len(), 1);
                queues[turn]
                    .parallel_for(range, slow_copy_in_groups::bind(rounds, &ones[turn], copy))?;
            }
            for copy in copies {
                assert_eq!(copy.to_vec()?, vec![1; copy.len()]);
            }
        }
        Ok(())
    };
    assert_eq!(in_child(|child| child, body)?.stderr, "");
    Ok(())
}

#[kernel]
fn slow_copy_in_groups(item: NdItem<1>, rounds: u32, from: &[u32], to: &mut u32) {
    let noise = (0..rounds).fold(1_u32, |noise, _| (noise ^ noise >> 17).wrapping_mul(0x9e37_79b9));
    *to = from[if noise == 0 { 0 } else { item.global_linear_id() }];
}
