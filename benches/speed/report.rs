//! Prints each figure as it is measured, and keeps them for JSON.

use std::fmt::Display;

use serde_json::{Value, json};
use sycl::Device;

use crate::Result;
use crate::measure::Medians;

/// What one sample does.
#[derive(Clone, Copy)]
pub enum Unit {
    /// So many operations, each of which is timed.
    Microseconds(usize),
    /// One long operation.
    Milliseconds,
    /// It moves so many, at a speed.
    Bytes(usize),
}

impl Unit {
    pub fn times(self, runs: usize) -> Self {
        match self {
            Self::Microseconds(count) => Self::Microseconds(count * runs),
            Self::Milliseconds => Self::Microseconds(runs),
            Self::Bytes(bytes) => Self::Bytes(bytes * runs),
        }
    }
}

#[derive(Default)]
pub struct Report {
    /// A figure is measured if its device's backend, its title and its baseline have all words of one.
    pub filters: Vec<Vec<String>>,
    rows: Vec<Value>,
    heading: String,
    /// The titles of the figures that could not be measured.
    failures: Vec<String>,
}

impl Report {
    pub fn wants(&self, device: &Device, title: &str, baseline: &str) -> bool {
        self.wants_on(device.backend().short_name(), title, baseline)
    }

    pub fn wants_on(&self, backend: &str, title: &str, baseline: &str) -> bool {
        let text = format!("{backend} {title} {baseline}").to_lowercase();
        self.filters.is_empty()
            || self.filters.iter().any(|words| words.iter().all(|word| text.contains(word)))
    }

    pub fn add(
        &mut self,
        device: &Device,
        title: &str,
        baseline: &str,
        unit: Unit,
        medians: Medians,
    ) {
        let (backend, units) = (device.backend().short_name(), device.max_compute_units());
        let heading = format!("{} ({backend}, {units} compute units)", device.name());
        if heading != self.heading {
            println!("\n{heading}\n{:>54}{:>17}   time", "sycl", "baseline");
            self.heading = heading;
        }
        let (name, [ours, theirs]) = match (unit, [medians.ours, medians.baseline]) {
            (Unit::Microseconds(count), both) => {
                ("µs", both.map(|seconds| seconds * 1e6 / count as f64))
            }
            (Unit::Milliseconds, both) => ("ms", both.map(|seconds| seconds * 1e3)),
            (Unit::Bytes(bytes), both) => {
                ("GB/s", both.map(|seconds| bytes as f64 / seconds / 1e9))
            }
        };
        let ratio = medians.ours / medians.baseline;
        println!(
            "  {title:<37}{ours:>10.2} {name:<4}  {theirs:>10.2} {name:<4} {ratio:>6.3}× {baseline}"
        );
        self.rows.push(json!({
            "device": device.name(), "backend": backend, "compute_units": units, "work": title, "baseline": baseline,
            "unit": name, "sycl": ours, "theirs": theirs, "time_ratio": ratio,
        }));
    }

    /// Prints why a figure is missing, and lets the run go on.
    pub fn fail(&mut self, title: &str, why: &dyn Display) {
        println!("  {title} FAILED: {why}");
        self.failures.push(title.into());
    }

    /// Fails if any figure did.
    pub fn outcome(&self) -> Result {
        match self.failures.is_empty() {
            true => Ok(()),
            false => Err(format!("these failed: {}", self.failures.join(", ")).into()),
        }
    }

    /// An array, with a figure on each line.
    pub fn to_json(&self) -> String {
        format!("[\n{}\n]\n", Vec::from_iter(self.rows.iter().map(Value::to_string)).join(",\n"))
    }
}
