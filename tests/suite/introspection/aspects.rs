//! What a kernel asks of its device, and what it needs.

use sycl::prelude::*;
use sycl::{ArchCategory, Architecture, this_architecture, this_device_has as has};

use crate::harness::{Outcome, expect_error};
use crate::stand_in::level_zero::on_a_device_without_wide_numbers;

tests! {
    once:
        outside_a_kernel_code_is_native,
        a_guarded_branch_runs_on_a_device_that_lacks_its_aspect,
        a_missing_aspect_is_refused_with_the_line_that_needs_it;
    on_each_device:
        a_device_is_either_native_or_offload,
        a_kernel_gets_the_answers_of_its_device,
        a_kernel_gets_the_architecture_of_its_device,
        each_form_of_guard_takes_the_branch_of_its_device;
}

const ASPECTS: [Aspect; 12] = [
    Aspect::Cpu,
    Aspect::Gpu,
    Aspect::Accelerator,
    Aspect::Custom,
    Aspect::Emulated,
    Aspect::HostDebuggable,
    Aspect::Fp16,
    Aspect::Fp64,
    Aspect::Atomic64,
    Aspect::OnlineCompiler,
    Aspect::Native,
    Aspect::Offload,
];

fn outside_a_kernel_code_is_native() -> Outcome {
    assert!(has(Aspect::Native) && !has(Aspect::Offload));
    let native = sycl::devices()?.pop().unwrap();
    assert_eq!(ASPECTS.map(has), ASPECTS.map(|aspect| native.has(aspect)));
    assert_eq!(this_architecture(), native.architecture());
    Ok(())
}

fn a_device_is_either_native_or_offload(queue: &Queue) -> Outcome {
    let (device, is_native) = (queue.device(), queue.backend() == Backend::ExtOneapiNativeCpu);
    let answers =
        [Aspect::Native, Aspect::HostDebuggable, Aspect::Offload].map(|it| device.has(it));
    assert_eq!(answers, [is_native, is_native, !is_native]);
    Ok(())
}

fn a_kernel_gets_the_answers_of_its_device(queue: &Queue) -> Outcome {
    #[kernel]
    fn ask(item: Item<1>, answer: &mut u8) {
        *answer = has(ASPECTS[item.linear_id()]) as u8;
    }
    let mut answers = Buffer::zeroed(queue, ASPECTS.len())?;
    queue.parallel_for(answers.len(), ask::bind(&mut answers))?;
    assert_eq!(answers.to_vec()?, ASPECTS.map(|aspect| u8::from(queue.device().has(aspect))));
    Ok(())
}

#[device]
fn classify(architecture: Architecture) -> [u8; 5] {
    let category = match architecture.category() {
        Some(ArchCategory::IntelCpu) => 1,
        Some(ArchCategory::IntelGpu) => 2,
        Some(ArchCategory::NvidiaGpu) => 3,
        Some(ArchCategory::AmdGpu) => 4,
        _ => 0,
    };
    [
        category,
        (architecture == Architecture::X86_64) as u8,
        matches!(architecture, Architecture::NVIDIA_GPU_SM_90 | Architecture::UNKNOWN) as u8,
        architecture.is_at_least(Architecture::NVIDIA_GPU_SM_80) as u8,
        architecture.is_at_least(Architecture::INTEL_CPU_SPR) as u8,
    ]
}

fn a_kernel_gets_the_architecture_of_its_device(queue: &Queue) -> Outcome {
    const OTHERS: [Architecture; 6] = [
        Architecture::INTEL_CPU_GNR,
        Architecture::INTEL_GPU_PVC,
        Architecture::NVIDIA_GPU_SM_75,
        Architecture::NVIDIA_GPU_SM_90,
        Architecture::AMD_GPU_GFX90A,
        Architecture::X86_64,
    ];
    #[kernel]
    fn ask(item: Item<1>, answer: &mut [u8; 5]) {
        *answer = classify(OTHERS.get(item.linear_id()).copied().unwrap_or(this_architecture()));
    }
    let mut answers = Buffer::zeroed(queue, OTHERS.len() + 1)?;
    queue.parallel_for(answers.len(), ask::bind(&mut answers))?;
    let all = OTHERS.into_iter().chain([queue.device().architecture()]);
    assert_eq!(answers.to_vec()?, Vec::from_iter(all.map(classify)));
    Ok(())
}

