//! Expressions of the type `usize`, conditions on them, and loads at them.

use std::fmt;

use super::Generator;

/// With tame arguments no number is greater.
const MOST: u64 = 700;

#[derive(Clone)]
pub struct Number {
    text: String,
    /// What it is at most, with tame arguments.
    pub most: u64,
}

impl Number {
    pub fn new(text: impl Into<String>, most: u64) -> Self {
        Self { text: text.into(), most }
    }
}

impl fmt::Display for Number {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Generator {
    pub fn constant(&mut self) -> u64 {
        self.random.pick(&[1, 2, 2, 3, 4, 4, 5, 7, 8, 12, 16, 31])
    }

    pub fn number(&mut self, depth: usize) -> Number {
        if depth == 0 || self.one_in(5) {
            // The latest names are those of the loops around, which are the most interesting.
            let latest = self.numbers.len() - self.random.pick(&[2, self.numbers.len()]);
            let constant = self.constant();
            return match self.one_in(7) {
                true => Number::new(format!("{constant}_usize"), constant),
                false => self.random.pick(&self.numbers[latest..]),
            };
        }
        let (a, b) = (self.number(depth - 1), self.number(depth - 1));
        let (text, most) = match self.random.below(10) {
            0..4 => self.affine(&a, &b),
            4..7 => self.bounded(&a, &b),
            7 | 8 => self.in_another_type(&a, &b),
            _ => self.chosen(&a, &b, depth),
        };
        match self.random.below(3) {
            _ if most <= MOST => Number::new(format!("({text})"), most),
            0 => Number::new(format!("(({text}) % 200)"), 199),
            1 => Number::new(format!("({text}).min(300)"), 300),
            _ => Number::new(format!("(({text}) & 255)"), 255),
        }
    }

    fn affine(&mut self, a: &Number, b: &Number) -> (String, u64) {
        let (x, y, c) = (a.most, b.most, self.constant());
        match self.random.below(12) {
            0 | 1 => (format!("{a} + {b}"), x + y),
            2 => (format!("{a} * {b}"), x * y),
            3 => (format!("{a} * {c} + {b}"), x * c + y),
            4 => (format!("{a} + {c}"), x + c),
            5 => (format!("{a} + {y} - {b}"), x + y),
            6 => (format!("{a} << {}", c % 4), x << (c % 4)),
            7 => (format!("{a}.wrapping_add({b})"), x + y),
            8 => (format!("{a}.wrapping_mul({b})"), x * y),
            9 => (format!("{a}.wrapping_mul({c}).wrapping_add({b})"), x * c + y),
            10 => (format!("{a}.wrapping_sub({b}).wrapping_add({y})"), x + y),
            _ => (format!("{x}_usize.wrapping_sub({a})"), x),
        }
    }

    fn bounded(&mut self, a: &Number, b: &Number) -> (String, u64) {
        let (x, y, c) = (a.most, b.most, self.constant());
        let ones = (x.max(y) + 1).next_power_of_two() - 1;
        let choices = [
            (format!("{a} / {c}"), x / c),
            (format!("{a} / n"), x),
            (format!("{a} / ({b} | 1)"), x),
            (format!("{a} % {c}"), c - 1),
            (format!("{a} % n"), 7),
            (format!("{a} % {b}.max(1)"), y),
            (format!("{a} >> {}", c % 4), x >> (c % 4)),
            (format!("{a} >> m"), x),
            (format!("{a} << ({b} % 3)"), x << 2),
            (format!("{a}.wrapping_shl(u)"), x << 8),
            (format!("{a} & {c}"), c),
            (format!("{a} & !3"), x),
            (format!("{a} & {b}"), x.min(y)),
            (format!("{a} | {b}"), ones),
            (format!("{a} ^ {b}"), ones),
            (format!("{a}.min({b})"), x.min(y)),
            (format!("{a}.max({b})"), x.max(y)),
            (format!("{a}.clamp({c}, {})", 3 * c), 3 * c),
            (format!("{a}.saturating_sub({b})"), x),
            (format!("{a}.saturating_add({b})"), x + y),
            (format!("{a}.saturating_mul({b})"), x * y),
            (format!("{a}.wrapping_sub({b}).min({c})"), c),
            (format!("{a}.wrapping_sub({b}) % {c}"), c - 1),
            (format!("{a}.abs_diff({b})"), x.max(y)),
            (format!("{a}.checked_sub({b}).unwrap_or({c})"), x.max(c)),
            (format!("{a}.div_ceil({c})"), x),
        ];
        self.random.pick(&choices)
    }

