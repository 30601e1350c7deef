//! Finds the devices of the enabled backends, as far as the selector allows.

use sycl_core::hal::expect_parent;

use crate::selector::{Devices, Rule, Selector, invalid};
use crate::{Backend, Device, Errc, Error, Platform, Result};

type Discover = fn() -> Result<Vec<Platform>>;

/// The backends of this build, in order of preference: a vendor's own driver comes before its OpenCL.
const ENABLED: &[(Backend, Discover)] = &[
    #[cfg(feature = "cuda")]
    (Backend::ExtOneapiCuda, sycl_ext_oneapi_cuda::platforms),
    #[cfg(feature = "hip")]
    (Backend::ExtOneapiHip, sycl_ext_oneapi_hip::platforms),
    #[cfg(feature = "level-zero")]
    (Backend::ExtOneapiLevelZero, sycl_ext_oneapi_level_zero::platforms),
    #[cfg(feature = "opencl")]
    (Backend::OpenCl, sycl_opencl::platforms),
    (Backend::ExtOneapiNativeCpu, sycl_native_cpu::platforms),
];

/// The backends that this build has, whether or not their drivers are installed.
pub fn backends() -> Vec<Backend> {
    ENABLED.iter().map(|&(backend, _)| backend).collect()
}

/// One backend's part of [`platforms`]. If the backend has no platform, the error says why and what to do.
pub fn platforms_of(backend: Backend) -> Result<Vec<Platform>> {
    selected_platforms(backend, checked_selector()?)
}

/// The platforms of every backend whose driver works. [`platforms_of`] says why a backend is missing.
///
/// If `ONEAPI_DEVICE_SELECTOR` is set, they list only the devices that it selects, and a backend
/// that it leaves out is not loaded. It is an error if the selector is malformed, has an index that
/// is out of range, or selects nothing.
pub fn platforms() -> Result<Vec<Platform>> {
    let selector = checked_selector()?;
    let selected = |backend| selected_platforms(backend, selector).unwrap_or_default();
    let platforms = Vec::from_iter(backends().into_iter().flat_map(selected));
    selector.inspect(|selector| warn_of_idle_terms(selector, &devices_in(&platforms)));
    let Some(selector) = selector.filter(|_| platforms.is_empty()) else { return Ok(platforms) };
    let found = String::from_iter(selector.candidates().map(describe));
    Err(Error::new(Errc::Runtime, format!("{selector} selects no device.{found}")))
}

/// The devices of all [`platforms`], of which there is at least one. The native CPU comes last,
/// unless `ONEAPI_DEVICE_SELECTOR` leaves it out.
pub fn devices() -> Result<Vec<Device>> {
    Ok(devices_in(&platforms()?))
}

/// The text of `ONEAPI_DEVICE_SELECTOR`, if it has a term.
pub fn selector_in_force() -> Result<Option<&'static str>> {
    Ok(Selector::in_force()?.map(Selector::text))
}

/// The device's position among all of its backend's, whatever the selector.
pub fn index_of(device: &Device) -> usize {
    let all = devices_in(&all_platforms(device.backend()).unwrap_or_default());
    all.iter().take_while(|&other| !device.is_part_of(other)).count()
}

/// The device's backend and index as a selector names them, such as `cuda:0`.
pub fn label(device: &Device) -> String {
    format!("{}:{}", device.backend().short_name(), index_of(device))
}

fn devices_in(platforms: &[Platform]) -> Vec<Device> {
    platforms.iter().flat_map(Platform::devices).cloned().collect()
}

/// The backend's platforms, whatever the selector. This loads its driver.
fn all_platforms(backend: Backend) -> Result<Vec<Platform>> {
    match ENABLED.iter().find(|enabled| enabled.0 == backend) {
        Some((_, discover)) => discover(),
        None => {
            let message = "this build does not have the backend. `sycl::backends()` lists those \
                           that it has, and the cargo features of `sycl` choose them.";
            Err(Error::of(backend, Errc::Platform, message))
        }
    }
}

fn selected_platforms(backend: Backend, selector: Option<&Selector>) -> Result<Vec<Platform>> {
    let Some(selector) = selector else { return all_platforms(backend) };
    let mut platforms = Vec::new();
    if selector.may_select(backend) {
        let selects =
            |device: &Device| selector.selects(backend, device.device_type(), index_of(device));
        platforms.extend(all_platforms(backend)?.iter().filter_map(|all| all.listing(selects)));
    }
    if platforms.is_empty() {
        return Err(Error::of(backend, Errc::Platform, format_args!("{selector} leaves it out.")));
    }
    Ok(platforms)
}

fn checked_selector() -> Result<Option<&'static Selector>> {
    expect_parent()?;
    let Some(selector) = Selector::in_force()? else { return Ok(None) };
    selector.rules().iter().try_for_each(|rule| check_index(selector, rule))?;
    Ok(Some(selector))
}

/// Refuses a rule whose index is out of range. If it were ignored, the program would silently run
/// on another term's device.
fn check_index(selector: &Selector, rule: &Rule) -> Result<()> {
    let Devices::Index(index) = rule.devices else { return Ok(()) };
    let backends = Vec::from_iter(selector.candidates().filter(|&backend| rule.covers(backend)));
    let count = |&backend: &Backend| all_platforms(backend).map_or(0, |all| devices_in(&all).len());
    match backends.iter().map(count).max() {
        Some(count) if index < count => Ok(()),
        // The index does not matter if other terms leave the backend out, or if the rule discards
        // from a backend with no devices.
        None => Ok(()),
        Some(0) if rule.discards => Ok(()),
        Some(_) => {
            let name = rule.backend.map_or("*", Backend::short_name);
            let found = String::from_iter(backends.into_iter().map(describe));
            Err(invalid(format_args!("the index in `{name}:{index}` is out of range.{found}")))
        }
    }
}

/// Warns of each backend that the selector names but gets no device from. A missing driver would
/// otherwise send the program to another term's device silently.
fn warn_of_idle_terms(selector: &Selector, selected: &[Device]) {
    let named =
        selector.rules().iter().filter(|rule| !rule.discards).filter_map(|rule| rule.backend);
    for backend in named.filter(|&it| selected.iter().all(|device| device.backend() != it)) {
        log::warn!(target: "sycl", "{selector} names {backend}, and selects no device of it.");
    }
}

/// A line for each of the backend's devices, or one that says why it has none.
fn describe(backend: Backend) -> String {
    let line = |device: &Device| {
        format!("\n[{}] {} ({})", label(device), device.name(), device.device_type())
    };
    match all_platforms(backend) {
        Ok(platforms) => devices_in(&platforms).iter().map(line).collect(),
        Err(why) => format!("\n{why}"),
    }
}
