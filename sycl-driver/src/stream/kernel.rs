//! A kernel in a loaded module, and its launches.

use std::ffi::c_void;
use std::sync::Arc;

use arrayvec::ArrayVec;
use sycl_core::hal::{
    BackendDevice, BuildRequest, Dispatch, GroupLimits, Handle, KernelImpl, Launch, MAX_WORDS,
    NativeArgument, NativeKernelImpl, Resources,
};
use sycl_core::{Errc, Error, Result};

use super::context::NativeContext;
use super::module::Module;
use super::settings::Settings;
use super::shared_memory::SharedAllowance;
use super::{Attribute, Grid, StreamApi};
use crate::binary::Binary;
use crate::import::Owner;
use crate::launch::{expect_argument_count, grid, group_counts, raw_word};

pub(super) struct Function<A: StreamApi> {
    handle: Handle,
    name: String,
    max_threads_per_block: u32,
    /// The size in bytes of each parameter, or `None` if the driver cannot tell.
    parameter_sizes: Option<Vec<usize>>,
    /// The module's image, for the kernel cache. `None` unless this is a Rust kernel.
    binary: Option<Arc<Binary>>,
    /// The device's warp size. Zero unless this is a Rust kernel.
    warp_size: usize,
    shared: SharedAllowance,
    settings: Settings,
    /// Keeps the function's module loaded.
    _owner: Owner,
    ctx: Arc<NativeContext<A>>,
}

impl<A: StreamApi> KernelImpl for Function<A> {
    fn max_group_size(&self) -> usize {
        self.max_threads_per_block as usize
    }

    fn resources(&self) -> Result<Resources> {
        // SAFETY: the function lives as long as `self`.
        self.ctx.run(format_args!("describe kernel `{}`", self.name), |api| unsafe {
            Ok(Resources {
                group_size_multiple: self.warp_size,
                private_bytes: api.attribute(self.handle, Attribute::PrivateBytes)?.into(),
                local_bytes: api.attribute(self.handle, Attribute::StaticSharedBytes)?.into(),
                registers: Some(api.attribute(self.handle, Attribute::Registers)?),
            })
        })
    }

    fn export(&self) -> Handle {
        if !A::TUNING_ATTRIBUTES.is_empty() {
            self.settings.export(self.handle);
        }
        self.handle
    }

    fn binary(&self) -> Option<Vec<u8>> {
        Some(self.binary.as_ref()?.bytes().to_vec())
    }
}

impl<A: StreamApi> NativeKernelImpl for Function<A> {
    fn handle(&self) -> Handle {
        self.handle
    }

    fn name(&self) -> &str {
        &self.name
    }

    fn group_limits(&self, _: &BackendDevice) -> Result<GroupLimits> {
        Ok(GroupLimits { max_size: self.max_group_size(), required: None })
    }
}

impl<A: StreamApi> Function<A> {
    /// # Safety
    /// `handle` is a function of this context, which lives as `owner` says.
    pub unsafe fn new(
        ctx: &Arc<NativeContext<A>>,
        handle: Handle,
        name: String,
        owner: Owner,
    ) -> Result<Self> {
        // SAFETY: the caller's promise.
        let (max_threads_per_block, parameter_sizes) =
            ctx.run(format_args!("load kernel `{name}`"), |api| unsafe {
                let most = api.attribute(handle, Attribute::MaxThreadsPerBlock)?;
                Ok((most.max(1), api.parameter_sizes(handle)))
            })?;
        let ctx = ctx.clone();
        Ok(Self {
            handle,
            name,
            max_threads_per_block,
            parameter_sizes,
            binary: None,
            warp_size: 0,
            shared: SharedAllowance::default(),
            settings: Settings::default(),
            _owner: owner,
            ctx,
        })
    }

    /// The Rust kernel in a module that was made for `request`.
    pub fn for_rust(
        module: &Arc<Module<A>>,
        request: BuildRequest<'_>,
    ) -> Result<Box<dyn KernelImpl>> {
        Ok(Box::new(Self {
            binary: module.binary.clone(),
            warp_size: request.device.info.sub_group_sizes.first().copied().unwrap_or(0),
            settings: module.ctx.exported_functions.settings_for(request.info.symbol()),
            ..module.function(&request.symbol(), request.name().into())?
        }))
    }

