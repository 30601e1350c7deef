//! Refuses a match arm if the order in which its guard is tried, for the alternatives of its or-patterns, is
//! unknown and could matter.
//!
//! Within a tuple, rustc tries alternatives from left to right. Elsewhere its order depends on the types, and
//! on how it lowers a match. The order matters only if two or-patterns can each match in more than one way.

use quote::quote;
use syn::visit::{self, Visit};
use syn::{ExprLit, Pat, PatIdent, PatOr, Result};

use super::expression::{is_lower_case, last_name};
use crate::syntax::refuse;

/// The name of the variant that the pattern tests for.
fn variant_name(pattern: &Pat) -> Option<String> {
    match pattern {
        Pat::TupleStruct(syn::PatTupleStruct { path, .. })
        | Pat::Struct(syn::PatStruct { path, .. })
        | Pat::Path(syn::ExprPath { path, .. }) => Some(last_name(path)),
        Pat::Ident(PatIdent { ident, .. }) => {
            Some(ident.to_string()).filter(|it| !is_lower_case(it))
        }
        _ => None,
    }
}

fn are_disjoint(a: &Pat, b: &Pat) -> bool {
    match (a, b) {
        (Pat::Lit(ExprLit { lit: a, .. }), Pat::Lit(ExprLit { lit: b, .. })) => {
            quote!(#a).to_string() != quote!(#b).to_string()
        }
        (Pat::Tuple(a), Pat::Tuple(b)) => {
            let pairs = a.elems.iter().zip(&b.elems);
            pairs
                .take_while(|pair| !matches!(pair, (Pat::Rest(_), _) | (_, Pat::Rest(_))))
                .any(|(a, b)| are_disjoint(a, b))
        }
        _ => variant_name(a).zip(variant_name(b)).is_some_and(|(a, b)| a != b),
    }
}

fn may_overlap(choice: &PatOr) -> bool {
    let cases = || choice.cases.iter();
    cases().enumerate().any(|(count, a)| cases().take(count).any(|b| !are_disjoint(a, b)))
}

/// Counts the or-patterns whose alternatives may match the same value, and notes whether any binds a name or is
/// nested.
#[derive(Default)]
struct Overlaps {
    count: usize,
    any_binds: bool,
    any_is_nested: bool,
    /// State of the visit. `is_inside` is whether the current pattern is inside an overlapping or-pattern,
    /// and `is_nested` whether it is inside anything but tuples and references.
    is_inside: bool,
    is_nested: bool,
}

impl Visit<'_> for Overlaps {
    fn visit_pat(&mut self, pattern: &Pat) {
        let outer = (self.is_inside, self.is_nested);
        match pattern {
            Pat::Or(choice) if may_overlap(choice) => {
                self.count += 1;
                self.any_is_nested |= self.is_nested;
                (self.is_inside, self.is_nested) = (true, true);
            }
            Pat::Ident(name) => {
                self.any_binds |= self.is_inside && is_lower_case(&name.ident.to_string());
            }
            Pat::Tuple(_) | Pat::Paren(_) | Pat::Reference(_) => {}
            _ => self.is_nested = true,
        }
        visit::visit_pat(self, pattern);
        (self.is_inside, self.is_nested) = outer;
    }
}

pub fn expect_known_order(pattern: &Pat) -> Result<()> {
    let mut found = Overlaps::default();
    found.visit_pat(pattern);
    if found.count < 2 || !found.any_binds || !found.any_is_nested {
        return Ok(());
    }
    let message = "a kernel cannot tell in which order rustc tries these `|`s for the guard: \
        split the arm, so that each has one `|`";
    refuse(pattern, message)
}
