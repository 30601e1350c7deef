//! A backend for any driver that is shaped like CUDA's: streams, events, pointers and modules.
//!
//! A vendor's crate implements [`StreamApi`], and describes its devices.

mod api;
mod context;
mod event;
mod kernel;
mod memory;
mod queue;

pub use api::{Failure, Grid, Status, StreamApi};
pub use context::StreamContext;
