//! The body of a kernel with groups, which writes its `Local`s wholly, partly or conditionally, and reads them
//! after a barrier. With tame arguments each `Local` has at least two elements for each work-item.

use super::Generator;
use super::statements::hashed;

impl Generator {
    pub fn phases(&mut self) -> String {
        self.has_to_wait = true;
        let before = if self.one_in(2) { self.statements(1) } else { String::new() };
        let writes = self.writes("tile", "sum | 1") + &self.writes("small", "sum as u16 | 1");
        self.may_read_locals = true;
        let reads = hashed(self.local_value()) + &self.statements(1);
        let head =
            self.random.pick(&["", "", "", "if m > 2", "for _ in 0..2", "for _ in 0..m % 3"]);
        self.has_to_wait = false;
        let after = hashed(self.local_value()) + &self.statements(1);
        format!("{before}{head} {{\n{writes}item.barrier();\n{reads}item.barrier();\n}}\n{after}")
    }

    /// Stores `value` to elements of which each has only one writer.
    fn writes(&mut self, local: &str, value: &str) -> String {
        let set = |index: &str| format!("{local}.set({index}, {value});\n");
        let own = hashed(format!("{local}.get(lane) as u32"));
        let text = match self.random.below(10) {
            0 => set("lane"),
            1 => set("lane") + &own,
            2 => own + &set("lane"),
            3 => set("size - 1 - lane") + &set("size + lane"),
            4 => format!(
                "for k in 0..{} {{\n{}}}\n",
                self.random.pick(&["2", "m % 3"]),
                set("lane * 2 + k")
            ),
            5 => format!(
                "for k in 0..2 {{\nif sum & 4 == 0 {{ break; }}\n{}}}\n",
                set("k * size + lane")
            ),
            6 => format!("if lane == 0 {{ for k in 0..{local}.len() - 1 {{\n{}}} }}\n", set("k")),
            7 => format!(
                "let mut k = lane;\nwhile k < {local}.len() {{\n{}k += size;\n}}\n",
                set("k")
            ),
            _ => format!("for k in (lane..{local}.len()).step_by(size) {{\n{}}}\n", set("k")),
        };
        if self.one_in(4) { format!("if {} {{\n{text}}}\n", self.condition(1)) } else { text }
    }

    pub fn local_value(&mut self) -> String {
        let (local, number) = (self.random.pick(&["tile", "small"]), self.number(1));
        let index = self.random.pick(&[
            "lane".into(),
            "lane ^ 1".into(),
            "lane + 1".into(),
            format!("{local}.len() - 1"),
            format!("{number} % size"),
            format!("{number} % {local}.len()"),
        ]);
        match self.one_in(4) {
            true => format!("({local}.get(lane * 2) ^ {local}.get(lane * 2 + 1) >> 1) as u32"),
            false => format!("{local}.get({index}) as u32"),
        }
    }
}
