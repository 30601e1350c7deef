//! A reducer's partial results in a host loop. With one for each of many neighbouring work-items, no
//! addition waits for the last, and the loop vectorises. Unstable.

use std::mem;

use crate::{Number, Operation, Reducer};

pub const LANES: usize = 256;

/// What a host loop keeps beside a parameter's `State`. That is nothing, but for a reducer.
pub trait Accumulator<State> {
    fn new() -> Self;

    /// Takes what the last work-item combined.
    #[inline(always)]
    fn deposit(&mut self, _: &mut State, _lane: usize) {}

    /// Gives back the first lanes, combined.
    #[inline(always)]
    fn gather(&self, _: &mut State, _used: usize) {}
}

impl<State> Accumulator<State> for () {
    #[inline(always)]
    fn new() {}
}

pub struct Lanes<T>([T; LANES]);

type State<T, Op> = (Reducer<T, Op>, *mut T, bool);

impl<T: Number, Op: Operation<T>> Accumulator<State<T, Op>> for Lanes<T> {
    #[inline(always)]
    fn new() -> Self {
        Self([Op::identity(); LANES])
    }

    #[inline(always)]
    fn deposit(&mut self, (reducer, ..): &mut State<T, Op>, lane: usize) {
        self.0[lane] = Op::apply(self.0[lane], mem::take(reducer).into_inner());
    }

    #[inline(always)]
    fn gather(&self, (reducer, ..): &mut State<T, Op>, used: usize) {
        self.0[..used].iter().for_each(|&value| reducer.combine(value));
    }
}
