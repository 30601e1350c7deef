//! The images that a program has installed, and which of them serve a kernel on a device.

use std::sync::Mutex;

use sycl_compiler::ir;

use crate::hal::{ImageFormat, lock};
use crate::image::fingerprint;
use crate::{BundleFile, BundleImage, Device, Error, KernelInfo, Target};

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
        if !installed.iter().any(|other| other.has_the_images_of(&self)) {
            installed.push(Box::leak(Box::new(self)));
        }
    }

    fn has_the_images_of(&self, other: &Self) -> bool {
        let identity = |it: BundleImage<'_>| (it.target(), it.fingerprint());
        self.images().map(identity).eq(other.images().map(identity))
            && self.images().zip(other.images()).all(|(a, b)| a.bytes() == b.bytes())
    }
}

fn images() -> impl Iterator<Item = BundleImage<'static>> {
    let files = lock(&INSTALLED).clone();
    files.into_iter().flat_map(BundleFile::images)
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

/// Why a target's images did not serve. The later, the nearer they came.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Miss {
    Hardware,
    Driver,
    Stale,
    Rejected(String),
}

/// One kernel's images, as a device sees them.
pub struct Offer<'a> {
    device: &'a Device,
    info: &'a KernelInfo,
    /// The best first.
    pub fitting: Vec<(Target, &'static [u8])>,
    /// One for each target.
    misses: Vec<(String, Miss)>,
}

impl<'a> Offer<'a> {
    /// `ir` is the kernel as specialised for the device.
    pub fn new(device: &'a Device, info: &'a KernelInfo, ir: &ir::Kernel) -> Self {
        let mut offer = Self { device, info, fitting: Vec::new(), misses: Vec::new() };
        let architecture = device.architecture();
        // All formats that one driver takes are compiled from the same code.
        let mut current = None;
        let mut is_current = |image: BundleImage<'_>, format: ImageFormat| {
            let emit = || fingerprint(ir, format, device.native().has_sub_groups());
            image.fingerprint() == *current.get_or_insert_with(emit)
        };
        for image in images().filter(|image| image.kernel().symbol() == ir.symbol) {
            let miss = match image.target().filter(|it| it.rank(architecture).is_some()) {
                None => Miss::Hardware,
                Some(target) if !device.suits(target) => Miss::Driver,
                Some(target) if !is_current(image, target.format()) => Miss::Stale,
                Some(target) => {
                    offer.fitting.push((target, image.bytes()));
                    continue;
                }
            };
            offer.note(image.target_name(), miss);
        }
        offer.fitting.sort_by_key(|(target, _)| target.rank(architecture));
        offer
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

    /// The error for when no image serves, and there is `no_compiler` either.
    pub fn failure(&self, no_compiler: &Error) -> Error {
        let Self { device, info, misses, .. } = self;
        let architecture = device.architecture();
        let mut why = format!(
            "`{}` ({architecture}) cannot compile it, and no image serves. {}",
            device.name(),
            match (misses.is_empty(), images().next()) {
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
