//! Calls, which are inlined unless `outline.rs` keeps the function.

use std::rc::Rc;

use super::control::BODY;
use super::copies::Site;
use super::place::{Shared, TypeKind};
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Frame, Outcome, Stop};
use crate::front::syntax::{
    Body, CallForm, Callee, Closure, Expr, Fact, Function, Hiding, Pattern, Receiver, Target, Twin,
    Type, standard, without_modules,
};
use crate::ir::{Scalar, Source};

/// How deep the user's calls may nest. Recursion through a generic function can make a new instance at each
/// level. No instance then repeats, and only this limit ends the recursion.
const MAX_DEPTH: usize = 256;

/// The limit on all frames. Several frames of closures and library functions may lie between two of the user's
/// calls.
const MAX_FRAMES: usize = 32 * MAX_DEPTH;

/// The kind of the library's functions that have no receiver.
const FREE: &str = "Free";

/// How a method takes its receiver.
pub(super) enum Passing {
    /// As a value of this type, which may be a reference.
    As(Type),
    /// As the `dyn` object of a virtual call.
    Object { interface: Type, is_mutable: bool },
    /// Not at all, because the call is refused or its value is a constant.
    Unused,
}

impl Elaborator {
    /// Runs a twin, or returns what it gave before: the function's tree and its facts.
    pub(super) fn instantiate(&mut self, twin: Twin) -> Outcome<Rc<Function>> {
        if let Some(function) = self.instances.get(&twin.id) {
            return Ok(function.clone());
        }
        let function = Rc::new((twin.run)(&mut self.registry).or_else(|why| self.refuse(why))?);
        self.instances.insert(twin.id, function.clone());
        Ok(function)
    }

    /// The frame for a call of a function, or of a closure in it, that starts on this `line`. The library's
    /// functions take their source position and their overflow checks from their caller.
    fn new_frame(&self, function: Rc<Function>, line: u32) -> Frame {
        let (source, overflow_checks) = match function.facts.is_empty() {
            true => (self.source(), self.has_overflow_checks()),
            false => (Source { line, ..function.body.source }, function.body.overflow_checks),
        };
        let (instance, locals, scopes, result, calling) = Default::default();
        Frame { function, instance, locals, scopes, source, overflow_checks, result, calling }
    }

    /// Binds the `arguments` to the `parameters` in a new frame, and elaborates the `body` there.
    fn inline(
        &mut self,
        mut frame: Frame,
        parameters: &'static [Pattern],
        body: &'static Expr,
        arguments: Vec<Val>,
    ) -> Outcome {
        // The kernel's own function has a frame too, so `MAX_DEPTH` nested calls make `MAX_DEPTH + 1` frames.
        let functions = || self.frames.iter().filter(|frame| frame.instance.is_some()).count();
        if self.frames.len() == MAX_FRAMES || frame.instance.is_some() && functions() > MAX_DEPTH {
            return self
                .refuse(format!("calls nest over {MAX_DEPTH} deep: turn recursion into a loop"));
        }
        self.labelled(|this, scope| {
            frame.scopes.insert(BODY, scope);
            this.frames.push(frame);
            this.note_source();
            let bind = |(pattern, argument): (_, Val)| {
                this.note_copy(Site::of(pattern), &argument);
                this.match_pattern(pattern, argument.into(), None)
            };
            let bound = parameters.iter().zip(arguments).try_for_each(bind);
            let value = bound.and_then(|()| this.eval_result(body));
            if !matches!(value, Err(Stop::Refused(_))) {
                this.frames.pop();
                this.note_source();
            }
            value
        })
    }

    /// The user's functions that are being inlined, from the frame `first` on, as the start of a chain in a message.
    pub(super) fn call_chain(&self, first: usize) -> String {
        let callers = self.frames[first..].iter().filter(|frame| frame.instance.is_some());
        callers.map(|it| format!("`{}` ({}) -> ", it.function.body.name, it.source)).collect()
    }

