//! Reductions and scans of floats keep their digits. Equal values are the hard case, because each
//! addition of one rounds the same way.

use sycl::prelude::*;
use sycl::{Operation, bf16, f16, overwrite};

use crate::harness::{Outcome, need};
use crate::launches::need_speed;

tests! {
    once: a_reducer_on_the_host_keeps_its_digits;
    on_each_device:
        an_f32_sum_keeps_its_digits_in_each_shape_of_launch,
        an_f64_sum_keeps_its_digits_in_each_shape_of_launch,
        a_sum_of_halves_is_rounded_once,
        a_hundred_million_values_keep_their_digits,
        each_kind_of_loop_keeps_its_digits,
        halves_are_added_to_the_result_before_rounding,
        halves_may_pass_their_greatest_on_the_way,
        infinities_nans_and_zeros_sum_as_they_do_plainly,
        a_large_groups_scans_keep_their_digits;
}

const VALUES: [f64; 3] = [0.1, 1.0 / 3.0, -1e-3];

/// Asserts that `sum` is near `count` times `value`. A 16-bit float must be the nearest of all.
#[track_caller]
fn expect_sum<T: Float>(sum: T, value: T, count: usize, case: &str) {
    let exact = value.to_f64() * count as f64;
    let is_right = match size_of::<T>() {
        2 => sum == T::constant(exact),
        _ => (sum.to_f64() - exact).abs() <= 40.0 * T::EPSILON.to_f64() * exact.abs(),
    };
    assert!(is_right, "{case}: {count} times {value} is {exact}, not {sum}");
}

fn on_the_host<T: Float, Op: Operation<T>>(values: impl IntoIterator<Item = T>) -> T {
    let mut reducer = Reducer::<T, Op>::new();
    values.into_iter().for_each(|value| reducer.combine(value));
    reducer.into_inner()
}

fn a_reducer_on_the_host_keeps_its_digits() -> Outcome {
    fn check<T: Float>(count: usize) {
        for value in VALUES.map(T::constant) {
            expect_sum(on_the_host::<T, Plus>(vec![value; count]), value, count, "the host");
        }
        for (values, sum) in odd_sums::<T>(200) {
            expect_same(on_the_host::<T, Plus>(values), sum, "the host");
        }
    }
    check::<f32>(1_000_000);
    check::<f64>(1_000_000);
    check::<f16>(100_000);
    check::<bf16>(100_000);
    let factors = [1024.0, 1024.0, 1.0 / 4096.0].map(f16::from_f32);
    assert_eq!(on_the_host::<_, Multiplies>(factors), f16::from_f32(256.0));
    Ok(())
}

#[kernel]
fn reduce<T: Float, Op: Operation<T>>(value: &T, result: &mut Reducer<T, Op>) {
    result.combine(*value);
}

#[kernel]
fn sum_in_groups<T: Float>(_item: NdItem<1>, value: &T, sum: &mut Reducer<T, Plus>) {
    sum.combine(*value);
}

#[kernel(fast_math)]
fn sum_in_a_loop<T: Float>(values: &[T], factor: T, sum: &mut Reducer<T, Plus>) {
    for &value in values {
        sum.combine(value * factor);
    }
}

/// How many values a test adds. A simulator is too slow for many.
fn count_for(queue: &Queue) -> usize {
    if queue.device().has(Aspect::Emulated) { 200 } else { 150_000 }
}

/// The sum of `values`, whose number is a multiple of 100, from each shape of launch.
fn sums<T: Float>(queue: &Queue, values: &[T]) -> Outcome<Vec<(String, T)>> {
    let (len, mut sum) = (values.len(), Buffer::filled(queue, 1, T::NAN)?);
    let (input, mut sums) = (Buffer::from_slice(queue, values)?, Vec::new());
    queue.parallel_for(len, reduce::<T, Plus>::bind(&input, overwrite(&mut sum)))?;
    sums.push(("a range".into(), sum.to_vec()?[0]));
    // With short rows, a few of the native CPU's partial results get all the values.
    let view = input.view(2, .., ..)?;
    queue.parallel_for(view.extents(), reduce::<T, Plus>::bind(view, overwrite(&mut sum)))?;
    sums.push(("a view".into(), sum.to_vec()?[0]));
    // Groups of one leave the whole sum to one work-item of the second launch.
    for size in [1, 100] {
        let kernel = sum_in_groups::<T>::bind(&input, overwrite(&mut sum));
        queue.parallel_for(NdRange::new(len, size), kernel)?;
        sums.push((format!("groups of {size}"), sum.to_vec()?[0]));
    }
    queue.single_task(sum_in_a_loop::<T>::bind(&input, T::ONE, overwrite(&mut sum)))?;
    sums.push(("one work-item".into(), sum.to_vec()?[0]));
    Ok(sums)
}

