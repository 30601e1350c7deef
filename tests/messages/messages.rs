//! Each program in `refused/` fails to compile, with the messages in the file beside it.
//! `TRYBUILD=overwrite` writes those anew.

#[test]
fn what_a_kernel_cannot_do_is_said_at_its_line_with_a_cure() {
    trybuild::TestCases::new().compile_fail("refused/*.rs");
}
