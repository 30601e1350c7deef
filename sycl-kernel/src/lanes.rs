//! A reducer's partial results in a host loop. Unstable.
//!
//! A *lane* is one element of a vector of partial results, and neighbouring work-items add to different lanes. So no
//! addition waits for the one before, and the loop vectorises.

use crate::number::sealed::Number as _;
use crate::param::ReducerState;
use crate::running::Running;
use crate::{Number, Operation, Reducer};

/// The lanes that a host loop keeps for a parameter with this `State`. Only a reducer has any, and the others use
/// `()`.
pub trait Accumulator<State>: Copy {
    fn new() -> Self;

    /// Empties the reducer for the next work-item.
    #[inline(always)]
    fn clear(_: &mut State) {}

    /// Combines what the latest work-item gave its reducer with one lane.
    #[inline(always)]
    fn deposit(&mut self, _: &mut State, _lane: usize) {}

    /// Adds the recent sum of each lane into that lane's total, and keeps the rounding error.
    /// A `Running` does the same after each block of values.
    #[inline(always)]
    fn settle(&mut self) {}

    /// Combines the first `used` lanes, and leaves the result in the state's reducer.
    #[inline(always)]
    fn gather(&mut self, _: &mut State, _used: usize) {}
}

impl<State> Accumulator<State> for () {
    #[inline(always)]
    fn new() {}
}

/// The accumulators of a list of parameters, `(First, Rest)`.
impl<S, T, First: Accumulator<S>, Rest: Accumulator<T>> Accumulator<(S, T)> for (First, Rest) {
    #[inline(always)]
    fn new() -> Self {
        (First::new(), Rest::new())
    }

    #[inline(always)]
    fn clear((first, rest): &mut (S, T)) {
        First::clear(first);
        Rest::clear(rest);
    }

    #[inline(always)]
    fn deposit(&mut self, (first, rest): &mut (S, T), lane: usize) {
        self.0.deposit(first, lane);
        self.1.deposit(rest, lane);
    }

    #[inline(always)]
    fn settle(&mut self) {
        self.0.settle();
        self.1.settle();
    }

    #[inline(always)]
    fn gather(&mut self, (first, rest): &mut (S, T), used: usize) {
        self.0.gather(first, used);
        self.1.gather(rest, used);
    }
}

/// The `total` and `recent` parts of a [`Running`] for each of `N` lanes. The host loop keeps one count for all
/// lanes, which tells when to add `recent` into `total`. The arrays are aligned so that no vector straddles
/// two cache lines.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lanes<T: Number, const N: usize> {
    total: [T::__Wide; N],
    recent: [T::__Wide; N],
}

impl<T: Number, const N: usize> Lanes<T, N> {
    #[inline(always)]
    fn lane<Op: Operation<T>>(&self, lane: usize) -> Running<T::__Wide, Op> {
        Running::from_parts(self.total[lane], self.recent[lane])
    }
}

impl<T: Number, Op: Operation<T>, const N: usize> Accumulator<ReducerState<T, Op>> for Lanes<T, N> {
    #[inline(always)]
    fn new() -> Self {
        let empty = Running::<_, Op>::new();
        Self { total: [empty.total; N], recent: [empty.recent; N] }
    }

    /// A sum starts from `-0.0` here, since the optimiser can drop an addition of that. The lanes start from `0.0`.
    #[inline(always)]
    fn clear(state: &mut ReducerState<T, Op>) {
        let zero = T::__Wide::__NEGATIVE_ZERO;
        *state.reducer.running() =
            if Op::__IS_SUM { Running::from_parts(zero, zero) } else { Running::new() };
    }

    #[inline(always)]
    fn deposit(&mut self, state: &mut ReducerState<T, Op>, lane: usize) {
        self.recent[lane] = Op::__apply(self.recent[lane], state.reducer.running().value());
    }

    #[inline(always)]
    fn settle(&mut self) {
        for lane in 0..N {
            let settled = self.lane::<Op>(lane).settled();
            (self.total[lane], self.recent[lane]) = (settled.total, settled.recent);
        }
    }

    /// Folds the lanes in half until one is left, so that each value is rounded only a few times.
    #[inline(always)]
    fn gather(&mut self, state: &mut ReducerState<T, Op>, used: usize) {
        for lane in 0..used.min(N) {
            self.recent[lane] = self.lane::<Op>(lane).value();
        }
        let mut active = &mut self.recent[..used];
        while active.len() > 1 {
            let (low, high) = active.split_at_mut(active.len().div_ceil(2));
            low.iter_mut().zip(high).for_each(|(a, b)| *a = Op::__apply(*a, *b));
            active = low;
        }
        state.reducer = Reducer::new();
        active.iter().for_each(|&value| state.reducer.running().combine(value));
    }
}
