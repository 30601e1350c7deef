//! Private storage for values that change, or that come from several branches.
//!
//! A cell learns its shape from what is written to it. Each scalar in it is one IR variable, so an
//! array of structs becomes a struct of arrays. A reference is stored as the number of its target,
//! among those that the cell has seen, and an index into that target.

use std::any::TypeId;
use std::rc::Rc;

use super::control::{OUTLIVES_ITERATION, OpenLoop};
use super::value::{Array, Head, Known, Place, TakenArray, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Layout, Nominal};
use crate::ir::{Address, Region, Scalar, Value, Variable};

/// The most elements in an array that is not in a buffer, counting those of nested arrays.
pub(super) const MAX_ARRAY_LEN: usize = 1 << 20;

/// The most references in an array for which each target gets a cell, and so a branch wherever one is
/// followed.
const MAX_STORED_TARGETS: usize = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct CellId(pub usize);

#[derive(Clone)]
pub(super) struct Cell {
    pub shape: Shape,
    /// The product of the lengths of the arrays that it is inside.
    instances: usize,
    name: Option<&'static str>,
    is_table: bool,
    /// Whether each write to it is followed by a jump out of every loop that began after it.
    is_result: bool,
    /// The clock when it was made, and when its shape was last relied on.
    born: usize,
    inspected: usize,
}

#[derive(Clone)]
pub(super) enum Shape {
    Unset,
    Scalar(Leaf),
    Text(Rc<str>),
    Record(Head, Vec<CellId>),
    Enum(Nominal, Leaf, Vec<Option<Vec<CellId>>>),
    Array(CellId, usize),
    Pointer(Pointer),
}

impl Shape {
    fn declared_type(&self) -> Option<TypeId> {
        match self {
            Self::Record(Head::Struct(nominal), _) | Self::Enum(nominal, ..) => nominal.id,
            _ => None,
        }
    }
}

/// The variable may hold the scalar's bits: SPIR-V has no arrays of `bool`, and C has no constant
/// for every float.
#[derive(Clone, Copy)]
pub(super) struct Leaf(Variable, Scalar);

impl Leaf {
    pub fn scalar(self) -> Scalar {
        self.1
    }
}

#[derive(Clone)]
pub(super) struct Pointer {
    targets: Vec<Target>,
    extent: Extent,
    target: Leaf,
    index: Leaf,
    len: Leaf,
}

#[derive(Clone)]
enum Target {
    /// A copy of a value that is never written, and the arrays that it shares with that.
    Copy(CellId, Vec<TakenArray>),
    Cell(CellId),
    Memory(Region, Rc<Layout>),
}

#[derive(Clone, Copy, PartialEq)]
enum Extent {
    One,
    Array(u64),
    Slice,
}

impl Elaborator {
    pub(super) fn new_cell(&mut self, name: Option<&'static str>) -> CellId {
        let (born, shape) = (self.clock, Shape::Unset);
        let (is_table, is_result) = (false, false);
        self.cells.push(Cell {
            shape,
            instances: 1,
            name,
            is_table,
            is_result,
            born,
            inspected: 0,
        });
        CellId(self.cells.len() - 1)
    }

    /// A cell for the value that a block, a loop or a call is left with.
    pub(super) fn new_result(&mut self) -> CellId {
        let cell = self.new_cell(None);
        self.cells[cell.0].is_result = true;
        cell
    }

