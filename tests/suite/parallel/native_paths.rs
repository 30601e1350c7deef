//! The native CPU's two ways of running work-groups, as compiled loops and on fibers, and the choice between them.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::{env, fs};

use sycl::prelude::*;
use sycl::{CodeOrigin, KernelId, local};
use tempfile::TempDir;

use super::marked;
use crate::harness::{Outcome, expect_error, in_child, is_child};

tests! {
    on_each_device(|device| device.has(Aspect::Native)):
        both_paths_give_the_same_bits,
        exp_has_the_hosts_bits,
        a_fault_keeps_its_line_and_its_numbers,
        some_kernels_stay_on_fibers,
        a_compiler_that_fails_costs_only_speed,
        compiled_groups_are_cached;
}

const COMPILER: &str = "SYCL_NATIVE_CC";

fn is_compiled(queue: &Queue, kernel: KernelId) -> sycl::Result<bool> {
    Ok(queue.kernel_device_info(kernel)?.origin() != CodeOrigin::HostCompiler)
}

/// Runs the test's `body` with compiled groups, in their general forms and then in specialised ones.
fn with_compiled_groups(body: impl Fn() -> Outcome) -> Outcome {
    for launches in ["never", "always"] {
        in_child(|child| child.env(COMPILER, "cc").env("SYCL_SPECIALIZE", launches), &body)?;
    }
    Ok(())
}

/// Integers that wrap in the middle of a group, and branches and loops that part its work-items in each way.
#[kernel]
fn branches(item: NdItem<2>, offset: u32, len: usize, out: &mut u32, tile: Local<u32>) {
    let ([y, x], own, size) = (item.local_id(), item.local_linear_id(), item.group().size());
    let wrapped = (own as u32).wrapping_add(offset);
    let mut note = |value: u32| *out = out.wrapping_mul(31).wrapping_add(value);
    tile.set(own, wrapped / 9 + (wrapped as usize % 24) as u32);
    if wrapped < 5 || (wrapped as i32) < -3 {
        note(1);
    }
    item.barrier();
    for at in (own..len).step_by(size) {
        note(tile.get(at % size));
        if at == 70 {
            break;
        }
    }
    'round: for round in 0..offset % 3 + 1 {
        item.barrier();
        if round != 1 {
            item.barrier();
            if x > y + round as usize {
                continue 'round;
            }
        }
        if x == 2 {
            note(round);
        }
        note((wrapped as u8 >> 3).into());
    }
    if own + 3 >= size {
        return;
    }
    let mut private = [0; 5];
    private[own % 5] = wrapped;
    note(private[len % 5]);
}

#[kernel]
fn floats(item: NdItem<2>, offset: u32, out: &mut [f32; 6]) {
    let (group, x) =
        (item.group(), (item.global_linear_id() as f32 + offset as f32 * 1e-9).sin() * 1e3);
    let functions =
        x.asinh() + (x * 1e-3).atanh() + x.abs().powf(0.3) + sycl::erf(x * 1e-3) + x.round() % 7.0;
    *out = [
        group.reduce(x, Plus),
        group.reduce(x, Maximum),
        group.inclusive_scan(x, Plus),
        group.exclusive_scan(f64::from(x) / 3.0, Plus) as f32,
        group.broadcast(functions, 1),
        functions + [f32::MIN_POSITIVE / 4.0, f32::INFINITY, -0.0][offset as usize % 3].min(0.5),
    ];
}

