//! Which local variable or label a name means.
//!
//! Two bindings can be spelled alike and still differ, if a `macro_rules!` made one. A macro cannot
//! tell, so where there is a choice the tree holds a constant expression in which rustc makes it.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, Expr, Ident, Lifetime, Result};

use super::hint::Hint;

/// Where the scopes were, to go back to.
pub struct Mark(usize, usize);

#[derive(Default)]
pub struct Names {
    all: Vec<String>,
    hints: Vec<Hint>,
    /// The variables that were assigned or borrowed mutably as a whole, in order.
    changed: Vec<usize>,
    /// With no number, an item that hides the variables before it.
    visible: Vec<(Ident, Option<usize>)>,
    /// Each enclosing loop or labelled block, and whether it is a loop.
    labels: Vec<(Option<Ident>, usize, bool)>,
    label_count: usize,
    /// For each enclosing closure, the number of its first variable, what it captures, and where its
    /// part of `changed` begins.
    closures: Vec<(usize, BTreeSet<usize>, usize)>,
}

/// The copy is inside a closure, where `self` cannot be bound.
pub fn renamed_self(at: Span) -> Ident {
    Ident::new("__self", at)
}

fn choose(name: &Ident, candidates: &[(&Ident, usize)]) -> TokenStream {
    let spelled = |name: &Ident| format_ident!("__name_{}", name.unraw(), span = name.span());
    let (bindings, numbers): (Vec<_>, Vec<_>) =
        candidates.iter().map(|it| (spelled(it.0), it.1)).unzip();
    let name = spelled(name);
    quote!({ #(let #bindings = #numbers;)* #name })
}

impl Names {
    pub fn all(&self) -> &[String] {
        &self.all
    }

    pub fn mark(&self) -> Mark {
        Mark(self.visible.len(), self.labels.len())
    }

    pub fn restore(&mut self, mark: Mark) {
        self.visible.truncate(mark.0);
        self.labels.truncate(mark.1);
    }

    pub fn declare(&mut self, name: &Ident) -> usize {
        self.all.push(if name == "__self" { "self".into() } else { name.unraw().to_string() });
        self.hints.push(Hint::Unknown);
        self.visible.push((name.clone(), Some(self.all.len() - 1)));
        self.all.len() - 1
    }

    pub fn note_last(&mut self, hint: Hint) {
        if let Some(last) = self.hints.last_mut() {
            *last = hint;
        }
    }

    /// What holds of every variable that the name may mean.
    pub fn hint(&self, name: &Ident) -> Hint {
        let alike = self.visible.iter().filter(|known| known.0 == *name);
        let hints = alike.map(|known| known.1.map_or(Hint::Unknown, |number| self.hints[number]));
        hints.reduce(|a, b| if a == b { a } else { Hint::Unknown }).unwrap_or_default()
    }

    pub fn declare_item(&mut self, name: &Ident) {
        self.visible.push((name.clone(), None));
    }

    /// The variable of this name that was declared since `mark`.
    pub fn declared_since(&self, mark: &Mark, name: &Ident) -> Option<usize> {
        self.visible[mark.0..].iter().find(|known| known.0.unraw() == name.unraw())?.1
    }

    /// The variable's number, if the name is one's. A function of the same name may be what a
    /// callee means, so there rustc always checks.
    pub fn variable(&mut self, name: &Ident, is_callee: bool) -> Option<TokenStream> {
        let alike = self.visible.iter().rev().filter(|known| known.0.unraw() == name.unraw());
        let mut candidates = Vec::from_iter(alike.map_while(|known| Some((&known.0, known.1?))));
        candidates.reverse();
        for (first, captures, _) in &mut self.closures {
            captures.extend(candidates.iter().map(|it| it.1).filter(|number| number < first));
        }
        match candidates[..] {
            [] => None,
            [(_, number)] if !is_callee => Some(quote!(#number)),
            _ => Some(choose(name, &candidates)),
        }
    }

    pub fn declare_label(&mut self, label: Option<&Lifetime>, is_loop: bool) -> usize {
        self.labels.push((label.map(|label| label.ident.clone()), self.label_count, is_loop));
        self.label_count += 1;
        self.label_count - 1
    }

    /// The number of the loop or block that a jump `at` this place leaves.
    pub fn label(&self, label: Option<&Lifetime>, at: Span) -> Result<TokenStream> {
        let unknown = || Error::new(at, "this is outside the loop or block that it would leave");
        let Some(label) = label else {
            let number = self.labels.iter().rfind(|known| known.2).ok_or_else(unknown)?.1;
            return Ok(quote!(#number));
        };
        let named = self.labels.iter().filter_map(|known| Some((known.0.as_ref()?, known.1)));
        match Vec::from_iter(named.filter(|known| *known.0 == label.ident))[..] {
            [] => Err(unknown()),
            [(_, number)] => Ok(quote!(#number)),
            ref candidates => Ok(choose(&label.ident, candidates)),
        }
    }

    pub fn begin_closure(&mut self) {
        self.closures.push((self.all.len(), BTreeSet::new(), self.changed.len()));
    }

    /// Notes that the expression is written to, if it is a plain variable.
    pub fn note_change(&mut self, place: &Expr) {
        match place {
            Expr::Paren(paren) => self.note_change(&paren.expr),
            Expr::Path(path) => {
                let is_meant = |name: &Ident| {
                    path.path.is_ident(name) || name == "__self" && path.path.is_ident("self")
                };
                self.changed.extend(
                    self.visible
                        .iter()
                        .filter(|known| is_meant(&known.0))
                        .filter_map(|known| known.1),
                );
            }
            _ => {}
        }
    }

    /// Returns the variables that it captures, and for each whether it changes it as a whole.
    pub fn end_closure(&mut self) -> Vec<TokenStream> {
        let (_, captures, start) = self.closures.pop().unwrap_or_default();
        let describe = |local: usize| {
            let is_changed = self.changed[start..].contains(&local);
            quote!((#local, #is_changed))
        };
        captures.into_iter().map(describe).collect()
    }
}
