//! Patterns, wherever they can stand.

use sycl::prelude::*;

use super::data::{Level, Point, Shape, digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: matches_agree, conditional_bindings_agree, destructuring_agrees;
}

const LOW: i32 = -1;
const HIGH: i32 = 6;
const ORIGIN: Point = Point { x: 0, y: 0 };
const PAIR: [i32; 2] = [1, 2];

fn matches_agree(queue: &Queue) -> Outcome {
    operations!(fn matching, TEXTS(a, b: i32) -> i32 {
        match a { i32::MIN..=-2 => 1, LOW => 2, 0 | 2 => 3, n @ (1 | 3) => n * 10, 4..HIGH => 5, HIGH.. => 6 };
        match a as u8 { ..b'\x02' => 1, 0x80..=u8::MAX => 2, _ => 3 };
        match a as f32 / b as f32 { 0.0 => 1, -1.0..1.0 => 2, f32::INFINITY => 3, x if x.is_nan() => 4, _ => 5 };
        match (a % 3, b > 1) { (0, true) => 1, (0, _) | (_, false) => 2, (n, true) => n * 7 };
        match (a, b) { (x, y) if x == y => 0, (x, _) | (_, x) if x > 2 => x, _ => -1 };
        // A guard runs once for each alternative that matches.
    { let mut tries = 0; match (a, b) { (1, _) | (_, 2) | (_, _) if { tries += 1; false } => {}, _ => {} } tries };
        { let mut tries = 0; match Shade::Gray { Shade::Gray | Shade::Grey if { tries += 1; false } => {}, _ => {} } tries };
        match (Point { x: a, y: b }) { ORIGIN => 1, Point { x: 0, y } | Point { x: y, y: 0 } => y, p @ Point { x: 1..=3, .. } => p.y * 9, _ => 4 };
        { let (none, rows): ([i32; 0], [[i32; 2]; 0]) = ([], []); i32::from([a, b][..wrap(b, 3)] == none) + rows.iter().map(|row| row.len() as i32 + row[1]).sum::<i32>() };
        match [a, b] { PAIR => 1, [0, x] => x, [.., -7] => 3, whole => digest(&whole) };
        match &[a, b, 3, a][..wrap(b, 5)] { [] => 0, [x] => *x, &[x, y] => x - y, [first, middle @ .., last] => first + digest(middle) * last };
        match Shape::pick(a, b) {
            Shape::Circle(r @ 1..) if r != 2 => r,
            Shape::Rectangle { height: 0 | 1, width: w } => w,
            Shape::Path([_, Point { y, .. }], Level::Low | Level::High) => y * 5,
            Shape::Path(..) | Shape::Empty => 70,
            _ => 80,
        };
        { let mut s = Shape::pick(a, b); match s { Shape::Circle(ref mut r) => *r = 1, Shape::Path(ref mut points, ref level) => points[0].x = *level as i32, _ => () } s.size() };
        { let mut x = Some(a); match x { Some(mut n) if n > 0 => { x = None; n += b; n + x.unwrap_or(100) } _ => 0 } };
        match (&Some(&(a, b)), &a) { (Some((1, y)), _) => *y, (&Some(&(x, 2)), _) => x, (_, 3) => 30, _ => 9 };
        matches!(Shape::pick(a, b), Shape::Circle(n) | Shape::Rectangle { height: n, .. } if n > 1) as i32;
        { let mut sum = 0; for i in 0..a { sum += match i % 4 { 0 => continue, 3 if i > b => break, n => n }; } sum };
        match (a as u64) << 60 { 0 => 0, 0x9000_0000_0000_0000..=u64::MAX => 1, _ => 2 };
        match a.cmp(&b) { std::cmp::Ordering::Less => 1, order => order as i32 * 4 };
    });
    subject!(matching).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn halve(x: i32) -> Option<i32> {
    (x % 2 == 0).then_some(x / 2)
}

#[device]
fn combine(values: &[i32], at: i32) -> Option<(i32, u8)> {
    let mut sum = halve(*values.get(at as usize)?)?;
    for value in values {
        sum += 12_i32.checked_div(*value)?;
    }
    Some((sum, halve(at)?.count_ones() as u8))
}

fn conditional_bindings_agree(queue: &Queue) -> Outcome {
    operations!(fn conditions, TEXTS(a, b: i32) -> i32 {
        if let Some(x) = halve(a) { x } else if let Some(a) = halve(b) { a * 10 } else { a * 100 };
        if let Some(x) = halve(a) && x != 0 && let q = b / x && let 0..=2 = q { q + x } else { -a };
        { let Some(x) = halve(a) else { return }; let (1 | 2 | 3) = b else { return }; x + b };
        { let mut sum = 0; for i in 0..a { let Shape::Circle(r) = Shape::pick(i, b) else { sum += 1; continue }; sum += r * 10; } sum };
        { let Some(x) = halve(a) else { panic!("odd") }; x };
        { let (mut x, mut turns) = (a * 8, 0); while let Some(half) = halve(x) && turns < b { x = half; turns += 1; } x * 20 + turns };
        combine(&[6, b, 2], a).map_or(-1, |(sum, half)| sum * 10 + half as i32);
        { let both = || Some(halve(a)? + halve(b)?); both().unwrap_or(99) + 1 };
        'search: { for i in 0..a { if let Some(h) = halve(i + b) && h > 2 { break 'search h; } } -1 };
        { let (x, y) = 'outer: loop { for i in 0.. { if i * i > a { break 'outer (i, [b, i]); } } }; x + digest(&y) };
        { let mut n = 0; 'a: while n < 20 { n += 1; 'b: for i in 0..3 { if i == a { break 'b; } n += 2; } if n > b { break 'a; } } n };
        { let mut x = Some(a); let mut sum = 0; while let Some(n) = x { x = if n > b { Some(n - 2) } else { None }; sum += n; } sum };
    });
    subject!(conditions).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn cross(&Point { x, y }: &Point, [u, v]: [i32; 2], (mut scale, _): (i32, bool), _: u8) -> i32 {
    scale += 1;
    (x * v - y * u) * scale
}

