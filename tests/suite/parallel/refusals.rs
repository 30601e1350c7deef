//! Launches that are refused, each with its cause and its cure, before anything runs.

use sycl::prelude::*;
use sycl::{local, overwrite};

use super::groups::{locate, pass_round, tally};
use super::owned::{accumulate, blend};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_buffer_of_the_wrong_length_is_refused,
        a_view_that_differs_from_the_range_is_refused,
        groups_that_do_not_suit_are_refused,
        too_much_local_memory_is_refused;
}

fn a_buffer_of_the_wrong_length_is_refused(queue: &Queue) -> Outcome {
    let refused = |launch, words: &[&str]| expect_error(launch, Errc::KernelArgument, words);
    let (values, mut bins) = (Buffer::zeroed(queue, 6)?, Buffer::zeroed(queue, 4)?);
    let mut total = Buffer::filled(queue, 1, 9)?;
    for items in [0, 5, 7] {
        let launch = queue.parallel_for(items, tally::bind(&values, &mut bins, &mut total));
        refused(launch, &["`tally`", "`value` has 6 elements", &format!("{items} work-items")]);
    }
    let launch = queue.single_task(tally::bind(&values, &mut bins, overwrite(&mut total)));
    refused(launch, &["`value` has 6 elements"]);
    for len in [0, 2] {
        let mut total = Buffer::zeroed(queue, len)?;
        let launch = queue.parallel_for(6, tally::bind(&values, &mut bins, overwrite(&mut total)));
        refused(launch, &[&format!("`total` has {len} elements"), "must have one"]);
    }
    for range in [[2, 2], [7, 1], [0, 3]] {
        let launch = queue.parallel_for(range, accumulate::bind(0, &mut Buffer::zeroed(queue, 6)?));
        refused(launch, &["`row` has 6 elements", "split evenly"]);
    }
    assert_eq!((bins.to_vec()?, total.to_vec()?), (vec![0; 4], vec![9]));
    Ok(queue.wait()?)
}

fn a_view_that_differs_from_the_range_is_refused(queue: &Queue) -> Outcome {
    let (from, whole) = (Buffer::zeroed(queue, 6)?, Buffer::zeroed(queue, 6)?);
    let mut to = Buffer::zeroed(queue, 16)?;
    let launch = queue.parallel_for([3, 2], blend::bind(&from, &whole, to.view_mut(4, ..2, ..3)?));
    expect_error(launch, Errc::KernelArgument, &["`to` is a view of [2, 3]", "[3, 2]"]);
    let launch = queue.parallel_for(5, crate::kernels::increment::bind(to.view_mut(4, ..2, ..3)?));
    expect_error(launch, Errc::KernelArgument, &["a view of [2, 3]", "[5]"]);
    assert_eq!(to.to_vec()?, [0; 16]);
    Ok(())
}

fn groups_that_do_not_suit_are_refused(queue: &Queue) -> Outcome {
    let refused = |launch, words: &[&str]| expect_error(launch, Errc::NdRange, words);
    let mut out = Buffer::zeroed(queue, 24)?;
    let launch = queue.parallel_for([4, 6], locate::<2>::bind(&mut out));
    refused(launch, &["`locate", "NdItem", "NdRange::new"]);
    let launch = queue.parallel_for(NdRange::new(24, 4), locate::<2>::bind(&mut out));
    refused(launch, &["NdItem<2>", "[24]"]);
    // The first has a size that divides the number of items.
    for group in [[3, 2], [4, 12], [0, 6]] {
        let launch = queue.parallel_for(NdRange::new([4, 6], group), locate::<2>::bind(&mut out));
        refused(launch, &[&format!("{group:?} do not divide the range [4, 6]")]);
    }
    let large = [2, queue.device().max_work_group_size()];
    let mut out = Buffer::zeroed(queue, 2 * large[1])?;
    let launch = queue.parallel_for(NdRange::new(large, large), locate::<2>::bind(&mut out));
    refused(launch, &["too large", "at most"]);
    Ok(queue.wait()?)
}

fn too_much_local_memory_is_refused(queue: &Queue) -> Outcome {
    let most = queue.device().local_mem_size() as usize;
    let (mut record, mut small) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
    let mut launch = |triples, words| {
        let [one, triples, words] = [1, triples, words].map(local);
        queue.single_task(pass_round::bind(one, one, triples, words, &mut record, &mut small))
    };
    // One that is too large, two that are together, and sizes whose bytes overflow.
    for (triples, words) in [(most, 0), (most / 10, most / 6), (usize::MAX, 1), (1, 1 << 62)] {
        let limit = format!("at most {most}");
        expect_error(launch(triples, words), Errc::KernelArgument, &["local memory", &limit]);
    }
    // A driver may keep a little for itself.
    Ok(launch((most - 2048) / 6, 0)?.wait()?)
}
