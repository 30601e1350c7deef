//! The bindings agree with the vendors' headers and libraries.

use std::fs;
use std::process::Command;

use libloading::Library;
use sycl::ext::oneapi::backend::hip::sys::{hip::HipLibrary, hiprtc::HiprtcLibrary};
use sycl::ext::oneapi::backend::level_zero::sys::ze::ZeLibrary;
use sycl_tests::process::{Finished, finish};
use tempfile::NamedTempFile;

use crate::harness::{Outcome, in_child, testbed};
use crate::loading::without_drivers;

tests! {
    once:
        a_c_compiler_agrees_on_every_size_offset_and_constant,
        hip_5_has_every_symbol,
        hip_6_has_every_symbol,
        the_level_zero_loader_has_every_symbol;
}

fn probe(header: &str, facts: &[(&str, i128)]) -> Outcome<Finished> {
    let mut source = format!("#include <stddef.h>\n#include <{header}>\n");
    for (expression, value) in facts {
        source += &format!("_Static_assert({expression} == {value}, \"{expression}\");\n");
    }
    let (file, mut compiler) = (NamedTempFile::with_suffix(".c")?, Command::new("cc"));
    fs::write(&file, source)?;
    for variable in ["SYCL_CUDA_INCLUDE", "SYCL_HIP_INCLUDE", "SYCL_LEVEL_ZERO_INCLUDE"] {
        compiler.arg("-idirafter").arg(testbed(variable)?);
    }
    Ok(finish(compiler.args(["-fsyntax-only", "-D__HIP_PLATFORM_AMD__"]).arg(file.path())))
}

fn a_c_compiler_agrees_on_every_size_offset_and_constant() -> Outcome {
    #[allow(clippy::unnecessary_cast)]
    let bindings = include!(concat!(env!("OUT_DIR"), "/facts.rs"));
    let all = || bindings.iter().flat_map(|(_, facts)| facts);
    for fact in ["offsetof(hipDeviceProp_t, gcnArchName)", "sizeof(struct _ze_event_desc_t)"] {
        assert!(all().any(|(expression, _)| *expression == fact), "{fact} is not among the facts");
    }
    for (header, facts) in &bindings {
        probe(header, facts)?.expect_success();
        let (expression, value) = facts[0];
        assert!(!probe(header, &[(expression, value + 1)])?.status.success());
    }
    Ok(())
}

/// In a child, which keeps the library out of the other tests.
fn has_symbols(
    variable: &str,
    optional: &[&str],
    bind: impl FnOnce(&dyn Fn() -> Library) -> Result<(), libloading::Error>,
) -> Outcome {
    let path = testbed(variable)?;
    // SAFETY: it is the vendor's library.
    let open = || unsafe { Library::new(&path) }.unwrap();
    let body = || {
        let library = sycl_tests::stand_in::keep(open());
        for name in optional {
            // SAFETY: the symbol is only looked up.
            unsafe { library.get::<*const ()>(*name)? };
        }
        Ok(bind(&open)?)
    };
    in_child(without_drivers, body).map(drop)
}

fn hip_has_every_symbol(variable: &str, properties: &str) -> Outcome {
    // SAFETY: no function is called.
    has_symbols(variable, &[properties, "hipDeviceGetUuid", "hipKernelNameRef"], |open| unsafe {
        HipLibrary::from_library(open()).and(HiprtcLibrary::from_library(open())).map(drop)
    })
}

fn hip_5_has_every_symbol() -> Outcome {
    hip_has_every_symbol("SYCL_TEST_HIP5", "hipGetDeviceProperties")
}

fn hip_6_has_every_symbol() -> Outcome {
    hip_has_every_symbol("SYCL_TEST_HIP6", "hipGetDevicePropertiesR0600")
}

fn the_level_zero_loader_has_every_symbol() -> Outcome {
    let optional = [
        "zeInitDrivers",
        "zeDevicePciGetPropertiesExt",
        "zeCommandListHostSynchronize",
        "zeCommandQueueGetOrdinal",
        "zeCommandListGetOrdinal",
        "zeCommandListIsImmediate",
    ];
    // SAFETY: no function is called.
    has_symbols("SYCL_TEST_LEVEL_ZERO_LOADER", &optional, |open| unsafe {
        ZeLibrary::from_library(open()).map(drop)
    })
}
