//! Reads a function's tree from the text that the macros write, which costs rustc far less than a
//! constant would.
//!
//! The text is the tree's Rust expression as words, each followed by a space. A path is its last segment, and
//! all punctuation is left out but a list's `[` and `]`. A string is its length in bytes, and then its text.
//! `#` stands for the next of the numbers that rustc evaluated, and a [`Format`] or a [`Primitive`] has no word.

use std::slice;
use std::sync::OnceLock;

use super::primitive::Primitive;
use super::tree::*;
use super::{Declaration, Variant};

/// A [`Body`] as a twin or the library holds it.
pub struct EncodedBody {
    pub source: Source,
    pub module: &'static str,
    /// The other fields of the `Body`.
    pub text: &'static str,
    pub numbers: &'static [usize],
    pub formats: &'static [Format],
    pub primitives: &'static [Primitive],
    pub decoded: OnceLock<Body>,
}

impl EncodedBody {
    /// The tree, which the first call decodes, and which then lives as long as the program.
    pub fn body(&self) -> &Body {
        self.decoded.get_or_init(|| {
            let (numbers, formats) = (self.numbers.iter(), self.formats.iter());
            let reader = &mut Reader {
                text: self.text,
                numbers,
                formats,
                primitives: self.primitives.iter(),
            };
            Body {
                source: self.source,
                module: self.module,
                name: reader.after("name"),
                overflow_checks: reader.after("overflow_checks"),
                locals: reader.after("locals"),
                receiver: reader.after("receiver"),
                parameters: reader.after("parameters"),
                expr: reader.after("expr"),
                calls: reader.after("calls"),
            }
        })
    }
}

struct Reader {
    text: &'static str,
    numbers: slice::Iter<'static, usize>,
    formats: slice::Iter<'static, Format>,
    primitives: slice::Iter<'static, Primitive>,
}

impl Reader {
    fn unexpected(&self) -> ! {
        unreachable!("the macros write no such tree, before `{:.60}`", self.text)
    }

    fn word(&mut self) -> &'static str {
        let Some((word, rest)) = self.text.split_once(' ') else { self.unexpected() };
        self.text = rest;
        word
    }

    /// Passes over the next word if it is this one.
    fn skips(&mut self, word: &str) -> bool {
        let rest = self.text.strip_prefix(word).and_then(|rest| rest.strip_prefix(' '));
        rest.inspect(|rest| self.text = rest).is_some()
    }

    fn expect(&mut self, word: &str) {
        if !self.skips(word) {
            self.unexpected();
        }
    }

    fn read<T: Decode>(&mut self) -> T {
        T::decode(self)
    }

    fn after<T: Decode>(&mut self, word: &str) -> T {
        self.expect(word);
        self.read()
    }

    fn number(&mut self) -> i128 {
        let number = match self.word() {
            "#" => self.numbers.next().map(|&number| number as i128),
            "false" => Some(0),
            "true" => Some(1),
            digits => digits.parse().ok(),
        };
        number.unwrap_or_else(|| self.unexpected())
    }
}

trait Decode {
    fn decode(reader: &mut Reader) -> Self;
}

macro_rules! integers {
    ($($ty:ty)*) => {$(
        impl Decode for $ty {
            fn decode(reader: &mut Reader) -> Self {
                reader.number() as Self
            }
        }
    )*};
}
integers!(u32 u64 usize i128);

impl Decode for bool {
    fn decode(reader: &mut Reader) -> Self {
        reader.number() != 0
    }
}

impl Decode for &'static str {
    fn decode(reader: &mut Reader) -> Self {
        let len = reader.read();
        let text;
        (text, reader.text) = reader.text.split_at(len);
        reader.expect("");
        text
    }
}

impl Decode for &'static Format {
    fn decode(reader: &mut Reader) -> Self {
        reader.formats.next().unwrap_or_else(|| reader.unexpected())
    }
}

impl Decode for Primitive {
    fn decode(reader: &mut Reader) -> Self {
        *reader.primitives.next().unwrap_or_else(|| reader.unexpected())
    }
}

/// A struct of the library, from its name and its fields' names.
impl Decode for Declaration {
    fn decode(reader: &mut Reader) -> Self {
        let (name, fields) = reader.read();
        let variants =
            Box::leak(Box::new([Variant { name, fields, discriminant: 0, compared_first: &[] }]));
        Self {
            name,
            is_enum: false,
            is_standard: true,
            derives: &[],
            restricted_fields: &[],
            variants,
        }
    }
}

impl<T: Decode> Decode for &'static T {
    fn decode(reader: &mut Reader) -> Self {
        Box::leak(Box::new(reader.read::<T>()))
    }
}

