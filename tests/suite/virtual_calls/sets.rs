//! Named sets of implementations.

use sycl::prelude::*;
use sycl::{ObjectBuffer, ObjectVec};

use crate::harness::{Outcome, expect_error, need};
use crate::stand_in::level_zero::on_a_device_without_wide_numbers;

tests! {
    once: a_kernel_inherits_the_aspects_of_its_sets_and_of_no_others;
    on_each_device:
        a_kernel_may_name_several_sets,
        the_wrong_set_is_refused_like_none,
        an_object_made_outside_the_sets_is_refused,
        an_object_from_outside_the_sets_is_refused_at_launch,
        an_empty_set_is_invalid,
        device_has_must_list_what_the_sets_need;
}

struct Cheap;
struct Exact;
struct Adaptive;
struct Counting;
struct Empty;

#[device]
trait Step {
    fn step(&self, x: u32) -> u32;
}

macro_rules! steps {
    ($($name:ident $(in $set:ident)?: |$x:ident| $body:expr;)*) => {$(
        #[device]
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        struct $name;

        #[device($(indirectly_callable_in($set))?)]
        impl Step for $name {
            fn step(&self, $x: u32) -> u32 {
                $body
            }
        }
    )*};
}

steps! {
    Increment in Cheap: |x| x + 1;
    Root in Exact: |x| f64::from(x).sqrt() as u32;
    Halve in Adaptive: |x| if sycl::this_device_has(Aspect::Fp64) { (f64::from(x) / 2.0) as u32 } else { x / 2 };
    Unmarked: |x| x;
}

/// No kernel makes one, or calls its trait.
#[device]
#[allow(dead_code)]
enum Tally {
    Off,
    Into(Option<[f32; 2]>),
}

#[device]
#[allow(dead_code)]
trait Record {
    fn record(&self, samples: &[u16], totals: &mut [u64]);
}

#[device(indirectly_callable_in(Counting))]
impl Record for Tally {
    fn record(&self, samples: &[u16], totals: &mut [u64]) {
        if let Tally::Into(Some([_, scale])) = self {
            totals[9] = (f64::from(*scale) * f64::from(samples[5])) as u64;
        }
    }
}

#[kernel(assume_indirect_calls_to(First, Second))]
#[allow(clippy::extra_unused_type_parameters)]
fn walk<First, Second>(steps: &[&dyn Step], x: &mut u32) {
    *x = steps.iter().fold(*x, |x, step| step.step(x));
}

fn walk_from_99<First: 'static, Second: 'static>(
    queue: &Queue,
    fill: impl FnOnce(&mut ObjectVec<dyn Step>),
) -> sycl::Result<u32> {
    let (mut steps, mut x) = (ObjectVec::new(), Buffer::filled(queue, 1, 99)?);
    fill(&mut steps);
    queue.single_task(walk::<First, Second>::bind(&ObjectBuffer::new(queue, &steps)?, &mut x))?;
    Ok(x.to_vec()?[0])
}

fn a_kernel_may_name_several_sets(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Fp64), "fp64")?;
    let result = walk_from_99::<Cheap, Exact>(queue, |steps| {
        steps.push(Increment);
        steps.push(Root);
        steps.push(Increment);
    });
    assert_eq!(result?, 11);
    Ok(())
}

fn the_wrong_set_is_refused_like_none(queue: &Queue) -> Outcome {
    let words = [
        "no implementation in the default set or the set `Counting`",
        "`walk` (",
        "`Step::step`",
        "`Cheap`",
    ];
    expect_error(walk_from_99::<(), Counting>(queue, |_| {}), Errc::Build, &words);
    Ok(())
}

fn an_object_made_outside_the_sets_is_refused(queue: &Queue) -> Outcome {
    #[kernel(assume_indirect_calls_to(Cheap))]
    fn either<Other: Step + sycl::Element>(other: Other, x: &mut u32) {
        *x = (if *x > 0 { &Increment as &dyn Step } else { &other }).step(*x);
    }
    let mut x = Buffer::filled(queue, 1, 1)?;
    let in_another = queue.single_task(either::<Halve>::bind(Halve, &mut x));
    expect_error(in_another, Errc::Build, &["`Halve`", "`either` (", "the set `Adaptive`"]);
    let in_none = queue.single_task(either::<Unmarked>::bind(Unmarked, &mut x));
    expect_error(in_none, Errc::Build, &["`Unmarked`", "`#[device(indirectly_callable)]`"]);
    queue.single_task(either::<Increment>::bind(Increment, &mut x))?;
    assert_eq!(x.to_vec()?, [2]);
    Ok(())
}

fn an_object_from_outside_the_sets_is_refused_at_launch(queue: &Queue) -> Outcome {
    assert_eq!(walk_from_99::<Cheap, Cheap>(queue, |steps| steps.push(Increment))?, 100);
    let refused = walk_from_99::<Cheap, Cheap>(queue, |steps| {
        steps.push(Increment);
        steps.push(Root);
    });
    expect_error(refused, Errc::KernelArgument, &["`steps` holds a `Root`", "the set `Exact`"]);
    Ok(())
}

fn an_empty_set_is_invalid(queue: &Queue) -> Outcome {
    expect_error(walk_from_99::<Cheap, Empty>(queue, |_| {}), Errc::Invalid, &["`Empty`", "empty"]);
    Ok(())
}

fn device_has_must_list_what_the_sets_need(queue: &Queue) -> Outcome {
    #[kernel(device_has(), assume_indirect_calls_to(Counting))]
    fn modest() {}
    let words = ["`device_has`", "`fp64`", "`<Tally as Record>::record`", &place_of!("totals[9]")];
    expect_error(queue.single_task(modest::bind()), Errc::Build, &words);
    Ok(())
}

fn a_kernel_inherits_the_aspects_of_its_sets_and_of_no_others() -> Outcome {
    on_a_device_without_wide_numbers(|queue| {
        assert_eq!(walk_from_99::<Cheap, Adaptive>(queue, |steps| steps.push(Halve))?, 49);
        let reachable = walk_from_99::<Cheap, Exact>(queue, |steps| steps.push(Increment));
        expect_error(reachable, Errc::KernelNotSupported, &["`fp64`", &place_of!(".sqrt()")]);
        let uncalled = walk_from_99::<Cheap, Counting>(queue, |steps| steps.push(Increment));
        expect_error(
            uncalled,
            Errc::KernelNotSupported,
            &["`fp64`", "`<Tally as Record>::record`"],
        );
        Ok(())
    })
}
