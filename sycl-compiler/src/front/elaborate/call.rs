//! Calls, all of which are inlined.

use std::any::TypeId;
use std::collections::HashMap;
use std::rc::Rc;

use super::copies::Site;
use super::place::Outline;
use super::value::{Head, Place, Val};
use super::{Elaborator, Frame, Outcome, Stop};
use crate::front::syntax::{
    Body, CallForm, Callee, Closure, Expr, Fact, Function, Hiding, LocalId, Pattern, Receiver,
    Target, Twin, Type, without_modules,
};
use crate::ir::{Scalar, Source};

/// Generic recursion makes a new instance each time, so a cycle is not always seen.
const MAX_DEPTH: usize = 256;

/// The limit with closures and the library's functions, of which some lie between any two calls.
const MAX_FRAMES: usize = 32 * MAX_DEPTH;

/// The module of the functions that have no receiver.
const FREE: &str = "Free";

/// What differs between inlining a function and a closure.
struct Inlined {
    function: Rc<Function>,
    instance: Option<TypeId>,
    parameters: &'static [Pattern],
    expr: &'static Expr,
    line: u32,
    captures: HashMap<LocalId, Place>,
    result: Option<Type>,
}

/// How a method takes its receiver.
pub(super) enum Passing {
    /// As a value of this type.
    As(Type),
    Object {
        interface: Type,
        is_mutable: bool,
    },
    /// The call is refused, or has a constant value.
    Unused,
}

impl Elaborator {
    pub(super) fn instance(&mut self, twin: Twin) -> Outcome<Rc<Function>> {
        if let Some(function) = self.instances.get(&twin.id) {
            return Ok(function.clone());
        }
        let function = Rc::new((twin.run)(&mut self.registry).or_else(|why| self.refuse(why))?);
        self.instances.insert(twin.id, function.clone());
        Ok(function)
    }

    fn inline(&mut self, inlined: Inlined, arguments: Vec<Val>) -> Outcome {
        let Inlined { function, instance, parameters, expr, line, captures, result } = inlined;
        // The first function is the kernel, which nothing calls.
        let functions = || self.frames.iter().filter(|frame| frame.instance.is_some()).count();
        if self.frames.len() == MAX_FRAMES || instance.is_some() && functions() > MAX_DEPTH {
            return self
                .refuse(format!("calls nest over {MAX_DEPTH} deep: turn recursion into a loop"));
        }
        let (source, overflow_checks) = match function.facts.is_empty() {
            true => (self.source(), self.frames.last().is_some_and(|frame| frame.overflow_checks)),
            false => (Source { line, ..function.body.source }, function.body.overflow_checks),
        };
        self.labelled(|this, returns| {
            let (locals, scopes) = (captures, HashMap::new());
            this.frames.push(Frame {
                function,
                instance,
                locals,
                scopes,
                returns,
                source,
                overflow_checks,
                result,
                calling: None,
            });
            this.note_source();
            let bind = |(pattern, argument): (_, Val)| {
                this.note_copy(Site::of(pattern), &argument);
                this.match_pattern(pattern, argument.into(), None)
            };
            let bound = parameters.iter().zip(arguments).try_for_each(bind);
            let value = bound.and_then(|()| this.eval_result(expr));
            if !matches!(value, Err(Stop::Refused(_))) {
                this.frames.pop();
                this.note_source();
            }
            value
        })
    }

    pub(super) fn call_twin(&mut self, twin: Twin, arguments: Vec<Val>) -> Outcome {
        let function = self.instance(twin)?;
        let body = function.body;
        self.note_call(twin);
        if let Some(first) = self.frames.iter().position(|frame| frame.instance == Some(twin.id)) {
            let cycle = self.frames[first..].iter().filter(|frame| frame.instance.is_some());
            let step =
                |frame: &Frame| format!("`{}` ({}) -> ", frame.function.body.name, frame.source);
            return self.refuse(format!(
                "a kernel cannot recurse, but {}`{}` is a cycle. Use a loop, with an array for a stack",
                String::from_iter(cycle.map(step)),
                body.name
            ));
        }
        let coerce = |(argument, fact)| match fact {
            &Fact::Type(ty) => self.coerce_to(argument, ty),
            _ => Ok(argument),
        };
        let arguments =
            arguments.into_iter().zip(&function.facts).map(coerce).collect::<Outcome<_>>()?;
        let (instance, captures) = (Some(twin.id), HashMap::new());
        let (parameters, expr, line) = (body.parameters, &body.expr, body.source.line);
        self.inline(
            Inlined { function, instance, parameters, expr, line, captures, result: None },
            arguments,
        )
    }

    fn call_body(
        &mut self,
        body: &'static Body,
        arguments: Vec<Val>,
        result: Option<Type>,
    ) -> Outcome {
        let (function, captures) = (Rc::new(Function { body, facts: Vec::new() }), HashMap::new());
        let (parameters, expr, line) = (body.parameters, &body.expr, body.source.line);
        self.inline(
            Inlined { function, instance: None, parameters, expr, line, captures, result },
            arguments,
        )
    }

