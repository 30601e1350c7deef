//! Bindings, assignment, dereferencing and indexing.

use std::marker::PhantomData;
use std::ops::Deref;

use sycl_compiler::ir::{Comparison, Scalar, Value, Variable};

use super::{NOTHING, Outcome, Shape, Stage, Staged, State, Val, val};
use crate::primitive::for_each_number;

/// A staged place expression whose Rust type is `T`.
pub struct Place<T: ?Sized>(pub(super) usize, PhantomData<fn() -> T>);

impl<T: ?Sized> Clone for Place<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T: ?Sized> Copy for Place<T> {}

fn place<T: ?Sized>(index: usize) -> Place<T> {
    Place(index, PhantomData)
}

#[derive(Clone)]
pub(super) enum Storage {
    /// Never assigned, so it needs no variables, and a constant stays known.
    Value(Staged),
    /// Variables that the first assignment will give their types.
    Unassigned(Option<&'static str>),
    Variables(Shape, Vec<Variable>),
    Memory(Value),
}

/// What a name in an expression can be: a binding, or a constant. Rustc decides which.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot use a constant of type `{Self}`",
    note = "constants are `bool` or numbers; pass a table as a `&[T]` parameter"
)]
pub trait Named {
    type Type;
    fn place(self, stage: &Stage) -> Place<Self::Type>;
}

impl<T> Named for Place<T> {
    type Type = T;

    fn place(self, _: &Stage) -> Self {
        self
    }
}

macro_rules! named_constant {
    ($ty:ident $scalar:ident) => {
        impl Named for $ty {
            type Type = Self;

            fn place(self, stage: &Stage) -> Place<Self> {
                stage.temporary(stage.constant(self))
            }
        }
    };
}
named_constant!(bool Bool);
for_each_number!(named_constant);

impl State {
    fn add_place(&mut self, storage: Storage) -> usize {
        self.places.push(storage);
        self.places.len() - 1
    }

    pub(super) fn read(&mut self, place: usize) -> usize {
        let staged = match self.places[place].clone() {
            Storage::Value(staged) => staged,
            Storage::Unassigned(_) => Staged::default(),
            Storage::Variables(shape, variables) => {
                let leaves = variables.iter().map(|&leaf| self.builder.read(leaf)).collect();
                Staged { shape, leaves }
            }
            Storage::Memory(pointer) => self.builder.load(pointer).into(),
        };
        self.add(staged)
    }

    pub(super) fn write(&mut self, place: usize, value: usize) -> Outcome<usize> {
        let Staged { shape, leaves } = self.values[value].clone();
        if let Storage::Unassigned(name) = self.places[place] {
            let declare = |&leaf| self.builder.variable(self.builder.type_of(leaf), name);
            self.places[place] = Storage::Variables(shape, leaves.iter().map(declare).collect());
        }
        match &self.places[place] {
            Storage::Variables(_, variables) => {
                for (&variable, leaf) in variables.iter().zip(leaves) {
                    self.builder.write(variable, leaf);
                }
            }
            Storage::Memory(pointer) => self.builder.store(*pointer, leaves[0]),
            _ => {
                return Err(
                    "an array's element cannot be assigned: unpack it with `let [mut a, b]`",
                );
            }
        }
        Ok(NOTHING)
    }

    fn element(&mut self, base: usize, index: usize) -> Outcome<Storage> {
        let index = self.scalar(index)?;
        let Staged { shape, leaves } = self.values[base].clone();
        if shape == Shape::Slice {
            self.lower().check_index(index, leaves[1]);
            return Ok(Storage::Memory(self.builder.offset(leaves[0], index)));
        }
        let len = self.builder.integer(Scalar::U64, leaves.len() as i128);
        self.lower().check_index(index, len);
        let mut chosen = leaves[0];
        for (position, &leaf) in (0..).zip(&leaves).skip(1) {
            let here = self.builder.compare_to(Comparison::Eq, index, position);
            chosen = self.builder.select(here, leaf, chosen);
        }
        Ok(Storage::Value(chosen.into()))
    }
}

impl Stage {
    pub fn named<N: Named>(&self, name: N) -> Place<N::Type> {
        name.place(self)
    }

    pub fn temporary<T>(&self, value: Val<T>) -> Place<T> {
        place(self.hold(value.0, None))
    }

    /// A binding that is never assigned again.
    pub fn bind<T>(&self, name: &'static str, value: Val<T>) -> Place<T> {
        place(self.hold(value.0, Some(name)))
    }

    fn hold(&self, value: usize, name: Option<&'static str>) -> usize {
        self.step(|state| {
            let staged = state.values[value].clone();
            if let Some(name) = name {
                staged.leaves.iter().for_each(|&leaf| state.builder.name(leaf, name));
            }
            Ok(state.add_place(Storage::Value(staged)))
        })
    }

    pub fn bind_mut<T>(&self, name: &'static str, value: Val<T>) -> Place<T> {
        let variable = self.variable(Some(name));
        self.assign(value, variable);
        variable
    }

    /// A binding that is assigned later.
    pub fn variable<T>(&self, name: Option<&'static str>) -> Place<T> {
        place(self.step(|state| Ok(state.add_place(Storage::Unassigned(name)))))
    }

    /// The elements of an array, for a pattern.
    pub fn elements<T, const N: usize>(&self, array: Val<[T; N]>) -> [Val<T>; N] {
        std::array::from_fn(|position| {
            val(self.step(|state| Ok(state.add(state.values[array.0].leaves[position]))))
        })
    }

    pub fn read<T: ?Sized>(&self, place: Place<T>) -> Val<T> {
        val(self.step(|state| Ok(state.read(place.0))))
    }

    /// The value comes first because Rust evaluates it first.
    #[track_caller]
    pub fn assign<T>(&self, value: Val<T>, place: Place<T>) -> Val<()> {
        val(self.step(|state| state.write(place.0, value.0)))
    }

    pub fn deref<P: Deref>(&self, pointer: Val<P>) -> Place<P::Target> {
        place(self.step(|state| {
            let storage = match state.values[pointer.0].clone() {
                Staged { shape: Shape::Reference, leaves } => Storage::Memory(leaves[0]),
                slice => Storage::Value(slice),
            };
            Ok(state.add_place(storage))
        }))
    }

    #[track_caller]
    pub fn index<Base: ?Sized, Element>(
        &self,
        base: Val<Base>,
        index: Val<usize>,
        _: impl FnOnce(&Base, usize) -> &Element,
    ) -> Place<Element> {
        place(self.index_any(base.0, index.0))
    }

    #[track_caller]
    fn index_any(&self, base: usize, index: usize) -> usize {
        self.step(|state| {
            let element = state.element(base, index)?;
            Ok(state.add_place(element))
        })
    }
}
