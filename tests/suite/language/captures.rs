//! A closure captures the places that it uses, each by value or by reference as Rust decides.

use std::array;

use sycl::prelude::*;

use super::data::{digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_reference_may_be_reassigned_after_its_target_is_captured,
        a_closure_may_reassign_a_reference,
        a_consumed_value_is_captured_by_value,
        a_changed_value_is_moved_only_where_rust_moves_it,
        a_mutable_binding_changes_only_its_own_copy,
        a_reference_into_a_borrowed_value_outlives_a_loop,
        a_fault_names_the_line_of_a_closure_without_braces;
}

#[device]
struct Cursor<'a> {
    rest: &'a [i32],
}

#[device]
impl Cursor<'_> {
    fn sum_and_skip(&mut self, count: usize) -> i32 {
        let head = (0..count).map(|i| self.rest[i]);
        self.rest = &self.rest[count..];
        head.sum()
    }
}

fn a_reference_may_be_reassigned_after_its_target_is_captured(queue: &Queue) -> Outcome {
    operations!(fn targets, TEXTS(a, b: i32) -> i32 {
        { let all = [a, b, 5, 9, 20]; let mut at = Cursor { rest: &all }; at.sum_and_skip(wrap(a, 3)) * 50 + at.sum_and_skip(2) };
        { let (mut x, mut y) = (a, b); let mut t = (&mut x,); let mut add = || *t.0 += 10; t.0 = &mut y; add(); *t.0 += 1; x * 50 + y };
        { let mut r = &a; let get = || *r; r = &b; get() * 50 + *r };
        { let (mut x, mut y) = (a, b); let mut r = &mut x; let mut add = || *r += 10; r = &mut y; add(); *r += 1; x * 50 + y };
        { let (x, y) = ([a, 1], [b, 2]); let mut t = (0, &x); let get = |i| t.1[wrap(i, 2)]; t.1 = &y; get(b) * 50 + t.1[0] };
    });
    subject!(targets).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
trait Reader {
    fn pop(&mut self) -> i32;
}

#[device]
impl Reader for &[i32] {
    fn pop(&mut self) -> i32 {
        let first = self[0];
        *self = &self[1..];
        first
    }
}

fn a_closure_may_reassign_a_reference(queue: &Queue) -> Outcome {
    operations!(fn reassigning, TEXTS(a, b: i32) -> i32 {
        { let all = [a, b, 3, 4]; let mut r = &all[..]; let read: [i32; 3] = array::from_fn(|_| r.pop()); digest(&read) ^ digest(r) };
        { let all = [a, b, 3]; let mut r = &all[..]; let mut skip = || { let ref mut own = r; *own = &own[1..]; }; skip(); skip(); digest(r) };
        { let mut r = &a; let mut turn = || r = &b; if a > 0 { turn(); } *r };
        { let all = [a, b, 3]; let mut r = &all[..]; let mut own = move || r.pop(); own(); own() * 50 + r[0] };
    });
    subject!(reassigning).compare(queue, TEXTS, &pairs(queue), equal)
}

/// It is not `Copy`.
#[device]
struct Token(i32);

#[device]
fn spend(token: Token) -> i32 {
    token.0
}

fn a_consumed_value_is_captured_by_value(queue: &Queue) -> Outcome {
    operations!(fn consuming, TEXTS(a, b: i32) -> i32 {
        { let mut t = Token(a); let f = || spend(t); t = Token(b); f() * 50 + t.0 };
        { let mut t = (Token(a), 1); let f = || spend(t.0); t = (Token(b), 2); f() * 50 + t.0.0 + t.1 };
        { let mut t = Token(a); let f = || { t.0 += 1; let own = t; own.0 }; t = Token(b); f() * 50 + t.0 };
        { let mut t = Some(Token(a)); let f = || match t { Some(own) => spend(own), None => 0 }; t = None; f() + t.is_none() as i32 };
        { let mut t = Token(a); let f = || || spend(t); t = Token(b); f()() * 50 + t.0 };
    });
    subject!(consuming).compare(queue, TEXTS, &pairs(queue), equal)
}

/// The attribute cannot see that it is `Copy`.
#[derive(Clone, Copy)]
#[device]
struct Coin<T>(T);

#[device]
enum Purse {
    Only(Token, i32),
}

fn a_changed_value_is_moved_only_where_rust_moves_it(queue: &Queue) -> Outcome {
    operations!(fn changing, TEXTS(a, b: i32) -> i32 {
        { let mut c = Coin(a); let mut f = || { c.0 += b; let copy = c; copy.0 }; f(); f() * 50 + c.0 };
        { let mut t = Token(a); let mut f = || { t.0 += b; _ = t; }; f(); t.0 };
        { let (mut t, mut n) = ((a, Token(b)), 0); let mut f = || { t.0 += 1; (n, _) = t; }; f(); t.0 * 50 + n };
        { let mut p = Purse::Only(Token(a), b); let f = || { let Purse::Only(t, ref mut n) = p; *n += spend(t); }; f(); let Purse::Only(_, n) = p; n };
        { let (mut x, mut y) = (a, b); let mut r = &mut x; let f = || { **(&mut r) += 1; let own = r; *own += 1; }; r = &mut y; f(); x * 50 + y };
        { let (mut x, mut y) = (a, b); let mut o = Some(&mut x); let f = || { if b < 0 { o = None; } if let Some(r) = o { *r += 1; } }; o = Some(&mut y); f(); x * 50 + y };
        { let mut n = a; let mut o = Some(|| { n += b; n }); let mut f = || o.as_mut().unwrap()(); f(); f() };
    });
    subject!(changing).compare(queue, TEXTS, &pairs(queue), equal)
}

fn a_mutable_binding_changes_only_its_own_copy(queue: &Queue) -> Outcome {
    operations!(fn bound, TEXTS(a, b: i32) -> i32 {
        { let all = [a, b]; let f = |[_, ref mut rest @ ..]: [i32; 2]| { rest[0] += 9; rest[0] }; f(all) * 50 + all[wrap(a, 2)] };
        { let mut sum = 0; for [ref mut all @ ..] in [[1, 2]; 2] { all[wrap(a, 2)] += b; sum += all[0]; } sum };
    });
    subject!(bound).compare(queue, TEXTS, &pairs(queue), equal)
}

fn a_reference_into_a_borrowed_value_outlives_a_loop(queue: &Queue) -> Outcome {
    operations!(fn kept, TEXTS(a, b: i32) -> i32 {
        { let (x, y) = (([a, 1],), ([b, 2],)); let mut best = &x.0; for t in [&x, &y] { if t.0[0] > best[0] { best = &t.0; } } best[1] };
        { let (x, y) = (([a, 1],), ([b, 2],)); [&x, &y].iter().flat_map(|t| t.0.iter()).fold(0, |sum, v| sum * 3 + v) };
    });
    subject!(kept).compare(queue, TEXTS, &pairs(queue), equal)
}

fn a_fault_names_the_line_of_a_closure_without_braces(queue: &Queue) -> Outcome {
    const LINE: u32 = line!() + 4;
    #[kernel]
    fn look_up(table: &[u32], index: &mut u32) {
        let first = *index as usize;
        let at = |offset: usize| table[first + offset];
        *index = at(0);
        *index += at(1);
    }
    let (table, mut index) = (Buffer::zeroed(queue, 2)?, Buffer::filled(queue, 1, 1)?);
    queue.parallel_for(1, look_up::bind(&table, &mut index))?;
    expect_error(queue.wait(), Errc::Kernel, &[&format!("{}:{LINE}:", file!())]);
    Ok(())
}
