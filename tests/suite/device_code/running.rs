//! What the bodies compute. Unless a test tells them apart, each does what the Rust body does.

use std::sync::atomic::Ordering::Relaxed;

use bytemuck::{Pod, Zeroable};
use sycl::prelude::*;
use sycl::{Errc, Group, KernelId, Number, SubGroup, bf16, f16};

use super::{in_c, language_of};
use crate::harness::{Outcome, expect_error, need};

tests! {
    on_each_device:
        each_backend_runs_its_own_body,
        values_pass_in_and_out,
        sixteen_bit_floats_pass_in_and_out,
        a_pointer_reaches_each_kind_of_memory,
        a_call_is_made_as_often_as_in_the_source,
        a_body_may_use_collectives,
        a_long_array_is_not_copied;
}

pub const KERNELS: [KernelId; 7] =
    [tell::ID, mix::ID, blend::ID, reach::ID, share::ID, count::ID, exchange::ID];

#[device(unsafe(
    cuda = r#"unsigned one; asm("mov.u32 %0, 1;" : "=r"(one)); return one;"#,
    hip = "return 2; // A comment ends the body.",
    opencl = "return THREE;",
    opencl_preamble = "#define THREE 3",
))]
fn language() -> u32 {
    0
}

in_c! {
    [preamble = "#include <app/physics.h>", include_dirs("suite/device_code/include"), pure]
    "return app_scaled(x);"
    fn scaled(x: u32) -> u32 {
        x * 7919 + 3
    }

    [preamble = include_str!("include/app/physics.h")]
    "return app_scaled(x) + APP_SCALE;"
    fn shifted(x: u32) -> u32 {
        x * 7919 + 3 + 7919
    }
}

#[kernel]
fn tell(item: NdItem<1>, out: &mut [u32; 3]) {
    let id = item.group().broadcast(item.global_linear_id() as u32, 1);
    *out = [language(), scaled(id), shifted([4, 5, 6][id as usize % 3])];
}

fn each_backend_runs_its_own_body(queue: &Queue) -> Outcome {
    let languages = ["rust", "cuda", "hip", "opencl"];
    let own = languages.iter().position(|it| *it == language_of(queue.device())).unwrap() as u32;
    let mut out = Buffer::filled(queue, 4, [9; 3])?;
    queue.parallel_for(NdRange::new(4, 2), tell::bind(&mut out))?;
    assert_eq!(out.to_vec()?, [1, 1, 3, 3].map(|id| [own, scaled(id), shifted(4 + id % 3)]));
    Ok(())
}

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Tag(u8, i8, i16);

#[device]
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
struct Particle {
    mass: i64,
    position: [f32; 3],
    default: Tag,
}

in_c! {
    [pure]
    "sycl_result moved = {p, flip._0};
     for (int axis = 0; axis < 3; axis++) moved._0.position[axis] += step[axis];
     moved._0.default_._1 = flip._0 ? -p.default_._1 : flip._1;
     moved._0.mass += int_;
     step[0] = 0;
     return moved;"
    fn moved(mut p: Particle, step: [f32; 3], flip: (bool, i8), int: u16, _: ()) -> (Particle, bool) {
        for (coordinate, step) in p.position.iter_mut().zip(step) {
            *coordinate += step;
        }
        p.default.1 = if flip.0 { -p.default.1 } else { flip.1 };
        p.mass += i64::from(int);
        (p, flip.0)
    }

    [pure]
    "sycl_result both; both.elements[0] = a + b; both.elements[1] = a * b; return both;"
    fn sum_and_product<T: Number>(a: T, b: T) -> [T; 2] {
        [a + b, a * b]
    }
}

#[kernel]
fn mix(p: &mut Particle) {
    let [x, y] = sum_and_product(p.position[0], 2.0);
    let [int, tag] = sum_and_product(u16::from(p.default.0), 3);
    let step = [x, y, 0.5];
    let (next, has_flipped) = moved(*p, step, (p.mass % 2 == 0, -7), int, ());
    *p = next;
    p.position[2] += step[0];
    p.default.2 = if has_flipped { tag as i16 } else { -1 };
}

fn values_pass_in_and_out(queue: &Queue) -> Outcome {
    let particle = |n: u8| Particle {
        mass: i64::from(n) - (1 << 40),
        position: [n.into(), -1.5, 8.0],
        default: Tag(200 + n, n as i8 - 20, 0),
    };
    let mut expected = Vec::from_iter((0..50).map(particle));
    let mut particles = Buffer::from_slice(queue, &expected)?;
    queue.parallel_for(50, mix::bind(&mut particles))?;
    expected.iter_mut().for_each(mix);
    assert_eq!(particles.to_vec()?, expected);
    Ok(())
}