    /// A cell for the elements of an array. A table takes only constants.
    pub(super) fn new_elements(&mut self, len: usize, is_table: bool) -> Outcome<CellId> {
        let array = self.new_cell(None);
        self.cells[array.0].is_table = is_table;
        self.new_part(array, len)
    }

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
        self.cells[cell.0].is_table
    }

    /// The only instance of a cell that is inside no array.
    pub(super) fn whole(&mut self, cell: CellId) -> Place {
        Place::Cell(cell, self.builder.index(0))
    }

    pub(super) fn variable(&mut self, name: Option<&'static str>, value: &Val) -> Outcome<Place> {
        let cell = self.new_cell(name);
        let place = self.whole(cell);
        self.write(&place, value).map(|()| place)
    }

    pub(super) fn inspect(&mut self, cell: CellId) -> Shape {
        self.cells[cell.0].inspected = self.clock;
        self.cells[cell.0].shape.clone()
    }

    /// Code that relied on the old shape, in a loop that the cell outlives, must be made again.
    fn reshape(&mut self, cell: CellId, shape: Shape) {
        let cell = &mut self.cells[cell.0];
        for open in &mut self.loops {
            open.is_stale |= cell.born < open.began && open.began <= cell.inspected;
        }
        cell.shape = shape;
    }

    fn new_leaf(&mut self, cell: CellId, scalar: Scalar) -> Leaf {
        let Cell { instances, name, is_table, .. } = self.cells[cell.0];
        let len = instances.max(1);
        let as_bits = is_table || scalar == Scalar::Bool && len > 1;
        let stored = if as_bits { scalar.unsigned() } else { scalar };
        let variable = self.builder.kernel.new_variable(stored, name, len);
        self.builder.kernel.variables[variable.0].table = is_table.then(|| vec![0; len]);
        Leaf(variable, scalar)
    }

    pub(super) fn read_leaf(&mut self, Leaf(variable, scalar): Leaf, index: Value) -> Value {
        let stored = self.builder.read(variable, index);
        if self.builder.scalar_of(stored) == scalar {
            stored
        } else {
            self.builder.reinterpret(stored, scalar)
        }
    }

    fn write_leaf(&mut self, Leaf(variable, _): Leaf, index: Value, value: Value) {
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
            Shape::Record(head, fields) => Val::Record(head, self.read_all(&fields, index)?),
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
                Target::Copy(cell, shared) => {
                    let mut value = self.read_cell(*cell, at)?;
                    shared.iter().for_each(|array| value.put_back(array));
                    (number, value.into())
                }
                Target::Cell(cell) => (number, Place::Cell(*cell, index)),
                Target::Memory(region, layout) => {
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
            Extent::Array(len) => Place::Run(first.into(), self.builder.constant(Scalar::U64, len)),
            Extent::Slice => Place::Run(first.into(), self.read_leaf(pointer.len, at)),
        })
    }

    fn new_fields(&mut self, cell: CellId, count: usize) -> Outcome<Vec<CellId>> {
        (0..count).map(|_| self.new_part(cell, 1)).collect()
    }

    /// Gives a cell its first shape, from the outside of `value`.
    fn start(&mut self, cell: CellId, value: &Val) -> Outcome<()> {
        let shape = match value {
            Val::Unset => return Ok(()),
            Val::Scalar(_) | Val::Literal(_) => {
                let scalar = self.scalar(value)?;
                Shape::Scalar(self.new_leaf(cell, self.builder.scalar_of(scalar)))
            }
            Val::Text(text) => Shape::Text(text.clone()),
            Val::Record(head, fields) => {
                Shape::Record(head.clone(), self.new_fields(cell, fields.len())?)
            }
            Val::Enum(nominal, _, variants) => {
                Shape::Enum(*nominal, self.new_leaf(cell, Scalar::U32), vec![None; variants.len()])
            }
            Val::Array(array) => Shape::Array(self.new_part(cell, array.len)?, array.len),
            Val::Ref(place) => {
                let [target, index, len] =
                    [Scalar::U32, Scalar::U64, Scalar::U64].map(|it| self.new_leaf(cell, it));
                // Copying an enum branches on this even for a variant that was never written.
                self.builder.kernel.variables[target.0.0].starts_zeroed = true;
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
            self.start(cell, value)?;
        }
        match (self.cells[cell.0].shape.clone(), value) {
            (_, Val::Unset) => {}
            (Shape::Scalar(leaf), Val::Scalar(new)) if self.builder.scalar_of(*new) != leaf.1 => {
                return self.mixed_objects();
            }
            (Shape::Record(Head::Struct(old), _) | Shape::Enum(old, ..), _)
                if value.nominal().is_some_and(|new| !new.is_like(old)) =>
            {
                return self.mixed_objects();
            }
            (Shape::Record(_, old), Val::Record(Head::Tuple, new)) if old.len() != new.len() => {
                return self.mixed_objects();
            }
            (Shape::Array(_, len), Val::Array(new)) if len != new.len => {
                return self.mixed_objects();
            }
            (Shape::Scalar(leaf), Val::Scalar(_) | Val::Literal(_)) => {
                let scalar = self.scalar_like(value, leaf.1)?;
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

    /// Only a coercion that the elaborator missed makes one Rust type look like two.
    pub(super) fn mixed_references<T>(&self) -> Outcome<T> {
        self.refuse(
            "a reference meets a reference to a reference here: dereference the second with `*`",
        )
    }

    fn extent_of(&self, place: &Place) -> Extent {
        match place {
            Place::Run(_, len) => {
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
        let Place::Run(first, len) = place else { return self.write_target(cell, at, place) };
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
        !holder.is_result && !target.is_table && self.loops.iter().any(is_outlived)
    }

    /// Takes the arrays that the `holder`'s copy of the value can share. Each read of the copy would
    /// copy its own arrays again, and no reference to those outlives an iteration.
    fn take_shared_arrays(&self, value: &mut Val, holder: CellId) -> Vec<TakenArray> {
        let is_few = self.cells[holder.0].instances <= MAX_STORED_TARGETS;
        let can_share = |array: &Array| is_few && !self.is_overwritten(array.elements, holder);
        let mut shared = value.take_arrays(&can_share);
        // Other known elements may be out of scope where the reference is followed.
        for taken in shared.iter_mut().filter(|it| !self.is_table(it.array.elements)) {
            taken.array.known = Known::Nothing;
        }
        shared
    }

    fn write_target(&mut self, cell: CellId, at: Value, place: &Place) -> Outcome<()> {
        if let Place::Choice(..) = place {
            let write = &mut |this: &mut Self, it: &Place| {
                this.write_target(cell, at, it).map(|()| Val::UNIT)
            };
            return self.for_each_choice(place, write).map(drop);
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
            (Target::Cell(known), Place::Cell(cell, _)) => known == cell,
            // Behind a `&dyn`, each type needs a target of its own.
            (Target::Memory(region, known), Place::Memory(address, layout)) => {
                *region == address.region && known.is_like(layout)
            }
            (Target::Copy(copy, known), Place::Value(value)) if *known == shared => {
                match (&self.cells[copy.0].shape, value) {
                    (Shape::Unset, _) | (_, Val::Unset) => true,
                    (shape, _) => shape.declared_type() == value.nominal().and_then(|it| it.id),
                }
            }
            _ => false,
        });
        let number = known.unwrap_or(pointer.targets.len());
        if known.is_none() {
            pointer.targets.push(match place {
                Place::Cell(cell, _) => Target::Cell(*cell),
                Place::Memory(address, layout) => Target::Memory(address.region, layout.clone()),
                _ => Target::Copy(self.new_part(cell, 1)?, shared),
            });
            self.reshape(cell, Shape::Pointer(pointer.clone()));
        }
        let chosen = self.builder.constant(Scalar::U32, number as u64);
        self.write_leaf(pointer.target, at, chosen);
        match (place, &pointer.targets[number]) {
            (Place::Cell(_, index) | Place::Memory(Address { index, .. }, _), _) => {
                self.write_leaf(pointer.index, at, *index);
            }
            (Place::Value(value), Target::Copy(copy, _)) => self.write_cell(*copy, at, value)?,
            _ => unreachable!("a run does not start with a run"),
        }
        Ok(())
    }
}

impl Head {
    /// Two closures or functions have one type only as function pointers.
    pub(super) fn runs_the_same_code(&self, other: &Self) -> bool {
        match (self, other) {
            // The instances of a generic function share its tree. The library's have no facts.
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
