//! Bindings, branches, loops and the order of evaluation.

use sycl::prelude::*;

use super::oracle::{all_pairs, equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device:
        bindings_and_branches_agree,
        loops_and_jumps_agree,
        unroll_hints_change_no_result,
        arrays_past_the_unrolling_budget_agree,
        operands_are_evaluated_in_rusts_order,
        references_work_as_operands_and_receivers,
        a_macros_argument_keeps_its_precedence;
}

const VALUES: [i32; 9] = [-7, -1, 0, 1, 2, 3, 6, 12, 27];

const LIMIT: i32 = 5;

fn bindings_and_branches_agree(queue: &Queue) -> Outcome {
    operations!(fn branches, TEXTS(a, b: i32) -> i32 {
        { let a = a + 1; let a = a * b; { let a = a - 3; a } };
        { let later; if a > b { later = a; } else { later = b * 2; } later };
        { let mut x = a; let before = x; x += b; before * 100 + x };
        { let wide: i64 = 3_000_000_000; (wide / 1000) as i32 + a };
        { const STEP: i32 = LIMIT * 2; a * STEP + LIMIT };
        if a < 0 { -1 } else if a == 0 { 0 } else if b > a { 1 } else { 2 };
        (if a > b { a } else { b }) * 2 + { if a == b { 1 } else { 0 } };
        { let flag = (a > 0) ^ (b > 0); (flag | (a == b)) as i32 + (flag < (a > 2)) as i32 };
        { let mut flag = a > 0; flag &= b > 0; flag ^= true; flag as i32 };
        'found: { if a == b { break 'found 7; } if a > b { break 'found a; } b };
        { if a > 2 { return; } a };
        { let x = if b != 0 { a / b } else { return }; x + 1 };
    });
    subject!(branches).compare(queue, TEXTS, &all_pairs(&VALUES), equal)
}

fn loops_and_jumps_agree(queue: &Queue) -> Outcome {
    operations!(fn loops, TEXTS(a, b: i32) -> i32 {
        { let mut sum = 0; for i in a..b { sum += i; } sum };
        { let mut sum = 0; for i in a..=b { sum += i * i; } sum };
        // The counter would wrap after the last turn.
        { let mut turns = 0; for _ in a as u8..=u8::MAX { turns += 1; } turns };
        { let mut end = b; let mut turns = 0; for _ in a..end { end += 1; turns += 1; } turns + end };
        { let mut sum = 0; for mut i in 0..a { i *= 2; sum += i; } sum };
        { let mut sum = 0; for i in 0..a { if i % 3 == 0 { continue; } if i > b { break; } sum += i; } sum };
        { let mut n = a.abs() + 1; let mut steps = 0;
          while n != 1 { n = if n % 2 == 0 { n / 2 } else { 3 * n + 1 }; steps += 1; } steps };
        { let mut n = a; while { n -= 1; n > b } {} n };
        { let mut n = a; loop { n += 5; if n > b { break n * 2; } } };
        { let mut sum = 0;
          'outer: for i in 0..a {
              for j in 0..b {
                  if j > i { continue 'outer; }
                  if i * j > 40 { break 'outer; }
                  sum += i + j;
              }
              sum += 1000;
          }
          sum };
        'outer: loop { let mut n = a; loop { if n >= b { break 'outer n; } n += 2; } };
        { for i in 0..a { if i == b { return; } } 1 };
        { let mut x = a; let mut y = b; for _ in 0..3 { let old = x; x = y; y = old + 1; } x * 100 + y };
        { let mut sum = 0; for i in a..b { sum += 60 / i; } sum };
    });
    subject!(loops).compare(queue, TEXTS, &all_pairs(&VALUES), equal)
}

