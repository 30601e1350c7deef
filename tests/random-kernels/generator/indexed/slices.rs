//! Statements that take parts of slices. The loads from a part rely on the check that made it, and have none of
//! their own.

use super::Generator;
use super::statements::hashed;

impl Generator {
    /// A part of the `slice`, and its length.
    fn part(&mut self, slice: &str) -> (String, &'static str) {
        let (start, len) = (self.number(1), self.random.pick(&["n", "4", "8", "(n * 4)"]));
        let part = match self.random.below(3) {
            0 => format!("&{slice}[{start}..{start} + {len}]"),
            1 => format!("&{slice}[{start}..][..{len}]"),
            _ => format!("&{slice}[{start} * {len}..({start} + 1) * {len}]"),
        };
        (part, len)
    }

    pub fn sub_slice(&mut self) -> String {
        let slice = self.slice();
        let ((part, len), size) = (self.part(slice), self.random.pick(&["2", "3", "4", "n"]));
        let place = self.random.pick(&["0", "1", "it.len() - 1"]);
        let (items, element) = match self.random.below(8) {
            0 => ("iter()".into(), "(*it)".into()),
            1 => ("iter().rev()".into(), "(*it)".into()),
            2 => ("iter().zip(halves)".into(), "(*it.0)".into()),
            3 | 4 => (format!("windows({size})"), format!("it[{place}]")),
            5 => (format!("chunks({size})"), format!("it[{place}]")),
            6 => (format!("chunks_exact({size})"), format!("it[{place}]")),
            _ => {
                let element = format!("part[{} % {len}]", self.number(1));
                return format!("let part = {part};\n{}", hashed(self.word(slice, &element)));
            }
        };
        let mut body = hashed(self.word(slice, &element));
        if self.one_in(3) {
            body += &hashed("halves[sum as usize & 63] as u32");
        }
        format!("let part = {part};\nfor it in part.{items} {{\n{body}}}\n")
    }

    /// A loop in which each iteration reads the slice that the one before has made.
    pub fn carried_slice(&mut self) -> String {
        let slice = self.slice();
        let (part, step) = (self.part(slice).0, self.random.pick(&["1", "2", "4", "n"]));
        let (head, next) = match self.random.below(6) {
            0 | 1 => ("while !rest.is_empty()", format!("&rest[{step}..]")),
            2 => ("while !rest.is_empty()", format!("rest.split_at({step}).1")),
            3 => ("while rest.len() > 1", format!("&rest[..rest.len().wrapping_sub({step})]")),
            4 => ("for k in 0..m", format!("&{slice}[k * {step}..][..{step}]")),
            _ => ("for k in 0..m", format!("&{slice}[..=bytes[k] as usize]")),
        };
        let place = self.random.pick(&["0", "0", "rest.len().wrapping_sub(1)"]);
        let body = hashed(self.word(slice, &format!("rest[{place}]")));
        format!("let mut rest = {part};\n{head} {{\n{body}rest = {next};\n}}\n")
    }
}
