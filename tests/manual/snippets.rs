//! The manual's Rust, with what it takes for granted. It runs on the native CPU where it can.

use sycl::ext::oneapi::backend::cuda::{CUdeviceptr, CUstream};
use sycl::prelude::*;
use sycl::{ObjectBuffer, ObjectVec, Result};

#[kernel]
fn saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn relu(x: &mut f32) {
    *x = x.max(0.0);
}

#[kernel]
fn softmax<T: Float>(x: &mut T) {
    *x = x.exp();
}

#[device]
fn mean<T: Float>(values: &[T]) -> T {
    values.iter().sum::<T>() / T::from_f32(values.len() as f32)
}

#[kernel]
fn smooth<T: Float>(item: Item<1>, signal: &[T], out: &mut T) {
    let here = item.linear_id();
    *out = mean(&signal[here.saturating_sub(2)..signal.len().min(here + 3)]);
}

/// An example runs this too, on the default device.
#[expect(dead_code)]
mod readme {
    use super::*;

    fn main() -> sycl::Result<()> {
        let queue = Queue::new(&sycl::default_device()?)?;
        let x = Buffer::from_slice(&queue, &[1.0, 2.0, 3.0])?;
        let mut y = Buffer::from_slice(&queue, &[10.0, 20.0, 30.0])?;
        queue.parallel_for(x.len(), saxpy::bind(2.0, &x, &mut y))?;
        assert_eq!(y.to_vec()?, [12.0, 24.0, 36.0]);
        Ok(())
    }
}

fn cpu() -> Result<Device> {
    Ok(sycl_native_cpu::platforms()?[0].devices()[0].clone())
}

/// A queue, and two buffers with these numbers.
fn setting(numbers: &[f32]) -> Result<(Queue, Buffer<f32>, Buffer<f32>)> {
    let queue = Queue::new(&cpu()?)?;
    let (x, y) = (Buffer::from_slice(&queue, numbers)?, Buffer::from_slice(&queue, numbers)?);
    Ok((queue, x, y))
}

#[test]
fn kernels() -> Result<()> {
    let ((queue, signal, mut out), len) = (setting(&[0.0, 3.0, 6.0, 9.0])?, 4);
    queue.parallel_for(len, smooth::<f32>::bind(&signal, &mut out))?;
    assert_eq!(out.to_vec()?, [3.0, 4.5, 4.5, 6.0]);
    Ok(())
}

#[test]
fn buffers() -> Result<()> {
    let (first, mut x, _) = setting(&[-1.0; 200])?;
    let second = Queue::new(first.device())?;
    let (mut low, mut high) = x.split_at_mut(100)?;
    first.parallel_for(100, relu::bind(&mut low))?;
    second.fill(&mut high, 1.0)?;
    let bits = x.slice(10..20)?.cast::<u32>()?.to_vec()?;
    assert_eq!((bits, x.to_vec()?[100]), (vec![0; 10], 1.0));
    Ok(())
}

#[test]
fn graphs() -> Result<()> {
    #[kernel]
    fn smooth(x: &f32, y: &mut f32) {
        *y = x + 1.0;
    }
    let ((queue, mut x, mut y), n) = (setting(&[0.0])?, 1);
    let mut step = queue.record(|queue| {
        queue.parallel_for(n, smooth::bind(&x, &mut y))?;
        queue.copy(&y, &mut x)?;
        Ok(())
    })?;
    for _ in 0..1000 {
        queue.replay(&mut step, (&mut x, &mut y))?;
    }
    assert_eq!(x.to_vec()?, [1000.0]);
    Ok(())
}

#[test]
fn parallelism() -> Result<()> {
    #[kernel]
    fn step(item: Item<2>, width: usize, current: &[f32], next: &mut f32) {
        *next += current[item.id()[0] * width];
    }
    let ((queue, current, mut next), width, height) = (setting(&[1.0; 9])?, 3, 3);
    let interior = next.view_mut(width, 1..height - 1, 1..width - 1)?;
    queue.parallel_for(interior.extents(), step::bind(width, &current, interior))?;
    assert_eq!(next.to_vec()?[3..6], [1.0, 2.0, 1.0]);
    Ok(())
}

