//! Tests of the kernel compiler that need no device.
//!
//! `language` and `parallel` hold small kernels, whose IR and generated code must match the files in
//! `expected/`. `passes` runs one pass at a time. To accept a change of output, run this and read the diff:
//!
//! ```sh
//! UPDATE_EXPECT=1 cargo test -p sycl-compiler-tests
//! ```

#[macro_use]
mod output;

mod language;
mod lines;
mod loops;
mod parallel;
mod passes;
