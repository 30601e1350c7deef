//! The attributes that the application sets on a Rust kernel's function.
//!
//! A kernel has a function for each of its forms, and the application is given only the general one. The
//! driver does not tell when an attribute changes. So once that function has been exported, each launch of
//! another form first copies its attributes.

use std::collections::HashMap;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use sycl_core::hal::{Handle, lock};

use super::StreamApi;
use crate::status::Status;

/// For each Rust kernel of one context, by its symbol: the function that has been exported, or zero.
#[derive(Default)]
pub(super) struct ExportedFunctions(Mutex<HashMap<String, Arc<AtomicUsize>>>);

impl ExportedFunctions {
    /// The settings of a new form of the kernel with this symbol.
    pub fn settings_for(&self, symbol: String) -> Settings {
        Settings {
            exported: lock(&self.0).entry(symbol).or_default().clone(),
            ..Settings::default()
        }
    }
}

/// How one function follows the exported form of its kernel.
#[derive(Default)]
pub(super) struct Settings {
    exported: Arc<AtomicUsize>,
    /// The function's value of each of [`StreamApi::TUNING_ATTRIBUTES`] that the driver knows. It is empty
    /// until the first copy.
    current: Mutex<Vec<(u32, i32)>>,
}

impl Settings {
    pub fn export(&self, function: Handle) {
        self.exported.store(function, Ordering::Release);
    }

    /// The kernel's function that the application has, if any.
    #[inline]
    pub fn exported(&self) -> Option<Handle> {
        Some(self.exported.load(Ordering::Acquire)).filter(|&function| function != 0)
    }

    /// Gives `function` the attributes that `exported` has now.
    ///
    /// # Safety
    /// Both functions are alive, and their context is current. `function` is the same at each call.
    pub unsafe fn copy<A: StreamApi>(&self, api: &A, exported: Handle, function: Handle) -> Status {
        let mut current = lock(&self.current);
        // SAFETY: the caller's promise.
        unsafe {
            if current.is_empty() {
                let read = |&name: &u32| Some((name, api.tuning_attribute(function, name).ok()?));
                current.extend(A::TUNING_ATTRIBUTES.iter().filter_map(read));
            }
            for (name, value) in &mut *current {
                let wanted = api.tuning_attribute(exported, *name)?;
                if wanted != *value {
                    api.set_tuning_attribute(function, *name, wanted)?;
                    *value = wanted;
                }
            }
        }
        Ok(())
    }
}
