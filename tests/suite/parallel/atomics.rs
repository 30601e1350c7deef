//! Every atomic operation on every type, in global and in local memory, under contention.

use sycl::prelude::*;
use sycl::{AtomicNumber, Integer, local};

use crate::harness::{Outcome, need};
use crate::language::oracle::Random;

tests! {
    on_each_device:
        atomics_on_32_bit_integers_lose_no_update,
        atomics_on_64_bit_integers_lose_no_update,
        atomics_on_f32_lose_no_update_and_no_subnormal,
        atomics_on_f64_lose_no_update_and_no_subnormal;
}

const GROUPS: usize = 3;

/// Applies `change` to the first of `cells` and to a local cell, and returns what each held before.
/// What is left in a group's local cell goes into a later one of `cells`.
#[device]
fn contend<T: AtomicNumber>(
    item: NdItem<1>,
    cells: &[Atomic<T>],
    shared: Local<T>,
    change: impl Fn(&Atomic<T>) -> T,
) -> [T; 2] {
    let (is_first, of_group) = (item.local_linear_id() == 0, &cells[1 + item.group_linear_id()]);
    if is_first {
        shared.atomic(1).store(of_group.load(Ordering::Acquire), Ordering::Relaxed);
    }
    item.barrier();
    let before = [change(&cells[0]), change(shared.atomic(1))];
    item.barrier();
    if is_first {
        of_group.store(shared.atomic(1).load(Ordering::Relaxed), Ordering::Release);
    }
    before
}

#[device]
fn change_number<T: AtomicNumber>(operation: usize, cell: &Atomic<T>, operand: T) -> T {
    match operation {
        0 => cell.fetch_add(operand, Ordering::Relaxed),
        1 => cell.fetch_sub(operand, Ordering::SeqCst),
        2 => cell.fetch_min(operand, Ordering::Relaxed),
        3 => cell.fetch_max(operand, Ordering::AcqRel),
        4 => cell.swap(operand, Ordering::Relaxed),
        _ => {
            let mut guess = T::ONE;
            loop {
                match cell.compare_exchange(guess, operand, Ordering::SeqCst, Ordering::Relaxed) {
                    Ok(before) => break before,
                    Err(seen) => guess = seen,
                }
            }
        }
    }
}

#[kernel]
fn on_floats<T: AtomicNumber>(
    item: NdItem<1>,
    operation: usize,
    operand: &T,
    cells: &[Atomic<T>],
    shared: Local<T>,
    before: &mut [T; 2],
) {
    *before = contend(item, cells, shared, |cell| change_number(operation, cell, *operand));
}

#[kernel]
fn on_integers<T: AtomicNumber + Integer>(
    item: NdItem<1>,
    operation: usize,
    operand: &T,
    cells: &[Atomic<T>],
    shared: Local<T>,
    before: &mut [T; 2],
) {
    *before = contend(item, cells, shared, |cell| match operation {
        6 => cell.fetch_and(*operand, Ordering::Relaxed),
        7 => cell.fetch_or(*operand, Ordering::Relaxed),
        8 => cell.fetch_xor(*operand, Ordering::SeqCst),
        _ => change_number(operation, cell, *operand),
    });
}

/// Whatever the order was, each value that the cell held was seen by exactly one item, or is left.
fn expect_chain<T: AtomicNumber>(
    what: &str,
    [start, end]: [T; 2],
    steps: impl Iterator<Item = (T, T)>,
    model: fn(T, T) -> T,
) {
    // As text, floats have an order and all NaNs are equal.
    let (mut seen, mut written) = (vec![format!("{end:?}")], vec![format!("{start:?}")]);
    for (before, operand) in steps {
        seen.push(format!("{before:?}"));
        written.push(format!("{:?}", model(before, operand)));
    }
    seen.sort();
    written.sort();
    assert_eq!(seen, written, "{what} on {}", std::any::type_name::<T>());
}

type Launch<T> = fn(
    &Queue,
    NdRange<1>,
    usize,
    &Buffer<T>,
    &mut Buffer<T>,
    &mut Buffer<[T; 2]>,
) -> sycl::Result<Event>;

