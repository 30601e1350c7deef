//! Checks a kernel's signature and reads its parameters.

use syn::ext::IdentExt;
use syn::{Error, FnArg, Ident, ItemFn, Pat, Result, ReturnType, Safety, Type};

pub struct Parameter<'a> {
    pub pattern: &'a Pat,
    pub ty: &'a Type,
    /// `None` for `_`.
    pub ident: Option<&'a Ident>,
    /// Judged by name, since `bind` must leave it out. A trait bound refuses a wrong guess.
    pub is_item: bool,
}

impl Parameter<'_> {
    pub fn name(&self) -> String {
        self.ident.map_or("_".into(), |ident| ident.unraw().to_string())
    }
}

pub fn parameters(function: &ItemFn) -> Result<Vec<Parameter<'_>>> {
    let signature = &function.sig;
    if let Some(token) = &signature.asyncness {
        return Err(Error::new_spanned(token, "a kernel cannot be `async`"));
    }
    if let Safety::Unsafe(token) = &signature.safety {
        return Err(Error::new_spanned(
            token,
            "a kernel cannot be `unsafe`: safe code launches it",
        ));
    }
    if !signature.generics.params.is_empty() {
        let message = "a kernel cannot be generic: use concrete types and elided lifetimes";
        return Err(Error::new_spanned(&signature.generics, message));
    }
    if let ReturnType::Type(_, ty) = &signature.output
        && !matches!(&**ty, Type::Tuple(tuple) if tuple.elems.is_empty())
    {
        let message = "a kernel returns nothing: write the result to a `&mut` parameter";
        return Err(Error::new_spanned(ty, message));
    }
    let parameters = signature.inputs.iter().map(parameter).collect::<Result<Vec<_>>>()?;
    if let Some(second) = parameters.iter().filter(|parameter| parameter.is_item).nth(1) {
        return Err(Error::new_spanned(second.ty, "a kernel takes at most one `Item`"));
    }
    Ok(parameters)
}

fn parameter(input: &FnArg) -> Result<Parameter<'_>> {
    let FnArg::Typed(typed) = input else {
        let message = "a kernel is a free function: pass what it needs as parameters, not `self`";
        return Err(Error::new_spanned(input, message));
    };
    let ident = match &*typed.pat {
        Pat::Ident(binding) => Some(&binding.ident),
        Pat::Wild(_) => None,
        other => return Err(Error::new_spanned(other, "a kernel's parameter is a name or `_`")),
    };
    Ok(Parameter { pattern: &typed.pat, ty: &typed.ty, ident, is_item: names_item(&typed.ty) })
}

fn names_item(ty: &Type) -> bool {
    match ty {
        Type::Group(group) => names_item(&group.elem),
        Type::Paren(paren) => names_item(&paren.elem),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| last.ident == "Item"),
        _ => false,
    }
}
