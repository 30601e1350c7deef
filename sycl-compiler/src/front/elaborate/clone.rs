//! `Clone`, which calls the marked impls of a value's parts wherever the host does.

use super::place::Outline;
use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Nominal, standard};
use crate::ir::Comparison;

/// The library's iterators that hold more than the host's would clone. Each has a `clone_parts`.
const PARTLY_ALIVE: [&str; 2] = ["Projected", "Closable"];

/// Tells from a type whether it has some property, or gives `None` if that depends on its fields.
type Verdict = fn(Nominal) -> Option<bool>;

fn is_cloned_by_copying(nominal: Nominal) -> Option<bool> {
    let declaration = nominal.declaration;
    match declaration.derives("Clone") {
        true => declaration.derives.contains(&"TrivialClone").then_some(true),
        false => Some(false),
    }
}

fn is_surely_copy(nominal: Nominal) -> Option<bool> {
    let declaration = nominal.declaration;
    let may_be = match declaration.is_standard {
        true => standard::can_be_copy(declaration),
        false => declaration.derives("Copy"),
    };
    nominal.is_copy.or((!may_be).then_some(false))
}

/// A generic type may have an impl of `Copy` that no derive shows.
fn may_be_copy(nominal: Nominal) -> Option<bool> {
    if nominal.declaration.is_standard { is_surely_copy(nominal) } else { nominal.is_copy }
}

impl Elaborator {
    /// The library's primitives, each of which takes a reference.
    pub(super) fn about_clones(&mut self, name: &str, arguments: &[Val]) -> Outcome<Option<Val>> {
        let ("clone_of" | "is_cloned_by_copying" | "is_copy", [reference]) = (name, arguments)
        else {
            return Ok(None);
        };
        let place = self.deref(reference)?;
        let truth = match name {
            "clone_of" => return self.clone_of(&place).map(Some),
            "is_copy" => self.holds_throughout(&place, is_surely_copy)?,
            _ => self.holds_throughout(&place, is_cloned_by_copying)?,
        };
        Ok(Some(self.builder.boolean(truth).into()))
    }

    /// The fields of every variant that `place` may hold, what a closure owns, or an array's first
    /// element.
    pub(super) fn parts_of(&mut self, place: &Place) -> Outcome<Vec<Place>> {
        let counts = match (self.outline(place), self.head(place)) {
            (Outline::Sequence, _) => return Ok(vec![self.run(place)?.0]),
            (Outline::Tuple(count), _) => vec![count],
            (Outline::Declared(nominal), _) => {
                Vec::from_iter(nominal.declaration.variants.iter().map(|it| it.fields.len()))
            }
            (_, Some(Head::Closure(_))) => return self.owned_captures(place),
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

    /// `None` if only rustc can tell. A reference counts as `Copy`.
    pub(super) fn is_copy(&mut self, place: &Place) -> Outcome<Option<bool>> {
        let surely = self.holds_throughout(place, is_surely_copy)?;
        Ok((surely == self.holds_throughout(place, may_be_copy)?).then_some(surely))
    }

    fn holds_throughout(&mut self, place: &Place, verdict: Verdict) -> Outcome<bool> {
        if let Outline::Declared(nominal) = self.outline(place)
            && let Some(holds) = verdict(nominal)
        {
            return Ok(holds);
        }
        for part in self.parts_of(place)? {
            if !self.holds_throughout(&part, verdict)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn clone_of(&mut self, place: &Place) -> Outcome {
        if self.holds_throughout(place, is_cloned_by_copying)? {
            return self.read(place);
        }
        if let Some(twin) = self.own_impl("clone", place) {
            let this = self.borrow(place.clone())?;
            return self.call_twin(twin, vec![this]);
        }
        match self.outline(place) {
            Outline::Sequence => self.clone_elements(place),
            Outline::Declared(nominal) if !nominal.declaration.derives("Clone") => {
                self.underived(nominal, "Clone")
            }
            Outline::Declared(Nominal { declaration, .. })
                if declaration.is_standard && PARTLY_ALIVE.contains(&declaration.name) =>
            {
                self.call_method("clone_parts", place.clone(), Vec::new())
            }
            Outline::Declared(nominal) if nominal.declaration.is_enum => {
                self.clone_variant(nominal, place)
            }
            Outline::Declared(nominal) => self.clone_fields(Head::Struct(nominal), place),
            Outline::Tuple(_) => self.clone_fields(Head::Tuple, place),
            _ => self.map_owned_captures(place, &mut Self::clone_of),
        }
    }

    fn clone_all(&mut self, places: &[Place]) -> Outcome<Vec<Val>> {
        places.iter().map(|place| self.clone_of(place)).collect()
    }

    fn clone_fields(&mut self, head: Head, place: &Place) -> Outcome {
        let fields = self.parts_of(place)?;
        Ok(Val::Record(head, self.clone_all(&fields)?))
    }

    fn clone_elements(&mut self, place: &Place) -> Outcome {
        let (_, len) = self.run(place)?;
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
                let applies = this.builder.compare_to(Comparison::Eq, tag, index as i128);
                this.when(applies, |this| {
                    let fields = this.clone_all(&fields)?;
                    let clone = this.made(nominal, index, fields);
                    this.leave(scope, &clone)
                })?;
            }
            // The variant has no fields.
            this.read(place)
        })
    }
}
