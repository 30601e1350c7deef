//! The declarations of the standard structs and enums that kernels can use, and of those that the compiler and
//! the library share. A user's type gets its declaration from `#[device]`.

use super::{Declaration, Type, Variant};

macro_rules! declarations {
    ($($constant:ident = $kind:ident $name:ident { $($variant:ident($($field:tt)*) $(= $discriminant:literal)?),* })*) => {
        $(pub static $constant: Declaration = Declaration {
            name: stringify!($name),
            is_enum: matches!(stringify!($kind).as_bytes(), b"enum"),
            is_standard: true,
            derives: &[],
            restricted_fields: &[],
            variants: &[$(Variant {
                name: stringify!($variant),
                fields: &[$(stringify!($field)),*],
                discriminant: 0 $(+ $discriminant)?,
                compared_first: &[],
            }),*],
        };)*

        static ALL: &[&Declaration] = &[$(&$constant),*];
    };
}

declarations! {
    OPTION = enum Option { None(), Some(0) = 1 }
    RESULT = enum Result { Ok(0), Err(0) = 1 }
    CONTROL_FLOW = enum ControlFlow { Continue(0), Break(0) = 1 }
    DISJOINT_ERROR = enum GetDisjointMutError { IndexOutOfBounds(), OverlappingIndices() = 1 }
    ORDERING = enum Ordering { Less() = -1, Equal(), Greater() = 1 }
    MEMORY_ORDER = enum MemoryOrder { Relaxed(), Release() = 1, Acquire() = 2, AcqRel() = 3, SeqCst() = 4 }
    CATEGORY = enum FpCategory { Nan(), Infinite() = 1, Zero() = 2, Subnormal() = 3, Normal() = 4 }
    RANGE = struct Range { Range(start end) }
    RANGE_INCLUSIVE = struct RangeInclusive { RangeInclusive(start end exhausted) }
    RANGE_FROM = struct RangeFrom { RangeFrom(start) }
    RANGE_TO = struct RangeTo { RangeTo(end) }
    RANGE_TO_INCLUSIVE = struct RangeToInclusive { RangeToInclusive(end) }
    RANGE_FULL = struct RangeFull { RangeFull() }
    PHANTOM = struct PhantomData { PhantomData() }
    F16 = struct f16 { F16(0) }
    BF16 = struct bf16 { Bf16(0) }
    U128 = struct u128 { U128(low high) }
    I128 = struct i128 { I128(low high) }
    CHAR = struct char { Char(0) }
    WRAPPING = struct Wrapping { Wrapping(0) }
    SATURATING = struct Saturating { Saturating(0) }
    REVERSE = struct Reverse { Reverse(0) }
    COMPLEX = struct Complex { Complex(re im) }
    ITEM = struct Item { Item(linear_id id range) }
    ND_ITEM = struct NdItem { NdItem(global local group) }
    SCATTER = struct Scatter { Scatter(elements) }
    ND_SLICE = struct NdSlice { NdSlice(elements extents strides) }
    ND_SCATTER = struct NdScatter { NdScatter(elements extents strides) }
    LOCAL = struct Local { Local(elements) }
    REDUCER = struct Reducer { Reducer(value operation) }
    ARCHITECTURE = struct Architecture { Architecture(family number) }
    ARCH_CATEGORY = enum ArchCategory { IntelCpu(), IntelGpu() = 1, NvidiaGpu() = 2, AmdGpu() = 3 }
    PLUS = struct Plus { Plus() }
    MULTIPLIES = struct Multiplies { Multiplies() }
    MINIMUM = struct Minimum { Minimum() }
    MAXIMUM = struct Maximum { Maximum() }
    BIT_AND = struct BitAnd { BitAnd() }
    BIT_OR = struct BitOr { BitOr() }
    BIT_XOR = struct BitXor { BitXor() }
    FRONT = struct Front { Front() }
    BACK = struct Back { Back() }
    FOLD = struct Fold { Fold() }
    TRY_FOLD = struct TryFold { TryFold() }
    TRAITS = struct Traits { Traits(is_fused has_trusted_len folds_by_index steps_by_index is_plain) }
}

/// The declaration that has a variant of this name.
pub(crate) fn with_variant(name: &str) -> Option<&'static Declaration> {
    ALL.iter().copied().find(|known| known.variants.iter().any(|variant| variant.name == name))
}

/// The declaration of `ty`, if that is a primitive, or a type of `core` or `num_complex`, that has one here.
pub(crate) fn of(ty: Type) -> Option<&'static Declaration> {
    let is_foreign = ["core::", "num_complex::"].iter().any(|it| ty.name.starts_with(it));
    let name = if is_foreign { ty.short_name() } else { ty.name };
    ALL.iter().copied().find(|known| known.name == name)
}

/// Whether a standard type is `Copy` when its fields are. No iterator is, and three of the ranges are iterators.
pub(crate) fn can_be_copy(declaration: &Declaration) -> bool {
    let is = |other: &&Declaration| std::ptr::eq(declaration, *other);
    ALL.iter().chain([&&ASPECT]).any(is) && ![&RANGE, &RANGE_INCLUSIVE, &RANGE_FROM].iter().any(is)
}

pub static ASPECT: Declaration = Declaration {
    name: "Aspect",
    is_enum: true,
    is_standard: true,
    derives: &[],
    restricted_fields: &[],
    variants: &ASPECTS,
};

static ASPECTS: [Variant; sycl_abi::Aspect::ALL.len()] = {
    const BLANK: Variant = Variant { name: "", fields: &[], discriminant: 0, compared_first: &[] };
    let (mut variants, mut at) = ([BLANK; sycl_abi::Aspect::ALL.len()], 0);
    while at < variants.len() {
        (variants[at].name, variants[at].discriminant) =
            (sycl_abi::Aspect::VARIANT_NAMES[at], at as i128);
        at += 1;
    }
    variants
};
