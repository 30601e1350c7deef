//! What a closure captures, and how its body reaches those captures when it is called.
//!
//! Rust captures places, not variables: `|| self.data[0]` borrows the slice, and leaves `self.data`
//! free to be reassigned. So each captured variable becomes a tree that follows the closure's
//! [uses](super::uses) through fields and references, and whose leaves hold a value or a reference.

use std::collections::HashMap;
use std::rc::Rc;

use super::place::TypeKind;
use super::uses::{Access, Step, Use};
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, ForPlace, Outcome};
use crate::front::syntax::{CalleeKind, Closure, Function, LocalId, Member};

/// What all values of one closure type share: its code, and what a call may do to its captures.
pub(super) struct ClosureType {
    pub closure: &'static Closure,
    pub function: Rc<Function>,
    /// The variable that each field of the closure's record captures.
    locals: Vec<LocalId>,
    /// Whether a call may change what the closure owns.
    has_state: bool,
    /// Whether the closure may be `FnMut` and not `Fn`. This errs towards `true`, because a value does not show
    /// whether a reference that the closure passes on is mutable, or whether a closure that it calls is
    /// `FnMut`.
    pub may_mutate: bool,
    /// Whether a call moves something out of the closure, so that it is only `FnOnce`.
    is_called_once: Moved,
}

/// Whether something is moved, and not copied or borrowed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moved {
    No,
    /// The answer depends on whether a type is `Copy`, which the facts do not show.
    Perhaps,
    Yes,
}

/// How a closure holds one captured place. In a capture tree this is a record with one field. A tuple or a
/// struct whose fields are captured separately is a node too, and keeps its own kind of record.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Capture {
    /// The field refers to the place.
    Borrowed,
    /// The field is a copy of a place that Rust borrows only to read. Unlike a borrow, a copy needs no
    /// storage.
    Copied,
    /// The field is the place's value.
    Owned { is_changed: bool },
    /// The place holds a reference, and the field captures what that points to.
    Pointee,
}

impl Capture {
    fn of(self, field: Val) -> Val {
        Val::Record(RecordKind::Capture(self), vec![field])
    }
}

/// How a place that is being captured was reached, which decides whether the closure may own it.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    /// The place is in a variable that a `move` closure captures, so the closure always owns it.
    MoveClosure,
    /// The place is in a variable that a closure without `move` captures. It is owned only if the body moves
    /// it.
    Variable,
    /// The place is behind a reference, so the closure never owns it.
    BehindReference,
}

impl Use {
    /// Whether this use may assign the outermost reference itself, in a place that holds `depth` nested
    /// references.
    fn changes_reference(&self, depth: usize) -> bool {
        match self.access {
            _ if self.is_moved_in || !self.path.is_empty() => false,
            Access::Adjust { depth: wanted, is_mutable } => is_mutable && wanted > depth,
            access => access == Access::Mutate,
        }
    }

    /// Turns a use of a place that holds `depth` nested references into the use that it makes of the pointee.
    fn behind_reference(mut self, depth: usize) -> Self {
        let passes_reference_on = match (self.path.first(), self.access) {
            _ if self.is_moved_in => true,
            (Some(Step::Deref), _) => {
                self.path.remove(0);
                false
            }
            // Once a pattern has passed through a reference, its names borrow their places, perhaps mutably.
            (Some(Step::Member(..) | Step::Element), Access::Read) => {
                if !self.path.iter().any(|step| matches!(step, Step::Deref)) {
                    self.access = Access::Mutate;
                }
                false
            }
            (Some(_), _)
            | (
                None,
                Access::Pointee { .. } | Access::Call | Access::Mention | Access::Unevaluated,
            ) => false,
            (None, Access::Adjust { depth: wanted, .. }) => wanted >= depth,
            (None, _) => true,
        };
        if passes_reference_on {
            self.path.clear();
            (self.access, self.is_moved_in, self.facts) = (Access::Mutate, false, None);
        }
        self
    }

    /// If the use's path starts with a field, that field's position and the use with the rest of the path.
    fn in_field(&self, names: &[&str], count: usize) -> Option<(usize, Self)> {
        let member = match *self.path.first()? {
            Step::Field(name) => Member::Named(name),
            Step::Member(_, member) => member,
            Step::Element | Step::Deref => return None,
        };
        Some((member.position(names, count)?, Self { path: self.path[1..].into(), ..*self }))
    }

    fn takes_value(&self) -> bool {
        self.is_moved_in
            || matches!(
                self.access,
                Access::Read | Access::Unevaluated | Access::Adjust { depth: 0, .. }
            )
    }
}

