mod list;
mod throttle;

pub(crate) use list::{PostponedCallbacks, Releases};
pub(crate) use throttle::Throttle;
