//! What the compiler knows about an arbitrary Rust type: its id and its name.
//!
//! This is the only file of the front end that parses [`std::any::type_name`]. Stable Rust has no other way to ask
//! whether a type parameter without bounds is a reference, an array or a `dyn` object: a trait for that would
//! need specialisation, and a `TypeId` tells only whether two types are equal. The standard library does not
//! promise the form of a name, so the test at the end of this file checks it on each toolchain.

use std::any::TypeId;

use crate::ir::Scalar;

/// A type that rustc inferred.
#[derive(Clone, Copy, Debug)]
pub struct Type {
    /// The type's id, with its lifetimes erased.
    pub id: TypeId,
    pub name: &'static str,
}

impl Type {
    pub fn scalar(self) -> Option<Scalar> {
        scalars().into_iter().find(|known| known.0.id == self.id).map(|known| known.1)
    }

    /// Whether Rust's operators on the type are built in, and not calls.
    pub fn is_primitive(self) -> bool {
        self.scalar().is_some() || matches!(self.name, "u128" | "i128")
    }

    /// The generic arguments of a struct or an enum. Only their names are known, unless they are scalars.
    pub(crate) fn arguments(self) -> Vec<Self> {
        let list = self.name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>'));
        let argument = |name| {
            let scalar = scalars().into_iter().find(|known| known.0.name == name);
            scalar.map_or(self.inner(name), |known| known.0)
        };
        split_outside_brackets(list.unwrap_or_default(), ',').into_iter().map(argument).collect()
    }

    /// A type that is named inside this one. Its id is not known, so only its name may be used.
    fn inner(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    fn pointee(self) -> Option<Self> {
        Some(self.inner(self.name.strip_prefix("&mut ").or(self.name.strip_prefix('&'))?))
    }

    /// How many references the type starts with. For `&&[&u8]` that is two.
    pub(crate) fn depth(self) -> usize {
        self.pointee().map_or(0, |pointee| 1 + pointee.depth())
    }

    /// The type's name, without the references that it starts with.
    pub fn behind_references(self) -> &'static str {
        self.pointee().map_or(self.name, Self::behind_references)
    }

    /// The name of the struct or enum that the type is or refers to, without its modules and arguments.
    pub(crate) fn short_name(self) -> &'static str {
        let last = split_outside_brackets(self.name, ':').pop().unwrap_or_default();
        last.split_once('<').map_or(last, |(name, _)| name)
    }

    /// Whether the type is, or refers to, a `dyn` object.
    pub(crate) fn is_object(self) -> bool {
        self.behind_references().trim_start_matches('(').starts_with("dyn ")
    }

    /// Whether the type is, or refers to, a function pointer.
    pub(crate) fn is_function_pointer(self) -> bool {
        let starts = ["fn(", "for<", "unsafe ", "extern "];
        starts.iter().any(|start| self.behind_references().starts_with(start))
    }

    /// Whether the type is a struct or an enum, whose name starts with a path.
    pub(crate) fn is_nominal(self) -> bool {
        self.name.trim_start_matches(|it: char| it.is_alphanumeric() || it == '_').starts_with("::")
    }

    pub fn is_mutable_reference(self) -> bool {
        self.name.starts_with("&mut ")
    }

    /// The pointee of a reference, the element type of an array or a slice, or the fields of a tuple. Only the
    /// names of these types are known.
    pub(crate) fn parts(self) -> Vec<Self> {
        let inside = |open, close| self.name.strip_prefix(open)?.strip_suffix(close);
        let names = match (inside('(', ')'), inside('[', ']')) {
            (Some(fields), _) => split_outside_brackets(fields, ','),
            (_, Some(array)) => vec![split_outside_brackets(array, ';')[0]],
            _ => return Vec::from_iter(self.pointee()),
        };
        names.into_iter().map(|name| self.inner(name)).collect()
    }

    pub(crate) fn array_len(self) -> Option<usize> {
        self.name.strip_suffix(']')?.rsplit_once("; ")?.1.parse().ok()
    }

    /// Whether `core` knows from the type alone that iterating it gives at most one item. `core` specialises
    /// `flatten` for such types, through a private trait that no other crate can ask about.
    pub(crate) fn is_one_shot(self) -> bool {
        if self.name.starts_with('[') {
            return self.array_len().is_some_and(|len| len < 2);
        }
        let Some(path) = self.behind_references().strip_prefix("core::") else { return false };
        let arguments = self.inner(path).arguments();
        match (path.split("::").next(), self.short_name(), &arguments[..]) {
            (Some("option" | "result"), ..) | (Some("iter"), "Once" | "OnceWith" | "Empty", _) => {
                true
            }
            (Some("array"), "IntoIter", [_, len]) => matches!(len.name, "0" | "1"),
            (Some("iter"), "Cloned" | "Copied" | "Filter" | "FilterMap" | "Map", [inner, ..]) => {
                inner.is_one_shot()
            }
            _ => false,
        }
    }
}

fn scalars() -> [(Type, Scalar); 13] {
    macro_rules! each {
        ($($ty:ident $scalar:ident)*) => {
            [$((Type { id: TypeId::of::<$ty>(), name: stringify!($ty) }, Scalar::$scalar)),*]
        };
    }
    each!(bool Bool i8 I8 i16 I16 i32 I32 i64 I64 isize I64
        u8 U8 u16 U16 u32 U32 u64 U64 usize U64 f32 F32 f64 F64)
}

/// Splits a type's name at each `separator` that no bracket encloses, and leaves out the empty parts.
fn split_outside_brackets(name: &str, separator: char) -> Vec<&str> {
    let (mut depth, mut previous) = (0, ' ');
    let is_separator = |character| {
        let is_arrow = std::mem::replace(&mut previous, character) == '-';
        depth += i32::from("<([".contains(character));
        depth -= i32::from(">)]".contains(character) && !is_arrow);
        character == separator && depth == 0
    };
    name.split(is_separator).map(str::trim).filter(|part| !part.is_empty()).collect()
}

/// Whether the type of this name has a closure in it. The closures in a twin capture other things than those
/// in the original function, so a size that a twin measures for such a type may be wrong.
pub fn has_closure(name: &str) -> bool {
    // The path of a type that is declared inside a closure has `{{closure}}::` in it, which does not count.
    name.split("{{closure}}").skip(1).any(|rest| !rest.starts_with("::"))
}

#[cfg(test)]
mod tests {
    use std::any::{TypeId, type_name};

    use super::Type;

    fn of<T: 'static>() -> Type {
        Type { id: TypeId::of::<T>(), name: type_name::<T>() }
    }

    /// The standard library does not promise the form of a type's name, so this checks what the parsing
    /// assumes.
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
        type Mapped<I> = std::iter::Map<I, fn(u8) -> u8>;
        assert!(of::<&Option<u8>>().is_one_shot() && of::<[u8; 1]>().is_one_shot());
        assert!(of::<Mapped<std::array::IntoIter<(u8, u8), 1>>>().is_one_shot());
        assert!(!of::<Mapped<std::array::IntoIter<Option<u8>, 2>>>().is_one_shot());
        let declaring = || {
            struct Inner;
            type_name::<Inner>()
        };
        assert!(super::has_closure(std::any::type_name_of_val(&Some(declaring))));
        assert!(!super::has_closure(declaring()));
        let name = type_name::<(Option<&dyn Send>, u8)>();
        assert_eq!(sycl_abi::names::without_modules(name), "(Option<&dyn Send>, u8)");
    }
}
