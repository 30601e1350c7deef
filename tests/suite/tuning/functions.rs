//! Kernels so large that some of their functions are not inlined.

use sycl::__private::Kernel;
use sycl::prelude::*;
use sycl::{f16, local};
use sycl_abi::plan::Variant;

use crate::harness::{Outcome, expect_error, need};
use crate::language::oracle::{all_pairs, equal, subject};

#[allow(clippy::needless_range_loop)]
#[path = "../../../benches/speed/growth/curve.rs"]
mod curve;

tests! {
    on_each_device:
        calls_in_loops_and_branches_agree,
        references_are_copied_in_and_out,
        every_kind_of_value_passes,
        a_function_of_one_float_agrees,
        a_fault_in_a_function_names_its_line,
        a_fault_in_a_function_leaves_no_item_waiting,
        sub_groups_keep_their_size_around_calls,
        points_of_a_curve_agree;
}

/// Asserts that the function is not inlined in `K`. The tests would otherwise pass without making a call.
#[track_caller]
fn assert_kept<K: Kernel>(function: &str) {
    let ir =
        K::entry().program(Variant::PLAIN).unwrap().linked().unwrap().elaborated.ir.to_string();
    assert!(ir.contains(&format!("\nfunction {function}.")), "`{function}` is inlined");
}

type State = [u32; 4];

const NUMBERS: [u32; 6] = [0, 1, 2, 7, 1 << 31, u32::MAX];

/// It unrolls to several hundred operations.
#[device]
fn stir(mut state: State) -> State {
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 1) % 4] >> 7)
            .wrapping_mul(0x9e37_79b1)
            .wrapping_add(i as u32);
    }
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 3) % 4] >> 11)
            .wrapping_mul(0x85eb_ca6b)
            .wrapping_sub(i as u32);
    }
    for i in 0..48 {
        state[i % 4] =
            (state[i % 4] ^ state[(i + 2) % 4] >> 13).wrapping_mul(0xc2b2_ae35).wrapping_add(7);
    }
    state
}

/// Defines a function that has twelve copies of one statement.
macro_rules! repeating {
    (fn $name:ident($($parameter:tt)*) $(-> $result:ty)? { $step:expr; $($last:expr)? }) => {
        #[device]
        fn $name($($parameter)*) $(-> $result)? {
            $step; $step; $step; $step; $step; $step;
            $step; $step; $step; $step; $step; $step;
            $($last)?
        }
    };
}

repeating!(
    fn stir_well(mut state: State) -> State {
        state = stir(state);
        state
    }
);

#[kernel]
fn in_control_flow(_operation: u32, a: &u32, b: &u32, out: &mut State) {
    let mut state = stir_well([*a, *b, 3, 4]);
    for _ in 0..*b % 4 {
        state = stir(state);
        if state[0] & 3 == 0 {
            break;
        }
    }
    *out = if *a & 1 == 0 { stir_well(state) } else { stir(stir_well([state[1], 0, *b, 0])) };
}

fn calls_in_loops_and_branches_agree(queue: &Queue) -> Outcome {
    assert_kept::<in_control_flow>("stir");
    subject!(in_control_flow).compare(queue, &["calls"], &all_pairs(&NUMBERS), equal)
}

#[device]
#[derive(Clone, Copy)]
struct Sponge {
    state: State,
    count: u8,
}

#[device]
impl Sponge {
    fn absorb(&mut self, first: &State, second: &[u32], spill: &mut u32) {
        *spill ^= self.state[0];
        let state = &mut self.state;
        for i in 0..40 {
            state[i % 4] = (state[i % 4] ^ state[(i + 1) % 4] >> 7).wrapping_mul(77) ^ first[i % 4];
        }
        for i in 0..40 {
            state[i % 4] =
                (state[i % 4] ^ state[(i + 3) % 4] >> 9).wrapping_mul(91) ^ second[i % 4];
        }
        for i in 0..40 {
            state[i % 4] = (state[i % 4] ^ state[(i + 2) % 4] >> 5).wrapping_mul(53) ^ *spill;
        }
        for i in 0..40 {
            state[i % 4] = (state[i % 4] ^ state[(i + 1) % 4] >> 3).wrapping_mul(19) ^ i as u32;
        }
        self.count = self.count.wrapping_add(99);
    }
}

repeating!(
    fn soak(sponge: &mut Sponge, words: &State, spill: &mut u32) {
        sponge.absorb(words, words, spill);
    }
);

/// The referents are variables, elements at a run-time index, a choice of variables, and memory.
#[kernel]
fn by_reference(_operation: u32, a: &State, b: &State, out: &mut [u32; 6]) {
    let (mut all, mut spills) = ([Sponge { state: *a, count: 0 }; 2], (0, 1));
    soak(&mut all[0], b, &mut spills.0);
    soak(&mut all[b[0] as usize % 2], a, if a[0] > 1 { &mut spills.0 } else { &mut spills.1 });
    let [first, second] = &mut all;
    soak(first, &second.state, &mut spills.1);
    second.absorb(&first.state, &first.state, &mut out[5]);
    let [w, x, y, _] = second.state;
    out[..5].copy_from_slice(&[
        w ^ x,
        y,
        spills.0,
        spills.1,
        first.count as u32 * 256 + second.count as u32,
    ]);
}

