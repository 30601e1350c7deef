//! Ranges and arguments.

use std::thread;

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error, need};
use crate::kernels::{increment, iota};

tests! {
    once: a_kernel_describes_itself_and_stays_a_function;
    on_each_device:
        every_item_runs_once_whatever_the_count,
        an_item_knows_its_place_in_two_and_three_dimensions,
        a_kernel_without_an_item_takes_a_range_of_any_shape,
        an_empty_range_runs_nothing,
        a_range_that_does_not_suit_is_refused,
        values_of_every_size_arrive,
        a_slice_knows_its_length_even_when_empty,
        a_range_past_32_bits_has_an_exact_last_item;
    on_each_device(crate::runtime::takes_threads): threads_share_a_queue_and_a_kernel;
}

/// Skips a test of billions of items where that would take minutes.
pub fn need_speed(queue: &Queue) -> Outcome {
    let device = queue.device();
    // A driver optimises a kernel in any profile.
    let is_fast = device.has(Aspect::Offload) || !cfg!(debug_assertions);
    need(
        is_fast && !device.has(Aspect::Emulated),
        "a release build, or a driver that is no simulator",
    )
}

const PLACE_LINE: u32 = line!() + 2;
#[kernel]
fn place_3d(scale: u64, item: Item<3>, out: &mut u64) {
    let [plane, row, column] = item.id();
    let range = item.range();
    let shape = (range[0] * 100 + range[1]) * 100 + range[2];
    *out = shape as u64 * scale + ((plane * 100 + row) * 100 + column) as u64;
}

#[kernel]
fn place_2d(item: Item<2>, out: &mut usize) {
    *out = item.id()[0] * 1000 + item.id()[1];
}

fn a_kernel_describes_itself_and_stays_a_function() -> Outcome {
    let info = place_3d::INFO;
    assert_eq!((info.name(), info.dimensions()), ("suite::launches::place_3d", Some(3)));
    assert_eq!((info.file(), info.line(), info.column()), (file!(), PLACE_LINE, 4));
    let params =
        info.params().iter().map(|param| (param.name(), param.kind(), param.element_size()));
    let expected = [("scale", sycl::ParamKind::Value, 8), ("out", sycl::ParamKind::ElementMut, 8)];
    assert_eq!(Vec::from_iter(params), expected);

    let mut out = 0;
    place_2d(Item::new([3, 4], [5, 6]).unwrap(), &mut out);
    assert_eq!(out, 3004);
    Ok(())
}

fn every_item_runs_once_whatever_the_count(queue: &Queue) -> Outcome {
    for len in [1, 2, 63, 64, 65, 255, 256, 257, 4099, 70_001] {
        let mut out = Buffer::zeroed(queue, len)?;
        queue.parallel_for(len, iota::bind(&mut out))?;
        queue.parallel_for(len, increment::bind(&mut out))?;
        assert!(out.to_vec()?.into_iter().eq(1..=len as u32), "{len} items");
    }
    Ok(())
}

fn an_item_knows_its_place_in_two_and_three_dimensions(queue: &Queue) -> Outcome {
    for [rows, columns] in [[1, 1], [3, 257], [300, 1]] {
        let mut out = Buffer::zeroed(queue, rows * columns)?;
        queue.parallel_for([rows, columns], place_2d::bind(&mut out))?;
        let expected =
            (0..rows).flat_map(|row| (0..columns).map(move |column| row * 1000 + column));
        assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    }
    let mut out = Buffer::zeroed(queue, 7 * 11 * 13)?;
    queue.parallel_for([7, 11, 13], place_3d::bind(1_000_000, &mut out))?;
    let expected =
        (0..7 * 11 * 13).map(|i| 71113_000000 + i / 143 * 10000 + i / 13 % 11 * 100 + i % 13);
    assert_eq!(out.to_vec()?, Vec::from_iter(expected));
    Ok(())
}

