//! Closures, and functions as values.

use sycl::prelude::*;

use super::data::{Point, Shape, digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use super::refusals::refused;
use crate::harness::{Outcome, expect_error};

tests! {
    on_each_device:
        closures_capture_as_on_the_host,
        functions_are_arguments_and_results,
        a_closures_size_is_refused,
        a_constant_that_may_measure_a_closure_is_refused,
        a_closure_that_a_bound_makes_fn_once_is_copied;
}

fn closures_capture_as_on_the_host(queue: &Queue) -> Outcome {
    operations!(fn captures, TEXTS(a, b: i32) -> i32 {
        { let scale = |x| x * a; let a = 100; scale(b) + scale(a) };
        { let mut x = a; let old = move || x; x += b; old() * 20 + x };
        { let mut sum = 0; let mut add = |x: i32| sum += x; for i in 0..a { add(i); } add(b); sum };
        { let mut n = a; let mut next = move || { n += b; n }; next(); next() * 20 + n };
        // A copy of a closure has its own state.
        { let mut n = a; let mut next = move || { n += 1; n }; next(); let mut fork = next; next(); next() * 20 + fork() };
        { let mut n = 0; let mut next = move || { n += b; n }; let mut last = 0; for _ in 0..a { last = next(); } last };
        // These capture one field each.
        { let mut p = Point { x: a, y: b }; let mut grow = || p.x += 1; p.y *= 2; grow(); p.x * 30 + p.y };
        { let mut p = Point { x: a, y: b }; let mut grow = move || { p.x += 1; p.x }; p.y = 0; grow() * 20 + p.x };
        { let mut p = Point { x: a, y: b }; let r = &mut p; let mut grow = move || r.x += 1; grow(); grow(); p.x };
        { let mut x = [1, 2, 3]; let at = move |i| x[wrap(i, 3)]; x[1] = 50; at(a) + x[wrap(b, 3)] };
        { let mut total = 0; let mut outer = |x: i32| { let mut inner = |y| total += x * y; inner(a); inner(1); }; outer(b); outer(2); total };
        { let adder = |x: i32| move |y: i32| x * 20 + y; let (f, g) = (adder(a), adder(b)); f(1) - g(2) };
        { let sign = |x: i32| -> i32 { if x < 0 { return -1; } for i in 0..3 { if i == x { return 10 + i; } } 1 }; sign(a) * 20 + sign(b) };
        (|(x, y): (i32, i32), &Point { x: z, .. }: &Point| x * y + z)((a, b), &Point { x: 4, y: 0 });
        { let make = |k: i32| move |x: i32| x * k; let mut f = make(1); for i in 0..a { if i < b { f = make(f(2) % 7); } } f(3) };
        { let make = |k: i32| move || k; let all = [make(a), make(b), make(5)]; all[wrap(a, 3)]() };
        { let mut x = a; let get = |r: &mut i32| { *r += 1; *r }; get(&mut x) * 20 + get(&mut x) };
        { let f = (a > 0).then_some(|x: i32| x + b); if let Some(f) = f { f(a) } else { 0 } };
        { let mut all = [None, None]; for i in 0..2 { let k = a + i as i32; all[i] = Some(move || k); } all[0].unwrap()() * 20 + all[1].unwrap()() };
        // A panic's arguments name the variable, of which only a field is set outside.
        { let mut r = a..a; r.end = b; let mut step = || { r.next(); assert!(r.start >= a, "{}", r.len()); }; step(); r.start };
        { let wrap = |x: i32| x + 1; wrap(a) };
    });
    subject!(captures).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn square(x: i32) -> i32 {
    x * x
}

#[device]
fn twice(f: impl Fn(i32) -> i32, x: i32) -> i32 {
    f(f(x))
}

#[device]
fn repeat<F>(times: i32, mut body: F)
where
    F: FnMut(i32),
{
    for i in 0..times {
        body(i);
    }
}

#[device]
fn once<R>(f: impl FnOnce() -> R) -> R {
    f()
}

/// Each call is of a copy.
#[device]
fn once_each(f: Option<impl FnOnce() -> i32 + Copy>) -> i32 {
    let Some(f) = f else { return 0 };
    let scale = |x: i32| x * 20;
    scale(f()) + f()
}

/// As `once_each`, where the variable is mutable.
#[device]
fn once_matched<F: FnOnce() -> i32 + Copy>(first: Option<F>, second: F) -> i32 {
    let scale = |x: i32| x * 20;
    match first {
        Some(mut f) => {
            let sum = scale(f()) + f();
            f = second;
            sum + f()
        }
        None => 0,
    }
}

/// Its bound makes a closure only `FnOnce`.
#[device]
fn as_once<F: FnOnce() -> i32>(f: F) -> F {
    f
}

#[device]
fn compose<A, B, C>(f: impl Fn(A) -> B, g: impl Fn(B) -> C) -> impl Fn(A) -> C {
    move |x| g(f(x))
}

#[device]
fn generator(mut state: u32) -> impl FnMut() -> u32 {
    move || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        state >> 20
    }
}

#[device]
fn multiples(values: &[i32], of: i32) -> impl Iterator<Item = i32> + '_ {
    values.iter().copied().filter(move |x| x % of == 0)
}

