//! The crates `num-complex` and `libm`.

use libm::{erfcf, ldexpf};
use num_complex::{Complex, Complex32};
use sycl::prelude::*;

use super::digest::{Digest, digests};
use super::oracle::{all_pairs, equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device:
        complex_arithmetic_gives_the_hosts_bits,
        complex_functions_are_close_to_the_hosts,
        libm_is_close_to_the_host;
    on_each_device(|device| device.has(Aspect::Fp64)): libms_exact_functions_give_the_hosts_bits;
}

#[device]
impl<T: Digest> Digest for Complex<T> {
    fn digest(&self) -> u64 {
        (&self.re, &self.im).digest()
    }
}

fn numbers(parts: &[f32]) -> Vec<Complex32> {
    all_pairs(parts).into_iter().map(|(re, im)| Complex::new(re, im)).collect()
}

digests!(fn arithmetic, ARITHMETIC(a, b: Complex32) {
    let (mut z, x) = (*a, b.re);
    let (p, q) = (Complex { re: a.re as i8, im: a.im as i8 }, Complex::new(b.re as i8, b.im as i8));
} {
    [a + b, z - b, a * *b, a / b, a % b, -a]; [z + x, z - x, z * x, z / x, z % x];
    [x + z, x - z, 2.0 * z, x / z, x % z]; { z *= b; z += x; z /= b; z -= Complex::i(); z };
    [a.conj(), a.inv(), a.scale(x), a.unscale(x), Complex::from(x), Complex32::I];
    (a.norm_sqr(), a.l1_norm()); [a.powu(q.re.unsigned_abs().into()), a.powi(q.im.into())];
    [a.is_nan(), a.is_finite(), a.is_infinite(), a.is_normal(), a == b];
    ([z, *b][..q.re as usize % 3].iter().sum::<Complex32>(), [z, *b].into_iter().product::<Complex32>());
    { let Complex { re, im } = z; z.im = re; (z, im) }; p * q; p / q; p % q;
});

fn complex_arithmetic_gives_the_hosts_bits(queue: &Queue) -> Outcome {
    let numbers = numbers(&[0.0, -0.0, 1.0, -2.7, 6.1, f32::INFINITY, f32::NAN]);
    subject!(arithmetic).compare(queue, ARITHMETIC, &all_pairs(&numbers), equal)
}

/// Whether the numbers are the same, or are finite and differ by little, compared with `size`.
fn is_close(host: f32, device: f32, size: f32) -> bool {
    host == device || host.is_nan() && device.is_nan() || (host - device).abs() < size * 2e-5
}

operations!(fn functions, FUNCTIONS(a, b: Complex32) -> Complex32 {
    a.exp(); a.exp2(); a.expf(3.0); a.ln(); a.log2(); a.log10(); a.log(3.0); a.sqrt(); a.cbrt();
    a.powf(b.re); a.powc(b); a.sin(); a.cos(); a.tan(); a.sinh(); a.cosh(); a.tanh();
    a.asin(); a.acos(); a.atan(); a.asinh(); a.acosh(); a.atanh(); a.fdiv(b); Complex::cis(a.re);
    { let (radius, angle) = a.to_polar(); Complex::from_polar(radius, angle * 0.5) };
});

fn complex_functions_are_close_to_the_hosts(queue: &Queue) -> Outcome {
    let parts = [0.0, -0.0, 1.0, -1.0, 0.4, -2.7, f32::INFINITY, f32::NEG_INFINITY, f32::NAN];
    let others = [Complex::ZERO, Complex::new(1.5, -0.5)];
    let pairs = Vec::from_iter(numbers(&parts).into_iter().flat_map(|a| others.map(|b| (a, b))));
    subject!(functions).compare(queue, FUNCTIONS, &pairs, |_, host, device| {
        let size = host.norm().clamp(1.0, 1e6);
        is_close(host.re, device.re, size) && is_close(host.im, device.im, size)
    })
}

operations!(fn approximate, APPROXIMATE(a, b: f32) -> f32 {
    libm::acosf(a); libm::acoshf(a); libm::asinf(a); libm::asinhf(a); libm::atanf(a); libm::atan2f(a, b);
    libm::atanhf(a); libm::cbrtf(a); libm::cosf(a); libm::coshf(a); libm::erff(a); erfcf(a); libm::expf(a);
    libm::exp2f(a); libm::exp10f(a); libm::expm1f(a); libm::hypotf(a, b); libm::lgammaf(a); libm::logf(a);
    libm::log1pf(a); libm::log2f(a); libm::log10f(a); libm::powf(a, b); libm::sinf(a); libm::sincosf(a).1;
    libm::sinhf(a); libm::tanf(a); libm::tanhf(a); libm::tgammaf(a); Some(a).map_or(b, libm::sqrtf);
});

fn libm_is_close_to_the_host(queue: &Queue) -> Outcome {
    let values = [0.0, 1e-10, 0.3, -0.6, 1.0, -1.5, 4.2, 8.0, f32::INFINITY, f32::NAN];
    let agree = |_: &str, host: f32, device| is_close(host, device, host.abs());
    subject!(approximate).compare(queue, APPROXIMATE, &all_pairs(&values), agree)
}

digests!(fn exact, EXACT(a, b: f64) { let (a, b, x, y) = (*a, *b, *a as f32, *b as f32); } {
    [libm::fabs(a), libm::ceil(a), libm::floor(a), libm::round(a), libm::rint(a), libm::trunc(a), libm::sqrt(a)];
    [libm::copysign(a, b), libm::fdim(a, b), libm::fma(a, b, 0.1), libm::fmod(a, b), libm::nextafter(a, b)];
    (libm::fmin(a, b), libm::fmaxf(x, y), libm::roundevenf(x));
    (libm::modf(a), libm::modff(x)); (libm::frexp(a), libm::frexpf(x)); (libm::ilogb(a), libm::ilogbf(x));
    (libm::scalbn(a, b as i32), ldexpf(x, b as i32));
});

fn libms_exact_functions_give_the_hosts_bits(queue: &Queue) -> Outcome {
    let magnitudes = [
        0.0,
        5e-324,
        3e-310,
        3e-42,
        0.7,
        1.0,
        2.5,
        128.0,
        149.0,
        1074.0,
        2000.0,
        3e38,
        f64::MAX,
        f64::INFINITY,
    ];
    let values = Vec::from_iter(magnitudes.iter().flat_map(|&x| [x, -x]).chain([f64::NAN]));
    subject!(exact).compare(queue, EXACT, &all_pairs(&values), equal)
}
