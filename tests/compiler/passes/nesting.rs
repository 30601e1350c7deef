use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::{CompileError, compile};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

/// The depth that the kernel is refused for, by a driver that takes no branch at all.
fn depth_of<K: Kernel>() -> usize {
    let mut target = TargetInfo::new(Dialect::Spirv);
    target.faults.max_depth = Some(0);
    let Err(CompileError::TooDeep { depth, .. }) =
        compile(super::linked::<K>().kernel, &target, Variant::PLAIN)
    else {
        panic!("the kernel is not refused for its depth")
    };
    target.faults.max_depth = Some(depth);
    assert!(compile(super::linked::<K>().kernel, &target, Variant::PLAIN).is_ok());
    depth
}

#[kernel]
fn one_check(next: &[usize], at: &mut usize) {
    *at = next[*at];
}

#[kernel]
fn three_checks(next: &[usize], at: &mut usize) {
    *at = next[next[next[*at]]];
}

#[kernel]
fn three_branches(next: &[usize], at: &mut usize) {
    if *at == 1 {
        *at = 2;
    }
    if *at == 3 {
        *at = 4;
    }
    *at = next[*at];
}

#[test]
fn what_follows_a_jump_is_one_level_deeper_and_what_follows_a_branch_is_not() {
    assert_eq!(depth_of::<three_checks>(), depth_of::<one_check>() + 2);
    assert_eq!(depth_of::<three_branches>(), depth_of::<one_check>());
}
