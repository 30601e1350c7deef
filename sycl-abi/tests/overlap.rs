//! The checks on strided arrays, against lists of all their elements.

use std::collections::BTreeSet;

use sycl_abi::layout::{Layout, Span};
use sycl_abi::overlap::Footprint;

struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn layout(&mut self) -> Layout {
        let (dimensions, most) = (1 + self.below(4), [4, 12, 60][self.below(3)]);
        let extents = [(); 4].map(|()| if self.below(40) == 0 { 0 } else { 1 + self.below(4) });
        let strides = [(); 4].map(|()| self.below(2 * most + 1) as isize - most as isize);
        Layout::new(&extents[..dimensions], &strides[..dimensions])
    }
}

/// The distance of each element from the first.
fn elements(layout: &Layout) -> Vec<isize> {
    layout.extents().iter().zip(layout.strides()).fold(vec![0], |all, (&extent, &stride)| {
        all.iter().flat_map(|at| (0..extent as isize).map(move |it| at + it * stride)).collect()
    })
}

fn bytes(array: &Footprint) -> BTreeSet<usize> {
    let all = elements(&array.layout);
    let lowest = all.iter().copied().min().unwrap_or(0);
    let starts = all.iter().map(|at| array.start + at.abs_diff(lowest) * array.element_size);
    starts.flat_map(|start| start..start + array.element_size).collect()
}

#[test]
fn a_layout_agrees_with_its_elements() {
    let (mut random, mut overlapping) = (Random(1), 0);
    for _ in 0..10_000 {
        let layout = random.layout();
        let all = elements(&layout);
        let ends = all.iter().min().zip(all.iter().max());
        let span = ends.map_or(Span::default(), |(low, high)| Span {
            before: low.unsigned_abs(),
            len: high.abs_diff(*low) + 1,
        });
        assert_eq!(layout.span(4), Ok(span), "{layout:?}");
        assert_eq!(layout.is_row_major(), all.iter().copied().eq(0..all.len() as isize));
        let repeats = BTreeSet::from_iter(&all).len() < all.len();
        assert_eq!(layout.overlaps_itself(), Some(repeats), "{layout:?}");
        overlapping += usize::from(repeats);
    }
    assert!((1000..9000).contains(&overlapping), "{overlapping}");
}

#[test]
fn two_arrays_overlap_if_they_share_a_byte() {
    let (mut random, mut overlapping) = (Random(2), 0);
    for _ in 0..10_000 {
        let [a, b] = [(); 2].map(|()| Footprint {
            start: random.below(64),
            element_size: [0, 1, 1, 1, 2, 2, 3, 4][random.below(8)],
            layout: random.layout(),
        });
        let shares = !bytes(&a).is_disjoint(&bytes(&b));
        assert_eq!([a.overlaps(&b), b.overlaps(&a)], [Some(shares); 2], "{a:?} {b:?}");
        overlapping += usize::from(shares);
    }
    assert!((1000..9000).contains(&overlapping), "{overlapping}");
}

/// Each has far more rows than the search has steps.
#[test]
fn parts_of_huge_arrays_are_told_apart() {
    const N: usize = 1 << 24;
    const PITCH: isize = N as isize + 6;
    let part = |first: isize, extents: &[usize], strides: &[isize]| Footprint {
        start: 8 * first as usize,
        element_size: 8,
        layout: Layout::new(extents, strides),
    };
    let interior = part(PITCH + 1, &[N, N], &[PITCH, 1]);
    let cases = [
        (interior, part(0, &[N], &[PITCH]), false),
        (interior, part(N as isize + 1, &[N], &[PITCH]), false),
        (interior, part(N as isize, &[N], &[PITCH]), true),
        (part(0, &[N, N / 2], &[PITCH, 2]), part(1, &[N / 2, N], &[2, PITCH]), false),
        (part(0, &[N, 9], &[2 * PITCH, 1]), part(9, &[N, 9], &[3 * PITCH, 1]), false),
        (part(0, &[N, 9], &[2 * PITCH, 1]), part(PITCH + 8, &[N, 9], &[3 * PITCH, 1]), true),
        (part(0, &[N, N / 4], &[2 * PITCH, 2]), part(1, &[N, N / 4], &[3 * PITCH, 4]), false),
    ];
    for (a, b, shares) in cases {
        assert_eq!(a.overlaps(&b), Some(shares), "{a:?} {b:?}");
        assert_eq!([a, b].map(|it| it.layout.overlaps_itself()), [Some(false); 2]);
    }
}

#[test]
fn a_layout_that_no_memory_has_is_refused() {
    let refused = [
        Layout::new(&[], &[]),
        Layout::new(&[1; 5], &[1; 5]),
        Layout::new(&[2], &[isize::MIN]),
        Layout::new(&[2], &[isize::MAX / 4]),
        Layout::new(&[1 << 32, 1 << 32], &[0, 0]),
        Layout::row_major(&[usize::MAX, usize::MAX]),
    ];
    refused.iter().for_each(|layout| assert!(layout.span(4).is_err(), "{layout:?}"));
    assert_eq!(Layout::new(&[usize::MAX, 0], &[isize::MIN; 2]).span(4), Ok(Span::default()));
}
