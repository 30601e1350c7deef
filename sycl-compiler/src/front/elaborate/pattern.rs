//! Matches patterns: emits their tests, and binds their names.

use super::compare::By;
use super::place::Mutable;
use super::value::{Place, Val};
use super::variant::Fields;
use super::{Elaborator, Outcome, Stop};
use crate::front::syntax::{Binding, LocalId, Member, Pattern, VariantPath};
use crate::ir::{BinaryOp, Comparison, Label, Value};

#[derive(Clone, Copy)]
struct Context {
    /// The label to exit to on a mismatch. It is `None` if rustc has proved that the pattern always matches.
    fail: Option<Label>,
    /// Whether the match has gone through a reference, after which Rust's default binding mode is by reference.
    borrows: bool,
}

impl Pattern {
    /// Whether the pattern has a `ref mut`, so that it must be matched against a place that can be written.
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
        // A `ref mut` may write to the temporary, whose arrays share their elements with other values. So the
        // whole temporary is first copied into a variable.
        let is_temporary = matches!(&place, Place::Value(value) if !matches!(value, Val::Ref(_)));
        let place =
            if is_temporary && pattern.borrows_mutably() { self.writable(place)? } else { place };
        self.test(pattern, place, Context { fail, borrows: false })
    }

    /// Gives each of the pattern's names a variable that has no value yet, as `let x;` does.
    pub(super) fn declare_unassigned(&mut self, pattern: &Pattern) -> Vec<(LocalId, Place)> {
        let mut bindings = Vec::new();
        pattern.bindings(&mut bindings);
        let declare = |(local, _)| {
            let name = self.frame().function.body.locals[local];
            let place = self.new_variable(Some(name));
            self.frame().locals.insert(local, place.clone());
            (local, place)
        };
        bindings.into_iter().map(declare).collect()
    }

    /// Binds a pattern's names for use after the block that matches it, as `let else` and `|` need. The
    /// block's IR values are out of scope there, so each name gets a cell. After each successful match,
    /// `body` calls the function that it is given, which stores the names in their cells and jumps to the
    /// block's end.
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

    /// Exits to the context's `fail` label, if it has one, unless the condition `holds`.
    fn expect(&mut self, holds: Value, context: Context) -> Outcome<()> {
        context.fail.map_or(Ok(()), |fail| self.exit_unless(holds, fail))
    }

    /// Emits a mismatch that is certain, because the value cannot have the pattern's variant.
    fn mismatch(&mut self, context: Context) -> Outcome<()> {
        let never = self.builder.boolean(false);
        self.expect(never, context)?;
        self.unreachable()
    }

    fn bind(&mut self, local: LocalId, binding: Binding, place: Place) -> Outcome<()> {
        let name = self.frame().function.body.locals[local];
        let name = (!self.frame().is_library()).then_some(name);
        let value = match binding {
            Binding::Value | Binding::Variable => self.read(&place)?,
            Binding::Shared => self.borrow(place)?,
            Binding::Mutable => self.borrow_as(place, Mutable)?,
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
                let by_default = context.borrows && *binding == Binding::Value;
                return self.bind(
                    *local,
                    if by_default { Binding::Shared } else { *binding },
                    place,
                );
            }
            Pattern::Reference(inner) => {
                let pointee = self.follow(&place)?;
                return self.test(inner, pointee, Context { borrows: false, ..context });
            }
            Pattern::Or(alternatives) => {
                return self.bind_through_cells(pattern, |this, finish| {
                    let (last, others) = alternatives.split_last().expect("`|` has operands");
                    for alternative in others {
                        this.skippable(|this, next| {
                            let context = Context { fail: Some(next), ..context };
                            this.test(alternative, place.clone(), context)?;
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
        let mut test_bound = |comparison, bound| {
            let bound = self.eval(bound)?.into();
            let holds = self.compare_by(By::Structure, comparison, place.clone(), bound)?;
            self.expect(holds, context)
        };
        match pattern {
            Pattern::Equal(expected) => test_bound(Comparison::Eq, expected),
            Pattern::Range { start, end, inclusive } => {
                let below = if *inclusive { Comparison::Le } else { Comparison::Lt };
                start.iter().try_for_each(|start| test_bound(Comparison::Ge, start))?;
                end.iter().try_for_each(|end| test_bound(below, end))
            }
            Pattern::Fields(path, fields) => self.test_fields(path, fields, &place, context),
            Pattern::Slice(before, rest, after) => {
                self.test_slice(before, *rest, after, &place, context)
            }
            _ => unreachable!("handled above"),
        }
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
            let holds = self.compare_by(By::Structure, Comparison::Eq, place.clone(), constant)?;
            return self.expect(holds, context);
        }
        let members = Vec::from_iter(fields.iter().map(|field| field.0));
        let Fields { has_tag, variant, names, count } = self.fields_of(place, path, &members)?;
        if has_tag {
            let tag = self.tag(place)?;
            let holds = self.is_variant(tag, variant);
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
        let (first, len) = self.slice_parts(place)?;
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
            (self.offset(&first, start), self.builder.binary_with(BinaryOp::Sub, len, named));
        self.test(rest, Place::Slice(start.into(), len), context)
    }
}
