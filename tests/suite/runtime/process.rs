//! What concerns the whole process: forks, its logger, and a ruined context.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Mutex;

use sycl::prelude::*;
use sycl_tests::process::SELECTOR;

use super::native_queue;
use crate::harness::{Outcome, expect_error, in_child};
use crate::interop::foreign::beside;
use crate::kernels::{divide, increment, warm_up};
use crate::loading::without_drivers;
use crate::stand_in::{first_queue, run};

tests! {
    once:
        a_fork_before_the_first_call_just_works,
        diagnostics_go_to_the_logger_alone,
        a_sticky_error_stays_on_the_stand_in;
    on_each_device: a_forked_child_gets_a_clear_error_and_the_parent_goes_on;
    on_each_device(|device| device.backend() == Backend::ExtOneapiCuda):
        a_sticky_error_stays_after_a_stray_access;
}

/// Runs `body` in a fork, which must succeed and exit. The parent keeps what `body` owns.
fn in_a_fork(body: impl FnOnce() -> Outcome) {
    let mut status = -1;
    // SAFETY: the other threads are the runtime's and the drivers', which is what is tested.
    unsafe {
        match libc::fork() {
            0 => {
                libc::alarm(60);
                libc::_exit(catch_unwind(AssertUnwindSafe(|| body().unwrap())).is_err().into())
            }
            child => libc::waitpid(child, &raw mut status, 0),
        }
    };
    assert_eq!(status, 0);
}

fn a_fork_before_the_first_call_just_works() -> Outcome {
    let body = || {
        in_a_fork(|| Ok(warm_up(&first_queue()?)?));
        Ok(warm_up(&native_queue()?)?)
    };
    in_child(|child| child, body).map(drop)
}

fn a_forked_child_gets_a_clear_error_and_the_parent_goes_on(queue: &Queue) -> Outcome {
    let body = || {
        let (own, mut x) = (Queue::new(queue.device())?, Buffer::zeroed(queue, 2)?);
        let event = own.parallel_for(2, increment::bind(&mut x))?;
        let mut owned = Some((own, x, event));
        in_a_fork(|| {
            let ((queue, mut x, event), words) = (owned.take().unwrap(), &["forked", "exec"]);
            expect_error(queue.parallel_for(2, increment::bind(&mut x)), Errc::Runtime, words);
            expect_error(queue.fill(&mut x, 0), Errc::Runtime, words);
            expect_error(queue.wait(), Errc::Runtime, words);
            expect_error(event.wait(), Errc::Runtime, words);
            expect_error(x.to_vec(), Errc::Runtime, words);
            expect_error(Buffer::<u8>::zeroed(&queue, 1), Errc::Runtime, words);
            expect_error(Queue::new(queue.device()), Errc::Runtime, words);
            expect_error(Context::new(queue.device()), Errc::Runtime, words);
            expect_error(sycl::devices(), Errc::Runtime, words);
            Ok(())
        });
        let (own, mut x, _) = owned.unwrap();
        own.parallel_for(2, increment::bind(&mut x))?;
        assert_eq!(x.to_vec()?, [2, 2]);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

struct Lines(Mutex<String>);

impl log::Log for Lines {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, it: &log::Record<'_>) {
        *self.0.lock().unwrap() += &format!("{} {}: {}\n", it.level(), it.target(), it.args());
    }

    fn flush(&self) {}
}

fn diagnostics_go_to_the_logger_alone() -> Outcome {
    static LINES: Lines = Lines(Mutex::new(String::new()));
    let body = || {
        log::set_logger(&LINES).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        let queue = first_queue()?;
        queue.parallel_for(1, divide::bind(0, &mut Buffer::zeroed(&queue, 1)?))?;
        drop(queue);
        let lines = LINES.0.lock().unwrap();
        assert!(
            lines.contains("WARN sycl: ONEAPI") && lines.contains("names ext_oneapi_cuda"),
            "{lines}"
        );
        assert!(lines.contains("ERROR sycl: an error was never collected"), "{lines}");
        Ok(())
    };
    let finished = in_child(|child| without_drivers(child).env(SELECTOR, "cuda;native_cpu"), body)?;
    assert_eq!(finished.stderr, "");
    Ok(())
}

/// `ruin` leaves the context so that the next wait fails for good.
fn expect_the_cause_to_stay(queue: &Queue, ruin: impl FnOnce() -> Outcome) -> Outcome {
    warm_up(queue)?;
    let (other, mut x) = (Queue::new(queue.device())?, Buffer::zeroed(queue, 2)?);
    other.set_error_handler(drop);
    ruin()?;
    let cause = queue.wait().unwrap_err().to_string();
    assert!(cause.contains("(700)") && cause.contains("compute-sanitizer"), "{cause}");
    for later in [
        queue.wait(),
        other.wait(),
        queue.parallel_for(2, increment::bind(&mut x)).map(drop),
        other.fill(&mut x, 1).map(drop),
        other.host_task((), |()| Ok(())).and_then(|task| task.wait()),
        x.to_vec().map(drop),
        native_queue()?.parallel_for(2, increment::bind(&mut x)).and_then(|it| it.wait()),
        Buffer::<u8>::zeroed(queue, 1).map(drop),
        Queue::new(queue.device()).map(drop),
    ] {
        assert_eq!(later.unwrap_err().to_string(), cause);
    }
    queue.set_error_handler(drop);
    Ok(warm_up(&native_queue()?)?)
}

fn a_sticky_error_stays_on_the_stand_in() -> Outcome {
    run(|books| {
        expect_the_cause_to_stay(&first_queue()?, || {
            books.fail("cuStreamSynchronize", 0, 700);
            Ok(())
        })
    })
}

fn a_sticky_error_stays_after_a_stray_access(queue: &Queue) -> Outcome {
    let stray = || {
        queue.parallel_for(1, increment::bind(&mut beside(queue).borrow(256, 1)?))?;
        Ok(())
    };
    in_child(|child| child, || expect_the_cause_to_stay(queue, stray)).map(drop)
}
