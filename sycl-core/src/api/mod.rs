mod argument;
mod buffer;
mod bundle;
mod context;
mod copies;
mod future;
mod graph;
mod kernel_info;
mod launch;
mod objects;
mod queue;
mod queue_builder;
mod task;

pub use argument::{
    Argument, Borrowed, Bound, BoundKernel, LocalLen, NoArgument, Overwrite, local, overwrite,
};
pub use buffer::{Buffer, ReadGuard, Slice, SliceMut, SliceRef, View, ViewMut, WriteGuard};
pub use bundle::{KernelArguments, KernelBundle, KernelMemory, KernelSource};
pub use future::EventFuture;
pub use graph::Graph;
pub use kernel_info::KernelDeviceInfo;
pub use launch::LaunchRange;
pub use objects::{ObjectBuffer, ObjectVec};
pub use queue_builder::QueueBuilder;
pub use task::{Buffers, Download, DownloadFuture};
