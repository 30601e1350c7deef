//! Heat spreads over a plate whose edges are held at fixed temperatures.
//!
//! The kernel writes through a view of the interior, so it needs no test for the edges.

use sycl::prelude::*;

const ROWS: usize = 60;
const COLUMNS: usize = 100;
const STEPS: usize = 100;
/// The diffusivity, in cells and steps. Above a quarter the method is unstable.
const RATE: f32 = 0.2;

/// `next` is this work-item's own cell of the view. The ids count from the view's corner.
#[kernel]
fn diffuse(item: Item<2>, columns: usize, plate: &[f32], next: &mut f32) {
    let [row, column] = item.id();
    let at = (row + 1) * columns + column + 1;
    let around = plate[at - columns] + plate[at + columns] + plate[at - 1] + plate[at + 1];
    *next = plate[at] + RATE * (around - 4.0 * plate[at]);
}

fn diffuse_on_host(mut plate: Vec<[f32; COLUMNS]>) -> Vec<[f32; COLUMNS]> {
    for _ in 0..STEPS {
        let old = plate.clone();
        for y in 1..ROWS - 1 {
            for x in 1..COLUMNS - 1 {
                let around = old[y - 1][x] + old[y + 1][x] + old[y][x - 1] + old[y][x + 1];
                plate[y][x] += RATE * (around - 4.0 * old[y][x]);
            }
        }
    }
    plate
}

fn main() -> sycl::Result<()> {
    let mut start = vec![[20.0; COLUMNS]; ROWS];
    start[0] = [100.0; COLUMNS];
    start.iter_mut().for_each(|row| row[0] = 0.0);

    // Each step reads one buffer and writes the other. Both have the edges, which never change.
    let queue = Queue::new(&sycl::default_device()?)?;
    let mut plate = Buffer::from_slice(&queue, start.as_flattened())?;
    let mut next = Buffer::from_slice(&queue, start.as_flattened())?;
    for _ in 0..STEPS {
        let interior = next.view_mut(COLUMNS, 1..ROWS - 1, 1..COLUMNS - 1)?;
        queue.parallel_for(interior.extents(), diffuse::bind(COLUMNS, &plate, interior))?;
        std::mem::swap(&mut plate, &mut next);
    }

    let end = plate.to_vec()?;
    assert_eq!(end, diffuse_on_host(start).as_flattened());
    let probe = end[5 * COLUMNS + COLUMNS / 2];
    println!("five cells from the hot edge it is {probe:.1} degrees");
    Ok(())
}
