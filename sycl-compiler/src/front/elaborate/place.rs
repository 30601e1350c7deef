//! Reading, writing and borrowing places, and reaching their parts.

use std::rc::Rc;

pub(super) use self::Mutability::{Mutable, Shared};
use super::cell::Shape;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, ForPlace, Outcome};
use crate::front::syntax::{Declaration, Layout, Nominal, Parts};
use crate::ir::{Address, BinaryOp, Op, Scalar, Value};

/// Whether code only reads a place, or may write it too. A temporary that may be written needs a cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Mutability {
    Shared,
    Mutable,
}

impl From<bool> for Mutability {
    fn from(is_mutable: bool) -> Self {
        if is_mutable { Mutable } else { Shared }
    }
}

/// What kind of type a place holds. Finding it emits no code, whereas reading the place would.
pub(super) enum TypeKind {
    Unset,
    Scalar(Scalar),
    Atomic(Scalar),
    Reference,
    /// An array or a slice.
    Sequence,
    /// A tuple with this many fields.
    Tuple(usize),
    /// A struct or an enum.
    Declared(Nominal),
    /// A `dyn` object that may have several types, which only a virtual call can tell apart.
    Mixed,
    /// A string, a closure, a function, or a type about which nothing is known.
    Other,
}

impl TypeKind {
    /// The kind of a place that is chosen at run time between a place of this kind and a place of the `other`
    /// kind.
    fn or(self, other: Self) -> Self {
        let is_same = match (&self, &other) {
            (Self::Unset, _) => return other,
            (_, Self::Unset) => true,
            (Self::Scalar(a), Self::Scalar(b)) => a == b,
            (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Declared(a), Self::Declared(b)) => a.is_like(*b),
            _ => std::mem::discriminant(&self) == std::mem::discriminant(&other),
        };
        if is_same { self } else { Self::Mixed }
    }
}

fn kind_of_record(kind: &RecordKind, fields: usize) -> TypeKind {
    match kind {
        RecordKind::Tuple => TypeKind::Tuple(fields),
        RecordKind::Struct(nominal) => TypeKind::Declared(*nominal),
        _ => TypeKind::Other,
    }
}

impl Elaborator {
    pub(super) fn type_kind(&mut self, place: &Place) -> TypeKind {
        match place {
            Place::Value(value) => match value {
                Val::Unset => TypeKind::Unset,
                Val::Scalar(scalar) => TypeKind::Scalar(self.builder.scalar_of(*scalar)),
                Val::Literal(_) => TypeKind::Scalar(Scalar::U64),
                Val::Text(_) => TypeKind::Other,
                Val::Record(kind, fields) => kind_of_record(kind, fields.len()),
                Val::Enum(nominal, ..) => TypeKind::Declared(*nominal),
                Val::Array(_) => TypeKind::Sequence,
                Val::Ref(_) => TypeKind::Reference,
            },
            Place::Cell(cell, _) => match self.inspect(*cell) {
                Shape::Unset => TypeKind::Unset,
                Shape::Scalar(leaf) => TypeKind::Scalar(leaf.scalar),
                Shape::Text(_) => TypeKind::Other,
                Shape::Record(kind, fields) => kind_of_record(&kind, fields.len()),
                Shape::Enum(nominal, ..) => TypeKind::Declared(nominal),
                Shape::Array(..) => TypeKind::Sequence,
                Shape::Pointer(_) => TypeKind::Reference,
            },
            Place::Memory(_, layout) => match layout.parts {
                Parts::Scalar(scalar) => TypeKind::Scalar(scalar),
                Parts::Atomic(scalar) => TypeKind::Atomic(scalar),
                Parts::Array(..) => TypeKind::Sequence,
                Parts::Struct(nominal, _) => TypeKind::Declared(nominal),
                Parts::Object(_) => TypeKind::Reference,
                Parts::Opaque(_) => TypeKind::Other,
            },
            Place::Slice(..) => TypeKind::Sequence,
            Place::Fields(kind, fields) => kind_of_record(kind, fields.len()),
            Place::Choice(_, choices) => {
                let kinds = choices.iter().map(|choice| self.type_kind(&choice.1));
                kinds.fold(TypeKind::Unset, TypeKind::or)
            }
        }
    }

    /// The type of what `place` holds, if that is a struct or an enum.
    pub(super) fn nominal(&mut self, place: &Place) -> Option<Nominal> {
        if let TypeKind::Declared(nominal) = self.type_kind(place) { Some(nominal) } else { None }
    }

