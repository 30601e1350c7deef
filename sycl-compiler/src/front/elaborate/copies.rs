//! Counts the large values that the kernel's own function keeps on a stack when it runs on the host.
//!
//! The IR does not show these values, since it shares an array that is only passed on, and drops an array
//! that is not needed. Without optimisation, rustc gives each expression's value its own slot in the frame.

use std::collections::HashMap;

use super::Elaborator;
use super::cell::{CellId, Shape};
use super::value::Val;
use crate::front::syntax::LARGE_VALUE_BYTES;

/// The size of the largest value that was seen at each site and depth of calls. Two values with the same site
/// and depth are never on the stack together.
#[derive(Default)]
pub(super) struct Copies(HashMap<(Site, usize), usize>);

/// Where in the source a large value is made or copied.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Site {
    /// An expression or a pattern, by its address.
    Syntax(*const ()),
    Line(u32),
}

impl Site {
    pub fn of<T>(syntax: &T) -> Self {
        Self::Syntax(std::ptr::from_ref(syntax).cast())
    }
}

impl Elaborator {
    pub(super) fn note_copy(&mut self, site: Site, value: &Val) {
        let bytes = self.bytes_of(value);
        if bytes >= LARGE_VALUE_BYTES {
            let most = self.copies.0.entry((site, self.frames.len())).or_default();
            *most = bytes.max(*most);
        }
    }

    /// The total size of the large values: those that were elaborated, and those that the twins reported.
    /// Only the twins see the values in dead branches and inside the standard library's iterators, which take
    /// stack too.
    pub(super) fn copied_bytes(&self) -> usize {
        self.copies.0.values().fold(self.registry.copied_bytes, |all, &it| all.saturating_add(it))
    }

    fn bytes_of(&self, value: &Val) -> usize {
        let all = |fields: &Vec<Val>| fields.iter().map(|it| self.bytes_of(it)).sum();
        match value {
            Val::Scalar(value) => self.builder.kernel.scalar_of(*value).bytes(),
            Val::Record(_, fields) => all(fields),
            Val::Enum(_, _, variants) => 1 + variants.iter().flatten().map(all).max().unwrap_or(0),
            Val::Array(array) => array.len * self.bytes_in(array.elements),
            Val::Ref(_) | Val::Literal(_) => size_of::<usize>(),
            Val::Unset | Val::Text(_) => 0,
        }
    }

    fn bytes_in(&self, cell: CellId) -> usize {
        let all = |fields: &Vec<CellId>| fields.iter().map(|&it| self.bytes_in(it)).sum();
        match &self.cells[cell.0].shape {
            Shape::Scalar(leaf) => leaf.scalar.bytes(),
            Shape::Record(_, fields) => all(fields),
            Shape::Enum(_, _, variants) => {
                1 + variants.iter().flatten().map(all).max().unwrap_or(0)
            }
            Shape::Array(elements, len) => len * self.bytes_in(*elements),
            Shape::Pointer(_) => size_of::<usize>(),
            Shape::Unset | Shape::Text(_) => 0,
        }
    }
}
