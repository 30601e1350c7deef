//! Puts the application's headers in place of the `#include`s that name them.
//!
//! No condition is evaluated here. A header goes wherever it is included, inside its own guard, and the device's
//! compiler decides which copy counts. A copy is left out only if an earlier one surely counts.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::path::{Path, PathBuf};
use std::{env, fs};

use super::lines::{Line, lines, word_len};

const MAX_MEBIBYTES: usize = 64;

pub struct Includer {
    folders: Vec<PathBuf>,
    files: BTreeSet<PathBuf>,
    /// The headers that are being read, from the outermost inwards.
    open: Vec<PathBuf>,
    /// The guarded headers that have been included outside any `#if`, and in each branch of one that is open.
    branches: Vec<Vec<PathBuf>>,
    code: String,
}

pub fn read(file: &Path) -> Result<String, String> {
    let bytes = fs::read(file).map_err(|why| format!("cannot read `{}`: {why}", file.display()))?;
    Ok(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').into())
}

impl Includer {
    pub fn new(folders: Vec<PathBuf>) -> Self {
        let (files, open, branches, code) = Default::default();
        Self { folders, files, open, branches, code }
    }

    /// All headers that have been read.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.files.iter()
    }

    pub fn of_file(&mut self, file: &Path) -> Result<String, String> {
        self.whole(|this| this.header(file))
    }

    /// The code of a text that starts at this line of a Rust file, which is in `folder`.
    pub fn of_text(
        &mut self,
        text: &str,
        folder: &Path,
        start: (&str, usize),
    ) -> Result<String, String> {
        self.whole(|this| this.add(&lines(text), folder, start, false))
    }

    fn whole(
        &mut self,
        add: impl FnOnce(&mut Self) -> Result<(), String>,
    ) -> Result<String, String> {
        self.branches = vec![Vec::new()];
        add(self)?;
        if self.code.contains('\0') {
            return Err("the code or one of its headers has a zero byte: save it as UTF-8".into());
        }
        Ok(std::mem::take(&mut self.code))
    }

    fn header(&mut self, file: &Path) -> Result<(), String> {
        let (text, file) = (read(file)?, fs::canonicalize(file).unwrap_or(file.into()));
        if self.branches.iter().flatten().any(|it| *it == file) {
            return Ok(());
        } else if self.open.contains(&file) {
            self.code += "#error a header includes itself, and has no guard\n";
            return Ok(());
        } else if self.code.len() > MAX_MEBIBYTES << 20 {
            return Err(format!("its headers come to over {MAX_MEBIBYTES} MiB: include fewer"));
        }
        let lines = lines(&text);
        let (has_guard, is_once) = (has_guard(&lines), lines.iter().any(is_pragma_once));
        if let Some(branch) = self.branches.last_mut().filter(|_| has_guard || is_once) {
            branch.push(file.clone());
        }
        if is_once {
            // Other crates reach the same header by other paths, and the code must not depend on the machine.
            let key = (&text, Vec::from_iter(file.iter().rev().take(2)));
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(key);
            self.code += &format!("#ifndef SYCL_ONCE_{hash:016X}\n#define SYCL_ONCE_{hash:016X}\n");
        }
        // Like rustc's, a name is relative to the workspace if it can be.
        let workspace = env::current_dir().and_then(fs::canonicalize).unwrap_or_default();
        let name = file.strip_prefix(workspace).unwrap_or(&file).to_string_lossy();
        self.files.insert(file.clone());
        self.open.push(file.clone());
        self.add(&lines, file.parent().unwrap_or(&file), (&name, 1), has_guard)?;
        self.open.pop();
        self.code += if is_once { "#endif\n" } else { "" };
        Ok(())
    }

    fn add(
        &mut self,
        lines: &[Line<'_>],
        folder: &Path,
        (name, first): (&str, usize),
        has_guard: bool,
    ) -> Result<(), String> {
        // NVRTC copies a name into PTX without escaping it, so none may need an escape.
        let name =
            name.replace('\\', "/").replace(|c: char| "\"?".contains(c) || c.is_control(), "_");
        let at = |index: usize| format!("#line {} \"{name}\"\n", first + index);
        // The condition of a header's guard holds unless the header has been included, so it is no branch.
        let (own_depth, mut depth, mut has_included) = (usize::from(has_guard), 0, false);
        self.code += &at(0);
        for (index, line) in lines.iter().enumerate() {
            let (directive, rest) = line.directive.unwrap_or_default();
            let mut text = line.text.to_owned();
            let ends_a_branch = directive.starts_with("el") || directive == "endif";
            if ends_a_branch && depth > own_depth {
                self.branches.pop();
            }
            depth += usize::from(directive.starts_with("if"));
            depth -= usize::from(directive == "endif" && depth > 0);
            if (directive.starts_with("if") || directive.starts_with("el")) && depth > own_depth {
                self.branches.push(Vec::new());
            }
            // A comment may end before the directive, or start after it.
            let before = line
                .text
                .strip_suffix(rest)
                .and_then(|it| it.rsplit_once('#'))
                .unwrap_or_default()
                .0;
            if is_pragma_once(line) {
                text = format!("{before}{}", rest.replacen("once", "", 1));
            } else if let Some((header, is_quoted, after)) = included(directive, rest) {
                let beside = (is_quoted || Path::new(header).is_absolute()).then_some(folder);
                let mut places = beside.into_iter().chain(self.folders.iter().map(|it| &**it));
                match places.find_map(|it| Some(it.join(header)).filter(|it| it.is_file())) {
                    Some(file) => {
                        self.code += &format!("{before}\n");
                        self.header(&file)?;
                        (text, has_included) = (at(index) + after, true);
                    }
                    // It is the toolkit's, or in a branch that is not taken. With quotes, a compiler would also
                    // look in whatever folder the program runs in.
                    None => text = format!("{before}#include <{header}>{after}"),
                }
            }
            self.code += &(text + "\n");
            // A compiler ignores the `#line` after a header in a branch that it skips.
            if ends_a_branch && has_included && line.is_closed {
                self.code += &at(index + 1);
            }
        }
        match lines.last() {
            Some(last) if !last.is_closed => {
                Err(format!("`{name}` ends inside a comment, a string or a line"))
            }
            _ if depth > 0 => Err(format!("an `#if` in `{name}` has no `#endif`")),
            _ => Ok(()),
        }
    }
}

/// The header that a directive includes, whether its name is in quotes, and the rest of the line.
fn included<'a>(directive: &str, rest: &'a str) -> Option<(&'a str, bool, &'a str)> {
    let rest = Some(rest.trim_start()).filter(|_| directive == "include")?;
    let is_quoted = rest.starts_with('"');
    let (header, after) =
        rest.strip_prefix(['"', '<'])?.split_once(if is_quoted { '"' } else { '>' })?;
    Some((header, is_quoted, after))
}

