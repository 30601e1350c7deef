//! Where a Rust kernel's code comes from: an installed image, the disk cache, or the compiler.

#[cfg_attr(not(unix), path = "no_cache.rs")]
mod cache;
mod installed;
mod table;

use std::mem;

pub use installed::{Offer, StoredKernel};
use sycl_compiler::Target;
pub(crate) use table::KernelTable;

use super::{Tiling, accept};
use crate::backend::{
    Errc, Error, ImageFormat, KernelBuilder, KernelImpl, Order, Program, Recipe, Result, Toolchain,
};
use crate::context::Context;
use crate::device::Device;
use crate::memory::retry_if_out_of_memory;
use crate::release::PostponedCallbacks;
use crate::trace;

/// Where the code of a kernel on a device came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum CodeOrigin {
    /// rustc compiled it with the rest of the program.
    HostCompiler,
    /// An installed image for this target, even if the driver had to finish compiling it.
    Image(Target),
    /// The disk cache.
    Cache,
    /// It was compiled at run time.
    OnlineCompiler,
}

/// A kernel that is ready to launch.
pub(crate) struct Built {
    pub kernel: Box<dyn KernelImpl>,
    pub origin: CodeOrigin,
    pub tiling: Tiling,
}

type Loaded = (Box<dyn KernelImpl>, CodeOrigin);

impl KernelTable {
    /// The kernel for this device and context, which is built the first time.
    #[inline]
    pub fn built(
        &self,
        context: &Context,
        device: &Device,
        program: &'static Program,
    ) -> Result<&Built> {
        self.get(program, || {
            let name = program.info.short_name();
            let _postponed = PostponedCallbacks::begin();
            let _span = trace::span(format_args!("compile `{name}`"));
            let (kernel, origin) = retry_if_out_of_memory(device, || {
                device.keep_signals(|| Self::build(context, device, program))
            })?;
            log::debug!(target: "sycl", "built kernel `{name}` for {device:?}: {origin:?}");
            Ok(Built { tiling: Tiling::new(device, program, &*kernel), kernel, origin })
        })
    }

    #[cold]
    fn build(context: &Context, device: &Device, program: &'static Program) -> Result<Loaded> {
        let ir = &*accept(device, program)?;
        let mut offer = Offer::new(device, program, ir);
        let builder = match (context.native().toolchain(), program.linked()) {
            (Toolchain::Host(wrap), Some(linked)) => {
                return Ok((wrap(program, linked.host), CodeOrigin::HostCompiler));
            }
            (Toolchain::Host(_), None) => return Err(offer.no_function()),
            (Toolchain::Driver(builder), _) => builder,
        };
        let order = Order { device: device.hal(), name: program.info.short_name(), ir };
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
