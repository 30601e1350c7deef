//! Strided views, against a model that finds each element by its index.

use sycl::prelude::*;
use sycl::{View, ViewMut, f16, overwrite};

use super::marked;
use crate::harness::{Outcome, expect_error, in_child};
use crate::kernels::add;

tests! {
    on_each_device:
        own_elements_have_any_strides,
        an_item_owns_elements_and_rows_by_its_id,
        arrays_are_indexed_on_each_axis,
        an_index_outside_its_axis_is_a_fault,
        one_launch_takes_several_parts_of_an_array,
        a_graph_keeps_its_views,
        a_copy_takes_rows_or_columns,
        operations_choose_the_right_elements,
        a_wrong_view_is_refused;
    on_each_device(|device| !device.has(Aspect::Emulated)):
        specialised_forms_find_the_same_elements;
}

/// An array's place in a buffer.
#[derive(Clone, Copy, Debug)]
struct Placed<const D: usize> {
    first: usize,
    extents: [usize; D],
    strides: [isize; D],
    room: usize,
}

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    /// Now and then one is zero. The last is often a multiple of a vector's length.
    fn extents<const D: usize>(&mut self) -> [usize; D] {
        let mut extents = [(); D].map(|()| if self.below(30) == 0 { 0 } else { 1 + self.below(4) });
        extents[D - 1] *= [1, 1, 8, 23][self.below(4)];
        extents
    }

    /// With a `mess` of 0 the array is contiguous, with 1 it has gaps, with 2 its axes are shuffled and reversed too,
    /// and with 3 some are broadcast.
    fn place<const D: usize>(&mut self, extents: [usize; D], mess: usize) -> Placed<D> {
        let mut order: [usize; D] = std::array::from_fn(|axis| D - 1 - axis);
        (0..D).filter(|_| mess > 1).for_each(|axis| order.swap(axis, self.below(D)));
        let (mut first, mut strides) = ([0, 3, 4][self.below(3)], [0; D]);
        let (mut step, mut room) = (if mess > 1 { 1 + self.below(2) } else { 1 }, first + 1);
        for axis in order {
            let reach = extents[axis].saturating_sub(1) * step;
            match self.below(mess + 1) {
                2 => (strides[axis], first) = (-(step as isize), first + reach),
                3 => {}
                _ => strides[axis] = step as isize,
            }
            room += reach;
            step = step * extents[axis].max(1) + mess.min(1) * [0, 1, 4][self.below(3)];
        }
        Placed { first, extents, strides, room }
    }
}

/// All indices, in row-major order.
fn indices<const D: usize>(extents: [usize; D]) -> impl Iterator<Item = [usize; D]> {
    (0..extents.iter().product()).map(move |mut linear: usize| {
        let mut index = [0; D];
        for axis in (0..D).rev() {
            (index[axis], linear) = (linear % extents[axis], linear / extents[axis]);
        }
        index
    })
}

impl<const D: usize> Placed<D> {
    fn at(&self, index: [usize; D]) -> usize {
        let steps = index.iter().zip(self.strides).map(|(&at, stride)| at as isize * stride);
        self.first.strict_add_signed(steps.sum())
    }

    /// Each element is its own position.
    fn numbers(&self) -> Vec<u32> {
        Vec::from_iter(0..self.room as u32)
    }

    fn view<'a, T>(&self, buffer: &'a Slice<T>) -> sycl::Result<View<'a, T, D>> {
        buffer.view_strided(self.first, self.extents, self.strides)
    }

    fn view_mut<'a, T>(&self, buffer: &'a mut Slice<T>) -> sycl::Result<ViewMut<'a, T, D>> {
        buffer.view_strided_mut(self.first, self.extents, self.strides)
    }
}

#[kernel]
fn mix(a: &u32, plain: &u32, out: &mut u32, total: &mut Reducer<u32, Plus>) {
    *out += a * 1000 + plain;
    total.combine(*a);
}

#[kernel]
fn halve(wide: &u32, narrow: &mut f16) {
    *narrow = f16::from_f32((wide % 2048) as f32 / 2.0);
}

