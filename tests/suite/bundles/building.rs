//! From source or bytes to a kernel.

use std::fs;
use std::process::Command;

use sycl::prelude::*;
use sycl::{KernelBundle, KernelSource, Result};
use sycl_tests::process::finish;
use tempfile::TempDir;

use super::sources::{TEXT, binary, bundle, compile, for_cuda, source, spirv};
use super::step_of;
use crate::harness::{Outcome, expect_error, in_child, need};
use crate::interop::foreign::has_handles;

tests! {
    on_each_device: source_in_another_language_is_refused_with_the_right_one;
    on_each_device(|device| has_handles(device) && device.backend() != Backend::ExtOneapiLevelZero):
        source_compiles_with_options_and_as_editors_save_it,
        a_compile_error_carries_the_vendors_log;
    on_each_device(has_handles):
        a_binary_loads_from_any_address,
        a_binary_that_is_cut_short_or_of_nothing_is_refused,
        a_missing_kernel_is_named;
    on_each_device(|device| device.backend() == Backend::ExtOneapiCuda):
        ptx_loads_and_its_errors_carry_the_log,
        a_fatbin_loads;
    on_each_device(|device| device.backend() == Backend::OpenCl):
        spirv_loads_where_the_driver_takes_it;
    on_each_device(|device| device.has(Aspect::Native)): the_native_cpu_takes_no_binary;
}

fn load(queue: &Queue, bytes: &[u8]) -> Result<KernelBundle> {
    // SAFETY: the tests give a compiler's output, or what is refused before a driver parses it.
    unsafe { KernelBundle::from_binary(queue, bytes) }
}

fn source_in_another_language_is_refused_with_the_right_one(queue: &Queue) -> Outcome {
    let (other, cure) = match queue.backend() {
        Backend::ExtOneapiCuda => (KernelSource::hip(TEXT), "KernelSource::cuda"),
        Backend::ExtOneapiHip => (KernelSource::cuda(TEXT), "KernelSource::hip"),
        Backend::OpenCl => (KernelSource::cuda(TEXT), "KernelSource::opencl"),
        Backend::ExtOneapiLevelZero => (KernelSource::opencl(TEXT), "SPIR-V"),
        _ => (KernelSource::opencl(TEXT), "#[kernel]"),
    };
    expect_error(compile(queue, &other), Errc::BackendMismatch, &[cure]);
    Ok(())
}

fn source_compiles_with_options_and_as_editors_save_it(queue: &Queue) -> Outcome {
    let from_windows = format!("\u{feff}// größe\n{TEXT}\0").replace('\n', "\r\n");
    let source = source(queue, &from_windows).unwrap().option(" -DSTEP=7 ").option("");
    let kernel = compile(queue, &source)?.kernel(" advance\n")?;
    assert_eq!((kernel.name(), step_of(queue, &kernel)?), ("advance", 7));
    for (option, why) in [("-DA=\0", "zero byte"), ("-I", "no value"), ("-DA -D ", "no value")] {
        expect_error(compile(queue, &source.clone().option(option)), Errc::Invalid, &[why]);
    }
    expect_error(compile(queue, &self::source(queue, " \n").unwrap()), Errc::Invalid, &["empty"]);
    Ok(())
}

/// In a child, because some drivers also print their count of errors.
fn a_compile_error_carries_the_vendors_log(queue: &Queue) -> Outcome {
    let body = || {
        let broken = source(queue, &TEXT.replace("+= STEP", "+= no_such_name")).unwrap();
        let words = ["compile the source", "log", "no_such_name"];
        expect_error(compile(queue, &broken), Errc::Build, &words);
        Ok(())
    };
    in_child(|child| child, body).map(drop)
}

fn a_binary_loads_from_any_address(queue: &Queue) -> Outcome {
    let unaligned = [&[0], &binary(queue)?[..]].concat();
    let bundle = load(queue, &unaligned[1..])?;
    drop(unaligned);
    assert_eq!(
        (bundle.context(), bundle.devices()),
        (queue.context(), &[queue.device().clone()][..])
    );
    assert_eq!(step_of(queue, &bundle.kernel("advance")?)?, 1);
    Ok(())
}

fn a_binary_that_is_cut_short_or_of_nothing_is_refused(queue: &Queue) -> Outcome {
    expect_error(load(queue, &[]), Errc::Build, &["ends early"]);
    // An OpenCL driver has a format of its own, and is told its length.
    if queue.backend() != Backend::OpenCl {
        let whole = binary(queue)?;
        expect_error(load(queue, &whole[..whole.len() / 2]), Errc::Build, &["ends early"]);
    }
    Ok(())
}

fn a_missing_kernel_is_named(queue: &Queue) -> Outcome {
    let cure = match queue.backend() {
        Backend::ExtOneapiCuda | Backend::ExtOneapiHip => "extern \"C\"",
        _ => "reverse",
    };
    let bundle = bundle(queue)?;
    expect_error(bundle.kernel("advanse"), Errc::Invalid, &["no kernel `advanse`", cure]);
    expect_error(bundle.kernel("advance\0d"), Errc::Invalid, &["zero byte"]);
    Ok(())
}

fn ptx_loads_and_its_errors_carry_the_log(queue: &Queue) -> Outcome {
    let ptx = String::from_utf8(for_cuda(queue, &[c"-arch=compute_75".into()])?)?;
    let ptx = ptx.trim_end_matches('\0');
    assert_eq!(step_of(queue, &load(queue, ptx.as_bytes())?.kernel("advance")?)?, 1);
    let broken = load(queue, ptx.replace("ret;", "retire;").as_bytes());
    expect_error(broken, Errc::Build, &["CUDA_ERROR_INVALID_PTX", "log", "retire"]);
    Ok(())
}

fn a_fatbin_loads(queue: &Queue) -> Outcome {
    need(Command::new("nvcc").arg("--version").output().is_ok(), "nvcc, to make a fatbin")?;
    let folder = TempDir::new()?;
    fs::write(folder.path().join("k.cu"), TEXT)?;
    let arguments = ["--fatbin", "-arch=native", "k.cu"];
    finish(Command::new("nvcc").args(arguments).current_dir(&folder)).expect_success();
    let fatbin = fs::read(folder.path().join("k.fatbin"))?;
    assert_eq!(step_of(queue, &load(queue, &fatbin)?.kernel("advance")?)?, 1);
    expect_error(load(queue, &fatbin[..fatbin.len() - 1]), Errc::Build, &["fatbin", "ends early"]);
    Ok(())
}

fn spirv_loads_where_the_driver_takes_it(queue: &Queue) -> Outcome {
    let device = queue.device().get_native::<sycl::backend::opencl::OpenCl>()?;
    let languages = opencl3::device::Device::new(device).il_version().unwrap_or_default();
    let loaded = load(queue, &spirv()?);
    if languages.contains("SPIR-V") {
        assert_eq!(step_of(queue, &loaded?.kernel("advance")?)?, 1);
    } else {
        expect_error(loaded, Errc::FeatureNotSupported, &["takes no SPIR-V", "OpenCL C"]);
    }
    Ok(())
}

fn the_native_cpu_takes_no_binary(queue: &Queue) -> Outcome {
    expect_error(load(queue, b"\x7fELF"), Errc::FeatureNotSupported, &["#[kernel]"]);
    Ok(())
}
