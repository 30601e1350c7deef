//! The kernels that a crate offers to C and C++.

use std::path::Path;

use sycl::__private::linkme;
use sycl::header::{self, Listed};
use sycl::{KernelDescription, KernelId, Result};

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
        let described = Vec::from_iter(self.kernels().map(KernelDescription::typed));
        let listed = self.named().zip(&described);
        let listed = listed.map(|((name, _), description)| Listed { name, key: name, description });
        header::of_kernels(&Vec::from_iter(listed), namespace)
    }

    /// Writes all that a C++ compiler needs into `folder`: the [runtime's headers](crate::write_headers),
    /// and `kernels.hpp` with the launchers in the namespace `kernels`.
    pub fn write_headers(self, folder: impl AsRef<Path>) -> Result<()> {
        crate::write_headers(&folder)?;
        write_if_changed(&folder.as_ref().join("kernels.hpp"), &self.header("kernels")?)
    }
}
