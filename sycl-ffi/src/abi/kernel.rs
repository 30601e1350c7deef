//! Where kernels come from: exports, bundle files, and other languages.

use std::ffi::{c_char, c_void};

use sycl::untyped::{Launchable, StoredKernel};
use sycl::{
    Backend, BundleFile, Errc, Error, KernelBundle, KernelDescription, KernelId, KernelSource,
    Queue, Result,
};

use super::arguments::{invalid, list, text};
use super::handle::*;
use super::status::{guarded, sycl_status_t};
use crate::exports::SYCL_EXPORTS;

/// An error lists no more kernels than this.
const MAX_LISTED: usize = 20;

pub(super) fn signature_of(kernel: KernelId) -> String {
    KernelDescription::with_types(kernel).signature()
}

/// The kernel with this name: an exported one, or else one from the installed bundle files. Case is
/// ignored unless some kernel has exactly that name.
fn find(name: &str) -> Result<KernelId> {
    fn named<T: Copy>(kernels: &[(&str, T)], is_it: impl Fn(&str) -> bool) -> Vec<T> {
        kernels.iter().filter(|it| is_it(it.0)).map(|it| it.1).collect()
    }
    let exported = Vec::from_iter(SYCL_EXPORTS.iter().flat_map(|list| list.named()));
    let stored = Vec::from_iter(StoredKernel::all().flat_map(|it| {
        let kernel = it.description;
        let names = [kernel.alias(), Some(kernel.symbol()), Some(kernel.instance())];
        names.into_iter().flatten().map(move |name| (name, it))
    }));
    let ambiguous = |kernels: Vec<String>| {
        let kernels = kernels.join(", ");
        invalid(format_args!("`{name}` names several kernels: {kernels}. Give one of those."))
    };
    let is_the_symbol = |it: &KernelId| it.info().symbol() == name || it.info().instance() == name;
    let mut names = exported.iter().map(|it| it.0).chain(stored.iter().map(|it| it.0));
    let is_exact = names.any(|it| it == name);
    let is_it =
        |other: &str| if is_exact { other == name } else { other.eq_ignore_ascii_case(name) };
    let mut linked = named(&exported, is_it);
    linked.extend(exported.iter().map(|it| it.1).filter(is_the_symbol));
    if let Some(&first) = linked.first() {
        let instances = || linked.iter().map(|it| it.info().instance().into()).collect();
        let is_unique = linked.iter().all(|&it| it == first);
        return if is_unique { Ok(first) } else { Err(ambiguous(instances())) };
    }
    let found = named(&stored, is_it);
    if let Some(first) = found.first() {
        let mut symbols = Vec::from_iter(found.iter().map(|it| it.description.symbol().to_owned()));
        symbols.dedup();
        return if symbols.len() == 1 { first.id() } else { Err(ambiguous(symbols)) };
    }
    let aliases =
        StoredKernel::all().map(|it| it.description.alias().unwrap_or(it.description.symbol()));
    let known = Vec::from_iter(exported.iter().map(|it| it.0).chain(aliases).take(MAX_LISTED));
    Err(invalid(match known.is_empty() {
        false => format!("there is no kernel `{name}`. Choose from {}.", known.join(", ")),
        true => format!(
            "there is no kernel `{name}`, nor any other. Install a bundle file first, or link the library of \
             a crate with `export_kernels!` in place of libsycl_ffi: a static one as a whole archive."
        ),
    }))
}

