//! A divergent kernel faults on a device exactly when it does on the native CPU, and otherwise agrees with it.

use sycl::prelude::*;

use crate::Verdict;
use crate::random::Random;

/// The work-items of a launch. They are few, so that they often agree by chance, and fit in one sub-group.
const SIZE: usize = 2;

const LAUNCHES: usize = 48;

type Launch = fn(&Queue, [u32; 4], &mut Buffer<u32>) -> sycl::Result<Event>;

/// One kernel with the group's collectives, and the same with the sub-group's.
pub struct Launches {
    pub of_group: Launch,
    pub of_sub_group: Launch,
}

/// Each work-item's result, or `None` if only some reached a collective.
fn results(launch: Launch, queue: &Queue, input: [u32; 4]) -> sycl::Result<Option<Vec<u32>>> {
    let mut out = Buffer::zeroed(queue, SIZE)?;
    launch(queue, input, &mut out)?;
    match queue.wait() {
        Err(error) if error.to_string().contains("only some work-items") => Ok(None),
        ended => ended.and_then(|()| out.to_vec()).map(Some),
    }
}

impl Launches {
    pub fn compare(&self, seed: u64, queue: &Queue) -> Verdict {
        // The native CPU is itself compared with another device, if there is one.
        let is_native = |device: &Device| device.has(Aspect::Native);
        let other =
            sycl::devices()?.into_iter().find(|it| is_native(it) != is_native(queue.device()));
        let reference = &Queue::new(other.as_ref().unwrap_or(queue.device()))?;
        let mut forms = vec![("group", self.of_group)];
        // A sub-group that holds the whole group must behave as the group does.
        if queue.device().sub_group_sizes().iter().min().is_some_and(|&least| least >= SIZE) {
            forms.push(("sub-group", self.of_sub_group));
        }
        let mut random = Random::new(seed);
        for _ in 0..LAUNCHES {
            let input = [(); 4].map(|()| random.below(1 << SIZE) as u32);
            let expected = results(self.of_group, reference, input)?;
            for &(scope, launch) in &forms {
                let got = results(launch, queue, input)?;
                if got != expected {
                    return Err(format!(
                        "for {input:?} the {scope} gives {got:?}, not {expected:?}"
                    )
                    .into());
                }
            }
        }
        Ok(())
    }
}
