//! Reductions over a whole launch.

use sycl::prelude::*;
use sycl::{Number, bf16, overwrite};

use super::group_sizes;
use crate::harness::{Outcome, need};
use crate::language::oracle::Random;
use crate::launches::need_speed;

tests! {
    on_each_device:
        each_operation_adds_to_its_result,
        each_operation_overwrites_its_result,
        a_reduction_in_groups_counts_items_that_return_early,
        a_float_sum_repeats_exactly,
        an_f64_reduction_keeps_its_precision,
        a_reduction_counts_items_past_32_bits;
}

/// A tenth of the items return before they combine anything, and another tenth do so halfway.
#[kernel]
#[allow(clippy::too_many_arguments)]
fn summarise(
    bits: &u64,
    sum: &mut Reducer<i16, Plus>,
    product: &mut Reducer<u64, Multiplies>,
    least: &mut Reducer<i64, Minimum>,
    greatest: &mut Reducer<f32, Maximum>,
    least_half: &mut Reducer<bf16, Minimum>,
    and: &mut Reducer<u32, BitAnd>,
    or: &mut Reducer<usize, BitOr>,
    xor: &mut Reducer<u8, BitXor>,
) {
    if bits % 10 == 3 {
        return;
    }
    for shift in [0, 16] {
        sum.combine((bits >> shift) as i16);
    }
    product.combine(bits | 1);
    least.combine(*bits as i64);
    greatest.combine(if bits % 10 == 5 { f32::NAN } else { -((bits >> 40) as f32) - 1.0 });
    if bits % 10 == 4 {
        return;
    }
    least_half.combine(bf16::from_f32((bits >> 50) as f32 + 1.0));
    and.combine(!(1 << (bits % 29)));
    or.combine(1 << (bits % 59));
    xor.combine(*bits as u8);
}

/// One reduction, on the host and on the device.
struct Twice<T, Op> {
    host: Reducer<T, Op>,
    device: Buffer<T>,
}

impl<T: Number, Op: sycl::Operation<T>> Twice<T, Op> {
    fn new(queue: &Queue, start: T, overwrites: bool) -> Outcome<Self> {
        let mut host = Reducer::new();
        if !overwrites {
            host.combine(start);
        }
        Ok(Self { host, device: Buffer::filled(queue, 1, start)? })
    }

    fn expect_equal(self, name: &str, len: usize) -> Outcome {
        assert_eq!(self.device.to_vec()?, [self.host.into_inner()], "`{name}` of {len} items");
        Ok(())
    }
}

fn check_operations(queue: &Queue, overwrites: bool) -> Outcome {
    let lens: &[usize] = match queue.device().has(Aspect::Emulated) {
        true => &[0, 9],
        false => &[0, 1, 9, 257, 20_011, 2],
    };
    let mut random = Random::seeded(33);
    for &len in lens {
        let values = Vec::from_iter((0..len).map(|_| random.bits()));
        let input = Buffer::from_slice(queue, &values)?;
        macro_rules! check {
            ($($name:ident = $start:expr),*) => {
                $(let mut $name = Twice::new(queue, $start, overwrites)?;)*
                values.iter().for_each(|bits| summarise(bits, $(&mut $name.host),*));
                if overwrites {
                    queue.parallel_for(len, summarise::bind(&input, $(overwrite(&mut $name.device)),*))?;
                } else {
                    queue.parallel_for(len, summarise::bind(&input, $(&mut $name.device),*))?;
                }
                $($name.expect_equal(stringify!($name), len)?;)*
            };
        }
        check! {
            sum = -7, product = 3, least = i64::MIN / 2, greatest = -2e5, least_half = bf16::MAX,
            and = u32::MAX >> 1, or = 1 << 63, xor = 0x5a
        }
    }
    Ok(())
}

fn each_operation_adds_to_its_result(queue: &Queue) -> Outcome {
    check_operations(queue, false)
}

fn each_operation_overwrites_its_result(queue: &Queue) -> Outcome {
    check_operations(queue, true)
}

