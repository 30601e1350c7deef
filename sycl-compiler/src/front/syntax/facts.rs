//! What rustc found out about one instance of a function.

use std::any::TypeId;
use std::collections::HashMap;

use super::{
    Body, Constant, Declaration, EncodedBody, Foreign, Nominal, Target, Type, Unroll, UnrollHint,
    VariantPath, standard,
};

/// One instance of a function: its syntax, and the facts for one choice of its generic arguments.
pub struct Function {
    pub body: &'static Body,
    /// What rustc inferred. The list starts with the type of each parameter, and then the result's type.
    pub facts: Vec<Fact>,
}

impl Function {
    pub(crate) fn type_fact(&self, fact: usize) -> Type {
        match self.facts[fact] {
            Fact::Type(ty) => ty,
            _ => unreachable!("the macro numbers facts as it uses them"),
        }
    }

    pub(crate) fn foreign(&self) -> Option<&Foreign> {
        if let Fact::Foreign(foreign) = self.facts.last()? { Some(foreign) } else { None }
    }

    pub(crate) fn holds(&self, fact: usize) -> bool {
        matches!(self.facts[fact], Fact::Holds(true))
    }

    pub(crate) fn unroll(&self, hint: UnrollHint) -> Unroll {
        match hint {
            UnrollHint::Given(unroll) => unroll,
            UnrollHint::Constant(fact) => match self.facts[fact] {
                Fact::Constant(Constant::Scalar(_, copies), _) => Unroll::By(copies as u32),
                _ => unreachable!("the macro numbers facts as it uses them"),
            },
        }
    }

    /// The value that a path in a pattern names, if that is a constant. A variant without fields does not
    /// count.
    pub(crate) fn constant_at(&self, path: &VariantPath) -> Option<&Constant> {
        match &self.facts[path.fact?] {
            Fact::Constant(Constant::Made(_, _, fields), _) if fields.is_empty() => None,
            Fact::Constant(constant, _) => Some(constant),
            _ => None,
        }
    }

    /// What rustc resolved a call to. It is `None` in a library function, whose calls are resolved by name.
    pub(crate) fn callee(&self, target: Target) -> Option<&Callee> {
        match &self.facts[target.callee?] {
            Fact::Callee(callee) => Some(callee),
            _ => unreachable!("the macro numbers facts as it uses them"),
        }
    }
}

/// One instance of a `#[device]` function. `run` returns its tree and its facts, or why it is refused.
#[derive(Clone, Copy)]
pub struct Twin {
    pub id: TypeId,
    pub run: fn(&mut Registry) -> Result<Function, String>,
}

