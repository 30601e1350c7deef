//! Compares a kernel on a device with the same function on the host.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Debug;
use std::panic::{self, AssertUnwindSafe};

use sycl::prelude::*;
use sycl::{Pod, Result};

use crate::harness::Outcome;

thread_local!(static EXPECTING_PANIC: Cell<bool> = const { Cell::new(false) });

/// Keeps the panics that the oracle expects out of the output.
pub fn install_quiet_hook() {
    let default = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        if !EXPECTING_PANIC.get() {
            default(panic);
        }
    }));
}

/// The function's result, or its panic's message.
fn on_host<R>(function: impl FnOnce() -> R) -> Result<R, String> {
    EXPECTING_PANIC.set(true);
    let result = panic::catch_unwind(AssertUnwindSafe(function));
    EXPECTING_PANIC.set(false);
    result.map_err(|payload| match payload.downcast_ref::<&str>() {
        Some(message) => message.to_string(),
        None => *payload.downcast::<String>().unwrap(),
    })
}

/// A kernel `fn(operation: u32, a: &T, b: &T, out: &mut R)`, as a function and as a launch.
pub struct Subject<T, R> {
    pub function: fn(u32, &T, &T, &mut R),
    #[allow(clippy::type_complexity)]
    pub launch: fn(&Queue, u32, &Buffer<T>, &Buffer<T>, &mut Buffer<R>) -> Result<Event>,
}

macro_rules! subject {
    ($kernel:path) => {
        crate::language::oracle::Subject {
            function: $kernel,
            launch: |queue, operation, a, b, out| {
                queue.parallel_for(a.len(), <$kernel>::bind(operation, a, b, out))
            },
        }
    };
}
pub(crate) use subject;

/// Defines a kernel in [`Subject`]'s form that evaluates one of the expressions, and lists their
/// texts.
macro_rules! operations {
    (fn $kernel:ident $(<$t:ident: $bound:path>)?, $texts:ident($a:ident, $b:ident: $ty:ty) -> $result:ty { $($expression:expr;)* }) => {
        const $texts: &[&str] = &[$(stringify!($expression)),*];

        #[sycl::kernel]
        #[allow(clippy::all, unused_assignments, unused_comparisons, unused_variables)]
        fn $kernel $(<$t: $bound>)? (mut operation: u32, $a: &$ty, $b: &$ty, out: &mut $result) {
            let $a = *$a;
            let $b = *$b;
            $(
                if operation == 0 {
                    *out = $expression;
                    return;
                }
                operation -= 1;
            )*
        }
    };
}
pub(crate) use operations;

/// The most inputs that are tried for each kind of fault, since each takes a launch.
const FAULTS_TRIED: usize = 6;

/// About the most pairs that a simulator gets, since it is thousands of times slower.
const PAIRS_SIMULATED: usize = 100;

/// The most operations that it gets: each of its work-items allocates every variable of them all.
const OPERATIONS_SIMULATED: usize = 4;

impl<T: Pod + Debug, R: Pod + Debug> Subject<T, R> {
    fn on_device(&self, queue: &Queue, operation: u32, pairs: &[(T, T)]) -> Result<Vec<R>> {
        let (a, b): (Vec<T>, Vec<T>) = pairs.iter().copied().unzip();
        let (a, b) = (Buffer::from_slice(queue, &a)?, Buffer::from_slice(queue, &b)?);
        let mut out = Buffer::zeroed(queue, pairs.len())?;
        (self.launch)(queue, operation, &a, &b, &mut out)?;
        queue.wait().and_then(|()| out.to_vec())
    }

    /// Runs each operation on each pair. The results must agree, and where the host panics the
    /// device must fault.
    pub fn compare(
        &self,
        queue: &Queue,
        operations: &[&str],
        pairs: &[(T, T)],
        agree: impl Fn(&str, R, R) -> bool,
    ) -> Outcome {
        let agree = |text: &str, _, host, device| agree(text, host, device);
        self.compare_by_operands(queue, operations, pairs, agree)
    }

    /// As [`Self::compare`], where what counts as agreement depends on the operands.
    pub fn compare_by_operands(
        &self,
        queue: &Queue,
        operations: &[&str],
        pairs: &[(T, T)],
        agree: impl Fn(&str, (T, T), R, R) -> bool,
    ) -> Outcome {
        let (most, most_operations, faults_tried) = match queue.device().has(Aspect::Emulated) {
            true => (PAIRS_SIMULATED, OPERATIONS_SIMULATED, 1),
            false => (usize::MAX, usize::MAX, FAULTS_TRIED),
        };
        // An odd step does not keep to a few columns of a table of pairs.
        let pairs = pairs.iter().step_by(pairs.len().div_ceil(most) | 1);
        let step = operations.len().div_ceil(most_operations);
        let mut complaints = Vec::new();
        for (operation, text) in (0..).zip(operations).step_by(step) {
            let (mut sound, mut expected, mut panics) = (Vec::new(), Vec::new(), BTreeMap::new());
            for &(a, b) in pairs.clone() {
                let mut out = R::zeroed();
                match on_host(|| (self.function)(operation, &a, &b, &mut out)) {
                    Ok(()) => {
                        sound.push((a, b));
                        expected.push(out);
                    }
                    Err(why) => panics.entry(cause(why)).or_insert_with(Vec::new).push((a, b)),
                }
            }
            let results = match self.on_device(queue, operation, &sound) {
                Ok(results) => results,
                Err(error) if error.code() == Errc::Kernel => {
                    complaints.push(format!("`{text}`: {error}"));
                    continue;
                }
                Err(error) => return Err(error.into()),
            };
            let mut all = sound.iter().zip(expected).zip(results);
            let wrong = all.find(|&((&pair, host), device)| !agree(text, pair, host, device));
            if let Some(((pair, host), device)) = wrong {
                complaints.push(format!("`{text}` of {pair:?}: {host:?}, not {device:?}"));
            }
            for (why, pairs) in panics {
                let mut tried = pairs.iter().step_by(pairs.len().div_ceil(faults_tried));
                complaints.extend(tried.find_map(|pair| {
                    match self.on_device(queue, operation, &[*pair]) {
                        Err(it) if it.code() == Errc::Kernel && it.to_string().contains(&why) => {
                            None
                        }
                        other => Some(format!("`{text}` of {pair:?}: \"{why}\", not {other:?}")),
                    }
                }));
            }
        }
        assert!(complaints.is_empty(), "{}", complaints.join("\n"));
        Ok(())
    }
}

/// The part of a panic's message that a device can give: it knows no operands.
fn cause(message: String) -> String {
    if message.contains("min > max") || message.contains("min <= max") {
        "min".into()
    } else if message.starts_with("range ") {
        "range".into()
    } else if message.starts_with("partition_at_index") {
        "partition_at_index".into()
    } else if message.starts_with("slice index starts at") {
        // A device has one message for every bad range, and it shares no word with this one.
        String::new()
    } else {
        message.split(':').next().unwrap().into()
    }
}

pub fn equal<R: PartialEq>(_: &str, host: R, device: R) -> bool {
    host == device
}

pub fn all_pairs<T: Copy>(values: &[T]) -> Vec<(T, T)> {
    values.iter().flat_map(|&a| values.iter().map(move |&b| (a, b))).collect()
}

/// A seeded generator, so that a failure repeats.
pub struct Random(u64);

impl Random {
    pub fn seeded(seed: u64) -> Self {
        Self(seed)
    }

    pub fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        // The low bits of such a sequence are poor.
        self.0 ^ (self.0 >> 32)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        (self.bits() % limit as u64) as usize
    }
}
