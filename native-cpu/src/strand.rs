//! A strand runs one queue's jobs in order on the shared pool, without ever blocking a worker.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use rayon::ThreadPool;
use sycl_core::hal::lock;

/// A worker that waits inside one strand's job takes another strand's, on the same stack. This bounds
/// how deep that goes.
const MAX_RUNNING_STRANDS: usize = 32;

static TURNS: Mutex<Turns> = Mutex::new(Turns { running: 0, waiting: VecDeque::new() });

struct Turns {
    running: usize,
    waiting: VecDeque<Arc<Strand>>,
}

pub enum Job {
    Run(Box<dyn FnOnce() + Send>),
    /// Holds the strand until another has finished this many jobs.
    After(Arc<Strand>, u64),
}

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
    /// Strands that are held until this one has finished so many jobs.
    followers: Vec<(u64, Arc<Strand>)>,
    /// The least count that a host thread waits for.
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

    /// Runs `work` on this thread as the next job, if nothing is before it. Returns whether it did.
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
        let mut turns = lock(&TURNS);
        if turns.running == MAX_RUNNING_STRANDS {
            return turns.waiting.push_back(self);
        }
        turns.running += 1;
        drop(turns);
        self.take_turn();
    }

    /// One job a task: a worker may take this task in the middle of another queue's kernel, and
    /// must get back to that soon.
    fn take_turn(self: Arc<Self>) {
        self.pool.spawn_fifo(move || {
            self.run_next_job();
            let mut turns = lock(&TURNS);
            match turns.waiting.pop_front() {
                Some(next) => next.take_turn(),
                None => turns.running -= 1,
            }
        });
    }

    fn run_next_job(self: Arc<Self>) {
        let job = lock(&self.state).jobs.pop_front();
        match job {
            Some(Job::Run(work)) => work(),
            Some(Job::After(leader, count)) => {
                let mut leader = lock(&leader.state);
                if leader.finished < count {
                    return leader.followers.push((count, self));
                }
            }
            None => return,
        }
        self.finish_job();
    }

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
