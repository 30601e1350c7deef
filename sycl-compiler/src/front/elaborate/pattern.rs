//! Patterns.

use super::value::{Place, Val};
use super::variant::Fields;
use super::{Elaborator, Outcome, Stop};
use crate::front::syntax::{Binding, Expr, LocalId, Member, Pattern, VariantPath};
use crate::ir::{BinaryOp, Comparison, Label, Value};

#[derive(Clone, Copy)]
struct Context {
    /// Where to go on a mismatch. `None` if rustc has proved that there is none.
    fail: Option<Label>,
    /// Whether a reference was passed, so that names bind references too.
    borrows: bool,
}

impl Pattern {
    /// Whether it has a `ref mut`, so that what it is matched with must be a mutable place.
    pub(super) fn borrows_mutably(&self) -> bool {
        let mut bindings = Vec::new();
        self.bindings(&mut bindings);
        bindings.iter().any(|binding| binding.1 == Binding::Mutable)
    }

    fn bindings(&self, into: &mut Vec<(LocalId, Binding)>) {
        match self {
            Self::Bind(local, binding, inner) => {
                into.push((*local, *binding));
                inner.bindings(into);
            }
            Self::Reference(inner) => inner.bindings(into),
            Self::Fields(_, fields) => fields.iter().for_each(|field| field.1.bindings(into)),
            Self::Slice(before, rest, after) => {
                before.iter().chain(*rest).chain(*after).for_each(|inner| inner.bindings(into));
            }
            Self::Or(alternatives) => alternatives[0].bindings(into),
            Self::Any | Self::Equal(_) | Self::Range { .. } => {}
        }
    }
}

impl Elaborator {
    /// Binds the pattern's names, or exits to `fail`.
    pub(super) fn match_pattern(
        &mut self,
        pattern: &'static Pattern,
        place: Place,
        fail: Option<Label>,
    ) -> Outcome<()> {
        // An array's elements are shared with the value that it was copied from.
        let place = match place {
            Place::Value(ref value)
                if !matches!(value, Val::Ref(_)) && pattern.borrows_mutably() =>
            {
                self.writable(place)?
            }
            _ => place,
        };
        self.test(pattern, place, Context { fail, borrows: false })
    }

    pub(super) fn declare_unassigned(&mut self, pattern: &Pattern) -> Vec<(LocalId, Place)> {
        let mut bindings = Vec::new();
        pattern.bindings(&mut bindings);
        let declare = |(local, _)| {
            let name = self.frame().function.body.locals[local];
            let cell = self.new_cell(Some(name));
            let place = self.whole(cell);
            self.frame().locals.insert(local, place.clone());
            (local, place)
        };
        bindings.into_iter().map(declare).collect()
    }

    /// For names that are bound in an inner block, and used after it. `body` calls its argument
    /// wherever they are bound, and that jumps to the end.
    pub(super) fn bind_through_cells(
        &mut self,
        pattern: &Pattern,
        body: impl FnOnce(&mut Self, &dyn Fn(&mut Self) -> Outcome<()>) -> Outcome<()>,
    ) -> Outcome<()> {
        let cells = self.declare_unassigned(pattern);
        self.skippable(|this, end| {
            body(this, &|this| {
                for (local, cell) in &cells {
                    let bound = this.frame().locals[local].clone();
                    let value = this.read(&bound)?;
                    this.write(cell, &value)?;
                }
                this.builder.exit(end);
                Err(Stop::Diverged)
            })
        })?;
        self.frame().locals.extend(cells);
        Ok(())
    }

    fn expect(&mut self, holds: Value, context: Context) -> Outcome<()> {
        context.fail.map_or(Ok(()), |fail| self.exit_unless(holds, fail))
    }

    fn mismatch(&mut self, context: Context) -> Outcome<()> {
        let never = self.builder.boolean(false);
        self.expect(never, context)?;
        self.fault("entered unreachable code")
    }

    fn bind(
        &mut self,
        local: LocalId,
        binding: Binding,
        place: Place,
        borrows: bool,
    ) -> Outcome<()> {
        let name = self.frame().function.body.locals[local];
        let name = (!self.frame().is_library()).then_some(name);
        let value = match binding {
            Binding::Value if borrows => self.borrow(place)?,
            Binding::Value | Binding::Variable => self.read(&place)?,
            Binding::Shared => self.borrow(place)?,
            Binding::Mutable => {
                let place = self.writable(place)?;
                self.borrow(place)?
            }
        };
        if let (Val::Scalar(scalar), Some(name)) = (&value, name) {
            self.builder.name(*scalar, name);
        }
        let place = match binding {
            Binding::Variable => self.variable(name, &value)?,
            _ => value.into(),
        };
        self.frame().locals.insert(local, place);
        Ok(())
    }

