//! The kernels that a crate offers to C and C++.

use std::path::Path;

use sycl::__private::linkme;
use sycl::header::{self, Listed};
use sycl::{BundleBuilder, KernelDescription, KernelId, Result, Target};

use crate::headers::write_if_changed;

/// Offers kernels to C and C++, each under a name of its own. It defines `pub const EXPORTS`, an
/// [`Exports`].
///
/// ```
/// use sycl::prelude::*;
///
/// #[kernel]
/// fn square<T: Float>(x: &mut T) {
///     *x = *x * *x;
/// }
///
/// #[kernel]
/// fn clear(x: &mut u32) {
///     *x = 0;
/// }
///
/// sycl_ffi::export_kernels! {
///     clear,
///     square_f16 = square::<sycl::f16>,
///     square_f32 = square::<f32>,
/// }
///
/// # fn main() -> sycl::Result<()> {
/// assert!(EXPORTS.header("kernels")?.contains("square_f16("));
/// # Ok(())
/// # }
/// ```
#[macro_export]
macro_rules! export_kernels {
    ($($name:ident $(= $kernel:ty)?),* $(,)?) => {
        /// The kernels that C and C++ can launch.
        pub const EXPORTS: $crate::Exports = {
            // The enum makes two exports of one name a compile error.
            #[allow(dead_code, non_camel_case_types)]
            enum __Exported { $($name,)* }

            $crate::Exports::new(&[
                $((::core::stringify!($name), $crate::export_kernels!(@id $($kernel,)? $name)),)*
            ])
        };

        const _: () = {
            #[$crate::__private::linkme::distributed_slice($crate::__private::SYCL_EXPORTS)]
            #[linkme(crate = $crate::__private::linkme)]
            static REGISTERED: $crate::Exports = EXPORTS;
        };
    };
    (@id $kernel:ty $(, $name:ident)?) => { <$kernel>::ID };
}

/// The lists of every `export_kernels!` in the program, which the linker gathers.
#[linkme::distributed_slice]
#[linkme(crate = linkme)]
pub static SYCL_EXPORTS: [Exports];

/// What [`export_kernels!`] lists.
#[derive(Clone, Copy, Debug)]
pub struct Exports(&'static [(&'static str, KernelId)]);

impl Exports {
    #[doc(hidden)]
    pub const fn new(list: &'static [(&'static str, KernelId)]) -> Self {
        Self(list)
    }

    pub(crate) fn named(self) -> impl Iterator<Item = (&'static str, KernelId)> {
        self.0.iter().map(|&(name, kernel)| (name.trim_start_matches("r#"), kernel))
    }

    /// The kernels, for [`sycl::BundleBuilder::kernels`].
    pub fn kernels(self) -> impl Iterator<Item = KernelId> {
        self.named().map(|named| named.1)
    }

    /// A C++ header with a typed launcher for each kernel, in this `namespace`.
    pub fn header(self, namespace: &str) -> Result<String> {
        self.with_listed(|listed| header::of_kernels(listed, namespace))
    }

    /// A C header with a typed launcher for each kernel, whose name starts with this `namespace`. It
    /// defines them in the one file that sets `SYCL_DEFINE_LAUNCHERS` before including it.
    pub fn c_header(self, namespace: &str) -> Result<String> {
        self.with_listed(|listed| header::in_c(listed, namespace))
    }

    /// A launcher finds its kernel by its name, or by its symbol if another list has that name too.
    fn with_listed<T>(self, write: impl FnOnce(&[Listed<'_>]) -> T) -> T {
        let described = Vec::from_iter(self.kernels().map(KernelDescription::typed));
        let listed = self.named().zip(&described).map(|((name, kernel), description)| {
            let mut all = SYCL_EXPORTS.iter().flat_map(|list| list.named());
            let is_shared = all.any(|other| other.0 == name && other.1 != kernel);
            Listed { name, key: if is_shared { description.symbol() } else { name }, description }
        });
        write(&Vec::from_iter(listed))
    }

    /// Writes all that a C or C++ compiler needs into `folder`: the [runtime's headers](crate::write_headers),
    /// and `kernels.hpp` and `kernels_c.h` with the launchers in the namespace `kernels`.
    pub fn write_headers(self, folder: impl AsRef<Path>) -> Result<()> {
        self.write_headers_of(folder.as_ref(), "kernels", "kernels")
    }

    /// The C header is not `NAME.h`, which for a name such as `math` or `cuda` would hide another.
    fn write_headers_of(self, folder: &Path, name: &str, namespace: &str) -> Result<()> {
        crate::write_headers(folder)?;
        write_if_changed(&folder.join(format!("{name}.hpp")), &self.header(namespace)?)?;
        write_if_changed(&folder.join(format!("{name}_c.h")), &self.c_header(namespace)?)
    }

    /// For `sycl_add_kernels` of CMake: writes the headers of its target `name` into `folder/include`,
    /// and `folder/NAME.sycl` if there are `targets` to compile for. Unstable.
    #[doc(hidden)]
    pub fn __generate(
        self,
        folder: &Path,
        name: &str,
        namespace: Option<&str>,
        targets: &[&str],
    ) -> Result<()> {
        let namespace = namespace.map_or_else(|| header::namespace_for(name), str::to_owned);
        self.write_headers_of(&folder.join("include"), name, &namespace)?;
        if targets.is_empty() {
            return Ok(());
        }
        let targets = targets.iter().map(|it| Ok(it.parse::<Target>()?));
        let targets = targets.collect::<Result<Vec<_>>>()?;
        let bundle = BundleBuilder::new().kernels(self.kernels()).targets(targets).build()?;
        bundle.write(folder.join(format!("{name}.sycl")))
    }
}
