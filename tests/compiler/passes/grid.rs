use sycl_compiler::passes::use_exact_grid;
use sycl_core::prelude::*;

use super::{ALIGNED, run, specialized};

#[kernel]
fn tells_its_group(item: NdItem<2>, out: &mut [usize; 2]) {
    *out = item.group_id();
}

#[test]
fn a_groups_coordinates_come_from_the_grid() {
    let kernel = specialized::<tells_its_group>(&[ALIGNED, 2 * 65_535, 40, 2, 4]);
    let change = run(kernel, use_exact_grid);
    change.assert_count("GridRow", 0, 1);
    change.assert_count("GridColumn", 0, 1);
    change.assert_count("if false", 0, 1);
}

#[test]
fn a_grid_that_is_too_tall_too_wide_or_not_known_is_not_exact() {
    for words in [&[ALIGNED, 2 * 65_536, 40, 2, 4][..], &[ALIGNED, 2, 1 << 30, 2, 4], &[]] {
        run(specialized::<tells_its_group>(words), use_exact_grid).assert_none();
    }
}