fn references_are_copied_in_and_out(queue: &Queue) -> Outcome {
    assert_kept::<by_reference>("absorb");
    let states = NUMBERS.map(|it| [it, !it, 5, it / 3]);
    subject!(by_reference).compare(queue, &["references"], &all_pairs(&states), equal)
}

const TABLE: [u16; 40] = {
    let (mut table, mut at) = ([0; 40], 0);
    while at < 40 {
        (table[at], at) = (at as u16 * 1009, at + 1);
    }
    table
};

/// Narrow numbers, floats and an enum with an array.
type Assorted = (i8, bool, f32, f16, u64, Option<State>);

#[device]
fn change(it: Assorted, table: &[u16; 40], mask: impl Fn(u32) -> u32) -> Assorted {
    let (small, flag, float, half, wide, state) = it;
    let first = [small as u32, float.to_bits(), half.to_bits() as u32, (wide >> 20) as u32];
    let [a, b, c, d] = stir(if let Some(state) = state {
        [first[0] ^ first[1], first[2], first[3], state[3]]
    } else {
        first
    });
    let [a, b, c, d] = stir([mask(a), b ^ table[c as usize % 40] as u32, c, d]);
    let float = (float * 0.5 + (b % 1000) as f32).floor();
    (
        a as i8,
        flag != (small < 0),
        float,
        f16::from_f32(float),
        wide << 9 ^ c as u64,
        flag.then_some([a, b, c, d]),
    )
}

repeating!(
    fn change_well(mut it: Assorted, mask: &impl Fn(u32) -> u32) -> Assorted {
        it = change(it, &TABLE, mask);
        it
    }
);

#[kernel]
fn assorted(_operation: u32, a: &u32, b: &u32, out: &mut [u64; 6]) {
    let key = *b;
    let mask = |word| word ^ key;
    let mut it = (
        *a as i8,
        *b > 1,
        (*a % 9) as f32,
        f16::from_bits(*b as u16 & 0x3fff),
        *a as u64,
        (*a > 1).then_some([*b; 4]),
    );
    it = change_well(it, &mask);
    it = change_well(it, &mask);
    let (small, flag, float, half, wide, state) = change_well(it, &mask);
    *out = [
        small as u64,
        flag as u64,
        float as u64,
        half.to_bits() as u64,
        wide,
        state.map_or(1, |it| it[2] as u64),
    ];
}

fn every_kind_of_value_passes(queue: &Queue) -> Outcome {
    assert_kept::<assorted>("stir");
    assert_kept::<assorted>("change_well");
    subject!(assorted).compare(queue, &["values"], &all_pairs(&NUMBERS), equal)
}

/// C's conventions return a small struct in registers, and a larger one in memory.
#[device]
fn scramble(x: f32) -> f32 {
    let mut state = [x.to_bits(), 1, 2, 3];
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 3) % 4] >> 7).wrapping_mul(77) ^ i as u32;
    }
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 1) % 4] >> 9).wrapping_mul(91) ^ i as u32;
    }
    for i in 0..48 {
        state[i % 4] = (state[i % 4] ^ state[(i + 2) % 4] >> 5).wrapping_mul(53) ^ i as u32;
    }
    // Fused, these two operations would round differently.
    (state[3] >> 8) as f32 * 0.3 + x
}

repeating!(
    fn scramble_well(mut x: f32) -> f32 {
        x = scramble(x);
        x
    }
);

#[kernel]
fn of_one_float(_operation: u32, a: &u32, b: &u32, out: &mut f32) {
    *out = scramble_well(scramble_well(*a as f32));
    if *b > 1 {
        *out = scramble_well(*out) - scramble_well(*b as f32);
    }
}

fn a_function_of_one_float_agrees(queue: &Queue) -> Outcome {
    assert_kept::<of_one_float>("scramble");
    subject!(of_one_float).compare(queue, &["floats"], &all_pairs(&NUMBERS), equal)
}

/// `fuse` counts down, and the `way` of faulting is taken when it gets to zero.
#[device]
fn risk(state: State, fuse: &mut u32, way: u32) -> State {
    *fuse = fuse.wrapping_sub(1);
    let way = if *fuse == 0 { way } else { 0 };
    assert!(way != 1, "the fuse has burnt"); // Assertion.
    let word = state[way as usize / 2 % 2 * 4]; // Index.
    let share = word / (1 - way / 4); // Division.
    stir([share, state[1], state[2], state[3]])
}

repeating!(
    fn risk_well(mut state: State, fuse: &mut u32, way: u32) -> State {
        state = risk(state, fuse, way);
        state
    }
);

#[device]
fn risk_all(seed: u32, mut fuse: u32, way: u32) -> State {
    let state = risk_well([seed; 4], &mut fuse, way);
    risk_well(risk_well(state, &mut fuse, way), &mut fuse, way)
}

