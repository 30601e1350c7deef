//! The launches that may still be running on a GPU. This reports their faults, and keeps their arrays
//! alive until they finish.
//!
//! Asking the driver costs a fifth of a launch, so most calls only look at the fault slots in the host's
//! memory. Nothing here uses a stream itself, which may be capturing or destroyed by then.
//!
//! The lock is taken only while the thread is detached from the interpreter. So PyO3 puts off the release
//! of each Python object that is dropped under it, and no destructor can call back in.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use pyo3::prelude::*;
use sycl::{Event, Result};

use crate::errors::exception;
use crate::frameworks::Framework;
use crate::lock;
use crate::streams::{CurrentStream, Stream};

/// How often a call asks the driver about every stream, and forgets the idle ones.
const CALLS_PER_SWEEP: u64 = 256;

/// The arrays that are kept for one stream may take this fraction of the device's memory. Beyond that,
/// a call that brings new ones waits, so that a loop with temporaries cannot run ahead and fill the device.
const MEMORY_DIVISOR: u64 = 16;

/// How often the background thread looks for arrays to release.
const RELEASE_INTERVAL: Duration = Duration::from_millis(10);

/// `synchronize` polls, so that it can be interrupted. After `SPIN` it sleeps between polls, for a sixteenth
/// of the time so far. It looks for signals every `LONGEST_SLEEP`.
const SPIN: Duration = Duration::from_millis(1);
const LONGEST_SLEEP: Duration = Duration::from_millis(20);

static ALL: Mutex<All> = Mutex::new(All { streams: Vec::new(), calls: 0, has_releaser: false });

struct All {
    streams: Vec<Watched>,
    calls: u64,
    has_releaser: bool,
}

/// An array that a launch uses.
pub struct Kept {
    pub address: usize,
    pub bytes: usize,
    pub owner: Py<PyAny>,
}

/// One stream's launches, which are numbered from 1.
struct Watched {
    stream: &'static Stream,
    launches: u64,
    finished: u64,
    /// An event after the launch of this number. There is only one at a time, because each closes a page
    /// of fault slots, and a new page is slow to allocate.
    awaited: Option<(Event, u64)>,
    /// Each array by its address and size, with the last launch that uses it.
    arrays: BTreeMap<(usize, usize), (Py<PyAny>, u64)>,
    bytes: u64,
    /// On HIP an event needs its stream, so the stream's owner is kept too.
    owner: Option<Py<PyAny>>,
    /// A framework that has captured a launch here. Its replays may fault at any time, so the stream is
    /// watched for good.
    capturer: Option<&'static Framework>,
}

impl Watched {
    /// Learns which launches have finished, and releases their arrays. It does not block.
    fn advance(&mut self) -> Result<()> {
        while self.finished < self.launches {
            if self.awaited.is_none() {
                self.awaited = self.stream.queue.last_event()?.map(|it| (it, self.launches));
            }
            match &self.awaited {
                Some((event, number)) if event.is_finished()? => self.finished = *number,
                _ => return Ok(()),
            }
            self.awaited = None;
            let unused = self.arrays.extract_if(.., |_, kept| kept.1 <= self.finished);
            self.bytes -= unused.map(|((_, bytes), _)| bytes as u64).sum::<u64>();
        }
        self.owner = None;
        Ok(())
    }

    /// Keeps the last launch's arrays, and returns whether any is new.
    fn keep(&mut self, arrays: Vec<Kept>) -> bool {
        let before = self.arrays.len();
        for Kept { address, bytes, owner } in arrays {
            match self.arrays.entry((address, bytes)) {
                Entry::Occupied(kept) => kept.into_mut().1 = self.launches,
                Entry::Vacant(place) => {
                    place.insert((owner, self.launches));
                    self.bytes += bytes as u64;
                }
            }
        }
        self.arrays.len() > before
    }
}

impl All {
    fn watch(&mut self, stream: &'static Stream) -> &mut Watched {
        let known = self.streams.iter().position(|it| ptr::eq(it.stream, stream));
        let index = known.unwrap_or(self.streams.len());
        self.streams.extend(known.is_none().then(|| Watched {
            stream,
            launches: 0,
            finished: 0,
            awaited: None,
            arrays: BTreeMap::new(),
            bytes: 0,
            owner: None,
            capturer: None,
        }));
        &mut self.streams[index]
    }

