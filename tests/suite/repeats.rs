//! Launches that follow a like one, which the runtime remembers so as to skip its checks.

use sycl::prelude::*;
use sycl::untyped::{Argument, Given, Launchable, TypeCode};

use crate::harness::{Outcome, expect_error};
use crate::kernels::add;

tests! {
    on_each_device:
        each_launch_gets_its_own_values_and_memory,
        a_launch_that_differs_is_checked_again;
    on_each_device(has_pointers): wrong_pointers_are_refused_after_right_ones;
}

fn has_pointers(device: &Device) -> bool {
    device.backend() != Backend::OpenCl
}

#[kernel]
fn shifted(item: Item<1>, terms: [u32; 3], table: &[u32], skipped: u32, out: &mut u32) {
    *out = table[item.linear_id() + skipped as usize] + terms[0] + terms[2];
}

/// It is long enough for a specialised form, in which a check is gone that a later launch needs.
const LEN: usize = 4096;

fn each_launch_gets_its_own_values_and_memory(queue: &Queue) -> Outcome {
    let numbers = Vec::from_iter(0..LEN as u32 + 8);
    for (queue, len) in [(queue, 4), (queue, LEN), (&Queue::new(queue.device())?, LEN)] {
        let table = Buffer::from_slice(queue, &numbers)?;
        let mut outputs = [Buffer::zeroed(queue, len)?, Buffer::for_output(queue, len)?];
        for round in 0..4 {
            let (table, out) = (table.slice(round..round + len + 4)?, &mut outputs[round % 2]);
            let step = round as u32;
            queue
                .parallel_for(len, shifted::bind([step, 0, 10 * step], &table, step, &mut *out))?;
            assert_eq!(out.to_vec()?, Vec::from_iter((0..len as u32).map(|it| it + 13 * step)));
        }
        let table = table.slice(..len + 4)?;
        queue.parallel_for(len, shifted::bind([0; 3], &table, 4, &mut outputs[0]))?.wait()?;
        queue.parallel_for(len, shifted::bind([0; 3], &table, 5, &mut outputs[0]))?;
        expect_error(queue.wait(), Errc::Kernel, &["out of bounds"]);
    }
    Ok(())
}

fn a_launch_that_differs_is_checked_again(queue: &Queue) -> Outcome {
    let (ones, short) = (Buffer::filled(queue, 4, 1)?, Buffer::filled(queue, 3, 1)?);
    let mut sum = Buffer::zeroed(queue, 4)?;
    queue.parallel_for(4, add::bind(&ones, &ones, &mut sum))?;
    expect_error(
        queue.parallel_for(4, add::bind(&ones, &short, &mut sum)),
        Errc::KernelArgument,
        &["`b` has 3"],
    );
    expect_error(
        queue.parallel_for(5, add::bind(&ones, &ones, &mut sum)),
        Errc::KernelArgument,
        &["`a` has 4"],
    );
    assert_eq!(sum.to_vec()?, [2; 4]);
    Ok(())
}

fn wrong_pointers_are_refused_after_right_ones(queue: &Queue) -> Outcome {
    let layout = std::alloc::Layout::new::<[u32; 16]>();
    let start = queue.context().malloc(queue.device(), layout, Placement::Device)?;
    let launch = |pointers: [usize; 3], change: fn(&mut Argument<'_>)| {
        let arguments = pointers.into_iter().map(|pointer| {
            let (given, element_type) = (Given::Pointer(pointer), TypeCode::UNKNOWN);
            let mut argument = Argument {
                given,
                len: 4,
                element_size: 4,
                element_type,
                is_read_only: false,
                overwrites: false,
            };
            change(&mut argument);
            Ok(argument)
        });
        // SAFETY: the pointers of each launch that is not refused are inside the allocation.
        unsafe { queue.launch_untyped(&Launchable::Rust(add::ID), (&[4], None), arguments) }
    };
    // SAFETY: the allocation has so many bytes.
    unsafe { queue.fill_pointer(start, 64, &[0])? };
    let right = [start, start, start + 16];
    let refused = |pointers, change: fn(&mut Argument<'_>), word| -> Outcome {
        launch(right, |_| {})?;
        expect_error(launch(pointers, change), Errc::KernelArgument, &[word]);
        Ok(())
    };
    refused([start, start + 4, start + 16], |_| {}, "overlaps")?;
    refused([start + 28, start, start + 16], |_| {}, "overlaps")?;
    refused([0, start, start + 16], |_| {}, "null")?;
    refused([start, start, start + 18], |_| {}, "multiple of 4")?;
    refused(right, |it| it.is_read_only = true, "may write")?;
    refused(right, |it| it.element_size = 2, "4 bytes")?;
    refused(right, |it| it.overwrites = true, "no reducer")?;
    refused(right, |it| it.given = Given::Local, "a buffer or a pointer")?;
    queue.wait()?;
    Ok(queue.context().free(start)?)
}
