//! The part of a key that stands for the headers which a driver's compiler reads.
//!
//! The application's own headers are inside the code already. These are the toolkit's and the system's.

use std::collections::btree_map::{BTreeMap, Entry};
use std::fs;
use std::path::{Path, PathBuf};

/// The path, size and time of each file in the `folders` that the code may include, directly or not. It is `None` if
/// those files cannot be told.
pub fn identity(code: &[u8], folders: &[PathBuf]) -> Option<String> {
    let code = String::from_utf8_lossy(code);
    let names = includes(&code).collect::<Option<Vec<_>>>()?;
    if folders.is_empty() && !names.is_empty() {
        return None;
    }
    let (mut due, mut found) = (candidates(names, None, folders), BTreeMap::new());
    while let Some(path) = due.pop() {
        let Some(path) = fs::canonicalize(path).ok().filter(|it| it.is_file()) else { continue };
        if let Entry::Vacant(entry) = found.entry(path.clone()) {
            let (file, text) = (fs::metadata(&path).ok()?, fs::read(&path).ok()?);
            let text = String::from_utf8_lossy(&text);
            due.extend(candidates(includes(&text).flatten(), path.parent(), folders));
            entry.insert((file.len(), file.modified().ok()));
        }
    }
    Some(format!("{folders:?} {found:?}"))
}

/// The name in each `#include`, or `None` where a macro gives it. No condition is evaluated.
fn includes(text: &str) -> impl Iterator<Item = Option<&str>> {
    let directives = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    directives.filter_map(|it| it.trim_start().strip_prefix("include")).map(|rest| {
        let rest = rest.trim_start_matches("_next").trim_start().strip_prefix(['"', '<'])?;
        rest.split(['"', '>']).next()
    })
}

fn candidates<'a>(
    names: impl IntoIterator<Item = &'a str>,
    beside: Option<&Path>,
    folders: &[PathBuf],
) -> Vec<PathBuf> {
    let places = || beside.into_iter().chain(folders.iter().map(|it| &**it));
    names.into_iter().flat_map(|name| places().map(move |it| it.join(name))).collect()
}

#[cfg(test)]
mod tests {
    use std::{env, fs, process};

    use super::identity;

    #[test]
    fn a_change_to_a_nested_header_changes_the_identity() {
        let folders = [env::temp_dir().join(format!("sycl-headers-{}", process::id()))];
        fs::create_dir_all(folders[0].join("lib")).unwrap();
        let write = |name: &str, text: &str| fs::write(folders[0].join(name), text).unwrap();
        let current = || identity(b" # include <lib/a.h>\n", &folders).unwrap();
        write("lib/a.h", "#include \"b.h\"");
        write("lib/b.h", "#include <lib/a.h>");
        let before = current();
        write("unused.h", "");
        assert_eq!(current(), before);
        write("lib/b.h", "#include <lib/a.h>\nint b;");
        assert_ne!(current(), before);
        assert_eq!(identity(b"#include NAME", &folders), None);
        assert_eq!(identity(b"#include <lib/a.h>", &[]), None);
        fs::remove_dir_all(&folders[0]).unwrap();
    }
}