/// One thing that rustc inferred, and that syntax does not show.
pub enum Fact {
    Type(Type),
    /// The variants that a path may name. There are none if it names a function.
    Variants(Nominal, Vec<usize>),
    /// A constant's value, and the name of its type.
    Constant(Constant, &'static str),
    /// Says that a name means a variable, where it could also have meant a constant or another item.
    Variable,
    /// Whether a bound could be proved.
    Holds(bool),
    Callee(Callee),
    /// The types of an operator's operands, and whether the code knows both to be primitive numbers. If so,
    /// `+=` is built in and is not a method call, which changes the order of evaluation.
    Operands(TypeId, TypeId, bool),
    /// The function's bodies in other languages. If it has any, this is its last fact.
    Foreign(Box<Foreign>),
}

/// The function that rustc resolved a call to.
pub enum Callee {
    /// A `#[device]` function.
    Device(Twin),
    /// A standard function, which the library has under the call's name. `this` is the type of a method's
    /// `self`, the type that an associated function belongs to, or `()`.
    Standard { this: Type, result: Type },
    /// A method of a `dyn` object. The `interface` stands for the trait and its arguments.
    Virtual { interface: Type, is_mutable: bool },
    /// A free function of the library, under whatever name it was imported.
    Library { name: &'static str, result: Type },
    /// An operator's method, called by its name. A missing operand is `()`.
    Operator { method: &'static str, this: Type, other: Type },
    /// `From` or `Into`.
    Convert { from: Type, to: Type },
    /// A call that the host has evaluated already, such as `size_of` or `Default::default`.
    Constant(Constant),
    /// A call that a kernel cannot make, with the message that says why.
    Refused(String),
}

/// What the twins of one kernel have found out about types. Generic code often cannot prove that a type has
/// an impl. So any twin that can prove it records the impl here, for the elaborator to look up.
#[derive(Default)]
pub struct Registry {
    /// For each type, a function that turns one of its values into a [`Constant`]. Only `sycl-kernel` knows
    /// that function's type.
    pub captures: HashMap<TypeId, Box<dyn std::any::Any>>,
    /// The twins of `#[device]` impls of standard traits, by the method's name and the types of its two
    /// operands. A missing operand is `()`.
    pub operators: HashMap<(&'static str, TypeId, TypeId), Twin>,
    /// The methods that rustc prefers to a trait's method of the same name, and that a kernel cannot call
    /// because they have no sibling. The key is the type's name and the method's name.
    pub hidden_methods: HashMap<(&'static str, &'static str), Hiding>,
    /// The values of `default()` that the library may ask for, by their types.
    pub defaults: HashMap<TypeId, Constant>,
    /// The other iterator traits of each type that has a `#[device]` impl of `Iterator`.
    pub iterators: HashMap<TypeId, IteratorImpl>,
    /// How many references have been followed in the [`Sketch`](super::Sketch) that is being made. The depth
    /// is limited, since a type may refer to itself.
    pub sketch_depth: usize,
    /// The total size of the large values that the twins have reported so far, for sizing the host's stacks.
    pub copied_bytes: usize,
}

/// The size from which a value is counted towards the stack that a kernel needs on the host. Smaller ones add
/// too little to matter.
pub(crate) const LARGE_VALUE_BYTES: usize = 256;

impl Registry {
    /// Notes that an expression of a function has a value of this size.
    pub fn note_copy(&mut self, bytes: usize) {
        if bytes >= LARGE_VALUE_BYTES {
            self.copied_bytes = self.copied_bytes.saturating_add(bytes);
        }
    }
}

/// The kind of method that rustc prefers to a `#[device]` trait's method of the same name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hiding {
    /// An inherent method, which only code that knows the type by name can see.
    Inherent,
    /// A method of a standard trait, where a blanket impl has that trait as a bound. Generic code with the
    /// same bound prefers this method.
    StandardTrait,
}

/// The other traits and methods of a user's iterator that `core` may use, besides `next`.
#[derive(Clone, Copy)]
pub struct IteratorImpl {
    pub has_size_hint: bool,
    /// Whether the type is a `FusedIterator`, or `None` if that may depend on its arguments.
    pub is_fused: Option<bool>,
    /// Whether `&Self` is `IntoIterator`.
    pub is_iterable_when_shared: bool,
}

/// The functions that kernels can call beside the user's own, as `sycl-kernel` defines them.
pub struct Library {
    /// The modules of each source file.
    pub modules: &'static [&'static [Module]],
    /// The id of `half::f16`. This crate does not depend on `half`, so it is given the ids of both 16-bit
    /// floats.
    pub f16: TypeId,
    pub bf16: TypeId,
}

/// Some of the library's functions, all for one kind of receiver.
pub struct Module {
    /// The name of a standard type, such as `Option`, or of a family of types, such as `Integer`.
    pub kind: &'static str,
    pub functions: &'static [LibraryFunction],
}

/// A function of the library, with what it takes to find it before its tree is decoded.
pub struct LibraryFunction {
    pub name: &'static str,
    pub arity: usize,
    pub tree: EncodedBody,
}

impl Library {
    /// The function for this `kind` of receiver that has this name and this number of parameters.
    pub fn find(&self, kind: &str, name: &str, arity: usize) -> Option<&'static Body> {
        let modules = self.modules.iter().copied().flatten().filter(|module| module.kind == kind);
        let mut functions = modules.flat_map(|module| module.functions);
        functions.find(|it| it.name == name && it.arity == arity).map(|it| it.tree.body())
    }

    /// The compiler's declaration of `ty`, if that is `f16` or `bf16`.
    pub(crate) fn half_declaration(&self, ty: Type) -> Option<&'static Declaration> {
        let halves = [(self.f16, &standard::F16), (self.bf16, &standard::BF16)];
        halves.into_iter().find_map(|(id, declaration)| (id == ty.id).then_some(declaration))
    }
}
