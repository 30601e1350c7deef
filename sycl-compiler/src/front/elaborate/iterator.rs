//! What the library's iterators need to know about the user's types and closures.

use super::place::TypeKind;
use super::value::{Place, Val};
use super::{Elaborator, Outcome, reached};
use crate::front::syntax::{IteratorImpl, Nominal};
use crate::ir::{Statement, contains};

impl Elaborator {
    /// Calls the `next` of a user's iterator, to which `iterator` refers.
    pub(super) fn next_by_impl(&mut self, iterator: &Val) -> Outcome {
        let place = self.deref(iterator)?;
        match self.own_impl("next", &place) {
            Some(twin) => self.call_twin(twin, vec![iterator.clone()]),
            None => self.read(&place).and_then(|value| self.missing_impl("next", &value)),
        }
    }

    pub(super) fn is_marked_fused(&mut self, iterator: &Val) -> Outcome<bool> {
        let nominal = self.deref(iterator).map(|place| self.users_type(&place))?;
        Ok(nominal
            .and_then(|it| self.iterator_impl(it))
            .is_some_and(|it| it.is_fused == Some(true)))
    }

    fn iterator_impl(&self, of: Nominal) -> Option<IteratorImpl> {
        self.registry.iterators.get(&of.id?).copied()
    }

    /// Refuses a user's type unless iterating it just calls its `#[device]` `next`.
    pub(super) fn expect_iterator(&mut self, reference: &Val) -> Outcome<()> {
        let place = self.deref(reference)?;
        let is_reference = matches!(self.type_kind(&place), TypeKind::Reference);
        let place = self.behind_references(place)?;
        let Some(nominal) = self.users_type(&place) else { return Ok(()) };
        let name = nominal.declaration.name;
        match self.iterator_impl(nominal) {
            None => self.refuse(format!(
                "`next` on a `{name}` needs `#[device]` on `impl Iterator for {name}`, whose bounds \
                 must be the type's own. A kernel cannot call an `into_iter` of yours: add a method \
                 that gives the iterator"
            )),
            // A symbolic reference does not record whether it is mutable, so `&mut` is refused along with `&`.
            Some(found) if is_reference && found.is_iterable_when_shared => self.refuse(format!(
                "`&{name}` has an `into_iter` or a `next` of its own, which a kernel cannot call: \
                 iterate the `{name}` by value, or turn that impl into a method"
            )),
            Some(_) => Ok(()),
        }
    }

    /// The name of one of the user's iterators that passes the `test`, in `place` or inside the adapters there.
    fn find_iterator(
        &mut self,
        place: Place,
        test: fn(IteratorImpl) -> bool,
    ) -> Outcome<Option<&'static str>> {
        let place = self.behind_references(place)?;
        let TypeKind::Declared(nominal) = self.type_kind(&place) else { return Ok(None) };
        if nominal.declaration.is_standard {
            let mut parts = self.parts_of(&place)?.into_iter();
            return parts.find_map(|it| self.find_iterator(it, test).transpose()).transpose();
        }
        Ok(self.iterator_impl(nominal).is_some_and(test).then_some(nominal.declaration.name))
    }

    /// Refuses an iterator whose size hint would come from a user's `size_hint`, which has no twin.
    pub(super) fn expect_no_size_hint(&mut self, place: Place) -> Outcome<()> {
        let Some(name) = self.find_iterator(place, |it| it.has_size_hint)? else { return Ok(()) };
        self.refuse(format!(
            "`count` after `filter` calls the `size_hint` of `{name}`, which a kernel cannot: count \
             with `fold`, or remove that method"
        ))
    }

    /// Refuses to flatten or fuse a user's iterator that may or may not be a `FusedIterator`. That trait decides
    /// whether `core` calls `next` again after the end.
    pub(super) fn expect_known_fusion(&mut self, place: Place) -> Outcome<()> {
        let Some(name) = self.find_iterator(place, |it| it.is_fused.is_none())? else {
            return Ok(());
        };
        self.refuse(format!(
            "`flatten`, `flat_map` and `fuse` depend on whether the generic `{name}` is a `FusedIterator`: \
             implement that with the same bounds as its `Iterator`, or use two loops"
        ))
    }

    /// Whether calling `function` on the result of the closure `sample` does anything but make a value, such as
    /// a store or a check that can fault. Both are inlined to find out, and that code is thrown away.
    pub(super) fn has_effects(&mut self, sample: &Val, function: &Val) -> Outcome<bool> {
        // The library takes a sample item only from an iterator that it has already found to have no effects.
        // So a nested query can answer no. Checking each inner adapter again would take exponential time.
        if std::mem::replace(&mut self.is_sampling, true) {
            return Ok(false);
        }
        self.builder.begin_block();
        let argument = reached(self.apply(sample.clone().into(), Vec::new()))?;
        self.is_sampling = false;
        let first_own_variable = self.builder.kernel.variables.len();
        self.builder.begin_block();
        if let Some(argument) = argument {
            reached(self.apply(function.clone().into(), vec![argument]))?;
        }
        let code = self.builder.take();
        self.builder.take();
        Ok(contains(&code, |statement| match statement {
            Statement::Define { op, .. } => op.has_effect(),
            Statement::Write { variable, .. } => variable.0 < first_own_variable,
            Statement::If { .. } | Statement::Block { .. } | Statement::Exit { .. } => false,
            // Any other statement is an effect. That includes a loop, which may never end.
            _ => true,
        }))
    }
}
