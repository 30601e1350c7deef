//! Ranges without groups that are narrow, or that have a few heavy work-items.

use sycl::overwrite;
use sycl::prelude::*;

use crate::harness::Outcome;

tests! {
    on_each_device:
        narrow_ranges_give_each_item_its_own_id_and_element,
        narrow_views_skip_their_gaps;
    on_each_device(|device| device.has(Aspect::Cpu)): a_few_heavy_items_each_run_once;
    on_each_device(|device| device.backend() == Backend::ExtOneapiNativeCpu):
        a_native_sum_has_the_same_bits_in_each_shape;
}

/// Widths on both sides of each at which the native CPU changes its loop.
const WIDTHS: [usize; 9] = [1, 2, 3, 7, 8, 37, 63, 64, 65];

/// A natively run piece of a range of so many work-items is longer than any run that spans rows.
fn many_items(queue: &Queue) -> usize {
    match queue.backend() {
        Backend::ExtOneapiNativeCpu => {
            64 * 1100 * queue.device().max_compute_units().min(4) as usize
        }
        _ => 700,
    }
}

/// The id and the linear id, added to what the element held, so that a second visit shows.
#[device]
fn stamped(old: [u32; 4], id: [usize; 3], linear_id: usize) -> [u32; 4] {
    [id[0] as u32, id[1] as u32, id[2] as u32, old[3] + linear_id as u32 + 1]
}

#[kernel]
fn stamp_2d(item: Item<2>, own: &mut [u32; 4], count: &mut Reducer<u32, Plus>) {
    *own = stamped(*own, [0, item.id()[0], item.id()[1]], item.linear_id());
    count.combine(1);
}

#[kernel]
fn stamp_3d(item: Item<3>, own: &mut [u32; 4]) {
    *own = stamped(*own, item.id(), item.linear_id());
}

#[kernel]
fn stamp_indexed(item: Item<3>, ids: &[u32], own: &mut [u32; 4], count: &mut Reducer<u32, Plus>) {
    let ([plane, row, column], [_, rows, columns]) = (item.id(), item.range());
    *own = stamped(*own, item.id(), ids[(plane * rows + row) * columns + column] as usize);
    count.combine(1);
}

fn stamps([planes, rows, columns]: [usize; 3]) -> Vec<[u32; 4]> {
    let id = |at: usize| [at / columns / rows, at / columns % rows, at % columns];
    Vec::from_iter((0..planes * rows * columns).map(|at| stamped([0; 4], id(at), at)))
}

fn narrow_ranges_give_each_item_its_own_id_and_element(queue: &Queue) -> Outcome {
    let many = many_items(queue);
    let flat = WIDTHS.map(|width| [1, many / width, width]);
    let tall = [(1, 1), (2, 3), (5, 63), (512, 1), (513, 2), (700, 7)];
    let stacked = tall.map(|(rows, columns)| [many.div_ceil(rows * columns), rows, columns]);
    for range in flat.into_iter().chain(stacked).chain([[1, 1, 1], [2, 3, 5], [3, 401, 1]]) {
        let (expected, [planes, rows, columns]) = (stamps(range), range);
        let (len, mut count) = (expected.len(), Buffer::zeroed(queue, 1)?);
        let ids = Buffer::from_slice(queue, &Vec::from_iter(0..len as u32))?;
        let [mut plain, mut indexed] = [Buffer::zeroed(queue, len)?, Buffer::zeroed(queue, len)?];
        queue.parallel_for(range, stamp_3d::bind(&mut plain))?;
        queue.parallel_for(range, stamp_indexed::bind(&ids, &mut indexed, &mut count))?;
        assert!(plain.to_vec()? == expected && indexed.to_vec()? == expected, "{range:?}");
        assert_eq!(count.to_vec()?, [len as u32], "{range:?}");
        if planes == 1 {
            queue.fill(&mut plain, [0; 4])?;
            queue
                .parallel_for([rows, columns], stamp_2d::bind(&mut plain, overwrite(&mut count)))?;
            assert!(plain.to_vec()? == expected, "{range:?}");
            assert_eq!(count.to_vec()?, [len as u32], "{range:?}");
        }
    }
    Ok(())
}

