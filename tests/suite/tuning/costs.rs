//! What a launch and a transfer do, counted and not timed.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::{fs, thread};

use sycl::CodeOrigin;
use sycl::prelude::*;
use tempfile::TempDir;

use crate::harness::{Outcome, in_child, need};
use crate::kernels::{add, delay, divide, increment, slow_copy};
use crate::stand_in::{self, first_queue};

fn is_cuda(device: &Device) -> bool {
    device.backend() == Backend::ExtOneapiCuda
}

tests! {
    once:
        a_launch_allocates_nothing_on_the_stand_in,
        an_empty_part_does_not_clear_what_another_replaces,
        a_failed_piece_fails_a_large_transfer_and_spoils_no_later_one;
    on_each_device(is_cuda):
        a_launch_allocates_nothing,
        a_launch_from_the_cache_does_not_load_nvrtc;
    on_each_device(|device| !device.has(Aspect::Emulated)):
        a_large_transfer_moves_each_byte_to_its_place;
    on_each_device(|device| device.has(Aspect::Native)):
        a_brief_launch_runs_at_once_unless_work_is_before_it,
        a_brief_launch_with_a_large_frame_spares_a_small_stack;
}

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

struct Counting;

thread_local!(pub static ALLOCATED_BYTES: Cell<usize> = const { Cell::new(0) });

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        ALLOCATED_BYTES.set(ALLOCATED_BYTES.get() + layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        ALLOCATED_BYTES.set(ALLOCATED_BYTES.get() + layout.size());
        // SAFETY: the caller's promise.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(memory, layout) }
    }
}

fn a_launch_allocates_nothing(queue: &Queue) -> Outcome {
    let [a, b, mut sum] = [(); 3].map(|()| Buffer::zeroed(queue, 256).unwrap());
    let mut allocations = |launches_per_wait: usize| -> Outcome<usize> {
        let before = ALLOCATIONS.get();
        for launch in 1..=3000 {
            queue.parallel_for(256, add::bind(&a, &b, &mut sum))?;
            queue.parallel_for(256, divide::bind(1, &mut sum))?;
            if launch % launches_per_wait == 0 {
                queue.wait()?;
            }
        }
        Ok(ALLOCATIONS.get() - before)
    };
    assert!(allocations(100)? > 0, "the first launch builds its kernel");
    assert_eq!([allocations(100)?, allocations(1)?], [0, 0]);
    Ok(())
}

fn a_launch_allocates_nothing_on_the_stand_in() -> Outcome {
    stand_in::run(|_| a_launch_allocates_nothing(&first_queue()?))
}

fn a_launch_from_the_cache_does_not_load_nvrtc(queue: &Queue) -> Outcome {
    let cache = TempDir::new()?;
    let body = || {
        queue.parallel_for(1, increment::bind(&mut Buffer::zeroed(queue, 1)?))?.wait()?;
        let is_loaded = fs::read_to_string("/proc/self/maps")?.contains("libnvrtc");
        assert_eq!(
            is_loaded,
            queue.kernel_device_info(increment::ID)?.origin() != CodeOrigin::Cache
        );
        print!("{is_loaded}");
        Ok(())
    };
    let run = || in_child(|child| child.env("SYCL_CACHE_DIR", cache.path()), body);
    assert_eq!([run()?.stdout, run()?.stdout], ["true", "false"]);
    Ok(())
}

/// Enough for several threads, and no multiple of what each takes.
const LARGE: usize = (9 << 20) / 8 + 3;

fn a_large_transfer_moves_each_byte_to_its_place(queue: &Queue) -> Outcome {
    let mut numbers = Vec::from_iter((0..LARGE as u64).map(|it| it.wrapping_mul(!0 / 3 + it)));
    let mut buffer = Buffer::from_slice(queue, &numbers)?;
    assert!(buffer.to_vec()? == numbers);
    buffer.slice_mut(5..LARGE - 2)?.copy_from_slice(&numbers[7..])?;
    numbers.copy_within(7.., 5);
    assert!(buffer.slice(1..)?.to_vec()? == numbers[1..]);
    Ok(())
}

fn a_failed_piece_fails_a_large_transfer_and_spoils_no_later_one() -> Outcome {
    need(thread::available_parallelism()?.get() > 1, "two cores")?;
    stand_in::run(|books| {
        let queue = first_queue()?;
        a_large_transfer_moves_each_byte_to_its_place(&queue)?;
        let buffer = Buffer::<u64>::filled(&queue, LARGE, 1)?;
        books.fail("cuMemcpyDtoH", 5, 999);
        assert!(buffer.to_vec().is_err_and(|it| it.to_string().contains("read a buffer")));
        books.stop_failing();
        a_large_transfer_moves_each_byte_to_its_place(&queue)
    })
}

fn a_brief_launch_runs_at_once_unless_work_is_before_it(queue: &Queue) -> Outcome {
    let (input, mut numbers) = (Buffer::from_slice(queue, &[1, 2])?, Buffer::zeroed(queue, 2)?);
    queue.parallel_for(2, slow_copy::bind(delay(queue), &input, &mut numbers))?;
    queue.parallel_for(2, increment::bind(&mut numbers))?;
    assert_eq!(numbers.to_vec()?, [2, 3]);
    // The worker may not yet have said that it is idle.
    let mut is_done = || queue.parallel_for(2, increment::bind(&mut numbers))?.poll();
    assert!((0..1000).any(|_| queue.wait().and_then(|()| is_done()).unwrap()));
    Ok(())
}

#[expect(clippy::large_const_arrays)]
const TABLE: [u64; 1 << 16] = [3; 1 << 16];

#[kernel]
fn look_up(at: &u32, out: &mut u64) {
    *out = TABLE[*at as usize] + TABLE[*at as usize + 1];
}

fn a_brief_launch_with_a_large_frame_spares_a_small_stack(queue: &Queue) -> Outcome {
    let (at, mut out) = (Buffer::zeroed(queue, 4)?, Buffer::zeroed(queue, 4)?);
    let mut launch =
        || queue.parallel_for(4, look_up::bind(&at, &mut out)).and_then(|_| queue.wait());
    launch()?;
    thread::scope(|threads| {
        let small = thread::Builder::new().stack_size(128 << 10);
        small.spawn_scoped(threads, || (0..100).try_for_each(|_| launch())).unwrap().join().unwrap()
    })?;
    assert_eq!(out.to_vec()?, [6; 4]);
    Ok(())
}

fn an_empty_part_does_not_clear_what_another_replaces() -> Outcome {
    stand_in::run(|books| {
        let mut buffer = Buffer::<u32>::for_output(&first_queue()?, 4)?;
        let (empty, mut all) = buffer.split_at_mut(0)?;
        assert_eq!((empty.to_vec()?, books.calls("cuMemcpyHtoD")), (vec![], 0));
        Ok(all.copy_from_slice(&[1; 4])?)
    })
}
