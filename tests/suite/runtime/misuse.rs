//! What safe code can do that no sensible program would. `tests/sanitized` gives these their edge.

use std::mem::forget;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;

use sycl::prelude::*;

use super::{hold, takes_threads};
use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::increment;

tests! {
    on_each_device(takes_threads):
        what_is_forgotten_only_leaks,
        a_panic_in_a_recording_leaves_the_queue_and_the_buffers_usable,
        a_recording_queue_that_escapes_takes_nothing,
        an_upload_whose_source_changes_its_length_stays_in_bounds,
        a_task_may_drop_the_last_handle_of_its_own_queue;
}

const LEN: usize = 1 << 12;

/// In a child, since other tests count what is alive.
fn what_is_forgotten_only_leaks(queue: &Queue) -> Outcome {
    let body = || {
        for placement in [Placement::Device, Placement::Host] {
            let mut x = Buffer::from_slice_in(queue, &[0; LEN], placement)?;
            forget(x.read()?);
            forget(x.write()?);
            let gate = hold(queue)?;
            forget(queue.parallel_for(LEN, increment::bind(&mut x))?);
            forget(queue.download(&x)?);
            drop(queue.download(&x)?);
            let last = queue.download(&x)?;
            forget(queue.record(|it| it.parallel_for(LEN, increment::bind(&mut x)).map(drop))?);
            drop((x, gate));
            assert_eq!(last.wait()?, [1; LEN]);
        }
        forget(queue.clone());
        Ok(queue.wait()?)
    };
    in_child(|child| child.env("LSAN_OPTIONS", "detect_leaks=0"), body).map(drop)
}

fn a_panic_in_a_recording_leaves_the_queue_and_the_buffers_usable(queue: &Queue) -> Outcome {
    let mut x = Buffer::zeroed(queue, LEN)?;
    let recorded = catch_unwind(AssertUnwindSafe(|| {
        queue.record(|it| {
            it.parallel_for(LEN, increment::bind(&mut x))?;
            resume_unwind(Box::new(()))
        })
    }));
    assert!(recorded.is_err());
    queue.parallel_for(LEN, increment::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [1; LEN]);
    Ok(())
}

fn a_recording_queue_that_escapes_takes_nothing(queue: &Queue) -> Outcome {
    let (mut x, mut escaped) = (Buffer::zeroed(queue, LEN)?, None);
    let mut graph = queue.record(|it| {
        escaped = Some(it.clone());
        it.parallel_for(LEN, increment::bind(&mut x)).map(drop)
    })?;
    let late = escaped.unwrap().parallel_for(LEN, increment::bind(&mut x));
    expect_error(late, Errc::Invalid, &["record"]);
    queue.replay(&mut graph, &mut x)?;
    drop(graph);
    assert_eq!(x.to_vec()?, [1; LEN]);
    Ok(())
}

/// It is whole for so many calls, and then empty.
struct Fickle(Vec<u32>, AtomicUsize);

impl AsRef<[u32]> for Fickle {
    fn as_ref(&self) -> &[u32] {
        let left =
            self.1.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |it| it.checked_sub(1));
        if left.is_ok() { &self.0 } else { &[] }
    }
}

fn an_upload_whose_source_changes_its_length_stays_in_bounds(queue: &Queue) -> Outcome {
    for calls in 0..4 {
        let (mut x, gate) = (Buffer::zeroed(queue, LEN)?, hold(queue)?);
        let submitted = queue.upload(Fickle(vec![7; LEN], calls.into()), &mut x);
        drop(gate);
        match submitted.and_then(|event| event.wait()) {
            Ok(()) => assert_eq!(x.to_vec()?, [7; LEN]),
            Err(error) => assert!(calls < 3, "{error}"),
        }
    }
    Ok(())
}

fn a_task_may_drop_the_last_handle_of_its_own_queue(queue: &Queue) -> Outcome {
    let (own, mut x) = (Queue::new(queue.device())?, Buffer::zeroed(queue, LEN)?);
    let (gate, inside) = (hold(&own)?, own.clone());
    own.host_task((), move |()| {
        drop(inside);
        Ok(())
    })?;
    own.parallel_for(LEN, increment::bind(&mut x))?;
    drop((own, gate));
    assert_eq!(x.to_vec()?, [1; LEN]);
    Ok(())
}
