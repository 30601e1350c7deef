//! References and slices, to private and to global memory.

use sycl::prelude::*;

use super::data::{Point, digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: private_references_agree, private_slices_agree, references_mix_kinds_of_memory;
}

#[device]
fn larger<'a>(a: &'a mut i32, b: &'a mut i32) -> &'a mut i32 {
    if *a > *b { a } else { b }
}

#[device]
fn first_negative(values: &mut [i32]) -> Option<&mut i32> {
    for value in values {
        if *value < 0 {
            return Some(value);
        }
        *value += 1;
    }
    None
}

#[device]
struct Cursor<'a> {
    rest: &'a [i32],
    taken: &'a mut i32,
}

#[device]
impl<'a> Cursor<'a> {
    fn take(&mut self, count: usize) -> &'a [i32] {
        let (head, tail) = self.rest.split_at(count.min(self.rest.len()));
        self.rest = tail;
        *self.taken += head.len() as i32;
        head
    }
}

fn private_references_agree(queue: &Queue) -> Outcome {
    operations!(fn pointing, TEXTS(a, b: i32) -> i32 {
        { let (mut x, mut y) = (a, b); *larger(&mut x, &mut y) += 100; x * 3 + y };
        { let (mut x, mut y) = (1, 2); let mut r = &mut x; for i in 0..a { *r += i; if i == b { r = &mut y; } } x * 100 + y };
        { let (mut x, mut y) = (a, b); let mut r = &mut x; let rr = &mut r; **rr += 1; if b > 1 { *rr = &mut y; } **rr *= 2; x * 50 + y };
        { let mut p = Point { x: a, y: b }; let Point { x, y } = &mut p; core::mem::swap(x, y); *x += *y; p.x * 30 + p.y };
        { let mut points = [Point::default(); 3]; let p = &mut points[wrap(a, 3)];
          let field = if b > 1 { &mut p.x } else { &mut p.y }; *field = 9; points[0].x + 2 * points[1].y + 4 * points[2].x };
        // A reference keeps the index that it was made with.
        { let mut x = [0; 4]; let mut i = wrap(a, 4); let r = &mut x[i]; i = wrap(b, 4); *r = 5; x[i] += 1; digest(&x) };
        { let x = [a, 4, b, -3]; let mut best = &x[0]; for r in &x { if r > best { best = r; } } *best };
        { let x = [a, b, 5]; let (mut previous, mut current) = (&0, &1); for r in &x { previous = current; current = r; } previous * 20 + current };
        { let (mut x, mut y, mut z) = (1, 2, 3); let all = [&mut x, &mut y, &mut z]; *all[wrap(a, 3)] = b; digest(&[x, y, z]) };
        { let mut x = [3, a, b]; if let Some(r) = first_negative(&mut x) { *r = 50; } digest(&x) };
        { let r = &mut (a + 1); *r *= b; let rrr = &&&*r; ***rrr + rrr.abs() };
        { let (mut old, mut new) = ([a, b, 1], [0; 3]); let (mut from, mut to) = (&mut old, &mut new);
          for _ in 0..b { for i in 0..3 { to[i] = from[(i + 1) % 3] + 1; } core::mem::swap(&mut from, &mut to); }
          digest(from) };
        { let mut found = None; let x = [a, b, 2]; for r in x.iter() { if r % 3 == 0 { found = Some(r); } } *found.unwrap_or(&-1) };
        // A borrowed constant outlives its block.
        { let mut r = &Point { x: 1, y: 2 }; for i in 0..a { if i == b { r = &Point { x: 3, y: 4 }; } } r.x * r.y };
        { let mut x = a; let r = &mut x; let before = *r; *r = b; before * 20 + x };
        { let mut x = [a, b]; ('copy: { if a > 2 { break 'copy [0, 0]; } x }).reverse(); x[1] += 1; digest(&x) };
    // A block and a tuple hold copies.
    { let mut x = a; x += 1; let copy = &mut { x }; *copy += 1; let pair = &mut (x, 0); pair.0 += b; x };
    });
    subject!(pointing).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn search(mut sorted: &[i32], wanted: i32) -> bool {
    while !sorted.is_empty() {
        let middle = sorted.len() / 2;
        sorted = match sorted[middle].cmp(&wanted) {
            std::cmp::Ordering::Less => &sorted[middle + 1..],
            std::cmp::Ordering::Greater => &sorted[..middle],
            std::cmp::Ordering::Equal => return true,
        };
    }
    false
}

