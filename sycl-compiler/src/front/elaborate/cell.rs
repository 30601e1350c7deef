//! Private storage for values that change, or that come from several branches.
//!
//! A cell learns its shape from what is written to it. Each scalar in it is one IR variable, so an
//! array of structs becomes a struct of arrays. A reference is stored as the number of its target,
//! among those that the cell has seen, and an index into that target.

use std::rc::Rc;

use super::control::{OUTLIVES_ITERATION, OpenLoop};
use super::value::{Array, Known, Place, RecordKind, TakenArray, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Layout, Nominal};
use crate::ir::{Address, Region, Scalar, Value, Variable};

/// The most elements in an array that is not in a buffer, counting those of nested arrays.
pub(super) const MAX_ARRAY_LEN: usize = 1 << 20;

/// The longest array of references that may point at the arrays in its referents instead of copying them.
/// Each such array adds a target to the pointer, which costs a branch wherever a reference is followed.
const MAX_STORED_TARGETS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CellId(pub usize);

#[derive(Clone)]
pub(super) struct Cell {
    pub shape: Shape,
    /// How many values the cell holds: the product of the lengths of the arrays that it is inside.
    pub instances: usize,
    name: Option<&'static str>,
    storage: Storage,
    /// The elaborator's `clock` when the cell was made.
    born: usize,
    /// The `clock` when code last relied on the cell's shape.
    inspected: usize,
}

/// What a cell is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Storage {
    /// A variable or a temporary.
    Variable,
    /// The elements of a constant array, which the emitters print as a table. Only constants are written to it.
    Table,
    /// The value with which a block, a loop or a call is left. After each write, control jumps out of every
    /// loop inside that scope. So the cell may refer to a value that such a loop made: no later iteration
    /// overwrites it.
    Result,
}

/// The structure of what has been written to a cell so far. It mirrors [`Val`], with cells in place of fields.
#[derive(Clone)]
pub(super) enum Shape {
    Unset,
    Scalar(Leaf),
    Text(Rc<str>),
    Record(RecordKind, Vec<CellId>),
    Enum(Nominal, Leaf, Vec<Option<Vec<CellId>>>),
    Array(CellId, usize),
    Pointer(Pointer),
}

impl Shape {
    fn nominal(&self) -> Option<Nominal> {
        match self {
            Self::Record(RecordKind::Struct(nominal), _) | Self::Enum(nominal, ..) => {
                Some(*nominal)
            }
            _ => None,
        }
    }
}

/// The IR variable that stores one scalar of a cell. It may be an unsigned integer with the scalar's bits,
/// because SPIR-V has no arrays of `bool`, and C has no constant for some floats.
#[derive(Clone, Copy)]
pub(super) struct Leaf {
    variable: Variable,
    pub scalar: Scalar,
}

/// How a cell stores a reference.
#[derive(Clone)]
pub(super) struct Pointer {
    /// Everything that the references written to the cell have pointed into.
    targets: Vec<Pointee>,
    extent: Extent,
    /// Holds the position in `targets` of what the current reference points into.
    target: Leaf,
    /// Holds the index of the referent within its target.
    index: Leaf,
    /// Holds the length, for a reference to a slice.
    len: Leaf,
}

/// Something that a stored reference can point into.
#[derive(Clone)]
enum Pointee {
    /// A copy of a referent that has no storage of its own. The listed arrays are not copied: the copy shares
    /// them with the original.
    Copy(CellId, Vec<TakenArray>),
    /// A cell, and the lengths of the nested arrays, if any, that `as_chunks` has made of its instances.
    Cell(CellId, Vec<Value>),
    Memory(Region, Rc<Layout>),
}

/// How much a stored reference covers: one value, an array whose length is constant, or a slice.
#[derive(Clone, Copy, PartialEq)]
enum Extent {
    One,
    Array(u64),
    Slice,
}

impl Elaborator {
    pub(super) fn new_cell(&mut self, name: Option<&'static str>, storage: Storage) -> CellId {
        let (born, shape) = (self.clock, Shape::Unset);
        self.cells.push(Cell { shape, instances: 1, name, storage, born, inspected: 0 });
        CellId(self.cells.len() - 1)
    }

    /// A cell for the `len` elements of an array.
    pub(super) fn new_elements(&mut self, len: usize, storage: Storage) -> Outcome<CellId> {
        let array = self.new_cell(None, storage);
        self.new_part(array, len)
    }

