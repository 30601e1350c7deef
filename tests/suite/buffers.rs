//! Creating, filling, copying, reading and writing buffers.

use std::fmt::Debug;

use sycl::Pod;
use sycl::prelude::*;

use crate::harness::{Outcome, count_in, expect_error, need};
use crate::kernels::{add, increment};
use crate::runtime::native_queue;

tests! {
    on_each_device:
        data_survives_the_trip_to_the_device_and_back,
        a_new_buffer_is_zero_even_where_old_data_was,
        an_element_of_any_size_fills_a_buffer,
        empty_buffers_and_empty_elements_work,
        a_wrong_length_is_refused_with_both_lengths,
        an_allocation_that_cannot_fit_is_an_error,
        a_buffer_outlives_its_queue_and_context_handles,
        a_buffer_over_4_gib_is_right_on_both_sides_of_each_boundary,
        a_fill_a_copy_and_a_read_of_over_4_gib_reach_their_ends;
}

fn data_survives_the_trip_to_the_device_and_back(queue: &Queue) -> Outcome {
    for len in [1, 255, 300_001] {
        let first: Vec<u64> = (0..len).map(|i| i * 0x0101_0101_0101).collect();
        let second: Vec<u64> = first.iter().map(|x| !x).collect();
        let mut buffer = Buffer::from_slice(queue, &first)?;
        let mut copy = Buffer::zeroed(queue, buffer.len())?;
        queue.copy(&buffer, &mut copy)?;
        buffer.copy_from_slice(&second)?;
        assert_eq!(copy.to_vec()?, first);
        let mut read = vec![0; buffer.len()];
        buffer.copy_to_slice(&mut read)?;
        assert_eq!(read, second);
    }
    Ok(())
}

fn a_new_buffer_is_zero_even_where_old_data_was(queue: &Queue) -> Outcome {
    drop(Buffer::from_slice(queue, &[0xFF_u8; 1001])?);
    assert_eq!(Buffer::<u8>::zeroed(queue, 1001)?.to_vec()?, [0; 1001]);
    Ok(())
}

fn an_element_of_any_size_fills_a_buffer(queue: &Queue) -> Outcome {
    fn fill<T: Pod + PartialEq + Debug>(queue: &Queue, value: T) -> Outcome {
        for len in [1, 2, 1000, (1 << 20) / size_of::<T>() + 3] {
            let filled = Buffer::filled(queue, len, value)?.to_vec()?;
            assert!(filled == vec![value; len], "{len} of {value:?}");
        }
        Ok(())
    }
    fill(queue, 7_u8)?;
    fill(queue, -2_i16)?;
    fill(queue, [1_u8, 2, 3])?;
    fill(queue, 1.5_f32)?;
    fill(queue, 0x0102_0304_0506_0708_u64)?;
    fill(queue, [1.0_f32, 2.0, 3.0])?;
    fill(queue, [1.0_f64, 2.0, 3.0])?;
    fill(queue, std::array::from_fn::<u32, 64, _>(|i| i as u32))
}

fn empty_buffers_and_empty_elements_work(queue: &Queue) -> Outcome {
    let (from, mut to) = (Buffer::<u32>::from_slice(queue, &[])?, Buffer::zeroed(queue, 0)?);
    queue.fill(&mut to, 1)?;
    queue.copy(&from, &mut to)?.wait()?;
    assert!(to.is_empty() && to.to_vec()?.is_empty());
    assert_eq!(Buffer::filled(queue, 3, ())?.to_vec()?, [(); 3]);
    Ok(())
}

fn a_wrong_length_is_refused_with_both_lengths(queue: &Queue) -> Outcome {
    let (three, mut five) = (Buffer::filled(queue, 3, 1)?, Buffer::filled(queue, 5, 2)?);
    expect_error(queue.copy(&three, &mut five), Errc::Invalid, &["3 elements", "one of 5"]);
    expect_error(five.copy_from_slice(&[0; 4]), Errc::Invalid, &["5 elements", "slice of 4"]);
    expect_error(five.copy_to_slice(&mut [0; 6]), Errc::Invalid, &["5 elements", "slice of 6"]);
    let words = ["kernel `add`", "`a` has 3 elements", "5 work-items"];
    let launched = queue.parallel_for(5, add::bind(&three, &three, &mut five));
    expect_error(launched, Errc::KernelArgument, &words);
    let launched = queue.parallel_for(4, increment::bind(&mut five));
    expect_error(launched, Errc::KernelArgument, &["`x` has 5 elements", "4 work-items"]);
    assert_eq!(five.to_vec()?, [2; 5]);
    Ok(())
}

