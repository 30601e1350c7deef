//! Sets of integers that are evenly spaced, and arithmetic on them. Each operation gives a set that has the
//! result for every choice of operands from its own sets. It may have other numbers too.

use crate::ir::{BinaryOp, Comparison, Scalar};

/// The numbers from `low` to `high` in steps of `stride`, which is zero only if they are equal. If `low` is the
/// greater, the range is empty, which is true only of code that never runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    pub low: i128,
    pub high: i128,
    stride: u64,
}

/// No bound is further from zero than this, so that sums and differences of bounds fit an `i128`.
const LIMIT: i128 = 1 << 100;

fn gcd(a: u128, b: u128) -> u128 {
    if a <= 1 || b <= 1 {
        return if a == 0 || b == 0 { a | b } else { 1 };
    }
    let (twos, mut a, mut b) =
        ((a | b).trailing_zeros(), a >> a.trailing_zeros(), b >> b.trailing_zeros());
    while a != b && a != 1 {
        let difference = a.abs_diff(b);
        (a, b) = (a.min(b), difference >> difference.trailing_zeros());
    }
    a << twos
}

/// The greatest power of two that divides `number`, but at most `1 << most`.
fn power_of_two_in(number: u128, most: u32) -> u128 {
    1 << number.trailing_zeros().min(most)
}

impl Range {
    pub const EMPTY: Self = Self { low: 1, high: 0, stride: 0 };

    pub fn only(number: i128) -> Self {
        Self { low: number, high: number, stride: 0 }
    }

    pub fn between(low: i128, high: i128) -> Self {
        Self::on_grid(low, high, low, 1)
    }

    pub fn of_type(scalar: Scalar) -> Self {
        Self::between(scalar.min(), scalar.max())
    }

    /// The numbers from `low` to `high` that differ from `member` by a multiple of `stride`.
    fn on_grid(low: i128, high: i128, member: i128, stride: u128) -> Self {
        let stride = u64::try_from(stride).unwrap_or_else(|_| power_of_two_in(stride, 63) as u64);
        let (low, high) = match i128::from(stride) {
            0 => (low.max(member), high.min(member)),
            1 => (low, high),
            step if stride.is_power_of_two() => {
                (low + ((member - low) & (step - 1)), high - ((high - member) & (step - 1)))
            }
            step => {
                (low + (member - low).rem_euclid(step), high - (high - member).rem_euclid(step))
            }
        };
        if low > high {
            Self::EMPTY
        } else {
            Self { low, high, stride: if low == high { 0 } else { stride } }
        }
    }

    /// The numbers of a type that wrapping can make of `member` plus any multiple of `stride`.
    fn residues(member: i128, stride: u128, scalar: Scalar) -> Self {
        let member = scalar.integer_from_bits(member as u64 & scalar.mask());
        match power_of_two_in(stride, scalar.bits()) {
            whole if whole == 1 << scalar.bits() => Self::only(member),
            stride => Self::on_grid(scalar.min(), scalar.max(), member, stride),
        }
    }

    pub fn is_empty(self) -> bool {
        self.low > self.high
    }

    pub fn number(self) -> Option<i128> {
        (self.low == self.high).then_some(self.low)
    }

    pub fn is_within(self, low: i128, high: i128) -> bool {
        self.is_empty() || low <= self.low && self.high <= high
    }

    /// How many of the lowest bits are zero in every number.
    pub fn trailing_zeros(self) -> u32 {
        if self.is_empty() { 64 } else { (self.low as u64 | self.stride).trailing_zeros() }
    }

    #[cfg(test)]
    pub fn has(self, number: i128) -> bool {
        !self.clamped(number, number).is_empty()
    }

    fn clamped(self, low: i128, high: i128) -> Self {
        Self::on_grid(self.low.max(low), self.high.min(high), self.low, self.stride.into())
    }

