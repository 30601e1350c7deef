//! A strand runs one queue's jobs in order on the shared pool, without ever blocking a worker.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rayon::ThreadPool;
use sycl_core::hal::lock;

/// The most queues whose jobs run at once. While a rayon worker waits for the pieces of one job, it may
/// start another queue's job on the same stack. The limit keeps such nested jobs from overflowing the
/// stack.
const MAX_RUNNING_STRANDS: usize = 32;

static SCHEDULER: Mutex<Scheduler> = Mutex::new(Scheduler { running: 0, waiting: VecDeque::new() });

/// Keeps the number of running jobs within [`MAX_RUNNING_STRANDS`]. Further queues wait in turn.
struct Scheduler {
    running: usize,
    waiting: VecDeque<Arc<Strand>>,
}

pub enum Job {
    Run(Box<dyn FnOnce() + Send>),
    /// Holds the queue's later jobs until another queue has reached this fence.
    After(HostFence),
}

/// A point in a queue, which is reached when `queue` has finished `jobs` jobs.
#[derive(Clone)]
pub struct HostFence {
    pub queue: Arc<Strand>,
    pub jobs: u64,
}

/// Jobs that run one at a time, in the order in which they were pushed.
pub struct Strand {
    pool: &'static ThreadPool,
    state: Mutex<State>,
    progressed: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<Job>,
    submitted: u64,
    finished: u64,
    /// The queues that wait for this one, each with the number of jobs that this one must have
    /// finished.
    followers: Vec<(u64, Arc<Strand>)>,
    /// The lowest number of finished jobs that a host thread waits for. The threads are woken only
    /// when it is reached.
    awaited: Option<u64>,
}

impl Strand {
    pub fn new(pool: &'static ThreadPool) -> Arc<Self> {
        Arc::new(Self { pool, state: Mutex::default(), progressed: Condvar::new() })
    }

    pub fn submitted(&self) -> u64 {
        lock(&self.state).submitted
    }

    pub fn has_finished(&self, count: u64) -> bool {
        lock(&self.state).finished >= count
    }

    /// Blocks until the queue has finished `count` jobs.
    pub fn wait(&self, count: u64) {
        let mut state = lock(&self.state);
        while state.finished < count {
            state.awaited = Some(state.awaited.map_or(count, |other| other.min(count)));
            state = self.progressed.wait(state).unwrap_or_else(PoisonError::into_inner);
        }
    }

    pub fn push(self: &Arc<Self>, job: Job) {
        let mut state = lock(&self.state);
        let was_idle = state.finished == state.submitted;
        state.submitted += 1;
        state.jobs.push_back(job);
        drop(state);
        if was_idle {
            self.clone().schedule();
        }
    }

    /// Runs `work` on this thread as the queue's next job, if the queue is idle. Returns whether `work`
    /// ran.
    pub fn try_run(self: &Arc<Self>, work: impl FnOnce()) -> bool {
        let mut state = lock(&self.state);
        let is_idle = state.finished == state.submitted;
        if is_idle {
            state.submitted += 1;
            drop(state);
            work();
            self.clone().finish_job();
        }
        is_idle
    }

    fn schedule(self: Arc<Self>) {
        let mut scheduler = lock(&SCHEDULER);
        if scheduler.running == MAX_RUNNING_STRANDS {
            return scheduler.waiting.push_back(self);
        }
        scheduler.running += 1;
        drop(scheduler);
        self.spawn_next_job();
    }

    /// Spawns a rayon task that runs just one job. A worker may take the task in the middle of another
    /// queue's kernel, and must get back to that kernel soon.
    fn spawn_next_job(self: Arc<Self>) {
        self.pool.spawn_fifo(move || {
            self.run_next_job();
            let mut scheduler = lock(&SCHEDULER);
            match scheduler.waiting.pop_front() {
                Some(next) => next.spawn_next_job(),
                None => scheduler.running -= 1,
            }
        });
    }

    fn run_next_job(self: Arc<Self>) {
        let job = lock(&self.state).jobs.pop_front();
        match job {
            Some(Job::Run(work)) => work(),
            Some(Job::After(HostFence { queue: leader, jobs: count })) => {
                let mut leader = lock(&leader.state);
                if leader.finished < count {
                    return leader.followers.push((count, self));
                }
            }
            None => return,
        }
        self.finish_job();
    }

    /// Counts the current job as finished, wakes whoever waited for it, and schedules the next.
    fn finish_job(self: Arc<Self>) {
        let mut state = lock(&self.state);
        state.finished += 1;
        let finished = state.finished;
        let released: Vec<_> = state.followers.extract_if(.., |held| held.0 <= finished).collect();
        let wakes_host = state.awaited.take_if(|count| *count <= finished).is_some();
        let has_more = finished < state.submitted;
        drop(state);
        if wakes_host {
            self.progressed.notify_all();
        }
        for (_, follower) in released {
            self.pool.spawn_fifo(|| follower.finish_job());
        }
        if has_more {
            self.schedule();
        }
    }
}
