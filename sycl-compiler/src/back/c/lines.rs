//! `#line` directives, by which profilers and debuggers name the user's Rust lines.
//!
//! Each directive is a whole line that starts with `#line `, and nothing else in the code does. So code can be
//! compared or hashed without them.

use super::CDialect;
use crate::ir::{Kernel, Source, Statement, walk};

/// The user's line that the emitter is at.
#[derive(Default)]
pub(super) struct Lines {
    /// `None` before the first function, and in a dialect that gets no directives.
    current: Option<Source>,
    /// The file that the latest directive named.
    file: Option<&'static str>,
}

impl Lines {
    /// Starts a function at the first known line of its `body`, which its declarations are counted to.
    pub fn begin(&mut self, kernel: &Kernel, body: &[Statement], dialect: CDialect) {
        // No tool for OpenCL uses the Rust lines, and Oclgrind quotes the code by its own line numbers.
        if dialect.is_cpp() {
            let mut first = None;
            walk(body, &mut |it| first = first.or_else(|| source_of(kernel, it)));
            self.current = first.or(self.current);
        }
    }

    /// Moves to the statement's line. A statement that has none is counted to the line before it.
    pub fn enter(&mut self, kernel: &Kernel, statement: &Statement) {
        if let Some(current) = &mut self.current {
            *current = source_of(kernel, statement).unwrap_or(*current);
        }
    }

    /// The directive for the next line of C. Each line needs its own, since a compiler counts on from the last.
    pub fn directive(&mut self) -> String {
        match self.current {
            None => String::new(),
            Some(Source { file, line }) if self.file == Some(file) => format!("#line {line}\n"),
            Some(source) => {
                self.file = Some(source.file);
                at(source)
            }
        }
    }
}

/// The directive that names both the file and the line.
pub(super) fn at(Source { file, line }: Source) -> String {
    format!("#line {line} \"{}\"\n", literal(file))
}

fn source_of(kernel: &Kernel, statement: &Statement) -> Option<Source> {
    match *statement {
        Statement::Define { value, .. } => kernel.values[value.0].source,
        Statement::Store { source, .. } => source,
        Statement::VectorAccess { address, .. } => kernel.values[address.index.0].source,
        Statement::Report { site } => Some(kernel.faults[site].source),
        Statement::Barrier { call } => call.map(|call| call.source),
        _ => None,
    }
}

/// The path as the contents of a string literal. It has no escapes, because NVRTC copies the path into PTX
/// without escaping it again. So a backslash becomes a slash, which Windows takes too, and what could end the
/// literal or form a trigraph becomes `_`.
fn literal(path: &str) -> String {
    let plain = |c: char| match c {
        '\\' => '/',
        _ if c == '"' || c == '?' || c.is_control() => '_',
        _ => c,
    };
    path.chars().map(plain).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_path_stays_inside_its_literal() {
        assert_eq!(super::literal("src\\é \"\n#error ??/\0.rs"), "src/é __#error __/_.rs");
    }
}
