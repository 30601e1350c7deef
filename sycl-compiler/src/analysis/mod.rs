//! What the passes know about a kernel. An analysis reads the IR, and changes nothing.

mod uniformity;

pub(crate) use uniformity::{Scope, Uniformity};
