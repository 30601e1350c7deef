//! The mathematical functions of SYCL that Rust's numbers lack.

#[sycl_macros::library]
mod math {
    fn dot_acc(a: _, b: _, accumulator: _) {
        if feature::dot_bytes() {
            dot_bytes(packed(a), packed(b), accumulator, is_signed(a[0]), is_signed(b[0]))
        } else {
            let product = |index| a[index] as i32 * b[index] as i32;
            accumulator + product(0) + product(1) + product(2) + product(3)
        }
    }

    /// Four bytes as a `u32`, with the first in the lowest bits.
    fn packed(bytes: _) {
        let byte = |index| unsigned(bytes[index]) as u32;
        byte(0) | byte(1) << 8 | byte(2) << 16 | byte(3) << 24
    }
}
