//! On a CPU, private memory is on a stack. What is within the limit runs, from any thread.

use std::os::unix::process::CommandExt;
use std::{io, thread};

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error, in_child};

tests! {
    on_each_device(|device| device.has(Aspect::Cpu) && !device.has(Aspect::Emulated)):
        arrays_too_large_for_a_stack_are_refused,
        work_items_with_large_arrays_fit_their_groups,
        the_largest_array_runs_from_a_thread_with_a_small_stack,
        an_array_passes_through_adaptors_and_calls,
        arrays_that_only_the_host_has_fit,
        large_arrays_outlast_a_barrier_and_go_with_a_reducer,
        many_scalars_fit_the_largest_group,
        arrays_run_or_are_refused_under_a_low_stack_limit;
}

#[kernel]
fn count_in_an_array<const N: usize>(item: Item<1>, rounds: usize, out: &mut u32) {
    let (mut counts, id) = ([0; N], item.linear_id());
    for round in 0..rounds {
        counts[(id + round) % N] += 1 + round as u32;
    }
    *out = counts[(id + 1) % N];
}

fn work_items_with_large_arrays_fit_their_groups(queue: &Queue) -> Outcome {
    let items = queue.device().max_compute_units() as usize * 16 * 4096;
    let (mut many, mut few) = (Buffer::zeroed(queue, items)?, Buffer::zeroed(queue, 512)?);
    queue.parallel_for(items, count_in_an_array::<1024>::bind(3, &mut many))?;
    queue.parallel_for(512, count_in_an_array::<16384>::bind(3, &mut few))?;
    assert!(many.to_vec()? == vec![2; items] && few.to_vec()? == [2; 512]);
    Ok(())
}

fn arrays_too_large_for_a_stack_are_refused(queue: &Queue) -> Outcome {
    #[kernel]
    fn larger_than_a_stack(at: usize, out: &mut u64) {
        let mut all = [0; 1 << 20];
        all[at] = 1;
        *out = all[at / 2];
    }
    let launched = queue.single_task(larger_than_a_stack::bind(0, &mut Buffer::zeroed(queue, 1)?));
    expect_error(launched, Errc::KernelNotSupported, &["8388608 bytes", "buffers"]);
    Ok(())
}

/// Runs `body` where a driver would find little stack.
fn on_a_small_stack(body: impl FnOnce() -> Outcome + Send) -> Outcome {
    let small = thread::Builder::new().stack_size(128 << 10);
    thread::scope(|threads| small.spawn_scoped(threads, body).unwrap().join().unwrap())
}

/// Intel's runtime runs work-groups on a thread that waits, if that comes soon enough.
fn the_largest_array_runs_from_a_thread_with_a_small_stack(queue: &Queue) -> Outcome {
    on_a_small_stack(|| {
        let mut out = Buffer::zeroed(queue, 8)?;
        for round in 0..12 {
            let event =
                queue.parallel_for(8, count_in_an_array::<{ 1 << 20 }>::bind(3, &mut out))?;
            match round % 3 {
                0 => event.wait()?,
                1 => queue.wait()?,
                _ => {}
            }
            assert_eq!(out.to_vec()?, [2; 8]);
        }
        Ok(())
    })
}

const LEN: usize = 250_000;

#[device]
fn once<T>(value: T) -> T {
    value
}

#[device]
fn four_times<T>(value: T) -> T {
    once(once(once(once(value))))
}

#[kernel]
fn hand_an_array_on(x: &u32, out: &mut u32) {
    let all = four_times(four_times([*x; LEN])).map(|it| it + 1);
    *out = all.into_iter().enumerate().map(|(at, it)| it ^ at as u32).fold(0, u32::wrapping_add);
}

fn an_array_passes_through_adaptors_and_calls(queue: &Queue) -> Outcome {
    let (x, mut out) = (Buffer::filled(queue, 2, 1)?, Buffer::zeroed(queue, 2)?);
    queue.parallel_for(2, hand_an_array_on::bind(&x, &mut out))?;
    assert_eq!(out.to_vec()?, [(0..LEN as u32).map(|at| 2 ^ at).fold(0, u32::wrapping_add); 2]);
    Ok(())
}

