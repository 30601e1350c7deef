//! Solves `A x = b` for a sparse matrix by conjugate gradients.
//!
//! The scalars stay on the device, so the host submits many iterations without waiting for one.

use sycl::overwrite;
use sycl::prelude::*;

const SIDE: usize = 32;
const TOLERANCE: f32 = 1e-5;
const ITERATIONS_PER_CHECK: usize = 10;
const MAX_ITERATIONS: usize = 500;

/// `q = A p` and `p · q`. Row `i` of `A` is at `starts[i]..starts[i + 1]` in the other two arrays.
#[kernel]
fn multiply(
    item: Item<1>,
    starts: &[u32],
    columns: &[u32],
    values: &[f32],
    p: &[f32],
    q: &mut f32,
    p_dot_q: &mut Reducer<f32, Plus>,
) {
    let row = item.linear_id();
    let entries = starts[row] as usize..starts[row + 1] as usize;
    *q = entries.map(|i| values[i] * p[columns[i] as usize]).sum();
    p_dot_q.combine(p[row] * *q);
}

/// Once the residual is zero, so is each denominator, and further iterations must change nothing.
#[kernel]
fn divide(above: &f32, below: &f32, ratio: &mut f32) {
    *ratio = if *below == 0.0 { 0.0 } else { above / below };
}

/// Moves `x` along `p`, and updates the residual `r`. All work-items read a scalar as a slice.
#[kernel]
fn descend(
    alpha: &[f32],
    p: &f32,
    q: &f32,
    x: &mut f32,
    r: &mut f32,
    r_dot_r: &mut Reducer<f32, Plus>,
) {
    *x += alpha[0] * p;
    *r -= alpha[0] * q;
    r_dot_r.combine(*r * *r);
}

#[kernel]
fn turn(beta: &[f32], r: &f32, p: &mut f32) {
    *p = r + beta[0] * *p;
}

/// The five-point Laplacian of a square grid, as compressed sparse rows.
fn laplacian() -> (Vec<u32>, Vec<u32>, Vec<f32>) {
    let (mut starts, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
    for row in 0..SIDE * SIDE {
        for column in row.saturating_sub(SIDE)..(row + SIDE + 1).min(SIDE * SIDE) {
            let distance =
                (row / SIDE).abs_diff(column / SIDE) + (row % SIDE).abs_diff(column % SIDE);
            if distance <= 1 {
                columns.push(column as u32);
                values.push(if distance == 0 { 4.0 } else { -1.0 });
            }
        }
        starts.push(columns.len() as u32);
    }
    (starts, columns, values)
}

fn main() -> sycl::Result<()> {
    // The host works out `b` from a chosen solution, which the device must find again.
    let n = SIDE * SIDE;
    let (starts, columns, values) = laplacian();
    let solution: Vec<_> = (0..n).map(|i| (i as f32 / 50.0).sin()).collect();
    let term = |i: u32| values[i as usize] * solution[columns[i as usize] as usize];
    let b: Vec<f32> = starts
        .windows(2)
        .map(|row| (row[0]..row[1]).map(term).sum())
        .collect();
    let b_dot_b: f32 = b.iter().map(|b| b * b).sum();

    let queue = Queue::new(&sycl::default_device()?)?;
    let starts = Buffer::from_slice(&queue, &starts)?;
    let columns = Buffer::from_slice(&queue, &columns)?;
    let values = Buffer::from_slice(&queue, &values)?;
    let (mut x, mut q) = (Buffer::zeroed(&queue, n)?, Buffer::zeroed(&queue, n)?);
    let mut r = Buffer::from_slice(&queue, &b)?;
    let mut p = Buffer::from_slice(&queue, &b)?;
    let scalar = |value: f32| Buffer::filled(&queue, 1, value);
    let (mut r_dot_r, mut next_r_dot_r) = (scalar(b_dot_b)?, scalar(0.0)?);
    let (mut p_dot_q, mut alpha, mut beta) = (scalar(0.0)?, scalar(0.0)?, scalar(0.0)?);

    let mut iterations = 0;
    // This read is the only wait.
    while (r_dot_r.to_vec()?[0] / b_dot_b).sqrt() > TOLERANCE {
        assert!(iterations < MAX_ITERATIONS, "it does not converge");
        for _ in 0..ITERATIONS_PER_CHECK {
            let dot = overwrite(&mut p_dot_q);
            queue.parallel_for(
                n,
                multiply::bind(&starts, &columns, &values, &p, &mut q, dot),
            )?;
            queue.single_task(divide::bind(&r_dot_r, &p_dot_q, &mut alpha))?;
            let dot = overwrite(&mut next_r_dot_r);
            queue.parallel_for(n, descend::bind(&alpha, &p, &q, &mut x, &mut r, dot))?;
            queue.single_task(divide::bind(&next_r_dot_r, &r_dot_r, &mut beta))?;
            queue.parallel_for(n, turn::bind(&beta, &r, &mut p))?;
            std::mem::swap(&mut r_dot_r, &mut next_r_dot_r);
        }
        iterations += ITERATIONS_PER_CHECK;
    }

    for (found, chosen) in x.to_vec()?.iter().zip(solution) {
        assert!((found - chosen).abs() < 1e-3, "{found}, not {chosen}");
    }
    println!("found {n} unknowns in {iterations} iterations");
    Ok(())
}
