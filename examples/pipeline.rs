//! Uploads, computes and downloads on three queues, so that all three overlap.
//!
//! The same loop runs on one queue and on three. It has no event and no wait: the slices that each
//! command uses tell the runtime what must come first.

use std::time::{Duration, Instant};

use sycl::prelude::*;

const CHUNKS: usize = 16;
const RUNS: usize = 7;

#[kernel]
fn scramble(rounds: u32, x: &mut u32) {
    for _ in 0..rounds {
        *x = (*x ^ (*x >> 15)).wrapping_mul(0x2c1b_3c6d);
    }
}

struct Job {
    rounds: u32,
    input: Buffer<u32>,
    on_device: Buffer<u32>,
    output: Buffer<u32>,
}

impl Job {
    /// Returns the time from start to end, and that of each stage's commands together.
    fn run(&mut self, [upload, compute, download]: [&Queue; 3]) -> sycl::Result<[Duration; 4]> {
        let (len, mut events, start) = (self.input.len() / CHUNKS, Vec::new(), Instant::now());
        let ends = self.input.chunks(len)?.zip(self.output.chunks_mut(len)?);
        for ((from, mut to), mut x) in ends.zip(self.on_device.chunks_mut(len)?) {
            events.push([
                upload.copy(&from, &mut x)?,
                compute.parallel_for(len, scramble::bind(self.rounds, &mut x))?,
                download.copy(&x, &mut to)?,
            ]);
        }
        download.wait()?;
        let mut times = [
            start.elapsed(),
            Duration::ZERO,
            Duration::ZERO,
            Duration::ZERO,
        ];
        for (stage, event) in events.iter().flat_map(|chunk| (1..).zip(chunk)) {
            times[stage] += event.profile()?.duration();
        }
        Ok(times)
    }

    /// The median run, whose result is checked.
    fn measure(&mut self, queues: [&Queue; 3]) -> sycl::Result<[Duration; 4]> {
        self.output.write()?.fill(0);
        let mut runs = (0..RUNS)
            .map(|_| self.run(queues))
            .collect::<sycl::Result<Vec<_>>>()?;
        let (input, output) = (self.input.read()?, self.output.read()?);
        for index in (0..input.len()).step_by(1009) {
            let mut expected = input[index];
            scramble(self.rounds, &mut expected);
            assert_eq!(output[index], expected);
        }
        runs.sort();
        Ok(runs[RUNS / 2])
    }
}

fn main() -> sycl::Result<()> {
    let device = sycl::default_device()?;
    let queue = || Queue::builder(&device).profiling(true).build();
    let [a, b, c] = &[queue()?, queue()?, queue()?];
    let (len, rounds) = if device.has(Aspect::Gpu) {
        (1 << 26, 500)
    } else {
        (1 << 16, 10)
    };
    let mut job = Job {
        rounds,
        input: Buffer::from_slice_in(a, &Vec::from_iter(0..len as u32), Placement::Host)?,
        on_device: Buffer::for_output(a, len)?,
        output: Buffer::zeroed_in(a, len, Placement::Host)?,
    };

    println!("{} KiB each way on {}", 4 * len / 1024, device.name());
    let (serial, overlapped) = (job.measure([a, a, a])?, job.measure([a, b, c])?);
    for (title, [all, upload, compute, download]) in [("one queue", serial), ("three", overlapped)]
    {
        println!(
            "{title}: {all:.2?}, of upload {upload:.2?}, kernel {compute:.2?}, download {download:.2?}"
        );
    }
    println!(
        "three queues take {:.2}× the time",
        overlapped[0].div_duration_f64(serial[0])
    );
    Ok(())
}
