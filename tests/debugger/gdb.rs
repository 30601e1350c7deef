//! A crate of its own, so that the others can be built without debug information.

use std::env;
use std::process::Command;

use sycl::prelude::*;
use sycl_tests::process::finish;
use sycl_tests::require::is_required;

#[kernel]
fn watched(factor: u32, x: &mut u32) {
    let product = factor * *x;
    *x = product + 1;
}

#[test]
fn the_watched_kernel_runs() -> sycl::Result<()> {
    let device = sycl_native_cpu::platforms()?[0].devices()[0].clone();
    let queue = Queue::new(&device)?;
    let mut x = Buffer::filled(&queue, 1, 7)?;
    queue.single_task(watched::bind(6, &mut x))?;
    assert_eq!((x.to_vec()?, device.has(Aspect::HostDebuggable)), (vec![43], true));
    Ok(())
}

#[test]
#[cfg_attr(not(debug_assertions), ignore = "it needs a debug build")]
fn gdb_stops_on_a_line_of_a_kernel_and_shows_its_variables() {
    if Command::new("gdb").arg("--version").output().is_err() && !is_required("testbeds") {
        // The test runner would hide what `println!` says.
        let _ = std::io::Write::write_all(&mut std::io::stderr(), b"skipped: it needs gdb\n");
        return;
    }
    let line = format!("gdb.rs:{}", watched::INFO.line() + 2);
    let mut gdb = Command::new("gdb");
    gdb.args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]);
    // The program ends without gdb, which can fail if it is reading a thread that exits.
    for command in [&*format!("break {line}"), "run", "print product", "delete", "detach"] {
        gdb.args(["-ex", command]);
    }
    gdb.arg("--args").arg(env::current_exe().unwrap()).arg("the_watched_kernel");
    let output = finish(&mut gdb).expect_success().stdout;
    for words in ["gdb::watched (factor=6", &line, "$1 = 42", "1 passed"] {
        assert!(output.contains(words), "`{words}` is not in: {output}");
    }
}
