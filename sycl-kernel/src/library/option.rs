//! The methods of `Option` and `Result`.

#[sycl_macros::library]
mod option {
    impl<T> Option<T> {
        pub fn is_some(&self) -> bool {
            matches!(self, Some(_))
        }

        pub fn is_none(&self) -> bool {
            matches!(self, None)
        }

        pub fn is_some_and(self, test: impl FnOnce(T) -> bool) -> bool {
            self.map_or(false, test)
        }

        pub fn is_none_or(self, test: impl FnOnce(T) -> bool) -> bool {
            self.map_or(true, test)
        }

        pub fn as_ref(&self) -> Option<&T> {
            if let Some(value) = self { Some(value) } else { None }
        }

        pub fn as_mut(&mut self) -> Option<&mut T> {
            self.as_ref()
        }

        pub fn unwrap(self) -> T {
            self.expect("called `Option::unwrap()` on a `None` value")
        }

        pub fn expect(self, message: &str) -> T {
            self.unwrap_or_else(|| fail(message))
        }

        pub fn unwrap_or(self, default: T) -> T {
            if let Some(value) = self { value } else { default }
        }

        pub fn unwrap_or_else<F: FnOnce() -> T>(self, default: F) -> T {
            if let Some(value) = self { value } else { default() }
        }

        pub fn unwrap_or_default(self) -> T
        where
            T: crate::Number,
        {
            self.unwrap_or(result_zero())
        }

        pub fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Option<U> {
            Some(change(self?))
        }

        pub fn map_or<U, F: FnOnce(T) -> U>(self, default: U, change: F) -> U {
            if let Some(value) = self { change(value) } else { default }
        }

        pub fn map_or_else<U, D: FnOnce() -> U, F: FnOnce(T) -> U>(
            self,
            default: D,
            change: F,
        ) -> U {
            if let Some(value) = self { change(value) } else { default() }
        }

        pub fn and<U>(self, other: Option<U>) -> Option<U> {
            self?;
            other
        }

        pub fn and_then<U, F: FnOnce(T) -> Option<U>>(self, next: F) -> Option<U> {
            next(self?)
        }

        pub fn or(self, other: Option<T>) -> Option<T> {
            if self.is_some() { self } else { other }
        }

        pub fn or_else<F: FnOnce() -> Option<T>>(self, other: F) -> Option<T> {
            if self.is_some() { self } else { other() }
        }

        pub fn xor(self, other: Option<T>) -> Option<T> {
            if self.is_some() == other.is_some() { None } else { self.or(other) }
        }

        pub fn filter<P: FnOnce(&T) -> bool>(self, test: P) -> Option<T> {
            let value = self?;
            test(&value).then_some(value)
        }

        pub fn zip<U>(self, other: Option<U>) -> Option<(T, U)> {
            Some((self?, other?))
        }

        pub fn ok_or<E>(self, error: E) -> Result<T, E> {
            if let Some(value) = self { Ok(value) } else { Err(error) }
        }

        pub fn take(&mut self) -> Option<T> {
            replace(self, None)
        }

        pub fn replace(&mut self, value: T) -> Option<T> {
            replace(self, Some(value))
        }

        pub fn insert(&mut self, value: T) -> &mut T {
            *self = Some(value);
            self.as_mut().unwrap()
        }

        pub fn get_or_insert(&mut self, value: T) -> &mut T {
            *self = self.or(Some(value));
            self.as_mut().unwrap()
        }

        pub fn iter(&self) -> std::option::Iter<'_, T> {
            into_iter(self)
        }
    }

    impl<'a, T> Option<&'a T> {
        pub fn copied(self) -> Option<T> {
            Some(*self?)
        }

        pub fn cloned(self) -> Option<T> {
            Some(clone_of(self?))
        }
    }

    impl<'a, T> Option<&'a mut T> {
        pub fn copied(self) -> Option<T> {
            Some(*self?)
        }

        pub fn cloned(self) -> Option<T> {
            Some(clone_of(self?))
        }
    }

    impl<T> Option<Option<T>> {
        pub fn flatten(self) -> Option<T> {
            self?
        }
    }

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
            self.err().expect("called `Result::unwrap_err()` on an `Ok` value")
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
            match self {
                Ok(value) => value,
                Err(error) => default(error),
            }
        }

        pub fn map<U, F: FnOnce(T) -> U>(self, change: F) -> Result<U, E> {
            match self {
                Ok(value) => Ok(change(value)),
                Err(error) => Err(error),
            }
        }
    }
}
