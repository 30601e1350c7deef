//! The typed IR. Unstable.
//!
//! It has scalars, arrays of them and structured control flow. It has no pointer and no call:
//! [`crate::elaborate`] inlines functions and follows each reference to the memory behind it. The
//! calls that there were are in the kernel's [`CallGraph`].

mod builder;
mod calls;
mod copy;
mod depth;
mod fold;
mod intrinsic;
mod statement;
mod text;
mod types;

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt;

pub use builder::Builder;
pub use calls::{Call, CallGraph, CallKind};
pub(crate) use copy::Copier;
pub(crate) use depth::{MAX_ORDINARY_DEPTH, is_deep, with_stack_for};
#[cfg(feature = "spirv")]
pub(crate) use fold::float_bits;
pub use intrinsic::Intrinsic;
pub use statement::*;
pub use types::Scalar;

use crate::print::PrintSite;

/// A constant, a parameter, or a result. A result is visible until the end of the statement list
/// that defines it. Only [`crate::passes::specialise`] defines one again after that list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(crate) usize);

/// An array that is private to a work-item, or a constant table. It is visible in the whole kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable(pub(crate) usize);

/// Names a [`Statement::Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub(crate) usize);

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueInfo {
    pub scalar: Scalar,
    /// The user's name for it.
    pub name: Option<&'static str>,
    /// The bits, zero-extended.
    pub constant: Option<u64>,
    /// Where it is computed.
    pub source: Option<Source>,
    /// Whether it is a load of local memory that barriers keep apart from every store to its address.
    pub is_race_free: bool,
}

impl ValueInfo {
    fn of(scalar: Scalar) -> Self {
        Self { scalar, name: None, constant: None, source: None, is_race_free: false }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct VariableInfo {
    pub scalar: Scalar,
    pub name: Option<&'static str>,
    pub len: usize,
    /// If not, it starts undefined. One of a single element always is.
    pub starts_zeroed: bool,
    /// Whether a driver's optimiser must make each access. Only the last pass sets it, for a single element.
    pub is_volatile: bool,
    /// Whether it says where one of the coroutines of `passes/divergence.rs` goes on.
    pub is_resume_point: bool,
    /// The bits of a constant table's elements.
    pub table: Option<Vec<u64>>,
}

impl VariableInfo {
    pub fn bytes(&self) -> usize {
        self.len * self.scalar.bytes()
    }
}

/// Global memory that the kernel receives a pointer to.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BufferInfo {
    pub name: &'static str,
    /// What the pointer is declared to point at. An access may be of another type.
    pub scalar: Scalar,
    /// Whether work-items may see each other's writes, so that a barrier must order accesses.
    pub is_shared: bool,
    /// That of its elements.
    pub align: usize,
    /// How many elements it has, if those are side by side and nothing but their own work-items write them.
    pub len: Option<Value>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Parameter {
    Value(Value),
    /// An index into [`Kernel::buffers`].
    Buffer(usize),
}

/// A line of the user's source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Source {
    pub file: &'static str,
    pub line: u32,
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// Where a kernel would panic on the host, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FaultSite {
    pub message: Cow<'static, str>,
    pub source: Source,
}

/// The bytes at the start of local memory in which a group learns that one of its items faulted, and
/// checks that all have reached a barrier.
pub const FAULT_FLAG_BYTES: usize = WIDEST_ACCESS;

/// The bytes that a GPU moves with one instruction. Each `Local` starts at a multiple.
pub const WIDEST_ACCESS: usize = 16;

/// How many values a reducer's sum of floats adds before it settles, as `passes/sums.rs` describes. In
/// `f32` their sum is off by at most 2e-6.
pub const SUM_BLOCK: usize = 64;

/// The two parts of a reducer's sum of floats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    /// What the kernel adds its values to.
    pub recent: Variable,
    /// It starts at zero with no write, so that no pass takes it for a constant before it is settled into.
    pub total: Variable,
}

/// One kernel. Its work-groups have one dimension, and are numbered along the rows of a grid.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// The entry point's name in generated code.
    pub symbol: String,
    /// Whether a multiplication may be fused with an addition.
    pub fast_math: bool,
    /// The work-items in each work-group and sub-group, if the kernel requires a number.
    pub group_size: Option<usize>,
    pub sub_group_size: Option<usize>,
    pub calls: CallGraph,
    pub faults: Vec<FaultSite>,
    pub prints: Vec<PrintSite>,
    /// Whether it has a barrier, and so local memory. In OpenCL and SPIR-V a last parameter then
    /// points to that.
    pub has_barrier: bool,
    /// Whether each work-item needs eight bytes of local memory, after the fault flags.
    pub has_scratch: bool,
    /// The work-items that each of the driver's should run, in CUDA and HIP. If more than one, any
    /// number of groups covers the range there.
    pub lanes: usize,
    /// Whether any number does, because each takes as many in turn as it must.
    pub has_steps: bool,
    /// What a work-item's own arrays take.
    pub array_bytes: usize,
    /// What the large values in the function's source take, with each copy counted, whether or not the
    /// IR has them.
    pub copied_bytes: usize,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) body: Vec<Statement>,
    /// Where a `u32` fault code goes.
    pub(crate) report: Option<Address>,
    pub(crate) buffers: Vec<BufferInfo>,
    pub(crate) values: Vec<ValueInfo>,
    pub(crate) variables: Vec<VariableInfo>,
    pub(crate) sums: Vec<Sum>,
    constants: HashMap<(Scalar, u64), Value>,
    labels: usize,
}