    /// Calls one of the user's functions, after coercing each argument to its parameter's type.
    pub(super) fn call_twin(&mut self, twin: Twin, arguments: Vec<Val>) -> Outcome {
        let function = self.instantiate(twin)?;
        let (body, instance) = (function.body, Some(twin.id));
        self.note_call(twin);
        if let Some(first) = self.frames.iter().position(|frame| frame.instance == instance) {
            return self.refuse(format!(
                "a kernel cannot recurse, but {}`{}` is a cycle. Use a loop, with an array for a stack",
                self.call_chain(first),
                body.name
            ));
        }
        let coerce = |(argument, fact)| match fact {
            &Fact::Type(ty) => self.coerce_to(argument, ty),
            _ => Ok(argument),
        };
        let arguments: Vec<_> =
            arguments.into_iter().zip(&function.facts).map(coerce).collect::<Outcome<_>>()?;
        match function.foreign() {
            Some(foreign) => self.call_any_body(twin, foreign.codes, &arguments),
            None => self.enter(twin, arguments),
        }
    }

    pub(super) fn inline_twin(&mut self, twin: Twin, arguments: Vec<Val>) -> Outcome {
        let function = self.instantiate(twin)?;
        let body = function.body;
        let frame = Frame { instance: Some(twin.id), ..self.new_frame(function, body.source.line) };
        self.inline(frame, body.parameters, &body.expr, arguments)
    }

    /// Inlines one of the library's functions. `result` is the type that the user's code expects of the call,
    /// or `None` if the call is not the user's.
    pub(super) fn call_body(
        &mut self,
        body: &'static Body,
        arguments: Vec<Val>,
        result: Option<Type>,
    ) -> Outcome {
        let is_users = self.frames.last().is_some_and(|it| !it.is_library());
        self.builder.kernel.may_rely_on_any_check |= is_users && body.name.contains("_unchecked");
        let function = Rc::new(Function { body, facts: Vec::new() });
        let frame = Frame { result, ..self.new_frame(function, body.source.line) };
        self.inline(frame, body.parameters, &body.expr, arguments)
    }

