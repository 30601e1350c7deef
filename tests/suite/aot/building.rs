//! The builder, on the vendors' real compilers and on broken ones.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use sycl::ext::oneapi::backend::cuda;
use sycl::prelude::*;
use sycl::{
    Architecture, BundleFile, CodeOrigin, KernelId, Target, this_architecture, this_device_has,
};
use sycl_tests::stand_in::Installed;
use tempfile::TempDir;

use super::{build, mark, saxpy};
use crate::compilers::{need_nvrtc, run_tool};
use crate::harness::{Outcome, expect_error, in_child, testbed};
use crate::loading::without_drivers;
use crate::virtual_calls::made::{Flat, Score};

tests! {
    once:
        each_form_instance_and_answer_gets_one_image,
        an_empty_list_and_a_shared_symbol_are_refused,
        a_refused_kernel_is_an_error_before_any_tool_runs,
        a_tool_that_is_missing_or_fails_is_an_error_with_its_log,
        a_missing_library_is_an_error_that_names_the_target,
        nvrtc_makes_ptx_and_cubins_with_no_contraction,
        a_gpu_that_nvrtc_does_not_know_is_an_error,
        the_builders_nvrtc_is_not_used_for_an_older_driver,
        hiprtc_5_makes_code_objects,
        hiprtc_6_makes_code_objects,
        ocloc_leaves_out_what_a_gpu_cannot_run,
        opencl_aot_compiles_for_x86_64_and_named_cpus,
        opencl_aot_leaves_out_sub_groups_that_its_runtime_lacks,
        a_generic_x86_64_image_gives_the_hosts_bits;
}

const ELF: &[u8] = b"\x7fELF";

#[kernel]
fn square<T: Float>(x: &mut T) {
    *x = *x * *x;
}

#[kernel(fast_math)]
fn fast_saxpy(a: f32, x: &f32, y: &mut f32) {
    *y += a * x;
}

#[kernel]
fn third(x: Scatter<f32>) {
    match this_device_has(Aspect::Fp64) {
        true => x.set(0, (x.get(0) as f64 / 3.1) as f32),
        false => x.set(0, x.get(0) / 3.1),
    }
}

#[kernel]
fn generation(out: Scatter<u32>) {
    let is_late = this_architecture().is_at_least(Architecture::NVIDIA_GPU_SM_89);
    out.set(0, if is_late { 2 } else { 1 });
}

#[kernel]
fn lanes(item: NdItem<1>, out: Scatter<u32>) {
    out.set(item.global_linear_id(), item.sub_group().broadcast(out.get(0), 0));
}

#[kernel(reqd_sub_group_size(N))]
fn exact_lanes<const N: usize>(item: NdItem<1>, out: Scatter<u32>) {
    out.set(0, item.sub_group().size() as u32);
}

/// The kernel's images for the target.
fn images<'a>(bundle: &'a BundleFile, kernel: KernelId, target: &str) -> Vec<&'a [u8]> {
    let own = bundle.images().filter(|image| image.kernel().symbol() == kernel.info().symbol());
    own.filter(|image| image.target_name() == target).map(|image| image.bytes()).collect()
}

fn holds(code: &[u8], text: &str) -> bool {
    code.windows(text.len()).any(|window| window == text.as_bytes())
}

/// Each image starts with `magic` and has the kernel's symbol.
#[track_caller]
fn expect_images(bundle: &BundleFile, target: &str, magic: &[u8], counts: &[(KernelId, usize)]) {
    for &(kernel, count) in counts {
        let images = images(bundle, kernel, target);
        assert_eq!(images.len(), count, "{kernel:?} for {target}");
        for code in images {
            assert!(code.starts_with(magic) && holds(code, &kernel.info().symbol()), "{kernel:?}");
        }
    }
}

