//! A run-time compiler that is shaped like NVRTC, as hipRTC is.

use std::ffi::{CStr, CString, c_char, c_int};
use std::fmt::Display;
use std::path::PathBuf;
use std::ptr::{null, null_mut};

use sycl_core::hal::keep_signals;
use sycl_core::{Backend, Errc, Error};

use crate::headers::{Header, may_include, standard_headers};
use crate::library::{file_identity, library_containing};
use crate::raw::{text_at, text_in};

type Strings = *const *const c_char;
type Text = *const c_char;

/// The functions of one vendor's compiler, whose programs have the type `*mut P`. Whoever fills the
/// struct in must keep the library loaded.
pub struct Rtc<P> {
    /// The compiler's name and version for messages, such as "NVRTC 13.0".
    pub title: String,
    /// The file name under which the compiler's log refers to the source.
    pub file_name: &'static CStr,
    pub create: unsafe extern "C" fn(*mut *mut P, Text, Text, c_int, Strings, Strings) -> u32,
    pub compile: unsafe extern "C" fn(*mut P, c_int, Strings) -> u32,
    pub destroy: unsafe extern "C" fn(*mut *mut P) -> u32,
    pub status_name: unsafe extern "C" fn(u32) -> Text,
    pub log: Output<P>,
    /// Replacements for headers that only this compiler lacks, besides the [`standard_headers`].
    pub headers: &'static [Header],
}

/// The pair of functions that gives the size of one of a program's outputs, and copies it.
pub struct Output<P> {
    pub get_size: unsafe extern "C" fn(*mut P, *mut usize) -> u32,
    pub get: unsafe extern "C" fn(*mut P, *mut c_char) -> u32,
}

/// A second output to read, and what to do with it.
pub type Listing<'a, P> = (Output<P>, &'a dyn Fn(&[u8]));

/// The error for a compiler that is missing, or that refused `what`.
pub fn cannot_compile(backend: Backend, what: &dyn Display, why: String) -> Error {
    Error::of(backend, Errc::Build, format!("cannot compile {what}: {why}"))
}

impl<P> Rtc<P> {
    /// A text that tells this compiler from other versions, for the kernel cache's keys. It identifies the
    /// library's file if possible, since `title` lacks the patch level.
    pub fn identity(&self) -> String {
        let stamp = self.library().and_then(|library| file_identity(&library));
        stamp.unwrap_or_else(|| self.title.clone())
    }

    /// The path of the compiler's library, if the system tells it.
    pub fn library(&self) -> Option<PathBuf> {
        library_containing(self.compile as *const _)
    }

    /// Turns a status other than success into a sentence that names it.
    ///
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

    /// Compiles `source`, and returns the output that `code` reads. The error has the compiler's
    /// log. A `listing` is passed on if the compiler gives it.
    ///
    /// Headers are looked for in the options' folders, and then in the `toolkit`'s. If the source does not compile
    /// so, it gets our replacements for the standard headers.
    ///
    /// # Safety
    /// The functions, here, in `code` and in `listing`, are the vendor's.
    pub unsafe fn compile<'a>(
        &self,
        source: &CStr,
        options: impl IntoIterator<Item = &'a CString>,
        toolkit: impl FnOnce() -> Vec<PathBuf>,
        (code, listing): (&Output<P>, Option<Listing<'_, P>>),
    ) -> Result<Vec<u8>, String> {
        let mut options = Vec::from_iter(options.into_iter().cloned());
        let includes = may_include(source, &options);
        if includes {
            let option = |folder: PathBuf| [b"-I", folder.as_os_str().as_encoded_bytes()].concat();
            options.extend(toolkit().into_iter().flat_map(|it| CString::new(option(it))));
        }
        // SAFETY: the caller's promise.
        let with =
            |headers| unsafe { self.attempt(source, headers, &options, code, listing.as_ref()) };
        let replacements = Vec::from_iter(standard_headers().chain(self.headers.iter().copied()));
        with(&[]).or_else(|why| if includes { with(&replacements) } else { Err(why) })
    }

    /// # Safety
    /// As for `compile`.
    unsafe fn attempt(
        &self,
        source: &CStr,
        headers: &[Header],
        options: &[CString],
        code: &Output<P>,
        listing: Option<&Listing<'_, P>>,
    ) -> Result<Vec<u8>, String> {
        let options: Vec<_> = options.iter().map(|option| option.as_ptr()).collect();
        let (names, texts): (Vec<_>, Vec<_>) =
            headers.iter().map(|it| (it.name.as_ptr(), it.text.as_ptr())).unzip();
        let [names, texts] =
            [&names, &texts].map(|it| if it.is_empty() { null() } else { it.as_ptr() });
        let count = c_int::try_from(options.len()).map_err(|_| "there are too many options.")?;
        let (mut program, name) = (null_mut(), self.file_name.as_ptr());
        // SAFETY: every string ends in a zero, and the program is destroyed after its last use.
        keep_signals(|| unsafe {
            self.check((self.create)(
                &raw mut program,
                source.as_ptr(),
                name,
                headers.len() as c_int,
                texts,
                names,
            ))?;
            let result = match self.check((self.compile)(program, count, options.as_ptr())) {
                Ok(()) => {
                    if let Some((output, take)) = listing
                        && let Ok(bytes) = self.read(program, output)
                    {
                        take(&bytes);
                    }
                    self.read(program, code)
                }
                Err(why) => {
                    let log = self.read(program, &self.log).unwrap_or_default();
                    Err(format!("{why} Its log:\n{}", text_in(&log)))
                }
            };
            (self.destroy)(&raw mut program);
            result
        })
    }

    /// Copies one of the program's outputs, such as its log or its code.
    ///
    /// # Safety
    /// As for `compile`, with a live program.
    unsafe fn read(&self, program: *mut P, output: &Output<P>) -> Result<Vec<u8>, String> {
        let mut size = 0;
        // SAFETY: the buffer has the size that the compiler asked for, and room for a final zero.
        unsafe {
            self.check((output.get_size)(program, &raw mut size))?;
            let mut bytes = vec![0_u8; size + 1];
            self.check((output.get)(program, bytes.as_mut_ptr().cast()))?;
            bytes.truncate(size);
            Ok(bytes)
        }
    }
}
