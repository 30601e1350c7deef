//! The disk cache. Each run is a new process, which prints where its kernels' code came from.

pub mod bounds;
pub mod hazards;
pub mod reuse;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Duration, SystemTime};
use std::{env, io};

use sycl::prelude::*;
use sycl::{CodeOrigin, KernelId};
use sycl_tests::process::Finished;
use sycl_tests::stand_in::{Books, Installed};
use tempfile::TempDir;

use crate::harness::{Outcome, in_child};
use crate::loading::without_drivers;

/// The digits of the kernels that a run builds.
const KERNELS: &str = "SYCL_TEST_KERNELS";

/// Makes the driver refuse the first module that it is given.
const REJECT: &str = "SYCL_TEST_REJECT";

const HOUR: Duration = Duration::from_secs(60 * 60);

#[kernel]
fn set<const DIGIT: u32>(x: &mut u32) {
    *x = DIGIT;
}

const NUMBERED: [KernelId; 4] = [set::<0>::ID, set::<1>::ID, set::<2>::ID, set::<3>::ID];

/// Whether the runtime keeps the device's binaries.
pub fn is_cached(device: &Device) -> bool {
    device.has(Aspect::Offload)
        && !["Oclgrind", "Portable Computing Language"].contains(&device.platform().name())
}

/// Every file below `folder`.
pub fn files_in(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_in(&path) } else { vec![path] }).collect()
}

fn backdate(path: &Path, age: Duration) -> io::Result<()> {
    File::open(path)?.set_modified(SystemTime::now() - age)
}

/// A cache that runs on the CUDA stand-in share.
struct Cache {
    root: TempDir,
    driver: Installed,
}

impl Cache {
    fn new() -> Outcome<Self> {
        Ok(Self { root: TempDir::new()?, driver: Installed::cuda() })
    }

    fn files(&self) -> Vec<PathBuf> {
        files_in(self.root.path())
    }

    fn prepare<'a>(&self, child: &'a mut Command) -> &'a mut Command {
        let libraries = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY", "STAND_IN_CUDA"];
        without_drivers(child).envs(libraries.map(|name| (name, self.driver.path())));
        child.env("SYCL_CACHE_DIR", self.root.path())
    }

    fn start(
        &self,
        kernels: &str,
        adjust: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Outcome<Finished> {
        in_child(
            |child| adjust(self.prepare(child).env(KERNELS, kernels)),
            || {
                if env::var_os(REJECT).is_some() {
                    Books::open("STAND_IN_CUDA").fail("cuModuleLoadData", 0, 200);
                }
                print!("{}", build(&env::var(KERNELS)?)?);
                Ok(())
            },
        )
    }

    /// What [`build`] gives in a process with these variables, which must print no notice.
    fn run(&self, kernels: &str, variables: &[(&str, &str)]) -> Outcome<String> {
        let finished = self.start(kernels, |child| child.envs(variables.iter().copied()))?;
        assert_eq!(finished.stderr, "");
        Ok(finished.stdout)
    }

    /// Builds a kernel that the cache lacks, and returns its entry.
    fn add(&self, kernel: &str) -> Outcome<PathBuf> {
        let before = self.files();
        assert_eq!(self.run(kernel, &[])?, "miss");
        Ok(self.files().into_iter().find(|file| !before.contains(file)).unwrap())
    }
}

/// Builds the kernels in a new context of the stand-in, and gives "hit" or "miss" for each.
fn build(kernels: &str) -> Outcome<String> {
    let (books, device) = (Books::open("STAND_IN_CUDA"), &sycl::devices()?[0]);
    let queue = Queue::with_context(&Context::new(device)?, device)?;
    let mut outcomes = Vec::new();
    for digit in kernels.bytes() {
        let before = books.calls("nvrtcCompileProgram");
        let origin = queue.kernel_device_info(NUMBERED[usize::from(digit - b'0')])?.origin();
        outcomes.push(match (origin, books.calls("nvrtcCompileProgram") - before) {
            (CodeOrigin::Cache, 0) => "hit",
            (CodeOrigin::OnlineCompiler, 1) => "miss",
            other => panic!("{other:?}"),
        });
    }
    Ok(outcomes.join(" "))
}
