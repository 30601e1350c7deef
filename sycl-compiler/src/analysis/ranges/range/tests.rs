//! Each operation on random ranges has its result for random numbers from those ranges.

use super::Range;
use crate::ir::BinaryOp::{Add, And, Div, Mul, Or, Rem, Shl, Shr, Sub, Xor};
use crate::ir::Comparison::{Eq, Ge, Gt, Le, Lt, Ne};
use crate::ir::{Kernel, Op, Scalar};

const TYPES: [Scalar; 6] =
    [Scalar::U8, Scalar::I8, Scalar::U32, Scalar::I32, Scalar::U64, Scalar::I64];
const CASES: usize = 20_000;

struct Random(u64);

impl Random {
    fn next(&mut self) -> u64 {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 ^ self.0 >> 29).rotate_left(23)
    }

    fn pick<T: Copy>(&mut self, all: &[T]) -> T {
        all[self.next() as usize % all.len()]
    }

    /// A number of the type, which is often near zero, a power of two or an end of the type.
    fn number(&mut self, scalar: Scalar) -> i128 {
        let (power, any) = (1 << (self.next() % 64), self.next() >> (self.next() % 64));
        let near = self.pick(&[0, 0, power, any, scalar.max() as u64]);
        let bits = near.wrapping_add(self.pick(&[0, 0, 0, 1, 2, 3, 7, !0, !1]));
        scalar.integer_from_bits(bits & scalar.mask())
    }

    /// A range within the type, and one of its numbers.
    fn range(&mut self, scalar: Scalar) -> (Range, i128) {
        let (a, b, stride) = (self.number(scalar), self.number(scalar), self.number(Scalar::U64));
        let stride = self.pick(&[0, 1, 1, 2, 4, 6, 16, 24, stride as u128]);
        let range = Range::on_grid(a.min(b), a.max(b), a, stride);
        let steps = (range.high - range.low).checked_div(range.stride.into()).unwrap_or(0);
        let any = i128::from(self.next()) % (steps + 1);
        (range, range.low + self.pick(&[0, steps, any]) * i128::from(range.stride))
    }
}

fn each_case(mut test: impl FnMut(Scalar, [(Range, i128); 2], &mut Random)) {
    let mut random = Random(1);
    for _ in 0..CASES {
        let scalar = random.pick(&TYPES);
        test(scalar, [random.range(scalar), random.range(scalar)], &mut random);
    }
}

/// The result of an operation on two numbers, as the IR folds it.
fn folded(
    scalar: Scalar,
    [a, b]: [i128; 2],
    result: Scalar,
    op: impl Fn(crate::ir::Value, crate::ir::Value) -> Op,
) -> i128 {
    let mut kernel = Kernel::default();
    let [a, b] = [a, b].map(|it| kernel.constant(scalar, it as u64));
    result.integer_from_bits(kernel.folded_bits(result, &op(a, b)).unwrap())
}

#[test]
fn arithmetic_has_every_result() {
    each_case(|scalar, [(first, a), (second, b)], _| {
        for op in [Add, Sub, Mul, Div, Rem, And, Or, Xor, Shl, Shr] {
            let is_defined = match op {
                Div | Rem => b != 0 && (a, b) != (scalar.min(), -1),
                Shl | Shr => (0..scalar.bits().into()).contains(&b),
                _ => true,
            };
            if is_defined {
                let result =
                    folded(scalar, [a, b], scalar, |left, right| Op::Binary { op, left, right });
                let range = first.binary(op, second, scalar);
                assert!(
                    range.has(result),
                    "{a} {op:?} {b} in {scalar}: {first:?} {second:?} {range:?}"
                );
            }
        }
    });
}

#[test]
fn long_sums_and_products_are_right_once_they_wrap() {
    each_case(|scalar, [(first, a), (second, b)], random| {
        let ((third, c), to) = (random.range(Scalar::I64), random.pick(&TYPES));
        let range = first.product(second).sum(first).product(third).wrapped(to);
        let result = a.wrapping_mul(b).wrapping_add(a).wrapping_mul(c);
        assert!(range.has(to.integer_from_bits(result as u64 & to.mask())), "{a} {b} {c} {to}");
        if scalar == Scalar::U64 {
            assert!(first.high_product(second).has(((a as u128 * b as u128) >> 64) as i128));
        }
    });
}

#[test]
fn comparisons_keep_every_number_that_passes() {
    each_case(|scalar, [(first, a), (second, b)], _| {
        for comparison in [Eq, Ne, Lt, Le, Gt, Ge] {
            let holds = folded(scalar, [a, b], Scalar::Bool, |left, right| Op::Compare {
                comparison,
                left,
                right,
            });
            assert!(first.compared(comparison, second).has(holds), "{a} {comparison:?} {b}");
            assert!(
                holds == 0 || first.such_that(comparison, second).has(a),
                "{a} {comparison:?} {b}"
            );
        }
        assert!(first.union(second).has(a) && first.union(second).has(b));
        assert!(first.intersection(second.union(Range::only(a))).has(a));
        assert_eq!(a as u64 & !(u64::MAX.checked_shl(first.trailing_zeros()).unwrap_or(0)), 0);
    });
}

#[test]
fn a_difference_is_not_mistaken_for_one_that_wraps_to_it() {
    each_case(|scalar, [(first, a), (second, b)], random| {
        let residue = a - b + (random.pick(&[-1, 0, 1]) << scalar.bits());
        let residues =
            Range::between(residue - random.pick(&[0, 1, 300]), residue + random.pick(&[0, 5]));
        assert!(first.difference(second, residues, scalar).has(a - b), "{a} {b} {residue}");
    });
}

#[test]
fn a_counter_stays_in_its_range() {
    each_case(|scalar, [(first, mut counter), (before, _)], random| {
        let (steps, step) = random.range(scalar.signed());
        let range = first.stepped(before, steps, scalar);
        for _ in 0..20 {
            assert!(range.has(counter), "{counter} by {step}: {first:?} {before:?} {range:?}");
            if before.has(counter) {
                let step = random.pick(&[step, steps.low, steps.high]);
                counter = scalar.integer_from_bits((counter + step) as u64 & scalar.mask());
            }
        }
    });
}

#[test]
fn ranges_are_exact_for_the_indices_of_a_tile() {
    let start = Range::only(0).stepped(Range::between(0, 95), Range::only(24), Scalar::U64);
    let column = start.such_that(Lt, Range::only(96)).sum(Range::between(0, 23));
    assert_eq!(column, Range::between(0, 95));
    assert_eq!(
        column.binary(Div, Range::only(4), Scalar::U64).product(Range::only(4)).trailing_zeros(),
        2
    );
}
