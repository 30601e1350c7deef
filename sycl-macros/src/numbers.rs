//! The inherent methods of numbers that kernels have. `#[library]` checks that none is missing here.

pub const OF_FLOATS: &str = "abs floor ceil round round_ties_even trunc sqrt cbrt exp exp2 exp_m1 ln ln_1p \
    log2 log10 sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh copysign min max hypot powf \
    atan2 mul_add sin_cos log recip fract signum clamp div_euclid rem_euclid powi to_degrees to_radians \
    is_nan is_finite is_infinite is_normal is_sign_negative is_sign_positive to_bits from_bits classify \
    is_subnormal total_cmp midpoint next_up next_down";

const OF_INTEGERS: &str = "wrapping_add wrapping_sub wrapping_mul wrapping_neg wrapping_div wrapping_rem \
    wrapping_shl wrapping_shr wrapping_pow overflowing_add overflowing_sub overflowing_mul overflowing_neg \
    overflowing_pow checked_add checked_sub checked_mul checked_neg checked_pow checked_div checked_rem \
    checked_div_euclid checked_rem_euclid checked_shl checked_shr checked_ilog2 saturating_add \
    saturating_sub saturating_mul saturating_pow saturating_div pow div_euclid rem_euclid abs_diff ilog2 \
    ilog10 isqrt count_ones count_zeros leading_zeros leading_ones trailing_zeros trailing_ones \
    rotate_left rotate_right swap_bytes reverse_bits to_le to_be wrapping_div_euclid wrapping_rem_euclid \
    overflowing_div overflowing_rem overflowing_div_euclid overflowing_rem_euclid overflowing_shl \
    overflowing_shr unbounded_shl unbounded_shr ilog checked_ilog checked_ilog10 midpoint";

const OF_SIGNED: &str = "abs wrapping_abs checked_abs saturating_abs saturating_neg unsigned_abs \
    cast_unsigned signum is_positive is_negative overflowing_add_unsigned overflowing_sub_unsigned \
    wrapping_add_unsigned wrapping_sub_unsigned checked_add_unsigned checked_sub_unsigned \
    saturating_add_unsigned saturating_sub_unsigned overflowing_abs checked_isqrt";

const OF_UNSIGNED: &str = "cast_signed overflowing_add_signed wrapping_add_signed checked_add_signed \
    saturating_add_signed div_ceil next_multiple_of is_multiple_of is_power_of_two next_power_of_two \
    checked_next_power_of_two overflowing_sub_signed wrapping_sub_signed checked_sub_signed \
    saturating_sub_signed checked_signed_diff checked_next_multiple_of carrying_add borrowing_sub \
    carrying_mul carrying_mul_add";

const OF_ASCII: &str = "is_ascii is_ascii_alphabetic is_ascii_uppercase is_ascii_lowercase \
    is_ascii_alphanumeric is_ascii_digit is_ascii_hexdigit is_ascii_punctuation is_ascii_graphic \
    is_ascii_whitespace is_ascii_control to_ascii_uppercase to_ascii_lowercase make_ascii_uppercase \
    make_ascii_lowercase eq_ignore_ascii_case";

/// The inherent functions that every number has.
pub const OF_BYTES: &str =
    "to_le_bytes to_be_bytes to_ne_bytes from_le_bytes from_be_bytes from_ne_bytes";

/// The inherent methods that `f16` and `bf16` share with `f32`. They have the others from the trait `Float`.
pub const OF_HALVES: &str = "min max clamp signum copysign to_bits classify total_cmp is_nan is_finite \
    is_infinite is_normal is_sign_negative is_sign_positive";

/// The inherent methods of `f32` that the trait `Float` lacks.
pub const NOT_OF_FLOAT: &str = "to_bits classify is_subnormal total_cmp midpoint next_up next_down";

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
        _ if number == "u8" => is_among(&[OF_INTEGERS, OF_UNSIGNED, OF_ASCII], method),
        _ => is_among(&[OF_INTEGERS, OF_UNSIGNED], method),
    }
}

pub fn is_of_any_number(method: &str) -> bool {
    is_among(&[OF_FLOATS, OF_INTEGERS, OF_SIGNED, OF_UNSIGNED, OF_ASCII, OF_BYTES], method)
}
