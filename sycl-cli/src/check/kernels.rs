//! Checks that compare a device's results with the host's.

use sycl::prelude::*;

use super::{Outcome, Verdict, expect};

/// The number of elements in a check. It is prime, so that the last work-group is always partial.
const LEN: usize = 10_007;

/// A stencil that uses only operations which give the same bits on every device.
#[kernel]
fn smooth(item: Item<1>, samples: &[f32], out: &mut f32) {
    let centre = item.linear_id();
    let mut sum = 0.0;
    for offset in 0..5 {
        let sample = samples[(centre + offset) % samples.len()];
        sum += sample * sample;
    }
    *out = (sum / 5.0).sqrt();
}

#[kernel]
fn triad(scale: f64, b: &f64, c: &f64, a: &mut f64) {
    *a = b + scale * c;
}

#[kernel]
fn divide(by: u32, x: &mut u32) {
    *x /= by;
}

/// Sums each group's values in three ways, and adds the sums up in two.
#[kernel]
fn cooperate(
    item: NdItem<1>,
    value: &u32,
    cell: Local<u32>,
    totals: &[Atomic<u32>],
    total: &mut Reducer<u32, Plus>,
) {
    let (group, sub_group) = (item.group(), item.sub_group());
    let part = sub_group.reduce(*value, Plus);
    if sub_group.local_id() == 0 {
        cell.atomic(0).fetch_add(part, Ordering::Relaxed);
    }
    group.barrier();
    let sums = [cell.get(0), group.reduce(*value, Plus), group.inclusive_scan(*value, Plus)];
    if group.local_linear_id() == group.size() - 1 {
        for (total, sum) in totals.iter().zip(sums) {
            total.fetch_add(sum, Ordering::Relaxed);
        }
    }
    total.combine(*value);
}

pub fn copy_and_fill(queue: &Queue) -> Outcome {
    let numbers: Vec<u32> = (0..LEN as u32).collect();
    let (mut first, mut second) =
        (Buffer::from_slice(queue, &numbers)?, Buffer::zeroed(queue, LEN)?);
    queue.copy(&first, &mut second)?;
    queue.fill(&mut first, 0x0102_0304)?;
    expect(second.to_vec()? == numbers, "a copy differs from its source")?;
    expect(first.to_vec()? == [0x0102_0304; LEN], "a fill left other values")
}

pub fn single_precision(queue: &Queue) -> Outcome {
    let samples: Vec<f32> = (0..LEN).map(|i| (i as f32).sin()).collect();
    let mut expected = vec![0.0; LEN];
    for (index, out) in expected.iter_mut().enumerate() {
        smooth(Item::new([index], LEN).ok_or("an item is outside its range")?, &samples, out);
    }
    let mut out = Buffer::zeroed(queue, LEN)?;
    queue.parallel_for(LEN, smooth::bind(&Buffer::from_slice(queue, &samples)?, &mut out))?;
    expect(out.to_vec()? == expected, "an f32 kernel's result differs from the host's")
}

pub fn double_precision(queue: &Queue) -> Outcome {
    if !queue.device().has(Aspect::Fp64) {
        return Ok(Verdict::NotApplicable);
    }
    let numbers: Vec<f64> = (0..LEN).map(|i| (i as f64).sqrt()).collect();
    let mut expected = vec![0.0; LEN];
    numbers.iter().zip(&mut expected).for_each(|(number, out)| triad(0.3, number, number, out));
    let (input, mut out) = (Buffer::from_slice(queue, &numbers)?, Buffer::zeroed(queue, LEN)?);
    queue.parallel_for(LEN, triad::bind(0.3, &input, &input, &mut out))?;
    expect(out.to_vec()? == expected, "an f64 kernel's result differs from the host's")
}

pub fn work_groups(queue: &Queue) -> Outcome {
    // A group of 100 is no multiple of the usual sub-group sizes, so its last sub-group is partial.
    let group = queue.device().max_work_group_size().min(100);
    let numbers = Vec::from_iter(0..7 * group as u32);
    let (mut totals, mut total) = (Buffer::zeroed(queue, 3)?, Buffer::zeroed(queue, 1)?);
    let input = Buffer::from_slice(queue, &numbers)?;
    let kernel = cooperate::bind(&input, sycl::local(1), &mut totals, &mut total);
    queue.parallel_for(NdRange::new(numbers.len(), group), kernel)?;
    let results = [totals.to_vec()?, total.to_vec()?].concat();
    expect(results == [numbers.iter().sum::<u32>(); 4], "a sum over work-groups is wrong")
}

pub fn fault_and_recovery(queue: &Queue) -> Outcome {
    let mut numbers = Buffer::zeroed(queue, LEN)?;
    queue.parallel_for(LEN, divide::bind(0, &mut numbers))?;
    match queue.wait() {
        Err(error) if error.code() == Errc::Kernel => {}
        Err(error) => return Err(error.into()),
        Ok(()) => return Err("a division by zero went unnoticed".into()),
    }
    queue.fill(&mut numbers, 42)?;
    queue.parallel_for(LEN, divide::bind(7, &mut numbers))?;
    expect(numbers.to_vec()? == [6; LEN], "the queue gave a wrong result after a fault")
}
