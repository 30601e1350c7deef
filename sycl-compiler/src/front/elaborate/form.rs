//! Takes a symbolic value apart into scalars and puts it together again, so that it can pass into or out of a
//! function that is not inlined.

use super::cell::CellId;
use super::place::TypeKind;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Nominal, standard};
use crate::ir::{Region, Scalar, Value};

/// The most scalars that pass into a function, and out of it. SPIR-V allows no more parameters.
const MAX_SCALARS: usize = 255;

/// A constant array with more scalars than this is not passed. The function is made for that very array.
const MAX_PASSED_TABLE: usize = 32;

/// All that is known of a value at compile time. Calls share a function if their arguments have the same forms.
#[derive(Clone)]
pub(super) enum Form {
    Unset,
    /// A scalar that is passed.
    Scalar(Scalar),
    /// A constant that is not passed, with the key that `constant_key` gives it.
    Constant(Val, Vec<u64>),
    Record(RecordKind, Vec<Form>),
    /// An enum's type, its tag, and the fields of each variant that it may have.
    Enum(Nominal, Box<Form>, Vec<Option<Vec<Form>>>),
    Array(Vec<Form>),
    /// A reference, whose referent is copied.
    Reference(Box<Form>),
}

impl PartialEq for Form {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Unset, Self::Unset) => true,
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Constant(_, a), Self::Constant(_, b)) => a == b,
            (Self::Record(kind, a), Self::Record(other_kind, b)) => {
                let is_same_kind = match (kind, other_kind) {
                    (RecordKind::Struct(a), RecordKind::Struct(b)) => a.is_like(*b),
                    _ => kind.runs_the_same_code(other_kind),
                };
                is_same_kind && a == b
            }
            (Self::Enum(nominal, tag, a), Self::Enum(other_nominal, other_tag, b)) => {
                nominal.is_like(*other_nominal) && tag == other_tag && a == b
            }
            (Self::Array(a), Self::Array(b)) => a == b,
            (Self::Reference(a), Self::Reference(b)) => a == b,
            _ => false,
        }
    }
}

/// The scalars of some values, as they are taken apart.
#[derive(Default)]
pub(super) struct Scalars {
    /// Whether the values are a function's results. Those keep all their constants, and hold no reference.
    pub are_results: bool,
    pub values: Vec<Value>,
    /// The referent of each reference. One that holds references comes after their referents.
    pub referents: Vec<Place>,
    /// Whether a scalar belongs to a variant that its enum may not have, and so may never have been written.
    pub may_be_unwritten: bool,
}

/// The copy that a function has of a referent.
pub(super) struct Referent {
    pub place: Place,
    /// The numbers of the IR variables that hold it at the function's start.
    pub variables: std::ops::Range<usize>,
}

/// The type in which a scalar is passed.
fn carrier(scalar: Scalar) -> Scalar {
    if scalar.bits() < 32 { Scalar::U32 } else { scalar }
}

impl Elaborator {
    /// Adds the scalars of `values` to `into`. It is `None` if one of them cannot be passed.
    pub(super) fn forms_of(&mut self, values: &[Val], into: &mut Scalars) -> Option<Vec<Form>> {
        self.each_form(values, !into.are_results, into)
    }

    fn each_form(
        &mut self,
        values: &[Val],
        may_follow: bool,
        into: &mut Scalars,
    ) -> Option<Vec<Form>> {
        values.iter().map(|value| self.form_of(value, may_follow, into)).collect()
    }

    /// `may_follow` tells whether a reference in `value` surely has a referent that can be read.
    fn form_of(&mut self, value: &Val, may_follow: bool, into: &mut Scalars) -> Option<Form> {
        // A constant `bool` decides which code there is, and so which aspects the kernel needs.
        let is_kept = match *value {
            Val::Scalar(it) => into.are_results || self.builder.scalar_of(it) == Scalar::Bool,
            _ => self.has_a_long_array(value),
        };
        if is_kept && let Some(form) = self.constant_form(value) {
            return Some(form);
        }
        Some(match value {
            Val::Unset => Form::Unset,
            Val::Literal(_) | Val::Text(_) => return None,
            &Val::Scalar(value) => {
                let scalar = self.builder.scalar_of(value);
                into.values.push(self.builder.convert(value, carrier(scalar)));
                (into.values.len() <= MAX_SCALARS).then_some(Form::Scalar(scalar))?
            }
            Val::Record(kind, fields) => {
                let declaration = value.nominal().map(|it| it.declaration);
                // `passes/sums.rs` must see each addition to a reducer.
                if declaration.is_some_and(|it| std::ptr::eq(it, &standard::REDUCER)) {
                    return None;
                }
                let may_follow = may_follow && !declaration.is_some_and(|it| it.is_standard);
                Form::Record(kind.clone(), self.each_form(fields, may_follow, into)?)
            }
            Val::Enum(nominal, tag, variants) => {
                let known = self.builder.known_bits(*tag);
                let tag = match known {
                    Some(_) => self.constant_form(&Val::Scalar(*tag))?,
                    None => self.form_of(&Val::Scalar(*tag), false, into)?,
                };
                let (before, mut forms) = (into.values.len(), vec![None; variants.len()]);
                for (number, fields) in variants.iter().enumerate() {
                    if let Some(fields) = fields
                        && known.is_none_or(|it| it == number as u64)
                    {
                        let may_follow = may_follow && known.is_some();
                        forms[number] = Some(self.each_form(fields, may_follow, into)?);
                    }
                }
                into.may_be_unwritten |= known.is_none() && into.values.len() > before;
                Form::Enum(*nominal, tag.into(), forms)
            }
            Val::Array(_) => self.form_in(&value.into(), may_follow, into)?,
            Val::Ref(place) if may_follow && self.can_copy_in(place) => {
                let form = self.form_in(place, true, into)?;
                into.referents.push((**place).clone());
                Form::Reference(form.into())
            }
            Val::Ref(_) => return None,
        })
    }