    fn find(&self, kind: &str, name: &str, arity: usize) -> Option<&'static Body> {
        let modules = self.library.iter().copied().flatten().filter(|module| module.kind == kind);
        let mut functions = modules.flat_map(|module| module.functions);
        functions.find(|function| function.name == name && function.parameters.len() == arity)
    }

    /// The library's modules with the inherent methods of what `place` holds.
    fn kinds_of(&mut self, place: &Place) -> [&'static str; 2] {
        match self.outline(place) {
            Outline::Scalar(Scalar::Bool) => ["bool", ""],
            Outline::Scalar(scalar) => [if scalar.is_float() { "Float" } else { "Integer" }, ""],
            Outline::Atomic(_) => ["Atomic", ""],
            Outline::Sequence => ["Slice", ""],
            Outline::Declared(nominal) if nominal.is_half() => ["Half", "Float"],
            Outline::Declared(nominal) if nominal.declaration.is_standard => {
                [nominal.declaration.name, ""]
            }
            _ => ["", ""],
        }
    }

    /// The library's method for what `receiver` holds, and the module that has it.
    fn find_method(
        &mut self,
        name: &str,
        receiver: &Place,
        arity: usize,
    ) -> Outcome<Option<(&'static str, &'static Body)>> {
        let receiver = self.behind_references(receiver.clone())?;
        // An element of `[]` has no shape, so its `len` must not be taken for an iterator's.
        let last = if matches!(self.outline(&receiver), Outline::Unset) { "" } else { "Iterator" };
        let mut kinds = self.kinds_of(&receiver).into_iter().chain(["Any", last]);
        let found = kinds.find_map(|kind| Some((kind, self.find(kind, name, arity)?)));
        Ok(found.filter(|(_, body)| body.receiver != Receiver::None))
    }

    /// A free function of the library, or one of the primitives that it is built on.
    pub(super) fn call_library(&mut self, name: &'static str, arguments: Vec<Val>) -> Outcome {
        match self.find(FREE, name, arguments.len()) {
            Some(body) => self.call_body(body, arguments, None),
            None => self.primitive(name, arguments),
        }
    }

    /// A method that the library calls, where no type of rustc's says how to pass the receiver.
    pub(super) fn call_method(
        &mut self,
        name: &'static str,
        receiver: Place,
        rest: Vec<Val>,
    ) -> Outcome {
        let Some((kind, body)) = self.find_method(name, &receiver, 1 + rest.len())? else {
            return self.unsuited_place(&receiver, &format!("call `{name}` on"));
        };
        let receiver = match body.receiver {
            Receiver::Value if matches!(kind, "Any" | "Iterator") => self.read(&receiver)?,
            Receiver::Value => self.with_depth(receiver, 0, false)?,
            borrowed => self.with_depth(receiver, 1, borrowed == Receiver::Mutable)?,
        };
        self.call_found(kind, body, [vec![receiver], rest].concat(), None)
    }

    /// A 16-bit float has the methods of an `f32`, with the result rounded.
    fn call_found(
        &mut self,
        kind: &str,
        body: &'static Body,
        mut arguments: Vec<Val>,
        result: Option<Type>,
    ) -> Outcome {
        let half = arguments[0].as_half().map(|half| half.0).filter(|_| kind == "Float");
        for argument in &mut arguments {
            if half.is_some() && argument.as_half().is_some() {
                *argument = self.call_library("widen", vec![argument.clone()])?;
            }
        }
        match self.call_body(body, arguments, result)? {
            Val::Record(Head::Tuple, parts) if half.is_some() => {
                let parts = parts.into_iter().map(|part| self.narrow(part, half));
                Ok(Val::Record(Head::Tuple, parts.collect::<Outcome<_>>()?))
            }
            value => self.narrow(value, half),
        }
    }

    pub(super) fn passing(&mut self, method: &Callee) -> Outcome<Passing> {
        Ok(match *method {
            Callee::Device(twin) => Passing::As(self.instance(twin)?.type_fact(0)),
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
            let arguments = self.eval_all(arguments)?;
            return self.invoke(target, &caller, arguments);
        };
        let Some(callee) = caller.callee(target) else {
            let (receiver, rest) = (self.place(receiver, false)?, self.eval_all(rest)?);
            return self.call_method(target.name, receiver, rest);
        };
        // Rust borrows or dereferences the receiver before it evaluates the other arguments.
        let wanted = match self.passing(callee)? {
            Passing::As(wanted) => wanted,
            Passing::Object { interface, is_mutable } => {
                let receiver = self.place(receiver, is_mutable)?;
                let (object, rest) = (self.behind_references(receiver)?, self.eval_all(rest)?);
                return self.call_virtual(interface, target.name, &object, &rest);
            }
            Passing::Unused => return self.invoke(target, &caller, Vec::new()),
        };
        let receiver = self.place(receiver, wanted.is_mutable_reference())?;
        let receiver = self.with_depth(receiver, wanted.depth(), wanted.is_mutable_reference())?;
        self.expect_no_deref(&receiver, wanted)?;
        let is_named = is_named.is_none_or(|fact| caller.holds(fact));
        self.expect_not_hidden(target.name, wanted, is_named, &receiver, 1 + rest.len())?;
        if is_named && is_in_scope.is_some_and(|fact| !caller.holds(fact)) {
            self.expect_no_trait(target.name, callee, wanted)?;
        }
        let arguments = [vec![receiver], self.eval_all(rest)?].concat();
        self.invoke(target, &caller, arguments)
    }

    /// Refuses the library's sibling for a method of a trait that is not in scope.
    fn expect_no_trait(&self, name: &str, callee: &Callee, this: Type) -> Outcome<()> {
        let is_half = matches!(this.name, "half::binary16::f16" | "half::bfloat::bf16");
        let is_of_trait = match callee {
            Callee::Operator { .. } => true,
            // These two are inherent on 16-bit floats, and all others on the wider ones.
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

    /// Refuses a call for which rustc chose a method without a sibling.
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
        let receiver = self.behind_references(receiver.clone().into())?;
        let is_yours = matches!(self.outline(&receiver), Outline::Declared(it) if it.id.is_some());
        // Where the library has a method it has a sibling, so rustc's choice between the two stands.
        if self.kinds_of(&receiver).iter().any(|kind| self.find(kind, name, arity).is_some()) {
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

    fn invoke(&mut self, target: Target, caller: &Function, mut arguments: Vec<Val>) -> Outcome {
        let name = target.name;
        self.frame().calling = target.callee;
        match caller.callee(target) {
            None => self.call_library(name, arguments),
            Some(Callee::Device(twin)) => self.call_twin(*twin, arguments),
            Some(Callee::Virtual { .. }) => unreachable!("only a method call is virtual"),
            Some(&Callee::Library { name, result }) => match self.find(FREE, name, arguments.len())
            {
                Some(body) => self.call_body(body, arguments, Some(result)),
                None => self.primitive(name, arguments),
            },
            Some(&Callee::Operator { method, this, other }) => {
                match self.registry.operators.get(&(method, this.id, other.id)) {
                    Some(&twin) => self.call_twin(twin, arguments),
                    None => {
                        let first = arguments.remove(0);
                        self.call_method(method, first.into(), arguments)
                    }
                }
            }
            Some(Callee::Constant(constant)) => self.constant(constant),
            Some(Callee::Refused(why)) => self.refuse(why),
            Some(&Callee::Convert { from, to }) => self.convert(from, to, arguments),
            Some(&Callee::Standard { result, .. }) => {
                if let (false, Some(first)) = (target.form == CallForm::Free, arguments.first())
                    && let Some((kind, body)) =
                        self.find_method(name, &first.clone().into(), arguments.len())?
                {
                    return self.call_found(kind, body, arguments, Some(result));
                }
                match self.find(FREE, name, arguments.len()) {
                    Some(body) => self.call_body(body, arguments, Some(result)),
                    None if let Some(first) = arguments.first()
                        && let first = self.behind_references(first.clone().into())?
                        && matches!(self.outline(&first), Outline::Unset) =>
                    {
                        self.unsuited_place(&first, "call a method on")
                    }
                    None => {
                        self.refuse(format!("`{name}` is not available in a kernel for this type"))
                    }
                }
            }
        }
    }

    fn convert(&mut self, from: Type, to: Type, mut arguments: Vec<Val>) -> Outcome {
        if let Some(&twin) = self.registry.operators.get(&("from", to.id, from.id)) {
            return self.call_twin(twin, arguments);
        }
        let value = arguments.remove(0);
        let is_number = matches!(value, Val::Scalar(_)) || value.as_half().is_some();
        match self.zero_of(to) {
            _ if from.id == to.id => Ok(value),
            Some(like) if is_number => self.call_library("convert", vec![value, like]),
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
        let code = match self.head(&place) {
            Some(Head::Closure(code)) => code,
            Some(Head::Function(target, caller)) => return self.invoke(target, &caller, arguments),
            Some(Head::Constructor(nominal, variant)) => {
                return Ok(self.made(nominal, variant, arguments));
            }
            _ => return self.unsuited_place(&place, "call"),
        };
        let (function, captures) = (code.function.clone(), self.captured(&code, &place)?);
        let Closure { parameters, ref expr, line, .. } = *code.closure;
        self.inline(
            Inlined { function, instance: None, parameters, expr, line, captures, result: None },
            arguments,
        )
    }
}