fn narrow_views_skip_their_gaps(queue: &Queue) -> Outcome {
    for (width, gap) in WIDTHS.into_iter().flat_map(|width| [(width, 0), (width, 2)]) {
        let (rows, pitch) = (700 / width, width + gap);
        let mut expected = vec![[0; 4]; (rows + 2) * pitch];
        let (mut grid, mut count) =
            (Buffer::from_slice(queue, &expected)?, Buffer::zeroed(queue, 1)?);
        let view = grid.view_mut(pitch, 1..=rows, gap..)?;
        queue.parallel_for([rows, width], stamp_2d::bind(view, &mut count))?;
        for (row, stamps) in
            expected.chunks_mut(pitch).skip(1).zip(stamps([1, rows, width]).chunks(width))
        {
            row[gap..].copy_from_slice(stamps);
        }
        assert!(grid.to_vec()? == expected, "rows of {width}, {pitch} apart");
        assert_eq!(count.to_vec()?, [(rows * width) as u32]);
    }
    Ok(())
}

#[kernel]
fn sum_2d(_item: Item<2>, value: &f32, sum: &mut Reducer<f32, Plus>) {
    sum.combine(*value);
}

fn a_native_sum_has_the_same_bits_in_each_shape(queue: &Queue) -> Outcome {
    let len = 2 * 9 * 5 * 7 * 11 * 13 * 8;
    // Values that cancel, so that any other order of additions changes the sum.
    let values = Vec::from_iter((0..len).map(|at| (at as f32).sin() * 1e4));
    let exact = values.iter().map(|&it| f64::from(it)).sum::<f64>();
    let (values, mut sum) = (Buffer::from_slice(queue, &values)?, Buffer::zeroed(queue, 1)?);
    let mut sums = Vec::new();
    for width in [len, 1, 3, 63, 65, 1001] {
        queue.parallel_for([len / width, width], sum_2d::bind(&values, overwrite(&mut sum)))?;
        sums.push(sum.to_vec()?[0]);
    }
    assert!(sums.iter().all(|&it| it == sums[0]), "{sums:?}");
    assert!((f64::from(sums[0]) - exact).abs() < 20.0, "{} is not {exact}", sums[0]);
    Ok(())
}

#[kernel]
fn churn(steps: u32, own: &mut u32) {
    for step in 0..steps {
        *own = own.wrapping_mul(31).wrapping_add(step);
    }
}

#[kernel]
fn churn_and_sum(steps: u32, own: &mut u32, sum: &mut Reducer<u32, Plus>) {
    for _ in 0..steps {
        *own += 1;
        sum.combine(*own);
    }
}

/// The lengths are on both sides of each at which a CPU's groups change their size.
fn a_few_heavy_items_each_run_once(queue: &Queue) -> Outcome {
    let cores = queue.device().max_compute_units() as usize;
    let limits = [8, 16, 64, 256].map(|size| 4 * cores * size);
    for len in limits.into_iter().flat_map(|limit| [limit - 1, limit]).chain([0, 1, 9]) {
        let (mut expected, mut total) = (Vec::from_iter(0..len as u32), Reducer::new());
        let (mut own, mut sum) = (Buffer::from_slice(queue, &expected)?, Buffer::zeroed(queue, 1)?);
        queue.parallel_for(len, churn::bind(3, &mut own))?;
        queue.parallel_for(len, churn_and_sum::bind(2, &mut own, &mut sum))?;
        for own in &mut expected {
            churn(3, own);
            churn_and_sum(2, own, &mut total);
        }
        assert_eq!((own.to_vec()?, sum.to_vec()?), (expected, vec![total.into_inner()]), "{len}");
    }
    Ok(())
}