fn without_an_item<const D: usize>(queue: &Queue, random: &mut Random, mess: usize) -> Outcome {
    let extents = random.extents::<D>();
    let to = random.place(extents, mess.min(2));
    let from = if random.below(3) == 0 { to } else { random.place(extents, mess) };
    let (a, len) = (Buffer::from_slice(queue, &from.numbers())?, extents.iter().product::<usize>());
    let plain = Buffer::from_slice(queue, &Vec::from_iter(0..len as u32))?;
    let (mut out, mut sums) =
        (Buffer::from_slice(queue, &to.numbers())?, Buffer::zeroed(queue, to.room)?);
    let (mut total, mut halves) = (Buffer::zeroed(queue, 1)?, Buffer::zeroed(queue, to.room)?);
    let a = from.view(&a)?;
    queue.parallel_for(len, mix::bind(a, &plain, to.view_mut(&mut out)?, overwrite(&mut total)))?;
    queue.parallel_for(len, add::bind(a, a, to.view_mut(&mut sums)?))?;
    queue.parallel_for(len, halve::bind(a, to.view_mut(&mut halves)?))?;

    let mut expected = (to.numbers(), vec![0; to.room], vec![0], vec![f16::ZERO; to.room]);
    for (linear, index) in (0..).zip(indices(extents)) {
        let (read, at) = (from.at(index) as u32, to.at(index));
        mix(&read, &linear, &mut expected.0[at], &mut Reducer::new());
        (expected.1[at], expected.2[0]) = (2 * read, expected.2[0] + read);
        halve(&read, &mut expected.3[at]);
    }
    let got = (out.to_vec()?, sums.to_vec()?, total.to_vec()?, halves.to_vec()?);
    assert_eq!(got, expected, "from {from:?} to {to:?}");
    Ok(())
}

fn own_elements(queue: &Queue, rounds: usize) -> Outcome {
    let random = &mut Random(1);
    for mess in (0..4).cycle().take(rounds) {
        without_an_item::<1>(queue, random, mess)?;
        without_an_item::<2>(queue, random, mess)?;
        without_an_item::<3>(queue, random, mess)?;
        without_an_item::<4>(queue, random, mess)?;
    }
    Ok(())
}

fn own_elements_have_any_strides(queue: &Queue) -> Outcome {
    own_elements(queue, 24)
}

#[kernel]
fn label(item: Item<3>, from: &[u16; 3], row: &mut [u32]) {
    let [i, j, k] = item.id();
    for element in row {
        *element += u32::from(from[1]) * 7 + (i * 1_000_000 + j * 100_000 + k * 1000) as u32;
    }
}

#[kernel]
fn locate(item: Item<3>, from: &u32, to: &mut u32) {
    let [i, j, k] = item.id();
    *to = from * 3 + (i * 1_000_000 + j * 100_000 + k * 1000 + item.linear_id()) as u32;
}

fn with_an_item(queue: &Queue, rounds: usize) -> Outcome {
    let random = &mut Random(2);
    for mess in (0..4).cycle().take(rounds) {
        let (range @ [a, b, c], width) = (random.extents(), random.below(4));
        let (from, to) = (random.place(range, mess), random.place(range, mess.min(2)));
        let mut rows = random.place([a, b, c, width], mess.min(1));
        if mess > 1 && a > 0 {
            (rows.first, rows.strides[0]) = (rows.at([a - 1, 0, 0, 0]), -rows.strides[0]);
        }
        let triples = Vec::from_iter((0..from.room as u16).map(|it| [0, it, 0]));
        let (on_device, numbers) =
            (Buffer::from_slice(queue, &triples)?, Buffer::from_slice(queue, &from.numbers())?);
        let mut expected = (rows.numbers(), to.numbers());
        let (mut labels, mut out) =
            (Buffer::from_slice(queue, &expected.0)?, Buffer::from_slice(queue, &expected.1)?);
        queue.parallel_for(
            range,
            label::bind(from.view(&on_device)?, rows.view_mut(&mut labels)?),
        )?;
        queue.parallel_for(range, locate::bind(from.view(&numbers)?, to.view_mut(&mut out)?))?;
        for index @ [i, j, k] in indices(range) {
            let (item, start) = (Item::new(index, range).unwrap(), rows.at([i, j, k, 0]));
            label(item, &triples[from.at(index)], &mut expected.0[start..][..width]);
            locate(item, &(from.at(index) as u32), &mut expected.1[to.at(index)]);
        }
        assert_eq!((labels.to_vec()?, out.to_vec()?), expected, "{from:?} {rows:?} {to:?}");
    }
    Ok(())
}

