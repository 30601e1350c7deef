//! Where Rust may dereference a reference to make it fit a type, as from `&&T` to `&T`.
//!
//! Each such place needs the fact of that type, unless syntax shows that it holds no reference. A
//! function's parameters and its result have theirs already.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Block, Expr, Result, Stmt, Type, UnOp};

use super::Translator;
use super::expression::{is_lower_case, last_name};
use super::hint::Hint;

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

impl Translator {
    /// Whether a coercion may change the expression or its parts. A branch that jumps away does not rule that out.
    /// `in_scope` is false under a pattern or a `let` that has not been translated yet, where hints about names may
    /// be wrong.
    fn may_coerce(&self, expression: &Expr, in_scope: bool) -> bool {
        let may_coerce = |expression| self.may_coerce(expression, in_scope);
        match expression {
            Expr::Paren(paren) => may_coerce(&paren.expr),
            Expr::Tuple(syn::ExprTuple { elems, .. }) => elems.iter().any(may_coerce),
            Expr::Array(array) => !array.elems.is_empty() && array.elems.iter().all(may_coerce),
            Expr::Repeat(repeat) => may_coerce(&repeat.expr),
            Expr::Block(syn::ExprBlock { block, .. })
            | Expr::Unsafe(syn::ExprUnsafe { block, .. }) => self.block_may_coerce(block, in_scope),
            Expr::If(branch) => branch.else_branch.as_ref().is_some_and(|(_, otherwise)| {
                let binds = super::control::has_let(&branch.cond);
                self.block_may_coerce(&branch.then_branch, in_scope && !binds)
                    && may_coerce(otherwise)
            }),
            Expr::Match(choice) => {
                !choice.arms.is_empty()
                    && choice.arms.iter().all(|arm| self.may_coerce(&arm.body, false))
            }
            Expr::Call(syn::ExprCall { func, .. }) => match &**func {
                Expr::Path(path) => is_lower_case(&last_name(&path.path)),
                _ => true,
            },
            Expr::Path(path) if last_name(&path.path) == "None" => false,
            Expr::Unary(unary) if !matches!(unary.op, UnOp::Deref(_)) => false,
            Expr::Lit(_)
            | Expr::Binary(_)
            | Expr::Assign(_)
            | Expr::Struct(_)
            | Expr::Range(_)
            | Expr::Closure(_)
            | Expr::While(_)
            | Expr::ForLoop(_) => false,
            Expr::Cast(cast) => !is_plain(&cast.ty),
            _ => !in_scope || self.hint(expression) != Hint::NUMBER,
        }
    }

    fn block_may_coerce(&self, block: &Block, in_scope: bool) -> bool {
        match block.stmts.last() {
            Some(Stmt::Expr(tail, None)) => {
                self.may_coerce(tail, in_scope && block.stmts.len() == 1)
            }
            Some(Stmt::Expr(last, _)) => jumps(last),
            Some(Stmt::Macro(_)) => true,
            _ => false,
        }
    }

    /// Whether the expression's type is worth a fact.
    pub(super) fn may_be_coerced(&self, expression: &Expr) -> bool {
        !self.is_library && !jumps(expression) && self.may_coerce(expression, true)
    }

    /// Translates an expression at a coercion site, such as a field of a struct literal, and coerces its tree to the
    /// type there.
    pub(super) fn coerced(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        // An `if` or a `match` gets its fact from `joined`.
        let needs_fact =
            self.may_be_coerced(expression) && !matches!(expression, Expr::If(_) | Expr::Match(_));
        let tree = self.expr(expression)?;
        Ok(coerce(tree, needs_fact.then(|| self.type_fact(expression))))
    }

    /// An `if` or a `match`, whose branches Rust coerces to one type. `translate` gets its fact.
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

    /// The fact of the type that the expression has before any coercion. A place stays one.
    pub(super) fn own_type(&mut self, expression: &mut Expr) -> usize {
        let slot = self.slot(expression.span());
        *expression = Expr::Verbatim(quote_spanned!(slot.span()=> (*#slot.lend(&(#expression)))));
        self.fact(quote!(#slot.ty()))
    }

    /// Translates the arguments of a call. With `need_types` the callee may be the library's, which has no types to
    /// coerce to, so each argument and each closure's result gets a fact. So does an indexed argument: for a `&mut`
    /// in `x[i]`, rustc calls `index_mut` unless the parameter is a shared reference.
    pub(super) fn arguments<'e>(
        &mut self,
        arguments: impl IntoIterator<Item = &'e mut Expr>,
        need_types: bool,
    ) -> Result<Vec<TokenStream>> {
        let argument = |argument: &mut Expr| match argument {
            Expr::Closure(closure) if need_types => {
                self.located(closure.span(), |this| this.closure(closure, true))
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
            Expr::Unary(unary) => self.may_call_index(&unary.expr),
            Expr::Index(element) => {
                !matches!(self.hint(&element.expr), Hint::Sequence { .. })
                    || self.may_call_index(&element.expr)
            }
            _ => false,
        }
    }
}
