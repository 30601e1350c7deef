//! The stand-in drivers. Passing on one says nothing about hardware.

use std::ffi::{CStr, CString, c_char};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use libloading::Library;
use tempfile::TempDir;

/// A stand-in, in a folder that is removed when this is dropped.
pub struct Installed {
    folder: TempDir,
    path: PathBuf,
}

impl Installed {
    /// A CUDA driver with two devices, which is also an NVRTC. It copies and fills memory and keeps
    /// books, but runs no kernel.
    pub fn cuda() -> Self {
        Self::cuda_as("libcuda.so.1")
    }

    /// [`Installed::cuda`], at this path inside its folder.
    pub fn cuda_as(path: &str) -> Self {
        Self::new(include_bytes!(concat!(env!("OUT_DIR"), "/cuda")), path)
    }

    /// [`Installed::cuda`], without the functions that drivers before CUDA 11.4 lack.
    pub fn old_cuda() -> Self {
        Self::new(include_bytes!(concat!(env!("OUT_DIR"), "/old-cuda")), "libcuda.so.1")
    }

    /// HIP 5 or 6 with its hipRTC, forwarding to the libraries in `STAND_IN_CUDA` and
    /// `STAND_IN_NVRTC`, or else to NVIDIA's. `None` if the tests were built without the vendors'
    /// headers.
    pub fn hip(major: u32) -> Option<Self> {
        Self::hip_as(major, &format!("libamdhip64.so.{major}"))
    }

    /// [`Installed::hip`], at this path inside its folder.
    pub fn hip_as(major: u32, path: &str) -> Option<Self> {
        let library: &[u8] = match major {
            5 => include_bytes!(concat!(env!("OUT_DIR"), "/hip5")),
            _ => include_bytes!(concat!(env!("OUT_DIR"), "/hip6")),
        };
        (!library.is_empty()).then(|| Self::new(library, path))
    }

    /// A driver for Intel's loader, which forwards to OpenCL. `None` as for [`Installed::hip`].
    pub fn level_zero() -> Option<Self> {
        let library: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/level-zero"));
        (!library.is_empty()).then(|| Self::new(library, "libze_stand_in.so"))
    }

    /// A library that stands before the real OpenCL loader, and counts references.
    pub fn opencl() -> Self {
        Self::new(include_bytes!(concat!(env!("OUT_DIR"), "/opencl")), "libopencl_stand_in.so")
    }

    fn new(library: &[u8], path: &str) -> Self {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join(path);
        fs::create_dir_all(path.parent().unwrap())
            .and_then(|()| fs::write(&path, library))
            .unwrap();
        Self { folder, path }
    }

    /// The library.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that holds nothing else.
    pub fn folder(&self) -> &Path {
        self.folder.path()
    }
}

/// The books of a stand-in that this process uses. Each can fail and count its objects, and only CUDA's has
/// the rest.
pub struct Books(&'static Library);

macro_rules! call {
    ($books:expr, $function:ident($($argument:expr => $ty:ty),*) -> $result:ty) => {{
        type Function = unsafe extern "C" fn($($ty),*) -> $result;
        // SAFETY: the signature is that in `books.c`, and every string outlives the call.
        unsafe { $books.0.get::<Function>(stringify!($function)).unwrap()($($argument),*) }
    }};
}

/// Keeps a library loaded until exit, where a leak checker can see it.
pub fn keep(library: Library) -> &'static Library {
    static KEPT: Mutex<Vec<&Library>> = Mutex::new(Vec::new());
    let library = Box::leak(Box::new(library));
    KEPT.lock().unwrap().push(library);
    library
}

impl Books {
    /// Opens the library that this variable names.
    pub fn open(variable: &str) -> Self {
        let path = std::env::var_os(variable).unwrap();
        // SAFETY: the stand-in has no initialisers.
        Self(keep(unsafe { Library::new(path) }.unwrap()))
    }

    /// How often the functions whose names start with `prefix` were called.
    pub fn calls(&self, prefix: &str) -> usize {
        let prefix = CString::new(prefix).unwrap();
        call!(self, books_calls(prefix.as_ptr() => *const c_char) -> usize)
    }

    /// Makes one call fail with `status`: the next but `skipped` of those that start with `prefix`.
    pub fn fail(&self, prefix: &str, skipped: usize, status: u32) {
        self.plan(prefix, skipped, status, false);
    }

    /// Makes each call that starts with `prefix` fail with `status`, until another failure is planned.
    pub fn keep_failing(&self, prefix: &str, status: u32) {
        self.plan(prefix, 0, status, true);
    }

    /// Makes every call fail with `status`, after the next `skipped`.
    pub fn fail_for_good(&self, skipped: usize, status: u32) {
        self.plan("", skipped, status, true);
    }

    fn plan(&self, prefix: &str, skipped: usize, status: u32, lasts: bool) {
        let prefix = CString::new(prefix).unwrap();
        let prefix = prefix.as_ptr();
        call!(self, books_fail(prefix => *const c_char, skipped => usize, status => u32, lasts => bool) -> ());
    }

    /// Cancels [`Books::fail`]. Returns the function that failed, if one did.
    pub fn stop_failing(&self) -> Option<String> {
        text(call!(self, books_stop_failing() -> *const c_char))
    }

    /// While work is held, it finishes only when the host waits for it.
    pub fn hold_work(&self, hold: bool) {
        call!(self, books_hold_work(hold => bool) -> ());
    }

    /// How often the host has blocked on unfinished work.
    pub fn host_waits(&self) -> usize {
        call!(self, books_host_waits() -> usize)
    }

    /// How often HIP's stand-in has held an event's lock while it waited. Only that one has this.
    pub fn locking_waits(&self) -> usize {
        call!(self, books_locking_waits() -> usize)
    }

    /// Whether this context, stream, event, module or allocation exists.
    pub fn is_alive(&self, handle: usize) -> bool {
        call!(self, books_is_alive(handle => usize) -> bool)
    }

    /// The number of objects that exist, apart from primary contexts.
    pub fn objects(&self) -> usize {
        call!(self, books_objects() -> usize)
    }

    /// The references to a device's primary context.
    pub fn primary_references(&self, device: i32) -> usize {
        call!(self, books_primary_references(device => i32) -> usize)
    }

    /// The first breach of the driver's rules since the last call, such as a second destroy or a
    /// free of memory in use.
    pub fn take_violation(&self) -> Option<String> {
        text(call!(self, books_take_violation() -> *const c_char))
    }
}

fn text(string: *const c_char) -> Option<String> {
    // SAFETY: the stand-in returns null or a static C string.
    (!string.is_null()).then(|| unsafe { CStr::from_ptr(string) }.to_string_lossy().into_owned())
}

/// The variables that hide every real driver.
pub const NO_DRIVERS: [(&str, &str); 4] = [
    ("SYCL_CUDA_LIBRARY", "/absent/libcuda.so"),
    ("SYCL_HIP_LIBRARY", "/absent/libamdhip64.so"),
    ("SYCL_LEVEL_ZERO_LIBRARY", "/absent/libze_loader.so"),
    ("OPENCL_DYLIB_PATH", "/absent/libOpenCL.so"),
];
