//! `#[device]` functions that have bodies in CUDA C++, HIP C++ and OpenCL C.

pub mod building;
pub mod running;

use std::env;

use sycl::{Backend, Device};

/// Gives a function one body for all three languages.
macro_rules! in_c {
    ($([$($options:tt)*] $body:literal $function:item)*) => {$(
        #[device(unsafe(cuda = $body, hip = $body, opencl = $body, $($options)*))]
        $function
    )*};
}
use in_c;

/// The option whose bodies the device runs, or "rust".
fn language_of(device: &Device) -> &'static str {
    let is_spirv = env::var("SYCL_OPENCL_LANGUAGE").is_ok_and(|it| it == "spirv");
    match device.backend() {
        Backend::ExtOneapiCuda => "cuda",
        Backend::ExtOneapiHip => "hip",
        Backend::OpenCl if !is_spirv => "opencl",
        _ => "rust",
    }
}
