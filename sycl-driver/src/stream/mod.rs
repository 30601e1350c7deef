//! A backend for any driver that is shaped like CUDA's: streams, events, pointers and modules.
//!
//! A vendor's crate implements [`StreamApi`], and describes its devices.
//!
//! The other files here implement the core's backend traits over that one trait, and keep these
//! rules:
//!
//! - Every object holds an `Arc` of its `NativeContext`, so the context is destroyed last.
//! - Every driver call goes through `NativeContext`, which makes the context current and afterwards
//!   restores the thread's own.
//! - A call that could invalidate a stream capture, such as a wait or an allocation, is made in the
//!   relaxed capture mode.

mod api;
mod context;
mod event;
mod graph;
pub mod import;
mod kernel;
mod lines;
mod memory;
mod module;
mod queue;
mod settings;
mod shared_memory;
mod staging;

pub use api::{
    Attribute, CAPTURE_CURE, Grid, LEGACY_STREAM, NULL_STREAM, PER_THREAD_STREAM, Peer,
    SharedLimits, StreamApi, Timing,
};
pub use context::StreamContext;
