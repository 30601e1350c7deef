//! Our commands on a stream that the application is capturing.

use sycl::prelude::*;

use super::graphs::{divide_by, total};
use super::native_commands::fill_half;
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{Handle, beside};
use crate::interop::raw_streams::{either, has_streams, instantiate};
use crate::kernels::increment;
use crate::stand_in::{first_queue, run};

tests! {
    once: nothing_that_we_do_ruins_a_capture_on_the_stand_in;
    on_each_device(has_streams):
        kernels_reductions_and_faults_work_in_the_applications_graph,
        nothing_that_we_do_ruins_a_capture;
}

/// Captures what `work` puts on the queue's stream, in the strictest mode, and returns the executable graph.
pub fn capture_instance(queue: &Queue, work: impl FnOnce() -> Outcome) -> Outcome<Handle> {
    const GLOBAL: u32 = 0;
    let (stream, mut graph) = (beside(queue).native_queue(queue)?, 0_usize);
    either!(queue, cuStreamBeginCapture_v2 | hipStreamBeginCapture(stream, GLOBAL));
    let outcome = work();
    either!(queue, cuStreamEndCapture | hipStreamEndCapture(stream, &raw mut graph));
    outcome.map(|()| instantiate(queue, graph))
}

/// As [`capture_instance`]. The result replays the graph.
pub fn capture(queue: &Queue, work: impl FnOnce() -> Outcome) -> Outcome<Box<dyn Fn()>> {
    let (instance, stream) = (capture_instance(queue, work)?, beside(queue).native_queue(queue)?);
    let own = queue.clone();
    Ok(Box::new(move || either!(&own, cuGraphLaunch | hipGraphLaunch(instance, stream))))
}

fn kernels_reductions_and_faults_work_in_the_applications_graph(queue: &Queue) -> Outcome {
    let (mut x, mut by) = (Buffer::zeroed(queue, 1000)?, Buffer::filled(queue, 1000, 1)?);
    let mut sum = Buffer::zeroed(queue, 1)?;
    beside(queue).native_queue(queue)?;
    queue.prepare(increment::ID)?;
    let replay = capture(queue, || {
        queue.parallel_for(1000, increment::bind(&mut x))?;
        // These were not prepared, which costs only time.
        queue.parallel_for(1000, divide_by::bind(&by, &mut x))?;
        queue.fill(&mut sum, 0)?;
        queue.parallel_for(1000, total::bind(&x, &mut sum))?;
        Ok(())
    })?;
    assert_eq!(sum.to_vec()?, [0]);
    (0..3).for_each(|_| replay());
    assert_eq!(sum.to_vec()?, [3000]);
    queue.fill(&mut by, 0)?;
    replay();
    expect_error(queue.wait(), Errc::Kernel, &["`divide_by`"]);
    Ok(queue.wait()?)
}

fn nothing_that_we_do_ruins_a_capture(queue: &Queue) -> Outcome {
    let (other, words) = (Queue::new(queue.device())?, &["being captured"]);
    let (mut x, mut y) = (Buffer::filled(queue, 3, 1)?, Buffer::zeroed(queue, 3)?);
    let (earlier, mut blank) = (queue.marker()?, Buffer::for_output(queue, 3)?);
    let (dropped, beside_it) = (Buffer::filled(queue, 5, 0_u8)?, Buffer::filled(queue, 1, 6)?);
    if queue.backend() == Backend::ExtOneapiHip {
        queue.wait()?;
    }
    let replay = capture(queue, || {
        fill_half(queue, &mut x)?;
        expect_error(queue.copy(&x, &mut y)?.wait(), Errc::Invalid, &["graph"]);
        expect_error(queue.wait(), Errc::Invalid, words);
        expect_error(queue.wait_for(&earlier), Errc::Invalid, words);
        expect_error(queue.host_task((), |()| Ok(())), Errc::Invalid, words);
        expect_error(Buffer::<u8>::zeroed(queue, 1), Errc::Invalid, words);
        expect_error(queue.copy(&x, &mut blank), Errc::Invalid, words);
        expect_error(y.to_vec(), Errc::Invalid, words);
        expect_error(other.fill(&mut y, 0), Errc::Invalid, words);
        // All else goes on.
        earlier.wait()?;
        assert_eq!(beside_it.to_vec()?, [6]);
        assert_eq!(Buffer::filled(&other, 123_456, 2_u8)?.to_vec()?[9], 2);
        drop(dropped);
        queue.context().trim_memory();
        Ok(())
    })?;
    assert_eq!(y.to_vec()?, [0; 3]);
    replay();
    assert_eq!(y.to_vec()?, [7, 7, 1]);
    Ok(())
}

fn nothing_that_we_do_ruins_a_capture_on_the_stand_in() -> Outcome {
    run(|_| nothing_that_we_do_ruins_a_capture(&first_queue()?))
}
