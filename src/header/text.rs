//! Users' text as C++: names and string literals.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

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
    /// A new identifier, which is `text` itself if it can be.
    pub fn add(&mut self, text: &str) -> String {
        let words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
        let mut name = Vec::from_iter(words).join("_");
        if !name.starts_with(|c: char| c.is_ascii_alphabetic()) {
            name.insert(0, '_');
        }
        if RESERVED.split(' ').any(|word| word == name) {
            name.push('_');
        }
        let numbered = (2..).map(|number| format!("{}_{number}", name.trim_end_matches('_')));
        let mut candidates = [name.clone()].into_iter().chain(numbered);
        candidates.find(|it| self.0.insert(it.clone())).expect("the numbers never end")
    }
}

pub fn hash_of(value: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    format!("{:016x}", hasher.finish())
}

/// Plain ASCII, whatever the text. An octal escape ends after three digits, and `?` could start a
/// trigraph.
pub fn literal(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if !br#""\?"#.contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}
