//! Names that nested blocks shadow with `let`, `use`, `const`, `static` and `fn`.
//!
//! An item holds in its whole block, even above its own line, and hides the variables of outer blocks. A
//! `let` holds from its line on, and hides items. A named item hides what a glob brings into its block.

use crate::program::Writer;

/// `shared.rs` defines these names at its top level, and again in each of the modules.
const FUNCTIONS: [&str; 2] = ["step", "turn"];
const CONSTANTS: [&str; 2] = ["LIMIT", "BASE"];
const MODULES: [&str; 2] = ["first", "second"];

/// For each of [`FUNCTIONS`], whether the name stands for a number at this point.
type AreNumbers = [bool; 2];

impl Writer {
    pub fn shadowed_names(&mut self) -> String {
        self.shadowing_block([false; 2], 2)
    }

    fn shadowing_block(&mut self, mut are_numbers: AreNumbers, depth: usize) -> String {
        let mut items = String::new();
        if self.below(3) == 0 {
            items += &format!("use {}::*;\n", self.pick(&MODULES));
            are_numbers = [false; 2];
        }
        for (name, is_number) in FUNCTIONS.iter().zip(&mut are_numbers) {
            let number = self.below(1000);
            items += &match self.below(8) {
                0 => format!("#[device] fn {name}(x: u64) -> u64 {{ x ^ {number} }}\n"),
                1 | 2 => self.import_as(name, &FUNCTIONS),
                _ => continue,
            };
            *is_number = false;
        }
        for name in CONSTANTS {
            items += &match self.below(6) {
                0 => format!("const {name}: u64 = {};\n", self.below(1000)),
                1 => format!("static {name}: u64 = {};\n", self.below(1000)),
                2 => self.import_as(name, &CONSTANTS),
                _ => continue,
            };
        }

        let mut body = String::new();
        for _ in 0..self.below(3) {
            let (index, value) = (self.below(FUNCTIONS.len()), self.named_value(are_numbers));
            are_numbers[index] = self.below(2) == 0;
            body += &match are_numbers[index] {
                true => format!("let {} = {value};\n", FUNCTIONS[index]),
                false => format!("let {} = |x: u64| x << 1 ^ {value};\n", FUNCTIONS[index]),
            };
        }
        if let Some(depth) = depth.checked_sub(1) {
            let head = self.pick_filled(&["", "", "if COIN ", "for _ in 0..2 "]);
            body += &format!("{head}{{\n{}}}\n", self.shadowing_block(are_numbers, depth));
        }
        for _ in 0..2 {
            body += &format!("mix(out, {});\n", self.named_value(are_numbers));
        }
        if self.below(3) == 0 { body + &items } else { items + &body }
    }

    /// Imports one of the `originals` under the name.
    fn import_as(&mut self, name: &str, originals: &[&str]) -> String {
        match (self.pick(&MODULES), self.pick(originals)) {
            (module, original) if original == name => format!("use {module}::{name};\n"),
            (module, original) => format!("use {module}::{original} as {name};\n"),
        }
    }

    /// A `u64` that depends on what one lower-case name and one constant stand for.
    fn named_value(&mut self, are_numbers: AreNumbers) -> String {
        let (index, constant) = (self.below(FUNCTIONS.len()), self.pick(&CONSTANTS));
        let template = match are_numbers[index] {
            true => "NAME ^ CONSTANT << 16",
            false => self.pick(&["NAME(*own ^ CONSTANT << 16)", "call_once(NAME, CONSTANT << 16)"]),
        };
        template.replace("NAME", FUNCTIONS[index]).replace("CONSTANT", constant)
    }
}
