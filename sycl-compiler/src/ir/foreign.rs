//! Foreign bodies: the CUDA C++, HIP C++ or OpenCL C that a `#[device]` function has beside its Rust body.
//!
//! The elaborator branches on [`Feature::Dialect`](super::Feature::Dialect) at each call, with an
//! [`Op::CallForeign`] in one arm and the Rust body in the other. So a draft has only the calls in its own language.
//! The passes cannot see into a body, and go by what its [`ForeignCall`] says.

use std::collections::BTreeSet;

use sycl_abi::plan::ForeignSite;
use sycl_abi::target::Dialect;

use super::{Kernel, Op, Region, Scalar, Statement, Value, walk};

/// A function's body in one language. The macro has put the application's headers in place of their `#include`s, and
/// each text starts with a `#line` directive.
#[derive(Debug, PartialEq, Eq)]
pub struct ForeignCode {
    pub dialect: Dialect,
    pub preambles: &'static [&'static str],
    pub body: &'static str,
}

/// A type as a foreign body sees it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum CType {
    Scalar(Scalar),
    /// The two 16-bit floats, which the IR has as their `u16` bits.
    F16,
    Bf16,
    Array(Box<CType>, usize),
    /// The Rust name and the type of each field. A tuple's names are numbers.
    Struct(Vec<(String, CType)>),
}

impl CType {
    /// How many scalars the type has.
    pub fn count(&self) -> usize {
        match self {
            Self::Array(element, len) => element.count().saturating_mul(*len),
            Self::Struct(fields) => {
                fields.iter().fold(0, |sum, it| it.1.count().saturating_add(sum))
            }
            _ => 1,
        }
    }
}

/// How a call hands an argument over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Handover {
    /// Its scalars are operands, and the body gets the value.
    Value,
    /// Its scalars are operands, and the body gets a pointer to a copy. A mutable copy's scalars are results too.
    Copy { is_mutable: bool },
    /// One `u64` operand is its offset in bytes, and the body gets a pointer into the memory.
    Pointer(ForeignAccess),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ForeignParameter {
    pub name: &'static str,
    /// The type of the value or of the copy, or what the pointer points at.
    pub ty: CType,
    pub handover: Handover,
    /// Whether it is a slice, whose length is one more operand.
    pub has_len: bool,
}

/// A foreign body, for one way of handing its arguments over.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct ForeignFunction {
    pub site: ForeignSite,
    pub code: &'static ForeignCode,
    pub parameters: Vec<ForeignParameter>,
    pub result: CType,
    pub operands: Vec<Scalar>,
    /// The scalars of each mutable copy, and then those of the `result`.
    pub results: Vec<Scalar>,
}

/// Memory that a body has a pointer into. It may read any of it, and if `is_mutable` write any.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ForeignAccess {
    pub region: Region,
    pub is_mutable: bool,
}

#[derive(Clone, Debug)]
pub struct ForeignCall {
    /// An index into the kernel's foreign functions.
    pub function: usize,
    pub operands: Vec<Value>,
    pub accesses: Vec<ForeignAccess>,
    /// Whether the user promises that the body depends only on its arguments, and has no effect but on them.
    pub is_pure: bool,
    /// Whether the call's value is its only result. Otherwise that is a `u32` which only [`Op::CallResult`]s use.
    pub has_one_result: bool,
}

impl ForeignCall {
    /// Whether the results depend on nothing but the operands.
    pub(crate) fn depends_only_on_operands(&self) -> bool {
        self.is_pure && self.accesses.is_empty()
    }

    /// Whether the call must be made even if its results are unused.
    pub(crate) fn is_observable(&self) -> bool {
        !self.is_pure || self.accesses.iter().any(|access| access.is_mutable)
    }
}

impl Statement {
    pub(crate) fn foreign_call(&self) -> Option<&ForeignCall> {
        if let Op::CallForeign(call) = self.op()? { Some(call) } else { None }
    }

    /// The memory that the statement itself lets a foreign body use.
    pub(crate) fn foreign_accesses(&self) -> &[ForeignAccess] {
        self.foreign_call().map_or(&[], |call| &call.accesses)
    }

    /// Whether the statement itself lets a foreign body use the region.
    pub(crate) fn lends(&self, region: Region) -> bool {
        self.foreign_accesses().iter().any(|access| access.region == region)
    }
}

impl Kernel {
    /// The foreign functions that the kernel calls. A function that is not inlined calls none.
    pub(crate) fn called_foreign_functions(&self) -> BTreeSet<usize> {
        let mut called = BTreeSet::new();
        if !self.foreign_functions.is_empty() {
            walk(&self.body, &mut |it| called.extend(it.foreign_call().map(|call| call.function)));
        }
        called
    }

    /// The Rust functions whose foreign bodies the kernel calls, without repeats.
    pub(crate) fn foreign_sites(&self) -> Vec<ForeignSite> {
        let mut sites = Vec::new();
        for function in self.called_foreign_functions() {
            let site = self.foreign_functions[function].site;
            sites.extend((!sites.contains(&site)).then_some(site));
        }
        sites
    }
}
