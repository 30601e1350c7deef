//! Arrays and slices.

use super::cell::{CellId, Shape, Storage};
use super::copies::Site;
use super::value::{Array, Known, Place, RecordKind, Val};
use super::{Elaborator, ForValue, Outcome, reached};
use crate::front::syntax::Parts;
use crate::ir::{Address, BinaryOp, Comparison, Value};

/// Up to this length an array is handled element by element, so that it can stay in registers.
const MAX_UNROLLED: usize = 32;

/// The longest `[constant; N]` that becomes a constant table. A reference to a table can outlive a loop's
/// iteration, as `&[0; 4]` can in Rust.
const MAX_REPEATED_TABLE: usize = 256;

impl Elaborator {
    /// The first element and the length of the array or slice in `place`.
    pub(super) fn slice_parts(&mut self, place: &Place) -> Outcome<(Place, Value)> {
        let mut len = None;
        let first = self.project(place, &mut |this, place| {
            let (first, count) = match place {
                Place::Slice(first, count) => ((**first).clone(), *count),
                Place::Value(Val::Array(array)) => {
                    (this.whole(array.elements), this.builder.index(array.len))
                }
                Place::Cell(cell, index)
                    if let Shape::Array(elements, len) = this.inspect(*cell) =>
                {
                    let first = this.builder.binary_with(BinaryOp::Mul, *index, len);
                    (Place::Cell(elements, first), this.builder.index(len))
                }
                Place::Memory(at, layout) if let Parts::Array(element, len) = &layout.parts => (
                    this.memory_part(*at, layout, &(0, element.clone()))?,
                    this.builder.index(*len),
                ),
                _ => return Ok(None),
            };
            len = Some(count);
            Ok(Some(first))
        })?;
        first.zip(len).map_or_else(|| self.unsupported_place(place, "index"), Ok)
    }

    /// The element that is `steps` after `first`.
    pub(super) fn offset(&mut self, first: &Place, steps: Value) -> Place {
        match first {
            Place::Cell(cell, index) => {
                Place::Cell(*cell, self.builder.binary(BinaryOp::Add, *index, steps))
            }
            Place::Memory(address, layout) => {
                let stride = self.builder.index(layout.size / layout.align);
                let index = self.builder.multiply_add(steps, stride, address.index);
                Place::Memory(Address { index, ..*address }, layout.clone())
            }
            Place::Choice(chosen, choices) => {
                let step = |(number, first): &(usize, Place)| (*number, self.offset(first, steps));
                Place::Choice(*chosen, choices.iter().map(step).collect())
            }
            _ => unreachable!("elements are in cells or memory"),
        }
    }

    /// The place of an element of an array or a slice, with no bounds check.
    pub(super) fn element(&mut self, sequence: &Place, index: Value) -> Outcome<Place> {
        if let Place::Value(Val::Array(array)) = sequence {
            match (&array.known, self.builder.known_bits(index)) {
                (Known::All(element), _) => return Ok((**element).clone().into()),
                (Known::Each(elements), Some(index)) if index < array.len as u64 => {
                    return Ok(elements[index as usize].clone().into());
                }
                _ => {}
            }
        }
        let (first, _) = self.slice_parts(sequence)?;
        Ok(self.offset(&first, index))
    }

    pub(super) fn checked_element(&mut self, sequence: &Place, index: Value) -> Outcome<Place> {
        let (_, len) = self.slice_parts(sequence)?;
        let outside = self.builder.compare(Comparison::Ge, index, len);
        self.lower().fault_if(outside, "index out of bounds");
        self.if_reachable(())?;
        self.element(sequence, index)
    }

    /// Runs `body` for each index below `len`. The loop is unrolled if `len` is a small constant.
    pub(super) fn for_each_index(&mut self, len: Value, body: ForValue<'_, ()>) -> Outcome<()> {
        match self.builder.known_bits(len) {
            Some(len) if len <= MAX_UNROLLED as u64 => self.unroll(len as usize, body),
            _ => {
                let zero = self.builder.index(0);
                self.counted_loop(zero, len, &mut |this, _, index| body(this, index)).map(drop)
            }
        }
    }

    fn unroll(&mut self, len: usize, body: ForValue<'_, ()>) -> Outcome<()> {
        (0..len).try_for_each(|index| {
            let index = self.builder.index(index);
            body(self, index)
        })
    }

    /// The array whose elements `element` gives, in order.
    pub(super) fn array_from(&mut self, len: usize, element: ForValue<'_>) -> Outcome {
        if len <= MAX_UNROLLED {
            let mut elements = Vec::new();
            self.unroll(len, &mut |this, index| element(this, index).map(|it| elements.push(it)))?;
            return self.array_of(elements);
        }
        let (elements, count) =
            (self.new_elements(len, Storage::Variable)?, self.builder.index(len));
        self.for_each_index(count, &mut |this, index| {
            let value = element(this, index)?;
            this.write_cell(elements, index, &value)
        })?;
        Ok(Val::Array(Array { len, elements, known: Known::Nothing }))
    }

