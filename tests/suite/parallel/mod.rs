//! What work-items do together, and how that ends when one of them faults.

pub mod atomics;
pub mod barriers;
pub mod collectives;
pub mod corners;
pub mod cpu_drivers;
pub mod digits;
pub mod divergence;
pub mod exchanges;
pub mod faults;
pub mod groups;
pub mod local_limit;
pub mod native_paths;
pub mod owned;
pub mod placements;
pub mod printing;
pub mod reducers;
pub mod refusals;
pub mod shapes;
pub mod tools;
pub mod views;

use sycl::prelude::*;

/// Work-group sizes on both sides of the usual sub-group sizes, most of them odd.
fn group_sizes(queue: &Queue) -> &'static [usize] {
    if queue.device().has(Aspect::Emulated) { &[1, 7] } else { &[1, 7, 64, 101] }
}

/// The position of the line in the calling file that ends with this mark, as an error gives it.
macro_rules! marked {
    ($mark:expr) => {
        place_of!(&format!("// {}\n", $mark)) + ":"
    };
}
use marked;
