//! Whether a device has what a kernel needs.

use std::borrow::Cow;

use sycl_compiler::ir::Kernel;
use sycl_compiler::passes::Profile;
use sycl_compiler::syntax::set_name;

use super::private_memory;
use crate::backend::{Errc, Error, Program, Result};
use crate::device::Device;

/// The kernel's IR as `device` runs it, or why it cannot. No driver is asked to compile anything.
pub(crate) fn accept<'a>(device: &Device, program: &'a Program) -> Result<Cow<'a, Kernel>> {
    let (name, kernel) = (device.name(), program.info.short_name());
    let refuse =
        |why| Error::cannot_launch(device.backend(), kernel, Errc::KernelNotSupported, why);
    if let Some(set) = program.empty_set {
        let why = format!(
            "it assumes indirect calls to {}, which is empty. Put an impl in it with \
             `indirectly_callable` or `indirectly_callable_in`, or drop the property.",
            set_name(set)
        );
        return Err(Error::cannot_launch(device.backend(), kernel, Errc::Invalid, why));
    }
    let profile = Profile { architecture: device.architecture(), has: &|it| device.has(it) };
    let ir = program.for_device(&profile).map_err(|unmet| {
        refuse(format!(
            "{unmet}, which `{name}` lacks. Choose a device that has it, or guard what needs it with \
             `this_device_has`."
        ))
    })?;
    let (most, sizes) = (device.max_work_group_size(), device.sub_group_sizes());
    if let Some(size) = ir.group_size.filter(|&size| size > most) {
        return Err(refuse(format!(
            "its `reqd_work_group_size` has {size} work-items, and `{name}` takes at most {most}. \
             Require fewer, or choose another device."
        )));
    }
    if let Some(size) = ir.sub_group_size.filter(|size| !sizes.contains(size)) {
        return Err(refuse(format!(
            "its `reqd_sub_group_size` is {size}, and `{name}` offers {sizes:?}. Require one of \
             those, or choose another device."
        )));
    }
    if let Some(why) = private_memory::excess(device, &ir) {
        return Err(refuse(why));
    }
    Ok(ir)
}
