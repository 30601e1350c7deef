//! A clone calls the marked impls of its parts where the host does, and nowhere else.

use sycl::prelude::*;

use super::digest::{Digest, append, digests, drain};
use super::oracle::{all_pairs, equal, subject};
use crate::harness::Outcome;

tests! {
    on_each_device: clones_call_the_impls_of_their_parts;
}

/// Counts how often it has been cloned. Cloning a zero panics.
#[device]
#[derive(Copy)]
struct Age(u64);

#[device]
#[expect(clippy::non_canonical_clone_impl)]
impl Clone for Age {
    fn clone(&self) -> Self {
        assert!(self.0 != 0, "cloned a zero");
        Self(self.0 + 100)
    }
}

#[device]
impl Digest for Age {
    fn digest(&self) -> u64 {
        self.0
    }
}

#[device]
#[derive(Clone)]
struct Family(Age, Option<Age>, [Age; 2]);

#[device]
#[derive(Clone)]
enum Either {
    Nobody,
    One(Age),
    Two { first: Age, second: Age },
}

/// Rustc derives a plain copy for this one, but not for the next two.
#[device]
#[derive(Clone, Copy)]
struct Copied(Age);

#[device]
#[derive(Clone, Copy)]
struct Generic<T: Copy>(T);

#[rustfmt::skip]
#[device]
#[derive(Clone)]
#[derive(Copy)]
struct Late(Age);

digests!(fn clones, CLONES(a, b: u64) {
    let (first, second, n) = (Age(*a), Age(*b), *b as usize);
    let mut ages = [first, second, Age(7)];
} {
    { let Family(x, y, z) = Family(first, (n > 1).then_some(second), [Age(3), Age(4)]).clone(); (x, y, z) };
    match (match n { 0 => Either::Nobody, 1 => Either::One(first), _ => Either::Two { first, second } }).clone() {
        Either::Nobody => 0,
        Either::One(age) => age.0,
        Either::Two { first, second } => append(first.0, second.0),
    };
    (Copied(first).clone().0, Generic(second).clone().0, Late(second).clone().0);
    (first, (n, &second)).clone(); [first; 40].clone()[n]; Some(&first).cloned();
    { let get = move || first; get.clone()() }; { let get = || first; get.clone()() };
    { ages[..n].fill(first); ages }; ages.iter().cloned().nth(n); ages.iter().copied().nth(n);
    { let mut rest = ages.into_iter(); rest.nth(n); drain(rest.clone()) };
    drain(ages.into_iter().skip(n).clone()); drain(ages.iter().skip(n).clone());
    { let mut all = (0..1).map(move |_| first).chain(Some(second)); all.nth(n); drain(all.clone()) };
});

fn clones_call_the_impls_of_their_parts(queue: &Queue) -> Outcome {
    subject!(clones).compare(queue, CLONES, &all_pairs(&[0, 1, 2, 3]), equal)
}