#[test]
fn arrays() -> Result<()> {
    #[kernel]
    fn relax(item: Item<2>, old: NdSlice<f32, 2>, new: &mut f32) {
        let [i, j] = item.id();
        *new =
            0.25 * (old[[i, j + 1]] + old[[i + 2, j + 1]] + old[[i + 1, j]] + old[[i + 1, j + 2]]);
    }
    #[kernel]
    fn copy(from: &f32, to: &mut f32) {
        *to = *from;
    }
    let ((queue, current, mut next), rows, columns) =
        (setting(&[0., 4., 0., 8., 0., 8., 0., 4., 0.])?, 3, 3);
    let interior =
        next.view_nd_mut([rows, columns])?.slice(0, 1..rows - 1)?.slice(1, 1..columns - 1)?;
    queue.parallel_for(
        interior.extents(),
        relax::bind(current.view_nd([rows, columns])?, interior),
    )?;
    let grid = next.view_nd_mut([rows, columns])?.into_cell();
    let (ghost, edge) = (grid.index_axis(1, 0)?, grid.index_axis(1, columns - 2)?);
    queue.parallel_for(rows, copy::bind(edge, ghost))?;
    assert_eq!(next.to_vec()?[3..6], [6.0, 6.0, 8.0]);
    Ok(())
}

#[test]
fn runtime() -> Result<()> {
    let ((_, mut x, mut y), device, n) = (setting(&[0.0; 2])?, cpu()?, 2);
    let (upload, compute) = (Queue::new(&device)?, Queue::new(&device)?);
    upload.fill(&mut x, 1.0)?;
    compute.parallel_for(x.len(), saxpy::bind(2.0, &x, &mut y))?;
    assert_eq!(y.to_vec()?, [2.0; 2]);

    let queue = compute;
    queue.host_task((&x, &mut y), |(x, y)| {
        y.copy_from_slice(x);
        Ok(())
    })?;

    let queue = Queue::builder(&device).profiling(true).build()?;
    let took = queue.parallel_for(n, saxpy::bind(2.0, &x, &mut y))?.profile()?.duration();
    assert_eq!(y.to_vec()?, [3.0; 2], "after {took:?}");
    Ok(())
}

#[test]
fn introspection() {
    #[device]
    fn third(x: f32) -> f32 {
        if sycl::this_device_has(Aspect::Fp64) { (f64::from(x) / 3.0) as f32 } else { x / 3.0 }
    }

    #[device]
    fn tile() -> usize {
        if sycl::this_architecture().is_at_least(Architecture::NVIDIA_GPU_SM_80) { 32 } else { 16 }
    }

    #[kernel(device_has(Fp64), reqd_work_group_size(8, 32), reqd_sub_group_size(32))]
    fn tiled(item: NdItem<2>, out: &mut f64) {
        *out = item.local_linear_id() as f64;
    }
    assert_eq!((third(6.0), tile(), tiled::INFO.params().len()), (2.0, 16, 1));
}

#[test]
fn virtual_calls() -> Result<()> {
    #[device]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Square {
        side: f32,
    }

    #[device]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Circle {
        radius: f32,
    }

    #[device]
    trait Shape {
        fn area(&self) -> f32;
    }

    #[device(indirectly_callable)]
    impl Shape for Square {
        fn area(&self) -> f32 {
            self.side * self.side
        }
    }

    #[device(indirectly_callable)]
    impl Shape for Circle {
        fn area(&self) -> f32 {
            std::f32::consts::PI * self.radius * self.radius
        }
    }

    #[kernel(assume_indirect_calls)]
    fn areas(item: Item<1>, shapes: &[&dyn Shape], out: &mut f32) {
        *out = shapes[item.linear_id()].area();
    }

    let (queue, mut out, _) = setting(&[0.0; 2])?;
    let mut shapes = ObjectVec::<dyn Shape>::new();
    shapes.push(Square { side: 3.0 });
    shapes.push(Circle { radius: 1.0 });
    let shapes = ObjectBuffer::new(&queue, &shapes)?;
    queue.parallel_for(shapes.len(), areas::bind(&shapes, &mut out))?;
    assert_eq!(out.to_vec()?, [9.0, std::f32::consts::PI]);
    Ok(())
}

