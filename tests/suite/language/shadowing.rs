//! A name means what rustc resolves it to, however it is spelled.

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_blocks_item_hides_a_variable,
        a_foreign_item_hides_a_variable,
        a_variant_may_be_imported_under_anothers_name,
        a_users_item_may_have_a_standard_name;
}

#[device]
fn step(x: i32) -> i32 {
    x + 1
}

#[device]
fn min(a: i32, b: i32) -> i32 {
    a + b
}

mod other {
    pub const LIMIT: i32 = 70;

    #[sycl::device]
    pub fn step(x: i32) -> i32 {
        x * 10
    }

    #[sycl::device]
    pub fn max(a: i32, b: i32) -> i32 {
        a - b
    }
}

#[allow(non_snake_case, non_upper_case_globals)]
fn a_blocks_item_hides_a_variable(queue: &Queue) -> Outcome {
    operations!(fn items, TEXTS(a, b: i32) -> i32 {
        { let step = |x: i32| x + 2; step(a) * 500 + { use other::step; step(b) } };
        { let step = |x: i32| x + 2; step(a) * 500 + { use other::*; step(b) } };
        step(a) * 500 + { use other::*; step(b) };
        { use std::cmp::*; max(a, b) * 50 + { use other::*; max(a, b) } };
        { let LIMIT = a; LIMIT * 500 + { use other::LIMIT; LIMIT } };
        { let scale = a; scale * 500 + { static scale: i32 = 7; scale } };
        { let scale = a; scale * 500 + { const scale: i32 = 7; scale * b } };
        { let scale = a; { unsafe extern "C" {} scale * b } };
        min(a, b) * 50 + { use std::cmp::max as min; min(a, b) };
        // This glob brings no such name.
        { let scale = a; { use other::*; scale * LIMIT } };
    });
    subject!(items).compare(queue, TEXTS, &pairs(queue), equal)
}

#[rustfmt::skip]
#[allow(unused_variables)]
fn a_foreign_item_hides_a_variable(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let abs = |v: i32| v + 100; { unsafe extern "C" { safe fn abs(v: i32) -> i32; } abs(*x) } }, ["abs"]);
    Ok(())
}

#[device]
#[derive(Clone, Copy)]
enum Verdict {
    Err(i32),
    Ok(i32),
    Low { by: i32 },
    High { by: i32 },
    Empty,
    Full,
}

#[device]
fn code(verdict: Verdict) -> i32 {
    match verdict {
        Verdict::Err(x) => 100 + x,
        Verdict::Ok(x) => 200 + x,
        Verdict::Low { by } => 300 + by,
        Verdict::High { by } => 400 + by,
        Verdict::Empty => 500,
        Verdict::Full => 600,
    }
}

fn a_variant_may_be_imported_under_anothers_name(queue: &Queue) -> Outcome {
    use Verdict::{Empty as Full, Err as Ok, Full as Empty, High as Low, Low as High, Ok as Err};
    operations!(fn renamed, TEXTS(a, b: i32) -> i32 {
        code(if a < b { Ok(a) } else { Err(b) });
        code(if a < b { Low { by: a } } else { High { by: b } });
        code(if a < b { Empty } else { Full });
        code(Some(a).map(Ok).unwrap());
        match if a < b { Verdict::Err(a) } else { Verdict::Ok(b) } { Ok(x) => x, Err(x) => 50 * x, _ => 9 };
        match if a < b { Verdict::Low { by: a } } else { Verdict::Full } { High { by } => by, Empty => 77, _ => 99 };
    });
    subject!(renamed).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
#[derive(Clone, Copy)]
struct Box {
    low: i32,
    high: i32,
}

#[device]
impl Box {
    fn new(low: i32, high: i32) -> Self {
        Self { low, high }
    }

    fn to_vec(self) -> [i32; 2] {
        [self.low, self.high]
    }
}

#[device]
struct Arc(i32);

#[device]
impl Arc {
    fn new(degrees: i32) -> Self {
        Self(degrees % 360)
    }
}

#[device]
trait Index {
    fn flat(self) -> usize;
}

#[device]
impl Index for i32 {
    fn flat(self) -> usize {
        (self & 1) as usize
    }
}

#[device]
trait Hash {
    fn hash(self) -> i32;
}

#[device]
impl Hash for i32 {
    fn hash(self) -> i32 {
        self.wrapping_mul(31)
    }
}

fn a_users_item_may_have_a_standard_name(queue: &Queue) -> Outcome {
    operations!(fn namesakes, TEXTS(a, b: i32) -> i32 {
        Box::new(a, b).to_vec()[a.flat()];
        Arc::new(a * 100).0 + b.hash();
        Hash::hash(a) + <i32 as Index>::flat(b) as i32;
    });
    subject!(namesakes).compare(queue, TEXTS, &pairs(queue), equal)
}