fn each_form_instance_and_answer_gets_one_image() -> Outcome {
    let counts = [
        // Each is plain and pitched.
        (mark::ID, 2),
        (generation::ID, 2),
        // Own elements may be strided too.
        (square::<f32>::ID, 3),
        (square::<f64>::ID, 3),
        // With and without fp64, and sub-groups.
        (third::ID, 4),
        (lanes::ID, 4),
    ];
    let kernels = counts.map(|(kernel, _)| kernel);
    let bundle = build(&[kernels, kernels].concat(), "spir64 SPIR64")?;
    assert_eq!(bundle.kernels().len(), counts.len());
    expect_images(&bundle, "spir64", b"\x03\x02\x23\x07", &counts);
    Ok(())
}

fn an_empty_list_and_a_shared_symbol_are_refused() -> Outcome {
    expect_error(build(&[], "spir64"), Errc::Invalid, &["no kernel"]);
    expect_error(build(&[mark::ID], ""), Errc::Invalid, &["no target"]);
    let first = {
        #[kernel]
        fn twin(x: &mut u32) {
            *x = 1;
        }
        twin::ID
    };
    let second = {
        #[kernel]
        fn twin(x: &mut u32) {
            *x = 2;
        }
        twin::ID
    };
    expect_error(
        build(&[first, second], "spir64"),
        Errc::Invalid,
        &["twin`", "one symbol", file!()],
    );
    Ok(())
}

#[device]
fn countdown(from: u32) -> u32 {
    if from == 0 { 0 } else { countdown(from - 1) }
}

#[kernel]
fn recursive(x: &mut u32) {
    *x = countdown(*x);
}

#[kernel]
fn virtual_without_the_property(x: &mut i32) {
    *x = (&Flat(*x) as &dyn Score).score(1);
}

fn a_refused_kernel_is_an_error_before_any_tool_runs() -> Outcome {
    let body = || {
        let built = build(&[mark::ID, recursive::ID], "intel_gpu_pvc");
        expect_error(built, Errc::Build, &["::recursive`", "countdown", file!()]);
        let built = build(&[mark::ID, virtual_without_the_property::ID], "intel_gpu_pvc");
        expect_error(built, Errc::Build, &["`assume_indirect_calls`", "-> `Score::score`"]);
        Ok(())
    };
    in_child(|child| child.env("SYCL_OCLOC", "/absent/ocloc"), body).map(drop)
}

fn a_tool_that_is_missing_or_fails_is_an_error_with_its_log() -> Outcome {
    let folder = TempDir::new()?;
    let body = || {
        let fails_with =
            |words: &[&str]| expect_error(build(&[mark::ID], "pvc"), Errc::Build, words);
        fails_with(&["::mark` for intel_gpu_pvc", "my ocloc`", "Install", "SYCL_OCLOC"]);
        for (script, why) in [
            ("exit 3", "ocloc failed (exit status: 3)"),
            ("kill -KILL $$", "ocloc crashed (signal: 9"),
            ("exit 0", "ocloc wrote no image"),
        ] {
            fs::write("my ocloc", format!("#!/bin/sh\necho out; stat -c %a . >&2\n{script}\n"))?;
            fs::set_permissions("my ocloc", fs::Permissions::from_mode(0o700))?;
            fails_with(&[why, "Its log:\nout\n700"]);
        }
        Ok(())
    };
    in_child(|child| child.current_dir(&folder).env("SYCL_OCLOC", " ./my ocloc\r\n"), body)
        .map(drop)
}

fn a_missing_library_is_an_error_that_names_the_target() -> Outcome {
    let body = || {
        for target in ["nvptx64", "nvidia_gpu_sm_90", "amd_gpu_gfx90a"] {
            expect_error(build(&[mark::ID], target), Errc::Build, &[target, "/absent/"]);
        }
        Ok(())
    };
    in_child(|child| without_drivers(child).env("SYCL_NVRTC_LIBRARY", "/absent/nvrtc"), body)
        .map(drop)
}

