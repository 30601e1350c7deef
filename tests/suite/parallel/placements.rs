//! Atomics on memory of each placement. A device that has none there works on a copy.

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        atomics_lose_no_update_in_any_placement,
        atomics_on_a_slice_leave_the_rest_alone,
        atomics_work_beside_a_reducer,
        each_replay_of_atomics_starts_from_the_last,
        a_fault_among_atomics_is_the_launchs_own;
}

const PLACEMENTS: [Placement; 3] = [Placement::Device, Placement::Host, Placement::Shared];
const ITEMS: usize = 24;

/// The operations that PCIe lacks, and one that it has.
#[kernel]
pub fn tally(cells: &[Atomic<u32>], item: Item<1>) {
    let id = item.linear_id() as u32;
    cells[0].fetch_add(1, Ordering::Relaxed);
    cells[1].fetch_max(id, Ordering::Relaxed);
    cells[2].fetch_or(1 << id, Ordering::Relaxed);
}

const ALL_BITS: u32 = (1 << ITEMS) - 1;

fn atomics_lose_no_update_in_any_placement(queue: &Queue) -> Outcome {
    for placement in PLACEMENTS {
        let mut cells = Buffer::from_slice_in(queue, &[100, 0, 1 << 30], placement)?;
        queue.parallel_for(ITEMS, tally::bind(&mut cells))?;
        queue.parallel_for(ITEMS, tally::bind(&mut cells))?;
        assert_eq!(*cells.read()?, [148, 23, 1 << 30 | ALL_BITS], "{placement:?}");
    }
    Ok(())
}

fn atomics_on_a_slice_leave_the_rest_alone(queue: &Queue) -> Outcome {
    for placement in PLACEMENTS {
        let mut cells = Buffer::from_slice_in(queue, &[7, 1, 0, 0, 9], placement)?;
        queue.parallel_for(ITEMS, tally::bind(&mut cells.slice_mut(1..4)?))?;
        assert_eq!(cells.to_vec()?, [7, 25, 23, ALL_BITS, 9], "{placement:?}");
    }
    Ok(())
}

#[kernel]
fn count_and_sum(counts: &[Atomic<u32>], item: Item<1>, sum: &mut Reducer<u32, Plus>) {
    counts[item.linear_id() % 2].fetch_add(1, Ordering::Relaxed);
    sum.combine(2);
}

fn atomics_work_beside_a_reducer(queue: &Queue) -> Outcome {
    for placement in PLACEMENTS {
        let mut counts = Buffer::zeroed_in(queue, 3, placement)?;
        let mut sum = Buffer::zeroed_in(queue, 1, placement)?;
        queue.parallel_for(ITEMS, count_and_sum::bind(&mut counts, &mut sum))?;
        assert_eq!((counts.to_vec()?, sum.to_vec()?), (vec![12, 12, 0], vec![48]), "{placement:?}");
    }
    Ok(())
}

fn each_replay_of_atomics_starts_from_the_last(queue: &Queue) -> Outcome {
    for placement in PLACEMENTS {
        let mut cells = Buffer::zeroed_in(queue, 3, placement)?;
        let mut graph =
            queue.record(|it| it.parallel_for(ITEMS, tally::bind(&mut cells)).map(drop))?;
        queue.replay(&mut graph, &mut cells)?;
        cells.write()?[1] = 50;
        queue.replay(&mut graph, &mut cells)?;
        assert_eq!(cells.to_vec()?, [48, 50, ALL_BITS], "{placement:?}");
    }
    Ok(())
}

fn a_fault_among_atomics_is_the_launchs_own(queue: &Queue) -> Outcome {
    for placement in PLACEMENTS {
        let mut too_few = Buffer::zeroed_in(queue, 2, placement)?;
        let launched = queue.parallel_for(ITEMS, tally::bind(&mut too_few))?;
        expect_error(launched.wait(), Errc::Kernel, &["`tally`", "index"]);
    }
    Ok(())
}
