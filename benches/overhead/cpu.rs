//! The native CPU against a hand-written rayon loop.

use std::hint::black_box;

use rayon::prelude::*;
use sycl::prelude::*;

use crate::measure::{compare, print_heading};
use crate::{Arrays, Result, SCALE};

/// 512 MiB an array, which no cache holds.
const LEN: usize = 1 << 26;
const CHUNK: usize = 1 << 14;

pub fn run(device: &Device) -> Result {
    print_heading(device, "rayon");
    let queue = Queue::new(device)?;
    let mut arrays = Arrays::new(&queue, LEN)?;
    let parallel = |value| rayon::iter::repeat_n(value, LEN).collect::<Vec<f64>>();
    let (mut a, b, c) = (parallel(0.0), parallel(Arrays::B), parallel(Arrays::C));

    let ours = || arrays.launch(&queue).and_then(|()| Ok(queue.wait()?));
    let baseline = || {
        let scale = black_box(SCALE);
        let chunks = (a.par_chunks_mut(CHUNK), b.par_chunks(CHUNK), c.par_chunks(CHUNK));
        chunks.into_par_iter().for_each(|(a, b, c)| {
            a.iter_mut().zip(b).zip(c).for_each(|((a, b), c)| *a = b + scale * c);
        });
        Ok(())
    };
    compare(ours, baseline)?.print_speed("f64 triad", 3 * LEN * size_of::<f64>());
    Arrays::check(&a)?;
    Arrays::check(&arrays.a.to_vec()?)
}
