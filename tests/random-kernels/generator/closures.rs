//! Closures without `move`, whose captured variables change between making and calling them.

use crate::program::Writer;
use crate::scenario::Home;

/// A way to capture. In its templates `@` is the place, `#a` and `#b` are two variables that the place
/// may refer to, and `k` is the closure's argument.
struct Capture {
    /// The initial values of `#a` and `#b`, if they are needed.
    referent: Referent,
    /// The initial value of the place.
    value: &'static str,
    /// Expressions of type `u64`, for the closure's body.
    uses: &'static [&'static str],
    /// Statements that the borrow checker allows while the closure is alive.
    meanwhile: &'static [&'static str],
    /// Expressions of type `u64` that show what became of the variables.
    results: &'static [&'static str],
    access: Access,
}

enum Referent {
    None,
    Point,
    Array,
}

#[derive(PartialEq)]
enum Access {
    /// The closure may be made again in each turn of a loop.
    Repeatable,
    /// Making it again would borrow a referent mutably twice.
    Exclusive,
    /// It uses up what it captures, so it can be called only once.
    Consuming,
}

const CAPTURES: [Capture; 8] = [
    // Reading through a shared reference borrows the referent, and leaves the reference free.
    Capture {
        referent: Referent::Point,
        value: "&#a",
        uses: &["@.x", "(*@).y ^ k", "@.swapped().x", "{ let Point { x, .. } = *@; x }"],
        meanwhile: &["@ = &#b;", "if COIN { @ = &#b; }"],
        results: &["@.x"],
        access: Access::Repeatable,
    },
    Capture {
        referent: Referent::Array,
        value: "&#a[..]",
        uses: &["@[k as usize % 2]", "@.len() as u64", "match *@ { [.., last] => last, _ => 0 }"],
        meanwhile: &["@ = &#b[1..];", "@ = input;", "if @.len() > 2 { @ = &@[1..]; }"],
        results: &["@[0]"],
        access: Access::Repeatable,
    },
    // So does writing through a mutable one.
    Capture {
        referent: Referent::Point,
        value: "&mut #a",
        uses: &[
            "{ @.x ^= k; @.x }",
            "@.x.advance()",
            "{ let Point { ref mut x, .. } = *@; note(x, k) }",
            "note(&mut @.x, k)",
            "@.x ^ k",
        ],
        meanwhile: &[
            "@ = &mut #b;",
            "if COIN { @ = &mut #b; }",
            "@.y = WORD;",
            "@ = &mut #b; @.x ^= 9;",
        ],
        results: &["@.y", "#a.x", "#b.x"],
        access: Access::Exclusive,
    },
    Capture {
        referent: Referent::Array,
        value: "&mut #a[..]",
        uses: &["{ @[1] = k; @[0] }", "@[1].advance()", "{ @.swap(0, 1); k }"],
        meanwhile: &["@ = &mut #b[1..];", "if COIN { @ = &mut #b; }"],
        results: &["@[0]", "#a[1]", "#b[1] ^ #b[2]"],
        access: Access::Exclusive,
    },
    // A closure that changes the reference itself borrows that.
    Capture {
        referent: Referent::Array,
        value: "&#a[..]",
        uses: &[
            "@.advance()",
            "{ let len = @.len(); @ = &#b[k as usize % 4..]; len as u64 }",
            "{ let ref mut slice = @; slice.advance() }",
            "match @ { ref mut slice => { *slice = &#b[2..]; k } }",
        ],
        meanwhile: &[""],
        results: &["@.len() as u64", "@.advance()"],
        access: Access::Repeatable,
    },
    // Capturing one field leaves the others free.
    Capture {
        referent: Referent::None,
        value: "Point { x: WORD, y: WORD }",
        uses: &[
            "{ @.x ^= k; @.x }",
            "@.x.advance()",
            "{ let Point { ref mut x, .. } = @; note(x, k) }",
            "@.x ^ k",
        ],
        meanwhile: &["@.y = WORD;", "@.y.advance();"],
        results: &["@.x", "@.y"],
        access: Access::Repeatable,
    },
    // Using a value up moves it into the closure, after which its place can take another.
    Capture {
        referent: Referent::None,
        value: "Token(WORD)",
        uses: &["@.spend()", "Token::spend(@) ^ k", "{ let taken = @; taken.0 }", "(@, k).0.0"],
        meanwhile: &["@ = Token(WORD);"],
        results: &["@.0"],
        access: Access::Consuming,
    },
    Capture {
        referent: Referent::None,
        value: "Some(Token(WORD))",
        uses: &["@.map_or(k, Token::spend)", "match @ { Some(token) => token.0, None => k }"],
        meanwhile: &["@ = None;", "@ = Some(Token(WORD));"],
        results: &["@.is_some() as u64"],
        access: Access::Consuming,
    },
];

