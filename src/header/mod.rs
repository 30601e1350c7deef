//! The integration headers, which describe Rust kernels to a C or C++ compiler. Unstable.
//!
//! For C++, `info` writes a `sycl::KernelInfo` for each kernel, and `launchers` a typed function that
//! launches it. `c` writes such functions for C. Two rules hold for all. A user's names and paths reach
//! a header only through `text`, so they cannot become code. And several generated headers, also of
//! different releases, may be included together. In C they need different prefixes for that.

mod c;
mod info;
mod launchers;
mod text;

use crate::{BundleFile, Errc, Error, KernelDescription, Result};

const BANNER: &str = "// Generated from Rust kernels. Do not edit.\n\n";

/// A kernel that a header has.
pub struct Listed<'a> {
    /// The name of the kernel's launcher.
    pub name: &'a str,
    /// The name by which the launcher looks the kernel up at run time.
    pub key: &'a str,
    /// The kernel's parameters, with their types.
    pub description: &'a KernelDescription,
}

/// The C++ header for a bundle file's kernels.
pub fn of_bundle(bundle: &BundleFile, namespace: &str) -> Result<String> {
    of_kernels(&listed_in(bundle), namespace)
}

/// A bundle file's kernels. Each launcher is named by its kernel's alias, or by the kernel's symbol if the
/// alias is missing or shared with another kernel.
pub fn listed_in(bundle: &BundleFile) -> Vec<Listed<'_>> {
    let mut aliases = Vec::from_iter(bundle.kernels().iter().filter_map(KernelDescription::alias));
    aliases.sort_unstable();
    let is_own =
        |alias: &&str| aliases.get(aliases.partition_point(|it| it < alias) + 1) != Some(alias);
    let listed = bundle.kernels().iter().map(|description| {
        let key = description.symbol();
        Listed { name: description.alias().filter(is_own).unwrap_or(key), key, description }
    });
    listed.collect()
}

/// The C++ header for these kernels, with the launchers in `namespace`.
pub fn of_kernels(kernels: &[Listed<'_>], namespace: &str) -> Result<String> {
    let (parts, mut header) = (parts_of(namespace)?, String::from(BANNER));
    info::write(&mut header, &Vec::from_iter(kernels.iter().map(|it| it.description)), &parts)
        .and_then(|()| launchers::write(&mut header, kernels, &parts.join("::")))
        .expect("a string takes any text");
    Ok(header)
}

/// The C header for these kernels. In the namespace `my::kernels`, each name starts with `my_kernels_`.
pub fn in_c(kernels: &[Listed<'_>], namespace: &str) -> Result<String> {
    let prefix = parts_of(namespace)?.join("_");
    Ok(BANNER.to_owned() + &c::write(kernels, prefix.trim_end_matches('_')))
}

/// A namespace that is as close to `name` as C++ allows.
pub fn namespace_for(name: &str) -> String {
    text::Names::default().add(name)
}

fn parts_of(namespace: &str) -> Result<Vec<&str>> {
    let parts = Vec::from_iter(namespace.split("::").map(str::trim));
    if parts.iter().any(|&part| namespace_for(part) != part) {
        let message =
            format!("{namespace:?} is no C++ namespace. Give a name such as `my::kernels`.");
        return Err(Error::new(Errc::Invalid, message));
    }
    Ok(parts)
}
