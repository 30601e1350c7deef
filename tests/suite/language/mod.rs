//! A kernel gives on every device what its function gives on the host.

pub mod casts;
pub mod control;
pub mod floats;
pub mod integers;
pub mod names;
pub mod oracle;
