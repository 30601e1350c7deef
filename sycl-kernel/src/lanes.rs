//! A reducer's partial results in a host loop. With one for each of many neighbouring work-items, no
//! addition waits for the last, and the loop vectorises. Unstable.

use std::mem;

use crate::running::Running;
use crate::{Number, Operation, Reducer};

pub const LANES: usize = 256;

/// What a host loop keeps beside a parameter's `State`. That is nothing, but for a reducer.
pub trait Accumulator<State> {
    fn new() -> Self;

    /// Takes what the last work-item combined.
    #[inline(always)]
    fn deposit(&mut self, _: &mut State, _lane: usize) {}

    /// Settles the sums in the first lanes, as a `Running` does after each block.
    #[inline(always)]
    fn settle(&mut self, _used: usize) {}

    /// Gives back the first lanes, combined.
    #[inline(always)]
    fn gather(&mut self, _: &mut State, _used: usize) {}
}

impl<State> Accumulator<State> for () {
    #[inline(always)]
    fn new() {}
}

/// The parts of a [`Running`] for each lane. The loop counts the values for all of them. They are aligned
/// so that no vector of them straddles two cache lines.
#[repr(align(64))]
pub struct Lanes<T: Number> {
    total: [T::__Wide; LANES],
    recent: [T::__Wide; LANES],
}

impl<T: Number> Lanes<T> {
    #[inline(always)]
    fn lane<Op: Operation<T>>(&self, lane: usize) -> Running<T::__Wide, Op> {
        Running::from_parts([self.total[lane], self.recent[lane]])
    }
}

type State<T, Op> = (Reducer<T, Op>, *mut T, bool);

impl<T: Number, Op: Operation<T>> Accumulator<State<T, Op>> for Lanes<T> {
    #[inline(always)]
    fn new() -> Self {
        let empty = Running::<_, Op>::new();
        Self { total: [empty.total; LANES], recent: [empty.recent; LANES] }
    }

    #[inline(always)]
    fn deposit(&mut self, (reducer, ..): &mut State<T, Op>, lane: usize) {
        self.recent[lane] = Op::__apply(self.recent[lane], mem::take(reducer).running().value());
    }

    #[inline(always)]
    fn settle(&mut self, used: usize) {
        for lane in 0..used.min(LANES) {
            [self.total[lane], self.recent[lane]] = self.lane::<Op>(lane).settled();
        }
    }

    /// Folds the lanes in half until one is left, so that each value is rounded only a few times.
    #[inline(always)]
    fn gather(&mut self, (reducer, ..): &mut State<T, Op>, used: usize) {
        for lane in 0..used.min(LANES) {
            self.recent[lane] = self.lane::<Op>(lane).value();
        }
        let mut active = &mut self.recent[..used];
        while active.len() > 1 {
            let (low, high) = active.split_at_mut(active.len().div_ceil(2));
            low.iter_mut().zip(high).for_each(|(a, b)| *a = Op::__apply(*a, *b));
            active = low;
        }
        active.iter().for_each(|&value| reducer.running().combine(value));
    }
}
