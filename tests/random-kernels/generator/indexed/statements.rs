//! The statements of an indexed kernel. Each has a line of its own, so that a fault's line tells them apart.

use std::mem;

use super::{Generator, Number};

pub fn hashed(value: impl std::fmt::Display) -> String {
    format!("sum = sum.wrapping_mul(31) ^ {value};\n")
}

impl Generator {
    /// A body that is short and straight enough to be coarsened.
    pub fn streaming(&mut self) -> String {
        let stream = self.random.pick(&["floats[id].to_bits()", "halves[id] as u32", "*out"]);
        let value = self.value();
        let guard = match self.one_in(2) {
            true => format!("if {} {{ return; }}\n", self.condition(1)),
            false => String::new(),
        };
        let rest = if self.one_in(2) { self.own_array() } else { hashed(value) };
        hashed(stream) + &guard + &rest
    }

    /// A few statements, whose names go out of scope after them.
    pub fn statements(&mut self, depth: usize) -> String {
        let in_scope = self.numbers.len();
        let text = String::from_iter((0..1 + self.random.below(2)).map(|_| self.statement(depth)));
        self.numbers.truncate(in_scope);
        text
    }

    fn statement(&mut self, depth: usize) -> String {
        match self.random.below(27) {
            0..6 if depth > 0 => self.counted_loop(depth - 1),
            6..9 if depth > 0 => {
                let (condition, then) = (self.condition(1), self.statements(depth - 1));
                let otherwise = if self.one_in(3) { self.statements(0) } else { String::new() };
                format!("if {condition} {{\n{then}}} else {{\n{otherwise}}}\n")
            }
            9 | 10 => self.binding() + &self.statement(depth),
            11 | 12 => self.guard() + &self.statement(depth),
            13 | 14 => self.neighbours(),
            15 => self.byte_products(),
            16 => self.sub_slice(),
            17 => self.gather(),
            18 => self.private_array(),
            19 | 20 => self.stores(),
            21 => self.carried_slice(),
            22 => self.check_before_the_test(),
            23 => self.own_array(),
            _ => hashed(self.value()),
        }
    }

    /// Brings a new name for a number into scope.
    fn declare(&mut self, most: u64) -> String {
        let name = self.name();
        self.numbers.push(Number::new(&name, most));
        name
    }

    fn binding(&mut self) -> String {
        let (first, second, condition) = (self.number(2), self.number(1), self.condition(1));
        let name = self.declare(first.most + second.most);
        let change = match self.random.below(5) {
            0 => format!("if {condition} {{ {name} = {second}; }}\n"),
            1 => format!("if {condition} {{ sum ^= bytes[{name}] as u32; {name} += {second}; }}\n"),
            2 => format!("for _ in 0..m {{ {name} = ({name} / 2).max({second}); }}\n"),
            _ => String::new(),
        };
        format!("let mut {name} = {first};\n{change}")
    }

    fn guard(&mut self) -> String {
        let (slice, index) = (self.slice(), self.number(2));
        let jump = match self.is_in_a_loop && !self.one_in(3) {
            true => self.random.pick(&["break", "continue"]),
            _ if self.has_to_wait => {
                return format!("assert!({index} <= {}, \"too far\");\n", index.most);
            }
            _ => "*out = sum; return",
        };
        if !self.one_in(3) {
            return format!("if {} {{ {jump}; }}\n", self.condition(1));
        }
        // One of these guards is off by one.
        let comparison = self.random.pick(&[">=", ">=", ">"]);
        let value = self.word(slice, &format!("{slice}[{index}]"));
        format!("if {index} {comparison} {slice}.len() {{ {jump}; }}\n") + &hashed(value)
    }

    fn counted_loop(&mut self, depth: usize) -> String {
        let start = if self.one_in(2) { Number::new("0_usize", 0) } else { self.number(1) };
        let count = self.random.pick(&["m", "n", "(u as usize)", "2", "3", "4", "8"]);
        let step = self.random.pick(&["1", "2", "3", "4", "n"]);
        let end = match self.random.below(4) {
            0 => format!("{start}.saturating_add({count})"),
            1 => format!("{start}.wrapping_add({count})"),
            _ => format!("{start} + {count}"),
        };
        let name = self.declare(start.most + 16);
        let (next, type_name) = (self.name(), self.random.pick(&["u8", "u32", "i32", "isize"]));
        // A `while` loop steps first, so that `continue` cannot make it endless.
        let stepping = |first: &str, test: &str, step: &str| {
            format!(
                "let mut {next} = {first};\nwhile {next} {test} {{\nlet {name} = {next};\n{next} {step};\n"
            )
        };
        let head = match self.random.below(12) {
            0..3 => format!("for {name} in {start}..{end} {{\n"),
            3 => format!("for {name} in {start}..={end} {{\n"),
            4 => format!("for {name} in ({start}..{end}).rev() {{\n"),
            5 => format!("for {name} in ({start}..{end}).step_by(usize::max({step}, 1)) {{\n"),
            6 => format!(
                "for {next} in {start} as {type_name}..({end}) as {type_name} {{\nlet {name} = {next} as usize;\n"
            ),
            7 => stepping(&start.to_string(), &format!("< {end}"), &format!("+= {step}")),
            8 => stepping(&end, &format!("> {start}"), "-= 1"),
            9 => stepping(&end, "> 0", self.random.pick(&["/= 2", ">>= 1", "/= 3"])),
            10 => stepping("1_usize", &format!("< {end}"), "*= 2"),
            _ => stepping(
                &start.to_string(),
                &format!("!= {end}"),
                &format!("= {next}.wrapping_add(1)"),
            ),
        };
        let was_in_a_loop = mem::replace(&mut self.is_in_a_loop, true);
        let body = self.statements(depth);
        self.is_in_a_loop = was_in_a_loop;
        self.numbers.pop();
        format!("{head}{body}}}\n")
    }

