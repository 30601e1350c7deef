//! How a closure's body uses the variables around it.
//!
//! This reads the syntax alone, dead branches included, as rustc does. Which steps of a path pass
//! through a reference depends on types, so [`super::closure`] works that out from the values.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Elaborator;
use super::call::Passing;
use crate::front::syntax::{
    Binding, CallForm, Callee, Closure, Expr, Fact, Function, LocalId, Made, Member, Pattern,
    Target, Type, VariantPath,
};

#[derive(Clone, Copy)]
pub(super) enum Step {
    /// A field of what any references lead to.
    Field(&'static str),
    /// The same in a pattern, which binds by reference once it has passed one.
    Member(&'static VariantPath, Member),
    /// Any element of the array that a pattern takes apart.
    Element,
    Deref,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Access {
    /// The place is copied or moved.
    Read,
    Borrow,
    Mutate,
    /// The place is borrowed or dereferenced until it is `depth` references deep.
    Adjust {
        depth: usize,
        is_mutable: bool,
    },
    /// What any references lead to is borrowed.
    Pointee {
        is_mutable: bool,
    },
    /// What any references lead to is called.
    Call,
    /// The place is named, and nothing in it is read.
    Mention,
    /// The place may be moved or borrowed, on the way to a panic.
    Unevaluated,
}

#[derive(Clone)]
pub(super) struct Use {
    pub path: Vec<Step>,
    pub access: Access,
    /// Whether it is in a nested `move` closure, which takes the place before the first reference.
    pub is_moved_in: bool,
    /// Whether a pattern binds the place, so that a `&mut` is moved and not borrowed again.
    pub is_bound: bool,
    pub told: Option<Told>,
}

/// What rustc has told about a place on a path.
#[derive(Clone, Copy)]
pub(super) struct Told {
    pub is_copy: Option<bool>,
    /// How many steps of the path come after that place.
    pub steps_after: usize,
    /// Whether `=` may give the variable a new value outside the closure.
    pub is_reassigned: bool,
}

/// A place expression whose root is a variable.
#[derive(Clone)]
struct Path {
    local: LocalId,
    steps: Vec<Step>,
    is_bound: bool,
    told: Option<Told>,
}

impl Path {
    fn then(&self, step: Step) -> Self {
        let told = self.told.map(|told| Told { steps_after: told.steps_after + 1, ..told });
        Self { steps: [&self.steps[..], &[step]].concat(), told, ..*self }
    }
}

struct Finder<'a> {
    elaborator: &'a mut Elaborator,
    function: Rc<Function>,
    /// Variables from this one on are the closure's own.
    first_local: LocalId,
    is_moved_in: bool,
    uses: BTreeMap<LocalId, Vec<Use>>,
}

impl Elaborator {
    /// The closure is in the function that is being inlined.
    pub(super) fn uses_in(&mut self, closure: &'static Closure) -> BTreeMap<LocalId, Vec<Use>> {
        let mut finder = Finder {
            function: self.frame().function.clone(),
            elaborator: self,
            first_local: closure.first_local,
            is_moved_in: false,
            uses: BTreeMap::new(),
        };
        finder.value(&closure.expr);
        finder.uses
    }
}

impl Finder<'_> {
    fn note(&mut self, path: &Path, access: Access) {
        let Path { is_bound, told, .. } = *path;
        let found =
            Use { path: path.steps.clone(), access, is_moved_in: self.is_moved_in, is_bound, told };
        self.uses.entry(path.local).or_default().push(found);
    }

    /// The path of a captured place. For any other expression this notes the uses inside it.
    fn path(&mut self, expr: &'static Expr, is_mutable: bool) -> Option<Path> {
        match *expr {
            Expr::At(_, expr) => self.path(expr, is_mutable),
            Expr::Local(local) => (local < self.first_local).then(|| Path {
                local,
                steps: Vec::new(),
                is_bound: false,
                told: None,
            }),
            Expr::LocalOrItem { local, constant, .. } => match self.function.facts[constant] {
                Fact::Variable => self.path(local, is_mutable),
                _ => None,
            },
            Expr::Captured { place, is_copy, is_reassigned } => {
                let told = Told {
                    is_copy: is_copy.map(|fact| self.function.holds(fact)),
                    steps_after: 0,
                    is_reassigned,
                };
                Some(Path { told: Some(told), ..self.path(place, is_mutable)? })
            }
            Expr::Field(base, name) => Some(self.path(base, is_mutable)?.then(Step::Field(name))),
            Expr::Deref(base) => Some(self.path(base, is_mutable)?.then(Step::Deref)),
            Expr::Index(base, index, _) => {
                self.place(base, Access::Pointee { is_mutable });
                self.value(index);
                None
            }
            _ => {
                self.parts(expr);
                None
            }
        }
    }

    fn place(&mut self, expr: &'static Expr, access: Access) {
        let is_mutable = matches!(
            access,
            Access::Mutate
                | Access::Call
                | Access::Adjust { is_mutable: true, .. }
                | Access::Pointee { is_mutable: true }
        );
        if let Some(path) = self.path(expr, is_mutable) {
            self.note(&path, access);
        }
    }

    fn value(&mut self, expr: &'static Expr) {
        self.place(expr, Access::Read);
    }

    fn values(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) {
        exprs.into_iter().for_each(|expr| self.value(expr));
    }

    /// A value that Rust coerces to the type, which dereferences it if both are references.
    fn coerced(&mut self, expr: &'static Expr, to: Type) {
        match to.depth() {
            0 => self.value(expr),
            depth => self.place(expr, Access::Adjust { depth, is_mutable: false }),
        }
    }

    fn scrutinee(&mut self, expr: &'static Expr, patterns: &[&'static Pattern]) {
        if let Some(path) = self.path(expr, patterns.iter().any(|it| it.borrows_mutably())) {
            let path = Path { is_bound: true, ..path };
            self.note(&path, Access::Mention);
            patterns.iter().for_each(|pattern| self.pattern(&path, pattern));
        }
    }

