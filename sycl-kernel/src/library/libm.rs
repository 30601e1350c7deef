//! The functions of the `libm` crate that are no methods of floats. `staging::type_names` maps its names to these.

#[sycl_macros::library]
mod libm {
    fn erfc(x: _) {
        intrinsic::erfc(x)
    }

    fn tgamma(x: _) {
        intrinsic::gamma(x)
    }

    fn lgamma(x: _) {
        intrinsic::ln_gamma(x)
    }

    fn exp10(x: _) {
        like(10.0, x).powf(x)
    }

    /// Unlike `min` and `max`, these always choose the same one of two zeros.
    fn fmin(a: _, b: _) {
        select(b.is_nan() | (a < b), a, b)
    }

    fn fmax(a: _, b: _) {
        select(a.is_nan() | (a < b), b, a)
    }

    fn fmod(a: _, b: _) {
        a % b
    }

    fn fdim(a: _, b: _) {
        select(a <= b, 0.0, a - b)
    }

    fn modf(x: _) {
        (select(x.is_infinite(), 0.0, x.fract()).copysign(x), x.trunc())
    }

    fn nextafter(x: _, towards: _) {
        let next = select(x < towards, x.next_up(), x.next_down());
        select(x.is_nan() | towards.is_nan(), x + towards, select(x == towards, towards, next))
    }

    /// The number of bits that a float of this type stores of its significand, and the bias of its exponent.
    fn format_of(x: _) {
        if bits_of(x) == 32 { (23_i32, 127_i32) } else { (52_i32, 1023_i32) }
    }

    /// Two to a power that is in the normal range of the type of `x`.
    fn power_of_two(exponent: _, x: _) {
        let (stored, bias) = format_of(x);
        from_word(((exponent + bias) as u64) << stored, x)
    }

    fn frexp(x: _) {
        let (stored, bias) = format_of(x);
        let scale = select(x.is_subnormal(), 64_i32, 0);
        let bits = unsigned(x * power_of_two(scale, x));
        let exponent = (bits << 1 >> (stored + 1)) as i32 - (bias - 1);
        let fraction = from_word(bits - (like(exponent, bits) << stored), x);
        if x.is_finite() & (x != 0.0) { (fraction, exponent - scale) } else { (x, 0_i32) }
    }

    fn ilogb(x: _) {
        let special = select(x.is_infinite(), greatest(0_i32), least(0_i32));
        select(x.is_finite() & (x != 0.0), frexp(x).1 - 1, special)
    }

    /// The fraction is scaled in two halves. The first is exact, so a subnormal result is rounded only once.
    fn ldexp(x: _, exponent: _) {
        let ((fraction, own), bias) = (frexp(x), format_of(x).1);
        let whole = own.saturating_add(exponent).clamp(-bias - 64, bias + 64);
        fraction * power_of_two(whole / 2, x) * power_of_two(whole - whole / 2, x)
    }
}
