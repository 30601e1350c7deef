//! What Windows and macOS say of the processor and the memory. Untested.

use sysinfo::{Cpu, CpuRefreshKind, MemoryRefreshKind, RefreshKind, System};

fn text(of: fn(&Cpu) -> &str) -> Option<String> {
    let wanted = RefreshKind::nothing().with_cpu(CpuRefreshKind::nothing());
    let system = System::new_with_specifics(wanted);
    Some(of(system.cpus().first()?).trim().to_owned()).filter(|text| !text.is_empty())
}

fn bytes(of: fn(&System) -> u64) -> Option<u64> {
    let wanted = RefreshKind::nothing().with_memory(MemoryRefreshKind::nothing().with_ram());
    Some(of(&System::new_with_specifics(wanted))).filter(|&bytes| bytes > 0)
}

pub fn processor() -> Option<String> {
    text(Cpu::brand)
}

pub fn vendor() -> Option<String> {
    text(Cpu::vendor_id)
}

pub fn total_memory() -> Option<u64> {
    bytes(System::total_memory)
}

pub fn available_memory() -> Option<u64> {
    bytes(System::available_memory)
}
