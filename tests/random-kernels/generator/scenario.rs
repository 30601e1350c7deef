//! What all scenarios share.
//!
//! A *scenario* is a block in the kernel that tries one subject, and mixes what it sees into `out`. It
//! borrows only variables of its own, so the rest of the kernel cannot upset the borrow checker. Its
//! numbers are `u64`s, and it never panics. The items that it uses are in `shared.rs`.

use crate::program::{ARRAY_LEN, Type, Writer};

/// Writes the statements of a scenario.
pub type Scenario = fn(&mut Writer) -> String;

pub const SCENARIOS: [Scenario; 5] = [
    Writer::capturing_closure,
    Writer::reassigned_references,
    Writer::iterator_chain,
    Writer::generated_enum,
    Writer::shadowed_names,
];

/// A variable, or a field at some depth inside one.
pub struct Home {
    pub declaration: String,
    pub place: String,
}

impl Writer {
    pub fn next_scenario(&mut self) -> Option<String> {
        let scenario = self.scenarios.pop()?;
        Some(format!("{{\n{}}}\n", scenario(self)))
    }

    /// A `u64` that is known only at run time.
    pub fn word(&mut self) -> String {
        let mut integers = self.visible_variables();
        integers.retain(|it| matches!(it.ty, Type::Integer(_)));
        match self.below(4) {
            0 if !integers.is_empty() => format!("({} as u64)", self.pick(&integers).name),
            _ => format!("(*own ^ {})", self.below(1000)),
        }
    }

    /// An array of different `u64`s.
    pub fn words(&mut self) -> String {
        let mut words = Vec::from_iter((0..ARRAY_LEN).map(|_| format!("{}_u64", self.below(1000))));
        words[self.below(ARRAY_LEN)] = self.word();
        format!("[{}]", words.join(", "))
    }

    /// A condition that holds for about half of the work-items.
    pub fn coin(&mut self) -> String {
        format!("(*own & {} == 0)", 1 << self.below(6))
    }

    /// A `usize` below the limit, which is known either at once or only at run time.
    pub fn count_below(&mut self, limit: usize) -> String {
        match self.below(2) {
            0 => format!("{}_usize", self.below(limit)),
            _ => format!("(*own as usize % {} % {limit})", self.pick(&[7, 11, 13])),
        }
    }

    /// Chooses a template, and gives each `WORD` and `COIN` in it a value of its own.
    pub fn pick_filled(&mut self, templates: &[&str]) -> String {
        let mut text = self.pick(templates).to_owned();
        for (hole, fill) in [("WORD", Self::word as Scenario), ("COIN", Self::coin)] {
            while text.contains(hole) {
                text = text.replacen(hole, &fill(self), 1);
            }
        }
        text
    }

    /// Declares a mutable variable that holds the value, itself or in tuples and structs.
    pub fn home_for(&mut self, value: &str) -> Home {
        let (name, mut value, mut fields) = (self.name("home"), value.to_owned(), String::new());
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            let (wrapper, field) = self.pick(&[
                ("(#,)", ".0"),
                ("(7_u8, #)", ".1"),
                ("Holder { held: #, beside: 7 }", ".held"),
            ]);
            (value, fields) = (wrapper.replace('#', &value), format!("{field}{fields}"));
        }
        Home { declaration: format!("let mut {name} = {value};\n"), place: name + &fields }
    }

    /// As [`Self::home_for`], but the place may lie behind a mutable reference, as the fields of `self` do.
    pub fn borrowed_home_for(&mut self, value: &str) -> Home {
        if self.below(4) > 0 {
            return self.home_for(value);
        }
        let (owner, name) = (self.name("owner"), self.name("home"));
        let declaration = format!(
            "let mut {owner} = Holder {{ held: {value}, beside: 7 }}; let {name} = &mut {owner};\n"
        );
        Home { declaration, place: name + ".held" }
    }
}