    /// The place of a new variable, to which nothing has been written yet.
    pub(super) fn new_variable(&mut self, name: Option<&'static str>) -> Place {
        let cell = self.new_cell(name, Storage::Variable);
        self.whole(cell)
    }

    /// A cell for a field or for the elements of `whole`, with `len` instances for each instance of `whole`.
    fn new_part(&mut self, whole: CellId, len: usize) -> Outcome<CellId> {
        let whole = &self.cells[whole.0];
        let instances = whole.instances.saturating_mul(len);
        if instances > MAX_ARRAY_LEN {
            return self.refuse(format!(
                "an array in a kernel has at most {MAX_ARRAY_LEN} elements: pass this one in a buffer"
            ));
        }
        self.cells.push(Cell { shape: Shape::Unset, instances, inspected: 0, ..*whole });
        Ok(CellId(self.cells.len() - 1))
    }

    pub(super) fn is_table(&self, cell: CellId) -> bool {
        self.cells[cell.0].storage == Storage::Table
    }

    /// Whether the cell is for the elements of a constant array that has none.
    pub(super) fn is_empty_table(&self, cell: CellId) -> bool {
        self.is_table(cell) && self.cells[cell.0].instances == 0
    }

    /// How many scalars one instance of the cell has. It is `None` if the cell holds a reference or a string.
    pub(super) fn plain_scalars(&self, cell: CellId) -> Option<usize> {
        match &self.cells[cell.0].shape {
            Shape::Unset => Some(0),
            Shape::Scalar(_) => Some(1),
            Shape::Record(_, fields) => fields.iter().map(|&it| self.plain_scalars(it)).sum(),
            Shape::Enum(_, _, variants) => {
                let fields = variants.iter().flatten().flatten();
                fields.map(|&it| self.plain_scalars(it)).chain([Some(1)]).sum()
            }
            Shape::Array(elements, len) => Some(len * self.plain_scalars(*elements)?),
            Shape::Text(_) | Shape::Pointer(_) => None,
        }
    }

    /// The place of a cell's first instance, which is its only one unless the cell is inside an array.
    pub(super) fn whole(&mut self, cell: CellId) -> Place {
        Place::Cell(cell, self.builder.index(0))
    }

    /// The place of a new variable that holds `value`.
    pub(super) fn variable(&mut self, name: Option<&'static str>, value: &Val) -> Outcome<Place> {
        let place = self.new_variable(name);
        self.write(&place, value).map(|()| place)
    }

    /// Returns the cell's shape, and notes that code now relies on it. If the shape changes later, the loops
    /// around that code are elaborated again.
    pub(super) fn inspect(&mut self, cell: CellId) -> Shape {
        self.cells[cell.0].inspected = self.clock;
        self.cells[cell.0].shape.clone()
    }

    /// Changes a cell's shape. If the cell is older than an open loop in which code has relied on the old
    /// shape, that code is wrong for later iterations, so the loop is marked to be elaborated again.
    fn reshape(&mut self, cell: CellId, shape: Shape) {
        let cell = &mut self.cells[cell.0];
        for open in &mut self.loops {
            open.is_stale |= cell.born < open.began && open.began <= cell.inspected;
        }
        cell.shape = shape;
    }

    fn new_leaf(&mut self, cell: CellId, scalar: Scalar) -> Leaf {
        let Cell { instances, name, .. } = self.cells[cell.0];
        let (len, is_table) = (instances.max(1), self.is_table(cell));
        let as_bits = is_table || scalar == Scalar::Bool && len > 1;
        let stored = if as_bits { scalar.unsigned() } else { scalar };
        let variable = self.builder.kernel.new_variable(stored, name, len);
        self.builder.kernel.variables[variable.0].table = is_table.then(|| vec![0; len]);
        Leaf { variable, scalar }
    }

    pub(super) fn read_leaf(&mut self, Leaf { variable, scalar }: Leaf, index: Value) -> Value {
        let stored = self.builder.read(variable, index);
        let holds_bits = self.builder.scalar_of(stored) != scalar;
        if holds_bits { self.builder.reinterpret(stored, scalar) } else { stored }
    }

    fn write_leaf(&mut self, Leaf { variable, .. }: Leaf, index: Value, value: Value) {
        let stored = match self.builder.kernel.variables[variable.0].scalar {
            same if same == self.builder.scalar_of(value) => value,
            bits => self.builder.to_bits(value, bits),
        };
        self.builder.write(variable, index, stored);
    }

