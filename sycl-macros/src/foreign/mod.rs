//! `#[device(unsafe(..))]`, which gives a function bodies in CUDA C++, HIP C++ or OpenCL C.
//!
//! The macro reads each text itself, and `includes` puts the application's headers into it. So a kernel's code
//! depends on no file when the program runs, and the kernel cache and the images' fingerprints cover the headers.

mod includes;
mod lines;

use std::env;
use std::path::{Path, PathBuf};

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::meta::ParseNestedMeta;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Error, Expr, FnArg, Lit, Pat, Result, Signature, Token, Type};

use crate::hidden;
use crate::syntax::{bare, has_impl_trait, refuse, result_type};
use includes::Includer;

/// Each language's option, and its `Dialect`.
pub const LANGUAGES: [(&str, &str); 3] = [("cuda", "Cuda"), ("hip", "Hip"), ("opencl", "OpenClC")];

const TEXTS: [&str; 7] =
    ["cuda", "hip", "opencl", "preamble", "cuda_preamble", "hip_preamble", "opencl_preamble"];

/// The options inside `unsafe(..)`.
pub struct Foreign {
    /// The user's `unsafe`.
    keyword: Span,
    texts: Vec<(String, Expr)>,
    include_dirs: Vec<Expr>,
    is_pure: bool,
}

impl Foreign {
    pub fn parse(outer: &ParseNestedMeta<'_>) -> Result<Self> {
        let (keyword, texts, include_dirs) = (outer.path.span(), Vec::new(), Vec::new());
        let mut this = Self { keyword, texts, include_dirs, is_pure: false };
        let no_body = || outer.error("give it a body, as in `unsafe(cuda = \"return x;\")`");
        if !outer.input.peek(syn::token::Paren) {
            return Err(no_body());
        }
        outer.parse_nested_meta(|option| {
            match &*option.path.require_ident()?.to_string() {
                "pure" => this.is_pure = true,
                "include_dirs" => {
                    this.include_dirs.extend(crate::options::list(&option, 1.., "folders")?)
                }
                name if this.text(name).is_some() => {
                    return Err(option.error("this option is given twice: merge the two"));
                }
                name if TEXTS.contains(&name) => {
                    this.texts.push((name.into(), option.value()?.parse()?))
                }
                _ => {
                    let names = TEXTS.map(|name| format!("`{name}`")).join(", ");
                    let message =
                        format!("unknown option: choose from {names}, `include_dirs`, `pure`");
                    return Err(option.error(message));
                }
            }
            Ok(())
        })?;
        for (name, _) in LANGUAGES.into_iter().filter(|it| this.text(it.0).is_none()) {
            if let Some(preamble) = this.text(&format!("{name}_preamble")) {
                return refuse(
                    preamble,
                    format!("this preamble has no body: add `{name} = \"..\"`"),
                );
            }
        }
        if LANGUAGES.iter().any(|it| this.text(it.0).is_some()) { Ok(this) } else { Err(no_body()) }
    }

    fn text(&self, name: &str) -> Option<&Expr> {
        self.texts.iter().find(|it| it.0 == name).map(|it| &it.1)
    }

