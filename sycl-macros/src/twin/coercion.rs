//! Where Rust may dereference a reference to make it fit a type, as from `&&T` to `&T`.
//!
//! Each such coercion site needs a fact for the expected type, unless syntax shows that the type holds no
//! reference. A function's parameters and its result always have facts for their types.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Lit, Result, Stmt, Type, UnOp};

use super::Translator;
use super::expression::{is_lower_case, last_name};
use super::hint::Hint;
use crate::library_names::is_commonly_standard;

/// Whether the type is spelled as numbers alone, perhaps in arrays and tuples, so that no coercion can apply to it.
pub fn is_plain(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => is_plain(&group.elem),
        Type::Array(array) => is_plain(&array.elem),
        Type::Tuple(tuple) => tuple.elems.iter().all(is_plain),
        _ => Hint::of_type(ty) == Hint::NUMBER,
    }
}

/// The tree, coerced to the type of the fact if there is one.
pub fn coerce(tree: TokenStream, fact: Option<usize>) -> TokenStream {
    fact.map_or(tree.clone(), |fact| quote!(Expr::Coerce(&#tree, #fact)))
}

/// Whether the expression may be built from parts that rustc coerces one by one, as it does the fields of `(&a,
/// &b)`.
pub fn has_parts(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(syn::ExprParen { expr, .. })
        | Expr::Reference(syn::ExprReference { expr, .. }) => has_parts(expr),
        Expr::Path(_) | Expr::Field(_) | Expr::Index(_) | Expr::Unary(_) => false,
        _ => !matches!(expression, Expr::Call(_) | Expr::MethodCall(_)),
    }
}

pub fn jumps(expression: &Expr) -> bool {
    matches!(expression, Expr::Return(_) | Expr::Break(_) | Expr::Continue(_))
}

/// What syntax tells about coercing an expression. For branches that share a type, as in an `if`, the answer
/// is the maximum of the branches' answers.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Coercion {
    /// The expression needs no coercion itself, but another branch may. This holds for a string literal, and
    /// for anything that may diverge.
    Elsewhere,
    Possible,
    /// The expression's type has no reference that a coercion could reach.
    Impossible,
}

impl Translator {
    /// Whether a coercion may change the expression, or a part of it such as a tuple's field. `in_scope` is
    /// false once a pattern or a statement inside the expression may have shadowed a variable. What is known
    /// about variables' types is then ignored.
    fn coercion(&self, expression: &Expr, in_scope: bool) -> Coercion {
        use Coercion::{Elsewhere, Impossible, Possible};
        let of = |expression| self.coercion(expression, in_scope);
        let possible_if = |is_possible| if is_possible { Possible } else { Impossible };
        match expression {
            Expr::Paren(paren) => of(&paren.expr),
            Expr::Tuple(tuple) => tuple
                .elems
                .iter()
                .map(of)
                .filter(|it| *it != Impossible)
                .max()
                .unwrap_or(Impossible),
            Expr::Array(array) => array.elems.iter().map(of).max().unwrap_or(Elsewhere),
            Expr::Repeat(repeat) => of(&repeat.expr),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.block_coercion(block, in_scope),
            Expr::If(branch) => branch.else_branch.as_ref().map_or(Impossible, |(_, otherwise)| {
                let binds = super::control::has_let(&branch.cond);
                self.block_coercion(&branch.then_branch, in_scope && !binds).max(of(otherwise))
            }),
            Expr::Match(choice) => {
                let arms = choice.arms.iter().map(|arm| self.coercion(&arm.body, false));
                arms.max().unwrap_or(Elsewhere)
            }
            Expr::Call(syn::ExprCall { func, .. }) => match &**func {
                Expr::Path(path) => possible_if(is_lower_case(&last_name(&path.path))),
                _ => Possible,
            },
            _ if jumps(expression) => Elsewhere,
            Expr::Lit(literal) if matches!(literal.lit, Lit::Str(_) | Lit::ByteStr(_)) => Elsewhere,
            Expr::Path(path) if last_name(&path.path) == "None" => Impossible,
            // The elaborator refuses an operator that returns a reference.
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => Impossible,
            Expr::Lit(_)
            | Expr::Binary(_)
            | Expr::Assign(_)
            | Expr::Struct(_)
            | Expr::Range(_)
            | Expr::Closure(_)
            | Expr::While(_)
            | Expr::ForLoop(_) => Impossible,
            Expr::Cast(cast) => possible_if(!is_plain(&cast.ty)),
            _ => possible_if(!in_scope || self.hint(expression) != Hint::NUMBER),
        }
    }

    fn block_coercion(&self, block: &Block, in_scope: bool) -> Coercion {
        match block.stmts.last() {
            Some(Stmt::Expr(tail, None)) => self.coercion(tail, in_scope && block.stmts.len() == 1),
            Some(Stmt::Macro(call)) if call.semi_token.is_none() => Coercion::Possible,
            _ => Coercion::Elsewhere,
        }
    }

    /// Whether rustc may coerce the expression, in which case the tree needs a fact for its type.
    pub(super) fn may_be_coerced(&self, expression: &Expr) -> bool {
        !self.is_library && self.coercion(expression, true) == Coercion::Possible
    }

    /// Whether the expression, or another that shares its type, may be coerced.
    pub(super) fn allows_coercion(&self, expression: &Expr) -> bool {
        !self.is_library && self.coercion(expression, true) != Coercion::Impossible
    }

    /// An array expression, whose elements Rust coerces to one type.
    pub(super) fn array(&mut self, expression: &mut Expr, at: Span) -> Result<TokenStream> {
        let needs_fact = self.may_be_coerced(expression);
        let Expr::Array(array) = expression else { unreachable!("the caller has looked") };
        let elements = self.all(&mut array.elems)?;
        let fact = needs_fact.then(|| {
            // The slot goes in the other branch of an `if`, and not around the array. Where a slice is
            // expected, rustc passes the element type down into a branch, but not into the argument of a
            // slot's method.
            let slot = self.slot(at);
            *expression =
                Expr::Verbatim(quote_spanned!(at=> (if true { #expression } else { #slot.get() })));
            self.fact(quote!(#slot.ty()))
        });
        Ok(coerce(quote!(Expr::Array(&[#(#elements),*])), fact))
    }

    /// Translates an expression at a coercion site, such as a struct's field. If rustc may coerce the
    /// expression, the tree coerces it to the same type.
    pub(super) fn coerced(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        let asks_for_itself = matches!(expression, Expr::If(_) | Expr::Match(_) | Expr::Array(_));
        let needs_fact = !asks_for_itself && self.may_be_coerced(expression);
        let tree = self.expr(expression)?;
        Ok(coerce(tree, needs_fact.then(|| self.type_fact(expression))))
    }

    /// Translates an `if` or a `match`, whose branches Rust coerces to one type. `translate` makes the tree,
    /// and is given the fact of that type if a coercion is possible.
    pub(super) fn joined(
        &mut self,
        expression: &mut Expr,
        translate: impl FnOnce(&mut Self, &mut Expr, Option<usize>) -> Result<TokenStream>,
    ) -> Result<TokenStream> {
        if !self.may_be_coerced(expression) {
            return translate(self, expression, None);
        }
        let slot = self.slot(expression.span());
        let fact = self.fact(quote!(#slot.ty()));
        let tree = translate(self, expression, Some(fact))?;
        *expression = Expr::Verbatim(quote_spanned!(slot.span()=> #slot.value(#expression)));
        Ok(tree)
    }

    /// The fact of the type that the expression has before any coercion. If the expression is a place, it is
    /// still a place in the copy.
    pub(super) fn own_type(&mut self, expression: &mut Expr) -> usize {
        let slot = self.slot(expression.span());
        *expression = Expr::Verbatim(quote_spanned!(slot.span()=> (*#slot.lend(&(#expression)))));
        self.fact(quote!(#slot.ty()))
    }

    /// Translates the arguments of the function or method `name`. With `need_types`, each argument that rustc
    /// may coerce gets a fact for its type, because the callee may be the library's, whose trees hold no
    /// types. An argument that may go through a user's `Index` gets that fact too: to pass on a `&mut`
    /// element, Rust calls `index_mut`, unless the parameter is a shared reference.
    pub(super) fn arguments<'e>(
        &mut self,
        name: &str,
        arguments: impl IntoIterator<Item = &'e mut Expr>,
        need_types: bool,
    ) -> Result<Vec<TokenStream>> {
        // If the callee is the user's, its bounds may decide the type to which a closure's result is coerced.
        let needs_result = need_types || !is_commonly_standard(name);
        let argument = |argument: &mut Expr| match argument {
            Expr::Closure(closure) => {
                self.located(closure.span(), |this| this.closure(closure, needs_result))
            }
            _ if need_types || self.may_call_index(argument) => self.coerced(argument),
            _ => self.expr(argument),
        };
        arguments.into_iter().map(argument).collect()
    }

    pub(super) fn may_call_index(&self, place: &Expr) -> bool {
        match place {
            Expr::Paren(paren) => self.may_call_index(&paren.expr),
            Expr::Field(field) => self.may_call_index(&field.base),
            Expr::Tuple(tuple) => tuple.elems.iter().any(|it| self.may_call_index(it)),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => {
                matches!(block.stmts.last(), Some(Stmt::Expr(tail, None)) if self.may_call_index(tail))
            }
            Expr::Unary(unary) => self.may_call_index(&unary.expr),
            Expr::Index(element) => {
                !matches!(self.hint(&element.expr), Hint::Sequence { .. })
                    || self.may_call_index(&element.expr)
            }
            _ => false,
        }
    }
}