impl Elaborator {
    pub(super) fn closure(&mut self, closure: &'static Closure) -> Outcome {
        let origin = if closure.by_move { Origin::MoveClosure } else { Origin::Variable };
        let (mut locals, mut fields, mut is_called_once) = (Vec::new(), Vec::new(), Moved::No);
        let mut may_mutate = false;
        for (local, uses) in self.uses_in(closure) {
            let place = self.local(local);
            locals.push(local);
            is_called_once = is_called_once.max(self.is_consumed(&place, &uses)?);
            may_mutate |= uses.iter().any(|it| it.access == Access::Call)
                || self.is_changed(&place, &uses)
                || self.may_pass_reference_on(&place, &uses)?;
            fields.push(self.capture(place, uses, origin)?);
        }
        let (function, has_state) = (self.frame().function.clone(), fields.iter().any(has_state));
        let code = ClosureType { closure, function, locals, has_state, may_mutate, is_called_once };
        Ok(Val::Record(RecordKind::Closure(Rc::new(code)), fields))
    }

    /// The capture tree for a place with these `uses`. A tuple or a struct is captured field by field, unless
    /// something uses the whole.
    fn capture(&mut self, place: Place, uses: Vec<Use>, origin: Origin) -> Outcome {
        let (kind, names, count) = match self.type_kind(&place) {
            TypeKind::Reference => return self.capture_reference(place, uses, origin),
            TypeKind::Tuple(count) => (RecordKind::Tuple, &[][..], count),
            TypeKind::Declared(it)
                if let [only] = it.declaration.variants
                    && it.has_deref != Some(true) =>
            {
                (RecordKind::Struct(it), only.fields, only.fields.len())
            }
            _ => return self.capture_whole(place, &uses, origin),
        };
        let mut by_field = vec![Vec::new(); count];
        for it in uses.iter().filter(|it| it.access != Access::Mention || !it.path.is_empty()) {
            match it.in_field(names, count) {
                Some((position, it)) => by_field[position].push(it),
                None => return self.capture_whole(place, &uses, origin),
            }
        }
        let fields = by_field.into_iter().enumerate().map(|(at, uses)| match uses.is_empty() {
            true => Ok(Val::Unset),
            false => self.record_field(&place, at).and_then(|it| self.capture(it, uses, origin)),
        });
        Ok(Val::Record(kind, fields.collect::<Outcome<_>>()?))
    }

    fn capture_reference(&mut self, place: Place, uses: Vec<Use>, origin: Origin) -> Outcome {
        let depth = self.depth(&place)?;
        let is_changed = uses.iter().any(|it| it.changes_reference(depth));
        if origin == Origin::MoveClosure
            || is_changed && self.is_owned(&place, &uses, origin, is_changed)?
        {
            return Ok(Capture::Owned { is_changed }.of(self.read(&place)?));
        } else if is_changed {
            return Ok(Capture::Borrowed.of(self.borrow(place)?));
        }
        let pointee = self.follow(&place)?;
        let uses = uses.into_iter().map(|it| it.behind_reference(depth)).collect();
        Ok(Capture::Pointee.of(self.capture(pointee, uses, Origin::BehindReference)?))
    }

    /// Captures a place whole, and not field by field. The place must not hold a reference.
    fn capture_whole(&mut self, place: Place, uses: &[Use], origin: Origin) -> Outcome {
        let is_changed = self.is_changed(&place, uses);
        let is_owned = self.is_owned(&place, uses, origin, is_changed)?;
        let is_read = uses.iter().any(|it| it.takes_value() || it.access == Access::Call);
        Ok(if is_owned {
            Capture::Owned { is_changed }.of(self.read(&place)?)
        } else if is_read && !is_changed && origin == Origin::Variable {
            Capture::Copied.of(self.read(&place)?)
        } else {
            Capture::Borrowed.of(self.borrow(place)?)
        })
    }

    /// Whether any use changes the place.
    fn is_changed(&mut self, place: &Place, uses: &[Use]) -> bool {
        let is_stateless =
            matches!(self.record_kind(place), Some(RecordKind::Closure(code)) if !code.has_state);
        uses.iter().any(|it| match it.access {
            _ if it.is_moved_in => false,
            Access::Call => !is_stateless,
            Access::Adjust { is_mutable, .. } | Access::Pointee { is_mutable } => is_mutable,
            access => access == Access::Mutate,
        })
    }

