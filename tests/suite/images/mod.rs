//! Installed images. Installing lasts until a process ends, so each test has its own.

pub mod choosing;
pub mod running;

use sycl::{BundleFile, CodeOrigin, Target};

fn target(name: &str) -> Target {
    name.parse().unwrap()
}

fn image_for(name: &str) -> CodeOrigin {
    CodeOrigin::Image(target(name))
}

pub fn install(bundle: BundleFile) {
    // SAFETY: the tests built it, and only a stand-in gets an image that no compiler wrote.
    unsafe { bundle.install() }
}

/// The kernel's plain variant, as an image's compiler would be given it for such a driver.
pub fn compiled(
    kernel: sycl::KernelId,
    driver: sycl_abi::target::TargetInfo,
) -> sycl_abi::plan::Compiled {
    let (variant, target) = (sycl_abi::plan::Variant::PLAIN, driver.with_usual_faults());
    let linked = kernel.entry().program(variant).unwrap().linked().unwrap();
    sycl_compiler::compile(linked.kernel, &target, variant).unwrap()
}
