//! A launch, split among the pool's threads.

use rayon::prelude::*;
use sycl_core::Result;
use sycl_core::hal::{
    Fault, HostFn, KernelImpl, Launch, Pass, Program, Resources, Word, Work, ours,
};

use crate::fault::{self, PanicPage};
use crate::group::{Groups, MAX_GROUP_SIZE};
use crate::lane::Job;
use crate::queue::pieces;

/// Enough pieces that threads which finish early can take from the others.
const PIECES_PER_THREAD: usize = 16;

/// Pieces of a large launch start at a multiple of this, so that no two share a cache line.
const PIECE_ALIGNMENT: usize = 64;

#[derive(Clone, Copy)]
pub struct HostKernel {
    pub program: &'static Program,
    pub function: HostFn,
}

impl KernelImpl for HostKernel {
    fn max_group_size(&self) -> usize {
        MAX_GROUP_SIZE
    }

    fn resources(&self) -> Result<Resources> {
        Ok(Resources::default())
    }

    fn runs_on_host(&self) -> bool {
        true
    }
}

fn piece_len(len: usize, count: usize) -> usize {
    match len.div_ceil(count) {
        few @ ..PIECE_ALIGNMENT => few,
        many => many.next_multiple_of(PIECE_ALIGNMENT),
    }
}

/// # Safety
/// As for `QueueImpl::enqueue`, until the job has run.
pub unsafe fn launch_job(launch: &Launch<'_>) -> Job {
    let Launch { pass, groups, group_size, local_bytes, .. } = *launch;
    let (kernel, words) = (*ours::<HostKernel>(launch.kernel), launch.words.to_vec());
    let report = launch.fault_slot.map(|(page, slot)| (ours::<PanicPage>(page).clone(), slot));
    Job::Run(Box::new(move || {
        let enough = rayon::current_num_threads() * PIECES_PER_THREAD;
        // SAFETY: the core checked the launch, and the pieces are disjoint.
        let outcome = unsafe {
            match pass {
                Pass::Items(items) => run_items(
                    kernel.function,
                    &words,
                    items,
                    if kernel.program.reducers > 0 { groups } else { enough.min(items) },
                ),
                Pass::Groups => pieces(groups, groups.div_ceil(enough)).try_for_each(|piece| {
                    Groups { kernel, words: &words, group_size, local_bytes }.run(piece)
                }),
                Pass::Combine => fault::catch(|| (kernel.function)(&words, Work::Combine)),
            }
        };
        if let (Err(fault), Some((page, slot))) = (outcome, report) {
            page.report(slot, fault);
        }
    }))
}

/// Runs exactly `count` pieces, of which the last may be empty.
///
/// # Safety
/// The words are those of a checked launch of this many items.
unsafe fn run_items(
    function: HostFn,
    words: &[Word],
    items: usize,
    count: usize,
) -> Result<(), Fault> {
    let len = piece_len(items, count);
    (0..count).into_par_iter().try_for_each(|piece| {
        let items = piece * len..items.min((piece + 1) * len);
        // SAFETY: the caller's promise, and the pieces are disjoint.
        fault::catch(|| unsafe { function(words, Work::Items { piece, items }) })
    })
}
