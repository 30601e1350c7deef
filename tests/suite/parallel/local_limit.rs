//! Launches that take all of a device's local memory, which on CUDA needs an opt-in.

use std::thread;

use sycl::local;
use sycl::prelude::*;

use crate::bundles::sources::{bundle, compile, source};
use crate::harness::{Outcome, expect_error};
use crate::interop::foreign::has_handles;
use crate::runtime::capture::capture;
use crate::stand_in::{first_queue, hip, run};

tests! {
    once:
        the_opt_in_is_made_once_and_only_when_needed,
        the_opt_in_is_made_inside_graphs_and_captures,
        threads_race_to_opt_in,
        static_shared_memory_counts_on_the_stand_ins,
        a_gpu_without_an_opt_in_has_the_usual_size;
    on_each_device:
        a_kernel_uses_all_local_memory,
        a_graph_uses_all_local_memory;
    on_each_device(has_handles): a_native_kernel_uses_all_local_memory;
    on_each_device(is_cuda_or_hip):
        a_capture_uses_all_local_memory,
        static_and_dynamic_shared_memory_fill_the_device_together;
}

fn is_cuda_or_hip(device: &Device) -> bool {
    matches!(device.backend(), Backend::ExtOneapiCuda | Backend::ExtOneapiHip)
}

const GROUP: usize = 8;

/// Fills the tile, and has each work-item add up what another wrote.
#[kernel]
fn fill_and_sum(item: NdItem<1>, tile: Local<u32>, out: &mut u64) {
    let own = item.local_linear_id();
    for index in (own..tile.len()).step_by(GROUP) {
        tile.set(index, index as u32);
    }
    item.group().barrier();
    *out = (GROUP - 1 - own..tile.len()).step_by(GROUP).map(|it| u64::from(tile.get(it))).sum();
}

/// The longest tile that fits beside what the runtime and the driver take.
fn longest(queue: &Queue) -> sycl::Result<usize> {
    let taken = queue.kernel_device_info(fill_and_sum::ID)?.local_mem_size();
    Ok((queue.device().local_mem_size() - taken.next_multiple_of(16)) as usize / size_of::<u32>())
}

fn launch(queue: &Queue, len: usize, out: &mut Buffer<u64>) -> sycl::Result<()> {
    let range = NdRange::new(2 * GROUP, GROUP);
    queue.parallel_for(range, fill_and_sum::bind(local(len), out)).map(drop)
}

fn sums(len: usize) -> Vec<u64> {
    let sum = |own| (GROUP - 1 - own..len).step_by(GROUP).sum::<usize>() as u64;
    Vec::from_iter((0..GROUP).map(sum)).repeat(2)
}

fn a_kernel_uses_all_local_memory(queue: &Queue) -> Outcome {
    let (most, mut out) = (longest(queue)?, Buffer::zeroed(queue, 2 * GROUP)?);
    for len in [100, most, 100, most / 2] {
        launch(queue, len, &mut out)?;
        assert_eq!(out.to_vec()?, sums(len), "{len}");
    }
    expect_error(launch(queue, most + 64, &mut out), Errc::KernelArgument, &["local memory"]);
    Ok(())
}

fn a_graph_uses_all_local_memory(queue: &Queue) -> Outcome {
    // A context of its own, so that the kernel's first launch is in the graph.
    let queue = &Queue::with_context(&Context::new(queue.device())?, queue.device())?;
    let (most, mut out) = (longest(queue)?, Buffer::zeroed(queue, 2 * GROUP)?);
    let mut graph = queue.record(|queue| launch(queue, most, &mut out))?;
    launch(queue, 100, &mut out)?;
    queue.replay(&mut graph, &mut out)?;
    assert_eq!(out.to_vec()?, sums(most));
    Ok(())
}

fn a_capture_uses_all_local_memory(queue: &Queue) -> Outcome {
    let queue = &Queue::with_context(&Context::new(queue.device())?, queue.device())?;
    let (most, mut out) = (longest(queue)?, Buffer::zeroed(queue, 2 * GROUP)?);
    queue.prepare(fill_and_sum::ID)?;
    capture(queue, || Ok(launch(queue, most, &mut out)?))?();
    assert_eq!(out.to_vec()?, sums(most));
    Ok(())
}

/// Launches the bundle's kernel `reverse` on three numbers, with so much local memory.
fn reverse(queue: &Queue, bytes: u64) -> Outcome<sycl::Result<Vec<u32>>> {
    let (kernel, mut x) =
        (bundle(queue)?.kernel("reverse")?, Buffer::from_slice(queue, &[1, 2, 3])?);
    let arguments = kernel.bind().memory(&mut x).local_bytes(bytes as usize).value(2_u32);
    // SAFETY: the arguments have the kernel's types, and the tile has room for the group.
    Ok(unsafe { queue.launch(NdRange::new(3, 3), arguments) }.and_then(|_| x.to_vec()))
}

fn a_native_kernel_uses_all_local_memory(queue: &Queue) -> Outcome {
    // NVIDIA's OpenCL keeps a few bytes of its own.
    let kept = if queue.backend() == Backend::OpenCl { 16 } else { 0 };
    assert_eq!(reverse(queue, queue.device().local_mem_size() - kept)??, [3, 2, 1]);
    Ok(())
}

