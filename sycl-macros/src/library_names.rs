//! What the macros must know about the library's functions, other than the methods of numbers.
//!
//! A macro runs before names are resolved and cannot ask the library, so these lists repeat its names. The
//! tests read the library's source, and fail if a list here or in `numbers.rs` has fallen out of step.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Path;

use crate::numbers::{self, is_among};
use crate::syntax::last_segment;

/// The standard free functions that kernels have. A call with one of these names gets no error for lacking a
/// sibling, and `staging::link` finds out later which function the path means.
const STANDARD_FUNCTIONS: &str = "from_fn swap replace min max zip drop identity size_of align_of";

/// More such functions, whose names are likely to be a user's too. See [`stand_in`].
const YIELDING_FUNCTIONS: &str = "chain empty max_by max_by_key min_by min_by_key once once_with \
    repeat repeat_n repeat_with successors take";

/// The functions of `libm` for `f64`, which yield too. Those for `f32` add an `f`.
const LIBM: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp \
    exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb ldexp lgamma \
    log log10 log1p log2 modf nextafter pow rint round roundeven scalbn sin sincos sinh \
    sqrt tan tanh tgamma trunc";

/// The methods of `Iterator` that kernels have. `<>` marks one that a path cannot name without more arguments
/// or bounds.
pub const ITERATOR_METHODS: &str = "next nth by_ref map<> copied<> cloned<> filter<> filter_map<> flat_map<> \
    flatten<> enumerate zip<> chain<> rev<> step_by take skip take_while<> skip_while<> fold<> reduce<> \
    for_each<> sum<> product<> count last find_map<> find<> position<> any<> all<> min<> max<> min_by<> \
    max_by<> min_by_key<> max_by_key<> into_iter<> scan<> map_while<> inspect<> peekable fuse cycle<> \
    try_fold<> try_for_each<> rposition<> cmp<> partial_cmp<> eq<> ne<> lt<> le<> gt<> ge<> is_sorted<> \
    is_sorted_by<> is_sorted_by_key<>";

/// The library's functions for which rustc may coerce an argument, or a closure's result, to another
/// reference type. In `Some(&a).unwrap_or(&&b)` it turns `&&b` into `&b`. The library's syntax trees hold no
/// types, so the caller's twin must record that coercion.
const TAKE_REFERENCES: &str = "clamp clone cmp contains copy_from_slice expect fill fold \
    get_or_insert identity insert map_or map_or_else max min partial_cmp reduce replace swap \
    take total_cmp unwrap_or unwrap_or_else binary_search binary_search_by_key clone_from_slice \
    ends_with eq_ignore_ascii_case expect_err fill_with get_or_insert_with max_by max_by_key min_by \
    min_by_key next_if_eq once once_with repeat repeat_n repeat_with rfold scan starts_with \
    strip_prefix strip_suffix swap_with_slice try_fold try_rfold";

/// Methods of the library that kernels call often, beside those of numbers and iterators.
const COMMON_METHODS: &str = "len is_empty iter iter_mut get set unwrap clone into id linear_id \
    global_id local_id local_linear_id group barrier";

/// The type that stands in for the missing sibling of the free function at `path`, if the library may have that
/// function. A stand-in takes no generic arguments, and cannot be linked to an unsafe function. So where a
/// user's function would need either, only a standard module in the path makes a yielding name standard.
pub fn stand_in(path: &Path, is_unsafe: bool) -> Option<TokenStream> {
    let (last, module) = (last_segment(path), path.segments.iter().nth_back(1));
    let name = last.ident.to_string();
    let is_plain = last.arguments.is_none() && !is_unsafe;
    let yields = is_among(&[YIELDING_FUNCTIONS, LIBM], &name)
        || name.strip_suffix('f').is_some_and(|name| is_among(&[LIBM], name));
    let is_qualified =
        || module.is_some_and(|it| is_among(&["array cmp iter libm mem"], &it.ident.to_string()));
    let is_standard =
        is_among(&[STANDARD_FUNCTIONS], &name) || yields && (is_plain || is_qualified());
    is_standard
        .then(|| if name == "take" { quote!(TakeFunction) } else { quote!(StandardFunction) })
}

pub fn takes_references(function: &str) -> bool {
    is_among(&[TAKE_REFERENCES], function)
}

