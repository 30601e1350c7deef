//! The buffers that a host task or a native command declares.

use std::marker::PhantomData;
use std::{slice, vec};

use crate::hal::{FromHandle, Handle};
use crate::storage::{Place, Storage, zeroed_vec};
use crate::{Buffer, Pod, Result};

/// The buffers of a [host task](crate::Queue::host_task) or a
/// [native command](crate::Queue::native_command): `()`, a `&Buffer<T>` to read, a `&mut Buffer<T>`
/// to write, or a tuple of up to eight of these. Tuples may nest.
///
/// The closure gets the same shape, with a slice or a native handle in the place of each buffer.
pub trait Buffers: sealed::Buffers {}

pub(super) mod sealed {
    pub trait Buffers {
        type Shape: super::Shape;

        /// Adds each buffer, with its length and whether it is written.
        fn list<'a>(&'a self, into: &mut Vec<(&'a super::Storage, usize, bool)>);
    }
}

/// Each buffer's length, and its memory unless it has none.
pub type Places = vec::IntoIter<(usize, Option<Place>)>;

/// [`Buffers`] without their lifetimes.
pub trait Shape: 'static {
    type Slices<'a>;
    type Handles<H>;
    /// The elements, where the host can reach them.
    type Staged;

    /// # Safety
    /// The places are those of the buffers, in order, and nothing that conflicts with the task uses
    /// them for as long as the result lives.
    unsafe fn stage(places: &mut Places) -> Result<Self::Staged>;
    fn slices(staged: &mut Self::Staged) -> Self::Slices<'_>;
    fn write_back(staged: Self::Staged) -> Result<()>;
    fn handles<H: FromHandle>(handles: &mut vec::IntoIter<Handle>) -> Self::Handles<H>;
}

pub struct Staged<T> {
    /// `None` if the task works on the memory itself.
    copy: Option<Vec<T>>,
    place: Option<Place>,
}

impl<T: Pod> Staged<T> {
    /// # Safety
    /// As for [`Shape::stage`].
    unsafe fn new(places: &mut Places) -> Result<Self> {
        let (len, place) = places.next().expect("each buffer has a place");
        let address = place.as_ref().and_then(Place::on_host);
        if address.is_some_and(|address| address.cast::<T>().is_aligned()) {
            return Ok(Self { copy: None, place });
        }
        let mut copy = zeroed_vec::<T>(len)?;
        if let Some(place) = &place {
            // SAFETY: the caller's promise, and the lengths are equal.
            unsafe { place.memory.read(bytemuck::cast_slice_mut(&mut copy))? };
        }
        Ok(Self { copy: Some(copy), place })
    }

    fn elements(&mut self) -> (*mut T, usize) {
        match (&mut self.copy, &self.place) {
            (Some(copy), _) => (copy.as_mut_ptr(), copy.len()),
            (None, place) => {
                let place = place.as_ref().expect("what is not copied has memory");
                (place.on_host().unwrap_or_default().cast(), place.bytes / size_of::<T>())
            }
        }
    }
}

pub struct Single<T, const IS_WRITTEN: bool>(PhantomData<T>);

macro_rules! singles {
    ($($is_written:literal: $from_raw_parts:ident $($mut:ident)?;)*) => {$(
        impl<T: Pod> Buffers for &$($mut)? Buffer<T> {}

        impl<T: Pod> sealed::Buffers for &$($mut)? Buffer<T> {
            type Shape = Single<T, $is_written>;

            fn list<'a>(&'a self, into: &mut Vec<(&'a Storage, usize, bool)>) {
                into.push((self.storage(), self.len(), $is_written));
            }
        }

        impl<T: Pod> Shape for Single<T, $is_written> {
            type Slices<'a> = &'a $($mut)? [T];
            type Handles<H> = H;
            type Staged = Staged<T>;

            unsafe fn stage(places: &mut Places) -> Result<Staged<T>> {
                // SAFETY: the caller's promise.
                unsafe { Staged::new(places) }
            }

            fn slices(staged: &mut Staged<T>) -> Self::Slices<'_> {
                let (first, len) = staged.elements();
                // SAFETY: they are aligned and initialised, and whoever staged them keeps conflicts out.
                unsafe { slice::$from_raw_parts(first, len) }
            }

            fn write_back(staged: Staged<T>) -> Result<()> {
                match staged.copy.zip(staged.place).filter(|_| $is_written) {
                    // SAFETY: the lengths are equal, and whoever staged it keeps other uses out.
                    Some((copy, place)) => unsafe { place.memory.write(bytemuck::cast_slice(&copy)) },
                    None => Ok(()),
                }
            }

            fn handles<H: FromHandle>(handles: &mut vec::IntoIter<Handle>) -> H {
                H::from_handle(handles.next().expect("each buffer has a handle"))
            }
        }
    )*};
}

singles! {
    false: from_raw_parts;
    true: from_raw_parts_mut mut;
}

macro_rules! tuples {
    ($($part:ident)*) => {
        impl<$($part: Buffers),*> Buffers for ($($part,)*) {}

        #[allow(non_snake_case, unused_variables, reason = "each is named for its type, if there is any")]
        impl<$($part: Buffers),*> sealed::Buffers for ($($part,)*) {
            type Shape = ($($part::Shape,)*);

            fn list<'a>(&'a self, into: &mut Vec<(&'a Storage, usize, bool)>) {
                let ($($part,)*) = self;
                $($part.list(into);)*
            }
        }

        #[allow(non_snake_case, unused_variables, unused_unsafe, clippy::unused_unit, reason = "as above")]
        impl<$($part: Shape),*> Shape for ($($part,)*) {
            type Slices<'a> = ($($part::Slices<'a>,)*);
            type Handles<Native> = ($($part::Handles<Native>,)*);
            type Staged = ($($part::Staged,)*);

            unsafe fn stage(places: &mut Places) -> Result<Self::Staged> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($($part::stage(places)?,)*)) }
            }

            fn slices(($($part,)*): &mut Self::Staged) -> Self::Slices<'_> {
                ($($part::slices($part),)*)
            }

            fn write_back(($($part,)*): Self::Staged) -> Result<()> {
                Ok(())$(.and($part::write_back($part)))*
            }

            fn handles<Native: FromHandle>(handles: &mut vec::IntoIter<Handle>) -> Self::Handles<Native> {
                ($($part::handles(handles),)*)
            }
        }

        tuples!(@fewer $($part)*);
    };
    (@fewer) => {};
    (@fewer $first:ident $($rest:ident)*) => { tuples!($($rest)*); };
}
tuples!(A B C D E F G H);
