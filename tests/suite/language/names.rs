//! The user's names stay names in generated source.

use sycl::prelude::*;

use crate::harness::Outcome;

tests! {
    on_each_device:
        any_rust_identifier_works,
        kernels_of_one_name_stay_apart,
        types_fields_and_tables_take_any_name,
        a_macros_names_stay_apart_from_its_callers,
        an_elements_own_traits_take_any_name;
}

#[kernel]
#[allow(non_snake_case)]
fn main(int: u32, __global: u32, größe: u32, r#type: &u32, fault_codes: &mut u32) {
    let threadIdx = int + __global;
    let mut NULL = threadIdx * größe;
    let 変数 = NULL / r#type;
    NULL += 変数;
    let __stage = NULL;
    *fault_codes = __stage;
}

fn any_rust_identifier_works(queue: &Queue) -> Outcome {
    let (divisor, mut out) = (Buffer::filled(queue, 1, 4)?, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(1, main::bind(1, 2, 8, &divisor, &mut out))?;
    assert_eq!(out.to_vec()?, [30]);
    Ok(())
}

fn kernels_of_one_name_stay_apart(queue: &Queue) -> Outcome {
    let mut out = Buffer::filled(queue, 1, 5)?;
    {
        #[kernel]
        fn step(x: &mut u8) {
            *x += 1;
        }
        queue.parallel_for(1, step::bind(&mut out))?;
    }
    #[kernel]
    fn step(x: &mut u8) {
        *x *= 10;
    }
    queue.parallel_for(1, step::bind(&mut out))?;
    assert_eq!(out.to_vec()?, [60]);
    Ok(())
}

#[device]
#[derive(Clone, Copy)]
#[allow(non_snake_case)]
struct Größe {
    float: i32,
    r#struct: [i32; 2],
    Δ: i32,
}

#[device]
enum Typedef {
    Void,
    Été { unsigned: i32 },
}

static M_PI: [i32; 3] = [3, 1, 4];

#[device]
fn printf(r#in: Größe, volatile: Typedef) -> i32 {
    let Größe { float, r#struct, Δ } = r#in;
    let Typedef::Été { unsigned: barrier } = volatile else { return -1 };
    let (mut half, _x, x_1, λ) = (r#struct, float, Δ, barrier);
    'goto: for int4 in 0..2 {
        for size_t in M_PI {
            half[int4] += size_t * λ + M_PI[half[0] as usize % 3];
            if size_t == _x {
                continue 'goto;
            }
        }
    }
    half[0] * 100 + half[1] + x_1
}

#[kernel]
fn größe(restrict: &mut i32) {
    let switch = if *restrict > 0 { Typedef::Été { unsigned: *restrict } } else { Typedef::Void };
    *restrict = printf(Größe { float: *restrict, r#struct: [1, 2], Δ: 7 }, switch);
}

fn types_fields_and_tables_take_any_name(queue: &Queue) -> Outcome {
    let mut expected = [0, 1, 2, 3];
    let mut x = Buffer::from_slice(queue, &expected)?;
    expected.iter_mut().for_each(größe);
    queue.parallel_for(x.len(), größe::bind(&mut x))?;
    assert_eq!(x.to_vec()?, expected);
    Ok(())
}

fn a_macros_names_stay_apart_from_its_callers(queue: &Queue) -> Outcome {
    macro_rules! summing {
        ($name:ident, $label:lifetime, |$x:ident, $i:ident| $term:expr) => {
            #[kernel]
            fn $name(out: &mut i32) {
                let $x = *out;
                let x = 1000;
                let mut sum = 0;
                $label: for $i in 0..4 {
                    'outer: for i in 10..13 {
                        if i == 12 {
                            break 'outer;
                        }
                        let scaled = || $x * i;
                        sum += $term + scaled() + x;
                    }
                }
                *out = sum;
            }
        };
    }
    summing!(sum, 'outer, |x, i| if i == x { break 'outer } else { x + i });
    let mut expected = [0, 2, 7];
    let mut x = Buffer::from_slice(queue, &expected)?;
    expected.iter_mut().for_each(sum);
    queue.parallel_for(x.len(), sum::bind(&mut x))?;
    assert_eq!(x.to_vec()?, expected);
    Ok(())
}

/// `Element` brings the methods of its hidden supertraits into scope.
fn an_elements_own_traits_take_any_name(queue: &Queue) -> Outcome {
    #[device]
    trait Tile: Sized {
        fn layout() -> Self;
        fn register() -> Self;
        fn sketch() -> Self;
        fn capture(&self) -> Self;
    }
    #[device]
    impl Tile for u32 {
        fn layout() -> Self {
            1
        }
        fn register() -> Self {
            20
        }
        fn sketch() -> Self {
            300
        }
        fn capture(&self) -> Self {
            *self * 1000
        }
    }
    #[kernel]
    fn total<T: sycl::Number + Tile>(x: &mut T) {
        *x = T::layout() + T::register() + T::sketch() + x.capture();
    }
    let mut x = Buffer::filled(queue, 1, 4_u32)?;
    queue.parallel_for(1, total::<u32>::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [4321]);
    Ok(())
}
