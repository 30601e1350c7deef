//! How a closure's body uses the variables around it.
//!
//! This reads the syntax alone, dead branches included, as rustc does. Which steps of a path pass
//! through a reference depends on types, so [`super::closure`] works that out from the values.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::Elaborator;
use super::call::Passing;
use super::place::{Mutability, Mutable, Shared};
use crate::front::syntax::{
    Binding, CallForm, Callee, Closure, Expr, Fact, Function, LocalId, Made, Member, Pattern,
    Target, Type, VariantPath,
};

/// One step of the path from a captured variable to the place that the closure uses.
#[derive(Clone, Copy)]
pub(super) enum Step {
    /// A field expression, which follows any references first.
    Field(&'static str),
    /// A field in a pattern. A pattern follows references too, and after a reference its names bind by
    /// reference.
    Member(&'static VariantPath, Member),
    /// Any element of the array that a pattern takes apart.
    Element,
    Deref,
}

/// What a closure does with a place.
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
    /// The value behind any references in the place is borrowed, as for indexing.
    Pointee {
        is_mutable: bool,
    },
    /// The closure or function behind any references in the place is called.
    Call,
    /// The place is named, and nothing in it is read.
    Mention,
    /// The place is in a panic's arguments, which may move or borrow it. A device does not evaluate those.
    Unevaluated,
}

/// One use of a captured variable in a closure's body.
#[derive(Clone)]
pub(super) struct Use {
    pub path: Vec<Step>,
    pub access: Access,
    /// Whether the use is inside a nested `move` closure, which takes the place by value up to the path's first
    /// reference.
    pub is_moved_in: bool,
    /// Whether a pattern binds the place, so that a `&mut` is moved and not borrowed again.
    pub is_bound: bool,
    pub facts: Option<PlaceFacts>,
}

/// What the twin learned from rustc about one of the places along a use's path.
#[derive(Clone, Copy)]
pub(super) struct PlaceFacts {
    pub is_copy: Option<bool>,
    /// How many steps of the path come after the place that these facts are about.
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
    facts: Option<PlaceFacts>,
}

impl Path {
    fn then(&self, step: Step) -> Self {
        let facts =
            self.facts.map(|facts| PlaceFacts { steps_after: facts.steps_after + 1, ..facts });
        Self { steps: [&self.steps[..], &[step]].concat(), facts, ..*self }
    }
}

/// Walks a closure's body, and collects the uses of each variable that is declared outside it.
struct UseFinder<'a> {
    elaborator: &'a mut Elaborator,
    function: Rc<Function>,
    /// The first of the variables that the closure declares itself, which are not captured.
    first_local: LocalId,
    is_moved_in: bool,
    uses: BTreeMap<LocalId, Vec<Use>>,
}

impl Elaborator {
    /// The uses of each variable that `closure` captures. The closure must be in the current frame's function.
    pub(super) fn uses_in(&mut self, closure: &'static Closure) -> BTreeMap<LocalId, Vec<Use>> {
        let mut finder = UseFinder {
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

impl UseFinder<'_> {
    fn note(&mut self, path: &Path, access: Access) {
        let Path { is_bound, facts, .. } = *path;
        let found = Use {
            path: path.steps.clone(),
            access,
            is_moved_in: self.is_moved_in,
            is_bound,
            facts,
        };
        self.uses.entry(path.local).or_default().push(found);
    }

    /// The path of `expr`, if it is a place in a captured variable. For any other expression this notes the
    /// uses inside it, and returns `None`.
    fn path(&mut self, expr: &'static Expr, mutability: Mutability) -> Option<Path> {
        match *expr {
            Expr::At(_, expr) => self.path(expr, mutability),
            Expr::Local(local) if local >= self.first_local => None,
            Expr::Local(local) => Some(Path { local, steps: vec![], is_bound: false, facts: None }),
            Expr::LocalOrItem { local, constant, .. } => match self.function.facts[constant] {
                Fact::Variable => self.path(local, mutability),
                _ => None,
            },
            Expr::Captured { place, is_copy, is_reassigned } => {
                let is_copy = is_copy.map(|fact| self.function.holds(fact));
                let facts = PlaceFacts { is_copy, steps_after: 0, is_reassigned };
                Some(Path { facts: Some(facts), ..self.path(place, mutability)? })
            }
            Expr::Field(base, name) => Some(self.path(base, mutability)?.then(Step::Field(name))),
            Expr::Deref(base) => Some(self.path(base, mutability)?.then(Step::Deref)),
            Expr::Index(base, index, _) => {
                self.place(base, Access::Pointee { is_mutable: mutability == Mutable });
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
        if let Some(path) = self.path(expr, is_mutable.into()) {
            self.note(&path, access);
        }
    }

    fn value(&mut self, expr: &'static Expr) {
        self.place(expr, Access::Read);
    }

    fn values(&mut self, exprs: impl IntoIterator<Item = &'static Expr>) {
        exprs.into_iter().for_each(|expr| self.value(expr));
    }

    /// Notes the uses in a value that Rust coerces to the type `to`. A reference is then reborrowed, and not
    /// moved.
    fn coerced(&mut self, expr: &'static Expr, to: Type) {
        match to.depth() {
            0 => self.value(expr),
            depth => self.place(expr, Access::Adjust { depth, is_mutable: false }),
        }
    }

    fn scrutinee(&mut self, expr: &'static Expr, patterns: &[&'static Pattern]) {
        let is_mutable = patterns.iter().any(|it| it.borrows_mutably());
        if let Some(path) = self.path(expr, is_mutable.into()) {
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
            Some(&Callee::Device(twin)) => self.elaborator.instantiate(twin).ok(),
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

    /// Notes a read of each field that `..rest` supplies to a struct literal.
    fn remaining_fields(&mut self, rest: &'static Expr, made: Made, given: &[(&str, Expr)]) {
        let Some(path) = self.path(rest, Shared) else { return };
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

    /// Notes the uses inside an expression that is not a place.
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
            Expr::Tuple(all) | Expr::Array(all) | Expr::Primitive(_, all) | Expr::Chain(all) => {
                self.values(all)
            }
            Expr::Repeat(only, _)
            | Expr::Unary(_, only, _)
            | Expr::Cast(only, _)
            | Expr::Labelled(_, only)
            | Expr::Loop(_, _, only)
            | Expr::Break(_, only)
            | Expr::Return(only)
            | Expr::Try(only, _) => self.value(only),
            Expr::Coerce(value, ty) => self.coerced(value, self.function.type_fact(ty)),
            Expr::Make { made, fields, rest } => {
                self.values(fields.iter().map(|field| &field.1));
                rest.into_iter().for_each(|rest| self.remaining_fields(rest, made, fields));
            }
            Expr::Borrow { mutable, place } => {
                self.place(place, if mutable { Access::Mutate } else { Access::Borrow });
            }
            Expr::Binary(_, a, b, _) | Expr::For(_, _, _, a, b) => self.values([a, b]),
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
