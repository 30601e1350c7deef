//! The images that a program has installed, and which of them serve a kernel on a device.

use std::collections::BTreeMap;
use std::sync::Mutex;

use sycl_abi::Target;
use sycl_abi::plan::Compiled;
use sycl_kernel::KernelId;
use sycl_kernel::program::Code;

use super::bundle_file::{BundleFile, BundleImage, KernelDescription};
use super::requirements::compile_for;
use crate::backend::{Errc, Error, ImageFormat, Program, Result, lock};
use crate::device::Device;

static INSTALLED: Mutex<Vec<&'static BundleFile>> = Mutex::new(Vec::new());

impl BundleFile {
    /// Offers the images to every device, until the process ends.
    ///
    /// A kernel's first launch in a context then takes the best image that was built from the same
    /// code and that the driver accepts, and needs no compiler. Without one it compiles as usual.
    ///
    /// # Safety
    /// The file is as the builder wrote it, so it must come from someone you trust. Its checksum
    /// finds damage, but not a forgery, and its images are code that will run.
    pub unsafe fn install(self) {
        let mut installed = lock(&INSTALLED);
        if !installed.iter().any(|other| other.as_bytes() == self.as_bytes()) {
            installed.push(Box::leak(Box::new(self)));
        }
    }
}

/// The id that each stored kernel was given, by its file's number and its symbol.
static IDS: Mutex<BTreeMap<(usize, &str), Result<KernelId>>> = Mutex::new(BTreeMap::new());

/// A kernel of an installed file, which a process can launch without having its function.
#[derive(Clone, Copy)]
pub struct StoredKernel {
    /// What its file says of it.
    pub description: &'static KernelDescription,
    file: usize,
}

impl StoredKernel {
    /// The kernels of all installed files, starting with the file that was installed last.
    pub fn all() -> impl Iterator<Item = Self> {
        let files = lock(&INSTALLED).clone().into_iter().enumerate().rev();
        files.flat_map(|(file, it)| {
            it.kernels().iter().map(move |description| Self { description, file })
        })
    }

    /// The stored kernel that has this id, or `None` for the id of a linked kernel.
    pub fn of(id: KernelId) -> Option<Self> {
        let key = *lock(&IDS).iter().find(|it| it.1.as_ref().is_ok_and(|it| *it == id))?.0;
        Self::all().find(|it| (it.file, it.description.symbol()) == key)
    }

    /// The id by which it is launched, which is the same at each call.
    pub fn id(self) -> Result<KernelId> {
        let Self { description, file } = self;
        let load = || {
            let all = Self::all().map(|it| it.description);
            let alike = Vec::from_iter(all.filter(|it| description.is_launched_like(it)));
            description.load(file, &alike).map_err(|why| {
                let message = format!("cannot load kernel `{}`: {why}.", description.instance());
                Error::new(Errc::KernelNotSupported, message)
            })
        };
        lock(&IDS).entry((file, description.symbol())).or_insert_with(load).clone()
    }
}

fn images() -> impl Iterator<Item = BundleImage<'static>> {
    let files = lock(&INSTALLED).clone();
    files.into_iter().flat_map(BundleFile::images)
}

/// Whether an image of this kernel is installed, for any device.
pub(super) fn has_images_of(program: &Program) -> bool {
    images().any(|image| image.kernel().symbol() == program.info.symbol())
}

impl Device {
    /// Whether an installed image, of any kernel, is for such a device.
    #[doc(hidden)]
    pub fn has_images(&self) -> bool {
        images().filter_map(|image| image.target()).any(|target| self.suits(target))
    }

    fn suits(&self, target: Target) -> bool {
        target.rank(self.architecture()).is_some() && self.native().takes(target.format())
    }
}

/// Why an image cannot be used. The later the variant, the nearer the image came to being usable.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    Hardware,
    Driver,
    Stale,
    Unsuited(String),
    Rejected(String),
}

/// One kernel's images, as a device sees them.
pub(super) struct Images<'a> {
    device: &'a Device,
    program: &'a Program,
    /// The images that may run in place of the kernel's code, with the best first.
    pub fitting: Vec<(Target, &'static [u8])>,
    /// For each other target, the reason of the image that came nearest.
    misses: Vec<(String, Miss)>,
}

