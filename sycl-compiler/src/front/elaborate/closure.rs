//! What a closure captures, and how its body finds that again.
//!
//! Rust captures places, not variables: `|| self.data[0]` borrows the slice, and leaves `self.data`
//! free to be reassigned. So each captured variable becomes a tree that follows the closure's
//! [uses](super::uses) through fields and references, and whose leaves hold a value or a reference.

use std::collections::HashMap;
use std::rc::Rc;

use super::place::Outline;
use super::uses::{Access, Step, Use};
use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{CalleeKind, Closure, Function, LocalId, Member, Nominal};

/// What all values of one closure type share.
pub(super) struct Code {
    pub closure: &'static Closure,
    pub function: Rc<Function>,
    /// The variable that each field captures.
    locals: Vec<LocalId>,
    /// Whether a call may change what the closure owns.
    has_state: bool,
    /// Whether it may not be `Fn`. No value shows whether a reference that it passes on is mutable,
    /// or whether a bound made a closure that it calls `FnMut`.
    pub may_mutate: bool,
    /// Whether a call moves something out of the closure, so that it is only `FnOnce`.
    is_called_once: Moved,
}

/// Whether something is moved, and not copied or borrowed.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Moved {
    No,
    /// Only rustc can tell.
    Perhaps,
    Yes,
}

/// A node in the tree of one captured variable. It is a record of one field. A tuple or a struct of
/// which only some fields are captured keeps its own head.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Capture {
    /// The field refers to the place.
    Borrowed,
    /// Rust borrows the place to read it, and the field is a copy, which needs no storage.
    Copied,
    /// The field is the place's value.
    Owned { is_changed: bool },
    /// The place holds a reference, and the field captures what that points to.
    Pointee,
}

impl Capture {
    fn of(self, field: Val) -> Val {
        Val::Record(Head::Capture(self), vec![field])
    }
}

/// Where the root of a tree is.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    MoveClosure,
    Variable,
    BehindReference,
}

impl Use {
    /// Whether the use may change a place itself, which holds a reference `depth` deep.
    fn changes_reference(&self, depth: usize) -> bool {
        match self.access {
            _ if self.is_moved_in || !self.path.is_empty() => false,
            Access::Adjust { depth: wanted, is_mutable } => is_mutable && wanted > depth,
            access => access == Access::Mutate,
        }
    }

