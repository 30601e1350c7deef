//! When commands ran: from their events, and in a trace.

use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;
use sycl::prelude::*;
use tempfile::TempDir;

use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::{delay, slow_copy};

tests! {
    once: a_trace_that_cannot_be_written_is_only_a_warning;
    on_each_device: times_keep_the_order_of_commands_and_need_a_profiling_queue;
    on_each_device(super::takes_threads):
        a_host_tasks_time_is_what_it_took,
        a_trace_has_commands_copies_and_compiles;
}

fn times_keep_the_order_of_commands_and_need_a_profiling_queue(queue: &Queue) -> Outcome {
    let timed = Queue::builder(queue.device()).profiling(true).build()?;
    let (x, mut y) = (Buffer::filled(&timed, 2, 1)?, Buffer::zeroed(&timed, 2)?);
    let before = Instant::now();
    let launched = timed.parallel_for(2, slow_copy::bind(delay(queue), &x, &mut y))?;
    let (second, first) = (timed.fill(&mut y, 0)?.profile()?, launched.profile()?);
    assert!(before <= first.submitted() && first.submitted() <= first.started());
    assert!(first.duration() > Duration::ZERO && first.duration() <= before.elapsed());
    assert!(first.started() <= second.started(), "{first:?} {second:?}");
    expect_error(queue.marker()?.profile(), Errc::Invalid, &["profiling"]);
    Ok(())
}

fn a_host_tasks_time_is_what_it_took(queue: &Queue) -> Outcome {
    const NAP: Duration = Duration::from_millis(40);
    let (timed, before) = (Queue::builder(queue.device()).profiling(true).build()?, Instant::now());
    let task = timed.host_task((), |()| {
        thread::sleep(NAP);
        Ok(())
    })?;
    let took = task.profile()?.duration();
    assert!(NAP.mul_f32(0.99) <= took && took <= before.elapsed(), "{took:?}");
    Ok(())
}

fn work(queue: &Queue) -> Outcome {
    let (x, mut y) = (Buffer::from_slice(queue, &[1, 2])?, Buffer::for_output(queue, 2)?);
    queue.copy(&x, &mut y)?;
    queue.parallel_for(2, slow_copy::bind(delay(queue), &x, &mut y))?;
    queue.host_task((), |()| Ok(()))?;
    assert_eq!(y.to_vec()?, [1, 2]);
    Ok(queue.wait()?)
}

fn a_trace_has_commands_copies_and_compiles(queue: &Queue) -> Outcome {
    let folder = TempDir::new()?;
    let path = folder.path().join("a \"trace\" %p.json");
    in_child(|child| child.env("SYCL_TRACE", &path), || work(queue))?;
    let file = fs::read_dir(&folder)?.next().unwrap()?;
    assert!(!file.file_name().to_string_lossy().contains('%'));
    let entries: Vec<Value> = serde_json::from_slice(&fs::read(file.path())?)?;
    let find = |name: &str| {
        let found = entries.iter().find(|it| it["name"].as_str().unwrap().ends_with(name));
        found.unwrap_or_else(|| panic!("no `{name}` in {entries:#?}"))
    };
    let [copy, kernel, task] = ["copy", "kernels::slow_copy", "host task"].map(find);
    assert!(kernel["ph"] == "X" && kernel["dur"].as_f64() > Some(0.0));
    assert!(kernel["tid"] == task["tid"] && kernel["ts"].as_f64() <= task["ts"].as_f64());
    assert!(copy["ts"].as_f64() <= kernel["ts"].as_f64());
    assert_ne!(find("read 8 bytes")["tid"], kernel["tid"]);
    assert_ne!(find("`slow_copy`")["tid"], kernel["tid"]);
    Ok(())
}

fn a_trace_that_cannot_be_written_is_only_a_warning() -> Outcome {
    let body = || work(&super::native_queue()?);
    for (path, words) in [("/absent/trace.json", "Set SYCL_TRACE"), ("/dev/full", "ends here")] {
        let said = in_child(|child| child.env("SYCL_TRACE", path), body)?.stderr;
        assert_eq!(said.matches(words).count(), 1, "{said}");
    }
    assert_eq!(in_child(|child| child.env("SYCL_TRACE", " "), body)?.stderr, "");
    Ok(())
}
