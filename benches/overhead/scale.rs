//! The runtime against itself: with many buffers alive, and through a graph.

use sycl::prelude::*;

use crate::measure::{compare, print_heading};
use crate::{Arrays, LAUNCHES, Result, SCALE, TINY, triad};

const PER_GRAPH: usize = 100;

/// A queue in a context of its own, where so many buffers are alive.
struct Crowd {
    arrays: Arrays,
    _others: Vec<Buffer<u8>>,
    queue: Queue,
}

impl Crowd {
    fn new(device: &Device, count: usize) -> Result<Self> {
        let queue = Queue::with_context(&Context::new(device)?, device)?;
        let others =
            (3..count).map(|_| Buffer::filled(&queue, 1, 1)).collect::<sycl::Result<_>>()?;
        Ok(Self { arrays: Arrays::new(&queue, TINY)?, _others: others, queue })
    }

    fn launch(&mut self) -> Result {
        (0..LAUNCHES).try_for_each(|_| self.arrays.launch(&self.queue))?;
        Ok(self.queue.wait()?)
    }
}

pub fn run(device: &Device) -> Result {
    print_heading(device, "plain launches");
    let (mut many, mut few) = (Crowd::new(device, 100_000)?, Crowd::new(device, 10)?);
    compare(|| many.launch(), || few.launch())?
        .print_time("launch with 100,000 live buffers, against ten", LAUNCHES);

    let queue = few.queue.clone();
    let Arrays { mut a, b, c } = Arrays::new(&queue, TINY)?;
    let mut graph = queue.record(|queue| {
        (0..PER_GRAPH).try_for_each(|_| {
            queue.parallel_for(TINY, triad::bind(SCALE, &b, &c, &mut a)).map(drop)
        })
    })?;
    let replay = || {
        for _ in 0..LAUNCHES / PER_GRAPH {
            queue.replay(&mut graph, (&mut a, &b, &c))?;
        }
        Ok(queue.wait()?)
    };
    compare(replay, || few.launch())?.print_time("launch in a graph of 100", LAUNCHES);
    println!();
    [a, many.arrays.a, few.arrays.a].iter().try_for_each(|a| Arrays::check(&a.to_vec()?))
}
