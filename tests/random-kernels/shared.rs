// The items that every generated kernel may use. They are compiled once, whatever the number of seeds.

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
struct Point<T> {
    x: T,
    y: T,
}

#[device]
impl<T> Point<T> {
    fn swapped(self) -> Self {
        Self { x: self.y, y: self.x }
    }
}

#[device]
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Shape<T> {
    Empty,
    One(T),
    Two { a: T, b: T },
}

#[device]
impl<T> Shape<T> {
    fn first(self) -> Option<T> {
        let (Self::One(a) | Self::Two { a, .. }) = self else { return None };
        Some(a)
    }
}

#[device]
fn mix(hash: &mut u64, value: u64) {
    *hash = (hash.rotate_left(23) ^ value).wrapping_mul(0x9E37_79B9_7F4A_7C15);
}

#[device]
fn bits(float: f64) -> u64 {
    if float.is_nan() { 1 } else { float.to_bits() }
}

static TABLE: [u64; 5] = [3, 1, 4, 15, 92];

/// Puts a value in a named field.
#[device]
struct Holder<T> {
    held: T,
    beside: u64,
}

/// A value that is not `Copy`, so that a closure which uses it up must own it.
#[device]
struct Token(u64);

#[device]
impl Token {
    fn spend(self) -> u64 {
        self.0
    }
}

/// Its method borrows the receiver mutably, with no `&mut` where it is called.
#[device]
trait Advance {
    fn advance(&mut self) -> u64;
}

#[device]
impl Advance for u64 {
    fn advance(&mut self) -> u64 {
        mix(self, 1);
        *self
    }
}

#[device]
impl Advance for &[u64] {
    fn advance(&mut self) -> u64 {
        let [first, rest @ ..] = *self else { return 0 };
        *self = rest;
        *first
    }
}

#[device]
fn call_once(function: impl FnOnce(u64) -> u64, argument: u64) -> u64 {
    function(argument)
}

/// Records a call of a closure in its trace, and gives a small number that depends on all its calls.
#[device]
fn note(trace: &mut u64, value: u64) -> u64 {
    mix(trace, value ^ 1);
    *trace >> 60
}

/// Defines the names that kernels shadow, with values that tell this definition from the others.
macro_rules! shadowed_names {
    ($number:literal) => {
        pub const LIMIT: u64 = $number + 1;
        pub static BASE: u64 = $number + 2;

        #[device]
        pub fn step(value: u64) -> u64 {
            value ^ ($number + 3)
        }

        #[device]
        pub fn turn(value: u64) -> u64 {
            value ^ ($number + 4)
        }
    };
}

shadowed_names!(1000);

mod first {
    use sycl::device;

    shadowed_names!(2000);
}

mod second {
    use sycl::device;

    shadowed_names!(3000);
}

/// One call of a group algorithm, or with `SUB` of the sub-group's, which a kernel may reach from many places.
#[device]
fn total<const SUB: bool, Op: sycl::Operation<u32>>(item: NdItem<1>, value: u32, op: Op) -> u32 {
    if SUB { item.sub_group().reduce(value, op) } else { item.group().reduce(value, op) }
}

/// Another such call, which has no result. All instances are the same call, whatever their `N`.
#[device]
fn wait<const SUB: bool, const N: u32>(item: NdItem<1>) {
    if SUB {
        item.sub_group().any(N == 0);
    } else {
        item.barrier();
    }
}
