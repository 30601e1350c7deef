//! What a kernel's twin calls to build IR. Unstable.
//!
//! The twin has the shape of the user's function, with a [`Val<T>`] where the function has a `T`.
//! Operations take a *witness*: a closure, never called, that repeats the user's expression, so
//! that rustc types the twin exactly as it types the function. The IR's own types are tracked at
//! run time and need few bounds, which leaves inference undisturbed.

#![forbid(unsafe_code)]

mod control;
pub mod methods;
mod operators;
mod places;
mod signature;

use std::cell::RefCell;
use std::marker::PhantomData;
use std::panic::Location;

pub use control::{Scope, never};
pub use places::{Named, Place};
pub use signature::Signature;
use sycl_compiler::ir::{self, Builder, Source, Value};
pub use sycl_compiler::ir::{BinaryOp, Comparison};
use sycl_compiler::lower::Lowering;

use crate::primitive::Primitive;

/// Something that rustc accepts but that cannot be staged faithfully.
#[derive(Clone, Copy, Debug)]
pub struct Refusal {
    pub message: &'static str,
    pub source: Source,
}

/// What a staged value's leaves mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Shape {
    /// No leaves: `()`, or anything in code that control cannot reach.
    #[default]
    Nothing,
    Scalar,
    /// A pointer to one scalar.
    Reference,
    /// A pointer and a length.
    Slice,
    /// One leaf an element.
    Array,
    /// The linear id, then the range's extents.
    Item,
}

/// A Rust value, flattened to IR values.
#[derive(Clone, Debug, Default)]
pub struct Staged {
    shape: Shape,
    leaves: Vec<Value>,
}

impl From<Value> for Staged {
    fn from(scalar: Value) -> Self {
        Self { shape: Shape::Scalar, leaves: vec![scalar] }
    }
}

/// A staged value whose Rust type is `T`.
pub struct Val<T: ?Sized>(usize, PhantomData<fn() -> T>);

impl<T: ?Sized> Clone for Val<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Val<T> {}

fn val<T: ?Sized>(index: usize) -> Val<T> {
    Val(index, PhantomData)
}

/// The first value and the first place stand for all that unreachable code would produce.
const NOTHING: usize = 0;

/// One kernel being staged.
pub struct Stage(RefCell<State>);

struct State {
    builder: Builder,
    values: Vec<Staged>,
    places: Vec<places::Storage>,
    overflow_checks: bool,
    /// The user's expression that is being staged.
    source: Source,
    refusal: Option<Refusal>,
}

/// Why the expression in hand is refused.
type Outcome<T> = Result<T, &'static str>;

impl State {
    fn lower(&mut self) -> Lowering<'_> {
        Lowering {
            builder: &mut self.builder,
            source: self.source,
            overflow_checks: self.overflow_checks,
        }
    }

    fn add(&mut self, staged: impl Into<Staged>) -> usize {
        self.values.push(staged.into());
        self.values.len() - 1
    }

    /// The scalar that `value` is or refers to.
    fn scalar(&mut self, value: usize) -> Outcome<Value> {
        let Staged { shape, leaves } = &self.values[value];
        match shape {
            Shape::Scalar => Ok(leaves[0]),
            Shape::Reference => Ok(self.builder.load(leaves[0])),
            _ => Err("operators work on numbers and `bool`: compare the elements one by one"),
        }
    }
}

impl Stage {
    /// Runs `step` for the user's expression at the caller's position, if control reaches it.
    /// The step returns the index of a value or a place.
    #[track_caller]
    fn step(&self, step: impl FnOnce(&mut State) -> Outcome<usize>) -> usize {
        let state = &mut *self.0.borrow_mut();
        if !state.builder.is_reachable() || state.refusal.is_some() {
            return NOTHING;
        }
        state.source = Location::caller();
        step(state).unwrap_or_else(|message| {
            state.refusal = Some(Refusal { message, source: state.source });
            NOTHING
        })
    }

    /// Opens or closes a construct, which must balance even in unreachable code.
    fn structure<R>(&self, change: impl FnOnce(&mut Builder) -> R) -> R {
        change(&mut self.0.borrow_mut().builder)
    }

    pub fn constant<T: Primitive>(&self, constant: T) -> Val<T> {
        val(self.scalar_constant(T::SCALAR, constant.to_word()))
    }

    fn scalar_constant(&self, scalar: ir::Scalar, bits: u64) -> usize {
        self.step(|state| {
            let constant = state.builder.constant(scalar, bits);
            Ok(state.add(constant))
        })
    }

    /// The value of a `()` or a diverging expression. The argument is `None`, and gives `T` the
    /// type-inference fallback of a diverging expression.
    pub fn nothing<T>(&self, _: Option<T>) -> Val<T> {
        val(NOTHING)
    }

    /// No coercion between a kernel's types changes the staged value.
    pub fn coerce<From, To>(&self, value: Val<From>, _: impl FnOnce(From) -> To) -> Val<To> {
        val(value.0)
    }

    pub fn finish(self) -> Result<ir::Kernel, Refusal> {
        let state = self.0.into_inner();
        state.refusal.map_or_else(|| Ok(state.builder.finish()), Err)
    }
}