/// These need NVRTC or a CUDA device, so they are only compiled.
#[expect(dead_code)]
mod with_cuda {
    use super::*;

    fn building() -> std::result::Result<(), Box<dyn std::error::Error>> {
        let bundle = sycl::BundleBuilder::new()
            .kernels([saxpy::ID, softmax::<f32>::ID])
            .target("nvidia_gpu_sm_90".parse()?)
            .target(sycl::Target::NVPTX64)
            .build()?;
        bundle.write("kernels.sycl")?;
        Ok(())
    }

    fn installing() -> Result<()> {
        let bundle = sycl::BundleFile::read("kernels.sycl")?;
        // SAFETY: our own build wrote the file.
        unsafe { bundle.install() };
        let queue = Queue::new(&sycl::default_device_for(saxpy::ID)?)?;
        queue.wait()
    }

    fn bundles(queue: Queue, x: Buffer<f32>, mut y: Buffer<f32>) -> Result<()> {
        use sycl::{KernelBundle, KernelSource};

        let source = KernelSource::cuda(
            r#"extern "C" __global__ void axpy(float a, const float *x, float *y) {
                unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
                y[i] += a * x[i];
            }"#,
        );
        // SAFETY: the source has only a kernel.
        let axpy = unsafe { KernelBundle::from_source(&queue, &source)? }.kernel("axpy")?;
        let range = NdRange::new(y.len(), 256);
        let arguments = axpy.bind().value(2.0_f32).memory(&x).memory(&mut y);
        // SAFETY: the arguments have the kernel's types, and each work-item writes its own element.
        unsafe { queue.launch(range, arguments)? };
        Ok(())
    }

    fn native_graphs(
        queue: Queue,
        (mut step, instance): (sycl::Graph, sycl::ext::oneapi::backend::cuda::CUgraphExec),
        [mut x, mut y]: [Buffer<f32>; 2],
    ) -> Result<()> {
        use sycl::ext::oneapi::backend::cuda::{self, Cuda};

        let child = step.get_native::<Cuda>(&queue, (&mut x, &mut y))?;
        assert!(!child.is_null());
        // SAFETY: the graph reads `x`, writes `y`, and uses no other buffer.
        let mut solve = unsafe {
            cuda::make_graph(instance, queue.context(), (&x, &mut y), Ownership::Transfer)?
        };
        queue.replay(&mut solve, (&x, &mut y))?;
        Ok(())
    }

    struct Blas;

    impl Blas {
        fn axpy(&self, _: CUstream, _: CUdeviceptr, _: CUdeviceptr) -> Result<()> {
            Ok(())
        }
    }

    fn interop(stream: CUstream, pointer: CUdeviceptr, len: usize, x: Buffer<f32>) -> Result<()> {
        use sycl::ext::oneapi::backend::cuda::{self, Cuda};

        // SAFETY: the application keeps its stream alive.
        let queue = unsafe { cuda::make_queue(stream, &cuda::make_device(0)?, Ownership::Keep)? };
        // SAFETY: it keeps its memory alive too, and uses that only on the stream.
        let mut y = unsafe { cuda::make_buffer::<f32>(pointer, len, &queue, Ownership::Keep)? };
        queue.parallel_for(len, relu::bind(&mut y))?;
        assert_eq!(queue.get_native::<Cuda>()?, stream);

        let blas = Blas;
        // SAFETY: the work goes on that stream, reads `x`, and writes `y`.
        unsafe {
            queue.native_command::<Cuda, _>((&x, &mut y), move |stream, (x, y)| {
                blas.axpy(stream, x, y)
            })?;
        }
        Ok(())
    }
}
