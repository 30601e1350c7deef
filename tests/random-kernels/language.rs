//! A language kernel gives on a device what its function gives on the host.

use std::panic;

use sycl::prelude::*;

use crate::{Verdict, expect_fault};

const INPUT: [u64; 5] = [0, 0x8000_0000_8000_8081, 12, u64::MAX, 0x0123_4567_89AB_CDEF];

type Launch = fn(&Queue, &Buffer<u64>, &Buffer<u64>, &mut Buffer<u64>) -> sycl::Result<Event>;

pub struct LanguageKernel {
    pub function: fn(&[u64], &u64, &mut u64),
    pub launch: Launch,
}

impl LanguageKernel {
    fn on_device(&self, queue: &Queue, own: &[u64]) -> sycl::Result<Vec<u64>> {
        let (input, own) = (Buffer::from_slice(queue, &INPUT)?, Buffer::from_slice(queue, own)?);
        let mut out = Buffer::zeroed(queue, own.len())?;
        (self.launch)(queue, &input, &own, &mut out)?;
        queue.wait().and_then(|()| out.to_vec())
    }

    fn on_host(&self, own: u64) -> Option<u64> {
        let mut out = 0;
        panic::catch_unwind(panic::AssertUnwindSafe(|| (self.function)(&INPUT, &own, &mut out)))
            .ok()
            .map(|()| out)
    }

    pub fn compare(&self, queue: &Queue) -> Verdict {
        let inputs = (0..64_u64)
            .map(|index| index.pow(2).wrapping_mul(0xD134_2543_DE82_EF95) >> (index % 3 * 29));
        let (sound, faulty): (Vec<_>, Vec<_>) =
            inputs.partition(|&own| self.on_host(own).is_some());
        for (own, result) in sound.iter().zip(self.on_device(queue, &sound)?) {
            if self.on_host(*own) != Some(result) {
                return Err(format!("the result for {own:#x} differs").into());
            }
        }
        faulty.first().map_or(Ok(()), |&own| expect_fault(self.on_device(queue, &[own]), own))
    }
}
