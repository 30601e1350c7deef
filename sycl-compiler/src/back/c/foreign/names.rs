//! What a foreign body calls the Rust function's parameters, and the fields of their types.

use super::super::{CDialect, identifier};

/// The words that a Rust name can be and a name in C cannot: those of both languages, of C++, and of OpenCL C.
const OF_BOTH: &str = "asm auto bool break case char const continue default do double else enum extern \
    false float for goto if inline int long register return short signed sizeof static struct switch \
    true typedef typeof union unsigned void volatile while";
const OF_CPP: &str = "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class \
    co_await co_return co_yield compl concept const_cast consteval constexpr constinit decltype delete \
    dynamic_cast explicit export friend mutable namespace new noexcept not not_eq nullptr operator or \
    or_eq private protected public reinterpret_cast requires static_assert static_cast template this \
    thread_local throw try typeid typename using virtual wchar_t xor xor_eq";
const OF_OPENCL: &str = "constant generic global half image1d_t image2d_t image3d_t kernel local pipe \
    private read_only read_write restrict uchar uint ulong ushort vec_step write_only";

/// The names in C. A tuple's field gets `_` before its number. A name that is a keyword, or that an earlier name has
/// taken, gets `_` at its end.
pub(super) fn in_c(names: &[String], dialect: CDialect) -> Vec<String> {
    let own = if dialect.is_cpp() { OF_CPP } else { OF_OPENCL };
    let is_keyword =
        |name: &str| [OF_BOTH, own].iter().any(|it| it.split(' ').any(|it| it == name));
    let mut chosen = Vec::new();
    for (position, rust) in names.iter().enumerate() {
        let mut name = identifier(rust);
        if name.starts_with(|c: char| c.is_ascii_digit()) {
            name.insert(0, '_');
        }
        // A changed name must not take one that a later parameter has in Rust.
        let is_promised = |name: &String| name != rust && names[position + 1..].contains(name);
        while is_keyword(&name) || chosen.contains(&name) || is_promised(&name) {
            name.push('_');
        }
        chosen.push(name);
    }
    chosen
}

#[cfg(test)]
mod tests {
    use super::{CDialect, in_c};

    #[test]
    fn a_name_changes_only_if_it_must() {
        let names = ["new", "new_", "half", "0", "x_len", "x_len"].map(String::from);
        let in_opencl = in_c(&names, CDialect::OpenCl { is_cpu: false });
        assert_eq!(
            in_c(&names, CDialect::Cuda),
            ["new__", "new_", "half", "_0", "x_len", "x_len_"]
        );
        assert_eq!(in_opencl, ["new", "new_", "half_", "_0", "x_len", "x_len_"]);
    }
}
