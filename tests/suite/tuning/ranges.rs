//! A long range is shared out in steps on a GPU, and by rows on a CPU's driver.

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device(|device| !device.has(Aspect::Emulated)):
        each_item_of_a_long_range_runs_once_and_knows_its_place,
        the_last_item_of_a_long_range_can_fault;
}

/// More work-items than one step of all groups covers, or than long groups need.
fn long(queue: &Queue) -> usize {
    let units = queue.device().max_compute_units() as usize;
    units * 3 * 64 * 256 * if queue.device().has(Aspect::Gpu) { 1 } else { 2 } + 77
}

/// The table keeps it from being packed.
#[kernel]
fn add_place(item: Item<2>, weights: &[u32], out: &mut u32) {
    let [row, column] = item.id();
    *out += (row as u32).wrapping_mul(65_599).wrapping_add(column as u32 * weights[column % 2]);
}

fn each_item_of_a_long_range_runs_once_and_knows_its_place(queue: &Queue) -> Outcome {
    let (weights, items) = ([3, 5], long(queue));
    let table = Buffer::from_slice(queue, &weights)?;
    for columns in [1, 7, 255, 256, 257, 4099, items / 2, items] {
        let rows = items.div_ceil(columns);
        let mut out = Buffer::zeroed(queue, rows * columns)?;
        queue.parallel_for([rows, columns], add_place::bind(&table, &mut out))?;
        let is_wrong = |(id, result): (usize, &u32)| {
            let (row, column) = ((id / columns) as u32, id % columns);
            *result != row.wrapping_mul(65_599).wrapping_add(column as u32 * weights[column % 2])
        };
        assert_eq!(out.read()?.iter().enumerate().position(is_wrong), None, "{rows} × {columns}");
    }
    Ok(())
}

#[kernel]
fn next_byte(item: Item<1>, bytes: &[u8], out: &mut u8) {
    *out = bytes[item.linear_id() + 1];
}

fn the_last_item_of_a_long_range_can_fault(queue: &Queue) -> Outcome {
    let items = long(queue);
    let (bytes, mut out) = (Buffer::filled(queue, items + 1, 4)?, Buffer::zeroed(queue, items)?);
    queue.parallel_for(items, next_byte::bind(&bytes, &mut out))?;
    assert!(out.to_vec()? == vec![4; items]);
    queue.parallel_for(items, next_byte::bind(&bytes.slice(1..)?, &mut out))?;
    expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);
    Ok(())
}
