//! Our commands on a stream that the application is capturing.

use sycl::prelude::*;

use super::graphs::{divide_by, total};
use super::native_commands::fill_half;
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::{Handle, beside, fetch, ok};
use crate::interop::raw_cuda::RawCuda;
use crate::interop::raw_hip;
use crate::kernels::increment;
use crate::stand_in::{first_queue, run};

tests! {
    once: nothing_that_we_do_ruins_a_capture_on_the_stand_in;
    on_each_device(has_captures):
        kernels_reductions_and_faults_work_in_the_applications_graph,
        nothing_that_we_do_ruins_a_capture;
}

fn has_captures(device: &Device) -> bool {
    matches!(device.backend(), Backend::ExtOneapiCuda | Backend::ExtOneapiHip)
}

/// Captures what `work` puts on the queue's stream, in the strictest mode. The result replays that.
pub fn capture(queue: &Queue, work: impl FnOnce() -> Outcome) -> Outcome<Box<dyn Fn()>> {
    const GLOBAL: u32 = 0;
    let (stream, raw) = (beside(queue).native_queue(queue)?, RawCuda::new(queue));
    let is_cuda = queue.backend() == Backend::ExtOneapiCuda;
    macro_rules! call {
        ($raw:ident, $cuda:ident | $hip:ident($($argument:expr),*)) => {
            // SAFETY: the handles are alive.
            unsafe {
                match is_cuda {
                    true => $raw.call(|driver| driver.$cuda($($argument as _),*)),
                    false => ok(raw_hip::driver().$hip($($argument as _),*)),
                }
            }
        };
    }
    let (mut graph, mut instance): (Handle, Handle) = (0, 0);
    let (graph_at, instance_at) = (&raw mut graph, &raw mut instance);
    call!(raw, cuStreamBeginCapture_v2 | hipStreamBeginCapture(stream, GLOBAL));
    let outcome = work();
    call!(raw, cuStreamEndCapture | hipStreamEndCapture(stream, graph_at));
    if is_cuda {
        instance = fetch(|instance| raw.instantiate(instance, graph));
    } else {
        // SAFETY: the graph is alive.
        ok(unsafe {
            raw_hip::driver().hipGraphInstantiateWithFlags(instance_at.cast(), graph as _, 0)
        });
    }
    outcome?;
    Ok(Box::new(move || call!(raw, cuGraphLaunch | hipGraphLaunch(instance, stream))))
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
