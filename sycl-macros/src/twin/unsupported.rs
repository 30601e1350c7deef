//! Messages for what a kernel cannot contain.

use syn::visit::Visit;
use syn::{Attribute, Error, Expr, ItemFn, Macro, Pat, Result};

pub fn expression(expression: &Expr) -> Error {
    let (what, cure) = match expression {
        Expr::Macro(call) => return macro_call(&call.mac),
        Expr::Call(_) => ("a function call", "use a method, as in `x.sqrt()`, or a cast"),
        Expr::Closure(_) => ("a closure", "write its body in place"),
        Expr::Match(_) | Expr::Let(_) => ("pattern matching", "use `if` and comparisons"),
        Expr::Reference(_) | Expr::RawAddr(_) => ("a borrow", "copy the value"),
        Expr::Array(_) | Expr::Repeat(_) => ("an array expression", "pass a `&[T]` parameter"),
        Expr::Tuple(_) | Expr::Struct(_) | Expr::Field(_) => {
            ("a tuple or struct", "give each field a variable of its own")
        }
        Expr::Range(_) => ("a range outside the head of `for`", "use its two ends"),
        Expr::Unsafe(_) => ("`unsafe`", "use the checked operations"),
        Expr::Const(_) => ("a `const` block", "use a `const` item"),
        _ => ("this kind of expression", "use `let`, `if`, loops, operators, casts and methods"),
    };
    Error::new_spanned(expression, format!("a kernel cannot contain {what}: {cure}"))
}

pub fn macro_call(call: &Macro) -> Error {
    Error::new_spanned(call, "a kernel cannot call a macro: write out the code that it stands for")
}

pub fn pattern(pattern: &Pat) -> Error {
    Error::new_spanned(pattern, "in a kernel, a pattern is a name, `_`, or an array of those")
}

/// An attribute macro sees code before `cfg` removes any, so the twin would keep what the function
/// loses.
pub fn refuse_cfg(function: &ItemFn) -> Result<()> {
    struct Finder(Result<()>);

    impl Visit<'_> for Finder {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            if ["cfg", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name)) {
                let message = "a kernel cannot contain `#[cfg]`: put it on a `const` outside the \
                               kernel, and test that with `if`";
                self.0 = Err(Error::new_spanned(attribute, message));
            }
        }
    }

    let mut finder = Finder(Ok(()));
    finder.visit_signature(&function.sig);
    finder.visit_block(&function.block);
    finder.0
}
