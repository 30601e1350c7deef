//! Checks that share a branch still tell the first fault, and guard what follows them.

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        of_several_faults_in_a_row_the_first_is_told,
        a_short_loop_faults_in_its_last_round,
        a_loop_that_checks_for_overflow_runs_to_its_end,
        an_array_of_one_element_is_not_read_before_its_check;
}

const FIRST_LINE: u32 = line!() + 3;
#[kernel]
fn in_a_row(table: &[i32], at: [usize; 3], by: i32, out: &mut i32) {
    let a = table[at[0]];
    let b = 100 / by;
    let c = table[at[1]];
    let d = table[c as usize];
    let e = table[at[2]];
    *out = a ^ b ^ d ^ e;
}

fn of_several_faults_in_a_row_the_first_is_told(queue: &Queue) -> Outcome {
    let (table, far) = (Buffer::from_slice(queue, &[2, -1, 16])?, 1 << 40);
    for failing in 0..32_u32 {
        let fails = |line: u32| failing >> line & 1 == 1;
        let [first, last] = [0, 4].map(|line| if fails(line) { far } else { 0 });
        let second = if fails(2) { far } else { fails(3).into() };
        let (by, mut out) = (i32::from(!fails(1)), Buffer::zeroed(queue, 1)?);
        queue.single_task(in_a_row::bind(&table, [first, second, last], by, &mut out))?;
        if failing == 0 {
            assert_eq!(out.to_vec()?, [100 ^ 16]);
        } else {
            let position = format!("{}:{}:", file!(), FIRST_LINE + failing.trailing_zeros());
            expect_error(queue.wait(), Errc::Kernel, &[&position]);
        }
    }
    Ok(())
}

#[kernel]
fn sum_of_windows(table: &[u32], windows: usize, out: &mut u32) {
    for start in (0..4 * windows).step_by(4) {
        for offset in 0..4 {
            *out ^= table[start + offset];
        }
    }
}

fn a_short_loop_faults_in_its_last_round(queue: &Queue) -> Outcome {
    let table = Buffer::from_slice(queue, &Vec::from_iter((0..12).map(|bit| 1 << bit)))?;
    let mut out = Buffer::zeroed(queue, 1)?;
    queue.single_task(sum_of_windows::bind(&table, 3, &mut out))?;
    assert_eq!(out.to_vec()?, [0xfff]);
    queue.single_task(sum_of_windows::bind(&table.slice(..11)?, 3, &mut out))?;
    expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);
    Ok(())
}

#[kernel]
fn read_the_only_one(at: usize, out: &mut u32) {
    let own = [*out];
    *out = [7][at] + own[at];
}

fn an_array_of_one_element_is_not_read_before_its_check(queue: &Queue) -> Outcome {
    let mut out = Buffer::filled(queue, 1, 1)?;
    queue.single_task(read_the_only_one::bind(0, &mut out))?;
    assert_eq!(out.to_vec()?, [8]);
    queue.single_task(read_the_only_one::bind(1 << 40, &mut out))?;
    expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);
    Ok(())
}

/// NVIDIA's assembler can take the test for the overflow of `row` for the loop's bound, and miscount the iterations.
#[kernel]
fn count_in_threes(last: usize, bytes: &[u8], table: &[[u16; 4]], out: &mut u32) {
    let mut hash = *out;
    for column in (0..4).rev() {
        let first = (column << (column % 3)) * 4;
        for offset in [2, 3, 0, 1] {
            hash = hash.wrapping_mul(31) ^ u32::from(bytes[first + offset]);
        }
        let (mut row, end) = (1, last.saturating_add(1));
        loop {
            hash = hash.wrapping_mul(31) ^ u32::from(table[row * 2][column % 4]);
            if row >= end {
                break;
            }
            hash = hash.wrapping_mul(31) ^ u32::from(table[row * 2][column % 4]);
            row += 3;
        }
    }
    *out = hash;
}

fn a_loop_that_checks_for_overflow_runs_to_its_end(queue: &Queue) -> Outcome {
    let (bytes, table) = (Vec::from_iter(0..36), Vec::from_iter((0..15).map(|row| [row; 4])));
    let (mut right, mut out) = (0, Buffer::zeroed(queue, 4096)?);
    count_in_threes(4, &bytes, &table, &mut right);
    let (bytes, table) = (Buffer::from_slice(queue, &bytes)?, Buffer::from_slice(queue, &table)?);
    queue.parallel_for(out.len(), count_in_threes::bind(4, &bytes, &table, &mut out))?;
    assert_eq!(out.to_vec()?, [right; 4096]);
    Ok(())
}
