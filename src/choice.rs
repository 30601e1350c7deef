//! Chooses one of the devices.

use std::cmp::Ordering;
use std::fmt::Display;

use crate::discovery::{devices, label};
use crate::selector::Selector;
use crate::{Aspect, Device, DeviceType, Errc, Error, KernelId, Result};

/// A GPU if one can run kernels, or else an OpenCL CPU, or else the native CPU.
///
/// A device can run kernels if it has a compiler, or if images for it are installed. Only [`devices`] are
/// considered, so `ONEAPI_DEVICE_SELECTOR` applies.
pub fn default_device() -> Result<Device> {
    default_device_with(&[], &[])
}

/// As [`default_device`], among the devices that pass [`Device::check_kernel`]. If none does, the
/// error gives each one's reason.
pub fn default_device_for(kernel: KernelId) -> Result<Device> {
    let (mut passed_over, mut code) = (PassedOver::default(), Errc::KernelNotSupported);
    for device in by_preference()? {
        let Err(why) = device.check_kernel(kernel) else { return Ok(device) };
        code = if why.code() == Errc::Build { Errc::Build } else { code };
        passed_over.add(&device, why);
    }
    Err(passed_over.error(code, format_args!("can run kernel `{}`", kernel.info().instance())))
}

/// As [`default_device`], among the devices that have every `required` aspect and no `denied` one.
/// If there is none, the error gives each device's reason.
///
/// ```
/// use sycl::Aspect;
///
/// let device = sycl::default_device_with(&[Aspect::Fp64], &[Aspect::Emulated])?;
/// assert!(device.has(Aspect::Fp64));
/// # Ok::<(), sycl::Error>(())
/// ```
pub fn default_device_with(required: &[Aspect], denied: &[Aspect]) -> Result<Device> {
    let mut passed_over = PassedOver::default();
    for device in by_preference()? {
        let lacked = required.iter().filter(|&&aspect| !device.has(aspect));
        let had = denied.iter().filter(|&&aspect| device.has(aspect));
        let lacked = lacked.map(|aspect| format!("lacks {aspect}"));
        let flaws = Vec::from_iter(lacked.chain(had.map(|aspect| format!("has {aspect}"))));
        if !flaws.is_empty() {
            passed_over.add(&device, flaws.join(", "));
        } else if passed_over.runs_kernels(&device) {
            return Ok(device);
        }
    }
    let wish = match (required, denied) {
        ([], []) => "can run kernels",
        _ => "suits the aspects and can run kernels",
    };
    Err(passed_over.error(Errc::Runtime, wish))
}

/// The device with the highest score, among those that can run kernels. A tie goes to the one that
/// [`default_device`] prefers.
///
/// A score is any type of number. A negative one, NaN or `None` rejects the device. If none is
/// left, the error gives each device's reason.
///
/// ```
/// let widest = sycl::default_device_by(|device| Some(device.max_compute_units()))?;
/// println!("{}", widest.name());
/// # Ok::<(), sycl::Error>(())
/// ```
pub fn default_device_by<S>(mut score: impl FnMut(&Device) -> Option<S>) -> Result<Device>
where
    S: PartialOrd + Default + Display,
{
    let (mut passed_over, mut scored) = (PassedOver::default(), Vec::new());
    for device in by_preference()? {
        match score(&device) {
            Some(score) if score >= S::default() => scored.push((score, device)),
            Some(score) => passed_over.add(&device, format_args!("its score is {score}")),
            None => passed_over.add(&device, "it has no score"),
        }
    }
    scored.sort_by(|a, b| b.0.partial_cmp(&a.0).unwrap_or(Ordering::Equal));
    let best = scored.into_iter().find(|(_, device)| passed_over.runs_kernels(device));
    let wish = "has a score of zero or more and can run kernels";
    best.map(|(_, device)| device).ok_or_else(|| passed_over.error(Errc::Runtime, wish))
}

fn by_preference() -> Result<Vec<Device>> {
    let mut devices = devices()?;
    devices.sort_by_key(|device| match device.device_type() {
        DeviceType::Gpu => 0,
        DeviceType::Cpu if device.has(Aspect::Offload) => 1,
        DeviceType::Cpu => 2,
        _ => 3,
    });
    Ok(devices)
}

/// The devices that were not chosen, as lines for the error that give each one's reason.
#[derive(Default)]
struct PassedOver(String);

impl PassedOver {
    fn add(&mut self, device: &Device, why: impl Display) {
        self.0 += &format!("\n[{}] {}: {why}", label(device), device.name());
    }

    /// Whether the device can run kernels. If it cannot, it is added to the list with the reason.
    fn runs_kernels(&mut self, device: &Device) -> bool {
        device.has_images() || device.check_compiler().map_err(|why| self.add(device, why)).is_ok()
    }

    fn error(&self, code: Errc, wish: impl Display) -> Error {
        let selector = Selector::in_force().ok().flatten();
        let among = selector.map(|selector| format!(" that {selector} selects"));
        Error::new(code, format!("no device{} {wish}.{}", among.unwrap_or_default(), self.0))
    }
}
