//! A path in a pattern means what rustc says, however it is spelled.

#![allow(non_upper_case_globals, non_snake_case, reason = "the spelling is what is tested")]

use std::ops::RangeFrom;

use sycl::prelude::*;

use super::data::pairs;
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device:
        a_constant_or_a_variant_may_have_any_case,
        a_renamed_variant_is_found,
        a_macro_may_pass_patterns_and_statements;
}

#[device]
enum Either<T> {
    A,
    B(T),
}

const KiB: i32 = 1;
const _NONE: i32 = 0;
const Origin: (i32, i32) = (0, 0);
const CHECKED: Result<i32, u8> = Ok(3);
const TAIL: RangeFrom<usize> = 1..;

fn a_constant_or_a_variant_may_have_any_case(queue: &Queue) -> Outcome {
    operations!(fn spelled, TEXTS(a, b: i32) -> i32 {
        match if a < b { Either::B(a) } else { Either::A } { Either::A => 7, Either::B(v) => v };
        match a { KiB => 1, _NONE => 2, _ => 3 };
        { let point = (a, b); let is_origin = || matches!(point, Origin); is_origin() as i32 };
        CHECKED.unwrap_or(a) ^ [a, b][TAIL][0];
    });
    subject!(spelled).compare(queue, TEXTS, &pairs(queue), equal)
}

#[device]
enum Never {}

#[device]
#[allow(dead_code, reason = "no value has the second variant")]
enum Certain {
    Here(i32),
    Absent(Never),
}

#[device]
enum Side {
    Left { weight: Option<i32> },
    Right { weight: Option<i32> },
}

mod Mirror {
    pub(super) use super::Side::{Left as Right, Right as Left};
}

fn a_renamed_variant_is_found(queue: &Queue) -> Outcome {
    use Certain::Here as Absent;
    operations!(fn renamed, TEXTS(a, b: i32) -> i32 {
        { let Absent(value) = Certain::Here(a); value };
        match if a < b { Mirror::Left { weight: Some(a) } } else { Mirror::Right { weight: None } } {
            Side::Left { weight } => weight.unwrap_or(1),
            Side::Right { weight } => weight.unwrap_or(2) ^ 4,
        };
    });
    subject!(renamed).compare(queue, TEXTS, &pairs(queue), equal)
}

macro_rules! classifier {
    ($value:ident, $prepare:stmt, $small:pat, $large:pat) => {
        #[device]
        fn classify($value: i32) -> i32 {
            $prepare;
            match &$value {
                small @ $small => *small,
                &$large => 20,
                _ => 30,
            }
        }
    };
}
classifier!(value, let value = value & 7, 1 | 2, 3..=5);

fn a_macro_may_pass_patterns_and_statements(queue: &Queue) -> Outcome {
    operations!(fn classified, TEXTS(a, b: i32) -> i32 { classify(a) - classify(b); });
    subject!(classified).compare(queue, TEXTS, &pairs(queue), equal)
}
