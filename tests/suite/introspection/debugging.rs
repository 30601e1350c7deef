//! A host debugger works on a device that has `HostDebuggable`.

use std::process::Command;

use sycl::prelude::*;

use crate::compilers::run_tool;
use crate::harness::{Outcome, need, suite};
use crate::loading::without_drivers;

tests! {
    once: gdb_stops_on_a_line_of_a_kernel_and_shows_its_variables;
    on_each_device(|device| device.has(Aspect::HostDebuggable)): the_watched_kernel_runs;
}

#[kernel]
fn watched(factor: u32, x: &mut u32) {
    let product = factor * *x;
    *x = product + 1;
}

fn the_watched_kernel_runs(queue: &Queue) -> Outcome {
    let mut x = Buffer::filled(queue, 1, 7)?;
    queue.single_task(watched::bind(6, &mut x))?;
    assert_eq!(x.to_vec()?, [43]);
    Ok(())
}

fn gdb_stops_on_a_line_of_a_kernel_and_shows_its_variables() -> Outcome {
    let suite = suite();
    let sections = run_tool(Command::new("readelf").arg("--sections").arg(suite.get_program()))?;
    need(cfg!(debug_assertions) && sections.stdout.contains(".debug_line"), "a debug build")?;
    let line = format!("debugging.rs:{}", watched::INFO.line() + 2);
    let mut gdb = Command::new("gdb");
    without_drivers(&mut gdb).args(["-nx", "-batch", "-iex", "set debuginfod enabled off"]);
    for command in [&*format!("break {line}"), "run", "print product", "delete", "continue"] {
        gdb.args(["-ex", command]);
    }
    let output = run_tool(gdb.arg("--args").arg(suite.get_program()).arg("the_watched_kernel"))?;
    for words in ["debugging::watched (factor=6", &line, "$1 = 42", "exited normally"] {
        assert!(output.stdout.contains(words), "`{words}` is not in: {}", output.stdout);
    }
    Ok(())
}
