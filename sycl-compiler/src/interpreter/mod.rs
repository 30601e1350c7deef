//! Runs the IR, for tests only. It lets a machine with no GPU run a GPU's forms of a kernel.
//!
//! It stops at whatever the IR leaves undefined, which a device would mostly hide: an access outside its memory,
//! a misaligned vector, a read of what nothing wrote, a division by zero, too long a shift, and a value that
//! contradicts what was proved of it. It has no sub-groups, and none of the math library.

mod memory;
mod thread;

use std::collections::BTreeSet;

pub use memory::Memory;
use thread::{State, Thread};

use crate::ir::Kernel;

/// One launch. It changes its `buffers`, and notes its `faults`.
#[derive(Clone, Debug, Default)]
pub struct Launch {
    /// The first words of the launch. The others, which say where faults are reported, are zero.
    pub words: Vec<u64>,
    /// The memory of each of the function's parameters that has any, in order.
    pub buffers: Vec<Memory>,
    /// The groups that the launch needs, and how many of them make a row.
    pub groups: u64,
    pub columns_of_groups: u64,
    /// The groups that are launched beyond those, unless the kernel needs an exact grid.
    pub spare_groups: u64,
    pub group_size: u64,
    pub local_bytes: u64,
    /// What a group's local memory is aligned to.
    pub local_align: u64,
    /// Whether local memory starts as zeros, as the IR expects before `passes/zeroing.rs`.
    pub zeroes_local_memory: bool,
    pub has_independent_threads: bool,
    /// The most statements that one thread may run.
    pub fuel: usize,
    /// Each site that a work-item has reported, as an index into [`Kernel::faults`].
    pub faults: BTreeSet<usize>,
}

/// Why a launch did not end.
#[derive(Debug)]
pub enum Stop {
    OutOfFuel,
    /// The kernel did something undefined, or something that the interpreter lacks.
    Undefined(String),
}

impl From<String> for Stop {
    fn from(why: String) -> Self {
        Self::Undefined(why)
    }
}

impl Launch {
    /// Runs each group in turn, and in a group each thread in turn from one barrier to the next. If the kernel
    /// still has its `Items`, each thread runs the work-item that has its own id.
    pub fn run(&mut self, kernel: &Kernel) -> Result<(), Stop> {
        let first = Thread::new(kernel, self);
        self.groups += if kernel.has_exact_grid { 0 } else { self.spare_groups };
        for group in 0..self.groups {
            let mut local = match self.zeroes_local_memory {
                true => Memory::new(0, self.local_bytes, 0),
                false => Memory::undefined(self.local_bytes),
            };
            let mut threads = Vec::from_iter((0..self.group_size).map(|id| first.at(group, id)));
            while !threads.is_empty() {
                let (mut waiting, mut vote, mut is_abandoned) = (Vec::new(), false, false);
                for mut thread in threads {
                    match thread.run(self, &mut local)? {
                        State::Ended => {}
                        State::Abandoned => is_abandoned = true,
                        State::Waiting(own) => {
                            vote |= own;
                            waiting.push(thread);
                        }
                    }
                }
                // A fault ends its whole group at the next barrier.
                threads = if is_abandoned { Vec::new() } else { waiting };
                threads.iter_mut().for_each(|thread| thread.learn(vote));
            }
        }
        Ok(())
    }
}
