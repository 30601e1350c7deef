use sycl_abi::target::Dialect;
use sycl_compiler::passes::{form_dot_products, merge_accesses};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ALIGNED, Change, run, specialized};

fn form<K: Kernel>(address: u64) -> Change {
    let mut kernel = specialized::<K>(&[address, 16, address, 16, ALIGNED, 1]);
    merge_accesses(&mut kernel, Dialect::Cuda);
    run(kernel, form_dot_products)
}

#[kernel]
fn multiplies<const N: usize>(a: &[u8], b: &[i8], out: &mut i32) {
    let mut sum = *out;
    for index in 0..N {
        sum += a[index] as i32 * b[index] as i32;
    }
    *out = sum;
}

#[test]
fn each_four_products_of_bytes_make_a_dot_product() {
    let change = form::<multiplies<10>>(ALIGNED);
    change.assert_count("DotU8I8(", 0, 2);
    change.assert_count("i32 = Mul(", 10, 2);
}

#[kernel]
fn multiplies_in_steps(a: &[u8], b: &[i8], out: &mut i32) {
    let mut sum = 0;
    for step in 0..a.len() / 4 {
        for index in 0..4 {
            sum += a[step * 4 + index] as i32 * b[step * 4 + index] as i32;
        }
    }
    *out = sum;
}

#[test]
fn the_sum_may_be_carried_by_an_outer_loop() {
    form::<multiplies_in_steps>(ALIGNED).assert_count("DotU8I8(", 0, 1);
}

#[kernel]
fn multiplies_in_64_bits(a: &[u8], b: &[i8], out: &mut i64) {
    let mut sum = *out;
    for index in 0..8 {
        sum += a[index] as i64 * b[index] as i64;
    }
    *out = sum;
}

#[test]
fn too_few_products_wider_sums_and_single_bytes_are_left_alone() {
    form::<multiplies<3>>(ALIGNED).assert_none();
    form::<multiplies_in_64_bits>(ALIGNED).assert_none();
    let change = run(specialized::<multiplies<8>>(&[]), form_dot_products);
    change.assert_none();
}
