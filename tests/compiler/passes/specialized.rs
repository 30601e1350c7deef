//! All passes together: the CUDA C++ of a few kernels, each specialised for one launch, must match the file
//! `expected/KERNEL.specialized.cuda`.

use expect_test::expect_file;
use sycl_abi::plan::{Variant, without_lines};
use sycl_abi::target::{Dialect, TargetInfo};
use sycl_compiler::{Draft, Launches};
use sycl_core::__private::Kernel;
use sycl_core::prelude::*;

use super::{ALIGNED, linked};
use crate::output::renumbered;

fn check<K: Kernel>(words: &[u64]) {
    let (target, info) = (TargetInfo::new(Dialect::Cuda), K::entry().info());
    let draft =
        Draft::new(linked::<K>().kernel, &target, Variant::PLAIN, Launches::ShapedLike(words))
            .unwrap();
    let code =
        String::from_utf8(draft.finish(&draft.questions.answers(words)).unwrap().code).unwrap();
    let name = info.short_name().to_string();
    let code = without_lines(&code);
    let file = format!("{}/expected/{name}.specialized.cuda", env!("CARGO_MANIFEST_DIR"));
    expect_file![file].assert_eq(&renumbered(&code.replace(&info.symbol(), &name)));
}

#[kernel]
fn transpose(item: NdItem<2>, n: usize, from: &[f32], to: Scatter<f32>, tile: Local<f32>) {
    let ([row, column], [y, x]) = (item.global_id(), item.local_id());
    tile.set(y * 16 + x, from[row * n + column]);
    item.barrier();
    to.set((column - x + y) * n + row - y + x, tile.get(x * 16 + y));
}

#[test]
fn a_tile_has_no_checks_no_zeroing_and_narrow_indices() {
    check::<transpose>(&[64, ALIGNED, 4096, ALIGNED, 4096, 16, 256, 64, 64, 16, 16]);
}

#[kernel]
fn byte_rows(item: Item<1>, width: usize, matrix: &[i8], vector: &[i8], out: &mut i32) {
    let mut sum = 0;
    for step in 0..width / 4 {
        for k in 0..4 {
            sum += matrix[item.linear_id() * width + step * 4 + k] as i32
                * vector[step * 4 + k] as i32;
        }
    }
    *out = sum;
}

#[test]
fn rows_of_bytes_have_vectors_and_dot_products() {
    check::<byte_rows>(&[64, ALIGNED, 6400, ALIGNED, 64, ALIGNED, 100]);
}

#[kernel]
fn one_short(item: Item<1>, a: &[f32], b: &[f32], out: Scatter<f32>) {
    let id = item.linear_id();
    out.set(id, a[id + 1] - b[id + 1]);
}

#[test]
fn a_slice_that_is_one_short_keeps_its_check() {
    check::<one_short>(&[ALIGNED, 101, ALIGNED, 100, ALIGNED, 100, 100]);
}
