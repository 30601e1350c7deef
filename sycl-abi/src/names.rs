//! Rust's names, as messages and generated code show them.

/// Identifiers are cut to this length, since drivers put a kernel's name in file names, whose length is
/// limited.
const MAX_IDENTIFIER_LEN: usize = 64;

/// The user's `name` in characters that any C compiler takes. A prefix makes it an identifier.
pub fn identifier(name: &str) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c } else { '_' };
    name.chars().take(MAX_IDENTIFIER_LEN).map(plain).collect()
}

/// A type's name with each path cut to its last segment.
pub fn without_modules(name: &str) -> String {
    let mut short = String::new();
    for piece in name.split_inclusive("::") {
        let is_in_name = |c: char| c.is_alphanumeric() || "_{}".contains(c);
        short += piece.strip_suffix("::").map_or(piece, |rest| rest.trim_end_matches(is_in_name));
    }
    short
}
