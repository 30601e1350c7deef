//! Tells a driver's signal handler from the program's, by the library that it is in.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_int, c_void};
use std::slice;
use std::sync::Mutex;

use crate::backend::lock;

/// How the file names of drivers' and compilers' libraries start. The list is for a library that
/// the program has loaded itself, and that sets its handlers later, during a call of ours.
const KNOWN: &[&str] = &[
    "libLLVM",
    "libclang",
    "libpocl",
    "libintelocl",
    "libcommon_clang",
    "libopencl-clang",
    "libigc.",
    "libigdfcl",
    "libamd_comgr",
    "libamdhip64",
    "libhiprtc",
    "libnvrtc",
    "libnvidia-",
    "libcuda.",
    "liboclgrind",
];

/// The addresses of the libraries that have appeared during calls into drivers.
static LOADED_BY_DRIVERS: Mutex<BTreeSet<usize>> = Mutex::new(BTreeSet::new());

/// The addresses of the libraries that the process had when a call began.
pub(super) struct Libraries(Vec<usize>);

impl Libraries {
    pub fn now() -> Self {
        let mut addresses = Vec::new();
        for_each_library(&mut |library| addresses.push(library.dlpi_addr as usize));
        Self(addresses)
    }

    /// The file name of the library that contains the address `function`, if the library is a driver's.
    pub fn driver_with(&self, function: usize) -> Option<String> {
        let mut found = None;
        for_each_library(&mut |library| {
            let address = library.dlpi_addr as usize;
            // SAFETY: the loader's headers and names are valid while it is listing them.
            let segments =
                unsafe { slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into()) };
            let has_it = segments.iter().filter(|it| it.p_type == libc::PT_LOAD).any(|it| {
                let start = address.wrapping_add(it.p_vaddr as usize);
                function.wrapping_sub(start) < it.p_memsz as usize
            });
            if has_it && !library.dlpi_name.is_null() {
                // SAFETY: as above.
                let path = unsafe { CStr::from_ptr(library.dlpi_name) }.to_string_lossy();
                found = path.rsplit('/').next().map(|name| (address, name.to_owned()));
            }
        });
        let (address, name) = found?;
        let is_a_drivers = !self.0.contains(&address)
            || lock(&LOADED_BY_DRIVERS).contains(&address)
            || KNOWN.iter().any(|known| name.starts_with(known));
        is_a_drivers.then_some(name)
    }

    /// Remembers the libraries that the call has loaded as drivers', since they may set their
    /// handlers in a later call.
    pub fn remember_the_new_ones(&self) {
        let new = Self::now().0.into_iter().filter(|address| !self.0.contains(address));
        lock(&LOADED_BY_DRIVERS).extend(new);
    }
}

/// Visits each loaded library. Unlike `dladdr`, this does not wait while another thread runs a
/// library's initialisers.
fn for_each_library(mut visit: &mut dyn FnMut(&libc::dl_phdr_info)) {
    /// # Safety
    /// The loader calls it, with a library's description and the pointer that it was given below.
    unsafe extern "C" fn each(
        info: *mut libc::dl_phdr_info,
        _: usize,
        visit: *mut c_void,
    ) -> c_int {
        // SAFETY: the caller's promise.
        unsafe { (*visit.cast::<&mut dyn FnMut(&libc::dl_phdr_info)>())(&*info) };
        0
    }
    // SAFETY: the closure outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(each), (&raw mut visit).cast()) };
}
