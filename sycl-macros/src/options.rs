//! Parses the attributes' options, and prepares their item for `syn`.

use proc_macro2::{Delimiter, Group, TokenStream, TokenTree};
use quote::quote;
use syn::meta::ParseNestedMeta;
use syn::parse::{Parse, Parser};
use syn::visit_mut::{self, VisitMut};
use syn::{Expr, Ident, Item, Path, Result, Token, Type, parse_quote};

use crate::foreign::{Foreign, LANGUAGES};
use crate::syntax::refuse;
use crate::twin::optional;
use crate::unroll;

/// The kind of item that an option may be given on.
#[derive(Clone, Copy, PartialEq)]
pub enum ItemKind {
    Any,
    Kernel,
    TraitImpl,
    Function,
}

const KNOWN: [(&str, ItemKind); 11] = [
    ("crate", ItemKind::Any),
    ("fast_math", ItemKind::Kernel),
    ("device_has", ItemKind::Kernel),
    ("reqd_work_group_size", ItemKind::Kernel),
    ("reqd_sub_group_size", ItemKind::Kernel),
    ("assume_indirect_calls", ItemKind::Kernel),
    ("assume_indirect_calls_to", ItemKind::Kernel),
    ("indirectly_callable", ItemKind::TraitImpl),
    ("indirectly_callable_in", ItemKind::TraitImpl),
    ("instances", ItemKind::TraitImpl),
    ("unsafe", ItemKind::Function),
];

#[derive(Default)]
pub struct Options {
    /// The path of the runtime's support module.
    pub support: TokenStream,
    given: Vec<(Ident, ItemKind)>,
    aspects: Vec<Path>,
    work_group_size: Vec<Expr>,
    sub_group_size: Vec<Expr>,
    /// The sets of impls that a kernel's virtual calls may reach, or the one set that an impl belongs to. A
    /// type names each set, and `()` names the default set.
    pub sets: Vec<Type>,
    /// The types for which a generic impl is in its set.
    pub instances: Vec<Type>,
    pub foreign: Option<Foreign>,
}

impl Options {
    pub fn named(&self, name: &str) -> Option<&Ident> {
        self.given.iter().map(|given| &given.0).find(|given| *given == name)
    }

    pub fn has(&self, name: &str) -> bool {
        self.named(name).is_some()
    }

    pub fn expect_only(&self, here: ItemKind) -> Result<()> {
        let misplaced = self.given.iter().find(|it| it.1 != here && it.1 != ItemKind::Any);
        let Some((name, kind)) = misplaced else { return Ok(()) };
        let advice = match kind {
            ItemKind::Kernel => "goes on the kernel, and covers what that calls",
            ItemKind::Function => {
                "goes on a `#[device]` function outside any impl, which others can call"
            }
            _ => "goes on a trait's impl: `#[device(indirectly_callable)] impl Trait for Type`",
        };
        refuse(name, format!("`{name}` {advice}"))
    }

