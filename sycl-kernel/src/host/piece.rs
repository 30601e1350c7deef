//! The loops over one piece of a launch without groups.
//!
//! A piece is cut into *runs*, each of which is a plain counted loop that the compiler can vectorise. A run is
//! usually part of one row. Short rows would not fill a vector, so there a run spans many.
//! Views whose rows are not contiguous get a loop of their own, so that the others know their last strides.

use std::ops::Range;

use sycl_abi::ParamKind;
use sycl_abi::arguments::Word;
use sycl_abi::plan::Variant;
use sycl_compiler::ir::SUM_BLOCK;

use super::runs::{Run, Runs};
use super::{Axes, Coordinates, Role, Spacing, Unpacked, reduce, unpack};
use crate::entry::Kernel;
use crate::lanes::Accumulator;
use crate::param::ParamList;

/// The most columns of a short row.
const SHORT_ROW: usize = 63;

/// The same for a kernel that indexes a slice. Within a row such an index often steps evenly, and across rows the
/// compiler can seldom tell that it does.
const SHORT_INDEXED_ROW: usize = 7;

/// The most work-items in a run that spans rows.
const SPANNING_RUN: usize = 1024;

/// A reducer's lanes. So many `f32`s fill half of AVX2's vector registers, and stay there.
const FEW_LANES: usize = 64;

/// The same for a kernel that indexes a slice. Because of its bounds checks, the last steps of each round through
/// the lanes are scalar, so it has longer rounds.
const MANY_LANES: usize = 256;

/// The loops. `BY_ROWS` needs contiguous rows, and `ACROSS_ROWS` needs short ones with no gaps between them.
const BY_ROWS: u8 = 0;
const ACROSS_ROWS: u8 = 1;
const BY_STRIDES: u8 = 2;