/// Each item takes its neighbour's id through local memory. Every third leaves without using it.
#[kernel]
fn sum_neighbours(
    item: NdItem<2>,
    ids: Local<u32>,
    sum: &mut Reducer<u32, Plus>,
    last: &mut Reducer<i32, Maximum>,
) {
    let own = item.local_linear_id();
    ids.set(own, item.global_linear_id() as u32);
    item.barrier();
    last.combine(item.group_linear_id() as i32);
    let neighbour = ids.get((own + 1) % ids.len());
    if neighbour % 3 == 1 {
        return;
    }
    sum.combine(neighbour);
}

fn a_reduction_in_groups_counts_items_that_return_early(queue: &Queue) -> Outcome {
    // More groups than a group has items, and none.
    for (&size, rows) in group_sizes(queue).iter().flat_map(|size| [(size, 6), (size, 0)]) {
        let (mut sum, mut last) = (Buffer::filled(queue, 1, 5)?, Buffer::filled(queue, 1, 999)?);
        let kernel = sum_neighbours::bind(sycl::local(2 * size), &mut sum, overwrite(&mut last));
        queue.parallel_for(NdRange::new([rows, 5 * size], [2, size]), kernel)?;
        let ids = (0..(rows * 5 * size) as u32).filter(|id| id % 3 != 1);
        assert_eq!(sum.to_vec()?, [5 + ids.sum::<u32>()], "{rows} rows, groups of {size}");
        assert_eq!(last.to_vec()?, [if rows == 0 { i32::MIN } else { 14 }]);
    }
    Ok(())
}

#[kernel]
fn moments<T: Float>(term: &T, sum: &mut Reducer<T, Plus>, growth: &mut Reducer<T, Multiplies>) {
    sum.combine(*term);
    growth.combine(T::ONE + *term / T::constant(1024.0));
}

/// The results must be near the exact ones, and the same each time.
fn check_moments<T: Float>(queue: &Queue) -> Outcome {
    let (len, rounds) = if queue.device().has(Aspect::Emulated) { (40, 1) } else { (30_011, 8) };
    let mut random = Random::seeded(5);
    let terms = (0..len).map(|_| T::constant(f64::from(random.bits() as i32) / 3e9 + 0.01));
    let terms = Vec::from_iter(terms);
    let input = Buffer::from_slice(queue, &terms)?;
    let (mut sum, mut growth) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
    let mut run = || {
        let kernel = moments::<T>::bind(&input, overwrite(&mut sum), overwrite(&mut growth));
        queue.parallel_for(len, kernel)?;
        Outcome::Ok([sum.to_vec()?[0].to_f64(), growth.to_vec()?[0].to_f64()])
    };
    let first = run()?;
    let factors = terms.iter().map(|&term| (T::ONE + term / T::constant(1024.0)).to_f64());
    let exact = [terms.iter().map(|term| term.to_f64()).sum::<f64>(), factors.product()];
    for (device, host) in first.into_iter().zip(exact) {
        let bound = len as f64 * T::EPSILON.to_f64();
        assert!((device - host).abs() < bound, "{device}, not {host}");
    }
    for _ in 0..rounds {
        assert_eq!(run()?, first);
    }
    Ok(())
}

fn a_float_sum_repeats_exactly(queue: &Queue) -> Outcome {
    check_moments::<f32>(queue)
}

fn an_f64_reduction_keeps_its_precision(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "f64")?;
    check_moments::<f64>(queue)
}

/// The item whose id is `victim` faults.
#[kernel]
pub fn sum_ids(item: Item<1>, victim: usize, sum: &mut Reducer<u64, Plus>) {
    assert!(item.linear_id() != victim, "the victim");
    sum.combine(item.linear_id() as u64);
}

fn a_reduction_counts_items_past_32_bits(queue: &Queue) -> Outcome {
    need_speed(queue)?;
    let (items, mut sum) = ((1 << 32) + 3, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(items, sum_ids::bind(items, &mut sum))?;
    assert_eq!(sum.to_vec()?, [((items - 1) / 2 * items) as u64]);
    Ok(())
}
