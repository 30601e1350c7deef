//! Patterns.

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, Group, TokenStream};
use quote::{quote, quote_spanned};
use syn::ext::IdentExt;
use syn::punctuated::Punctuated;
use syn::{
    Expr, ExprLit, ExprPath, Lit, Pat, PatIdent, Path, RangeLimits, Result, Token, Type,
    parse_quote,
};

use super::expression::{is_lower_case, last_name, member_name, number, signed_number};
use super::guard::expect_known_order;
use super::hint::Hint;
use super::names::Mark;
use super::variant::{Form, is_qualified, variant_path};
use super::{Translator, none, optional};
use crate::hidden;
use crate::syntax::refuse;

/// The most alternatives into which the or-patterns before a guard may be expanded.
const MAX_ALTERNATIVES: usize = 256;

#[derive(Default)]
struct Context {
    /// Whether the pattern may fail to match. If not, every plain name in it is a binding, and none is a constant.
    is_refutable: bool,
    /// Whether or-patterns are expanded into a tree for each alternative, as they must be before a guard.
    expands: bool,
    /// While an or-pattern's second or later alternative is translated, the scope at the or-pattern's start.
    /// A name in such an alternative reuses the variable that the first alternative declared.
    shared: Option<Mark>,
    /// The patterns around the one in hand, from the outermost.
    enclosing: Vec<Enclosing>,
}

/// Rebuilds an enclosing pattern around the given sub-pattern, with wildcards in its other positions.
type Enclosing = Box<dyn Fn(TokenStream) -> TokenStream>;

