//! A value for each byte of a buffer, kept once for each run of bytes that share it.

use std::ops::Range;

/// Each run's end and value, in order. There is at least one.
pub(crate) struct Spans<V>(Vec<(usize, V)>);

impl<V: Clone> Spans<V> {
    pub fn new(len: usize, value: V) -> Self {
        Self(vec![(len, value)])
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }

    /// The index of the run that has this byte.
    #[inline]
    fn find(&self, byte: usize) -> usize {
        self.0.partition_point(|run| run.0 <= byte)
    }

    /// The runs that have any of `bytes`, cut to those.
    #[inline]
    pub fn within(&self, bytes: &Range<usize>) -> impl Iterator<Item = (Range<usize>, &V)> {
        let Range { mut start, end } = *bytes;
        self.0[self.find(start)..].iter().map_while(move |(run_end, value)| {
            let part = start..end.min(*run_end);
            start = part.end;
            (!part.is_empty()).then_some((part, value))
        })
    }

    /// Makes a run start at this byte, and returns its index.
    fn split(&mut self, byte: usize) -> usize {
        let index = self.find(byte);
        let start = index.checked_sub(1).map_or(0, |before| self.0[before].0);
        if start == byte {
            return index;
        }
        self.0.insert(index, (byte, self.0[index].1.clone()));
        index + 1
    }

    /// Changes the value of exactly these bytes. Returns how many runs they were in.
    #[inline]
    pub fn update(&mut self, bytes: &Range<usize>, mut change: impl FnMut(&mut V)) -> usize {
        let runs = match &mut self.0[..] {
            _ if bytes.is_empty() => 0..0,
            [(len, _)] if *bytes == (0..*len) => 0..1,
            _ => self.split(bytes.start)..self.split(bytes.end),
        };
        self.0[runs.clone()].iter_mut().for_each(|run| change(&mut run.1));
        runs.len()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.0.iter_mut().map(|run| &mut run.1)
    }

    /// Joins the neighbours that are alike.
    pub fn join(&mut self, are_alike: impl Fn(&V, &V) -> bool) {
        self.0.dedup_by(|later, earlier| {
            let joins = are_alike(&earlier.1, &later.1);
            if joins {
                earlier.0 = later.0;
            }
            joins
        });
    }
}

#[cfg(test)]
mod tests {
    use super::Spans;

    #[test]
    fn any_two_updates_match_a_value_for_each_byte() {
        const LEN: usize = 5;
        let ranges = || (0..=LEN).flat_map(|start| (start..=LEN).map(move |end| start..end));
        for (first, second) in ranges().flat_map(|a| ranges().map(move |b| (a.clone(), b))) {
            let (mut spans, mut bytes) = (Spans::new(LEN, 0), [0; LEN]);
            for range in [first, second] {
                spans.update(&range, |value| *value += 1);
                bytes[range].iter_mut().for_each(|value| *value += 1);
            }
            spans.join(PartialEq::eq);
            assert_eq!(spans.count(), bytes.chunk_by(PartialEq::eq).count());
            for asked in ranges() {
                let found = spans.within(&asked).flat_map(|(run, &value)| run.map(move |_| value));
                assert_eq!(Vec::from_iter(found), bytes[asked.clone()]);
            }
        }
    }
}
