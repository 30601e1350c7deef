//! Whether strided arrays share a byte.
//!
//! Each question is whether a sum of terms, each a stride times a bounded index, can equal some number. That is
//! hard in general. But in a real array each stride exceeds all that the smaller ones reach, so a search from the
//! largest stride down has only a few indices to try for each. The search is exact, and gives up only after
//! `MAX_STEPS`.

use std::cmp::Reverse;

use crate::layout::{Layout, MAX_DIMENSIONS};

/// So many steps take some tens of milliseconds.
const MAX_STEPS: usize = 1 << 20;

/// The axes of two arrays, and the bytes within their elements.
const MAX_TERMS: usize = 2 * MAX_DIMENSIONS + 1;

/// The answer is `None` if the search gave up.
pub type Answer = Option<bool>;

/// An array in memory. Its layout has a [span](Layout::span).
#[derive(Clone, Copy, Debug)]
pub struct Footprint {
    /// The address of its lowest byte.
    pub start: usize,
    pub element_size: usize,
    pub layout: Layout,
}

impl Footprint {
    /// The terms whose sums are the distances of its elements from `start`.
    fn terms(&self) -> impl Iterator<Item = Term> {
        terms_of(&self.layout).map(|it| Term { stride: it.stride * self.element_size, ..it })
    }

    /// The distance of its highest byte from `start`, if it has a byte.
    fn reach(&self) -> Option<usize> {
        let in_element = self.element_size.checked_sub(1).filter(|_| !self.layout.is_empty())?;
        Some(self.terms().map(Term::reach).sum::<usize>() + in_element)
    }

    /// Whether the two have a byte in common.
    pub fn overlaps(&self, other: &Self) -> Answer {
        let (low, high) = if self.start <= other.start { (self, other) } else { (other, self) };
        let gap = high.start - low.start;
        let Some((_, reach)) = low.reach().filter(|&it| gap <= it).zip(high.reach()) else {
            return Some(false);
        };
        // Counting the bytes of `high` down from its highest makes all terms positive.
        let in_elements = Term { stride: 1, most: low.element_size + high.element_size - 2 };
        can_sum_to(gap + reach, low.terms().chain(high.terms()).chain([in_elements]))
    }
}

impl Layout {
    /// Whether two indices lead to one element. The layout has a [span](Layout::span).
    pub fn overlaps_itself(&self) -> Answer {
        if self.is_empty() {
            return Some(false);
        }
        let (terms, count) = sorted(terms_of(self));
        // The largest axis on which the two indices differ takes at least one step, and the smaller ones must
        // make up for that. Each of those goes either way, so it counts from its most negative step.
        for (axis, own) in terms[..count].iter().enumerate() {
            let smaller = terms[axis + 1..count].iter().copied();
            let reach: usize = smaller.clone().map(Term::reach).sum();
            let Some(target) = reach.checked_sub(own.stride) else { continue };
            let both_ways = smaller.map(|it| Term { most: 2 * it.most, ..it });
            if can_sum_to(target, both_ways.chain([Term { most: own.most - 1, ..*own }]))? {
                return Some(true);
            }
        }
        Some(false)
    }
}

/// The `stride` times any index from 0 to `most`.
#[derive(Clone, Copy, Default)]
struct Term {
    stride: usize,
    most: usize,
}

impl Term {
    fn reach(self) -> usize {
        self.stride * self.most
    }
}

fn terms_of(layout: &Layout) -> impl Iterator<Item = Term> {
    layout
        .long_axes()
        .map(|(extent, stride)| Term { stride: stride.unsigned_abs(), most: extent - 1 })
}

/// The terms with the largest stride first, and their number.
fn sorted(terms: impl Iterator<Item = Term>) -> ([Term; MAX_TERMS], usize) {
    let mut all = [Term::default(); MAX_TERMS];
    let count = all.iter_mut().zip(terms).map(|(place, term)| *place = term).count();
    all[..count].sort_unstable_by_key(|it| Reverse(it.stride));
    (all, count)
}

/// The terms' reaches have a sum that fits a `usize`.
fn can_sum_to(target: usize, terms: impl Iterator<Item = Term>) -> Answer {
    let (mut terms, count) = sorted(terms.filter(|it| it.reach() > 0));
    // A term that fills the gaps of a larger one makes a single term with it.
    for small in (0..count).rev() {
        for large in (0..small).rev() {
            let (Term { stride, most }, other) = (terms[small], terms[large]);
            if most > 0 && other.stride % stride == 0 && other.stride / stride - 1 <= most {
                (terms[small].most, terms[large].most) = (most + other.reach() / stride, 0);
            }
        }
    }
    let (terms, count) = sorted(terms.into_iter().filter(|it| it.most > 0));
    search(target, &terms[..count], &mut { MAX_STEPS })
}

fn search(target: usize, terms: &[Term], steps: &mut usize) -> Answer {
    *steps = steps.checked_sub(1)?;
    let Some((first, others)) = terms.split_first() else { return Some(target == 0) };
    let reach: usize = others.iter().map(|it| it.reach()).sum();
    // The larger terms give only multiples of their common divisor, so the smaller must reach the remainder.
    let (mut divisor, mut left) = (0, reach + first.reach());
    for term in terms {
        (divisor, left) = (gcd(term.stride, divisor), left - term.reach());
        if target % divisor > left {
            return Some(false);
        }
    }
    let least = target.saturating_sub(reach).div_ceil(first.stride);
    for index in least..=first.most.min(target / first.stride) {
        if search(target - index * first.stride, others, steps)? {
            return Some(true);
        }
    }
    Some(false)
}

fn gcd(a: usize, b: usize) -> usize {
    if b == 0 { a } else { gcd(b, a % b) }
}
