//! The methods of `Option`.

use std::ops::Deref;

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

        #[default(T)]
        pub fn unwrap_or_default(self) -> T
        where
            T: Default,
        {
            self.unwrap_or(result_default())
        }

        pub unsafe fn unwrap_unchecked(self) -> T {
            self.unwrap()
        }

        pub fn inspect<F: FnOnce(&T)>(self, look: F) -> Option<T> {
            self.as_ref().map(look);
            self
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

        pub fn ok_or_else<E, F: FnOnce() -> E>(self, mut error: F) -> Result<T, E> {
            if let Some(value) = self { Ok(value) } else { Err(error()) }
        }

        pub fn take(&mut self) -> Option<T> {
            replace(self, None)
        }

        pub fn take_if<P: FnOnce(&mut T) -> bool>(&mut self, test: P) -> Option<T> {
            if self.as_mut().is_some_and(test) { self.take() } else { None }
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

        pub fn get_or_insert_with<F: FnOnce() -> T>(&mut self, mut make: F) -> &mut T {
            if self.is_none() {
                *self = Some(make());
            }
            self.as_mut().unwrap()
        }

        #[default(T)]
        pub fn get_or_insert_default(&mut self) -> &mut T
        where
            T: Default,
        {
            self.get_or_insert(result_default())
        }

        pub fn iter(&self) -> std::option::Iter<'_, T> {
            into_iter(self)
        }

        pub fn iter_mut(&mut self) -> std::option::IterMut<'_, T> {
            into_iter(self)
        }

        pub fn as_deref(&self) -> Option<&T::Target>
        where
            T: Deref,
        {
            let pointer = self.as_ref()?;
            if !is_reference(*pointer) {
                refuse(
                    "a kernel's `as_deref` follows only a reference, and no other `Deref`: use `map`",
                );
            }
            Some(*pointer)
        }

        pub fn as_deref_mut(&mut self) -> Option<&mut T::Target>
        where
            T: Deref,
        {
            self.as_deref()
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

    impl<A, B> Option<(A, B)> {
        pub fn unzip(self) -> (Option<A>, Option<B>) {
            (self.map(|pair| pair.0), self.map(|pair| pair.1))
        }
    }

    impl<T, E> Option<Result<T, E>> {
        pub fn transpose(self) -> Result<Option<T>, E> {
            if let Some(result) = self { Ok(Some(result?)) } else { Ok(None) }
        }
    }
}