#[device]
fn total(values: impl IntoIterator<Item = i32>) -> i32 {
    values.into_iter().fold(0, |sum, x| sum * 2 + x)
}

#[device]
fn runge_kutta<const N: usize>(f: &impl Fn(&[f32; N]) -> [f32; N], y: [f32; N]) -> [f32; N] {
    let slope = f(&y);
    let slope = f(&std::array::from_fn(|i| y[i] + 0.05 * slope[i]));
    std::array::from_fn(|i| y[i] + 0.1 * slope[i])
}

#[device]
struct Sampler<F> {
    function: F,
    calls: i32,
}

#[device]
impl<F: FnMut(i32) -> i32> Sampler<F> {
    fn at(&mut self, x: i32) -> i32 {
        self.calls += 1;
        (self.function)(x)
    }
}

fn functions_are_arguments_and_results(queue: &Queue) -> Outcome {
    operations!(fn higher, TEXTS(a, b: i32) -> i32 {
        twice(square, a) + twice(|x| x - b, a) + twice(i32::abs, b);
        { let f = square; let g = &f; twice(g, a) + g(b) };
        { let mut x = [0; 4]; repeat(a, |i| x[wrap(i, 4)] += b); digest(&x) };
        { let mut calls = 0; let mut count = |_| calls += 1; repeat(a, &mut count); repeat(b, &mut count); calls };
        // Passing a closure by value leaves the caller's copy as it was.
        { let mut n = 0; let mut next = move || { n += a; n }; once(next); next() };
        { let mut n = b; once_each(Some(move || { n += a; n })) };
        { let mut n = b; let next = move || { n += a; n }; once_matched(Some(next), next) };
        { let mut n = b; let first = as_once(move || { n += a; n }); let mut f = first; let sum = f() * 20 + f(); f = first; sum + f() };
        { let mut n = b; let mut held = (as_once(move || { n += a; n }), 0); held.1 += held.0(); held.1 * 20 + held.0() };
        { let mut n = b; let mut held = (as_once(move || { n += a; n }), 0); let r = &mut held; r.1 += r.0(); r.1 * 20 + r.0() };
        { let p = Point { x: a, y: b }; once(move || p).y };
        compose(compose(square, |x| x as f32 / 4.0), |x: f32| (x + b as f32) as i32)(a);
        { let (mut f, mut g) = (generator(a as u32), generator(b as u32)); f(); (f() ^ g()) as i32 };
        total(multiples(&[a, b, 6, 9], 3)) + total([a, b]) + total(0..a);
        { let k = b as f32; let spring = |&[x, v]: &[f32; 2]| [v, -k * x]; runge_kutta(&spring, runge_kutta(&spring, [a as f32, 1.0]))[0].to_bits() as i32 };
        { let mut sum = 0; let mut s = Sampler { function: |x| { sum += x; sum }, calls: 0 }; s.at(a); s.at(b) * 10 + s.calls };
        [Shape::pick(a, b), Shape::Empty].iter().map(Shape::size).fold(i32::MIN, i32::max);
    });
    subject!(higher).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn measured<T>(_: T) -> i32 {
    size_of::<T>() as i32
}

#[kernel]
fn closure_size(out: &mut i32) {
    let n = *out;
    *out = measured(move || assert!(n > 0, "{n}"));
}

#[device]
fn measured_early<T>(_: T) -> i32 {
    (const { size_of::<T>() + 1 }) as i32
}

#[kernel]
fn constant_closure_size(out: &mut i32) {
    let n = *out;
    *out = measured_early(move || n);
}

fn a_closures_size_is_refused(queue: &Queue) -> Outcome {
    let mut out = Buffer::filled(queue, 1, 5)?;
    let launched = queue.single_task(constant_closure_size::bind(&mut out));
    expect_error(launched, Errc::Build, &[file!(), "measure a closure"]);
    let launched = queue.single_task(closure_size::bind(&mut Buffer::filled(queue, 1, 5)?));
    expect_error(launched, Errc::Build, &[file!(), "measure a closure"]);
    Ok(())
}

#[device]
struct Repeater<F>(F);

#[device]
impl<F: Fn(i32) -> i32> Repeater<F> {
    const TIMES: usize = 3;
    const BYTES: usize = size_of::<Self>();

    fn run(&self, start: i32) -> i32 {
        (0..Self::TIMES).fold(start, |value, _| (self.0)(value))
    }

    fn bytes(&self) -> i32 {
        Self::BYTES as i32
    }
}

const fn bytes_of<T>() -> i32 {
    size_of::<T>() as i32
}

#[device]
fn through_a_const_fn<F>(_: F) -> i32 {
    const { bytes_of::<F>() }
}

#[device]
trait Measures<F> {
    const BYTES: i32 = bytes_of::<F>();

    fn measure(&self, _: F) -> i32 {
        Self::BYTES
    }
}

#[device]
impl<F> Measures<F> for u8 {}

#[device]
fn through_a_bound<F, T: Measures<F>>(_: T, _: F) -> i32 {
    T::BYTES
}

#[device]
fn through_a_numbers_bound<F>(_: F) -> i32
where
    u8: Measures<F>,
{
    u8::BYTES
}

/// None of its constants depends on the closure.
#[device]
#[allow(clippy::or_then_unwrap)]
fn at_one<T: sycl::Number, F: Fn(T) -> T>(function: F) -> T {
    const { assert!(size_of::<F>() < 1000) };
    Option::None.or(Some(&function)).unwrap()(T::ONE)
}

fn a_constant_that_may_measure_a_closure_is_refused(queue: &Queue) -> Outcome {
    #[kernel]
    fn associated(out: &mut i32) {
        let n = *out;
        *out = Repeater(|x| x + n + 1).bytes();
    }
    #[kernel]
    fn by_function(out: &mut i32) {
        let n = *out;
        *out = through_a_const_fn(|| n + 1);
    }
    #[kernel]
    fn in_the_trait(out: &mut i32) {
        *out = 0_u8.measure(|| *out + 1);
    }
    #[kernel]
    fn by_bound(out: &mut i32) {
        *out = through_a_bound(0_u8, || *out + 1);
    }
    #[kernel]
    fn by_numbers_bound(out: &mut i32) {
        *out = through_a_numbers_bound(|| *out + 1);
    }
    let mut out = Buffer::filled(queue, 1, 5)?;
    let words = [file!(), "measure a closure"];
    expect_error(queue.single_task(in_the_trait::bind(&mut out)), Errc::Build, &words);
    expect_error(queue.single_task(by_bound::bind(&mut out)), Errc::Build, &words);
    expect_error(queue.single_task(by_numbers_bound::bind(&mut out)), Errc::Build, &words);
    expect_error(queue.single_task(associated::bind(&mut out)), Errc::Build, &words);
    expect_error(queue.single_task(by_function::bind(&mut out)), Errc::Build, &words);
    operations!(fn independent, TEXTS(a, b: i32) -> i32 {
        Repeater(|x| x + b).run(a);
        at_one(|x: i32| x + a * b);
    });
    subject!(independent).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
fn only_once<F: FnOnce() -> i32 + Copy>(function: F) -> F {
    function
}

#[device]
fn lent<T>(value: &mut T) -> &mut T {
    value
}

// Each refused call must stay on one line, which the error names.
#[rustfmt::skip]
fn a_closure_that_a_bound_makes_fn_once_is_copied(queue: &Queue) -> Outcome {
    operations!(fn copied, TEXTS(a, b: i32) -> i32 {
        { let mut n = a; let mut f = only_once(move || { n += b; n }); lent(&mut f)() * 50 + lent(&mut f)() };
        { let mut n = a; let mut f = only_once(move || { n += b; n }); let r = lent(&mut f); r() * 50 + r() };
        { let mut n = a; let f; f = only_once(move || { n += b; n }); f() * 50 + f() };
        { let mut n = a; let mut f = [only_once(move || { n += b; n })]; lent(&mut f)[0]() * 50 + lent(&mut f)[0]() };
        { let mut n = a; let mut f = move || { n += b; n }; lent(&mut f)() * 50 + lent(&mut f)() };
        { let mut n = a; let mut f = (move || { n += b; n },); (&mut lent(&mut f).0)() * 50 + (f.0)() };
    });
    subject!(copied).compare(queue, TEXTS, &pairs(queue), equal)?;
    refused!(queue, |x| { let mut n = *x; (lent(&mut (only_once(move || { n += 1; n }),)).0)() }, ["a copy of it"]);
    refused!(queue, |x| { let mut n = *x; lent(&mut move |_, _, _, _, _, _, _, _, k: i32| { n += k; n })(1, 2, 3, 4, 5, 6, 7, 8, 9) }, ["8 arguments"]);
    Ok(())
}
