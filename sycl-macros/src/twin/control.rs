//! Blocks, branches, loops and jumps.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Arm, BinOp, Block, Expr, ExprIf, Item, Label, Local, Pat, Result, Stmt};

use super::coercion::{coerce, is_plain};
use super::hint::Hint;
use super::pattern::probe;
use super::{Translator, optional, unit};
use crate::syntax::refuse;
use crate::unroll::{self, Request};

pub fn has_let(condition: &Expr) -> bool {
    match condition {
        Expr::Binary(both) if matches!(both.op, BinOp::And(_)) => {
            has_let(&both.left) || has_let(&both.right)
        }
        _ => matches!(condition, Expr::Let(_)),
    }
}

impl Translator {
    pub(super) fn block(&mut self, block: &mut Block) -> Result<TokenStream> {
        let (mark, outer) = (self.names.mark(), std::mem::take(&mut self.hoisted));
        for statement in &block.stmts {
            if let Stmt::Item(item) = statement {
                self.names.declare_item(item);
            }
        }
        let (mut statements, mut value, count) = (Vec::new(), unit(), block.stmts.len());
        let (mut copy, mut run, mut run_start) = (Vec::new(), self.slots.start_run(), 0);
        for (position, mut statement) in (1..).zip(std::mem::take(&mut block.stmts)) {
            if let Stmt::Macro(call) = &statement {
                let (attrs, mac) = (call.attrs.clone(), call.mac.clone());
                let semicolon = call.semi_token.or((position < count).then(Default::default));
                statement = Stmt::Expr(Expr::Macro(syn::ExprMacro { attrs, mac }), semicolon);
            }
            match &mut statement {
                Stmt::Local(local) => statements.push(self.declare(local)?),
                Stmt::Expr(expression, None) if position == count => {
                    value = self.expr(expression)?
                }
                Stmt::Expr(expression @ (Expr::If(_) | Expr::Match(_)), None) => {
                    statements.push(self.branches(expression, None)?);
                }
                Stmt::Expr(expression, _) => statements.push(self.expr(expression)?),
                Stmt::Item(_) | Stmt::Macro(_) => {}
            }
            copy.push(statement);
            if let Some(slots) = self.slots.end_run(run) {
                copy.insert(run_start, Stmt::Item(Item::Verbatim(slots)));
                (run, run_start) = (self.slots.start_run(), copy.len());
            }
        }
        self.names.restore(mark);
        let hoisted = std::mem::replace(&mut self.hoisted, outer);
        copy.insert(0, Stmt::Item(Item::Verbatim(hoisted)));
        block.stmts = copy;
        Ok(quote!(Expr::Block(&[#(#statements),*], &#value)))
    }

    fn declare(&mut self, local: &mut Local) -> Result<TokenStream> {
        let (mut value, mut otherwise) = (None, None);
        let given = local.init.as_ref().map(|init| &*init.expr);
        let hint = given.map(|it| self.hint(it)).unwrap_or_default();
        let may_hold_closure = given.is_some_and(|it| self.may_hold_closure(it));
        let is_foreign = given.is_some_and(|it| self.is_foreign(it));
        let is_closure = matches!(&local.pat, Pat::Ident(it) if it.by_ref.is_none() && it.subpat.is_none())
            && matches!(given, Some(Expr::Closure(_)));
        if let Some(init) = &mut local.init {
            value = Some(match &local.pat {
                Pat::Type(typed) if !is_plain(&typed.ty) => self.coerced(&mut init.expr)?,
                // Nothing expects a type of this closure's result.
                _ if let Expr::Closure(closure) = &mut *init.expr => {
                    self.located(closure.span(), |this| this.closure(closure, false))?
                }
                _ => self.expr(&mut init.expr)?,
            });
            otherwise =
                init.diverge.as_mut().map(|diverge| self.expr(&mut diverge.1)).transpose()?;
        }
        let first = self.names.all().len();
        let pattern = self.pattern(&mut local.pat, otherwise.is_some())?;
        for known in self.names.since(first) {
            (known.is_deferred, known.is_closure) = (value.is_none(), is_closure);
            (known.may_hold_closure, known.is_foreign) = (may_hold_closure, is_foreign);
        }
        // In `let NAME = .. else`, the name may be a constant or a variant, and then no variable was
        // declared.
        if self.names.all().len() > first {
            self.note(&local.pat, hint);
        }
        if let Some(init) = &mut local.init {
            let ty = if let Pat::Type(typed) = &local.pat { Some(&*typed.ty) } else { None };
            probe(&mut init.expr, ty, &self.take_probes());
        }
        let [value, otherwise] =
            [value, otherwise].map(|tree| optional(tree.map(|tree| quote!(&#tree))));
        Ok(quote!(Expr::Declare(&#pattern, #value, #otherwise)))
    }

    /// Translates the condition of an `if`, a `while` or a guard. The variables that its `let`s bind stay in
    /// scope, and the caller must end that scope.
    fn condition(&mut self, condition: &mut Expr) -> Result<TokenStream> {
        if !has_let(condition) {
            return self.expr(condition);
        }
        let links = match condition {
            Expr::Binary(both) => {
                vec![self.condition(&mut both.left)?, self.condition(&mut both.right)?]
            }
            Expr::Let(test) => {
                let (is_foreign, value) = (self.is_foreign(&test.expr), self.expr(&mut test.expr)?);
                let (first, pattern) = (self.names.all().len(), self.pattern(&mut test.pat, true)?);
                self.note_origin(first, is_foreign);
                probe(&mut test.expr, None, &self.take_probes());
                vec![quote!(Expr::Matches(&#pattern, &#value))]
            }
            _ => unreachable!("`has_let` allows no other"),
        };
        Ok(quote!(Expr::Chain(&[#(#links),*])))
    }

    /// Translates an `if`, and coerces each branch to the type that `fact` gives, if there is one.
    fn if_else(&mut self, branch: &mut ExprIf, fact: Option<usize>) -> Result<TokenStream> {
        let mark = self.names.mark();
        let (condition, then) =
            (self.condition(&mut branch.cond)?, coerce(self.block(&mut branch.then_branch)?, fact));
        self.names.restore(mark);
        let otherwise = match branch.else_branch.as_mut().map(|otherwise| &mut *otherwise.1) {
            Some(Expr::If(next)) => self.if_else(next, fact)?,
            last => coerce(self.or_unit(last)?, fact),
        };
        Ok(quote!(Expr::If(&#condition, &#then, &#otherwise)))
    }

    /// An `if` or a `match`.
    fn branches(&mut self, expression: &mut Expr, fact: Option<usize>) -> Result<TokenStream> {
        let choice = match expression {
            Expr::If(branch) => return self.if_else(branch, fact),
            Expr::Match(choice) => choice,
            _ => unreachable!("the caller has looked"),
        };
        let is_foreign = self.is_foreign(&choice.expr);
        let (value, probes) = (self.expr(&mut choice.expr)?, &mut TokenStream::new());
        let arms = choice.arms.iter_mut().map(|arm| self.arm(arm, is_foreign, probes, fact));
        let arms = arms.collect::<Result<Vec<_>>>()?;
        probe(&mut choice.expr, None, probes);
        Ok(quote!(Expr::Match(&#value, &[#(#arms),*])))
    }

    /// Translates an arm of a `match`, and adds to `probes` the statements that ask rustc about its pattern's
    /// variants.
    fn arm(
        &mut self,
        arm: &mut Arm,
        is_foreign: bool,
        probes: &mut TokenStream,
        fact: Option<usize>,
    ) -> Result<TokenStream> {
        let (mark, first) = (self.names.mark(), self.names.all().len());
        let (patterns, guard) = match &mut arm.pat {
            Pat::Guard(guarded) => (self.alternatives(&mut guarded.pat)?, Some(&mut guarded.guard)),
            pattern => (vec![self.pattern(pattern, true)?], None),
        };
        self.note_origin(first, is_foreign);
        probes.extend(self.take_probes());
        let guard = guard.map(|guard| self.condition(guard)).transpose()?;
        let (guard, expr) = (optional(guard), coerce(self.expr(&mut arm.body)?, fact));
        arm.comma.get_or_insert_default();
        self.names.restore(mark);
        Ok(quote!(Arm { patterns: &[#(#patterns),*], guard: #guard, expr: #expr }))
    }

    fn or_unit(&mut self, expression: Option<&mut Expr>) -> Result<TokenStream> {
        expression.map_or_else(|| Ok(unit()), |expression| self.expr(expression))
    }

    /// Declares a loop or a labelled block as a target for jumps, and calls `translate` with the target's
    /// number to make the tree.
    fn labelled(
        &mut self,
        label: Option<&Label>,
        is_loop: bool,
        translate: impl FnOnce(&mut Self, usize) -> Result<TokenStream>,
    ) -> Result<TokenStream> {
        let mark = self.names.mark();
        let number = self.names.declare_label(label.map(|label| &label.name), is_loop);
        let tree = translate(self, number);
        self.names.restore(mark);
        tree
    }

    pub(super) fn control(&mut self, expression: &mut Expr) -> Result<TokenStream> {
        let can_break = matches!(
            expression,
            Expr::Loop(_) | Expr::Block(syn::ExprBlock { label: Some(_), .. })
        );
        let before = self.coerced_breaks;
        let (unroll, count) = self.unroll_hint(expression)?;
        let tree = self.uncoerced_control(expression, &unroll)?;
        if let Some(count) = count {
            *expression = Expr::Verbatim(quote!({ let _ = #count; #expression }));
        }
        let needs_fact = can_break && self.coerced_breaks > before;
        Ok(coerce(tree, needs_fact.then(|| self.type_fact(expression))))
    }

    /// The tree's `UnrollHint` for a loop. If rustc must evaluate the number of copies, this also returns the
    /// expression that does so, for the copy.
    fn unroll_hint(&mut self, looped: &mut Expr) -> Result<(TokenStream, Option<Expr>)> {
        let given = match unroll::request(looped)? {
            None => quote!(Auto),
            Some(Request::Fully) => quote!(Fully),
            Some(Request::Literal(copies)) => quote!(By(#copies)),
            Some(Request::Constant(copies)) if self.is_library => {
                return refuse(copies, "the library has no constants: use a literal");
            }
            Some(Request::Constant(copies)) => {
                let count = crate::hidden("count");
                let value = quote_spanned!(copies.span()=> {
                    let #count = __sycl::unroll_integer(#copies) as ::core::primitive::i128;
                    ::core::assert!(
                        __sycl::is_unroll_count(#count),
                        "`#[unroll(n)]` takes from 1 to 65536 copies. `#[unroll(1)]` keeps the loop rolled"
                    );
                    #count as ::core::primitive::u32
                });
                // Even `cargo check` evaluates an item, but only a `const` block can use generics and `Self`.
                let mut checked = Expr::Verbatim(
                    match self.surroundings.is_free && !self.is_generic {
                        true => {
                            quote!({ const __SYCL_COPIES: ::core::primitive::u32 = #value; __SYCL_COPIES })
                        }
                        false => quote!(const #value),
                    },
                );
                let fact = self.constant_fact(&mut checked);
                return Ok((quote!(UnrollHint::Constant(#fact)), Some(checked)));
            }
        };
        Ok((quote!(UnrollHint::Given(Unroll::#given)), None))
    }

    fn uncoerced_control(
        &mut self,
        expression: &mut Expr,
        unroll: &TokenStream,
    ) -> Result<TokenStream> {
        match expression {
            Expr::Block(plain) if plain.label.is_none() => self.block(&mut plain.block),
            Expr::Block(block) => self.labelled(block.label.as_ref(), false, |this, number| {
                this.block(&mut block.block).map(|body| quote!(Expr::Labelled(#number, &#body)))
            }),
            Expr::Unsafe(block) => {
                let outer = std::mem::replace(&mut self.is_unsafe, true);
                self.block(&mut block.block).inspect(|_| self.is_unsafe = outer)
            }
            Expr::If(_) | Expr::Match(_) => self.joined(expression, Self::branches),
            Expr::Loop(looped) => self.labelled(looped.label.as_ref(), true, |this, number| {
                this.block(&mut looped.body).map(|body| quote!(Expr::Loop(#number, #unroll, &#body)))
            }),
            Expr::While(looped) => self.labelled(looped.label.as_ref(), true, |this, number| {
                let (condition, body, unit) = (this.condition(&mut looped.cond)?, this.block(&mut looped.body)?, unit());
                Ok(quote!(Expr::Loop(#number, #unroll, &Expr::If(&#condition, &#body, &Expr::Break(#number, &#unit)))))
            }),
            Expr::ForLoop(looped) => {
                let hint = if let Expr::Range(_) = *looped.expr { Hint::NUMBER } else { Hint::Unknown };
                let (is_foreign, over) = (self.is_foreign(&looped.expr), self.counted(&mut looped.expr)?);
                self.labelled(looped.label.as_ref(), true, |this, number| {
                    let (mut bindings, first) = (TokenStream::new(), this.names.all().len());
                    let pattern = this.parameter(&mut looped.pat, hint, &mut bindings)?;
                    this.note_origin(first, is_foreign);
                    let body = this.block(&mut looped.body)?;
                    looped.body.stmts.insert(0, Stmt::Item(Item::Verbatim(bindings)));
                    Ok(quote!(Expr::For(#number, #unroll, &#pattern, &#over, &#body)))
                })
            }
            Expr::Break(jump) => {
                let label = self.names.label(jump.label.as_ref(), jump.break_token.span)?;
                self.coerced_breaks += usize::from(jump.expr.as_ref().is_some_and(|it| self.allows_coercion(it)));
                self.or_unit(jump.expr.as_deref_mut()).map(|value| quote!(Expr::Break(#label, &#value)))
            }
            Expr::Continue(jump) => {
                let label = self.names.label(jump.label.as_ref(), jump.continue_token.span)?;
                Ok(quote!(Expr::Continue(#label)))
            }
            Expr::Return(syn::ExprReturn { expr: Some(value), .. }) if self.closure.is_some() => {
                let fact = self.closure_result(value);
                let value = coerce(self.expr(value)?, fact);
                Ok(quote!(Expr::Return(&#value)))
            }
            Expr::Return(jump) => self.or_unit(jump.expr.as_deref_mut()).map(|value| quote!(Expr::Return(&#value))),
            Expr::Try(tried) => {
                let (value, at, operand) = (self.expr(&mut tried.expr)?, tried.question_token.span(), &tried.expr);
                let (slot, it) = (self.slot(at), crate::hidden("tried"));
                *tried.expr = Expr::Verbatim(quote_spanned!(at=> (match __sycl::tried(#slot, #operand) {
                    __sycl::Branch::Operand(#it) => #it,
                    __sycl::Branch::Returned(#it) => return #it,
                })));
                let from = self.optional_fact(quote!((&#slot).__callee()));
                Ok(quote!(Expr::Try(&#value, #from)))
            }
            Expr::Async(_) | Expr::Await(_) => refuse(expression, "kernel code cannot be `async`"),
            Expr::RawAddr(_) => {
                refuse(expression, "a kernel has no raw pointers: use a reference or an index")
            }
            other => refuse(other, "a kernel cannot contain this kind of expression"),
        }
    }
}