fn both_paths_give_the_same_bits(queue: &Queue) -> Outcome {
    let body = || {
        for group in [[1, 101], [4, 16], [3, 7]] {
            let (range, size) = (NdRange::new(group.map(|it| it * 2), group), group[0] * group[1]);
            for (offset, len) in
                [(0, 0), (u32::MAX - 9, 75), (i32::MAX as u32 - 11, 300), (250, 64)]
            {
                let (mut integers, mut sums) =
                    (Buffer::zeroed(queue, 4 * size)?, Buffer::zeroed(queue, 4 * size)?);
                queue
                    .parallel_for(range, branches::bind(offset, len, &mut integers, local(size)))?;
                queue.parallel_for(range, floats::bind(offset, &mut sums))?;
                println!("{:?}\n{:?}", integers.to_vec()?, sums.to_vec()?);
            }
        }
        for kernel in [branches::ID, floats::ID] {
            assert_eq!(is_compiled(queue, kernel)?, env::var(COMPILER)? == "cc");
        }
        Ok(())
    };
    let on_fibers = in_child(|child| child.env(COMPILER, " None "), body)?.stdout;
    assert_eq!(on_fibers.lines().count(), 24);
    for launches in ["never", "always"] {
        let compiled =
            in_child(|child| child.env(COMPILER, "cc").env("SYCL_SPECIALIZE", launches), body)?
                .stdout;
        compiled
            .lines()
            .zip(on_fibers.lines())
            .for_each(|(compiled, on_fibers)| assert_eq!(compiled, on_fibers));
    }
    Ok(())
}

/// Compiled groups have an `exp` of their own, which leaves the doubtful cases to the host's.
fn exp_has_the_hosts_bits(queue: &Queue) -> Outcome {
    #[kernel]
    fn exp(_item: NdItem<1>, x: &mut f32) {
        *x = x.exp();
    }
    with_compiled_groups(|| {
        let mut inputs = Vec::from_iter(
            (0..1 << 20).map(|step: u32| f32::from_bits(step.wrapping_mul(0x9E37_79B9))),
        );
        inputs[..6].copy_from_slice(&[f32::INFINITY, f32::NEG_INFINITY, 0.0, 88.7, -87.4, -103.9]);
        let mut results = Buffer::from_slice(queue, &inputs)?;
        queue.parallel_for(NdRange::new(inputs.len(), 256), exp::bind(&mut results))?;
        for (x, result) in inputs.into_iter().zip(results.to_vec()?) {
            assert!(
                result.to_bits() == x.exp().to_bits() || x.is_nan() && result.is_nan(),
                "{x}: {result}"
            );
        }
        assert!(is_compiled(queue, exp::ID)?);
        Ok(())
    })
}

#[kernel]
fn mirror(item: NdItem<1>, from: &[u32], to: &mut u32, tile: Local<u32>) {
    tile.set(item.local_linear_id(), from[item.global_linear_id()]); // The load.
    item.barrier();
    *to = tile.get(tile.len() - 1 - item.local_linear_id());
}

fn run_mirror(queue: &Queue, len: u32) -> sycl::Result<Vec<u32>> {
    let (from, mut to) =
        (Buffer::from_slice(queue, &Vec::from_iter(0..len))?, Buffer::zeroed(queue, 64)?);
    queue.parallel_for(NdRange::new(64, 64), mirror::bind(&from, &mut to, local(64)))?;
    to.to_vec()
}

fn a_fault_keeps_its_line_and_its_numbers(queue: &Queue) -> Outcome {
    #[kernel]
    fn count(item: NdItem<1>, from: &[u32], visits: &mut u32) {
        *visits += 1;
        item.barrier();
        *visits += from[item.global_linear_id()]; // The second load.
    }
    with_compiled_groups(|| {
        expect_error(
            run_mirror(queue, 40),
            Errc::Kernel,
            &[&marked!("The load."), "the len is 40 but the index is 40"],
        );
        queue.wait().unwrap_err();
        // This kernel cannot run again to tell its numbers, since it would count twice.
        let (from, mut visits) = (Buffer::zeroed(queue, 5)?, Buffer::zeroed(queue, 8)?);
        queue.parallel_for(NdRange::new(8, 8), count::bind(&from, &mut visits))?;
        expect_error(
            queue.wait(),
            Errc::Kernel,
            &[&marked!("The second load."), "index out of bounds"],
        );
        // The buffer's own reads report the fault too, so a kernel copies it.
        let mut copy = Buffer::zeroed(queue, 8)?;
        queue.parallel_for(NdRange::new(8, 8), mirror::bind(&visits, &mut copy, local(8)))?;
        assert_eq!(copy.to_vec()?, [1; 8]);
        assert!(is_compiled(queue, mirror::ID)? && is_compiled(queue, count::ID)?);
        Ok(())
    })
}