    /// A kernel's `Properties`.
    pub fn properties(&self) -> TokenStream {
        let (aspects, extents) = (self.aspects.iter().map(aspect), &self.work_group_size);
        let device_has = optional(self.has("device_has").then(|| quote!(&[#(#aspects),*])));
        let group = optional((!extents.is_empty()).then(|| quote!(&[#(#extents),*])));
        let sub_group = optional(self.sub_group_size.first());
        quote!(__sycl::Properties {
            device_has: #device_has, work_group_size: #group, sub_group_size: #sub_group
        })
    }
}

/// The path of an aspect. A bare `Fp64`, or SYCL's spelling `fp64`, needs no import. A longer path is left as
/// written.
fn aspect(path: &Path) -> TokenStream {
    let Some(name) = path.get_ident() else { return quote!(#path) };
    let capitalise = |word: &str| {
        let mut letters = word.chars();
        String::from_iter(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters))
    };
    let variant = String::from_iter(name.to_string().split('_').map(capitalise));
    match syn::parse_str::<Ident>(&variant) {
        Ok(mut variant) => {
            variant.set_span(name.span());
            quote!(__sycl::Aspect::#variant)
        }
        Err(_) => quote!(__sycl::Aspect::#name),
    }
}

pub fn expand(
    runtime: Path,
    options: proc_macro::TokenStream,
    input: proc_macro::TokenStream,
    expand: fn(&Options, Item) -> Result<TokenStream>,
) -> proc_macro::TokenStream {
    let input = TokenStream::from(input);
    let expanded = parse(runtime, options.into()).and_then(|options| {
        let mut item = syn::parse2(with_plain_fragments(input.clone()))?;
        let has_marks = unroll::mark(&mut item)?;
        Ungroup.visit_item_mut(&mut item);
        let output = expand(&options, item)?;
        Ok(if has_marks { unroll::without_marks(output) } else { output })
    });
    // After an error the user's item is still emitted, so that rustc and editors can go on checking it.
    let with_item = |error: syn::Error| {
        error.into_compile_error().into_iter().chain(unroll::without_attributes(input)).collect()
    };
    expanded.unwrap_or_else(with_item).into()
}

/// The option's arguments, which must be as many as `count` allows.
pub fn list<T: Parse>(
    option: &ParseNestedMeta<'_>,
    count: impl std::ops::RangeBounds<usize>,
    what: &str,
) -> Result<Vec<T>> {
    let wrong = || option.error(format!("this option takes {what}, in brackets"));
    if !option.input.peek(syn::token::Paren) {
        return Err(wrong());
    }
    let arguments;
    syn::parenthesized!(arguments in option.input);
    let arguments = Vec::from_iter(arguments.parse_terminated(T::parse, Token![,])?);
    if count.contains(&arguments.len()) { Ok(arguments) } else { Err(wrong()) }
}

fn parse(mut runtime: Path, tokens: TokenStream) -> Result<Options> {
    let mut options = Options::default();
    syn::meta::parser(|option| {
        if let Some((name, _)) = LANGUAGES.iter().find(|it| option.path.is_ident(it.0)) {
            let message = format!("nothing checks such a body, so write `unsafe({name} = ..)`");
            return Err(option.error(message));
        }
        let Some(&(name, kind)) = KNOWN.iter().find(|known| option.path.is_ident(known.0)) else {
            let names = KNOWN.map(|known| format!("`{}`", known.0)).join(", ");
            return Err(option.error(format!("unknown option: choose from {names}")));
        };
        if options.has(name) {
            return Err(option.error("this option is given twice: merge the two"));
        } else if name.starts_with("indirectly_callable") && !options.sets.is_empty() {
            return Err(option.error("an impl is in one set: let the kernel name several"));
        }
        match name {
            "crate" => runtime = option.value()?.parse()?,
            "device_has" => options.aspects = list(&option, .., "aspects")?,
            "reqd_work_group_size" => {
                options.work_group_size = list(&option, 1..=3, "one to three extents")?;
            }
            "reqd_sub_group_size" => options.sub_group_size = list(&option, 1..=1, "one size")?,
            "assume_indirect_calls" | "indirectly_callable" => options.sets.push(parse_quote!(())),
            "assume_indirect_calls_to" => {
                options.sets.extend(list(&option, 1.., "the types that name its sets")?);
            }
            "indirectly_callable_in" => {
                options.sets.extend(list(&option, 1..=1, "the one type that names its set")?);
            }
            "unsafe" => options.foreign = Some(Foreign::parse(&option)?),
            "instances" => options.instances = list(&option, 1.., "types")?,
            _ => {}
        }
        options.given.push((option.path.require_ident()?.clone(), kind));
        Ok(())
    })
    .parse2(tokens)?;
    Ok(Options { support: quote!(#runtime::__private), ..options })
}

/// Rewrites the `macro_rules!` arguments that `syn` would misread. Rustc wraps each argument in invisible
/// brackets. A `let` statement loses them, and a pattern with `|` or a range gets real brackets if it follows
/// `@`, `&` or `mut`.
fn with_plain_fragments(tokens: TokenStream) -> TokenStream {
    let is = |token: &TokenTree, texts: &[&str]| {
        !matches!(token, TokenTree::Group(_)) && texts.contains(&&*token.to_string())
    };
    fn has_fragment(group: &Group) -> bool {
        let is_inside = |token| matches!(token, TokenTree::Group(inner) if has_fragment(&inner));
        group.delimiter() == Delimiter::None || group.stream().into_iter().any(is_inside)
    }
    let mut plain = Vec::new();
    for token in tokens {
        // A group with no `macro_rules!` argument inside is kept as it is, because a rebuilt group loses the
        // separate spans of its two brackets.
        let group = match token {
            TokenTree::Group(group) if has_fragment(&group) => group,
            other => {
                plain.push(other);
                continue;
            }
        };
        let (mut delimiter, inside) = (group.delimiter(), with_plain_fragments(group.stream()));
        if delimiter == Delimiter::None {
            let parts = Vec::from_iter(inside.clone());
            if parts.first().is_some_and(|first| is(first, &["let"])) {
                plain.extend(parts);
                continue;
            } else if plain.last().is_some_and(|before| is(before, &["@", "&", "mut"]))
                && parts.len() > 2
                && parts.iter().any(|part| is(part, &["|", "."]))
            {
                delimiter = Delimiter::Parenthesis;
            }
        }
        let mut rebuilt = Group::new(delimiter, inside);
        rebuilt.set_span(group.span());
        plain.push(rebuilt.into());
    }
    plain.into_iter().collect()
}

/// Removes the invisible brackets around an expression that was a `macro_rules!` argument. Rustc ignores
/// those brackets in a macro's output, which would turn `x * $sum` into `x * a + b`. Once they are gone,
/// `syn` prints real brackets wherever precedence needs them.
pub struct Ungroup;

impl VisitMut for Ungroup {
    fn visit_expr_mut(&mut self, expression: &mut Expr) {
        while let Expr::Group(group) = expression {
            *expression = (*group.expr).clone();
        }
        visit_mut::visit_expr_mut(self, expression);
    }
}
