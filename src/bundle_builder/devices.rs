//! The kinds of device that a target covers, and the different codes that one kernel has among them.

use std::collections::{HashMap, HashSet};

use sycl_abi::ImageFormat;
use sycl_abi::plan::Compiled;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_core::__image::Case;
use sycl_core::hal::Program;

use crate::{ArchCategory, Architecture, Aspect, Target};

/// What one image is compiled from, and the launches that it serves.
pub struct ImageCode {
    pub compiled: Compiled,
    pub cases: Vec<Case>,
}

/// The distinct codes that the `programs` compile to on the target's devices, told apart by their
/// fingerprints. A device that would refuse the kernel adds none.
pub fn codes(programs: &[&Program], target: Target) -> Vec<ImageCode> {
    let (format, dialect) = (target.format(), target.format().dialect());
    let (mut codes, mut positions) = (Vec::new(), HashMap::new());
    for program in programs {
        let (linked, variant) =
            (program.linked().expect("its function is in this process"), program.plan.variant);
        let (asked, asks_architecture) =
            (linked.elaborated.asked_aspects(), linked.elaborated.asks_architecture());
        // Every driver that takes machine code has sub-groups, so only SPIR-V also needs a form
        // without them.
        let sub_groups = match program.info.reqd_sub_group_size() {
            None | Some(1) if format == ImageFormat::Spirv => &[true, false][..],
            _ => &[true],
        };
        for (architecture, aspects) in devices(program, target, &asked, asks_architecture) {
            let cpus = match format {
                ImageFormat::Spirv if !asked.contains(&Aspect::Cpu) => vec![false, true],
                _ => vec![format == ImageFormat::IntelCpu || aspects.contains(&Aspect::Cpu)],
            };
            for &has_sub_groups in sub_groups {
                let compile = |&is_cpu: &bool| {
                    let aspects = aspects.clone();
                    let target = TargetInfo {
                        architecture,
                        aspects,
                        has_sub_groups,
                        is_cpu,
                        ..TargetInfo::new(dialect)
                    };
                    sycl_compiler::compile(linked.kernel, &target.with_usual_faults(), variant).ok()
                };
                let mut each = Vec::from_iter(cpus.iter().filter_map(compile));
                each.dedup_by(|cpus, others| cpus.code == others.code);
                let differs_for_cpus = each.len() > 1;
                for (compiled, &is_cpu) in each.into_iter().zip(&cpus) {
                    let position = *positions.entry(compiled.fingerprint()).or_insert_with(|| {
                        codes.push(ImageCode { compiled, cases: Vec::new() });
                        codes.len() - 1
                    });
                    let names = |are_there| {
                        let chosen = asked.iter().filter(|it| aspects.contains(it) == are_there);
                        let cpu = (differs_for_cpus && is_cpu == are_there).then_some(&Aspect::Cpu);
                        chosen.chain(cpu).map(Aspect::to_string).collect()
                    };
                    codes[position].cases.push(Case {
                        variant,
                        sub_groups: (dialect == Dialect::Spirv).then_some(has_sub_groups),
                        architecture: asks_architecture.then_some(architecture.parts()),
                        has: names(true),
                        lacks: names(false),
                    });
                }
            }
        }
    }
    codes
}

/// Each kind of device of the target that the kernel can tell from the others. A kind is an architecture,
/// with the subset of the `asked` aspects that such a device has.
fn devices(
    program: &Program,
    target: Target,
    asked: &[Aspect],
    asks_architecture: bool,
) -> Vec<(Architecture, Vec<Aspect>)> {
    let (mut devices, mut seen) = (Vec::new(), HashSet::new());
    for architecture in target.architectures() {
        let is_lacking = |size| !target.may_have_sub_groups_of(architecture, size);
        if program.info.reqd_sub_group_size().is_some_and(is_lacking) {
            continue;
        }
        let mut sets = vec![Vec::new()];
        for &aspect in asked {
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

/// Whether the devices of this architecture that take this format have `aspect`. `None` if that
/// differs between the devices, or between their drivers.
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
