//! The loop that runs a kernel's own function on the host. Unstable.

use std::ops::Range;

use crate::entry::Kernel;
use crate::param::ParamList;

/// One argument as a driver receives it: the low `size` bytes of `bits`.
#[derive(Clone, Copy, Debug)]
pub struct Word {
    pub bits: u64,
    pub size: usize,
}

impl Word {
    /// A pointer, a driver's memory handle, or a length.
    #[inline]
    pub fn usize(value: usize) -> Self {
        Self { bits: value as u64, size: size_of::<usize>() }
    }
}

/// A work-item's place. Fewer than three dimensions are padded at the front.
pub struct Position {
    pub(crate) linear_id: usize,
    pub(crate) id: [usize; 3],
    pub(crate) range: [usize; 3],
}

/// The host loop of one kernel, under the contract of `run`.
pub type HostFn = unsafe fn(&[Word], Range<usize>);

/// Runs the work-items with these linear ids, using the widest vectors that the processor has.
///
/// # Safety
/// `words` are those of a checked launch of `K` on host memory that contains `items`, and no other
/// call runs the same items.
pub(crate) unsafe fn run<K: Kernel>(words: &[Word], items: Range<usize>) {
    #[cfg(target_arch = "x86_64")]
    if let Some(vectorised) = x86::widest::<K>() {
        // SAFETY: the processor has the function's features, and the rest is the caller's promise.
        return unsafe { vectorised(words, items) };
    }
    // SAFETY: the caller's promise.
    unsafe { run_rows::<K>(words, items) }
}

/// # Safety
/// As for [`run`].
#[inline(always)]
unsafe fn run_rows<K: Kernel>(words: &[Word], items: Range<usize>) {
    let mut words = words.iter();
    let params = K::Params::unpack(&mut words);
    let mut range = [1; 3];
    for (extent, word) in range[3 - K::INFO.dimensions().unwrap_or(1)..].iter_mut().zip(words) {
        *extent = word.bits as usize;
    }

    // Dividing once a row leaves a plain counted loop inside, which the compiler can vectorise.
    let mut first = items.start;
    while first < items.end {
        let (row, column) = (first / range[2], first % range[2]);
        let (plane, row) = (row / range[1], row % range[1]);
        let len = (items.end - first).min(range[2] - column);
        for step in 0..len {
            let id = [plane, row, column + step];
            let position = Position { linear_id: first + step, id, range };
            // SAFETY: the caller's promise, and each position comes up once.
            K::call(unsafe { K::Params::at(params, &position) });
        }
        first += len;
    }
}

#[cfg(target_arch = "x86_64")]
mod x86 {
    use super::{HostFn, Kernel, Range, Word, run_rows};

    macro_rules! levels {
        ($($level:ident [$($feature:tt)+])*) => {
            pub(super) fn widest<K: Kernel>() -> Option<HostFn> {
                $(if $(is_x86_feature_detected!($feature))&&+ {
                    return Some($level::<K>);
                })*
                None
            }

            $(
                /// # Safety
                /// As for [`super::run`], on a processor with these features.
                $(#[target_feature(enable = $feature)])+
                unsafe fn $level<K: Kernel>(words: &[Word], items: Range<usize>) {
                    // SAFETY: the caller's promise.
                    unsafe { run_rows::<K>(words, items) }
                }
            )*
        };
    }

    // With `fma` only `mul_add` changes: rustc never fuses on its own.
    levels! {
        avx512 ["avx512f" "avx512bw" "avx512dq" "avx512vl" "fma" "bmi2"]
        avx2 ["avx2" "fma" "bmi2"]
    }
}
