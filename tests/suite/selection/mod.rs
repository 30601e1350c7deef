//! Choosing devices, and telling them apart. The `sycl` command's tests cover the selector's grammar.

pub mod choice;
pub mod identity;
pub mod selector;
