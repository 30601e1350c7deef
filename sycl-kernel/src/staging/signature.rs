//! A kernel's parameters, and the code that runs before the user's.

use std::cell::RefCell;
use std::panic::Location;

use sycl_compiler::KernelInfo;
use sycl_compiler::ir::{BinaryOp, Builder, Comparison, Scalar, Type};

use super::places::Storage;
use super::{Shape, Stage, Staged, State, Val, val};
use crate::param::Param;

/// Collects parameters, in the order of their words, until the body begins.
pub struct Signature {
    builder: Builder,
    dimensions: usize,
    values: Vec<Staged>,
}

impl Signature {
    pub(crate) fn new(info: &KernelInfo) -> Self {
        Self {
            builder: Builder::new(info.short_name()),
            dimensions: info.dimensions().unwrap_or(1),
            values: vec![Staged::default()],
        }
    }

    pub fn param<P: Param>(&mut self, name: &'static str) -> Val<P> {
        P::declare(self, name);
        val(self.values.len() - 1)
    }

    pub(crate) fn add(&mut self, name: &'static str, shape: Shape, words: &[Type]) {
        let leaves = words.iter().map(|&ty| self.builder.parameter(ty, name)).collect();
        self.values.push(Staged { shape, leaves });
    }

    /// Dismisses work-items past the range, and points own elements and the `Item` at this one.
    pub fn begin(self, overflow_checks: bool) -> Stage {
        let Self { mut builder, dimensions, mut values } = self;
        let extents: Vec<_> = (0..dimensions)
            .map(|_| builder.parameter(Type::Scalar(Scalar::U64), "extent"))
            .collect();
        let count = (extents[1..].iter())
            .fold(extents[0], |count, &extent| builder.binary(BinaryOp::Mul, count, extent));
        let linear_id = builder.work_item();
        builder.name(linear_id, "linear_id");
        let spare = builder.compare(Comparison::Ge, linear_id, count);
        builder.begin_if(spare);
        builder.return_from_kernel();
        builder.end();

        for Staged { shape, leaves } in &mut values {
            match shape {
                Shape::Reference => leaves[0] = builder.offset(leaves[0], linear_id),
                Shape::Item => *leaves = [&[linear_id], &extents[..]].concat(),
                _ => {}
            }
        }
        Stage(RefCell::new(State {
            builder,
            values,
            places: vec![Storage::Value(Staged::default())],
            overflow_checks,
            source: Location::caller(),
            refusal: None,
        }))
    }
}