#[device(unsafe(
    cuda = "*b = __hadd(*b, __float2bfloat16(1)); return __hmul(a, __float2half(3));",
    hip = "*b = (float)*b + 1; return __hmul(a, __float2half(3));",
    opencl = "*b = as_uint(as_float((uint)*b << 16) + 1) >> 16;
              vstore_half(3 * vload_half(0, (half*)&a), 0, (half*)&a);
              return a;",
))]
fn halves(a: f16, b: &mut bf16) -> f16 {
    *b += bf16::ONE;
    a * f16::from_f32(3.0)
}

#[kernel]
fn blend(a: &mut f16, b: &mut bf16) {
    let mut own = *b;
    *a = halves(halves(*a, b), &mut own);
    *b += own;
}

/// The library that forwards HIP to CUDA lacks AMD's types and built-ins.
fn need_the_real_compiler(queue: &Queue) -> Outcome {
    need(!queue.device().name().starts_with("HIP stand-in"), "AMD's compiler")
}

fn sixteen_bit_floats_pass_in_and_out(queue: &Queue) -> Outcome {
    need_the_real_compiler(queue)?;
    let mut a = Buffer::from_slice(queue, &[0.5, -3.0].map(f16::from_f32))?;
    let mut b = Buffer::from_slice(queue, &[2.5, -9.0].map(bf16::from_f32))?;
    queue.parallel_for(2, blend::bind(&mut a, &mut b))?;
    assert_eq!(a.to_vec()?, [4.5, -27.0].map(f16::from_f32));
    assert_eq!(b.to_vec()?, [7.0, -16.0].map(bf16::from_f32));
    Ok(())
}

in_c! {
    []
    "for (size_t at = 0; at < to_len && at < from_len; at++) to[at] += from[at];"
    fn add(to: &mut [u32], from: &[u32]) {
        for (to, from) in to.iter_mut().zip(from) {
            *to += from;
        }
    }

    [pure]
    "*sum += all[1].position[2] + last->default_._0 + pairs[pairs_len - 1][1] + three[2];"
    fn gather(sum: &mut u32, all: &[Particle], last: &Particle, pairs: &[[u32; 2]], three: &[u32; 3]) {
        *sum += all[1].position[2] as u32 + u32::from(last.default.0) + pairs[pairs.len() - 1][1] + three[2];
    }

    []
    "tile[at] += 1 + tile_len; out[own] = tile[at];"
    fn note(tile: &Local<u32>, at: usize, out: &Scatter<u32>, own: usize) {
        tile.set(at, tile.get(at) + 1 + tile.len() as u32);
        out.set(own, tile.get(at));
    }
}

#[kernel]
fn reach(item: NdItem<1>, table: &[u32], all: &[Particle], row: &mut [u32]) {
    let id = item.global_linear_id();
    let (before, mut own) = (row[1], [1, 2, id as u32]);
    add(row, &table[id % 5..]);
    add(&mut own, row);
    add(&mut own[id % 4..], &[10, 20, 30, 40][id % 3..]);
    add(if id & 1 == 0 { &mut row[2..] } else { &mut own }, &[100, 200]);
    gather(&mut row[0], &all[1..], &all[id % 3], &[[1, 2], [3, own[0]]], &own);
    gather(&mut own[1], all, &{ all[2] }, &[[5, before]], &[0, 0, 7]);
    row[3] += own[1] + 1000 * (row[1] - before);
}

#[kernel]
fn share(item: NdItem<1>, tile: Local<u32>, out: Scatter<u32>) {
    note(&tile, item.local_linear_id(), &out, item.global_linear_id());
}

fn a_pointer_reaches_each_kind_of_memory(queue: &Queue) -> Outcome {
    let particle =
        |n: u8| Particle { mass: 0, position: [0.0, 0.0, n.into()], default: Tag(10 * n, 0, 0) };
    let run = |queue: &Queue| -> Outcome<_> {
        let table = Buffer::from_slice(queue, &[3, 1, 4, 1, 5, 9, 2])?;
        let all = Buffer::from_slice(queue, &[1, 2, 3].map(particle))?;
        let mut rows = Buffer::from_slice(queue, &Vec::from_iter(0..64 * 4))?;
        queue.parallel_for(NdRange::new(64, 16), reach::bind(&table, &all, &mut rows))?;
        Ok(rows.to_vec()?)
    };
    let host =
        sycl::devices()?.into_iter().find(|it| it.backend() == sycl::Backend::ExtOneapiNativeCpu);
    assert_eq!(run(queue)?, run(&Queue::new(&host.unwrap())?)?);

    // The body reads the tile before anything has written it.
    let mut out = Buffer::filled(queue, 1 << 12, 0)?;
    queue.parallel_for(NdRange::new(out.len(), 16), share::bind(sycl::local(16), &mut out))?;
    assert_eq!(out.to_vec()?, [17; 1 << 12]);
    Ok(())
}

