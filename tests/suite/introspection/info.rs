//! `INFO` and `ID`.

use std::collections::HashSet;

use sycl::ParamKind;
use sycl::prelude::*;

use crate::harness::Outcome;

tests! {
    once:
        parameters_lie_where_a_c_compiler_puts_their_words,
        properties_are_constants,
        each_instance_has_a_symbol_of_its_own_that_stays;
}

#[kernel(device_has(fp64, Aspect::Gpu), reqd_work_group_size(4, 8), reqd_sub_group_size(16))]
#[allow(clippy::too_many_arguments)]
fn mixed(
    _byte: u8,
    _item: NdItem<2>,
    _half: u16,
    _single: f32,
    _odd: [u8; 3],
    _nothing: [u8; 0],
    _flag: u8,
    _own: &[f32; 5],
    _vector: [f32; 3],
    _table: &[u16],
    _tile: Local<f32>,
    _sum: &mut Reducer<i64, Plus>,
) {
}

fn parameters_lie_where_a_c_compiler_puts_their_words() -> Outcome {
    #[repr(C)]
    struct Words(u8, u16, f32, u64, [u8; 0], u8, usize, [u64; 2], [u64; 2], [u64; 2], [u64; 2]);
    macro_rules! at {
        ($field:tt) => {
            std::mem::offset_of!(Words, $field)
        };
    }
    const LAST: usize = mixed::INFO.params()[10].offset();
    let params = mixed::INFO.params().iter();
    let params = params.map(|it| (it.name(), it.kind(), it.element_size(), it.size(), it.offset()));
    let expected = [
        ("_byte", ParamKind::Value, 1, 1, at!(0)),
        ("_half", ParamKind::Value, 2, 2, at!(1)),
        ("_single", ParamKind::Value, 4, 4, at!(2)),
        ("_odd", ParamKind::Value, 3, 3, at!(3)),
        ("_nothing", ParamKind::Value, 0, 0, at!(4)),
        ("_flag", ParamKind::Value, 1, 1, at!(5)),
        ("_own", ParamKind::Element, 20, 8, at!(6)),
        ("_vector", ParamKind::Value, 12, 12, at!(7)),
        ("_table", ParamKind::Slice, 2, 16, at!(8)),
        ("_tile", ParamKind::Local, 4, 16, at!(9)),
        ("_sum", ParamKind::Reducer, 8, 16, at!(10)),
    ];
    assert_eq!((Vec::from_iter(params), LAST), (expected.into(), 80));
    Ok(())
}

fn properties_are_constants() -> Outcome {
    const ASPECTS: &[Aspect] = mixed::INFO.device_has();
    const SIZES: (Option<&[usize]>, Option<usize>) =
        (mixed::INFO.reqd_work_group_size(), mixed::INFO.reqd_sub_group_size());
    assert_eq!(ASPECTS, [Aspect::Fp64, Aspect::Gpu]);
    assert_eq!(SIZES, (Some(&[4, 8][..]), Some(16)));
    let plain = crate::kernels::iota::INFO;
    assert_eq!(plain.device_has(), []);
    assert_eq!((plain.reqd_work_group_size(), plain.reqd_sub_group_size()), (None, None));
    Ok(())
}

#[kernel]
fn spread<T: sycl::Element, const N: usize>(value: T, out: &mut [T; N]) {
    *out = [value; N];
}

mod other {
    #[sycl::kernel]
    pub fn spread<T: sycl::Element, const N: usize>(_: T) {}

    #[sycl::kernel]
    pub fn größe() {}
}

fn each_instance_has_a_symbol_of_its_own_that_stays() -> Outcome {
    let kernels = [
        spread::<f32, 2>::ID,
        spread::<f32, 3>::ID,
        spread::<sycl::f16, 2>::ID,
        spread::<[f32; 2], 2>::ID,
        other::spread::<f32, 2>::ID,
        other::größe::ID,
    ];
    let symbols = kernels.map(|kernel| kernel.info().symbol());
    assert_eq!(HashSet::<_>::from_iter(&symbols).len(), kernels.len(), "{symbols:?}");
    assert_eq!(HashSet::<_>::from_iter(kernels.iter().chain(&kernels)).len(), kernels.len());
    let is_plain = |c: char| c.is_ascii_alphanumeric() || c == '_';
    assert!(symbols.iter().all(|it| it.chars().all(is_plain) && !it.contains("__")), "{symbols:?}");
    assert_eq!(kernels[0].info().instance(), "suite::introspection::info::spread<f32, 2>");
    // Bundles find their kernels by these.
    assert_eq!(symbols[0], "sycl_spread_f32_2_823c0e52cd6cfa36");
    assert!(symbols[2].starts_with("sycl_spread_f16_2_"), "{symbols:?}");
    Ok(())
}