fn nvrtc_makes_ptx_and_cubins_with_no_contraction() -> Outcome {
    need_nvrtc()?;
    let kernels = [saxpy::ID, fast_saxpy::ID, third::ID, generation::ID];
    let bundle = build(&kernels, "nvptx64 sm_80 sm_90")?;
    // An sm_80 cubin runs on sm_89 too.
    expect_images(&bundle, "nvidia_gpu_sm_80", ELF, &[(saxpy::ID, 3), (generation::ID, 2)]);
    expect_images(&bundle, "nvidia_gpu_sm_90", ELF, &[(third::ID, 1), (generation::ID, 1)]);
    expect_images(&bundle, "nvptx64", b"//", &[(saxpy::ID, 3), (generation::ID, 2)]);
    let is_fused = |kernel| holds(images(&bundle, kernel, "nvptx64")[0], "fma.rn.f32");
    assert_eq!([saxpy::ID, fast_saxpy::ID].map(is_fused), [false, true]);
    let ptx = images(&bundle, third::ID, "nvptx64")[0];
    assert!(holds(ptx, ".target sm_50") || holds(ptx, ".target sm_75"));
    Ok(())
}

fn a_gpu_that_nvrtc_does_not_know_is_an_error() -> Outcome {
    need_nvrtc()?;
    for target in ["nvidia_gpu_sm_990", "nvidia_gpu_sm_20"] {
        expect_error(build(&[mark::ID], target), Errc::Build, &[target, "NVRTC"]);
    }
    Ok(())
}

fn the_builders_nvrtc_is_not_used_for_an_older_driver() -> Outcome {
    let toolkit = Installed::cuda_as("lib64/libnvrtc.so.13");
    let body = || {
        build(&[mark::ID], "nvidia_gpu_sm_90")?;
        // Only the stand-in gives the source back. The machine may have a real NVRTC 12.
        let for_cuda_12 = cuda::compile(&"it", c"// source", &[], 90, 12);
        assert_ne!(for_cuda_12.unwrap_or_default(), b"// source\0");
        Ok(())
    };
    in_child(
        |child| child.env_remove("SYCL_NVRTC_LIBRARY").env("CUDA_HOME", toolkit.folder()),
        body,
    )
    .map(drop)
}

/// In a child, since a process has one HIP.
fn hiprtc_makes_code_objects(variable: &str, targets: &[&str]) -> Outcome {
    let body = || {
        let (narrow, wide) = (exact_lanes::<32>::ID, exact_lanes::<64>::ID);
        let bundle = build(&[saxpy::ID, third::ID, narrow, wide], &targets.join(" "))?;
        for target in targets {
            let (offered, lacking) =
                if target.contains("gfx9") { (wide, narrow) } else { (narrow, wide) };
            expect_images(&bundle, target, ELF, &[(offered, 1), (lacking, 0)]);
            expect_images(&bundle, target, ELF, &[(saxpy::ID, 3), (third::ID, 1)]);
            assert!(holds(images(&bundle, third::ID, target)[0], &target["amd_gpu_".len()..]));
        }
        let unknown = "amd_gpu_gfx9900";
        expect_error(
            build(&[mark::ID], unknown),
            Errc::Build,
            &[unknown, "hipRTC", "does not know"],
        );
        Ok(())
    };
    let library = testbed(variable)?;
    in_child(|child| child.env("SYCL_HIP_LIBRARY", library), body).map(drop)
}

fn hiprtc_5_makes_code_objects() -> Outcome {
    hiprtc_makes_code_objects("SYCL_TEST_HIP5", &["amd_gpu_gfx90a"])
}

fn hiprtc_6_makes_code_objects() -> Outcome {
    hiprtc_makes_code_objects("SYCL_TEST_HIP6", &["amd_gpu_gfx942", "amd_gpu_gfx1201"])
}

