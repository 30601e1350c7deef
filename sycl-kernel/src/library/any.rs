//! The standard traits that any type may have, and the free functions.

use std::cmp::Ordering;

#[sycl_macros::library]
mod any {
    #[kind(Any)]
    impl<T: Clone> T {
        pub fn clone(&self) -> T {
            clone_of(self)
        }
    }

    #[kind(Any)]
    impl<T: Ord + ?Sized> T {
        pub fn cmp(&self, other: &T) -> Ordering {
            ordering(total_order(self, other))
        }
    }

    #[kind(Any)]
    impl<T: Ord> T {
        pub fn min(self, other: T) -> T {
            min(self, other)
        }

        pub fn max(self, other: T) -> T {
            max(self, other)
        }

        pub fn clamp(self, low: T, high: T) -> T {
            expect_visible_ord(self);
            assert!(low <= high, "`clamp` needs min <= max");
            if is_a(self, "Scalar") {
                choose(self < low, low, choose(self > high, high, self))
            } else if self < low {
                low
            } else {
                choose(self > high, high, self)
            }
        }
    }

    #[kind(Any)]
    impl<T: PartialOrd + ?Sized> T {
        pub fn partial_cmp(&self, other: &T) -> Option<Ordering> {
            partial_ordering(partial_order(self, other))
        }
    }

    #[kind(Any)]
    impl<T: IntoIterator> T {
        pub fn into_iter(self) -> T::IntoIter {
            into_iter(self)
        }
    }

    /// The operator traits' methods, for a call by name such as `Add::add(a, b)`. Their siblings are in
    /// `typed.rs`.
    impl Any {
        fn add(self, other: _) {
            if is_primitive(self) { user_add(self, other) } else { self + other }
        }

        fn sub(self, other: _) {
            if is_primitive(self) { user_sub(self, other) } else { self - other }
        }

        fn mul(self, other: _) {
            if is_primitive(self) { user_mul(self, other) } else { self * other }
        }

        fn div(self, other: _) {
            self / other
        }

        fn rem(self, other: _) {
            self % other
        }

        fn neg(self) {
            if is_primitive(self) { user_neg(self) } else { -self }
        }

        fn bitand(self, other: _) {
            self & other
        }

        fn bitor(self, other: _) {
            self | other
        }

        fn bitxor(self, other: _) {
            self ^ other
        }

        fn not(self) {
            !self
        }

        fn try_into(self) {
            try_from(self)
        }
    }

    impl Ordering {
        pub fn is_eq(self) -> bool {
            self as i8 == 0
        }

        pub fn is_ne(self) -> bool {
            self as i8 != 0
        }

        pub fn is_lt(self) -> bool {
            (self as i8) < 0
        }

        pub fn is_le(self) -> bool {
            self as i8 <= 0
        }

        pub fn is_gt(self) -> bool {
            self as i8 > 0
        }

        pub fn is_ge(self) -> bool {
            self as i8 >= 0
        }

        pub fn reverse(self) -> Ordering {
            ordering(-(self as i8))
        }

        pub fn then(self, other: Ordering) -> Ordering {
            if self.is_eq() { other } else { self }
        }

        pub fn then_with<F: FnOnce() -> Ordering>(self, other: F) -> Ordering {
            if self.is_eq() { other() } else { self }
        }
    }

    fn is_primitive(value: _) {
        is_a(value, "Scalar") || is_a(value, "Wide")
    }

    /// `if condition { a } else { b }`, without a branch if the values are scalars.
    fn choose(condition: _, a: _, b: _) {
        if is_a(a, "Scalar") && !is_reference(a) {
            select(condition, a, b)
        } else if condition {
            a
        } else {
            b
        }
    }

    fn min(a: _, b: _) {
        expect_visible_ord(a);
        choose(b < a, b, a)
    }

    fn max(a: _, b: _) {
        expect_visible_ord(a);
        choose(b < a, a, b)
    }

    fn min_by(a: _, b: _, mut order: _) {
        choose(order(&a, &b).is_gt(), b, a)
    }

    fn max_by(a: _, b: _, mut order: _) {
        choose(order(&a, &b).is_gt(), a, b)
    }

    fn min_by_key(a: _, b: _, mut key: _) {
        choose(key(&b) < key(&a), b, a)
    }

    fn max_by_key(a: _, b: _, mut key: _) {
        choose(key(&b) < key(&a), a, b)
    }

    /// The `Ordering` for an `order` of -1, 0 or 1.
    fn ordering(order: _) {
        if order < 0 {
            Less
        } else if order == 0 {
            Equal
        } else {
            Greater
        }
    }

    fn partial_ordering(order: _) {
        if order == 2 { None } else { Some(ordering(order)) }
    }

    /// Turns the result of a user's `eq`, `partial_cmp` or `cmp` into the `i8` by which the elaborator
    /// represents an order: -1, 0, 1, or 2 for values that are unequal and have no order.
    fn order_from(answer: _) {
        if is_a(answer, "Scalar") {
            select(answer, 0_i8, 2_i8)
        } else if is_a(answer, "Option") {
            answer.map_or(2_i8, |ordering| ordering as i8)
        } else {
            answer as i8
        }
    }

    /// Converts a number to the type of `to`, rounding to the nearest. Either may be a 16-bit float.
    fn convert(value: _, to: _) {
        let value = if is_half(value) { widen(value) } else { value };
        if is_half(to) { narrow(value as f32, to) } else { like(value, to) }
    }

    fn try_from(value: _) {
        if !(if is_a(value, "Slice") { is_result_an_array() } else { is_result_a_number() }) {
            refuse(
                "a kernel's `try_from` and `try_into` make only numbers and arrays, and cannot \
                 call another impl of `TryFrom`: write a `#[device]` function in its place",
            );
        }
        if is_a(value, "Slice") {
            let fits = length(value) == length(result_array(|_| ()));
            if is_result_a_reference() {
                return fits.then_some(value).ok_or(TryFromError {});
            }
            return fits
                .then(|| result_array(|index| *element(value, index)))
                .ok_or(TryFromError {});
        }
        let converted = like(value, result_zero());
        let fits = (like(converted, value) == value) & ((converted < 0) == (value < 0));
        fits.then_some(converted).ok_or(TryFromError {})
    }

    fn swap(a: _, b: _) {
        (*a, *b) = (*b, *a);
    }

    fn replace(place: _, value: _) {
        let old = *place;
        *place = value;
        old
    }

    fn take(place: _) {
        replace(place, result_default())
    }

    fn drop(_: _) {}

    fn identity(value: _) {
        value
    }
}
