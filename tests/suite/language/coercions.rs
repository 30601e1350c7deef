//! Where Rust turns a `&&T` into a `&T`, a device does too. Otherwise `*` would give a reference, so
//! each case copies a value out and then changes the original.

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        closures_coerce_their_arguments_and_results,
        branches_are_coerced_to_one_type,
        parts_and_assigned_values_are_coerced,
        ranges_arrays_and_library_arguments_are_coerced,
        a_coerced_operand_is_refused_with_its_cure;
}

#[device]
fn result_of<'a>(get: impl Fn() -> &'a i32) -> i32 {
    *get()
}

fn closures_coerce_their_arguments_and_results(queue: &Queue) -> Outcome {
    operations!(fn called, TEXTS(a, b: i32) -> i32 {
        { let r = &mut { a }; let copy = |v: &i32| *v; let old = copy(&r); *r = b; old };
        { let mut n = a; let mut r = &mut n; let set = |v: &mut i32| *v = b; set(&mut r); n };
        { let r = &mut { a }; let rr = &r; let get = || -> &i32 { rr }; let old = *get(); *r = b; old };
        { let r = &mut { a }; let rr = &r; let get = || { if b < 0 { return &b; } rr }; let old = *get(); *r = b; old };
        { let r = &mut { a }; let rr = &r; let old = result_of(|| rr); *r = b; old };
        { let r = &mut { a }; let old = *None::<&i32>.unwrap_or(&r); *r = b; old };
        { let r = &mut { a }; let old = *(a < b).then_some(&b).unwrap_or(&r); *r = b; old };
        { let r = &mut { a }; let old = *(a < b).then_some(&b).unwrap_or_else(|| &r); *r = b; old };
        { let r = &mut { a }; let mut o = Some(&b); o.replace(&r); let old = o.copied(); *r = b; old.unwrap() };
        { let r = &mut { a }; let old = Some(b).map::<&i32, _>(|_| &r).copied(); *r = b; old.unwrap() };
        { let r = &mut { a }; let old = i32::clone(&r); *r = b; old };
        { let (mut m, mut n) = (a, b); let mut r = &mut n; std::mem::swap(&mut m, &mut r); m - n };
    });
    subject!(called).compare(queue, TEXTS, &pairs(queue), equal)
}

fn branches_are_coerced_to_one_type(queue: &Queue) -> Outcome {
    operations!(fn joined, TEXTS(a, b: i32) -> i32 {
        { let r = &mut { a }; let q: &i32 = if a < b { &r } else { &b }; let old = *q; *r = 7; old };
        { let r = &mut { a }; let q = if false { &b } else { &r }; let old = *q; *r = 7; old };
        { let r = &mut { a }; let q = match b { 0 => &b, _ => &r }; let old = *q; *r = 7; old };
        { let r = &mut { a }; let q = loop { if false { break &b; } break &r }; let old = *q; *r = 7; old };
        { let r = &mut { a }; let old = *[&b, &r][1]; *r = 7; old };
    });
    subject!(joined).compare(queue, TEXTS, &pairs(queue), equal)
}

type Shared<'a> = &'a i32;

#[device]
fn first(all: &[(&i32, u8)]) -> i32 {
    *all[0].0
}

fn parts_and_assigned_values_are_coerced(queue: &Queue) -> Outcome {
    operations!(fn stored, TEXTS(a, b: i32) -> i32 {
        { let r = &mut { a }; let q: Shared<'_> = &r; let old = *q; *r = b; old };
        { let r = &mut { a }; let q: &i32; q = &r; let old = *q; *r = b; old };
        { let r = &mut { a }; let mut t = (&b, 1); t = (&r, 2); let old = *t.0; *r = b; old };
        { let r = &mut { a }; let o: Option<[&i32; 1]> = Some([&r]); let old = *o.unwrap()[0]; *r = b; old };
        { let r = &mut { a }; let old = first(&[(&r, 1)]); *r = b; old };
    });
    subject!(stored).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn fail() -> ! {
    panic!()
}

#[device]
#[allow(clippy::unnecessary_map_on_constructor, reason = "the library must call the closure")]
fn mapped<'a>(get: impl Fn(()) -> &'a i32) -> Option<i32> {
    Some(()).map(get).copied()
}

fn ranges_arrays_and_library_arguments_are_coerced(queue: &Queue) -> Outcome {
    operations!(fn passed, TEXTS(a, b: i32) -> i32 {
        { let mut p = &a; let range = &a..&mut p; p = &b; *range.end ^ *p };
        { let mut p = &a; let range = &a..=&mut p; p = &b; **range.end() ^ *p };
        { let mut p = &a; let all = [(&a, 1), (&mut p, 2)]; p = &b; *all[1].0 ^ *p };
        { let mut p = &a; let all = &[[&a], [&mut p]]; p = &b; *all[1][0] ^ *p };
        { let mut p = &a; let q: &i32 = std::convert::identity(&mut p); p = &b; *q ^ *p };
        { let mut p = &a; let q: &i32 = if a != b || a == b { &mut p } else { fail(); }; p = &b; *q ^ *p };
        { let mut p = b"a"; let all = [b"b", &mut p]; p = b"c"; i32::from(all[1][0] ^ p[0]) };
        { let r = &mut { a }; let rr = &r; let old = mapped(|()| rr); *r = b; old.unwrap() };
        { let mut o = Some(a); let mut r = &mut o; i32::from(Option::is_some(&mut r)) };
    });
    subject!(passed).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
struct Pair([i32; 2]);

#[device]
impl std::ops::Index<&i32> for Pair {
    type Output = i32;

    fn index(&self, at: &i32) -> &i32 {
        &self.0[*at as usize % 2]
    }
}

#[rustfmt::skip]
#[allow(clippy::needless_borrow, reason = "the coercion is the subject")]
fn a_coerced_operand_is_refused_with_its_cure(queue: &Queue) -> Outcome {
    refused!(queue, |x| Pair([1, 2])[&&*x], ["`index`", "does not coerce", "`&**x`"]);
    Ok(())
}
