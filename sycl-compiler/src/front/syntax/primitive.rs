//! The primitives: the functions that the library calls, and that the elaborator implements itself.
//!
//! The library spells a variant in lower case, so that `is_half(value)` is [`Primitive::IsHalf`]. For a variant
//! that wraps one of the IR's enums it writes a path, such as `intrinsic::sqrt(x)` or `position::in_group()`.
//! `#[library]` turns each call into the variant, so rustc rejects a name that does not exist.
//!
//! A primitive that asks about a type gives a constant, so the branch that is not taken leaves no code. The
//! *result type* is the type that the user's code expects from the library function that it called.

pub use crate::ir::{AtomicOp, Exchange, Feature, Intrinsic, Position, Question};

#[derive(Clone, Copy)]
pub enum Primitive {
    /// One of the library's own functions that have no receiver. `#[library]` declares a constant for each.
    Function(&'static str),
    /// `fail(message)` faults, as a panic does.
    Fail,
    /// `refuse(message)` refuses the kernel, if the elaborator reaches the call.
    Refuse,
    /// `is_a(value, kind)` tells whether the value, behind any references, has the standard type of that name.
    /// The kind may also be `"Slice"`, which includes arrays, `"Scalar"`, `"Float"`, or `"Wide"` for a 128-bit
    /// integer, which is no scalar.
    IsA,
    IsReference,
    /// Whether the value is an `f16` or a `bf16`.
    IsHalf,
    /// Whether the elaborator knows the value of a number.
    IsConstant,
    /// Whether the value, behind any references, is a struct or an enum that the user declared.
    IsUsers,
    /// Whether the user's calling crate checks for integer overflow.
    OverflowChecks,
    /// Whether the kernel has `fast_math`.
    IsFastMath,
    /// `dereferenced(value)` follows all the references that `value` starts with, and gives the value at the
    /// end. A value that is not a reference is returned as it is.
    Dereferenced,

    IsResultANumber,
    IsResultAnArray,
    /// `is_result_a(name)` tells whether the result type is the standard struct or enum of that name.
    IsResultA,
    /// Whether the type that the user's code expects of the call is a reference.
    IsResultAReference,
    /// A zero of the result type, which is refused unless that is a number.
    ResultZero,
    /// As `ResultZero`, for the `T` of a result type such as `Wrapping<T>`.
    ResultPartZero,
    /// The `default()` of the result type, in a function that has `#[default(..)]`.
    ResultDefault,
    /// The length of the result type, or `()` if that is not an array.
    ResultLen,
    /// `result_array(function)` makes an array of the result type, from a function of the index.
    ResultArray,

    /// `clone_of(&value)` clones a value, calling the `Clone` impls of the user's types in it.
    CloneOf,
    /// `is_copy(&value)` tells whether the value's type is certain to be `Copy`.
    IsCopy,
    /// `is_cloned_by_copying(&value)` tells whether cloning the value runs none of the user's code.
    IsClonedByCopying,
    /// `partial_order(a, b)` compares by `PartialOrd`. It gives an `i8`: -1, 0, 1, or 2 if there is no order.
    PartialOrder,
    /// `total_order(a, b)` compares by `Ord`, and gives -1, 0 or 1.
    TotalOrder,
    /// Refuses a user's type whose `Ord` is neither derived nor marked `#[device]`. Such an impl may override
    /// `min`, `max` and `clamp`, and a kernel would not see that.
    ExpectVisibleOrd,

    /// `repeated(value, len)` is `[value; len]`, for which the library has no type.
    Repeated,
    /// The length of an array or a slice.
    Length,
    /// `element(slice, index)` refers to an element, with no bounds check.
    Element,
    /// `subslice(slice, start, len)` refers to a part of a slice, with no bounds check.
    Subslice,
    /// `chunked(slice, size, count)` refers to the start of a slice as `count` arrays of a constant `size`.
    Chunked,
    /// `flattened(slice, len)` refers to the first `len` elements of the arrays in a slice.
    Flattened,

    /// `next_by_impl(&mut iterator)` calls the `next` of a user's iterator.
    NextByImpl,
    /// `expect_iterator(&value)` refuses a user's type that has no `#[device]` `next`, and returns its argument.
    ExpectIterator,
    /// Refuses an iterator whose size hint would come from a user's impl, which has no twin.
    ExpectNoSizeHint,
    /// Refuses an iterator that is or wraps a user's iterator, if it is not known whether the user's type
    /// implements `FusedIterator`.
    ExpectKnownFusion,
    /// `is_marked_fused(&iterator)` tells whether a user's iterator implements `FusedIterator`.
    IsMarkedFused,
    /// `has_effects(sample, function)` tells whether `function(sample())` does more than make a value.
    HasEffects,
    /// In `flatten`, whether `core` can tell from their type that the inner iterables have at most one item.
    HasOneShotRows,

    /// `select(condition, a, b)` chooses between two scalars or 128-bit integers without a branch.
    Select,
    /// `like(value, other)` is `value as T`, where `T` is the type of `other`.
    Like,
    /// `from_word(word, other)` is the number that has the type of `other` and the low bits of `word`.
    FromWord,
    Numeric(Numeric),
    /// A function of the device's own math library.
    Intrinsic(Intrinsic),

    /// The `f32` for the bits of an `f16`, by the instruction that `feature::half_conversion()` asks about.
    WidenBits,
    /// The bits of the `f16` that is nearest to an `f32`. Like `WidenBits`, it needs
    /// `feature::half_conversion()`.
    NarrowToBits,
    /// The bits of the `bf16` that is nearest to an `f32`. It needs `feature::bf16_rounding()`.
    RoundToBf16,
    /// `fix_nan(wide, converted, nan)` is `nan` if the `f32` `wide` is a NaN, and otherwise `converted`. But it is
    /// always `converted` where a NaN may have any bits.
    FixNan,
    /// `dot_bytes(a, b, accumulator, is_a_signed, is_b_signed)` adds the products of the bytes of two `u32`s to the
    /// accumulator. The last two arguments are constants. It needs `feature::dot_bytes()`.
    DotBytes,

    /// `atomic_op::add(atomic, operand)` and its kin, which return the old value.
    AtomicOp(AtomicOp),
    /// `as_atomic(&number)` refers to a number in memory as an `Atomic`.
    AsAtomic,
    /// A zero of the type that an `Atomic` holds.
    AtomicZero,
    Fence,

    /// An id or a size of the work-item, its sub-group or its group, as a `u32`.
    Position(Position),
    Barrier,
    /// `scratch(item)` refers to the `u64` in local memory through which that work-item shares a value.
    Scratch,
    /// `load_scratch(item)` reads the `u64` that `scratch(item)` refers to. No work-item may write that word
    /// between the barriers around the read.
    LoadScratch,
    /// The other view of the scratch memory is as two halves, each with a `u32` for every work-item. Each call of
    /// this gives the index at which one half starts, and the next call gives the other's. So if a barrier follows
    /// the stores to a half, no further barrier need follow the loads. A group of one always gets zero.
    NextScratchHalf,
    /// `store_shared(index, word)` sets a `u32` of the scratch memory.
    StoreShared,
    /// `load_shared(index)` reads a `u32` of the scratch memory, under the same rule as `load_scratch`.
    LoadShared,
    /// `map_words(value, function)` packs a `Pod` value into at least one `u32`, passes each through the function,
    /// and unpacks the results into a value of the same type.
    MapWords,
    /// `shuffle_u32(value, from)` gives the value that work-item `from` of the sub-group passed.
    ShuffleU32,
    AnyInSubGroup,
    /// `exchange::ballot(condition)` and the other collectives of a sub-group.
    Exchange(Exchange),

    /// Whether the target has a feature that the library would otherwise emulate.
    Feature(Feature),
    /// `device_has(aspect)` is the user's `this_device_has`.
    DeviceHas,
    /// The family or the number of the device's architecture, as a `u32`.
    Question(Question),
}

/// The primitives whose operands are numbers of one type. An `f16` or a `bf16` counts as its `u16` bits. For
/// 128-bit integers, each is a method of the library's kind `Wide`.
#[derive(Clone, Copy)]
pub enum Numeric {
    /// The width of the operand's type.
    BitsOf,
    IsSigned,
    /// The least value of the operand's type, which for a float is minus infinity.
    Least,
    Greatest,
    /// The operand's bits, as the unsigned integer of its width.
    Unsigned,
    /// An integer's bits, as the signed integer of its width.
    Signed,
    /// The operand's bits, zero-extended to a `u64`.
    ToWord,
    /// `user_neg` and the next three check for overflow if the user's crate does. The library's operators wrap.
    UserNeg,
    UserAdd,
    UserSub,
    UserMul,
    OverflowsAdd,
    OverflowsSub,
    OverflowsMul,
    /// Integer division with no checks, for a divisor that is known to be neither zero nor -1.
    Quotient,
    /// The remainder of an integer division with no checks. The divisor must be neither zero nor -1.
    Remainder,
    /// The number of leading zeros, after an operand that is narrower than 32 bits has been zero-extended.
    Clz,
    Popcount,
    /// A division of floats that `fast_math` does not approximate.
    ExactDiv,
}

// `#[library]` cannot see whether a name is a `Primitive` or a `Numeric`. So it always writes `Name.primitive()`,
// and both types have that method.
impl Primitive {
    pub const fn primitive(self) -> Self {
        self
    }
}

impl Numeric {
    pub const fn primitive(self) -> Primitive {
        Primitive::Numeric(self)
    }
}