fn an_item_owns_elements_and_rows_by_its_id(queue: &Queue) -> Outcome {
    with_an_item(queue, 48)
}

#[device]
fn corner(array: NdSlice<u32, 4>, [i, j]: [usize; 2]) -> u32 {
    let [.., rows, columns] = array.extents();
    array[[i, j, rows - 1, columns - 1]] + array.get([i, j, 1, 1]).map_or(5, |it| *it)
}

/// Writes the transpose of what it reads, in groups with a barrier.
#[kernel]
fn corners(item: NdItem<2>, from: NdSlice<u32, 4>, own: &u32, to: NdScatter<u32, 2>) {
    let [i, j] = item.global_id();
    to.set([j, i], corner(from, [i, j]));
    item.barrier();
    to.set([j, i], to.get([j, i]) * 2 + own + to.extents()[0] as u32);
}

#[kernel]
fn stencil(item: Item<2>, old: NdSlice<u32, 2>, new: &mut u32) {
    let [i, j] = item.id();
    *new =
        old[[i, j + 1]] + 3 * old[[i + 1, j]] + 5 * old[[i + 1, j + 4]] + 7 * old[[i + 2, j + 1]];
}

fn arrays(queue: &Queue, rounds: usize) -> Outcome {
    let random = &mut Random(3);
    for mess in (0..4).cycle().take(rounds) {
        let (range @ [a, b], [c, d]) = (random.extents(), [(); 2].map(|()| 1 + random.below(3)));
        let (from, old) = (random.place([a, b, c, d], mess), random.place([a + 2, b + 4], mess));
        let (to, new) = (random.place([b, a], mess.min(2)), random.place(range, mess.min(2)));
        let numbers =
            Buffer::from_slice(queue, &Vec::from_iter(0..from.room.max(old.room) as u32))?;
        let mut expected = (to.numbers(), new.numbers());
        let (mut scattered, mut out) =
            (Buffer::from_slice(queue, &expected.0)?, Buffer::from_slice(queue, &expected.1)?);
        queue.parallel_for(range, stencil::bind(old.view(&numbers)?, new.view_mut(&mut out)?))?;
        let kernel =
            corners::bind(from.view(&numbers)?, new.view(&out)?, to.view_mut(&mut scattered)?);
        queue.parallel_for(NdRange::new(range, [1, if b % 4 == 0 { 4 } else { 1 }]), kernel)?;

        let dense = Vec::from_iter(indices(old.extents).map(|it| old.at(it) as u32));
        for index @ [i, j] in indices(range) {
            let own = &mut expected.1[new.at(index)];
            stencil(
                Item::new(index, range).unwrap(),
                NdSlice::new(&dense, old.extents).unwrap(),
                own,
            );
            let second = if c > 1 && d > 1 { from.at([i, j, 1, 1]) } else { 5 };
            expected.0[to.at([j, i])] =
                ((from.at([i, j, c - 1, d - 1]) + second) * 2 + b) as u32 + *own;
        }
        let places = format!("{from:?} {old:?} {to:?} {new:?}");
        assert_eq!((scattered.to_vec()?, out.to_vec()?), expected, "{places}");
    }
    Ok(())
}

fn arrays_are_indexed_on_each_axis(queue: &Queue) -> Outcome {
    arrays(queue, 40)
}

/// On the native CPU, `halve` and `corners` then run as compiled C.
fn specialised_forms_find_the_same_elements(queue: &Queue) -> Outcome {
    let rounds = if queue.device().has(Aspect::Gpu) { 12 } else { 4 };
    let body = || {
        own_elements(queue, rounds / 4)?;
        with_an_item(queue, rounds)?;
        arrays(queue, rounds)?;
        an_index_outside_its_axis_is_a_fault(queue)
    };
    in_child(|child| child.env("SYCL_NATIVE_CC", "cc").env("SYCL_SPECIALIZE", "always"), body)?;
    Ok(())
}

