//! Work-groups. One thread runs a whole group, with a fiber for each work-item if it has barriers.

use std::cell::{Cell, RefCell};
use std::ops::Range;

use corosensei::stack::DefaultStack;
use corosensei::{Coroutine, Yielder};
use sycl_core::hal::{Fault, GroupCall, GroupContext, PARTIAL_GROUP, Word, Work};

use crate::fault::{self, failure};
use crate::kernel::HostKernel;
use crate::memory::HostMemory;
use crate::stacks::{self, StackLease};

pub const MAX_GROUP_SIZE: usize = 1024;
pub const LOCAL_MEM_SIZE: u64 = 1 << 20;

/// What a work-item calls at a barrier or a group function. It returns when the whole group has
/// arrived.
type Wait<'a> = &'a dyn Fn(GroupCall);

type Stacks<'a> = RefCell<&'a mut Vec<DefaultStack>>;

/// One work-item of a group with barriers. It is suspended at each barrier, and gives its stack
/// back when it is dropped.
struct Fiber<'a, 'b> {
    coroutine: Option<Coroutine<(), GroupCall, (), DefaultStack>>,
    stacks: &'a Stacks<'b>,
}

impl Drop for Fiber<'_, '_> {
    fn drop(&mut self) {
        let Some(mut coroutine) = self.coroutine.take() else { return };
        coroutine.force_unwind();
        self.stacks.borrow_mut().push(coroutine.into_stack());
    }
}

pub struct Groups<'a> {
    pub kernel: HostKernel,
    pub words: &'a [Word],
    pub group_size: usize,
    pub local_bytes: usize,
}

impl Groups<'_> {
    pub fn local_memory(&self) -> Result<HostMemory, Fault> {
        HostMemory::allocate(self.local_bytes).map_err(|error| failure(error.to_string()))
    }

    /// Runs these work-groups on this thread, one after another.
    ///
    /// # Safety
    /// `self.words` are the arguments of a launch that the core has checked, and nothing else runs
    /// `groups`.
    pub unsafe fn run(&self, groups: Range<usize>) -> Result<(), Fault> {
        let memory = self.local_memory()?;
        let local = memory.at(0);
        let shared = &vec![Default::default(); self.group_size];
        let reduced = &vec![Cell::default(); self.kernel.program.reducers];
        let run_item = |group, in_group, wait: Wait<'_>| {
            let context = &GroupContext { wait, local, shared, turn: Cell::new(false), reduced };
            // SAFETY: the caller's promise. Items start and end in order, on this thread.
            unsafe { self.kernel.run(self.words, Work::GroupItem { group, in_group, context }) }
        };
        let run_groups = |run_group: &dyn Fn(usize)| {
            fault::catch(|| {
                for group in groups {
                    // SAFETY: the memory is that long, and no item is running.
                    unsafe { local.write_bytes(0, self.local_bytes) };
                    run_group(group);
                }
            })
        };
        if self.kernel.program.plan.has_barrier {
            let mut lease = StackLease::take(self.group_size, self.kernel.stack_size)?;
            let stacks = &RefCell::new(&mut lease.stacks);
            return run_groups(&|group| {
                self.in_fibers(stacks, &|in_group, wait| run_item(group, in_group, wait));
            });
        }
        let wait = &|_| panic!("a barrier was reached that the kernel's device code lacks");
        stacks::with_stack(self.kernel.stack_size, || {
            run_groups(&|group| {
                (0..self.group_size).for_each(|in_group| run_item(group, in_group, wait));
            })
        })
    }

    /// Runs one group, by resuming its work-items in turn from one barrier to the next. If they do
    /// not all stop at the same one, the launch faults.
    fn in_fibers(&self, stacks: &Stacks<'_>, run_item: &dyn Fn(usize, Wait<'_>)) {
        let mut fibers = Vec::with_capacity(self.group_size);
        for in_group in 0..self.group_size {
            let stack = stacks.borrow_mut().pop().expect("the lease has one for each item");
            let body = move |yielder: &Yielder<(), GroupCall>, ()| {
                run_item(in_group, &|at| yielder.suspend(at))
            };
            // SAFETY: the fiber is dropped before this function returns, and so before its borrows end.
            let coroutine = Some(unsafe { Coroutine::with_stack_unchecked(stack, body) });
            fibers.push(Fiber { coroutine, stacks });
        }
        loop {
            let coroutines = fibers.iter_mut().flat_map(|fiber| &mut fiber.coroutine);
            // Where each work-item stops next: at a barrier, or `None` at the kernel's end.
            let mut stops = coroutines.map(|coroutine| coroutine.resume(()).as_yield());
            let first = stops.next().flatten();
            match stops.find(|&stop| stop != first) {
                Some(other) => {
                    fault::raise(PARTIAL_GROUP, first.or(other).expect("they differ").location)
                }
                None if first.is_none() => return,
                None => {}
            }
        }
    }
}