type PieceFn<K> = unsafe fn(Launch<'_, K>, usize, Range<usize>);
type Launch<'a, K> = Unpacked<'a, <K as Kernel>::Params>;
type State<K> = <<K as Kernel>::Params as ParamList>::State;
type Lanes<K, const LANES: usize> = <<K as Kernel>::Params as ParamList>::Lanes<LANES>;

/// # Safety
/// As for [`super::run`].
#[inline]
pub(super) unsafe fn run<K: Kernel>(
    words: &[Word],
    variant: Variant,
    piece: usize,
    items: Range<usize>,
) {
    let launch = unpack::<K>(words, variant);
    let short = if const { has_slices::<K>() } { SHORT_INDEXED_ROW } else { SHORT_ROW };
    let quickest = match loop_for(&launch, if const { has_rows::<K>() } { short } else { 0 }) {
        BY_STRIDES => None,
        chosen => {
            if const { has_rows::<K>() } && chosen == ACROSS_ROWS {
                widest::<K, ACROSS_ROWS>()
            } else {
                widest::<K, BY_ROWS>()
            }
        }
    };
    // SAFETY: the caller's promise, and the views are as the chosen loop needs them.
    unsafe { quickest.unwrap_or(run_piece::<K, BY_STRIDES>)(launch, piece, items) }
}

/// The quickest loop that can run the launch, if a row of up to `short` columns is short.
#[inline(never)]
fn loop_for<P: ParamList>(launch: &Unpacked<'_, P>, short: usize) -> u8 {
    match (P::spacing(&launch.state, launch.range), launch.range[3]) {
        (Spacing::Dense, columns) if columns <= short => ACROSS_ROWS,
        (Spacing::Strided, _) | (Spacing::Pitched, 1) => BY_STRIDES,
        _ => BY_ROWS,
    }
}

/// Other kernels see one long row, unless they have a view.
const fn has_rows<K: Kernel>() -> bool {
    matches!(K::INFO.dimensions(), Some(2..))
}

const fn has_slices<K: Kernel>() -> bool {
    K::INFO.count(ParamKind::Slice) + K::INFO.count(ParamKind::NdSlice) > 0
}

/// The loop with the widest vectors that the processor has. Each copy slows the build, so an x86-64 processor
/// without AVX2 gets none, and runs `BY_STRIDES`. That is compiled only for the baseline, since it can seldom load a
/// vector. Without optimisation rustc vectorises nothing, so there the baseline serves for all.
#[inline(always)]
fn widest<K: Kernel, const LOOP: u8>() -> Option<PieceFn<K>> {
    #[cfg(target_arch = "x86_64")]
    if const { K::IS_OPTIMISED } {
        x86::widest::<K, LOOP>()
    } else {
        Some(run_piece::<K, LOOP>)
    }
    #[cfg(not(target_arch = "x86_64"))]
    Some(run_piece::<K, LOOP>)
}

/// # Safety
/// As for [`super::run`], and the views are as the `LOOP` needs them.
#[inline(always)]
unsafe fn run_piece<K: Kernel, const LOOP: u8>(
    launch: Launch<'_, K>,
    piece: usize,
    items: Range<usize>,
) {
    // SAFETY: the caller's promise.
    unsafe {
        if const { has_slices::<K>() } {
            run_in_lanes::<K, LOOP, MANY_LANES>(launch, piece, items);
        } else {
            run_in_lanes::<K, LOOP, FEW_LANES>(launch, piece, items);
        }
    }
}

/// # Safety
/// As for [`run_piece`].
#[inline(always)]
unsafe fn run_in_lanes<K: Kernel, const LOOP: u8, const LANES: usize>(
    Unpacked { mut state, launch, range }: Launch<'_, K>,
    piece: usize,
    items: Range<usize>,
) {
    let mut lanes = Lanes::<K, LANES>::new();
    // SAFETY: the caller's promise, and each position comes up once.
    unsafe {
        if const { LOOP == ACROSS_ROWS } {
            let planes =
                if const { matches!(K::INFO.dimensions(), Some(3)) } { range[1] } else { 1 };
            across_rows::<K, LANES>(&mut state, &mut lanes, [planes, range[2], range[3]], &items);
        } else {
            by_rows::<K, LOOP, LANES>(&mut state, &mut lanes, range, &items);
        }
        if const { K::INFO.count(ParamKind::Reducer) > 0 } {
            lanes.gather(&mut state, items.len().min(LANES));
            reduce::<K>(&mut state, &launch, Role::Piece(piece));
        }
    }
}

/// Each run is part of a row. But with `BY_STRIDES`, the runs of a range with one column go down that column.
///
/// # Safety
/// The state is that of a checked launch of this range, with views as the `LOOP` needs them, and nothing else runs
/// these work-items.
#[inline(always)]
unsafe fn by_rows<K: Kernel, const LOOP: u8, const LANES: usize>(
    state: &mut State<K>,
    lanes: &mut Lanes<K, LANES>,
    range: Axes<usize>,
    items: &Range<usize>,
) {
    let (goes_down, [_, of_item @ ..]) = (LOOP == BY_STRIDES && range[3] == 1, range);
    let (down, across) = (usize::from(goes_down), usize::from(!goes_down));
    let mut runs =
        Runs::new(if goes_down { [1, range[0], range[1], range[2]] } else { range }, items.clone());
    while let Some(Run { first, len, at }) =
        if const { LOOP == BY_ROWS && has_rows::<K>() } { runs.next_inlined() } else { runs.next() }
    {
        let at = if goes_down { [at[1], at[2], at[3], 0] } else { at };
        // SAFETY: the caller's promise.
        unsafe {
            run_items::<K, LANES, LOOP>(
                (state, lanes),
                first - items.start,
                len,
                #[inline(always)]
                |step| {
                    let element @ [_, id @ ..] =
                        [at[0], at[1], at[2] + step * down, at[3] + step * across];
                    Coordinates {
                        linear_id: first + step,
                        element,
                        has_contiguous_rows: LOOP == BY_ROWS,
                        id,
                        range: of_item,
                        context: None,
                    }
                },
            );
        }
    }
}

/// # Safety
/// As for [`by_rows`], and the rows are short and have no gaps.
#[inline(always)]
unsafe fn across_rows<K: Kernel, const LANES: usize>(
    state: &mut State<K>,
    lanes: &mut Lanes<K, LANES>,
    range: [usize; 3],
    items: &Range<usize>,
) {
    let ([_, rows, columns], mut first) = (range, items.start);
    let spans_planes = const { matches!(K::INFO.dimensions(), Some(3)) } && rows <= SMALL_DIVISOR;
    let per_row = SmallDivisor::new(columns);
    let per_plane = if spans_planes { SmallDivisor::new(rows) } else { SmallDivisor::INFINITE };
    while first < items.end {
        let (row, column) = (first / columns, first % columns);
        let (plane, row_in_plane) = (row / rows, row % rows);
        let in_plane = row_in_plane * columns + column;
        let mut len = (items.end - first).min(SPANNING_RUN);
        if !spans_planes {
            len = len.min(rows * columns - in_plane);
        }
        // SAFETY: the caller's promise. Without gaps, a work-item's linear id is that of its elements.
        unsafe {
            run_items::<K, LANES, ACROSS_ROWS>(
                (state, lanes),
                first - items.start,
                len,
                #[inline(always)]
                |step| {
                    let later_rows = per_row.quotient(column + step);
                    let later_planes = per_plane.quotient(row_in_plane + later_rows);
                    let in_later_planes = (later_planes as u32 * rows as u32) as usize;
                    // The two are equal. The first lets a kernel's `row * columns + column` simplify to an
                    // index that steps evenly, and the second takes fewer instructions.
                    let column = match const { has_slices::<K>() } {
                        true => in_plane + step - (row_in_plane + later_rows) * columns,
                        false => column + step - (later_rows as u32 * columns as u32) as usize,
                    };
                    Coordinates {
                        linear_id: first + step,
                        element: [0, 0, 0, first + step],
                        has_contiguous_rows: true,
                        id: [
                            plane + later_planes,
                            row_in_plane + later_rows - in_later_planes,
                            column,
                        ],
                        range,
                        context: None,
                    }
                },
            );
        }
        first += len;
    }
}

/// Calls the kernel for a run of `len` work-items, which follow the `earlier` ones of their piece.
///
/// A work-item's lane depends only on its place in the piece, so a reduction's order is the same for all
/// shapes. With few lanes and long rows there is one more copy of the kernel, for whole rounds through the lanes.
/// Their length is a constant, so the lanes can stay in registers.
///
/// # Safety
/// As for `Passing::at`, for the position of each step.
#[inline(always)]
unsafe fn run_items<'a, K: Kernel, const LANES: usize, const LOOP: u8>(
    (state, lanes): (&mut State<K>, &mut Lanes<K, LANES>),
    earlier: usize,
    len: usize,
    position: impl Fn(usize) -> Coordinates<'a>,
) {
    if const { K::INFO.count(ParamKind::Reducer) == 0 } {
        for step in 0..len {
            // SAFETY: the caller's promise.
            K::call(unsafe { K::Params::at(state, &position(step)) });
        }
        return;
    }
    let mut done = 0;
    while done < len {
        let in_block = (earlier + done) % (LANES * SUM_BLOCK);
        let left = (len - done).min(LANES * SUM_BLOCK - in_block);
        let first_lane = in_block % LANES;
        if const { LANES == FEW_LANES && LOOP == BY_ROWS } && first_lane == 0 && left >= LANES {
            // The compiler sees that nothing else can point at this copy.
            let mut own = *lanes;
            for _ in 0..left / LANES {
                // Settling waits for the block's last load, and the memory would be idle meanwhile.
                K::Params::prefetch(state, &position(done), LANES);
                for lane in 0..LANES {
                    Lanes::<K, LANES>::clear(state);
                    // SAFETY: the caller's promise.
                    K::call(unsafe { K::Params::at(state, &position(done + lane)) });
                    own.deposit(state, lane);
                }
                done += LANES;
            }
            *lanes = own;
        } else {
            let count = left.min(LANES - first_lane);
            for step in 0..count {
                Lanes::<K, LANES>::clear(state);
                // SAFETY: the caller's promise.
                K::call(unsafe { K::Params::at(state, &position(done + step)) });
                lanes.deposit(state, first_lane + step);
            }
            done += count;
        }
        if (earlier + done).is_multiple_of(LANES * SUM_BLOCK) {
            lanes.settle();
        }
    }
}

