//! The inherent methods of numbers that kernels have. `#[library]` checks that none is missing here.

pub const OF_FLOATS: &str = "abs floor ceil round round_ties_even trunc sqrt cbrt exp exp2 exp_m1 ln ln_1p \
    log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh copysign min max hypot powf \
    atan2 mul_add sin_cos log recip fract signum clamp div_euclid rem_euclid powi to_degrees to_radians \
    is_nan is_finite is_infinite is_normal is_sign_negative is_sign_positive to_bits from_bits classify \
    is_subnormal total_cmp";

const OF_INTEGERS: &str = "wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_div wrapping_rem \
    wrapping_shl wrapping_shr wrapping_pow overflowing_add overflowing_sub overflowing_mul overflowing_neg \
    overflowing_pow checked_add checked_sub checked_mul checked_neg checked_pow checked_div checked_rem \
    checked_div_euclid checked_rem_euclid checked_shl checked_shr checked_ilog2 saturating_add \
    saturating_sub saturating_mul saturating_pow saturating_div pow div_euclid rem_euclid abs_diff ilog2 \
    ilog10 isqrt count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones \
    rotate_left rotate_right swap_bytes reverse_bits to_le to_be";

const OF_SIGNED: &str = "abs wrapping_abs checked_abs saturating_abs saturating_neg unsigned_abs \
    cast_unsigned signum is_positive is_negative overflowing_add_unsigned overflowing_sub_unsigned \
    wrapping_add_unsigned wrapping_sub_unsigned checked_add_unsigned checked_sub_unsigned \
    saturating_add_unsigned saturating_sub_unsigned";

const OF_UNSIGNED: &str = "cast_signed overflowing_add_signed wrapping_add_signed checked_add_signed \
    saturating_add_signed div_ceil next_multiple_of is_multiple_of is_power_of_two next_power_of_two \
    checked_next_power_of_two";

/// The inherent functions that every number has.
pub const OF_BYTES: &str =
    "to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes";

/// The inherent methods that `f16` and `bf16` share with `f32`. They have the others from the trait `Float`.
pub const OF_HALVES: &str = "min max clamp signum copysign to_bits classify total_cmp is_nan is_finite \
    is_infinite is_normal is_sign_negative is_sign_positive";

/// The inherent methods of `f32` that the trait `Float` lacks.
pub const NOT_OF_FLOAT: &str = "to_bits classify is_subnormal total_cmp";

/// Whether one of the lists, whose names are separated by spaces, has the method.
pub fn is_among(lists: &[&str], method: &str) -> bool {
    // The macros are compiled without optimisation, and `contains` is far quicker there than splitting.
    lists.iter().any(|list| list.contains(method) && list.split(' ').any(|name| name == method))
}

/// Whether the primitive number type of this name has the method.
pub fn is_inherent(number: &str, method: &str) -> bool {
    match number.chars().next() {
        Some('f') => is_among(&[OF_FLOATS], method),
        Some('i') => is_among(&[OF_INTEGERS, OF_SIGNED], method),
        _ => is_among(&[OF_INTEGERS, OF_UNSIGNED], method),
    }
}

pub fn is_of_any_number(method: &str) -> bool {
    is_among(&[OF_FLOATS, OF_INTEGERS, OF_SIGNED, OF_UNSIGNED, OF_BYTES], method)
}
