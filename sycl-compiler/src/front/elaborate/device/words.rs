//! Packs a `Pod` value into the 32-bit words that work-items can exchange, and unpacks it again.

use std::vec;

use crate::front::elaborate::value::{Array, Place, RecordKind, Val};
use crate::front::elaborate::{Elaborator, Outcome};
use crate::ir::{BinaryOp, Builder, Scalar, Value};

/// A longer array is exchanged in a loop, an element at a time.
const MAX_PACKED: usize = 32;

impl Elaborator {
    pub(in crate::front::elaborate) fn map_words(
        &mut self,
        value: &Val,
        function: &Val,
    ) -> Outcome {
        let function = self.writable(function.into())?;
        self.with_words_mapped(value, &function)
    }

    fn with_words_mapped(&mut self, value: &Val, function: &Place) -> Outcome {
        let mut scalars = Vec::new();
        let value = self.gather(value, &mut scalars)?;
        let types = Vec::from_iter(scalars.iter().map(|&it| self.builder.scalar_of(it)));
        let mut words = Vec::new();
        for word in pack(&mut self.builder, &scalars) {
            let mapped = self.apply(function.clone(), vec![word.into()])?;
            words.push(self.scalar(&mapped)?);
        }
        let mut scalars = unpack(&mut self.builder, &words, &types).into_iter();
        self.assemble(value, &mut scalars, function)
    }

    /// Appends the value's scalars to `scalars`, apart from those in long arrays, and returns its shape.
    fn gather(&mut self, value: &Val, scalars: &mut Vec<Value>) -> Outcome<Shape> {
        Ok(match value {
            Val::Record(kind, fields) => {
                let fields = fields.iter().map(|field| self.gather(field, scalars));
                Shape::Record(kind.clone(), fields.collect::<Outcome<_>>()?)
            }
            Val::Array(array) if array.len > MAX_PACKED => Shape::Long(array.clone()),
            Val::Array(array) => {
                let mut elements = Vec::new();
                for index in 0..array.len {
                    let index = self.builder.index(index);
                    let element =
                        self.element(&value.into(), index).and_then(|it| self.read(&it))?;
                    elements.push(self.gather(&element, scalars)?);
                }
                Shape::Array(elements)
            }
            _ => {
                scalars.push(self.scalar(value)?);
                Shape::Scalar
            }
        })
    }

    /// Makes a value of this shape from the next `scalars`, and maps the words of its long arrays.
    fn assemble(
        &mut self,
        shape: Shape,
        scalars: &mut vec::IntoIter<Value>,
        function: &Place,
    ) -> Outcome {
        let mut all = |this: &mut Self, parts: Vec<Shape>| {
            parts.into_iter().map(|it| this.assemble(it, scalars, function)).collect::<Outcome<_>>()
        };
        match shape {
            Shape::Record(kind, fields) => Ok(Val::Record(kind, all(self, fields)?)),
            Shape::Array(elements) => all(self, elements).and_then(|it| self.array_of(it)),
            Shape::Scalar => Ok(scalars.next().expect("each was gathered").into()),
            Shape::Long(array) => self.array_from(array.len, &mut |this, index| {
                let element = this.element(&Val::Array(array.clone()).into(), index)?;
                this.read(&element).and_then(|it| this.with_words_mapped(&it, function))
            }),
        }
    }
}

/// A value without its scalars.
enum Shape {
    Scalar,
    Record(RecordKind, Vec<Shape>),
    Array(Vec<Shape>),
    /// An array of more than [`MAX_PACKED`] elements.
    Long(Array),
}

/// The position of each scalar's lowest bit in the words. Each is aligned to its own size, or to a word.
fn offsets(types: &[Scalar]) -> impl Iterator<Item = usize> {
    types.iter().scan(0_usize, |end, scalar| {
        let start = end.next_multiple_of(scalar.bits().min(32) as usize);
        *end = start + scalar.bits() as usize;
        Some(start)
    })
}

/// The words that hold the scalars. There is always one, so that exchanging an empty value is a collective too.
fn pack(builder: &mut Builder, scalars: &[Value]) -> Vec<Value> {
    let types = Vec::from_iter(scalars.iter().map(|&it| builder.scalar_of(it)));
    let zero = builder.constant(Scalar::U32, 0);
    let mut words = vec![zero];
    for (&scalar, offset) in scalars.iter().zip(offsets(&types)) {
        words.resize(offset / 32 + 1, zero);
        let low = builder.to_bits(scalar, Scalar::U32);
        let placed = builder.binary_with(BinaryOp::Shl, low, offset % 32);
        words[offset / 32] = builder.binary(BinaryOp::Or, words[offset / 32], placed);
        if builder.scalar_of(scalar).bits() == 64 {
            let bits = builder.to_bits(scalar, Scalar::U64);
            let high = builder.binary_with(BinaryOp::Shr, bits, 32);
            words.push(builder.convert(high, Scalar::U32));
        }
    }
    words
}

fn unpack(builder: &mut Builder, words: &[Value], types: &[Scalar]) -> Vec<Value> {
    let scalar = |(&scalar, offset): (&Scalar, usize)| {
        let mut bits = builder.binary_with(BinaryOp::Shr, words[offset / 32], offset % 32);
        if scalar.bits() == 64 {
            let [low, high] =
                [bits, words[offset / 32 + 1]].map(|it| builder.convert(it, Scalar::U64));
            let high = builder.binary_with(BinaryOp::Shl, high, 32);
            bits = builder.binary(BinaryOp::Or, low, high);
        }
        builder.reinterpret(bits, scalar)
    };
    types.iter().zip(offsets(types)).map(scalar).collect()
}
