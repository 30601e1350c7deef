//! Random programs, of slices on several queues, contexts, devices and threads, against a serial model.
//!
//! Each buffer is locked together with its model while a command is submitted, so the order of the
//! locks is the serial order.

use std::sync::{Mutex, RwLock};
use std::thread;

use sycl::prelude::*;

use super::{apart, native_queue};
use crate::harness::Outcome;
use crate::language::oracle::Random;

tests! {
    on_each_device(super::takes_threads): random_programs_on_threads_match_a_serial_model;
}

/// How many programs to run.
const VARIABLE: &str = "SYCL_TEST_PROGRAMS";
const QUICK: usize = 60;

const LEN: usize = 33;
const BUFFERS: usize = 4;
const STEPS: usize = 25;

#[kernel]
fn mix(salt: u32, from: &u32, to: &mut u32) {
    *to = to.wrapping_mul(31).wrapping_add(from ^ salt);
}

fn mix_all(salt: u32, from: &[u32], to: &mut [u32]) {
    from.iter().zip(to).for_each(|(from, to)| mix(salt, from, to));
}

struct Modelled(Buffer<u32>, Vec<u32>);

impl Modelled {
    fn new(queue: &Queue, value: u32) -> sycl::Result<Self> {
        let all = vec![value; LEN];
        Ok(match value % 8 {
            0 => Self(Buffer::for_output(queue, LEN)?, vec![0; LEN]),
            1 => Self(Buffer::from_slice_in(queue, &all, Placement::Host)?, all),
            2 => Self(Buffer::from_slice_in(queue, &all, Placement::Shared)?, all),
            _ => Self(Buffer::filled(queue, LEN, value)?, all),
        })
    }
}

struct Program {
    queues: Vec<Mutex<Queue>>,
    buffers: Vec<RwLock<Modelled>>,
    /// Those of the commands that can fail, since a queue may be dropped before it reports.
    checks: Mutex<Vec<Event>>,
}

impl Program {
    fn step(&self, random: &mut Random) -> sycl::Result<()> {
        let mut below = |count: usize| (random.bits() >> 8) as usize % count;
        let (slot, other) =
            (&self.queues[below(self.queues.len())], &self.queues[below(self.queues.len())]);
        let (queue, salt, action) =
            (slot.lock().unwrap().clone(), below(1 << 30) as u32, below(21));
        let source = below(BUFFERS);
        let target = (source + 1 + below(BUFFERS - 1)) % BUFFERS;
        let (read, write) =
            (|| self.buffers[source].read().unwrap(), || self.buffers[target].write().unwrap());
        let (from, mut to) = if source < target {
            (read(), write())
        } else {
            let to = write();
            (read(), to)
        };
        if action == 12 {
            return Modelled::new(&queue, salt).map(|fresh| *to = fresh);
        }
        let len = if below(3) == 0 { LEN } else { below(LEN) };
        let [source, target] =
            [(); 2].map(|()| below(LEN - len + 1)).map(|start| start..start + len);
        let (Modelled(from, from_model), Modelled(to, to_model)) = (&*from, &mut *to);
        let (from, from_model) = (&*from.slice(source.clone())?, &from_model[source]);
        let (to, to_model) = (&mut *to.slice_mut(target.clone())?, &mut to_model[target]);
        match action {
            0..=4 => {
                queue.parallel_for(len, mix::bind(salt, from, to))?;
                mix_all(salt, from_model, to_model);
            }
            5 | 6 => {
                queue.host_task((from, to), move |(from, to)| {
                    mix_all(salt, from, to);
                    Ok(())
                })?;
                mix_all(salt, from_model, to_model);
            }
            7 => {
                let expected = from_model.to_vec();
                let check = queue.host_task(from, move |found| {
                    assert_eq!(found, expected);
                    Ok(())
                });
                self.checks.lock().unwrap().push(check?);
            }
            8 => queue.copy(from, to).map(|_| to_model.copy_from_slice(from_model))?,
            9 => queue.fill(to, salt).map(|_| to_model.fill(salt))?,
            10 => assert_eq!(from.to_vec()?, *from_model),
            11 => to.copy_from_slice(from_model).map(|()| to_model.copy_from_slice(from_model))?,
            13 => {
                let marker = other.lock().unwrap().marker()?;
                queue.wait_for(&marker)?;
            }
            14 => *slot.lock().unwrap() = Queue::with_context(queue.context(), queue.device())?,
            15 => {
                let ((mut low, mut high), other) =
                    (to.split_at_mut(len / 2)?, other.lock().unwrap().clone());
                let (from_low, from_high) = from.split_at(len / 2)?;
                queue.parallel_for(low.len(), mix::bind(salt, &from_low, &mut low))?;
                other.parallel_for(high.len(), mix::bind(salt, &from_high, &mut high))?;
                mix_all(salt, from_model, to_model);
            }
            16 => {
                mix_all(salt, from_model, &mut to.write()?);
                mix_all(salt, from_model, to_model);
            }
            17 => {
                queue.upload(from_model.to_vec(), to)?;
                to_model.copy_from_slice(from_model);
            }
            18 => assert_eq!(queue.download(from)?.wait()?, from_model),
            19 if [from.context(), to.context()] == [queue.context(); 2] => {
                let mut graph = queue
                    .record(|it| it.parallel_for(len, mix::bind(salt, from, &mut *to)).map(drop))?;
                for _ in 0..2 {
                    queue.replay(&mut graph, (from, &mut *to))?;
                    mix_all(salt, from_model, to_model);
                }
            }
            _ if salt % 2 == 0 => queue.wait()?,
            _ => queue.poll().map(drop)?,
        }
        Ok(())
    }
}

fn run(seed: u64, contexts: &[Queue]) -> sycl::Result<()> {
    let fresh = |like: &Queue| Queue::with_context(like.context(), like.device()).map(Mutex::new);
    let buffer =
        |index| Modelled::new(&contexts[index % contexts.len()], index as u32).map(RwLock::new);
    let program = &Program {
        queues: contexts.iter().chain(&contexts[..2]).map(fresh).collect::<sycl::Result<_>>()?,
        buffers: (0..BUFFERS).map(buffer).collect::<sycl::Result<_>>()?,
        checks: Mutex::default(),
    };
    thread::scope(|scope| {
        let threads = Vec::from_iter((0..=seed % 3).map(|number| {
            let (mut random, name) = (Random::seeded(3 * seed + number), format!("seed {seed}"));
            let steps = move || (0..STEPS).try_for_each(|_| program.step(&mut random));
            thread::Builder::new().name(name).spawn_scoped(scope, steps).unwrap()
        }));
        threads.into_iter().try_for_each(|thread| thread.join().unwrap())
    })?;
    for buffer in &program.buffers {
        let Modelled(buffer, model) = &*buffer.read().unwrap();
        assert_eq!(buffer.to_vec()?, *model, "seed {seed}");
    }
    program.checks.lock().unwrap().iter().try_for_each(Event::wait)?;
    program.queues.iter().try_for_each(|queue| queue.lock().unwrap().wait())
}

fn random_programs_on_threads_match_a_serial_model(queue: &Queue) -> Outcome {
    let count = crate::harness::count_in(VARIABLE, QUICK) as u64;
    let contexts = [queue.clone(), apart(queue)?, native_queue()?];
    Ok((0..count).try_for_each(|seed| run(seed, &contexts))?)
}
