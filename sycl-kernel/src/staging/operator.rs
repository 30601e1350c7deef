//! `#[device]` impls of the standard traits.
//!
//! Generic code has only the bounds that its author wrote, which say nothing of twins. So whoever can
//! prove that an impl has a twin puts it in the registry, and the compiler looks it up by type.

use std::any::type_name;
use std::marker::PhantomData;
use std::ops::Index;

use half::{bf16, f16};
use sycl_compiler::syntax::{Callee, Fact, IteratorImpl, Registry, Twin, Type};

use super::slot::type_of;
use super::{Data, LazyFact, Slot, TwinResult};

/// A standard trait's method.
pub trait Method {
    const NAME: &'static str;
}

/// A standard trait's method that the primitive numbers have.
pub trait Arithmetic: Method {}

#[allow(non_camel_case_types)]
pub mod op {
    macro_rules! methods {
        ($($name:ident)*) => {$(
            pub struct $name;

            impl super::Method for $name {
                const NAME: &'static str = stringify!($name);
            }
        )*};
    }

    macro_rules! arithmetic {
        ($($name:ident)*) => {
            methods!($($name)*);
            $(impl super::Arithmetic for $name {})*
        };
    }

    macro_rules! of_iterators {
        ($($name:ident)*) => {$(
            /// The method for the iterator `I`.
            pub struct $name<I>(std::marker::PhantomData<I>);

            impl<I> super::Method for $name<I> {
                const NAME: &'static str = stringify!($name);
            }
        )*};
    }

    methods!(index index_mut cmp clone next);
    of_iterators!(sum product);
    arithmetic!(add sub mul div rem bitand bitor bitxor shl shr neg not eq partial_cmp from);
    arithmetic!(add_assign sub_assign mul_assign div_assign rem_assign);
    arithmetic!(bitand_assign bitor_assign bitxor_assign shl_assign shr_assign);
}

/// The twin of a standard trait's method. `#[device]` writes an impl of this beside the user's impl. `Other` is the
/// second operand's type, or `()`.
#[diagnostic::on_unimplemented(
    message = "a kernel cannot call this operator's method on `{Self}` and `{Other}`",
    label = "not available in a kernel",
    note = "put `#[device]` on the operator's impl"
)]
pub trait OperatorTwin<Op: Method, Other: ?Sized> {
    /// `Output` and `Item` repeat those of the user's impl, so that `Self::Output` means the same in the
    /// twin's copy as in the user's impl.
    type Output: ?Sized;
    type Item;

    fn twin(registry: &mut Registry) -> TwinResult;

    /// Describes the user's `Iterator` impl. It is `None` for any other trait.
    fn iterator() -> Option<IteratorImpl> {
        None
    }

    /// Registers the inherent methods that hide this trait's, as `inherent.rs` explains.
    fn note_inherent_methods(_: &mut Registry) {}

    fn register(registry: &mut Registry) {
        Self::note_inherent_methods(registry);
        registry.iterators.extend(Self::iterator().map(|it| (typeid::of::<Self>(), it)));
        let twin = Twin { id: typeid::of::<Operates<Op, Self, Other>>(), run: Self::twin };
        registry.operators.insert((Op::NAME, typeid::of::<Self>(), typeid::of::<Other>()), twin);
    }
}

/// The functions that register the impls which no bound of a generic function need mention, so that no caller
/// may register them. Such an impl has no type parameters, and either has a second operand of another type or
/// is for one instance of a generic type. The linker gathers these functions from every crate.
#[linkme::distributed_slice]
pub static SYCL_OPERATORS: [fn(&mut Registry)];

/// A type whose operators are built into the kernel compiler, and so need no twin.
pub trait BuiltIn {}

macro_rules! built_in {
    ($($ty:ty)*) => { $(impl BuiltIn for $ty {})* };
}
built_in!(() bool i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize f32 f64 f16 bf16);

impl<T: BuiltIn> BuiltIn for &T {}

/// An impl that registers nothing. A probe takes the `HasTwin` branch while an operand's type is still unknown, and
/// the bound must hold if that type then turns out to be a number.
#[diagnostic::do_not_recommend]
impl<Op: Arithmetic, A: BuiltIn, B: BuiltIn> OperatorTwin<Op, B> for A {
    type Output = ();
    type Item = ();

    fn twin(_: &mut Registry) -> TwinResult {
        unreachable!("it is never registered")
    }

    fn register(_: &mut Registry) {}
}

/// `x[i]` dereferences `x` until it finds an `Index`, so a reference registers the impl of what it refers to.
macro_rules! through {
    ($($op:ident $reference:ty,)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: OperatorTwin<op::$op, By>, By> OperatorTwin<op::$op, By> for $reference {
            type Output = ();
            type Item = ();

            fn twin(registry: &mut Registry) -> TwinResult {
                T::twin(registry)
            }

            fn register(registry: &mut Registry) {
                T::register(registry);
            }
        }
    )*};
}
through!(index &T, index &mut T, index_mut &mut T,);

