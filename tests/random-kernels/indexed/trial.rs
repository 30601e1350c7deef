//! Chooses the launches of an indexed kernel, and finds what each should do.

use std::collections::BTreeSet;

use sycl_abi::arguments::{Argument, Arguments};
use sycl_abi::plan::{Variant, WIDEST_ACCESS};
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_abi::{KernelInfo, ParamKind};
use sycl_compiler::interpreter::{Launch, Memory, Stop};
use sycl_compiler::ir::Kernel;
use sycl_compiler::passes::with_features;

use super::IndexedKernel;
use crate::random::Random;

pub const TABLE: [u32; 16] = [3, 1, 4, 15, 9, 2, 6, 5, 35, 8, 97, 93, 23, 84, 62, 64];

/// The bytes of an element of each buffer, in the order of the parameters. The first seven may have any length.
pub const SIZES: [u64; 11] = [1, 1, 2, 4, 8, 4, 4, 2, 3, 4, 4];
const SLICES: usize = 7;

/// A length that only the interpreter's memory can have.
const HUGE: u64 = 1 << 59;

/// The most statements of one work-item. A launch that needs more is left out.
pub const FUEL: usize = 10_000;

/// The arguments of one launch.
#[derive(Clone, Debug)]
pub struct Trial {
    /// The bits of `n`, `m`, `u`, `s` and `d`.
    pub numbers: [u64; 5],
    pub extents: Vec<usize>,
    /// It is empty if the kernel has no groups.
    pub group: Vec<usize>,
    pub locals: [usize; 2],
    /// The elements of each buffer, and those of its allocation that come before them.
    pub lens: [u64; SIZES.len()],
    pub offsets: [u64; SIZES.len()],
    /// The pitch of `triple`, `own` and `out`, if they are views.
    pub pitch: Option<usize>,
}

/// What a launch did.
pub struct Outcome {
    /// The line and the message of each fault that was reported.
    pub faults: BTreeSet<(u32, String)>,
    pub buffers: Vec<Memory>,
}

impl Outcome {
    pub fn of(mut launch: Launch, kernel: &Kernel) -> Result<Self, Stop> {
        launch.run(kernel)?;
        let sites = launch.faults.iter().map(|&site| &kernel.faults[site]);
        let faults = sites.map(|it| (it.source.line, it.message.to_string())).collect();
        Ok(Self { faults, buffers: launch.buffers })
    }
}

impl Trial {
    /// A launch whose slices are as good as endless. Unless it `is_tame`, one or two of its numbers are extreme.
    fn new(info: &KernelInfo, random: &mut Random, is_tame: bool) -> Self {
        let mut numbers = [1_i64, 0, 0, -4, -4]
            .map(|least| (least + random.below(if least == 1 { 8 } else { 9 }) as i64) as u64);
        for _ in 0..if is_tame { 0 } else { 1 + random.below(2) } {
            let edge = random.pick(&[
                0,
                0,
                1 << 28,
                1 << 31,
                1 << 31,
                -1 << 31,
                1 << 32,
                1 << 61,
                i64::MIN,
            ]);
            numbers[random.below(5)] = edge.wrapping_add(random.below(12) as i64 - 8) as u64;
        }
        let dimensions = info.dimensions().expect("the kernel takes an item");
        let groups: &[&[usize]] = match dimensions {
            1 => &[&[8], &[8], &[16], &[3]],
            2 => &[&[2, 4], &[2, 4], &[4, 4], &[1, 3]],
            _ => &[&[2, 1, 4], &[2, 1, 4], &[1, 2, 2], &[1, 3, 1]],
        };
        let group = info.reqd_work_group_size().map_or(random.pick(groups).to_vec(), Vec::from);
        let (mut extents, size) = (group.clone(), group.iter().product::<usize>());
        extents[random.below(dimensions)] *= 1 + random.below(3);
        if !info.has_groups() && random.below(2) == 0 {
            extents[dimensions - 1] -= usize::from(extents[dimensions - 1] > 1);
        }
        let locals = [random.pick(&[2 * size, 2 * size, 2 * size, 2 * size + 3, 2 * size - 1]); 2];
        let (items, columns) = (extents.iter().product::<usize>(), extents[dimensions - 1]);
        let pitch = (dimensions == 2 && random.below(4) == 0).then(|| columns + random.below(3));
        let owned = (items / columns * pitch.unwrap_or(columns)) as u64;
        let mut lens = [HUGE; SIZES.len()];
        lens[SLICES..].copy_from_slice(&[
            items as u64 * random.pick(&[4, 4, 4, 5, 8, 3]),
            owned,
            owned,
            owned,
        ]);
        let is_misaligned = random.below(3) == 0;
        let offsets =
            SIZES.map(|_| if is_misaligned { random.pick(&[0, 1, 2, 3, 4, 8]) } else { 0 });
        let group = if info.has_groups() { group } else { Vec::new() };
        Self { numbers, extents, group, locals, lens, offsets, pitch }
    }

