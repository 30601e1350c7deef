//! Kernels that several modules use.

use sycl::KernelId;
use sycl::prelude::*;

use crate::harness::Outcome;

tests! {
    on_each_device: the_shared_kernels_do_what_other_tests_expect;
}

#[kernel]
pub fn iota(item: Item<1>, out: &mut u32) {
    *out = item.linear_id() as u32;
}

#[kernel]
pub fn add(a: &u32, b: &u32, sum: &mut u32) {
    *sum = a + b;
}

#[kernel]
pub fn increment(x: &mut u32) {
    *x += 1;
}

#[kernel]
pub fn divide(by: u32, x: &mut u32) {
    *x /= by;
}

#[kernel]
pub fn gather(table: &[u32], index: &u32, out: &mut u32) {
    *out = table[*index as usize];
}

/// Copies after a delay, so that a command that fails to wait for it goes first.
#[kernel]
pub fn slow_copy(rounds: u32, from: &[u32], item: Item<1>, to: &mut u32) {
    let mut noise = 1_u32;
    for _ in 0..rounds {
        noise ^= noise << 13;
        noise ^= noise >> 17;
        noise ^= noise << 5;
    }
    // The noise is never zero, but no compiler knows, so the read comes after the loop.
    *to = from[if noise == 0 { 0 } else { item.linear_id() }];
}

/// A kernel before or after an edit.
pub struct Edition {
    pub id: KernelId,
    launch: fn(&Queue, &mut Buffer<u32>) -> sycl::Result<Event>,
    step: u32,
}

impl Edition {
    pub fn expect_its_result(&self, queue: &Queue) -> Outcome {
        let mut numbers = Buffer::from_slice(queue, &[10, 20])?;
        (self.launch)(queue, &mut numbers)?;
        assert_eq!(numbers.to_vec()?, [10 + self.step, 20 + self.step]);
        Ok(())
    }
}

/// Two kernels with one path, and so one symbol.
pub fn editions() -> [Edition; 2] {
    macro_rules! edition {
        ($step:literal) => {{
            #[kernel]
            fn edited(x: &mut u32) {
                *x += $step;
            }
            let launch =
                |queue: &Queue, x: &mut Buffer<u32>| queue.parallel_for(2, edited::bind(x));
            Edition { id: edited::ID, launch, step: $step }
        }};
    }
    let editions = [edition!(1), edition!(2)];
    assert_eq!(editions[0].id.info().symbol(), editions[1].id.info().symbol());
    editions
}

/// The `rounds` that make [`slow_copy`] take some milliseconds.
pub fn delay(queue: &Queue) -> u32 {
    if queue.device().has(Aspect::Emulated) { 200 } else { 400_000 }
}

/// Compiles all of them, since a first launch may wait for the device.
pub fn warm_up(queue: &Queue) -> sycl::Result<()> {
    let (input, mut out) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(1, iota::bind(&mut out))?;
    queue.parallel_for(1, add::bind(&input, &input, &mut out))?;
    queue.parallel_for(1, increment::bind(&mut out))?;
    queue.parallel_for(1, divide::bind(1, &mut out))?;
    queue.parallel_for(1, gather::bind(&input, &input, &mut out))?;
    queue.parallel_for(1, slow_copy::bind(1, &input, &mut out))?;
    queue.wait()
}

fn the_shared_kernels_do_what_other_tests_expect(queue: &Queue) -> Outcome {
    let [mut a, mut b, mut c] = [(); 3].map(|()| Buffer::zeroed(queue, 4).unwrap());
    queue.parallel_for(4, iota::bind(&mut a))?;
    queue.parallel_for(4, slow_copy::bind(delay(queue), &a, &mut b))?;
    queue.parallel_for(4, increment::bind(&mut b))?;
    queue.parallel_for(4, add::bind(&a, &b, &mut c))?;
    assert_eq!(c.to_vec()?, [1, 3, 5, 7]);
    queue.parallel_for(4, divide::bind(2, &mut a))?;
    queue.parallel_for(4, gather::bind(&c, &a, &mut b))?;
    assert_eq!(b.to_vec()?, [1, 1, 3, 3]);
    Ok(())
}
