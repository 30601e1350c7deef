//! The runtime against itself, with many buffers alive.

use sycl::prelude::*;

use crate::report::Report;
use crate::{Arrays, Result, launcher};

pub fn run(device: &Device, report: &mut Report) -> Result {
    let titles @ [title, baseline] = ["launch with 100,000 live buffers", "with ten"];
    if !report.wants(device, title, baseline) {
        return Ok(());
    }
    let crowd = |count| -> Result<_> {
        let queue = Queue::with_context(&Context::new(device)?, device)?;
        let others = (3..count)
            .map(|_| Buffer::filled(&queue, 1, 1_u8))
            .collect::<sycl::Result<Vec<_>>>()?;
        Ok((Arrays::new(&queue)?, queue, others))
    };
    let (mut many, mut few) = (crowd(100_000)?, crowd(10)?);
    report.race(device, titles, launcher(&many.1, &mut many.0), launcher(&few.1, &mut few.0))?;
    [many.0.a, few.0.a].iter().try_for_each(|a| Arrays::check(&a.to_vec()?))
}
