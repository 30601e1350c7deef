//! The arguments and the grid of a launch, in the form that drivers take, and the checks on both.

use sycl_core::hal::{Launch, Word};
use sycl_core::{Backend, Errc, Error, Result};

/// The size and the address of one kernel argument. The host is little-endian, so an argument that
/// is narrower than its word starts where the word does.
#[inline]
pub fn raw_word(word: &Word) -> (usize, *const std::ffi::c_void) {
    (word.size, (&raw const word.bits).cast())
}

/// The size and the address of each argument of a Rust kernel, for OpenCL and Level Zero. Both APIs take
/// local memory as a last argument, which has a size and a null address.
#[inline]
pub fn raw_arguments(
    launch: &Launch<'_>,
) -> impl Iterator<Item = (usize, *const std::ffi::c_void)> {
    let local = (launch.local_bytes > 0).then_some((launch.local_bytes, std::ptr::null()));
    launch.words.iter().map(raw_word).chain(local)
}

/// A grid of at least `groups` work-groups, for a device that takes `most` in each dimension. It is
/// a single row if that fits, and otherwise has as few rows as possible.
#[inline]
pub fn grid(backend: Backend, kernel: &str, groups: usize, most: [u32; 3]) -> Result<[u32; 3]> {
    if groups <= most[0] as usize {
        return Ok([groups as u32, 1, 1]);
    }
    let rows = groups.div_ceil(most[0] as usize);
    group_counts(backend, kernel, [groups.div_ceil(rows), rows, 1], most)
}

/// Checks that a native kernel is given an argument for each parameter. Drivers do not check: they
/// reuse the arguments of an earlier launch, or read past the end of the list.
pub fn expect_argument_count(
    backend: Backend,
    kernel: &str,
    parameters: usize,
    given: usize,
) -> Result<()> {
    if parameters == given {
        return Ok(());
    }
    let why = format!("it has {parameters} parameters, but is given {given}. Bind each, in order.");
    Err(Error::cannot_launch(backend, kernel, Errc::KernelArgument, why))
}

/// Converts `groups` to a driver's type. It fails if any dimension exceeds the device's limit in `most`.
pub fn group_counts(
    backend: Backend,
    kernel: &str,
    groups: [usize; 3],
    most: [u32; 3],
) -> Result<[u32; 3]> {
    if groups.iter().zip(most).all(|(&count, most)| count <= most as usize) {
        return Ok(groups.map(|count| count as u32));
    }
    let why = format!(
        "it needs {groups:?} work-groups in x, y and z, and the device takes at most {most:?}. \
         Split the launch."
    );
    Err(Error::cannot_launch(backend, kernel, Errc::NdRange, why))
}

/// The error for a symbol that a bundle lacks, from a driver that lists its kernels.
pub fn no_such_kernel(backend: Backend, symbol: &std::ffi::CStr, names: &[String]) -> Error {
    let cure = match names {
        [] => "It has no kernel at all: check the source.".into(),
        _ => format!("Choose from {}.", names.join(", ")),
    };
    let symbol = symbol.to_string_lossy();
    Error::of(backend, Errc::Invalid, format!("the bundle has no kernel `{symbol}`. {cure}"))
}
