//! A launch, split among the pool's threads.

use std::sync::Arc;
use std::thread;

use rayon::prelude::*;
use sycl_core::Result;
use sycl_core::hal::{
    Fault, HostFn, HostFunction, KernelImpl, Launch, Pass, Program, Resources, Word, Work, ours,
};

use crate::fault::{self, PanicPage};
use crate::group::{Groups, MAX_GROUP_SIZE};
use crate::queue::pieces;
use crate::stacks;
use crate::strand::{Job, Strand};

/// Enough pieces that threads which finish early can take from the others.
const PIECES_PER_THREAD: usize = 64;

/// Pieces of a large launch start at a multiple of this, so that no two share a cache line.
const PIECE_ALIGNMENT: usize = 64;

/// So many operations take about as long as waking a thread and hearing back from it.
const BRIEF_OPERATIONS: usize = 1 << 15;

/// The launching thread may have far less stack than the pool's.
const BRIEF_FRAME: usize = 4 << 10;

#[derive(Clone, Copy)]
pub struct HostKernel {
    pub program: &'static Program,
    pub function: HostFn,
    /// What one work-item needs.
    pub stack_size: usize,
    /// The large values in the function's source, with each copy counted.
    copied_bytes: usize,
    /// Up to so many work-items run on the thread that launches them.
    brief_items: usize,
}

impl HostKernel {
    pub fn new(program: &'static Program, host: HostFunction) -> Self {
        // A branch that is dead in the IR may copy an element too.
        let largest_element = program.info.params().iter().map(|param| param.element_size()).max();
        let copied_bytes = host.copied_bytes.saturating_add(largest_element.unwrap_or(0));
        let frame = program.plan.frame_bytes.max(copied_bytes);
        let operations = host.operations_per_item.filter(|_| frame <= BRIEF_FRAME);
        let brief_items = operations.map_or(0, |it| BRIEF_OPERATIONS / it.max(1));
        let stack_size = stacks::size_for(&program.plan, copied_bytes);
        Self { program, function: host.run, stack_size, copied_bytes, brief_items }
    }
}

impl KernelImpl for HostKernel {
    fn max_group_size(&self) -> usize {
        let has_fibers = self.program.info.has_groups() && self.program.plan.has_barrier;
        MAX_GROUP_SIZE.min(if has_fibers {
            stacks::max_fibers(&self.program.plan, self.copied_bytes)
        } else {
            usize::MAX
        })
    }

    fn resources(&self) -> Result<Resources> {
        Ok(Resources::default())
    }
}

/// # Safety
/// As for `QueueImpl::enqueue`, until the job has run.
pub unsafe fn submit(strand: &Arc<Strand>, launch: &Launch<'_>) {
    let Launch { pass, groups, group_size, local_bytes, words, .. } = *launch;
    let kernel = *ours::<HostKernel>(launch.kernel);
    let slot = launch.fault_slot.map(|(page, slot)| (ours::<PanicPage>(page), slot));
    let combine = move |words: &[Word]| {
        // SAFETY: the core checked the launch.
        fault::catch(|| unsafe { (kernel.function)(words, Work::Combine) })
    };
    let run_here = || {
        let outcome = match pass {
            Pass::Items(items) => {
                let range = Pieces::new(
                    kernel,
                    words,
                    items,
                    if kernel.program.reducers > 0 { groups } else { 1 },
                );
                // SAFETY: the core checked the launch, and each piece comes up once.
                (0..range.count).try_for_each(|piece| unsafe { range.run(piece) })
            }
            _ => combine(words),
        };
        report(outcome, slot);
    };
    let is_brief = match pass {
        Pass::Items(items) => items <= kernel.brief_items,
        Pass::Groups => false,
        Pass::Combine => kernel.brief_items > 0,
    };
    // A thread that is unwinding can neither set the panic hook nor be seen to panic.
    if is_brief && !thread::panicking() && strand.try_run(run_here) {
        return;
    }
    let (words, slot) = (words.to_vec(), slot.map(|(page, slot)| (page.clone(), slot)));
    strand.push(Job::Run(Box::new(move || {
        let enough = rayon::current_num_threads() * PIECES_PER_THREAD;
        // SAFETY: the core checked the launch, and the pieces are disjoint.
        let outcome = unsafe {
            match pass {
                Pass::Items(items) => {
                    let count =
                        if kernel.program.reducers > 0 { groups } else { enough.min(items) };
                    let range = Pieces::new(kernel, &words, items, count);
                    let run = |piece| stacks::with_room(kernel.stack_size, || range.run(piece));
                    (0..count).into_par_iter().try_for_each(run)
                }
                Pass::Groups => pieces(groups, groups.div_ceil(enough)).try_for_each(|piece| {
                    Groups { kernel, words: &words, group_size, local_bytes }.run(piece)
                }),
                Pass::Combine => stacks::with_room(kernel.stack_size, || combine(&words)),
            }
        };
        stacks::trim(kernel.stack_size);
        report(outcome, slot.as_ref().map(|(page, slot)| (page, *slot)));
    })));
}

fn report(outcome: Result<(), Fault>, slot: Option<(&PanicPage, usize)>) {
    if let (Err(fault), Some((page, slot))) = (outcome, slot) {
        page.report(slot, fault);
    }
}

/// A range in exactly `count` pieces, of which the last may be empty.
struct Pieces<'a> {
    function: HostFn,
    words: &'a [Word],
    items: usize,
    count: usize,
    len: usize,
}

impl<'a> Pieces<'a> {
    fn new(kernel: HostKernel, words: &'a [Word], items: usize, count: usize) -> Self {
        let len = match items.div_ceil(count) {
            few @ ..PIECE_ALIGNMENT => few,
            many => many.next_multiple_of(PIECE_ALIGNMENT),
        };
        Self { function: kernel.function, words, items, count, len }
    }

    /// # Safety
    /// The words are those of a checked launch of this many items, and nothing else runs this piece.
    unsafe fn run(&self, piece: usize) -> Result<(), Fault> {
        let items = piece * self.len..self.items.min((piece + 1) * self.len);
        // SAFETY: the caller's promise.
        fault::catch(|| unsafe { (self.function)(self.words, Work::Items { piece, items }) })
    }
}