    fn pattern(&mut self, path: &Path, pattern: &'static Pattern) {
        match pattern {
            Pattern::Any => self.note(path, Access::Mention),
            Pattern::Bind(_, binding, inner) => {
                let access = match binding {
                    Binding::Value | Binding::Variable => Access::Read,
                    Binding::Shared => Access::Borrow,
                    Binding::Mutable => Access::Mutate,
                };
                self.note(path, access);
                self.pattern(path, inner);
            }
            Pattern::Equal(_) | Pattern::Range { .. } => {
                self.note(path, Access::Pointee { is_mutable: false });
            }
            Pattern::Reference(inner) => self.pattern(&path.then(Step::Deref), inner),
            Pattern::Fields(variant, _) if self.function.constant_at(variant).is_some() => {
                self.note(path, Access::Pointee { is_mutable: false });
            }
            Pattern::Fields(variant, fields) => {
                self.note(path, Access::Mention);
                for (member, inner) in *fields {
                    self.pattern(&path.then(Step::Member(variant, *member)), inner);
                }
            }
            Pattern::Slice(before, rest, after) => {
                self.note(path, Access::Mention);
                for inner in before.iter().chain(*rest).chain(*after) {
                    self.pattern(&path.then(Step::Element), inner);
                }
            }
            Pattern::Or(alternatives) => alternatives.iter().for_each(|it| self.pattern(path, it)),
        }
    }

    fn call(&mut self, target: Target, arguments: &'static [Expr]) {
        let function = self.function.clone();
        let callee = function.callee(target);
        let twin = match callee {
            Some(&Callee::Device(twin)) => self.elaborator.instance(twin).ok(),
            _ => None,
        };
        for (position, argument) in arguments.iter().enumerate() {
            if position == 0 && matches!(target.form, CallForm::Method { .. }) {
                let access = match callee.and_then(|it| self.elaborator.passing(it).ok()) {
                    Some(Passing::As(ty)) => {
                        Access::Adjust { depth: ty.depth(), is_mutable: ty.is_mutable_reference() }
                    }
                    _ => Access::Pointee { is_mutable: true },
                };
                self.place(argument, access);
            } else if let Some(twin) = &twin {
                self.coerced(argument, twin.type_fact(position));
            } else {
                self.value(argument);
            }
        }
    }

