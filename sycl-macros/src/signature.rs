//! Checks a kernel's signature and reads its parameters.

use crate::syntax::{bare, has_impl_trait, refuse};
use syn::ext::IdentExt;
use syn::{FnArg, Ident, ItemFn, Pat, Result, ReturnType, Safety, Type};

pub struct Parameter<'a> {
    pub ty: &'a Type,
    /// The parameter's name, or `None` if its pattern is not a plain name.
    pub ident: Option<&'a Ident>,
    /// Whether the type is spelled `Item` or `NdItem`, in which case `bind` takes no argument for the
    /// parameter. An unrelated type with such a name fails to compile, since it does not implement
    /// `ItemParam`.
    pub is_item: bool,
}

impl Parameter<'_> {
    pub fn name(&self) -> String {
        self.ident.map_or("_".into(), |ident| ident.unraw().to_string())
    }

    /// The `dyn Trait` of a `&[&dyn Trait]`.
    pub fn object(&self) -> Option<&Type> {
        fn shared(ty: &Type) -> Option<&Type> {
            let Type::Reference(reference) = bare(ty) else { return None };
            reference.mutability.is_none().then(|| bare(&reference.elem))
        }
        let Type::Slice(slice) = shared(self.ty)? else { return None };
        shared(&slice.elem).filter(|ty| matches!(ty, Type::TraitObject(_)))
    }
}

pub fn parameters(function: &ItemFn) -> Result<Vec<Parameter<'_>>> {
    let signature = &function.sig;
    if let Safety::Unsafe(token) = &signature.safety {
        let message = "a kernel cannot be `unsafe`, since safe code launches it: use an `unsafe` block inside";
        return refuse(token, message);
    }
    if let Some(lifetime) = signature.generics.lifetimes().next() {
        let message = "a kernel's parameters last only for the call: leave their lifetimes elided";
        return refuse(lifetime, message);
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && !matches!(&**ty, Type::Tuple(tuple) if tuple.elems.is_empty())
    {
        let message = "a kernel returns nothing: write the result to a `&mut` parameter";
        return refuse(ty, message);
    }
    let parameters = signature.inputs.iter().map(parameter).collect::<Result<Vec<_>>>()?;
    if let Some(second) = parameters.iter().filter(|parameter| parameter.is_item).nth(1) {
        return refuse(second.ty, "a kernel takes at most one `Item` or `NdItem`");
    }
    Ok(parameters)
}

fn parameter(input: &FnArg) -> Result<Parameter<'_>> {
    let FnArg::Typed(typed) = input else {
        let message = "a kernel is a free function: pass what it needs as parameters, not `self`, \
                       and put `#[device]` on the impl block to call its methods";
        return refuse(input, message);
    };
    if has_impl_trait(&typed.ty) {
        let message = "a kernel's parameter cannot be `impl Trait`: give it a type parameter";
        return refuse(&typed.ty, message);
    }
    let ident = if let Pat::Ident(binding) = &*typed.pat { Some(&binding.ident) } else { None };
    Ok(Parameter { ty: &typed.ty, ident, is_item: names_item(&typed.ty) })
}

fn names_item(ty: &Type) -> bool {
    let Type::Path(path) = bare(ty) else { return false };
    path.path.segments.last().is_some_and(|last| last.ident == "Item" || last.ident == "NdItem")
}