    fn test(&mut self, pattern: &'static Pattern, place: Place, context: Context) -> Outcome<()> {
        match pattern {
            Pattern::Any => return Ok(()),
            Pattern::Bind(local, binding, inner) => {
                self.test(inner, place.clone(), context)?;
                return self.bind(*local, *binding, place, context.borrows);
            }
            Pattern::Reference(inner) => {
                let reference = self.read(&place)?;
                let pointee = self.deref(&reference)?;
                return self.test(inner, pointee, Context { borrows: false, ..context });
            }
            Pattern::Or(alternatives) => {
                return self.bind_through_cells(pattern, |this, finish| {
                    let (last, others) = alternatives.split_last().expect("`|` has operands");
                    for alternative in others {
                        this.skippable(|this, next| {
                            this.test(
                                alternative,
                                place.clone(),
                                Context { fail: Some(next), ..context },
                            )?;
                            finish(this)
                        })?;
                    }
                    this.test(last, place, context)?;
                    finish(this)
                });
            }
            _ => {}
        }
        if let Some(pointee) = self.pointee(&place)? {
            return self.test(pattern, pointee, Context { borrows: true, ..context });
        }
        match pattern {
            Pattern::Equal(expected) => self.test_bound(Comparison::Eq, &place, expected, context),
            Pattern::Range { start, end, inclusive } => {
                let below = if *inclusive { Comparison::Le } else { Comparison::Lt };
                let bounds = [(Comparison::Ge, start), (below, end)];
                bounds.into_iter().try_for_each(|(comparison, bound)| match bound {
                    Some(bound) => self.test_bound(comparison, &place, bound, context),
                    None => Ok(()),
                })
            }
            Pattern::Fields(path, fields) => self.test_fields(path, fields, &place, context),
            Pattern::Slice(before, rest, after) => {
                self.test_slice(before, *rest, after, &place, context)
            }
            _ => unreachable!("handled above"),
        }
    }

    fn test_bound(
        &mut self,
        comparison: Comparison,
        place: &Place,
        bound: &'static Expr,
        context: Context,
    ) -> Outcome<()> {
        let bound = self.eval(bound)?.into();
        let holds = self.compare_as_pattern(comparison, place.clone(), bound)?;
        self.expect(holds, context)
    }

    fn test_fields(
        &mut self,
        path: &VariantPath,
        fields: &'static [(Member, Pattern)],
        place: &Place,
        context: Context,
    ) -> Outcome<()> {
        if let Some(constant) = self.frame().function.clone().constant_at(path) {
            let constant = self.constant(constant)?.into();
            let holds = self.compare_as_pattern(Comparison::Eq, place.clone(), constant)?;
            return self.expect(holds, context);
        }
        let members = Vec::from_iter(fields.iter().map(|field| field.0));
        let Fields { has_tag, variant, names, count } = self.fields_of(place, path, &members)?;
        if has_tag {
            let tag = self.tag(place)?;
            let holds = self.builder.compare_to(Comparison::Eq, tag, variant as i128);
            self.expect(holds, context)?;
        }
        for (member, pattern) in fields {
            let position = member.position(names, count);
            let field = position.map(|position| self.part(place, variant, position)).transpose()?;
            match field.flatten() {
                Some(field) => self.test(pattern, field, context)?,
                None => return self.mismatch(context),
            }
        }
        Ok(())
    }

    fn test_slice(
        &mut self,
        before: &'static [Pattern],
        rest: Option<&'static Pattern>,
        after: &'static [Pattern],
        place: &Place,
        context: Context,
    ) -> Outcome<()> {
        let (first, len) = self.run(place)?;
        let named = before.len() + after.len();
        let comparison = if rest.is_some() { Comparison::Ge } else { Comparison::Eq };
        let fits = self.builder.compare_to(comparison, len, named as i128);
        self.expect(fits, context)?;
        for (position, pattern) in before.iter().chain(after).enumerate() {
            let index = match position < before.len() {
                true => self.builder.index(position),
                false => self.builder.binary_with(BinaryOp::Sub, len, named - position),
            };
            let element = self.element(place, index)?;
            self.test(pattern, element, context)?;
        }
        let Some(rest) = rest else { return Ok(()) };
        let start = self.builder.index(before.len());
        let (start, len) =
            (self.step(&first, start), self.builder.binary_with(BinaryOp::Sub, len, named));
        self.test(rest, Place::Run(start.into(), len), context)
    }
}