    fn report(&self) -> Result<()> {
        self.streams.iter().try_for_each(|it| it.stream.queue.report_visible_fault())
    }

    /// Reports a fault of any launch that has finished. If there is none, forgets the idle streams.
    fn sweep(&mut self) -> Result<()> {
        self.streams.iter_mut().try_for_each(Watched::advance)?;
        self.report()?;
        self.streams.retain(|it| it.finished < it.launches || it.capturer.is_some());
        Ok(())
    }
}

/// Returns one fault of an earlier launch, if any is known. Each is returned once.
pub fn report_fault() -> Result<()> {
    let mut all = lock(&ALL);
    all.calls += 1;
    if all.calls.is_multiple_of(CALLS_PER_SWEEP) { all.sweep() } else { all.report() }
}

/// Watches the launch that has just been submitted with this `event`.
pub fn add(current: CurrentStream, event: Event, arrays: Vec<Kept>) {
    let CurrentStream { stream, framework, owner } = current;
    let mut all = lock(&ALL);
    let watched = all.watch(stream);
    if event.is_in_a_graph() {
        // As for the framework's own operations, whoever replays a graph keeps its arrays.
        watched.capturer = Some(framework);
        return;
    }
    watched.launches += 1;
    watched.owner = owner.or(watched.owner.take());
    if !watched.keep(arrays) {
        return;
    }
    // The launch has been made, so an error of the driver's is left for the next call to find.
    let _ = watched.advance();
    let is_too_much = watched.bytes > stream.queue.device().global_mem_size() / MEMORY_DIVISOR;
    let earlier = watched.awaited.clone().filter(|it| is_too_much && it.1 < watched.launches);
    if !all.has_releaser {
        let builder = thread::Builder::new().name("sycl-release".into());
        all.has_releaser = builder.spawn(release_arrays).is_ok();
    }
    drop(all);
    if earlier.is_some_and(|it| it.0.finish().is_ok()) {
        let _ = lock(&ALL).watch(stream).advance();
    }
}

/// Releases arrays until none is kept, so that their memory returns even if no call follows.
fn release_arrays() {
    let count = |all: &All| all.streams.iter().map(|it| it.arrays.len()).sum::<usize>();
    loop {
        thread::sleep(RELEASE_INTERVAL);
        let mut all = lock(&ALL);
        let before = count(&all);
        let advanced = all.streams.iter_mut().try_for_each(Watched::advance);
        let left = count(&all);
        let goes_on = left > 0 && advanced.is_ok();
        all.has_releaser = goes_on;
        drop(all);
        if left < before {
            // Attaching is when PyO3 releases the objects.
            Python::try_attach(|_| ());
        }
        if !goes_on {
            return;
        }
    }
}

/// Waits for every launch so far, and raises one fault if there is any.
pub fn synchronize(py: Python<'_>) -> PyResult<()> {
    let raise = |error| exception(py, &error, "");
    // A graph is replayed on its framework's current stream.
    let capturers: Vec<_> = py.detach(|| {
        lock(&ALL).streams.iter().filter_map(|it| Some((it.capturer?, it.stream.device))).collect()
    });
    for (framework, device) in capturers {
        let current = CurrentStream::of(py, framework, device)?;
        let mark = || current.stream.queue.marker().map(|it| add(current, it, Vec::new()));
        py.detach(mark).map_err(raise)?;
    }
    let last_events = || -> Result<Vec<_>> {
        lock(&ALL)
            .streams
            .iter()
            .filter_map(|it| it.stream.queue.last_event().transpose())
            .collect()
    };
    let start = Instant::now();
    for event in py.detach(last_events).map_err(raise)? {
        while !py.detach(|| poll_a_while(&event, start)).map_err(raise)? {
            py.check_signals()?;
        }
    }
    py.detach(|| lock(&ALL).sweep()).map_err(raise)
}

/// Whether the event finished within [`LONGEST_SLEEP`], in a wait that began at `start`.
fn poll_a_while(event: &Event, start: Instant) -> Result<bool> {
    let deadline = Instant::now() + LONGEST_SLEEP;
    while !event.is_finished()? {
        match start.elapsed() {
            waited if start + waited > deadline => return Ok(false),
            waited if waited < SPIN => thread::yield_now(),
            waited => thread::sleep((waited / 16).min(LONGEST_SLEEP)),
        }
    }
    Ok(true)
}
