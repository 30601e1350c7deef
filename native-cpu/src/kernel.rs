//! A launch, split among the pool's threads.

use std::sync::Arc;
use std::thread;

use rayon::prelude::*;
use sycl_core::Result;
use sycl_core::hal::{
    Fault, HostFn, HostFunction, KernelImpl, Launch, Pass, Program, Resources, Word, Work, ours,
};

use crate::compiled::CompiledGroups;
use crate::fault::{self, PanicPage};
use crate::group::{Groups, MAX_GROUP_SIZE};
use crate::queue::pieces;
use crate::stacks;
use crate::strand::{Job, Strand};

/// A launch is cut into this many pieces for each thread, so that threads which finish early can
/// take pieces from the others.
const PIECES_PER_THREAD: usize = 64;

/// Pieces of a large launch start at a multiple of this many work-items, so that no two pieces share a
/// cache line.
const PIECE_ALIGNMENT: usize = 64;

/// A launch of at most this many operations runs inline, on the thread that submits it. So many operations
/// take about as long as waking a worker and hearing back from it.
const INLINE_OPERATIONS: usize = 1 << 15;

/// The largest stack frame, in bytes, of a kernel that runs inline. The submitting thread may have
/// far less stack than a worker.
const INLINE_FRAME: usize = 4 << 10;

#[derive(Clone, Copy)]
pub struct HostKernel {
    pub program: &'static Program,
    function: HostFn,
    /// The bytes of stack that one work-item needs.
    pub stack_size: usize,
    /// The total size of the large values in the function's source, counting each copy. It
    /// estimates the unoptimised stack frame.
    copied_bytes: usize,
    /// A launch of at most this many work-items runs inline, if its queue is idle.
    max_inline_items: usize,
}

impl HostKernel {
    pub fn new(program: &'static Program, host: HostFunction) -> Self {
        // One element of the largest parameter is added, since the Rust function may copy an element in a
        // branch that the elaborator found dead and did not count.
        let largest_element = program.info.params().iter().map(|param| param.element_size()).max();
        let copied_bytes = host.copied_bytes.saturating_add(largest_element.unwrap_or(0));
        let frame = program.plan.frame_bytes.max(copied_bytes);
        let operations = host.operations_per_item.filter(|_| frame <= INLINE_FRAME);
        let max_inline_items = operations.map_or(0, |it| INLINE_OPERATIONS / it.max(1));
        let stack_size = stacks::size_for(&program.plan, copied_bytes);
        Self { program, function: host.run, stack_size, copied_bytes, max_inline_items }
    }

    /// # Safety
    /// `words` are those of a checked launch of the program, and no other call does the same work.
    #[inline]
    pub unsafe fn run(&self, words: &[Word], work: Work<'_>) {
        // SAFETY: the caller's promise.
        unsafe { (self.function)(words, self.program.plan.variant, work) }
    }
}

/// A kernel's function, and the code for its work-groups if a C compiler has built that.
pub struct NativeKernel {
    host: HostKernel,
    compiled: Option<CompiledGroups>,
}

impl NativeKernel {
    pub fn wrap(
        program: &'static Program,
        host: HostFunction,
        compiled: Option<&dyn KernelImpl>,
    ) -> Box<dyn KernelImpl> {
        let compiled = compiled.map(|it| ours::<CompiledGroups>(it).clone());
        Box::new(Self { host: HostKernel::new(program, host), compiled })
    }
}

impl KernelImpl for NativeKernel {
    fn max_group_size(&self) -> usize {
        let Program { info, plan, .. } = self.host.program;
        match info.has_groups() && plan.has_barrier {
            true => MAX_GROUP_SIZE.min(stacks::max_fibers(plan, self.host.copied_bytes)),
            false => MAX_GROUP_SIZE,
        }
    }

    fn resources(&self) -> Result<Resources> {
        Ok(Resources::default())
    }
}

