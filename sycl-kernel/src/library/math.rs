//! The mathematical functions of SYCL that Rust's numbers lack, and the approximations for `fast_math`
//! that take more than an instruction. The compiler approximates the divisions and the functions in those.

#[sycl_macros::library]
mod math {
    fn rsqrt(x: _) {
        rounded(1.0 / intrinsic::sqrt(widened(x)), x)
    }

    fn erf(x: _) {
        rounded(intrinsic::erf(widened(x)), x)
    }

    fn dot_acc(a: _, b: _, accumulator: _) {
        if feature::dot_bytes() {
            dot_bytes(packed(a), packed(b), accumulator, is_signed(a[0]), is_signed(b[0]))
        } else {
            let product = |index| a[index] as i32 * b[index] as i32;
            accumulator + product(0) + product(1) + product(2) + product(3)
        }
    }

    /// Four bytes as a `u32`, with the first in the lowest bits.
    fn packed(bytes: _) {
        let byte = |index| unsigned(bytes[index]) as u32;
        byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24
    }

    fn is_approximated(x: _) {
        is_fast_math() & (bits_of(x) == 32) & feature::approximations()
    }

    /// Unlike CUDA's `__powf`, this is right for a negative base, and for the powers that are always 1.
    fn approximate_pow(base: _, exponent: _) {
        let magnitude = intrinsic::abs(base);
        let is_one = (exponent == 0.0) | (magnitude == 1.0);
        let mut power =
            select(is_one, 1_f32, intrinsic::exp2(exponent * intrinsic::log2(magnitude)));
        if base.is_sign_negative() {
            if intrinsic::trunc(exponent) != exponent {
                let has_no_root = (magnitude > 0.0) & magnitude.is_finite();
                power = select(has_no_root, from_word(0x7FC0_0000_u32, base), power);
            } else if intrinsic::trunc(exponent * 0.5) != exponent * 0.5 {
                power = -power;
            }
        }
        power
    }

    /// Near zero the formula would cancel, and there `x` itself is close enough.
    fn approximate_tanh(x: _) {
        let magnitude = intrinsic::abs(x);
        let far = 1.0 - 2.0 / (intrinsic::exp(2.0 * magnitude) + 1.0);
        select(magnitude < 0.015_625, x, intrinsic::copy_sign(far, x))
    }
}
