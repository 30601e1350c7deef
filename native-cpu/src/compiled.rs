//! Work-groups that run as compiled C, in which a loop over the work-items takes the place of each barrier.

use std::fs;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use libloading::Library;
use sycl_core::Result;
use sycl_core::hal::host::{Entry, MATH_TABLE};
use sycl_core::hal::{BuildRequest, Fault, KernelImpl, LaunchPlan, Resources};
use tempfile::TempDir;

use crate::group::{Groups, MAX_GROUP_SIZE};
use crate::{math, stacks};

/// One form of a kernel, loaded.
#[derive(Clone)]
pub struct CompiledGroups {
    entry: Entry,
    plan: LaunchPlan,
    binary: Arc<[u8]>,
    _library: Arc<Library>,
}

/// A folder in which no other user can replace a file.
pub fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("sycl-").tempdir()
}

/// Loads a shared library from a copy that nothing else can change.
///
/// # Safety
/// Loading the library does no harm.
pub unsafe fn load(binary: &[u8]) -> io::Result<Library> {
    let folder = private_folder()?;
    let path = folder.path().join("kernel.so");
    fs::write(&path, binary)?;
    // SAFETY: the caller's promise.
    unsafe { Library::new(&path) }.map_err(described)
}

fn described(error: libloading::Error) -> io::Error {
    let cause =
        std::error::Error::source(&error).map_or_else(String::new, |cause| format!(": {cause}"));
    io::Error::other(format!("{error}{cause}"))
}

impl CompiledGroups {
    /// # Safety
    /// The binary was compiled from the request's C for the host.
    pub unsafe fn load(request: BuildRequest<'_>, binary: &[u8]) -> io::Result<Self> {
        // SAFETY: the caller's promise, by which the two symbols are as `sycl_abi::host` says.
        unsafe {
            let library = load(binary)?;
            let entry = *library.get::<Entry>(request.symbol().as_c_str()).map_err(described)?;
            library.get::<*mut math::Table>(MATH_TABLE).map_err(described)?.write(math::table());
            Ok(Self {
                entry,
                plan: *request.plan,
                binary: binary.into(),
                _library: Arc::new(library),
            })
        }
    }

    pub fn stack_size(&self) -> usize {
        stacks::size_for(&self.plan, 0)
    }

    /// Runs these groups of the `launch` on this thread, one after another. `repeat` runs one group as the
    /// kernel's function.
    ///
    /// # Safety
    /// As for [`Groups::run`], and the launch is one that this form was chosen for.
    pub unsafe fn run(
        &self,
        launch: &Groups<'_>,
        groups: Range<usize>,
        repeat: impl Fn(usize) -> Result<(), Fault>,
    ) -> Result<(), Fault> {
        let (local, code) = (launch.local_memory()?, &mut 0_u32 as *mut u32);
        let fault_slot = [code.expose_provenance() as u64, 0];
        let words = Vec::from_iter(launch.words.iter().map(|word| word.bits).chain(fault_slot));
        let mut faulted = None;
        stacks::with_stack(self.stack_size(), || {
            // SAFETY: the caller's promise. The stack has room for the code's arrays, and `code` outlives the call.
            faulted = groups.clone().find(|&group| unsafe {
                (self.entry)(words.as_ptr(), group as u64, local.at(0));
                *code != 0
            });
            Ok(())
        })?;
        let Some(group) = faulted else { return Ok(()) };
        // Only the kernel's function knows the values in a panic's message, such as an index and a length.
        if self.plan.is_repeatable && cfg!(panic = "unwind") {
            repeat(group)?;
        }
        // SAFETY: `code` points to a local.
        let site = &self.plan.faults[unsafe { *code } as usize - 1];
        let source = Some((site.source.file.into(), site.source.line));
        Err(Fault::Panic { message: site.message.to_string(), source })
    }
}

impl KernelImpl for CompiledGroups {
    fn max_group_size(&self) -> usize {
        MAX_GROUP_SIZE
    }

    fn resources(&self) -> Result<Resources> {
        Ok(Resources::default())
    }

    fn binary(&self) -> Option<Vec<u8>> {
        Some(self.binary.to_vec())
    }
}