#[kernel]
fn poke(read: [usize; 2], write: [usize; 2], from: NdSlice<u32, 2>, to: NdScatter<u32, 2>) {
    let value = from[read]; // the read
    to.set(write, value); // the write
}

/// Each of these indices is inside the buffer.
fn an_index_outside_its_axis_is_a_fault(queue: &Queue) -> Outcome {
    let (from, mut to) = (Buffer::filled(queue, 16, 9)?, Buffer::zeroed(queue, 16)?);
    for (read, write, rows, line) in [
        ([0, 3], [0, 0], 2, marked!("the read")),
        ([2, 0], [0, 0], 2, marked!("the read")),
        ([0, 0], [0, 0], 0, marked!("the read")),
        ([1, 2], [1, usize::MAX], 2, marked!("the write")),
    ] {
        let views = (from.view(4, ..rows, ..3)?, to.view_mut(4, ..2, ..3)?);
        queue.single_task(poke::bind(read, write, views.0, views.1))?;
        expect_error(queue.wait(), Errc::Kernel, &["`poke`", &line, "index out of bounds"]);
    }
    Ok(())
}

#[kernel]
fn wrap(first: &u32, last: &u32, left: &mut u32, right: &mut u32) {
    (*left, *right) = (*last, *first);
}

/// The other context gets a temporary copy of a part of a buffer, on drivers that move allocations whole.
fn one_launch_takes_several_parts_of_an_array(queue: &Queue) -> Outcome {
    let other = Queue::new(queue.device())?;
    for (on, start) in [(queue, 0), (&other, 1)] {
        let mut buffer = Buffer::from_slice(queue, &Vec::from_iter(0..15 + start))?;
        let mut part = buffer.slice_mut(start as usize..)?;
        let grid = part.view_nd_mut([3, 5])?.into_cell();
        let column = |at| grid.index_axis(1, at).unwrap();
        on.parallel_for(3, wrap::bind(column(1), column(3), column(0), column(4)))?;

        let row = grid.index_axis(0, 1)?.slice(0, ..3)?;
        let crossing = on.parallel_for(3, wrap::bind(row, column(3), column(0), column(4)));
        expect_error(crossing, Errc::KernelArgument, &["writes `left`, which overlaps `first`"]);
        let twice = on.parallel_for(3, wrap::bind(row, row, column(4), column(4).reverse(0)?));
        expect_error(twice, Errc::KernelArgument, &["writes `left`, which overlaps `right`"]);
        assert_eq!(
            part.to_vec()?,
            [3, 1, 2, 3, 1, 8, 6, 7, 8, 6, 13, 11, 12, 13, 11].map(|it| it + start)
        );
    }
    Ok(())
}

fn a_graph_keeps_its_views(queue: &Queue) -> Outcome {
    let mut buffer = Buffer::from_slice(queue, &[1, 10, 0, 2, 20, 0])?;
    let mut graph = queue.record(|queue| {
        let grid = buffer.view_nd_mut([2, 3])?.into_cell();
        let column = |at| grid.index_axis(1, at);
        queue.parallel_for(2, add::bind(column(0)?, column(1)?.reverse(0)?, column(2)?))?;
        queue.single_task(poke::bind(
            [0, 1],
            [0, 0],
            grid.slice(1, 2..)?.transpose(),
            grid.slice(1, ..2)?,
        ))?;
        Ok(())
    })?;
    for expected in [[12, 10, 21, 2, 20, 12], [12, 10, 32, 2, 20, 12]] {
        queue.replay(&mut graph, &mut buffer)?;
        assert_eq!(buffer.to_vec()?, expected);
    }
    Ok(())
}

