//! A backend for any driver that is shaped like CUDA's: streams, events, pointers and modules.
//!
//! A vendor's crate implements [`StreamApi`], and describes its devices.

mod api;
mod context;
mod event;
mod graph;
pub mod import;
mod kernel;
mod memory;
mod module;
mod queue;
mod staging;

pub use api::{
    Attribute, CAPTURE_CURE, Grid, LEGACY_STREAM, NULL_STREAM, PER_THREAD_STREAM, StreamApi,
};
pub use context::StreamContext;
