//! A matrix product of any size, in tiles that a work-group shares through local memory.

use sycl::prelude::*;

const TILE: usize = 16;

/// An element of a row-major matrix, which is taken to have zeros beyond its edges.
#[device]
fn padded(matrix: &[f32], [rows, columns]: [usize; 2], row: usize, column: usize) -> f32 {
    if row < rows && column < columns {
        matrix[row * columns + column]
    } else {
        0.0
    }
}

/// `c = a * b`, where `a` has `m` rows of `k`, and `b` has `k` rows of `n`.
#[kernel]
fn multiply(
    item: NdItem<2>,
    [m, k, n]: [usize; 3],
    a: &[f32],
    b: &[f32],
    c: Scatter<f32>,
    a_tile: Local<f32>,
    b_tile: Local<f32>,
) {
    let [row, column] = item.global_id();
    let [y, x] = item.local_id();
    let mut sum = 0.0;
    // A work-item beyond the edge of `c` stays, since the whole group must reach each barrier.
    for start in (0..k).step_by(TILE) {
        a_tile.set(y * TILE + x, padded(a, [m, k], row, start + x));
        b_tile.set(y * TILE + x, padded(b, [k, n], start + y, column));
        item.barrier();
        for i in 0..TILE {
            sum += a_tile.get(y * TILE + i) * b_tile.get(i * TILE + x);
        }
        // Nobody may load the next tiles while another still reads these.
        item.barrier();
    }
    if row < m && column < n {
        c.set(row * n + column, sum);
    }
}

fn multiply_on_host([m, k, n]: [usize; 3], a: &[f32], b: &[f32]) -> Vec<f32> {
    let element = |row, column| (0..k).map(|i| a[row * k + i] * b[i * n + column]).sum();
    (0..m * n).map(|i| element(i / n, i % n)).collect()
}

fn main() -> sycl::Result<()> {
    let sizes @ [m, k, n] = [45, 70, 37];
    let host_a: Vec<_> = (0..m * k).map(|i| (i as f32).sin()).collect();
    let host_b: Vec<_> = (0..k * n).map(|i| (i as f32).cos()).collect();

    let queue = Queue::new(&sycl::default_device()?)?;
    let a = Buffer::from_slice(&queue, &host_a)?;
    let b = Buffer::from_slice(&queue, &host_b)?;
    let mut c = Buffer::zeroed(&queue, m * n)?;

    // Groups must divide the range, so it is rounded up to whole tiles.
    let range = NdRange::new([m, n].map(|len| len.next_multiple_of(TILE)), [TILE, TILE]);
    let tile = sycl::local(TILE * TILE);
    queue.parallel_for(range, multiply::bind(sizes, &a, &b, &mut c, tile, tile))?;

    // Both add in the same order, and no device fuses a product with a sum unless it is asked to.
    assert_eq!(c.to_vec()?, multiply_on_host(sizes, &host_a, &host_b));
    println!("multiplied {m}x{k} by {k}x{n} on {}", queue.device().name());
    Ok(())
}
