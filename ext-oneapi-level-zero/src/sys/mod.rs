//! Bindings that `cargo xtask bindings` generates. Unstable, but for the handle types at the root.

#![allow(missing_docs, nonstandard_style, clippy::all, clippy::undocumented_unsafe_blocks)]

pub mod usable_memory;
#[rustfmt::skip]
pub mod ze;
