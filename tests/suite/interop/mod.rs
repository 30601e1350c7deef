//! Native handles in and out, on real drivers.

pub mod cuda_only;
pub mod foreign;
pub mod functions;
pub mod graphs;
pub mod level_zero_only;
pub mod opencl_only;
pub mod order;
pub mod pointers;
pub mod raw_cuda;
pub mod raw_hip;
pub mod raw_level_zero;
pub mod raw_opencl;
pub mod raw_streams;
pub mod round_trips;
pub mod streams;
pub mod sub_devices;
pub mod unfenced;
