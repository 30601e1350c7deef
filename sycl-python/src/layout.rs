//! Describes arrays to the runtime: as plain pointers if they are contiguous, and otherwise as views.

use pyo3::prelude::*;
use smallvec::SmallVec;
use sycl::ParamKind;
use sycl::untyped::{Given, Layout, Origin};

use crate::arrays::{Array, Axes, Axis};
use crate::errors::Blame;
use crate::function::{Arguments, Function, Instance};
use crate::range::{Extents, Range};
use crate::types::shape_text;

/// The most axes that a view has.
const MAX_AXES: usize = 4;

pub enum Memory {
    Contiguous { address: usize, len: usize },
    View { address: usize, layout: Box<Layout> },
}

impl Memory {
    /// The runtime's argument, and its length.
    pub fn given(&self) -> (Given<'_>, usize) {
        match self {
            Self::Contiguous { address, len } => (Given::Pointer(*address), *len),
            Self::View { address, layout } => (Given::View(Origin::Pointer(*address), layout), 0),
        }
    }
}

/// An array as elements of its parameter's type.
struct Elements<'a> {
    address: usize,
    /// The array's axes, without those inside an element.
    axes: Axes,
    /// The bytes in one element.
    size: usize,
    kind: ParamKind,
    blame: Blame<'a>,
}

fn len(axes: &[Axis]) -> usize {
    axes.iter().map(|axis| axis.extent).product()
}

/// Whether the axes are in row-major order with no gaps, for elements of `size` bytes.
fn is_contiguous(axes: &[Axis], size: usize) -> bool {
    let mut next = size as isize;
    axes.iter().rev().all(|axis| {
        let is_next = axis.extent == 1 || axis.stride == next;
        next = next.wrapping_mul(axis.extent as isize);
        is_next
    })
}

impl<'a> Elements<'a> {
    fn new(array: &Array<'_>, instance: &Instance, blame: Blame<'a>) -> PyResult<Self> {
        let (param, ty) =
            (&instance.info.params()[array.position], &instance.types[array.position]);
        let (outer, inner) = array.axes.split_at(array.axes.len() - ty.array.inner.len());
        if len(&array.axes) > 0 && !is_contiguous(inner, array.dtype.bytes()) {
            return Err(blame.value_error(format_args!(
                "has gaps in its last axis, which is inside each `{}`. Pass a contiguous array.",
                ty.rust
            )));
        } else if param.kind() == ParamKind::Row && outer.is_empty() {
            return Err(blame.value_error("has no axis to take rows along. Reshape it."));
        } else if param.kind().is_nd() && outer.len() != param.dimensions() {
            let (wanted, shape) = (param.dimensions() + inner.len(), array.shape_text());
            return Err(
                blame.value_error(format_args!("takes {wanted} axes, and has the shape {shape}."))
            );
        }
        let (axes, size) = (Axes::from_slice(outer), param.element_size());
        Ok(Self { address: array.address, axes, size, kind: param.kind(), blame })
    }

    /// The axes along which the work-items share the array out, if each has its own element or row.
    fn owned_axes(&self) -> Option<&[Axis]> {
        match self.kind {
            ParamKind::Element | ParamKind::ElementMut => Some(&self.axes),
            ParamKind::Row => Some(&self.axes[..self.axes.len() - 1]),
            _ => None,
        }
    }

    fn is_contiguous(&self) -> bool {
        len(&self.axes) == 0 || is_contiguous(&self.axes, self.size)
    }

    /// `has_views` tells whether the arrays that work-items own are views, as they all are if one is.
    fn memory(&self, has_views: bool) -> PyResult<Memory> {
        let Self { address, ref axes, size, kind, blame } = *self;
        if !(kind.is_nd() || has_views && self.owned_axes().is_some()) {
            return match self.is_contiguous() {
                true => Ok(Memory::Contiguous { address, len: len(axes) }),
                false => Err(blame.value_error(
                    "is not contiguous, but the kernel indexes it as one run. Pass a contiguous \
                     array, or let the kernel take an `NdSlice` or an `NdScatter`.",
                )),
            };
        }
        let stride = |axis: &Axis| match axis.stride.checked_rem(size as isize) {
            // No step is taken along such an axis, and its stride may be anything.
            _ if axis.extent == 1 || len(axes) == 0 => Ok(1),
            Some(0) => Ok(axis.stride / size as isize),
            _ => Err(blame.value_error(format_args!(
                "has a stride of {} bytes, which is no multiple of its elements' {size}. Pass a \
                 contiguous array.",
                axis.stride
            ))),
        };
        let strides = axes.iter().map(stride).collect::<PyResult<SmallVec<[_; MAX_AXES]>>>()?;
        if axes.len() > MAX_AXES {
            return Err(blame.value_error(format_args!(
                "has {} axes that do not merge, but a view has at most {MAX_AXES}. Pass contiguous \
                 arrays.",
                axes.len()
            )));
        }
        let extents = Extents::from_iter(axes.iter().map(|axis| axis.extent));
        Ok(Memory::View { address, layout: Box::new(Layout::new(&extents, &strides)) })
    }
}

