//! Probes: how a twin asks whether rustc can prove a bound, without failing to compile if it cannot.
//!
//! A probe is a method call such as `(&slot).__is_copy()`. Method lookup skips an impl whose bounds do not
//! hold, and tries the receiver's own type before it adds a `&` (autoref). So the call means the method of
//! `impl<T: Copy> Slot<T>` if `T: Copy` can be proved there, and otherwise that of [`Unproved`].
//!
//! The answer comes from the bounds in scope, so it is "no" for a type parameter without the bound, whatever
//! type is later put in its place. If inference has not settled the type yet, the answer is "yes", and the
//! bound must then hold.

use std::iter::FusedIterator;
use std::ops::Deref;

use super::Slot;

macro_rules! bound_probes {
    ($($method:ident: $bound:path;)*) => {
        $(impl<T: $bound> Slot<T> {
            pub fn $method(&self) -> bool {
                true
            }
        })*

        /// The answers of the probes whose bound could not be proved.
        pub trait Unproved {
            $(fn $method(&self) -> bool {
                false
            })*

            fn __is_named(&self) -> bool {
                false
            }

            fn __is_fn_mut(&self) -> bool {
                false
            }

            fn __expect_no_index(&self) -> Result<(), String> {
                Ok(())
            }
        }
    };
}

bound_probes! {
    __is_copy: Copy;
    __is_element: crate::Element;
    __is_fused: FusedIterator;
    a_references_into_iterator_needs_the_bounds_of_the_iterator: IntoIterator;
    __has_deref: Deref;
}

impl<T: ?Sized> Unproved for &Slot<T> {}

/// Turns a probe of a type's bound into an answer that holds for every instance of the type. If the type is
/// generic and the bound was not proved, some instance may still have it, so the answer is `None`.
pub fn answer(is_proved: bool, is_generic: bool) -> Option<bool> {
    (is_proved || !is_generic).then_some(is_proved)
}
