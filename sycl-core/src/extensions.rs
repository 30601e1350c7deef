//! Lets an object of a low layer own state whose type belongs to a higher one.

use std::any::Any;
use std::sync::OnceLock;

/// At most one value of each type, such as a context's memory pool. Values are only ever added, so
/// finding one takes no lock, and they are dropped with the owner.
#[derive(Default)]
pub(crate) struct Extensions(OnceLock<(Box<dyn Any + Send + Sync>, Box<Extensions>)>);

impl Extensions {
    /// The value of type `T`, which the first call creates.
    pub fn get<T: Any + Default + Send + Sync>(&self) -> &T {
        let (value, others) = self.0.get_or_init(|| (Box::<T>::default(), Box::default()));
        value.downcast_ref().unwrap_or_else(|| others.get())
    }
}
