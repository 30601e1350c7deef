//! A view whose memory and layout are checked as it is launched.

use sycl_abi::layout::Layout;
use sycl_abi::{ParamInfo, ParamKind};

use super::launch::{Argument, Given};
use super::parts::Part;
use crate::api::Slice;
use crate::backend::Handle;

/// Where the first element of a view is.
#[derive(Clone, Copy)]
pub enum Origin<'a> {
    /// In a buffer, after so many elements.
    Buffer(&'a Slice<u8>, usize),
    Pointer(Handle),
    /// In memory that has this handle of the driver's and has room for the view, after so many elements.
    Native(Handle, usize),
}

impl<'a> Origin<'a> {
    /// An argument like `view` for the run of memory that holds it, the bytes to skip in a driver's handle to reach
    /// that run, and the index of the view's first element in the run. The error says why there is no such run.
    pub(super) fn run(
        self,
        layout: &Layout,
        view: Argument<'a>,
    ) -> Result<(Argument<'a>, usize, usize), String> {
        let size = view.element_size;
        let span = layout.span(size)?;
        let bytes_within = |first, room: usize| {
            let run = span.within(first, room.checked_div(size).unwrap_or(usize::MAX));
            run.map(|it| it.start * size).ok_or_else(|| {
                format!("has {layout:?} from element {first}, so it reaches outside its memory. Check all three.")
            })
        };
        let (given, skipped) = match self {
            Self::Buffer(buffer, first) => {
                let part = Part::new(buffer, bytes_within(first, buffer.len())?, span.len * size);
                (Given::Buffer(part.map_err(|it| it.to_string())?), 0)
            }
            Self::Pointer(0) => (Given::Pointer(0), 0),
            Self::Pointer(first) => {
                let lowest = first.checked_sub(span.before * size);
                let lowest = lowest.filter(|it| it.checked_add(span.len * size).is_some());
                let outside = || {
                    format!("has {layout:?} from {first:#x}, which no memory has. Check all three.")
                };
                (Given::Pointer(lowest.ok_or_else(outside)?), 0)
            }
            Self::Native(memory, first) => {
                (Given::Native(memory), bytes_within(first, isize::MAX as usize)?)
            }
        };
        Ok((Argument { given, len: span.len, ..view }, skipped, span.before))
    }
}

/// Whether the parameter gets the view as a plain run of elements. The error says why it cannot take the view.
pub(super) fn is_flat(param: &ParamInfo, layout: &Layout) -> Result<bool, String> {
    match param.kind() {
        ParamKind::Row => Ok(layout.dimensions == 1 && layout.is_row_major()),
        kind if kind.takes_views() => Ok(false),
        _ if layout.is_row_major() => Ok(true),
        _ => Err(format!(
            "takes contiguous memory, and is given {layout:?}. Copy the elements, or let the kernel \
             take an `NdSlice` or an `NdScatter`."
        )),
    }
}