    /// The type of what `place` holds, if that is a struct or an enum that the user declared.
    pub(super) fn users_type(&mut self, place: &Place) -> Option<Nominal> {
        self.nominal(place).filter(|nominal| !nominal.declaration.is_standard)
    }

    /// The kind of record in `place`. It is `None` if the place holds no record, or may hold several
    /// different closures.
    pub(super) fn record_kind(&mut self, place: &Place) -> Option<RecordKind> {
        match place {
            Place::Value(Val::Record(kind, _)) | Place::Fields(kind, _) => Some(kind.clone()),
            Place::Cell(cell, _) if let Shape::Record(kind, _) = self.inspect(*cell) => Some(kind),
            Place::Choice(_, choices) => {
                let kinds =
                    Vec::from_iter(choices.iter().filter_map(|choice| self.record_kind(&choice.1)));
                let first = kinds.first()?;
                kinds.iter().all(|kind| kind.runs_the_same_code(first)).then(|| first.clone())
            }
            _ => None,
        }
    }

    /// Elaborates `action` on `place`. For a place that is chosen at run time, this emits a branch for each
    /// choice.
    pub(super) fn for_each_choice(&mut self, place: &Place, action: ForPlace<'_>) -> Outcome {
        let Place::Choice(chosen, choices) = place else { return action(self, place) };
        self.labelled(|this, scope| {
            let ((_, last), others) = choices.split_last().expect("a choice has a place");
            for (number, place) in others {
                let applies = this.is_variant(*chosen, *number);
                this.when(applies, |this| {
                    let value = this.for_each_choice(place, action)?;
                    this.leave(scope, &value)
                })?;
            }
            this.for_each_choice(last, action)
        })
    }

    /// Applies `part` to `place`, or to each of its choices, without a branch. A choice for which `part` gives
    /// `None` is dropped, because Rust's types rule out that it is the chosen one.
    pub(super) fn project(
        &mut self,
        place: &Place,
        part: ForPlace<'_, Option<Place>>,
    ) -> Outcome<Option<Place>> {
        let Place::Choice(chosen, choices) = place else { return part(self, place) };
        let mut parts = Vec::new();
        for (number, choice) in choices {
            parts.extend(self.project(choice, part)?.map(|part| (*number, part)));
        }
        Ok((!parts.is_empty()).then_some(Place::Choice(*chosen, parts)))
    }

    pub(super) fn read(&mut self, place: &Place) -> Outcome {
        match place {
            Place::Value(value) => Ok(value.clone()),
            Place::Cell(cell, index) => self.read_cell(*cell, *index),
            Place::Slice(..) => self.read_array(place),
            Place::Fields(..) => {
                unreachable!("a closure that uses the whole record captures it whole")
            }
            Place::Choice(_, choices) if matches!(self.type_kind(place), TypeKind::Mixed) => {
                match choices.iter().any(|it| matches!(self.type_kind(&it.1), TypeKind::Reference))
                {
                    true => self.mixed_references(),
                    false => self.mixed_objects(),
                }
            }
            Place::Choice(..) => self.for_each_choice(place, &mut Self::read),
            Place::Memory(address, layout) => match &layout.parts {
                Parts::Scalar(scalar) => {
                    Ok(self.builder.define(*scalar, Op::Load(*address)).into())
                }
                Parts::Array(..) => self.read_array(place),
                Parts::Struct(nominal, fields) => {
                    let read = |field| {
                        let field = self.memory_part(*address, layout, field)?;
                        self.read(&field)
                    };
                    let fields = fields.iter().map(read).collect::<Outcome<_>>()?;
                    Ok(Val::Record(RecordKind::Struct(*nominal), fields))
                }
                Parts::Object(types) => Ok(self.read_object(*address, types)),
                Parts::Atomic(_) => self.refuse("a kernel cannot copy an `Atomic`: use `load`"),
                Parts::Opaque(name) => self.unknown_type(name),
            },
        }
    }

    pub(super) fn unknown_type<T>(&self, name: &str) -> Outcome<T> {
        self.refuse(format!(
            "a kernel cannot use a value of type `{name}`: if it is a struct or an enum of yours, \
             mark it `#[device]`, and in generic code add the bound `sycl::Element`"
        ))
    }

    /// Refuses code that reads or stores a `dyn` object whose type is chosen at run time.
    pub(super) fn mixed_objects<T>(&self) -> Outcome<T> {
        self.refuse(
            "this `dyn` object may have several types, and a kernel tells those apart only for a \
             method of a `#[device]` trait: declare one, and implement it for structs of yours",
        )
    }

    pub(super) fn packed_struct<T>(&self) -> Outcome<T> {
        self.refuse("a device cannot reach a packed struct's fields: use `#[repr(C)]` alone")
    }

