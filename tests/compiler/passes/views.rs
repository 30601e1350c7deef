//! Views with contiguous rows get the vector accesses that slices get, and only if they are aligned.

use sycl_abi::plan::Variant;
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::interpreter::{Launch, Memory};
use sycl_compiler::{Draft, Launches};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::ALIGNED;
use crate::output::looping_target;

/// Runs a GPU's specialised form for a launch of so many `items` on two buffers, against the elaborated kernel.
/// Returns its vector loads and stores, and whether it has a check.
fn run<K: Kernel>(variant: Variant, words: &[u64], items: u64) -> (usize, usize, bool) {
    let linked = K::entry().program(variant).unwrap().linked().unwrap();
    let target = TargetInfo::new(Dialect::Cuda);
    let draft = Draft::new(linked.kernel, &target, variant, Launches::ShapedLike(words)).unwrap();
    let facts = draft.questions.answers(words);
    let (form, plan) = (draft.lowered(&facts).unwrap(), draft.finish(&facts).unwrap().plan);
    let buffers = vec![Memory::new(0, 4096, 3), Memory::new(0, 4096, 5)];
    let launch = Launch {
        words: words.into(),
        buffers,
        groups: items,
        group_size: 1,
        fuel: 100_000,
        ..Launch::default()
    };
    let (mut expected, mut got) = (
        launch.clone(),
        Launch { groups: items.div_ceil(plan.coarsening_factor as u64), ..launch },
    );
    expected.run(&linked.elaborated.ir).unwrap();
    got.run(&form).unwrap_or_else(|stop| panic!("{stop:?} for {words:?} in\n{form}"));
    assert_eq!(got.faults, expected.faults);
    assert!(got.buffers[1].changes().eq(expected.buffers[1].changes()), "{words:?}\n{form}");
    let text = form.to_string();
    let count = |words| text.matches(words).count();
    (count("load vector"), count("store vector"), text.contains("fault \""))
}

#[kernel]
fn adds(x: &u32, y: &mut u32) {
    *y = y.wrapping_add(*x);
}

#[test]
fn aligned_rows_of_own_elements_are_streams() {
    let pitched = |address, [x, y]: [u64; 2], [x_pitch, y_pitch]: [i64; 2], columns| {
        let words = [ALIGNED, 4 * x, x_pitch as u64, address, 4 * y, y_pitch as u64, 3, columns];
        let (loads, stores, _) = run::<adds>(Variant::PITCHED, &words, 3 * columns);
        (loads, stores)
    };
    assert_eq!(pitched(ALIGNED, [4, 8], [12, 16], 8), (2, 1));
    assert_eq!(pitched(ALIGNED, [4, 64], [0, -16], 8), (2, 1));
    assert_eq!(pitched(ALIGNED, [5, 8], [12, 16], 8), (1, 1));
    assert_eq!(pitched(ALIGNED, [4, 8], [13, 16], 8), (1, 1));
    assert_eq!(pitched(ALIGNED, [4, 9], [12, 16], 8), (0, 0));
    assert_eq!(pitched(ALIGNED, [4, 8], [12, 18], 8), (0, 0));
    assert_eq!(pitched(ALIGNED, [4, 8], [12, 16], 6), (0, 0));
    assert_eq!(pitched(ALIGNED + 4, [4, 8], [12, 16], 8), (0, 0));
}

/// Each such number becomes a constant of the form, and so folds some of its arithmetic away.
#[test]
fn any_stride_and_the_columns_may_be_zero_or_one() {
    for (x_pitch, columns) in [(0, 1), (1, 1), (3, 1), (0, 2)] {
        run::<adds>(
            Variant::PITCHED,
            &[ALIGNED, 0, x_pitch, ALIGNED, 8, 5, 7, columns],
            7 * columns,
        );
    }
    for choice in 0..81 {
        let [a, b, c, d] = [1, 3, 9, 27].map(|it| [0, 1, 4][choice / it % 3]);
        let words = [ALIGNED, 0, a, b, c, d, ALIGNED, 16, 200, 40, 8, 1, 2, 2, 3, 4];
        run::<adds>(Variant::STRIDED, &words, 48);
    }
    for [row, column] in [[0, 0], [0, 1], [1, 0], [1, 1], [1, 4], [12, 1]] {
        run::<stencil>(
            Variant::STRIDED,
            &[ALIGNED, 0, 4, 12, row, column, ALIGNED, 0, 16, 1, 3, 8],
            24,
        );
    }
}

#[test]
fn a_strided_form_knows_the_strides_that_are_one() {
    for (step, vectors) in [(1, (2, 1, false)), (2, (0, 0, false))] {
        let words = [ALIGNED, 0, 0, 100, 20, 1, ALIGNED, 16, 0, 200, 32, step, 1, 2, 3, 8];
        assert_eq!(run::<adds>(Variant::STRIDED, &words, 48), vectors);
    }
}

#[kernel]
fn stencil(item: Item<2>, old: NdSlice<u32, 2>, new: &mut u32) {
    let [i, j] = item.id();
    *new = old[[i, j]] ^ old[[i, j + 1]] << 1 ^ old[[i + 1, j]] << 2;
}

#[test]
fn an_array_has_windows_and_loses_the_checks_that_pass() {
    let pitched = |rows, columns, pitch| {
        run::<stencil>(
            Variant::PITCHED,
            &[ALIGNED, 0, rows, columns, pitch, ALIGNED, 0, 16, 3, 8],
            24,
        )
    };
    assert_eq!(pitched(4, 12, 16), (2, 1, false));
    // A vector could reach past the end of such a row, or would be misaligned.
    assert_eq!(pitched(4, 9, 16), (0, 1, false));
    assert_eq!(pitched(4, 12, 13), (0, 1, false));
}

#[test]
fn a_cpus_driver_gets_loops_over_the_rows_of_a_large_launch() {
    let (kernel, target) = (super::linked::<adds>().kernel, looping_target(Dialect::OpenClC));
    let loops = |variant, words: &[u64]| {
        let draft = Draft::new(kernel, &target, variant, Launches::ShapedLike(words)).unwrap();
        draft.finish(&draft.questions.answers(words)).unwrap().plan.loops_over_groups
    };
    assert!(loops(Variant::PITCHED, &[ALIGNED, 0, 512, ALIGNED, 0, 512, 30, 500]));
    assert!(!loops(Variant::PLAIN, &[ALIGNED, ALIGNED, 15_000]));
}
