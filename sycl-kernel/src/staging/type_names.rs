//! Reads the text of `std::any::type_name`, for what stable Rust tells in no other way.
//!
//! Each function has a type of its own, but no trait or `TypeId` says where that function is declared, and
//! none says what is inside a type that generic code has no bound on. Only the type's name does:
//!
//! | Function | Name of its type |
//! |---|---|
//! | Free | `app::scale<f32>` |
//! | Inherent method | `app::Point::norm`, or `core::f32::<impl f32>::max` |
//! | Trait's method | `<app::Point as core::clone::Clone>::clone` |
//! | Tuple variant | `app::Shape::Circle::{{constructor}}` |
//!
//! The standard library does not promise these forms, so the test below pins them. All of this crate's parsing
//! for twins belongs here. `sycl_compiler::syntax` has what the compiler needs too, such as `has_closure`.

/// The byte position of each character, with the number of angle brackets around it. A bracket counts as inside.
fn with_depths(name: &str) -> impl Iterator<Item = (usize, usize)> {
    name.char_indices().scan(0, |depth, (position, character)| {
        *depth += usize::from(character == '<');
        let inside = *depth;
        *depth -= usize::from(character == '>' && !name[..position].ends_with('-'));
        Some((position, inside))
    })
}

/// A path without the arguments of its last segment.
pub(super) fn without_arguments(name: &str) -> &str {
    let last = with_depths(name).filter(|&(_, depth)| depth == 0).last();
    last.map_or(name, |(position, _)| &name[..name.ceil_char_boundary(position + 1)])
}

/// The path under which a function is declared. For a trait's method, this leaves out the leading
/// `<Type as `, so that the path starts at the trait.
fn declared_path(function: &str) -> &str {
    let is_trait = |&(position, depth): &(usize, usize)| {
        depth == 1 && function[position..].starts_with(" as ")
    };
    let of_trait = is_trait_method(function).then(|| with_depths(function).find(is_trait));
    of_trait.flatten().map_or(function, |(position, _)| &function[position + " as ".len()..])
}

/// Whether the function is declared in a crate whose functions the kernels' library implements for devices.
pub(super) fn is_standard(function: &str) -> bool {
    let crates =
        ["core::", "std::", "half::", "libm::", "num_complex::", "sycl_kernel::", "sycl_abi::"];
    crates.iter().any(|name| declared_path(function).starts_with(name))
}

pub(super) fn is_trait_method(function: &str) -> bool {
    function.starts_with('<')
}

/// Whether the function is a standard method that the library may have, under the same name.
pub(super) fn is_library_method(function: &str) -> bool {
    let function = without_arguments(function);
    let path = declared_path(function);
    // `Iterator::cmp` compares items, but without a sibling the library's `cmp` would compare the iterators.
    let compares_items = path.starts_with("core::iter::") && path.ends_with("cmp");
    function.contains('<') && is_standard(function) && !compares_items
}

/// Whether the associated function `sibling` is declared in the same impl or trait as `function`. The
/// library's siblings are in traits of its own, and serve any standard function.
pub(super) fn is_sibling(function: &str, sibling: &str) -> bool {
    let [function, sibling] = [function, sibling].map(without_arguments);
    if is_standard(sibling) {
        return is_standard(function);
    }
    let owner = function.rsplit_once("::").map(|it| it.0);
    sibling.rsplit_once("__kernel_").is_some_and(|it| owner == it.0.strip_suffix("::"))
}

/// Whether the free function and the struct have the same path. Generic arguments are left out, because
/// for items inside a generic function only one of the two names has that function's arguments.
pub(super) fn is_namesake(function: &str, namesake: &str) -> bool {
    let outside_brackets = |name: &str| {
        let outside = with_depths(name).filter(|&(_, depth)| depth == 0);
        String::from_iter(outside.filter_map(|(position, _)| name[position..].chars().next()))
    };
    outside_brackets(function) == outside_brackets(namesake)
}

/// The library's free functions, by their modules in `core`.
const STANDARD_FUNCTIONS: [(&str, &str); 5] = [
    ("array", "from_fn repeat"),
    ("cmp", "max max_by max_by_key min min_by min_by_key"),
    ("convert", "identity"),
    ("iter", "chain empty from_fn once once_with repeat repeat_n repeat_with successors zip"),
    ("mem", "align_of drop replace size_of swap take"),
];

/// The functions of `libm` for `f64`, each with the library's name for it if that differs. Those for `f32` add an `f`.
const LIBM: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp \
    exp10 exp2 fdim floor fmax fmin fmod frexp hypot ilogb ldexp lgamma log10 log2 modf \
    nextafter round sin sinh sqrt tan tanh tgamma trunc expm1:exp_m1 fabs:abs \
    fma:mul_add log:ln log1p:ln_1p pow:powf rint:round_ties_even \
    roundeven:round_ties_even scalbn:ldexp sincos:sin_cos";

/// The library's name for a standard free function, whatever name it was imported under.
pub(super) fn standard_function(function: &str) -> Option<&'static str> {
    if let Some((_, name)) =
        function.strip_prefix("libm::math::").and_then(|it| it.rsplit_once("::"))
    {
        let mut all = LIBM.split(' ').map(|it| it.split_once(':').unwrap_or((it, it)));
        return all.find(|it| matches!(name.strip_prefix(it.0), Some("" | "f"))).map(|it| it.1);
    }
    let path = without_arguments(function).strip_prefix("core::").filter(|it| !it.contains('<'))?;
    let (module, name) = (path.split("::").next()?, path.rsplit("::").next()?);
    let (_, names) = STANDARD_FUNCTIONS.into_iter().find(|known| known.0 == module)?;
    names.split(' ').find(|known| *known == name)
}

/// The name of the tuple struct or variant that the function makes, if it is a constructor.
pub(super) fn constructor_name(function: &str) -> Option<&str> {
    function.strip_suffix("::{{constructor}}")?.rsplit("::").next()
}

pub(super) fn is_option(ty: &str) -> bool {
    ty.starts_with("core::option::Option<")
}

/// How often the type mentions `i32` or `f64`, which are what rustc gives a literal that nothing constrains.
pub(super) fn count_fallback_types(ty: &str) -> usize {
    let words = ty.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| matches!(*word, "i32" | "f64")).count()
}

#[cfg(test)]
mod tests {
    use std::any::type_name_of_val;

    use super::{is_standard, standard_function, without_arguments};

    trait Local {
        fn max() {}
    }

    impl<T> Local for T {}

    /// Pins the form of `type_name`'s text, which the standard library does not promise.
    #[test]
    fn a_functions_name_tells_where_it_is_declared() {
        assert!(is_standard(type_name_of_val(&<Option<fn() -> u8> as Clone>::clone)));
        assert!(is_standard(type_name_of_val(&f32::max)));
        let own = type_name_of_val(&<Option<fn() -> u8> as Local>::max);
        assert!(super::declared_path(own).starts_with(module_path!()));
        assert_eq!(without_arguments("a::S<u8>::größé<fn() -> Vec<u8>>"), "a::S<u8>::größé");
        assert_eq!(
            standard_function(type_name_of_val(&std::iter::zip::<[u8; 1], [u8; 1]>)),
            Some("zip")
        );
        assert_eq!(super::constructor_name(type_name_of_val(&Some::<u8>)), Some("Some"));
        assert!(
            super::is_trait_method(own) && !super::is_trait_method(type_name_of_val(&f32::max))
        );
        assert!(super::is_option(type_name_of_val(&Some(0))));
        assert_eq!(standard_function(type_name_of_val(&std::ptr::swap::<u8>)), None);
    }
}
