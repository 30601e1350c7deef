//! Patterns.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{Error, Expr, Lit, Pat, PatIdent, RangeLimits, Result, Token, parse_quote};

use super::expression::{is_lower_case, last_name, member_name, number, signed_number};
use super::names::Mark;
use super::{Translator, optional};

/// The most patterns that the `|`s before a guard can stand for.
const MAX_ALTERNATIVES: usize = 256;

struct Context {
    /// Where it cannot fail, every plain name is a binding.
    is_refutable: bool,
    /// Whether to give a tree for each choice among alternatives.
    expands: bool,
    /// Where the enclosing `|` began, if this is not its first alternative.
    shared: Option<Mark>,
}

/// Usually one.
type Trees = Vec<TokenStream>;

/// Each way to take one tree from every list.
fn combinations(lists: Vec<Trees>) -> Vec<Trees> {
    lists.into_iter().fold(vec![Vec::new()], |starts, list| {
        let extend = |start: &Trees| {
            Vec::from_iter(
                list.iter().map(|next| [&start[..], std::slice::from_ref(next)].concat()),
            )
        };
        starts.iter().flat_map(extend).take(MAX_ALTERNATIVES + 1).collect()
    })
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

impl Translator<'_> {
    /// Declares the pattern's names.
    pub(super) fn pattern(&mut self, pattern: &mut Pat, is_refutable: bool) -> Result<TokenStream> {
        let context = &mut Context { is_refutable, expands: false, shared: None };
        Ok(self.trees(pattern, context)?.remove(0))
    }

    /// As `pattern`, before a guard, which Rust tries for each way that the pattern matches.
    pub(super) fn alternatives(&mut self, pattern: &mut Pat) -> Result<Trees> {
        let context = &mut Context { is_refutable: true, expands: true, shared: None };
        let trees = self.trees(pattern, context)?;
        if trees.len() > MAX_ALTERNATIVES {
            let message = format!(
                "this guard has over {MAX_ALTERNATIVES} alternatives to try: split the arm"
            );
            return Err(Error::new_spanned(pattern, message));
        }
        Ok(trees)
    }

    fn trees(&mut self, pattern: &mut Pat, context: &mut Context) -> Result<Trees> {
        let tree = match pattern {
            Pat::Wild(_) | Pat::Rest(_) => quote!(Pattern::Any),
            Pat::Paren(paren) => return self.trees(&mut paren.pat, context),
            Pat::Type(typed) => return self.trees(&mut typed.pat, context),
            Pat::Ident(PatIdent {
                ident, by_ref: None, mutability: None, subpat: None, ..
            }) if context.is_refutable
                && ident.unraw().to_string().starts_with(char::is_uppercase) =>
            {
                let path = parse_quote!(#ident);
                self.path_pattern(pattern, path)
            }
            Pat::Ident(binding) => return self.binding(binding, context),
            Pat::Path(path) => {
                let path = path.clone();
                self.path_pattern(pattern, path)
            }
            Pat::Lit(literal) => {
                let value = self.bound(&Expr::Lit(literal.clone()))?;
                quote!(Pattern::Equal(#value))
            }
            Pat::Range(range) => {
                let mut bound = |end: &Option<Box<Expr>>| {
                    end.as_ref().map(|end| self.bound(end)).transpose().map(optional)
                };
                let (start, end) = (bound(&range.start)?, bound(&range.end)?);
                let inclusive = matches!(range.limits, RangeLimits::Closed(_));
                quote!(Pattern::Range { start: #start, end: #end, inclusive: #inclusive })
            }
            Pat::Reference(reference) => {
                let inner = self.trees(&mut reference.pat, context)?;
                return Ok(inner.iter().map(|inner| quote!(Pattern::Reference(&#inner))).collect());
            }
            Pat::Tuple(tuple) => return self.positional("", &mut tuple.elems, context),
            Pat::TupleStruct(tuple) => {
                return self.positional(&last_name(&tuple.path), &mut tuple.elems, context);
            }
            Pat::Struct(record) => {
                let mut fields = Vec::new();
                for field in &mut record.fields {
                    let name = member_name(&field.member);
                    // Shorthand always binds, whatever the field's case.
                    let trees =
                        match (&mut *field.pat, field.colon_token.replace(Default::default())) {
                            (Pat::Ident(binding), None) => self.binding(binding, context)?,
                            (pattern, _) => self.trees(pattern, context)?,
                        };
                    fields.push((quote!(Member::Named(#name)), trees));
                }
                return Ok(with_fields(&last_name(&record.path), fields));
            }
            Pat::Slice(slice) => return self.slice(&mut slice.elems, context),
            Pat::Or(choice) => return self.choice(&mut choice.cases, context),
            other => {
                return Err(Error::new_spanned(
                    other,
                    "a kernel cannot contain this kind of pattern",
                ));
            }
        };
        Ok(vec![tree])
    }

    fn binding(&mut self, binding: &mut PatIdent, context: &mut Context) -> Result<Trees> {
        let shared = context
            .shared
            .as_ref()
            .and_then(|mark| self.names.declared_since(mark, &binding.ident));
        let local = shared.unwrap_or_else(|| self.names.declare(&binding.ident));
        let kind = match (binding.by_ref, binding.mutability) {
            (None, None) => quote!(Value),
            (None, Some(_)) => quote!(Variable),
            (Some(_), None) => quote!(Shared),
            (Some(_), Some(_)) => quote!(Mutable),
        };
        // With `@`, rustc refuses a name that is a constant's after all.
        if context.is_refutable {
            binding.subpat.get_or_insert_with(|| (Default::default(), parse_quote!(_)));
        }
        let inner = match &mut binding.subpat {
            Some((_, inner)) => self.trees(inner, context)?,
            None => vec![quote!(Pattern::Any)],
        };
        Ok(inner
            .iter()
            .map(|inner| quote!(Pattern::Bind(#local, Binding::#kind, &#inner)))
            .collect())
    }

    /// A name in upper case is evaluated. Any other must be a variant or a struct.
    fn path_pattern(&mut self, pattern: &mut Pat, path: syn::ExprPath) -> TokenStream {
        let name = last_name(&path.path);
        if name.contains(char::is_lowercase) && !is_lower_case(&name) {
            *pattern = Pat::Verbatim(quote!(#path {}));
            return quote!(Pattern::Fields(#name, &[]));
        }
        let value = self.hoisted_constant(Expr::Path(path), &name);
        quote!(Pattern::Equal(#value))
    }

    fn hoisted_constant(&mut self, mut constant: Expr, name: &str) -> TokenStream {
        let tree = self.constant(&mut constant, name);
        self.hoisted.extend(quote!(#constant;));
        tree
    }

    /// A literal, which takes the type of what it is compared with, or a constant.
    fn bound(&mut self, bound: &Expr) -> Result<TokenStream> {
        match (signed_number(bound), bound) {
            (Some((literal, is_negated)), _) => number(literal, is_negated)
                .map(|number| quote!(Expr::Literal(#number, TypeOf::Context))),
            (_, Expr::Lit(literal)) if !matches!(literal.lit, Lit::Byte(_) | Lit::ByteStr(_)) => {
                self.expr(&mut bound.clone())
            }
            _ => Ok(self.hoisted_constant(bound.clone(), "")),
        }
    }

    fn positional(
        &mut self,
        name: &str,
        fields: &mut Punctuated<Pat, Token![,]>,
        context: &mut Context,
    ) -> Result<Trees> {
        let (rest, count) = (fields.iter().position(is_rest), fields.len());
        let mut members = Vec::new();
        for (position, field) in fields.iter_mut().enumerate() {
            let (name, back) = (position.to_string(), count - position);
            let member = match rest {
                Some(rest) if rest == position => continue,
                Some(rest) if rest < position => quote!(Member::FromEnd(#back)),
                _ => quote!(Member::Named(#name)),
            };
            members.push((member, self.trees(field, context)?));
        }
        Ok(with_fields(name, members))
    }

    fn slice(
        &mut self,
        elements: &mut Punctuated<Pat, Token![,]>,
        context: &mut Context,
    ) -> Result<Trees> {
        let rest = elements.iter().position(is_rest);
        let lists = elements
            .iter_mut()
            .map(|element| self.trees(element, context))
            .collect::<Result<_>>()?;
        let slice = |trees: Trees| {
            let (before, rest) = trees.split_at(rest.unwrap_or(trees.len()));
            let (after, rest) =
                (rest.iter().skip(1), optional(rest.first().map(|rest| quote!(&#rest))));
            quote!(Pattern::Slice(&[#(#before),*], #rest, &[#(#after),*]))
        };
        Ok(combinations(lists).into_iter().map(slice).collect())
    }

    fn choice(
        &mut self,
        cases: &mut Punctuated<Pat, Token![|]>,
        context: &mut Context,
    ) -> Result<Trees> {
        let is_one_value = |case: &Pat| matches!(case, Pat::Lit(_) | Pat::Path(_));
        let (mut start, may_overlap) = (Some(self.names.mark()), !cases.iter().all(is_one_value));
        let (was_shared, was_refutable) =
            (context.shared.is_some(), std::mem::replace(&mut context.is_refutable, true));
        let mut trees = Vec::new();
        for case in cases {
            trees.extend(self.trees(case, context)?);
            context.shared = context.shared.take().or(start.take());
        }
        context.shared = context.shared.take().filter(|_| was_shared);
        context.is_refutable = was_refutable;
        Ok(if context.expands && may_overlap {
            trees
        } else {
            vec![quote!(Pattern::Or(&[#(#trees),*]))]
        })
    }
}

fn with_fields(name: &str, fields: Vec<(TokenStream, Trees)>) -> Trees {
    let (members, lists): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    let record = |trees: Trees| quote!(Pattern::Fields(#name, &[#((#members, #trees)),*]));
    combinations(lists).into_iter().map(record).collect()
}
