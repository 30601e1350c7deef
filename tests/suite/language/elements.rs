//! `Pod` structs and arrays as buffer elements and as arguments.

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;

use super::oracle::Random;
use crate::harness::Outcome;

tests! {
    on_each_device: structs_are_elements_and_arguments, a_generic_kernel_takes_each_type_and_size;
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Rgb(u8, u8, u8);

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(transparent)]
struct Id(u64);

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
struct Particle {
    id: Id,
    position: [f32; 3],
    colors: [Rgb; 2],
    age: i16,
    links: [[u8; 2]; 2],
}

#[device]
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Settings {
    step: f32,
    gravity: [f32; 3],
    tint: Rgb,
    period: u8,
}

#[device]
impl Particle {
    fn advance(&mut self, settings: &Settings) {
        for (x, pull) in self.position.iter_mut().zip(settings.gravity) {
            *x += pull * settings.step;
        }
        self.age += 1;
    }
}

#[kernel]
fn simulate(
    shade: Rgb,
    mut settings: Settings,
    template: Particle,
    order: [[u16; 3]; 2],
    all: &[Particle],
    own: &mut Particle,
    pixel: &mut Rgb,
) {
    let before = *own;
    let Particle { links: [[near, far], _], age, .. } = before;
    let other = if age % 2 == 0 { &all[near as usize % all.len()] } else { &template };
    settings.gravity[far as usize % 3] = other.position[1];
    own.advance(&settings);
    own.colors[near as usize % 2] = if far < settings.period { settings.tint } else { shade };
    own.colors.swap(0, 1);
    own.id.0 ^= other.id.0 << order[near as usize % 2][far as usize % 3];
    own.links = [own.links[1], own.links[0]];
    if age % 5 == 0 {
        *own = Particle { age: own.age, ..*other };
    }
    *pixel = Rgb(pixel.2, before.colors[1].1, pixel.0 ^ (*own == template) as u8);
}

fn structs_are_elements_and_arguments(queue: &Queue) -> Outcome {
    let mut random = Random::seeded(1);
    let all = Vec::from_iter((0..21).map(|age| {
        let [a, b, c, d, e, f, g, h] = random.bits().to_le_bytes();
        Particle {
            id: Id(random.bits()),
            position: [a, b, c].map(|x| f32::from(x) / 7.0),
            colors: [Rgb(a, c, e), Rgb(b, d, f)],
            age,
            links: [[e, f], [g, h]],
        }
    }));
    let settings =
        Settings { step: 0.1, gravity: [0.5, -9.8, 2.0], tint: Rgb(1, 2, 3), period: 99 };
    let (shade, template, order) = (Rgb(7, 8, 9), all[4], [[1, 2, 3], [40, 50, 60]]);
    let (mut expected, mut colors) = (all.clone(), Vec::from_iter(all.iter().map(|p| p.colors[0])));
    let (mut own, mut pixels) =
        (Buffer::from_slice(queue, &all)?, Buffer::from_slice(queue, &colors)?);
    for (own, pixel) in expected.iter_mut().zip(&mut colors) {
        simulate(shade, settings, template, order, &all, own, pixel);
    }
    let all = Buffer::from_slice(queue, &all)?;
    let bound = simulate::bind(shade, settings, template, order, &all, &mut own, &mut pixels);
    queue.parallel_for(all.len(), bound)?;
    assert_eq!((own.to_vec()?, pixels.to_vec()?), (expected, colors));
    Ok(())
}

#[kernel]
fn horner<T, const N: usize>(coefficients: [T; N], x: &mut T)
where
    T: sycl::Element + Default + std::ops::Add<Output = T> + std::ops::Mul<Output = T>,
{
    let mut sum = T::default();
    for i in (0..N).rev() {
        sum = sum * *x + coefficients[i];
    }
    *x = sum;
}

#[device]
impl std::ops::Add for Id {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }
}

#[device]
#[allow(clippy::suspicious_arithmetic_impl, reason = "so that a mix-up shows")]
impl std::ops::Mul for Id {
    type Output = Self;

    fn mul(self, other: Self) -> Self {
        Id(self.0 << other.0)
    }
}

impl Default for Id {
    fn default() -> Self {
        Self(1)
    }
}

fn a_generic_kernel_takes_each_type_and_size(queue: &Queue) -> Outcome {
    let mut floats = Buffer::from_slice(queue, &[0.5_f32, -2.0])?;
    queue.parallel_for(2, horner::bind([1.0_f32, 2.0, 4.0], &mut floats))?;
    assert_eq!(floats.to_vec()?, [3.0, 13.0]);
    let mut ids = Buffer::from_slice(queue, &[Id(1), Id(4)])?;
    queue.parallel_for(2, horner::<Id, 2>::bind([Id(0), Id(5)], &mut ids))?;
    assert_eq!(ids.to_vec()?, [Id(10), Id(256)]);
    Ok(())
}
