//! Where a Rust kernel's code comes from: an installed image, the disk cache, or the compiler.

use std::mem;

use sycl_abi::Target;
use sycl_abi::plan::Compiled;
use sycl_compiler::passes::Facts;
use sycl_compiler::{Draft, Launches};

use super::cache::CacheEntry;
use super::installed::{Images, has_images_of};
use super::requirements::{compile_for, draft_for, expect_room, note_fibers};
use super::specialized::{Forms, Request};
use super::table::KernelTable;
use super::tiling::Tiling;
use crate::backend::{
    BuildRequest, Errc, Error, ImageFormat, KernelBuilder, KernelImpl, LaunchPlan, Program, Result,
    Toolchain,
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
    /// rustc compiled it with the rest of the program. If it has barriers, its work-items run on fibers.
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
    pub plan: LaunchPlan,
    pub tiling: Tiling,
}

type Loaded = (Box<dyn KernelImpl>, CodeOrigin);

impl KernelTable {
    /// The kernel's general form for this device and context, which is built the first time.
    #[inline(always)]
    pub fn built(
        &self,
        context: &Context,
        device: &Device,
        program: &'static Program,
    ) -> Result<&Built> {
        self.get(program, || logged(device, program, || build(context, device, program)))
    }

    /// The specialised forms of the kernel, unless every launch takes the general form.
    #[inline]
    pub fn specialized(
        &self,
        context: &Context,
        device: &Device,
        program: &'static Program,
    ) -> Option<&Forms> {
        self.forms(program, || {
            // A program that installs an image does so to compile nothing as it runs.
            let has_image = || {
                let is_image = |built: &Built| matches!(built.origin, CodeOrigin::Image(_));
                has_images_of(program) && self.built(context, device, program).is_ok_and(is_image)
            };
            let can_gain =
                || draft_for(device, program, Launches::OfAnyShape).is_some_and(|it| it.can_gain());
            let toolchain = context.native().toolchain();
            let is_specialized = toolchain.compiler_for(program).is_some()
                && program.linked().is_some()
                && expect_room(device, &program.info, &program.plan).is_ok()
                && (program.info.has_groups()
                    || matches!(toolchain, Toolchain::Host { .. })
                    || can_gain())
                && !has_image();
            let plan = program.plan.for_dialect(&program.info, device.native().target().dialect);
            is_specialized.then(|| Forms::new(plan))
        })
    }
}

/// Runs `build` as every build of a kernel must be run, and reports it.
fn logged(device: &Device, program: &Program, build: impl Fn() -> Result<Built>) -> Result<Built> {
    let name = program.info.short_name();
    let _postponed = PostponedCallbacks::begin();
    let _span = trace::span(format_args!("compile `{name}`"));
    let built = retry_if_out_of_memory(device, || device.keep_signals(&build))?;
    log::debug!(target: "sycl", "built kernel `{name}` for {device:?}: {:?}", built.origin);
    Ok(built)
}

/// Builds the form of a `draft` that assumes these `facts`. A failure costs only speed: the launch then takes the
/// general form, which reports whatever is wrong with the kernel itself.
pub(super) fn build_specialized(
    request: Request<'_>,
    draft: &Draft,
    facts: &Facts,
) -> Option<Built> {
    let Request { context, device, program, .. } = request;
    let compiled = &draft.finish(facts).inspect_err(|why| note_fibers(program, why)).ok()?;
    let (built, name) = (
        logged(device, program, || build_form(context, device, program, compiled)),
        program.info.short_name(),
    );
    built
        .inspect_err(|why| log::warn!(target: "sycl", "cannot specialise kernel `{name}`: {why}"))
        .ok()
}

/// Builds the general form of a kernel's work-groups in C for the host. If that fails, they run on fibers.
fn build_host_groups(
    context: &Context,
    device: &Device,
    program: &'static Program,
) -> Option<Built> {
    context.native().toolchain().compiler_for(program).filter(|_| program.info.has_groups())?;
    let draft = draft_for(device, program, Launches::All)?;
    let compiled = draft
        .finish(&draft.questions.answers(&[]))
        .inspect_err(|why| note_fibers(program, why))
        .ok()?;
    let (built, name) =
        (build_form(context, device, program, &compiled), program.info.short_name());
    built
        .inspect_err(|why| log::warn!(target: "sycl", "kernel `{name}` runs on fibers: {why}"))
        .ok()
}

