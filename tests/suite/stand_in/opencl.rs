//! The OpenCL stand-in, before the real loader and PoCL.

use std::path::Path;
use std::process::Command;

use sycl_tests::stand_in::Installed;

use crate::harness::{Outcome, missing_testbed};

/// The variable that names the stand-in.
pub const LOADER: &str = "OPENCL_DYLIB_PATH";
const POCL: &str = "/etc/OpenCL/vendors/pocl.icd";

pub struct StandIn(Installed);

impl StandIn {
    pub fn install() -> Outcome<Self> {
        Path::new(POCL)
            .exists()
            .then(|| Self(Installed::opencl()))
            .ok_or_else(|| missing_testbed("PoCL"))
    }

    pub fn prepare<'a>(&self, child: &'a mut Command) -> &'a mut Command {
        child.env(LOADER, self.0.path()).env("OCL_ICD_VENDORS", POCL)
    }
}
