//! What CUDA and HIP share: default streams, and plain pointers, which Level Zero has too.

use sycl::prelude::*;

use super::foreign::{beside, has_handles};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device(|device| matches!(device.backend(), Backend::ExtOneapiCuda | Backend::ExtOneapiHip)):
        default_streams_are_imported_or_refused_with_the_reason;
    on_each_device(|device| has_handles(device) && device.backend() != Backend::OpenCl):
        part_of_an_allocation_is_imported,
        bad_pointers_are_refused;
}

fn default_streams_are_imported_or_refused_with_the_reason(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    for stream in [0, 1] {
        let imported = foreign.make_queue(stream, Ownership::Keep)?;
        assert_eq!(imported.context(), queue.context());
        let buffer = Buffer::filled(&imported, 2, 5)?;
        let mut copy = Buffer::zeroed(queue, 2)?;
        queue.copy(&buffer, &mut copy)?;
        assert_eq!(foreign.read(0, foreign.native_memory(&copy, &imported)?, 2), [5, 5]);
        let transferred = foreign.make_queue(stream, Ownership::Transfer);
        expect_error(transferred, Errc::Invalid, &["cannot be destroyed"]);
    }
    expect_error(foreign.make_queue(2, Ownership::Keep), Errc::Invalid, &["per-thread"]);
    Ok(())
}

fn part_of_an_allocation_is_imported(queue: &Queue) -> Outcome {
    let foreign = beside(queue);
    let (stream, memory) = (foreign.native_queue(queue)?, foreign.allocate(6));
    foreign.fill(stream, memory, 6, 0);
    queue.fill(&mut foreign.make_buffer(memory + 4, 3, queue, Ownership::Keep)?, 7)?;
    assert_eq!(foreign.read(stream, memory, 6), [0, 7, 7, 7, 0, 0]);
    let past_the_end = foreign.make_buffer(memory + 16, 3, queue, Ownership::Keep);
    expect_error(past_the_end, Errc::Invalid, &["do not fit in its 8 bytes"]);
    foreign.free(memory);
    Ok(())
}

fn bad_pointers_are_refused(queue: &Queue) -> Outcome {
    let (foreign, on_the_host) = (beside(queue), [0_u32; 4]);
    let imported = foreign.make_buffer(on_the_host.as_ptr().addr(), 4, queue, Ownership::Keep);
    expect_error(imported, Errc::Invalid, &["did not allocate", "from_slice"]);
    expect_error(foreign.borrow(0x1002, 1), Errc::Invalid, &["4 divides"]);
    Ok(())
}
