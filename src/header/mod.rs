//! The integration header, which describes Rust kernels to a C++ compiler. Unstable.
//!
//! `info` writes a `sycl::KernelInfo` for each kernel, and `launchers` a typed function that
//! launches it. Two rules hold for both. A user's names and paths reach the header only through
//! `text`, so they cannot become code. And several generated headers, also of different releases,
//! may be included together.

mod info;
mod launchers;
mod text;

use crate::{BundleFile, Errc, Error, KernelDescription, Result};

/// A kernel that a header has.
pub struct Listed<'a> {
    /// The name of the kernel's launcher in C++.
    pub name: &'a str,
    /// The name by which the launcher looks the kernel up at run time.
    pub key: &'a str,
    /// The kernel's parameters, with their types.
    pub description: &'a KernelDescription,
}

/// The header for a bundle file's kernels. Each launcher is named by its kernel's alias, or by the kernel's
/// symbol if the alias is missing or shared with another kernel.
pub fn of_bundle(bundle: &BundleFile, namespace: &str) -> Result<String> {
    let mut aliases = Vec::from_iter(bundle.kernels().iter().filter_map(KernelDescription::alias));
    aliases.sort_unstable();
    let is_own =
        |alias: &&str| aliases.get(aliases.partition_point(|it| it < alias) + 1) != Some(alias);
    let listed = bundle.kernels().iter().map(|description| {
        let key = description.symbol();
        Listed { name: description.alias().filter(is_own).unwrap_or(key), key, description }
    });
    of_kernels(&Vec::from_iter(listed), namespace)
}

/// The header for these kernels, with the launchers in `namespace`.
pub fn of_kernels(kernels: &[Listed<'_>], namespace: &str) -> Result<String> {
    let parts = Vec::from_iter(namespace.split("::").map(str::trim));
    if parts.iter().any(|&part| text::Names::default().add(part) != part) {
        let message =
            format!("{namespace:?} is no C++ namespace. Give a name such as `my::kernels`.");
        return Err(Error::new(Errc::Invalid, message));
    }
    let mut header = String::from("// Generated from Rust kernels. Do not edit.\n\n");
    info::write(&mut header, &Vec::from_iter(kernels.iter().map(|it| it.description)), &parts)
        .and_then(|()| launchers::write(&mut header, kernels, &parts.join("::")))
        .expect("a string takes any text");
    Ok(header)
}
