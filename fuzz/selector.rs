//! Any text is refused with a printable error, or is a selector that means the same in capitals.

#![no_main]

#[expect(dead_code)]
#[path = "../src/selector.rs"]
mod selector;

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;

use selector::Selector;
use sycl::{Backend, DeviceType, Errc, Error, Result};

fn choices(selector: &Selector) -> Vec<bool> {
    let devices = [(Backend::OpenCl, DeviceType::Cpu), (Backend::ExtOneapiCuda, DeviceType::Gpu)];
    let choice = |(backend, device_type), index| {
        let is_selected = selector.selects(backend, device_type, index);
        assert!(!is_selected || selector.may_select(backend), "{selector}");
        is_selected
    };
    (0..3).flat_map(|index| devices.map(|device| choice(device, index))).collect()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    match Selector::parse(OsStr::from_bytes(bytes)) {
        Ok(Some(selector)) => {
            let again = Selector::parse(selector.text().to_ascii_uppercase().as_ref());
            assert_eq!(choices(&again.unwrap().unwrap()), choices(&selector));
        }
        Ok(None) => {}
        Err(error) => assert!(!error.to_string().contains(char::is_control), "{error}"),
    }
});