impl<'a> Images<'a> {
    /// Sorts the installed images of `program` into those that fit `device` and those that miss.
    /// `compiled` is the kernel in the device's own dialect.
    pub fn of(device: &'a Device, program: &'a Program, compiled: &Compiled) -> Self {
        let mut found = Self { device, program, fitting: Vec::new(), misses: Vec::new() };
        let (architecture, symbol) = (device.architecture(), program.info.symbol());
        // The fingerprint of the kernel's current code, computed once. One is enough, since all formats
        // that a driver takes are compiled from one dialect, which may differ from the device's own.
        let mut current = None;
        let mut objection = |image: BundleImage<'_>, format: ImageFormat| match program.code {
            Code::Linked(_) => {
                let fingerprint = || match format.dialect() {
                    own if own == device.native().target().dialect => Some(compiled.fingerprint()),
                    other => compile_for(device, program, other).ok().map(|it| it.fingerprint()),
                };
                (Some(image.fingerprint()) != *current.get_or_insert_with(fingerprint))
                    .then_some(Miss::Stale)
            }
            Code::Stored { .. } => {
                let cases =
                    image.cases().iter().filter(|case| case.variant == program.plan.variant);
                let nearest = cases.map(|case| case.objection(device)).min();
                nearest.map_or(Some(Miss::Stale), |objection| objection.map(Miss::Unsuited))
            }
        };
        let mut files = lock(&INSTALLED).clone();
        if let Code::Stored { file } = program.code {
            let own = files[file].kernels().iter().find(|it| it.symbol() == symbol);
            let is_alike = |other| own.is_some_and(|own| own.is_launched_like(other));
            files.retain(|it| it.kernels().iter().any(is_alike));
            files.reverse();
        }
        let images = files.into_iter().flat_map(BundleFile::images);
        for image in images.filter(|image| image.kernel().symbol() == symbol) {
            let miss = match image.target().filter(|it| it.rank(architecture).is_some()) {
                None => Miss::Hardware,
                Some(target) if !device.suits(target) => Miss::Driver,
                Some(target) => {
                    let Some(miss) = objection(image, target.format()) else {
                        found.fitting.push((target, image.bytes()));
                        continue;
                    };
                    miss
                }
            };
            found.note(image.target_name(), miss);
        }
        found.fitting.sort_by_key(|(target, _)| target.rank(architecture));
        found
    }

    fn note(&mut self, target: String, miss: Miss) {
        match self.misses.iter_mut().find(|(other, _)| *other == target) {
            Some((_, nearest)) if miss > *nearest => *nearest = miss,
            Some(_) => {}
            None => self.misses.push((target, miss)),
        }
    }

    pub fn note_rejection(&mut self, target: Target, why: &Error) {
        self.note(target.to_string(), Miss::Rejected(why.to_string()));
    }

    /// For when no image serves: succeeds if the kernel can be compiled instead.
    pub fn expect_a_compiler(&self) -> Result<()> {
        self.program.linked().ok_or_else(|| self.no_function())?;
        self.device.check_compiler().map_err(|why| self.failure(&why))
    }

    pub fn no_function(&self) -> Error {
        let why = "only a bundle file has it. Link its crate, with `export_kernels!`.";
        self.failure(&Error::new(Errc::KernelNotSupported, why))
    }

    fn failure(&self, no_compiler: &Error) -> Error {
        let Self { device, program: Program { info, .. }, misses, .. } = self;
        let architecture = device.architecture();
        let mut why = format!(
            "`{}` ({architecture}) cannot compile it, and no image serves. {}",
            device.name(),
            match (misses.is_empty(), images().next()) {
                (true, _) if self.program.linked().is_none() => "Its file has none.",
                (true, None) => "None is installed.",
                (true, Some(_)) => "Those that are installed are of other kernels.",
                (false, _) => "The targets on offer:",
            }
        );
        for (target, miss) in misses {
            why += &match miss {
                Miss::Hardware => format!("\n  {target} is for other hardware."),
                Miss::Driver => format!("\n  {target} is for another driver."),
                Miss::Stale => format!(
                    "\n  {target} is stale: it was built from other code, or for other features."
                ),
                Miss::Unsuited(why) => format!("\n  {target} {why}."),
                Miss::Rejected(why) => format!("\n  {target} was rejected: {why}"),
            };
        }
        let own = architecture.to_string().parse().into_iter();
        why += &match own.chain([Target::SPIR64]).find(|&target| device.suits(target)) {
            Some(target) => format!(
                "\nInstall a bundle that has `{}` built for {target}, or put this right",
                info.instance()
            ),
            None => "\nIts driver takes no image, so put this right".into(),
        };
        let why = format_args!("{why}: {no_compiler}");
        Error::cannot_launch(device.backend(), info.short_name(), no_compiler.code(), why)
    }
}
