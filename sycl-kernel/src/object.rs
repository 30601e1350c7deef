//! The types that a buffer of `dyn` objects can hold.

/// `Self` can be the object of a virtual call on `Object`, which is `dyn Trait`.
///
/// # Safety
/// Only `#[device(indirectly_callable)]` and `indirectly_callable_in` may implement it.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot make virtual calls to a `{Self}` as a `{Object}`",
    note = "put `#[device(indirectly_callable)]` on its impl of the trait"
)]
pub unsafe trait IndirectlyCallable<Object: ?Sized>: Sized + 'static {
    /// Makes `this` a `dyn` pointer, by adding the vtable of `Self`.
    #[doc(hidden)]
    fn __unsize(this: *const Self) -> *const Object;

    /// Whether a reference to `Self` or to `Object` implements the trait too.
    #[doc(hidden)]
    fn __is_forwarded() -> bool;
}
