//! A device cannot call a `Deref`, so each place where Rust would is refused.

use std::iter::FusedIterator;
use std::ops::{Deref, DerefMut, Neg, Range};

use sycl::prelude::*;

use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        a_deref_inside_a_value_is_refused,
        a_deref_of_a_library_argument_is_refused,
        an_impl_with_stricter_bounds_is_not_overlooked,
        an_operator_that_returns_a_reference_is_refused;
}

#[device]
#[derive(PartialEq)]
struct Second(i32, i32);

impl Deref for Second {
    type Target = i32;

    fn deref(&self) -> &i32 {
        &self.1
    }
}

#[rustfmt::skip]
#[allow(unused_assignments)]
fn a_deref_inside_a_value_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let (a, b) = (Second(*x, 5), Second(1, 5)); let (p, q): (&i32, &i32) = (&a, &b); i32::from(p == q) }, ["Deref"]);
    refused!(queue, |x| { let (a, b) = (Second(*x, 5), Second(1, 5)); let all: [&i32; 2] = [&a, &b]; i32::from(all[0] == all[1]) }, ["Deref"]);
    refused!(queue, |x| { let a = Second(*x, 5); let all: &[(&i32,); 2] = &[(&a,); 2]; i32::from(all[0] == all[1]) }, ["Deref"]);
    refused!(queue, |x| { let a = Second(*x, 5); i32::from((&5, 1) == (&a, 1)) }, ["Deref"]);
    refused!(queue, |x| { let (a, mut p) = (Second(*x, 5), &1); p = &a; *p }, ["Deref"]);
    refused!(queue, |x| { let (a, mut p) = (&Second(*x, 5), &1); p = a; *p }, ["Deref"]);
    Ok(())
}

#[device]
struct Sevens(Range<i32>);

#[device]
impl Iterator for Sevens {
    type Item = i32;

    fn next(&mut self) -> Option<i32> {
        Some(7)
    }
}

impl Deref for Sevens {
    type Target = Range<i32>;

    fn deref(&self) -> &Range<i32> {
        &self.0
    }
}

impl DerefMut for Sevens {
    fn deref_mut(&mut self) -> &mut Range<i32> {
        &mut self.0
    }
}

#[rustfmt::skip]
fn a_deref_of_a_library_argument_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let mut it = Sevens(*x..9); <Range<i32> as Iterator>::next(&mut it).unwrap() }, ["Deref"]);
    refused!(queue, |x| { let mut it = Sevens(*x..9); Range::next(&mut it).unwrap() }, ["Deref"]);
    Ok(())
}

mod sealed {
    #[sycl::device]
    #[derive(Clone, Copy)]
    pub struct Sealed<T> {
        value: i32,
        pub(super) inner: T,
    }

    #[sycl::device]
    pub fn seal<T>(inner: T) -> Sealed<T> {
        Sealed { value: 1, inner }
    }

    #[sycl::device]
    pub fn own_value<T>(of: &Sealed<T>) -> i32 {
        of.value
    }

    impl<T: Copy> std::ops::Deref for Sealed<T> {
        type Target = T;

        fn deref(&self) -> &T {
            &self.inner
        }
    }
}

#[device]
#[derive(Clone, Copy)]
struct Open {
    value: i32,
}

#[device]
struct Single<T>(Option<T>);

#[device]
impl<T> Iterator for Single<T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        self.0.take()
    }
}

impl<T: Copy> FusedIterator for Single<T> {}

#[kernel]
fn visible_fields(x: &mut i32) {
    let it = sealed::seal(Open { value: *x });
    *x = it.inner.value * 10 + sealed::own_value(&it);
}

#[rustfmt::skip]
fn an_impl_with_stricter_bounds_is_not_overlooked(queue: &Queue) -> Outcome {
    use sealed::{Sealed, seal};
    refused!(queue, |x| seal(Open { value: *x }).value, ["Deref"]);
    refused!(queue, |x| { let it = seal(seal(*x)); let _inner: &Sealed<i32> = &it; 0 }, ["Deref"]);
    refused!(queue, |x| Single(Some(0..*x)).chain(None).flatten().sum(), ["FusedIterator"]);
    let mut x = Buffer::filled(queue, 1, 3)?;
    queue.parallel_for(1, visible_fields::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [31]);
    Ok(())
}

#[device]
impl<'a> Neg for &'a Open {
    type Output = &'a i32;

    fn neg(self) -> &'a i32 {
        &self.value
    }
}

fn an_operator_that_returns_a_reference_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| *-&Open { value: *x }, ["operator", "reference"]);
    Ok(())
}
