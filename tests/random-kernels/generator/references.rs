//! References and slices that are reassigned, in variables and in fields, under branches and in loops.

use crate::program::Writer;

/// A type of reference. In its templates `#` and `$` are two places of that type, `INDEX` is below
/// three, and `FRESH` is an array that nothing else borrows.
struct Kind {
    values: &'static [&'static str],
    /// Statements other than assigning one of the values.
    changes: &'static [&'static str],
    /// A statement that uses the referent.
    access: &'static str,
}

const KINDS: [Kind; 4] = [
    Kind {
        values: &["&FRESH[INDEX]", "&input[INDEX]", "&TABLE[INDEX]", "own", "&17_u64"],
        changes: &[
            "# = $;",
            "# = if *# < *$ { $ } else { own };",
            "{ let old = #; # = $; $ = old; }",
            "{ let outer = &mut #; *outer = &input[INDEX]; }",
            "mix(out, *core::mem::replace(&mut #, own));",
        ],
        access: "mix(out, *#);",
    },
    Kind {
        values: &["&FRESH[INDEX..]", "&input[..INDEX]", "&TABLE[INDEX..]", "input"],
        changes: &[
            "# = $;",
            "# = &$[$.len() / 2..];",
            "mix(out, #.advance());",
            "(#, $) = #.split_at(#.len() / 2);",
            "while let [item, _, rest @ ..] = $ { $ = rest; mix(out, *item); }",
            "for item in # { # = $; mix(out, *item); }",
        ],
        access: "mix(out, match *# { [item, ..] => item ^ #.len() as u64, [] => 0 });",
    },
    Kind {
        values: &["&mut FRESH[INDEX]"],
        changes: &[
            "core::mem::swap(&mut #, &mut $);",
            "core::mem::swap(#, $);",
            "*(if COIN { &mut *# } else { &mut *$ }) ^= WORD;",
            "{ let mut inner = &mut *#; if COIN { inner = &mut *$; } mix(inner, 5); }",
        ],
        access: "mix(#, WORD);",
    },
    Kind {
        values: &["&mut FRESH[INDEX..]", "&mut FRESH[..INDEX]"],
        changes: &[
            "core::mem::swap(&mut #, &mut $);",
            "if !#.is_empty() { # = &mut #[1..]; }",
            "{ let half = #.len() / 2; # = #.split_at_mut(half).0; }",
            "{ let mut inner = &mut *#; while let [item, rest @ ..] = inner { *item ^= 3; inner = rest; } }",
        ],
        access: "if let [item, ..] = # { mix(item, WORD); }",
    },
];

struct References {
    kind: &'static Kind,
    places: [String; 2],
    /// The arrays that stand for `FRESH`.
    arrays: Vec<String>,
}

impl Writer {
    pub fn reassigned_references(&mut self) -> String {
        let kind = &KINDS[self.below(KINDS.len())];
        let mut references = References { kind, places: Default::default(), arrays: Vec::new() };
        let mut body = String::new();
        for index in 0..2 {
            let value = self.reference_text(kind.values, &mut references);
            let home = self.borrowed_home_for(&value);
            body += &home.declaration;
            references.places[index] = home.place;
        }
        for _ in 0..2 + self.below(2) {
            body += &self.reference_statement(&mut references, false, 2);
        }
        for place in &references.places {
            body += &self.pick_filled(&[kind.access]).replace('#', place);
        }
        let mut declarations = String::new();
        for array in &references.arrays {
            declarations += &format!("let mut {array} = {};\n", self.words());
            if kind.is_mutable() {
                body += &format!("\nfor item in {array} {{ mix(out, item); }}");
            }
        }
        declarations + &body + "\n"
    }

    fn reference_statement(
        &mut self,
        references: &mut References,
        repeats: bool,
        depth: usize,
    ) -> String {
        let kind = references.kind;
        match self.below(6) {
            0 | 1 if depth > 0 => {
                let is_loop = self.below(2) == 0;
                let head = if is_loop { "for _ in 0..*own % 4" } else { "if COIN" };
                let head = self.pick_filled(&[head]);
                let change = self.reference_statement(references, repeats || is_loop, depth - 1);
                format!(
                    "{head} {{ {} {change}}}\n",
                    self.reference_text(&[kind.access], references)
                )
            }
            // A later turn of a loop would borrow the array mutably a second time.
            2 | 3 if !(repeats && kind.is_mutable()) => {
                let assignment = format!("# = {};\n", self.pick(kind.values));
                self.reference_text(&[&assignment], references)
            }
            _ => self.reference_text(kind.changes, references) + "\n",
        }
    }

    fn reference_text(&mut self, templates: &[&str], references: &mut References) -> String {
        let mut text = self.pick_filled(templates).replace("INDEX", &self.count_below(3));
        if text.contains("FRESH") {
            let array = self.name("array");
            text = text.replace("FRESH", &array);
            references.arrays.push(array);
        }
        let first = self.below(2);
        let [a, b] = [first, 1 - first].map(|index| &references.places[index]);
        text.replace('#', a).replace('$', b)
    }
}

impl Kind {
    fn is_mutable(&self) -> bool {
        self.values[0].starts_with("&mut")
    }
}
