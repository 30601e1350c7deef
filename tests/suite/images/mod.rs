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