fn an_allocation_that_cannot_fit_is_an_error(queue: &Queue) -> Outcome {
    let limit = queue.device().max_mem_alloc_size() as usize;
    for len in [limit / 4 + 1, usize::MAX / 4 + 1, usize::MAX] {
        let words = [&len.to_string(), &limit.to_string(), queue.device().name()];
        expect_error(Buffer::<u32>::zeroed(queue, len), Errc::MemoryAllocation, &words);
    }
    if queue.backend() == Backend::ExtOneapiCuda {
        // The limit is all the memory, of which the context has taken some.
        let words = ["CUDA_ERROR_OUT_OF_MEMORY", &limit.to_string()];
        expect_error(Buffer::<u8>::zeroed(queue, limit), Errc::MemoryAllocation, &words);
    }
    assert_eq!(Buffer::filled(queue, 2, 9_u32)?.to_vec()?, [9, 9]);
    Ok(())
}

fn a_buffer_outlives_its_queue_and_context_handles(queue: &Queue) -> Outcome {
    let (buffer, event) = {
        let queue = Queue::with_context(&Context::new(queue.device())?, queue.device())?;
        let mut buffer = Buffer::filled(&queue, 3, 1)?;
        let event = queue.parallel_for(3, increment::bind(&mut buffer))?;
        (buffer, event)
    };
    event.wait()?;
    assert_eq!(buffer.to_vec()?, [2; 3]);
    Ok(())
}

#[kernel]
fn stamp(item: Item<1>, out: &mut u8) {
    *out = (item.linear_id() % 251) as u8;
}

#[kernel]
fn pick(bytes: &[u8], index: &usize, out: &mut u8) {
    *out = bytes[*index];
}

/// Touching 4 GiB of the host's memory takes too long to do it on every CPU's driver in each run. So in a
/// debug build it takes `SYCL_TEST_LARGE=1`, with which CI runs these tests alone.
fn need_fast_memory(queue: &Queue) -> Outcome {
    let device = queue.device();
    let is_asked_for = device.has(Aspect::Offload) && count_in("SYCL_TEST_LARGE", 0) == 1;
    let is_fast = device.has(Aspect::Gpu) || !cfg!(debug_assertions) || is_asked_for;
    need(is_fast && !device.has(Aspect::Emulated), "a GPU, a release build, or SYCL_TEST_LARGE=1")
}

fn a_buffer_over_4_gib_is_right_on_both_sides_of_each_boundary(queue: &Queue) -> Outcome {
    let run = |len: usize, probes: &[usize]| -> Outcome {
        let mut large = Buffer::zeroed(queue, len)?;
        queue.parallel_for(len, stamp::bind(&mut large))?;
        let (indices, mut out) = (Buffer::from_slice(queue, probes)?, Buffer::zeroed(queue, 5)?);
        queue.parallel_for(5, pick::bind(&large, &indices, &mut out))?;
        assert_eq!(out.to_vec()?, Vec::from_iter(probes.iter().map(|index| (index % 251) as u8)));
        Ok(())
    };
    run(1000, &[0, 250, 251, 252, 999])?;
    let len = (1 << 32) + 1000;
    need(queue.device().max_mem_alloc_size() >= len as u64, "room for 4 GiB in one buffer")?;
    need_fast_memory(queue)?;
    run(len, &[(1 << 31) - 1, 1 << 31, (1 << 32) - 1, 1 << 32, len - 1])
}

fn a_fill_a_copy_and_a_read_of_over_4_gib_reach_their_ends(queue: &Queue) -> Outcome {
    const BOUNDARY: usize = 1 << 32;
    let (device, len) = (queue.device(), BOUNDARY + 1000);
    let free = |queue: &Queue| queue.device().free_memory().unwrap_or(u64::MAX);
    let room = free(queue).min(free(&native_queue()?)).min(device.global_mem_size());
    let has_room = device.max_mem_alloc_size() >= len as u64 && room > 5 * len as u64 / 2;
    need(has_room, "room for 4 GiB twice")?;
    need_fast_memory(queue)?;

    let (mut from, mut to) = (Buffer::filled(queue, len, 7_u8)?, Buffer::for_output(queue, len)?);
    from.slice_mut(BOUNDARY - 2..BOUNDARY + 2)?.copy_from_slice(&[1, 2, 3, 4])?;
    queue.fill(&mut from.slice_mut(BOUNDARY + 3..BOUNDARY + 4)?, 5)?;
    queue.copy(&from, &mut to)?.wait()?;
    drop(from);
    queue.context().trim_memory();
    let around = [7, 1, 2, 3, 4, 7, 5, 7];
    assert_eq!(to.slice(BOUNDARY - 3..BOUNDARY + 5)?.to_vec()?, around);
    let all = to.read()?;
    assert_eq!(all[BOUNDARY - 3..BOUNDARY + 5], around);
    assert_eq!([&all[..8], &all[1 << 31..][..8], &all[len - 8..]], [[7; 8]; 3]);
    Ok(())
}
