//! Many threads use every feature for a while, and the process does not grow.

use std::time::{Duration, Instant};
use std::{fs, thread};

use sycl::prelude::*;

use super::long_runs::heap_in_use;
use crate::harness::{Outcome, count_in, in_child};
use crate::stand_in::workload::{Setting, workload};

tests! {
    on_each_device(super::takes_threads): sixteen_threads_leave_memory_and_handles_flat;
}

const VARIABLE: &str = "SYCL_TEST_SECONDS";
const THREADS: usize = 16;

/// What the drivers' caches and the allocator's arenas may take.
const SLACK: usize = 8 << 20;

/// Drivers take memory from the system and the device in large pieces.
const PAGE_SLACK: usize = 64 << 20;

/// In each round, at most. Its `clEnqueueReadBuffer` can keep an argument of its own copy kernel.
const LOST_BY_INTELS_RUNTIME: usize = 600;

/// Returns how often the workload ran.
fn soak(setting: &Setting, time: Duration) -> sycl::Result<usize> {
    let start = Instant::now();
    let work = || {
        for rounds in 1.. {
            assert_eq!(workload(setting)?, setting.expected(true));
            if start.elapsed() >= time {
                return Ok(rounds);
            }
        }
        unreachable!()
    };
    thread::scope(|threads| {
        [(); THREADS].map(|()| threads.spawn(work)).map(|it| it.join().unwrap())
    })
    .into_iter()
    .sum()
}

#[derive(Debug)]
struct Footprint {
    heap: usize,
    resident: usize,
    files: usize,
    threads: usize,
    free_on_gpu: Option<u64>,
}

fn footprint(setting: &Setting) -> Outcome<Footprint> {
    setting.contexts.iter().for_each(Context::trim_memory);
    // The threads of queues that were held back end soon after their work.
    thread::sleep(Duration::from_millis(200));
    let pages: usize =
        fs::read_to_string("/proc/self/statm")?.split(' ').nth(1).unwrap().parse()?;
    let count = |folder| fs::read_dir(folder).map(Iterator::count);
    let device = &setting.contexts[0].devices()[0];
    Ok(Footprint {
        heap: heap_in_use(),
        resident: pages * 4096,
        files: count("/proc/self/fd")?,
        threads: count("/proc/self/task")?,
        free_on_gpu: device.free_memory().filter(|_| device.device_type() == DeviceType::Gpu),
    })
}

fn sixteen_threads_leave_memory_and_handles_flat(queue: &Queue) -> Outcome {
    let time = Duration::from_secs(count_in(VARIABLE, 0) as u64);
    let body = || {
        let setting = Setting::new(queue.device())?;
        soak(&setting, time / 10)?;
        let (mut samples, mut rounds) = (vec![footprint(&setting)?], 0);
        let slices = if time.is_zero() { 1 } else { 10 };
        for _ in 0..slices {
            rounds += soak(&setting, time / slices)?;
            samples.push(footprint(&setting)?);
        }
        samples.iter().for_each(|sample| println!("{sample:?}"));
        println!("after {rounds} rounds");
        let (first, last) = (&samples[0], &samples[samples.len() - 1]);
        let is_intels = queue.device().platform().name() == "Intel(R) OpenCL";
        let lost = if is_intels { rounds * LOST_BY_INTELS_RUNTIME } else { 0 };
        assert!(last.heap < first.heap + SLACK + lost && last.files <= first.files);
        assert!(last.threads < first.threads + THREADS);
        // These settle only after a while, and other tests would share the GPU with a quick run.
        if !time.is_zero() {
            assert!(last.resident < first.resident + PAGE_SLACK + lost);
            let settled = samples[..5].iter().flat_map(|sample| sample.free_on_gpu).min();
            assert!(last.free_on_gpu.map(|bytes| bytes + PAGE_SLACK as u64) >= settled);
        }
        Ok(())
    };
    let finished = in_child(|child| child, body)?;
    print!("{}", if time.is_zero() { "" } else { &finished.stdout });
    Ok(())
}
