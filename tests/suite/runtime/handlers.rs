//! A dropped queue's error handler runs inside some later call, and may use whatever that call does.

use std::sync::{Arc, mpsc};
use std::thread;
use std::time::Duration;

use sycl::Error;
use sycl::prelude::*;

use super::graphs::total;
use super::{hold, native_queue};
use crate::harness::{Outcome, in_child};

tests! {
    on_each_device(super::takes_threads):
        a_handler_may_reduce_on_the_queue_that_is_reducing,
        a_handler_may_read_the_new_buffer_that_is_being_cleared;
}

/// Makes `call` while `handler` is due in the queue's context, and returns what the handler gives.
fn with_a_handler_due<T: Send + 'static>(
    queue: &Queue,
    handler: impl Fn() -> sycl::Result<T> + Send + Sync + 'static,
    call: impl FnOnce() -> sycl::Result<Event>,
) -> Outcome<T> {
    let (own, (sender, handled)) = (Queue::new(queue.device())?, mpsc::channel());
    own.set_error_handler(move |_| drop(sender.send(handler())));
    let (gate, last) = (hold(&own)?, own.clone());
    own.host_task((), move |()| {
        drop(last);
        Err(Error::new(Errc::Runtime, "nobody collects this"))
    })?;
    drop((own, gate));
    // Any wait for the task would run the handler.
    thread::sleep(Duration::from_millis(100));
    call()?;
    loop {
        queue.wait()?;
        if let Ok(result) = handled.recv_timeout(Duration::from_millis(1)) {
            return Ok(result?);
        }
    }
}

/// These run in a child, since any other test's call could run the handler.
fn a_handler_may_reduce_on_the_queue_that_is_reducing(queue: &Queue) -> Outcome {
    let body = || {
        let (x, same) = (Arc::new(Buffer::filled(queue, 4, 2)?), queue.clone());
        let (mut sum, same_x) = (Buffer::filled(queue, 1, 0)?, x.clone());
        let reduce_again = move || {
            let mut sum = Buffer::filled(&same, 1, 1)?;
            same.parallel_for(4, total::bind(&*same_x, &mut sum))?;
            sum.to_vec()
        };
        let reduce = || queue.parallel_for(4, total::bind(&*x, &mut sum));
        assert_eq!(with_a_handler_due(queue, reduce_again, reduce)?, [9]);
        assert_eq!(sum.to_vec()?, [8]);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

fn a_handler_may_read_the_new_buffer_that_is_being_cleared(queue: &Queue) -> Outcome {
    let body = || {
        let (new, cpu) = (Arc::new(Buffer::<u32>::for_output(queue, 4)?), native_queue()?);
        let (mut copy, same) = (Buffer::filled(&cpu, 4, 1)?, new.clone());
        let read = with_a_handler_due(&cpu, move || same.to_vec(), || cpu.copy(&new, &mut copy))?;
        assert_eq!([read, copy.to_vec()?], [[0; 4]; 2]);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}
