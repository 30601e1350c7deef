//! Symbolic values and places: what an expression evaluates to while a kernel is elaborated.

use std::rc::Rc;

use super::cell::CellId;
use super::closure::{Capture, ClosureType};
use crate::front::syntax::{Declaration, Function, Layout, Literal, Nominal, Parts, Target};
use crate::ir::{Address, Scalar, Value};

/// A symbolic value: a Rust value whose structure is known at compile time, and whose scalars are IR
/// [`Value`]s.
#[derive(Clone)]
pub(super) enum Val {
    /// The contents of a variable before its first write, or of an element of an empty array. No run can read
    /// it.
    Unset,
    Scalar(Value),
    /// A literal without a suffix in the library, which takes its type from where it is used.
    Literal(Literal),
    /// A `str`. It exists only at compile time, for a panic's message or for printing.
    Text(Rc<str>),
    /// A tuple, a struct, a closure or a function, with its fields.
    Record(RecordKind, Vec<Val>),
    /// An enum: its type, the index of its variant as a `u32`, and the fields of each variant. A variant that
    /// the value cannot have is `None`.
    Enum(Nominal, Value, Vec<Option<Vec<Val>>>),
    Array(Array),
    Ref(Rc<Place>),
}

/// What kind of thing a record is, which gives its fields their meaning.
#[derive(Clone)]
pub(super) enum RecordKind {
    Tuple,
    Struct(Nominal),
    /// A closure. Each field is the capture tree of one variable, as `closure.rs` describes.
    Closure(Rc<ClosureType>),
    /// A node of a capture tree, which has one field.
    Capture(Capture),
    /// A function used as a value: its path, and the function whose facts say what that path means.
    Function(Target, Rc<Function>),
    /// The constructor of a tuple struct or a variant, used as a function. The number is the variant's index.
    Constructor(Nominal, usize),
}

/// An array as a value. Its elements are in a cell that is never written again, so copies of the value can
/// share it.
#[derive(Clone)]
pub(super) struct Array {
    pub len: usize,
    pub elements: CellId,
    pub known: Known,
}

/// An array that [`Val::take_arrays`] removed from a value, so that storing the value does not copy the array.
#[derive(Clone)]
pub(super) struct TakenArray {
    /// The variant and the position of each field on the way from the value to the array.
    path: Vec<(usize, usize)>,
    pub array: Array,
}

impl PartialEq for TakenArray {
    fn eq(&self, other: &Self) -> bool {
        self.path == other.path && self.array.elements == other.array.elements
    }
}

/// The elements of an array that are known as values, and so can be used without reading the array's cell. If
/// the cell is never read, it is removed as dead code.
#[derive(Clone)]
pub(super) enum Known {
    Nothing,
    Each(Rc<[Val]>),
    /// Every element is this value, as in `[x; N]`.
    All(Rc<Val>),
}

/// A place in Rust's sense: something that an expression can read, assign or borrow.
#[derive(Clone)]
pub(super) enum Place {
    /// A temporary or an immutable variable. It is never written, so it needs no storage, and a shared
    /// reference to it is as good as a copy.
    Value(Val),
    /// A variable, or a part of one. A cell inside an array has an instance for each element, which the `u64`
    /// selects.
    Cell(CellId, Value),
    /// A value in a buffer or in local memory. The address's index is in units of the layout's alignment.
    Memory(Address, Rc<Layout>),
    /// An array or a slice: its first element, and its `u64` length.
    Slice(Rc<Place>, Value),
    /// One of several places, chosen at run time: the `u32` holds the number of the one that is meant.
    Choice(Value, Vec<(usize, Place)>),
    /// A tuple or a struct whose fields a closure captured one by one, as the closure's body sees it. The
    /// body uses only the captured fields, and never the whole.
    Fields(RecordKind, Rc<[Place]>),
}

/// An `f16` or a `bf16`. The IR has no such types, so one is a struct around its `u16` bits.
pub(super) struct Half {
    pub declaration: &'static Declaration,
    pub bits: Value,
}

impl Place {
    /// The place of the `u64` at `address`. It can also serve as the first element of a slice.
    pub fn words(address: Address) -> Self {
        Self::Memory(address, Layout::number(Scalar::U64, Parts::Scalar))
    }
}

impl Val {
    pub const UNIT: Self = Self::Record(RecordKind::Tuple, Vec::new());

    pub fn reference(place: Place) -> Self {
        Self::Ref(Rc::new(place))
    }

    /// A reference to the slice that has `len` elements from `first` on.
    pub fn slice(first: Place, len: Value) -> Self {
        Self::reference(Place::Slice(first.into(), len))
    }

    pub fn standard(declaration: &'static Declaration, fields: Vec<Self>) -> Self {
        Self::Record(RecordKind::Struct(Nominal::standard(declaration)), fields)
    }

    pub fn nominal(&self) -> Option<Nominal> {
        match self {
            Self::Record(RecordKind::Struct(nominal), _) | Self::Enum(nominal, ..) => {
                Some(*nominal)
            }
            _ => None,
        }
    }

    pub fn is_half(&self) -> bool {
        self.as_half().is_some()
    }

    pub fn is_wide(&self) -> bool {
        self.nominal().is_some_and(Nominal::is_wide)
    }

    pub fn as_half(&self) -> Option<Half> {
        let declaration = self.nominal().filter(|nominal| nominal.is_half())?.declaration;
        let Self::Record(_, fields) = self else { return None };
        let [Self::Scalar(bits)] = fields[..] else { return None };
        Some(Half { declaration, bits })
    }

    /// The fields of a tuple, a struct or an enum, each with its variant's index and its position in the
    /// variant.
    fn fields_mut(&mut self) -> Vec<((usize, usize), &mut Self)> {
        let variants = match self {
            Self::Record(RecordKind::Tuple | RecordKind::Struct(_), fields) => vec![Some(fields)],
            Self::Enum(_, _, variants) => variants.iter_mut().map(Option::as_mut).collect(),
            _ => Vec::new(),
        };
        let numbered = variants.into_iter().enumerate().flat_map(|(variant, fields)| {
            let fields = fields.into_iter().flatten().enumerate();
            fields.map(move |(position, field)| ((variant, position), field))
        });
        numbered.collect()
    }

    /// Removes each `wanted` array that is among the value's fields, at any depth, and leaves `Unset` there.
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

    /// Undoes [`Self::take_arrays`] for one array.
    pub fn put_back(&mut self, taken: &TakenArray) {
        let place = taken.path.iter().try_fold(self, |value, step| {
            value.fields_mut().into_iter().find(|field| field.0 == *step).map(|field| field.1)
        });
        *place.expect("it was taken from there") = Self::Array(taken.array.clone());
    }

    /// What a message calls the value.
    pub fn describe(&self) -> String {
        match (self.nominal(), self) {
            (Some(nominal), _) => format!("a `{}`", nominal.declaration.name),
            (_, Self::Record(RecordKind::Tuple, _)) => "a tuple".into(),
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

impl From<&Val> for Place {
    fn from(value: &Val) -> Self {
        Self::Value(value.clone())
    }
}
