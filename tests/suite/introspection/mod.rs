//! What kernels know of their device, and what programs know of their kernels.

pub mod aspects;
pub mod info;
pub mod properties;

/// The file and the first line of its `contents` that has `text`, as messages give them.
pub fn place_in(file: &str, contents: &str, text: &str) -> String {
    format!("{file}:{}", contents.lines().position(|line| line.contains(text)).unwrap() + 1)
}
