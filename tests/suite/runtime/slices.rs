//! Parts of a buffer, and its bytes as another type.

use sycl::prelude::*;

use super::{apart, hold, native_queue};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{beside, has_handles};
use crate::kernels::{add, divide, gather, increment, iota};

tests! {
    once: a_range_or_a_cast_that_does_not_fit_is_refused;
    on_each_device:
        every_command_keeps_to_its_slice,
        a_kernel_sees_a_slices_own_bounds,
        empty_slices_take_every_command,
        a_cast_shares_the_bytes,
        a_fault_spoils_only_its_slice,
        many_different_slices_stay_right;
    on_each_device(super::takes_threads):
        one_half_does_not_wait_for_the_other,
        parts_that_were_written_in_three_contexts_come_together;
    on_each_device(has_handles): an_exported_slice_at_an_offset_is_exactly_that_part;
}

fn a_range_or_a_cast_that_does_not_fit_is_refused() -> Outcome {
    let mut x = Buffer::<u8>::zeroed(&native_queue()?, 10)?;
    expect_error(x.slice(4..11), Errc::Invalid, &["4..11 of 10 elements"]);
    expect_error(x.slice_mut(..=usize::MAX), Errc::Invalid, &["..=", "of 10 elements"]);
    expect_error(x.split_at_mut(11), Errc::Invalid, &["..11"]);
    expect_error(x.chunks(0).map(drop), Errc::Invalid, &["at least 1"]);
    expect_error(x.cast::<u32>(), Errc::Invalid, &["10 bytes", "elements of 4"]);
    expect_error(x.slice(1..9)?.cast::<u32>(), Errc::Invalid, &["multiple of 4 bytes"]);
    expect_error(x.cast::<()>(), Errc::Invalid, &["elements of 0"]);
    assert_eq!(x.into_cast::<u64>().unwrap_err().into_inner().len(), 10);
    Ok(())
}

fn every_command_keeps_to_its_slice(queue: &Queue) -> Outcome {
    let mut x = Buffer::filled(queue, 12, 9)?;
    queue.parallel_for(3, iota::bind(&mut x.slice_mut(1..4)?))?;
    queue.fill(&mut x.slice_mut(5..7)?, 4)?;
    x.slice_mut(11..)?.copy_from_slice(&[7])?;
    let (low, mut high) = x.split_at_mut(7)?;
    queue.parallel_for(
        2,
        add::bind(&low.slice(2..4)?, &low.slice(5..)?, &mut high.slice_mut(..2)?),
    )?;
    queue.copy(&low.slice(1..2)?, &mut high.slice_mut(3..4)?)?;
    assert_eq!(high.to_vec()?, [5, 6, 9, 0, 7]);
    assert_eq!(x.to_vec()?, [9, 0, 1, 2, 9, 4, 4, 5, 6, 9, 0, 7]);

    let mut odd = Buffer::<u8>::zeroed(queue, 9)?;
    queue.fill(&mut odd.slice_mut(1..)?.cast_mut()?, [1_u8, 2, 3, 4])?;
    assert_eq!(odd.to_vec()?, [0_u8, 1, 2, 3, 4, 1, 2, 3, 4]);
    Ok(())
}

fn a_kernel_sees_a_slices_own_bounds(queue: &Queue) -> Outcome {
    let (table, mut out) =
        (Buffer::from_slice(queue, &[10, 11, 12, 13])?, Buffer::zeroed(queue, 1)?);
    let (middle, indices) = (table.slice(1..3)?, Buffer::from_slice(queue, &[1, 2])?);
    queue.parallel_for(1, gather::bind(&middle, &indices.slice(..1)?, &mut out))?;
    assert_eq!(out.to_vec()?, [12]);
    queue.parallel_for(1, gather::bind(&middle, &indices.slice(1..)?, &mut out))?;
    expect_error(queue.wait(), Errc::Kernel, &["out of bounds"]);
    Ok(())
}

fn empty_slices_take_every_command(queue: &Queue) -> Outcome {
    let (mut x, nothing) = (Buffer::filled(queue, 2, 1)?, Buffer::zeroed(queue, 0)?);
    for start in 0..=2 {
        let mut empty = x.slice_mut(start..start)?;
        queue.parallel_for(0, increment::bind(&mut empty))?;
        queue.fill(&mut empty, 5)?;
        queue.copy(&nothing, &mut empty)?.wait()?;
        assert!(empty.write()?.is_empty() && empty.to_vec()?.is_empty());
    }
    assert_eq!(x.to_vec()?, [1, 1]);
    Ok(())
}

