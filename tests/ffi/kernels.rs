//! The kernels that the C and C++ test programs launch. Each is exported under the name that a bundle
//! file gives it, so that the programs build either way.

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;
use sycl::{bf16, f16};

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn gather(indices: &u32, from: &[u32], to: &mut u32) {
    *to = from[*indices as usize];
}

#[kernel]
fn convert<T: Float>(wide: &f32, narrow: &mut T, other: &T, widened: &mut f32) {
    *narrow = T::from_f32(*wide);
    *widened = other.to_f32();
}

#[kernel]
fn tally(value: &u32, bins: &[Atomic<u32>], total: &mut Reducer<u32, Plus>) {
    bins[(value % 4) as usize].fetch_add(1, Ordering::Relaxed);
    total.combine(*value);
}

#[kernel]
fn reverse_groups(item: NdItem<1>, x: &mut u32, tile: Local<u32>) {
    tile.set(item.local_linear_id(), *x);
    item.barrier();
    *x = tile.get(tile.len() - 1 - item.local_linear_id());
}

#[kernel]
fn number(item: Item<2>, id: &mut [u32; 2]) {
    *id = [item.id()[0] as u32, item.id()[1] as u32];
}

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Point(f32, f32);

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(16))]
struct Motion {
    by: Point,
    /// A keyword in C++, as are the next kernel's names.
    default: [u16; 2],
    größe: f32,
}

#[kernel]
fn double(class: Motion, new: &mut Point, range: &mut u32) {
    *new = Point(2.0 * new.0 + class.by.0, 2.0 * new.1 + class.by.1 * class.größe);
    *range = u32::from(class.default[1]);
}

#[kernel]
fn ask(answer: &mut u32) {
    *answer = if sycl::this_device_has(Aspect::Fp16) { 16 } else { 32 };
    *answer += if sycl::this_device_has(Aspect::Gpu) { 100 } else { 200 };
}

#[kernel]
fn offset(by: u32, x: &mut u32) {
    *x += by;
}

#[kernel]
fn flip(item: Item<2>, from: NdSlice<f32, 2>, to: NdScatter<f32, 2>) {
    let [i, j] = item.id();
    to.set([j, i], from[[i, j]]);
}

#[kernel]
fn greet() {
    println!("hello");
}

sycl_ffi::export_kernels! {
    saxpy,
    gather,
    convert_f16 = convert::<f16>,
    convert_bf16 = convert::<bf16>,
    tally,
    reverse_groups,
    number,
    double,
    ask,
    offset,
    flip,
    greet,
}