/// Whether a method of this name is nearly always the library's, and so has no twin. A wrong answer changes
/// no result: it only decides whether to generate optional code for the call, such as a use of `Slot::twin`.
pub fn is_commonly_standard(method: &str) -> bool {
    numbers::is_of_any_number(method)
        || is_among(&[COMMON_METHODS, &ITERATOR_METHODS.replace("<>", "")], method)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::fs;
    use std::path::Path;

    use quote::ToTokens;
    use syn::visit::Visit;
    use syn::{ImplItem, ItemImpl, Signature, TraitItemFn, Visibility};

    use super::{
        COMMON_METHODS, ITERATOR_METHODS, LIBM, STANDARD_FUNCTIONS, TAKE_REFERENCES,
        YIELDING_FUNCTIONS,
    };
    use crate::numbers::{NOT_OF_FLOAT, OF_FLOATS, OF_HALVES};
    use crate::syntax::input_type;

    const KERNEL_SOURCE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../sycl-kernel/src");

    type Names = BTreeSet<String>;

    /// The library's impl blocks, and the names of the siblings that are written by hand.
    #[derive(Default)]
    struct Library {
        blocks: Vec<ItemImpl>,
        siblings: Names,
    }

    impl Visit<'_> for Library {
        fn visit_item_impl(&mut self, block: &ItemImpl) {
            self.blocks.push(block.clone());
        }

        fn visit_trait_item_fn(&mut self, function: &TraitItemFn) {
            let name = function.sig.ident.to_string();
            self.siblings.extend(name.strip_prefix("__kernel_").map(String::from));
        }
    }

    impl Library {
        fn read() -> Self {
            let mut library = Self::default();
            for file in fs::read_dir(Path::new(KERNEL_SOURCE).join("library")).unwrap() {
                let text = fs::read_to_string(file.unwrap().path()).unwrap();
                library.visit_file(&syn::parse_file(&text).unwrap());
            }
            library
        }

        /// The names of the library's `pub` functions for which `test` returns true.
        fn public(&self, test: impl Fn(&ItemImpl, &Signature) -> bool) -> Names {
            let items =
                self.blocks.iter().flat_map(|block| block.items.iter().map(move |it| (block, it)));
            Names::from_iter(items.filter_map(|(block, item)| match item {
                ImplItem::Fn(it)
                    if matches!(it.vis, Visibility::Public(_)) && test(block, &it.sig) =>
                {
                    Some(it.sig.ident.to_string())
                }
                _ => None,
            }))
        }
    }

    fn words(text: &str) -> Names {
        let all = text.split(|it: char| !it.is_alphanumeric() && it != '_');
        all.filter(|word| !word.is_empty()).map(String::from).collect()
    }

    fn free_functions() -> Names {
        &words(STANDARD_FUNCTIONS) | &words(YIELDING_FUNCTIONS)
    }

    fn text(tokens: impl ToTokens) -> String {
        tokens.to_token_stream().to_string()
    }

    /// The words of a file of `sycl-kernel`, from `start` to the next `end`.
    fn words_between(file: &str, start: &str, end: &str) -> Names {
        let source = fs::read_to_string(Path::new(KERNEL_SOURCE).join(file)).unwrap();
        words(source.split_once(start).unwrap().1.split_once(end).unwrap().0)
    }

    #[test]
    fn each_listed_name_is_a_function_of_the_library() {
        let library = Library::read();
        let all = &(&library.public(|_, _| true) | &library.siblings) | &free_functions();
        for list in [ITERATOR_METHODS, TAKE_REFERENCES, COMMON_METHODS] {
            assert_eq!(&words(list) - &all, Names::new());
        }
    }

    #[test]
    fn each_method_of_iterator_is_listed() {
        let methods = Library::read().public(|block, _| {
            text(&block.generics) == "< I : Iterator >" && text(&block.self_ty) == "I"
        });
        assert!(methods.contains("next"));
        assert_eq!(&methods - &words(ITERATOR_METHODS), Names::new());
    }

    /// If an impl's `T` may be any type, it may be a reference, and rustc then coerces an argument of type
    /// `T`.
    #[test]
    fn each_method_whose_argument_may_be_a_reference_is_listed() {
        let methods = Library::read().public(|block, signature| {
            let numbers = words(
                "Number AtomicNumber Integer Signed Unsigned Float Element Parts Whole Num Real",
            );
            let generics = words(&text(&block.generics));
            let is_any_type = generics.contains("T") && generics.is_disjoint(&numbers);
            let others = signature.inputs.iter().filter(|it| matches!(it, syn::FnArg::Typed(_)));
            let mut types = others.map(|input| text(input_type(input)));
            types.any(|ty| ty.starts_with('&') || is_any_type && ty == "T")
        });
        assert!(methods.contains("unwrap_or"));
        assert_eq!(&methods - &words(TAKE_REFERENCES), Names::new());
    }

    #[test]
    fn the_free_functions_are_those_that_a_twin_recognises() {
        let known = words_between("staging/type_names.rs", "] = [\n", "];");
        assert_eq!(&known - &words("array cmp convert iter mem"), free_functions());
        let renamed = words("abs exp_m1 ln ln_1p mul_add powf round_ties_even sin_cos");
        let of_libm = words_between("staging/type_names.rs", "LIBM: &str", ";");
        assert_eq!(&of_libm - &renamed, words(LIBM));
    }

    #[test]
    fn the_lists_of_floats_methods_agree_with_the_trait() {
        let of_trait = words_between("float.rs", "pub trait Float", "implement!(f32");
        let with_self = &words(OF_FLOATS) - &words("from_bits");
        assert_eq!(&with_self - &of_trait, words(NOT_OF_FLOAT));
        assert_eq!(&words(OF_HALVES) - &with_self, Names::new());
    }
}
