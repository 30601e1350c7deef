//! Fills with an element of any size, from drivers' fills of short powers of two.

use crate::backend::{Address, Command};

/// The commands that repeat `element` over `bytes` bytes, a multiple of its length. `max_pattern`
/// divides the start.
pub(crate) fn commands(
    start: Address,
    bytes: usize,
    element: &[u8],
    max_pattern: usize,
) -> impl Iterator<Item = Command<'_>> {
    pieces(element, bytes, max_pattern).map(move |piece| match piece {
        Piece::Fill { offset, bytes, pattern } => {
            Command::Fill { to: start.skip(offset), bytes, pattern }
        }
        Piece::Repeat { offset, bytes } => {
            Command::Copy { from: start, to: start.skip(offset), bytes }
        }
    })
}

#[derive(Debug)]
enum Piece<'a> {
    Fill {
        offset: usize,
        bytes: usize,
        pattern: &'a [u8],
    },
    /// Copies the first `bytes` bytes to `offset`.
    Repeat {
        offset: usize,
        bytes: usize,
    },
}

/// One fill if the driver can repeat the element. Otherwise the first element piece by piece, and
/// then copies that double what is done.
fn pieces(element: &[u8], bytes: usize, max_pattern: usize) -> impl Iterator<Item = Piece<'_>> {
    let repeats_every = |&period: &usize| {
        element.len().is_multiple_of(period)
            && element[period..] == element[..element.len() - period]
    };
    let period = (1..element.len()).find(repeats_every).unwrap_or(element.len());
    let piece = if period == 0 { 1 } else { (1 << period.trailing_zeros()).min(max_pattern) };
    let (seed, each) = match bytes {
        0 => (0, 0),
        _ if piece == period => (period, bytes),
        _ => (period, piece),
    };
    let fills = (element[..seed].chunks(piece).enumerate())
        .map(move |(index, pattern)| Piece::Fill { offset: index * piece, bytes: each, pattern });
    let repeats = std::iter::successors(Some(seed.max(each)), |done| done.checked_mul(2))
        .take_while(move |&done| done < bytes)
        .map(move |done| Piece::Repeat { offset: done, bytes: done.min(bytes - done) });
    fills.chain(repeats)
}

#[cfg(test)]
mod tests {
    use super::{Piece, pieces};

    #[test]
    fn the_steps_repeat_any_element_within_a_drivers_rules() {
        for (size, count, max_pattern) in (0..40)
            .flat_map(|size| [0, 1, 2, 7, 64].map(|count| (size, count)))
            .flat_map(|(size, count)| [4, 128].map(|max| (size, count, max)))
        {
            let element: Vec<u8> = (0..size).map(|byte| byte % 12 + 1).collect();
            let mut memory = vec![0; element.len() * count];
            for piece in pieces(&element, memory.len(), max_pattern) {
                match piece {
                    Piece::Fill { offset, bytes, pattern } => {
                        assert!(pattern.len().is_power_of_two() && pattern.len() <= max_pattern);
                        assert_eq!((offset % pattern.len(), bytes % pattern.len()), (0, 0));
                        memory[offset..][..bytes]
                            .copy_from_slice(&pattern.repeat(bytes / pattern.len()));
                    }
                    Piece::Repeat { offset, bytes } => {
                        assert!(bytes <= offset, "the copy overlaps");
                        memory.copy_within(..bytes, offset);
                    }
                }
            }
            assert_eq!(memory, element.repeat(count), "{size} bytes, {count} times");
        }
    }

    #[test]
    fn zeros_of_any_size_take_one_command() {
        assert_eq!(pieces(&[0; 24], 2400, 4).count(), 1);
    }
}
