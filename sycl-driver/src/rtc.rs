//! A run-time compiler that is shaped like NVRTC, as hipRTC is.

use std::ffi::{CStr, CString, c_char, c_int};
use std::fmt::Display;
use std::ptr::{null, null_mut};

use sycl_core::hal::keep_signals;
use sycl_core::{Backend, Errc, Error};

use crate::library::{file_around, stamp};
use crate::raw::{text_at, text_in};

type Strings = *const *const c_char;
type Text = *const c_char;

/// One vendor's functions, for programs of type `*mut P`. Whoever fills it in keeps them loaded.
pub struct Rtc<P> {
    /// Such as "NVRTC 13.0".
    pub title: String,
    /// What the log calls the source.
    pub file_name: &'static CStr,
    pub create: unsafe extern "C" fn(*mut *mut P, Text, Text, c_int, Strings, Strings) -> u32,
    pub compile: unsafe extern "C" fn(*mut P, c_int, Strings) -> u32,
    pub destroy: unsafe extern "C" fn(*mut *mut P) -> u32,
    pub status_name: unsafe extern "C" fn(u32) -> Text,
    pub log: Output<P>,
}

/// The pair of functions that gives the size of one of a program's outputs, and copies it.
pub struct Output<P>(
    pub unsafe extern "C" fn(*mut P, *mut usize) -> u32,
    pub unsafe extern "C" fn(*mut P, *mut c_char) -> u32,
);

/// The error for a compiler that is missing, or that refused `what`.
pub fn cannot_compile(backend: Backend, what: &dyn Display, why: String) -> Error {
    Error::of(backend, Errc::Build, format!("cannot compile {what}: {why}"))
}

impl<P> Rtc<P> {
    /// For the cache's keys. The title alone tells no patch level.
    pub fn identity(&self) -> String {
        let stamp = file_around(self.compile as *const _).and_then(|library| stamp(&library));
        stamp.unwrap_or_else(|| self.title.clone())
    }

    /// # Safety
    /// The functions are the vendor's.
    pub unsafe fn check(&self, status: u32) -> Result<(), String> {
        if status == 0 {
            return Ok(());
        }
        // SAFETY: the function returns a static C string for any status.
        let name = unsafe { text_at((self.status_name)(status)) }.unwrap_or(status.to_string());
        Err(format!("{} returned {name}.", self.title))
    }

    /// The compiled code, or the reason with the compiler's log.
    ///
    /// # Safety
    /// The functions, here and in `code`, are the vendor's.
    pub unsafe fn compile<'a>(
        &self,
        source: &CStr,
        options: impl IntoIterator<Item = &'a CString>,
        code: &Output<P>,
    ) -> Result<Vec<u8>, String> {
        let options: Vec<_> = options.into_iter().map(|option| option.as_ptr()).collect();
        let count = c_int::try_from(options.len()).map_err(|_| "there are too many options.")?;
        let (mut program, name) = (null_mut(), self.file_name.as_ptr());
        // SAFETY: every string ends in a zero, and the program is destroyed after its last use.
        keep_signals(|| unsafe {
            self.check((self.create)(&raw mut program, source.as_ptr(), name, 0, null(), null()))?;
            let result = match self.check((self.compile)(program, count, options.as_ptr())) {
                Ok(()) => self.read(program, code),
                Err(why) => {
                    let log = self.read(program, &self.log).unwrap_or_default();
                    Err(format!("{why} Its log:\n{}", text_in(&log)))
                }
            };
            (self.destroy)(&raw mut program);
            result
        })
    }

    /// # Safety
    /// As for `compile`, with a live program.
    unsafe fn read(&self, program: *mut P, output: &Output<P>) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the buffer has the size that the compiler asked for, and room for a final zero.
        unsafe {
            self.check(output.0(program, &raw mut size))?;
            let mut bytes = vec![0_u8; size + 1];
            self.check(output.1(program, bytes.as_mut_ptr().cast()))?;
            bytes.truncate(size);
            Ok(bytes)
        }
    }
}
