//! What kernels know of their device, and what programs know of their kernels.

pub mod aspects;
pub mod info;
pub mod lines;
pub mod properties;
