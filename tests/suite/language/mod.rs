//! A kernel gives on every device what its function gives on the host.

pub mod calls;
pub mod casts;
pub mod closures;
pub mod constants;
pub mod control;
pub mod data;
pub mod digest;
pub mod elements;
pub mod floats;
pub mod functions;
pub mod halves;
pub mod integers;
pub mod iterators;
pub mod lifetimes;
pub mod names;
pub mod nesting;
pub mod operators;
pub mod options;
pub mod oracle;
pub mod patterns;
pub mod references;
pub mod refusals;
pub mod slices;
pub mod standard_traits;
pub mod traits;