    /// The statements of a `twin`, followed by those that add the foreign bodies to its result.
    pub fn added_to(&self, twin: &TokenStream, signature: &Signature) -> Result<TokenStream> {
        let (parameters, result) = (self.parameters(signature)?, result_type(signature));
        let has_result = !matches!(bare(&result), Type::Tuple(tuple) if tuple.elems.is_empty());
        if has_impl_trait(&result) || matches!(result, Type::Never(_)) {
            return refuse(&result, "a foreign body returns a type that has a name, or nothing");
        }
        let mut includer = Includer::new(self.folders()?);
        let mut codes = Vec::new();
        for (name, dialect) in LANGUAGES {
            let Some(expr) = self.text(name) else { continue };
            let preambles = ["preamble".into(), format!("{name}_preamble")];
            let preambles = preambles.iter().filter_map(|it| self.text(it));
            let preambles =
                preambles.map(|it| code(it, &mut includer)).collect::<Result<Vec<_>>>()?;
            let (body, dialect) = (code(expr, &mut includer)?, format_ident!("{dialect}"));
            if has_result && !body.is_empty() && !body.contains("return") {
                return refuse(expr, "the function has a result, so this body needs a `return`");
            }
            codes.push(quote!(__sycl::tree::ForeignCode {
                dialect: __sycl::tree::Dialect::#dialect,
                preambles: &[#(#preambles),*],
                body: #body,
            }));
        }
        // With these in the expansion, cargo builds the crate again when a file or a variable changes.
        let headers = includer.files().map(|path| path.to_string_lossy());
        let texts = self.texts.iter().map(|it| &it.1).chain(&self.include_dirs);
        let (function, registry, is_pure) = (hidden("function"), hidden("registry"), self.is_pure);
        let result = quote_spanned!(result.span()=> foreign_result::<#result, _>());
        let call = quote! {
            __sycl::with_foreign_bodies(
                #function, (__SYCL_CODES, #is_pure), (&[#(#parameters),*], __sycl::#result), #registry
            )
        };
        // This block has the span of the user's `unsafe`, so the lint `unsafe_code` sees it.
        let call = quote_spanned!(self.keyword=> unsafe { #call });
        Ok(quote! {
            #(const _: &[u8] = ::core::include_bytes!(#headers);)*
            #(const _: &str = #texts;)*
            static __SYCL_CODES: &[__sycl::tree::ForeignCode] = &[#(#codes),*];
            let #function = { #twin };
            #call
        })
    }

    /// The name of each parameter, with the function that describes its type.
    fn parameters(&self, signature: &Signature) -> Result<Vec<TokenStream>> {
        let describe = if self.text("opencl").is_some() { "opencl" } else { "foreign" };
        let parameter = |input: &FnArg| {
            let FnArg::Typed(typed) = input else { unreachable!("the function is free") };
            let name = match &*typed.pat {
                _ if has_impl_trait(&typed.ty) => {
                    return refuse(
                        &typed.ty,
                        "a foreign body cannot take `impl Trait`: name the type",
                    );
                }
                Pat::Ident(binding) => binding.ident.unraw().to_string(),
                Pat::Wild(_) => "_".into(),
                other => {
                    return refuse(
                        other,
                        "a foreign body uses a parameter by its name: give it one",
                    );
                }
            };
            let (ty, describe) =
                (&typed.ty, format_ident!("{describe}_parameter", span = typed.ty.span()));
            let describe = quote_spanned!(ty.span()=> #describe::<#ty, _>());
            Ok(quote!((#name, __sycl::#describe)))
        };
        signature.inputs.iter().map(parameter).collect()
    }

    /// The include folders. A relative one starts at the package's `Cargo.toml`.
    fn folders(&self) -> Result<Vec<PathBuf>> {
        let package = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default());
        let folder = |expr: &Expr| match package.join(string(expr)?) {
            folder if folder.is_dir() => Ok(folder),
            missing => refuse(
                expr,
                format!(
                    "`{}` is no folder. A relative one starts at Cargo.toml",
                    missing.display()
                ),
            ),
        };
        self.include_dirs.iter().map(folder).collect()
    }
}

fn ungrouped(expr: &Expr) -> &Expr {
    if let Expr::Group(group) = expr { ungrouped(&group.expr) } else { expr }
}

/// The name and the arguments of a macro call.
fn macro_call(expr: &Expr) -> Option<(String, Vec<Expr>)> {
    let Expr::Macro(call) = ungrouped(expr) else { return None };
    let arguments =
        call.mac.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated).ok()?;
    Some((call.mac.path.segments.last()?.ident.to_string(), Vec::from_iter(arguments)))
}

/// The folder of the Rust file that has the expression. An editor's language server may not know it.
fn folder_of(expr: &Expr) -> Option<PathBuf> {
    ungrouped(expr).span().unwrap().local_file()?.parent().map(Path::to_owned)
}

/// The file that the expression names, if it is an `include_str!`.
fn included_file(expr: &Expr) -> Result<Option<PathBuf>> {
    match macro_call(expr) {
        Some((name, arguments)) if name == "include_str" && arguments.len() == 1 => {
            Ok(Some(folder_of(expr).unwrap_or_default().join(string(&arguments[0])?)))
        }
        _ => Ok(None),
    }
}

/// The value of a string that a macro can evaluate.
fn string(expr: &Expr) -> Result<String> {
    let failed = |why: String| Error::new_spanned(expr, why);
    if let Some(file) = included_file(expr)? {
        return includes::read(&file).map_err(failed);
    } else if let Expr::Lit(literal) = ungrouped(expr)
        && let Lit::Str(text) = &literal.lit
    {
        return Ok(text.value());
    }
    match macro_call(expr) {
        Some((name, parts)) if name == "concat" => parts.iter().map(string).collect(),
        Some((name, arguments)) if name == "env" && !arguments.is_empty() => {
            let variable = string(&arguments[0])?;
            env::var(&variable).map_err(|why| failed(format!("cannot read `{variable}`: {why}")))
        }
        _ => refuse(
            expr,
            "`#[device]` reads this text itself, so write a string, or `include_str!`, `concat!` or `env!`",
        ),
    }
}

/// The C that the expression gives, with its headers in it. It is empty in a language server that hides paths.
fn code(expr: &Expr, includer: &mut Includer) -> Result<String> {
    let (Some(folder), at) = (folder_of(expr), ungrouped(expr).span().unwrap()) else {
        return Ok(String::new());
    };
    let code = match included_file(expr)? {
        Some(file) => includer.of_file(&file),
        None => includer.of_text(&string(expr)?, &folder, (&at.file(), at.line())),
    };
    code.map_err(|why| Error::new_spanned(expr, why))
}
