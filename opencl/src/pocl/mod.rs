//! The faults of PoCL's CPU driver that the backend meets, and the ways around them.
//!
//! Each submodule describes one fault. [`PoclFaults`] says which of them a device has, by its
//! driver's version, so that no other driver pays for a workaround.

pub mod linker;
pub mod overlap;
pub mod rematerialisation;

pub const POCL: &str = "Portable Computing Language";

/// Which of PoCL's faults a device has. The default is none, as for any other driver.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct PoclFaults {
    /// Whether kernels with barriers must be built unoptimised. Version 7.1 can miscompile such a kernel
    /// into an endless loop. Versions 3.1 and 5 do not.
    pub misoptimises_barriers: bool,
    /// Whether a launch fails if the program ignores `SIGCHLD`. See [`linker`].
    pub waits_for_a_linker: bool,
    /// Whether two launches of one kernel must not overlap in time. See [`overlap`].
    pub aborts_on_overlap: bool,
    /// Whether the compiler may repeat a load after a barrier. See [`rematerialisation`].
    pub repeats_loads: bool,
}

impl PoclFaults {
    /// The faults of this platform and version. A PoCL whose version cannot be parsed is taken to
    /// have them all.
    pub fn of(platform: &str, driver_version: &str) -> Self {
        let major = driver_version.split('.').next().and_then(|major| major.parse::<u32>().ok());
        let has = |test: fn(u32) -> bool| platform == POCL && major.is_none_or(test);
        Self {
            misoptimises_barriers: has(|major| major > 5),
            waits_for_a_linker: platform == POCL,
            // Version 3.1 does not abort, because it counts each launch twice and so never releases
            // the code too early.
            aborts_on_overlap: has(|major| major < 7) && !driver_version.starts_with("3.1"),
            repeats_loads: has(|major| major == 7),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{POCL, PoclFaults};

    #[test]
    fn each_version_of_pocl_gets_its_own_workarounds_and_no_other_driver_gets_any() {
        let faults =
            ["3.1+debian", "5.0+debian", "7.1", "10.0", ""].map(|it| PoclFaults::of(POCL, it));
        assert_eq!(faults.map(|it| it.misoptimises_barriers), [false, false, true, true, true]);
        assert_eq!(faults.map(|it| it.aborts_on_overlap), [false, true, false, false, true]);
        assert_eq!(faults.map(|it| it.repeats_loads), [false, false, true, false, true]);
        assert_eq!(PoclFaults::of("NVIDIA CUDA", "580.178.04"), PoclFaults::default());
    }
}