/// 2^24 + 1, which an `f32` rounds to 2^24.
const ODD: u32 = 16_777_217;

#[device]
fn wide(x: u32) -> u32 {
    (f64::from(x) * 0.5 * 2.0) as u32
}

#[device]
fn narrow(x: u32) -> u32 {
    (x as f32 * 0.5 * 2.0) as u32
}

#[device]
fn after_an_early_return(x: u32) -> u32 {
    if !has(Aspect::Fp64) {
        return narrow(x);
    }
    wide(x)
}

#[device]
fn precision() -> Option<u8> {
    has(Aspect::Fp64).then_some(64)
}

/// The `f64` parameters count only where they are used.
#[kernel]
fn guarded(x: u32, one: f64, ones: &[f64], counter: &[Atomic<u64>], out: &mut [u32; 7]) {
    let mut is_wide = false;
    if has(Aspect::Fp64) {
        is_wide = true;
    }
    *out = [
        if has(Aspect::Fp64) { wide(x) } else { narrow(x) },
        if x > 0 && has(Aspect::Fp64) { wide(x) } else { narrow(x) },
        if x == 0 || !is_wide { narrow(x) } else { wide(x) },
        after_an_early_return(x),
        precision().map_or_else(|| narrow(x), |_| wide(x)),
        match (has(Aspect::Fp64), x) {
            (true, 1..) => (f64::from(x) * one * ones[0]) as u32,
            _ => narrow(x),
        },
        (0..x % 3).fold(0, |_, _| if is_wide { wide(x) } else { narrow(x) }),
    ];
    if has(Aspect::Atomic64) {
        counter[0].fetch_add(1, Ordering::Relaxed);
    }
}

fn each_form_of_guard_takes_the_branch_of_its_device(queue: &Queue) -> Outcome {
    let (device, ones) = (queue.device(), Buffer::filled(queue, 1, 1.0)?);
    let (mut counter, mut out) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
    queue.single_task(guarded::bind(ODD, 1.0, &ones, &mut counter, &mut out))?;
    assert_eq!(out.to_vec()?, [[if device.has(Aspect::Fp64) { ODD } else { ODD - 1 }; 7]]);
    assert_eq!(counter.to_vec()?, [u64::from(device.has(Aspect::Atomic64))]);
    Ok(())
}

fn a_guarded_branch_runs_on_a_device_that_lacks_its_aspect() -> Outcome {
    on_a_device_without_wide_numbers(each_form_of_guard_takes_the_branch_of_its_device)
}

fn a_missing_aspect_is_refused_with_the_line_that_needs_it() -> Outcome {
    #[kernel]
    fn through_a_call(x: &mut u32) {
        *x += 1;
        *x = wide(*x);
    }
    #[kernel]
    fn only_a_constant(out: &mut f64) {
        *out = 2.5;
    }
    #[kernel]
    fn counting(counter: &[Atomic<u64>]) {
        counter[0].fetch_add(2, Ordering::Relaxed);
    }
    on_a_device_without_wide_numbers(|queue| {
        let mut x = Buffer::filled(queue, 1, 7)?;
        let (mut double, mut counter) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, 1)?);
        for (launched, aspect, code) in [
            (queue.single_task(through_a_call::bind(&mut x)), "`fp64`", "(f64::from(x) * 0.5"),
            (queue.single_task(only_a_constant::bind(&mut double)), "`fp64`", "*out = 2.5"),
            (queue.single_task(counting::bind(&mut counter)), "`atomic64`", "fetch_add(2"),
        ] {
            expect_error(launched, Errc::KernelNotSupported, &[aspect, &(place_of!(code) + " ")]);
        }
        assert_eq!(x.to_vec()?, [7]);
        Ok(())
    })
}