    pub fn items(&self) -> u64 {
        self.extents.iter().product::<usize>() as u64
    }

    /// What the buffer with this number holds at first, if it starts so many bytes after its pointer.
    pub fn memory(&self, buffer: usize, start: u64) -> Memory {
        let seed = Random::new(buffer as u64).bits() | 1;
        Memory::new(start, self.lens[buffer] * SIZES[buffer], seed)
    }

    pub fn variant(&self) -> Variant {
        if self.pitch.is_some() { Variant::PITCHED } else { Variant::PLAIN }
    }

    /// The launch with one thread for each work-item. The first `own_local_bytes` are the compiler's.
    pub fn launch(&self, info: &KernelInfo, variant: Variant, own_local_bytes: usize) -> Launch {
        let mut launch =
            Launch { fuel: FUEL, local_bytes: own_local_bytes as u64, ..Launch::default() };
        launch.words.extend(self.numbers);
        launch.words.extend(bytemuck::cast::<_, [u64; 8]>(TABLE));
        let (columns, mut locals) = (self.extents[self.extents.len() - 1], self.locals.iter());
        for param in info.params().iter().filter(|it| it.kind() != ParamKind::Value) {
            if param.kind() == ParamKind::Local {
                let start = launch.local_bytes.next_multiple_of(WIDEST_ACCESS as u64);
                let len = *locals.next().expect("the trial has each length") as u64;
                launch.local_bytes =
                    (start + len * param.element_size() as u64).next_multiple_of(8);
                launch.words.extend([start, len]);
                continue;
            }
            let buffer = launch.buffers.len();
            let offset = self.offsets[buffer] * SIZES[buffer];
            let skipped = if variant.has_offsets() { offset } else { 0 };
            launch.buffers.push(self.memory(buffer, skipped));
            launch.words.extend(Arguments::of_param(param.kind(), variant).map(|it| match it {
                Argument::Memory => 4096 + offset - skipped,
                Argument::Offset => skipped,
                Argument::Pitch => self.pitch.unwrap_or(columns) as u64,
                _ if param.kind() == ParamKind::Row => self.lens[buffer] / self.items(),
                _ => self.lens[buffer],
            }));
        }
        launch.words.extend(self.extents.iter().chain(&self.group).map(|&it| it as u64));
        launch.group_size = self.group.iter().product::<usize>() as u64;
        launch.groups = self.items() / launch.group_size;
        launch.columns_of_groups = (columns / self.group.last().unwrap_or(&1)) as u64;
        launch
    }
}

impl IndexedKernel {
    /// Launches with `rounds` sets of numbers, each with what it should do. The slices of a set are exactly long
    /// enough, or one of them is too short, or they are generous.
    pub fn trials(&self, seed: u64, rounds: usize) -> Vec<(Trial, Outcome)> {
        let (info, mut random, mut trials) = ((self.entry)().info(), Random::new(seed), Vec::new());
        let unoptimised = [Variant::PLAIN, Variant::PITCHED].map(|variant| {
            let elaborated = self.compiled().variant(variant).expect("the kernel is accepted");
            with_features(&elaborated.ir, &TargetInfo::new(Dialect::Cuda))
        });
        let expected = |trial: &Trial| {
            let variant = trial.variant();
            let launch = Launch { zeroes_local_memory: true, ..trial.launch(info, variant, 0) };
            match Outcome::of(launch, &unoptimised[variant.index()]) {
                Ok(outcome) => Some(outcome),
                Err(Stop::OutOfFuel) => None,
                Err(Stop::Undefined(why)) => panic!("before any pass, {why}, for {trial:?}"),
            }
        };
        for round in 0..rounds {
            let endless = Trial::new(info, &mut random, round % 2 == 0);
            let Some(outcome) = expected(&endless) else { continue };
            let (mut exact, mut generous) = (endless.clone(), endless.clone());
            for (buffer, memory) in outcome.buffers[..SLICES].iter().enumerate() {
                exact.lens[buffer] = memory.used_bytes().div_ceil(SIZES[buffer]);
                generous.lens[buffer] = exact.lens[buffer].max(2048);
            }
            let mut others = vec![generous];
            for buffer in (0..SLICES).filter(|&it| exact.lens[it] > 0) {
                let (mut short, len) = (exact.clone(), exact.lens[buffer]);
                short.lens[buffer] =
                    if random.below(4) == 0 { random.bits() % len } else { len - 1 };
                others.push(short);
            }
            // The exact launch comes first, so that its form is there to be taken by mistake.
            others.insert(0, exact);
            trials.extend(
                others.into_iter().filter_map(|it| expected(&it).map(|outcome| (it, outcome))),
            );
            trials.push((endless, outcome));
        }
        trials
    }
}
