//! Which form of a kernel a launch takes, and when one is built. `tests/random-kernels` tries the forms' code.

use std::process::Command;
use std::sync::Mutex;
use std::{env, thread};

use sycl::prelude::*;
use sycl::{BundleBuilder, CodeOrigin, Target};
use sycl_tests::stand_in::Installed;

use crate::harness::{Outcome, expect_error, in_child, need};
use crate::images::install;
use crate::runtime::capture::capture;
use crate::runtime::takes_threads;
use crate::stand_in::{first_queue, keeping_books};

tests! {
    once:
        the_variable_chooses_which_launches_are_specialised,
        a_prepared_kernel_compiles_nothing_in_a_capture;
    on_each_device(compiles):
        a_launch_that_is_one_short_faults_after_a_good_one,
        many_shapes_and_lengths_build_few_forms,
        a_graph_replays_the_form_that_it_recorded,
        a_reduction_and_a_slice_at_an_offset_get_the_right_form,
        an_installed_image_serves_large_launches;
    on_each_device(|it| compiles(it) && takes_threads(it)): threads_and_contexts_each_get_the_right_form;
}

const VARIABLE: &str = "SYCL_SPECIALIZE";

/// The fewest work-items of a launch that is specialised by default.
const LARGE: usize = 4096;

fn compiles(device: &Device) -> bool {
    !device.has(Aspect::Native)
}

/// Keeps the runtime's log, which has a line for each build.
struct Log(Mutex<String>);

static LOG: Log = Log(Mutex::new(String::new()));

impl log::Log for Log {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        *self.0.lock().unwrap() += &format!("{}\n", record.args());
    }

    fn flush(&self) {}
}

fn logged(text: &str) -> usize {
    LOG.0.lock().unwrap().matches(text).count()
}

fn builds() -> usize {
    logged("built kernel `")
}

fn with_a_log(body: impl FnOnce() -> Outcome) -> Outcome {
    log::set_logger(&LOG).unwrap();
    log::set_max_level(log::LevelFilter::Debug);
    body()?;
    assert_eq!(logged("cannot specialise"), 0);
    Ok(())
}

/// Runs `body` in a process that has the default setting, and has built nothing.
fn afresh(body: impl FnOnce() -> Outcome) -> Outcome {
    in_child(|child| child.env_remove(VARIABLE), || with_a_log(body)).map(drop)
}

fn on_the_stand_in(setting: &str, body: impl FnOnce(&Queue) -> Outcome) -> Outcome {
    let driver = Installed::cuda();
    let variables = ["SYCL_CUDA_LIBRARY", "SYCL_NVRTC_LIBRARY"].map(|name| (name, driver.path()));
    keeping_books(
        &driver,
        |child: &mut Command| child.envs(variables).env(VARIABLE, setting),
        |_| with_a_log(|| body(&first_queue()?)),
    )
}

#[kernel]
fn shift(item: Item<1>, by: usize, from: &[u32], to: &mut u32) {
    *to = from[item.linear_id().wrapping_add(by)];
}

fn numbers(queue: &Queue, len: usize) -> sycl::Result<Buffer<u32>> {
    Buffer::from_slice(queue, &Vec::from_iter(0..len as u32))
}

/// Shifts a slice of `len` elements, and checks the result or the fault.
fn expect_a_shift(queue: &Queue, by: usize, len: usize) -> Outcome {
    let mut to = Buffer::zeroed(queue, LARGE)?;
    queue.parallel_for(LARGE, shift::bind(by, &numbers(queue, len)?, &mut to))?;
    if by.saturating_add(LARGE) > len {
        expect_error(queue.wait(), Errc::Kernel, &[&place_of!("*to = from["), "out of bounds"]);
    } else {
        assert!(to.to_vec()?.into_iter().eq((by as u32..).take(LARGE)));
    }
    Ok(())
}