    /// The same use, of what that reference points to.
    fn behind_reference(mut self, depth: usize) -> Self {
        let passes_reference_on = match (self.path.first(), self.access) {
            _ if self.is_moved_in => true,
            (Some(Step::Deref), _) => {
                self.path.remove(0);
                false
            }
            // From here on a pattern's names borrow their places, perhaps mutably.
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
        match passes_reference_on {
            true => Self {
                path: Vec::new(),
                access: Access::Mutate,
                is_moved_in: false,
                told: None,
                ..self
            },
            false => self,
        }
    }

    /// The same use, of the field that it begins with.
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
            let place = self.frame().locals.get(&local).cloned().unwrap_or(Val::Unset.into());
            locals.push(local);
            is_called_once = is_called_once.max(self.is_consumed(&place, &uses)?);
            may_mutate |= uses.iter().any(|it| it.access == Access::Call)
                || self.is_changed(&place, &uses)
                || self.may_pass_reference_on(&place, &uses)?;
            fields.push(self.capture(place, uses, origin)?);
        }
        let (function, has_state) = (self.frame().function.clone(), fields.iter().any(has_state));
        Ok(Val::Record(
            Head::Closure(Rc::new(Code {
                closure,
                function,
                locals,
                has_state,
                may_mutate,
                is_called_once,
            })),
            fields,
        ))
    }

    fn capture(&mut self, place: Place, uses: Vec<Use>, origin: Origin) -> Outcome {
        match self.outline(&place) {
            Outline::Reference => self.capture_reference(place, uses, origin),
            Outline::Tuple(count) => {
                self.capture_record(place, Head::Tuple, &[], count, uses, origin)
            }
            Outline::Declared(nominal @ Nominal { declaration, with_deref: None, .. })
                if declaration.variants.len() == 1 =>
            {
                let (head, names) = (Head::Struct(nominal), declaration.variants[0].fields);
                self.capture_record(place, head, names, names.len(), uses, origin)
            }
            _ => self.capture_whole(place, &uses, origin),
        }
    }

    fn capture_reference(&mut self, place: Place, uses: Vec<Use>, origin: Origin) -> Outcome {
        let depth = self.depth(&place)?;
        let is_changed = uses.iter().any(|it| it.changes_reference(depth));
        if origin == Origin::MoveClosure
            || is_changed && self.is_owned(&place, &uses, origin, true)?
        {
            return Ok(Capture::Owned { is_changed }.of(self.read(&place)?));
        } else if is_changed {
            return Ok(Capture::Borrowed.of(self.borrow(place)?));
        }
        let reference = self.read(&place)?;
        let pointee = self.deref(&reference)?;
        let uses = uses.into_iter().map(|it| it.behind_reference(depth)).collect();
        Ok(Capture::Pointee.of(self.capture(pointee, uses, Origin::BehindReference)?))
    }

    /// Captures each field on its own, unless something uses the whole.
    fn capture_record(
        &mut self,
        place: Place,
        head: Head,
        names: &[&str],
        count: usize,
        uses: Vec<Use>,
        origin: Origin,
    ) -> Outcome {
        let mut by_field = vec![Vec::new(); count];
        for it in uses.iter().filter(|it| it.access != Access::Mention || !it.path.is_empty()) {
            match it.in_field(names, count) {
                Some((position, it)) => by_field[position].push(it),
                None => return self.capture_whole(place, &uses, origin),
            }
        }
        let capture = |(position, uses): (usize, Vec<Use>)| match uses.is_empty() {
            true => Ok(Val::Unset),
            false => {
                let field = self.part(&place, 0, position)?.unwrap_or(Val::Unset.into());
                self.capture(field, uses, origin)
            }
        };
        Ok(Val::Record(
            head,
            by_field.into_iter().enumerate().map(capture).collect::<Outcome<_>>()?,
        ))
    }

    /// The place holds no reference.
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
        let is_stateless = matches!(self.head(place), Some(Head::Closure(code)) if !code.has_state);
        uses.iter().any(|it| match it.access {
            _ if it.is_moved_in => false,
            Access::Call => !is_stateless,
            Access::Adjust { is_mutable, .. } | Access::Pointee { is_mutable } => is_mutable,
            access => access == Access::Mutate,
        })
    }

    fn may_pass_reference_on(&mut self, place: &Place, uses: &[Use]) -> Outcome<bool> {
        let mut parts = vec![place.clone()];
        while let Some(part) = parts.pop() {
            if let Outline::Reference = self.outline(&part) {
                return Ok(uses
                    .iter()
                    .any(|it| !matches!(it.access, Access::Borrow | Access::Mention)));
            }
            parts.extend(self.parts_of(&part)?);
        }
        Ok(false)
    }

    /// The closure whose state a call of the one in `place` changes.
    pub(super) fn called_closure(&mut self, place: Place, kind: CalleeKind) -> Outcome<Place> {
        let has_state = matches!(self.head(&place), Some(Head::Closure(code)) if code.has_state);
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

    /// Whether the place is captured by value. A copy serves either way, unless it `is_changed`.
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
            return Ok(match self.head(part) {
                Some(Head::Closure(code)) => code.is_called_once,
                _ => Moved::No,
            });
        }
        // An `Option` is `Copy` just if its field is.
        let is_field_of_option =
            matches!(it.path.last(), Some(Step::Member(path, _)) if path.name == "Some");
        let is_exact = it.told.is_some_and(|told| {
            told.is_copy.is_some() && told.steps_after <= is_field_of_option.into()
        });
        Ok(match (self.outline(part), it.told) {
            (_, Some(told)) if told.is_copy == Some(true) => Moved::No,
            // Nothing can tell a moved `&mut` from a borrowed one until its variable has a new value.
            (Outline::Reference, Some(told)) if told.is_reassigned && it.access == Access::Read => {
                if is_exact && (it.is_bound || it.is_moved_in) {
                    Moved::Yes
                } else {
                    Moved::Perhaps
                }
            }
            (Outline::Reference, _) => Moved::No,
            _ if is_exact => Moved::Yes,
            _ => match self.is_copy(part)? {
                Some(true) => Moved::No,
                Some(false) if it.access != Access::Unevaluated || it.is_moved_in => Moved::Yes,
                _ => Moved::Perhaps,
            },
        })
    }

    /// Where the path leads, unless that is behind a reference.
    fn owned_part(&mut self, place: Place, path: &[Step]) -> Outcome<Option<Place>> {
        let (variant, member) = match (self.outline(&place), path.first()) {
            (_, None) => return Ok(Some(place)),
            (Outline::Reference, _) | (_, Some(Step::Deref)) => return Ok(None),
            (_, Some(Step::Element)) => {
                let (first, _) = self.run(&place)?;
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

    /// What the closure in `place` owns. Its other captures are references.
    pub(super) fn owned_captures(&mut self, place: &Place) -> Outcome<Vec<Place>> {
        let mut owned = Vec::new();
        self.map_owned_captures(place, &mut |_, part| {
            owned.push(part.clone());
            Ok(Val::Unset)
        })?;
        Ok(owned)
    }

    /// A copy of the closure in `tree`, with each value that it owns replaced by `replace`.
    pub(super) fn map_owned_captures(
        &mut self,
        tree: &Place,
        replace: &mut dyn FnMut(&mut Self, &Place) -> Outcome,
    ) -> Outcome {
        let count = match (self.head(tree), self.outline(tree)) {
            (Some(Head::Capture(capture @ Capture::Owned { .. })), _) => {
                let part = self.part(tree, 0, 0)?.unwrap_or(Val::Unset.into());
                return Ok(capture.of(replace(self, &part)?));
            }
            (Some(Head::Closure(code)), _) => code.locals.len(),
            (_, Outline::Tuple(count)) => count,
            (_, Outline::Declared(nominal)) => nominal.declaration.variants[0].fields.len(),
            _ => return self.read(tree),
        };
        let field = |position| {
            let field = self.part(tree, 0, position)?.unwrap_or(Val::Unset.into());
            self.map_owned_captures(&field, replace)
        };
        let fields = (0..count).map(field).collect::<Outcome<_>>()?;
        Ok(Val::Record(self.head(tree).expect("it is a record"), fields))
    }

    /// The captured variables, as the body of the closure in `place` sees them.
    pub(super) fn captured(
        &mut self,
        code: &Code,
        place: &Place,
    ) -> Outcome<HashMap<LocalId, Place>> {
        let restore = |(position, &local)| Ok((local, self.restore_field(place, position)?));
        code.locals.iter().enumerate().map(restore).collect()
    }

    fn restore_field(&mut self, record: &Place, position: usize) -> Outcome<Place> {
        let tree = self.part(record, 0, position)?.unwrap_or(Val::Unset.into());
        let count = match (self.head(&tree), self.outline(&tree)) {
            (Some(Head::Capture(capture)), _) => return self.restore(capture, &tree),
            (_, Outline::Tuple(count)) => count,
            (_, Outline::Declared(nominal)) => nominal.declaration.variants[0].fields.len(),
            _ => return Ok(tree),
        };
        let fields = (0..count).map(|position| self.restore_field(&tree, position));
        let fields = fields.collect::<Outcome<_>>()?;
        Ok(Place::Fields(self.head(&tree).expect("it is a record"), fields))
    }

    fn restore(&mut self, capture: Capture, tree: &Place) -> Outcome<Place> {
        let field = self.part(tree, 0, 0)?.unwrap_or(Val::Unset.into());
        match capture {
            Capture::Borrowed => Ok(self.pointee(&field)?.unwrap_or(field)),
            // A closure that is called once may change what it owns, though nothing says `mut`.
            Capture::Owned { is_changed: true } => self.writable(field),
            Capture::Copied | Capture::Owned { is_changed: false } => Ok(field),
            Capture::Pointee => Ok(Val::reference(self.restore_field(tree, 0)?).into()),
        }
    }
}

fn has_state(tree: &Val) -> bool {
    match tree {
        Val::Record(Head::Capture(capture), _) => *capture == Capture::Owned { is_changed: true },
        Val::Record(_, fields) => fields.iter().any(has_state),
        _ => false,
    }
}
