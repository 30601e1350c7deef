//! Arrays, tuples, structs and enums in private memory.

use sycl::prelude::*;

use super::oracle::{all_pairs, equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: arrays_and_tuples_agree, structs_agree, enums_agree;
}

/// The operands of the constructs' tests. A simulator gets a third of them.
pub fn pairs(queue: &Queue) -> Vec<(i32, i32)> {
    let step = if queue.device().has(Aspect::Emulated) { 3 } else { 1 };
    all_pairs(&[-7, -1, 0, 1, 2, 3, 6, 13]).into_iter().step_by(step).collect()
}

/// An index below `len` that the compiler cannot know.
#[device]
pub fn wrap(x: i32, len: usize) -> usize {
    x.rem_euclid(len as i32) as usize
}

/// One number that depends on each of the values and on their order.
#[device]
pub fn digest(values: &[i32]) -> i32 {
    let mut hash = values.len() as i32;
    for &value in values {
        hash = hash.wrapping_mul(31).wrapping_add(value);
    }
    hash
}

fn arrays_and_tuples_agree(queue: &Queue) -> Outcome {
    operations!(fn arrays, TEXTS(a, b: i32) -> i32 {
        [a, b, a + b, 4][a as usize];
        { let mut x = [a; 5]; let copy = x; x[wrap(b, 5)] = 99; digest(&x) ^ digest(&copy) };
        { let mut m = [[0; 3]; 4]; m[wrap(a, 4)][wrap(b, 3)] = 7; m[0] = m[wrap(b, 4)]; digest(&m[0]) + m[3][1] };
        { let mut cube = [[[1_u8; 2]; 3]; 2]; cube[wrap(a, 2)][wrap(b, 3)] = [5, 6]; cube[1][wrap(a, 3)][1] as i32 };
        { let mut sieve = [true; 200];
          for i in 2..15 { let mut j = i * i; while j < sieve.len() { sieve[j] = false; j += i; } }
          sieve[wrap(a * b, 200)] as i32 };
        { let mut x = [3, a, -2, b, 5];
          for i in 1..x.len() { let mut j = i; while j > 0 && x[j - 1] > x[j] { x.swap(j - 1, j); j -= 1; } }
          digest(&x) };
        { let mut x = [a, b, 1]; x = [x[2], x[0], x[1]]; digest(&x) };
        { let mut x = [a, b]; for _ in 0..a { x = [x[1], x[0] + x[1]]; } digest(&x) };
        { let x = if a < b { [a; 40] } else { [b; 40] }; x[wrap(b, 40)] };
        { let none: [i32; 0] = []; digest(&none) + none.len() as i32 + none[a as usize] };
        { let mut units = [(); 3]; units[a as usize] = (); units.len() as i32 };
        { let mut pairs = [(0_u8, 0_i64); 4]; pairs[wrap(a, 4)] = (b as u8, -1 << 40); pairs[1].0 |= 1;
          let (low, high) = pairs[wrap(b, 4)]; low as i32 + (high >> 38) as i32 };
        { let mut t = (a, (b, [a, b]), ()); t.1.1[wrap(a, 2)] += t.0; t.1.0 = 3; t.1.0 + digest(&t.1.1) };
        { let single = (a,); let mut t = (single, b); t = ((t.1,), t.0.0); t.0.0 * 20 + t.1 };
        { let mut next = [1, 2, 3, 0]; let mut at = wrap(a, 4); for _ in 0..b { next[at] = next[next[at]]; at = next[at]; } at as i32 };
        ((a, b) < (b, 2)) as i32 + 2 * ([a, 1] == [b, a]) as i32 + 4 * ([[a], [b]] >= [[1], [2]]) as i32;
        { let table: [[i32; 3]; 2] = core::array::from_fn(|i| core::array::from_fn(|j| a * i as i32 + b * j as i32));
          digest(&table.map(|row| digest(&row))) };
        { let mut x = [[a; 20]; 2]; x[1][3] = b; (x[0], x[1]) = (x[1], x[0]); x[0][3] * 20 + x[1][3] };
        { let mut x = [a; 20]; x[3] = b; x = core::array::from_fn(|i| x[(i + 19) % 20]); x[4] * 20 + x[5] };
        { let mut x = [a, b, 3]; let mut sum = 0; for value in x { x[2] = 50; sum += value; } sum + x[2] };
        { let mut big = [a; 64]; let old = big; for i in 0..64 { big[i] = old[63 - i] + i as i32; } big[wrap(b, 64)] + old[9] };
    });
    subject!(arrays).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Point {
    pub x: i32,
    pub y: i32,
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Meters(f32);

#[device]
#[derive(Clone, Copy, Default, PartialEq)]
struct Marker;

#[device]
#[derive(Clone, Default, PartialEq)]
struct Body {
    at: Point,
    trail: [Point; 3],
    alive: bool,
    tag: (u8, Marker),
    target: Option<Point>,
}

#[device]
#[derive(Clone, Copy)]
struct Pair<A, B = A>(A, B);

#[device]
struct Stack<T, const N: usize> {
    items: [T; N],
    len: usize,
}

#[device]
impl<T: Copy + Default, const N: usize> Stack<T, N> {
    fn new() -> Self {
        Self { items: [T::default(); N], len: 0 }
    }

    fn push(&mut self, item: T) {
        self.items[self.len] = item;
        self.len += 1;
    }

    fn pop(&mut self) -> Option<T> {
        self.len = self.len.checked_sub(1)?;
        Some(self.items[self.len])
    }
}

#[device]
struct Length<Unit>(i32, std::marker::PhantomData<Unit>);

type Position = Point;

fn structs_agree(queue: &Queue) -> Outcome {
    operations!(fn structs, TEXTS(a, b: i32) -> i32 {
        { let (x, y) = (a, b); let p = Point { y, x }; let mut q = p; q.x += 5; p.x * 100 + q.x - q.y };
        { let mut p = Position { x: a, y: b }; p = Point { x: p.y, y: p.x }; p.x * 20 + p.y };
        { let mut p = Point { x: a, y: b }; p = Point { x: p.y + 1, ..p }; p.x * 20 + p.y };
        { let body = Body { alive: a > b, tag: (9, Marker), ..Default::default() };
          body.alive as i32 + body.tag.0 as i32 + body.trail[wrap(a, 3)].y + body.target.is_some() as i32 * 50 };
        { let mut body = Body::default(); let before = body.clone();
          body.trail[wrap(a, 3)].x = b; if a > 2 { body.target = Some(body.at); }
          (body == before) as i32 + 2 * body.trail[1].x };
        { let mut bodies = [Body::default(), Body::default()];
          bodies[wrap(a, 2)].trail[wrap(b, 3)] = Point { x: a, y: b }; bodies.swap(0, wrap(b, 2)); bodies[0].trail[0].x };
        { let (p, q) = (Point { x: a, y: 2 }, Point { x: 1, y: b }); p.max(q).y * 10 + p.cmp(&q) as i32 };
        { let (m, n) = (Meters(a as f32 / b as f32), Meters(1.0));
          (m < n) as i32 + 2 * (m >= n) as i32 + 4 * (m == m) as i32 + 8 * (m != n) as i32 };
        { let nested = Pair(Pair(a as u8, b as i64), Meters(0.5)); nested.0.0 as i32 + nested.0.1 as i32 + (nested.1.0 * 4.0) as i32 };
        { let pair: Pair<i32> = Pair { 1: a, 0: b }; pair.0 * 20 + pair.1 };
        { let mut stack = Stack::<Point, 4>::new(); for x in 0..a { stack.push(Point { x, y: b }); }
          let mut sum = 0; while let Some(p) = stack.pop() { sum = sum * 3 + p.x + p.y; } sum };
        { let mut stack: Stack<_, 8> = Stack::new(); stack.push((0, a)); let mut leaves = 0;
          while let Some((low, high)) = stack.pop() {
              if high - low <= 1 { leaves += low; continue; }
              let middle = (low + high) / 2; stack.push((low, middle)); stack.push((middle, high));
          }
          leaves };
        { let length = Length::<Meters>(a, std::marker::PhantomData); length.0 };
        { let mut p = Point { x: a, y: b }; let mut q = Point::default(); core::mem::swap(&mut p.x, &mut q.y);
          core::mem::replace(&mut p, q).y + p.y * 20 };
        { let body = Body { at: Point { x: a, y: b }, ..Body::default() }; let moved = body; let at = moved.at; at.x - at.y };
    });
    subject!(structs).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
#[repr(i16)]
pub enum Level {
    High = 300,
    Low = -2,
    #[default]
    Middle,
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Shape {
    Empty,
    Circle(i32),
    Rectangle { width: i32, height: i32 },
    Path([Point; 2], Level),
}

#[device]
impl Shape {
    pub fn pick(a: i32, b: i32) -> Self {
        match wrap(a, 4) {
            0 => Self::Empty,
            1 => Self::Circle(b),
            2 => Self::Rectangle { width: a, height: b },
            _ => Self::Path([Point { x: a, y: b }; 2], Level::of(b)),
        }
    }

    pub fn size(&self) -> i32 {
        use Shape::*;
        match self {
            Empty => -1,
            Circle(radius) => 3 * radius * radius,
            Rectangle { width, height } => width * height,
            Path([from, to], level) => from.x + to.y + *level as i32,
        }
    }
}

#[device]
impl Level {
    pub const fn of(x: i32) -> Level {
        [Level::Low, Level::Middle, Level::High][x.rem_euclid(3) as usize]
    }
}

#[device]
enum Either<L, R> {
    Left(L),
    Right(R),
}

fn enums_agree(queue: &Queue) -> Outcome {
    operations!(fn enums, TEXTS(a, b: i32) -> i32 {
        Level::of(a) as i32 + Level::of(b) as u8 as i32 + Level::default() as i32;
        (Level::of(a) < Level::of(b)) as i32 + Level::of(a).max(Level::Middle) as i32;
        Shape::pick(a, b).size();
        { let (s, t) = (Shape::pick(a, b), Shape::pick(b, a)); (s == t) as i32 + 2 * (s < t) as i32 };
        { let mut shapes = [Shape::Empty; 3]; shapes[wrap(b, 3)] = Shape::pick(a, b); shapes[wrap(a, 3)].size() };
        { let mut s = Shape::pick(a, b);
          match &mut s { Shape::Circle(r) | Shape::Rectangle { width: r, .. } => *r += 1, other => *other = Shape::Circle(a) }
          s.size() };
        { let mut state = Shape::Circle(a);
          for _ in 0..b { state = match state {
              Shape::Circle(r) => Shape::Rectangle { width: r, height: 2 },
              Shape::Rectangle { width, height } => Shape::Rectangle { width: height, height: width + 1 },
              _ => unreachable!(),
          }; }
          state.size() };
        { let e = if a < b { Either::Left(a as f32 / 2.0) } else { Either::Right((b as u8, true)) };
          match e { Either::Left(x) => (x * 8.0) as i32, Either::Right((n, flag)) => n as i32 + flag as i32 } };
        { let deep = if a < 0 { None } else if b < 0 { Some(None) } else { Some(Some(Level::of(a))) };
          match deep { None => 1, Some(None) => 2, Some(Some(level)) => level as i32 } };
        { let mut best: Option<(usize, i32)> = None;
          for (i, x) in [a, b, 2].into_iter().enumerate() { if x > 0 && best.is_none_or(|(_, least)| x < least) { best = Some((i, x)); } }
          best.map_or(-1, |(i, x)| i as i32 * 100 + x) };
        { let mut slots = [None; 4]; slots[wrap(a, 4)] = Some(b); slots[wrap(b, 4)].take().unwrap_or(77) + slots[2].unwrap_or(0) };
        { let result: Result<i32, Level> = if a > b { Ok(a) } else { Err(Level::of(b)) }; match result { Ok(x) => x, Err(level) => level as i32 } };
        (Some(a) > (b > 0).then_some(b)) as i32;
    [a, b].map(Shape::Circle)[1].size();
    });
    subject!(enums).compare(queue, TEXTS, &pairs(queue), equal)
}
