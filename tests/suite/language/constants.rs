//! Constants, statics and tables.

use sycl::prelude::*;

use super::data::{Level, Point, Shape, digest, pairs, wrap};
use super::oracle::{equal, operations, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: constants_and_tables_agree;
    on_each_device(|device| device.has(Aspect::Cpu) && !device.has(Aspect::Emulated)): a_table_may_be_longer_than_an_instruction_of_spirv;
}

/// Made by the host's compiler, so it needs no `#[device]`.
const fn crc_table() -> [u32; 256] {
    let (mut table, mut i) = ([0; 256], 0);
    while i < 256 * 8 {
        let old = if i % 8 == 0 { i as u32 / 8 } else { table[i / 8] };
        table[i / 8] = (old >> 1) ^ ((old & 1) * 0xEDB8_8320);
        i += 1;
    }
    table
}

static CRC: [u32; 256] = crc_table();
static SEED: u64 = 0x9E37_79B9_7F4A_7C15;
const NEIGHBOURS: [(isize, i8); 4] = [(-1, 0), (1, 0), (0, -1), (0, 1)];
const SOBEL: [[f32; 3]; 3] = [[-1.0, 0.0, 1.0], [-2.0, -0.0, 2.0], [-1.5, f32::INFINITY, f32::NAN]];
const PRIMES: &[i32] = &[2, 3, 5, 7, 11];
const RAGGED: [&[i32]; 3] = [&[], &[1], PRIMES];
const CORNERS: [Point; 2] = [Point { x: -1, y: 2 }, Point::UNIT];
const SHAPES: [Shape; 3] = [Shape::Circle(2), Shape::Empty, Shape::Path(CORNERS, Level::High)];
const SPARSE: [Option<u8>; 3] = [Some(4), None, Some(0)];
const FLAGS: [bool; 3] = [true, false, true];
const WINDOW: std::ops::Range<i32> = 1..4;
const DIGITS: &[u8; 16] = b"0123456789abcdef";

mod physics {
    pub const G: f32 = 6.674e-11;
}

impl Point {
    const UNIT: Self = Self { x: 1, y: 1 };
}

#[device]
trait Stencil {
    const WEIGHTS: &'static [i32];
    const RADIUS: usize = Self::WEIGHTS.len() / 2;

    fn centre() -> i32 {
        Self::WEIGHTS[Self::RADIUS]
    }
}

struct Narrow;

#[device]
impl Stencil for Narrow {
    const WEIGHTS: &'static [i32] = &[1, -2, 1];
}

struct Wide;

#[device]
impl Stencil for Wide {
    const RADIUS: usize = 1;
    const WEIGHTS: &'static [i32] = &[-1, 16, -30, 16, -1];
}

#[device]
fn weigh<S: Stencil>(at: i32) -> i32 {
    S::WEIGHTS[wrap(at, S::WEIGHTS.len())] * <S as Stencil>::RADIUS as i32 + S::centre()
}

#[device]
fn flagged<const NEGATE: bool, const BY: i32>(x: i32) -> i32 {
    if NEGATE { -x * BY } else { x + const { BY * BY } }
}

fn constants_and_tables_agree(queue: &Queue) -> Outcome {
    operations!(fn constants, TEXTS(a, b: i32) -> i32 {
        { let mut crc = !0_u32; for byte in (a * b).to_le_bytes() { crc = CRC[(crc as u8 ^ byte) as usize] ^ (crc >> 8); } crc as i32 };
        (SEED.wrapping_mul(a as u64) >> 40) as i32;
        { let mut sum = 0; for (dx, dy) in NEIGHBOURS { sum = sum * 3 + a * dx as i32 + b * dy as i32; } sum + NEIGHBOURS[wrap(a, 4)].1 as i32 };
    SOBEL[wrap(a, 3)][wrap(b, 3)].to_bits() as i32;
        PRIMES[a as usize] + digest(&PRIMES[wrap(b, 5)..]);
        digest(RAGGED[wrap(a, 3)]);
        { let corner = &CORNERS[wrap(a, 2)]; corner.x * b + Point { x: a, ..Point::UNIT }.y };
        SHAPES[wrap(a, 3)].size() + SHAPES[2].size();
        { let mut best = &SHAPES[1]; for shape in &SHAPES[..wrap(a, 4)] { if shape.size() > best.size() * b { best = shape; } }
          if let Shape::Path([from, _], _) = best { from.y } else { best.size() } };
        SPARSE[wrap(a, 3)].map_or(-1, i32::from) + FLAGS[wrap(b, 3)] as i32 * 10;
        // Each use of a constant is a new copy.
        { let mut sum = 0; for i in 0..3 { let mut copy = CORNERS; copy[wrap(a + i, 2)].x += b; sum += copy[0].x; } sum + CORNERS[0].x };
        { let mut sum = WINDOW.contains(&a) as i32; for i in WINDOW { sum += i * b; } sum + WINDOW.end };
        DIGITS[wrap(a, 16)] as i32 - b'0' as i32 + b"xyz"[wrap(b, 3)] as i32;
        (physics::G * 1e12 * a as f32 + std::f32::consts::PI) as i32 + (i32::MAX >> (u8::BITS + 12));
        weigh::<Narrow>(a) * 100 + weigh::<Wide>(b);
        flagged::<true, 3>(a) + flagged::<false, { -2 - 2 }>(b);
        { const N: usize = 2 * 2; static SQUARES: [i32; N] = [0, 1, 4, 9]; let mut x = [0; N + 1]; x[N] = SQUARES[wrap(a, N)]; digest(&x) };
        // A constant is repeated though its type is not `Copy`.
        { let mut all = [WINDOW; 40]; all[wrap(a, 40)].end = b; let mut some = [const { None }; 2]; some[wrap(b, 2)] = Some(WINDOW);
          all[3].end + some[0].is_some() as i32 };
        // SAFETY: `wrap` keeps the index inside.
        unsafe { *DIGITS.get_unchecked(wrap(a, 16)) as i32 + None.unwrap_or(b) };
        (size_of::<Shape>() + core::mem::align_of::<u64>()) as i32;
    });
    subject!(constants).compare(queue, TEXTS, &pairs(queue), equal)
}

fn a_table_may_be_longer_than_an_instruction_of_spirv(queue: &Queue) -> Outcome {
    static LONG: [u8; 66_000] = {
        let mut table = [1; 66_000];
        (table[32_768], table[65_999]) = (2, 3);
        table
    };
    #[kernel]
    fn look_up(at: &mut u32) {
        *at = LONG[*at as usize].into();
    }
    let mut places = Buffer::from_slice(queue, &[32_767, 32_768, 65_999])?;
    queue.parallel_for(3, look_up::bind(&mut places))?;
    assert_eq!(places.to_vec()?, [1, 2, 3]);
    Ok(())
}
