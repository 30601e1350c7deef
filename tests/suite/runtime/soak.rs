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

/// Heap bytes, resident bytes, open files and threads.
fn footprint(setting: &Setting) -> Outcome<[usize; 4]> {
    setting.contexts.iter().for_each(Context::trim_memory);
    // The threads of queues that were held back end soon after their work.
    thread::sleep(Duration::from_millis(200));
    let pages: usize =
        fs::read_to_string("/proc/self/statm")?.split(' ').nth(1).unwrap().parse()?;
    let count = |folder| fs::read_dir(folder).map(Iterator::count);
    Ok([heap_in_use(), pages * 4096, count("/proc/self/fd")?, count("/proc/self/task")?])
}

fn sixteen_threads_leave_memory_and_handles_flat(queue: &Queue) -> Outcome {
    let time = Duration::from_secs(count_in(VARIABLE, 0) as u64);
    let body = || {
        let setting = Setting::new(queue.device())?;
        soak(&setting, time / 10)?;
        let before = footprint(&setting)?;
        let rounds = soak(&setting, time)?;
        let after = footprint(&setting)?;
        println!(
            "{rounds} rounds took heap, resident bytes, files and threads from {before:?} to {after:?}"
        );
        assert!(after[0] < before[0] + SLACK && after[2] <= before[2], "{before:?} to {after:?}");
        assert!(after[3] < before[3] + THREADS, "{before:?} to {after:?}");
        Ok(())
    };
    let finished = in_child(|child| child, body)?;
    print!("{}", if time.is_zero() { "" } else { &finished.stdout });
    Ok(())
}
