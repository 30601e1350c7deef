//! Finds a launch's range, from its keywords or from the arrays of which each work-item owns a part.

use pyo3::prelude::*;
use pyo3::types::PySequence;
use smallvec::{SmallVec, smallvec};
use sycl::KernelInfo;

use crate::errors::Blame;
use crate::function::{Arguments, Function, Keyword};
use crate::types::shape_text;
use crate::values::{count, is_integral};

pub type Extents = SmallVec<[usize; 4]>;

pub struct Range {
    pub global: Extents,
    pub local: Option<Extents>,
}

fn text(extents: &[usize]) -> String {
    shape_text(extents.iter().copied())
}

/// A keyword's int or sequence of ints, which must suit the kernel's item.
fn extents(value: &Bound<'_, PyAny>, info: &KernelInfo, blame: Blame<'_>) -> PyResult<Extents> {
    let extents: Extents = if is_integral(value)? {
        smallvec![count(value, blame)?]
    } else {
        let items = value.cast::<PySequence>();
        let items = items.map_err(|_| blame.takes("an int or a tuple of ints", value))?;
        items.try_iter()?.map(|item| count(&item?, blame)).collect::<PyResult<_>>()?
    };
    let wanted = match info.dimensions() {
        Some(dimensions) if dimensions != extents.len() => dimensions.to_string(),
        None if !(1..=3).contains(&extents.len()) => "1 to 3".into(),
        _ => return Ok(extents),
    };
    let given = text(&extents);
    Err(blame.value_error(format_args!("is {given}, but the kernel's range has {wanted} axes.")))
}

impl Range {
    /// `owned` is the shape that the own-element and own-row arrays share, with the first one's name.
    pub fn new(
        function: &Function,
        info: &KernelInfo,
        arguments: &Arguments<'_>,
        owned: Option<(&[usize], Blame<'_>)>,
    ) -> PyResult<Self> {
        let blame = |keyword| function.blame_keyword(keyword);
        let read = |keyword| {
            arguments.get(keyword).map(|value| extents(value, info, blame(keyword))).transpose()
        };
        let required = || info.reqd_work_group_size().map(Extents::from_slice);
        let local = read(Keyword::LocalRange)?.or_else(required);
        if info.has_groups() && local.is_none() {
            let why = "is missing. The kernel takes an `NdItem`, so give the extents of one group.";
            return Err(blame(Keyword::LocalRange).type_error(why));
        } else if local.as_ref().is_some_and(|it| it.contains(&0)) {
            return Err(blame(Keyword::LocalRange).value_error("is empty. A group has work-items."));
        }
        let given = match (read(Keyword::GlobalRange)?, read(Keyword::GroupRange)?) {
            (Some(_), Some(_)) => {
                let why = "says the same as `global_range`. Give only one of them.";
                return Err(blame(Keyword::GroupRange).type_error(why));
            }
            (None, Some(groups)) => {
                let axes = groups.iter().zip(local.iter().flatten());
                let global = axes.map(|(groups, &each)| groups.checked_mul(each));
                let too_large = || blame(Keyword::GroupRange).value_error("is too large.");
                Some(global.collect::<Option<_>>().ok_or_else(too_large)?)
            }
            (global, None) => global,
        };
        let global = match (given, owned) {
            (Some(global), None) => global,
            (Some(global), Some((shape, blame))) => expect_covered(global, shape, blame)?,
            (None, Some((shape, blame))) => covering(shape, info, blame)?,
            (None, None) => {
                let other = if info.has_groups() { " or `group_range`" } else { "" };
                return Err(blame(Keyword::GlobalRange).type_error(format_args!(
                    "is missing. No `&T`, `&mut T` or `&mut [T]` parameter tells the number of \
                     work-items, so give this keyword{other}."
                )));
            }
        };
        Ok(Self { global, local })
    }
}

/// The range with a work-item for each element of `shape`.
fn covering(shape: &[usize], info: &KernelInfo, blame: Blame<'_>) -> PyResult<Extents> {
    match info.dimensions() {
        None | Some(1) => Ok(smallvec![shape.iter().product()]),
        Some(dimensions) if dimensions == shape.len() => Ok(shape.into()),
        Some(dimensions) => Err(blame.value_error(format_args!(
            "has a part for each of {} work-items, but the kernel's range has {dimensions} axes. \
             Reshape it.",
            text(shape)
        ))),
    }
}

/// A range suits a shape if they are equal, or if one is the other flattened.
fn expect_covered(global: Extents, shape: &[usize], blame: Blame<'_>) -> PyResult<Extents> {
    let items = global.iter().fold(1_usize, |items, &extent| items.saturating_mul(extent));
    let is_flattened =
        (global.len() == 1 || shape.len() <= 1) && items == shape.iter().product::<usize>();
    if is_flattened || *global == *shape {
        return Ok(global);
    }
    let (shape, global) = (text(shape), text(&global));
    Err(blame.value_error(format_args!(
        "has a part for each of {shape} work-items, but the range is {global}. Make them equal."
    )))
}
