//! Which loops the elaborator makes: the hints of `#[unroll]`, and the budget for unrolling arrays.

use std::array::from_fn;

use sycl_abi::plan::Variant;
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

fn ir<K: Kernel>() -> String {
    let program = K::entry().program(Variant::PLAIN).expect("the kernel is accepted");
    program.linked().unwrap().elaborated.ir.to_string()
}

/// The hint of each loop in the IR, in order.
fn loops<K: Kernel>() -> Vec<String> {
    let text = ir::<K>();
    text.lines()
        .filter_map(|line| {
            Some(line.trim().strip_prefix("loop")?.trim_start_matches(", unrolled ").into())
        })
        .collect()
}

#[device]
struct Steps<const N: u8>;

#[device]
impl<const N: u8> Steps<N> {
    const TWICE: u8 = 2 * N;

    fn count(mut x: u32) -> u32 {
        #[unroll(Self::TWICE)]
        loop {
            x /= 3;
            if x < 5 {
                break x;
            }
        }
    }
}

#[kernel]
fn hinted<const N: usize>(x: &[u32], out: &mut u32) {
    const LOCAL: i32 = 5;
    #[device]
    fn inner(x: &mut u32) {
        #[unroll(9)]
        while *x > 9 {
            *x /= 2;
        }
    }
    #[unroll]
    for i in 0..4 {
        for _ in 0..i {
            *out += x[2 * i];
        }
    }
    #[unroll(N)]
    'outer: while *out < 100 {
        #[unroll(1)]
        loop {
            *out += 7;
            if *out > x[0] {
                continue 'outer;
            }
        }
    }
    let mut add = |n: u32| {
        #[unroll(LOCAL + 2)]
        for i in (0..n).step_by(2) {
            *out += i;
        }
    };
    add(x[1]);
    *out = Steps::<3>::count(*out);
    inner(out);
    assert!({
        #[unroll(8)]
        while *out > 1000 {
            *out /= 5;
        }
        *out != 77
    });
}

#[test]
fn each_loop_gets_the_hint_of_its_attribute() {
    let expected = ["fully", "", "by(3)", "by(1)", "by(7)", "by(6)", "by(9)", "by(8)"];
    assert_eq!(loops::<hinted<3>>(), expected);
}

#[kernel]
fn filtered(x: &[u32], out: &mut u32) {
    #[unroll(4)]
    for value in x.iter().filter(|it| **it > 3) {
        *out += value;
    }
}

#[test]
fn a_loop_inside_the_iterator_gets_no_hint() {
    assert_eq!(loops::<filtered>(), ["by(4)", ""]);
}

macro_rules! kernel_around {
    ($name:ident, $out:ident, $copies:expr, $looped:expr) => {
        #[kernel]
        fn $name($out: &mut u32) {
            #[unroll($copies)]
            $looped
        }
    };
}
kernel_around!(
    by_macro,
    out,
    1 + 1,
    while *out > 9 {
        *out /= 2
    }
);

#[test]
fn the_loop_and_its_count_may_be_arguments_of_a_macro() {
    assert_eq!(loops::<by_macro>(), ["by(2)"]);
}

#[device]
fn product<const N: usize>(a: [[f32; N]; N], b: [[f32; N]; N]) -> [[f32; N]; N] {
    from_fn(|i| from_fn(|j| (0..N).map(|k| a[i][k] * b[k][j]).sum()))
}

#[kernel]
fn cube<const N: usize>(x: &[u32], out: &mut f32) {
    let a: [[f32; N]; N] = from_fn(|i| from_fn(|j| x[(i + j) % 16] as f32));
    *out = product(product(a, a), a)[x[1] as usize][2];
}

#[test]
fn nested_arrays_do_not_multiply_the_code() {
    for lines in [ir::<cube<16>>(), ir::<cube<32>>()].map(|it| it.lines().count()) {
        assert!(lines < 4000, "{lines}");
    }
}

#[kernel]
fn small(x: &[[f32; 8]], out: &mut [[f32; 8]; 8]) {
    let (mut sums, row) = ([[0.0; 8]; 8], x[0].map(|it| it.tanh()));
    sums[1] = from_fn(|j| row[j] * x[j / 4][j % 4]);
    *out = from_fn(|i| from_fn(|j| sums[i][j] + row[i]));
}

#[test]
fn small_arrays_stay_unrolled() {
    assert_eq!(loops::<small>().len(), 0);
}

#[kernel]
fn filled(x: &[u32], out: &mut u32) {
    let mut all = [[[7; 32]; 32]; 32];
    all[x[0] as usize][1][2] = x[1];
    *out = all[3][x[2] as usize][4];
}

#[test]
fn a_large_array_is_filled_by_loops() {
    let text = ir::<filled>();
    assert!(text.lines().count() < 200 && !text.contains("table"), "{text}");
}

/// Declares functions, each of which makes an array from calls of the next.
macro_rules! levels {
    ($last:ident) => {
        #[device]
        fn $last(x: &[u32], i: usize) -> u32 {
            x[i]
        }
    };
    ($outer:ident $inner:ident $($rest:ident)*) => {
        #[device]
        fn $outer(x: &[u32], i: usize) -> u32 {
            from_fn::<u32, 8, _>(|j| $inner(x, i + j))[x[0] as usize]
        }
        levels!($inner $($rest)*);
    };
}
levels!(l1 l2 l3 l4 l5 l6 l7 l8 l9 l10 l11 l12 l13 l14 l15 l16 l17 l18 l19 l20);

#[kernel]
fn deep(x: &[u32], out: &mut u32) {
    *out = l1(x, 0);
}

/// Unrolled, this kernel would pass the limit on operations. So it would if each level doubled the work.
#[test]
fn elaboration_does_not_double_with_each_level() {
    assert!(loops::<deep>().len() >= 16);
}

#[device]
fn heavy(x: &[u32], i: usize) -> u32 {
    from_fn::<u32, 32, _>(|j| x[i + j] / x[j])[x[0] as usize]
}

#[kernel]
fn unrollable_only(x: &[u32], out: &mut u32) {
    let (mut last, mut slices): (&[u32], _) = (x, 0);
    let sums: [u32; 16] = from_fn(|i| {
        let name = if i < 16 { "inside" } else { "outside" };
        println!("{name}");
        heavy(x, i)
    });
    let parts: [&[u32]; 16] = from_fn(|i| {
        slices += heavy(x, i);
        &x[i..i + 2]
    });
    for _ in 0..x[0] {
        let table: [[usize; 32]; 32] = from_fn(|i| [i; 32]);
        *out += table[x[1] as usize][3] as u32;
        last = parts[3];
    }
    *out += sums[x[2] as usize] + last[0] + slices;
}

#[test]
fn what_a_loop_cannot_do_is_still_unrolled() {
    let text = ir::<unrollable_only>();
    assert!(text.contains("table"), "{text}");
    assert_eq!(loops::<unrollable_only>().len(), 1);
}
