//! Fills memory with an element of any size, although a driver repeats only a short pattern whose length
//! is a power of two.

use crate::backend::{Address, Command};

/// The commands that repeat `element` over `bytes` bytes, a multiple of its length. `max_pattern` is the
/// longest pattern that the driver can repeat from `start`.
///
/// That is one fill if the driver can repeat the element. Otherwise fills write the first element piece
/// by piece, and then each copy doubles what is written.
pub(crate) fn commands(
    start: Address,
    bytes: usize,
    element: &[u8],
    max_pattern: usize,
) -> impl Iterator<Item = Command<'_>> {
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
    let fills = (element[..seed].chunks(piece).enumerate()).map(move |(index, pattern)| {
        Command::Fill { to: start.skip(index * piece), bytes: each, pattern }
    });
    let repeats = std::iter::successors(Some(seed.max(each)), |done| done.checked_mul(2))
        .take_while(move |&done| done < bytes)
        .map(move |done| Command::Copy {
            from: start,
            to: start.skip(done),
            bytes: done.min(bytes - done),
        });
    fills.chain(repeats)
}

#[cfg(test)]
mod tests {
    use super::{Address, Command, commands};

    #[test]
    fn the_commands_repeat_any_element_within_a_drivers_rules() {
        for (size, count, max_pattern) in (0..40)
            .flat_map(|size| [0, 1, 2, 7, 64].map(|count| (size, count)))
            .flat_map(|(size, count)| [4, 128].map(|max| (size, count, max)))
        {
            let element: Vec<u8> = (0..size).map(|byte| byte % 12 + 1).collect();
            let mut memory = vec![0; element.len() * count];
            for command in commands(Address::default(), memory.len(), &element, max_pattern) {
                match command {
                    Command::Fill { to: Address { offset, .. }, bytes, pattern } => {
                        assert!(pattern.len().is_power_of_two() && pattern.len() <= max_pattern);
                        assert_eq!((offset % pattern.len(), bytes % pattern.len()), (0, 0));
                        memory[offset..][..bytes]
                            .copy_from_slice(&pattern.repeat(bytes / pattern.len()));
                    }
                    Command::Copy {
                        from: Address { offset: 0, .. },
                        to: Address { offset, .. },
                        bytes,
                    } => {
                        assert!(bytes <= offset, "the copy overlaps");
                        memory.copy_within(..bytes, offset);
                    }
                    _ => panic!("neither a fill nor a copy from the start"),
                }
            }
            assert_eq!(memory, element.repeat(count), "{size} bytes, {count} times");
        }
    }

    #[test]
    fn zeros_of_any_size_take_one_command() {
        assert_eq!(commands(Address::default(), 2400, &[0; 24], 4).count(), 1);
    }
}