    pub fn union(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return if self.is_empty() { other } else { self };
        }
        let stride =
            gcd(gcd(self.stride.into(), other.stride.into()), self.low.abs_diff(other.low));
        Self::on_grid(self.low.min(other.low), self.high.max(other.high), self.low, stride)
    }

    pub fn intersection(self, other: Self) -> Self {
        let (sparse, dense) =
            if self.stride >= other.stride { (self, other) } else { (other, self) };
        sparse.clamped(dense.low, dense.high)
    }

    /// What the numbers become in a type, whose arithmetic wraps.
    pub fn wrapped(self, scalar: Scalar) -> Self {
        let period = |number: i128| (number - scalar.min()) >> scalar.bits();
        match period(self.low) {
            _ if self.is_empty() => self,
            first if first == period(self.high) => self.sum(Self::only(-first << scalar.bits())),
            _ => Self::residues(self.low, self.stride.into(), scalar),
        }
    }

    /// The sums. Like [`Self::product`] it does not wrap, except that huge results are known only modulo 2^64.
    pub fn sum(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let (low, stride) = (self.low + other.low, gcd(self.stride.into(), other.stride.into()));
        let high = self.high + other.high;
        match -LIMIT <= low && high <= LIMIT {
            true => Self { low, high, stride: stride as u64 },
            false => Self::residues(low, stride, Scalar::U64),
        }
    }

    pub fn product(self, other: Self) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let corners =
            [self.low, self.high].map(|a| [other.low, other.high].map(|b| a.saturating_mul(b)));
        let corners = corners.as_flattened().iter().copied();
        let (low, high) =
            corners.fold((i128::MAX, i128::MIN), |all, it| (all.0.min(it), all.1.max(it)));
        // (a + i s)(b + j t) differs from a b by multiples of a t, b s and s t.
        let [a, b] = [self, other].map(|it| it.low.unsigned_abs());
        let [s, t] = [self, other].map(|it| u128::from(it.stride));
        let parts = [(a, t), (b, s), (s, t)];
        if -LIMIT <= low && high <= LIMIT {
            let stride = parts.into_iter().fold(0, |all, (x, y)| gcd(all, x * y));
            return Self::on_grid(low, high, low, stride);
        }
        let low_bits = parts.into_iter().fold(0, |all, (x, y)| all | x.wrapping_mul(y));
        Self::residues(self.low.wrapping_mul(other.low), low_bits, Scalar::U64)
    }

    /// The results of an operation on two integers of this type, for those operands that it is defined for.
    pub fn binary(self, op: BinaryOp, other: Self, scalar: Scalar) -> Self {
        if self.is_empty() || other.is_empty() {
            return Self::EMPTY;
        }
        let is_natural = self.low >= 0 && other.low >= 0;
        let powers = || {
            let amounts = other.clamped(0, 63);
            (!amounts.is_empty())
                .then(|| Self::on_grid(1 << amounts.low, 1 << amounts.high, 0, 1 << amounts.low))
        };
        let result = match op {
            BinaryOp::Add => Some(self.sum(other)),
            BinaryOp::Sub => Some(self.sum(other.product(Self::only(-1)))),
            BinaryOp::Mul => Some(self.product(other)),
            BinaryOp::Shl => powers().map(|it| self.product(it)),
            BinaryOp::Shr if self.low >= 0 => powers().map(|it| self.quotient(it)),
            BinaryOp::Div if is_natural && other.high > 0 => Some(self.quotient(other)),
            BinaryOp::Rem if is_natural && other.high > 0 => Some(self.remainder(other)),
            BinaryOp::And => self.masked(other).or_else(|| other.masked(self)),
            BinaryOp::Or | BinaryOp::Xor if is_natural => Some(self.merged(op, other)),
            _ => None,
        };
        result.map_or(Self::of_type(scalar), |it| it.wrapped(scalar))
    }

    fn quotient(self, divisor: Self) -> Self {
        let (low, high) = (self.low / divisor.high, self.high / divisor.low.max(1));
        let stride = i128::from(self.stride);
        let exact = divisor.number().filter(|it| stride % it == 0);
        Self::on_grid(low, high, low, exact.map_or(1, |it| (stride / it) as u128))
    }

    fn remainder(self, divisor: Self) -> Self {
        match divisor.number() {
            _ if self.high < divisor.low => self,
            Some(it) if self.low / it == self.high / it => {
                self.sum(Self::only(-(self.low / it * it)))
            }
            exact => {
                let stride = exact.map_or(1, |it| gcd(self.stride.into(), it as u128));
                Self::on_grid(0, self.high.min(divisor.high - 1), self.low, stride)
            }
        }
    }

    /// `self & mask`, if the mask is not negative.
    fn masked(self, mask: Self) -> Option<Self> {
        match (self.number(), mask.number()) {
            (Some(a), Some(b)) => Some(Self::only(a & b)),
            _ if mask.low < 0 => None,
            (_, Some(ones)) if self.low >= 0 && ones & (ones + 1) == 0 => {
                Some(self.remainder(Self::only(ones + 1)))
            }
            _ => {
                let high = if self.low >= 0 { self.high.min(mask.high) } else { mask.high };
                Some(Self::on_grid(
                    0,
                    high,
                    0,
                    1 << self.trailing_zeros().max(mask.trailing_zeros()),
                ))
            }
        }
    }

    /// `|` or `^` of numbers that are not negative.
    fn merged(self, op: BinaryOp, other: Self) -> Self {
        if let Some((a, b)) = self.number().zip(other.number()) {
            return Self::only(if op == BinaryOp::Or { a | b } else { a ^ b });
        }
        let ones = (self.high.max(other.high) as u128 + 1).next_power_of_two() as i128 - 1;
        let low = if op == BinaryOp::Or { self.low.max(other.low) } else { 0 };
        let stride = 1 << self.trailing_zeros().min(other.trailing_zeros());
        Self::on_grid(low, ones.min(self.high + other.high), 0, stride)
    }

    /// The upper halves of the products of `u64`s.
    pub fn high_product(self, other: Self) -> Self {
        let upper = |a: i128, b: i128| ((a as u128 * b as u128) >> 64) as i128;
        match self.is_empty() || other.is_empty() {
            true => Self::EMPTY,
            false => Self::between(upper(self.low, other.low), upper(self.high, other.high)),
        }
    }

    /// The numbers for which the comparison holds with some number of `other`.
    pub fn such_that(self, comparison: Comparison, other: Self) -> Self {
        match comparison {
            _ if other.is_empty() => Self::EMPTY,
            Comparison::Lt => self.clamped(-LIMIT, other.high - 1),
            Comparison::Le => self.clamped(-LIMIT, other.high),
            Comparison::Gt => self.clamped(other.low + 1, LIMIT),
            Comparison::Ge => self.clamped(other.low, LIMIT),
            Comparison::Eq => self.intersection(other),
            Comparison::Ne => match other.number() {
                Some(it) if it == self.low => self.clamped(it + 1, LIMIT),
                Some(it) if it == self.high => self.clamped(-LIMIT, it - 1),
                _ => self,
            },
        }
    }

    /// The results of a comparison, as 0 and 1.
    pub fn compared(self, comparison: Comparison, other: Self) -> Self {
        let can = |comparison| !self.such_that(comparison, other).is_empty();
        Self::between((!can(comparison.opposite())).into(), can(comparison).into())
    }

    /// The differences `self - other` of numbers of this type, given what they are modulo the type's range.
    pub fn difference(self, other: Self, residues: Self, scalar: Scalar) -> Self {
        let all = self.sum(other.product(Self::only(-1)));
        let both = all.union(residues);
        if both.high - both.low < 1 << scalar.bits() { all.intersection(residues) } else { all }
    }

    /// What a variable of this type may hold, if it starts as one of `self`, and is then only changed by adding
    /// one of `steps` while it is one of `before`.
    pub fn stepped(self, before: Self, steps: Self, scalar: Scalar) -> Self {
        let after = before.sum(steps);
        if self.is_empty() || after.is_empty() {
            return self;
        }
        let stride = gcd(gcd(self.stride.into(), steps.stride.into()), steps.low.unsigned_abs());
        if !after.is_within(scalar.min(), scalar.max()) || !steps.is_within(-1 << 64, 1 << 64) {
            return Self::residues(self.low, stride, scalar);
        }
        let low = if steps.low < 0 { self.low.min(after.low) } else { self.low };
        let high = if steps.high > 0 { self.high.max(after.high) } else { self.high };
        Self::on_grid(low, high, self.low, stride)
    }
}

#[cfg(test)]
mod tests;
