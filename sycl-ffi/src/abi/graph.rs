//! Graphs: their replays, and their native handles in and out.

use std::sync::Mutex;

use sycl::hal::lock;
use sycl::{Context, Graph};

use super::arguments::list;
use super::device::{backend_of, sycl_backend_t};
use super::handle::*;
use super::native::{import_with, sycl_import_t, sycl_native_t};
use super::recording::HeldRecording;
use super::status::sycl_status_t;
use super::task::{sycl_access_t, uses_of};
use super::vendor;

/// The graph behind a handle. Its lock stands for Rust's mutable borrow, so that any thread can replay it.
pub(super) struct HeldGraph {
    graph: Mutex<Graph>,
    /// This and the next are outside the lock, since a native command may ask for them during a replay.
    pub context: Context,
    pub is_native: bool,
}

impl HeldGraph {
    fn new(graph: Graph) -> Self {
        Self { context: graph.context().clone(), is_native: graph.is_native(), graph: graph.into() }
    }
}

/// A graph of the commands that have been recorded so far. It keeps their buffers, kernels and tasks, but
/// memory that was given as a pointer must outlive its replays. On CUDA and HIP this call runs the native
/// commands, on a stream that is being captured. Elsewhere each replay does.
#[unsafe(no_mangle)]
pub extern "C" fn sycl_graph_create(
    recording: Option<&sycl_recording_t>,
    result: Option<&mut *mut sycl_graph_t>,
) -> sycl_status_t {
    create(result, || get::<HeldRecording>(recording, "recording")?.0.graph().map(HeldGraph::new))
}

/// Runs a graph as one command, ordered as a kernel with all its buffers would be. Any queue of its context
/// and device can. While the application captures the queue's stream, a recorded graph goes into the
/// application's, and must then be kept as for `sycl_graph_get_native`.
///
/// # Safety
/// The rule for threads holds for the graph's buffers.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_queue_replay(
    queue: Option<&sycl_queue_t>,
    graph: Option<&sycl_graph_t>,
    event: Option<&mut *mut sycl_event_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise, and the graph is locked.
    submit(queue, event, |queue| unsafe {
        queue.replay_unchecked(&lock(&get::<HeldGraph>(graph, "graph")?.graph))
    })
}

/// Lends a recorded graph as a `CUgraph` or a `hipGraph_t`, for as long as `graph` lives. `queue` is the one
/// on whose stream the application launches it: the graph's buffers are lent there as by
/// `sycl_buffer_get_native`, and a wait or a poll of it reports a kernel's fault. The driver's copies keep
/// no buffer, bundle or task alive, so keep `graph` until their last launch has been enqueued.
///
/// # Safety
/// As for `sycl_queue_replay`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_graph_get_native(
    graph: Option<&sycl_graph_t>,
    queue: Option<&sycl_queue_t>,
    backend: sycl_backend_t,
    result: Option<&mut sycl_native_t>,
) -> sycl_status_t {
    answer(result, || {
        let (held, queue) = (get::<HeldGraph>(graph, "graph")?, get(queue, "queue")?);
        // SAFETY: the caller's promise, and the graph is locked.
        Ok(unsafe { vendor::lend_graph(&lock(&held.graph), queue, backend_of(backend)?)? }.handle)
    })
}

/// Imports a `CUgraphExec` or a `hipGraphExec_t`, whose replays are ordered by the `accesses`. The result
/// keeps their buffers.
///
/// # Safety
/// The handle is an executable graph of this context. It uses no other buffers, and writes only the accesses
/// that say so.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn sycl_graph_import(
    import: *const sycl_import_t,
    context: Option<&sycl_context_t>,
    accesses: *const sycl_access_t,
    access_count: usize,
    result: Option<&mut *mut sycl_graph_t>,
) -> sycl_status_t {
    // SAFETY: the caller's promise.
    unsafe {
        import_with(import, result, |import| {
            let uses = uses_of(list(accesses, access_count, "accesses")?, 0)?;
            let buffers = uses.iter().map(Into::into).collect();
            import.graph(get(context, "context")?, buffers).map(HeldGraph::new)
        })
    }
}
