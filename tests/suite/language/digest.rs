//! Lets one kernel evaluate expressions of many types, by folding each value into a word.

use std::cmp::Ordering;
use std::num::FpCategory;

use sycl::{bf16, device, f16};

/// An [`oracle::Subject`](super::oracle::Subject) that gives the digest of one of the expressions,
/// and their texts. The operands are references, and the first block's statements come before each.
macro_rules! digests {
    (fn $kernel:ident, $texts:ident($a:ident, $b:ident: $ty:ty) { $($first:tt)* } { $($expression:expr;)* }) => {
        const $texts: &[&str] = &[$(stringify!($expression)),*];

        #[sycl::kernel]
        #[allow(clippy::all, unused)]
        fn $kernel(mut operation: u32, $a: &$ty, $b: &$ty, out: &mut u64) {
            use crate::language::digest::Digest;
            $($first)*
            $(
                if operation == 0 {
                    *out = ($expression).digest();
                    return;
                }
                operation -= 1;
            )*
        }
    };
}
pub(crate) use digests;

/// What `None` and every NaN give.
const NOTHING: u64 = 9_999_999_999_999_999_999;

#[device]
pub trait Digest {
    fn digest(&self) -> u64;
}

/// The factor is odd, so a change to any one part shows.
#[device]
pub fn append(digest: u64, part: u64) -> u64 {
    digest.wrapping_mul(1_000_003).wrapping_add(part)
}

/// The digest of the items, in order.
#[device]
pub fn drain<I: Iterator<Item: Digest>>(items: I) -> u64 {
    let mut digest = 1;
    for item in items {
        digest = append(digest, item.digest());
    }
    digest
}

macro_rules! digest {
    ($($ty:ty),* => |$x:ident| $word:expr) => {$(
        #[device]
        impl Digest for $ty {
            #[allow(clippy::unnecessary_cast, reason = "not for every type")]
            fn digest(&self) -> u64 {
                let $x = *self;
                $word
            }
        }
    )*};
}
digest!(bool, i8, i16, i32, i64, isize, u8, u16, u32, u64, usize => |x| x as u64);
digest!(char, Ordering, FpCategory => |x| x as u64);
digest!(i128, u128 => |x| append((x >> 64) as u64, x as u64));
digest!(f16, bf16, f32, f64 => |x| if x.is_nan() { NOTHING } else { x.to_bits() as u64 });

#[device]
impl<T: Digest> Digest for &T {
    fn digest(&self) -> u64 {
        T::digest(self)
    }
}

#[device]
impl<T: Digest> Digest for Option<T> {
    fn digest(&self) -> u64 {
        if let Some(value) = self { append(1, value.digest()) } else { NOTHING }
    }
}

#[device]
impl<T: Digest, E: Digest> Digest for Result<T, E> {
    fn digest(&self) -> u64 {
        match self {
            Ok(value) => append(1, value.digest()),
            Err(error) => append(2, error.digest()),
        }
    }
}

#[device]
impl<A: Digest, B: Digest> Digest for (A, B) {
    fn digest(&self) -> u64 {
        append(self.0.digest(), self.1.digest())
    }
}

#[device]
impl<A: Digest, B: Digest, C: Digest> Digest for (A, B, C) {
    fn digest(&self) -> u64 {
        append(append(self.0.digest(), self.1.digest()), self.2.digest())
    }
}

#[device]
impl<T: Digest> Digest for &[T] {
    fn digest(&self) -> u64 {
        drain(self.iter())
    }
}

#[device]
impl<T: Digest, const N: usize> Digest for [T; N] {
    fn digest(&self) -> u64 {
        drain(self.iter())
    }
}
