//! What only the kernel compiler can see is refused on every device, with the user's line.

use std::ops::{Add, Deref};

use sycl::prelude::*;

use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        recursion_is_refused_with_its_cycle,
        an_unmarked_impl_of_a_trait_is_refused,
        an_unmarked_impl_of_a_standard_trait_is_refused,
        an_unmarked_namesake_is_refused,
        deref_is_refused,
        a_function_chosen_at_run_time_is_refused;
}

/// Expects an error at the line of this macro's call. The queue must stay usable.
macro_rules! refused {
    ($queue:ident, |$x:ident| $body:expr, $words:expr) => {{
        #[kernel]
        fn refused($x: &mut i32) {
            *$x = $body;
        }
        let mut x = Buffer::filled($queue, 1, 3)?;
        let result = $queue.parallel_for(1, refused::bind(&mut x));
        let place = format!("{}:{}", file!(), line!());
        expect_error(result, Errc::Build, &[&[&*place][..], &$words].concat());
        assert_eq!(x.to_vec()?, [3]);
    }};
}
pub(crate) use refused;

#[device]
fn factorial(n: i32) -> i32 {
    if n < 2 { 1 } else { n * factorial(n - 1) }
}

#[device]
fn is_even(n: i32) -> bool {
    n == 0 || is_odd(n - 1)
}

#[device]
fn is_odd(n: i32) -> bool {
    n != 0 && Some(n).is_some_and(|n| is_even(n - 1))
}

fn recursion_is_refused_with_its_cycle(queue: &Queue) -> Outcome {
    #[kernel]
    fn direct(x: &mut i32) {
        *x = factorial(*x);
    }
    #[kernel]
    fn mutual(x: &mut i32) {
        *x = is_even(*x) as i32;
    }
    let mut x = Buffer::filled(queue, 1, 3)?;
    let cycle = format!("`factorial` ({}", place_of!("factorial(n - 1)"));
    expect_error(
        queue.parallel_for(1, direct::bind(&mut x)),
        Errc::Build,
        &[&cycle, "-> `factorial`"],
    );
    let first = format!("`is_even` ({}", place_of!("is_odd(n - 1)"));
    let second = format!("-> `is_odd` ({}", place_of!("is_even(n - 1)"));
    let words = [&*first, &second, "-> `is_even`", "loop"];
    expect_error(queue.parallel_for(1, mutual::bind(&mut x)), Errc::Build, &words);
    Ok(())
}

#[device]
#[derive(Clone, Copy)]
struct Plain(i32);

#[device]
trait Weighted {
    fn weight(&self) -> i32 {
        1
    }
}

impl Weighted for Plain {
    fn weight(&self) -> i32 {
        self.0
    }
}

fn an_unmarked_impl_of_a_trait_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Plain(*x).weight(), ["Weighted", "Plain", "#[device]"]);
    Ok(())
}

impl Add for Plain {
    type Output = i32;

    fn add(self, other: Self) -> i32 {
        self.0 + other.0
    }
}

impl Add<Plain> for i32 {
    type Output = i32;

    fn add(self, other: Plain) -> i32 {
        self + other.0
    }
}

impl PartialEq for Plain {
    fn eq(&self, other: &Self) -> bool {
        self.0 % 2 == other.0 % 2
    }
}

impl From<i32> for Plain {
    fn from(x: i32) -> Self {
        Self(x + 1)
    }
}

#[device]
struct Counted(i32);

impl Clone for Counted {
    fn clone(&self) -> Self {
        Self(self.0 + 1)
    }
}

fn an_unmarked_impl_of_a_standard_trait_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| Plain(*x) + Plain(1), ["Plain", "#[device]"]);
    refused!(queue, |x| *x + Plain(2), ["Plain", "#[device]"]);
    refused!(queue, |x| ([Plain(*x)] == [Plain(1)]) as i32, ["PartialEq", "#[device]"]);
    refused!(queue, |x| Plain::from(*x).0, ["From", "#[device]"]);
    refused!(queue, |x| Some(Counted(*x)).clone().unwrap().0, ["Clone", "#[device]"]);
    Ok(())
}

#[device]
fn adjust(x: i32) -> i32 {
    x + 1
}

fn an_unmarked_namesake_is_refused(queue: &Queue) -> Outcome {
    assert_eq!(self::adjust(1), 2);
    fn adjust(x: i32) -> i32 {
        x + 2
    }
    fn max(a: i32, b: i32) -> i32 {
        a + b
    }
    refused!(queue, |x| adjust(*x), ["adjust", "#[device]"]);
    refused!(queue, |x| max(*x, 1), ["max", "#[device]"]);
    Ok(())
}

#[device]
struct Wrapper {
    first: Plain,
    second: Plain,
}

impl Deref for Wrapper {
    type Target = Plain;

    fn deref(&self) -> &Plain {
        if self.first.0 > 0 { &self.second } else { &self.first }
    }
}

#[device]
impl Plain {
    fn get(&self) -> i32 {
        self.0
    }

    fn wrapped(self) -> Wrapper {
        Wrapper { first: self, second: Plain(9) }
    }
}

/// Has a field of the same name as its target's.
#[device]
struct Alike(i32, Plain);

impl Deref for Alike {
    type Target = Plain;

    fn deref(&self) -> &Plain {
        &self.1
    }
}

mod outer {
    /// Has the same name as its target.
    #[sycl::device]
    pub(super) struct Plain(pub(super) super::Plain);

    impl std::ops::Deref for Plain {
        type Target = super::Plain;

        fn deref(&self) -> &super::Plain {
            &self.0
        }
    }
}

// Each call must stay on one line, which the error names.
#[rustfmt::skip]
#[allow(clippy::unnecessary_literal_unwrap)]
fn deref_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| outer::Plain(Plain(*x)).get(), ["Deref"]);
    refused!(queue, |x| { let it = Alike(*x, Plain(9)); let Plain(n) = None::<&Plain>.unwrap_or(&it); *n }, ["Deref"]);
    refused!(queue, |x| { let get = |it: &Plain| it.0; let it = Alike(*x, Plain(9)); get(&it) }, ["Deref"]);
    refused!(queue, |x| Plain(*x).wrapped().0, ["Deref"]);
    refused!(queue, |x| { let plain = *Plain(*x).wrapped(); plain.0 }, ["Deref"]);
    refused!(queue, |x| Plain(*x).wrapped().get(), ["Deref"]);
    refused!(queue, |x| { let wrapper = Plain(*x).wrapped(); Plain::get(&wrapper) }, ["Deref"]);
    Ok(())
}

#[device]
fn times<const K: i32>() -> impl Fn(i32) -> i32 {
    |value| value * K
}

#[rustfmt::skip]
fn a_function_chosen_at_run_time_is_refused(queue: &Queue) -> Outcome {
    refused!(queue, |x| { let (f, g) = (times::<2>(), times::<3>()); let h: &dyn Fn(i32) -> i32 = if *x > 0 { &f } else { &g }; Some(*x).map_or(0, h) }, ["function"]);
    refused!(queue, |x| (if *x > 0 { adjust } else { i32::abs })(*x), ["function"]);
    Ok(())
}
