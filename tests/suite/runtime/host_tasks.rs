//! Closures that run on the host, in a queue's order. A call that blocked would time a test out.

use std::sync::{Arc, Mutex, mpsc};
use std::thread;

use sycl::Error;
use sycl::prelude::*;

use super::{apart, hold};
use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::{add, delay, divide, increment, iota, slow_copy, warm_up};

tests! {
    on_each_device(super::takes_threads):
        a_task_runs_between_kernels_on_another_thread,
        a_task_takes_any_shape_of_buffers,
        every_kind_of_command_is_submitted_behind_a_task_that_cannot_finish,
        work_before_a_task_can_be_waited_for_while_it_runs,
        threads_submit_tasks_while_holding_a_lock_that_the_tasks_take,
        an_error_or_a_panic_arrives_once_and_the_queue_goes_on,
        a_fault_behind_a_task_has_its_own_event,
        a_task_may_use_the_runtime,
        a_wait_that_could_never_end_is_an_error,
        what_is_held_back_outlives_its_buffers_and_its_queue;
}

fn a_task_runs_between_kernels_on_another_thread(queue: &Queue) -> Outcome {
    let (from, mut x) = (Buffer::from_slice(queue, &[1, 2, 3])?, Buffer::zeroed(queue, 3)?);
    let submitter = thread::current().id();
    queue.parallel_for(3, slow_copy::bind(delay(queue), &from, &mut x))?;
    let task = queue.host_task(&mut x, move |x| {
        assert_ne!(thread::current().id(), submitter);
        x.reverse();
        Ok(())
    })?;
    Queue::new(queue.device())?.parallel_for(3, increment::bind(&mut x))?;
    assert_eq!(task.wait().and(x.to_vec())?, [4, 3, 2]);
    Ok(())
}

fn a_task_takes_any_shape_of_buffers(queue: &Queue) -> Outcome {
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C, align(256))]
    struct Page([u8; 256]);
    let (bytes, pages) =
        (Buffer::filled(queue, 3, 7_u8)?, Buffer::filled(queue, 2, Page([5; 256]))?);
    let (mut none, units) = (Buffer::<f64>::zeroed(queue, 0)?, Buffer::<()>::zeroed(queue, 9)?);
    let mut out = Buffer::zeroed(queue, 5)?;
    let buffers = (&bytes, (&bytes, &pages), (&mut none, &units), (), &mut out);
    queue.host_task(buffers, |(a, (b, pages), (none, units), (), out)| {
        let sum = usize::from(a[0] + b[2]);
        out.copy_from_slice(&[
            sum,
            pages[1].0[255].into(),
            pages.as_ptr().addr() % 256,
            none.len(),
            units.len(),
        ]);
        Ok(())
    })?;
    assert_eq!(out.to_vec()?, [14, 5, 0, 0, 9]);
    Ok(())
}

#[kernel]
fn total(x: &u32, sum: &mut Reducer<u32, Plus>) {
    sum.combine(*x);
}

