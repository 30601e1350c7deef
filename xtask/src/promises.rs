//! Keeps the lists in `tests/promises`. An item joins one when the user docs show it, and leaves only when
//! CHANGELOG.md has its upgrade step.

use std::collections::{BTreeSet, HashSet};
use std::fs;

use crate::tools::write_or_compare;
use crate::{Result, workspace};

const USER_DOCS: [&str; 3] = ["README.md", "docs", "examples"];

/// The pages for those who work on the project, and cargo's output.
const LEFT_OUT: [&str; 3] = ["architecture.md", "testing.md", "target"];

/// Every word of the README, the manual and the Rust examples.
pub struct UserDocs(HashSet<String>);

impl UserDocs {
    pub fn read() -> Result<Self> {
        let (mut text, mut paths) =
            (String::new(), Vec::from(USER_DOCS.map(|it| workspace().join(it))));
        while let Some(path) = paths.pop() {
            if LEFT_OUT.iter().any(|name| path.ends_with(name)) {
                continue;
            }
            paths.extend(fs::read_dir(&path).into_iter().flatten().flatten().map(|it| it.path()));
            if path.extension().is_some_and(|it| it == "md" || it == "rs") {
                text += &fs::read_to_string(path)?;
            }
        }
        Ok(Self::of(&text))
    }

    fn of(text: &str) -> Self {
        Self(text.split(|c| !is_in_a_name(c)).map(String::from).collect())
    }

    /// The items that the docs name. A manual often calls a method without naming its type, so a method's
    /// name counts for the type too. A type's impls, variants and constants are shown with it.
    pub fn shown<'a>(&self, items: &'a BTreeSet<String>) -> HashSet<&'a str> {
        let names = Vec::from_iter(items.iter().map(|item| rust_name(item)));
        let is_method = |member: &str| member.starts_with(char::is_lowercase);
        let members = names.iter().filter_map(|name| name.split_once("::"));
        let called =
            HashSet::<&str>::from_iter(members.filter(|it| self.0.contains(it.1)).map(|it| it.0));
        let is_shown = |name: &str| match name.split_once("::").unwrap_or((name, "")) {
            (_, member) if is_method(member) => self.0.contains(member),
            (owner, _) => self.0.contains(owner) || called.contains(owner),
        };
        items
            .iter()
            .zip(&names)
            .filter(|(_, name)| is_shown(name))
            .map(|(item, _)| &**item)
            .collect()
    }
}

fn is_in_a_name(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// What a changelog calls the item of this line: `Buffer::len`, `make_queue`, or for an impl its type.
pub fn rust_name(item: &str) -> String {
    let mut depth = 0;
    let is_outside_generics = |c: &char| {
        depth += i32::from(*c == '<') - i32::from(*c == '>');
        depth == 0 && *c != '>'
    };
    let plain = String::from_iter(item.replace("->", "").chars().filter(is_outside_generics));
    let head = plain.split(['(', '=']).next().unwrap_or_default();
    let mut paths =
        head.split(": ").next().unwrap_or_default().split(' ').filter(|it| it.contains("::"));
    let path = paths.clone().rfind(|it| it.contains("sycl")).or(paths.next()).unwrap_or_default();
    let parts = Vec::from_iter(path.split("::").map(|it| it.trim_matches(|c| !is_in_a_name(c))));
    let is_type = |it: &str| it.starts_with(char::is_uppercase) || it.ends_with(char::is_numeric);
    match parts[..] {
        [.., owner, member] if is_type(owner) => format!("{owner}::{member}"),
        _ => parts.last().copied().unwrap_or_default().into(),
    }
}

/// The constant, type or function of this line. A field goes by its struct.
pub fn c_name(item: &str) -> String {
    let head = item.split(['(', '[']).next().unwrap_or_default();
    let is_ours = |word: &&str| word.to_lowercase().starts_with("sycl_");
    let own = |text: &str| text.split(|c| !is_in_a_name(c)).rfind(is_ours).map(String::from);
    own(head).or_else(|| own(item)).unwrap_or_default()
}

/// Adds the `items` that are shown to the list in `file`, or with `check` expects them to be there.
pub fn update(
    file: &str,
    items: &BTreeSet<String>,
    is_shown: impl Fn(&str) -> bool,
    name_of: fn(&str) -> String,
    check: bool,
) -> Result {
    let listed = fs::read_to_string(workspace().join(file))?;
    let changelog = fs::read_to_string(workspace().join("CHANGELOG.md"))?;
    let broken = broken(&listed, items, &changelog, name_of).join("\n");
    if !broken.is_empty() {
        let advice = "Bring them back, or give each its upgrade step under \"Removed or changed items\" in \
                      CHANGELOG.md. If no program can tell the difference, delete their lines.";
        return Err(
            format!("these items of {file} have gone or changed:\n{broken}\n{advice}").into()
        );
    }
    let listed = HashSet::<&str>::from_iter(listed.lines());
    let promised = items.iter().filter(|item| listed.contains(item.as_str()) || is_shown(item));
    write_or_compare(
        file,
        &String::from_iter(promised.map(|item| format!("{item}\n"))),
        check,
        "api",
    )
}

/// The listed items that are gone, and that the changelog does not name in backticks under its heading for
/// those. A type's name there covers its members.
fn broken<'a>(
    listed: &'a str,
    items: &BTreeSet<String>,
    changelog: &str,
    name_of: fn(&str) -> String,
) -> Vec<&'a str> {
    let newest_release = changelog.split("\n## ").nth(1).unwrap_or_default();
    let steps =
        newest_release.split("\n### ").find(|it| it.starts_with("Removed or changed items"));
    let named = HashSet::<&str>::from_iter(steps.unwrap_or_default().split('`').skip(1).step_by(2));
    let has_a_step = |line: &str| {
        let name = name_of(line);
        named.contains(&*name) || name.split_once("::").is_some_and(|it| named.contains(it.0))
    };
    listed.lines().filter(|&line| !items.contains(line) && !has_a_step(line)).collect()
}

