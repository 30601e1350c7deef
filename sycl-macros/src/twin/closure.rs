//! Closures. The compiler works out what each captures.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, ExprAssign, ExprClosure, Ident, Result, ReturnType, UnOp};

use super::coercion::{coerce, is_plain};
use super::hint::Hint;
use super::names::{VariableInfo, renamed_self};
use super::{Translator, optional};
use crate::hidden;
use crate::syntax::{refuse, walk};

/// The most arguments that `IsFnMut` has an impl for.
const MAX_PROBED_ARGUMENTS: usize = 8;

/// Whether the place is an indexed element or is reached through one, as `a[i]` and `a[i].field` are.
fn is_indexed(place: &Expr) -> bool {
    match place {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Unary(syn::ExprUnary { expr, op: UnOp::Deref(_), .. })
        | Expr::Field(syn::ExprField { base: expr, .. }) => is_indexed(expr),
        _ => matches!(place, Expr::Index(_)),
    }
}

/// The variable's name, if the expression is a variable or a field of a variable: `a` for `a.b.c`.
fn root(expression: &Expr) -> Option<&Ident> {
    match expression {
        Expr::Paren(paren) => root(&paren.expr),
        Expr::Field(field) => root(&field.base),
        Expr::Path(path) => path.path.get_ident(),
        _ => None,
    }
}

/// The value of a formatting macro's argument. There `name = value` is a named argument, not an assignment.
fn value_of(argument: &Expr) -> &Expr {
    if let Expr::Assign(named) = argument { &named.right } else { argument }
}

/// The name under which the variable is declared.
fn declared_name(name: &Ident) -> Ident {
    if name == "self" { renamed_self(name.span()) } else { name.clone() }
}

pub fn has_closure(body: &Block) -> bool {
    struct Finder(bool);
    impl Visit<'_> for Finder {
        fn visit_expr_closure(&mut self, _: &ExprClosure) {
            self.0 = true;
        }

        fn visit_macro(&mut self, call: &syn::Macro) {
            self.0 |= call.tokens.to_string().contains('|');
        }
    }
    let mut finder = Finder(false);
    finder.visit_block(body);
    finder.0
}

/// How often `=` gives each variable a new value.
#[derive(Default)]
pub struct Assignments {
    /// `any` counts assignments to the variable or to a field of it, and `whole` only those to the variable itself.
    any: BTreeMap<Ident, usize>,
    whole: BTreeMap<Ident, usize>,
}

impl Assignments {
    fn add(&mut self, assignee: &Expr) {
        match assignee {
            Expr::Paren(paren) => self.add(&paren.expr),
            Expr::Tuple(syn::ExprTuple { elems, .. })
            | Expr::Array(syn::ExprArray { elems, .. }) => {
                elems.iter().for_each(|part| self.add(part));
            }
            _ => {
                let Some(name) = root(assignee) else { return };
                *self.any.entry(name.clone()).or_default() += 1;
                if matches!(assignee, Expr::Path(_)) {
                    *self.whole.entry(name.clone()).or_default() += 1;
                }
            }
        }
    }
}

impl Visit<'_> for Assignments {
    fn visit_expr_assign(&mut self, assignment: &ExprAssign) {
        self.add(&assignment.left);
        visit::visit_expr_assign(self, assignment);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        for argument in super::macros::arguments(call).unwrap_or_default() {
            self.visit_expr(value_of(&argument));
        }
    }
}

/// What is known of the innermost closure around the expression that is being translated.
pub struct OpenClosure {
    /// The number of the closure's first variable. Variables with a lower number are declared outside the
    /// closure.
    first_local: usize,
    assignments: Assignments,
    /// The slot and the fact of the closure's result type, if a coercion needs them.
    result: Option<(Ident, usize)>,
}

/// A use of a captured place by value, for which the compiler must find out whether it moves or copies.
#[derive(Clone, Copy)]
pub struct CapturedUse {
    can_probe: bool,
    /// Whether the captured variable may be assigned a new value outside the closure.
    is_reassigned: bool,
}

