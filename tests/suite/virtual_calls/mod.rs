//! `&dyn Trait` in kernels.

pub mod buffers;
pub mod made;
pub mod refusals;
pub mod sets;
