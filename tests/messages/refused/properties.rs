#![allow(unused)]

use sycl::prelude::*;

#[kernel(device_has(Fp128))]
fn with_unknown_aspect() {}

#[kernel(reqd_work_group_size(8, 8))]
fn with_too_many_extents(item: NdItem<1>) {}

#[kernel(reqd_work_group_size(0))]
fn with_empty_groups(item: NdItem<1>) {}

#[kernel(reqd_work_group_size = 64)]
fn without_brackets(item: NdItem<1>) {}

#[kernel(reqd_sub_group_size(24))]
fn with_odd_sub_groups(item: NdItem<1>) {}

#[kernel(indirectly_callable)]
fn in_a_set() {}

#[device(assume_indirect_calls)]
fn not_a_kernel() {}

fn main() {}
