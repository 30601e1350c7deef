//! Stacks for fibers. Each takes two of the process's memory mappings, of which Linux allows 65,530.

use std::io;
use std::sync::{Condvar, Mutex, PoisonError};

use corosensei::stack::DefaultStack;
use sycl_core::hal::lock;

const MAX_STACKS: usize = 16_384;

/// Only the pages that a work-item touches take memory.
const STACK_SIZE: usize = 1 << 20;

struct Pool {
    spare: Vec<Spare>,
    lent: usize,
}

struct Spare(DefaultStack);

// SAFETY: no fiber runs on it, so it is only memory.
unsafe impl Send for Spare {}

static POOL: Mutex<Pool> = Mutex::new(Pool { spare: Vec::new(), lent: 0 });
static RETURNED: Condvar = Condvar::new();

/// Some stacks, which go back to the pool when it drops.
pub struct Loan {
    pub stacks: Vec<DefaultStack>,
    count: usize,
}

impl Loan {
    /// Waits while other threads have too many. They wait for nothing meanwhile.
    pub fn take(count: usize) -> io::Result<Self> {
        let waited = RETURNED.wait_while(lock(&POOL), |pool| pool.lent + count > MAX_STACKS);
        let mut pool = waited.unwrap_or_else(PoisonError::into_inner);
        pool.lent += count;
        let kept = pool.spare.len().saturating_sub(count);
        let mut loan =
            Self { stacks: pool.spare.drain(kept..).map(|spare| spare.0).collect(), count };
        drop(pool);
        while loan.stacks.len() < count {
            loan.stacks.push(DefaultStack::new(STACK_SIZE)?);
        }
        Ok(loan)
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        let mut pool = lock(&POOL);
        pool.spare.extend(self.stacks.drain(..).map(Spare));
        pool.lent -= self.count;
        RETURNED.notify_all();
    }
}
