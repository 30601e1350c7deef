//! Choosing by aspects and by score, among the CUDA stand-in's two devices and the native CPU.

use sycl::prelude::*;
use sycl::{default_device_by, default_device_with};

use crate::harness::{Outcome, expect_error};
use crate::stand_in::run;

tests! {
    once:
        aspects_are_required_and_denied,
        each_device_that_aspects_rule_out_gets_its_reason,
        the_highest_score_wins_and_a_tie_goes_to_the_default,
        each_device_that_a_score_rejects_gets_its_reason,
        free_memory_is_a_score;
}

fn aspects_are_required_and_denied() -> Outcome {
    run(|_| {
        let devices = sycl::devices()?;
        assert_eq!(default_device_with(&[], &[])?, devices[0]);
        assert_eq!(default_device_with(&[Aspect::Fp64], &[Aspect::Emulated])?, devices[0]);
        assert_eq!(default_device_with(&[Aspect::Fp64, Aspect::Cpu], &[])?, devices[2]);
        assert_eq!(default_device_with(&[], &[Aspect::Custom, Aspect::Gpu])?, devices[2]);
        Ok(())
    })
}

fn each_device_that_aspects_rule_out_gets_its_reason() -> Outcome {
    run(|_| {
        let cpu = format!("[native_cpu:0] {}: lacks gpu", sycl::devices()?[2].name());
        let words = ["[cuda:0] Stand-in 0: lacks native, has offload", "[cuda:1]", &cpu];
        let chosen = default_device_with(&[Aspect::Gpu, Aspect::Native], &[Aspect::Offload]);
        expect_error(chosen, Errc::Runtime, &words);
        Ok(())
    })
}

/// Gives the devices these scores, in the order of the list.
fn by_scores(scores: [Option<f32>; 3]) -> sycl::Result<Device> {
    let devices = sycl::devices()?;
    default_device_by(|device| scores[devices.iter().position(|it| it == device).unwrap()])
}

fn the_highest_score_wins_and_a_tie_goes_to_the_default() -> Outcome {
    run(|_| {
        for (scores, winner) in [
            ([Some(1.0), Some(2.0), Some(1.5)], 1),
            ([Some(1.0), Some(2.0), Some(3.0)], 2),
            ([Some(2.0); 3], 0),
            ([Some(1.0), Some(2.0), Some(2.0)], 1),
            ([Some(-1.0), None, Some(0.0)], 2),
            ([Some(f32::NAN), Some(0.0), None], 1),
        ] {
            assert_eq!(by_scores(scores)?, sycl::devices()?[winner], "{scores:?}");
        }
        Ok(())
    })
}

fn each_device_that_a_score_rejects_gets_its_reason() -> Outcome {
    run(|_| {
        let words = ["Stand-in 0: its score is -1", "Stand-in 1: it has no score", "is NaN"];
        expect_error(by_scores([Some(-1.0), None, Some(f32::NAN)]), Errc::Runtime, &words);
        Ok(())
    })
}

fn free_memory_is_a_score() -> Outcome {
    run(|_| {
        let _taken = Buffer::<u8>::zeroed(&Queue::new(&sycl::default_device()?)?, 1 << 20)?;
        let roomiest = default_device_by(|it| it.free_memory().filter(|_| it.has(Aspect::Gpu)))?;
        assert_eq!(roomiest.name(), "Stand-in 1");
        Ok(())
    })
}
