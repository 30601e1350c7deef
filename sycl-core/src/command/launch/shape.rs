//! A launch's range, checked against its kernel and its device.

use sycl_abi::KernelInfo;

use crate::backend::{Errc, Result};

/// The code and the reason for a launch that is refused.
pub(crate) type Objection = (Errc, String);

pub(super) struct Shape<'a> {
    pub extents: &'a [usize],
    /// The extents of the user's work-groups, if the kernel takes an `NdItem`.
    pub group: Option<&'a [usize]>,
    pub items: usize,
}

/// The work-items in each group, if groups of `local` tile a range that is not empty.
pub(crate) fn group_size(
    global: &[usize],
    local: &[usize],
    most: usize,
) -> Result<usize, Objection> {
    if global.iter().zip(local).any(|(global, &local)| !global.is_multiple_of(local)) {
        let why = format!(
            "work-groups of {local:?} do not divide the range {global:?}. Round the range up, and \
             let the kernel skip the extra work-items."
        );
        return Err((Errc::NdRange, why));
    }
    let size = local.iter().fold(1_usize, |items, &extent| items.saturating_mul(extent));
    if size > most {
        let why = format!(
            "work-groups of {local:?} are too large. Use at most {most} work-items in each."
        );
        return Err((Errc::NdRange, why));
    }
    Ok(size)
}

pub(crate) fn expect_local_memory(bytes: u64, most: u64) -> Result<(), Objection> {
    if bytes > most {
        let why = format!("it needs {bytes} bytes of local memory. Use at most {most}.");
        return Err((Errc::KernelArgument, why));
    }
    Ok(())
}

impl<'a> Shape<'a> {
    /// The number of groups along all axes but the last.
    pub fn rows_of_groups(&self) -> usize {
        let axes = self.extents.iter().zip(self.group.unwrap_or_default());
        axes.rev().skip(1).map(|(all, each)| all / each).product()
    }

    #[inline]
    pub fn new(
        info: &KernelInfo,
        extents: &'a [usize],
        group: Option<&'a [usize]>,
    ) -> Result<Self, Objection> {
        let item = if info.has_groups() { "NdItem" } else { "Item" };
        if let Some(wanted) = info.dimensions().filter(|&wanted| wanted != extents.len()) {
            let why = format!(
                "it takes an `{item}<{wanted}>`, but the range is {extents:?}. \
                 Give the range as many dimensions as the item."
            );
            return Err((Errc::NdRange, why));
        }
        if info.has_groups() && group.is_none() {
            let why = "it takes an `NdItem`, but the range has no work-groups. Use `NdRange::new(global, local)`.";
            return Err((Errc::NdRange, why.into()));
        }
        let items = match extents.contains(&0) {
            true => Some(0),
            false => extents.iter().try_fold(1_usize, |items, &extent| items.checked_mul(extent)),
        };
        // The limit leaves backends room to round up to whole work-groups.
        let items = items.filter(|&items| isize::try_from(items).is_ok()).ok_or_else(|| {
            (
                Errc::NdRange,
                format!("the range {extents:?} has 2^63 work-items or more. Use a smaller one."),
            )
        })?;
        if let Some(group) = group.filter(|_| items > 0) {
            if let Some(required) = info.reqd_work_group_size().filter(|&it| it != group) {
                let why = format!(
                    "its `reqd_work_group_size` is {required:?}, but the range has work-groups of \
                     {group:?}. Make them equal."
                );
                return Err((Errc::NdRange, why));
            }
            group_size(extents, group, usize::MAX)?;
        }
        Ok(Self { extents, group: group.filter(|_| info.has_groups()), items })
    }
}