fn unroll_hints_change_no_result(queue: &Queue) -> Outcome {
    operations!(fn hinted, TEXTS(a, b: i32) -> i32 {
        { let mut sum = 0; #[unroll] for i in 0..6 { sum += a * i; } sum };
        { let mut sum = 0; #[unroll] for i in a..b { sum += i; } sum };
        { let mut sum = 0; #[unroll(4)] for i in a..b { sum += 60 / i; } sum };
        { let mut sum = 0; #[unroll(1)] for i in 0..3 { sum += b * i; } sum };
        { let mut n = a; #[unroll(LIMIT - 2)] while n < b { n += 2; } n };
        { let mut n = a; #[unroll(2)] loop { n += 5; if n > b { break n * 2; } } };
        { let mut sum = 0;
          #[unroll(3)] 'outer: for i in 0..a { #[unroll] for j in 0..4 { if j > i { continue 'outer; } sum += j; } sum += b; }
          sum };
        { let mut sum = 0; let mut add = |n| #[unroll(2)] for i in (0..n).filter(|i| i % 3 == 1) { sum += i; }; add(a); add(b); sum };
    });
    subject!(hinted).compare(queue, TEXTS, &all_pairs(&VALUES), equal)
}

fn arrays_past_the_unrolling_budget_agree(queue: &Queue) -> Outcome {
    use std::array::from_fn;
    operations!(fn arrays, TEXTS(a, b: i32) -> i32 {
        // The calls keep their order, and a late one may fault.
        { let mut n = a;
          let all: [[i32; 24]; 24] = from_fn(|i| from_fn(|j| { n += 1; n + 6000 / (b * 20 - (i * j) as i32 + 1) }));
          all[23][a as usize % 24] + all[0][0] + n };
        { let all: [[Option<i32>; 20]; 20] = from_fn(|i| from_fn(|j| (i > j).then(|| a * i as i32 / 3 + b)));
          let all = all.map(|row| row.map(|it| it.unwrap_or(b)));
          all[b as usize % 20][2] + all[19][18] };
        { let (mut x, y) = ([[a; 32]; 32], [[b; 32]; 32]); x[31][30] = b; (x == y) as i32 + 2 * (x < y) as i32 };
        { let mut all = [[(1_u8, -2); 20]; 20]; all[a as usize % 20][3].1 = b; let copy = all; copy[3][3].1 + copy[19][19].0 as i32 };
        [[[3, 4], [5, 6]]; 7][a as usize % 7][b as usize % 2][1] + [Some(&9); 3][b as usize % 3].unwrap();
    });
    subject!(arrays).compare(queue, TEXTS, &all_pairs(&VALUES), equal)
}

fn operands_are_evaluated_in_rusts_order(queue: &Queue) -> Outcome {
    operations!(fn order, TEXTS(a, b: i32) -> i32 {
        (b != 0 && a / b > 1) as i32;
        (b == 0 || a % b == 0) as i32;
        { let mut x = 0; let _ = a > 0 && { x += 1; b > 0 } || { x += 10; true }; x };
        { let mut x = a; x + { x = b; x } * 100 };
        { let mut x = a; x += { x = b; 100 }; x };
        { let mut x = a; x.max({ x = 50; b }) + x };
        { let _ = a / b; 1 };
        a / b + b % a;
    });
    subject!(order).compare(queue, TEXTS, &all_pairs(&VALUES), equal)
}

#[kernel]
fn references(operation: u32, a: &f32, b: &f32, out: &mut f32) {
    let chosen = if a < b { a } else { b };
    if operation == 0 {
        *out = a * b - chosen.abs() + -a;
    } else {
        *out += chosen;
        let before = *out;
        *out *= 2.0;
        *out = out.max(before) + before;
    }
}

fn references_work_as_operands_and_receivers(queue: &Queue) -> Outcome {
    let pairs = all_pairs(&VALUES.map(|x| x as f32));
    subject!(references).compare(queue, &["operands", "an output"], &pairs, equal)
}

fn a_macros_argument_keeps_its_precedence(queue: &Queue) -> Outcome {
    macro_rules! scale_by {
        ($sum:expr, $negative:expr) => {
            #[kernel]
            fn scale(x: &mut i32) {
                const TENFOLD: i32 = 10 * $sum;
                *x = *x * $sum + TENFOLD + $negative.abs() + $sum as u8 as i32;
            }
        };
    }
    scale_by!(1 + 2, -4_i32);
    let mut x = Buffer::filled(queue, 1, 100)?;
    queue.parallel_for(1, scale::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [337]);
    Ok(())
}
