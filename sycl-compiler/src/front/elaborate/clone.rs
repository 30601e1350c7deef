//! Implements `Clone`, calling the `#[device]` impls of a value's parts wherever the host would.

use super::place::TypeKind;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Nominal, standard};

/// The library's iterators that keep parts which their counterparts in `core` would have dropped by then.
/// Each has a method `clone_parts`, which clones only the parts that the host would clone.
const PARTLY_ALIVE: [&str; 2] = ["Projected", "Closable"];

/// Tells from a struct or an enum whether it has some property, or gives `None` if that depends on its fields.
type Verdict = fn(Nominal) -> Option<bool>;

pub(super) fn is_cloned_by_copying(nominal: Nominal) -> Option<bool> {
    let declaration = nominal.declaration;
    match declaration.derives("Clone") {
        true => declaration.derives.contains(&"TrivialClone").then_some(true),
        false => Some(false),
    }
}

pub(super) fn is_surely_copy(nominal: Nominal) -> Option<bool> {
    let declaration = nominal.declaration;
    let may_be = match declaration.is_standard {
        true => standard::can_be_copy(declaration),
        false => declaration.derives("Copy"),
    };
    nominal.is_copy.or((!may_be).then_some(false))
}

/// Like [`is_surely_copy`], but a user's type is not ruled out unless rustc has said that it is not `Copy`. A
/// generic type may have an impl of `Copy` without deriving it.
fn may_be_copy(nominal: Nominal) -> Option<bool> {
    if nominal.declaration.is_standard { is_surely_copy(nominal) } else { nominal.is_copy }
}

impl Elaborator {
    /// Tells the library whether the type that `reference` refers to has a property, as a constant `bool`.
    pub(super) fn ask_about_pointee(&mut self, reference: &Val, verdict: Verdict) -> Outcome {
        let place = self.deref(reference)?;
        self.has_property(&place, verdict).map(|holds| self.boolean(holds))
    }

    /// The fields of every variant that `place` may hold, what a closure owns, or an array's first
    /// element.
    pub(super) fn parts_of(&mut self, place: &Place) -> Outcome<Vec<Place>> {
        let counts = match (self.type_kind(place), self.record_kind(place)) {
            (TypeKind::Sequence, _) => return Ok(vec![self.slice_parts(place)?.0]),
            (TypeKind::Tuple(count), _) => vec![count],
            (TypeKind::Declared(nominal), _) => {
                Vec::from_iter(nominal.declaration.variants.iter().map(|it| it.fields.len()))
            }
            (_, Some(RecordKind::Closure(_))) => return self.owned_captures(place),
            _ => Vec::new(),
        };
        let mut parts = Vec::new();
        for (variant, count) in counts.into_iter().enumerate() {
            for field in 0..count {
                parts.extend(self.part(place, variant, field)?);
            }
        }
        Ok(parts)
    }

    /// Whether the type in `place` is `Copy`, or `None` if the facts do not show that. Any reference counts as
    /// `Copy`.
    pub(super) fn is_copy(&mut self, place: &Place) -> Outcome<Option<bool>> {
        let surely = self.has_property(place, is_surely_copy)?;
        Ok((surely == self.has_property(place, may_be_copy)?).then_some(surely))
    }

    /// Whether the type in `place` has the property that `verdict` tests. Where `verdict` gives no answer,
    /// the type has the property if all its parts do.
    fn has_property(&mut self, place: &Place, verdict: Verdict) -> Outcome<bool> {
        if let Some(holds) = self.nominal(place).and_then(verdict) {
            return Ok(holds);
        }
        for part in self.parts_of(place)? {
            if !self.has_property(&part, verdict)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    pub(super) fn clone_of(&mut self, place: &Place) -> Outcome {
        if self.has_property(place, is_cloned_by_copying)? {
            return self.read(place);
        }
        if let Some(twin) = self.own_impl("clone", place) {
            let this = self.borrow(place.clone())?;
            return self.call_twin(twin, vec![this]);
        }
        match self.type_kind(place) {
            TypeKind::Sequence => self.clone_elements(place),
            TypeKind::Declared(nominal) if !nominal.declaration.derives("Clone") => {
                self.underived(nominal, "Clone")
            }
            TypeKind::Declared(Nominal { declaration, .. })
                if declaration.is_standard && PARTLY_ALIVE.contains(&declaration.name) =>
            {
                self.call_method("clone_parts", place.clone(), Vec::new())
            }
            TypeKind::Declared(nominal) if nominal.declaration.is_enum => {
                self.clone_variant(nominal, place)
            }
            TypeKind::Declared(nominal) => self.clone_fields(RecordKind::Struct(nominal), place),
            TypeKind::Tuple(_) => self.clone_fields(RecordKind::Tuple, place),
            _ => self.map_owned_captures(place, &mut Self::clone_of),
        }
    }

    fn clone_all(&mut self, places: &[Place]) -> Outcome<Vec<Val>> {
        places.iter().map(|place| self.clone_of(place)).collect()
    }

    fn clone_fields(&mut self, kind: RecordKind, place: &Place) -> Outcome {
        let fields = self.parts_of(place)?;
        Ok(Val::Record(kind, self.clone_all(&fields)?))
    }

    fn clone_elements(&mut self, place: &Place) -> Outcome {
        let (_, len) = self.slice_parts(place)?;
        let len = self.builder.known_bits(len).expect("a slice is not `Clone`, but an array is");
        self.array_from(len as usize, &mut |this, index| {
            let element = this.element(place, index)?;
            this.clone_of(&element)
        })
    }

    fn clone_variant(&mut self, nominal: Nominal, place: &Place) -> Outcome {
        let tag = self.tag(place)?;
        self.labelled(|this, scope| {
            for (index, variant) in nominal.declaration.variants.iter().enumerate() {
                let fields = (0..variant.fields.len()).map(|field| this.part(place, index, field));
                let fields = fields.collect::<Outcome<Option<Vec<_>>>>()?;
                let Some(fields) = fields.filter(|fields| !fields.is_empty()) else { continue };
                let applies = this.is_variant(tag, index);
                this.when(applies, |this| {
                    let fields = this.clone_all(&fields)?;
                    let clone = this.construct(nominal, index, fields);
                    this.leave(scope, &clone)
                })?;
            }
            // Only variants without fields get here, and those are cloned by copying.
            this.read(place)
        })
    }
}