    fn in_another_type(&mut self, a: &Number, b: &Number) -> (String, u64) {
        let (x, y, c) = (a.most, b.most, self.constant());
        let wide = self.random.pick(&["u32", "i32", "isize"]);
        let signed = self.random.pick(&["i16", "i32", "isize", "isize"]);
        let difference = match self.one_in(2) {
            true => format!("({a} as {signed} - {b} as {signed})"),
            false => format!(
                "({a} as {signed}).wrapping_add({} as {signed})",
                self.random.pick(&["s", "d"])
            ),
        };
        let choices = [
            (format!("{a} as u8"), x.min(255)),
            (format!("{a} as {wide}"), x),
            (format!("{a} as i8 as u16 >> 7"), 511),
            (format!("{a} as {wide} + {b} as {wide}"), x + y),
            (format!("{a} as {wide} * {c}"), x * c),
            (format!("({a} as {wide}).wrapping_mul({b} as {wide})"), x * y),
            (format!("({a} as u8).wrapping_sub({b} as u8)"), 255),
            (format!("{difference}.max(0)"), x + 4),
            (format!("{difference}.clamp(0, {c})"), c),
            (format!("{difference}.unsigned_abs()"), x.max(y) + 4),
            (format!("{difference}.rem_euclid({c})"), c - 1),
            (format!("{difference} % {c} + {c}"), 2 * c),
            (format!("{difference} / {c} + {}", y + 4), x + y + 8),
            (format!("({difference} >> 1) + {}", y + 4), x + y + 8),
            (format!("{difference} * -3 + {}", 3 * x + 12), 3 * (x + y + 8)),
            (format!("{difference} & {c}"), c),
        ];
        let (text, most) = self.random.pick(&choices);
        (format!("({text}) as usize"), most)
    }

    fn chosen(&mut self, a: &Number, b: &Number, depth: usize) -> (String, u64) {
        match self.random.below(5) {
            0 => (format!("bytes[{a}] as usize"), 255),
            1 => (format!("halves[{a}] as usize % n"), 7),
            2 => ("*own as usize & 15".into(), 15),
            3 => (format!("if {a} >= {b} {{ {a} - {b} }} else {{ {b} }}"), a.most.max(b.most)),
            _ => {
                let condition = self.condition(depth - 1);
                (format!("if {condition} {{ {a} }} else {{ {b} }}"), a.most.max(b.most))
            }
        }
    }

    pub fn condition(&mut self, depth: usize) -> String {
        let (a, b, c) = (self.number(depth), self.number(depth), self.constant());
        let comparison = self.random.pick(&["<", "<", "<=", ">", ">=", "==", "!="]);
        match self.random.below(10) {
            0..3 => format!("{a} {comparison} {b}"),
            3..6 => format!("{a} {comparison} {c}"),
            6 => format!("({a} as isize).wrapping_add(d) {comparison} {c}"),
            7 => format!("sum & {c} == 0"),
            8 => format!("({a} {comparison} {b}) & !({b} > {c})"),
            _ => format!(
                "{a} {comparison} {c} {} {}",
                self.random.pick(&["&&", "||"]),
                self.condition(0)
            ),
        }
    }

    pub fn slice(&mut self) -> &'static str {
        self.random.pick(&["bytes", "signed", "halves", "floats", "quads"])
    }

    /// A `u32` that is made from the `element` of a slice.
    pub fn word(&mut self, slice: &str, element: &str) -> String {
        match slice {
            "floats" => format!("{element}.to_bits()"),
            "quads" if self.one_in(2) => format!("{element}[{} % 4] as u32", self.number(0)),
            "quads" => format!(
                "({element}[0] ^ {element}[1] ^ {element}[2] >> 1 ^ {element}[3] >> 2) as u32"
            ),
            _ => format!("{element} as u32"),
        }
    }

    /// A `u32` that is loaded, or at least computed, from an index.
    pub fn value(&mut self) -> String {
        let (slice, index) = (self.slice(), self.number(2));
        let element = match self.random.below(14) {
            0..5 if self.may_read_locals => return self.local_value(),
            0 => return format!("({index} ^ {index} >> 32) as u32"),
            1 => return format!("table[{index} % 16]"),
            5 => format!("{slice}[{index} % {slice}.len()]"),
            6 => format!("{slice}[{index}.min({slice}.len() - 1)]"),
            7 => format!("(*{slice}.get({index}).unwrap())"),
            _ => format!("{slice}[{index}]"),
        };
        self.word(slice, &element)
    }
}
