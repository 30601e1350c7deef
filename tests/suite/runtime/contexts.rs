//! A buffer or an event in another context than its own.

use sycl::prelude::*;
use sycl::{ObjectBuffer, ObjectVec};

use super::{apart, hold, native_queue};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::beside;
use crate::kernels::{add, delay, divide, increment, slow_copy, warm_up};
use crate::stand_in::{first_queue, run};
use crate::virtual_calls::made::{Flat, Score};

tests! {
    once:
        data_moves_only_when_a_command_needs_it,
        a_failed_transfer_fails_its_commands_and_is_not_kept,
        a_transfer_whose_turn_never_came_has_failed;
    on_each_device(super::takes_threads):
        a_buffer_follows_its_commands_through_every_device,
        submitting_waits_for_no_other_context,
        a_write_waits_for_a_reader_in_another_context,
        a_context_goes_without_waiting_for_another,
        objects_stay_in_their_context;
    on_each_device(super::takes_foreign_work_and_threads):
        exporting_brings_the_last_write_home,
        exporting_keeps_the_error_of_the_last_write,
        a_lent_buffer_is_written_back_at_once_and_never_cached;
}

fn a_buffer_follows_its_commands_through_every_device(queue: &Queue) -> Outcome {
    let mut x = Buffer::from_slice(queue, &[0, 100])?;
    let mut queues = sycl::devices()?.iter().map(Queue::new).collect::<Result<Vec<_>, _>>()?;
    queues.extend([apart(queue)?, queue.clone()]);
    for (count, other) in (1..).zip(queues.iter().chain(queues.iter().rev())) {
        other.parallel_for(2, increment::bind(&mut x))?;
        if count % 3 == 0 {
            assert_eq!(x.to_vec()?, [count, 100 + count]);
        }
    }
    let count = 2 * queues.len() as u32;
    assert_eq!((x.to_vec()?, x.context()), (vec![count, 100 + count], queue.context()));
    Ok(())
}

fn submitting_waits_for_no_other_context(queue: &Queue) -> Outcome {
    for other in [apart(queue)?, native_queue()?] {
        let gate = hold(queue)?;
        let (x, mut y) = (Buffer::filled(queue, 3, 4)?, Buffer::zeroed(queue, 3)?);
        let summed = other.parallel_for(3, add::bind(&x, &x, &mut y))?;
        let after = queue.wait_for(&summed)?;
        assert!(!summed.poll()? && !after.poll()?);
        drop((x, gate));
        after.wait()?;
        assert!(summed.poll()?);
        assert_eq!(y.to_vec()?, [8; 3]);
    }
    Ok(())
}

fn a_write_waits_for_a_reader_in_another_context(queue: &Queue) -> Outcome {
    let other = apart(queue)?;
    let (mut x, mut y) = (Buffer::filled(queue, 2, 1)?, Buffer::zeroed(queue, 2)?);
    for round in 1..4 {
        let read = queue.parallel_for(2, slow_copy::bind(delay(queue), &x, &mut y))?;
        other.fill(&mut x, round + 1)?.wait()?;
        assert!(read.poll()?);
        assert_eq!(y.to_vec()?, [round; 2]);
    }
    // Only the other context's write still knows of the read.
    queue.parallel_for(2, slow_copy::bind(delay(queue), &x, &mut y))?;
    other.fill(&mut x, 0)?;
    drop(x);
    let _may_reuse_the_memory = Buffer::from_slice(queue, &[9_u32, 9])?;
    assert_eq!(y.to_vec()?, [4; 2]);
    Ok(())
}

fn objects_stay_in_their_context(queue: &Queue) -> Outcome {
    #[kernel(assume_indirect_calls)]
    fn count(objects: &[&dyn Score], out: &mut usize) {
        *out = objects.len();
    }
    let (mut objects, mut out) = (ObjectVec::new(), Buffer::zeroed(queue, 1)?);
    objects.push(Flat(1));
    let launched =
        queue.single_task(count::bind(&ObjectBuffer::new(&apart(queue)?, &objects)?, &mut out));
    expect_error(launched, Errc::Invalid, &["`objects`", "another context"]);
    Ok(())
}

fn exporting_brings_the_last_write_home(queue: &Queue) -> Outcome {
    let (foreign, other) = (beside(queue), native_queue()?);
    let mut x = Buffer::filled(queue, 2, 1)?;
    other.parallel_for(2, increment::bind(&mut x))?;
    let Ok((memory, Ownership::Transfer)) = foreign.take_memory(x, queue) else {
        panic!("it is ours")
    };
    assert_eq!(foreign.read(foreign.native_queue(queue)?, memory, 2), [2, 2]);
    foreign.free(memory);
    Ok(())
}

