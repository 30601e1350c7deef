//! The buffers that a host task or a native command declares.

use std::marker::PhantomData;
use std::vec;

use bytemuck::Pod;

use crate::api::buffer::{Buffer, Slice, SliceMut, SliceRef};
use crate::backend::{FromHandle, Handle, Result};
use crate::command::{BufferAccess, TaskSegments};
use crate::memory::Staged;
use crate::order::Access;

/// The buffers of a [host task](crate::Queue::host_task), a
/// [native command](crate::Queue::native_command) or a [replay](crate::Queue::replay): `()`, a `&` of a
/// buffer or a slice to read, a `&mut` of one to write, or a tuple of up to eight of these. Tuples may
/// nest.
///
/// A closure gets the same shape, with a slice or a native handle in the place of each buffer.
pub trait Buffers: sealed::Buffers {}

pub(super) mod sealed {
    pub trait Buffers {
        type Shape: super::Shape;

        fn list<'a>(&'a self, into: &mut Vec<super::BufferAccess<'a>>);
    }
}

/// The element types and the nesting of some [`Buffers`], without their lifetimes, so that a task
/// can run after the borrows have ended.
pub trait Shape: 'static {
    type Slices<'a>;
    type Handles<H>;
    /// The elements, where the host can reach them.
    type Staged;

    /// # Safety
    /// The segments are those of the buffers, in order, and nothing that conflicts with the task
    /// uses them for as long as the result lives.
    unsafe fn stage(segments: &mut TaskSegments) -> Result<Self::Staged>;
    fn slices(staged: &mut Self::Staged) -> Self::Slices<'_>;
    fn write_back(staged: Self::Staged) -> Result<()>;
    fn handles<H: FromHandle>(handles: &mut vec::IntoIter<Handle>) -> Self::Handles<H>;
}

/// The [`Shape`] of one buffer.
pub struct Single<T, const IS_WRITTEN: bool>(PhantomData<T>);

macro_rules! singles {
    ($($is_written:literal, $access:ident, $elements:ident -> $slice:ty: $($buffer:ty),*;)*) => {$(
        $(
            impl<T: Pod> Buffers for $buffer {}

            impl<T: Pod> sealed::Buffers for $buffer {
                type Shape = Single<T, $is_written>;

                fn list<'a>(&'a self, into: &mut Vec<BufferAccess<'a>>) {
                    into.push(BufferAccess { region: self.region(), access: Access::$access });
                }
            }
        )*

        impl<T: Pod> Shape for Single<T, $is_written> {
            type Slices<'a> = $slice;
            type Handles<H> = H;
            type Staged = Staged<T>;

            unsafe fn stage(segments: &mut TaskSegments) -> Result<Staged<T>> {
                let (segments, len) = segments.next().expect("each buffer has its places");
                // SAFETY: the caller's promise.
                unsafe { Staged::new(segments, len) }
            }

            fn slices(staged: &mut Staged<T>) -> Self::Slices<'_> {
                staged.$elements()
            }

            fn write_back(staged: Staged<T>) -> Result<()> {
                if $is_written { staged.write_back() } else { Ok(()) }
            }

            fn handles<H: FromHandle>(handles: &mut vec::IntoIter<Handle>) -> H {
                H::from_handle(handles.next().expect("each buffer has a handle"))
            }
        }
    )*};
}

singles! {
    false, Read, elements -> &'a [T]: &Buffer<T>, &Slice<T>, &SliceRef<'_, T>, &SliceMut<'_, T>;
    true, Write, elements_mut -> &'a mut [T]: &mut Buffer<T>, &mut Slice<T>, &mut SliceMut<'_, T>;
}

macro_rules! tuples {
    ($($part:ident)*) => {
        impl<$($part: Buffers),*> Buffers for ($($part,)*) {}

        #[allow(non_snake_case, unused_variables, reason = "each is named for its type, if there is any")]
        impl<$($part: Buffers),*> sealed::Buffers for ($($part,)*) {
            type Shape = ($($part::Shape,)*);

            fn list<'a>(&'a self, into: &mut Vec<BufferAccess<'a>>) {
                let ($($part,)*) = self;
                $($part.list(into);)*
            }
        }

        #[allow(non_snake_case, unused_variables, unused_unsafe, clippy::unused_unit, reason = "as above")]
        impl<$($part: Shape),*> Shape for ($($part,)*) {
            type Slices<'a> = ($($part::Slices<'a>,)*);
            type Handles<Native> = ($($part::Handles<Native>,)*);
            type Staged = ($($part::Staged,)*);

            unsafe fn stage(segments: &mut TaskSegments) -> Result<Self::Staged> {
                // SAFETY: the caller's promise.
                unsafe { Ok(($($part::stage(segments)?,)*)) }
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
