//! Heat spreads over a plate, of which each MPI rank has a band of rows.
//!
//! A band's first and last rows travel to its neighbours while the device computes the rest.

use std::error::Error;
use std::ops::Range;

use mpi::point_to_point::send_receive_into;
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, CommunicatorCollectives};
use sycl::prelude::*;

const ROWS: usize = 96;
const COLUMNS: usize = 200;
const STEPS: usize = 100;
/// The diffusivity, in cells and steps. Above a quarter the method is unstable.
const RATE: f32 = 0.2;

#[device]
fn next_temperature(plate: &[f32], at: usize) -> f32 {
    let around = plate[at - COLUMNS] + plate[at + COLUMNS] + plate[at - 1] + plate[at + 1];
    plate[at] + RATE * (around - 4.0 * plate[at])
}

/// `window` has one more row than the view on each side.
#[kernel]
fn diffuse(item: Item<2>, window: &[f32], next: &mut f32) {
    let [row, column] = item.id();
    *next = next_temperature(window, (row + 1) * COLUMNS + column + 1);
}

fn cells(rows: Range<usize>) -> Range<usize> {
    rows.start * COLUMNS..rows.end * COLUMNS
}

fn advance(
    queue: &Queue,
    rows: Range<usize>,
    plate: &Buffer<f32>,
    next: &mut Buffer<f32>,
) -> sycl::Result<Event> {
    let window = plate.slice(cells(rows.start - 1..rows.end + 1))?;
    let mut part = next.slice_mut(cells(rows.clone()))?;
    let view = part.view_mut(COLUMNS, 0..rows.len(), 1..COLUMNS - 1)?;
    queue.parallel_for(view.extents(), diffuse::bind(&window, view))
}

/// The ranks of one machine take turns among the devices that are like the default one.
fn device_of_this_rank(world: &SimpleCommunicator) -> sycl::Result<Device> {
    let local_rank = world.split_shared(world.rank()).rank() as usize;
    let best = sycl::default_device()?;
    let mut alike = sycl::devices()?;
    alike.retain(|it| it.backend() == best.backend() && it.name() == best.name());
    Ok(alike.swap_remove(local_rank % alike.len()))
}

/// `band` has a halo row on each side. Returns its own rows.
fn solve(world: &SimpleCommunicator, band: &[f32]) -> sycl::Result<Vec<f32>> {
    let device = device_of_this_rank(world)?;
    let (edges, bulk) = (Queue::new(&device)?, Queue::new(&device)?);
    let mut plate = Buffer::from_slice(&bulk, band)?;
    let mut next = Buffer::from_slice(&bulk, band)?;
    let (rank, last) = (world.rank(), band.len() / COLUMNS - 2);
    let mut received = [0.0; COLUMNS];
    for _ in 0..STEPS {
        advance(&edges, 1..2, &plate, &mut next)?;
        advance(&edges, last..last + 1, &plate, &mut next)?;
        advance(&bulk, 2..last, &plate, &mut next)?;
        // These copies wait only for the commands that use their own rows, and so not for the bulk.
        for (neighbour, own, halo) in [(rank - 1, 1, 0), (rank + 1, last, last + 1)] {
            if (0..world.size()).contains(&neighbour) {
                let neighbour = world.process_at_rank(neighbour);
                let sent = next.slice(cells(own..own + 1))?.to_vec()?;
                send_receive_into(&sent[..], &neighbour, &mut received[..], &neighbour);
                next.slice_mut(cells(halo..halo + 1))?
                    .copy_from_slice(&received)?;
            }
        }
        std::mem::swap(&mut plate, &mut next);
    }
    plate.slice(cells(1..last + 1))?.to_vec()
}

fn solve_on_the_host(mut plate: Vec<f32>) -> Vec<f32> {
    for _ in 0..STEPS {
        let old = plate.clone();
        for at in cells(1..ROWS + 1).filter(|at| (1..COLUMNS - 1).contains(&(at % COLUMNS))) {
            plate[at] = next_temperature(&old, at);
        }
    }
    plate[cells(1..ROWS + 1)].to_vec()
}

fn run(world: &SimpleCommunicator) -> Result<(), Box<dyn Error>> {
    let (rank, ranks) = (world.rank() as usize, world.size() as usize);
    let rows = ROWS / ranks;
    if rows * ranks != ROWS || rows < 2 {
        let why = format!("{ranks} ranks cannot share {ROWS} rows evenly, with two for each");
        return Err(format!("{why}. Start another number.").into());
    }
    let start = Vec::from_iter(cells(0..ROWS + 2).map(|at| (at * at % 101) as f32));
    let own = solve(world, &start[cells(rank * rows..(rank + 1) * rows + 2)])?;

    let mut field = vec![0.0; ROWS * COLUMNS];
    world.all_gather_into(&own[..], &mut field[..]);
    if field != solve_on_the_host(start) {
        return Err("the field differs from the host's".into());
    }
    if rank == 0 {
        println!("the field is the host's to the last bit (ranks: {ranks})");
    }
    Ok(())
}

fn main() {
    let universe = mpi::initialize().expect("nothing else has started MPI");
    let world = universe.world();
    if let Err(error) = run(&world) {
        eprintln!("rank {}: {error}", world.rank());
        // The other ranks would wait for this one for ever.
        world.abort(1);
    }
}
