mod failures;
mod graph;
mod pages;
mod print_log;

pub(crate) use failures::{ErrorHandler, Failures};
pub(crate) use graph::{CapturedFaults, GraphFaultSlots, ReplayFaults};
use pages::describe;
pub(crate) use pages::{FaultPagePool, FaultSlot, QueueFaults};
use print_log::PrintLog;