    fn read_all(&mut self, cells: &[CellId], index: Value) -> Outcome<Vec<Val>> {
        cells.iter().map(|&cell| self.read_cell(cell, index)).collect()
    }

    pub(super) fn read_cell(&mut self, cell: CellId, index: Value) -> Outcome {
        Ok(match self.inspect(cell) {
            Shape::Unset => Val::Unset,
            Shape::Scalar(leaf) => self.read_leaf(leaf, index).into(),
            Shape::Text(text) => Val::Text(text),
            Shape::Record(kind, fields) => Val::Record(kind, self.read_all(&fields, index)?),
            Shape::Enum(nominal, tag, variants) => {
                let read = |fields: Option<Vec<_>>| fields.map(|it| self.read_all(&it, index));
                let variants = variants.into_iter().map(read).map(Option::transpose);
                let variants = variants.collect::<Outcome<_>>()?;
                Val::Enum(nominal, self.read_leaf(tag, index), variants)
            }
            Shape::Array(..) => self.read_array(&Place::Cell(cell, index))?,
            Shape::Pointer(pointer) => Val::reference(self.read_pointer(&pointer, index)?),
        })
    }

    fn read_pointer(&mut self, pointer: &Pointer, at: Value) -> Outcome<Place> {
        let (index, mut choices) = (self.read_leaf(pointer.index, at), Vec::new());
        for (number, target) in pointer.targets.iter().enumerate() {
            choices.push(match target {
                Pointee::Copy(cell, shared) => {
                    let mut value = self.read_cell(*cell, at)?;
                    shared.iter().for_each(|array| value.put_back(array));
                    (number, value.into())
                }
                Pointee::Cell(cell, chunks) => {
                    let chunk = |first: Place, len: &Value| Place::Slice(first.into(), *len);
                    (number, chunks.iter().rfold(Place::Cell(*cell, index), chunk))
                }
                Pointee::Memory(region, layout) => {
                    (number, Place::Memory(Address { region: *region, index }, layout.clone()))
                }
            });
        }
        let first = match choices.len() {
            1 => choices.remove(0).1,
            _ => Place::Choice(self.read_leaf(pointer.target, at), choices),
        };
        Ok(match pointer.extent {
            Extent::One => first,
            Extent::Array(len) => {
                Place::Slice(first.into(), self.builder.constant(Scalar::U64, len))
            }
            Extent::Slice => Place::Slice(first.into(), self.read_leaf(pointer.len, at)),
        })
    }

    fn new_fields(&mut self, cell: CellId, count: usize) -> Outcome<Vec<CellId>> {
        (0..count).map(|_| self.new_part(cell, 1)).collect()
    }

    /// Gives an unset cell the shape of the outermost layer of `value`. Its parts get theirs when they are
    /// written.
    fn give_first_shape(&mut self, cell: CellId, value: &Val) -> Outcome<()> {
        let shape = match value {
            Val::Unset => return Ok(()),
            Val::Scalar(_) | Val::Literal(_) => {
                let scalar = self.scalar(value)?;
                Shape::Scalar(self.new_leaf(cell, self.builder.scalar_of(scalar)))
            }
            Val::Text(text) => Shape::Text(text.clone()),
            Val::Record(kind, fields) => {
                Shape::Record(kind.clone(), self.new_fields(cell, fields.len())?)
            }
            Val::Enum(nominal, _, variants) => {
                Shape::Enum(*nominal, self.new_leaf(cell, Scalar::U32), vec![None; variants.len()])
            }
            Val::Array(array) => Shape::Array(self.new_part(cell, array.len)?, array.len),
            Val::Ref(place) => {
                let [target, index, len] =
                    [Scalar::U32, Scalar::U64, Scalar::U64].map(|it| self.new_leaf(cell, it));
                // Copying an enum copies the references in all its variants, even one that was never written.
                // That copy branches on `target`, so `target` must always have a defined value.
                self.builder.kernel.variables[target.variable.0].starts_zeroed = true;
                let extent = self.extent_of(place);
                Shape::Pointer(Pointer { targets: Vec::new(), extent, target, index, len })
            }
        };
        self.reshape(cell, shape);
        Ok(())
    }

    fn write_all(&mut self, cells: &[CellId], index: Value, values: &[Val]) -> Outcome<()> {
        cells.iter().zip(values).try_for_each(|(&cell, value)| self.write_cell(cell, index, value))
    }