    /// Whether `place` has a reference in it that the `uses` may hand to other code, which may write through
    /// it.
    fn may_pass_reference_on(&mut self, place: &Place, uses: &[Use]) -> Outcome<bool> {
        let mut parts = vec![place.clone()];
        while let Some(part) = parts.pop() {
            if let TypeKind::Reference = self.type_kind(&part) {
                let only_looks = |it: &Use| matches!(it.access, Access::Borrow | Access::Mention);
                return Ok(!uses.iter().all(only_looks));
            }
            parts.extend(self.parts_of(&part)?);
        }
        Ok(false)
    }

    /// The closure that a call of `place` works on. If a bound says only that the callee is `FnOnce`, this is
    /// a copy, since Rust then calls it by value and the original's state stays as it was.
    pub(super) fn called_closure(&mut self, place: Place, kind: CalleeKind) -> Outcome<Place> {
        let has_state =
            matches!(self.record_kind(&place), Some(RecordKind::Closure(code)) if code.has_state);
        match kind {
            _ if !has_state || matches!(place, Place::Value(_)) => Ok(place),
            CalleeKind::Asked(fact) if !self.frame().function.holds(fact) => {
                self.read(&place).map(Place::from)
            }
            CalleeKind::Unknown if self.is_copy(&place)? != Some(false) => self.refuse(
                "a kernel cannot tell whether this call changes the closure or a copy of it: write \
                 `(&mut it.f)()` for a field, and pass over 8 arguments in a tuple",
            ),
            _ => Ok(place),
        }
    }

    /// Whether the closure owns the place. If the answer depends on whether the type is `Copy`, the closure
    /// takes a copy, which is right either way. That fails if the closure changes the place, so it is then
    /// refused.
    fn is_owned(
        &mut self,
        place: &Place,
        uses: &[Use],
        origin: Origin,
        is_changed: bool,
    ) -> Outcome<bool> {
        if origin != Origin::Variable {
            return Ok(origin == Origin::MoveClosure);
        }
        match self.is_consumed(place, uses)? {
            Moved::Perhaps if is_changed => self.refuse(
                "this closure changes a variable, and a kernel cannot tell whether it also moves it: \
                 write `move` if it does, and otherwise let it use a `&mut` to the variable",
            ),
            moved => Ok(moved != Moved::No),
        }
    }

    /// Whether any use moves something out of the place.
    fn is_consumed(&mut self, place: &Place, uses: &[Use]) -> Outcome<Moved> {
        let mut moved = Moved::No;
        for it in uses.iter().filter(|it| it.takes_value() || it.access == Access::Call) {
            if let Some(part) = self.owned_part(place.clone(), &it.path)? {
                moved = moved.max(self.is_moved(&part, it)?);
            }
        }
        Ok(moved)
    }

    /// Whether the use moves the `part` that its path leads to.
    fn is_moved(&mut self, part: &Place, it: &Use) -> Outcome<Moved> {
        if it.access == Access::Call && !it.is_moved_in {
            return Ok(match self.record_kind(part) {
                Some(RecordKind::Closure(code)) => code.is_called_once,
                _ => Moved::No,
            });
        }
        // The fact `is_copy` is about some place along the path. It also answers for `part` if that place is
        // `part` itself, or an `Option` around it, since an `Option` is `Copy` exactly if its field is.
        let is_field_of_option =
            matches!(it.path.last(), Some(Step::Member(path, _)) if path.name == "Some");
        let is_exact = it.facts.is_some_and(|facts| {
            facts.is_copy.is_some() && facts.steps_after <= is_field_of_option.into()
        });
        Ok(match (self.type_kind(part), it.facts) {
            (_, Some(facts)) if facts.is_copy == Some(true) => Moved::No,
            // Moving a `&mut` and reborrowing it differ only if its variable is given a new value afterwards.
            (TypeKind::Reference, Some(facts))
                if facts.is_reassigned && it.access == Access::Read =>
            {
                let is_certain = is_exact && (it.is_bound || it.is_moved_in);
                if is_certain { Moved::Yes } else { Moved::Perhaps }
            }
            (TypeKind::Reference, _) => Moved::No,
            _ if is_exact => Moved::Yes,
            _ => match self.is_copy(part)? {
                Some(true) => Moved::No,
                Some(false) if it.access != Access::Unevaluated || it.is_moved_in => Moved::Yes,
                _ => Moved::Perhaps,
            },
        })
    }

