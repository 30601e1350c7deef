//! A bundle file as the first release wrote it. Neither it nor its header may ever be written again.

use sycl::prelude::*;
use sycl::untyped::{Layout, StoredKernel};
use sycl::{BundleFile, Target};

use super::stored::{launch, launch_on_views};
use crate::harness::{Outcome, expect_error, in_child, need};

tests! {
    once: version_1_opens_whole, the_codes_of_structs_never_change;
    on_each_device(|device| device.has(Aspect::Offload)): version_1_runs;
}

const FILE: &[u8] = include_bytes!("../../promises/version-1.sycl");
const HEADER: &str = include_str!("../../promises/version-1.hpp");

/// The header has every field of every kernel, and must agree with those that users have.
fn version_1_opens_whole() -> Outcome {
    let bundle = BundleFile::from_bytes(FILE)?;
    assert_eq!((bundle.kernels().len(), bundle.images().len()), (11, 50));
    assert_eq!(bundle.targets(), [Target::SPIR64, Target::NVPTX64]);
    let header = sycl::header::of_bundle(&bundle, "kernels")?;
    let lost = Vec::from_iter(HEADER.lines().filter(|line| !header.contains(line)));
    assert_eq!(lost, [""; 0]);
    Ok(())
}

/// Compiled programs give them to each launch.
fn the_codes_of_structs_never_change() -> Outcome {
    let header = sycl::header::of_bundle(&BundleFile::from_bytes(FILE)?, "kernels")?;
    for code in ["::Point *) { return 0xb; }", "::Motion *) { return 0xbf94d0; }"] {
        assert!(header.contains(code), "{header}");
    }
    Ok(())
}

fn version_1_runs(queue: &Queue) -> Outcome {
    need(takes_its_images(queue.device()), "a driver that takes SPIR-V, or the PTX of CUDA 13")?;
    let body = || {
        // SAFETY: the builder wrote it.
        unsafe { BundleFile::from_bytes(FILE)?.install() };
        let gather = StoredKernel::all().find(|it| it.description.name().ends_with("::gather"));
        let gather = gather.unwrap().id()?;
        let words = |words: [u32; 4]| Buffer::<u8>::from_slice(queue, bytemuck::cast_slice(&words));
        let (indices, from, to) = (words([1, 0, 1, 2])?, words([10, 20, 30, 40])?, words([0; 4])?);
        launch(queue, gather, &[&indices, &from, &to], 0)?;
        assert_eq!(to.cast::<u32>()?.to_vec()?, [20, 10, 0, 0]);
        // The release's pitched code serves one axis with any stride, but not two.
        let (every_other, all) = (Layout::new(&[2], &[2]), Layout::row_major(&[4]));
        let views =
            [(&indices, 1, every_other), (&from, 0, all), (&to, 3, Layout::new(&[2], &[-1]))];
        launch_on_views(queue, gather, &[2], &views)?;
        assert_eq!(to.cast::<u32>()?.to_vec()?, [20, 10, 30, 10]);
        let (rows, columns) = (Layout::row_major(&[2, 2]), Layout::new(&[2, 2], &[1, 2]));
        let transposing = launch_on_views(
            queue,
            gather,
            &[4],
            &[(&indices, 0, columns), (&from, 0, all), (&to, 0, rows)],
        );
        expect_error(transposing, Errc::Build, &["no code for such arguments", "Build it again"]);
        let faulty = launch(queue, gather, &[&indices, &from, &to], 2);
        expect_error(faulty, Errc::Kernel, &["tests/ffi/kernels.rs:15", "index"]);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

pub fn takes_its_images(device: &Device) -> bool {
    match device.backend() {
        Backend::ExtOneapiCuda => device.platform().version() >= "CUDA 13",
        Backend::OpenCl => device.platform().name().starts_with("Intel"),
        backend => backend == Backend::ExtOneapiLevelZero,
    }
}