/// Runs a small launch at once if the queue is idle, and otherwise adds it to the queue as a job.
///
/// # Safety
/// As for `QueueImpl::enqueue`, until the job has run.
pub unsafe fn submit(strand: &Arc<Strand>, launch: &Launch<'_>) {
    let Launch { pass, groups, group_size, local_bytes, words, .. } = *launch;
    let &NativeKernel { host: kernel, ref compiled } = ours(launch.kernel);
    let slot = launch.fault_slot.map(|(page, slot)| (ours::<PanicPage>(page), slot));
    let combine = move |words: &[Word]| {
        // SAFETY: the core checked the launch.
        fault::catch(|| unsafe { kernel.run(words, Work::Combine) })
    };
    let run_here = || {
        let outcome = match pass {
            Pass::Items(items) => {
                let count = if kernel.program.reducers > 0 { groups } else { 1 };
                let range = Pieces::new(kernel, words, items, count);
                // SAFETY: the core checked the launch, and each piece comes up once.
                (0..range.count).try_for_each(|piece| unsafe { range.run(piece) })
            }
            _ => combine(words),
        };
        report(outcome, slot);
    };
    let runs_inline = match pass {
        Pass::Items(items) => items <= kernel.max_inline_items && compiled.is_none(),
        Pass::Groups => false,
        Pass::Combine => kernel.max_inline_items > 0,
    };
    // A thread that is already unwinding does not run a kernel inline, since it can neither set the
    // panic hook nor tell the kernel's panic from its own.
    if runs_inline && !thread::panicking() && strand.try_run(run_here) {
        return;
    }
    let (words, slot) = (words.to_vec(), slot.map(|(page, slot)| (page.clone(), slot)));
    let compiled = compiled.clone();
    strand.push(Job::Run(Box::new(move || {
        let enough = rayon::current_num_threads() * PIECES_PER_THREAD;
        let launch = &Groups { kernel, words: &words, group_size, local_bytes };
        let shares = pieces(groups, groups.div_ceil(enough));
        // SAFETY: the core checked the launch, and the pieces are disjoint.
        let outcome = unsafe {
            match pass {
                Pass::Groups if let Some(compiled) = &compiled => shares
                    .try_for_each(|share| compiled.run(launch, share, |it| launch.run(it..it + 1))),
                Pass::Items(items) if let Some(compiled) = &compiled => {
                    let range =
                        Pieces { kernel, words: &words, items, count: groups, len: group_size };
                    let repeat = |group| stacks::with_stack(kernel.stack_size, || range.run(group));
                    shares.try_for_each(|share| compiled.run(launch, share, repeat))
                }
                Pass::Items(items) => {
                    let count =
                        if kernel.program.reducers > 0 { groups } else { enough.min(items) };
                    let range = Pieces::new(kernel, &words, items, count);
                    let run = |piece| stacks::with_stack(kernel.stack_size, || range.run(piece));
                    (0..count).into_par_iter().try_for_each(run)
                }
                Pass::Groups => shares.try_for_each(|share| launch.run(share)),
                Pass::Combine => stacks::with_stack(kernel.stack_size, || combine(&words)),
            }
        };
        stacks::trim(kernel.stack_size.max(compiled.map_or(0, |it| it.stack_size())));
        report(outcome, slot.as_ref().map(|(page, slot)| (page, *slot)));
    })));
}

fn report(outcome: Result<(), Fault>, slot: Option<(&PanicPage, usize)>) {
    if let (Err(fault), Some((page, slot))) = (outcome, slot) {
        page.report(slot, fault);
    }
}

/// A launch's work-items, cut into exactly `count` pieces, of which the last ones may be empty. A
/// reducer has one partial result for each piece.
struct Pieces<'a> {
    kernel: HostKernel,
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
        Self { kernel, words, items, count, len }
    }

    /// Runs the work-items of one piece.
    ///
    /// # Safety
    /// `self.words` are the arguments of a checked launch of `self.items` work-items, and nothing else runs
    /// this piece.
    unsafe fn run(&self, piece: usize) -> Result<(), Fault> {
        let items = piece * self.len..self.items.min((piece + 1) * self.len);
        // SAFETY: the caller's promise.
        fault::catch(|| unsafe { self.kernel.run(self.words, Work::Items { piece, items }) })
    }
}
