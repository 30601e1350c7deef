//! Objects that a kernel makes, compared with the same function on the host.

use sycl::prelude::*;
use sycl_tests::bodies::{Ball, Body};

use crate::harness::Outcome;
use crate::language::oracle::{all_pairs, equal, subject};

tests! {
    on_each_device:
        each_way_to_hold_an_object_reaches_its_method,
        each_kind_of_trait_works_as_an_object,
        objects_may_be_in_buffers_and_in_variables_at_once,
        a_fault_in_a_method_has_its_line;
}

/// The default set is the whole program's, and so must not need more than every device has.
#[device]
pub trait Score {
    fn score(&self, bonus: i32) -> i32;

    fn twice(&self) -> i32 {
        self.score(1) + self.score(2)
    }

    fn bump(&mut self, _by: i32) {}

    /// An object has neither of these.
    fn mapped(&self, map: impl Fn(i32) -> i32) -> i32
    where
        Self: Sized,
    {
        map(self.score(0))
    }

    fn weight() -> i32
    where
        Self: Sized,
    {
        1
    }
}

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Flat(pub i32);

#[device]
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct Table(pub [i16; 3]);

#[device]
enum Either {
    Left(u8),
    Right { high: bool, low: i64 },
}

#[device]
struct Nothing;

#[device]
struct Negated<'a>(&'a dyn Score);

#[device(indirectly_callable)]
impl Score for Flat {
    fn score(&self, bonus: i32) -> i32 {
        self.0 + bonus
    }

    fn bump(&mut self, by: i32) {
        self.0 += by;
    }
}

#[device(indirectly_callable)]
impl Score for Table {
    fn score(&self, bonus: i32) -> i32 {
        self.0[bonus as usize].into()
    }

    fn twice(&self) -> i32 {
        -1
    }

    fn bump(&mut self, by: i32) {
        self.0.rotate(by);
    }
}

#[device]
trait Rotate {
    fn rotate(&mut self, by: i32);
}

#[device]
impl Rotate for [i16; 3] {
    fn rotate(&mut self, by: i32) {
        *self = [self[1], self[2], self[0] + by as i16];
    }
}

#[device(indirectly_callable)]
impl Score for Either {
    fn score(&self, bonus: i32) -> i32 {
        match *self {
            Either::Left(small) => i32::from(small) * bonus,
            Either::Right { high, low } => high as i32 * 100 + low as i32,
        }
    }

    fn bump(&mut self, by: i32) {
        *self = Either::Right { high: true, low: by.into() };
    }
}

#[device(indirectly_callable)]
impl Score for Nothing {
    fn score(&self, _: i32) -> i32 {
        7
    }
}

#[device(indirectly_callable)]
impl<'a> Score for Negated<'a> {
    fn score(&self, bonus: i32) -> i32 {
        -self.0.score(bonus)
    }
}

#[device]
impl dyn Score {
    fn plus_one(&self) -> i32 {
        self.score(0) + 1
    }
}

#[device]
fn better<'a>(a: &'a dyn Score, b: &'a dyn Score) -> &'a dyn Score {
    if a.score(0) >= b.score(0) { a } else { b }
}

#[device]
fn of_any<T: Score + ?Sized>(object: &T) -> i32 {
    object.twice()
}

/// A kernel in the oracle's form, with `flat` and `table` to hand, and the texts of its cases.
macro_rules! cases {
    (fn $kernel:ident($a:ident, $b:ident, $flat:ident, $table:ident), $texts:ident { $($case:expr;)* }) => {
        const $texts: &[&str] = &[$(stringify!($case)),*];

        #[kernel(assume_indirect_calls)]
        #[allow(clippy::all, unused_assignments, unused_mut)]
        fn $kernel(mut case: u32, $a: &i32, $b: &i32, out: &mut i32) {
            let ($a, $b) = (*$a, *$b);
            let (mut $flat, mut $table) = (Flat($a), Table([$b as i16, 5, -3]));
            $(
                if case == 0 {
                    *out = $case;
                    return;
                }
                case -= 1;
            )*
        }
    };
}

cases! {
    fn holders(a, b, flat, table), HOLDERS {
        (if a > b { &flat as &dyn Score } else { &table }).score(1);
        { let it: &dyn Score = match a { 0 => &Nothing, 1 => &Either::Left(9), 2 => &Flat(b), _ => &table }; it.twice() };
        { let all: [&dyn Score; 4] = [&flat, &table, &Nothing, &Flat(3)]; all[(a & 3) as usize].score(b & 1) };
        { let all: [&dyn Score; 3] = [&flat, &table, &Nothing]; all.iter().filter(|it| it.score(0) > a).map(|it| it.twice()).sum() };
        { let all: [&dyn Score; 3] = [&Flat(1), &Table([2, 3, 4]), &Nothing]; all[(b & 1) as usize + (a > 0) as usize].score(2) };
        better(&flat, better(&table, &Nothing)).score(2);
        { let mut best: &dyn Score = &Nothing; for step in 0..a & 3 { best = better(best, if step == b { &flat } else { &table }); } best.score(1) };
        { let mut either = Either::Left(2); let it: &mut dyn Score = if a > 1 { &mut flat } else if b > 0 { &mut table } else { &mut either }; it.bump(b); it.bump(a); flat.score(0) + table.score(2) + either.score(3) };
        { let mut all: [&mut dyn Score; 2] = [&mut flat, &mut table]; for it in &mut all { it.bump(2) } all[(a & 1) as usize].score(2) };
        { let maybe: Option<&dyn Score> = if a > 1 { Some(&flat) } else if a > 0 { Some(&table) } else { None }; maybe.map_or(-9, |it| it.score(0)) };
        { let inner = Negated(better(&flat, &table)); (if a == b { &inner as &dyn Score } else { &Nothing }).twice() };
        { let it: &(dyn Score + Sync) = if a > b { &flat } else { &table }; (*it).score(0) + (&&it).score(1) };
        better(&flat, &Nothing).twice() + (&Flat(b) as &dyn Score).plus_one();
        of_any(better(&flat, &table)) + of_any(&flat) + flat.mapped(|it| it * Flat::weight());
        (if a > 0 { &flat as &dyn Score } else { &table }).score(b);
    }
}