    fn constant_form(&self, value: &Val) -> Option<Form> {
        let mut key = Vec::new();
        self.constant_key(value, &mut key).then(|| Form::Constant(value.clone(), key))
    }

    /// The form of what `place` holds.
    fn form_in(&mut self, place: &Place, may_follow: bool, into: &mut Scalars) -> Option<Form> {
        if !matches!(self.type_kind(place), TypeKind::Sequence) {
            let value = self.read(place).ok()?;
            return self.form_of(&value, may_follow, into);
        }
        let (_, len) = self.slice_parts(place).ok()?;
        let len = self.builder.known_bits(len).filter(|&it| it <= MAX_SCALARS as u64)?;
        let element = |position| {
            let index = self.builder.index(position);
            let element = self.element(place, index).ok()?;
            match &element {
                Place::Value(value) => self.form_of(value, may_follow, into),
                _ => self.form_in(&element, may_follow, into),
            }
        };
        (0..len as usize).map(element).collect::<Option<_>>().map(Form::Array)
    }

    fn has_a_long_array(&self, value: &Val) -> bool {
        let is_long = |elements: CellId, len: usize| {
            self.plain_scalars(elements).unwrap_or(1).saturating_mul(len) > MAX_PASSED_TABLE
        };
        match value {
            Val::Array(array) => is_long(array.elements, array.len),
            Val::Record(_, fields) => fields.iter().any(|it| self.has_a_long_array(it)),
            Val::Ref(place) => match &**place {
                Place::Value(value) => self.has_a_long_array(value),
                Place::Slice(first, len) if let Place::Cell(elements, _) = **first => {
                    self.builder.known_bits(*len).is_some_and(|it| is_long(elements, it as usize))
                }
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether no other work-item can write the place during a call.
    fn can_copy_in(&self, place: &Place) -> bool {
        match place {
            Place::Value(_) | Place::Cell(..) => true,
            Place::Memory(address, _) => match address.region {
                Region::Global(buffer) => !self.builder.kernel.buffers[buffer].is_shared,
                Region::Local => false,
            },
            Place::Slice(first, _) => self.can_copy_in(first),
            Place::Choice(_, choices) => choices.iter().all(|it| self.can_copy_in(&it.1)),
            Place::Fields(..) => false,
        }
    }

    /// Makes values of these forms. `next` gives each scalar that is passed, of the type that it is told. Each
    /// referent becomes a new variable, and is added to `referents` in the order of [`Scalars::referents`].
    pub(super) fn values_of(
        &mut self,
        forms: &[Form],
        next: &mut dyn FnMut(&mut Self, Scalar) -> Value,
        referents: &mut Vec<Referent>,
    ) -> Outcome<Vec<Val>> {
        forms.iter().map(|form| self.value_of(form, next, referents)).collect()
    }

    fn value_of(
        &mut self,
        form: &Form,
        next: &mut dyn FnMut(&mut Self, Scalar) -> Value,
        referents: &mut Vec<Referent>,
    ) -> Outcome {
        Ok(match form {
            Form::Unset => Val::Unset,
            Form::Scalar(scalar) => {
                let passed = next(self, carrier(*scalar));
                self.builder.convert(passed, *scalar).into()
            }
            Form::Constant(value, _) => value.clone(),
            Form::Record(kind, fields) => {
                Val::Record(kind.clone(), self.values_of(fields, next, referents)?)
            }
            Form::Enum(nominal, tag, variants) => {
                let tag = self.value_of(tag, next, referents).and_then(|it| self.scalar(&it))?;
                let fields = |it: &Option<Vec<Form>>| {
                    it.as_ref().map(|it| self.values_of(it, next, referents)).transpose()
                };
                Val::Enum(*nominal, tag, variants.iter().map(fields).collect::<Outcome<_>>()?)
            }
            Form::Array(elements) => {
                self.values_of(elements, next, referents).and_then(|it| self.array_of(it))?
            }
            Form::Reference(referent) => {
                let value = self.value_of(referent, next, referents)?;
                let first = self.builder.kernel.variables.len();
                let place = self.variable(None, &value)?;
                let variables = first..self.builder.kernel.variables.len();
                referents.push(Referent { place: place.clone(), variables });
                self.borrow(place)?
            }
        })
    }
}