impl<T: Decode> Decode for &'static [T] {
    fn decode(reader: &mut Reader) -> Self {
        let mut list = Vec::new();
        reader.expect("[");
        while !reader.skips("]") {
            list.push(reader.read::<T>());
        }
        Box::leak(list.into_boxed_slice())
    }
}

impl<T: Decode> Decode for Option<T> {
    fn decode(reader: &mut Reader) -> Self {
        (!reader.skips("None")).then(|| reader.after("Some"))
    }
}

impl<A: Decode, B: Decode> Decode for (A, B) {
    fn decode(reader: &mut Reader) -> Self {
        (reader.read(), reader.read())
    }
}

impl Decode for Literal {
    fn decode(reader: &mut Reader) -> Self {
        match reader.skips("float") {
            true => Self::float(reader.read(), reader.read()),
            false => Self::Integer(reader.after("Integer")),
        }
    }
}

/// Each row has a struct's fields, in the order in which the macros write them, and any constant that they name.
macro_rules! structs {
    ($($ty:ident { $($field:ident)* } $(| $constant:ident)?)*) => {$(
        impl Decode for $ty {
            fn decode(reader: &mut Reader) -> Self {
                $(if reader.skips(stringify!($constant)) {
                    return $constant;
                })?
                reader.expect(stringify!($ty));
                Self { $($field: reader.after(stringify!($field))),* }
            }
        }
    )*};
}

structs! {
    Arm { patterns guard expr }
    CallSite { fact name line }
    Closure { by_move first_local line parameters expr }
    Target { form name callee }
    VariantPath { name owner fact } | TUPLE
}

/// Each row has an enum's variants, with a `_` for each field that has no name.
macro_rules! enums {
    (@read $reader:ident $field:tt) => { $reader.read() };
    ($($ty:ident {
        $($variant:ident $(($($position:tt)*))? $({ $($field:ident)* })?),*
    };)*) => {$(
        impl Decode for $ty {
            fn decode(reader: &mut Reader) -> Self {
                // This fails to compile if the row lacks a variant.
                let _ = |any: Self| match any { $(Self::$variant { .. })|* => () };
                // With a function for each variant, a deep tree needs little stack even in a debug build.
                let variant: fn(&mut Reader) -> Self = match reader.word() {
                    $(stringify!($variant) => |_reader| Self::$variant
                        $(($(enums!(@read _reader $position)),*))?
                        $({ $($field: _reader.after(stringify!($field))),* })?,)*
                    _ => reader.unexpected(),
                };
                variant(reader)
            }
        }
    )*};
}

enums! {
    BinaryOp { Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr };
    Binding { Value, Variable, Shared, Mutable };
    CallForm { Free, Associated, Method { is_named is_in_scope } };
    CalleeKind { Inferred, Asked(_), Unknown };
    Comparison { Eq, Ne, Lt, Le, Gt, Ge };
    Expr {
        At(_ _), Literal(_ _), Text(_), Local(_), LocalOrItem { local constant function },
        Captured { place is_copy is_reassigned }, Constant(_), GenericConstant { fact name parameters },
        Function(_), Closure(_), Tuple(_), Array(_), Repeat(_ _), Make { made fields rest }, Coerce(_ _),
        Field(_ _), Index(_ _ _), Deref(_), Borrow { mutable place }, Unary(_ _ _), Binary(_ _ _ _),
        Compare(_ _ _ _), Cast(_ _), Assign(_ _), Update(_ _ _ _), Call(_ _),
        Apply { callee arguments kind is_mutable }, Unevaluated(_), Block(_ _), Declare(_ _ _), Labelled(_ _),
        Matches(_ _), Chain(_), If(_ _ _), Match(_ _), Loop(_ _ _), For(_ _ _ _ _), Break(_ _), Continue(_),
        Return(_), Try(_ _), Panic(_), Print(_ _), Primitive(_ _)
    };
    Made { Path(_), Standard(_), Library(_) };
    Member { Named(_), FromEnd(_) };
    Pattern {
        Any, Bind(_ _ _), Equal(_), Range { start end inclusive }, Reference(_), Fields(_ _), Slice(_ _ _), Or(_)
    };
    Receiver { None, Value, Shared, Mutable };
    Scalar { Bool, I8, I16, I32, I64, U8, U16, U32, U64, F32, F64 };
    TypeOf { Scalar(_), Fact(_), Context };
    UnaryOp { Neg, Not };
    Unroll { Auto, Fully, By(_) };
    UnrollHint { Given(_), Constant(_) };
}
