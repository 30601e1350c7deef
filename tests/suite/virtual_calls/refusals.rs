//! The indirect calls that no device makes.

use std::fs;
use std::ops::Neg;

use sycl::prelude::*;
use tempfile::TempDir;

use super::made::{Flat, Score};
use crate::harness::{Outcome, expect_error, in_child};

tests! {
    once: the_dump_marks_each_kind_of_call;
    on_each_device:
        a_virtual_call_needs_the_property_and_gives_its_chain,
        a_virtual_call_that_never_runs_needs_it_too,
        a_virtual_call_is_found_behind_closures_operators_and_iterators,
        a_direct_call_and_an_unused_object_need_none,
        a_function_pointer_has_a_message_of_its_own,
        a_dyn_closure_or_a_number_as_an_object_is_refused,
        a_trait_that_references_implement_too_is_refused,
        a_standard_traits_object_of_several_types_is_refused,
        a_barrier_inside_a_choice_of_methods_is_refused;
}

/// Launches a kernel that has these options and gives `x` this value.
macro_rules! launch {
    ($queue:ident, $($option:ident)? |$x:ident| $body:expr) => {{
        #[kernel($($option)?)]
        #[allow(clippy::all)]
        fn subject($x: &mut i32) {
            *$x = $body;
        }
        let mut x = Buffer::filled($queue, 1, 3)?;
        $queue.single_task(subject::bind(&mut x)).and_then(|_| x.to_vec())
    }};
}

const WITHOUT: &str = "without `assume_indirect_calls`";

#[device]
fn inner(object: &dyn Score) -> i32 {
    object.score(10)
}

#[device]
fn outer(x: i32) -> i32 {
    1 + inner(&Flat(x))
}

fn a_virtual_call_needs_the_property_and_gives_its_chain(queue: &Queue) -> Outcome {
    let refused = launch!(queue, |x| outer(*x));
    let [kernel, outer, inner] =
        ["|x| outer(*x)", "1 + inner(", "score(10)"].map(|it| place_of!(it));
    let chain =
        format!("`subject` ({kernel}) -> `outer` ({outer}) -> `inner` ({inner}) -> `Score::score`");
    expect_error(refused, Errc::Build, &[WITHOUT, &chain]);
    assert_eq!(launch!(queue, assume_indirect_calls | x | self::outer(*x))?, [14]);
    Ok(())
}

fn a_virtual_call_that_never_runs_needs_it_too(queue: &Queue) -> Outcome {
    expect_error(launch!(queue, |x| if false { outer(*x) } else { 0 }), Errc::Build, &[WITHOUT]);
    let guarded =
        launch!(queue, |x| if sycl::this_device_has(Aspect::Custom) { outer(*x) } else { 0 });
    expect_error(guarded, Errc::Build, &[WITHOUT]);
    Ok(())
}

#[device]
struct Hidden(i32);

#[device]
impl Neg for Hidden {
    type Output = i32;

    fn neg(self) -> i32 {
        outer(self.0)
    }
}

#[device]
impl Iterator for Hidden {
    type Item = i32;

    fn next(&mut self) -> Option<i32> {
        (self.0 < 0).then(|| outer(self.0))
    }
}

fn a_virtual_call_is_found_behind_closures_operators_and_iterators(queue: &Queue) -> Outcome {
    expect_error(launch!(queue, |x| -Hidden(*x)), Errc::Build, &[WITHOUT, "-> `neg` ("]);
    expect_error(launch!(queue, |x| Hidden(*x).sum()), Errc::Build, &[WITHOUT, "-> `next` ("]);
    expect_error(launch!(queue, |x| [*x].map(outer)[0]), Errc::Build, &[WITHOUT, "-> `outer` ("]);
    Ok(())
}

fn a_direct_call_and_an_unused_object_need_none(queue: &Queue) -> Outcome {
    let direct = launch!(queue, |x| {
        let _object: &dyn Score = &Flat(*x);
        Flat(*x).score(1) + Score::twice(&Flat(10))
    });
    assert_eq!(direct?, [27]);
    Ok(())
}

#[device]
fn double(x: i32) -> i32 {
    2 * x
}

#[device]
fn through(function: fn(i32) -> i32, x: i32) -> i32 {
    function(x)
}

#[device]
fn generic(function: impl Fn(i32) -> i32, x: i32) -> i32 {
    function(x + 1)
}

fn a_function_pointer_has_a_message_of_its_own(queue: &Queue) -> Outcome {
    let chain = format!("`through` ({}) -> `function`", place_of!("function(x)"));
    for (refused, chain) in [
        (launch!(queue, |x| through(double, *x)), &*chain),
        (launch!(queue, assume_indirect_calls | x | through(|it: i32| it, *x)), &chain),
        (launch!(queue, |x| [double, i32::abs][*x as usize % 2](*x)), "`subject` ("),
        (launch!(queue, |x| generic(if *x > 0 { double } else { i32::abs }, *x)), "`generic` ("),
    ] {
        assert!(!format!("{refused:?}").contains("virtual call"), "{refused:?}");
        expect_error(refused, Errc::Build, &["function pointer", chain]);
    }
    assert_eq!(launch!(queue, |x| generic(double, *x))?, [8]);
    Ok(())
}

