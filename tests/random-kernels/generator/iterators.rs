//! Chains of iterator adaptors. Each closure keeps a trace of its calls, so that the output shows a call
//! that is missing, extra or out of order.

use crate::program::Writer;

/// The type of an iterator's items. Each is `Copy`.
#[derive(Clone, PartialEq)]
enum Item {
    Word,
    Index,
    Reference,
    Slice,
    Pair(Box<Item>, Box<Item>),
}

impl Item {
    /// A `u64` that depends on the item.
    fn digest(&self, item: &str) -> String {
        match self {
            Self::Word => item.into(),
            Self::Index => format!("({item} as u64)"),
            Self::Reference => format!("(*{item})"),
            Self::Slice => format!("({item}[0] ^ {item}.len() as u64)"),
            Self::Pair(a, b) => {
                let [a, b] = [a.digest(&format!("{item}.0")), b.digest(&format!("{item}.1"))];
                format!("({a} << 8 ^ {b})")
            }
        }
    }
}

#[derive(Clone)]
struct Chain {
    text: String,
    item: Item,
    /// Whether a kernel may call `rev`.
    is_reversible: bool,
    /// Whether a kernel may call `len`.
    has_len: bool,
}

/// The variables that a scenario's closures keep their traces in.
type Traces = Vec<String>;

impl Writer {
    pub fn iterator_chain(&mut self) -> String {
        let (traces, adaptors) = (&mut Traces::new(), 1 + self.below(4));
        let mut chain = self.chain(adaptors, traces);
        let mut body = format!("let mut items = {};\n", chain.text);
        // Part of the items go first, so that the consumer meets an iterator that has been advanced.
        for _ in 0..self.pick(&[0, 0, 1, 1, 2]) {
            body += &match self.below(3) {
                0 => {
                    let borrowed = Chain { text: "items.by_ref()".into(), ..chain.clone() };
                    let borrowed = self.adapted(borrowed, traces);
                    self.consumed(borrowed, traces)
                }
                _ => self.advanced(&Chain { text: "items".into(), ..chain.clone() }, traces),
            };
        }
        chain.text = "items".into();
        body += &self.consumed(chain, traces);
        let declarations =
            String::from_iter(traces.iter().map(|it| format!("let mut {it} = 0;\n")));
        let results = String::from_iter(traces.iter().map(|it| format!("mix(out, {it});\n")));
        // The inner block ends the closures' borrows.
        format!("let array = {};\n{declarations}{{\n{body}}}\n{results}", self.words())
    }

    fn chain(&mut self, adaptors: usize, traces: &mut Traces) -> Chain {
        let (template, item, has_len) = self.pick(&[
            ("array.into_iter()", Item::Word, true),
            ("array[COUNT..].iter()", Item::Reference, true),
            ("input.iter()", Item::Reference, true),
            ("(COUNT..6)", Item::Index, true),
            ("(0..COUNT)", Item::Index, true),
            ("(1..=COUNT as u64)", Item::Word, false),
            ("(u64::MAX - COUNT as u64..=u64::MAX)", Item::Word, false),
            ("input.chunks(1 + COUNT)", Item::Slice, true),
            ("array.chunks_exact(2)", Item::Slice, true),
            ("array.windows(1 + COUNT)", Item::Slice, true),
        ]);
        let text = template.replace("COUNT", &self.count_below(5));
        let source = Chain { text, item, is_reversible: true, has_len };
        (0..adaptors).fold(source, |chain, _| self.adapted(chain, traces))
    }

    /// Appends a method call. In the template `NOTE` is a number below 16 that records the closure's
    /// parameter `x`, and `COUNT` is a `usize` below four.
    fn call(&mut self, chain: &Chain, template: &str, traces: &mut Traces) -> String {
        let mut call = template.replace("COUNT", &self.count_below(4));
        if call.contains("NOTE") {
            let trace = self.name("trace");
            call = call.replace("NOTE", &format!("note(&mut {trace}, {})", chain.item.digest("x")));
            traces.push(trace);
        }
        format!("{}.{call}", chain.text)
    }

    fn mapped(&mut self, chain: Chain, traces: &mut Traces) -> Chain {
        Chain { text: self.call(&chain, "map(|x| NOTE)", traces), item: Item::Word, ..chain }
    }

