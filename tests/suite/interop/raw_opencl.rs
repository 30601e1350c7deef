//! The foreign application, on OpenCL.

use std::ptr::{null, null_mut};

use opencl3::command_queue::*;
use opencl3::event::{CL_COMPLETE, create_user_event, release_event, set_user_event_status};
use opencl3::kernel::set_kernel_arg;
use opencl3::memory::{CL_MEM_READ_WRITE, create_buffer, release_mem_object};
use opencl3::program::{build_program, create_program_with_binary};
use sycl::backend::opencl::{self, OpenCl, cl_context, cl_event};
use sycl::prelude::*;
use sycl::{Kernel, KernelBundle, Result};

use super::foreign::{Foreign, Gate, Handle, conversions};

pub struct RawOpenCl {
    context: Context,
}

/// A driver call on handles that the test keeps alive.
macro_rules! call {
    ($call:expr) => {
        // SAFETY: see the trait.
        unsafe { $call }.unwrap()
    };
}

impl RawOpenCl {
    pub fn new(queue: &Queue) -> Self {
        Self { context: queue.context().clone() }
    }

    fn context(&self) -> cl_context {
        self.context.get_native::<OpenCl>().unwrap()
    }

    pub fn create_queue_with(&self, properties: u64) -> Result<Handle, i32> {
        let device = self.context.devices()[0].get_native::<OpenCl>().unwrap();
        // SAFETY: the device is the context's.
        unsafe { create_command_queue(self.context(), device, properties) }.map(|queue| queue as _)
    }

    pub fn allocate_with(&self, flags: u64, len: usize) -> Handle {
        call!(create_buffer(self.context(), flags, 4 * len, null_mut())) as Handle
    }
}

impl Foreign for RawOpenCl {
    fn create_queue(&self) -> Handle {
        self.create_queue_with(0).unwrap()
    }

    fn destroy_queue(&self, queue: Handle) {
        call!(release_command_queue(queue as _));
    }

    fn finish(&self, queue: Handle) {
        finish(queue as _).unwrap();
    }

    fn close_gate(&self, queue: Handle) -> Gate {
        let gate = create_user_event(self.context()).unwrap() as Handle;
        self.wait_for(queue, gate);
        Gate::new(move || {
            set_user_event_status(gate as _, CL_COMPLETE).unwrap();
            call!(release_event(gate as _));
        })
    }

    fn allocate(&self, len: usize) -> Handle {
        self.allocate_with(CL_MEM_READ_WRITE, len)
    }

    fn free(&self, memory: Handle) {
        call!(release_mem_object(memory as _));
    }

    fn fill(&self, queue: Handle, memory: Handle, len: usize, value: u32) {
        let value = (&raw const value).cast();
        let filled =
            call!(enqueue_fill_buffer(queue as _, memory as _, value, 4, 0, 4 * len, 0, null()));
        discard(filled);
    }

    fn read(&self, queue: Handle, memory: Handle, len: usize) -> Vec<u32> {
        let mut values = vec![0_u32; len];
        let to = values.as_mut_ptr().cast();
        let read =
            call!(enqueue_read_buffer(queue as _, memory as _, 1, 0, 4 * len, to, 0, null()));
        discard(read);
        values
    }

    fn record(&self, queue: Handle) -> Handle {
        call!(enqueue_marker_with_wait_list(queue as _, 0, null())) as Handle
    }

    fn wait_for(&self, queue: Handle, event: Handle) {
        let barrier = call!(enqueue_barrier_with_wait_list(queue as _, 1, &(event as _)));
        discard(barrier);
    }

    fn load_module(&self, binary: &[u8]) -> Handle {
        let devices = [self.context.devices()[0].get_native::<OpenCl>().unwrap()];
        let program = call!(create_program_with_binary(self.context(), &devices, &[binary]));
        build_program(program, &devices, c"", None, null_mut()).unwrap();
        program as Handle
    }

    fn launch(&self, queue: Handle, kernel: Handle, items: u32, memory: Handle) {
        let (queue, kernel, items) = (queue as _, kernel as _, items as usize);
        call!(set_kernel_arg(kernel, 0, size_of::<Handle>(), (&raw const memory).cast()));
        discard(call!(enqueue_nd_range_kernel(queue, kernel, 1, null(), &items, &1, 0, null())));
    }

    conversions!(opencl, OpenCl, |platform| platform);
    conversions!(opencl, OpenCl, like_cuda);
    conversions!(opencl, OpenCl, with_a_context);
}

fn discard(event: cl_event) {
    call!(release_event(event));
}