    /// An index that is mostly, but not always, a multiple of `len`.
    fn aligned(&mut self, len: usize) -> String {
        let (index, half) = (self.number(1), len / 2);
        match self.random.below(8) {
            0 => format!("{index} * n"),
            1 => format!("{index} * {len} + m"),
            2 => format!("{index} * {len} + {}", self.random.pick(&[1, half])),
            3 => format!("{index} * {half}"),
            4 => format!("({index} & !{})", len - 1),
            _ => format!("{index} * {len}"),
        }
    }

    fn neighbours(&mut self) -> String {
        let (slice, len, first) = (self.slice(), self.random.pick(&[2, 4, 4, 8]), self.name());
        let mut text = format!("let {first} = {};\n", self.aligned(len));
        if self.one_in(2) {
            let value = hashed(self.word(slice, &format!("{slice}[{first} + k]")));
            return format!("{text}for k in 0..{len} {{\n{value}}}\n");
        }
        let shuffle = self.random.below(len);
        for offset in (0..len.min(4)).map(|it| it ^ shuffle) {
            text += &hashed(self.word(slice, &format!("{slice}[{first} + {offset}]")));
        }
        text
    }

    fn byte_products(&mut self) -> String {
        let (len, total) = (self.random.pick(&[4, 6, 8, 16]), self.random.pick(&["i32", "u32"]));
        let [left, right] = [(); 2].map(|()| self.random.pick(&["bytes", "signed"]));
        let [a, b] = [(); 2].map(|()| self.aligned(4));
        let outer = self.random.pick(&["", "for _ in 0..m"]);
        format!(
            "let (mut dot, a, b) = (sum as {total}, {a}, {b});\n{outer} {{\nfor k in 0..{len} {{\n\
             dot = dot.wrapping_add(({left}[a + k] as {total}).wrapping_mul({right}[b + k] as {total}));\n\
             }}\n}}\nsum = dot as u32;\n"
        )
    }

    fn gather(&mut self) -> String {
        let (slice, start) = (self.slice(), self.number(1));
        let index = self.random.pick(&[
            "bytes[k] as usize",
            "halves[k] as usize >> 7",
            "bytes[k] as usize / n",
        ]);
        let body = hashed(self.word(slice, &format!("{slice}[{index}]")));
        match self.random.below(3) {
            // Each work-item draws its numbers from a counter of its own.
            0 => format!(
                "loop {{\nlet k = counters[id].fetch_add(1, Ordering::Relaxed) as usize & 7;\n\
                 if k == 7 {{ break; }}\n{body}}}\n"
            ),
            _ => format!("for k in {start}..{start}.saturating_add(m) {{\n{body}}}\n"),
        }
    }

    /// A loop that indexes before its test, or in it, so that the index may be the loop's end.
    fn check_before_the_test(&mut self) -> String {
        let (slice, start) = (self.slice(), self.number(0));
        let index = self.random.pick(&["k", "k", "k + 1", "k * 2", "k * n + m"]);
        let value = self.word(slice, &format!("{slice}[{index}]"));
        let head = match self.random.below(3) {
            0 => format!("while ({value} != 7) & (k < end) {{\n"),
            1 => format!("while {value} != 7 && k < end {{\n"),
            _ => format!("loop {{\n{}if k >= end {{ break; }}\n", hashed(&value)),
        };
        let step = self.random.pick(&["1", "1", "3"]);
        format!(
            "let (mut k, end) = ({start}, {start}.saturating_add(m));\n{head}{}k += {step};\n}}\n",
            hashed(value)
        )
    }

    /// Uses a part of the work-item's own array, which its id may choose.
    fn own_array(&mut self) -> String {
        let part = self.random.pick(&["id", "id", "id * 5", "id + 1", "id % 3", "m % 3", "2"]);
        let guard = match self.one_in(4) {
            true => String::new(),
            false => format!("if {part} < 3"),
        };
        let load =
            if self.one_in(2) { hashed(format!("triple[{part}] as u32")) } else { String::new() };
        format!("{guard} {{\n{load}triple[{part}] = sum as u8;\n}}\n")
    }

    fn private_array(&mut self) -> String {
        let [a, b] = [(); 2].map(|()| {
            let index = self.number(1);
            self.random.pick(&[
                format!("{index} % 9"),
                format!("{index}.min(8)"),
                "m".into(),
                "3".into(),
            ])
        });
        let (len, value) = (self.random.pick(&["m", "4", "9"]), self.value());
        format!(
            "let mut array = [sum; 9];\nfor k in 0..{len} {{ array[k] ^= k as u32; }}\narray[{a}] = {value};\n{}",
            hashed(format!("array[{b}]"))
        )
    }

    /// Stores to the work-item's own elements, with loads of them in between.
    fn stores(&mut self) -> String {
        let (is_row, shuffle, first) =
            (self.one_in(2), self.random.below(4), self.own_part.clone());
        String::from_iter((0..self.random.pick(&[1, 2, 4, 4, 6])).map(|number| {
            let [at, other] =
                [(number ^ shuffle) % 4, self.random.below(4)].map(|it| match self.one_in(8) {
                    true => format!("{} % 4", self.number(1)),
                    false => it.to_string(),
                });
            let (store, load) = match is_row {
                true => (
                    format!("row[{at}] = sum as u16 ^ {number};\n"),
                    format!("row[{other}] as u32"),
                ),
                false => (
                    format!("spread.set({first} + {at}, sum ^ {number});\n"),
                    format!("spread.get({first} + {other})"),
                ),
            };
            if self.one_in(3) { hashed(load) + &store } else { store }
        }))
    }
}