    /// The kinds of library module, such as `"Integer"`, that have the inherent methods of the type in
    /// `place`. They are in the order in which they are searched.
    fn kinds_of(&mut self, place: &Place) -> Vec<&'static str> {
        match self.type_kind(place) {
            TypeKind::Scalar(Scalar::Bool) => vec!["bool"],
            TypeKind::Scalar(scalar) => {
                vec![if scalar.is_float() { "Float" } else { "Integer" }, "Number"]
            }
            TypeKind::Atomic(_) => vec!["Atomic"],
            TypeKind::Sequence => vec!["Slice"],
            TypeKind::Declared(nominal) if nominal.is_half() => vec!["Half", "Float", "Number"],
            TypeKind::Declared(nominal) if nominal.is_wide() => vec!["Wide", "Integer", "Number"],
            TypeKind::Declared(it) if it.declaration.is_standard => vec![it.declaration.name],
            _ => Vec::new(),
        }
    }

    /// The library's method of this name for what `receiver` holds, and the kind under which it was found.
    fn find_method(
        &mut self,
        name: &str,
        receiver: &Place,
        arity: usize,
    ) -> Outcome<Option<(&'static str, &'static Body)>> {
        let receiver = self.behind_references(receiver.clone())?;
        // An element of an empty array has no known type, so its `len` must not be taken for `Iterator`'s.
        let last = (!matches!(self.type_kind(&receiver), TypeKind::Unset)).then_some("Iterator");
        let mut kinds = self.kinds_of(&receiver).into_iter().chain(["Any"]).chain(last);
        let found = kinds.find_map(|kind| Some((kind, self.library.find(kind, name, arity)?)));
        Ok(found.filter(|(_, body)| body.receiver != Receiver::None))
    }

    /// Inlines a free function of the library. Rustc checks the names in the library's own calls, and a test in
    /// `sycl-kernel/src/library/mod.rs` checks the names that the elaborator passes here.
    pub(super) fn call_library(&mut self, name: &str, arguments: Vec<Val>) -> Outcome {
        let body = self.library.find(FREE, name, arguments.len());
        self.call_body(body.expect("the library has this function"), arguments, None)
    }

    /// Calls a library method by name. Rustc has not typed this call, so the receiver is borrowed or
    /// dereferenced to suit the method's own `self`.
    pub(super) fn call_method(&mut self, name: &str, receiver: Place, rest: Vec<Val>) -> Outcome {
        let Some((kind, body)) = self.find_method(name, &receiver, 1 + rest.len())? else {
            return self.unsupported_place(&receiver, &format!("call `{name}` on"));
        };
        let receiver = match body.receiver {
            Receiver::Value if matches!(kind, "Any" | "Iterator") => self.read(&receiver)?,
            Receiver::Value => self.with_depth(receiver, 0, Shared)?,
            borrowed => self.with_depth(receiver, 1, (borrowed == Receiver::Mutable).into())?,
        };
        self.call_found(kind, body, [vec![receiver], rest].concat(), None)
    }

    /// Inlines a method that `find_method` found. A 16-bit float uses the methods of `f32`, so its arguments
    /// are widened and the result is rounded.
    fn call_found(
        &mut self,
        kind: &str,
        body: &'static Body,
        mut arguments: Vec<Val>,
        result: Option<Type>,
    ) -> Outcome {
        if kind != "Float" || !arguments[0].is_half() {
            return self.call_body(body, arguments, result);
        }
        let like = arguments[0].clone();
        for argument in arguments.iter_mut().filter(|argument| argument.is_half()) {
            *argument = self.call_library("widen", vec![argument.clone()])?;
        }
        self.call_body(body, arguments, result).and_then(|value| self.narrowed(value, &like))
    }

    /// The result of an `f32` method, with each `f32` in it rounded to the type of the 16-bit float `like`.
    fn narrowed(&mut self, value: Val, like: &Val) -> Outcome {
        match value {
            Val::Record(RecordKind::Tuple, parts) => {
                let parts = parts.into_iter().map(|part| self.narrowed(part, like));
                Ok(Val::Record(RecordKind::Tuple, parts.collect::<Outcome<_>>()?))
            }
            Val::Scalar(wide) if self.builder.scalar_of(wide) == Scalar::F32 => {
                self.call_library("narrow", vec![value, like.clone()])
            }
            _ => Ok(value),
        }
    }

    pub(super) fn passing(&mut self, method: &Callee) -> Outcome<Passing> {
        Ok(match *method {
            Callee::Device(twin) => Passing::As(self.instantiate(twin)?.type_fact(0)),
            Callee::Virtual { interface, is_mutable } => Passing::Object { interface, is_mutable },
            Callee::Standard { this, .. }
            | Callee::Operator { this, .. }
            | Callee::Convert { from: this, .. } => Passing::As(this),
            _ => Passing::Unused,
        })
    }

    pub(super) fn call(&mut self, target: Target, arguments: &'static [Expr]) -> Outcome {
        let caller = self.frame().function.clone();
        let (CallForm::Method { is_named, is_in_scope }, [receiver, rest @ ..]) =
            (target.form, arguments)
        else {
            let mut arguments = self.eval_all(arguments)?;
            if let Some((callee, first)) = caller.callee(target).zip(arguments.first_mut()) {
                *first = self.coerce_receiver(callee, first.clone())?;
            }
            return self.invoke(target, &caller, arguments);
        };
        let Some(callee) = caller.callee(target) else {
            let (receiver, rest) = (self.place(receiver, Shared)?, self.eval_all(rest)?);
            return self.call_method(target.name, receiver, rest);
        };
        // Rust borrows or dereferences the receiver before it evaluates the other arguments.
        let wanted = match self.passing(callee)? {
            Passing::As(wanted) => wanted,
            Passing::Object { interface, is_mutable } => {
                let receiver = self.place(receiver, is_mutable.into())?;
                let (object, rest) = (self.behind_references(receiver)?, self.eval_all(rest)?);
                return self.call_virtual(interface, target.name, &object, &rest);
            }
            Passing::Unused => return self.invoke(target, &caller, Vec::new()),
        };
        let mutability = wanted.is_mutable_reference().into();
        let receiver = self.place(receiver, mutability)?;
        let receiver = self.with_depth(receiver, wanted.depth(), mutability)?;
        self.expect_no_deref(&receiver, wanted)?;
        let is_named = is_named.is_none_or(|fact| caller.holds(fact));
        self.expect_not_hidden(target.name, wanted, is_named, &receiver, 1 + rest.len())?;
        if is_named && is_in_scope.is_some_and(|fact| !caller.holds(fact)) {
            self.expect_no_trait(target.name, callee, wanted)?;
        }
        let arguments = [vec![receiver], self.eval_all(rest)?].concat();
        self.invoke(target, &caller, arguments)
    }

    /// Refuses a call whose sibling stands for a method of a standard trait. This is called only when that
    /// trait is not in scope, so on the host the call means some other method.
    fn expect_no_trait(&self, name: &str, callee: &Callee, this: Type) -> Outcome<()> {
        let is_half = self.library.half_declaration(this).is_some();
        let is_of_trait = match callee {
            Callee::Operator { .. } => true,
            // `to_f32` and `to_f64` are inherent only on 16-bit floats. The other methods are inherent only on
            // `f32` and `f64`.
            Callee::Standard { .. } if matches!(name, "to_f32" | "to_f64") => !is_half,
            Callee::Standard { .. } => is_half,
            _ => false,
        };
        if !is_of_trait {
            return Ok(());
        }
        self.refuse(format!(
            "a kernel cannot tell this `{name}` on `{}` from the method of a standard trait that is \
             not in scope: rename it, or call it by its path, as `Owner::{name}(..)`",
            without_modules(this.name)
        ))
    }

    /// Refuses a call whose sibling belongs to a trait, if rustc resolves the real call to another method of
    /// that name which has no sibling. The device would otherwise run different code from the host.
    fn expect_not_hidden(
        &mut self,
        name: &'static str,
        this: Type,
        is_named: bool,
        receiver: &Val,
        arity: usize,
    ) -> Outcome<()> {
        let ty = this.behind_references();
        match self.registry.hidden_methods.get(&(ty, name)) {
            Some(Hiding::Inherent) if is_named => {}
            Some(Hiding::StandardTrait) => {}
            _ => return Ok(()),
        }
        let receiver = self.referent(receiver)?;
        let is_yours = self.nominal(&receiver).is_some_and(|it| it.id.is_some());
        // A method that the library has also has a sibling, so rustc has already chosen correctly between
        // that method and the trait's.
        if self
            .kinds_of(&receiver)
            .iter()
            .any(|kind| self.library.find(kind, name, arity).is_some())
        {
            return Ok(());
        }
        let ty = without_modules(ty);
        self.refuse(match is_yours && is_named {
            true => format!(
                "a kernel cannot call `{name}` here, because `{ty}` has a method of that name in an impl \
                 without `#[device]`: mark that impl, or call the trait's method as `Trait::{name}(..)`"
            ),
            false => format!(
                "`{name}` on `{ty}` is a standard method that kernels lack, and it hides your trait's: \
                 rename the `#[device]` method, or call it as `Trait::{name}(..)`"
            ),
        })
    }

    /// Calls what `target` means according to the facts of its `caller`, with arguments that have been
    /// evaluated.
    pub(super) fn invoke(
        &mut self,
        target: Target,
        caller: &Function,
        mut arguments: Vec<Val>,
    ) -> Outcome {
        let name = target.name;
        self.frame().calling = target.callee;
        match caller.callee(target) {
            None => unreachable!("the library's calls by path are primitives"),
            Some(Callee::Device(twin)) => self.call_twin(*twin, arguments),
            Some(Callee::Virtual { .. }) => unreachable!("only a method call is virtual"),
            Some(&Callee::Library { name, result }) => self.call_free(name, arguments, result),
            Some(&Callee::Operator { method, this, other }) => {
                match self.registry.operators.get(&(method, this.id, other.id)) {
                    Some(&twin) => self.call_twin(twin, arguments),
                    None => self.call_method(method, arguments.remove(0).into(), arguments),
                }
            }
            Some(Callee::Constant(constant)) => self.constant(constant),
            Some(Callee::Refused(why)) => self.refuse(why),
            Some(&Callee::Convert { from, to }) => self.convert(from, to, arguments),
            Some(&Callee::Standard { this, result }) => {
                if let Some(body) = self.exact_function(this, name, arguments.len()) {
                    return self.call_body(body, arguments, Some(result));
                }
                if let (false, Some(first)) = (target.form == CallForm::Free, arguments.first())
                    && let Some((kind, body)) =
                        self.find_method(name, &first.clone().into(), arguments.len())?
                {
                    return self.call_found(kind, body, arguments, Some(result));
                }
                self.call_free(name, arguments, result)
            }
        }
    }

    /// The library's function that only the type `this` tells apart from others of its name: an associated
    /// function, or `Iterator`'s namesake of a method that any type may have with `&self`, such as `cmp`.
    fn exact_function(&self, this: Type, name: &str, arity: usize) -> Option<&'static Body> {
        let find = |kind, receiver| {
            self.library.find(kind, name, arity).filter(|body| body.receiver == receiver)
        };
        let is_by_value = this.name != "()" && (this.depth() == 0 || this.is_mutable_reference());
        match standard::of(this).and_then(|owner| find(owner.name, Receiver::None)) {
            None if is_by_value => {
                find("Any", Receiver::Shared).and_then(|_| find("Iterator", Receiver::Value))
            }
            found => found,
        }
    }

    /// Inlines the free function of the library that the user's code calls, expecting the type `result`.
    fn call_free(&mut self, name: &str, arguments: Vec<Val>, result: Type) -> Outcome {
        if let Some(body) = self.library.find(FREE, name, arguments.len()) {
            return self.call_body(body, arguments, Some(result));
        }
        match arguments.first().map(|first| self.referent(first)).transpose()? {
            // Most functions of `libm` are methods of floats.
            Some(first)
                if let Some(("Float", body)) =
                    self.find_method(name, &first, arguments.len())? =>
            {
                self.call_body(body, arguments, Some(result))
            }
            // An element of an empty array has no known type, so no method is found. No run can reach the
            // call.
            Some(first) if matches!(self.type_kind(&first), TypeKind::Unset) => self.unreachable(),
            _ => self.refuse(format!("`{name}` is not available in a kernel for this type")),
        }
    }

    /// `From::from` or `Into::into`: the user's impl, the identity, or a conversion between numbers.
    fn convert(&mut self, from: Type, to: Type, mut arguments: Vec<Val>) -> Outcome {
        if let Some(&twin) = self.registry.operators.get(&("from", to.id, from.id)) {
            return self.call_twin(twin, arguments);
        }
        let value = arguments.remove(0);
        let is_number = from.is_primitive() || from.name == "char" || value.is_half();
        match self.zero_of(to) {
            _ if from.id == to.id => Ok(value),
            Some(like) if is_number => self.call_library("convert", vec![value, like]),
            None if is_number && let Some(body) = self.exact_function(to, "from", 1) => {
                self.call_body(body, vec![value], Some(to))
            }
            _ => self.refuse(format!(
                "converting `{}` to `{}` in a kernel needs `#[device]` on the `impl From`. If that is \
                 the standard library's, write the new value out",
                from.name, to.name
            )),
        }
    }

    /// Calls the closure or function in `place`.
    pub(super) fn apply(&mut self, place: Place, arguments: Vec<Val>) -> Outcome {
        let place = self.behind_references(place)?;
        let code = match self.record_kind(&place) {
            Some(RecordKind::Closure(code)) => code,
            Some(RecordKind::Function(target, caller)) => {
                return self.invoke(target, &caller, arguments);
            }
            Some(RecordKind::Constructor(nominal, variant)) => {
                return Ok(self.construct(nominal, variant, arguments));
            }
            _ => return self.unsupported_place(&place, "call"),
        };
        let Closure { parameters, ref expr, line, .. } = *code.closure;
        let locals = self.captured(&code, &place)?;
        let frame = Frame { locals, ..self.new_frame(code.function.clone(), line) };
        self.inline(frame, parameters, expr, arguments)
    }
}
