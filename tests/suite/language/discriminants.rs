//! An enum's casts and its derived order follow its discriminants, at every `repr`.

use sycl::prelude::*;

use super::data::{pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: casts_and_order_follow_the_discriminants;
}

macro_rules! enums {
    ($($name:ident: $repr:ident;)*) => {$(
        #[device]
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[repr($repr)]
        #[allow(clippy::enum_clike_unportable_variant)]
        enum $name {
            Greatest = $repr::MAX,
            Least = $repr::MIN,
            Next,
            Middle = $repr::MAX / 2 + 1,
        }

        #[device]
        impl $name {
            fn pick(x: i32) -> Self {
                [Self::Greatest, Self::Least, Self::Next, Self::Middle][wrap(x, 4)]
            }

            fn probe(a: i32, b: i32) -> [i64; 4] {
                let (a, b) = (Self::pick(a), Self::pick(b));
                [a as i64, a as u8 as i64, a.cmp(&b) as i64, (a < b) as i64]
            }
        }
    )*};
}

enums! {
    U8: u8; I8: i8; U16: u16; I32: i32; U32: u32; U64: u64; I64: i64; Usize: usize; U128: u128;
    I128: i128;
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[repr(u8)]
enum WithFields {
    Late(i32) = 200,
    Early(i32) = 3,
}

fn casts_and_order_follow_the_discriminants(queue: &Queue) -> Outcome {
    operations!(fn discriminants, TEXTS(a, b: i32) -> [i64; 4] {
        U8::probe(a, b);
        I8::probe(a, b);
        U16::probe(a, b);
        I32::probe(a, b);
        U32::probe(a, b);
        U64::probe(a, b);
        I64::probe(a, b);
        Usize::probe(a, b);
        U128::probe(a, b);
        I128::probe(a, b);
        { let of = |x: i32| if x % 2 == 0 { WithFields::Late(x) } else { WithFields::Early(x) }; [(of(a) < of(b)) as i64; 4] };
    });
    subject!(discriminants).compare(queue, TEXTS, &pairs(queue), equal)
}
