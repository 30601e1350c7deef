//! Keeps the imports of the crate's folders as the table in docs/architecture.md gives them.

use std::fs;
use std::path::Path;

/// Each folder, and the other folders that it may use.
const FOLDERS: [(&str, &[&str]); 6] = [
    ("ir", &[]),
    ("front", &["ir"]),
    ("analysis", &["ir"]),
    ("passes", &["ir", "analysis"]),
    ("back", &["ir"]),
    ("interpreter", &["ir"]),
];

/// The code in all files under `path`, without its comments.
fn code(path: &Path) -> String {
    if path.is_dir() {
        return path.read_dir().unwrap().map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    text.split_inclusive('\n').filter(|line| !line.trim_start().starts_with("//")).collect()
}

#[test]
fn each_folder_uses_only_those_below_it() {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    for folder in source.read_dir().unwrap().map(|it| it.unwrap().path()).filter(|it| it.is_dir()) {
        let name = folder.file_name().unwrap().to_str().unwrap();
        let (_, used) =
            FOLDERS.iter().find(|it| it.0 == name).expect("each folder is in the table");
        for path in code(&folder).split("crate::").skip(1) {
            let module = path.split([':', ';']).next().unwrap();
            assert!(module == name || used.contains(&module), "`{name}` uses `crate::{module}`");
        }
    }
}
