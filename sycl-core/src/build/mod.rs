//! Where a Rust kernel's code comes from: an installed image, the disk cache, or the compiler.

#[cfg_attr(not(unix), path = "no_cache.rs")]
mod cache;
mod installed;
mod query;
mod table;
#[doc(hidden)]
pub(crate) mod toolchain;

use std::mem;

use installed::Offer;
pub use installed::StoredKernel;
pub use query::{CodeOrigin, KernelDeviceInfo};
pub(crate) use table::KernelTable;
use toolchain::{KernelBuilder, Order, Recipe, Toolchain};

use crate::hal::{ImageFormat, KernelImpl, Program};
use crate::launch::Tiling;
use crate::launch::requirements::accept;
use crate::order::PostponedCallbacks;
use crate::storage::with_room;
use crate::{Errc, Error, Queue, Result, trace};

/// A kernel that is ready to launch.
pub(crate) struct Built {
    pub kernel: Box<dyn KernelImpl>,
    pub origin: CodeOrigin,
    pub tiling: Tiling,
}

type Loaded = (Box<dyn KernelImpl>, CodeOrigin);

impl Queue {
    /// The kernel for this device and context, which is built the first time.
    #[inline]
    pub(crate) fn built(&self, program: &'static Program) -> Result<&Built> {
        self.device_state().kernels.get(program, || {
            let (name, device) = (program.info.short_name(), self.device());
            let _postponed = PostponedCallbacks::begin();
            let _span = trace::span(format_args!("compile `{name}`"));
            let (kernel, origin) =
                with_room(device, || device.keep_signals(|| self.build(program)))?;
            log::debug!(target: "sycl", "built kernel `{name}` for {device:?}: {origin:?}");
            Ok(Built { tiling: Tiling::new(device, program, &*kernel), kernel, origin })
        })
    }

    #[cold]
    fn build(&self, program: &'static Program) -> Result<Loaded> {
        let device = self.device();
        let ir = &*accept(device, program)?;
        let mut offer = Offer::new(device, program, ir);
        let builder = match (self.context().native().toolchain(), program.linked()) {
            (Toolchain::Host(wrap), Some(linked)) => {
                return Ok((wrap(program, linked.host), CodeOrigin::HostCompiler));
            }
            (Toolchain::Host(_), None) => return Err(offer.no_function()),
            (Toolchain::Driver(builder), _) => builder,
        };
        let order = Order { device, name: program.info.short_name(), ir };
        for (target, image) in mem::take(&mut offer.fitting) {
            // SAFETY: whoever installed the image vouched for it, and it is of this very code.
            match unsafe { load_image(builder, order, target.format(), image) } {
                Ok(kernel) => return Ok((kernel, CodeOrigin::Image(target))),
                Err(why) => offer.note_rejection(target, &why),
            }
        }
        offer.expect_a_compiler()?;
        let recipe = builder.recipe(order, None)?;
        // SAFETY: the code is our emitter's.
        unsafe { reuse_or_compile(builder, order, &recipe) }.map_err(with_dump_hint)
    }
}

/// # Safety
/// As for [`KernelBuilder::load_binary`].
unsafe fn load_image(
    builder: &dyn KernelBuilder,
    order: Order<'_>,
    format: ImageFormat,
    image: &[u8],
) -> Result<Box<dyn KernelImpl>> {
    // SAFETY: the caller's promise.
    unsafe {
        Ok(match format {
            ImageFormat::Spirv => {
                reuse_or_compile(builder, order, &builder.recipe(order, Some(image))?)?.0
            }
            // NVIDIA's driver has a cache of its own for PTX.
            _ => builder.load_binary(order, image)?,
        })
    }
}

/// # Safety
/// As for [`KernelBuilder::compile`].
unsafe fn reuse_or_compile(
    builder: &dyn KernelBuilder,
    order: Order<'_>,
    recipe: &Recipe,
) -> Result<Loaded> {
    let slot = cache::Slot::of(order.device, recipe);
    if let Some(binary) = slot.as_ref().and_then(cache::Slot::read)
        // SAFETY: the entry is whole, only this user can have written it, and its key is the recipe's.
        && let Ok(kernel) = unsafe { builder.load_binary(order, &binary) }
    {
        return Ok((kernel, CodeOrigin::Cache));
    }
    // SAFETY: the caller's promise.
    let kernel = unsafe { builder.compile(order, recipe)? };
    if let Some(slot) = slot {
        slot.write(|| kernel.binary());
    }
    Ok((kernel, CodeOrigin::OnlineCompiler))
}

/// The user has not seen the code that a compiler's log speaks of.
fn with_dump_hint(error: Error) -> Error {
    match error.code() {
        Errc::Build => {
            Error::new(Errc::Build, format!("{error}\nSet SYCL_DUMP to a folder to see the code."))
        }
        _ => error,
    }
}