/// The greatest divisor of a [`SmallDivisor`].
const SMALL_DIVISOR: usize = 512;

/// Divides by multiplying in 32 bits, which vectorises where a division does not. It is exact for a dividend of
/// less than `SMALL_DIVISOR + SPANNING_RUN`.
#[derive(Clone, Copy)]
struct SmallDivisor {
    /// In fixed point, and rounded up.
    reciprocal: u32,
}

impl SmallDivisor {
    const FRACTION_BITS: u32 = 20;
    /// Its quotient is 0, for any dividend.
    const INFINITE: Self = Self { reciprocal: 0 };

    #[inline(always)]
    fn new(divisor: usize) -> Self {
        Self { reciprocal: (1_u32 << Self::FRACTION_BITS).div_ceil(divisor as u32) }
    }

    #[inline(always)]
    fn quotient(self, dividend: usize) -> usize {
        ((dividend as u32 * self.reciprocal) >> Self::FRACTION_BITS) as usize
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{Kernel, Launch, PieceFn, Range, run_piece};

    macro_rules! levels {
        ($($level:ident [$($feature:tt)+])*) => {
            pub(super) fn widest<K: Kernel, const LOOP: u8>() -> Option<PieceFn<K>> {
                $(if $(is_x86_feature_detected!($feature))&&+ {
                    return Some($level::<K, LOOP>);
                })*
                None
            }

            $(
                /// # Safety
                /// As for [`run_piece`], on a processor with these features.
                $(#[target_feature(enable = $feature)])+
                unsafe fn $level<K: Kernel, const LOOP: u8>(
                    launch: Launch<'_, K>,
                    piece: usize,
                    items: Range<usize>,
                ) {
                    // SAFETY: the caller's promise.
                    unsafe { run_piece::<K, LOOP>(launch, piece, items) }
                }
            )*
        };
    }

    // Enabling `fma` affects only `mul_add`, because rustc never fuses a multiplication and an addition
    // itself.
    levels! {
        avx512 ["avx512f" "avx512bw" "avx512dq" "avx512vl" "fma" "f16c" "bmi2"]
        avx2 ["avx2" "fma" "f16c" "bmi2"]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_small_divisor_is_exact() {
        for divisor in 1..=SMALL_DIVISOR.max(SHORT_ROW) {
            for dividend in 0..SMALL_DIVISOR + SPANNING_RUN {
                assert_eq!(SmallDivisor::new(divisor).quotient(dividend), dividend / divisor);
            }
        }
    }
}