fn a_copy_takes_rows_or_columns(queue: &Queue) -> Outcome {
    let (from, mut to) =
        (Buffer::from_slice(queue, &Vec::from_iter(0..12_u32))?, Buffer::zeroed(queue, 6)?);
    let grid = from.view_nd([4, 3])?;
    queue.copy_2d(grid.step_by(0, 2)?.transpose(), to.view_nd_mut([2, 3])?.transpose())?;
    assert_eq!(to.to_vec()?, [0, 1, 2, 6, 7, 8]);
    for view in [grid.slice(0, ..2)?.reverse(0)?, grid.slice(0, ..3)?.slice(1, ..2)?.transpose()] {
        expect_error(
            queue.copy_2d(view, to.view_nd_mut([2, 3])?),
            Errc::Invalid,
            &["with a kernel"],
        );
    }
    Ok(())
}

fn operations_choose_the_right_elements(queue: &Queue) -> Outcome {
    fn elements<const D: usize>(queue: &Queue, view: View<'_, u32, D>) -> sycl::Result<Vec<u32>> {
        let (zeros, mut out) =
            (Buffer::zeroed(queue, view.len())?, Buffer::for_output(queue, view.len())?);
        queue.parallel_for(view.len(), add::bind(view, &zeros, &mut out))?;
        out.to_vec()
    }
    let numbers = Buffer::from_slice(queue, &Vec::from_iter(0..24))?;
    let cube = numbers.view_nd([2, 3, 4])?;
    let plane = cube.index_axis(0, 1)?;
    assert_eq!(elements(queue, plane.slice(0, 1..)?.step_by(1, 3)?)?, [16, 19, 20, 23]);
    assert_eq!(
        elements(queue, plane.reverse(1)?.step_by(1, 2)?.transpose())?,
        [15, 19, 23, 13, 17, 21]
    );
    assert_eq!(
        elements(queue, cube.permute([2, 0, 1])?.index_axis(0, 3)?)?,
        [3, 7, 11, 15, 19, 23]
    );
    assert_eq!(
        elements(queue, plane.slice(1, ..1)?.broadcast([1, 3, 2])?)?,
        [12, 12, 16, 16, 20, 20]
    );
    assert_eq!(elements(queue, plane.step_by(0, usize::MAX)?.reverse(0)?)?, [12, 13, 14, 15]);
    assert_eq!(elements(queue, cube.reverse(0)?.slice(0, 2..)?.reverse(0)?)?, [0; 0]);
    Ok(())
}

fn a_wrong_view_is_refused(queue: &Queue) -> Outcome {
    let (mut buffer, other) = (Buffer::<u32>::zeroed(queue, 12)?, Buffer::zeroed(queue, 12)?);
    let grid = buffer.view_nd([3, 4])?;
    for (view, words) in [
        (buffer.view_nd([3, 5]), "not the product of [3, 5]"),
        (buffer.view_strided(1, [3, 4], [4, 1]), "reaches outside"),
        (buffer.view_strided(7, [3, 4], [-4, 1]), "reaches outside"),
        (buffer.view_strided(0, [3, 4], [isize::MIN, 1]), "too large"),
        (grid.slice(2, ..), "no axis 2"),
        (grid.slice(0, ..4), "has 3 indices"),
        (grid.step_by(0, 0), "step is 0"),
        (grid.permute([1, 1]), "no order"),
        (grid.broadcast([6, 4]), "cannot be broadcast"),
    ] {
        expect_error(view, Errc::Invalid, &["cannot make the view", words]);
    }
    expect_error(grid.index_axis(1, 4), Errc::Invalid, &["none is 4"]);
    for strides in [[0, 1], [3, 1]] {
        expect_error(
            buffer.view_strided_mut(0, [3, 4], strides),
            Errc::Invalid,
            &["overlaps itself"],
        );
    }
    let unequal = add::bind(other.view_nd([4, 3])?, &other, buffer.view_nd_mut([3, 4])?);
    expect_error(
        queue.parallel_for(12, unequal),
        Errc::KernelArgument,
        &["`sum`", "`a` has [4, 3]"],
    );
    let (triples, rows) =
        (Buffer::zeroed(queue, 3)?, buffer.view_nd_mut([4, 3, 1, 1])?.transpose());
    let launch = queue.parallel_for([1, 1, 3], label::bind(&triples, rows));
    expect_error(launch, Errc::KernelArgument, &["`row`", "last stride 1"]);
    Ok(())
}
