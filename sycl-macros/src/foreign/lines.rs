//! Reads C as far as it takes to find the preprocessor's directives.

/// One line of C, without its end.
pub struct Line<'a> {
    pub text: &'a str,
    /// The name of the directive that starts on this line, and the text after that name.
    pub directive: Option<(&'a str, &'a str)>,
    /// Whether the line has more than comments and spaces.
    pub has_code: bool,
    /// Whether a directive may follow, since no comment, string or backslash leads into the next line.
    pub is_closed: bool,
}

pub fn lines(text: &str) -> Vec<Line<'_>> {
    // What ends the block comment or the raw string that is open.
    let (mut closer, mut is_continued) = (None::<String>, false);
    let line = |text| {
        let start = code_start(text, &mut closer);
        let directive = start.filter(|_| !is_continued).and_then(|at| text[at..].strip_prefix('#'));
        let directive = directive.map(str::trim_start).map(|it| it.split_at(word_len(it)));
        is_continued = text.ends_with('\\');
        let is_closed = closer.is_none() && !is_continued;
        Line { text, directive, has_code: start.is_some(), is_closed }
    };
    text.lines().map(line).collect()
}

/// The length of the name or the number that `text` starts with.
pub fn word_len(text: &str) -> usize {
    // A number may have `'` between its digits.
    let is_number = text.starts_with(|c: char| c.is_ascii_digit());
    text.find(|c: char| !(c.is_alphanumeric() || c == '_' || is_number && c == '\''))
        .unwrap_or(text.len())
}

/// Reads a line, and returns where its first token starts, if it has one.
fn code_start(line: &str, closer: &mut Option<String>) -> Option<usize> {
    let (mut rest, mut start) = (line, None);
    loop {
        if let Some(end) = closer {
            let Some((_, after)) = rest.split_once(&**end) else { return start };
            (rest, *closer) = (after, None);
        }
        rest = rest.trim_start();
        let Some(first) = rest.chars().next().filter(|_| !rest.starts_with("//")) else {
            return start;
        };
        if let Some(after) = rest.strip_prefix("/*") {
            (rest, *closer) = (after, Some("*/".into()));
            continue;
        }
        start.get_or_insert(line.len() - rest.len());
        let (token, after) = rest.split_at(word_len(rest).max(first.len_utf8()));
        let raw = after.strip_prefix('"').and_then(|it| it.split_once('('));
        rest = match (token, raw) {
            ("R" | "LR" | "uR" | "UR" | "u8R", Some((delimiter, inside))) => {
                *closer = Some(format!("){delimiter}\""));
                inside
            }
            ("\"" | "'", _) => {
                let mut is_escaped = false;
                let ends = |c| {
                    let was_escaped = is_escaped;
                    is_escaped = c == '\\' && !was_escaped;
                    c == first && !was_escaped
                };
                after.split_once(ends).map_or("", |parts| parts.1)
            }
            _ => after,
        };
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_directive_in_a_comment_or_a_string_is_none() {
        let text =
            "/*\n#a\n*/ # b c\n\"/*\\\"\" '\"' 1'0 // /*\n#d \\\n#e\nR\"x(\n#f\n)\"\n#g\n)x\"\n#h";
        let names = super::lines(text).into_iter().filter_map(|line| Some(line.directive?.0));
        assert_eq!(Vec::from_iter(names), ["b", "d", "h"]);
    }
}
