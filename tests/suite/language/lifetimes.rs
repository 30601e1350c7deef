//! References that live longer than the variable or the iteration that they came through.

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_closure_keeps_what_a_reference_pointed_to,
        a_move_in_a_panics_arguments_is_refused,
        a_reference_into_a_chosen_value_outlives_a_loop,
        a_reference_into_an_iterations_copy_is_refused;
}

fn a_closure_keeps_what_a_reference_pointed_to(queue: &Queue) -> Outcome {
    operations!(fn captures, TEXTS(a, b: i32) -> i32 {
        { let all = [a, b]; let mut rest = &all[..]; let at = |i: usize| rest[i]; rest = &rest[1..]; at(0) * 9 + rest[0] };
        { let all = [a, b]; let mut rest = &all[..]; let mut advance = || rest = &rest[1..]; advance(); rest[0] };
    });
    subject!(captures).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn last_positive(n: i32) -> i32 {
    let (a, b) = (([n, 1],), ([-n, 2],));
    let mut best = None;
    for _ in 0..n {
        for candidate in [&a, &b] {
            if candidate.0[0] > 0 {
                best = Some(&candidate.0);
            }
        }
    }
    best.map_or(0, |best| best[1])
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

#[device]
struct Row {
    cells: [i32; 2],
    spare: Option<[i32; 2]>,
}

static ROWS: (Row, Row) =
    (Row { cells: [1, 9], spare: None }, Row { cells: [4, 5], spare: Some([2, 3]) });

#[device]
fn pick<'a>(i: i32, even: &'a Row, odd: &'a Row) -> &'a Row {
    if i % 2 == 0 { even } else { odd }
}

fn a_reference_into_a_chosen_value_outlives_a_loop(queue: &Queue) -> Outcome {
    operations!(fn chosen, TEXTS(a, b: i32) -> i32 {
        last_positive(a);
        last_kept(a);
        (b..a).map(|i| &pick(i, &ROWS.0, &ROWS.1).cells).max_by_key(|it| it[0]).map_or(0, |it| it[1]);
        { let (p, q) = (Row { cells: [a, b], spare: Some([b, 7]) }, Row { cells: [b, 3], spare: None });
          (b..a).map(|i| &pick(i, &p, &q).cells).min_by_key(|it| it[0]).map_or(0, |it| it[1]) * 50
              + (b..a).filter_map(|i| pick(i, &p, &q).spare.as_ref()).last().map_or(0, |it| it[0]) };
    });
    subject!(chosen).compare(queue, TEXTS, &pairs(queue), equal)
}

// The call must stay on one line, which the error names.
#[rustfmt::skip]
fn a_reference_into_an_iterations_copy_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let row = ([*x, 1],); let all = [&row; 17]; (0..*x as usize).map(|i| &all[i].0).max_by_key(|it| it[0]).unwrap()[1] }, ["each iteration makes anew"]);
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
