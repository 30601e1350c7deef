//! Reading, writing and borrowing places, and reaching their parts.

use std::rc::Rc;

use super::cell::Shape;
use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Layout, Nominal, Parts};
use crate::ir::{Address, BinaryOp, Comparison, Op, Scalar, Value};

/// What a place holds, told without reading it.
pub(super) enum Outline {
    Unset,
    Scalar(Scalar),
    Atomic(Scalar),
    Reference,
    Sequence,
    Tuple(usize),
    Declared(Nominal),
    /// A `dyn` object that may have several types, which only a virtual call can tell apart.
    Mixed,
    Other,
}

impl Outline {
    /// What a place holds that may be either of two.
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

fn outline_record(head: &Head, fields: usize) -> Outline {
    match head {
        Head::Tuple => Outline::Tuple(fields),
        Head::Struct(nominal) => Outline::Declared(*nominal),
        _ => Outline::Other,
    }
}

impl Elaborator {
    pub(super) fn outline(&mut self, place: &Place) -> Outline {
        match place {
            Place::Value(value) => match value {
                Val::Unset => Outline::Unset,
                Val::Scalar(scalar) => Outline::Scalar(self.builder.scalar_of(*scalar)),
                Val::Literal(_) => Outline::Scalar(Scalar::U64),
                Val::Text(_) => Outline::Other,
                Val::Record(head, fields) => outline_record(head, fields.len()),
                Val::Enum(nominal, ..) => Outline::Declared(*nominal),
                Val::Array(_) => Outline::Sequence,
                Val::Ref(_) => Outline::Reference,
            },
            Place::Cell(cell, _) => match self.inspect(*cell) {
                Shape::Unset => Outline::Unset,
                Shape::Scalar(leaf) => Outline::Scalar(leaf.scalar()),
                Shape::Text(_) => Outline::Other,
                Shape::Record(head, fields) => outline_record(&head, fields.len()),
                Shape::Enum(nominal, ..) => Outline::Declared(nominal),
                Shape::Array(..) => Outline::Sequence,
                Shape::Pointer(_) => Outline::Reference,
            },
            Place::Memory(_, layout) => match layout.parts {
                Parts::Scalar(scalar) => Outline::Scalar(scalar),
                Parts::Atomic(scalar) => Outline::Atomic(scalar),
                Parts::Array(..) => Outline::Sequence,
                Parts::Struct(nominal, _) => Outline::Declared(nominal),
                Parts::Object(_) => Outline::Reference,
                Parts::Opaque(_) => Outline::Other,
            },
            Place::Run(..) => Outline::Sequence,
            Place::Fields(head, fields) => outline_record(head, fields.len()),
            Place::Choice(_, choices) => {
                let outlines = choices.iter().map(|choice| self.outline(&choice.1));
                outlines.fold(Outline::Unset, Outline::or)
            }
        }
    }

    /// What the fields of the record in `place` belong to.
    pub(super) fn head(&mut self, place: &Place) -> Option<Head> {
        match place {
            Place::Value(Val::Record(head, _)) | Place::Fields(head, _) => Some(head.clone()),
            Place::Cell(cell, _) if let Shape::Record(head, _) = self.inspect(*cell) => Some(head),
            Place::Choice(_, choices) => {
                let heads =
                    Vec::from_iter(choices.iter().filter_map(|choice| self.head(&choice.1)));
                let first = heads.first()?;
                heads.iter().all(|head| head.runs_the_same_code(first)).then(|| first.clone())
            }
            _ => None,
        }
    }

    /// Runs `action` on whichever place is chosen.
    pub(super) fn for_each_choice(
        &mut self,
        place: &Place,
        action: &mut dyn FnMut(&mut Self, &Place) -> Outcome,
    ) -> Outcome {
        let Place::Choice(chosen, choices) = place else { return action(self, place) };
        self.labelled(|this, scope| {
            let ((_, last), others) = choices.split_last().expect("a choice has a place");
            for (number, place) in others {
                let applies = this.builder.compare_to(Comparison::Eq, *chosen, *number as i128);
                this.when(applies, |this| {
                    let value = this.for_each_choice(place, action)?;
                    this.leave(scope, &value)
                })?;
            }
            this.for_each_choice(last, action)
        })
    }