#[kernel]
fn risky(fuse: u32, way: u32, progress: &mut u32, out: &mut State) {
    *progress = 1;
    *out = risk_all(out[0], fuse, way);
    *progress = 2;
}

fn a_fault_in_a_function_names_its_line(queue: &Queue) -> Outcome {
    assert_kept::<risky>("risk_well");
    let ways = [
        (1, place_of!("// Assertion.\n"), "the fuse has burnt"),
        (2, place_of!("// Index.\n"), "index out of bounds"),
        (4, place_of!("// Division.\n"), "divide by zero"),
        // Both the index and the divisor are bad, and the index comes first.
        (6, place_of!("// Index.\n"), "index out of bounds"),
    ];
    let [mut progress, mut copy] = [(); 2].map(|()| Buffer::zeroed(queue, 3).unwrap());
    for (way, place, cause) in ways {
        for fuse in [1, 17, 36] {
            queue.parallel_for(
                3,
                risky::bind(fuse, way, &mut progress, &mut Buffer::zeroed(queue, 3)?),
            )?;
            queue.copy(&progress, &mut copy)?;
            expect_error(
                queue.wait(),
                Errc::Kernel,
                &["kernel `risky`", &format!("{place}:"), cause],
            );
            assert!(!copy.to_vec()?.contains(&2), "a work-item went on after its fault");
        }
    }
    let mut out = Buffer::zeroed(queue, 3)?;
    queue.parallel_for(3, risky::bind(37, 1, &mut copy, &mut out))?;
    assert_eq!((copy.to_vec()?, out.to_vec()?), (vec![2; 3], vec![risk_all(0, 37, 1); 3]));
    Ok(())
}

#[kernel]
fn relay(item: NdItem<1>, victim: usize, rounds: u32, ring: Local<u32>, out: &mut u32) {
    let (own, way) = (item.local_linear_id(), u32::from(item.global_linear_id() == victim));
    *out = own as u32;
    for _ in 0..rounds {
        ring.set(own, risk_all(*out, 20, way)[0]);
        item.barrier();
        *out = ring.get((own + 1) % ring.len());
        item.barrier();
    }
}

fn a_fault_in_a_function_leaves_no_item_waiting(queue: &Queue) -> Outcome {
    assert_kept::<relay>("risk_well");
    let (range, mut out) = (NdRange::new(14, 7), Buffer::zeroed(queue, 14)?);
    queue.parallel_for(range, relay::bind(14, 2, local(7), &mut out))?;
    let twice = |id: u32| (0..2).fold((id + 2) % 7, |word, _| risk_all(word, 20, 0)[0]);
    assert_eq!(out.to_vec()?, Vec::from_iter((0..14).map(twice)));
    queue.parallel_for(range, relay::bind(9, 2, local(7), &mut out))?;
    expect_error(
        queue.wait(),
        Errc::Kernel,
        &[&place_of!("// Assertion.\n"), "the fuse has burnt"],
    );
    Ok(())
}

#[kernel]
fn from_the_first(item: NdItem<1>, out: &mut [u32; 3]) {
    let (sub_group, id) = (item.sub_group(), item.global_linear_id());
    let word = sub_group.shuffle(risk_all(id as u32, 0, id as u32 / 64)[0], 0);
    *out = [word, (id - sub_group.local_id()) as u32, sub_group.size() as u32];
}

#[kernel]
fn size_without_calls(item: NdItem<1>, out: &mut u32) {
    *out = item.sub_group().shuffle(item.sub_group().size() as u32, 0);
}

fn sub_groups_keep_their_size_around_calls(queue: &Queue) -> Outcome {
    assert_kept::<from_the_first>("risk_well");
    let range = NdRange::new(64, 64);
    let (mut out, mut usual) = (Buffer::zeroed(queue, 64)?, Buffer::zeroed(queue, 64)?);
    queue.parallel_for(range, from_the_first::bind(&mut out))?;
    queue.parallel_for(range, size_without_calls::bind(&mut usual))?;
    for ([word, first, size], usual) in out.to_vec()?.into_iter().zip(usual.to_vec()?) {
        assert_eq!((word, size > 1), (risk_all(first, 0, 0)[0], usual > 1));
    }
    Ok(())
}

fn points_of_a_curve_agree(queue: &Queue) -> Outcome {
    assert_kept::<curve::multiple>("mul");
    let host =
        sycl::devices()?.into_iter().find(|it| it.backend() == sycl::Backend::ExtOneapiNativeCpu);
    need(host.is_some(), "the native CPU, which runs the function itself")?;
    let points = [1, 2, 0x0fff_ffff].map(|it| [[it; 8], [it / 2; 8], [1, 0, 0, 0, it, 0, 0, 0]]);
    let on = |queue: &Queue| {
        let (points, mut out) = (Buffer::from_slice(queue, &points)?, Buffer::zeroed(queue, 3)?);
        queue.parallel_for(3, curve::multiple::bind(&points, &mut out))?;
        out.to_vec()
    };
    assert_eq!(on(queue)?, on(&Queue::new(&host.unwrap())?)?);
    Ok(())
}