fn check_shapes<T: Float>(queue: &Queue) -> Outcome {
    let count = count_for(queue);
    for value in VALUES.map(T::constant) {
        for (case, sum) in sums(queue, &vec![value; count])? {
            expect_sum(sum, value, count, &case);
        }
    }
    Ok(())
}

fn an_f32_sum_keeps_its_digits_in_each_shape_of_launch(queue: &Queue) -> Outcome {
    check_shapes::<f32>(queue)
}

fn an_f64_sum_keeps_its_digits_in_each_shape_of_launch(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "f64")?;
    check_shapes::<f64>(queue)
}

fn a_sum_of_halves_is_rounded_once(queue: &Queue) -> Outcome {
    check_shapes::<f16>(queue)?;
    check_shapes::<bf16>(queue)
}

#[kernel]
fn repeat(value: f32, sum: &mut Reducer<f32, Plus>) {
    sum.combine(value);
}

#[kernel]
fn repeat_in_a_loop(value: f32, times: usize, sum: &mut Reducer<f32, Plus>) {
    (0..times).for_each(|_| sum.combine(value));
}

fn a_hundred_million_values_keep_their_digits(queue: &Queue) -> Outcome {
    need_speed(queue)?;
    let (count, mut sum) = (100_000_000, Buffer::zeroed(queue, 1)?);
    for value in VALUES.map(f32::constant) {
        queue.parallel_for(count, repeat::bind(value, overwrite(&mut sum)))?;
        expect_sum(sum.to_vec()?[0], value, count, "a range");
    }
    queue.single_task(repeat_in_a_loop::bind(0.1, count, overwrite(&mut sum)))?;
    expect_sum(sum.to_vec()?[0], 0.1, count, "one work-item");
    Ok(())
}

/// Each reducer gets `value` for `count` times, which is a multiple of 8.
#[kernel]
fn loop_in_many_ways(
    item: NdItem<1>,
    value: f32,
    count: usize,
    nested: &mut Reducer<f32, Plus>,
    even: &mut Reducer<f32, Plus>,
    odd: &mut Reducer<f32, Plus>,
    waiting: &mut Reducer<f32, Plus>,
) {
    for _ in 0..count / 4 {
        for _ in 0..count.min(3) {
            nested.combine(value);
        }
        nested.combine(value);
    }
    for step in 0..3 * count {
        if step % 3 == 2 {
            continue;
        }
        let chosen = if step % 3 == 0 { &mut *even } else { &mut *odd };
        chosen.combine(value);
    }
    for _ in 0..count / 8 {
        _ = [value; 8].map(|value| waiting.combine(value));
        item.barrier();
    }
}

fn each_kind_of_loop_keeps_its_digits(queue: &Queue) -> Outcome {
    let (count, zero) = (count_for(queue), || Buffer::zeroed(queue, 1));
    let mut sums = [zero()?, zero()?, zero()?, zero()?];
    let [nested, even, odd, waiting] = &mut sums;
    let kernel = loop_in_many_ways::bind(0.1, count, nested, even, odd, waiting);
    queue.parallel_for(NdRange::new(2, 2), kernel)?;
    for (sum, case) in sums.iter().zip(["nested", "even", "odd", "waiting"]) {
        expect_sum(sum.to_vec()?[0], 0.1, 2 * count, case);
    }
    Ok(())
}

/// Combines `values` with a result that is `start` at first.
fn combined<T: Float, Op: Operation<T>>(queue: &Queue, start: f32, values: &[f32]) -> Outcome<f32> {
    let values = Vec::from_iter(values.iter().map(|&value| T::from_f32(value)));
    let input = Buffer::from_slice(queue, &values)?;
    let mut result = Buffer::filled(queue, 1, T::from_f32(start))?;
    queue.parallel_for(values.len(), reduce::<T, Op>::bind(&input, &mut result))?;
    Ok(result.to_vec()?[0].to_f32())
}