#[device(unsafe(
    cuda = "return atomicAdd(counter, 1);",
    hip = "return atomicAdd(counter, 1);",
    opencl = "return atomic_inc(counter);",
))]
fn ticket(counter: &Atomic<u32>) -> u32 {
    counter.fetch_add(1, Relaxed)
}

/// All work-items give each call the same argument, and most results are unused.
#[kernel]
fn count(item: NdItem<1>, counters: &[Atomic<u32>], out: &mut u32) {
    for _ in 0..3 {
        ticket(&counters[0]);
    }
    item.barrier();
    *out = ticket(&counters[1]);
}

fn a_call_is_made_as_often_as_in_the_source(queue: &Queue) -> Outcome {
    let (mut counters, mut out) = (Buffer::filled(queue, 2, 0)?, Buffer::filled(queue, 96, 0)?);
    queue.parallel_for(NdRange::new(96, 32), count::bind(&mut counters, &mut out))?;
    let mut tickets = out.to_vec()?;
    tickets.sort_unstable();
    assert_eq!((counters.to_vec()?, tickets), (vec![3 * 96, 96], Vec::from_iter(0..96)));
    Ok(())
}

/// Each work-item passes its id.
#[device(unsafe(cuda = "return __shfl_xor_sync(~0u, x, 1);", hip = "return __shfl_xor(x, 1);"))]
fn neighbours(sub_group: SubGroup, x: u32) -> u32 {
    sub_group.barrier();
    x ^ 1
}

#[device(unsafe(cuda = "__shared__ unsigned all[64];
            all[threadIdx.x] = x;
            __syncthreads();
            return all[63 - threadIdx.x];",))]
fn mirrored(group: Group, tile: &Local<u32>, x: u32) -> u32 {
    tile.set(group.local_linear_id(), x);
    group.barrier();
    tile.get(63 - group.local_linear_id())
}

#[kernel]
fn exchange(item: NdItem<1>, tile: Local<u32>, x: &[u32], out: &mut u32) {
    let own = x[item.global_linear_id()];
    *out = mirrored(item.group(), &tile, neighbours(item.sub_group(), own));
}

fn a_body_may_use_collectives(queue: &Queue) -> Outcome {
    need_the_real_compiler(queue)?;
    let x = Buffer::from_slice(queue, &Vec::from_iter(0..128))?;
    let (mut out, range) = (Buffer::filled(queue, 128, 0)?, NdRange::new(128, 64));
    queue.parallel_for(range, exchange::bind(sycl::local(64), &x, &mut out))?;
    assert_eq!(out.to_vec()?, Vec::from_iter((0..128).map(|id| id ^ 63 ^ 1)));

    // Some work-items fault before the bodies, and the others must not wait for them there.
    let short = Buffer::filled(queue, 101, 0)?;
    queue.parallel_for(range, exchange::bind(sycl::local(64), &short, &mut out))?;
    expect_error(queue.wait(), Errc::Kernel, &["index out of bounds"]);

    // Each choice of the buffer has its own copy of CUDA's body, so these work-items would not meet in one.
    if queue.backend() == Backend::ExtOneapiCuda {
        queue.parallel_for(range, two_tables::bind(&x, &short, &mut out))?;
        expect_error(queue.wait(), Errc::Kernel, &["two_tables"]);
    }
    Ok(())
}

#[device(unsafe(cuda = "__syncthreads(); return *from;"))]
fn read_together(group: Group, from: &u32) -> u32 {
    group.barrier();
    *from
}

#[kernel]
fn two_tables(item: NdItem<1>, odd: &[u32], even: &[u32], out: &mut u32) {
    let table = if item.local_linear_id() % 2 == 1 { odd } else { even };
    *out = read_together(item.group(), &table[0]);
}

#[kernel]
fn add_many(row: &mut [u32]) {
    add(row, &[1; 1025]);
}

fn a_long_array_is_not_copied(queue: &Queue) -> Outcome {
    let mut row = Buffer::filled(queue, 3, 0)?;
    let words = ["`from` has 1025 numbers", "keep it in a buffer", &place_of!("add(row, &[1; ")];
    expect_error(queue.parallel_for(1, add_many::bind(&mut row)), Errc::Build, &words);
    Ok(())
}
