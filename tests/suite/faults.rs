//! What happens where the host would panic.

use std::sync::mpsc;

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error, in_child, need};
use crate::kernels::{delay, divide, gather, increment, slow_copy, warm_up};

tests! {
    on_each_device:
        a_fault_names_the_kernel_the_line_and_the_cause,
        the_faulting_access_is_not_made_and_the_item_ends,
        a_fault_ends_an_endless_loop,
        the_event_the_output_and_the_queue_each_report_a_fault,
        each_of_many_launches_has_its_own_outcome,
        a_poll_reports_a_fault,
        the_handler_gets_only_what_nobody_collected,
        a_fault_prints_nothing_unless_nobody_collects_it,
        fault_reports_do_not_make_a_submission_or_a_poll_wait;
}

const FIRST_LINE: u32 = line!() + 3;
#[kernel]
fn two_sites(table: &[u32], index: usize, by: u32, out: &mut u32) {
    *out = table[index];
    *out %= by;
}

fn a_fault_names_the_kernel_the_line_and_the_cause(queue: &Queue) -> Outcome {
    let (table, mut out) = (Buffer::filled(queue, 3, 7)?, Buffer::zeroed(queue, 1)?);
    for (index, by, line, cause) in [
        (3, 1, FIRST_LINE, "index out of bounds"),
        (usize::MAX, 1, FIRST_LINE, "index out of bounds"),
        (2, 0, FIRST_LINE + 1, "divisor of zero"),
    ] {
        queue.parallel_for(1, two_sites::bind(&table, index, by, &mut out))?;
        let position = format!("{}:{line}:", file!());
        expect_error(queue.wait(), Errc::Kernel, &["kernel `two_sites`", &position, cause]);
    }
    queue.parallel_for(1, two_sites::bind(&table, 2, 4, &mut out))?;
    assert_eq!(out.to_vec()?, [3]);
    Ok(())
}

#[kernel]
fn before_and_after(table: &[u32], out: &mut u32) {
    *out = 1;
    *out = table[1 << 40];
    *out += 10;
}

fn the_faulting_access_is_not_made_and_the_item_ends(queue: &Queue) -> Outcome {
    let [table, mut out, mut copy] = [(); 3].map(|()| Buffer::zeroed(queue, 1).unwrap());
    queue.parallel_for(1, before_and_after::bind(&table, &mut out))?;
    queue.copy(&out, &mut copy)?;
    expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);
    assert_eq!(copy.to_vec()?, [1]);
    Ok(())
}

#[kernel]
fn search(table: &[u32], out: &mut usize) {
    while table[*out] != 1 {
        *out += 1;
    }
}

fn a_fault_ends_an_endless_loop(queue: &Queue) -> Outcome {
    let (table, mut out) = (Buffer::zeroed(queue, 20)?, Buffer::zeroed(queue, 300)?);
    queue.parallel_for(300, search::bind(&table, &mut out))?;
    expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);
    Ok(())
}

fn the_event_the_output_and_the_queue_each_report_a_fault(queue: &Queue) -> Outcome {
    let (indices, mut out) = (Buffer::from_slice(queue, &[0, 5, 1])?, Buffer::zeroed(queue, 3)?);
    let mut unrelated = Buffer::zeroed(queue, 3)?;
    let before = queue.parallel_for(3, increment::bind(&mut unrelated))?;
    let failed = queue.parallel_for(3, gather::bind(&indices, &indices, &mut out))?;
    let after = queue.parallel_for(3, increment::bind(&mut unrelated))?;
    for _ in 0..2 {
        expect_error(failed.wait(), Errc::Kernel, &["gather"]);
        expect_error(failed.poll(), Errc::Kernel, &["gather"]);
        expect_error(out.to_vec(), Errc::Kernel, &["gather"]);
    }
    before.wait().and(after.wait())?;
    assert_eq!((unrelated.to_vec()?, indices.to_vec()?), (vec![2; 3], vec![0, 5, 1]));
    expect_error(queue.wait(), Errc::Kernel, &["gather"]);
    queue.wait()?;
    queue.fill(&mut out, 4)?;
    assert_eq!(out.to_vec()?, [4; 3]);
    Ok(())
}

