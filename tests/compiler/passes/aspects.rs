use sycl_compiler::passes::Profile;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;
use sycl_core::this_device_has;

/// The aspect for which a device that has no other is refused.
fn lacking<K: Kernel>(aspects: &[Aspect]) -> Option<Aspect> {
    let has = |aspect| aspects.contains(&aspect);
    let device = Profile { architecture: "nvidia_gpu_sm_90".parse().unwrap(), has: &has };
    K::entry().program(false).unwrap().for_device(&device).err().map(|unmet| unmet.aspect)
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