    /// The fields that `..rest` supplies.
    fn remaining_fields(&mut self, rest: &'static Expr, made: Made, given: &[(&str, Expr)]) {
        let Some(path) = self.path(rest, false) else { return };
        let Made::Path(VariantPath { fact: Some(fact), .. }) = made else {
            return self.note(&path, Access::Read);
        };
        let Fact::Variants(nominal, _) = self.function.facts[fact] else {
            return self.note(&path, Access::Read);
        };
        self.note(&path, Access::Mention);
        for name in nominal.declaration.variants[0].fields {
            if given.iter().all(|field| field.0 != *name) {
                self.note(&path.then(Step::Field(name)), Access::Read);
            }
        }
    }

    /// Notes the uses inside an expression that is no place.
    fn parts(&mut self, expr: &'static Expr) {
        match *expr {
            Expr::At(..)
            | Expr::Local(_)
            | Expr::LocalOrItem { .. }
            | Expr::Captured { .. }
            | Expr::Field(..)
            | Expr::Index(..)
            | Expr::Deref(_) => unreachable!("`path` handles places"),
            Expr::Literal(..)
            | Expr::Text(_)
            | Expr::Constant(_)
            | Expr::GenericConstant { .. }
            | Expr::Function(_)
            | Expr::Continue(_)
            | Expr::Panic(_) => {}
            Expr::Closure(inner) => {
                let outer = self.is_moved_in;
                self.is_moved_in |= inner.by_move;
                self.value(&inner.expr);
                self.is_moved_in = outer;
            }
            Expr::Tuple(all) | Expr::Array(all) | Expr::Chain(all) => self.values(all),
            Expr::Repeat(only, _)
            | Expr::Unary(_, only, _)
            | Expr::Cast(only, _)
            | Expr::Labelled(_, only)
            | Expr::Loop(_, only)
            | Expr::Break(_, only)
            | Expr::Return(only)
            | Expr::Try(only) => self.value(only),
            Expr::Coerce(value, ty) => self.coerced(value, self.function.type_fact(ty)),
            Expr::Make { made, fields, rest } => {
                self.values(fields.iter().map(|field| &field.1));
                rest.into_iter().for_each(|rest| self.remaining_fields(rest, made, fields));
            }
            Expr::Borrow { mutable, place } => {
                self.place(place, if mutable { Access::Mutate } else { Access::Borrow });
            }
            Expr::Binary(_, a, b, _) | Expr::For(_, _, a, b) => self.values([a, b]),
            Expr::Compare(_, a, b, _) => {
                [a, b].into_iter().for_each(|operand| self.place(operand, Access::Borrow));
            }
            Expr::Unevaluated(all) => all.iter().for_each(|it| self.place(it, Access::Unevaluated)),
            Expr::Print(_, all) => all.iter().for_each(|shown| self.place(shown, Access::Borrow)),
            Expr::Assign(to, value) | Expr::Update(_, to, value, _) => {
                self.place(to, Access::Mutate);
                self.value(value);
            }
            Expr::Call(target, arguments) => self.call(target, arguments),
            Expr::Apply { callee, arguments, .. } => {
                self.place(callee, Access::Call);
                self.values(arguments);
            }
            Expr::Block(statements, value) => self.values(statements.iter().chain([value])),
            Expr::Declare(pattern, value, otherwise) => {
                value.into_iter().for_each(|value| self.scrutinee(value, &[pattern]));
                self.values(otherwise);
            }
            Expr::Matches(pattern, value) => self.scrutinee(value, &[pattern]),
            Expr::If(condition, then, otherwise) => self.values([condition, then, otherwise]),
            Expr::Match(value, arms) => {
                self.scrutinee(value, &Vec::from_iter(arms.iter().flat_map(|arm| arm.patterns)));
                self.values(arms.iter().flat_map(|arm| arm.guard.iter().chain([&arm.expr])));
            }
        }
    }
}