/// More launches than one page of fault reports holds.
fn each_of_many_launches_has_its_own_outcome(queue: &Queue) -> Outcome {
    let faulty = [0, 255, 256, 257, 699];
    let (mut numbers, mut kept) = (Buffer::zeroed(queue, 2)?, Vec::new());
    for launch in 0..700 {
        let by = u32::from(!faulty.contains(&launch));
        let event = queue.parallel_for(2, divide::bind(by, &mut numbers))?;
        if launch >= 690 {
            kept.push(event);
        }
    }
    for _ in faulty {
        expect_error(queue.wait(), Errc::Kernel, &["divide by zero"]);
    }
    queue.wait()?;
    assert_eq!(kept.iter().position(|event| event.wait().is_err()), Some(9));
    Ok(())
}

fn a_poll_reports_a_fault(queue: &Queue) -> Outcome {
    queue.parallel_for(1, divide::bind(0, &mut Buffer::zeroed(queue, 1)?))?;
    let first_news =
        std::iter::repeat_with(|| queue.poll()).find(|poll| !matches!(poll, Ok(false)));
    expect_error(first_news.unwrap(), Errc::Kernel, &["divide by zero"]);
    queue.wait()?;
    Ok(())
}

fn the_handler_gets_only_what_nobody_collected(queue: &Queue) -> Outcome {
    let (queue, (sender, handled)) = (Queue::new(queue.device())?, mpsc::channel());
    queue.set_error_handler(move |error| sender.send(error).unwrap());
    let (table, mut out) = (Buffer::filled(&queue, 1, 9)?, Buffer::zeroed(&queue, 1)?);
    assert!(queue.parallel_for(1, divide::bind(0, &mut out))?.wait().is_err());
    queue.parallel_for(1, gather::bind(&table, &table, &mut out))?;
    drop(queue);
    let [error] = &handled.try_iter().collect::<Vec<_>>()[..] else { panic!("not one error") };
    assert!(error.to_string().contains("gather"), "{error}");
    Ok(())
}

fn a_fault_prints_nothing_unless_nobody_collects_it(queue: &Queue) -> Outcome {
    let finished = in_child(
        |child| child,
        || {
            let queue = Queue::new(queue.device())?;
            let (table, mut out) =
                (Buffer::filled(&queue, 300, 999)?, Buffer::zeroed(&queue, 300)?);
            queue.parallel_for(300, divide::bind(0, &mut out))?;
            assert!(queue.wait().is_err());
            queue.parallel_for(300, gather::bind(&table, &table, &mut out))?;
            Ok(())
        },
    )?;
    let [line] = finished.stderr.lines().collect::<Vec<_>>()[..] else { panic!("{finished:?}") };
    assert!(line.contains("never collected") && line.contains("gather"), "{line}");
    assert_eq!(finished.stdout, "");
    Ok(())
}

fn fault_reports_do_not_make_a_submission_or_a_poll_wait(queue: &Queue) -> Outcome {
    need(!queue.device().has(Aspect::Emulated), "a device that runs beside the host")?;
    // A call that waits always sees the long kernel end. A slow host may, so it gets longer ones.
    for factor in [1, 4, 16, 64] {
        // A new context has no spare page for reports.
        let queue = &Queue::with_context(&Context::new(queue.device())?, queue.device())?;
        warm_up(queue)?;
        let (input, mut out) = (Buffer::zeroed(queue, 512)?, Buffer::zeroed(queue, 512)?);
        let short = queue.parallel_for(512, divide::bind(1, &mut out))?;
        let slow = slow_copy::bind(factor * delay(queue), &input, &mut out);
        let long = queue.parallel_for(512, slow)?;
        queue.parallel_for(512, divide::bind(1, &mut out))?;
        // A GPU's driver may tell of several commands at once.
        while !queue.device().has(Aspect::Gpu) && !short.poll()? {}
        if !long.poll()? {
            return Ok(queue.wait()?);
        }
    }
    panic!("a call waited for the long kernel")
}