    fn adapted(&mut self, chain: Chain, traces: &mut Traces) -> Chain {
        let Chain { is_reversible, has_len, .. } = chain;
        // Most adaptors must know the length to find their last item.
        let counts_back = is_reversible && has_len;
        let same = chain.item.clone();
        let (template, item, is_reversible, has_len) = match self.below(18) {
            0 | 1 => return self.zipped(chain, traces),
            2 => return self.chained(chain, traces),
            3..6 if is_reversible => ("rev()", same, true, has_len),
            6 => ("enumerate()", Item::Pair(Item::Index.into(), same.into()), counts_back, has_len),
            7 => ("step_by(1 + COUNT)", same, counts_back, has_len),
            8 => ("take(1 + COUNT)", same, counts_back, has_len),
            9 => ("skip(COUNT)", same, counts_back, has_len),
            10 => ("filter(|&x| NOTE > 4)", same, is_reversible, false),
            11 => ("filter_map(|x| NOTE.checked_sub(5))", Item::Word, is_reversible, false),
            12 => {
                let templates = ["take_while(|&x| NOTE > 2)", "skip_while(|&x| NOTE > 8)"];
                (self.pick(&templates), same, false, false)
            }
            13 => {
                let templates = [
                    "flat_map(|x| 0..NOTE % 3)",
                    "map(|x| [NOTE, 1]).flatten()",
                    "map(|x| NOTE.checked_sub(5)).flatten()",
                ];
                (self.pick(&templates), Item::Word, false, false)
            }
            14 | 15 if same == Item::Reference => {
                (self.pick(&["copied()", "cloned()"]), Item::Word, is_reversible, has_len)
            }
            _ => return self.mapped(chain, traces),
        };
        Chain { text: self.call(&chain, template, traces), item, is_reversible, has_len }
    }

    fn zipped(&mut self, a: Chain, traces: &mut Traces) -> Chain {
        let adaptors = self.below(2);
        let b = self.chain(adaptors, traces);
        let has_len = a.has_len && b.has_len;
        let text = match self.below(4) {
            0 => format!("core::iter::zip({}, {})", a.text, b.text),
            _ => format!("{}.zip({})", a.text, b.text),
        };
        let is_reversible = has_len && a.is_reversible && b.is_reversible;
        Chain { text, item: Item::Pair(a.item.into(), b.item.into()), is_reversible, has_len }
    }

    fn chained(&mut self, a: Chain, traces: &mut Traces) -> Chain {
        let b = self.chain(0, traces);
        let differ = a.item != b.item;
        let [a, b] = [a, b].map(|chain| match differ && chain.item != Item::Word {
            true => self.mapped(chain, traces),
            false => chain,
        });
        Chain { text: format!("{}.chain({})", a.text, b.text), has_len: false, ..a }
    }

    /// A statement that leaves the iterator usable.
    fn advanced(&mut self, chain: &Chain, traces: &mut Traces) -> String {
        let template = match self.below(8) {
            0 | 1 if chain.has_len => "len()",
            0..4 => return self.searched(chain, &["nth(COUNT)"], traces),
            4 | 5 => return self.searched(chain, &["next()", "find(|&x| NOTE > 9)"], traces),
            _ => self.pick(&[
                "any(|x| NOTE > 9)",
                "all(|x| NOTE > 4)",
                "position(|x| NOTE > 9).unwrap_or(99)",
                "find_map(|x| NOTE.checked_sub(9)).unwrap_or(99)",
            ]),
        };
        format!("mix(out, {} as u64);\n", self.call(chain, template, traces))
    }

    /// A statement that calls one of the methods, each of which gives an optional item.
    fn searched(&mut self, chain: &Chain, templates: &[&str], traces: &mut Traces) -> String {
        let template = self.pick(templates);
        let found = self.call(chain, template, traces);
        format!("if let Some(x) = {found} {{ mix(out, {}); }}\n", chain.item.digest("x"))
    }

    fn consumed(&mut self, chain: Chain, traces: &mut Traces) -> String {
        let template = match self.below(12) {
            0 | 1 => return self.advanced(&chain, traces),
            2 | 3 => return self.searched(&chain, &["last()"], traces),
            4 if matches!(chain.item, Item::Word | Item::Index | Item::Reference) => {
                return self.searched(&chain, &["min()", "max()"], traces);
            }
            4 | 5 => {
                let templates = [
                    "reduce(|a, x| if NOTE > 7 { a } else { x })",
                    "min_by_key(|&x| NOTE / 4)",
                    "max_by_key(|&x| NOTE / 4)",
                    "min_by(|&x, _| (NOTE / 4).cmp(&2))",
                    "max_by(|_, &x| (NOTE / 4).cmp(&2))",
                ];
                return self.searched(&chain, &templates, traces);
            }
            6 => {
                return format!(
                    "for x in {} {{ mix(out, {}); }}\n",
                    chain.text,
                    chain.item.digest("x")
                );
            }
            7 => return self.call(&chain, "for_each(|x| { NOTE; });\n", traces),
            8 | 9 => "count()",
            _ => self.pick(&[
                "fold(1_u64, |total, x| total << 4 ^ NOTE)",
                "map(|x| NOTE).sum::<u64>()",
                "map(|x| 1 + NOTE / 12).product::<u64>()",
            ]),
        };
        format!("mix(out, {} as u64);\n", self.call(&chain, template, traces))
    }
}
