use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::{CompileError, compile};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;
use sycl_core::this_device_has;

/// The aspect for which a device that has no other is refused.
fn lacking<K: Kernel>(aspects: &[Aspect]) -> Option<Aspect> {
    let device = TargetInfo { aspects: aspects.into(), ..TargetInfo::new(Dialect::Cuda) };
    match compile(super::linked::<K>().kernel, &device, Variant::PLAIN) {
        Err(CompileError::Unmet(unmet)) => Some(unmet.aspect),
        other => other.map(|_| None).unwrap(),
    }
}

#[kernel]
fn doubles(out: &mut f32) {
    *out = (f64::from(*out) / 3.0) as f32;
}

#[kernel]
fn wide_atomic(total: &[Atomic<u64>]) {
    total[0].fetch_add(1, Ordering::Relaxed);
}

#[kernel]
fn guarded_doubles(out: &mut f32) {
    if this_device_has(Aspect::Fp64) {
        *out = (f64::from(*out) / 3.0) as f32;
    }
}

#[test]
fn a_device_must_have_what_the_code_uses() {
    assert_eq!(lacking::<doubles>(&[]), Some(Aspect::Fp64));
    assert_eq!(lacking::<doubles>(&[Aspect::Fp64]), None);
    assert_eq!(lacking::<wide_atomic>(&[Aspect::Fp64]), Some(Aspect::Atomic64));
}

#[test]
fn code_that_a_device_skips_needs_nothing_of_it() {
    assert_eq!(lacking::<guarded_doubles>(&[]), None);
}
