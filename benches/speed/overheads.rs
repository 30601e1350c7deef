//! What two conveniences cost on a GPU: an array that is passed by value, and `Local` memory's zeroes.

use sycl::prelude::*;
use sycl::{KernelBundle, KernelSource, local};

use crate::Result;
use crate::measure::{Medians, compare};
use crate::report::{Report, Unit};

const LEN: usize = 1 << 25;
const LAUNCHES: usize = 16;
/// The words in 32 KiB.
const TILE: usize = 8192;

#[kernel]
fn from_value(table: [f32; 128], i: &u32, y: &mut f32) {
    *y = table[*i as usize & 127];
}

#[kernel]
fn from_slice(table: &[f32], i: &u32, y: &mut f32) {
    *y = table[*i as usize & 127];
}

/// A group has 256 work-items, which together write the whole tile.
#[kernel]
fn overwrite_tile(item: NdItem<1>, x: &u32, y: &mut u32, tile: Local<u32>) {
    for j in 0..TILE / 256 {
        tile.set(j * 256 + item.local_linear_id(), *x ^ j as u32);
    }
    item.barrier();
    *y = tile.get(*x as usize % TILE);
}

/// Each side launches one kernel, which fills the buffer that it is given.
fn race<T: bytemuck::Pod + PartialEq>(
    queue: &Queue,
    mut ours: impl FnMut(&mut Buffer<T>) -> sycl::Result<Event>,
    mut theirs: impl FnMut(&mut Buffer<T>) -> sycl::Result<Event>,
) -> Result<Medians> {
    let (mut result, mut expected) = (Buffer::zeroed(queue, LEN)?, Buffer::zeroed(queue, LEN)?);
    let sample = |launch: &mut dyn FnMut() -> sycl::Result<Event>| -> Result {
        (0..LAUNCHES).try_for_each(|_| launch().map(drop))?;
        Ok(queue.wait()?)
    };
    let medians =
        compare(|| sample(&mut || ours(&mut result)), || sample(&mut || theirs(&mut expected)))?;
    let (result, expected) = (result.to_vec()?, expected.to_vec()?);
    let is_right = result == expected && result.iter().any(|&it| it != T::zeroed());
    if is_right { Ok(medians) } else { Err("the results differ, or are all zero".into()) }
}

fn table(queue: &Queue, indices: &Buffer<u32>) -> Result<Medians> {
    let table = std::array::from_fn(|at| at as f32);
    let slice = Buffer::from_slice(queue, &table)?;
    race(
        queue,
        |y| queue.parallel_for(LEN, from_value::bind(table, indices, y)),
        |y| queue.parallel_for(LEN, from_slice::bind(&slice, indices, y)),
    )
}

fn tile(queue: &Queue, x: &Buffer<u32>) -> Result<Medians> {
    let source = KernelSource::cuda(include_str!("baselines/overwrite_tile.cu"));
    // SAFETY: the source has only a kernel.
    let baseline =
        unsafe { KernelBundle::from_source(queue, &source)? }.kernel("overwrite_tile")?;
    let range = NdRange::new(LEN, 256);
    race(
        queue,
        |y| queue.parallel_for(range, overwrite_tile::bind(x, y, local(TILE))),
        // SAFETY: the arguments have the kernel's types, and an element for each work-item.
        |y| unsafe { queue.launch(range, baseline.bind().memory(x).memory(y)) },
    )
}

pub fn run(device: &Device, report: &mut Report) {
    let with_input = |race: fn(&Queue, &Buffer<u32>) -> Result<Medians>| {
        let scattered = Vec::from_iter((0..LEN as u32).map(|at| at.wrapping_mul(0x9E37_79B1) >> 9));
        let queue = Queue::new(device)?;
        race(&queue, &Buffer::from_slice(&queue, &scattered)?)
    };
    for (title, baseline, race) in [
        ("overhead of a table by value", "a slice", table as fn(&_, &_) -> _),
        ("overhead of 32 KiB of Local", "CUDA C++", tile),
    ] {
        if report.wants(device, title, baseline) {
            match with_input(race) {
                Ok(it) => report.add(device, title, baseline, Unit::Microseconds(LAUNCHES), it),
                Err(why) => report.fail(title, &why),
            }
        }
    }
}
