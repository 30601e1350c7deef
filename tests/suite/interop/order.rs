//! Foreign work and ours stay in order, and the host does not wait.
//!
//! A closed gate holds the foreign work, so a call that blocked on it would time the test out.

use sycl::prelude::*;

use super::foreign::{beside, has_gates};
use crate::harness::Outcome;
use crate::kernels::{add, delay, increment, slow_copy, warm_up};

tests! {
    on_each_device(has_gates):
        a_kernel_runs_between_foreign_commands_on_one_stream,
        a_kernel_waits_for_events_of_two_streams_in_either_order,
        a_marker_lets_another_queue_wait_for_foreign_work,
        a_foreign_stream_waits_for_an_exported_event,
        exporting_a_buffer_orders_the_queue_after_its_uses,
        foreign_work_on_an_exported_buffer_counts_as_a_write,
        an_event_does_not_wait_for_later_foreign_work;
}

fn a_kernel_runs_between_foreign_commands_on_one_stream(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let foreign = beside(queue);
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(4));
    let imported = foreign.make_queue(stream, Ownership::Transfer)?;
    let gate = foreign.close_gate(stream);
    foreign.fill(stream, memory, 4, 7);
    let event = imported.parallel_for(4, increment::bind(&mut foreign.borrow(memory, 4)?))?;
    foreign.fill(stream, memory, 2, 1);
    assert!(!event.poll()? && !imported.poll()?);
    drop(gate);
    assert_eq!(foreign.read(stream, memory, 4), [1, 1, 8, 8]);
    assert!(event.poll()? && imported.poll()?);
    foreign.free(memory);
    Ok(())
}

fn a_kernel_waits_for_events_of_two_streams_in_either_order(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let foreign = beside(queue);
    let streams = [(); 2].map(|()| foreign.create_queue());
    let (memory, mut sum) = ([4, 4].map(|len| foreign.allocate(len)), Buffer::zeroed(queue, 4)?);
    for (slow, value) in [(0, 10), (1, 20)] {
        let gate = foreign.close_gate(streams[slow]);
        for side in 0..2 {
            foreign.fill(streams[side], memory[side], 4, value + side as u32);
            queue.wait_for(
                &foreign.make_event(foreign.record(streams[side]), Ownership::Transfer)?,
            )?;
        }
        let (a, b) = (foreign.borrow(memory[0], 4)?, foreign.borrow(memory[1], 4)?);
        queue.parallel_for(4, add::bind(&a, &b, &mut sum))?;
        gate.open_soon();
        assert_eq!(sum.to_vec()?, [2 * value + 1; 4]);
    }
    streams.into_iter().for_each(|stream| foreign.destroy_queue(stream));
    memory.into_iter().for_each(|memory| foreign.free(memory));
    Ok(())
}

fn a_marker_lets_another_queue_wait_for_foreign_work(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let (foreign, other) = (beside(queue), Queue::new(queue.device())?);
    let (stream, memory) = (foreign.native_queue(queue)?, foreign.allocate(4));
    let mut sum = Buffer::zeroed(&other, 4)?;
    let gate = foreign.close_gate(stream);
    foreign.fill(stream, memory, 4, 21);
    other.wait_for(&queue.marker()?)?;
    let input = foreign.borrow(memory, 4)?;
    other.parallel_for(4, add::bind(&input, &input, &mut sum))?;
    gate.open_soon();
    assert_eq!(sum.to_vec()?, [42; 4]);
    foreign.free(memory);
    Ok(())
}

fn a_foreign_stream_waits_for_an_exported_event(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (stream, memory) = (foreign.create_queue(), foreign.allocate(1));
    foreign.fill(stream, memory, 1, 0);
    foreign.finish(stream);
    let (input, mut output) = (Buffer::filled(queue, 1, 9)?, foreign.borrow(memory, 1)?);
    let event = queue.parallel_for(1, slow_copy::bind(delay(queue), &input, &mut output))?;
    foreign.wait_for(stream, foreign.native_event(&event)?);
    assert_eq!(foreign.read(stream, memory, 1), [9]);
    foreign.destroy_queue(stream);
    foreign.free(memory);
    Ok(())
}

fn exporting_a_buffer_orders_the_queue_after_its_uses(queue: &Queue) -> Outcome {
    let (foreign, other) = (beside(queue), Queue::new(queue.device())?);
    let mut buffer = Buffer::from_slice(queue, &[1; 4])?;
    let gate = foreign.close_gate(foreign.native_queue(&other)?);
    other.fill(&mut buffer, 2)?;
    let (memory, stream) = (foreign.native_memory(&buffer, queue)?, foreign.native_queue(queue)?);
    gate.open_soon();
    assert_eq!(foreign.read(stream, memory, 4), [2; 4]);
    Ok(())
}

fn foreign_work_on_an_exported_buffer_counts_as_a_write(queue: &Queue) -> Outcome {
    let (foreign, other) = (beside(queue), Queue::new(queue.device())?);
    let (buffer, mut copy) = (Buffer::from_slice(queue, &[1; 4])?, Buffer::zeroed(&other, 4)?);
    let (memory, stream) = (foreign.native_memory(&buffer, queue)?, foreign.native_queue(queue)?);

    foreign.close_gate(stream).open_soon();
    foreign.fill(stream, memory, 4, 2);
    assert_eq!(buffer.to_vec()?, [2; 4]);

    let gate = foreign.close_gate(stream);
    foreign.fill(stream, memory, 4, 3);
    other.copy(&buffer, &mut copy)?;
    gate.open_soon();
    assert_eq!(copy.to_vec()?, [3; 4]);
    Ok(())
}

fn an_event_does_not_wait_for_later_foreign_work(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (mut before, mut after) = (Buffer::zeroed(queue, 4)?, Buffer::zeroed(queue, 4)?);
    let earlier = queue.parallel_for(4, increment::bind(&mut before))?;
    let stream = foreign.native_queue(queue)?;
    queue.fill(&mut after, 2)?;
    let _gate = foreign.close_gate(stream);
    earlier.wait()?;
    assert_eq!([before.to_vec()?, after.to_vec()?], [[1; 4], [2; 4]]);
    Ok(())
}