fn a_launch_that_is_one_short_faults_after_a_good_one(queue: &Queue) -> Outcome {
    afresh(|| {
        expect_a_shift(queue, 3, LARGE + 3)?;
        expect_a_shift(queue, 0, LARGE + 9)?;
        assert_eq!(builds(), 1, "both launches take the form with no check");
        expect_a_shift(queue, 3, LARGE + 2)?;
        expect_a_shift(queue, 4, LARGE + 3)?;
        expect_a_shift(queue, 3, LARGE + 3)?;
        assert_eq!(builds(), 2, "the short launches take a form of their own");
        expect_a_shift(queue, usize::MAX, LARGE + 3)?;
        expect_a_shift(queue, 1 << 32, LARGE + 3)
    })
}

/// Each slice that is too short needs a form that keeps its check, although only `wanted` is read.
#[kernel]
fn pick(
    item: NdItem<1>,
    wanted: u32,
    a: &[u32],
    b: &[u32],
    c: &[u32],
    tile: Local<u32>,
    out: &mut u32,
) {
    let (id, lane) = (item.global_linear_id(), item.local_linear_id());
    let value = match wanted ^ *out {
        0 => a[id],
        1 => b[id],
        2 => c[id],
        _ => 0,
    };
    tile.set(lane, value);
    item.barrier();
    *out = tile.get(lane ^ 1) + tile.get(tile.len() - 1);
}

fn many_shapes_and_lengths_build_few_forms(queue: &Queue) -> Outcome {
    afresh(|| {
        let slices = [numbers(queue, LARGE)?, numbers(queue, LARGE - 1)?];
        for round in 0..64_usize {
            let (size, wanted) = (2 << (round % 5), round % 3);
            let is_short = [3, 4, 5].map(|bit| round >> bit & 1);
            let ([a, b, c], mut out) =
                (is_short.map(|it| &slices[it]), Buffer::zeroed(queue, LARGE)?);
            let tile = sycl::local(size + 1 + round % 7);
            queue.parallel_for(
                NdRange::new(LARGE, size),
                pick::bind(wanted as u32, a, b, c, tile, &mut out),
            )?;
            match is_short[wanted] {
                0 => assert!(
                    out.to_vec()?.into_iter().eq((0..LARGE as u32).map(|id| id ^ 1)),
                    "{round}"
                ),
                _ => expect_error(queue.wait(), Errc::Kernel, &["out of bounds"]),
            }
        }
        assert!(
            (12..=13).contains(&builds()),
            "{} are not twelve forms and the general one",
            builds()
        );
        Ok(())
    })
}

fn a_graph_replays_the_form_that_it_recorded(queue: &Queue) -> Outcome {
    afresh(|| {
        let (from, mut to) = (numbers(queue, LARGE + 3)?, Buffer::zeroed(queue, LARGE)?);
        let mut record = |by| {
            queue.record(|it| it.parallel_for(LARGE, shift::bind(by, &from, &mut to)).map(drop))
        };
        let (mut good, mut short) = (record(3)?, record(4)?);
        for queue in [queue, &Queue::new(queue.device())?] {
            queue.replay(&mut short, (&from, &mut to))?;
            expect_error(queue.wait(), Errc::Kernel, &[&place_of!("*to = from[")]);
            queue.replay(&mut good, (&from, &mut to))?;
            assert!(to.to_vec()?.into_iter().eq((3..).take(LARGE)));
        }
        assert_eq!(builds(), 2);
        Ok(())
    })
}

#[kernel]
fn add_fours(item: Item<1>, from: &[u32], total: &mut Reducer<u32, Plus>) {
    let first = item.linear_id() * 4;
    total.combine(from[first] + from[first + 1] + from[first + 2] + from[first + 3]);
}