#[cfg(test)]
mod tests {
    use super::{UserDocs, broken, c_name, rust_name};

    const LEN: &str = "pub fn sycl_core::Buffer<T>::len(&self) -> usize";
    const SEND: &str = "impl<T: bytemuck::Pod> core::Send for sycl_core::Buffer<T>";
    const MAKE: &str =
        "pub unsafe fn sycl_opencl::make_queue(sycl_opencl::Queue) -> sycl_core::Queue";

    #[test]
    fn each_line_has_the_name_that_a_user_knows() {
        for (line, name) in [
            (LEN, "Buffer::len"),
            (SEND, "Buffer"),
            (MAKE, "make_queue"),
            ("impl sycl_core::Number for f64", "Number"),
            ("pub fn f64::exp2(self) -> Self", "f64::exp2"),
            ("pub sycl_core::prelude::Errc::Build", "Errc::Build"),
            ("pub const sycl_core::Target::SPIR64: sycl_core::Other", "Target::SPIR64"),
            ("pub proc macro sycl_macros::#[kernel]", "kernel"),
        ] {
            assert_eq!(rust_name(line), name);
        }
        assert_eq!(c_name("sycl_status_t sycl_queue_wait(sycl_queue_t *queue)"), "sycl_queue_wait");
        assert_eq!(c_name("typedef struct sycl_launch_t [03] sycl_text_t name"), "sycl_launch_t");
    }

    #[test]
    fn only_what_the_docs_name_is_shown() {
        let items = [LEN, SEND, MAKE].map(String::from).into();
        let shown =
            |docs| [LEN, SEND, MAKE].map(|item| UserDocs::of(docs).shown(&items).contains(item));
        assert_eq!(shown("`Buffer::zeroed` and `make_queue`"), [false, true, true]);
        assert_eq!(shown("Call `x.len()`."), [true, true, false]);
        assert_eq!(shown("length"), [false; 3]);
    }

    #[test]
    fn an_item_may_go_only_with_an_upgrade_step_in_the_newest_release() {
        let (listed, left) = ([LEN, SEND, MAKE].join("\n"), [MAKE.to_owned()].into());
        let lost = |changelog| broken(&listed, &left, changelog, rust_name);
        assert_eq!(lost("# A\n## New\n### Other\n`Buffer`"), [LEN, SEND]);
        assert_eq!(
            lost("# A\n## New\n## Old\n### Removed or changed items\n`Buffer`"),
            [LEN, SEND]
        );
        assert_eq!(lost("# A\n## New\n### Removed or changed items\n`Buffer::len` is"), [SEND]);
        assert!(lost("# A\n## New\n### Removed or changed items\n`Buffer` is").is_empty());
    }
}