/// Builds code that no image can stand for.
fn build_form(
    context: &Context,
    device: &Device,
    program: &'static Program,
    compiled: &Compiled,
) -> Result<Built> {
    let (Compiled { code, plan, .. }, toolchain) = (compiled, context.native().toolchain());
    let builder =
        toolchain.compiler_for(program).expect("only a kernel with a compiler has drafts");
    let request = BuildRequest { device: device.hal(), info: &program.info, plan };
    device.check_compiler()?;
    // SAFETY: the code is our compiler's.
    let (mut kernel, origin) = unsafe { reuse_or_compile(builder, request, code)? };
    if let (Toolchain::Host { wrap, .. }, Some(linked)) = (toolchain, program.linked()) {
        kernel = wrap(program, linked.host, Some(&*kernel));
    }
    Ok(Built { tiling: Tiling::new(device, program, plan, &*kernel), kernel, origin, plan: *plan })
}

/// Fails as [`build`] would, as far as that can be told without giving the driver any code.
pub(crate) fn check(device: &Device, program: &Program) -> Result<()> {
    let compiled = compile_for(device, program, device.native().target().dialect)?;
    let images = Images::of(device, program, &compiled);
    if images.fitting.is_empty() { images.expect_a_compiler() } else { Ok(()) }
}

#[cold]
fn build(context: &Context, device: &Device, program: &'static Program) -> Result<Built> {
    let compiled @ Compiled { code, plan, .. } =
        &compile_for(device, program, device.native().target().dialect)?;
    let mut images = Images::of(device, program, compiled);
    let built = |(kernel, origin): Loaded, plan: LaunchPlan| Built {
        tiling: Tiling::new(device, program, &plan, &*kernel),
        kernel,
        origin,
        plan,
    };
    let builder = match (context.native().toolchain(), program.linked()) {
        (Toolchain::Host { wrap, .. }, Some(linked)) => {
            let on_fibers =
                || built((wrap(program, linked.host, None), CodeOrigin::HostCompiler), *plan);
            return Ok(build_host_groups(context, device, program).unwrap_or_else(on_fibers));
        }
        (Toolchain::Host { .. }, None) => return Err(images.no_function()),
        (Toolchain::Driver(builder), _) => builder,
    };
    // An image is in another dialect than this code may be, and always has the launch's own groups.
    let of_images = &LaunchPlan { loops_over_groups: false, range_group_size: None, ..*plan };
    let request = BuildRequest { device: device.hal(), info: &program.info, plan: of_images };
    for (target, image) in mem::take(&mut images.fitting) {
        // SAFETY: whoever installed the image vouched for it, and it is of this very code.
        let loaded = unsafe {
            match target.format() {
                ImageFormat::Spirv => reuse_or_compile(builder, request, image).map(|it| it.0),
                // NVIDIA's driver has a cache of its own for PTX.
                _ => builder.load_binary(request, image),
            }
        };
        match loaded {
            Ok(kernel) => return Ok(built((kernel, CodeOrigin::Image(target)), *of_images)),
            Err(why) => images.note_rejection(target, &why),
        }
    }
    images.expect_a_compiler()?;
    // SAFETY: the code is our compiler's.
    let loaded = unsafe { reuse_or_compile(builder, BuildRequest { plan, ..request }, code) };
    Ok(built(loaded.map_err(|error| with_hints(error, compiled))?, *plan))
}

/// # Safety
/// As for [`KernelBuilder::compile`].
unsafe fn reuse_or_compile(
    builder: &dyn KernelBuilder,
    request: BuildRequest<'_>,
    code: &[u8],
) -> Result<Loaded> {
    let settings = builder.settings(request)?;
    let entry = CacheEntry::of(request, code, &settings);
    if let Some(binary) = entry.as_ref().and_then(CacheEntry::read)
        // SAFETY: the entry is whole, only this user can have written it, and its key is this code's.
        && let Ok(kernel) = unsafe { builder.load_binary(request, &binary) }
    {
        return Ok((kernel, CodeOrigin::Cache));
    }
    // SAFETY: the caller's promise.
    let kernel = unsafe { builder.compile(request, code, &settings.options)? };
    if let Some(entry) = entry {
        entry.write(|| kernel.binary());
    }
    Ok((kernel, CodeOrigin::OnlineCompiler))
}

/// Says whose code a compiler's log may refer to, and how to see all of it.
fn with_hints(error: Error, compiled: &Compiled) -> Error {
    match error.code() {
        Errc::Build => {
            let note = compiled.foreign_note();
            Error::new(
                Errc::Build,
                format!("{error}{note}\nSet SYCL_DUMP to a folder to see the code."),
            )
        }
        _ => error,
    }
}