/// A Rust kernel, by the name under which it is exported, or from the bundle files, of which the last one
/// installed comes first. There it goes by its symbol, its path, or a short name such as `softmax_f32`.
/// Spaces around the name are ignored, and so is its case unless a kernel has exactly that name.
/// If `signature` is not null, the kernel's SYCL_TEXT_SIGNATURE must be the same.
///
/// # Safety
/// The texts end in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_find_kernel(
    name: *const c_char,
    signature: *const c_char,
    result: Option<&mut *mut sycl_kernel_t>,
) -> sycl_status_t {
    create(result, || {
        // SAFETY: the caller's promise.
        let (name, wanted) = unsafe {
            let wanted = || (!signature.is_null()).then(|| text(signature, "signature"));
            (text(name, "name")?.trim(), wanted().transpose()?)
        };
        let kernel = find(name)?;
        let squeezed = |text: &str| String::from_iter(text.split_whitespace());
        match wanted.map(|wanted| (wanted, signature_of(kernel))) {
            Some((wanted, actual)) if squeezed(wanted) != squeezed(&actual) => {
                let message = format!(
                    "kernel `{name}` takes ({actual}), but this program gives ({wanted}). Write its header \
                     again, and compile it again."
                );
                Err(Error::new(Errc::KernelArgument, message))
            }
            _ => Ok(Launchable::Rust(kernel)),
        }
    })
}

/// Offers a bundle file's kernels and images to every device, until the process ends.
///
/// # Safety
/// `path` ends in a zero. The file comes from someone you trust, since its images are code that will run.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_install_file(path: *const c_char) -> sycl_status_t {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        #[cfg(unix)]
        let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(
            super::arguments::c_str(path, "path")?.to_bytes(),
        );
        #[cfg(not(unix))]
        let path = text(path, "path")?;
        BundleFile::read(path).map(|file| file.install())
    })
}

/// As `sycl_install_file`, from a copy of a file's bytes.
///
/// # Safety
/// As for that, and `file` has `bytes` bytes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_install_bytes(file: *const c_void, bytes: usize) -> sycl_status_t {
    // SAFETY: the caller's promise.
    guarded(|| unsafe {
        BundleFile::from_bytes(list(file.cast(), bytes, "file")?).map(|file| file.install())
    })
}

/// Compiles a Rust kernel now, and allocates what its launches need inside a capture.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_queue_prepare(
    queue: Option<&sycl_queue_t>,
    kernel: Option<&sycl_kernel_t>,
) -> sycl_status_t {
    guarded(|| match (get::<Queue>(queue, "queue")?, get(kernel, "kernel")?) {
        (queue, &Launchable::Rust(kernel)) => queue.prepare(kernel),
        (_, Launchable::Native(_)) => Ok(()),
    })
}

/// Compiles CUDA C++, HIP C++ or OpenCL C, whichever the queue's backend takes, for its device and context.
///
/// # Safety
/// The texts end in a zero, there are `option_count` options, and the source is sound to load.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_bundle_from_source(
    queue: Option<&sycl_queue_t>,
    source: *const c_char,
    options: *const *const c_char,
    option_count: usize,
    result: Option<&mut *mut sycl_bundle_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    create(result, || unsafe {
        let (queue, source) = (get::<Queue>(queue, "queue")?, text(source, "source")?);
        let mut source = match queue.backend() {
            Backend::ExtOneapiCuda => KernelSource::cuda(source),
            Backend::ExtOneapiHip => KernelSource::hip(source),
            _ => KernelSource::opencl(source),
        };
        for &option in list(options, option_count, "options")? {
            source = source.option(text(option, "options[]")?);
        }
        KernelBundle::from_source(queue, &source)
    })
}

/// Loads PTX, a cubin, a fatbin, an hsaco, SPIR-V or a driver's own binary, for the queue's device and
/// context.
///
/// # Safety
/// `binary` has `bytes` bytes, as a compiler wrote them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_bundle_from_binary(
    queue: Option<&sycl_queue_t>,
    binary: *const c_void,
    bytes: usize,
    result: Option<&mut *mut sycl_bundle_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    create(result, || unsafe {
        KernelBundle::from_binary(get(queue, "queue")?, list(binary.cast(), bytes, "binary")?)
    })
}

/// The bundle's kernel with this symbol.
///
/// # Safety
/// `name` ends in a zero.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_bundle_get_kernel(
    bundle: Option<&sycl_bundle_t>,
    name: *const c_char,
    result: Option<&mut *mut sycl_kernel_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    let name = || unsafe { text(name, "name") };
    create(result, || {
        get::<KernelBundle>(bundle, "bundle")?.kernel(name()?).map(Launchable::Native)
    })
}
