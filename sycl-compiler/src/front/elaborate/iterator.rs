//! What the library's iterators need to know about the user's types and closures.

use super::place::Outline;
use super::value::{Place, Val};
use super::{Elaborator, Outcome, reached};
use crate::front::syntax::{IteratorImpl, Nominal, Type};
use crate::ir::{Op, Statement, contains};

impl Elaborator {
    pub(super) fn about_iterators(
        &mut self,
        name: &str,
        arguments: &[Val],
    ) -> Outcome<Option<Val>> {
        Ok(Some(match (name, arguments) {
            ("next_by_impl", [iterator]) => {
                let place = self.deref(iterator)?;
                let Some(twin) = self.own_impl("next", &place) else {
                    let value = self.read(&place)?;
                    return self.missing_impl("next", &value);
                };
                self.call_twin(twin, vec![iterator.clone()])?
            }
            // This takes a reference to what Rust iterates, and gives it back.
            ("expect_iterator", [reference]) => {
                let place = self.deref(reference)?;
                self.expect_iterator(place).map(|()| reference.clone())?
            }
            ("expect_no_size_hint", [iterator]) => {
                self.expect_no_size_hint(iterator.clone().into()).map(|()| Val::UNIT)?
            }
            ("is_marked_fused", [iterator]) => {
                let place = self.deref(iterator)?;
                let found = self.users_type(&place).and_then(|it| self.iterator_impl(it));
                self.builder.boolean(found.is_some_and(|it| it.is_fused)).into()
            }
            ("has_effects", [sample, function]) => {
                let has_effects = self.has_effects(sample, function)?;
                self.builder.boolean(has_effects).into()
            }
            // For these two, the siblings of `flatten` and `flat_map` give a row's type as the result's.
            ("row_len", []) => match self.expected().array_len() {
                Some(len) => self.builder.index(len).into(),
                None => Val::UNIT,
            },
            ("has_one_shot_rows", []) => self.builder.boolean(is_one_shot(self.expected())).into(),
            _ => return Ok(None),
        }))
    }

    fn iterator_impl(&self, of: Nominal) -> Option<IteratorImpl> {
        self.registry.iterators.get(&of.id?).copied()
    }

    /// Refuses a user's type unless iterating it comes down to its marked `next`.
    fn expect_iterator(&mut self, place: Place) -> Outcome<()> {
        let is_reference = matches!(self.outline(&place), Outline::Reference);
        let place = self.behind_references(place)?;
        let Some(nominal) = self.users_type(&place) else { return Ok(()) };
        let name = nominal.declaration.name;
        match self.iterator_impl(nominal) {
            None => self.refuse(format!(
                "`next` on a `{name}` needs `#[device]` on `impl Iterator for {name}`, whose bounds \
                 must be the type's own. A kernel cannot call an `into_iter` of yours: add a method \
                 that gives the iterator"
            )),
            // A shared reference looks like a mutable one here, so both are refused.
            Some(found) if is_reference && found.is_iterable_when_shared => self.refuse(format!(
                "`&{name}` has an `into_iter` or a `next` of its own, which a kernel cannot call: \
                 iterate the `{name}` by value, or turn that impl into a method"
            )),
            Some(_) => Ok(()),
        }
    }

    /// Refuses an iterator whose size hint would come from one of the user's.
    fn expect_no_size_hint(&mut self, place: Place) -> Outcome<()> {
        let place = self.behind_references(place)?;
        let Outline::Declared(nominal) = self.outline(&place) else { return Ok(()) };
        if nominal.declaration.is_standard {
            return self
                .parts_of(&place)?
                .into_iter()
                .try_for_each(|it| self.expect_no_size_hint(it));
        }
        match self.iterator_impl(nominal) {
            Some(found) if found.has_size_hint => self.refuse(format!(
                "`count` after `filter` calls the `size_hint` of `{}`, which a kernel cannot: count \
                 with `fold`, or remove that method",
                nominal.declaration.name
            )),
            _ => Ok(()),
        }
    }

    /// Whether anyone could tell that `function` was called with what the closure `sample` gives, if
    /// its result is dropped. Both are inlined to find out, and that code is thrown away.
    fn has_effects(&mut self, sample: &Val, function: &Val) -> Outcome<bool> {
        // The library samples only what has no effects. Asking again would take exponential time.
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
            Statement::Define { op, .. } => {
                matches!(op, Op::Atomic { .. } | Op::Shuffle { .. } | Op::Any(_))
            }
            Statement::Write { variable, .. } => variable.0 < first_own_variable,
            Statement::If { .. } | Statement::Block { .. } | Statement::Exit { .. } => false,
            // A loop counts too, since it may never end.
            _ => true,
        }))
    }
}

/// The arguments of the generic type with this name.
fn arguments_of(name: &'static str) -> impl Iterator<Item = &'static str> {
    let list = name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
    let (mut depth, mut previous) = (0, ' ');
    let is_separator = move |character| {
        let is_arrow = std::mem::replace(&mut previous, character) == '-';
        depth += i32::from("<([".contains(character));
        depth -= i32::from(">)]".contains(character) && !is_arrow);
        character == ',' && depth == 0
    };
    list.unwrap_or_default().split(is_separator).map(str::trim)
}

/// Whether `core` knows from the type that iterating it gives at most one item.
fn is_one_shot(ty: Type) -> bool {
    if ty.name.starts_with('[') {
        return ty.array_len().is_some_and(|len| len < 2);
    }
    let name = ty.name.trim_start_matches("&mut ").trim_start_matches('&');
    let mut arguments = arguments_of(name);
    match (name.split("::").take(2).collect::<Vec<_>>().as_slice(), ty.short_name()) {
        (["core", "option" | "result"], _) => true,
        (["core", "array"], "IntoIter") => matches!(arguments.nth(1), Some("0" | "1")),
        (["core", "iter"], "Cloned" | "Copied" | "Filter" | "FilterMap" | "Map") => {
            arguments.next().is_some_and(|name| is_one_shot(Type { name, ..ty }))
        }
        _ => false,
    }
}
