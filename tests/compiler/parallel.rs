//! One small kernel for each kind of parameter and of cooperation between work-items.

use sycl_core::prelude::*;

expect_output! {
    saxpy;
    view = saxpy, PITCHED;
    two_dimensions;
    row;
    scatter;
    unrolled_checks;
    atomics;
    float_atomic;
    barrier;
    local_memory;
    shuffle;
    group_sum;
    warp_functions;
    divergent_barrier;
    float_sum;
}

#[test]
fn groups_in_c_for_the_host() {
    crate::output::check_host::<local_memory>("local_memory");
    crate::output::check_host::<group_sum>("group_sum");
}

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn two_dimensions(item: Item<2>, out: &mut u64) {
    let [row, column] = item.id();
    *out = (row ^ column) as u64;
}

#[kernel]
fn row(out: &mut [u32]) {
    out[1] = out[0];
}

#[kernel]
fn scatter(index: &u32, out: Scatter<u32>) {
    out.set(*index as usize, 1);
}

#[kernel]
fn unrolled_checks(item: Item<1>, signal: &[f32], out: &mut f32) {
    let mut sum = 0.0;
    for offset in 0..2 {
        sum += signal[item.linear_id() + offset];
    }
    *out = sum;
}

#[kernel]
fn atomics(value: &u32, largest: &[Atomic<u32>]) {
    largest[0].fetch_max(*value, Ordering::SeqCst);
}

#[kernel]
fn float_atomic(value: &f32, total: &[Atomic<f32>]) {
    total[0].fetch_add(*value, Ordering::Relaxed);
}

#[kernel(reqd_work_group_size(64))]
fn barrier(item: NdItem<1>, out: &mut u32) {
    let before = *out;
    item.barrier();
    *out = before + 1;
}

#[kernel]
fn local_memory(item: NdItem<1>, shared: Local<u32>, out: &mut u32) {
    shared.set(item.local_linear_id(), *out);
    item.barrier();
    *out = shared.get(0);
}

#[kernel]
fn shuffle(item: NdItem<1>, values: &[u32], out: &mut u32) {
    *out = item.sub_group().shuffle_xor(values[item.global_linear_id()], 1);
}

#[kernel]
fn divergent_barrier(item: NdItem<1>, value: &u32) {
    if *value > 0 {
        item.barrier();
    }
}

#[kernel]
fn float_sum(value: &f64, total: &mut Reducer<f64, Plus>) {
    total.combine(*value);
}

#[kernel(reqd_work_group_size(256))]
fn group_sum(item: NdItem<1>, value: &mut f32) {
    *value = item.group().reduce(*value, Plus);
}

#[kernel(reqd_work_group_size(64))]
fn warp_functions(item: NdItem<1>, bytes: &mut [u8; 4], count: &mut u32) {
    let sub_group = item.sub_group();
    *bytes = sub_group.shuffle_down(*bytes, 1);
    sub_group.barrier();
    *count = sub_group.reduce(sub_group.ballot(*count > 0) as u32, Maximum);
}
