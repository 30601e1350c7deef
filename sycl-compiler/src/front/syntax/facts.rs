//! What rustc found out about one instance of a function.

use std::any::TypeId;
use std::collections::HashMap;
pub use sycl_abi::names::without_modules;

use super::{Body, Constant, Nominal, Target, VariantPath};
use crate::ir::Scalar;

pub struct Function {
    pub body: &'static Body,
    /// The first are the types of the parameters and of the result.
    pub facts: Vec<Fact>,
}

impl Function {
    pub(crate) fn type_fact(&self, fact: usize) -> Type {
        match self.facts[fact] {
            Fact::Type(ty) => ty,
            _ => unreachable!("the macro numbers facts as it uses them"),
        }
    }

    pub(crate) fn holds(&self, fact: usize) -> bool {
        matches!(self.facts[fact], Fact::Holds(true))
    }

    /// The value of a pattern's path, if that is a constant which is not just a variant.
    pub(crate) fn constant_at(&self, path: &VariantPath) -> Option<&Constant> {
        match &self.facts[path.fact?] {
            Fact::Constant(Constant::Made(_, _, fields), _) if fields.is_empty() => None,
            Fact::Constant(constant, _) => Some(constant),
            _ => None,
        }
    }

    /// `None` in the library, whose calls go by name.
    pub(crate) fn callee(&self, target: Target) -> Option<&Callee> {
        match &self.facts[target.callee?] {
            Fact::Callee(callee) => Some(callee),
            _ => unreachable!("the macro numbers facts as it uses them"),
        }
    }
}

/// One instance of a `#[device]` function. Running it gives the function, or why there is none.
#[derive(Clone, Copy)]
pub struct Twin {
    pub id: TypeId,
    pub run: fn(&mut Registry) -> Result<Function, String>,
}

pub enum Fact {
    Type(Type),
    /// The variants that a path may name. There are none if it names a function.
    Variants(Nominal, Vec<usize>),
    /// With the name of its type.
    Constant(Constant, &'static str),
    /// A name that might have been a constant's is a variable's.
    Variable,
    /// Whether a bound could be proved.
    Holds(bool),
    Callee(Callee),
    /// With whether the operator is on Rust's own numbers, in code that knows that.
    Operands(TypeId, TypeId, bool),
}

pub enum Callee {
    Device(Twin),
    /// The library has it. `this` is the type of a method's `self`.
    Standard {
        this: Type,
        result: Type,
    },
    /// A method of a `dyn` object. The `interface` stands for the trait and its arguments.
    Virtual {
        interface: Type,
        is_mutable: bool,
    },
    /// A free function of the library, under whatever name it was imported.
    Library {
        name: &'static str,
        result: Type,
    },
    /// An operator's method, called by its name. A missing operand is `()`.
    Operator {
        method: &'static str,
        this: Type,
        other: Type,
    },
    /// `From` or `Into`.
    Convert {
        from: Type,
        to: Type,
    },
    Constant(Constant),
    Refused(String),
}

/// What is known of any type, with no bound.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// With lifetimes erased.
    pub id: TypeId,
    pub name: &'static str,
}

impl Type {
    pub fn scalar(self) -> Option<Scalar> {
        macro_rules! among {
            ($($ty:ident $scalar:ident)*) => { [$((TypeId::of::<$ty>(), Scalar::$scalar)),*] };
        }
        let scalars = among!(bool Bool i8 I8 i16 I16 i32 I32 i64 I64 isize I64
            u8 U8 u16 U16 u32 U32 u64 U64 usize U64 f32 F32 f64 F64);
        scalars.into_iter().find(|known| known.0 == self.id).map(|known| known.1)
    }

    /// How many references lead to what is not one.
    pub(crate) fn depth(self) -> usize {
        let references = self.name.split('&').skip(1);
        match self.name.starts_with('&') {
            true => 1 + references.take_while(|rest| matches!(*rest, "" | "mut ")).count(),
            false => 0,
        }
    }

    /// The name of the struct or enum that it is or refers to.
    pub(crate) fn short_name(self) -> &'static str {
        let (mut depth, mut start, mut end) = (0, 0, self.name.len());
        // A type that is declared in a generic function has that function's arguments in its path.
        for (position, character) in self.name.char_indices() {
            match (character, depth) {
                ('<', 0) => (depth, end) = (1, position),
                ('<', _) => depth += 1,
                ('>', _) if !self.name[..position].ends_with('-') => depth -= 1,
                (':', 0) => (start, end) = (position + 1, self.name.len()),
                _ => {}
            }
        }
        &self.name[start..end]
    }

    pub fn behind_references(self) -> &'static str {
        let mut name = self.name;
        while let Some(rest) = name.strip_prefix("&mut ").or(name.strip_prefix('&')) {
            name = rest;
        }
        name
    }

    /// Whether it is, or refers to, a `dyn` object.
    pub(crate) fn is_object(self) -> bool {
        self.behind_references().trim_start_matches('(').starts_with("dyn ")
    }

    /// The same, for a function pointer.
    pub(crate) fn is_function_pointer(self) -> bool {
        let starts = ["fn(", "for<", "unsafe ", "extern "];
        starts.iter().any(|start| self.behind_references().starts_with(start))
    }

    pub fn is_mutable_reference(self) -> bool {
        self.name.starts_with("&mut ")
    }

    /// The type of what it refers to, of its elements, or of each field if it is a tuple. Only the
    /// names of these are known.
    pub(crate) fn parts(self) -> Vec<Self> {
        let part = |name: &'static str| Self { name: name.trim(), ..self };
        if let Some(pointee) = self.name.strip_prefix("&mut ").or(self.name.strip_prefix('&')) {
            return vec![part(pointee)];
        }
        let Some(inside) = self.name.strip_prefix(['(', '[']) else { return Vec::new() };
        let (mut parts, mut depth, mut start) = (Vec::new(), 0, 0);
        for (position, character) in inside.char_indices() {
            match (character, depth) {
                (',' | ';' | ')' | ']', 0) => {
                    parts.extend((start < position).then(|| part(&inside[start..position])));
                    start = if character == ',' { position + 1 } else { inside.len() };
                }
                ('(' | '[' | '<', _) => depth += 1,
                (')' | ']' | '>', _) if !inside[..position].ends_with('-') => depth -= 1,
                _ => {}
            }
        }
        parts
    }

    pub(crate) fn array_len(self) -> Option<usize> {
        self.name.strip_suffix(']')?.rsplit_once("; ")?.1.parse().ok()
    }
}