    /// The array of these values. If all are constants it is a table, which equal arrays share.
    pub(super) fn array_of(&mut self, values: Vec<Val>) -> Outcome {
        let (len, mut contents) = (values.len(), Vec::new());
        let is_table = values.iter().all(|value| self.constant_key(value, &mut contents));
        let elements = match self.tables.get(&contents) {
            _ if !is_table => self.store_elements(&values, Storage::Variable)?,
            Some(&table) => table,
            None => self.store_elements(&values, Storage::Table)?,
        };
        if is_table {
            self.tables.insert(contents, elements);
        }
        Ok(Val::Array(Array { len, elements, known: Known::Each(values.into()) }))
    }

    fn store_elements(&mut self, values: &[Val], storage: Storage) -> Outcome<CellId> {
        let elements = self.new_elements(values.len(), storage)?;
        for (index, value) in values.iter().enumerate() {
            let index = self.builder.index(index);
            self.write_cell(elements, index, value)?;
        }
        Ok(elements)
    }

    /// `[value; len]`.
    pub(super) fn repeated(&mut self, value: Val, len: usize) -> Outcome {
        let array = match len <= MAX_REPEATED_TABLE && self.constant_key(&value, &mut Vec::new()) {
            true => self.array_of(vec![value.clone(); len])?,
            false => self.array_from(len, &mut |_, _| Ok(value.clone()))?,
        };
        let Val::Array(array) = array else { unreachable!("both make an array") };
        Ok(Val::Array(Array { known: Known::All(value.into()), ..array }))
    }

    /// Returns whether `value` is a constant, and if so appends to `into` a key that no other constant has.
    fn constant_key(&self, value: &Val, into: &mut Vec<u64>) -> bool {
        let all = |values: &[Val], into: &mut Vec<u64>| {
            into.push(values.len() as u64);
            values.iter().all(|value| self.constant_key(value, into))
        };
        if let Some(nominal) = value.nominal() {
            use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
            let instance = BuildHasherDefault::<DefaultHasher>::new().hash_one(nominal.id);
            into.extend([std::ptr::from_ref(nominal.declaration).addr() as u64, instance]);
        }
        let scalar = |value: &Value, into: &mut Vec<u64>| {
            into.extend([0, value.0 as u64]);
            self.builder.known_bits(*value).is_some()
        };
        match value {
            Val::Scalar(value) => scalar(value, into),
            Val::Record(RecordKind::Tuple | RecordKind::Struct(_), fields) => {
                into.push(1);
                all(fields, into)
            }
            Val::Enum(_, tag, variants) => {
                scalar(tag, into) && variants.iter().flatten().all(|fields| all(fields, into))
            }
            Val::Array(Array { known: Known::Each(_) | Known::All(_), elements, .. }) => {
                into.extend([2, elements.0 as u64]);
                self.is_table(*elements)
            }
            Val::Ref(place) if let Place::Value(value) = &**place => {
                into.push(3);
                self.constant_key(value, into)
            }
            Val::Ref(place) if let Place::Slice(first, len) = &**place => {
                let Place::Cell(cell, index) = **first else { return false };
                into.extend([4, cell.0 as u64]);
                self.is_table(cell) && scalar(&index, into) && scalar(len, into)
            }
            _ => false,
        }
    }

    pub(super) fn read_array(&mut self, place: &Place) -> Outcome {
        let (first, len) = self.slice_parts(place)?;
        let Some(len) = self.builder.known_bits(len) else {
            return self.refuse("a kernel cannot copy a slice of unknown length: borrow it");
        };
        let array = self.array_from(len as usize, &mut |this, index| {
            let element = this.offset(&first, index);
            this.read(&element)
        })?;
        self.note_copy(Site::Line(self.source().line), &array);
        Ok(array)
    }

    pub(super) fn write_array(&mut self, to: &Place, array: &Array) -> Outcome<()> {
        let (from, (first, len)) = (Val::Array(array.clone()).into(), self.slice_parts(to)?);
        let copy = &mut |this: &mut Self, index| {
            let (from, to) = (this.element(&from, index)?, this.offset(&first, index));
            let element = this.read(&from)?;
            this.write(&to, &element)
        };
        match first {
            Place::Cell(cell, _) if self.is_table(cell) => self.unroll(array.len, copy),
            _ => reached(self.for_each_index(len, copy)).map(drop),
        }
    }
}
