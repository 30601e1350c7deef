//! A launch's range, checked against its kernel and its device.

use sycl_kernel::{NdRange, Range};

use crate::{Errc, KernelInfo};

/// The code and the reason for a launch that is refused.
pub(crate) type Objection = (Errc, String);

mod sealed {
    pub trait LaunchRange<const D: usize> {
        /// The extents of the range, and those of a work-group.
        fn into_extents(self) -> ([usize; D], Option<[usize; D]>);
    }
}

/// The work-items of a launch: a `usize`, an array of up to three, a [`Range`] or an [`NdRange`].
pub trait LaunchRange<const D: usize>: sealed::LaunchRange<D> {}

macro_rules! launch_ranges {
    ($([$($generics:tt)*] $dimensions:tt $ty:ty, |$this:ident| $extents:expr;)*) => {$(
        impl<$($generics)*> LaunchRange<$dimensions> for $ty {}

        impl<$($generics)*> sealed::LaunchRange<$dimensions> for $ty {
            #[inline]
            fn into_extents(self) -> ([usize; $dimensions], Option<[usize; $dimensions]>) {
                let $this = self;
                $extents
            }
        }
    )*};
}

launch_ranges! {
    [] 1 usize, |len| ([len], None);
    [const D: usize] D [usize; D], |extents| (Range::new(extents).extents(), None);
    [const D: usize] D Range<D>, |range| (range.extents(), None);
    [const D: usize] D NdRange<D>, |range| (range.global(), Some(range.local()));
}

#[inline]
pub(super) fn extents_of<const D: usize>(
    range: impl LaunchRange<D>,
) -> ([usize; D], Option<[usize; D]>) {
    range.into_extents()
}

pub(super) struct Shape<'a> {
    pub extents: &'a [usize],
    /// Only a kernel with an `NdItem` has groups of the user's.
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
