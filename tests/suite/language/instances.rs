//! A standard trait's impl is found for the one instance of a generic type that it is for.

use std::ops::Add;

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        each_instance_may_have_its_own_impl,
        an_impl_behind_a_generic_one_is_refused_with_a_cure,
        a_slice_converts_to_a_reference_to_an_array;
}

#[device]
struct Residue<const N: i32>(i32);

#[device]
impl PartialEq for Residue<2> {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

#[device]
impl PartialEq for Residue<3> {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 3 == other.0 % 3
    }
}

fn each_instance_may_have_its_own_impl(queue: &Queue) -> Outcome {
    operations!(fn compared, TEXTS(a, b: i32) -> i32 {
        i32::from(Some(Residue::<2>(a)) == Some(Residue(b)));
        i32::from([Residue::<3>(a)] == [Residue(b)]);
    });
    subject!(compared).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
struct Layer<T>(T);

#[device]
impl<T: Add<Output = T>> Add for Layer<T> {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0)
    }
}

#[kernel]
fn doubled(x: &mut i32) {
    *x = (Layer(Layer(*x)) + Layer(Layer(*x))).0.0;
}

#[kernel]
fn tripled(x: &mut i32) {
    *x = (Layer(Layer(*x) + Layer(*x)) + Layer(Layer(*x))).0.0;
}

fn an_impl_behind_a_generic_one_is_refused_with_a_cure(queue: &Queue) -> Outcome {
    let mut x = Buffer::filled(queue, 1, 3)?;
    let result = queue.parallel_for(1, doubled::bind(&mut x));
    expect_error(result, Errc::Build, &["`Layer<i32>`", "apply the operator to this very type"]);
    queue.parallel_for(1, tripled::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [9]);
    Ok(())
}

fn a_slice_converts_to_a_reference_to_an_array(queue: &Queue) -> Outcome {
    operations!(fn converted, TEXTS(a, b: i32) -> i32 {
        { let mut all = [a; 3]; let two: &mut [i32; 2] = (&mut all[..2]).try_into().unwrap(); two[1] = b; all[1] };
        <&[i32; 2]>::try_from(&[a, b, a][(b & 1) as usize..]).map(|two| two[0]).unwrap_or(7);
    });
    subject!(converted).compare(queue, TEXTS, &pairs(queue), equal)
}
