//! Launches of Rust kernels, and the ranges that they take.

use sycl_kernel::{NdRange, Range};

use super::BoundKernel;
use crate::backend::Result;
use crate::command::{ErasedList, Queue, Submitted};
use crate::order::Event;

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

impl Queue {
    /// Runs a kernel once for each work-item in `range`: a `usize`, an array of up to three, or an
    /// [`NdRange`].
    ///
    /// The first launch in a context compiles the kernel. Wrong arguments and a failed compile are
    /// returned here. A fault comes later, from the event, the queue, or a read of an output.
    #[inline]
    pub fn parallel_for<const D: usize>(
        &self,
        range: impl LaunchRange<D>,
        kernel: impl BoundKernel,
    ) -> Result<Event> {
        let (mut arguments, (extents, group)) = (ErasedList::new(), range.into_extents());
        kernel.erase(&mut arguments);
        let group = group.as_ref().map(|group| &group[..]);
        let launch =
            Submitted { entry: kernel.entry(), extents: &extents, group, gives_event: true };
        self.launch_entry(&launch, &arguments)
    }

    /// Runs a kernel once, as a range of one work-item.
    pub fn single_task(&self, kernel: impl BoundKernel) -> Result<Event> {
        let (mut arguments, entry) = (ErasedList::new(), kernel.entry());
        kernel.erase(&mut arguments);
        let one = &[1; 3][..entry.info().dimensions().unwrap_or(1)];
        let launch = Submitted { entry, extents: one, group: Some(one), gives_event: true };
        self.launch_entry(&launch, &arguments)
    }
}
