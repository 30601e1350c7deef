//! `sycl inspect`.

use std::collections::HashMap;
use std::io::{Result, Write};

use sycl::{BundleFile, KernelDescription};

/// Text from a bundle file with its control characters escaped, so that the file cannot send
/// commands to the terminal.
fn printable(text: &str) -> String {
    let show = |c: char| if c.is_control() { c.escape_default().collect() } else { c.to_string() };
    text.chars().map(show).collect()
}

fn properties(kernel: &KernelDescription) -> Vec<String> {
    let aspects = Vec::from_iter(kernel.device_has()).join(", ");
    let extents = |all: &[usize]| Vec::from_iter(all.iter().map(usize::to_string)).join(", ");
    let properties = [
        (!aspects.is_empty()).then(|| format!("device_has({aspects})")),
        kernel.reqd_work_group_size().map(|it| format!("reqd_work_group_size({})", extents(it))),
        kernel.reqd_sub_group_size().map(|size| format!("reqd_sub_group_size({size})")),
    ];
    properties.into_iter().flatten().collect()
}

pub fn list(out: &mut impl Write, bundle: &BundleFile) -> Result<()> {
    let mut images: HashMap<_, Vec<_>> = HashMap::new();
    for image in bundle.images() {
        let line = format!("{}, {} bytes", image.target_name(), image.bytes().len());
        images.entry(image.kernel().symbol()).or_default().push(line);
    }
    for kernel in bundle.kernels() {
        writeln!(out, "{}", printable(kernel.instance()))?;
        let mut line = |key: &str, value: &str| writeln!(out, "    {key:<10} {}", printable(value));
        line("symbol", kernel.symbol())?;
        line("source", &format!("{}:{}:{}", kernel.file(), kernel.line(), kernel.column()))?;
        if let Some(dimensions) = kernel.dimensions() {
            let item = if kernel.has_groups() { "NdItem" } else { "Item" };
            line("item", &format!("{item}<{dimensions}>"))?;
        }
        properties(kernel).iter().try_for_each(|property| line("property", property))?;
        for param in kernel.params() {
            let (name, kind) = (param.name(), param.kind_name());
            let (size, offset) = (param.size(), param.offset());
            line("parameter", &format!("{name}: {kind}, {size} bytes at offset {offset}"))?;
        }
        match images.get(kernel.symbol()) {
            Some(images) => images.iter().try_for_each(|image| line("image", image))?,
            None => line("image", "none: no device of the bundle's targets can run it")?,
        }
    }
    Ok(())
}