fn ocloc_leaves_out_what_a_gpu_cannot_run() -> Outcome {
    run_tool(std::process::Command::new("ocloc").arg("--help"))?;
    let (wide, narrow) = (square::<f64>::ID, exact_lanes::<8>::ID);
    let bundle = build(&[wide, narrow, third::ID, lanes::ID], "intel_gpu_pvc intel_gpu_acm_g10")?;
    expect_images(&bundle, "intel_gpu_pvc", ELF, &[(wide, 3), (narrow, 0), (third::ID, 4)]);
    expect_images(&bundle, "intel_gpu_acm_g10", ELF, &[(wide, 0), (narrow, 2), (third::ID, 2)]);
    expect_images(&bundle, "intel_gpu_pvc", ELF, &[(lanes::ID, 2)]);
    let unknown = "intel_gpu_900_1_0";
    expect_error(build(&[mark::ID], unknown), Errc::Build, &[unknown, "ocloc failed", "900.1.0"]);
    Ok(())
}

/// In a child, since `opencl-aot` must find Intel's runtime, whichever drivers this process sees.
fn with_opencl_aot(variables: &[(&str, &str)], body: impl FnOnce() -> Outcome) -> Outcome {
    testbed("SYCL_OPENCL_AOT")?;
    let intel = testbed("SYCL_TEST_INTEL_OPENCL")?;
    in_child(|child| child.env("OCL_ICD_VENDORS", intel).envs(variables.iter().copied()), body)
        .map(drop)
}

fn opencl_aot_compiles_for_x86_64_and_named_cpus() -> Outcome {
    with_opencl_aot(&[], || {
        let targets = ["spir64_x86_64", "intel_cpu_spr", "intel_cpu_emr", "intel_cpu_gnr"];
        let bundle = build(&[third::ID], &targets.join(" "))?;
        targets.iter().for_each(|target| expect_images(&bundle, target, ELF, &[(third::ID, 2)]));
        assert_ne!(images(&bundle, third::ID, targets[0]), images(&bundle, third::ID, targets[1]));
        Ok(())
    })
}

fn opencl_aot_leaves_out_sub_groups_that_its_runtime_lacks() -> Outcome {
    let counts = [
        (lanes::ID, 2),
        (exact_lanes::<1>::ID, 0),
        (exact_lanes::<2>::ID, 0),
        (exact_lanes::<4>::ID, 2),
        (exact_lanes::<64>::ID, 2),
        (exact_lanes::<128>::ID, 0),
    ];
    with_opencl_aot(&[], || {
        let bundle = build(&counts.map(|(kernel, _)| kernel), "spir64_x86_64")?;
        expect_images(&bundle, "spir64_x86_64", ELF, &counts);
        Ok(())
    })
}

#[kernel]
fn arithmetic(x: &f32, out: &mut [f32; 5]) {
    let (x, y) = (*x, *x * 0.37);
    *out = [1.3 / x, x.sqrt(), x * y - 1.0, x.mul_add(y, -(x * y)), y.round()];
}

/// On this CPU, and with the runtime playing one that has nothing past SSE4.2.
fn a_generic_x86_64_image_gives_the_hosts_bits() -> Outcome {
    let body = || {
        // SAFETY: the builder has just made it.
        unsafe { build(&[arithmetic::ID], "spir64_x86_64")?.install() };
        let queue = Queue::new(&sycl::platforms_of(Backend::OpenCl)?[0].devices()[0])?;
        let origin = queue.kernel_device_info(arithmetic::ID)?.origin();
        assert_eq!(origin, CodeOrigin::Image(Target::SPIR64_X86_64));
        let inputs = Vec::from_iter((1..4000).map(|number| number as f32 * 0.731));
        let x = Buffer::from_slice(&queue, &inputs)?;
        let mut out = Buffer::zeroed(&queue, inputs.len())?;
        queue.parallel_for(inputs.len(), arithmetic::bind(&x, &mut out))?;
        for (x, found) in inputs.iter().zip(out.to_vec()?) {
            let mut expected = [0.0; 5];
            arithmetic(x, &mut expected);
            assert_eq!(found.map(f32::to_bits), expected.map(f32::to_bits), "for {x}");
        }
        Ok(())
    };
    with_opencl_aot(&[], body)?;
    with_opencl_aot(&[("CL_CONFIG_CPU_TARGET_ARCH", "corei7")], body)
}