fn some_kernels_stay_on_fibers(queue: &Queue) -> Outcome {
    #[kernel]
    fn locks(_item: NdItem<1>, rounds: u32, lock: &[Atomic<u32>], total: Scatter<f32>) {
        while lock[0].compare_exchange(0, 1, Acquire, Relaxed).is_err() {}
        (0..rounds).for_each(|_| total.set(0, total.get(0) + 1.0));
        lock[0].store(0, Release);
    }
    #[kernel]
    fn adds(_item: NdItem<1>, total: &[Atomic<f32>]) {
        total[0].fetch_add(1.0, Relaxed);
    }
    #[kernel]
    fn prints(item: NdItem<1>) {
        println!("{}", item.local_linear_id());
    }
    #[kernel]
    fn asks(_item: NdItem<1>, is_native: &mut u32) {
        *is_native = sycl::this_device_has(Aspect::Native).into();
    }
    with_compiled_groups(|| {
        let (range, mut lock, mut total) =
            (NdRange::new(64, 16), Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
        queue.parallel_for(range, locks::bind(3, &mut lock, &mut total))?;
        queue.parallel_for(range, adds::bind(&mut total))?;
        assert_eq!(total.to_vec()?, [256.0]);
        let compiled =
            [locks::ID, prints::ID, asks::ID, adds::ID].map(|it| is_compiled(queue, it).unwrap());
        assert_eq!(compiled, [false, false, false, true]);
        Ok(())
    })
}

fn a_compiler_that_fails_costs_only_speed(queue: &Queue) -> Outcome {
    let body = || {
        assert_eq!(run_mirror(queue, 64)?, Vec::from_iter((0..64).rev()));
        println!("{} {}", is_compiled(queue, mirror::ID)?, queue.device().__work_groups().unwrap());
        Ok(())
    };
    if is_child() {
        return in_child(|child| child, body).map(drop);
    }
    let folder = TempDir::new()?;
    let script = |name: &str, text: &str| {
        let path = folder.path().join(name);
        fs::write(&path, format!("#!/bin/sh\n{text}\n")).unwrap();
        fs::set_permissions(&path, fs::Permissions::from_mode(0o755)).unwrap();
        path
    };
    for (compiler, expected) in [
        (folder.path().join("missing"), ["false fibers", "No such file"]),
        (script("angry", "echo out of order >&2; exit 3"), ["false fibers", "out of order"]),
        (script("idle", ""), ["false fibers", COMPILER]),
        (
            script("wrong", "for last; do :; done; echo nonsense >\"$last\""),
            ["false fibers", "kernel.so"],
        ),
        (script("with a space", "exec cc \"$@\""), ["true loops", "with a space"]),
        ("env  cc".into(), ["true loops", "env"]),
    ] {
        let finished = in_child(|child| child.env(COMPILER, &compiler), body)?;
        assert!(
            expected.iter().all(|it| finished.stdout.contains(it)),
            "{compiler:?}: {}",
            finished.stdout
        );
        assert_eq!(finished.stderr, "");
    }
    Ok(())
}

fn compiled_groups_are_cached(queue: &Queue) -> Outcome {
    let body = || {
        assert_eq!(run_mirror(queue, 64)?, Vec::from_iter((0..64).rev()));
        print!("{:?}", queue.kernel_device_info(mirror::ID)?.origin());
        Ok(())
    };
    let cache = TempDir::new()?;
    for origin in ["OnlineCompiler", "Cache"] {
        let finished = in_child(
            // A dump turns the cache off.
            |child| {
                child
                    .env(COMPILER, "cc")
                    .env("SYCL_CACHE_DIR", cache.path())
                    .env_remove("SYCL_DUMP")
            },
            body,
        )?;
        assert_eq!(finished.stdout, origin);
    }
    Ok(())
}
