//! Work-groups whose items part ways at the last moment, or combine odd values.

use sycl::prelude::*;

use crate::harness::Outcome;

tests! {
    on_each_device:
        some_items_return_after_a_loops_last_barrier,
        a_scan_keeps_a_nan_and_a_negative_zero;
}

#[kernel]
fn part_at_the_end(
    item: NdItem<1>,
    rounds: &[u32],
    tile: Local<u32>,
    total: &mut Reducer<u32, Plus>,
) {
    let own = item.local_linear_id();
    for round in 0..rounds.len() {
        tile.set(own, rounds[round]);
        item.barrier();
        if round + 1 == rounds.len() && own >= 3 {
            return;
        }
    }
    total.combine(tile.get(own));
}

fn some_items_return_after_a_loops_last_barrier(queue: &Queue) -> Outcome {
    let (rounds, mut total) = (Buffer::from_slice(queue, &[1, 2, 7])?, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(
        NdRange::new(16, 8),
        part_at_the_end::bind(&rounds, sycl::local(8), &mut total),
    )?;
    assert_eq!(total.to_vec()?, [2 * 3 * 7]);
    Ok(())
}

#[kernel]
fn scan_pair(item: NdItem<1>, pair: &mut [f32; 2]) {
    let group = item.group();
    *pair = [group.inclusive_scan(pair[0], Minimum), group.reduce(pair[1], Plus)];
}

fn a_scan_keeps_a_nan_and_a_negative_zero(queue: &Queue) -> Outcome {
    let mut pairs = Buffer::filled(queue, 3, [f32::NAN, -0.0])?;
    queue.parallel_for(NdRange::new(3, 3), scan_pair::bind(&mut pairs))?;
    let results = pairs.to_vec()?;
    assert!(
        results.iter().all(|[least, sum]| least.is_nan() && sum.to_bits() == 1 << 31),
        "{results:?}"
    );
    Ok(())
}