    pub(super) fn write_cell(&mut self, cell: CellId, index: Value, value: &Val) -> Outcome<()> {
        if let Shape::Unset = self.cells[cell.0].shape {
            self.give_first_shape(cell, value)?;
        }
        let shape = self.cells[cell.0].shape.clone();
        // Only behind a `dyn` can one cell be given values of two types.
        let has_another_type = match (&shape, value) {
            (Shape::Scalar(leaf), Val::Scalar(new)) => self.builder.scalar_of(*new) != leaf.scalar,
            (Shape::Record(_, old), Val::Record(RecordKind::Tuple, new)) => old.len() != new.len(),
            (Shape::Array(_, len), Val::Array(new)) => *len != new.len,
            _ => shape.nominal().zip(value.nominal()).is_some_and(|(old, new)| !new.is_like(old)),
        };
        match (shape, value) {
            _ if has_another_type => return self.mixed_objects(),
            (_, Val::Unset) => {}
            (Shape::Scalar(leaf), Val::Scalar(_) | Val::Literal(_)) => {
                let scalar = self.scalar_like(value, leaf.scalar)?;
                self.write_leaf(leaf, index, scalar);
            }
            (Shape::Text(old), Val::Text(new)) if old == *new => {}
            (Shape::Text(_), _) => {
                return self
                    .refuse("a kernel cannot choose between strings: print each in its branch");
            }
            (Shape::Record(old, cells), Val::Record(new, fields)) => {
                if !old.runs_the_same_code(new) {
                    return self.refuse(
                        "a kernel cannot choose between functions at run time: use an `if`, or an enum",
                    );
                }
                self.write_all(&cells, index, fields)?;
            }
            (Shape::Enum(nominal, leaf, mut cells), Val::Enum(_, tag, variants)) => {
                self.write_leaf(leaf, index, *tag);
                for (variant, fields) in variants.iter().enumerate() {
                    let Some(fields) = fields else { continue };
                    if cells[variant].is_none() {
                        cells[variant] = Some(self.new_fields(cell, fields.len())?);
                        self.reshape(cell, Shape::Enum(nominal, leaf, cells.clone()));
                    }
                    self.write_all(cells[variant].as_deref().unwrap_or_default(), index, fields)?;
                }
            }
            (Shape::Array(..), Val::Array(array)) => {
                self.write_array(&Place::Cell(cell, index), array)?;
            }
            (Shape::Pointer(_), Val::Ref(place)) => self.write_pointer(cell, index, place)?,
            _ => return self.mixed_references(),
        }
        Ok(())
    }

    /// Refuses code that puts both a `&T` and a `&&T` in one cell. Rust has coerced the `&&T` to a `&T`, at a
    /// coercion site that the elaborator does not see.
    pub(super) fn mixed_references<T>(&self) -> Outcome<T> {
        self.refuse(
            "a reference meets a reference to a reference here: dereference the second with `*`",
        )
    }

    fn extent_of(&self, place: &Place) -> Extent {
        match place {
            Place::Slice(_, len) => {
                self.builder.known_bits(*len).map_or(Extent::Slice, Extent::Array)
            }
            _ => Extent::One,
        }
    }

    fn pointer_in(&self, cell: CellId) -> Pointer {
        match &self.cells[cell.0].shape {
            Shape::Pointer(pointer) => pointer.clone(),
            _ => unreachable!("the caller has looked"),
        }
    }

    fn write_pointer(&mut self, cell: CellId, at: Value, place: &Place) -> Outcome<()> {
        let (pointer, extent) = (self.pointer_in(cell), self.extent_of(place));
        if (extent == Extent::One) != (pointer.extent == Extent::One) {
            return self.mixed_references();
        }
        let Place::Slice(first, len) = place else { return self.write_target(cell, at, place) };
        self.write_leaf(pointer.len, at, *len);
        if pointer.extent != extent && pointer.extent != Extent::Slice {
            self.reshape(cell, Shape::Pointer(Pointer { extent: Extent::Slice, ..pointer }));
        }
        self.write_target(cell, at, first)
    }

    /// Whether a loop's next iteration would overwrite the `target` while the `holder` refers to it.
    fn is_overwritten(&self, target: CellId, holder: CellId) -> bool {
        let (holder, target) = (&self.cells[holder.0], &self.cells[target.0]);
        let is_outlived = |open: &OpenLoop| holder.born < open.began && open.began <= target.born;
        let can_be_outlived = holder.storage != Storage::Result && target.storage != Storage::Table;
        can_be_outlived && self.loops.iter().any(is_outlived)
    }