/// Neither 257 nor 2,049 fits its type.
fn halves_are_added_to_the_result_before_rounding(queue: &Queue) -> Outcome {
    assert_eq!(combined::<bf16, Plus>(queue, 1.0, &[256.0, 1.0])?, 258.0);
    assert_eq!(combined::<f16, Plus>(queue, -2048.0, &[2048.0, 1.0])?, 1.0);
    Ok(())
}

fn halves_may_pass_their_greatest_on_the_way(queue: &Queue) -> Outcome {
    assert_eq!(combined::<f16, Plus>(queue, -6e4, &[6e4, 6e4])?, 6e4);
    assert_eq!(combined::<f16, Plus>(queue, 0.0, &[6e4, 6e4])?, f32::INFINITY);
    assert_eq!(combined::<f16, Multiplies>(queue, 1.0 / 4096.0, &[1024.0, 1024.0])?, 256.0);
    let (factor, count) = (1.0 + 1.0 / 128.0, 150);
    let power = bf16::from_f64(f64::powi(factor.into(), count as i32)).to_f32();
    assert_eq!(combined::<bf16, Multiplies>(queue, 1.0, &vec![factor; count])?, power);
    Ok(())
}

/// Lists of `len` values, each with a sum that is the same in any order.
fn odd_sums<T: Float>(len: usize) -> [(Vec<T>, T); 7] {
    let among_ones = |odd: &[T]| [odd, &vec![T::ONE; len - odd.len()]].concat();
    [
        (among_ones(&[T::INFINITY]), T::INFINITY),
        (among_ones(&[T::ONE, T::NEG_INFINITY]), T::NEG_INFINITY),
        (among_ones(&[T::INFINITY, T::NEG_INFINITY]), T::NAN),
        (among_ones(&[T::NAN]), T::NAN),
        (vec![T::MAX; len], T::INFINITY),
        (vec![T::MIN / T::constant(100.0); len], T::NEG_INFINITY),
        (vec![-T::ZERO; len], T::ZERO),
    ]
}

#[track_caller]
fn expect_same<T: Float>(sum: T, expected: T, case: &str) {
    assert_eq!(format!("{sum:?}"), format!("{expected:?}"), "{case}");
}

fn infinities_nans_and_zeros_sum_as_they_do_plainly(queue: &Queue) -> Outcome {
    for (values, expected) in odd_sums::<f32>(count_for(queue).min(30_000)) {
        for (case, sum) in sums(queue, &values)? {
            expect_same(sum, expected, &case);
        }
    }
    Ok(())
}

#[kernel]
fn scan<T: Float>(item: NdItem<1>, value: T, sums: &mut [T; 3]) {
    let group = item.group();
    *sums = [
        group.exclusive_scan(value, Plus),
        group.inclusive_scan(value, Plus),
        group.reduce(value, Plus),
    ];
}

fn check_scans<T: Float>(queue: &Queue) -> Outcome {
    let most = if queue.device().has(Aspect::Emulated) { 8 } else { 1000 };
    let size = queue.device().max_work_group_size().min(most);
    let size = if queue.device().has(Aspect::Gpu) { size.min(256) } else { size };
    let mut sums = Buffer::zeroed(queue, size)?;
    for value in VALUES.map(T::constant) {
        queue.parallel_for(NdRange::new(size, size), scan::<T>::bind(value, &mut sums))?;
        for (id, [before, with, all]) in sums.to_vec()?.into_iter().enumerate() {
            expect_sum(before, value, id, "an exclusive scan");
            expect_sum(with, value, id + 1, "an inclusive scan");
            expect_sum(all, value, size, "a group's reduction");
        }
    }
    queue.parallel_for(NdRange::new(size, size), scan::<T>::bind(T::MAX, &mut sums))?;
    assert_eq!(sums.to_vec()?[size - 1], [T::INFINITY; 3]);
    Ok(())
}

fn a_large_groups_scans_keep_their_digits(queue: &Queue) -> Outcome {
    check_scans::<f32>(queue)?;
    check_scans::<f16>(queue)?;
    check_scans::<bf16>(queue)
}
