//! Arrays and slices.

use std::num::NonZero;
use std::rc::Rc;

use super::budget::{Elements, Meter};
use super::cell::{CellId, Shape, Storage};
use super::copies::Site;
use super::value::{Array, Known, Place, RecordKind, Val};
use super::{Elaborator, ForValue, Outcome, reached};
use crate::front::syntax::{Layout, Parts};
use crate::ir::{Address, BinaryOp, Comparison, Unroll, Value};

/// Up to this length an array is handled element by element, so that it can stay in registers. `budget.rs`
/// limits the code that this makes.
const MAX_UNROLLED: usize = 32;

/// An array with more scalars than this fits no device's registers, so a loop copies it or fills it.
const MAX_UNROLLED_SCALARS: usize = 256;

/// The longest `[constant; N]` that becomes a constant table. A reference to a table can outlive a loop's
/// iteration, as `&[0; 4]` can in Rust.
const MAX_REPEATED_TABLE: usize = 256;

/// Code that runs for each index of an array.
struct EachIndex<'a> {
    len: usize,
    body: ForValue<'a, ()>,
}

impl Elements for EachIndex<'_> {
    type Output = ();

    fn unrolled(&mut self, this: &mut Elaborator, meter: &mut Meter) -> Outcome<()> {
        this.unroll(self.len, meter, &mut |this, index| (self.body)(this, index).map(|()| false))
    }

    fn rolled(&mut self, this: &mut Elaborator) -> Outcome<Option<()>> {
        let len = this.builder.index(self.len);
        this.index_loop(len, self.body).map(Some)
    }
}

/// An array that is made from its indices.
struct NewArray<'a> {
    len: usize,
    element: ForValue<'a>,
}

impl Elements for NewArray<'_> {
    type Output = Val;

    fn unrolled(&mut self, this: &mut Elaborator, meter: &mut Meter) -> Outcome {
        let mut values = Vec::new();
        this.unroll(self.len, meter, &mut |this, index| {
            let value = (self.element)(this, index)?;
            let is_constant = this.constant_key(&value, &mut Vec::new());
            values.push(value);
            Ok(is_constant)
        })?;
        if meter.is_exceeded() { Ok(Val::Unset) } else { this.array_of(values) }
    }

    /// An array of references is never rolled. Later code may rely on what each element is known to point at,
    /// such as a slice of constant length.
    fn rolled(&mut self, this: &mut Elaborator) -> Outcome<Option<Val>> {
        let array = this.array_by_loop(self.len, self.element)?;
        Ok(this.plain_scalars(array.elements).map(|_| Val::Array(array)))
    }
}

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
            Place::Slice(first, len) => {
                let steps = self.builder.binary(BinaryOp::Mul, steps, *len);
                Place::Slice(self.offset(first, steps).into(), *len)
            }
            _ => unreachable!("elements are in cells or memory"),
        }
    }

    /// The first `size` elements of `sequence`, as an array that can be the first element of a slice.
    pub(super) fn first_chunk(&mut self, sequence: &Place, size: Value) -> Outcome<Place> {
        let len = self.builder.known_bits(size).expect("it is an array's length") as usize;
        let (first, _) = self.slice_parts(sequence)?;
        let chunk = self.project(&first, &mut |_, first| {
            let Place::Memory(address, element) = first else {
                return Ok(Some(Place::Slice(first.clone().into(), size)));
            };
            let parts = Parts::Array(element.clone(), len);
            let layout = Layout { name: "", size: element.size * len, align: element.align, parts };
            Ok(Some(Place::Memory(*address, Rc::new(layout))))
        })?;
        Ok(chunk.expect("each choice has a chunk"))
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

    /// Runs `body` for each index below `len`. The loop is unrolled if `len` is a small constant and the code
    /// fits the budget.
    pub(super) fn for_each_index(&mut self, len: Value, body: ForValue<'_, ()>) -> Outcome<()> {
        match self.builder.known_bits(len).map(|len| len as usize) {
            Some(len @ ..=MAX_UNROLLED) => self.within_budget(len, &mut EachIndex { len, body }),
            _ => self.index_loop(len, body),
        }
    }

    fn index_loop(&mut self, len: Value, body: ForValue<'_, ()>) -> Outcome<()> {
        let zero = self.builder.index(0);
        self.counted_loop(Unroll::Auto, zero, len, &mut |this, _, index| body(this, index))
            .map(drop)
    }

    /// The array whose elements `element` gives, in order.
    pub(super) fn array_from(&mut self, len: usize, element: ForValue<'_>) -> Outcome {
        match len {
            ..=MAX_UNROLLED => self.within_budget(len, &mut NewArray { len, element }),
            _ => self.array_by_loop(len, element).map(Val::Array),
        }
    }

    fn array_by_loop(&mut self, len: usize, element: ForValue<'_>) -> Outcome<Array> {
        let (elements, count) =
            (self.new_elements(len, Storage::Variable)?, self.builder.index(len));
        self.index_loop(count, &mut |this, index| {
            let value = element(this, index)?;
            this.write_cell(elements, index, &value)
        })?;
        Ok(Array { len, elements, known: Known::Nothing })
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
        let mut key = Vec::new();
        let elements = match len <= MAX_REPEATED_TABLE && self.constant_key(&value, &mut key) {
            true => self.repeated_table(&value, len, key.repeat(len))?,
            false => match self.array_from(len, &mut |_, _| Ok(value.clone()))? {
                Val::Array(array) => array.elements,
                _ => unreachable!("it makes an array"),
            },
        };
        Ok(Val::Array(Array { len, elements, known: Known::All(value.into()) }))
    }

    /// The table of `len` copies of a constant, whose key is `contents`. Only the first element is elaborated.
    /// Its bits are at the start of each of the table's variables, and are repeated there.
    fn repeated_table(&mut self, value: &Val, len: usize, contents: Vec<u64>) -> Outcome<CellId> {
        if let Some(&table) = self.tables.get(&contents) {
            return Ok(table);
        }
        let (own, first) = (self.builder.kernel.variables.len(), self.builder.index(0));
        let elements = self.new_elements(len, Storage::Table)?;
        if let Some(copies) = NonZero::new(len) {
            self.write_cell(elements, first, value)?;
            for table in
                self.builder.kernel.variables[own..].iter_mut().flat_map(|it| &mut it.table)
            {
                *table = table[..table.len() / copies].repeat(len);
            }
        }
        self.tables.insert(contents, elements);
        Ok(elements)
    }

    /// Returns whether `value` is a constant, and if so appends to `into` a key that no other constant has.
    pub(super) fn constant_key(&self, value: &Val, into: &mut Vec<u64>) -> bool {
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
        let is_table = matches!(first, Place::Cell(cell, _) if self.is_table(cell));
        let scalars = self.plain_scalars(array.elements).map(|each| each * array.len);
        let copied = match scalars {
            // A table is written with constant indices. References are copied as `NewArray` makes them.
            _ if is_table || scalars.is_none() && array.len <= MAX_UNROLLED => {
                EachIndex { len: array.len, body: copy }.unrolled(self, &mut { Meter::UNLIMITED })
            }
            Some(..=MAX_UNROLLED_SCALARS) => self.for_each_index(len, copy),
            _ => self.index_loop(len, copy),
        };
        reached(copied).map(drop)
    }
}
