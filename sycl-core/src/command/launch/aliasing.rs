//! Arguments that are parts of one array, as its interior and its ghost columns are.

use std::ops::Range;

use sycl_abi::layout::Layout;
use sycl_abi::overlap::Footprint;
use sycl_abi::{KernelInfo, ParamInfo};

use super::arguments::unsuited;
use super::{Objection, Uses};
use crate::backend::{Errc, Handle, Result};
use crate::command::{Erased, Queue, Use};
use crate::memory::{Intent, PendingTransfers, Region};
use crate::order::Access;

/// The argument's memory object, as [`MemoryArgument::position`](crate::command::MemoryArgument::position) gives it,
/// and its bytes there.
fn footprint(
    param: &ParamInfo,
    argument: &Erased<'_>,
    has_pointers: bool,
) -> Option<(Handle, Footprint)> {
    let (memory, element_size) = (argument.memory()?, param.element_size());
    let (object, start) = memory.position(has_pointers);
    let (skipped, layout) = match *argument {
        Erased::View(_, first, layout) => (first - layout.span(element_size).ok()?.before, *layout),
        _ => (0, Layout::new(&[memory.len], &[1])),
    };
    Some((object, Footprint { start: start + skipped * element_size, element_size, layout }))
}

#[cold]
pub(crate) fn overlapping(written: &ParamInfo, other: &ParamInfo, how: &str) -> Objection {
    let [written, other] = [written, other].map(ParamInfo::name);
    let why = format!("it writes `{written}`, which {how} `{other}`. Give each memory of its own.");
    (Errc::KernelArgument, why)
}

/// Refuses a launch in which a byte that is written belongs to two arguments, or twice to one.
pub(super) fn expect_no_overlap(
    info: &KernelInfo,
    arguments: &[Erased<'_>],
    has_pointers: bool,
) -> Result<(), Objection> {
    let all = || info.params().iter().zip(arguments).enumerate();
    let verb = |answer: Option<bool>| match answer {
        Some(overlaps) => overlaps.then_some("overlaps"),
        None => Some("has strides too tangled to prove that it is apart from"),
    };
    for (index, (param, argument)) in all().filter(|it| it.1.0.kind().writes()) {
        let Some((object, own)) = footprint(param, argument, has_pointers) else { continue };
        if let Some(how) = verb(own.layout.overlaps_itself()) {
            let why = format_args!(
                "is written, but with {:?} it {how} itself. Give each index an element of its own.",
                own.layout
            );
            return Err(unsuited(param, why));
        }
        let is_new = |at: usize, other: &ParamInfo| at > index || !other.kind().writes();
        for (_, (other, argument)) in all().filter(|it| is_new(it.0, it.1.0)) {
            let theirs = footprint(other, argument, has_pointers).filter(|it| it.0 == object);
            if let Some(how) = theirs.and_then(|it| verb(own.overlaps(&it.1))) {
                return Err(overlapping(param, other, how));
            }
        }
    }
    Ok(())
}

/// A run of a buffer's bytes in which several arguments interleave, and some are written. The launch uses it as a
/// whole. In another context each argument might otherwise get a copy of its own, which would then be written back
/// over the others' results.
pub(super) struct Hull {
    region: Region,
    /// A bit for each of those arguments.
    pub members: u64,
}

pub(super) fn hulls(info: &KernelInfo, arguments: &[Erased<'_>]) -> Vec<Hull> {
    let regions = || {
        let all = arguments.iter().enumerate();
        all.filter_map(|(index, it)| Some((index, it.memory()?.region()?)))
    };
    let mut hulls = Vec::<Hull>::new();
    for (index, written) in regions().filter(|it| info.params()[it.0].kind().writes()) {
        if hulls.iter().any(|it| it.members >> index & 1 == 1) {
            continue;
        }
        let (mut members, mut bytes) = (1_u64 << index, written.bytes.clone());
        let meets = |it: &Region, bytes: &Range<usize>| {
            it.buffer_id() == written.buffer_id()
                && it.bytes.start.max(bytes.start) < it.bytes.end.min(bytes.end)
        };
        while let Some((other, region)) =
            regions().find(|it| members >> it.0 & 1 == 0 && meets(it.1, &bytes))
        {
            members |= 1 << other;
            bytes = bytes.start.min(region.bytes.start)..bytes.end.max(region.bytes.end);
        }
        if members.count_ones() > 1 {
            hulls.push(Hull { region: written.at(bytes.clone(), bytes.len()), members });
        }
    }
    hulls
}

impl Hull {
    /// Makes the bytes available to the next command on `queue`, and tells the members where they are.
    pub fn use_on<'a>(
        &'a self,
        queue: &Queue,
        arguments: &[Erased<'_>],
        (uses, pending): (&mut Uses<'a>, &mut PendingTransfers<'a>),
    ) -> Result<()> {
        let address = self.region.address_on(queue.ordered(), Intent::Update, pending)?;
        let members = arguments.iter().enumerate().filter(|it| self.members >> it.0 & 1 == 1);
        for memory in members.filter_map(|it| it.1.memory()) {
            let skipped = memory.region().map_or(0, |it| it.bytes.start - self.region.bytes.start);
            memory.address.set(address.skip(skipped));
        }
        uses.push(Use::Buffer(&self.region, Access::Write));
        Ok(())
    }
}
