//! What an expression is, to the elaborator.

use std::rc::Rc;

use super::cell::CellId;
use super::closure::{Capture, Code};
use crate::front::syntax::{Declaration, Function, Layout, Literal, Nominal, Target};
use crate::ir::{Address, Value};

#[derive(Clone)]
pub(super) enum Val {
    /// What storage holds before its first write.
    Unset,
    Scalar(Value),
    /// In the library, a number that has no type yet.
    Literal(Literal),
    Text(Rc<str>),
    Record(Head, Vec<Val>),
    /// The variant's index is a `u32`. Variants that the value cannot be have no fields.
    Enum(Nominal, Value, Vec<Option<Vec<Val>>>),
    Array(Array),
    Ref(Rc<Place>),
}

/// What a record's fields belong to.
#[derive(Clone)]
pub(super) enum Head {
    Tuple,
    Struct(Nominal),
    /// Each field is the tree of one captured variable.
    Closure(Rc<Code>),
    Capture(Capture),
    /// A function that the second one names.
    Function(Target, Rc<Function>),
    /// A tuple struct or variant, as a function.
    Constructor(Nominal, usize),
}

/// An array's elements are in a cell that is never written again.
#[derive(Clone)]
pub(super) struct Array {
    pub len: usize,
    pub elements: CellId,
    pub known: Known,
}

/// An array, and the fields that lead to it in the value that it was taken from.
#[derive(Clone)]
pub(super) struct TakenArray {
    path: Vec<(usize, usize)>,
    pub array: Array,
}

impl PartialEq for TakenArray {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.array.elements == other.array.elements
    }
}

/// Elements that can be had without reading the cell, which may then be left unused.
#[derive(Clone)]
pub(super) enum Known {
    Nothing,
    Each(Rc<[Val]>),
    All(Rc<Val>),
}

#[derive(Clone)]
pub(super) enum Place {
    /// It is never written, so a shared reference to it is as good as a copy.
    Value(Val),
    /// One of the cell's instances, by a `u64` index.
    Cell(CellId, Value),
    /// The address counts units of the layout's alignment.
    Memory(Address, Rc<Layout>),
    /// An array or a slice: its first element, and its `u64` length.
    Run(Rc<Place>, Value),
    /// The place whose number a `u32` holds.
    Choice(Value, Vec<(usize, Place)>),
    /// A record of which a closure has captured fields one by one. Only those are ever used.
    Fields(Head, Rc<[Place]>),
}

impl Val {
    pub const UNIT: Self = Self::Record(Head::Tuple, Vec::new());

    pub fn reference(place: Place) -> Self {
        Self::Ref(Rc::new(place))
    }

    pub fn standard(declaration: &'static Declaration, fields: Vec<Self>) -> Self {
        Self::Record(Head::Struct(Nominal::standard(declaration)), fields)
    }

    pub fn nominal(&self) -> Option<Nominal> {
        match self {
            Self::Record(Head::Struct(nominal), _) | Self::Enum(nominal, ..) => Some(*nominal),
            _ => None,
        }
    }

    pub fn is(&self, declaration: &Declaration) -> bool {
        self.nominal().is_some_and(|nominal| std::ptr::eq(nominal.declaration, declaration))
    }

    /// The type and the bits of an `f16` or a `bf16`.
    pub fn as_half(&self) -> Option<(&'static Declaration, Value)> {
        let declaration = self.nominal().filter(|nominal| nominal.is_half())?.declaration;
        let Self::Record(_, fields) = self else { return None };
        let [Self::Scalar(bits)] = fields[..] else { return None };
        Some((declaration, bits))
    }

    /// Its fields, each with its variant and its position there.
    fn fields_mut(&mut self) -> Vec<((usize, usize), &mut Self)> {
        let variants = match self {
            Self::Record(Head::Tuple | Head::Struct(_), fields) => vec![Some(fields)],
            Self::Enum(_, _, variants) => variants.iter_mut().map(Option::as_mut).collect(),
            _ => Vec::new(),
        };
        let numbered = variants.into_iter().enumerate().flat_map(|(variant, fields)| {
            let fields = fields.into_iter().flatten().enumerate();
            fields.map(move |(position, field)| ((variant, position), field))
        });
        numbered.collect()
    }

    /// Takes out each array that is a field of it, at any depth, and that is `wanted`.
    pub fn take_arrays(&mut self, wanted: &dyn Fn(&Array) -> bool) -> Vec<TakenArray> {
        if let Self::Array(array) = self {
            let taken =
                wanted(array).then(|| TakenArray { path: Vec::new(), array: array.clone() });
            return Vec::from_iter(taken.inspect(|_| *self = Self::Unset));
        }
        let mut all = Vec::new();
        for (step, field) in self.fields_mut() {
            for mut taken in field.take_arrays(wanted) {
                taken.path.insert(0, step);
                all.push(taken);
            }
        }
        all
    }

    pub fn put_back(&mut self, taken: &TakenArray) {
        let place = taken.path.iter().try_fold(self, |value, step| {
            value.fields_mut().into_iter().find(|field| field.0 == *step).map(|field| field.1)
        });
        *place.expect("it was taken from there") = Self::Array(taken.array.clone());
    }

    pub fn describe(&self) -> String {
        match (self.nominal(), self) {
            (Some(nominal), _) => format!("a `{}`", nominal.declaration.name),
            (_, Self::Record(Head::Tuple, _)) => "a tuple".into(),
            (_, Self::Record(..)) => "a closure or a function".into(),
            (_, Self::Array(_)) => "an array".into(),
            (_, Self::Ref(_)) => "a reference".into(),
            (_, Self::Text(_)) => "a string".into(),
            _ => "a number".into(),
        }
    }
}

impl From<Value> for Val {
    fn from(scalar: Value) -> Self {
        Self::Scalar(scalar)
    }
}

impl From<Val> for Place {
    fn from(value: Val) -> Self {
        Self::Value(value)
    }
}
