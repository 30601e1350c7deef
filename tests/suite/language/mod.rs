//! A kernel gives on every device what its function gives on the host.

pub mod casts;
pub mod control;
pub mod digest;
pub mod floats;
pub mod functions;
pub mod halves;
pub mod integers;
pub mod iterators;
pub mod names;
pub mod options;
pub mod oracle;
pub mod slices;