fn a_reduction_and_a_slice_at_an_offset_get_the_right_form(queue: &Queue) -> Outcome {
    let (from, mut total) = (numbers(queue, 4 * LARGE + 8)?, Buffer::zeroed(queue, 1)?);
    for (start, missing) in [(4, 0), (1, 0), (0, 0), (4, 1), (8, 0)] {
        let part = start..start + 4 * LARGE - missing;
        let slice = from.slice(part.clone())?;
        queue.parallel_for(LARGE, add_fours::bind(&slice, sycl::overwrite(&mut total)))?;
        match missing {
            0 => assert_eq!(total.to_vec()?, [part.sum::<usize>() as u32]),
            _ => expect_error(queue.wait(), Errc::Kernel, &[&place_of!("total.combine(from[")]),
        }
    }
    Ok(())
}

fn threads_and_contexts_each_get_the_right_form(queue: &Queue) -> Outcome {
    afresh(|| {
        let contexts = [queue.context().clone(), Context::new(queue.device())?];
        thread::scope(|scope| {
            for number in 0..6 {
                let queue = Queue::with_context(&contexts[number % 2], queue.device()).unwrap();
                // There are more lengths than the runtime remembers. No shift is even, so none gets vectors.
                let lens =
                    (0..20).map(move |it| (2 * it + 1, LARGE + 2 * it + (it + number / 2) % 2));
                scope.spawn(move || {
                    lens.for_each(|(by, len)| expect_a_shift(&queue, by, len).unwrap())
                });
            }
        });
        assert_eq!(builds(), 4, "each context builds a form with the check, and one without");
        Ok(())
    })
}

fn an_installed_image_serves_large_launches(queue: &Queue) -> Outcome {
    afresh(|| {
        let target = match queue.backend() {
            Backend::ExtOneapiCuda => queue.device().architecture().to_string().parse()?,
            _ => Target::SPIR64,
        };
        install(BundleBuilder::new().kernels([shift::ID]).targets([target]).build()?);
        expect_a_shift(queue, 3, LARGE + 3)?;
        expect_a_shift(queue, 3, LARGE + 2)?;
        let built = builds();
        let origin = queue.kernel_device_info(shift::ID)?.origin();
        need(origin == CodeOrigin::Image(target), "a driver that takes SPIR-V or cubins")?;
        assert_eq!((built, logged(": Image(")), (1, 1));
        Ok(())
    })
}

fn a_prepared_kernel_compiles_nothing_in_a_capture() -> Outcome {
    on_the_stand_in("", |queue| {
        let (from, mut to) = (numbers(queue, LARGE)?, Buffer::zeroed(queue, LARGE)?);
        queue.prepare(shift::ID)?;
        let mut launch =
            || Ok(queue.parallel_for(LARGE, shift::bind(0, &from, &mut to)).map(drop)?);
        capture(queue, &mut launch)?();
        assert_eq!(builds(), 1);
        launch()?;
        assert_eq!(builds(), 2, "outside a capture the same launch gets its own form");
        Ok(())
    })
}

fn the_variable_chooses_which_launches_are_specialised() -> Outcome {
    let body = |queue: &Queue| {
        let mut counts = Vec::new();
        for items in [LARGE - 1, LARGE] {
            for by in [0, 1] {
                let (from, mut to) = (numbers(queue, items)?, Buffer::zeroed(queue, items)?);
                queue.parallel_for(items, shift::bind(by, &from, &mut to))?;
            }
            counts.push(builds());
        }
        let (expected, warnings) = match &*env::var(VARIABLE)? {
            "never" | "NEVER" => ([1, 1], 0),
            // Only the second length is a multiple of a vector's.
            "always" | " Always " => ([2, 3], 0),
            "large" | "" => ([1, 3], 0),
            _ => ([1, 3], 1),
        };
        assert_eq!(counts, expected);
        assert_eq!(logged("so it is ignored. Set it to `never`, `large` or `always`"), warnings);
        Ok(())
    };
    let settings = ["never", "NEVER", "always", " Always ", "large", "", "1", "nevermore"];
    settings.into_iter().try_for_each(|setting| on_the_stand_in(setting, body))
}