    /// Launches a Rust kernel, whose arguments the core has checked.
    ///
    /// # Safety
    /// As for `QueueImpl::enqueue`, on a live stream of this kernel's context.
    #[inline]
    pub unsafe fn launch(&self, stream: Handle, launch: &Launch<'_>) -> Result<()> {
        let threads = [launch.group_size as u32, 1, 1];
        let blocks = match launch.exact_rows {
            Some(rows) => [(launch.groups / rows as usize) as u32, rows, 1],
            None => grid(A::BACKEND, &self.name, launch.groups, A::max_blocks(threads))?,
        };
        let grid = Grid { blocks, threads, shared_bytes: launch.local_bytes as u32 };
        self.allow_shared_bytes(grid.shared_bytes)?;
        if let Some(exported) = self.settings.exported() {
            self.follow_attributes(exported, grid.shared_bytes)?;
        }
        // SAFETY: the caller's promise. The driver only reads the arguments.
        self.ctx.submit(format_args!("launch kernel `{}`", self.name), |api| unsafe {
            api.launch_packed(stream, self.handle, grid, launch.words).unwrap_or_else(|| {
                // The vector is filled in place, since `collect` would return it by copying its whole capacity.
                let mut arguments = ArrayVec::<*mut c_void, MAX_WORDS>::new();
                arguments.extend(launch.words.iter().map(|word| raw_word(word).1.cast_mut()));
                api.launch(stream, self.handle, grid, &mut arguments)
            })
        })
    }

    /// Launches a native kernel, after checking its arguments and its range against the driver's
    /// limits.
    ///
    /// # Safety
    /// As for `launch`.
    pub unsafe fn dispatch(&self, stream: Handle, dispatch: &Dispatch<'_>) -> Result<()> {
        let (mut shared_bytes, mut sizes, mut arguments) = (0, Vec::new(), Vec::new());
        for argument in dispatch.arguments {
            let (size, address) = argument.as_raw();
            if let NativeArgument::Local(_) = argument {
                shared_bytes += size as u32;
            } else {
                sizes.push(size);
                arguments.push(address.cast_mut());
            }
        }
        self.expect_sizes(&sizes)?;
        let most = self.max_threads_per_block as usize;
        if dispatch.group_size.iter().product::<usize>() > most {
            let why =
                format!("its work-groups are too large. Use at most {most} work-items in each.");
            return Err(Error::cannot_launch(A::BACKEND, &self.name, Errc::NdRange, why));
        }
        let threads = dispatch.group_size.map(|extent| extent as u32);
        let blocks = group_counts(A::BACKEND, &self.name, dispatch.groups, A::max_blocks(threads))?;
        self.allow_shared_bytes(shared_bytes)?;
        // SAFETY: the caller's promise. The driver only reads the arguments.
        self.ctx.submit(format_args!("launch kernel `{}`", self.name), |api| unsafe {
            api.launch(stream, self.handle, Grid { blocks, threads, shared_bytes }, &mut arguments)
        })
    }

    /// Prepares a launch with so much dynamic shared memory, now that the application may have set
    /// attributes on the `exported` form of this kernel.
    #[cold]
    fn follow_attributes(&self, exported: Handle, shared_bytes: u32) -> Result<()> {
        let action = format_args!("apply the attributes that were set on kernel `{}`", self.name);
        // SAFETY: the core keeps all of a kernel's forms for as long as their context.
        self.ctx.run(action, |api| unsafe {
            match exported == self.handle {
                true => SharedAllowance::restore(&self.ctx, exported, shared_bytes),
                false => self.settings.copy(api, exported, self.handle),
            }
        })
    }

    #[inline]
    fn allow_shared_bytes(&self, bytes: u32) -> Result<()> {
        // SAFETY: the function lives as long as `self`.
        unsafe { self.shared.ensure(&self.ctx, (self.handle, &self.name), bytes) }
    }

    /// Checks the sizes of the `given` arguments against the parameters' sizes, if the driver reports them.
    fn expect_sizes(&self, given: &[usize]) -> Result<()> {
        let Some(sizes) = &self.parameter_sizes else { return Ok(()) };
        expect_argument_count(A::BACKEND, &self.name, sizes.len(), given.len())?;
        match (1..).zip(sizes.iter().zip(given)).find(|(_, (size, given))| size != given) {
            None => Ok(()),
            Some((number, (size, given))) => {
                let why = format!(
                    "parameter {number} has {size} bytes, but is given {given}. Give a literal its \
                     type, as in `2.0_f32`."
                );
                Err(Error::cannot_launch(A::BACKEND, &self.name, Errc::KernelArgument, why))
            }
        }
    }
}
