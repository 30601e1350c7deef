//! References that live longer than the variable or the iteration that they came through.

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_closure_keeps_what_a_reference_pointed_to,
        a_move_in_a_panics_arguments_is_refused,
        a_reference_into_an_iterations_copy_is_refused;
}

fn a_closure_keeps_what_a_reference_pointed_to(queue: &Queue) -> Outcome {
    operations!(fn captures, TEXTS(a, b: i32) -> i32 {
        { let all = [a, b]; let mut rest = &all[..]; let at = |i: usize| rest[i]; rest = &rest[1..]; at(0) * 9 + rest[0] };
        { let all = [a, b]; let mut rest = &all[..]; let mut advance = || rest = &rest[1..]; advance(); rest[0] };
    });
    subject!(captures).compare(queue, TEXTS, &pairs(queue), equal)
}

#[kernel]
fn last_positive(out: &mut i32) {
    let (a, b) = (([*out, 1],), ([-*out, 2],));
    let mut best = None;
    for _ in 0..*out {
        for candidate in [&a, &b] {
            if candidate.0[0] > 0 {
                best = Some(&candidate.0);
            }
        }
    }
    *out = best.map_or(0, |best| best[1]);
}

/// Only the library's `last` holds the reference.
#[device]
#[allow(clippy::double_ended_iterator_last)]
fn last_kept(n: i32) -> i32 {
    let mut total = 0;
    for i in 0..n {
        let (a, b) = (([n, i],), ([-n, 7],));
        let rows = [&a, &b].into_iter().map(|it| &it.0);
        total += rows.filter(|row| row[0] > 0).last().map_or(0, |row| row[1]);
    }
    total
}

#[kernel]
fn kept_by_the_library(out: &mut i32) {
    *out = last_kept(*out);
}

fn a_reference_into_an_iterations_copy_is_refused(queue: &Queue) -> Outcome {
    let launched = queue.single_task(kept_by_the_library::bind(&mut Buffer::filled(queue, 1, 5)?));
    expect_error(launched, Errc::Build, &[file!(), "each iteration makes anew"]);
    let launched = queue.single_task(last_positive::bind(&mut Buffer::filled(queue, 1, 5)?));
    expect_error(launched, Errc::Build, &[file!(), "each iteration makes anew"]);
    Ok(())
}

#[kernel]
fn moved_by_a_panic(out: &mut i32) {
    let mut rest = 0..*out;
    let advance = || {
        assert!(rest.next().is_some(), "{}", rest.count());
    };
    rest = 0..2;
    advance();
    *out = rest.start;
}

#[kernel]
fn set_inside_a_macro(out: &mut i32) {
    let mut rest = 0..*out;
    let advance = || {
        assert!(rest.next().is_some(), "{}", rest.count());
    };
    assert!({
        rest = 0..2;
        rest.start == 0
    });
    advance();
    *out = rest.start;
}

#[device]
struct Tally(i32);

#[device]
impl Tally {
    fn finish(self) -> i32 {
        self.0
    }

    fn restart(mut self) -> i32 {
        let advance = || {
            self.0 += 1;
            assert!(self.0 > 0, "{}", self.finish());
        };
        self = Self(7);
        advance();
        self.0
    }
}

#[kernel]
fn self_moved_by_a_panic(out: &mut i32) {
    *out = Tally(*out).restart();
}

fn a_move_in_a_panics_arguments_is_refused(queue: &Queue) -> Outcome {
    let mut out = Buffer::filled(queue, 1, 5)?;
    let launched = queue.single_task(set_inside_a_macro::bind(&mut out));
    expect_error(launched, Errc::Build, &[file!(), "also moves it"]);
    let launched = queue.single_task(self_moved_by_a_panic::bind(&mut out));
    expect_error(launched, Errc::Build, &[file!(), "also moves it"]);
    let launched = queue.single_task(moved_by_a_panic::bind(&mut Buffer::filled(queue, 1, 5)?));
    expect_error(launched, Errc::Build, &[file!(), "also moves it"]);
    Ok(())
}