impl Translator {
    /// Translates a closure. With `needs_result`, the closure's result type gets a fact. That is needed if
    /// the library may call the closure, since the library's trees hold no types to coerce the result to.
    pub(super) fn closure(
        &mut self,
        closure: &mut ExprClosure,
        needs_result: bool,
    ) -> Result<TokenStream> {
        if let Some(token) = closure.asyncness {
            return refuse(token, "kernel code cannot be `async`");
        }
        let (mark, first_local) = (self.names.mark(), self.names.all().len());
        let (at, mut parameters, mut bindings) = (closure.span(), Vec::new(), TokenStream::new());
        for input in &mut closure.inputs {
            parameters.push(self.parameter(input, Hint::Unknown, &mut bindings)?);
        }
        let mut assignments = Assignments::default();
        assignments.visit_expr(&closure.body);
        let outer = self.closure.replace(OpenClosure { first_local, assignments, result: None });
        // A bound on the callee may decide the result's type too. The caller sets `needs_result` in that
        // case.
        if needs_result || matches!(&closure.output, ReturnType::Type(_, ty) if !is_plain(ty)) {
            self.closure_result(&closure.body);
        }
        let expr = self.expr(&mut closure.body)?;
        let result = std::mem::replace(&mut self.closure, outer).and_then(|inner| inner.result);
        let expr = coerce(expr, result.as_ref().map(|result| result.1));
        if let Some((slot, _)) = result {
            let body = &closure.body;
            *closure.body = Expr::Verbatim(quote!({ return #body; #slot.get() }));
        }
        self.names.restore(mark);
        // `never()` makes the body unreachable, so that rustc does not check its borrows. With slots added,
        // some valid code would fail that check.
        let (body, by_move) = (&closure.body, closure.capture.is_some());
        *closure.body = Expr::Verbatim(quote!({ __sycl::never(); #bindings #body }));
        let line = super::line(at);
        Ok(quote!(Expr::Closure(&Closure {
            by_move: #by_move, first_local: #first_local, line: #line, parameters: &[#(#parameters),*], expr: #expr
        })))
    }

    /// The fact of the type to which the innermost closure coerces a `value` that it returns.
    pub(super) fn closure_result(&mut self, value: &Expr) -> Option<usize> {
        if self.closure.as_ref()?.result.is_none() && self.allows_coercion(value) {
            let slot = self.slot(value.span());
            self.slots.pin_latest();
            let fact = self.fact(quote!(#slot.ty()));
            self.closure.as_mut()?.result = Some((slot, fact));
        }
        self.closure.as_ref()?.result.as_ref().map(|result| result.1)
    }

    /// Whether the value may contain a closure that is written in the function being translated.
    pub(super) fn may_hold_closure(&self, value: &Expr) -> bool {
        let holds = |name| self.names.may_be(name, |_, known| known.may_hold_closure);
        let mut found = false;
        walk(value, |part| {
            found |= matches!(part, Expr::Closure(_)) || root(part).is_some_and(holds);
            !found
        });
        found
    }

    /// Whether the value comes from outside the function or is a borrow, so that calling it consumes none of the
    /// function's own closures. Only then is it safe to probe for `FnMut`, since rustc infers a local closure's kind
    /// too late.
    pub(super) fn is_foreign(&self, value: &Expr) -> bool {
        match value {
            _ if self.is_library => false,
            _ if !self.has_closure => true,
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Unary(syn::ExprUnary { expr, .. })
            | Expr::Index(syn::ExprIndex { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => self.is_foreign(expr),
            Expr::Reference(_) => true,
            _ => root(value).is_some_and(|name| {
                name == "self"
                    || self.names.may_be(name, |_, known| known.is_foreign)
                        && !self.names.may_be(name, |_, known| !known.is_foreign)
            }),
        }
    }

    /// The tree's `CalleeKind`, for a callee whose type is in `slot`.
    ///
    /// The probe for `FnMut` does not compile for a local closure that turns out to be `FnOnce`. Such a
    /// closure cannot be called as an element of an array, and is seldom in a mutable variable. So a callee
    /// is probed if it is an element, is in a mutable variable, or comes from outside the function.
    pub(super) fn callee_kind(&mut self, callee: &Expr, count: usize, slot: &Ident) -> TokenStream {
        let is_closure = root(callee).is_some_and(|name| self.names.is_closure(name));
        let is_mutable =
            root(callee).is_some_and(|name| self.names.may_be(name, |_, it| it.is_mutable));
        let can_ask =
            self.is_foreign(callee) || is_indexed(callee) || self.is_mutable_holder(callee);
        let asked = match callee {
            Expr::Paren(paren) => return self.callee_kind(&paren.expr, count, slot),
            _ if self.is_library || is_closure => return quote!(Inferred),
            _ if count > MAX_PROBED_ARGUMENTS => return quote!(Unknown),
            _ if can_ask => quote!(#slot),
            _ if is_mutable || matches!(callee, Expr::Field(_)) => return quote!(Unknown),
            // A call can mutate a temporary or an immutable variable only if it holds a `&mut`, so only that
            // case is probed.
            _ => quote!(#slot.__mutable_reference()),
        };
        let fact = self.fact(quote!(__sycl::holds((&#asked).__is_fn_mut())));
        quote!(Asked(#fact))
    }

    /// For a callee that is indexed, the fact of whether rustc borrows it mutably.
    pub(super) fn is_called_mutably(
        &mut self,
        callee: &Expr,
        count: usize,
        slot: &Ident,
    ) -> TokenStream {
        optional((is_indexed(callee) && !self.is_library).then(|| {
            let (all, arguments) = (hidden("callees"), vec![quote!(__sycl::never()); count]);
            self.fact(quote!(__sycl::holds(#slot.is_called_mutably(|#all| {
                (*#all[()][{ return; 0_usize }])(#(#arguments),*);
            }))))
        }))
    }

    /// Whether the place is behind a `*`, or in a mutable variable that was not written as a closure.
    fn is_mutable_holder(&self, place: &Expr) -> bool {
        match place {
            Expr::Paren(syn::ExprParen { expr, .. })
            | Expr::Field(syn::ExprField { base: expr, .. }) => self.is_mutable_holder(expr),
            Expr::Unary(_) => true,
            _ => root(place).is_some_and(|name| {
                self.names.may_be(name, |_, known| known.is_mutable && !known.is_closure)
            }),
        }
    }

    /// Records for the variables numbered from `first`, which a pattern has just bound, whether the matched value
    /// [`Self::is_foreign`].
    pub(super) fn note_origin(&mut self, first: usize, is_foreign: bool) {
        self.names.since(first).iter_mut().for_each(|known| known.is_foreign = is_foreign);
    }

    /// Returns `Some` if the enclosing closure captures `place`, and it matters whether this use moves or
    /// copies the value.
    ///
    /// The compiler cannot tell by itself whether a generic type or a reference is `Copy`. A move and a copy
    /// behave differently only if the variable changes, either inside the closure or while the closure is
    /// alive.
    pub(super) fn may_move(&self, place: &Expr) -> Option<CapturedUse> {
        let (closure, name) = (self.closure.as_ref()?, root(place)?);
        let is_reassigned = self.assignments.any.get(name) > closure.assignments.any.get(name);
        let name = &declared_name(name);
        let matters = |number, known: VariableInfo| {
            let is_open = match known.hint {
                Hint::NUMBER => false,
                Hint::Sequence { numbers: Some(0) } => is_reassigned,
                _ => true,
            };
            number < closure.first_local && known.is_mutable && is_open
        };
        // Rustc decides whether a closure is `Copy` too late for a probe.
        let can_probe = is_reassigned && self.is_generic
            || !self.names.may_be(name, |_, known| known.may_hold_closure);
        (!self.is_library && self.names.may_be(name, matters))
            .then_some(CapturedUse { can_probe, is_reassigned })
    }

    /// The tree of a panic. A device does not evaluate the `arguments`, but an argument that moves a captured
    /// place makes the closure capture that place by value. The program can notice this if it assigns to the
    /// variable outside the closure, so the tree lists such places. An argument that is just a place does not
    /// count, since formatting only borrows it.
    pub(super) fn panic(&self, message: &str, arguments: &[Expr]) -> TokenStream {
        let mut places = Vec::new();
        for value in arguments.iter().map(value_of).filter(|value| root(value).is_none()) {
            walk(value, |part| {
                places.extend(root(part).map(|_| part));
                root(if let Expr::Reference(borrow) = part { &borrow.expr } else { part }).is_none()
            });
        }
        places.retain(|place| self.may_move(place).is_some_and(|it| it.is_reassigned));
        // Rust lets nothing assign to a field of a variable that has been moved.
        places.retain(|place| match (place, root(place), &self.closure) {
            (Expr::Path(_), Some(name), Some(closure)) => {
                self.assignments.whole.get(name) > closure.assignments.whole.get(name)
            }
            _ => true,
        });
        let trees = Vec::from_iter(places.into_iter().filter_map(|place| self.place_tree(place)));
        let panic = quote!(Expr::Panic(#message));
        if trees.is_empty() {
            panic
        } else {
            quote!(Expr::Block(&[Expr::Unevaluated(&[#(#trees),*])], &#panic))
        }
    }

    /// The tree of a variable, or of a variable's field. This adds nothing to the copy.
    fn place_tree(&self, place: &Expr) -> Option<TokenStream> {
        match place {
            Expr::Paren(paren) => self.place_tree(&paren.expr),
            Expr::Field(field) => {
                let (base, name) =
                    (self.place_tree(&field.base)?, super::member_name(&field.member));
                Some(quote!(Expr::Field(&#base, #name)))
            }
            _ => {
                let number = self.names.variable(&declared_name(root(place)?))?.number;
                Some(quote!(Expr::Local(#number)))
            }
        }
    }

    /// Wraps the tree of a place for which [`Self::may_move`] gave an answer, with the fact of whether it is `Copy`
    /// if that can be probed.
    pub(super) fn captured(
        &mut self,
        place: &mut Expr,
        tree: &TokenStream,
        CapturedUse { can_probe, is_reassigned }: CapturedUse,
    ) -> TokenStream {
        let fact = optional(can_probe.then(|| {
            let slot = self.slot(place.span());
            *place = Expr::Verbatim(quote_spanned!(slot.span()=> (*#slot.lend(&#place))));
            self.fact(quote!(__sycl::holds((&#slot).__is_copy())))
        }));
        quote!(Expr::Captured { place: &#tree, is_copy: #fact, is_reassigned: #is_reassigned })
    }
}