fn a_cast_shares_the_bytes(queue: &Queue) -> Outcome {
    let mut x = Buffer::from_slice(queue, &[1.0_f32, 2.0])?;
    queue.parallel_for(2, increment::bind(&mut x.cast_mut()?))?;
    assert_eq!(x.to_vec()?, [1.0_f32.next_up(), 2.0_f32.next_up()]);
    assert_eq!(x.cast::<u8>()?.len(), 8);
    assert_eq!(x.into_cast::<[u32; 2]>()?.to_vec()?, [[0x3f80_0001, 0x4000_0001]]);
    Ok(())
}

fn a_fault_spoils_only_its_slice(queue: &Queue) -> Outcome {
    let mut x = Buffer::filled(queue, 4, 6)?;
    queue.parallel_for(2, divide::bind(0, &mut x.slice_mut(2..)?))?;
    assert_eq!(x.slice(..2)?.to_vec()?, [6, 6]);
    expect_error(x.to_vec(), Errc::Kernel, &["divide"]);
    expect_error(queue.wait(), Errc::Kernel, &["divide"]);
    queue.fill(&mut x.slice_mut(2..)?, 1)?;
    assert_eq!(x.to_vec()?, [6, 6, 1, 1]);
    Ok(())
}

fn many_different_slices_stay_right(queue: &Queue) -> Outcome {
    let (mut x, queues) =
        (Buffer::zeroed(queue, 299)?, [queue.clone(), Queue::new(queue.device())?]);
    for (number, mut chunk) in x.chunks_mut(2)?.enumerate() {
        queues[number % 2].fill(&mut chunk, number as u32)?;
    }
    queue.parallel_for(299, increment::bind(&mut x))?;
    assert_eq!(x.to_vec()?, Vec::from_iter((0..299).map(|index| index / 2 + 1)));
    Ok(())
}

fn one_half_does_not_wait_for_the_other(queue: &Queue) -> Outcome {
    let (mut x, held) = (Buffer::filled(queue, 4, 1)?, Queue::new(queue.device())?);
    let ((mut low, mut high), gate) = (x.split_at_mut(2)?, hold(&held)?);
    let late = held.parallel_for(2, increment::bind(&mut low))?;
    queue.fill(&mut high, 7)?;
    assert_eq!(high.to_vec()?, [7, 7]);
    let both = queue.parallel_for(2, increment::bind(&mut x.slice_mut(1..3)?))?;
    assert!(!late.poll()? && !both.poll()?);
    gate.open_soon();
    assert_eq!(x.to_vec()?, [2, 3, 8, 7]);
    Ok(())
}

fn parts_that_were_written_in_three_contexts_come_together(queue: &Queue) -> Outcome {
    let (queues, mut x) =
        ([queue.clone(), apart(queue)?, native_queue()?], Buffer::filled(queue, 6, 1)?);
    for (queue, mut chunk) in queues.iter().zip(x.chunks_mut(2)?) {
        queue.parallel_for(2, increment::bind(&mut chunk))?;
    }
    queues[1].parallel_for(4, increment::bind(&mut x.slice_mut(1..5)?))?;
    x.slice_mut(4..)?.write()?.swap(0, 1);
    queue.parallel_for(6, increment::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [3, 4, 4, 4, 3, 4]);
    Ok(())
}

fn an_exported_slice_at_an_offset_is_exactly_that_part(queue: &Queue) -> Outcome {
    let (mut x, foreign) = (Buffer::filled(queue, 4096, 1)?, beside(queue));
    let (stream, middle) = (foreign.native_queue(queue)?, x.slice(1024..2048)?);
    let memory = foreign.native_memory(&middle, queue)?;
    assert_eq!(foreign.native_memory(&middle, queue)?, memory);
    foreign.fill(stream, memory, 1024, 7);
    assert_eq!(x.to_vec()?, [[1; 1024], [7; 1024], [1; 1024], [1; 1024]].concat());

    let unaligned = super::native_commands::fill_half(queue, &mut x.slice_mut(1..3)?);
    match queue.backend() {
        // NVIDIA's driver takes it.
        Backend::OpenCl if unaligned.is_err() => {
            expect_error(unaligned, Errc::Invalid, &["byte 4", "BASE_ADDR_ALIGN"])
        }
        _ => assert_eq!(unaligned.and(x.slice(..4)?.to_vec())?, [1, 7, 7, 1]),
    }
    Ok(())
}
