//! How the host combines a long run of values without losing their digits.
//!
//! A sum of floats has two parts, the total and the sum of the recent values. As on other devices, it
//! *settles* after each [`SUM_BLOCK`] values: the recent sum is added into the total, and the rounding error
//! is kept. `sycl-compiler/src/passes/sums.rs` says how and why.

use std::cell::Cell;
use std::hint;
use std::marker::PhantomData;

use sycl_compiler::ir::SUM_BLOCK;

use crate::Number;
use crate::number::{from_word, to_word};
use crate::reducer::sealed::Operation;

/// The bits of a total and of its rounding error, which the work-items of a group hand on to each other.
pub type Carry = Cell<[u64; 2]>;

/// A running total: the values so far, combined by `Op`. Only a sum of floats uses `total`, and any other result is
/// all in `recent`.
#[derive(Clone, Copy)]
pub struct Running<T, Op> {
    pub(crate) total: T,
    pub(crate) recent: T,
    unsettled: usize,
    operation: PhantomData<Op>,
}

/// One work-item's result in a scan: the earlier work-items' values combined, both without its own value and
/// with it.
pub(crate) struct Prefix<T> {
    pub exclusive: T,
    pub inclusive: T,
}

impl<T: Number, Op: Operation> Running<T, Op> {
    const IS_FLOAT_SUM: bool = Op::__IS_SUM && T::__IS_FLOAT;

    #[inline(always)]
    pub(crate) fn new() -> Self {
        Self::starting_at(Op::__identity())
    }

    #[inline(always)]
    fn starting_at(first: T) -> Self {
        Self::from_parts(T::__NEGATIVE_ZERO, first)
    }

    /// Continues a running total from the two parts that an earlier one left.
    #[inline(always)]
    pub(crate) fn from_parts(total: T, recent: T) -> Self {
        Self { total, recent, unsettled: 0, operation: PhantomData }
    }

    #[inline(always)]
    pub(crate) fn combine(&mut self, value: T) {
        self.recent = Op::__apply(self.recent, value);
        if Self::IS_FLOAT_SUM {
            self.unsettled += 1;
            if self.unsettled == SUM_BLOCK {
                hint::cold_path();
                *self = self.settled();
            }
        }
    }

    /// The same sum with `recent` added into `total`, and the rounding error of that addition left in `recent`.
    #[inline(always)]
    pub(crate) fn settled(self) -> Self {
        if !Self::IS_FLOAT_SUM {
            return self;
        }
        let total = self.total + self.recent;
        let excess = (total - self.total) - self.recent;
        // An infinite total has no rounding error to keep, and its `excess` is not finite, so that is
        // dropped.
        let is_finite = T::__LEAST < excess && excess < T::__GREATEST;
        Self::from_parts(total, T::__NEGATIVE_ZERO - if is_finite { excess } else { T::ZERO })
    }

    /// Combines `value` with the total that an earlier work-item of the group left in `carry`, unless
    /// `is_first`, and leaves the result in `carry`. Returns this work-item's exclusive and inclusive prefix.
    ///
    /// The first work-item starts from its own value, and not from the identity. Combining with the identity would
    /// hide a NaN from `Minimum`, and the sign of a zero from `Plus`.
    #[inline(always)]
    pub(crate) fn pass_along(carry: &Carry, value: T, is_first: bool) -> Prefix<T> {
        let result = |total: T, excess: T| if Self::IS_FLOAT_SUM { total - excess } else { total };
        if is_first {
            carry.set([value, T::ZERO].map(to_word));
            return Prefix { exclusive: Op::__identity(), inclusive: value };
        }
        let [before, mut excess] = carry.get().map(from_word::<T>);
        let (exclusive, total) = (result(before, excess), Op::__apply(before, value));
        if Self::IS_FLOAT_SUM {
            // This is Knuth's two-sum. No addition waits for the last one's error, as it would in `settled`.
            let moved = total - before;
            let lost = (before - (total - moved)) + (value - moved);
            excess -= if T::__LEAST < lost && lost < T::__GREATEST { lost } else { T::ZERO };
        }
        carry.set([total, excess].map(to_word));
        Prefix { exclusive, inclusive: result(total, excess) }
    }

    #[inline(always)]
    pub(crate) fn value(&self) -> T {
        if Self::IS_FLOAT_SUM { self.total + self.recent } else { self.recent }
    }
}
