//! Objects of mixed types that the host gathers.

use sycl::prelude::*;
use sycl::{ObjectBuffer, ObjectVec};

use super::made::{Flat, Score, Table};
use crate::harness::{Outcome, expect_error};
use crate::language::oracle::Random;

tests! {
    on_each_device:
        each_object_gets_the_method_of_its_type,
        objects_of_any_size_and_alignment_keep_their_bytes,
        no_objects_are_an_empty_slice,
        a_buffer_may_be_dropped_while_it_is_in_use,
        an_instance_that_is_in_no_set_is_refused;
}

#[kernel(assume_indirect_calls)]
fn neighbours(item: Item<1>, objects: &[&dyn Score], out: &mut i32) {
    let here = item.linear_id();
    let near = &objects[here.saturating_sub(1)..objects.len().min(here + 2)];
    let best = near.iter().copied().max_by_key(|it| it.score(0));
    *out = objects.get(here).map_or(-1, |it| it.twice()) + best.map_or(0, |it| 10 * it.score(2));
}

fn each_object_gets_the_method_of_its_type(queue: &Queue) -> Outcome {
    let (mut random, mut objects) = (Random::seeded(5), ObjectVec::<dyn Score>::new());
    let mut on_host = Vec::<Box<dyn Score>>::new();
    for _ in 0..300 {
        let number = (random.bits() % 2000) as i16 - 1000;
        if number % 3 == 0 {
            objects.push(Flat(number.into()));
            on_host.push(Box::new(Flat(number.into())));
        } else {
            objects.push(Table([number, 1, -number]));
            on_host.push(Box::new(Table([number, 1, -number])));
        }
    }
    let (objects, mut out) = (ObjectBuffer::new(queue, &objects)?, Buffer::zeroed(queue, 301)?);
    queue.parallel_for(301, neighbours::bind(&objects, &mut out))?;
    let (on_host, mut expected) = (Vec::from_iter(on_host.iter().map(|it| &**it)), [0; 301]);
    for (index, out) in expected.iter_mut().enumerate() {
        neighbours(Item::new([index], [301]).unwrap(), &on_host, out);
    }
    assert_eq!(out.to_vec()?, expected);
    Ok(())
}

#[device]
trait Digest {
    fn digest(&self) -> u64;
}

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(transparent)]
struct Bytes<const N: usize>([u8; N]);

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u64; 8]);

#[device(indirectly_callable, instances(Bytes<0>, Bytes<1>, Bytes<3>))]
impl<const N: usize> Digest for Bytes<N> {
    fn digest(&self) -> u64 {
        self.0.iter().fold(1, |all, &byte| all << 8 | u64::from(byte))
    }
}

#[device(indirectly_callable)]
impl Digest for Line {
    fn digest(&self) -> u64 {
        self.0[0] + self.0[7]
    }
}

#[kernel(assume_indirect_calls)]
fn digests(objects: &[&dyn Digest], out: &mut [u64]) {
    for (object, out) in objects.iter().zip(out) {
        *out = object.digest();
    }
}

fn objects_of_any_size_and_alignment_keep_their_bytes(queue: &Queue) -> Outcome {
    let mut objects = ObjectVec::<dyn Digest>::new();
    objects.push(Bytes([2]));
    objects.push(Line([1 << 40, 0, 0, 0, 0, 0, 0, 5]));
    objects.extend([Bytes([3, 4, 5]), Bytes([6, 7, 8])]);
    objects.push(Line([9; 8]));
    objects.push(Bytes([]));
    let mut out = Buffer::zeroed(queue, objects.len())?;
    queue.single_task(digests::bind(&ObjectBuffer::new(queue, &objects)?, &mut out))?;
    assert_eq!(out.to_vec()?, [0x102, (1 << 40) + 5, 0x103_0405, 0x106_0708, 18, 1]);
    Ok(())
}

fn no_objects_are_an_empty_slice(queue: &Queue) -> Outcome {
    let (objects, mut out) =
        (ObjectBuffer::new(queue, &ObjectVec::new())?, Buffer::zeroed(queue, 1)?);
    queue.single_task(neighbours::bind(&objects, &mut out))?;
    assert_eq!((objects.is_empty(), out.to_vec()?), (true, vec![-1]));
    Ok(())
}

fn a_buffer_may_be_dropped_while_it_is_in_use(queue: &Queue) -> Outcome {
    let mut outputs = Vec::new();
    for round in 0..20 {
        let (mut objects, mut out) = (ObjectVec::new(), Buffer::zeroed(queue, 1)?);
        objects.push(Bytes([round]));
        queue.single_task(digests::bind(&ObjectBuffer::new(queue, &objects)?, &mut out))?;
        outputs.push(out);
    }
    for (out, expected) in outputs.iter().zip(0x100..) {
        assert_eq!(out.to_vec()?, [expected]);
    }
    Ok(())
}

fn an_instance_that_is_in_no_set_is_refused(queue: &Queue) -> Outcome {
    let mut objects = ObjectVec::<dyn Digest>::new();
    objects.push(Bytes([1, 2]));
    expect_error(ObjectBuffer::new(queue, &objects), Errc::Invalid, &["`Bytes<2>`", "instances"]);
    Ok(())
}