    pub(super) fn write(&mut self, place: &Place, value: &Val) -> Outcome<()> {
        match (place, value) {
            // The default of a `&mut [T]` is a constant, and no run writes an element of it.
            (Place::Cell(cell, _), _) if self.is_empty_table(*cell) => Ok(()),
            (Place::Cell(cell, index), _) => self.write_cell(*cell, *index, value),
            (Place::Choice(..), _) => {
                let write =
                    &mut |this: &mut Self, it: &Place| this.write(it, value).map(|()| Val::UNIT);
                self.for_each_choice(place, write).map(drop)
            }
            (Place::Slice(..) | Place::Memory(..), Val::Array(array)) => {
                self.write_array(place, array)
            }
            (Place::Memory(address, layout), _) => match (&layout.parts, value) {
                (Parts::Scalar(scalar), _) => {
                    let value = self.scalar_like(value, *scalar)?;
                    self.builder.store(*address, value);
                    Ok(())
                }
                (Parts::Struct(_, fields), Val::Record(_, values)) => {
                    fields.iter().zip(values).try_for_each(|(field, value)| {
                        let field = self.memory_part(*address, layout, field)?;
                        self.write(&field, value)
                    })
                }
                _ => self.unsupported(value, "store"),
            },
            _ => self.unsupported(value, "assign"),
        }
    }

    /// The place of the part at `offset` in the struct or array at `address`. The index is rescaled from the
    /// alignment of `outer` to that of the part.
    pub(super) fn memory_part(
        &mut self,
        address: Address,
        outer: &Layout,
        (offset, inner): &(usize, Rc<Layout>),
    ) -> Outcome<Place> {
        if inner.align > outer.align || !offset.is_multiple_of(inner.align) {
            return self.packed_struct();
        }
        let start =
            self.builder.binary_with(BinaryOp::Mul, address.index, outer.align / inner.align);
        let index = self.builder.binary_with(BinaryOp::Add, start, offset / inner.align);
        Ok(Place::Memory(Address { index, ..address }, inner.clone()))
    }

    /// The place of a field of a record, or of one variant of an enum. It is `None` if the enum cannot have
    /// that variant.
    pub(super) fn part(
        &mut self,
        of: &Place,
        variant: usize,
        field: usize,
    ) -> Outcome<Option<Place>> {
        self.project(of, &mut |this, place| {
            Ok(match place {
                Place::Value(Val::Record(_, fields)) => Some(fields[field].clone().into()),
                Place::Fields(_, fields) => Some(fields[field].clone()),
                Place::Value(Val::Enum(_, _, variants)) => {
                    variants[variant].as_ref().map(|fields| fields[field].clone().into())
                }
                Place::Cell(cell, index) => match this.inspect(*cell) {
                    Shape::Record(_, fields) => Some(Place::Cell(fields[field], *index)),
                    Shape::Enum(_, _, variants) => {
                        variants[variant].as_ref().map(|fields| Place::Cell(fields[field], *index))
                    }
                    _ => None,
                },
                Place::Memory(at, layout) if let Parts::Struct(_, fields) = &layout.parts => {
                    Some(this.memory_part(*at, layout, &fields[field])?)
                }
                _ => None,
            })
        })
    }

    /// A field of the record in `place`. It is unset if nothing has been written to the record yet.
    pub(super) fn record_field(&mut self, place: &Place, field: usize) -> Outcome<Place> {
        Ok(self.part(place, 0, field)?.unwrap_or(Val::Unset.into()))
    }

    /// The index of the variant in `place`, which holds an enum.
    pub(super) fn tag(&mut self, place: &Place) -> Outcome<Value> {
        let tag = self.for_each_choice(place, &mut |this, place| match place {
            Place::Value(Val::Enum(_, tag, _)) => Ok((*tag).into()),
            Place::Cell(cell, index) if let Shape::Enum(_, tag, _) = this.inspect(*cell) => {
                Ok(this.read_leaf(tag, *index).into())
            }
            _ => Ok(Val::Unset),
        })?;
        self.scalar(&tag)
    }

