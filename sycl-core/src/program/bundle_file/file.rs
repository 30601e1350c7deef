//! A bundle file in memory, and its way to and from the disk.

use std::fmt::{self, Display};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sycl_abi::{Architecture, Target};

use super::format::{Contents, HEADER_LEN, ImageRecord};
use super::{Case, KernelDescription, format};
use crate::backend::{Errc, Error, Result};

/// Kernels that were compiled ahead of time, each for a list of targets. Clones share the bytes.
///
/// Opening one checks all of it, and calls no driver.
#[derive(Clone)]
pub struct BundleFile(Arc<Contents>);

/// One kernel's code for one target. A kernel has several if its code depends on the device, or
/// on whether an argument is a view.
#[derive(Clone, Copy)]
pub struct BundleImage<'a> {
    file: &'a BundleFile,
    record: &'a ImageRecord,
}

impl BundleFile {
    /// Opens a copy of `bytes`, such as those of `include_bytes!`.
    ///
    /// A file that is cut short, damaged, too large or of a newer format is [`Errc::Invalid`].
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let contents = format::decode(bytes).map_err(|why| cannot("open the bundle", why))?;
        Ok(Self::new(bytes.to_vec(), contents))
    }

    /// Opens the file at `path`, with the checks of [`from_bytes`](Self::from_bytes).
    pub fn read(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        let opened = read_bytes(path).and_then(|bytes| {
            let contents = format::decode(&bytes)?;
            Ok(Self::new(bytes, contents))
        });
        opened.map_err(|why| cannot(format_args!("open the bundle `{}`", path.display()), why))
    }

    pub(super) fn new(bytes: Vec<u8>, contents: Contents) -> Self {
        Self(Arc::new(Contents { bytes, ..contents }))
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.0.bytes
    }

    /// The whole file.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.bytes.clone()
    }

    /// Writes the file in one step: `path` holds either what it held before, or all of the bundle.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        replace(path, &self.0.bytes).map_err(|why| {
            let action = format_args!("write the bundle `{}`", path.display());
            cannot(action, format_args!("{why}. Name a file in a folder that you can write to."))
        })
    }

    /// Its kernels, in the order in which the builder was given them.
    pub fn kernels(&self) -> &[KernelDescription] {
        &self.0.kernels
    }

    /// The images of all kernels.
    pub fn images(&self) -> impl ExactSizeIterator<Item = BundleImage<'_>> {
        self.0.images.iter().map(|record| BundleImage { file: self, record })
    }

    /// Each target that has an image, once. Those of a later release are left out.
    pub fn targets(&self) -> Vec<Target> {
        let mut seen = std::collections::HashSet::new();
        self.images().filter_map(|image| image.target()).filter(|&it| seen.insert(it)).collect()
    }

    /// The best of its targets for a device of this architecture. If none runs there, the error is
    /// [`Errc::KernelNotSupported`], and lists them.
    pub fn target_for(&self, architecture: Architecture) -> Result<Target> {
        let targets = self.targets();
        Target::choose(targets.iter().copied(), architecture).ok_or_else(|| {
            let offer = Vec::from_iter(targets.iter().map(Target::to_string)).join(", ");
            let message = format!(
                "the bundle has no image for {architecture}. Its targets are: {}. Build it again \
                 with the target {}.",
                if offer.is_empty() { "none" } else { &offer },
                Target::from(architecture)
            );
            Error::new(Errc::KernelNotSupported, message)
        })
    }
}

impl<'a> BundleImage<'a> {
    /// The kernel whose code it is.
    pub fn kernel(&self) -> &'a KernelDescription {
        &self.file.kernels()[self.record.kernel]
    }

    /// What it was compiled for, or `None` for a target from a later release.
    pub fn target(&self) -> Option<Target> {
        self.record.target.as_ref().ok().copied()
    }

    /// The target's name, whether or not this release knows it.
    pub fn target_name(&self) -> String {
        self.record.target.as_ref().map_or_else(String::clone, Target::to_string)
    }

    /// What the target's compiler wrote.
    pub fn bytes(&self) -> &'a [u8] {
        &self.file.0.bytes[self.record.code.clone()]
    }

    /// The fingerprint of the code that the image was compiled from.
    #[doc(hidden)]
    pub fn fingerprint(&self) -> u128 {
        self.record.fingerprint
    }

    pub(crate) fn cases(&self) -> &'a [Case] {
        &self.record.cases
    }
}

impl fmt::Debug for BundleFile {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BundleFile").field("images", &Vec::from_iter(self.images())).finish()
    }
}

impl fmt::Debug for BundleImage<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (kernel, len) = (self.kernel().instance(), self.bytes().len());
        write!(f, "{kernel} for {} ({len} bytes)", self.target_name())
    }
}

pub(super) fn cannot(action: impl Display, why: impl Display) -> Error {
    Error::new(Errc::Invalid, format!("cannot {action}: {why}"))
}

/// Reads the file up to the length that its header declares, and one byte more, so that a file which is
/// too long is noticed.
fn read_bytes(path: &Path) -> Result<Vec<u8>, String> {
    let failed = |why: io::Error| format!("{why}. Check the path.");
    let (file, mut bytes) = (File::open(path).map_err(failed)?, Vec::new());
    (&file).take(HEADER_LEN as u64).read_to_end(&mut bytes).map_err(failed)?;
    let rest = format::declared_len(&bytes)? - HEADER_LEN;
    file.take(rest as u64 + 1).read_to_end(&mut bytes).map_err(failed)?;
    Ok(bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // A rename would replace a link or a device, and not write to it.
    let (old, path) = (fs::metadata(path).ok(), behind_links(path)?);
    let (true, Some(folder)) = (old.as_ref().is_none_or(|old| old.is_file()), path.parent()) else {
        return Err(io::Error::other("it is not a regular file"));
    };
    // `tempfile` would make the file private to its owner. `File::create_new` gives it the usual
    // permissions.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        file.as_file().set_permissions(old.permissions())?;
    }
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_all()?;
    file.persist(&path).map(drop).map_err(|refused| refused.error)
}

/// An absolute path for the file that `path` names, which need not exist.
fn behind_links(path: &Path) -> io::Result<PathBuf> {
    match (fs::canonicalize(path), fs::read_link(path)) {
        (Err(why), Ok(target)) if why.kind() == io::ErrorKind::NotFound => {
            behind_links(&path.with_file_name("").join(target))
        }
        (Err(why), Err(_)) if why.kind() == io::ErrorKind::NotFound => std::path::absolute(path),
        (found, _) => found,
    }
}
