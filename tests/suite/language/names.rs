//! The user's names stay names in generated source.

use sycl::prelude::*;

use crate::harness::Outcome;

tests! {
    on_each_device: any_rust_identifier_works, kernels_of_one_name_stay_apart;
}

#[kernel]
#[allow(non_snake_case)]
fn main(int: u32, __global: u32, größe: u32, r#type: &u32, fault_codes: &mut u32) {
    let threadIdx = int + __global;
    let mut NULL = threadIdx * größe;
    let 変数 = NULL / r#type;
    NULL += 変数;
    let __stage = NULL;
    *fault_codes = __stage;
}

fn any_rust_identifier_works(queue: &Queue) -> Outcome {
    let (divisor, mut out) = (Buffer::filled(queue, 1, 4)?, Buffer::zeroed(queue, 1)?);
    queue.parallel_for(1, main::bind(1, 2, 8, &divisor, &mut out))?;
    assert_eq!(out.to_vec()?, [30]);
    Ok(())
}

fn kernels_of_one_name_stay_apart(queue: &Queue) -> Outcome {
    let mut out = Buffer::filled(queue, 1, 5)?;
    {
        #[kernel]
        fn step(x: &mut u8) {
            *x += 1;
        }
        queue.parallel_for(1, step::bind(&mut out))?;
    }
    #[kernel]
    fn step(x: &mut u8) {
        *x *= 10;
    }
    queue.parallel_for(1, step::bind(&mut out))?;
    assert_eq!(out.to_vec()?, [60]);
    Ok(())
}
