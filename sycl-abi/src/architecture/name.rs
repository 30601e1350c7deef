//! Architectures as text.

use std::fmt;
use std::str::FromStr;

use super::{ArchCategory, Architecture, ROWS, family};

/// A length that no valid name reaches. An error compares and quotes only this much of the user's text.
const MAX_NAME_LEN: usize = 64;

/// Text that names no [`Architecture`] or [`Target`](super::Target). It says what to type.
#[derive(Clone, PartialEq, Eq)]
pub struct ParseNameError(String);

impl ParseNameError {
    /// Suggests the nearest of `names`, if one is near, and else the `examples`.
    pub(super) fn new(
        text: &str,
        what: &str,
        names: impl Iterator<Item = String>,
        examples: &str,
    ) -> Self {
        let text = String::from_iter(text.trim().chars().take(MAX_NAME_LEN));
        let typed = normalise(&text);
        let distance_to = |name: &String| {
            let short = without_category(name).1;
            // A name's first word alone, such as `bmg` for `bmg_g21`, counts as a perfect match.
            let start = short.split('_').next().filter(|start| *start != "sm").unwrap_or(short);
            match without_category(&typed).1 == start {
                true => 0,
                false => edit_distance(&typed, name).min(edit_distance(&typed, short)),
            }
        };
        let nearest = names.min_by_key(distance_to);
        let advice = match nearest.filter(|name| distance_to(name) <= (typed.len() / 3).min(3)) {
            Some(name) => format!("Did you mean `{name}`?"),
            None => format!("Give one such as {examples}."),
        };
        Self(format!("`{}` is not {what}. {advice}", text.escape_debug()))
    }
}

impl fmt::Display for ParseNameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Readable, because this is what `main` and `unwrap` print.
impl fmt::Debug for ParseNameError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for ParseNameError {}

fn edit_distance(from: &str, to: &str) -> usize {
    let mut costs = Vec::from_iter(0..=to.len());
    for (row, from) in from.bytes().enumerate() {
        let mut diagonal = std::mem::replace(&mut costs[0], row + 1);
        for (column, to) in to.bytes().enumerate() {
            let replaced = diagonal + usize::from(from != to);
            diagonal = costs[column + 1];
            costs[column + 1] = replaced.min(diagonal + 1).min(costs[column] + 1);
        }
    }
    costs[to.len()]
}

/// Lower case, with one `_` wherever people put spaces, dashes or dots.
pub(super) fn normalise(text: &str) -> String {
    let is_separator = |c: char| c.is_whitespace() || "_-.\u{feff}".contains(c);
    let words = text.split(is_separator).filter(|word| !word.is_empty());
    Vec::from_iter(words).join("_").to_ascii_lowercase()
}

fn without_category(name: &str) -> (Option<ArchCategory>, &str) {
    let strip = |category: ArchCategory| {
        Some((Some(category), name.strip_prefix(category.name())?.strip_prefix('_')?))
    };
    ArchCategory::ALL.iter().copied().find_map(strip).unwrap_or((None, name))
}

/// Parses a number of at most four digits, which is enough for any version, with no sign.
fn number(digits: &str, radix: u32) -> Option<u32> {
    let is_plain = digits.len() <= 4 && digits.chars().all(|c| c.is_digit(radix));
    u32::from_str_radix(digits, radix).ok().filter(|_| is_plain)
}

/// Parses an AMD name such as `gfx90a:xnack-`. The features after the colon are ignored, since our images
/// name none and so run with any.
pub(super) fn parse_gfx(name: &str) -> Option<Architecture> {
    let digits = name.split(':').next()?.strip_prefix("gfx")?.trim_start_matches('_');
    let (major, rest) = digits.split_at_checked(digits.len().checked_sub(2)?)?;
    let major = number(major, 10).filter(|&major| major >= 6)?;
    Some(Architecture { family: family::AMD_GPU, number: major << 8 | number(rest, 16)? })
}

/// Parses an NVIDIA name such as `sm_90`. A final `a` or `f` is ignored, since it only unlocks instructions
/// that no kernel uses.
fn parse_sm(name: &str) -> Option<Architecture> {
    let digits = name.strip_prefix("sm")?.trim_start_matches('_');
    let number = number(digits.strip_suffix(['a', 'f']).unwrap_or(digits), 10)?;
    (number >= 10).then_some(Architecture { family: family::NVIDIA_GPU, number })
}

fn parse_ip_version(name: &str) -> Option<Architecture> {
    let parts: Vec<u32> = name.split('_').map(|part| number(part, 10)).collect::<Option<_>>()?;
    let [major @ 1..1024, minor @ 0..256, _stepping] = parts[..] else { return None };
    Some(Architecture { family: family::INTEL_GPU, number: major << 8 | minor })
}

impl Architecture {
    /// Parses a normalised name, with or without its category's prefix, such as `nvidia_gpu_sm_90` or
    /// `sm_90`.
    pub(super) fn parse(normalised: &str) -> Option<Self> {
        let (category, name) = without_category(normalised);
        let letters = name.replace('_', "");
        let is_typed = |known: &str| known.replace('_', "") == letters;
        let row = ROWS.iter().find(|row| {
            is_typed(without_category(&row.name.to_ascii_lowercase()).1)
                || row.aliases.iter().copied().any(is_typed)
        });
        let found = row.map(|row| row.architecture);
        let found = found.or(parse_sm(name)).or(parse_gfx(name)).or(parse_ip_version(name));
        found.filter(|found| category.is_none() || found.category() == category)
    }

    /// The name without its category's prefix.
    pub(super) fn short_name(self) -> String {
        let Self { family, number } = self;
        match (family, self.row()) {
            (_, Some(row)) => without_category(&row.name.to_ascii_lowercase()).1.into(),
            (family::NVIDIA_GPU, None) => format!("sm_{number}"),
            (family::AMD_GPU, None) => format!("gfx{}{:02x}", number >> 8, number & 0xff),
            (_, None) => self.ip_version(),
        }
    }

    /// An Intel GPU's IP version, such as `12_60_0`.
    pub(super) fn ip_version(self) -> String {
        format!("{}_{}_0", self.number >> 8, self.number & 0xff)
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.category() {
            Some(category) => f.pad(&format!("{category}_{}", self.short_name())),
            None => f.pad(&self.short_name()),
        }
    }
}

impl fmt::Debug for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// Ignores case, takes spaces, dashes and dots for `_`, and needs no prefix such as `nvidia_gpu_`.
impl FromStr for Architecture {
    type Err = ParseNameError;

    fn from_str(text: &str) -> Result<Self, ParseNameError> {
        Self::parse(&normalise(text)).ok_or_else(|| {
            let examples =
                "x86_64, intel_cpu_spr, intel_gpu_pvc, nvidia_gpu_sm_90 or amd_gpu_gfx942";
            let names = Self::all().map(|known| known.to_string());
            ParseNameError::new(text, "an architecture", names, examples)
        })
    }
}