#[device]
trait Named: Score {
    fn letter(&self) -> u8;
}

#[device(indirectly_callable)]
impl Named for Flat {
    fn letter(&self) -> u8 {
        b'f'
    }
}

#[device(indirectly_callable)]
impl Named for Table {
    fn letter(&self) -> u8 {
        b't'
    }
}

#[device]
trait Convert<From, const TIMES: usize> {
    type To;

    fn convert(&self, from: From) -> Self::To;

    fn pick<'a>(&'a self, from: &'a [i32], _unless: &mut bool) -> &'a i32 {
        &from[TIMES]
    }
}

#[device]
struct Scaled<T>(T);

#[device(indirectly_callable, instances(Scaled<i8>, Scaled<u16>))]
impl<T: sycl::Integer + Into<i32>> Convert<i32, 1> for Scaled<T> {
    type To = i32;

    fn convert(&self, from: i32) -> i32 {
        from * size_of::<T>() as i32
    }
}

#[device(indirectly_callable)]
impl Convert<i32, 1> for Flat {
    type To = i32;

    fn convert(&self, from: i32) -> i32 {
        from - self.0
    }

    fn pick<'a>(&'a self, _: &'a [i32], unless: &mut bool) -> &'a i32 {
        *unless = true;
        &self.0
    }
}

#[device(indirectly_callable)]
impl Convert<u8, 1> for Flat {
    type To = i32;

    fn convert(&self, from: u8) -> i32 {
        i32::from(from) + 1000
    }
}

#[device]
trait Meet<Other> {
    type Narrow;
    type Wide;

    fn meet(&self, other: &Other) -> Self::Wide;
}

#[device(indirectly_callable)]
impl Meet<Self> for Flat {
    type Narrow = i32;
    type Wide = Self::Narrow;

    fn meet(&self, other: &Self) -> i32 {
        self.0 - other.0
    }
}

#[device(indirectly_callable)]
impl Body for Flat {
    fn volume(&self) -> i32 {
        0
    }
}

cases! {
    fn kinds(a, b, flat, table), KINDS {
        { let it: &dyn Named = if a > b { &flat } else { &table }; it.score(1) + i32::from(it.letter()) };
        { let it: &dyn Named = if a > b { &flat } else { &table }; better(it, &Nothing).twice() };
        { let it: &dyn Convert<i32, 1, To = i32> = match a { 0 => &Scaled(1_i8), 1 => &Scaled(1_u16), _ => &flat }; it.convert(b) };
        { let (it, mut seen): (&dyn Convert<i32, 1, To = i32>, _) = (if a > 0 { &Scaled(1_i8) } else { &flat }, false); *it.pick(&[4, b], &mut seen) + seen as i32 };
        (&flat as &dyn Meet<Flat, Narrow = i32, Wide = i32>).meet(&Flat(b)) + better(&flat as _, &table).twice();
        (&flat as &dyn Convert<u8, 1, To = i32>).convert(b as u8);
        { let ball = Ball { radius: b }; (if a > 0 { &ball as &dyn Body } else { &flat }).volume() };
    }
}

const VALUES: [i32; 6] = [-4, 0, 1, 2, 3, 9];

fn each_way_to_hold_an_object_reaches_its_method(queue: &Queue) -> Outcome {
    subject!(holders).compare(queue, HOLDERS, &all_pairs(&VALUES), equal)
}

fn each_kind_of_trait_works_as_an_object(queue: &Queue) -> Outcome {
    subject!(kinds).compare(queue, KINDS, &all_pairs(&VALUES), equal)
}

fn objects_may_be_in_buffers_and_in_variables_at_once(queue: &Queue) -> Outcome {
    #[device]
    #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
    #[repr(C)]
    struct Both(Flat, Table, u16);

    #[kernel(assume_indirect_calls)]
    fn choose(item: Item<1>, both: &mut Both, out: &mut i32) {
        let mut own = Flat(100);
        let it: &mut dyn Score = match item.linear_id() {
            0 => &mut both.0,
            1 => &mut both.1,
            _ => &mut own,
        };
        it.bump(10);
        *out = it.score(2);
    }
    let mut both = Buffer::filled(queue, 3, Both(Flat(1), Table([2, 3, 4]), 0))?;
    let mut out = Buffer::zeroed(queue, 3)?;
    queue.parallel_for(3, choose::bind(&mut both, &mut out))?;
    assert_eq!(out.to_vec()?, [13, 12, 112]);
    let after = Vec::from_iter(both.to_vec()?.iter().map(|it| (it.0.0, it.1.0)));
    assert_eq!(after, [(11, [2, 3, 4]), (1, [3, 4, 12]), (1, [2, 3, 4])]);
    Ok(())
}

fn a_fault_in_a_method_has_its_line(queue: &Queue) -> Outcome {
    #[kernel(assume_indirect_calls)]
    fn overreach(x: &mut i32) {
        *x = better(&Table([9; 3]), &Nothing).score(*x);
    }
    queue.single_task(overreach::bind(&mut Buffer::filled(queue, 1, 3)?))?;
    let place = place_of!("self.0[bonus");
    crate::harness::expect_error(queue.wait(), Errc::Kernel, &[&place, "out of bounds"]);
    Ok(())
}
