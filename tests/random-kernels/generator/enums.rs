//! Enums of every representation, whose variants are imported, renamed, cast, compared and matched.

use std::ops::RangeInclusive;

use crate::program::{INTEGERS, Writer};

#[derive(Clone, Copy, PartialEq)]
enum Fields {
    None,
    Tuple,
    Named,
}

impl Fields {
    /// What follows the variant's name in a declaration, an expression or a pattern.
    fn holding(self, field: &str) -> String {
        match self {
            Self::None => String::new(),
            Self::Tuple => format!("({field})"),
            Self::Named => format!(" {{ field: {field} }}"),
        }
    }
}

struct Variant {
    name: String,
    fields: Fields,
    /// The ways to write it where the scenario is.
    paths: Vec<String>,
}

fn range_of(integer: &str) -> RangeInclusive<i128> {
    let bits = integer[1..].parse().unwrap_or(usize::BITS);
    match integer.starts_with('i') {
        true => -(1 << (bits - 1))..=(1 << (bits - 1)) - 1,
        false => 0..=(1 << bits) - 1,
    }
}

impl Writer {
    pub fn generated_enum(&mut self) -> String {
        let (name, has_fields) = (self.name("Enum"), self.below(3) == 0);
        let mut variants = Vec::from_iter((0..1 + self.below(4)).map(|_| {
            let variant = self.name("Variant");
            let fields = match has_fields {
                true => self.pick(&[Fields::None, Fields::Tuple, Fields::Named]),
                false => Fields::None,
            };
            Variant { paths: vec![format!("{name}::{variant}")], name: variant, fields }
        }));
        let has_fields = variants.iter().any(|variant| variant.fields != Fields::None);
        self.declare_enum(&name, &variants, has_fields);

        let mut body = self.import(&name, &mut variants);
        for variable in ["a", "b"] {
            body += &format!("let {variable} = {};\n", self.any_variant(&variants));
        }
        let mut arms = String::new();
        for (number, variant) in variants.iter().enumerate().rev() {
            let value = if variant.fields == Fields::None { "" } else { "x as u64 ^ " };
            let path = self.pick(&variant.paths);
            arms += &format!("{path}{} => {value}{number}, ", variant.fields.holding("x"));
        }
        body += &format!("mix(out, match a {{ {arms}}});\n");
        let comparison =
            self.pick(&["a < b", "a >= b", "a == b", "a.cmp(&b) as i8", "a.max(b) != a"]);
        body += &format!("mix(out, ({comparison}) as u64);\n");
        if !has_fields {
            let variant = &variants[self.below(variants.len())];
            for value in ["b".into(), self.pick(&variant.paths)] {
                body += &format!("mix(out, {value} as {} as u64);\n", self.pick(&INTEGERS));
            }
        }
        body
    }

    fn declare_enum(&mut self, name: &str, variants: &[Variant], has_fields: bool) {
        // An enum with fields may have explicit discriminants only if it names an integer.
        let (repr, integer, may_be_explicit) = match self.below(6) {
            0 => (String::new(), "isize", !has_fields),
            1 => ("#[repr(C)] ".into(), "i32", !has_fields),
            _ => {
                let integer = self.pick(&INTEGERS);
                (format!("#[repr({integer})] "), integer, true)
            }
        };
        let (range, mut taken, mut list) = (range_of(integer), Vec::new(), String::new());
        let (min, max) = (*range.start(), *range.end());
        for variant in variants {
            let is_free = |it: &i128| range.contains(it) && !taken.contains(it);
            let mut discriminant = taken.last().map_or(0, |last| last + 1);
            list += &format!("{}{}", variant.name, variant.fields.holding("u8"));
            if !is_free(&discriminant) || (may_be_explicit && self.below(2) == 0) {
                let edges = [min, min + 1, -2, -1, 0, 1, 5, max / 2, max / 2 + 1, max - 1, max];
                discriminant = self.pick(&Vec::from_iter(edges.into_iter().filter(is_free)));
                list += &format!(" = {discriminant}");
            }
            list += ", ";
            taken.push(discriminant);
        }
        self.items += &format!(
            "#[device]\n#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]\n{repr}enum {name} {{ {list}}}\n"
        );
    }

    /// Imports the variants, into the module or into the block. Returns what the block needs.
    fn import(&mut self, name: &str, variants: &mut [Variant]) -> String {
        let mut aliases = Vec::from_iter(variants.iter().map(|variant| variant.name.clone()));
        let way = self.below(4);
        match way {
            0 | 1 => {}
            2 => aliases.fill_with(|| self.name("Alias")),
            // Each variant goes by the name of another.
            _ => aliases.rotate_left(1),
        }
        let mut list = String::new();
        for (variant, alias) in variants.iter_mut().zip(aliases) {
            list += &match variant.name == alias {
                true => format!("{alias}, "),
                false => format!("{} as {alias}, ", variant.name),
            };
            variant.paths.push(alias);
        }
        let import = match way {
            0 => format!("use {name}::*;\n"),
            _ => format!("use {name}::{{{list}}};\n"),
        };
        if self.below(2) == 0 {
            return import;
        }
        self.items += &import;
        String::new()
    }

    /// An expression that gives each variant to some work-items.
    fn any_variant(&mut self, variants: &[Variant]) -> String {
        let mut arms = String::new();
        for (number, variant) in variants.iter().enumerate().rev() {
            let pattern = if number == 0 { "_".into() } else { number.to_string() };
            let fields = variant.fields.holding(&format!("{} as u8 % 3", self.word()));
            arms += &format!("{pattern} => {}{fields}, ", self.pick(&variant.paths));
        }
        format!("match *own % {} % {} {{ {arms}}}", self.pick(&[5, 7, 11, 13]), variants.len())
    }
}
