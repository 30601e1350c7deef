//! `?`, the rarer methods of `Option` and `Result`, the wrappers of numbers, and `char`.

use std::cmp::{self, Reverse};
use std::mem;
use std::num::{Saturating, TryFromIntError, Wrapping};
use std::ops::{BitAnd, BitOr, BitXor, ControlFlow, Not};

use sycl::prelude::*;

use super::digest::{digests, drain};
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: errors_are_passed_on_as_on_the_host, wrappers_and_chars_agree;
}

#[device]
#[derive(Clone, Copy)]
struct Failure(i32);

impl Default for Failure {
    fn default() -> Self {
        Self(42)
    }
}

#[device]
impl From<TryFromIntError> for Failure {
    fn from(_: TryFromIntError) -> Self {
        Self(-1)
    }
}

#[device]
fn byte_quotient(a: i32, b: i32) -> Result<u8, Failure> {
    Ok(u8::try_from(a.checked_div(b).ok_or(Failure(a))?)?)
}

#[device]
fn halved(x: i32) -> ControlFlow<i32, i32> {
    if x % 2 == 0 { ControlFlow::Continue(x / 2) } else { ControlFlow::Break(x) }
}

/// Has a standard function's name, and needs its generic argument.
#[device]
fn take<const N: i32>(x: i32) -> i32 {
    x % N
}

// A closure that divides by `b` shows by its fault whether it ran.
digests!(fn errors, ERRORS(a, b: i32) {
    let (mut a, b) = (*a, *b);
    let mut x = if a % 2 == 0 { None } else { Some(a) };
    let mut result: Result<i32, u8> = if a > 0 { Ok(a) } else { Err(a as u8) };
    let other: Result<i32, u8> = if b > 1 { Ok(b) } else { Err(b as u8) };
} {
    byte_quotient(a, b).map_err(|failure| failure.0);
    { let widened = || -> Result<i32, i64> { Ok(result? ^ other?) }; widened() };
    { let it = (|| halved(halved(a)?))(); (it.is_break(), it.continue_value(), it.break_value()) };
    (result.and(other), result.or(other)); result.and_then(|x| other.map(|_| x / b));
    result.or_else(|error| other.map_err(|_| i32::from(error) / b));
    (result.map_or(7, |x| x / b), result.map_or_else(i32::from, |x| x % 3));
    result.inspect(|x| _ = x / b).inspect_err(|error| a = (*error).into()).map(|_| a).unwrap_or(a);
    result.expect_err("it is positive"); (result.as_ref().copied(), result.as_ref().cloned());
    { if let Err(error) = result.as_mut() { *error = 9; } result.iter_mut().for_each(|x| *x = b); (result, drain(result.iter())) };
    (result.map(|_| x).transpose(), x.map(|_| other).transpose(), result.map(|_| other).flatten());
    (result.map(Failure).unwrap_or_default().0, x.map(Failure).unwrap_or_default().0);
    x.ok_or_else(|| 6 / b); x.inspect(|x| _ = x / b); x.zip(other.ok()).unzip();
    (x.take_if(|x| { *x ^= 8; *x > b }), x); { *x.get_or_insert_with(|| 6 / b) ^= 8; x };
    { *x.get_or_insert_default() ^= 8; x.iter_mut().for_each(|x| *x ^= b); x };
    { let mut held = x.as_mut(); if let Some(x) = held.as_deref_mut() { *x = b; } held.as_deref().copied() };
    { let mut all = (Failure(a), [b, a]); (mem::take(&mut all.0).0, mem::take(&mut all.1), (all.0.0, all.1)) };
    take::<3>(a); [(a..).contains(&b), (..a).contains(&b), (..=a).contains(&b)];
    (cmp::min_by(a, b, |a, b| (a & 1).cmp(&(b & 1))), cmp::max_by(a, b, |a, b| (a & 1).cmp(&(b & 1))));
    (cmp::min_by_key(a, b, |x| x & 1), cmp::max_by_key(a, b, |x| x & 1));
    [[a, b].into_iter().fold(6, BitAnd::bitand), BitOr::bitor(a, &b), BitXor::bitxor(a, b), Not::not(a)];
    (Reverse(a).cmp(&Reverse(b)), (1, Reverse(a)) < (1, Reverse(b)), Reverse(a).max(Reverse(b)).0);
});

fn errors_are_passed_on_as_on_the_host(queue: &Queue) -> Outcome {
    let values = [i32::MIN, -3, -1, 0, 1, 2, 3, 4, 700, i32::MAX];
    subject!(errors).compare(queue, ERRORS, &all_pairs(&values), equal)
}

const SEED: Wrapping<i8> = Wrapping(-77);

digests!(fn wrappers, WRAPPERS(a, b: u32) {
    let (a, b) = (*a, *b);
    let (mut x, y, mut p, q) = (Wrapping(a as i8), Wrapping(b as i8), Saturating(a as i8), Saturating(b as i8));
    let (mut byte, mut letter) = (a as u8, char::from_u32(a).unwrap_or('é'));
} {
    [x + y, x - &y, x * SEED, -x, !x, x & y, x | y, x ^ y, x << b as usize, x >> b as usize].map(|it| it.0);
    (x / y).0; (x % y).0; { x += y; x *= 3; x >>= 1; (x.0, x < y, x.max(y).0) };
    [p + q, p - q, p * q, -p, !p, p & q, p | q, p ^ q].map(|it| it.0); (p / q).0; (p % q).0;
    { p -= 100; p.0 }; (Wrapping(u128::from(a) << 100) * Wrapping(b.into())).0;
    [
        byte.is_ascii(), byte.is_ascii_alphabetic(), byte.is_ascii_alphanumeric(), byte.is_ascii_control(),
        byte.is_ascii_digit(), byte.is_ascii_graphic(), byte.is_ascii_hexdigit(), byte.is_ascii_lowercase(),
        byte.is_ascii_punctuation(), byte.is_ascii_uppercase(), byte.is_ascii_whitespace(),
        letter.is_ascii(), letter.is_ascii_alphabetic(), letter.is_ascii_hexdigit(), letter.is_ascii_control(),
    ];
    { byte.make_ascii_uppercase(); letter.make_ascii_lowercase(); (byte, letter, letter.eq_ignore_ascii_case(&'Z')) };
    {
        let mut word = [byte, b'x', b as u8];
        word[1..].make_ascii_uppercase();
        (word, word.is_ascii(), word[..2].eq_ignore_ascii_case(b"Ax"))
    };
    (letter.to_digit(b), letter.is_digit(16)); char::from_digit(a, b);
    (char::from(byte), (byte as char) < letter, (u64::from(letter), letter as i8, letter as u128));
    match letter { 'a'..='z' | '_' => 1, 'é' => 2, char::MAX => 3, _ => ('0'..='9').contains(&letter) as u8 };
});

fn wrappers_and_chars_agree(queue: &Queue) -> Outcome {
    let codes = (0..=0x101).chain([0x141, 0xD7FF, 0xD800, 0xDFFF, 0xE000, 0x10_FFFF, 0x11_0000]);
    let pairs = codes.flat_map(|a| [0, 1, 2, 10, 36, 37, 127, 128, 255].map(|b| (a, b)));
    subject!(wrappers).compare(queue, WRAPPERS, &Vec::from_iter(pairs), equal)
}
