use sycl_compiler::ir::{Call, CallGraph, CallKind, Caller, Source};
use sycl_compiler::passes::check_calls;

fn call(kind: CallKind, name: &str, callees: Vec<usize>) -> Call {
    Call { kind, name: name.into(), source: Source { file: "a.rs", line: 7 }, callees }
}

/// The kernel calls the function with this index. Only function 1 calls through a pointer.
fn graph(callee: usize) -> CallGraph {
    CallGraph(vec![
        Caller { name: "kernel", calls: vec![call(CallKind::Direct, "callee", vec![callee])] },
        Caller { name: "helper", calls: vec![call(CallKind::Pointer, "callback", Vec::new())] },
        Caller { name: "leaf", calls: Vec::new() },
    ])
}

#[test]
fn a_forbidden_call_is_refused_with_the_chain_that_leads_to_it() {
    let message = check_calls(&graph(1), &[]).unwrap_err().message;
    let expected = "function pointer: `kernel` (a.rs:7) -> `helper` (a.rs:7) -> `callback`";
    assert!(message.contains(expected), "{message}");
}

#[test]
fn a_forbidden_call_that_the_kernel_cannot_reach_is_ignored() {
    assert!(check_calls(&graph(2), &[]).is_ok());
}
