//! Finds the GPUs that hipRTC can compile for. Versions 5.2 and 6.3 crash if they are given any
//! other, so the backend checks first.

use std::ffi::c_char;
use std::ptr::{null, null_mut};

use sycl_driver::library::{if_loaded, optional};
use sycl_driver::raw::text_at;
use sycl_driver::rtc::Rtc;

const MANAGER_NAMES: [&str; 2] = match cfg!(windows) {
    true => ["amd_comgr_3.dll", "amd_comgr_2.dll"],
    false => ["libamd_comgr.so.3", "libamd_comgr.so.2"],
};

type GetCount = unsafe extern "C" fn(*mut usize) -> u32;
type GetName = unsafe extern "C" fn(usize, *mut *const c_char) -> u32;

/// The names of the GPUs that hipRTC can compile for, such as `gfx90a`. They come from AMD's code object
/// manager (comgr), which hipRTC compiles with. `None` if that library cannot be asked.
///
/// # Safety
/// The functions are hipRTC's.
pub unsafe fn known<P>(rtc: &Rtc<P>) -> Option<Vec<String>> {
    let (mut program, mut count) = (null_mut(), 0);
    // SAFETY: the caller's promise, the types are those of `amd_comgr.h`, and its names are static.
    unsafe {
        // Creating a program makes hipRTC load its code object manager, which can then be found in
        // the process.
        let name = rtc.file_name.as_ptr();
        rtc.check((rtc.create)(&raw mut program, c"\n".as_ptr(), name, 0, null(), null())).ok()?;
        (rtc.destroy)(&raw mut program);
        let manager = MANAGER_NAMES.into_iter().find_map(if_loaded)?;
        let get_count: GetCount = optional(&manager, "amd_comgr_get_isa_count")?;
        let get_name: GetName = optional(&manager, "amd_comgr_get_isa_name")?;
        (get_count(&raw mut count) == 0).then_some(())?;
        let gpu = |index| {
            let mut name = null();
            (get_name(index, &raw mut name) == 0).then_some(())?;
            // The name is a whole target, such as `amdgcn-amd-amdhsa--gfx90a`.
            Some(text_at(name)?.split_once("--")?.1.to_owned())
        };
        (0..count).map(gpu).collect()
    }
}