/// The first of `values` is what each cell starts with. The others are the items' operands.
fn check<T: AtomicNumber>(
    queue: &Queue,
    launch: Launch<T>,
    models: &[fn(T, T) -> T],
    values: &[T],
) -> Outcome {
    let (&start, operands) = values.split_first().unwrap();
    let (len, size) = (operands.len(), operands.len() / GROUPS);
    let (input, mut before) = (Buffer::from_slice(queue, operands)?, Buffer::zeroed(queue, len)?);
    for (operation, &model) in models.iter().enumerate() {
        let mut cells = Buffer::filled(queue, 1 + GROUPS, start)?;
        launch(queue, NdRange::new(len, size), operation, &input, &mut cells, &mut before)?;
        let (ends, before) = (cells.to_vec()?, before.to_vec()?);
        let steps = |memory: usize| before.iter().zip(operands).map(move |(b, &x)| (b[memory], x));
        expect_chain(&format!("global operation {operation}"), [start, ends[0]], steps(0), model);
        for (group, &end) in ends[1..].iter().enumerate() {
            let steps = steps(1).skip(group * size).take(size);
            expect_chain(&format!("local operation {operation}"), [start, end], steps, model);
        }
    }
    Ok(())
}

fn random_values<T>(queue: &Queue, from_bits: impl Fn(u64) -> T) -> Vec<T> {
    let size = if queue.device().has(Aspect::Emulated) { 5 } else { 75 };
    let mut random = Random::seeded(9);
    (0..=GROUPS * size).map(|_| from_bits(random.bits())).collect()
}

macro_rules! launcher {
    ($kernel:ident, $ty:ty) => {
        |queue, range, operation, operands, cells, before| {
            let kernel = $kernel::<$ty>::bind(operation, operands, cells, local(2), before);
            queue.parallel_for(range, kernel)
        }
    };
}

macro_rules! check_integers {
    ($queue:ident, $ty:ident) => {{
        let models: [fn($ty, $ty) -> $ty; 9] = [
            $ty::wrapping_add,
            $ty::wrapping_sub,
            $ty::min,
            $ty::max,
            |_, new| new,
            |_, new| new,
            |a, b| a & b,
            |a, b| a | b,
            |a, b| a ^ b,
        ];
        let mut values = random_values($queue, |bits| bits as $ty);
        values[2..5].copy_from_slice(&[$ty::MIN, $ty::MAX, 0]);
        check($queue, launcher!(on_integers, $ty), &models, &values)
    }};
}

fn atomics_on_32_bit_integers_lose_no_update(queue: &Queue) -> Outcome {
    check_integers!(queue, i32)?;
    check_integers!(queue, u32)
}

fn atomics_on_64_bit_integers_lose_no_update(queue: &Queue) -> Outcome {
    need(queue.device().has(Aspect::Atomic64), "64-bit atomics")?;
    check_integers!(queue, i64)?;
    check_integers!(queue, usize)
}

fn check_floats<T: AtomicNumber + Float>(queue: &Queue, launch: Launch<T>) -> Outcome {
    let models: [fn(T, T) -> T; 6] =
        [|a, b| a + b, |a, b| a - b, T::min, T::max, |_, new| new, |_, new| new];
    // None is zero, whose sign `min` and `max` leave open.
    let ordinary = random_values(queue, |bits| T::constant(f64::from(bits as i16 | 1) / 7.0));
    check(queue, launch, &models, &ordinary)?;
    let tiny = ordinary.iter().map(|&value| value / T::constant(65536.0) * T::MIN_POSITIVE);
    check(queue, launch, &models, &Vec::from_iter(tiny))?;
    let mut special = ordinary;
    special[..4].copy_from_slice(&[T::NAN, T::INFINITY, T::NAN, T::NEG_INFINITY]);
    check(queue, launch, &models, &special)
}

fn atomics_on_f32_lose_no_update_and_no_subnormal(queue: &Queue) -> Outcome {
    check_floats::<f32>(queue, launcher!(on_floats, f32))
}

fn atomics_on_f64_lose_no_update_and_no_subnormal(queue: &Queue) -> Outcome {
    let device = queue.device();
    need(device.has(Aspect::Fp64) && device.has(Aspect::Atomic64), "f64 and 64-bit atomics")?;
    check_floats::<f64>(queue, launcher!(on_floats, f64))
}