fn a_kernel_without_an_item_takes_a_range_of_any_shape(queue: &Queue) -> Outcome {
    let mut out = Buffer::zeroed(queue, 24)?;
    queue.parallel_for([4, 6], increment::bind(&mut out))?;
    queue.parallel_for([2, 3, 4], increment::bind(&mut out))?;
    assert_eq!(out.to_vec()?, [2; 24]);
    Ok(())
}

fn an_empty_range_runs_nothing(queue: &Queue) -> Outcome {
    let mut none = Buffer::zeroed(queue, 0)?;
    assert!(queue.parallel_for([usize::MAX, 0], increment::bind(&mut none))?.wait().is_ok());
    assert!(queue.parallel_for(0, fault_from::bind(0, 0))?.wait().is_ok());
    Ok(())
}

fn a_range_that_does_not_suit_is_refused(queue: &Queue) -> Outcome {
    let mut out = Buffer::zeroed(queue, 6)?;
    expect_error(
        queue.parallel_for([2, 3], iota::bind(&mut out)),
        Errc::NdRange,
        &["Item<1>", "[2, 3]"],
    );
    let launched = queue.parallel_for([1 << 40, 1 << 40], increment::bind(&mut out));
    expect_error(launched, Errc::NdRange, &["2^63"]);
    Ok(())
}

#[kernel]
#[allow(clippy::too_many_arguments)]
fn mixed(a: i8, b: u64, c: i16, d: f32, e: u8, f: i32, g: u16, h: isize, out: &mut i64) {
    *out = a as i64 + b as i64 + c as i64 + d as i64 + e as i64 + f as i64 + g as i64 + h as i64;
}

fn values_of_every_size_arrive(queue: &Queue) -> Outcome {
    let mut out = Buffer::zeroed(queue, 1)?;
    let kernel = mixed::bind(-1, 1 << 40, -300, 4096.0, 200, -70_000, 60_000, -1 << 50, &mut out);
    queue.parallel_for(1, kernel)?;
    assert_eq!(out.to_vec()?, [-1 + (1 << 40) - 300 + 4096 + 200 - 70_000 + 60_000 - (1 << 50)]);
    Ok(())
}

#[kernel]
fn last_or_len(values: &[u16], out: &mut usize) {
    *out = if values.is_empty() { 999 } else { values[values.len() - 1] as usize + values.len() };
}

fn a_slice_knows_its_length_even_when_empty(queue: &Queue) -> Outcome {
    let mut out = Buffer::zeroed(queue, 2)?;
    for (values, expected) in [(&[10, 20, 30][..], 33), (&[], 999)] {
        queue.parallel_for(2, last_or_len::bind(&Buffer::from_slice(queue, values)?, &mut out))?;
        assert_eq!(out.to_vec()?, [expected; 2]);
    }
    Ok(())
}

fn threads_share_a_queue_and_a_kernel(queue: &Queue) -> Outcome {
    let count_from = |start| -> sycl::Result<_> {
        let mut counts = Buffer::filled(queue, 5, start)?;
        for round in 0..60 {
            let event = queue.parallel_for(5, increment::bind(&mut counts))?;
            if round % 16 == 0 {
                event.wait()?;
            }
        }
        counts.to_vec()
    };
    thread::scope(|scope| {
        let threads = [0, 100, 200, 300, 400, 500]
            .map(|start| (start, scope.spawn(move || count_from(start))));
        for (start, thread) in threads {
            assert_eq!(thread.join().unwrap()?, [start + 60; 5]);
        }
        Ok(())
    })
}

/// Shows that an item exists, with no memory for it.
#[kernel]
fn fault_from(item: Item<1>, first: usize, zero: u32) {
    if item.linear_id() >= first {
        let _ = 1 / zero;
    }
}

fn a_range_past_32_bits_has_an_exact_last_item(queue: &Queue) -> Outcome {
    need_speed(queue)?;
    for items in [1 << 31, (1 << 32) + 1, 5_000_000_000] {
        queue.parallel_for(items, fault_from::bind(items, 0))?.wait()?;
        let last = queue.parallel_for(items, fault_from::bind(items - 1, 0))?;
        expect_error(last.wait(), Errc::Kernel, &["divide by zero"]);
    }
    Ok(())
}
