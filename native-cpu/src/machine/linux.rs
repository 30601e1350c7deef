//! What Linux says of the processor and the memory.

use std::fs;

/// The value of a `key: value` line.
fn entry(file: &str, key: &str) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    let mut entries = text.lines().filter_map(|line| line.split_once(':'));
    entries.find(|(name, _)| name.trim() == key).map(|(_, value)| value.trim().to_owned())
}

fn bytes(key: &str) -> Option<u64> {
    let kibibytes: u64 = entry("/proc/meminfo", key)?.trim_end_matches(" kB").parse().ok()?;
    Some(kibibytes * 1024)
}

pub fn processor() -> Option<String> {
    entry("/proc/cpuinfo", "model name")
}

pub fn vendor() -> Option<String> {
    entry("/proc/cpuinfo", "vendor_id")
}

pub fn total_memory() -> Option<u64> {
    bytes("MemTotal")
}

pub fn available_memory() -> Option<u64> {
    bytes("MemAvailable")
}
