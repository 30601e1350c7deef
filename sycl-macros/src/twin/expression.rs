//! Literals, names, and expressions that build a value from parts.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{
    Error, Expr, ExprPath, ExprRange, Lit, Member, RangeLimits, Result, Stmt, Type, UnOp,
    parse_quote,
};

use super::names::{Variable, renamed_self};
use super::{Translator, none};
use crate::syntax::{last_segment, refuse};

pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

pub fn last_name(path: &syn::Path) -> String {
    last_segment(path).ident.unraw().to_string()
}

/// Whether the name starts in lower case, as a function's or a variable's does, and a constant's, a type's or
/// a variant's does not. If this leads to a wrong guess about a name, the copy does not compile.
pub fn is_lower_case(name: &str) -> bool {
    name.trim_start_matches('_').starts_with(char::is_lowercase)
}

pub fn scalar_named(name: &str) -> Option<TokenStream> {
    let scalar = match name {
        "usize" => "u64",
        "isize" => "i64",
        "i8" | "i16" | "i32" | "i64" | "u8" | "u16" | "u32" | "u64" | "f32" | "f64" => name,
        _ => return None,
    };
    let scalar = format_ident!("{}", scalar.to_uppercase());
    Some(quote!(TypeOf::Scalar(Scalar::#scalar)))
}

pub fn boolean(truth: bool) -> TokenStream {
    boolean_of(i128::from(truth))
}

/// The tree of a `bool` that rustc evaluates, such as a `cfg!(..)`.
pub fn evaluated_boolean(truth: impl ToTokens) -> TokenStream {
    boolean_of(quote!({ #truth as ::core::primitive::i128 }))
}

fn boolean_of(number: impl ToTokens) -> TokenStream {
    quote!(Expr::Literal(Literal::Integer(#number), TypeOf::Scalar(Scalar::Bool)))
}

/// The numeric literal that the expression is, and whether it is negated. The sign belongs to the literal, because
/// `-128` fits an `i8` and `128` does not.
pub fn signed_number(expression: &Expr) -> Option<(&Lit, bool)> {
    match expression {
        Expr::Lit(literal) if matches!(literal.lit, Lit::Int(_) | Lit::Float(_)) => {
            Some((&literal.lit, false))
        }
        Expr::Paren(paren) => signed_number(&paren.expr),
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            signed_number(&unary.expr).filter(|number| !number.1).map(|number| (number.0, true))
        }
        _ => None,
    }
}

/// The tree's `Literal`.
pub fn number(literal: &Lit, is_negated: bool) -> Result<TokenStream> {
    let digits = match literal {
        Lit::Int(integer) if !integer.suffix().starts_with('f') => {
            // A `u128` that is too large keeps its bits. A pattern's literal may have a sign.
            let unsigned = |_| integer.base10_parse().map(u128::cast_signed);
            let number = integer.base10_parse::<i128>().or_else(unsigned)?;
            let number = if is_negated { number.wrapping_neg() } else { number };
            return Ok(quote!(Literal::Integer(#number)));
        }
        Lit::Int(integer) => integer.base10_digits(),
        Lit::Float(float) => float.base10_digits(),
        other => return refuse(other, "a kernel has no such literal: use a number"),
    };
    let digits = format!("{}{digits}", if is_negated { "-" } else { "" });
    let parsed = digits.parse::<f32>().and_then(|single| Ok((single, digits.parse::<f64>()?)));
    let (single, double) = parsed.map_err(|error| Error::new_spanned(literal, error))?;
    let (single, double) = (single.to_bits(), double.to_bits());
    Ok(quote!(Literal::float(#single, #double)))
}

/// A literal under any signs and brackets.
fn inner_literal(expression: &Expr) -> Option<&Lit> {
    match expression {
        Expr::Lit(literal) => Some(&literal.lit),
        Expr::Paren(paren) => inner_literal(&paren.expr),
        Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => inner_literal(&unary.expr),
        _ => None,
    }
}

/// Repeats a cast on the literal that ends the cast's operand. In `{ ..; 3_000_000_000 } as u64` rustc infers
/// `u64` for the literal, but it would not once the literal is wrapped in a slot. A literal with a suffix is
/// left alone, and so is a cast between an integer and a float, since rustc infers nothing from those casts.
fn cast_final_literal(mut operand: &mut Expr, ty: &Type) -> Result<()> {
    let name = ty.to_token_stream().to_string();
    let is_to_float = scalar_named(&name).map(|_| name.starts_with('f'));
    let mut is_under_operator = false;
    loop {
        if let Some(literal) = inner_literal(operand) {
            let is_open =
                matches!(literal, Lit::Int(_) | Lit::Float(_)) && literal.suffix().is_empty();
            let is_float = matches!(literal, Lit::Float(_));
            if is_open && is_to_float.is_none() && is_under_operator {
                let message = "a kernel cannot tell this literal's type: give it a suffix";
                return refuse(literal, message);
            } else if is_open && is_to_float != Some(!is_float) {
                *operand = parse_quote!((#operand) as #ty);
            }
            return Ok(());
        }
        is_under_operator |= matches!(operand, Expr::Unary(_));
        operand = match operand {
            Expr::Paren(paren) => &mut paren.expr,
            Expr::Unary(unary) => &mut unary.expr,
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. })
            | Expr::Const(syn::ExprConst { block, .. }) => match block.stmts.last_mut() {
                Some(Stmt::Expr(tail, None)) => tail,
                _ => return Ok(()),
            },
            _ => return Ok(()),
        };
    }
}

impl Translator {
    pub(super) fn all<'e>(
        &mut self,
        expressions: impl IntoIterator<Item = &'e mut Expr>,
    ) -> Result<Vec<TokenStream>> {
        expressions.into_iter().map(|expression| self.expr(expression)).collect()
    }

    pub(super) fn expr(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        let captured = self.may_move(expression);
        let tree = self.uncaptured(expression)?;
        Ok(captured.map(|captured| self.captured(expression, &tree, captured)).unwrap_or(tree))
    }

    /// Translates an expression that is only borrowed, assigned or projected, so that it does not matter whether a
    /// captured place is `Copy`.
    pub(super) fn uncaptured(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        if let Some((literal, is_negated)) = signed_number(expression) {
            let (number, suffix) = (number(literal, is_negated)?, scalar_named(literal.suffix()));
            let ty = match suffix {
                Some(ty) => ty,
                None if self.is_library => quote!(TypeOf::Context),
                None => self.type_of(expression),
            };
            return Ok(quote!(Expr::Literal(#number, #ty)));
        }
        let at = match expression {
            Expr::MethodCall(call) => call.method.span(),
            Expr::ForLoop(looped) => looped.for_token.span,
            Expr::Paren(paren) => return self.uncaptured(&mut paren.expr),
            Expr::Block(_)
            | Expr::Unsafe(_)
            | Expr::If(_)
            | Expr::Match(_)
            | Expr::Loop(_)
            | Expr::While(_) => {
                return self.control(expression);
            }
            _ => expression.span(),
        };
        if let Some(local) = self.local(expression) {
            return Ok(local);
        }
        self.located(at, |this| this.plain(expression, at))
    }

    fn plain(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        Ok(match expression {
            Expr::Lit(literal) => match &literal.lit {
                Lit::Bool(truth) => boolean(truth.value),
                Lit::Str(text) => quote!(Expr::Text(#text)),
                Lit::Byte(_) | Lit::ByteStr(_) | Lit::Char(_) => self.constant(expression),
                other => refuse(other, "a kernel has no C string: use bytes, such as `b\"a\"`")?,
            },
            Expr::Const(_) => self.generic_constant(expression),
            Expr::Path(_) => self.path(expression)?,
            Expr::Tuple(tuple) => {
                let fields = self.all(&mut tuple.elems)?;
                quote!(Expr::Tuple(&[#(#fields),*]))
            }
            Expr::Array(_) => self.array(expression, at)?,
            Expr::Repeat(repeat) => {
                let written = self.may_be_constant(&repeat.expr).then(|| repeat.to_token_stream());
                let element = self.expr(&mut repeat.expr)?;
                if let Some(array) = written {
                    let copy = &repeat.expr;
                    *expression =
                        Expr::Verbatim(quote_spanned!(at=> __sycl::repeated(#array, #copy)));
                }
                let ty = self.type_fact(expression);
                quote!(Expr::Repeat(&#element, #ty))
            }
            Expr::Struct(literal) => {
                let tree;
                (*expression, tree) = self.struct_literal(literal)?;
                tree
            }
            Expr::Range(range) => self.range(range, true)?,
            Expr::Field(field) => {
                let (base, name) = (self.uncaptured(&mut field.base)?, member_name(&field.member));
                quote!(Expr::Field(&#base, #name))
            }
            Expr::Reference(reference) => {
                let (mutable, place) =
                    (reference.mutability.is_some(), self.uncaptured(&mut reference.expr)?);
                quote!(Expr::Borrow { mutable: #mutable, place: &#place })
            }
            Expr::Assign(assignment) => self.assignment(assignment)?,
            Expr::Cast(cast) if inner_literal(&cast.expr).is_some() && !self.is_library => {
                self.constant(expression)
            }
            Expr::Cast(cast) if matches!(*cast.ty, Type::Reference(_)) => {
                let (operand, ty) = (self.expr(&mut cast.expr)?, self.type_fact(expression));
                quote!(Expr::Coerce(&#operand, #ty))
            }
            Expr::Cast(cast) => {
                cast_final_literal(&mut cast.expr, &cast.ty)?;
                let operand = self.expr(&mut cast.expr)?;
                let ty = match scalar_named(&cast.ty.to_token_stream().to_string()) {
                    Some(scalar) if self.is_library => scalar,
                    _ => self.type_of(expression),
                };
                quote!(Expr::Cast(&#operand, #ty))
            }
            Expr::Unary(_) | Expr::Binary(_) | Expr::Index(_) => self.operator(expression, at)?,
            Expr::Call(_) => self.call(expression, at)?,
            Expr::MethodCall(_) => self.method_call(expression, at)?,
            Expr::Closure(closure) => self.closure(closure, true)?,
            Expr::Macro(_) => self.macro_call(expression)?,
            _ => self.control(expression)?,
        })
    }

    /// Wraps the expression in a new slot, and returns the slot's name.
    pub(super) fn wrap(&mut self, expression: &mut Expr) -> syn::Ident {
        let at = expression.span();
        let slot = self.slot(at);
        *expression = Expr::Verbatim(quote_spanned!(at=> #slot.value(#expression)));
        slot
    }

    pub(super) fn type_fact(&mut self, expression: &mut Expr) -> usize {
        let slot = self.wrap(expression);
        self.fact(quote!(#slot.value_ty()))
    }

    fn type_of(&mut self, expression: &mut Expr) -> TokenStream {
        let fact = self.type_fact(expression);
        quote!(TypeOf::Fact(#fact))
    }

    /// If the expression names a local variable, returns the tree for that variable.
    pub(super) fn local(&mut self, expression: &mut Expr) -> Option<TokenStream> {
        let Expr::Path(path @ ExprPath { qself: None, .. }) = expression else { return None };
        if path.path.is_ident("self") {
            path.path = renamed_self(path.span()).into();
        }
        let name = path.path.get_ident()?.clone();
        let Variable { number, hiding_imports } = self.names.variable(&name)?;
        let local = quote!(Expr::Local(#number));
        let Some(imports) = hiding_imports else { return Some(local) };
        let (function, link) = self.imported_function(&name, &imports);
        let constant = self.constant_fact(expression);
        *expression = Expr::Verbatim(quote_spanned!(name.span()=> (*#link.lend(&#expression))));
        Some(quote!(Expr::LocalOrItem { local: &#local, constant: #constant, function: #function }))
    }

    fn path(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        let Expr::Path(path) = expression else { unreachable!("the caller has looked") };
        let name = last_name(&path.path);
        if is_lower_case(&name) {
            let target = self.function_value(expression, None);
            Ok(quote!(Expr::Function(#target)))
        } else if self.is_library {
            Ok(standard(&name, &[]))
        } else {
            Ok(self.generic_constant(expression))
        }
    }

    /// Translates an expression that is iterated over, or that indexes a slice. The ends of a range in such a
    /// position are numbers, so they need no coercion.
    pub(super) fn counted(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        match expression {
            Expr::Range(range) => self.located(range.span(), |this| this.range(range, false)),
            _ => self.expr(expression),
        }
    }

    fn range(&mut self, range: &mut ExprRange, may_have_references: bool) -> Result<TokenStream> {
        let mut ends = range.start.iter().chain(&range.end);
        let is_coerced = may_have_references && ends.all(|end| self.allows_coercion(end));
        let mut fields = Vec::new();
        for (name, end) in [("start", &mut range.start), ("end", &mut range.end)] {
            if let Some(end) = end {
                fields.push((name, if is_coerced { self.coerced(end) } else { self.expr(end) }?));
            }
        }
        let name = match (&range.start, &range.end, range.limits) {
            (Some(_), Some(_), RangeLimits::Closed(_)) => {
                fields.push(("exhausted", boolean(false)));
                "RangeInclusive"
            }
            (Some(_), Some(_), _) => "Range",
            (Some(_), None, _) => "RangeFrom",
            (None, Some(_), RangeLimits::Closed(_)) => "RangeToInclusive",
            (None, Some(_), _) => "RangeTo",
            (None, None, _) => "RangeFull",
        };
        Ok(standard(name, &fields))
    }
}

fn standard(name: &str, fields: &[(&str, TokenStream)]) -> TokenStream {
    let fields = fields.iter().map(|(name, tree)| quote!((#name, #tree)));
    let rest = none();
    quote!(Expr::Make { made: Made::Standard(#name), fields: &[#(#fields),*], rest: #rest })
}
