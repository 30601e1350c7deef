//! A value for each byte of a buffer, kept once for each run of bytes that share it.

use std::collections::BTreeMap;
use std::ops::Bound::{Excluded, Unbounded};
use std::ops::Range;

/// A value for each of `len` bytes. A *run* is a range of bytes with equal values. Each call takes
/// linear time in the runs that it touches, and logarithmic time in the others.
pub(crate) struct RangeMap<V> {
    /// Every run but the last, by its end. So a single run needs no allocation and no search.
    earlier: BTreeMap<usize, V>,
    last: V,
    len: usize,
}

impl<V: Clone> RangeMap<V> {
    pub fn new(len: usize, value: V) -> Self {
        Self { earlier: BTreeMap::new(), last: value, len }
    }

    pub fn count(&self) -> usize {
        self.earlier.len() + 1
    }

    /// The value of all bytes, if they are one run.
    pub fn only(&self) -> Option<&V> {
        self.earlier.is_empty().then_some(&self.last)
    }

    /// The runs that have any of `bytes`, cut to those.
    #[inline]
    pub fn within(
        &self,
        bytes: &Range<usize>,
    ) -> impl Iterator<Item = (Range<usize>, &V)> + use<'_, V> {
        let Range { mut start, end } = *bytes;
        // Nearly every map has one run, and a launch that changes queues asks several maps for each buffer.
        let mut earlier =
            (!self.earlier.is_empty()).then(|| self.earlier.range((Excluded(start), Unbounded)));
        std::iter::from_fn(move || {
            (start < end.min(self.len)).then(|| {
                let next = earlier.as_mut().and_then(Iterator::next);
                let (&run_end, value) = next.unwrap_or((&self.len, &self.last));
                (std::mem::replace(&mut start, run_end)..end.min(run_end), value)
            })
        })
    }

    /// Makes a run start at this byte.
    fn split(&mut self, byte: usize) {
        if 0 < byte && byte < self.len {
            match self.earlier.range(byte..).next() {
                Some((&end, _)) if end == byte => {}
                run => _ = self.earlier.insert(byte, run.map_or(&self.last, |it| it.1).clone()),
            }
        }
    }

    /// Changes the value of exactly these bytes, and then joins their runs and the two beside them
    /// wherever neighbours have become equal.
    #[inline]
    pub fn update(&mut self, bytes: &Range<usize>, mut change: impl FnMut(&mut V))
    where
        V: PartialEq,
    {
        if bytes.is_empty() {
            return;
        } else if self.earlier.is_empty() && *bytes == (0..self.len) {
            return change(&mut self.last);
        }
        self.split(bytes.start);
        self.split(bytes.end);
        self.earlier.range_mut(bytes.start + 1..=bytes.end).for_each(|run| change(run.1));
        if bytes.end == self.len {
            change(&mut self.last);
        }
        let mut next = bytes.start.saturating_sub(1);
        while let Some(border) = self.needless_border(next..bytes.end) {
            self.earlier.remove(&border);
            next = border;
        }
    }

    /// The first border within `bytes` that has equal values on both sides.
    fn needless_border(&self, bytes: Range<usize>) -> Option<usize>
    where
        V: PartialEq,
    {
        let mut runs = self.within(&(bytes.start..self.len)).map(|(run, value)| (run.end, value));
        let mut earlier = runs.next()?;
        while earlier.0 <= bytes.end {
            let later = runs.next()?;
            if earlier.1 == later.1 {
                return Some(earlier.0);
            }
            earlier = later;
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::RangeMap;

    #[test]
    fn an_update_compares_only_its_neighbours() {
        const RUNS: usize = 1000;
        thread_local!(static COMPARED: Cell<usize> = const { Cell::new(0) });
        #[derive(Clone)]
        struct Counted(usize);
        impl PartialEq for Counted {
            fn eq(&self, other: &Self) -> bool {
                COMPARED.set(COMPARED.get() + 1);
                self.0 == other.0
            }
        }
        let mut spans = RangeMap::new(RUNS, Counted(0));
        for byte in (0..RUNS).map(|step| step * 389 % RUNS) {
            spans.update(&(byte..byte + 1), |value| value.0 = byte + 1);
        }
        assert_eq!(spans.count(), RUNS);
        spans.update(&(0..RUNS), |value| value.0 = 0);
        assert_eq!(spans.count(), 1);
        assert!(COMPARED.get() <= 3 * RUNS, "{} comparisons", COMPARED.get());
    }

    #[test]
    fn any_two_updates_match_a_value_for_each_byte() {
        const LEN: usize = 5;
        let ranges = || (0..=LEN).flat_map(|start| (start..=LEN).map(move |end| start..end));
        for (first, second) in ranges().flat_map(|a| ranges().map(move |b| (a.clone(), b))) {
            let (mut spans, mut bytes) = (RangeMap::new(LEN, 0), [0; LEN]);
            for (range, added) in [(first, 1), (second, 1), (1..3, -1)] {
                spans.update(&range, |value| *value += added);
                bytes[range].iter_mut().for_each(|value| *value += added);
            }
            assert_eq!(spans.count(), bytes.chunk_by(PartialEq::eq).count());
            for asked in ranges() {
                let found = spans.within(&asked).flat_map(|(run, &value)| run.map(move |_| value));
                assert_eq!(Vec::from_iter(found), bytes[asked.clone()]);
            }
        }
    }
}
