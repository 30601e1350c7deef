//! The type of an argument's elements, in one number that a launch can compare.

use sycl_kernel::KernelId;
use xxhash_rust::xxh3::xxh3_64;

use crate::program::{ElementType, KernelDescription, TypeShape};

/// The number types, whose codes count from 1 in this order. Compiled C++ programs contain the
/// codes, so only append.
const NUMBERS: [&str; 12] =
    ["i8", "u8", "i16", "u16", "i32", "u32", "i64", "u64", "f16", "bf16", "f32", "f64"];

/// The code of the first type in [`NUMBERS`] that is no integer.
const FIRST_FLOAT: u32 = 9;

/// A code has this bit if it is of a struct with fields of several types. The bits below are a hash.
const MIXED: u32 = 1 << 23;

/// What a value is made of. An array has the code of its elements, and so has a struct whose fields all
/// have one code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TypeCode(u32);

impl TypeCode {
    /// The code of a type that is not known. It suits any parameter of the right size.
    pub const UNKNOWN: Self = Self(0);

    /// The code of the number type with this name in Rust, such as `f32`.
    pub fn of_number(name: &str) -> Option<Self> {
        (1..).zip(NUMBERS).find(|it| it.1 == name).map(|it| Self(it.0))
    }

    /// The code of `ty`. Compiled C++ programs contain these codes, so the way to compute them
    /// never changes.
    pub fn of(ty: &ElementType) -> Self {
        let fields = match &ty.shape {
            TypeShape::Number => return Self::of_number(&ty.name).unwrap_or(Self::UNKNOWN),
            TypeShape::Array(element, _) => return Self::of(element),
            TypeShape::Struct(fields) => fields,
        };
        let codes = Vec::from_iter(fields.iter().map(|field| Self::of(&field.ty)));
        if codes.is_empty() || codes.contains(&Self::UNKNOWN) {
            return Self::UNKNOWN;
        } else if codes.iter().all(|&code| code == codes[0]) {
            return codes[0];
        }
        let parts = fields.iter().zip(codes).map(|(it, code)| format!("{}:{},", it.offset, code.0));
        Self(MIXED | (xxh3_64(String::from_iter(parts).as_bytes()) as u32 % MIXED))
    }

    #[inline]
    pub fn from_bits(bits: u32) -> Option<Self> {
        (bits <= NUMBERS.len() as u32 || bits / MIXED == 1).then_some(Self(bits))
    }

    /// The code as a number, which fits in 24 bits.
    pub fn bits(self) -> u32 {
        self.0
    }

    /// Whether a parameter of the type `wanted` reads such data as its caller meant it. An integer
    /// `value` may differ in signedness if both types can represent the value, so that a literal `2` will
    /// do for a `u32`.
    #[inline]
    pub(super) fn suits(self, wanted: Self, value: Option<&[u8]>) -> bool {
        self == Self::UNKNOWN
            || self == wanted
            || wanted == Self::UNKNOWN
            || value.is_some_and(|bytes| self.means_the_same(wanted, bytes))
    }

    fn means_the_same(self, wanted: Self, bytes: &[u8]) -> bool {
        let width = |code: Self| (code.0 < FIRST_FLOAT).then(|| 1_usize << ((code.0 - 1) / 2));
        let is_in_both = |number: &[u8]| number.last().is_some_and(|top| top.cast_signed() >= 0);
        width(self).is_some_and(|it| width(wanted) == Some(it) && bytes.chunks(it).all(is_in_both))
    }

    pub(super) fn describe(self) -> String {
        let number = (1..).zip(NUMBERS).find(|it| it.0 == self.0);
        number.map_or_else(|| "a struct with other fields".into(), |it| format!("`{}`", it.1))
    }

    /// The code of each of the kernel's parameters.
    #[inline]
    pub(super) fn of_parameters(kernel: KernelId) -> impl Iterator<Item = Self> {
        let codes = kernel.entry().type_codes.get_or_init(|| {
            let description = KernelDescription::with_types(kernel);
            let types = description.params().iter().map(|param| param.element());
            types.map(|ty| ty.map_or(Self::UNKNOWN, Self::of).0).collect()
        });
        codes.iter().copied().map(Self)
    }
}

impl KernelDescription {
    /// The description of a kernel of this program or of an installed file, with the types of its
    /// parameters.
    #[doc(hidden)]
    pub fn with_types(kernel: KernelId) -> Self {
        let stored = super::StoredKernel::of(kernel);
        stored.map_or_else(|| Self::typed(kernel), |it| it.description.clone())
    }
}