    /// `place.name`, which follows references as Rust's auto-dereferencing does.
    pub(super) fn field(&mut self, place: Place, name: &str) -> Outcome<Place> {
        let place = self.behind_references(place)?;
        let position = match self.type_kind(&place) {
            TypeKind::Tuple(_) => name.parse().ok(),
            TypeKind::Declared(Nominal { declaration, has_deref, .. })
                if has_deref.unwrap_or_else(|| self.is_hidden(declaration, name)) =>
            {
                return self.refuse(format!(
                    "`{}` has `Deref`, so a kernel cannot tell whose field `{name}` is: take it apart \
                     with a pattern, or drop that impl",
                    declaration.name
                ));
            }
            TypeKind::Declared(Nominal { declaration, .. }) if !declaration.is_enum => {
                declaration.variants[0].fields.iter().position(|field| *field == name)
            }
            _ => None,
        };
        match position.map(|field| self.part(&place, 0, field)).transpose()?.flatten() {
            Some(field) => Ok(field),
            None => self.unsupported_place(&place, &format!("reach the field `{name}` through")),
        }
    }

    /// Whether the field `name` of the struct `of` is private from the current function. If so, `.name` there
    /// must mean a field of the struct's `Deref` target.
    fn is_hidden(&mut self, of: &Declaration, name: &str) -> bool {
        let field = of.restricted_fields.iter().find(|field| field.name == name);
        field.is_some_and(|field| !field.is_visible_in(self.frame().function.body.module))
    }

    pub(super) fn unsupported_place<T>(&mut self, place: &Place, operation: &str) -> Outcome<T> {
        match self.type_kind(place) {
            TypeKind::Sequence => self.refuse(format!("a kernel cannot {operation} a slice")),
            _ => self.read(place).and_then(|value| self.unsupported(&value, operation)),
        }
    }

    pub(super) fn deref(&mut self, reference: &Val) -> Outcome<Place> {
        match reference {
            Val::Ref(place) => Ok((**place).clone()),
            other => self.unsupported(other, "use `Deref` on"),
        }
    }

    /// What the reference in `place` points to, if it holds one.
    pub(super) fn pointee(&mut self, place: &Place) -> Outcome<Option<Place>> {
        let TypeKind::Reference = self.type_kind(place) else { return Ok(None) };
        self.follow(place).map(Some)
    }

    pub(super) fn behind_references(&mut self, mut place: Place) -> Outcome<Place> {
        while let Some(pointee) = self.pointee(&place)? {
            place = pointee;
        }
        Ok(place)
    }

    /// The place at the end of all the references that `value` starts with. If `value` is not a reference,
    /// this is a temporary that holds `value`.
    pub(super) fn referent(&mut self, value: &Val) -> Outcome<Place> {
        self.behind_references(value.into())
    }

    /// The value at the end of all the references that `value` starts with, or `value` if it is not a
    /// reference.
    pub(super) fn dereferenced(&mut self, value: &Val) -> Outcome {
        self.referent(value).and_then(|place| self.read(&place))
    }

    /// `*place`, for a place that must hold a reference.
    pub(super) fn follow(&mut self, place: &Place) -> Outcome<Place> {
        self.read(place).and_then(|reference| self.deref(&reference))
    }

    /// A reference to `place`. A reference to an array has the same form as a reference to a slice, so an
    /// unsizing coercion needs no code.
    pub(super) fn borrow(&mut self, place: Place) -> Outcome {
        match self.type_kind(&place) {
            TypeKind::Sequence => {
                self.slice_parts(&place).map(|(first, len)| Val::slice(first, len))
            }
            _ => Ok(Val::reference(place)),
        }
    }

    /// `&place` or `&mut place`.
    pub(super) fn borrow_as(&mut self, place: Place, mutability: Mutability) -> Outcome {
        let place = if mutability == Mutable { self.writable(place)? } else { place };
        self.borrow(place)
    }

    /// A place that can be written: `place` itself, or a new variable with its value if it has no storage.
    pub(super) fn writable(&mut self, place: Place) -> Outcome<Place> {
        match place {
            Place::Value(value) => self.variable(None, &value),
            other => Ok(other),
        }
    }

    /// Borrows or dereferences `place` until the result starts with `depth` references, as Rust adjusts a
    /// receiver.
    pub(super) fn with_depth(
        &mut self,
        place: Place,
        depth: usize,
        mutability: Mutability,
    ) -> Outcome {
        let mut chain = vec![place];
        while let Some(pointee) = self.pointee(&chain[chain.len() - 1])? {
            chain.push(pointee);
        }
        match (chain.len() - 1).checked_sub(depth) {
            Some(surplus) => self.read(&chain[surplus]),
            None => self.borrow_as(chain.swap_remove(0), mutability),
        }
    }

    /// How many references must be followed from `place` to reach something that is not a reference.
    pub(super) fn depth(&mut self, place: &Place) -> Outcome<usize> {
        self.pointee(place)?.map_or(Ok(0), |pointee| Ok(1 + self.depth(&pointee)?))
    }
}
