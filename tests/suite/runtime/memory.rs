//! Placements, guards, and the ways to move elements.

use std::sync::Arc;

use sycl::prelude::*;

use super::awaiting::block_on;
use super::{hold, native_queue};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{beside, has_gates};
use crate::kernels::{add, delay, divide, increment, iota, slow_copy};

tests! {
    on_each_device:
        every_placement_takes_every_command,
        a_guard_waits_for_the_device_and_the_device_sees_its_writes,
        a_rectangle_is_copied_and_nothing_else,
        rectangles_of_one_buffer_are_copied,
        an_output_that_is_not_replaced_reads_as_zeros,
        memory_that_is_used_again_is_ordered_after_its_last_use;
    on_each_device(super::takes_threads):
        uploads_and_downloads_keep_the_queues_order,
        a_new_buffer_does_not_wait_for_a_dropped_ones_host_task,
        a_download_has_the_error_of_the_last_write;
    on_each_device(has_gates): no_fill_or_copy_waits_whatever_the_placements;
}

const PLACEMENTS: [Placement; 3] = [Placement::Device, Placement::Host, Placement::Shared];

fn every_placement_takes_every_command(queue: &Queue) -> Outcome {
    for (first, second) in PLACEMENTS.into_iter().flat_map(|a| PLACEMENTS.map(|b| (a, b))) {
        let mut a = Buffer::from_slice_in(queue, &[1, 2, 3, 4], first)?;
        let mut b = Buffer::zeroed_in(queue, 4, second)?;
        assert_eq!((a.placement(), b.to_vec()?), (first, vec![0; 4]));
        queue.parallel_for(4, increment::bind(&mut a))?;
        queue.copy(&a, &mut b)?;
        queue.fill(&mut b.slice_mut(3..)?, 9)?;
        queue.copy_2d(b.view(2, .., 1..)?, a.view_mut(2, .., ..1)?)?;
        assert_eq!(*a.read()?, [3, 3, 9, 5], "{first:?} and {second:?}");
    }
    Ok(())
}

fn a_guard_waits_for_the_device_and_the_device_sees_its_writes(queue: &Queue) -> Outcome {
    for placement in PLACEMENTS {
        let mut from = Buffer::from_slice_in(queue, &[3, 1, 2], placement)?;
        let mut to = Buffer::zeroed_in(queue, 3, placement)?;
        queue.parallel_for(3, slow_copy::bind(delay(queue), &from, &mut to))?;
        from.write()?.fill(10);
        assert_eq!(*to.read()?, [3, 1, 2]);
        let mut guard = to.write()?;
        guard.sort_unstable();
        guard.finish()?;
        let mut sum = Buffer::for_output(queue, 3)?;
        queue.parallel_for(3, add::bind(&from, &to, &mut sum))?;
        assert_eq!(sum.to_vec()?, [11, 12, 13]);
    }
    Ok(())
}

fn a_rectangle_is_copied_and_nothing_else(queue: &Queue) -> Outcome {
    let numbers = Vec::from_iter(0..7 * 9_u8);
    let from = Buffer::from_slice(queue, &numbers)?;
    let shapes = [(0, 3), (3, 0), (1, 4), (4, 1), (3, 5), (6, 5), (6, 3)];
    for (start, (rows, columns)) in (0..5).flat_map(|start| shapes.map(|shape| (start, shape))) {
        let mut expected = vec![99; start + 5 * 6];
        let mut to = Buffer::from_slice(queue, &expected)?;
        let source = from.view(7, 9 - rows.., 7 - columns..)?;
        queue.copy_2d(source, to.slice_mut(start..)?.view_mut(5, 6 - rows.., 5 - columns..)?)?;
        for back in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column))) {
            expected[start + 29 - 5 * back.0 - back.1] = numbers[62 - 7 * back.0 - back.1];
        }
        assert_eq!(to.to_vec()?, expected, "{rows} by {columns}, from {start}");
    }
    let mut other = Buffer::zeroed(queue, 4)?;
    let unequal = queue.copy_2d(from.view(7, ..2, ..2)?, other.view_mut(4, .., ..)?);
    expect_error(unequal, Errc::Invalid, &["[2, 2]", "[1, 4]"]);
    Ok(())
}

fn rectangles_of_one_buffer_are_copied(queue: &Queue) -> Outcome {
    let mut x = Buffer::from_slice(queue, &[1, 2, 3, 4, 0, 0, 0, 0, 0, 0])?;
    let (low, mut high) = x.split_at_mut(4)?;
    queue.copy_2d(low.view(2, .., ..)?, high.view_mut(3, .., 1..)?)?;
    assert_eq!(x.to_vec()?, [1, 2, 3, 4, 0, 1, 2, 0, 3, 4]);
    Ok(())
}

#[kernel]
fn set_even(item: Item<1>, out: &mut u32) {
    if item.linear_id().is_multiple_of(2) {
        *out = 5;
    }
}

