//! Points of the curve BN254, y² = x³ + 3, through the small functions that such code is made of.

use sycl::prelude::*;

/// A number below `MODULUS` in Montgomery form, with the least significant word first.
type Field = [u32; 8];
/// Projective x, y and z.
pub type Point = [Field; 3];

const MODULUS: Field = [
    0xd87cfd47, 0x3c208c16, 0x6871ca8d, 0x97816a91, 0x8181585d, 0xb85045b6, 0xe131a029, 0x30644e72,
];
/// Minus the inverse of `MODULUS`, modulo 2^32.
const INVERSE: u32 = 0xe4866389;

/// The low and the high word of `a + b * c + carry`.
#[device]
fn mac(a: u32, b: u32, c: u32, carry: u32) -> (u32, u32) {
    let wide = a as u64 + b as u64 * c as u64 + carry as u64;
    (wide as u32, (wide >> 32) as u32)
}

#[device]
fn adc(a: u32, b: u32, carry: u32) -> (u32, u32) {
    let wide = a as u64 + b as u64 + carry as u64;
    (wide as u32, (wide >> 32) as u32)
}

#[device]
fn sbb(a: u32, b: u32, borrow: u32) -> (u32, u32) {
    let wide = (a as u64).wrapping_sub(b as u64 + borrow as u64);
    (wide as u32, (wide >> 63) as u32)
}

/// `a - b`, plus the modulus if that is negative.
#[device]
fn sub(a: Field, b: Field) -> Field {
    let (mut out, mut borrow, mut carry) = ([0; 8], 0, 0);
    for i in 0..8 {
        (out[i], borrow) = sbb(a[i], b[i], borrow);
    }
    for i in 0..8 {
        (out[i], carry) = adc(out[i], MODULUS[i] & borrow.wrapping_neg(), carry);
    }
    out
}

/// The modulus has 254 bits, so a sum fits eight words.
#[device]
fn add(a: Field, b: Field) -> Field {
    let (mut out, mut carry) = ([0; 8], 0);
    for i in 0..8 {
        (out[i], carry) = adc(a[i], b[i], carry);
    }
    sub(out, MODULUS)
}

/// The Montgomery product, reduced after each word of `b`.
#[device]
fn mul(a: Field, b: Field) -> Field {
    let mut out = [0; 8];
    for i in 0..8 {
        let mut top = 0;
        for j in 0..8 {
            (out[j], top) = mac(out[j], a[j], b[i], top);
        }
        let factor = out[0].wrapping_mul(INVERSE);
        let (_, mut carry) = mac(out[0], factor, MODULUS[0], 0);
        for j in 1..8 {
            (out[j - 1], carry) = mac(out[j], factor, MODULUS[j], carry);
        }
        out[7] = top + carry;
    }
    sub(out, MODULUS)
}

#[device]
fn times_3(a: Field) -> Field {
    add(add(a, a), a)
}

/// `a1 * b2 + a2 * b1` with one product, given `a1 * a2` and `b1 * b2`.
#[device]
fn cross(a1: Field, b1: Field, a2: Field, b2: Field, aa: Field, bb: Field) -> Field {
    sub(mul(add(a1, b1), add(a2, b2)), add(aa, bb))
}

/// The complete formula of addition, with twelve products.
#[device]
fn sum(p: Point, q: Point) -> Point {
    let ([x1, y1, z1], [x2, y2, z2]) = (p, q);
    let (xx, yy, zz) = (mul(x1, x2), mul(y1, y2), mul(z1, z2));
    let xy = cross(x1, y1, x2, y2, xx, yy);
    let yz = cross(y1, z1, y2, z2, yy, zz);
    let xz9 = times_3(times_3(cross(x1, z1, x2, z2, xx, zz)));
    let (xx3, zz9) = (times_3(xx), times_3(times_3(zz)));
    let (plus, minus) = (add(yy, zz9), sub(yy, zz9));
    [
        sub(mul(xy, minus), mul(yz, xz9)),
        add(mul(plus, minus), mul(xx3, xz9)),
        add(mul(yz, plus), mul(xx3, xy)),
    ]
}

/// The complete formula of doubling, with eight products.
#[device]
fn double(p: Point) -> Point {
    let [x, y, z] = p;
    let (yy, zz9, xy) = (mul(y, y), times_3(times_3(mul(z, z))), mul(x, y));
    let yy2 = add(yy, yy);
    let yy4 = add(yy2, yy2);
    let (yy8, minus) = (add(yy4, yy4), sub(yy, times_3(zz9)));
    [mul(add(xy, xy), minus), add(mul(minus, add(yy, zz9)), mul(yy8, zz9)), mul(yy8, mul(y, z))]
}

/// 109 times each point. Six doublings and four additions make 96 products.
#[kernel]
pub fn multiple(item: Item<1>, points: &[Point], out: Scatter<Point>) {
    let p = points[item.linear_id()];
    let p3 = sum(double(p), p);
    let p13 = sum(double(double(p3)), p);
    let p27 = sum(double(p13), p);
    out.set(item.linear_id(), sum(double(double(p27)), p));
}
