//! A trait and an impl in a set, for kernels of another crate.

#![allow(missing_docs)]
#![forbid(unsafe_code)]

use sycl_core::device;

#[device]
pub trait Body {
    fn volume(&self) -> i32;
}

#[device]
pub struct Ball {
    pub radius: i32,
}

#[device(indirectly_callable)]
impl Body for Ball {
    fn volume(&self) -> i32 {
        4 * self.radius.pow(3)
    }
}