/// The probe that refuses an `impl Index for &T` if `T` implements `Index` too. Rustc would choose the
/// reference's impl, but the kernel compiler looks through references, and would choose `T`'s.
impl<T: Index<By>, By> Slot<Operands<T, By>> {
    pub fn __expect_no_index(&self) -> Result<(), String> {
        let name = type_name::<T>();
        Err(format!("a kernel cannot index a `{name}`, which has an `Index` of its own: remove it"))
    }
}

/// Names the impl of the operator `Op` for the operands `A` and `B`.
pub struct Operates<Op, A: ?Sized, B: ?Sized>(PhantomData<(Op, Operands<A, B>)>);

/// Names a type whose constants may appear in generic code. That code has no `Data` bound, so it can read
/// such a constant only if a caller has registered the type.
pub struct Known<T: ?Sized>(PhantomData<fn(&T)>);

/// Something that a callee needs its caller to put in the registry: an [`Operates`], a [`Known`], or a list
/// of them, `(First, (Second, ()))`.
pub trait Registrable {
    fn register(registry: &mut Registry);
}

impl<Op: Method, A: ?Sized + OperatorTwin<Op, B>, B: ?Sized> Registrable for Operates<Op, A, B> {
    fn register(registry: &mut Registry) {
        A::register(registry);
    }
}

impl<T: Data> Registrable for Known<T> {
    fn register(registry: &mut Registry) {
        T::__register_data(registry);
    }
}

impl Registrable for () {
    fn register(_: &mut Registry) {}
}

impl<First: Registrable, Rest: Registrable> Registrable for (First, Rest) {
    fn register(registry: &mut Registry) {
        First::register(registry);
        Rest::register(registry);
    }
}

/// The probe that registers an impl if its twin can be proved to exist. [`CannotRegister`] is its fallback.
pub trait CanRegister {
    fn __register(&self, registry: &mut Registry);
}

impl<T: Registrable> CanRegister for Slot<T> {
    fn __register(&self, registry: &mut Registry) {
        T::register(registry);
    }
}

impl<Op: Method, A: ?Sized + OperatorTwin<Op, B>, B: ?Sized> CanRegister
    for (Slot<Operands<A, B>>, Op)
{
    fn __register(&self, registry: &mut Registry) {
        A::register(registry);
    }
}

pub trait CannotRegister {
    fn __register(&self, _: &mut Registry) {}
}

impl<T> CannotRegister for &Slot<T> {}
impl<T, Op> CannotRegister for &(Slot<T>, Op) {}

/// The types of an operator's operands. A missing one is `()`.
pub struct Operands<A: ?Sized, B: ?Sized>(PhantomData<fn(&A, &B)>);

macro_rules! sides {
    ($([$($generics:tt)*] $second:ty: $($value:ident $place:ident $side:ident),*;)*) => {$(
        impl<$($generics)*> Slot<Operands<A, $second>> {$(
            pub fn $value(self, value: $side) -> $side
            where
                $side: Sized,
            {
                value
            }

            pub fn $place(self, place: &$side) -> &$side {
                place
            }
        )*}
    )*};
}

sides! {
    [A: ?Sized, B: ?Sized] B: left left_place A, right right_place B;
    [A: ?Sized] (): only only_place A;
}

/// The probe for an operator's fact, which also registers the impl's twin. [`LacksTwin`] is its fallback.
pub trait HasTwin {
    fn __operands(&self) -> LazyFact;
}

impl<Op: Method, A: ?Sized + OperatorTwin<Op, B>, B: ?Sized> HasTwin
    for (Slot<Operands<A, B>>, Op)
{
    fn __operands(&self) -> LazyFact {
        |registry| {
            A::register(registry);
            let (a, b) = (type_of::<A>(), type_of::<B>());
            Fact::Operands(a.id, b.id, a.is_primitive() && b.is_primitive())
        }
    }
}

pub trait LacksTwin {
    fn __operands(&self) -> LazyFact;
}

impl<Op: Method, A: ?Sized, B: ?Sized> LacksTwin for &(Slot<Operands<A, B>>, Op) {
    fn __operands(&self) -> LazyFact {
        |_| without_twin(Op::NAME, type_of::<A>(), type_of::<B>())
    }
}

/// Makes the fact of an operator for which no twin could be proved to exist. The standard library orders two
/// references only if both are shared or both mutable. So comparing a `&` with a `&mut` must use a user's
/// impl that lacks `#[device]`, and is refused.
fn without_twin(method: &str, a: Type, b: Type) -> Fact {
    match method == "partial_cmp" && a.is_mutable_reference() != b.is_mutable_reference() {
        true => Fact::Callee(Callee::Refused(format!(
            "comparing a `{}` with a `{}` needs `#[device]` on that `impl PartialOrd`",
            a.name, b.name
        ))),
        false => Fact::Operands(a.id, b.id, false),
    }
}