    /// The same part of whichever place is chosen. A place without it cannot be the chosen one.
    pub(super) fn project(
        &mut self,
        place: &Place,
        part: &mut dyn FnMut(&mut Self, &Place) -> Outcome<Option<Place>>,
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
            Place::Run(..) => self.read_array(place),
            Place::Fields(..) => {
                unreachable!("a closure that uses the whole record captures it whole")
            }
            Place::Choice(_, choices) if matches!(self.outline(place), Outline::Mixed) => {
                match choices.iter().any(|it| matches!(self.outline(&it.1), Outline::Reference)) {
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
                        let field = self.member(*address, layout, field)?;
                        self.read(&field)
                    };
                    let fields = fields.iter().map(read).collect::<Outcome<_>>()?;
                    Ok(Val::Record(Head::Struct(*nominal), fields))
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
            (Place::Cell(cell, index), _) => self.write_cell(*cell, *index, value),
            (Place::Choice(..), _) => {
                let write =
                    &mut |this: &mut Self, it: &Place| this.write(it, value).map(|()| Val::UNIT);
                self.for_each_choice(place, write).map(drop)
            }
            (Place::Run(..) | Place::Memory(..), Val::Array(array)) => {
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
                        let field = self.member(*address, layout, field)?;
                        self.write(&field, value)
                    })
                }
                _ => self.unsuited(value, "store"),
            },
            _ => self.unsuited(value, "assign"),
        }
    }

    /// A field of the struct, or the first element of the array, at `address`.
    pub(super) fn member(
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

    /// A field of a record, or of one variant. `None` if the value cannot be that variant.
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
                Place::Memory(address, layout) => match &layout.parts {
                    Parts::Struct(_, fields) => {
                        Some(this.member(*address, layout, &fields[field])?)
                    }
                    _ => None,
                },
                _ => None,
            })
        })
    }

    /// The index of the variant in `place`, which holds an enum.
    pub(super) fn tag(&mut self, place: &Place) -> Outcome<Value> {
        let tag = self.for_each_choice(place, &mut |this, place| match place {
            Place::Value(Val::Enum(_, tag, _)) => Ok((*tag).into()),
            Place::Cell(cell, index) => match this.inspect(*cell) {
                Shape::Enum(_, tag, _) => Ok(this.read_leaf(tag, *index).into()),
                _ => Ok(Val::Unset),
            },
            _ => Ok(Val::Unset),
        })?;
        self.scalar(&tag)
    }

    /// The field of this name, through any references.
    pub(super) fn field(&mut self, place: Place, name: &str) -> Outcome<Place> {
        let place = self.behind_references(place)?;
        let position = match self.outline(&place) {
            Outline::Tuple(_) => name.parse().ok(),
            Outline::Declared(Nominal { declaration, with_deref: Some(_), .. }) => {
                return self.refuse(format!(
                    "`{}` has `Deref`, so a kernel cannot tell whose field `{name}` is: take it apart \
                     with a pattern, or drop that impl",
                    declaration.name
                ));
            }
            Outline::Declared(Nominal { declaration, .. }) if !declaration.is_enum => {
                declaration.variants[0].fields.iter().position(|field| *field == name)
            }
            _ => None,
        };
        match position.map(|field| self.part(&place, 0, field)).transpose()?.flatten() {
            Some(field) => Ok(field),
            None => self.unsuited_place(&place, &format!("reach the field `{name}` through")),
        }
    }

    pub(super) fn unsuited_place<T>(&mut self, place: &Place, operation: &str) -> Outcome<T> {
        let value = match self.outline(place) {
            Outline::Sequence => {
                return self.refuse(format!("a kernel cannot {operation} a slice"));
            }
            _ => self.read(place)?,
        };
        self.unsuited(&value, operation)
    }

    pub(super) fn deref(&mut self, reference: &Val) -> Outcome<Place> {
        match reference {
            Val::Ref(place) => Ok((**place).clone()),
            other => self.unsuited(other, "use `Deref` on"),
        }
    }

    /// What the reference in `place` points to, if it holds one.
    pub(super) fn pointee(&mut self, place: &Place) -> Outcome<Option<Place>> {
        let Outline::Reference = self.outline(place) else { return Ok(None) };
        let reference = self.read(place)?;
        self.deref(&reference).map(Some)
    }

    pub(super) fn behind_references(&mut self, mut place: Place) -> Outcome<Place> {
        while let Some(pointee) = self.pointee(&place)? {
            place = pointee;
        }
        Ok(place)
    }

    /// The value itself, or the one that references lead to.
    pub(super) fn plain(&mut self, value: Val) -> Outcome {
        let place = self.behind_references(value.into())?;
        self.read(&place)
    }

    /// A reference to an array is one to a slice too, so unsizing changes nothing.
    pub(super) fn borrow(&mut self, place: Place) -> Outcome {
        Ok(Val::reference(match self.outline(&place) {
            Outline::Sequence => {
                let (first, len) = self.run(&place)?;
                Place::Run(first.into(), len)
            }
            _ => place,
        }))
    }

    pub(super) fn writable(&mut self, place: Place) -> Outcome<Place> {
        match place {
            Place::Value(value) => self.variable(None, &value),
            other => Ok(other),
        }
    }

    /// Borrows or dereferences `place` until it gives a value that is `depth` references deep.
    pub(super) fn with_depth(&mut self, place: Place, depth: usize, mutable: bool) -> Outcome {
        let mut chain = vec![place];
        while let Some(pointee) = self.pointee(&chain[chain.len() - 1])? {
            chain.push(pointee);
        }
        match (chain.len() - 1).checked_sub(depth) {
            Some(surplus) => self.read(&chain[surplus]),
            None => {
                let place = chain.swap_remove(0);
                let place = if mutable { self.writable(place)? } else { place };
                self.borrow(place)
            }
        }
    }

    /// How many references lead from `place` to what is not one.
    pub(super) fn depth(&mut self, place: &Place) -> Outcome<usize> {
        self.pointee(place)?.map_or(Ok(0), |pointee| Ok(1 + self.depth(&pointee)?))
    }
}
