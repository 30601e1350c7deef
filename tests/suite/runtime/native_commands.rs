//! Foreign work that is ordered like a kernel.

use std::sync::mpsc;

use sycl::backend::opencl::OpenCl;
use sycl::ext::oneapi::backend::cuda::Cuda;
use sycl::ext::oneapi::backend::hip::Hip;
use sycl::ext::oneapi::backend::level_zero::{LevelZero, NativeQueue};
use sycl::prelude::*;
use sycl::{Error, Result};

use super::{hold, native_queue};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{Foreign, Handle, beside};
use crate::kernels::{add, increment, warm_up};

tests! {
    once: a_native_command_of_another_backend_is_refused;
    on_each_device(super::takes_foreign_work_and_threads):
        its_event_and_other_queues_wait_for_its_work_and_the_host_does_not,
        it_waits_its_turn_behind_a_host_task,
        the_native_queue_is_had_at_once_inside_a_task_and_after_it_outside,
        it_gets_a_buffer_of_another_context,
        what_it_submits_comes_after_it_and_its_error_is_the_commands;
}

/// Submits a command that writes `x`, on whichever backend the queue has.
fn natively(
    queue: &Queue,
    x: &mut Slice<u32>,
    work: impl Fn(&dyn Foreign, Handle, Handle) -> Result<()> + Send + 'static,
) -> Result<Event> {
    let own = Queue::with_context(queue.context(), queue.device())?;
    let work = move |stream, memory| work(&*beside(&own), stream, memory);
    // SAFETY: the tests only fill the memory, or hold the queue.
    unsafe {
        match queue.backend() {
            Backend::ExtOneapiCuda => {
                queue.native_command::<Cuda, _>(x, move |q, x| work(q as _, x as _))
            }
            Backend::ExtOneapiHip => {
                queue.native_command::<Hip, _>(x, move |q, x| work(q as _, x as _))
            }
            Backend::OpenCl => {
                queue.native_command::<OpenCl, _>(x, move |q, x| work(q as _, x as _))
            }
            _ => queue.native_command::<LevelZero, _>(x, move |q, x| match q {
                NativeQueue::ImmediateList(list) => work(list as _, x as _),
                NativeQueue::CommandQueue(_) => unreachable!("the runtime's queues are lists"),
                _ => unreachable!(),
            }),
        }
    }
}

pub fn fill_half(queue: &Queue, x: &mut Slice<u32>) -> Result<Event> {
    natively(queue, x, |foreign, stream, memory| {
        foreign.fill(stream, memory, 2, 7);
        Ok(())
    })
}

fn a_native_command_of_another_backend_is_refused() -> Outcome {
    // SAFETY: it enqueues nothing.
    let refused = unsafe { native_queue()?.native_command::<Cuda, _>((), |_, ()| Ok(())) };
    expect_error(refused, Errc::BackendMismatch, &["ext_oneapi_native_cpu"]);
    Ok(())
}

fn its_event_and_other_queues_wait_for_its_work_and_the_host_does_not(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let (other, (sender, receiver)) = (Queue::new(queue.device())?, mpsc::channel());
    let (mut x, mut sum) = (Buffer::zeroed(queue, 4)?, Buffer::zeroed(queue, 4)?);
    other.parallel_for(4, increment::bind(&mut x))?;
    let event = natively(queue, &mut x, move |foreign, stream, memory| {
        sender.send(foreign.close_gate(stream)).unwrap();
        foreign.fill(stream, memory, 2, 7);
        Ok(())
    })?;
    let gate = receiver.try_recv().expect("the closure has run");
    let summed = other.parallel_for(4, add::bind(&x, &x, &mut sum))?;
    queue.flush().and(other.flush())?;
    assert!(!event.poll()? && !summed.poll()?);
    gate.open_soon();
    assert_eq!(sum.to_vec()?, [14, 14, 2, 2]);
    Ok(())
}

fn it_waits_its_turn_behind_a_host_task(queue: &Queue) -> Outcome {
    let (mut x, gate) = (Buffer::zeroed(queue, 3)?, hold(queue)?);
    queue.fill(&mut x, 1)?;
    fill_half(queue, &mut x)?;
    queue.parallel_for(3, increment::bind(&mut x))?;
    gate.open_soon();
    assert_eq!(x.to_vec()?, [8, 8, 2]);
    Ok(())
}

fn the_native_queue_is_had_at_once_inside_a_task_and_after_it_outside(queue: &Queue) -> Outcome {
    fn export(queue: &Queue) -> Result<()> {
        match queue.backend() {
            sycl::Backend::ExtOneapiCuda => queue.get_native::<Cuda>().map(drop),
            sycl::Backend::ExtOneapiHip => queue.get_native::<Hip>().map(drop),
            sycl::Backend::ExtOneapiLevelZero => queue.get_native::<LevelZero>().map(drop),
            _ => queue.get_native::<OpenCl>().map(drop),
        }
    }
    let (mut x, [first, second]) = (Buffer::zeroed(queue, 1)?, [queue.clone(), queue.clone()]);
    natively(queue, &mut x, move |_, _, _| export(&first))?;
    let gate = hold(queue)?;
    let (send, exported) = mpsc::channel();
    queue.host_task((), move |()| export(&second).map(|()| send.send(()).unwrap()))?;
    gate.open_soon();
    export(queue)?;
    assert!(exported.try_recv().is_ok(), "foreign work would overtake the task");
    Ok(queue.wait()?)
}

fn it_gets_a_buffer_of_another_context(queue: &Queue) -> Outcome {
    let cpu = native_queue()?;
    let mut x = Buffer::filled(&cpu, 3, 1)?;
    fill_half(queue, &mut x)?;
    cpu.parallel_for(3, increment::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [8, 8, 2]);
    Ok(())
}

fn what_it_submits_comes_after_it_and_its_error_is_the_commands(queue: &Queue) -> Outcome {
    warm_up(queue)?;
    let (own, mut x) = (queue.clone(), Buffer::zeroed(queue, 2)?);
    let event = natively(queue, &mut x, move |foreign, stream, memory| {
        own.parallel_for(2, increment::bind(&mut foreign.borrow(memory, 2)?))?;
        foreign.fill(stream, memory, 2, 7);
        expect_error(own.wait(), Errc::Invalid, &["could never end"]);
        Err(Error::new(Errc::Runtime, "the library refused"))
    })?;
    expect_error(event.wait(), Errc::Runtime, &["the library refused"]);
    expect_error(queue.wait(), Errc::Runtime, &["the library refused"]);
    queue.parallel_for(2, increment::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [9, 9]);
    Ok(())
}