impl Kernel {
    /// One with no body, to stand for code that is already compiled. The caller sets the public fields.
    pub fn declaration(takes_fault_slot: bool) -> Self {
        let mut kernel = Self::default();
        let index = kernel.constant(Scalar::U64, 0);
        kernel.report = takes_fault_slot.then_some(Address { region: Region::Global(0), index });
        kernel
    }

    /// Whether the last two arguments are a page of fault codes and a slot in it.
    pub fn takes_fault_slot(&self) -> bool {
        self.report.is_some()
    }

    /// Whether it requires a size of sub-group, or its results may depend on that size.
    pub fn uses_sub_groups(&self) -> bool {
        use Position::{InSubGroup, SubGroup, SubGroupSize};
        let depends = |statement: &Statement| {
            let Statement::Define(_, op) = statement else { return false };
            matches!(op, Op::Shuffle { .. } | Op::Any(_))
                || matches!(op, Op::Position(SubGroup | SubGroupSize | InSubGroup))
        };
        self.sub_group_size.is_some() || contains(&self.body, depends)
    }

    /// What it asks about its device, each once.
    pub fn questions(&self) -> Vec<Question> {
        let mut questions = Vec::new();
        walk(&self.body, &mut |statement| match statement {
            Statement::Define(_, Op::Ask(new)) if !questions.contains(new) => questions.push(*new),
            _ => {}
        });
        questions
    }

    /// The most that a work-item of a range without groups does, if it cannot loop, print or take a branch
    /// that the IR lacks.
    pub fn operations_per_item(&self) -> Option<usize> {
        let mut operations = None;
        walk(&self.body, &mut |statement| {
            if let Statement::Items(Items { body, .. }) = statement {
                let loops = contains(body, |it| matches!(it, Statement::Loop(_)));
                operations = (!loops).then(|| length(body));
            }
        });
        operations.filter(|_| self.prints.is_empty() && self.questions().is_empty())
    }

    /// About what the function takes of a stack if it is not optimised. Then even a constant is copied there.
    pub fn frame_bytes(&self) -> usize {
        let values = self.values.iter().map(|it| it.scalar.bytes());
        self.variables.iter().map(VariableInfo::bytes).chain(values).sum()
    }

    pub(crate) fn scalar_of(&self, value: Value) -> Scalar {
        self.values[value.0].scalar
    }

    pub(crate) fn new_value(&mut self, scalar: Scalar) -> Value {
        self.values.push(ValueInfo::of(scalar));
        Value(self.values.len() - 1)
    }

    /// A constant from its bits. Those past the type's width are ignored.
    pub(crate) fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let bits = bits & scalar.mask();
        *self.constants.entry((scalar, bits)).or_insert_with(|| {
            self.values.push(ValueInfo { constant: Some(bits), ..ValueInfo::of(scalar) });
            Value(self.values.len() - 1)
        })
    }

    /// Another value of the same type and name.
    pub(crate) fn value_like(&mut self, value: Value) -> Value {
        self.values.push(self.values[value.0]);
        Value(self.values.len() - 1)
    }

    pub(crate) fn new_variable(
        &mut self,
        scalar: Scalar,
        name: Option<&'static str>,
        len: usize,
    ) -> Variable {
        self.variables.push(VariableInfo {
            scalar,
            name,
            len,
            starts_zeroed: len == 1,
            is_volatile: false,
            is_resume_point: false,
            table: None,
        });
        Variable(self.variables.len() - 1)
    }

    pub(crate) fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// The variables that the body uses, in order.
    pub(crate) fn used_variables(&self) -> Vec<Variable> {
        let mut is_used = vec![false; self.variables.len()];
        walk(&self.body, &mut |statement| {
            if let Statement::Write(variable, ..)
            | Statement::Define(_, Op::Read(variable, _))
            | Statement::Transfer { pack: variable, .. } = statement
            {
                is_used[variable.0] = true;
            }
        });
        (0..is_used.len()).filter(|&index| is_used[index]).map(Variable).collect()
    }
}
