//! The devices of this machine and the backends that have none, for `sycl ls` and `sycl check`.

use std::io::{self, Write};

use sycl::{Backend, Device, Error};

pub struct Inventory {
    pub devices: Vec<Device>,
    pub absent: Vec<(Backend, Error)>,
    pub selector: Option<&'static str>,
}

impl Inventory {
    /// Finds the devices. It fails if `ONEAPI_DEVICE_SELECTOR` is malformed or selects nothing.
    pub fn take() -> sycl::Result<Self> {
        let absence = |backend| Some((backend, sycl::platforms_of(backend).err()?));
        Ok(Self {
            devices: sycl::devices()?,
            absent: sycl::backends().into_iter().filter_map(absence).collect(),
            selector: sycl::__listing::selector_in_force()?,
        })
    }

    /// Says that a selector is in force, if one is. The note goes to standard error, so that a
    /// script still reads one device from each line of the output.
    pub fn mention_the_selector(&self) -> io::Result<()> {
        let Some(selector) = self.selector.map(str::escape_debug) else { return Ok(()) };
        let advice = "Unset it to see every device.";
        writeln!(io::stderr(), "sycl: ONEAPI_DEVICE_SELECTOR=`{selector}` is in force. {advice}")
    }
}