fn destructuring_agrees(queue: &Queue) -> Outcome {
    operations!(fn destructuring, TEXTS(a, b: i32) -> i32 {
        { let (first, .., (inner, _), last) = (a, 1, 2, (b, 3), 4); first * inner + last };
        { let [head, rest @ ..] = [a, b, 3, 4]; let [.., x, _] = rest; head + digest(&rest) + x };
        { let mut x = [a, b, 3]; let [first, rest @ ..] = &mut x; rest[wrap(a, 2)] += *first; digest(&x) };
        { let mut x = [a, b, 3]; let [_, mut rest @ ..] = x; rest[0] = 9; x[2] = 8; digest(&x) - digest(&rest) };
        { let whole @ Point { x: left, .. } = Point { x: a, y: b }; whole.y * 20 + left };
        { let mut t = (a, b); let (ref mut x, y) = t; *x += y; let ref r = t; r.0 };
        'found: { const ONE: i32 = 1; let p = [a, b]; let ONE = a else { break 'found 0 }; p[1] };
        { let (Ok(x) | Err(x)) = if a < b { Ok(a) } else { Err(b * 2) }; x };
        cross(&Point { x: a, y: 2 }, [b, 3], (a, true), 0);
        { let (mut x, mut y) = (a.abs(), b.abs()); while y != 0 { (x, y) = (y, x % y); } x };
        { let mut x = [a, b, 1]; let mut p = ORIGIN; [x[1], _, p.y] = x; (x[0], (p.x, _)) = (p.y, (x[0], 0)); digest(&x) + p.x };
        { let (mut x, mut i) = ([0; 3], 0); (i, x[i]) = (wrap(a, 3), b); digest(&x) };
        { let mut sum = 0; for (i, &(x, [y, _])) in [(a, [b, 0]), (2, [a, 1])].iter().enumerate() { sum += x * y + i as i32; } sum };
        // `_` reads nothing, but the index is still checked.
        { let x = [1, 2]; let _ = x[a as usize]; _ = x[b as usize]; 1 };
    });
    subject!(destructuring).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
#[derive(PartialEq)]
enum Shade {
    Gray,
}

impl Shade {
    #[allow(non_upper_case_globals)]
    const Grey: Self = Self::Gray;
}
