//! Support for kernels that nest deeply, which could overflow a stack or a C compiler's limits. The IR nests
//! once for each `else if`, and once or more for each inlined call.

use std::{panic, thread};

use super::{Kernel, Statement};

/// The most levels of nesting that need no special care. Clang stops at 256 levels of brackets, and C99
/// promises 127 of blocks, where an `if` with its braces counts as two.
pub(crate) const MAX_ORDINARY_DEPTH: usize = 60;

/// The stack that a thread gets for each level: several times what an unoptimised pass takes.
const STACK_BYTES_PER_LEVEL: usize = 32 << 10;

/// The greatest number of statement lists inside each other. An empty list does not count.
fn depth(body: &[Statement]) -> usize {
    let mut deepest = 0;
    for statement in body {
        let [first, second] = statement.nested();
        deepest = deepest.max(1 + depth(first).max(depth(second)));
    }
    deepest
}

pub(crate) fn is_deep(body: &[Statement]) -> bool {
    depth(body) > MAX_ORDINARY_DEPTH
}

/// Runs `work`, which recurses once for each level of the kernel, on a stack that is large enough.
/// The caller's own stack may be small, so a deep kernel gets a thread, if one can be started.
pub(crate) fn with_stack_for<T: Send>(kernel: &Kernel, work: impl Fn() -> T + Sync) -> T {
    if !is_deep(&kernel.body) {
        return work();
    }
    let builder = thread::Builder::new().name("sycl-passes".into());
    let builder = builder.stack_size(depth(&kernel.body) * STACK_BYTES_PER_LEVEL);
    thread::scope(|scope| match builder.spawn_scoped(scope, &work) {
        Ok(thread) => thread.join().unwrap_or_else(|payload| panic::resume_unwind(payload)),
        Err(_) => work(),
    })
}