/// The code for one capture, with its templates filled in.
#[derive(Default)]
struct Parts {
    declarations: String,
    uses: Vec<String>,
    meanwhile: String,
    results: String,
}

impl Writer {
    pub fn capturing_closure(&mut self) -> String {
        let count = self.pick(&[1, 1, 2]);
        let captures = Vec::from_iter((0..count).map(|_| &CAPTURES[self.below(CAPTURES.len())]));
        let mut parts = Parts::default();
        captures.iter().for_each(|capture| self.add_capture(capture, &mut parts));
        let has = |access| captures.iter().any(|capture| capture.access == access);
        let is_once = has(Access::Consuming);

        let uses = parts.uses.join(" ^ ");
        let body = match self.below(6) {
            0 => format!("{{ let mut inner = |k: u64| {uses}; inner(k ^ 1) }}"),
            1 => format!("call_once(|k| {uses}, k)"),
            _ => uses,
        };
        let calls = match is_once || self.below(4) == 0 {
            true => self.pick_filled(&[
                "let mut f = CLOSURE;\nMEANWHILE mix(out, f(WORD));",
                "let f = CLOSURE;\nMEANWHILE mix(out, call_once(f, WORD));",
                "let f = CLOSURE;\nMEANWHILE mix(out, COIN.then_some(WORD).map_or(3, f));",
            ]),
            false => self.pick_filled(&[
                "let mut f = CLOSURE;\nmix(out, f(1)); MEANWHILE mix(out, f(WORD));",
                "let mut f = CLOSURE;\nMEANWHILE for k in 0..*own % 3 { mix(out, f(k)); }",
                "let lazy = (0..*own % 3).map(CLOSURE);\nMEANWHILE for item in lazy { mix(out, item); }",
                "let mut f = CLOSURE;\nMEANWHILE let [x, y] = core::array::from_fn(|i| f(i as u64)); mix(out, x ^ !y);",
            ]),
        };
        let Parts { declarations, meanwhile, results, .. } = parts;
        let calls =
            calls.replace("CLOSURE", &format!("|k: u64| {body}")).replace("MEANWHILE", &meanwhile);
        match (self.below(3), has(Access::Exclusive)) {
            (0, false) => format!("{declarations}for _ in 0..*own % 4 {{\n{calls}\n}}\n{results}"),
            _ => format!("{declarations}{calls}\n{results}"),
        }
    }

    fn add_capture(&mut self, capture: &Capture, parts: &mut Parts) {
        let [a, b] = [(); 2].map(|()| self.name("referent"));
        for name in [&a, &b] {
            let value = match capture.referent {
                Referent::None => continue,
                Referent::Point => self.pick_filled(&["Point { x: WORD, y: WORD }"]),
                Referent::Array => self.words(),
            };
            parts.declarations += &format!("let mut {name} = {value};\n");
        }
        let named = |text: &str| text.replace("#a", &a).replace("#b", &b);
        let value = named(&self.pick_filled(&[capture.value]));
        // Nothing can be moved out from behind a reference.
        let Home { declaration, place } = match capture.access {
            Access::Consuming => self.home_for(&value),
            _ => self.borrowed_home_for(&value),
        };
        let placed = |text: &str| named(text).replace('@', &place);
        parts.declarations += &declaration;
        parts.uses.push(format!("({})", placed(self.pick(capture.uses))));
        parts.meanwhile += &placed(&self.pick_filled(capture.meanwhile));
        parts
            .results
            .extend(capture.results.iter().map(|it| format!("mix(out, {});\n", placed(it))));
    }
}
