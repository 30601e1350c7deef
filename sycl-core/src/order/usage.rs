//! Which commands a buffer's next use must follow.

use std::sync::Arc;

use super::{Stamp, Timeline};
use crate::Result;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Read,
    Write,
}

#[derive(Default)]
pub(crate) struct Usage {
    write: Option<Stamp>,
    /// Since the write, the last on each timeline.
    reads: Vec<Stamp>,
    /// The queue on which foreign code may read and write the buffer at any time.
    lent_on: Option<Arc<Timeline>>,
}

impl Usage {
    pub fn last_write(&self) -> Option<Stamp> {
        self.write.clone()
    }

    /// Adds the unfinished commands that an access from `user`, or from the host, must wait for.
    #[inline]
    pub fn conflicts(
        &self,
        access: Access,
        user: Option<&Arc<Timeline>>,
        into: &mut Vec<Stamp>,
    ) -> Result<()> {
        let is_user =
            |timeline: &Arc<Timeline>| user.is_some_and(|user| Arc::ptr_eq(user, timeline));
        // A timeline that has read since the write is behind it already.
        let write =
            self.write.iter().filter(|_| !self.reads.iter().any(|read| is_user(&read.timeline)));
        let reads = self.reads.iter().filter(|_| access == Access::Write);
        for stamp in write.chain(reads) {
            if !is_user(&stamp.timeline) && !stamp.timeline.has_completed(stamp.serial) {
                into.push(stamp.clone());
            }
        }
        if let Some(lender) = self.lent_on.as_ref().filter(|lender| !is_user(lender)) {
            into.push(lender.after_foreign_work()?);
        }
        Ok(())
    }

    #[inline]
    pub fn record(&mut self, access: Access, timeline: &Arc<Timeline>, serial: u64) {
        let is_ours = |stamp: &&mut Stamp| Arc::ptr_eq(&stamp.timeline, timeline);
        let stamp = || Stamp { timeline: timeline.clone(), serial };
        if access == Access::Write {
            self.reads.clear();
            match self.write.as_mut().filter(is_ours) {
                Some(write) => write.serial = serial,
                None => self.write = Some(stamp()),
            }
        } else if let Some(read) = self.reads.iter_mut().find(is_ours) {
            // Threads that share a queue can get here out of order.
            read.serial = read.serial.max(serial);
        } else {
            self.reads.retain(|read| !read.timeline.has_completed(read.serial));
            self.reads.push(stamp());
        }
    }

    /// Notes that the host wrote the whole buffer, after every earlier use.
    pub fn record_host_write(&mut self) {
        self.write = None;
        self.reads.clear();
    }

    pub fn is_lent(&self) -> bool {
        self.lent_on.is_some()
    }

    /// Whether a use may not have reached its driver yet.
    pub fn is_held_back(&self) -> bool {
        self.write.iter().chain(&self.reads).any(|stamp| stamp.timeline.is_holding())
    }

    pub fn lend_on(&mut self, timeline: &Arc<Timeline>) {
        timeline.lend_buffer();
        self.lent_on = Some(timeline.clone());
    }
}
