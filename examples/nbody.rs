//! Gravity between all pairs of bodies, with a vector type that the host and the kernels share.

use std::ops::{Add, AddAssign, Mul, Sub};

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;

const BODIES: usize = 256;
const STEPS: usize = 10;
const TIME_STEP: f32 = 0.01;
/// Keeps the pull between close bodies finite, and that of a body on itself zero.
const SOFTENING: f32 = 0.01;

/// `#[device]` lets kernels use it, and `Pod` lets buffers hold it.
#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Vec3(f32, f32, f32);

#[device]
impl Vec3 {
    const ZERO: Self = Self(0.0, 0.0, 0.0);

    fn length_squared(self) -> f32 {
        self.0 * self.0 + self.1 * self.1 + self.2 * self.2
    }
}

#[device]
impl Add for Vec3 {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

#[device]
impl Sub for Vec3 {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

#[device]
impl Mul<f32> for Vec3 {
    type Output = Self;

    fn mul(self, factor: f32) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

#[device]
impl AddAssign for Vec3 {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

/// Each work-item reads all the bodies, and changes its own velocity.
#[kernel]
fn accelerate(positions: &[Vec3], masses: &[f32], position: &Vec3, velocity: &mut Vec3) {
    let mut acceleration = Vec3::ZERO;
    for (&other, &mass) in positions.iter().zip(masses) {
        let offset = other - *position;
        let squared = offset.length_squared() + SOFTENING;
        acceleration += offset * (mass / (squared * squared.sqrt()));
    }
    *velocity += acceleration * TIME_STEP;
}

#[kernel]
fn advance(velocity: &Vec3, position: &mut Vec3) {
    *position += *velocity * TIME_STEP;
}

/// A kernel is still a function, so plain loops can call it.
fn simulate_on_host(mut positions: Vec<Vec3>, masses: &[f32]) -> Vec<Vec3> {
    let mut velocities = vec![Vec3::ZERO; positions.len()];
    for _ in 0..STEPS {
        for (position, velocity) in positions.iter().zip(&mut velocities) {
            accelerate(&positions, masses, position, velocity);
        }
        for (position, velocity) in positions.iter_mut().zip(&velocities) {
            advance(velocity, position);
        }
    }
    positions
}

fn main() -> sycl::Result<()> {
    let on_spiral = |t: f32| Vec3((40.0 * t).cos(), (40.0 * t).sin(), 0.2) * t;
    let fractions = (1..=BODIES).map(|body| body as f32 / BODIES as f32);
    let start: Vec<_> = fractions.clone().map(on_spiral).collect();
    let host_masses: Vec<_> = fractions.map(|t| (2.0 - t) / BODIES as f32).collect();

    let queue = Queue::new(&sycl::default_device()?)?;
    let masses = Buffer::from_slice(&queue, &host_masses)?;
    let mut positions = Buffer::from_slice(&queue, &start)?;
    let mut velocities = Buffer::zeroed(&queue, BODIES)?;
    for _ in 0..STEPS {
        let kernel = accelerate::bind(&positions, &masses, &positions, &mut velocities);
        queue.parallel_for(BODIES, kernel)?;
        queue.parallel_for(BODIES, advance::bind(&velocities, &mut positions))?;
    }

    // Arithmetic and `sqrt` give the host's bits on every device, so no tolerance is needed.
    let end = positions.to_vec()?;
    assert_ne!(end, start);
    assert_eq!(end, simulate_on_host(start, &host_masses));
    println!(
        "the outermost of {BODIES} bodies is at {:?}",
        end[BODIES - 1]
    );
    Ok(())
}
