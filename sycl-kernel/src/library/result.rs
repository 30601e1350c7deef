//! The methods of `Result` and `ControlFlow`.

use std::ops::ControlFlow;

#[sycl_macros::library]
mod result {
    impl<T, E> Result<T, E> {
        pub fn is_ok(&self) -> bool {
            matches!(self, Ok(_))
        }

        pub fn is_err(&self) -> bool {
            matches!(self, Err(_))
        }

        pub fn is_ok_and(self, test: impl FnOnce(T) -> bool) -> bool {
            self.ok().is_some_and(test)
        }

        pub fn is_err_and(self, test: impl FnOnce(E) -> bool) -> bool {
            self.err().is_some_and(test)
        }

        pub fn unwrap_err(self) -> E {
            self.expect_err("called `Result::unwrap_err()` on an `Ok` value")
        }

        pub fn expect_err(self, message: &str) -> E {
            self.err().expect(message)
        }

        pub fn ok(self) -> Option<T> {
            if let Ok(value) = self { Some(value) } else { None }
        }

        pub fn err(self) -> Option<E> {
            if let Err(error) = self { Some(error) } else { None }
        }

        pub fn unwrap(self) -> T {
            self.expect("called `Result::unwrap()` on an `Err` value")
        }

        pub fn expect(self, message: &str) -> T {
            self.ok().expect(message)
        }

        pub fn unwrap_or(self, default: T) -> T {
            self.ok().unwrap_or(default)
        }

        pub fn unwrap_or_else<F: FnOnce(E) -> T>(self, default: F) -> T {
            self.map_or_else(default, |value| value)
        }

        #[default(T)]
        pub fn unwrap_or_default(self) -> T
        where
            T: Default,
        {
            self.unwrap_or(result_default())
        }

        pub fn as_ref(&self) -> Result<&T, &E> {
            match self {
                Ok(value) => Ok(value),
                Err(error) => Err(error),
            }
        }

        pub fn as_mut(&mut self) -> Result<&mut T, &mut E> {
            self.as_ref()
        }

        pub fn map<U, F: FnOnce(T) -> U>(self, mut change: F) -> Result<U, E> {
            Ok(change(self?))
        }

        pub fn map_err<F, O: FnOnce(E) -> F>(self, mut change: O) -> Result<T, F> {
            self.or_else(|error| Err(change(error)))
        }

        pub fn map_or<U, F: FnOnce(T) -> U>(self, default: U, change: F) -> U {
            self.ok().map_or(default, change)
        }

        pub fn map_or_else<U, D: FnOnce(E) -> U, F: FnOnce(T) -> U>(
            self,
            mut default: D,
            mut change: F,
        ) -> U {
            match self {
                Ok(value) => change(value),
                Err(error) => default(error),
            }
        }

        pub fn inspect<F: FnOnce(&T)>(self, look: F) -> Result<T, E> {
            self.ok().inspect(look);
            self
        }

        pub fn inspect_err<F: FnOnce(&E)>(self, look: F) -> Result<T, E> {
            self.err().inspect(look);
            self
        }

        pub fn and<U>(self, other: Result<U, E>) -> Result<U, E> {
            self?;
            other
        }

        pub fn and_then<U, F: FnOnce(T) -> Result<U, E>>(self, mut next: F) -> Result<U, E> {
            next(self?)
        }

        pub fn or<F>(self, other: Result<T, F>) -> Result<T, F> {
            self.or_else(|_| other)
        }

        pub fn or_else<F, O: FnOnce(E) -> Result<T, F>>(self, other: O) -> Result<T, F> {
            self.map_or_else(other, |value| Ok(value))
        }

        pub fn iter(&self) -> std::result::Iter<'_, T> {
            into_iter(self)
        }

        pub fn iter_mut(&mut self) -> std::result::IterMut<'_, T> {
            into_iter(self)
        }
    }

    impl<'a, T, E> Result<&'a T, E> {
        pub fn copied(self) -> Result<T, E> {
            Ok(*self?)
        }

        pub fn cloned(self) -> Result<T, E> {
            Ok(clone_of(self?))
        }
    }

    impl<T, E> Result<Option<T>, E> {
        pub fn transpose(self) -> Option<Result<T, E>> {
            self.map_or_else(|error| Some(Err(error)), |option| Some(Ok(option?)))
        }
    }

    impl<T, E> Result<Result<T, E>, E> {
        pub fn flatten(self) -> Result<T, E> {
            self?
        }
    }

    impl<B, C> ControlFlow<B, C> {
        pub fn is_break(&self) -> bool {
            matches!(self, Break(_))
        }

        pub fn is_continue(&self) -> bool {
            matches!(self, Continue(_))
        }

        pub fn break_value(self) -> Option<B> {
            if let Break(value) = self { Some(value) } else { None }
        }

        pub fn continue_value(self) -> Option<C> {
            if let Continue(value) = self { Some(value) } else { None }
        }
    }

    /// The value of the result type for which `?` gives `output`.
    fn from_output(output: _) {
        if is_result_a("Option") {
            Some(output)
        } else if is_result_a("Result") {
            Ok(output)
        } else {
            Continue(output)
        }
    }

    /// What `?` gives for `value`, or `None` if it returns.
    fn output_of(value: _) {
        if is_a(value, "Option") {
            value
        } else if is_a(value, "Result") {
            value.ok()
        } else {
            value.continue_value()
        }
    }
}