#[device]
impl Score for u8 {
    fn score(&self, _: i32) -> i32 {
        1
    }
}

fn a_dyn_closure_or_a_number_as_an_object_is_refused(queue: &Queue) -> Outcome {
    let closure = launch!(queue, assume_indirect_calls | x | (&double as &dyn Fn(i32) -> i32)(*x));
    expect_error(closure, Errc::Build, &["virtual call to a closure", "`impl Fn`"]);
    let number = launch!(queue, assume_indirect_calls | x | inner(&(*x as u8)));
    expect_error(number, Errc::Build, &["only a `#[device]` struct or enum"]);
    Ok(())
}

/// On the host this call reaches the reference's default method, and not `Flat`'s.
fn a_trait_that_references_implement_too_is_refused(queue: &Queue) -> Outcome {
    #[device]
    trait Sides {
        fn sides(&self) -> i32 {
            0
        }
    }
    #[device(indirectly_callable)]
    impl Sides for Flat {
        fn sides(&self) -> i32 {
            4
        }
    }
    impl Sides for &mut Flat {}
    let launched = launch!(
        queue,
        assume_indirect_calls | x | {
            let all: [&dyn Sides; 1] = [&&mut Flat(*x)];
            all[0].sides()
        }
    );
    expect_error(launched, Errc::Build, &["`Sides`", "also implemented for a reference"]);
    Ok(())
}

fn a_standard_traits_object_of_several_types_is_refused(queue: &Queue) -> Outcome {
    #[device]
    struct Ones;
    #[device]
    impl Iterator for Ones {
        type Item = i32;

        fn next(&mut self) -> Option<i32> {
            Some(1)
        }
    }
    let iterated = launch!(queue, |x| {
        let (mut ones, mut range, mut sum) = (Ones, 5..9, 0);
        let numbers: &mut dyn Iterator<Item = i32> = if *x > 5 { &mut ones } else { &mut range };
        for number in numbers {
            sum += number;
        }
        sum
    });
    macro_rules! printed {
        ($a:expr, $b:expr) => {
            launch!(queue, |x| {
                let (a, b) = ($a, $b);
                let shown: &dyn std::fmt::Debug = if *x > 5 { &a } else { &b };
                println!("{shown:?}");
                0
            })
        };
    }
    for refused in
        [iterated, printed!(1, 1.5), printed!(Some(1), Some(1.5)), printed!((1,), (1, 2))]
    {
        expect_error(refused, Errc::Build, &["several types", "`#[device]` trait"]);
    }
    Ok(())
}

fn a_barrier_inside_a_choice_of_methods_is_refused(queue: &Queue) -> Outcome {
    #[device]
    trait Share {
        fn total(&self, item: &NdItem<1>) -> i32 {
            item.group().reduce(1, Plus)
        }
    }
    #[device(indirectly_callable)]
    impl Share for Flat {}
    #[device(indirectly_callable)]
    impl Share for Hidden {}
    #[kernel(assume_indirect_calls)]
    fn share<const MIXED: bool>(item: NdItem<1>, x: &mut i32) {
        let object: &dyn Share = if MIXED && *x > 0 { &Hidden(0) } else { &Flat(0) };
        *x = object.total(&item);
    }
    let (range, mut x) = (NdRange::new(4, 4), Buffer::from_slice(queue, &[0, 1, 0, 1])?);
    let mixed = queue.parallel_for(range, share::<true>::bind(&mut x));
    expect_error(mixed, Errc::Build, &["`Share::total`", "barrier"]);
    queue.parallel_for(range, share::<false>::bind(&mut x))?;
    assert_eq!(x.to_vec()?, [4; 4]);
    Ok(())
}

fn the_dump_marks_each_kind_of_call() -> Outcome {
    let folder = TempDir::new()?;
    let body = || {
        let queue = &Queue::new(sycl::devices()?.last().unwrap())?;
        assert!(launch!(queue, assume_indirect_calls | x | 2 * outer(*x)).is_ok());
        assert!(launch!(queue, |x| 2 * through(double, *x)).is_err());
        Ok(())
    };
    in_child(|child| child.env("SYCL_DUMP", folder.path()), body)?;
    let paths = fs::read_dir(&folder)?.map(|entry| entry.unwrap().path());
    let dumps = paths.filter(|path| path.extension().unwrap() == "ir").map(fs::read_to_string);
    let dumps = dumps.collect::<Result<String, _>>()?;
    for line in [
        format!("direct call outer -> inner at {}", place_of!("1 + inner(")),
        format!("virtual call inner -> Score::score at {}", place_of!("score(10)")),
        format!("pointer call through -> function at {}", place_of!("function(x)")),
    ] {
        assert!(dumps.contains(&line), "`{line}` is not in:\n{dumps}");
    }
    Ok(())
}
