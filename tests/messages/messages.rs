//! Each program in `refused/` fails to compile, with the messages in the file beside it.
//! `TRYBUILD=overwrite` writes those anew.

use std::fs;
use std::path::PathBuf;

#[rustversion::attr(not(stable(1.95)), ignore = "the messages are in the words of Rust 1.95")]
#[test]
fn what_a_kernel_cannot_do_is_said_at_its_line_with_a_cure() {
    trybuild::TestCases::new().compile_fail("refused/*.rs");
}

/// rustc quotes its library only where `rust-src` is installed.
#[test]
fn no_message_points_into_the_standard_library() {
    let paths = fs::read_dir("refused").unwrap().map(|file| file.unwrap().path());
    let pointing = paths.filter(|path| fs::read_to_string(path).unwrap().contains("$RUST/"));
    assert_eq!(Vec::from_iter(pointing), Vec::<PathBuf>::new());
}