    /// Takes out of `value`, and returns, the arrays that `holder` can point at instead of copying. A copy
    /// would be copied again at each read, and a reference to that second copy would last only one iteration
    /// of a loop.
    fn take_shared_arrays(&self, value: &mut Val, holder: CellId) -> Vec<TakenArray> {
        let is_few = self.cells[holder.0].instances <= MAX_STORED_TARGETS;
        let can_share = |array: &Array| is_few && !self.is_overwritten(array.elements, holder);
        let mut shared = value.take_arrays(&can_share);
        // The IR values of the elements may be out of scope where the reference is followed. So unless they
        // are constants, forget them, and the elements will be read from the array's cell.
        for taken in shared.iter_mut().filter(|it| !self.is_table(it.array.elements)) {
            taken.array.known = Known::Nothing;
        }
        shared
    }

    /// Stores a reference to `place` in the pointer `cell`. The cell or memory that holds `place` is added to
    /// the pointer's targets, unless it is there already.
    fn write_target(&mut self, cell: CellId, at: Value, mut place: &Place) -> Outcome<()> {
        if let Place::Choice(..) = place {
            let write = &mut |this: &mut Self, it: &Place| {
                this.write_target(cell, at, it).map(|()| Val::UNIT)
            };
            return self.for_each_choice(place, write).map(drop);
        }
        let mut chunks = Vec::new();
        while let Place::Slice(first, len) = place {
            chunks.push(*len);
            place = first;
        }
        if matches!(place, Place::Cell(target, _) if self.is_overwritten(*target, cell)) {
            return self.refuse(OUTLIVES_ITERATION);
        }
        let mut place = place.clone();
        let shared = match &mut place {
            Place::Value(value) => self.take_shared_arrays(value, cell),
            _ => Vec::new(),
        };
        let place = &place;
        let mut pointer = self.pointer_in(cell);
        let known = pointer.targets.iter().position(|target| match (target, place) {
            (Pointee::Cell(known, lens), Place::Cell(cell, _)) => known == cell && *lens == chunks,
            // Behind a `&dyn`, each type needs a target of its own.
            (Pointee::Memory(region, known), Place::Memory(address, layout)) => {
                *region == address.region && known.is_like(layout)
            }
            (Pointee::Copy(copy, known), Place::Value(value)) if *known == shared => {
                match (&self.cells[copy.0].shape, value) {
                    (Shape::Unset, _) | (_, Val::Unset) => true,
                    (shape, _) => {
                        shape.nominal().and_then(|it| it.id) == value.nominal().and_then(|it| it.id)
                    }
                }
            }
            _ => false,
        });
        let number = known.unwrap_or(pointer.targets.len());
        if known.is_none() {
            pointer.targets.push(match place {
                Place::Cell(cell, _) => Pointee::Cell(*cell, chunks),
                Place::Memory(address, layout) => Pointee::Memory(address.region, layout.clone()),
                _ => Pointee::Copy(self.new_part(cell, 1)?, shared),
            });
            self.reshape(cell, Shape::Pointer(pointer.clone()));
        }
        let chosen = self.builder.constant(Scalar::U32, number as u64);
        self.write_leaf(pointer.target, at, chosen);
        match (place, &pointer.targets[number]) {
            (Place::Cell(_, index) | Place::Memory(Address { index, .. }, _), _) => {
                self.write_leaf(pointer.index, at, *index);
            }
            (Place::Value(value), Pointee::Copy(copy, _)) => self.write_cell(*copy, at, value)?,
            _ => unreachable!("a reference is to a cell, to memory or to a value"),
        }
        Ok(())
    }
}

impl RecordKind {
    /// Whether calling this record runs the same code as calling `other`. If one variable holds two that
    /// differ, Rust has coerced them to function pointers.
    pub(super) fn runs_the_same_code(&self, other: &Self) -> bool {
        match (self, other) {
            // The instances of a generic function share a closure's tree, but differ in their facts. A library
            // function has no facts to differ in.
            (Self::Closure(a), Self::Closure(b)) => {
                std::ptr::eq(a.closure, b.closure)
                    && (a.function.facts.is_empty() || Rc::ptr_eq(&a.function, &b.function))
            }
            (Self::Capture(a), Self::Capture(b)) => a == b,
            (Self::Function(a, of_a), Self::Function(b, of_b)) => {
                a.callee == b.callee && Rc::ptr_eq(of_a, of_b)
            }
            (Self::Constructor(_, a), Self::Constructor(_, b)) => a == b,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}
