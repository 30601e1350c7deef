//! Memory stays flat, however a program waits.

use sycl::prelude::*;

use super::awaiting::block_on;
use crate::harness::{Outcome, in_child};
use crate::interop::foreign::{beside, has_handles};
use crate::kernels::divide;

tests! {
    on_each_device(super::takes_threads): the_heap_does_not_grow_with_commands;
}

/// How many commands to run for each way of waiting.
const VARIABLE: &str = "SYCL_TEST_COMMANDS";
const QUICK: usize = 4000;

const LEN: usize = 1000;
const PER_ROUND: usize = 5;
const ROUNDS_PER_WAIT: usize = 8;

/// What the drivers' own caches may take. With the quick count, 32 bytes a command would pass it.
const SLACK: usize = 128 << 10;

type Wait<'a> = &'a dyn Fn(&Queue, Event, &Buffer<u32>) -> sycl::Result<()>;

/// The drivers' share too.
pub fn heap_in_use() -> usize {
    // SAFETY: it takes nothing.
    let heap = unsafe { libc::mallinfo2() };
    heap.uordblks + heap.hblkhd
}

fn growth(device: &Device, commands: usize, wait: Wait<'_>) -> sycl::Result<usize> {
    let (queue, other) = (Queue::new(device)?, Queue::new(device)?);
    let (mut x, mut y) = (Buffer::zeroed(&queue, LEN)?, Buffer::zeroed(&queue, LEN)?);
    let mut graph = queue.record(|it| it.parallel_for(LEN, divide::bind(1, &mut y)).map(drop))?;
    let mut run = |commands: usize| {
        for round in 0..commands / PER_ROUND {
            let start = round * 37 % (LEN - 1);
            other.fill(&mut x.slice_mut(start..start + 1)?, 1)?;
            let fresh = Buffer::filled(&other, LEN, 2)?;
            queue.copy(&fresh, &mut y)?;
            queue.replay(&mut graph, &mut y)?;
            let last = queue.parallel_for(LEN, divide::bind(1, &mut x))?;
            if (round + 1) % ROUNDS_PER_WAIT == 0 {
                wait(&queue, last, &x)?;
            }
        }
        Ok::<_, sycl::Error>(heap_in_use())
    };
    let before = run(QUICK)?;
    Ok(run(commands)?.saturating_sub(before))
}

fn the_heap_does_not_grow_with_commands(queue: &Queue) -> Outcome {
    let commands = crate::harness::count_in(VARIABLE, QUICK);
    let until = |is_done: &dyn Fn() -> sycl::Result<bool>| {
        while !is_done()? {
            std::thread::yield_now();
        }
        Ok(())
    };
    let natively = |queue: &Queue, _, _: &_| match has_handles(queue.device()) {
        true => beside(queue).native_queue(queue).map(|native| beside(queue).finish(native)),
        false => queue.wait(),
    };
    let waits: [(&str, Wait<'_>); 6] = [
        ("the queue", &|queue, _, _| queue.wait()),
        ("an event", &|_, event, _| event.wait()),
        ("polling", &|_, event, _| until(&|| event.poll())),
        ("a read", &|_, _, x| x.read().map(drop)),
        ("a future", &|_, event, _| block_on(event.into_future())),
        ("the driver", &natively),
    ];
    let body = || {
        for (name, wait) in waits {
            let bytes = growth(queue.device(), commands, wait)?;
            println!("{bytes} bytes more after {commands} commands, with waits through {name}");
            assert!(bytes < SLACK, "{bytes} bytes, with waits through {name}");
        }
        Ok(())
    };
    let finished = in_child(|child| child, body)?;
    print!("{}", if commands == QUICK { "" } else { &finished.stdout });
    Ok(())
}
