//! Checks the `n` of `#[unroll(n)]`, where it is not a literal.

#[diagnostic::on_unimplemented(
    message = "`#[unroll(n)]` takes an integer, and this is a `{Self}`",
    label = "the number of copies of the loop's body"
)]
pub trait UnrollCount: Copy {}

macro_rules! counts {
    ($($integer:ty)*) => { $(impl UnrollCount for $integer {})* };
}
counts!(u8 u16 u32 u64 usize i8 i16 i32 i64 isize);

/// Returns `count`, which must be an integer. A cast alone would also accept a float or a `bool`.
pub const fn unroll_integer<T: UnrollCount>(count: T) -> T {
    count
}

/// Whether a loop can ask for this number of copies. The macro holds a literal to the same limits.
pub const fn is_unroll_count(count: i128) -> bool {
    1 <= count && count <= 1 << 16
}