fn private_slices_agree(queue: &Queue) -> Outcome {
    operations!(fn slicing, TEXTS(a, b: i32) -> i32 {
        { let x = [1, 2, 3, 4, 5, 6]; digest(&x[wrap(a, 3)..][..=wrap(b, 3)][1..]) };
        { let mut x = [0; 6]; x[wrap(a, 4)..][1..3].fill(b); digest(&x[..]) };
        { let (short, long) = ([a, b], [1, 2, 3, 4]); let s: &[i32] = if a < b { &short } else { &long }; digest(s) + s[wrap(b, 4)] };
        { let (short, long) = ([a], [b, 2]); let rows: [&[i32]; 3] = [&short, &long, &[]]; digest(rows[wrap(a, 3)]) };
        { let mut x = [1, 2, 3, 4, 5]; let (left, right) = x.split_at_mut(wrap(a, 4) + 1); left[0] += right[0]; right.reverse(); digest(&x) };
        { let x = [a, b]; let slice = &x as &[i32]; digest(slice) };
        search(&[-7, 0, 2, 3, 5, 13], a + b) as i32;
        { let mut taken = 0; let x = [a, b, 3, 4, 5]; let mut cursor = Cursor { rest: &x, taken: &mut taken };
          let (first, second) = (cursor.take(wrap(a, 4)), cursor.take(wrap(b, 5))); (digest(first) ^ digest(second)) + taken };
        { let mut x = [1; 5]; let mut rest = &mut x[..wrap(a, 6)]; let mut n = b;
          while let [head, tail @ ..] = rest { *head = n; n += 1; rest = tail; } digest(&x) };
        { let mut m = [[1, 2], [3, 4], [5, 6]]; let rows = &mut m[wrap(a, 2)..]; rows[1][wrap(b, 2)] = 0; rows.swap(0, 1); digest(&m[1]) };
        { let x = [a, b, a, b]; (x[..2] == x[wrap(a, 3)..]) as i32 + 2 * (x[1..] < x[..3]) as i32 };
    });
    subject!(slicing).compare(queue, TEXTS, &pairs(queue), equal)
}

const FALLBACK: [i32; 3] = [-10, -20, -30];

#[device]
struct Matrix<'a> {
    elements: &'a [i32],
    columns: usize,
}

#[device]
impl Matrix<'_> {
    fn row(&self, row: usize) -> &[i32] {
        &self.elements[row * self.columns..(row + 1) * self.columns]
    }
}

const ROW: usize = 8;

#[kernel]
fn mixed(key: &i32, table: &[i32], points: &[[i32; 2]], row: &mut [i32]) {
    let (a, private) = (*key, [*key, 7, 8, 9]);
    let source: &[i32] = match wrap(a, 4) {
        0 => &table[2..5],
        1 => &private,
        2 => &FALLBACK,
        _ => &points[wrap(a, points.len())],
    };
    row[0] = digest(source);

    let mut least = key;
    for candidate in table[..3].iter().chain(&private).chain(&FALLBACK[..wrap(a, 2)]) {
        if candidate < least {
            least = candidate;
        }
    }
    row[1] = *least;

    let mut spare = 0;
    *larger(&mut row[2], &mut spare) += a;
    let mut scratch = [1, 2];
    let target = if a > 1 { &mut row[3..5] } else { &mut scratch[..] };
    target.copy_from_slice(&source[..2]);
    target[1] += 1;
    row[5] = spare + digest(&scratch);

    let matrix = Matrix { elements: if a < 0 { &private } else { table }, columns: 2 };
    row[6] = digest(matrix.row(wrap(a, 2))) + search(table, a) as i32;

    // A value that was read stays what it was when its place is written.
    let before = row[0];
    row[0] = table.get(a as usize).copied().unwrap_or(-1);
    let (done, rest) = row.split_at_mut(7);
    let mut cursor = Cursor { rest: done, taken: &mut rest[0] };
    *cursor.taken += before ^ digest(cursor.take(wrap(a, 5)));
}

fn references_mix_kinds_of_memory(queue: &Queue) -> Outcome {
    let (keys, table) = (Vec::from_iter(-6..10), [-4, 0, 1, 3, 5, 8]);
    let points = [[11, 12], [13, 14], [15, 16]];
    let mut expected = Vec::from_iter((0..keys.len() * ROW).map(|i| i as i32 % 5 - 2));
    let mut rows = Buffer::from_slice(queue, &expected)?;
    for (key, row) in keys.iter().zip(expected.chunks_mut(ROW)) {
        mixed(key, &table, &points, row);
    }
    let (keys, table) = (Buffer::from_slice(queue, &keys)?, Buffer::from_slice(queue, &table)?);
    let points = Buffer::from_slice(queue, &points)?;
    queue.parallel_for(keys.len(), mixed::bind(&keys, &table, &points, &mut rows))?;
    assert_eq!(rows.to_vec()?, expected);
    Ok(())
}
