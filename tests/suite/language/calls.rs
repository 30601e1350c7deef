//! `#[device]` functions and methods, across modules and crates.

use sycl::prelude::*;
use sycl_tests::geometry::{self, Norm, Vector};

use super::data::{Point, digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: calls_agree, another_crates_items_work, effects_happen_in_rusts_order;
}

mod outer {
    use sycl::device;

    #[device]
    fn offset() -> i32 {
        1000
    }

    #[device]
    pub fn step(x: i32) -> i32 {
        inner::step(x) * 2
    }

    pub mod inner {
        #[sycl::device]
        pub(in super::super) fn step(x: i32) -> i32 {
            x + super::offset()
        }
    }
}

use outer::inner::step as small_step;

#[device]
#[inline(always)]
#[must_use]
const fn clobber(mut values: [i32; 3], mut at: usize) -> i32 {
    at %= 3;
    values[at] = 0;
    values[0] + values[1] + values[2]
}

#[device]
fn product<const R: usize, const K: usize, const C: usize>(
    a: &[[i32; K]; R],
    b: &[[i32; C]; K],
) -> [[i32; C]; R] {
    let mut c = [[0; C]; R];
    for (i, row) in c.iter_mut().enumerate() {
        for (j, element) in row.iter_mut().enumerate() {
            *element = (0..K).map(|k| a[i][k] * b[k][j]).sum();
        }
    }
    c
}

#[device]
fn hypotenuse<T: sycl::Float>(x: T, y: T) -> T {
    (x * x + y * y).sqrt()
}

#[device]
fn give_up() -> ! {
    panic!("no root")
}

#[device]
fn root(x: i32) -> i32 {
    #[device]
    fn fits(root: i32, x: i32) -> bool {
        root * root == x
    }
    for root in 0..=x {
        if fits(root, x) {
            return root;
        }
    }
    give_up()
}

/// # Safety
/// `at` is in range.
#[device]
unsafe fn unchecked(values: &[i32], at: usize) -> i32 {
    // SAFETY: the caller's promise.
    unsafe { *values.get_unchecked(at) }
}

#[device]
fn last_or_zero(values: &[i32]) -> i32 {
    // SAFETY: the slice has an element.
    if values.is_empty() { 0 } else { unsafe { unchecked(values, values.len() - 1) } }
}

/// Records the order of events.
#[device]
#[derive(Clone, Copy)]
struct Log(i32);

#[device]
impl Log {
    fn note(&mut self, event: i32) -> i32 {
        self.0 = self.0 * 10 + event;
        event
    }

    fn with(mut self, event: i32) -> Self {
        Self::note(&mut self, event);
        self
    }

    fn and(&mut self, event: i32) -> &mut Self {
        self.note(event);
        self
    }
}

#[device]
impl std::ops::AddAssign<i32> for Log {
    fn add_assign(&mut self, event: i32) {
        self.note(event);
    }
}

fn calls_agree(queue: &Queue) -> Outcome {
    operations!(fn calls, TEXTS(a, b: i32) -> i32 {
        outer::step(a) + small_step(b) + self::outer::inner::step(1) + crate::language::data::digest(&[a]);
        { use outer::*; step(a) };
        { let x = [a, b, 5]; clobber(x, wrap(a, 7)) * 100 + digest(&x) };
        digest(&product(&[[a, 1, 2], [3, b, 4]], &[[1, a], [b, 2], [0, 1]])[wrap(a, 2)]);
        hypotenuse(a as f32, b as f32).to_bits() as i32;
        root(a + b);
        last_or_zero(&[a, b][..wrap(a, 3)]);
        { let log = Log(a); log.with(1).with(b).0 + log.0 };
        { let mut log = Log(a); log.and(1).and(b).note(3); log.0 };
        Log(a).and(b).0;
        { let digest = digest(&[a, b]); digest + 1 };
    });
    subject!(calls).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
impl Norm for Point {
    fn squared(&self) -> i32 {
        self.x * self.x + self.y * self.y
    }
}

fn another_crates_items_work(queue: &Queue) -> Outcome {
    operations!(fn foreign, TEXTS(a, b: i32) -> i32 {
        (Vector::new([a, b, 1]) + Vector::ONES).squared();
        Vector::new([a, b]).is_short() as i32 + 2 * Point { x: a, y: 1 }.is_short() as i32;
        match geometry::turn(Vector::new([a, 1]), Vector::new([b, 2])) { geometry::Turn::Left(by) => by, _ => -1 };
        // The other crate's function calls this one's operator.
        geometry::accumulate(Log(0), &[a, b]).0;
    });
    subject!(foreign).compare(queue, TEXTS, &pairs(queue), equal)
}

/// In generic code `+=` is a call, even for numbers.
#[device]
fn add_to_element<T: std::ops::AddAssign + Copy>(log: &mut Log, mut values: [T; 2]) {
    let first = values[0];
    values[log.note(1) as usize] += (log.note(2), first).1;
}

fn effects_happen_in_rusts_order(queue: &Queue) -> Outcome {
    operations!(fn effects, TEXTS(a, b: i32) -> i32 {
        { let mut log = Log(a); let p = Point { y: log.note(1), x: log.note(2) }; log.0 * 10 + p.x };
        { let mut log = Log(a); let _ = (log.note(1), [log.note(2), log.note(3)], log.note(4)..log.note(5)); log.0 };
        { let (mut log, mut x) = (Log(a), [0; 4]); x[log.note(1) as usize] = log.note(2); log.0 };
        // With numbers the right side comes first, and with other types the left.
        { let (mut log, mut x) = (Log(a), [0; 4]); x[log.note(1) as usize] += log.note(2); log.0 };
        { let (mut log, mut x) = (Log(a), [Log(0); 4]); x[log.note(1) as usize] += log.note(2); log.0 };
    { let (mut log, mut x) = (Log(a), [0; 4]); x[log.note(1) as usize] += &log.note(2); log.0 };
        { let mut log = Log(a); add_to_element(&mut log, [a, b]); log.0 };
    { let mut log = Log(a); let x = [log.note(1); 3]; let _ = [log.note(2); 0]; log.0 + x[2] };
        { let mut log = Log(a); log.note(log.0 % 3); log.0 };
        { let mut log = Log(a); log.with(log.note(1)).0 * 1000 + log.0 };
        { let mut x = [a, 1, 2]; clobber(x, { x[0] = b; 1 }) };
        { let mut x = [a, 1]; x[{ x[0] = b; 0 }] };
        { let mut x = a; let t = (x, { x += b; x }, x); t.0 * 400 + t.1 * 20 + t.2 };
        { let mut p = Point { x: a, y: b }; let q = Point { x: { p.y = 9; 1 }, ..p }; q.y };
        { let mut x = a; (x < { x = b; 2 }) as i32 + 2 * (x == { x += 1; x }) as i32 };
        { let mut log = Log(a); match log.note(1) { 0 => {} 1 if log.note(2) > b => {} _ => { log.note(3); } } log.0 };
        { let mut log = Log(0); Some(a).filter(|&x| x > 0).unwrap_or(log.note(1)); (b > 0).then(|| log.note(2)); log.0 };
        { let (mut i, mut m) = (0, [[0; 2]; 2]); m[i][{ i = 1; i }] = a; m[0][1] * 20 + m[1][1] };
        { let mut x = [a, b]; x = [{ x[1] = 5; x[0] }, { x[0] = 6; x[1] }]; digest(&x) };
    });
    subject!(effects).compare(queue, TEXTS, &pairs(queue), equal)
}
