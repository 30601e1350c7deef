//! `sycl ls`.

use std::io::{Result, Write};

use serde_json::json;
use sycl::__listing::{index_of, label};
use sycl::Device;

use crate::inventory::Inventory;

fn aspect_names(device: &Device) -> Vec<String> {
    device.aspects().iter().map(ToString::to_string).collect()
}

/// The device's UUID, in the usual groups of 8, 4, 4, 4 and 12 digits.
fn uuid(device: &Device) -> Option<String> {
    let digits = format!("{:032x}", u128::from_be_bytes(device.uuid()?));
    Some([0..8, 8..12, 12..16, 16..20, 20..32].map(|group| &digits[group]).join("-"))
}

fn mebibytes(bytes: u64) -> String {
    format!("{} MiB", bytes >> 20)
}

pub fn text(out: &mut impl Write, inventory: Inventory, verbose: bool) -> Result<()> {
    inventory.mention_the_selector()?;
    let Inventory { devices, absent, .. } = inventory;
    let default = verbose.then(sycl::default_device).and_then(sycl::Result::ok);
    for device in &devices {
        writeln!(
            out,
            "[{}:{}][{}] {}, {} {} [{}]",
            device.backend().short_name(),
            device.device_type(),
            label(device),
            device.platform().name(),
            device.name(),
            device.version(),
            device.driver_version()
        )?;
        if verbose {
            let kernels = match device.check_compiler() {
                Ok(()) if default.as_ref() == Some(device) => "yes (the default device)".into(),
                Ok(()) => "yes".into(),
                Err(error) => format!("no: {error}"),
            };
            let or_unknown = |told: Option<String>| told.unwrap_or_else(|| "unknown".into());
            for (key, value) in [
                ("backend", device.backend().to_string()),
                ("vendor", device.vendor().into()),
                ("architecture", device.architecture().to_string()),
                ("uuid", or_unknown(uuid(device))),
                ("pci address", or_unknown(device.pci_address().map(Into::into))),
                ("compute units", device.max_compute_units().to_string()),
                ("memory", mebibytes(device.global_mem_size())),
                ("free memory", or_unknown(device.free_memory().map(mebibytes))),
                ("aspects", aspect_names(device).join(" ")),
                ("runs kernels", kernels),
            ] {
                writeln!(out, "    {key:<14} {value}")?;
            }
            if let Some(how) = device.__work_groups() {
                writeln!(out, "    {:<14} {how}", "work-groups")?;
            }
        }
    }
    for (backend, error) in absent.iter().filter(|_| verbose) {
        writeln!(out, "[{}] absent\n    {error}", backend.short_name())?;
    }
    Ok(())
}

pub fn json(out: &mut impl Write, inventory: Inventory) -> Result<()> {
    let Inventory { devices, absent, selector } = inventory;
    let default = sycl::default_device().ok();
    let devices = devices.iter().map(|device| {
        json!({
            "backend": device.backend().to_string(),
            "index": index_of(device),
            "type": device.device_type().to_string(),
            "platform": device.platform().name(),
            "name": device.name(),
            "vendor": device.vendor(),
            "architecture": device.architecture().to_string(),
            "version": device.version(),
            "driver_version": device.driver_version(),
            "uuid": uuid(device),
            "pci_address": device.pci_address(),
            "max_compute_units": device.max_compute_units(),
            "global_mem_size": device.global_mem_size(),
            "free_memory": device.free_memory(),
            "aspects": aspect_names(device),
            "default": default.as_ref() == Some(device),
            "kernel_error": device.check_compiler().err().map(|error| error.to_string()),
        })
    });
    let absent = (absent.iter()).map(
        |(backend, error)| json!({ "backend": backend.to_string(), "reason": error.to_string() }),
    );
    let listing = json!({
        "devices": Vec::from_iter(devices),
        "absent": Vec::from_iter(absent),
        "selector": selector,
    });
    writeln!(out, "{listing:#}")
}
