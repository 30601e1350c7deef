//! Kernels with every kind of parameter, for the tests beside this file.

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;
use sycl::{Number, bf16, f16};

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point {
    x: f32,
    y: f32,
}

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Tagged {
    weight: f32,
    tag: u32,
}

/// Has """quotes""", a \backslash, ünïcode
///
///     and an indented line that ends in a quote"
#[kernel]
fn fill<T: Number>(value: T, out: &mut T) {
    *out = value;
}

#[kernel]
fn copy(from: &i32, to: &mut i32) {
    *to = *from;
}

#[kernel]
fn number(item: Item<1>, out: &mut i32) {
    *out = item.linear_id() as i32;
}

#[kernel]
fn coordinates(item: Item<2>, out: &mut i32) {
    let [row, column] = item.id();
    *out = (100 * row + column) as i32;
}

#[kernel]
fn ramp(first: &i32, row: &mut [i32]) {
    for (index, it) in row.iter_mut().enumerate() {
        *it = first + index as i32;
    }
}

#[kernel]
fn gather(table: &[i32], index: &i32, out: &mut i32) {
    *out = table[*index as usize];
}

#[kernel]
fn reverse(item: Item<1>, x: &[i32], y: Scatter<i32>) {
    y.set(x.len() - 1 - item.linear_id(), x[item.linear_id()]);
}

#[kernel]
fn histogram(key: &i32, counts: &[Atomic<i32>]) {
    counts[*key as usize].fetch_add(1, Ordering::Relaxed);
}

#[kernel]
fn sum(x: &i32, total: &mut Reducer<i32, Plus>) {
    total.combine(*x);
}

#[kernel]
fn mirror_groups(item: NdItem<1>, x: &mut i32, tile: Local<i32>) {
    tile.set(item.local_linear_id(), *x);
    item.barrier();
    *x = tile.get(item.local_range()[0] - 1 - item.local_linear_id());
}

#[kernel(reqd_work_group_size(4))]
fn group_size(item: NdItem<1>, out: &mut i32) {
    *out = item.local_range()[0] as i32;
}

#[kernel]
fn transform(matrix: [[f32; 2]; 2], shift: Point, from: &[f32; 2], to: &mut Point) {
    to.x = matrix[0][0] * from[0] + matrix[0][1] * from[1] + shift.x;
    to.y = matrix[1][0] * from[0] + matrix[1][1] * from[1] + shift.y;
}

#[kernel]
fn retag(by: Tagged, item: &mut Tagged) {
    *item = Tagged { weight: item.weight * by.weight, tag: item.tag + by.tag };
}

#[kernel]
fn transpose(item: Item<2>, x: NdSlice<i32, 2>, y: NdScatter<i32, 2>) {
    let [row, column] = item.id();
    y.set([column, row], x[[row, column]]);
}

/// Sets the first flag to 1, waits for the second, and sets the first to 2.
#[kernel]
fn handshake(flags: &[Atomic<i32>]) {
    flags[0].store(1, Ordering::SeqCst);
    while flags[1].load(Ordering::SeqCst) == 0 {}
    flags[0].store(2, Ordering::SeqCst);
}

/// Reads `x` only after it has taken long.
#[kernel]
fn late_copy(rounds: u32, x: &[i32], out: &mut i32) {
    let step = |it: u32, _: u32| (it ^ (it >> 7)).wrapping_mul(0x2545_f491).wrapping_add(1);
    *out = x[(0..rounds).fold(1, step) as usize % x.len()];
}

/// Each of its names is taken in Python.
#[kernel]
fn synchronize(lambda: i32, global_range: i32, _: i32, _: i32, r#in: &mut i32) {
    *r#in = lambda - global_range;
}

sycl_python::module! {
    mod corners {
        fill = fill::<i8> | fill::<u8> | fill::<i16> | fill::<u16> | fill::<i32> | fill::<u32>
            | fill::<i64> | fill::<u64> | fill::<f16> | fill::<bf16> | fill::<f32> | fill::<f64>,
        copy, number, coordinates, ramp, gather, reverse, histogram, sum, mirror_groups, transform,
        group_size, retag, handshake, late_copy, synchronize, transpose, int = number,
    }
}