/// The launch's range, and the memory of each of the `arrays`.
pub fn lay_out(
    function: &Function,
    instance: &Instance,
    arguments: &Arguments<'_>,
    arrays: &[Array<'_>],
) -> PyResult<(Range, SmallVec<[Memory; 4]>)> {
    let elements = arrays.iter().map(|it| Elements::new(it, instance, function.blame(it.position)));
    let mut all = elements.collect::<PyResult<SmallVec<[_; 4]>>>()?;
    let shape = owned_shape(&all)?;
    let owned = shape.as_ref().map(|(shape, blame)| (&shape[..], *blame));
    let mut range = Range::new(function, instance.info, arguments, owned)?;
    let strided = all.iter().find(|it| it.owned_axes().is_some() && !it.is_contiguous());
    let strided = strided.map(|it| it.blame);
    if let Some(((shape, _), blame)) = owned.zip(strided).filter(|it| *it.0.0 != *range.global) {
        let merged = reshape(&mut all, shape, &range.global);
        match instance.info.dimensions() {
            _ if merged == range.global => {}
            // Without an item, a kernel cannot tell one shape of range from another.
            None if merged.len() <= 3 => range.global = merged,
            None => range.global = [merged.iter().product()][..].into(),
            Some(_) => {
                return Err(blame.value_error(
                    "cannot be flattened without a copy, and the kernel's item has one axis. Pass a \
                     contiguous array, or give the item as many axes as the array has.",
                ));
            }
        }
    }
    let memory = all.iter().map(|it| it.memory(strided.is_some())).collect::<PyResult<_>>()?;
    Ok((range, memory))
}

/// The shape that the work-items share out, which must be the same in each array that they do.
fn owned_shape<'a>(all: &[Elements<'a>]) -> PyResult<Option<(Extents, Blame<'a>)>> {
    let mut shapes = all.iter().filter_map(|it| {
        Some((Extents::from_iter(it.owned_axes()?.iter().map(|axis| axis.extent)), it.blame))
    });
    let Some(first) = shapes.next() else { return Ok(None) };
    let Some((other, blame)) = shapes.find(|it| it.0 != first.0) else { return Ok(Some(first)) };
    Err(blame.value_error(format_args!(
        "has a part for each of {} work-items, but `{}` for each of {}. Make their shapes equal.",
        shape_text(other),
        first.1.parameter,
        shape_text(first.0)
    )))
}

/// Merges the owned axes that are evenly spaced in every array, and returns the extents that are left. If
/// they all merge, the one axis is split again into those of `range`.
fn reshape(all: &mut [Elements<'_>], shape: &[usize], range: &[usize]) -> Extents {
    // The extent of each merged axis, and the innermost of the axes that it stands for.
    let mut merged = SmallVec::<[(usize, usize); MAX_AXES]>::new();
    for (index, &extent) in shape.iter().enumerate().filter(|it| *it.1 != 1) {
        let follows = |outer: usize| {
            let mut owned = all.iter().filter_map(Elements::owned_axes);
            owned.all(|it| it[index].stride.checked_mul(extent as isize) == Some(it[outer].stride))
        };
        match merged.last_mut() {
            Some(last) if follows(last.1) => *last = (last.0 * extent, index),
            _ => merged.push((extent, index)),
        }
    }
    let extents: Extents =
        if merged.len() <= 1 { range.into() } else { merged.iter().map(|it| it.0).collect() };
    for array in all {
        let Some(old) = array.owned_axes() else { continue };
        let stride = |axis: usize| match merged[..] {
            [] => 0,
            [only] => old[only.1]
                .stride
                .wrapping_mul(range[axis + 1..].iter().product::<usize>() as isize),
            _ => old[merged[axis].1].stride,
        };
        let owned =
            extents.iter().enumerate().map(|(axis, &extent)| Axis { extent, stride: stride(axis) });
        array.axes = owned.chain(array.axes[old.len()..].iter().copied()).collect();
    }
    extents
}