fn every_kind_of_command_is_submitted_behind_a_task_that_cannot_finish(queue: &Queue) -> Outcome {
    let (other, gate) = (Queue::new(queue.device())?, hold(queue)?);
    let (mut a, mut b) = (Buffer::zeroed(queue, 4)?, Buffer::filled(queue, 4, 9)?);
    let (triples, mut sum) = (Buffer::filled(queue, 5, [1_u8, 2, 3])?, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(4, iota::bind(&mut a))?;
    queue.copy(&a, &mut b)?;
    // More than a page of launches that can fault.
    for _ in 0..300 {
        queue.parallel_for(4, divide::bind(1, &mut b))?;
    }
    other.parallel_for(4, increment::bind(&mut b))?;
    let last = queue.parallel_for(4, total::bind(&b, &mut sum))?;
    assert!(!last.poll()? && !queue.poll()? && !other.poll()?);
    drop(gate);
    queue.flush()?;
    assert_eq!((sum.to_vec()?, triples.to_vec()?), (vec![10], vec![[1, 2, 3]; 5]));
    Ok(queue.wait().and(other.wait())?)
}

fn work_before_a_task_can_be_waited_for_while_it_runs(queue: &Queue) -> Outcome {
    let (from, mut x) = (Buffer::filled(queue, 2, 6)?, Buffer::zeroed(queue, 2)?);
    let follower = Queue::new(queue.device())?;
    let mut y = Buffer::filled(&follower, 2, 8)?;
    queue.parallel_for(2, slow_copy::bind(delay(queue), &from, &mut x))?;
    let gate = hold(queue)?;
    follower.parallel_for(2, increment::bind(&mut y))?;
    follower.wait_for(&queue.marker()?)?;
    assert_eq!((x.to_vec()?, y.to_vec()?), (vec![6, 6], vec![9, 9]));
    drop(gate);
    Ok(())
}

fn threads_submit_tasks_while_holding_a_lock_that_the_tasks_take(queue: &Queue) -> Outcome {
    let runs = Arc::new(Mutex::new([0; 200]));
    let submit = |number: usize| {
        let (_held, runs) = (runs.lock().unwrap(), runs.clone());
        queue.host_task((), move |()| {
            runs.lock().unwrap()[number] += 1;
            Ok(())
        })
    };
    thread::scope(|scope| {
        for first in 0..4 {
            scope.spawn(move || (first..200).step_by(4).for_each(|it| drop(submit(it).unwrap())));
        }
    });
    queue.wait()?;
    assert_eq!(*runs.lock().unwrap(), [1; 200]);
    Ok(())
}

fn an_error_or_a_panic_arrives_once_and_the_queue_goes_on(queue: &Queue) -> Outcome {
    let body = || {
        let mut x = Buffer::filled(queue, 2, 1_u32)?;
        let failed = queue.host_task((), |()| Err(Error::new(Errc::Accessor, "no file")))?;
        let panicked = queue.host_task(&mut x, |x| {
            x[0] = 5;
            panic!("half {}", x.len())
        })?;
        expect_error(x.to_vec(), Errc::Runtime, &["panicked: half 2"]);
        queue.parallel_for(2, increment::bind(&mut x))?;
        expect_error(queue.wait(), Errc::Accessor, &["no file"]);
        expect_error(queue.wait(), Errc::Runtime, &["panicked: half 2"]);
        assert_eq!(queue.wait().and(x.to_vec())?, [6, 2]);
        expect_error(failed.wait(), Errc::Accessor, &["no file"]);
        expect_error(panicked.poll(), Errc::Runtime, &["half 2"]);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

fn a_fault_behind_a_task_has_its_own_event(queue: &Queue) -> Outcome {
    let (mut x, gate) = (Buffer::filled(queue, 2, 8)?, hold(queue)?);
    let events = [2, 0, 2].map(|by| queue.parallel_for(2, divide::bind(by, &mut x)).unwrap());
    queue.host_task((), |()| Err(Error::new(Errc::Accessor, "later")))?;
    drop(gate);
    expect_error(queue.wait(), Errc::Kernel, &["`divide`"]);
    expect_error(queue.wait(), Errc::Accessor, &["later"]);
    assert_eq!(events.map(|event| event.wait().is_ok()), [true, false, true]);
    Ok(())
}

fn a_task_may_use_the_runtime(queue: &Queue) -> Outcome {
    let (own, earlier) = (queue.clone(), Buffer::filled(queue, 2, 20)?);
    let (mut out, (sender, receiver)) = (Buffer::zeroed(queue, 2)?, mpsc::channel());
    let task = queue.host_task(&mut out, move |out| {
        let other = Queue::new(own.device())?;
        let mut sum = Buffer::zeroed(&other, 2)?;
        other.parallel_for(2, add::bind(&earlier, &earlier, &mut sum))?;
        out.copy_from_slice(&sum.to_vec()?);
        assert_eq!(earlier.to_vec()?, [20, 20]);
        own.parallel_for(2, increment::bind(&mut sum))?;
        sender.send(sum).unwrap();
        Ok(())
    })?;
    task.wait()?;
    assert_eq!((out.to_vec()?, receiver.recv()?.to_vec()?), (vec![40, 40], vec![41, 41]));
    Ok(())
}

fn a_wait_that_could_never_end_is_an_error(queue: &Queue) -> Outcome {
    let own = queue.clone();
    let task = queue.host_task((), move |()| own.wait())?;
    expect_error(task.wait(), Errc::Invalid, &["could never end"]);
    for other in [Queue::new(queue.device())?, apart(queue)?] {
        // The other queue comes to wait for the task only after the task has begun to wait for it.
        let gate = hold(&other)?;
        let (sender, receiver) = mpsc::channel::<Event>();
        let task = queue.host_task((), move |()| receiver.recv().unwrap().wait())?;
        sender.send(other.wait_for(&task)?)?;
        gate.open_soon();
        expect_error(task.wait(), Errc::Invalid, &["could never end"]);
        other.wait()?;
    }
    Ok(())
}

fn what_is_held_back_outlives_its_buffers_and_its_queue(queue: &Queue) -> Outcome {
    let (held, (sender, receiver)) = (apart(queue)?, mpsc::channel());
    warm_up(&held)?;
    let (gate, mut sum) = (hold(&held)?, Buffer::zeroed(&held, 1000)?);
    for value in [1, 2, 3] {
        let x = Buffer::filled(&held, 1000, value)?;
        held.parallel_for(1000, add::bind(&x, &x, &mut sum))?;
    }
    let last_clone = held.clone();
    held.host_task((), move |()| {
        drop(last_clone);
        Ok(())
    })?;
    held.parallel_for(1000, increment::bind(&mut sum))?;
    held.host_task(&sum, move |sum| {
        sender.send(sum.to_vec()).unwrap();
        Ok(())
    })?;
    drop((held, sum, gate));
    assert_eq!(receiver.recv()?, [7; 1000]);
    Ok(())
}
