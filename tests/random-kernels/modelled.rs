//! A parallel kernel gives on a device what the model gives for its tree.

use sycl::prelude::*;

use crate::model::{Model, extents};
use crate::parallel::generate::program;
use crate::parallel::tree::INPUT_LEN;
use crate::{Verdict, expect_fault};

/// No work-item has this id.
const NO_VICTIM: u32 = u32::MAX;

/// It takes `input`, `victim`, each work-item's result and sub-group size, and the reducer's total.
pub type Launch =
    fn(&Queue, &Buffer<u32>, u32, &mut Buffer<[u32; 2]>, &mut Buffer<u32>) -> sycl::Result<Event>;

pub fn compare(seed: u64, launch: Launch, queue: &Queue) -> Verdict {
    let program = &program(seed);
    let [rows, columns] = extents(program.range);
    let len = rows * columns;
    let input = &Vec::from_iter((0..INPUT_LEN).map(|index| match index < INPUT_LEN / 2 {
        true => index,
        false => (index + seed as u32).wrapping_mul(0x9E37_79B9) >> 3,
    }));
    let on_device = |victim| {
        let (mut out, mut total) =
            (Buffer::zeroed(queue, len as usize)?, Buffer::zeroed(queue, 1)?);
        launch(queue, &Buffer::from_slice(queue, input)?, victim, &mut out, &mut total)?;
        queue.wait()?;
        sycl::Result::Ok((out.to_vec()?, total.to_vec()?[0]))
    };

    let (out, total) = on_device(NO_VICTIM)?;
    let sub_group_size = if program.has_sub_groups { out[0][1] } else { 1 };
    let is_offered = queue.device().sub_group_sizes().contains(&(sub_group_size as usize));
    if program.has_sub_groups && !is_offered && sub_group_size != columns {
        return Err(format!("a sub-group has {sub_group_size} work-items").into());
    }
    let model = Model { program, input, victim: NO_VICTIM, sub_group_size };
    let expected = model.results().expect("only a victim faults");
    if let Some(id) = out.iter().zip(&expected).position(|([got, _], right)| got != right) {
        return Err(format!("the result of work-item {id} differs").into());
    }
    if program.reduces && total != expected.into_iter().fold(0, u32::wrapping_add) {
        return Err("the reducer's total differs".into());
    }
    let mut victims = [len - 1, len / 3, 0].into_iter();
    let victim = victims.find(|&victim| Model { victim, ..model }.results().is_none());
    victim.map_or(Ok(()), |victim| expect_fault(on_device(victim), victim.into()))
}