fn static_and_dynamic_shared_memory_fill_the_device_together(queue: &Queue) -> Outcome {
    const TEXT: &str = r#"
        extern "C" __global__ void both(unsigned *x, unsigned last) {
          __shared__ unsigned fixed[8192];
          extern __shared__ unsigned tile[];
          fixed[x[threadIdx.x]] = tile[last - threadIdx.x] = x[threadIdx.x];
          __syncthreads();
          x[threadIdx.x] = 10 * fixed[threadIdx.x + 1] + tile[last - 1 + threadIdx.x];
        }"#;
    let kernel = compile(queue, &source(queue, TEXT).unwrap())?.kernel("both")?;
    let launch = |bytes: usize| {
        let mut x = Buffer::from_slice(queue, &[1_u32, 2])?;
        let arguments = kernel.bind().memory(&mut x).local_bytes(bytes).value(bytes as u32 / 4 - 1);
        // SAFETY: the arguments have the kernel's types, and `last` is in the tile.
        unsafe { queue.launch(NdRange::new(2, 2), arguments) }.and_then(|_| x.to_vec())
    };
    let most = queue.device().local_mem_size() as usize - (32 << 10);
    // The second size is below 48 KiB by itself, and above it with the static part.
    for bytes in [8, most.min(20 << 10), most] {
        assert_eq!(launch(bytes)?, [12, 21], "{bytes}");
    }
    let words = ["`both`", "32768 that its code declares", &format!("at most {most}")];
    expect_error(launch(most + 4), Errc::KernelArgument, &words);
    Ok(())
}

fn the_opt_in_is_made_once_and_only_when_needed() -> Outcome {
    run(|books| {
        let queue = &first_queue()?;
        assert_eq!(queue.device().local_mem_size(), 227 << 10);
        let (most, mut out) = (longest(queue)?, Buffer::zeroed(queue, 2 * GROUP)?);
        let usual = most - ((227 - 48) << 10) / size_of::<u32>();
        launch(queue, 1, &mut out)?;
        let before = books.calls("cuFunc");
        launch(queue, usual, &mut out)?;
        assert_eq!((books.calls("cuFunc"), books.calls("cuFuncSetAttribute")), (before, 0));

        books.fail("cuFuncSetAttribute", 0, 1);
        let refusal = launch(queue, usual + 1, &mut out).unwrap_err().to_string();
        assert!(refusal.contains("bytes of local memory"), "{refusal}");
        launch(queue, usual + 1, &mut out)?;
        let before = books.calls("cuFunc");
        [most, 1, usual + 1].into_iter().try_for_each(|len| launch(queue, len, &mut out))?;
        assert_eq!((books.calls("cuFunc"), books.calls("cuFuncSetAttribute")), (before, 2));
        expect_error(launch(queue, most + 1, &mut out), Errc::KernelArgument, &["local memory"]);
        Ok(queue.wait()?)
    })
}

fn the_opt_in_is_made_inside_graphs_and_captures() -> Outcome {
    run(|books| {
        let devices = sycl::devices()?;
        let [first, second] = &[Queue::new(&devices[0])?, Queue::new(&devices[1])?];
        let (most, mut out) = (longest(first)?, Buffer::zeroed(first, 2 * GROUP)?);
        let mut graph = first.record(|queue| launch(queue, most, &mut out))?;
        first.replay(&mut graph, &mut out)?;
        let mut out = Buffer::zeroed(second, 2 * GROUP)?;
        second.prepare(fill_and_sum::ID)?;
        capture(second, || Ok(launch(second, most, &mut out)?))?();
        assert_eq!(books.calls("cuFuncSetAttribute"), 2);
        Ok(())
    })
}

/// The stand-in objects to a launch above its function's limit, and to a limit that is lowered.
fn threads_race_to_opt_in() -> Outcome {
    run(|books| {
        let (most, start) = (longest(&first_queue()?)?, std::sync::Barrier::new(8));
        let work = |number: usize| {
            let queue = first_queue()?;
            let mut out = Buffer::zeroed(&queue, 2 * GROUP)?;
            start.wait();
            (1..=8).try_for_each(|step| launch(&queue, most / (1 + number * step % 8), &mut out))
        };
        thread::scope(|scope| {
            let threads = Vec::from_iter((0..8).map(|number| scope.spawn(move || work(number))));
            threads.into_iter().try_for_each(|thread| thread.join().unwrap())
        })?;
        assert!((1..=8).contains(&books.calls("cuFuncSetAttribute")));
        Ok(())
    })
}

/// Each of the stand-ins' kernels declares 16 bytes.
fn static_shared_memory_counts_on_the_stand_ins() -> Outcome {
    let body = |_: &_| {
        let queue = &first_queue()?;
        let most = queue.device().local_mem_size() - 16;
        reverse(queue, (48 << 10) - 16)??;
        reverse(queue, most.min(48 << 10))??;
        reverse(queue, most)??;
        let words = ["`reverse`", "16 that its code declares", &format!("at most {most}")];
        expect_error(reverse(queue, most + 1)?, Errc::KernelArgument, &words);
        Ok(())
    };
    run(body)?;
    hip::run(6, body)
}

fn a_gpu_without_an_opt_in_has_the_usual_size() -> Outcome {
    let driver = sycl_tests::stand_in::Installed::cuda();
    let variables =
        [("SYCL_CUDA_LIBRARY", driver.path()), ("STAND_IN_CUDA_CAPABILITY", "6".as_ref())];
    crate::stand_in::keeping_books(
        &driver,
        |child| child.envs(variables),
        |_| {
            assert_eq!(sycl::devices()?[0].local_mem_size(), 48 << 10);
            Ok(())
        },
    )
}