/// Whether the type of this name has a closure in it. A twin's closures capture other things than its
/// function's, so the host must not measure such a type for a device.
pub fn has_closure(name: &str) -> bool {
    // A closure is also in the path of what it declares.
    name.split("{{closure}}").skip(1).any(|rest| !rest.starts_with("::"))
}

/// What generic code cannot prove about a type, but some other part of the kernel could.
#[derive(Default)]
pub struct Registry {
    /// What reads a value of each type. Only whoever made one can open it.
    pub captures: HashMap<TypeId, Box<dyn std::any::Any>>,
    /// By the trait's method, and the types of the operands. A missing operand is `()`.
    pub operators: HashMap<(&'static str, TypeId, TypeId), Twin>,
    /// The methods without siblings that rustc prefers to a trait's, by the name of their type and their own.
    pub hidden_methods: HashMap<(&'static str, &'static str), Hiding>,
    /// What else is true of each type that has a marked `Iterator`.
    pub iterators: HashMap<TypeId, IteratorImpl>,
    /// How many references the sketch in hand is behind. A type may refer to itself.
    pub sketch_depth: usize,
    /// What the large values take whose types the twins have given so far.
    pub copied_bytes: usize,
}

/// Smaller values add too little to a stack to be counted one by one.
pub(crate) const LARGE_VALUE_BYTES: usize = 256;

impl Registry {
    /// Notes that an expression of a function has a value of this size.
    pub fn note_copy(&mut self, bytes: usize) {
        if bytes >= LARGE_VALUE_BYTES {
            self.copied_bytes = self.copied_bytes.saturating_add(bytes);
        }
    }
}

/// What kind of method hides a trait's.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Hiding {
    /// Only code that knows the type by name sees it.
    Inherent,
    /// A bound of a blanket impl has it, and generic code with that bound prefers it.
    StandardTrait,
}

/// What `core` may use of a user's iterator, beside its `next`.
#[derive(Clone, Copy)]
pub struct IteratorImpl {
    pub has_size_hint: bool,
    pub is_fused: bool,
    /// Whether `&Self` is `IntoIterator`.
    pub is_iterable_when_shared: bool,
}

/// The library's methods for one kind of value.
pub struct Module {
    pub kind: &'static str,
    pub functions: &'static [Body],
}

#[cfg(test)]
mod tests {
    use std::any::{TypeId, type_name};

    use super::Type;

    fn of<T: 'static>() -> Type {
        Type { id: TypeId::of::<T>(), name: type_name::<T>() }
    }

    /// The standard library does not promise this form.
    #[test]
    fn names_tell_of_references_and_lengths() {
        assert_eq!(of::<Option<&u8>>().depth(), 0);
        assert_eq!(of::<&[&u8]>().depth(), 1);
        assert_eq!(of::<&mut &&mut (u8, &u8)>().depth(), 3);
        assert!(of::<&mut u8>().is_mutable_reference() && !of::<&&mut u8>().is_mutable_reference());
        assert_eq!(of::<[[u8; 2]; 30]>().array_len(), Some(30));
        assert_eq!(of::<&mut Option<fn() -> Vec<u8>>>().short_name(), "Option");
        assert_eq!(of::<([u8; 2],)>().array_len(), None);
        let parts = |ty: Type| Vec::from_iter(ty.parts().iter().map(|part| part.name));
        assert_eq!(
            parts(of::<(&u8, fn(u8, u8) -> u8, [(); 2])>()),
            ["&u8", "fn(u8, u8) -> u8", "[(); 2]"]
        );
        assert_eq!(parts(of::<[(&u8,); 2]>()), ["(&u8,)"]);
        assert_eq!(parts(of::<&mut [u8]>()), ["[u8]"]);
        assert!(of::<&&mut (dyn Send + Sync)>().is_object() && !of::<&[&dyn Send]>().is_object());
        assert!(
            of::<&fn(&u8)>().is_function_pointer() && of::<unsafe fn()>().is_function_pointer()
        );
        assert!(!of::<Option<fn()>>().is_function_pointer());
        let declaring = || {
            struct Inner;
            type_name::<Inner>()
        };
        assert!(super::has_closure(std::any::type_name_of_val(&Some(declaring))));
        assert!(!super::has_closure(declaring()));
        let name = type_name::<(Option<&dyn Send>, u8)>();
        assert_eq!(super::without_modules(name), "(Option<&dyn Send>, u8)");
    }
}