/// The IR of these has no array and no loop, so they look brief enough for the launching thread.
fn arrays_that_only_the_host_has_fit(queue: &Queue) -> Outcome {
    #[kernel]
    fn repeat_in_an_array(x: &u64, out: &mut u64) {
        let (first, second) = ([*x; 1 << 20], [*x + 1; 1 << 20]);
        *out = first[5] + second[6];
    }
    #[kernel]
    fn skip_an_array<const IS_TAKEN: bool>(x: &u64, out: &mut u64) {
        if IS_TAKEN {
            *out += once(([*x; 1 << 20], 0)).0[1];
        }
        *out += 1;
    }
    let (x, mut out) = (Buffer::filled(queue, 2, 3)?, Buffer::zeroed(queue, 2)?);
    on_a_small_stack(|| {
        queue.parallel_for(2, repeat_in_an_array::bind(&x, &mut out))?.wait()?;
        queue.parallel_for(2, skip_an_array::<false>::bind(&x, &mut out))?;
        assert_eq!(out.to_vec()?, [8; 2]);
        Ok(())
    })
}

fn large_arrays_outlast_a_barrier_and_go_with_a_reducer(queue: &Queue) -> Outcome {
    #[kernel]
    fn wait_with_an_array(item: NdItem<1>, out: &mut u32) {
        let mut all = [1; LEN];
        all[item.local_linear_id()] = 5;
        item.barrier();
        *out = four_times(all)[..3].iter().sum();
    }
    #[kernel]
    fn reduce_an_array(at: &u32, total: &mut Reducer<u32, Plus>) {
        let mut all = [1; LEN];
        all[*at as usize] = 5;
        total.combine(all[*at as usize / 2]);
    }
    let (mut out, mut total) = (Buffer::zeroed(queue, 4)?, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(4, reduce_an_array::bind(&out, &mut total))?;
    let size = queue.kernel_device_info(wait_with_an_array::ID)?.work_group_size().min(2);
    queue.parallel_for(NdRange::new(4, size), wait_with_an_array::bind(&mut out))?;
    assert_eq!((total.to_vec()?, out.to_vec()?), (vec![20], vec![7; 4]));
    Ok(())
}

#[device]
fn stir(x: u64) -> u64 {
    (x ^ x >> 7).wrapping_mul(0x9e37_79b9).wrapping_add(1)
}

#[device]
fn five_times(step: impl Fn(u64) -> u64, x: u64) -> u64 {
    step(step(step(step(step(x)))))
}

#[device]
fn stir_often(x: u64) -> u64 {
    five_times(|x| five_times(|x| five_times(stir, x), x), x)
}

/// PoCL keeps each of these 500 values for each work-item.
fn many_scalars_fit_the_largest_group(queue: &Queue) -> Outcome {
    #[kernel]
    fn stir_in_a_group(item: NdItem<1>, x: &mut u64) {
        let stirred = stir_often(*x);
        item.barrier();
        *x = stirred;
    }
    let most = queue.kernel_device_info(stir_in_a_group::ID)?.work_group_size();
    assert!(most >= 1024, "{most}");
    let mut x = Buffer::filled(queue, most, 7)?;
    queue.parallel_for(NdRange::new(most, most), stir_in_a_group::bind(&mut x))?;
    assert!(x.to_vec()? == vec![stir_often(7); most]);
    Ok(())
}

/// PoCL's threads have the stack that `ulimit -s` gives.
fn arrays_run_or_are_refused_under_a_low_stack_limit(queue: &Queue) -> Outcome {
    let body = || {
        let mut out = Buffer::zeroed(queue, 512)?;
        queue.parallel_for(512, count_in_an_array::<16384>::bind(3, &mut out))?;
        assert_eq!(out.to_vec()?, [2; 512]);
        let mut out = Buffer::zeroed(queue, 2)?;
        let launched = queue.parallel_for(2, count_in_an_array::<{ 1 << 20 }>::bind(3, &mut out));
        if queue.device().has(Aspect::Native) || queue.device().platform().name().contains("Intel")
        {
            launched?;
            assert_eq!(out.to_vec()?, [2; 2]);
        } else {
            expect_error(launched, Errc::KernelNotSupported, &["4194304 bytes", "ulimit -s"]);
        }
        Ok(())
    };
    let lower_the_limit = || {
        let limit = libc::rlimit { rlim_cur: 2 << 20, rlim_max: 2 << 20 };
        // SAFETY: the call only reads the struct.
        let status = unsafe { libc::setrlimit(libc::RLIMIT_STACK, &limit) };
        if status == 0 { Ok(()) } else { Err(io::Error::last_os_error()) }
    };
    // SAFETY: the closure makes one system call, and allocates nothing.
    in_child(|child| unsafe { child.pre_exec(lower_the_limit) }, body).map(drop)
}
