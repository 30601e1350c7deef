//! `sycl check`, which tests each device's driver with a few handle conversions and kernels.
//!
//! Each check gets a new queue, and compares the device's result with the host's. A failed check
//! does not stop the others, and one that does not apply to a device is not shown as passed.

mod handles;
mod kernels;

use std::error::Error;
use std::io::{self, Write};

use sycl::__listing::label;
use sycl::Queue;

use crate::inventory::Inventory;

enum Verdict {
    Passed,
    /// The device has nothing of this kind to check.
    NotApplicable,
}

type Outcome = Result<Verdict, Box<dyn Error>>;

type Check = fn(&Queue) -> Outcome;

const CHECKS: [(&str, Check); 6] = [
    ("handles", handles::round_trip),
    ("memory", kernels::copy_and_fill),
    ("kernels", kernels::single_precision),
    ("fp64", kernels::double_precision),
    ("groups", kernels::work_groups),
    ("faults", kernels::fault_and_recovery),
];

fn expect(holds: bool, otherwise: &str) -> Outcome {
    if holds { Ok(Verdict::Passed) } else { Err(otherwise.into()) }
}

/// Prints a row for each device as it is checked, and returns whether nothing failed.
pub fn run(out: &mut impl Write, inventory: Inventory) -> io::Result<bool> {
    inventory.mention_the_selector()?;
    let Inventory { devices, absent, .. } = inventory;
    let titles: String = CHECKS.iter().map(|(title, _)| format!("{title:<9}")).collect();
    writeln!(out, "{:<14}{titles}name", "device")?;
    let mut failures = Vec::new();
    for device in &devices {
        let label = label(device);
        write!(out, "{label:<14}")?;
        for (title, check) in CHECKS {
            let cell = match Queue::new(device).map_err(Into::into).and_then(|queue| check(&queue))
            {
                Ok(Verdict::Passed) => "ok",
                Ok(Verdict::NotApplicable) => "n/a",
                Err(error) => {
                    failures.push(format!("{label} {title}: {error}"));
                    "FAILED"
                }
            };
            write!(out, "{cell:<9}")?;
            out.flush()?;
        }
        writeln!(out, "{}", device.name())?;
    }
    for (_, why) in &absent {
        writeln!(out, "\nnot checked: {why}")?;
    }
    for failure in &failures {
        writeln!(out, "\nFAILED {failure}")?;
    }
    let plural = if devices.len() == 1 { "" } else { "s" };
    writeln!(out, "\n{} device{plural} checked, {} failed checks", devices.len(), failures.len())?;
    Ok(failures.is_empty())
}
