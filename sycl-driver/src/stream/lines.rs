//! The `#line` directives in a Rust kernel's CUDA or HIP C++.
//!
//! They name files as rustc does: relative to the workspace, for the workspace's own crates. The kernel cache's
//! keys have those names, and so do not depend on where the project is. But profilers and debuggers need a path
//! that they can open, so the driver's compiler is given absolute ones.

use std::collections::HashMap;
use std::env;
use std::path::{Path, PathBuf};

use sycl_core::hal::LINE_DIRECTIVE;

/// The code with an absolute path in place of each relative one whose file can be found.
pub(super) fn with_absolute_paths(code: &str) -> String {
    // The program is usually in the workspace's `target`, and is usually run from inside the workspace.
    let manifest = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let starts = [manifest, env::current_exe().ok(), env::current_dir().ok()];
    resolved(code, &Vec::from_iter(starts.into_iter().flatten()))
}

/// Looks for each file in `starts` and in the folders above them.
fn resolved(code: &str, starts: &[PathBuf]) -> String {
    let find = |file: &str| {
        let folders = starts.iter().flat_map(|start| start.ancestors());
        let path = folders.map(|folder| folder.join(file)).find(|path| path.is_file())?;
        as_literal(&path)
    };
    let (mut found, mut done) = (HashMap::new(), String::new());
    for line in code.split_inclusive('\n') {
        let parts = line.strip_prefix(LINE_DIRECTIVE).and_then(|rest| rest.split_once(" \""));
        if let Some((number, rest)) = parts
            && let Some(file) = rest.strip_suffix("\"\n")
            && let Some(path) = found.entry(file).or_insert_with(|| find(file))
        {
            done += &format!("{LINE_DIRECTIVE}{number} \"{path}\"\n");
        } else {
            done += line;
        }
    }
    done
}

/// The path as the contents of a string literal, or `None` if it would need an escape. NVRTC copies a path
/// into PTX without escaping it again.
fn as_literal(path: &Path) -> Option<String> {
    let path = path.to_str()?.replace(std::path::MAIN_SEPARATOR, "/");
    (!path.contains(|c: char| c.is_control() || "\"\\?".contains(c))).then_some(path)
}

#[cfg(test)]
mod tests {
    use std::path::{Path, PathBuf};

    #[test]
    fn only_a_directives_file_that_exists_is_made_absolute() {
        let root = env!("CARGO_MANIFEST_DIR");
        let rest = "#line 4\n#line 5 \"src/missing.rs\"\nasm(\"src/lib.rs\");\n";
        let code = format!("#line 3 \"src/lib.rs\"\n{rest}");
        let expected = format!("#line 3 \"{}/src/lib.rs\"\n{rest}", root.replace('\\', "/"));
        assert_eq!(super::resolved(&code, &[PathBuf::from(root).join("src/stream")]), expected);
    }

    #[test]
    fn a_folder_that_would_end_the_literal_is_not_used() {
        for path in ["/a\"b/c.rs", "/a\nb/c.rs", "/a??/c.rs"] {
            assert_eq!(super::as_literal(Path::new(path)), None);
        }
        assert_eq!(super::as_literal(Path::new("/é a/c.rs")).unwrap(), "/é a/c.rs");
    }
}
