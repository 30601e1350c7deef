//! Users' text as C or C++: names and string literals.

use std::collections::HashSet;

use xxhash_rust::xxh3::xxh3_64;

/// C++'s keywords, and the macros in lower case that compilers and the C library define.
const RESERVED: &str = "alignas alignof and and_eq asm assert auto bitand bitor bool break case catch \
    char char16_t char32_t char8_t class co_await co_return co_yield compl concept const const_cast \
    consteval constexpr constinit continue decltype default delete do double dynamic_cast else enum \
    errno explicit export extern false float for friend goto if inline int linux long mutable namespace \
    new noexcept not not_eq nullptr offsetof operator or or_eq private protected public register \
    reinterpret_cast requires return short signed sizeof static static_assert static_cast stderr stdin \
    stdout struct switch template this thread_local throw true try typedef typeid typename typeof union \
    unix unsigned using virtual void volatile wchar_t while xor xor_eq EOF NULL";

/// The names in one scope.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Adds and returns a C++ identifier that is new in this scope. It is `text` itself if that is valid
    /// and unused.
    pub fn add(&mut self, text: &str) -> String {
        let mut name = if is_identifier(text) { text.into() } else { words_of(text) };
        if RESERVED.split(' ').any(|word| word == name) {
            name.push('_');
        }
        let numbered = (2..).map(|number| format!("{}_{number}", name.trim_end_matches('_')));
        let mut candidates = [name.clone()].into_iter().chain(numbered);
        candidates.find(|it| self.0.insert(it.clone())).expect("the numbers never end")
    }
}

/// Whether `text` is an identifier that a C++ program may declare. Those with `__`, or with `_`
/// before a capital, are reserved for the compiler.
fn is_identifier(text: &str) -> bool {
    let is_reserved = text.contains("__") || matches!(text.as_bytes(), [b'_', b'A'..=b'Z', ..]);
    text.starts_with(|c: char| !c.is_ascii_digit())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
        && !is_reserved
}

fn words_of(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    let name = Vec::from_iter(words).join("_");
    if name.starts_with(|c: char| c.is_ascii_alphabetic()) { name } else { format!("_{name}") }
}

/// A hash for names in the header. It ends up in users' mangled symbols, so it must be the same in
/// every release.
pub fn hash_of(text: &str) -> String {
    format!("{:016x}", xxh3_64(text.as_bytes()))
}

/// A C++ string literal for any text, in plain ASCII. The escapes are octal, since those end after
/// three digits. `?` is escaped because it could start a trigraph.
pub fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !br#""\?"#.contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}

#[cfg(test)]
mod tests {
    use super::{Names, hash_of};

    #[test]
    fn a_valid_name_stays_and_any_other_becomes_one() {
        let mut names = Names::default();
        let given = ["relu_", "relu", "_x", "x", "a__b", "_Up", "0", "größe", "class", "relu", ""];
        assert_eq!(
            given.map(|name| names.add(name)),
            ["relu_", "relu", "_x", "x", "a_b", "Up", "_0", "gr_e", "class_", "relu_2", "_"]
        );
    }

    #[test]
    fn the_hash_never_changes() {
        assert_eq!(hash_of(""), "2d06800538d394c2");
    }
}
