//! Compares a kernel's optimised forms with the kernel as it was elaborated, in the interpreter. That also stops at
//! any access outside a buffer, any misaligned vector, and any overflow that was proved not to happen.

use sycl_abi::arguments::{Argument, Arguments};
use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_abi::{KernelInfo, ParamKind};
use sycl_compiler::interpreter::{Launch, Memory};
use sycl_compiler::ir;
use sycl_compiler::passes::Facts;
use sycl_compiler::{Draft, Launches};
use sycl_core::__private::Kernel;

use super::{ALIGNED, linked, native_ir_of};

const GROUP_SIZE: u64 = 2;

struct Form {
    facts: Facts,
    ir: ir::Kernel,
    coarsening_factor: u64,
}

/// The forms of a kernel without groups: a GPU's specialised and general ones, and a CPU's general one.
pub struct Forms {
    info: &'static KernelInfo,
    elaborated: ir::Kernel,
    drafts: [(Draft, Vec<Form>); 3],
    /// How many elements past an aligned address each slice starts.
    pub offset: u64,
    /// The most groups that a coarsened form gets.
    pub max_groups: u64,
}

impl Forms {
    pub fn of<K: Kernel>() -> Self {
        let gpu = TargetInfo::new(Dialect::Cuda);
        let cpu = TargetInfo { is_cpu: true, ..TargetInfo::new(Dialect::OpenClC) };
        let drafts = [(&gpu, Launches::OfAnyShape), (&gpu, Launches::All), (&cpu, Launches::All)]
            .map(|(target, launches)| {
                let draft = Draft::new(linked::<K>().kernel, target, Variant::PLAIN, launches);
                (draft.unwrap(), Vec::new())
            });
        Self {
            info: K::entry().info(),
            elaborated: native_ir_of::<K>(),
            drafts,
            offset: 0,
            max_groups: u64::MAX,
        }
    }

    /// The launch with a thread for each work-item. `numbers` has each value's bits and each slice's length.
    fn launch(&self, numbers: &[u64], extents: &[u64]) -> Launch {
        let (mut numbers, items) = (numbers.iter().copied(), extents.iter().product::<u64>());
        let mut launch = Launch {
            groups: items.div_ceil(GROUP_SIZE),
            group_size: GROUP_SIZE,
            fuel: 100_000,
            ..Launch::default()
        };
        for param in self.info.params() {
            let mut next = || numbers.next().expect("there is a number for each");
            let (len, offset) = match param.kind() {
                ParamKind::Value => {
                    launch.words.push(next());
                    continue;
                }
                ParamKind::Element | ParamKind::ElementMut => (items, 0),
                _ => (next(), self.offset),
            };
            let (bytes, seed) = (param.element_size() as u64, launch.buffers.len() as u64);
            let seed = (2 * seed + 1).wrapping_mul(0xD1B5_4A32_D192_ED03);
            launch.buffers.push(Memory::new(0, len * bytes, seed));
            let arguments = Arguments::of_param(param.kind(), Variant::PLAIN);
            launch.words.extend(arguments.map(|it| match it {
                Argument::Memory => ALIGNED + offset * bytes,
                _ => len,
            }));
        }
        launch.words.extend(extents);
        launch
    }

    /// The text of the GPU's specialised form for a launch.
    pub fn specialized(&self, numbers: &[u64], extents: &[u64]) -> String {
        let draft = &self.drafts[0].0;
        draft
            .lowered(&draft.questions.answers(&self.launch(numbers, extents).words))
            .unwrap()
            .to_string()
    }

    /// Asserts that every form does what the elaborated kernel does, and returns whether that faults. A single
    /// work-item must report the same fault, after the same stores. Of several, any may be the one to report.
    #[track_caller]
    pub fn assert_agree(&mut self, numbers: &[u64], extents: &[u64]) -> bool {
        let (launch, items) = (self.launch(numbers, extents), extents.iter().product::<u64>());
        let mut expected = launch.clone();
        expected.run(&self.elaborated).expect("the elaborated kernel is defined");
        let faults = !expected.faults.is_empty();
        for (draft, forms) in &mut self.drafts {
            let facts = draft.questions.answers(&launch.words);
            let at = forms.iter().position(|it| it.facts == facts).unwrap_or_else(|| {
                let coarsening_factor = draft.finish(&facts).unwrap().plan.coarsening_factor as u64;
                forms.push(Form {
                    ir: draft.lowered(&facts).unwrap(),
                    facts: facts.clone(),
                    coarsening_factor,
                });
                forms.len() - 1
            });
            let (form, mut got) = (&forms[at].ir, launch.clone());
            if let factor @ 2.. = forms[at].coarsening_factor {
                let most = if form.is_specialized { u64::MAX } else { self.max_groups };
                got.groups = got.groups.div_ceil(factor).min(most);
            }
            let case = format_args!("for {numbers:?} over {extents:?}, in\n{form}");
            if let Err(stop) = got.run(form) {
                panic!("{stop:?}\n{case}");
            }
            assert!(
                got.faults.is_subset(&expected.faults) && got.faults.is_empty() != faults,
                "the faults are {:?}, not {:?}, {case}",
                got.faults,
                expected.faults
            );
            let mut buffers = got.buffers.iter().zip(&expected.buffers);
            let is_same = buffers.all(|(got, expected)| got.changes().eq(expected.changes()));
            assert!(is_same || faults && items > 1, "the results differ {case}");
        }
        faults
    }
}
