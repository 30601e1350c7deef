//! The different codes that one kernel has among the devices of a target.

use std::collections::{HashMap, HashSet};

use sycl_compiler::ir;
use sycl_compiler::passes::Profile;
use sycl_core::__image::{Case, CompilerInput, ImageFormat};
use sycl_core::hal::{Program, SpirvDialect};

use crate::{ArchCategory, Architecture, Aspect, Target};

pub struct Variant {
    pub ir: ir::Kernel,
    pub input: CompilerInput,
    pub cases: Vec<Case>,
}

/// No two have one fingerprint. A device that would refuse the kernel adds none.
pub fn of(forms: &[&Program], target: Target) -> Vec<Variant> {
    let format = target.format();
    let (mut variants, mut positions) = (Vec::new(), HashMap::new());
    for (program, is_pitched) in forms.iter().zip([false, true]) {
        let (asked, asks_architecture) = (program.asked_aspects(), program.asks_architecture());
        for (architecture, aspects) in devices(program, target) {
            let profile = Profile { architecture, has: &|aspect| aspects.contains(&aspect) };
            let Ok(ir) = program.for_device(&profile) else { continue };
            let names = |are_there| {
                let aspects = &aspects;
                let chosen = asked.iter().filter(move |it| aspects.contains(it) == are_there);
                chosen.map(Aspect::to_string)
            };
            // The drivers that take machine code all have sub-groups.
            let choices = match ir.sub_group_size {
                None | Some(1) if format == ImageFormat::Spirv => &[true, false][..],
                _ => &[true],
            };
            for &sub_groups in choices {
                let is_cpu = asked.contains(&Aspect::Cpu).then(|| aspects.contains(&Aspect::Cpu));
                for (input, only_for_cpus) in inputs(&ir, format, sub_groups, is_cpu) {
                    let position = *positions.entry(input.fingerprint()).or_insert_with(|| {
                        let ir = ir.clone().into_owned();
                        variants.push(Variant { ir, input, cases: Vec::new() });
                        variants.len() - 1
                    });
                    let cpu = |is_there| {
                        (only_for_cpus == Some(is_there)).then(|| Aspect::Cpu.to_string())
                    };
                    variants[position].cases.push(Case {
                        is_pitched,
                        sub_groups: format.is_from_spirv().then_some(sub_groups),
                        architecture: asks_architecture.then_some(architecture.parts()),
                        has: names(true).chain(cpu(true)).collect(),
                        lacks: names(false).chain(cpu(false)).collect(),
                    });
                }
            }
        }
    }
    variants
}

/// The kernel's code. If a CPU's differs from other devices', there are two, and each says whether it is the
/// CPU's. `is_cpu` is known already if the kernel asks.
fn inputs(
    ir: &ir::Kernel,
    format: ImageFormat,
    sub_groups: bool,
    is_cpu: Option<bool>,
) -> Vec<(CompilerInput, Option<bool>)> {
    let input = |is_cpu| CompilerInput::new(ir, format, SpirvDialect { sub_groups, is_cpu });
    match (format, is_cpu) {
        (ImageFormat::Spirv, Some(is_cpu)) => vec![(input(is_cpu), None)],
        (ImageFormat::Spirv, None) => match [false, true].map(input) {
            [others, cpus] if others.code == cpus.code => vec![(others, None)],
            [others, cpus] => vec![(others, Some(false)), (cpus, Some(true))],
        },
        _ => vec![(input(format == ImageFormat::IntelCpu), None)],
    }
}

/// Each kind of device that the kernel can tell from the others, with the aspects that it has of
/// those that the kernel asks about.
fn devices(program: &Program, target: Target) -> Vec<(Architecture, Vec<Aspect>)> {
    let (asked, asks_architecture) = (program.asked_aspects(), program.asks_architecture());
    let (mut devices, mut seen) = (Vec::new(), HashSet::new());
    for architecture in target.architectures() {
        let is_lacking = |size| !target.may_have_sub_groups_of(architecture, size);
        if program.ir.sub_group_size.is_some_and(is_lacking) {
            continue;
        }
        let mut sets = vec![Vec::new()];
        for &aspect in &asked {
            let having = sets.iter().map(|set| [&set[..], &[aspect]].concat()).collect();
            match answer(target.format(), architecture, aspect) {
                Some(true) => sets = having,
                Some(false) => {}
                None => sets.extend(having),
            }
        }
        for set in sets {
            if seen.insert((asks_architecture.then_some(architecture), set.clone())) {
                devices.push((architecture, set));
            }
        }
    }
    devices
}

/// `None` if it differs between the devices that take this format, or between their drivers.
fn answer(format: ImageFormat, architecture: Architecture, aspect: Aspect) -> Option<bool> {
    let is_gpu = match architecture.category() {
        _ if architecture == Architecture::UNKNOWN => None,
        None | Some(ArchCategory::IntelCpu) => Some(false),
        Some(_) => Some(true),
    };
    match aspect {
        _ if architecture.lacks(aspect) => Some(false),
        Aspect::Offload => Some(true),
        Aspect::Native | Aspect::HostDebuggable => Some(false),
        Aspect::Gpu => is_gpu,
        Aspect::Cpu => is_gpu.map(|is_gpu| !is_gpu),
        Aspect::Accelerator | Aspect::Custom => is_gpu.map(|_| false),
        Aspect::Fp64 | Aspect::Atomic64 => {
            (!matches!(format, ImageFormat::Spirv | ImageFormat::IntelGpu)).then_some(true)
        }
        _ => None,
    }
}
