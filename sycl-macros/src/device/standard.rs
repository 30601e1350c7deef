//! The standard traits, which can have no siblings.
//!
//! `#[device]` generates different code for an impl of a standard trait than for an impl of a `#[device]`
//! trait, and must choose before rustc has resolved the trait's name. So a trait counts as standard if it has
//! both the name and the items of a standard trait. `#[device]` refuses the declaration of a trait that looks
//! like that, and an operator's twin checks that the trait really is `core`'s.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{
    GenericArgument, Ident, ImplItem, ItemImpl, ItemTrait, PathArguments, Signature, TraitItem,
    Type,
};

use super::inherent::Method;
use crate::library_names::ITERATOR_METHODS;

/// What `#[device]` does with an impl.
pub enum Treatment {
    /// The impl gets a twin, which the compiler looks up by the operands' types.
    Operator(Operator),
    /// The impl needs no twin: kernels never call it, or the host calls it for them, as for `Default`.
    NoTwin,
    /// Kernels cannot use the impl. The text says what to write instead.
    Refused(&'static str),
}

pub struct Operator {
    pub method: String,
    /// Whether the operator is arithmetic or bitwise, such as `+` or `!`. If a generic function has such a
    /// trait as a bound, its caller registers the impl.
    pub is_symbol: bool,
    has_other: bool,
}

/// The methods with a receiver that kernels have on a type with this standard trait.
pub fn methods_of(name: &str) -> Vec<Method> {
    Method::all(&match name {
        "Add" | "Sub" | "Mul" | "Div" | "Rem" | "Neg" | "Clone" => name.to_lowercase(),
        "PartialOrd" => "partial_cmp".into(),
        "Ord" => "cmp min max clamp".into(),
        "Iterator" => ITERATOR_METHODS.into(),
        _ => String::new(),
    })
}

pub fn operator_of(name: &Ident) -> Option<Operator> {
    const BINARY: [&str; 10] =
        ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];
    let name = name.to_string();
    let (method, is_symbol, has_other) = match &*name {
        _ if BINARY.contains(&name.trim_end_matches("Assign")) => {
            (name.replace("Assign", "_assign").to_lowercase(), true, true)
        }
        "Neg" | "Not" => (name.to_lowercase(), true, false),
        "PartialEq" => ("eq".into(), false, true),
        "PartialOrd" => ("partial_cmp".into(), false, true),
        "Index" | "From" => (name.to_lowercase(), false, true),
        "IndexMut" => ("index_mut".into(), false, true),
        "Ord" => ("cmp".into(), false, false),
        "Clone" => ("clone".into(), false, false),
        "Iterator" => ("next".into(), false, false),
        "Sum" | "Product" => (name.to_lowercase(), false, true),
        _ => return None,
    };
    Some(Operator { method, is_symbol, has_other })
}

impl Operator {
    /// The second operand's type: the trait's argument, which defaults to the `first` operand's type, or `()` if
    /// there is none.
    pub fn other(&self, arguments: &PathArguments, first: &Type) -> TokenStream {
        match arguments {
            _ if !self.has_other => quote!(()),
            PathArguments::AngleBracketed(list)
                if let Some(GenericArgument::Type(other)) = list.args.first() =>
            {
                quote!(#other)
            }
            _ => quote!(#first),
        }
    }

    /// The items that every impl has, in the form of [`outline`].
    fn required(&self) -> String {
        let method = &self.method;
        match &**method {
            "from" => "from(_)".into(),
            "sum" | "product" => format!("{method}<>(_)"),
            "clone" => "clone(self)".into(),
            "cmp" => "cmp(self,_)".into(),
            "next" => "Item next(self)".into(),
            "neg" | "not" => format!("Output {method}(self)"),
            _ if method == "index" || self.is_symbol && !method.ends_with("_assign") => {
                format!("Output {method}(self,_)")
            }
            _ => format!("{method}(self,_)"),
        }
    }
}

/// The treatment of the standard trait of this name, and the items that every impl of it has.
fn standard_trait(name: &Ident) -> Option<(Treatment, String)> {
    use Treatment::{NoTwin, Refused};
    if let Some(operator) = operator_of(name) {
        let required = operator.required();
        return Some((Treatment::Operator(operator), required));
    }
    let unfollowed = Refused("a kernel cannot follow this trait: name the field, or add a method");
    let no_destructor = Refused(
        "a kernel runs no destructor: release nothing there, or call a method in its place",
    );
    let only_iterator = Refused("a kernel has only `Iterator` for your types: add a method");
    let (treatment, required) = match &*name.to_string() {
        "Copy" | "Eq" | "Pod" | "Zeroable" | "Send" | "Sync" | "ExactSizeIterator"
        | "FusedIterator" => (NoTwin, ""),
        "Default" => (NoTwin, "default()"),
        "Debug" | "Display" => (NoTwin, "fmt(self,_)"),
        "Hash" => (NoTwin, "hash<>(self,_)"),
        "Drop" => (no_destructor, "drop(self)"),
        "Deref" => (unfollowed, "Target deref(self)"),
        "DerefMut" => (unfollowed, "deref_mut(self)"),
        "AsRef" => (unfollowed, "as_ref(self)"),
        "AsMut" => (unfollowed, "as_mut(self)"),
        "Into" => (Refused("implement `From`, which gives `Into` too"), "into(self)"),
        "IntoIterator" => (only_iterator, "Item IntoIter into_iter(self)"),
        "DoubleEndedIterator" => (only_iterator, "next_back(self)"),
        _ => return None,
    };
    Some((treatment, required.into()))
}

/// A function's name, whether it has type parameters, and its inputs: `hash<>(self,_)`.
fn outline(signature: &Signature) -> String {
    let generics = if signature.generics.type_params().next().is_some() { "<>" } else { "" };
    let spell = |input| if matches!(input, &syn::FnArg::Receiver(_)) { "self" } else { "_" };
    let inputs = Vec::from_iter(signature.inputs.iter().map(spell));
    format!("{}{generics}({})", signature.ident, inputs.join(","))
}

fn treatment(name: &Ident, items: &[String]) -> Option<Treatment> {
    let (treatment, required) = standard_trait(name)?;
    let is_standard = match required.is_empty() {
        true => items.iter().all(|item| item == "len(self)" || item == "zeroed()"),
        false => required.split(' ').all(|wanted| items.iter().any(|item| item == wanted)),
    };
    is_standard.then_some(treatment)
}

/// What to do with `block`, an impl of the trait called `name`. Returns `None` if the trait is not standard.
pub fn treatment_of(name: &Ident, block: &ItemImpl) -> Option<Treatment> {
    let items = block.items.iter().map(|item| match item {
        ImplItem::Fn(function) => outline(&function.sig),
        ImplItem::Type(ty) => ty.ident.to_string(),
        _ => String::new(),
    });
    treatment(name, &Vec::from_iter(items))
}

/// Whether an impl of the trait could be taken for one of a standard trait.
pub fn looks_standard(declaration: &ItemTrait) -> bool {
    let outlines = |with_defaults: bool| {
        Vec::from_iter(declaration.items.iter().filter_map(|item| match item {
            TraitItem::Fn(function) if function.default.is_some() && !with_defaults => None,
            TraitItem::Fn(function) => Some(outline(&function.sig)),
            TraitItem::Type(ty) => Some(ty.ident.to_string()),
            _ => Some(String::new()),
        }))
    };
    [true, false].into_iter().any(|with| treatment(&declaration.ident, &outlines(with)).is_some())
}
