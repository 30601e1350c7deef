//! The order of commands across the queues of one context.

use sycl::prelude::*;

use crate::harness::{Outcome, in_child, need};
use crate::kernels::{add, delay, increment, slow_copy, warm_up};
use crate::language::oracle::Random;

tests! {
    on_each_device:
        a_read_follows_a_write_on_another_queue,
        a_write_follows_the_reads_on_other_queues,
        a_write_follows_a_write_on_another_queue,
        the_host_writes_after_the_last_read,
        a_queue_waits_for_an_event_or_a_marker,
        polling_comes_true_without_a_wait,
        a_buffer_dropped_in_use_lasts_until_the_command_ends,
        dropping_a_queue_waits_for_its_commands,
        random_commands_on_several_queues_act_in_submission_order;
    on_each_device(|device| device.has(Aspect::Native)):
        thousands_of_busy_queues_all_finish,
        dropped_buffers_are_freed_while_the_host_waits;
}

/// A second queue, and buffers of one element that hold 1, 2 and 3.
fn setting(queue: &Queue) -> sycl::Result<(Queue, [Buffer<u32>; 3])> {
    warm_up(queue)?;
    let buffers = [1, 2, 3].map(|value| Buffer::from_slice(queue, &[value]).unwrap());
    Ok((Queue::new(queue.device())?, buffers))
}

fn a_read_follows_a_write_on_another_queue(queue: &Queue) -> Outcome {
    let (other, [a, mut b, mut c]) = setting(queue)?;
    queue.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
    other.copy(&b, &mut c)?;
    assert_eq!(c.to_vec()?, [1]);
    Ok(())
}

fn a_write_follows_the_reads_on_other_queues(queue: &Queue) -> Outcome {
    let (other, [mut a, mut b, mut c]) = setting(queue)?;
    let third = Queue::new(queue.device())?;
    queue.parallel_for(1, slow_copy::bind(2 * delay(queue), &a, &mut b))?;
    other.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut c))?;
    third.fill(&mut a, 9)?;
    assert_eq!([a.to_vec()?, b.to_vec()?, c.to_vec()?], [[9], [1], [1]]);
    Ok(())
}

fn a_write_follows_a_write_on_another_queue(queue: &Queue) -> Outcome {
    let (other, [a, mut b, _]) = setting(queue)?;
    queue.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
    other.fill(&mut b, 9)?;
    queue.wait()?;
    assert_eq!(b.to_vec()?, [9]);
    Ok(())
}

fn the_host_writes_after_the_last_read(queue: &Queue) -> Outcome {
    let (_, [mut a, mut b, _]) = setting(queue)?;
    queue.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
    a.copy_from_slice(&[9])?;
    assert_eq!([a.to_vec()?, b.to_vec()?], [[9], [1]]);
    Ok(())
}

fn a_queue_waits_for_an_event_or_a_marker(queue: &Queue) -> Outcome {
    let (other, [a, mut b, mut c]) = setting(queue)?;
    for use_marker in [false, true] {
        let slow = queue.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
        other.wait_for(&if use_marker { queue.marker()? } else { slow.clone() })?;
        other.fill(&mut c, 0)?.wait()?;
        assert!(slow.poll()?);
    }
    Ok(())
}

fn polling_comes_true_without_a_wait(queue: &Queue) -> Outcome {
    let (_, [a, mut b, _]) = setting(queue)?;
    let event = queue.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
    while !event.poll()? {
        std::thread::yield_now();
    }
    queue.parallel_for(1, increment::bind(&mut b))?;
    while !queue.poll()? {
        std::thread::yield_now();
    }
    assert_eq!(b.to_vec()?, [2]);
    Ok(())
}

fn a_buffer_dropped_in_use_lasts_until_the_command_ends(queue: &Queue) -> Outcome {
    let (other, [a, mut b, _]) = setting(queue)?;
    queue.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
    drop(a);
    // These would get the same memory if it had been freed.
    let _successors = [(); 8].map(|()| Buffer::from_slice(&other, &[9_u32]).unwrap());
    assert_eq!(b.to_vec()?, [1]);
    Ok(())
}

fn dropping_a_queue_waits_for_its_commands(queue: &Queue) -> Outcome {
    let (other, [a, mut b, _]) = setting(queue)?;
    let event = other.parallel_for(1, slow_copy::bind(delay(queue), &a, &mut b))?;
    drop(other);
    assert!(event.poll()?);
    Ok(())
}

fn random_commands_on_several_queues_act_in_submission_order(queue: &Queue) -> Outcome {
    let (second, mut buffers) = setting(queue)?;
    let new = || Queue::new(queue.device());
    let queues = [queue.clone(), second, new()?, new()?, new()?];
    let (mut model, mut random, mut kept) = ([1, 2, 3], Random::seeded(1), Vec::new());
    for step in 0..600 {
        // A buffer tracks up to four queues with no lock, so a fifth joins only later.
        let queue = &queues[random.below(3 + step as usize / 200)];
        let (to, skip) = (random.below(3), 1 + random.below(2));
        let (from, third) = ((to + skip) % 3, (to + 2 * skip) % 3);
        let [target, source, other] = buffers.get_disjoint_mut([to, from, third])?;
        let (event, value) = match random.below(6) {
            0 => (queue.fill(target, step)?, step),
            1 => (queue.copy(source, target)?, model[from]),
            2 => (queue.parallel_for(1, increment::bind(target))?, model[to] + 1),
            3 => (
                queue.parallel_for(1, add::bind(source, other, target))?,
                model[from] + model[third],
            ),
            _ => (
                queue.parallel_for(1, slow_copy::bind(delay(queue) / 40, source, target))?,
                model[from],
            ),
        };
        model[to] = value;
        match random.below(12) {
            0 => assert_eq!(buffers[from].to_vec()?, [model[from]], "at step {step}"),
            1 => kept.push(event),
            _ => {}
        }
    }
    kept.iter().try_for_each(Event::wait)?;
    assert_eq!(buffers.map(|buffer| buffer.to_vec().unwrap()[0]), model);
    Ok(())
}

fn thousands_of_busy_queues_all_finish(queue: &Queue) -> Outcome {
    let (input, mut start) = (Buffer::filled(queue, 1, 1)?, Buffer::zeroed(queue, 1)?);
    let mut work = Vec::new();
    for _ in 0..5000 {
        work.push((Queue::new(queue.device())?, Buffer::from_slice(queue, &[0; 256])?));
    }
    let started = queue.parallel_for(1, slow_copy::bind(10 * delay(queue), &input, &mut start))?;
    for (queue, numbers) in &mut work {
        queue.wait_for(&started)?;
        queue.parallel_for(256, increment::bind(numbers))?;
    }
    for (_, numbers) in &work {
        assert_eq!(numbers.to_vec()?, [1; 256]);
    }
    Ok(())
}

fn dropped_buffers_are_freed_while_the_host_waits(queue: &Queue) -> Outcome {
    need(cfg!(target_os = "linux"), "Linux, to read the peak of memory use")?;
    let peak_mebibytes = || {
        let status = std::fs::read_to_string("/proc/self/status").unwrap();
        let kibibytes = status.split("VmHWM:").nth(1).unwrap().split_whitespace().next();
        kibibytes.unwrap().parse::<usize>().unwrap() >> 10
    };
    let body = || {
        let before = peak_mebibytes();
        for _ in 0..40 {
            Buffer::filled(queue, 64 << 20, 1_u8)?;
        }
        queue.wait()?;
        assert!(peak_mebibytes() - before < 4 * 64, "{} MiB", peak_mebibytes() - before);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}