/// Rewrites the scrutinee in the copy so that it first runs `probes`, the statements that ask rustc about a
/// pattern's variants. If `ty` is given, the scrutinee is coerced to that type before the probes see it.
pub fn probe(scrutinee: &mut Expr, ty: Option<&Type>, probes: &TokenStream) {
    if !probes.is_empty() {
        let matched = hidden("matched");
        let typed = |ty| quote!({ let #matched: #ty = #scrutinee; #matched });
        let value = ty.map_or(quote!((#scrutinee)), typed);
        *scrutinee = Expr::Verbatim(quote!((*{ let #matched = &#value; #probes #matched })));
    }
}

/// The [`Enclosing`] for one position of a tuple or slice pattern. For position 1 of `Pair(a, b)` it makes `Pair(_,
/// part)`.
fn around(
    list: &Punctuated<Pat, Token![,]>,
    position: usize,
    path: Option<&Path>,
    brackets: Delimiter,
) -> impl Fn(TokenStream) -> TokenStream + use<> {
    let other = |it| if is_rest(it) { quote!(..) } else { quote!(_) };
    let (others, path) = (Vec::from_iter(list.iter().map(other)), path.cloned());
    move |part| {
        let (before, after) = (&others[..position], &others[position + 1..]);
        let list = Group::new(brackets, quote!(#(#before,)* #part, #(#after),*));
        quote!(#path #list)
    }
}

/// The trees of one pattern. There are several only if its or-patterns are expanded.
type Trees = Vec<TokenStream>;

/// Each way to take one tree from every list.
fn combinations(lists: Vec<Trees>) -> Vec<Trees> {
    lists.into_iter().fold(vec![Vec::new()], |starts, list| {
        let pairs = starts.iter().flat_map(|start| list.iter().map(move |next| (start, next)));
        let longer = pairs.map(|(start, next)| [&start[..], std::slice::from_ref(next)].concat());
        longer.take(MAX_ALTERNATIVES + 1).collect()
    })
}

/// Whether a plain name in a pattern is spelled as a constant or a variant.
fn may_be_item(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_uppercase)
        && (!name.starts_with('_') || !name.contains(char::is_lowercase))
}

/// Whether the name is in the mixed case of a variant or a struct.
fn is_mixed_case(path: &Path) -> bool {
    let name = last_name(path);
    name.contains(char::is_lowercase) && !is_lower_case(&name)
}

fn is_rest(pattern: &Pat) -> bool {
    match pattern {
        Pat::Ident(PatIdent { subpat: Some((_, inner)), .. }) => is_rest(inner),
        _ => matches!(pattern, Pat::Rest(_)),
    }
}

impl Translator {
    /// Translates a pattern, and declares the variables that it binds.
    pub(super) fn pattern(&mut self, pattern: &mut Pat, is_refutable: bool) -> Result<TokenStream> {
        let context = &mut Context { is_refutable, ..Context::default() };
        Ok(self.trees(pattern, context)?.remove(0))
    }

    /// Translates the pattern of a parameter or a `for`, which has no scrutinee to hold probes. If it needs any, the
    /// copy gets a plain name in its place, and a `let` with the pattern is added to `bindings`, which must begin
    /// the body.
    pub(super) fn parameter(
        &mut self,
        pattern: &mut Pat,
        hint: Hint,
        bindings: &mut TokenStream,
    ) -> Result<TokenStream> {
        let tree = self.pattern(pattern, false)?;
        self.note(pattern, hint);
        let probes = self.take_probes();
        if !probes.is_empty() {
            let name = hidden(&format!("argument_of_slot{}", self.slots.count()));
            let inner = if let Pat::Type(typed) = pattern { &mut typed.pat } else { pattern };
            let (written, mut value) =
                (std::mem::replace(inner, parse_quote!(#name)), parse_quote!(#name));
            probe(&mut value, None, &probes);
            bindings.extend(quote!(let #written = #value;));
        }
        Ok(tree)
    }

    pub(super) fn take_probes(&mut self) -> TokenStream {
        std::mem::take(&mut self.variant_probes)
    }

    /// The tree's `VariantPath` for a path in a pattern. In a refutable pattern this also adds a probe: an
    /// `if let` that matches only this part of the pattern, so that rustc infers the part's type.
    fn variant(&mut self, path: &Path, form: Form, context: &Context) -> TokenStream {
        if self.is_library || !context.is_refutable {
            return variant_path(path, &none());
        }
        let (part, (of_type, fact)) = (hidden("part"), self.ask_variant(path, form));
        let fields = (!matches!(form, Form::Unit)).then(|| quote!({ .. }));
        let own = quote!(#part @ #path #fields);
        let whole = context.enclosing.iter().rfold(own, |inner, outer| outer(inner));
        let matched = hidden("matched");
        self.variant_probes.extend(quote!(if let #whole = *#matched { #of_type.lend(&#part); }));
        variant_path(path, &optional(Some(fact)))
    }

    fn inner_trees(
        &mut self,
        pattern: &mut Pat,
        enclosing: impl Fn(TokenStream) -> TokenStream + 'static,
        context: &mut Context,
    ) -> Result<Trees> {
        context.enclosing.push(Box::new(enclosing));
        let trees = self.trees(pattern, context);
        context.enclosing.pop();
        trees
    }

    /// Translates the pattern before a guard into a tree for each alternative, since Rust runs the guard again for
    /// each that matches.
    pub(super) fn alternatives(&mut self, pattern: &mut Pat) -> Result<Trees> {
        expect_known_order(pattern)?;
        let context = &mut Context { is_refutable: true, expands: true, ..Context::default() };
        let trees = self.trees(pattern, context)?;
        if trees.len() > MAX_ALTERNATIVES {
            let message = format!(
                "this guard has over {MAX_ALTERNATIVES} alternatives to try: split the arm"
            );
            return refuse(pattern, message);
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
            }) if context.is_refutable && may_be_item(&ident.unraw().to_string()) => {
                self.path_pattern(parse_quote!(#ident), context)
            }
            Pat::Ident(binding) => return self.binding(binding, context),
            Pat::Path(path) => self.path_pattern(path.clone(), context),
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
                let (and, mutability) = (reference.and_token, reference.mutability);
                let enclosing = move |part| quote_spanned!(and.span=> #and #mutability (#part));
                let inner = self.inner_trees(&mut reference.pat, enclosing, context)?;
                return Ok(inner.iter().map(|inner| quote!(Pattern::Reference(&#inner))).collect());
            }
            Pat::Tuple(tuple) => return self.positional(None, &mut tuple.elems, context),
            Pat::TupleStruct(tuple) => {
                return self.positional(Some(&tuple.path), &mut tuple.elems, context);
            }
            Pat::Struct(record) => {
                let (variant, mut fields) =
                    (self.variant(&record.path, Form::Named, context), Vec::new());
                for field in &mut record.fields {
                    let (name, path, member) =
                        (member_name(&field.member), record.path.clone(), field.member.clone());
                    let enclosing = move |part| quote!(#path { #member: #part, .. });
                    // Shorthand always binds, whatever the field's case.
                    let trees =
                        match (&mut *field.pat, field.colon_token.replace(Default::default())) {
                            (Pat::Ident(binding), None) => self.binding(binding, context)?,
                            (pattern, _) => self.inner_trees(pattern, enclosing, context)?,
                        };
                    fields.push((quote!(Member::Named(#name)), trees));
                }
                return Ok(with_fields(&variant, fields));
            }
            Pat::Slice(slice) => return self.slice(&mut slice.elems, context),
            Pat::Or(choice) => return self.choice(&mut choice.cases, context),
            other => return refuse(other, "a kernel cannot contain this kind of pattern"),
        };
        Ok(vec![tree])
    }

    fn binding(&mut self, binding: &mut PatIdent, context: &mut Context) -> Result<Trees> {
        let first_case = context.shared.as_ref();
        let shared = first_case.and_then(|mark| self.names.declared_since(mark, &binding.ident));
        let local = shared.unwrap_or_else(|| self.names.declare(&binding.ident));
        self.names.since(local)[0].is_mutable = binding.mutability.is_some();
        let kind = match (binding.by_ref, binding.mutability) {
            (None, None) => quote!(Value),
            (None, Some(_)) => quote!(Variable),
            (Some(_), None) => quote!(Shared),
            (Some(_), Some(_)) => quote!(Mutable),
        };
        // The copy has `name @ _`, which rustc refuses if the name turns out to be a constant's.
        if context.is_refutable {
            binding.subpat.get_or_insert_with(|| (Default::default(), parse_quote!(_)));
        }
        let inner = match &mut binding.subpat {
            Some((_, inner)) => self.trees(inner, context)?,
            None => vec![quote!(Pattern::Any)],
        };
        let bind = |inner| quote!(Pattern::Bind(#local, Binding::#kind, &#inner));
        Ok(inner.iter().map(bind).collect())
    }

    /// Translates a pattern that is a path: a constant, a unit struct or a unit variant. A path that may be a
    /// variant needs a probe to learn its type, since a path such as `None` omits the enum's parameters.
    fn path_pattern(&mut self, path: ExprPath, context: &Context) -> TokenStream {
        let is_short = last_name(&path.path).chars().count() <= 2;
        let may_be_variant = is_mixed_case(&path.path)
            || !self.is_library && context.is_refutable && (is_qualified(&path.path) || is_short);
        if may_be_variant && path.qself.is_none() {
            let variant = self.variant(&path.path, Form::Unit, context);
            return quote!(Pattern::Fields(#variant, &[]));
        }
        let value = self.hoisted_constant(Expr::Path(path));
        quote!(Pattern::Equal(#value))
    }

    fn hoisted_constant(&mut self, mut constant: Expr) -> TokenStream {
        let tree = self.constant(&mut constant);
        self.slots.pin_latest();
        self.hoisted.extend(quote!(#constant;));
        tree
    }

    /// Translates a literal pattern, or one end of a range pattern, which is a literal or a constant. A
    /// numeric literal takes the type of the value that it is compared with.
    fn bound(&mut self, bound: &Expr) -> Result<TokenStream> {
        match (signed_number(bound), bound) {
            (Some((literal, is_negated)), _) => number(literal, is_negated)
                .map(|number| quote!(Expr::Literal(#number, TypeOf::Context))),
            (_, Expr::Lit(literal))
                if matches!(literal.lit, Lit::Bool(_) | Lit::Str(_) | Lit::CStr(_)) =>
            {
                self.expr(&mut bound.clone())
            }
            _ => Ok(self.hoisted_constant(bound.clone())),
        }
    }

    fn positional(
        &mut self,
        path: Option<&Path>,
        fields: &mut Punctuated<Pat, Token![,]>,
        context: &mut Context,
    ) -> Result<Trees> {
        let (rest, count) = (fields.iter().position(is_rest), fields.len());
        let form = Form::Tuple(rest.is_none().then_some(count));
        let variant = path.map_or(quote!(TUPLE), |path| self.variant(path, form, context));
        let mut members = Vec::new();
        for position in 0..count {
            let (name, back) = (position.to_string(), count - position);
            let member = match rest {
                Some(rest) if rest == position => continue,
                Some(rest) if rest < position => quote!(Member::FromEnd(#back)),
                _ => quote!(Member::Named(#name)),
            };
            let enclosing = around(fields, position, path, Delimiter::Parenthesis);
            members.push((member, self.inner_trees(&mut fields[position], enclosing, context)?));
        }
        Ok(with_fields(&variant, members))
    }

    fn slice(
        &mut self,
        elements: &mut Punctuated<Pat, Token![,]>,
        context: &mut Context,
    ) -> Result<Trees> {
        let rest = elements.iter().position(is_rest);
        let mut lists = Vec::new();
        for position in 0..elements.len() {
            let enclosing = around(elements, position, None, Delimiter::Bracket);
            lists.push(self.inner_trees(&mut elements[position], enclosing, context)?);
        }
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
        // Alternatives need expanding only if two can match one value. Only distinct integer literals surely cannot.
        let mut seen = BTreeSet::new();
        let is_distinct = |case: &Pat| match case {
            Pat::Lit(ExprLit { lit: Lit::Int(number), .. }) => {
                seen.insert(number.base10_digits().to_owned())
            }
            _ => false,
        };
        let (mut start, may_overlap) = (Some(self.names.mark()), !cases.iter().all(is_distinct));
        let (was_shared, was_refutable) =
            (context.shared.is_some(), std::mem::replace(&mut context.is_refutable, true));
        let mut trees = Vec::new();
        for case in cases {
            trees.extend(self.trees(case, context)?);
            context.shared = context.shared.take().or(start.take());
        }
        context.shared = context.shared.take().filter(|_| was_shared);
        context.is_refutable = was_refutable;
        let expands = context.expands && may_overlap;
        Ok(if expands { trees } else { vec![quote!(Pattern::Or(&[#(#trees),*]))] })
    }
}

fn with_fields(variant: &TokenStream, fields: Vec<(TokenStream, Trees)>) -> Trees {
    let (members, lists): (Vec<_>, Vec<_>) = fields.into_iter().unzip();
    let record = |trees: Trees| quote!(Pattern::Fields(#variant, &[#((#members, #trees)),*]));
    combinations(lists).into_iter().map(record).collect()
}