fn an_output_that_is_not_replaced_reads_as_zeros(queue: &Queue) -> Outcome {
    let expect = |expected: [u32; 4], first_use: &dyn Fn(&mut Buffer<u32>) -> sycl::Result<()>| {
        // What this leaves in the pool must not show.
        Buffer::filled(queue, 4, 77_u32).and(queue.wait())?;
        let mut x = Buffer::for_output(queue, 4)?;
        first_use(&mut x).and_then(|()| x.to_vec()).map(|found| assert_eq!(found, expected))
    };
    expect([0; 4], &|_| Ok(()))?;
    expect([0, 1, 2, 3], &|x| queue.parallel_for(4, iota::bind(x)).map(drop))?;
    expect([1; 4], &|x| queue.parallel_for(4, increment::bind(x)).map(drop))?;
    expect([5, 0, 5, 0], &|x| queue.parallel_for(4, set_even::bind(x)).map(drop))?;
    expect([0, 0, 1, 0], &|x| {
        queue.parallel_for(2, iota::bind(&mut x.slice_mut(1..3)?)).map(drop)
    })?;
    expect([0, 0, 0, 8], &|x| x.slice_mut(3..)?.copy_from_slice(&[8]))?;
    expect([0; 4], &|x| {
        assert!(queue.parallel_for(5, iota::bind(x)).is_err());
        Ok(())
    })?;
    if super::takes_threads(queue.device()) {
        expect([1; 4], &|x| native_queue()?.parallel_for(4, increment::bind(x)).map(drop))?;
    }
    Ok(())
}

fn memory_that_is_used_again_is_ordered_after_its_last_use(queue: &Queue) -> Outcome {
    let (other, mut kept) = (Queue::new(queue.device())?, Buffer::zeroed(queue, 2)?);
    for next in [queue, &other] {
        for is_from_the_host in [false, true] {
            let dropped = Buffer::filled(queue, 2, 4)?;
            queue.parallel_for(2, slow_copy::bind(delay(queue), &dropped, &mut kept))?;
            drop(dropped);
            let mut fresh = match is_from_the_host {
                true => Buffer::from_slice(next, &[1_u32, 1])?,
                false => Buffer::for_output(next, 2)?,
            };
            other.fill(&mut fresh, 9)?;
            assert_eq!([kept.to_vec()?, fresh.to_vec()?], [[4, 4], [9, 9]]);
        }
    }
    Ok(())
}

fn uploads_and_downloads_keep_the_queues_order(queue: &Queue) -> Outcome {
    let (mut x, gate) = (Buffer::zeroed(queue, 3)?, hold(queue)?);
    queue.upload(vec![1, 2, 3], &mut x)?;
    queue.parallel_for(3, increment::bind(&mut x))?;
    let first = queue.download(&x)?;
    queue.upload(Arc::<[u32]>::from([9]), &mut x.slice_mut(1..2)?)?;
    let second = queue.download(&x)?;
    expect_error(queue.upload([1], &mut x), Errc::Invalid, &["3 elements", "slice of 1"]);
    assert!(!first.event().poll()?);
    gate.open_soon();
    assert_eq!([block_on(second.into_future())?, first.wait()?], [[2, 9, 4], [2, 3, 4]]);
    Ok(())
}

fn a_download_has_the_error_of_the_last_write(queue: &Queue) -> Outcome {
    let mut x = Buffer::filled(queue, 2, 1)?;
    queue.parallel_for(2, divide::bind(0, &mut x))?;
    expect_error(queue.download(&x)?.wait(), Errc::Kernel, &["divide"]);
    expect_error(x.read(), Errc::Kernel, &["divide"]);
    expect_error(queue.wait(), Errc::Kernel, &["divide"]);
    Ok(())
}

fn a_new_buffer_does_not_wait_for_a_dropped_ones_host_task(queue: &Queue) -> Outcome {
    let (mut dropped, _gate) = (Buffer::zeroed(queue, 2)?, hold(queue)?);
    queue.fill(&mut dropped, 1_u32)?;
    drop(dropped);
    let mut fresh = Buffer::for_output(queue, 2)?;
    fresh.copy_from_slice(&[3_u32, 4])?;
    assert_eq!(fresh.to_vec()?, [3, 4]);
    Ok(())
}

fn no_fill_or_copy_waits_whatever_the_placements(queue: &Queue) -> Outcome {
    for (first, second) in PLACEMENTS.into_iter().flat_map(|a| PLACEMENTS.map(|b| (a, b))) {
        let (mut a, mut b) =
            (Buffer::zeroed_in(queue, 4, first)?, Buffer::zeroed_in(queue, 4, second)?);
        let gate = beside(queue).close_gate(beside(queue).native_queue(queue)?);
        queue.fill(&mut a, [1_u32, 2, 3])?;
        queue.copy_2d(a.view(2, .., 1..)?, b.view_mut(2, .., ..1)?)?;
        assert!(!queue.copy(&b, &mut a)?.poll()?);
        drop(gate);
        assert_eq!(a.to_vec()?, [[1, 2, 3], [0; 3], [1, 2, 3], [0; 3]]);
    }
    Ok(())
}
