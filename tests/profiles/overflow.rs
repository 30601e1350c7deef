//! Requires each device to fault on an overflow exactly if the host panics, and prints which it is.

use std::hint::black_box;
use std::panic;

use sycl::prelude::*;

#[kernel]
fn overflow(operation: u32, x: &mut i32) {
    *x = match operation {
        0 => *x - 1,
        1 => -*x,
        2 => 1 << (*x >> 24),
        3 => x.abs(),
        4 => x.pow(2),
        _ => [*x, *x].iter().sum(),
    };
}

fn main() -> sycl::Result<()> {
    panic::set_hook(Box::new(|_| {}));
    let on_host = |operation| {
        let call = || {
            let mut x = black_box(i32::MIN);
            overflow(operation, &mut x);
            x
        };
        panic::catch_unwind(call).ok()
    };
    let expected = Vec::from_iter((0..6).map(on_host));
    drop(panic::take_hook());
    for device in sycl::devices()? {
        let queue = Queue::new(&device)?;
        for (operation, &expected) in (0..).zip(&expected) {
            let mut x = Buffer::filled(&queue, 1, i32::MIN)?;
            queue.parallel_for(1, overflow::bind(operation, &mut x))?;
            let result = match queue.wait() {
                Err(error) if error.code() == Errc::Kernel => None,
                other => Some(other.and_then(|()| x.to_vec())?[0]),
            };
            assert_eq!(result, expected, "operation {operation} on {}", device.name());
        }
    }
    println!("{}", if expected[0].is_none() { "faults" } else { "wraps" });
    Ok(())
}
