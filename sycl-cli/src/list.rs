//! `sycl ls`.

use std::io::{Result, Write};

use serde_json::json;
use sycl::Device;

use crate::inventory::{Inventory, label};

fn aspect_names(device: &Device) -> Vec<String> {
    device.aspects().iter().map(ToString::to_string).collect()
}

pub fn text(out: &mut impl Write, verbose: bool) -> Result<()> {
    let Inventory { devices, absent } = Inventory::take();
    let default = verbose.then(sycl::default_device).and_then(sycl::Result::ok);
    for (index, device) in &devices {
        writeln!(
            out,
            "[{}:{}][{}] {}, {} {} [{}]",
            device.backend().short_name(),
            device.device_type(),
            label(*index, device),
            device.platform().name(),
            device.name(),
            device.version(),
            device.driver_version()
        )?;
        if verbose {
            let kernels = match device.check_kernels() {
                Ok(()) if default.as_ref() == Some(device) => "yes (the default device)".into(),
                Ok(()) => "yes".into(),
                Err(error) => format!("no: {error}"),
            };
            for (key, value) in [
                ("backend", device.backend().to_string()),
                ("vendor", device.vendor().into()),
                ("architecture", device.architecture().to_string()),
                ("compute units", device.max_compute_units().to_string()),
                ("memory", format!("{} MiB", device.global_mem_size() >> 20)),
                ("aspects", aspect_names(device).join(" ")),
                ("runs kernels", kernels),
            ] {
                writeln!(out, "    {key:<14} {value}")?;
            }
        }
    }
    for (backend, error) in absent.iter().filter(|_| verbose) {
        writeln!(out, "[{}] absent\n    {error}", backend.short_name())?;
    }
    Ok(())
}

pub fn json(out: &mut impl Write) -> Result<()> {
    let Inventory { devices, absent } = Inventory::take();
    let default = sycl::default_device().ok();
    let devices = devices.iter().map(|(index, device)| {
        json!({
            "backend": device.backend().to_string(),
            "index": index,
            "type": device.device_type().to_string(),
            "platform": device.platform().name(),
            "name": device.name(),
            "vendor": device.vendor(),
            "architecture": device.architecture().to_string(),
            "version": device.version(),
            "driver_version": device.driver_version(),
            "max_compute_units": device.max_compute_units(),
            "global_mem_size": device.global_mem_size(),
            "aspects": aspect_names(device),
            "default": default.as_ref() == Some(device),
            "kernel_error": device.check_kernels().err().map(|error| error.to_string()),
        })
    });
    let absent = (absent.iter()).map(
        |(backend, error)| json!({ "backend": backend.to_string(), "reason": error.to_string() }),
    );
    let listing = json!({ "devices": Vec::from_iter(devices), "absent": Vec::from_iter(absent) });
    writeln!(out, "{listing:#}")
}
