//! The operators of `Wrapping` and `Saturating`. The second operand of an assignment such as `+=` may be a bare
//! integer.

#[sycl_macros::library]
mod wrapping {
    impl Wrapping {
        fn add(self, other: _) {
            Wrapping(self.0.wrapping_add(unwrapped(other)))
        }

        fn sub(self, other: _) {
            Wrapping(self.0.wrapping_sub(unwrapped(other)))
        }

        fn mul(self, other: _) {
            Wrapping(self.0.wrapping_mul(unwrapped(other)))
        }

        fn div(self, other: _) {
            Wrapping(self.0.wrapping_div(unwrapped(other)))
        }

        fn rem(self, other: _) {
            Wrapping(self.0.wrapping_rem(unwrapped(other)))
        }

        fn neg(self) {
            Wrapping(-self.0)
        }

        fn shl(self, other: _) {
            Wrapping(self.0 << other)
        }

        fn shr(self, other: _) {
            Wrapping(self.0 >> other)
        }

        fn bitand(self, other: _) {
            Wrapping(self.0 & unwrapped(other))
        }

        fn bitor(self, other: _) {
            Wrapping(self.0 | unwrapped(other))
        }

        fn bitxor(self, other: _) {
            Wrapping(self.0 ^ unwrapped(other))
        }

        fn not(self) {
            Wrapping(!self.0)
        }
    }

    impl Saturating {
        fn add(self, other: _) {
            Saturating(self.0.saturating_add(unwrapped(other)))
        }

        fn sub(self, other: _) {
            Saturating(self.0.saturating_sub(unwrapped(other)))
        }

        fn mul(self, other: _) {
            Saturating(self.0.saturating_mul(unwrapped(other)))
        }

        fn div(self, other: _) {
            Saturating(self.0.saturating_div(unwrapped(other)))
        }

        fn rem(self, other: _) {
            Saturating(self.0 % unwrapped(other))
        }

        fn neg(self) {
            Saturating(self.0.saturating_neg())
        }

        fn bitand(self, other: _) {
            Saturating(self.0 & unwrapped(other))
        }

        fn bitor(self, other: _) {
            Saturating(self.0 | unwrapped(other))
        }

        fn bitxor(self, other: _) {
            Saturating(self.0 ^ unwrapped(other))
        }

        fn not(self) {
            Saturating(!self.0)
        }
    }

    fn unwrapped(operand: _) {
        if is_a(operand, "Wrapping") || is_a(operand, "Saturating") {
            operand.0
        } else {
            dereferenced(operand)
        }
    }
}
