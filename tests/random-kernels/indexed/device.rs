//! Launches an indexed kernel on a device.

use sycl::prelude::*;
use sycl::{Element, SliceMut};
use sycl_compiler::interpreter::Memory;

use super::IndexedKernel;
use super::trial::{Outcome, SIZES, Trial};
use crate::Verdict;

/// The most elements of a slice. Longer ones are left to the interpreter.
const MAX_LEN: u64 = 8192;

/// The buffers of one launch.
pub struct Slices<'a> {
    pub bytes: SliceMut<'a, u8>,
    pub signed: SliceMut<'a, i8>,
    pub halves: SliceMut<'a, u16>,
    pub floats: SliceMut<'a, f32>,
    pub quads: SliceMut<'a, [u16; 4]>,
    pub spread: SliceMut<'a, u32>,
    pub counters: SliceMut<'a, u32>,
    pub row: SliceMut<'a, u16>,
    pub triple: SliceMut<'a, [u8; 3]>,
    pub own: SliceMut<'a, u32>,
    pub out: SliceMut<'a, u32>,
}

/// Leaves ones in local memory, so that a later kernel shows it if it reads what it has not zeroed.
#[kernel]
fn dirty(item: NdItem<1>, all: Local<u32>, out: &mut u32) {
    for index in (item.local_linear_id()..all.len()).step_by(item.group().size()) {
        all.set(index, u32::MAX);
    }
    item.barrier();
    *out = all.get(*out as usize % all.len());
}

/// The bytes of a buffer's whole allocation.
fn bytes_of(trial: &Trial, buffer: usize, memory: &Memory) -> Vec<u8> {
    let mut bytes = vec![0; (trial.offsets[buffer] * SIZES[buffer]) as usize];
    bytes.extend((0..trial.lens[buffer] * SIZES[buffer]).filter_map(|at| memory.byte(at)));
    bytes
}

fn allocation<T: Element>(queue: &Queue, trial: &Trial, buffer: usize) -> sycl::Result<Buffer<T>> {
    let bytes = bytes_of(trial, buffer, &trial.memory(buffer, 0));
    Buffer::from_slice(queue, &bytemuck::pod_collect_to_vec(&bytes))
}

/// Whether an `error` tells of the fault with this `message`. The host's own messages also have numbers in them.
fn tells_of(error: &str, message: &str, is_host: bool) -> bool {
    let is_about_a_range = |text: &str| text.contains("range") || text.contains("slice index");
    error.contains(message) || is_host && is_about_a_range(message) && is_about_a_range(error)
}

/// Each new form costs a compile, over which most drivers take about a second.
pub fn compiles_slowly(device: &Device) -> bool {
    device.backend() != Backend::ExtOneapiCuda && !device.has(Aspect::Native)
}

impl IndexedKernel {
    pub fn compare(&self, seed: u64, queue: &Queue) -> Verdict {
        let rounds = match queue.device() {
            device if compiles_slowly(device) => 2,
            device if device.has(Aspect::Native) => 8,
            _ => 16,
        };
        let trials = self.trials(seed, rounds);
        for (trial, expected) in
            trials.iter().filter(|it| it.0.lens.iter().all(|&len| len <= MAX_LEN))
        {
            self.try_out(trial, expected, queue).map_err(|why| format!("{why}\nfor {trial:?}"))?;
        }
        Ok(())
    }

    fn try_out(&self, trial: &Trial, expected: &Outcome, queue: &Queue) -> Verdict {
        if !trial.group.is_empty() && !queue.device().has(Aspect::Native) {
            let groups = 2 * queue.device().max_compute_units() as usize;
            let mut out = Buffer::zeroed(queue, 16 * groups)?;
            queue.parallel_for(
                NdRange::new(out.len(), 16),
                dirty::bind(sycl::local(1024), &mut out),
            )?;
        }
        macro_rules! launched {
            ($($name:ident $buffer:literal),*) => {{
                $(let mut $name = allocation(queue, trial, $buffer)?;)*
                let slices = Slices { $($name: $name.slice_mut(trial.offsets[$buffer] as usize..)?),* };
                (self.launch)(queue, trial, slices)?;
                let read = || Ok([$(bytemuck::pod_collect_to_vec::<_, u8>(&$name.to_vec()?)),*]);
                queue.wait().and_then(|()| read())
            }};
        }
        let launched = launched!(
            bytes 0, signed 1, halves 2, floats 3, quads 4, spread 5, counters 6, row 7, triple 8, own 9,
            out 10
        );
        match launched {
            Ok(_) if !expected.faults.is_empty() => {
                Err(format!("it lacks the faults {:?}", expected.faults))?
            }
            Ok(buffers) => {
                let differs =
                    |&it: &usize| buffers[it] != bytes_of(trial, it, &expected.buffers[it]);
                (0..buffers.len())
                    .find(differs)
                    .map_or(Ok(()), |it| Err(format!("buffer {it} differs"))?)
            }
            Err(error) => {
                let (text, is_host) = (error.to_string(), queue.device().has(Aspect::Native));
                let is_it = |(line, message): &(u32, String)| {
                    text.contains(&format!("kernels.rs:{line}: "))
                        && tells_of(&text, message, is_host)
                };
                match error.code() == Errc::Kernel && expected.faults.iter().any(is_it) {
                    true => Ok(()),
                    false => Err(format!("{error}\nThat is not among {:?}", expected.faults))?,
                }
            }
        }
    }
}