/// The first word after the name of a directive.
fn operand<'a>(line: &Line<'a>, directive: &str) -> Option<&'a str> {
    let rest = line.directive.filter(|it| it.0 == directive)?.1.trim_start();
    Some(&rest[..word_len(rest)])
}

fn is_pragma_once(line: &Line<'_>) -> bool {
    operand(line, "pragma") == Some("once")
}

/// Whether all the code is between `#ifndef NAME`, `#define NAME` and their `#endif`.
fn has_guard(lines: &[Line<'_>]) -> bool {
    let code = Vec::from_iter(lines.iter().filter(|it| it.has_code));
    let [test, definition, inside @ .., last] = &code[..] else { return false };
    let mut depth = 0_usize;
    let stays_inside = inside.iter().filter_map(|it| it.directive).all(|(name, _)| {
        let is_own = depth == 0 && (name.starts_with("el") || name == "endif");
        depth =
            (depth + usize::from(name.starts_with("if"))).saturating_sub((name == "endif").into());
        !is_own
    });
    operand(test, "ifndef").is_some_and(|name| operand(definition, "define") == Some(name))
        && operand(last, "endif").is_some()
        && stays_inside
}

#[cfg(test)]
mod tests {
    use std::{env, fs, process};

    use super::Includer;

    /// The code of `text` beside these files, with `dir` as an include folder.
    fn code(test: &str, files: &[(&str, &str)], text: &str) -> Result<String, String> {
        let root = env::temp_dir().join(format!("sycl-includes-{}-{test}", process::id()));
        fs::create_dir_all(root.join("dir")).unwrap();
        files.iter().for_each(|(name, text)| fs::write(root.join(name), text).unwrap());
        let code = Includer::new(vec![root.join("dir")]).of_text(text, &root, ("a\"b.rs", 10));
        fs::remove_dir_all(root).unwrap();
        code
    }

    #[test]
    fn a_header_is_found_as_a_compiler_finds_it() {
        let files = [
            ("a.h", "beside"),
            ("dir/a.h", "\u{feff}inside\r\n#include \"../b.h\""),
            ("b.h", "up"),
        ];
        let text =
            "#include \"a.h\"\n # include <a.h> /* x\n*/\n#include \"absent.h\"\n#include <b.h>";
        let code = code("found", &files, text).unwrap();
        let lines =
            code.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with("#line"));
        let expected =
            ["beside", "inside", "up", "/* x", "*/", "#include <absent.h>", "#include <b.h>"];
        assert_eq!(Vec::from_iter(lines), expected);
        assert!(code.contains("#line 11 \"a_b.rs\"\n /* x"), "{code}");
    }

    #[test]
    fn a_copy_is_left_out_only_if_an_earlier_one_surely_counts() {
        let files = [
            ("once.h", "#pragma once\nfirst\n#include \"guarded.h\""),
            ("guarded.h", "// G\n#ifndef G\n#define G\n#include \"once.h\"\nsecond\n#endif"),
            ("plain.h", "#ifndef P\n#define P\n#else\nthird\n#endif"),
        ];
        let all = "#include \"once.h\"\n#include \"guarded.h\"\n#include \"plain.h\"\n".repeat(2);
        let text = format!("#if A\n{all}#else\n{all}#endif\n{all}#if B\n{all}#endif");
        let code = code("copies", &files, &text).unwrap();
        let counts = ["first", "second", "third", "#pragma", "#ifndef SYCL_ONCE"];
        assert_eq!(counts.map(|it| code.matches(it).count()), [3, 3, 8, 0, 3], "{code}");
    }

    #[test]
    fn text_cannot_swallow_what_follows_it() {
        for text in ["a /* b", "a \\", "#if A", "R\"(a", "a\0"] {
            assert!(code("open", &[], text).is_err(), "{text}");
        }
        let endless = code("cycle", &[("a.h", "#include \"a.h\"")], "#include \"a.h\"");
        assert!(endless.unwrap().contains("#error a header includes itself"));
    }
}