    /// The part of `place` to which `path` leads. It is `None` behind a reference, where nothing can be moved
    /// out.
    fn owned_part(&mut self, place: Place, path: &[Step]) -> Outcome<Option<Place>> {
        let (variant, member) = match (self.type_kind(&place), path.first()) {
            (_, None) => return Ok(Some(place)),
            (TypeKind::Reference, _) | (_, Some(Step::Deref)) => return Ok(None),
            (_, Some(Step::Element)) => {
                let (first, _) = self.slice_parts(&place)?;
                return self.owned_part(first, &path[1..]);
            }
            (_, Some(&Step::Field(name))) => (&crate::front::syntax::TUPLE, Member::Named(name)),
            (_, Some(&Step::Member(variant, member))) => (variant, member),
        };
        let fields = self.fields_of(&place, variant, &[member])?;
        let Some(position) = member.position(fields.names, fields.count) else { return Ok(None) };
        match self.part(&place, fields.variant, position)? {
            Some(part) => self.owned_part(part, &path[1..]),
            None => Ok(None),
        }
    }

    /// The places of the values that the closure in `place` owns, as opposed to those that it borrows.
    pub(super) fn owned_captures(&mut self, place: &Place) -> Outcome<Vec<Place>> {
        let mut owned = Vec::new();
        self.map_owned_captures(place, &mut |_, part| {
            owned.push(part.clone());
            Ok(Val::Unset)
        })?;
        Ok(owned)
    }

    /// A copy of the closure in `tree`, with each value that it owns replaced by `replace`.
    pub(super) fn map_owned_captures(&mut self, tree: &Place, replace: ForPlace<'_>) -> Outcome {
        let count = match (self.record_kind(tree), self.type_kind(tree)) {
            (Some(RecordKind::Capture(capture @ Capture::Owned { .. })), _) => {
                let part = self.record_field(tree, 0)?;
                return Ok(capture.of(replace(self, &part)?));
            }
            (Some(RecordKind::Closure(code)), _) => code.locals.len(),
            (_, TypeKind::Tuple(count)) => count,
            (_, TypeKind::Declared(nominal)) => nominal.declaration.variants[0].fields.len(),
            _ => return self.read(tree),
        };
        let field = |position| {
            let field = self.record_field(tree, position)?;
            self.map_owned_captures(&field, replace)
        };
        let fields = (0..count).map(field).collect::<Outcome<_>>()?;
        Ok(Val::Record(self.record_kind(tree).expect("it is a record"), fields))
    }

    /// The captured variables, as the body of the closure in `place` sees them.
    pub(super) fn captured(
        &mut self,
        code: &ClosureType,
        place: &Place,
    ) -> Outcome<HashMap<LocalId, Place>> {
        let restore = |(position, &local)| Ok((local, self.restore_field(place, position)?));
        code.locals.iter().enumerate().map(restore).collect()
    }

    /// The place that the capture tree in a field of `record` stands for, inside the closure's body.
    fn restore_field(&mut self, record: &Place, position: usize) -> Outcome<Place> {
        let tree = self.record_field(record, position)?;
        let count = match (self.record_kind(&tree), self.type_kind(&tree)) {
            (Some(RecordKind::Capture(capture)), _) => return self.restore(capture, &tree),
            (_, TypeKind::Tuple(count)) => count,
            (_, TypeKind::Declared(nominal)) => nominal.declaration.variants[0].fields.len(),
            _ => return Ok(tree),
        };
        let fields = (0..count).map(|position| self.restore_field(&tree, position));
        let fields = fields.collect::<Outcome<_>>()?;
        Ok(Place::Fields(self.record_kind(&tree).expect("it is a record"), fields))
    }

    fn restore(&mut self, capture: Capture, tree: &Place) -> Outcome<Place> {
        let field = self.record_field(tree, 0)?;
        match capture {
            Capture::Borrowed => Ok(self.pointee(&field)?.unwrap_or(field)),
            // An `FnOnce` closure may change what it owns without being declared `mut`, so it may have no
            // storage yet.
            Capture::Owned { is_changed: true } => self.writable(field),
            Capture::Copied | Capture::Owned { is_changed: false } => Ok(field),
            Capture::Pointee => Ok(Val::reference(self.restore_field(tree, 0)?).into()),
        }
    }
}

/// Whether a capture tree owns something that a call may change.
fn has_state(tree: &Val) -> bool {
    match tree {
        Val::Record(RecordKind::Capture(capture), _) => {
            *capture == Capture::Owned { is_changed: true }
        }
        Val::Record(_, fields) => fields.iter().any(has_state),
        _ => false,
    }
}
