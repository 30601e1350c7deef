//! The same f32 triad in sycl, cudarc and CubeCL, each as its documentation writes one.
//!
//! Usage: `peers [JSON_FILE]`

#[path = "../speed/measure.rs"]
#[expect(dead_code)]
mod measure;
#[path = "../speed/report.rs"]
#[expect(dead_code)]
mod report;

use report::{Report, Unit};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

const SCALE: f32 = 0.4;
/// What the two inputs and the output hold at first.
const START: [f32; 3] = [1.5, 2.25, 0.0];
const GROUP: usize = 256;

trait Triad: Sized {
    const NAME: &str;
    fn new(len: usize) -> Result<Self>;
    fn launch(&mut self) -> Result;
    fn wait(&self) -> Result;
    fn output(self) -> Result<Vec<f32>>;

    fn sample(&mut self, launches: usize, each_waits: bool) -> Result {
        for _ in 0..launches {
            self.launch().and_then(|()| if each_waits { self.wait() } else { Ok(()) })?;
        }
        self.wait()
    }

    fn check(self) -> Result {
        // A peer may fuse the multiplication with the addition.
        let is_right = |it: &f32| (it - (START[0] + SCALE * START[1])).abs() < 1e-6;
        let wrong = || format!("the result of {} is wrong", Self::NAME).into();
        self.output()?.iter().all(is_right).then_some(()).ok_or_else(wrong)
    }
}

mod ours {
    use sycl::prelude::*;

    use crate::{Result, SCALE, START};

    #[kernel]
    fn triad(scale: f32, b: &f32, c: &f32, a: &mut f32) {
        *a = b + scale * c;
    }

    pub fn device() -> Result<Device> {
        Ok(sycl::ext::oneapi::backend::cuda::make_device(0)?)
    }

    pub struct Triad(Queue, [Buffer<f32>; 3]);

    impl crate::Triad for Triad {
        const NAME: &str = "sycl";

        fn new(len: usize) -> Result<Self> {
            let queue = Queue::new(&device()?)?;
            let [b, c, a] = START.map(|it| Buffer::filled(&queue, len, it));
            Ok(Self(queue, [b?, c?, a?]))
        }

        fn launch(&mut self) -> Result {
            let Self(queue, [b, c, a]) = self;
            Ok(queue.parallel_for(a.len(), triad::bind(SCALE, &*b, &*c, a)).map(drop)?)
        }

        fn wait(&self) -> Result {
            Ok(self.0.wait()?)
        }

        fn output(self) -> Result<Vec<f32>> {
            Ok(self.1[2].to_vec()?)
        }
    }
}

mod with_cudarc {
    use std::sync::Arc;

    use cudarc::driver::*;

    use crate::{GROUP, Result, SCALE, START};

    const SOURCE: &str = r#"
extern "C" __global__ void triad(float scale, const float* __restrict__ b,
                                 const float* __restrict__ c, float* __restrict__ a, size_t n) {
    size_t i = (size_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) a[i] = b[i] + scale * c[i];
}"#;

    pub struct Triad(Arc<CudaStream>, CudaFunction, [CudaSlice<f32>; 3]);

    impl crate::Triad for Triad {
        const NAME: &str = "cudarc 0.19";

        fn new(len: usize) -> Result<Self> {
            let context = CudaContext::new(0)?;
            let module = context.load_module(cudarc::nvrtc::compile_ptx(SOURCE)?)?;
            let stream = context.default_stream();
            let [b, c, a] = START.map(|it| stream.clone_htod(&vec![it; len]));
            Ok(Self(stream, module.load_function("triad")?, [b?, c?, a?]))
        }

        fn launch(&mut self) -> Result {
            let Self(stream, function, [b, c, a]) = self;
            let len = a.len();
            let [grid_dim, block_dim] = [len / GROUP, GROUP].map(|it| (it as u32, 1, 1));
            let mut launch = stream.launch_builder(function);
            launch.arg(&SCALE).arg(&*b).arg(&*c).arg(a).arg(&len);
            // SAFETY: the arguments are the kernel's.
            unsafe { launch.launch(LaunchConfig { grid_dim, block_dim, shared_mem_bytes: 0 }) }?;
            Ok(())
        }

        fn wait(&self) -> Result {
            Ok(self.0.synchronize()?)
        }

        fn output(self) -> Result<Vec<f32>> {
            Ok(self.0.clone_dtoh(&self.2[2])?)
        }
    }
}

mod with_cubecl {
    use cubecl::cuda::CudaRuntime;
    use cubecl::prelude::*;
    use cubecl::server::Handle;

    use crate::{GROUP, SCALE, START};

    #[cube(launch)]
    fn triad(scale: f32, b: &Array<f32>, c: &Array<f32>, a: &mut Array<f32>) {
        a[ABSOLUTE_POS] = b[ABSOLUTE_POS] + scale * c[ABSOLUTE_POS];
    }

    pub struct Triad(ComputeClient<CudaRuntime>, usize, [Handle; 3]);

    impl crate::Triad for Triad {
        const NAME: &str = "CubeCL 0.10";

        fn new(len: usize) -> crate::Result<Self> {
            let client = CudaRuntime::client(&Default::default());
            let arrays = START.map(|it| client.create_from_slice(f32::as_bytes(&vec![it; len])));
            Ok(Self(client, len, arrays))
        }

        fn launch(&mut self) -> crate::Result {
            let Self(client, len, arrays) = &*self;
            // SAFETY: each has so many such elements.
            let array = |it| unsafe { ArrayArg::from_raw_parts(it, *len) };
            let [b, c, a] = arrays.clone().map(array);
            let (groups, size) =
                (CubeCount::new_1d((len / GROUP) as u32), CubeDim::new_1d(GROUP as u32));
            triad::launch::<CudaRuntime>(client, groups, size, SCALE, b, c, a);
            Ok(())
        }

        fn wait(&self) -> crate::Result {
            Ok(cubecl::future::block_on(self.0.sync())?)
        }

        fn output(self) -> crate::Result<Vec<f32>> {
            let [.., a] = self.2;
            Ok(f32::from_bytes(&self.0.read_one(a)?).to_vec())
        }
    }
}

fn race<Peer: Triad>(report: &mut Report) -> Result {
    const LONG: usize = 64 << 20;
    for (title, len, launches, unit) in [
        ("launch", GROUP, 1000, Unit::Microseconds(1)),
        ("launch and wait", GROUP, 1000, Unit::Microseconds(1)),
        ("triad_f32", LONG, 20, Unit::Bytes(3 * size_of::<f32>() * LONG)),
    ] {
        let (mut ours, mut theirs) = (ours::Triad::new(len)?, Peer::new(len)?);
        let each_waits = title.ends_with("wait");
        let medians = measure::compare(
            || ours.sample(launches, each_waits),
            || theirs.sample(launches, each_waits),
        )?;
        ours.check().and(theirs.check())?;
        report.add(&ours::device()?, title, Peer::NAME, unit.times(launches), medians);
    }
    Ok(())
}

fn main() -> Result {
    let mut report = Report::default();
    race::<with_cudarc::Triad>(&mut report)?;
    race::<with_cubecl::Triad>(&mut report)?;
    let path = std::env::args_os().nth(1);
    Ok(path.map_or(Ok(()), |path| std::fs::write(path, report.to_json()))?)
}