fn a_lent_buffer_is_written_back_at_once_and_never_cached(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let (foreign, other) = (beside(queue), native_queue()?);
    let (mut x, mut sum) = (Buffer::zeroed(queue, 2)?, Buffer::zeroed(&other, 2)?);
    let (stream, memory) = (foreign.native_queue(queue)?, foreign.native_memory(&x, queue)?);
    for value in [10, 20] {
        let gate = foreign.close_gate(stream);
        foreign.fill(stream, memory, 2, value);
        other.parallel_for(2, add::bind(&x, &x, &mut sum))?;
        gate.open_soon();
        assert_eq!(sum.to_vec()?, [2 * value; 2]);
    }
    other.parallel_for(2, increment::bind(&mut x))?.wait()?;
    assert_eq!(foreign.read(stream, memory, 2), [21, 21]);
    Ok(())
}

fn data_moves_only_when_a_command_needs_it() -> Outcome {
    run(|books| {
        let (gpu, cpu) = (first_queue()?, native_queue()?);
        let (mut x, mut y) = (Buffer::filled(&cpu, 4, 3_u32)?, Buffer::zeroed(&gpu, 4)?);
        let mut z = Buffer::zeroed(&cpu, 4)?;
        let moves = || {
            gpu.wait().and(cpu.wait()).unwrap();
            ["cuMemcpyHtoD", "cuMemcpyDtoH"].map(|call| books.calls(call))
        };
        for _ in 0..3 {
            gpu.copy(&x, &mut y)?;
            cpu.copy(&x, &mut z)?;
        }
        assert_eq!(moves(), [1, 0], "each reader keeps its copy");
        cpu.fill(&mut y, 1)?;
        gpu.fill(&mut x, 5)?;
        assert_eq!(moves(), [1, 0], "what is replaced is not fetched");
        cpu.parallel_for(4, add::bind(&x, &y, &mut z))?;
        cpu.parallel_for(4, increment::bind(&mut x))?;
        assert_eq!((z.to_vec()?, x.to_vec()?, moves()), (vec![6; 4], vec![6; 4], [1, 1]));
        Ok(())
    })
}

fn a_failed_transfer_fails_its_commands_and_is_not_kept() -> Outcome {
    run(|books| {
        let (gpu, cpu) = (first_queue()?, native_queue()?);
        let (mut x, mut sum) = (Buffer::filled(&gpu, 2, 3)?, Buffer::zeroed(&cpu, 2)?);
        books.fail("cuMemcpyDtoH", 0, 999);
        let gate = hold(&cpu)?;
        let summed = cpu.parallel_for(2, add::bind(&x, &x, &mut sum))?;
        drop(gate);
        for failed in [summed.wait(), sum.to_vec().map(drop), cpu.wait()] {
            expect_error(failed, Errc::Runtime, &["read a buffer", "999"]);
        }
        cpu.parallel_for(2, add::bind(&x, &x, &mut sum))?;
        cpu.parallel_for(2, increment::bind(&mut x))?;
        assert_eq!((sum.to_vec()?, x.to_vec()?), (vec![6, 6], vec![4, 4]));
        Ok(cpu.wait()?)
    })
}

fn a_transfer_whose_turn_never_came_has_failed() -> Outcome {
    run(|books| {
        let (gpu, cpu) = (first_queue()?, native_queue()?);
        let (x, mut y) = (Buffer::from_slice(&cpu, &[3, 4])?, Buffer::zeroed(&gpu, 2)?);
        // The task waits for the stream first, and then the transfer does.
        books.fail("cuStreamSynchronize", 1, 1);
        let gate = hold(&gpu)?;
        let copied = gpu.copy(&x, &mut y)?;
        drop(gate);
        for failed in [copied.wait(), y.to_vec().map(drop), gpu.wait()] {
            expect_error(failed, Errc::Invalid, &["cuStreamSynchronize"]);
        }
        gpu.copy(&x, &mut y)?;
        assert_eq!(y.to_vec()?, [3, 4]);
        Ok(gpu.wait()?)
    })
}

fn a_context_goes_without_waiting_for_another(queue: &Queue) -> Outcome {
    let (mut x, other) = (Buffer::filled(&apart(queue)?, 2, 1)?, native_queue()?);
    let gate = hold(&other)?;
    let filled = other.fill(&mut x, 0)?;
    drop(x);
    assert!(!filled.poll()?);
    drop(gate);
    Ok(filled.wait()?)
}

fn exporting_keeps_the_error_of_the_last_write(queue: &Queue) -> Outcome {
    let (other, mut x) = (native_queue()?, Buffer::filled(queue, 2, 1)?);
    other.parallel_for(2, divide::bind(0, &mut x))?;
    beside(queue).native_memory(&x, queue)?;
    expect_error(x.to_vec(), Errc::Kernel, &["`divide`"]);
    Ok(())
}
