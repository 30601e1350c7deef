//! The typed IR, which the elaborator makes, the passes rewrite and the emitters print. Unstable.
//!
//! A [`Kernel`] is a tree of [`Statement`]s over scalars and arrays of them. It has no pointer: the
//! elaborator follows each reference to the memory behind it. It also inlines nearly every function, so that only
//! the [`CallGraph`] remembers the call. `function.rs` describes the others.
//! Make new statements with a [`Builder`], and print a kernel with `{}`.
//!
//! These invariants hold between passes, and `validate.rs` checks them when debug assertions are on:
//!
//! - A [`Value`] is defined once, and is used only later in the list that defines it or in lists nested
//!   there. There is no phi: what leaves a branch or goes round a loop passes through a [`Variable`].
//! - Control flow is structured. A jump goes to the end of an enclosing block, or ends the work-item.
//! - Operands and results have the types that each [`Op`] and statement describes. No conversion is implicit.
//! - Each variable, buffer and fault site that a statement names is in the kernel's tables. Passes only add
//!   to those tables, so they also hold entries that nothing uses any more.
//!
//! A *collective* is a statement that all work-items of a group or a sub-group must reach together: a
//! barrier, or an operation for which `Op::is_collective` holds. A *fault* is what a panic becomes on a device.

mod builder;
mod calls;
mod depth;
mod fold;
mod foreign;
mod function;
mod intrinsic;
mod needs;
mod op;
mod statement;
mod text;
mod validate;

use std::collections::{BTreeSet, HashMap};

pub use builder::Builder;
pub use calls::{Call, CallGraph, CallKind, Caller, ImplSet, SetMethod};
pub(crate) use depth::{MAX_ORDINARY_DEPTH, is_deep, with_stack_for};
#[cfg(feature = "spirv")]
pub(crate) use fold::float_bits;
pub(crate) use foreign::{CType, ForeignFunction, ForeignParameter, Handover};
pub use foreign::{ForeignAccess, ForeignCall, ForeignCode};
pub(crate) use function::{Function, callees};
pub use intrinsic::Intrinsic;
pub(crate) use needs::Need;
pub use op::*;
pub use statement::*;
pub use sycl_abi::plan::{FAULT_FLAG_BYTES, FaultSite, Source, WIDEST_ACCESS};
use sycl_abi::print::PrintSite;
pub use sycl_abi::scalar::Scalar;

/// A scalar that never changes: a constant, a parameter, or the result of an operation. It is an index
/// into the kernel's table of values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Value(pub(crate) usize);

/// An array that is private to a work-item, or a constant table. It is visible in the whole kernel. A
/// mutable scalar is a variable of one element.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Variable(pub(crate) usize);

/// Names a [`Statement::Block`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub(crate) usize);

/// What a value or a variable is called in the user's source, if anything. It makes generated code readable.
type Name = Option<&'static str>;

#[derive(Clone, Copy, Debug)]
pub(crate) struct ValueInfo {
    pub scalar: Scalar,
    pub name: Name,
    /// The bits of a constant, zero-extended.
    pub constant: Option<u64>,
    /// The user's line that computes the value.
    pub source: Option<Source>,
    /// Whether the value is loaded from local memory at a time when barriers rule out any store to that
    /// address. Then all work-items that load the address get the same value.
    pub is_race_free: bool,
    /// The user's call through which the value comes from other work-items, if it is the result of a
    /// collective or of a race-free load from local memory.
    pub call: Option<CollectiveCall>,
    /// How many of an integer's lowest bits are proved to be zero.
    pub trailing_zeros: u8,
    /// Whether the operands and the result of this operation on 64-bit integers are proved to fit an `i32`,
    /// on the path where it stands. `passes/narrowing.rs` then computes it in 32 bits.
    pub is_narrow: bool,
    /// Whether the value is a sum, difference, product or left shift of `i32`s that is proved not to overflow.
    /// A driver's compiler that knows so can fold the constant parts of an index into an address.
    pub never_overflows: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct VariableInfo {
    pub scalar: Scalar,
    pub name: Name,
    pub len: usize,
    /// Whether the elements start as zeros, and not undefined. A variable of one element always starts so.
    pub starts_zeroed: bool,
    /// Whether a driver's optimiser must keep every access. Only `passes/one_barrier.rs` sets this, and only
    /// for variables of one element.
    pub is_volatile: bool,
    /// Whether the variable holds the point at which a coroutine of `passes/divergence.rs` resumes.
    pub is_resume_point: bool,
    /// Whether all that is written to this 64-bit integer is proved to fit an `i32`.
    pub is_narrow: bool,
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
    /// Whether a C compiler must make each load exactly once. Only `passes/group_loops` sets this.
    pub is_volatile: bool,
    /// The alignment of the buffer's elements, in bytes.
    pub align: usize,
    /// The number of elements, if they are contiguous and are either read-only or each owned by one
    /// work-item. Coarsening gives only such buffers vector accesses. For an `NdSlice` with contiguous rows it
    /// is the length of a row, and every index into the buffer has terms for the start of a row.
    pub len: Option<Value>,
    /// Whether it holds a view of own elements that are single numbers, so that whatever its index, each access is
    /// to the work-item's own.
    pub has_own_numbers: bool,
}

/// The values by which a kernel with groups finds its group in the grid. A pass may have removed any of them.
#[derive(Clone, Copy, Debug)]
pub(crate) struct GroupIds {
    /// Whether the group is past the end of the range.
    pub is_spare: Value,
    /// The quotient and the remainder of its number by the range's columns of groups, if that has several axes.
    pub row: Option<Value>,
    pub column: Option<Value>,
}

/// One of the function's `Local`s.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalInfo {
    /// Its first byte in the group's local memory, which is a multiple of [`WIDEST_ACCESS`].
    pub start: Value,
    pub len: Value,
    pub element_bytes: usize,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Parameter {
    Value(Value),
    /// An index into [`Kernel::buffers`].
    Buffer(usize),
}

/// The most values that a reducer's sum of floats adds without compensation, as `passes/sums.rs` describes.
/// In `f32` the relative error of such a block is at most 2e-6.
pub const SUM_BLOCK: usize = 64;

/// The two parts of a reducer's sum of floats.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    /// The partial sum, to which the kernel adds its values.
    pub recent: Variable,
    /// The running total. It starts as zero, and the elaborator does not write that zero. A pass that saw
    /// only that write would take the total for a constant, before `passes/sums.rs` has added the other
    /// writes.
    pub total: Variable,
}

/// One kernel. To the driver its work-groups have one dimension, and their ids count through a two-dimensional
/// grid, row by row. The kernel's own code computes the user's coordinates from those ids.
#[derive(Clone, Debug, Default)]
pub struct Kernel {
    /// The entry point's name in generated code.
    pub symbol: String,
    /// Whether a multiplication may be fused with an addition, and whether `passes/answer/fast_math.rs` may
    /// approximate division and functions.
    pub fast_math: bool,
    /// The number of work-items in each work-group, if the kernel requires one or is specialised for one.
    pub group_size: Option<usize>,
    /// The number of work-items in each sub-group, if the kernel requires one.
    pub sub_group_size: Option<usize>,
    /// Whether consecutive work-items make up each sub-group, as they do a warp. OpenCL does not promise that.
    pub(crate) has_ordered_sub_groups: bool,
    /// Whether the code may assume what was proved of some launches' arguments.
    pub is_specialized: bool,
    /// Whether the number of the range's work-items is proved to fit an `i32`.
    pub(crate) has_narrow_ids: bool,
    /// Whether the body relies on answers of the range analysis, and so on the branches that it had then.
    pub(crate) has_facts: bool,
    /// Whether an access may be safe only because of some check that the IR does not tie to it. That is so after
    /// the user's `get_unchecked`, and after a branch from which facts were drawn has become a check.
    pub(crate) may_rely_on_any_check: bool,
    pub calls: CallGraph,
    pub faults: Vec<FaultSite>,
    pub prints: Vec<PrintSite>,
    /// Whether the kernel has a barrier, and so local memory. In OpenCL and SPIR-V an extra last parameter
    /// then points to that memory.
    pub has_barrier: bool,
    /// Whether each work-item needs eight bytes of local memory, after the [`FAULT_FLAG_BYTES`], for group
    /// algorithms and reducers.
    pub has_scratch: bool,
    /// How many of the range's work-items each thread should run at once, in CUDA and HIP. If more than one,
    /// the kernel also loops over the range there, so that any number of groups covers it.
    pub coarsening_factor: usize,
    /// Whether a kernel that is not coarsened loops over the range in CUDA and HIP, so that any number of
    /// groups covers it.
    pub has_grid_stride_loop: bool,
    /// The bytes of one work-item's private arrays.
    pub array_bytes: usize,
    /// The bytes that `passes/staging.rs` has added to a group's local memory.
    pub staged_bytes: usize,
    /// The bytes of the large values in the function's source, with each copy counted, even those that the IR
    /// does without. The native CPU runs the function itself, and sizes its stacks by this.
    pub copied_bytes: usize,
    pub(crate) parameters: Vec<Parameter>,
    /// How many of the first `parameters` are the same in both launches of a reduction, and in each replay of a
    /// graph. They end with the extents of the range and of its groups.
    pub(crate) known_arguments: usize,
    /// The extents of the range and of a work-group, if the kernel has groups of the user's.
    pub(crate) extents: Vec<Value>,
    pub(crate) group_extents: Vec<Value>,
    /// The parameters that make finding an element much cheaper if they are 0 or 1: the strides of views, and the
    /// columns of a range over pitched ones.
    pub(crate) layout_words: Vec<Value>,
    pub(crate) group_ids: Option<GroupIds>,
    /// Whether launches lay out the grid as `passes/grid.rs` describes.
    pub(crate) has_exact_grid: bool,
    /// Whether one of the driver's threads runs each group, as `passes/group_loops` arranges.
    pub(crate) loops_over_groups: bool,
    pub(crate) locals: Vec<LocalInfo>,
    pub(crate) body: Vec<Statement>,
    /// The functions that are not inlined. Each calls only earlier ones.
    pub(crate) functions: Vec<Function>,
    pub(crate) foreign_functions: Vec<ForeignFunction>,
    /// The function whose body is in `body`, while [`Self::within_function`] runs passes on it.
    pub(crate) current_function: Option<usize>,
    /// The launch's fault slot, where [`Statement::Report`] stores its code. Unlike any other address, it has
    /// a `u32` index.
    pub(crate) report: Option<Address>,
    pub(crate) buffers: Vec<BufferInfo>,
    pub(crate) values: Vec<ValueInfo>,
    pub(crate) variables: Vec<VariableInfo>,
    pub(crate) sums: Vec<Sum>,
    /// The value that already stands for each constant, by its type and bits.
    constants: HashMap<(Scalar, u64), Value>,
    /// The number of labels that have been made.
    labels: usize,
}

impl Kernel {
    /// Whether the kernel requires a size of sub-group, or its results may depend on that size.
    pub fn uses_sub_groups(&self) -> bool {
        use Position::{InSubGroup, SubGroup, SubGroupSize};
        self.sub_group_size.is_some()
            || has_op(&self.body, |op| matches!(op, Op::Shuffle { .. } | Op::Any(_)))
            || has_op(&self.body, |op| {
                matches!(op, Op::Position(SubGroup | SubGroupSize | InSubGroup))
            })
    }

    /// Whether the kernel converts an `f16`, or rounds to a `bf16`.
    pub fn converts_halves(&self) -> bool {
        self.uses_op(|op| matches!(op, Op::ConvertHalf(_) | Op::RoundToBf16(_)))
    }

    /// The size of a sub-group, if it is known and consecutive work-items make up each.
    pub(crate) fn warp_size(&self) -> Option<usize> {
        self.sub_group_size.filter(|_| self.has_ordered_sub_groups)
    }

    /// The questions that the kernel asks about its device, without repeats.
    pub fn questions(&self) -> Vec<Question> {
        let mut questions = Vec::new();
        walk(&self.body, &mut |statement| match statement.op() {
            Some(Op::Ask(new)) if !questions.contains(new) => questions.push(*new),
            _ => {}
        });
        questions
    }

    /// An upper bound on the statements that one work-item runs. It is `None` if the kernel has groups, loops,
    /// calls or prints. It is also `None` if the kernel asks about its device, since the host may then take a
    /// branch that the IR lacks.
    pub fn operations_per_item(&self) -> Option<usize> {
        let mut operations = None;
        walk(&self.body, &mut |statement| {
            if let Statement::Items(Items { body, .. }) = statement {
                operations = (!has_loop(body) && callees(body).is_empty()).then(|| length(body));
            }
        });
        operations.filter(|_| self.prints.is_empty() && self.questions().is_empty())
    }

    /// An estimate of the stack that the function needs on the host. It counts constants too, since
    /// unoptimised code copies them to the stack.
    pub fn frame_bytes(&self) -> usize {
        let values = self.values.iter().map(|it| it.scalar.bytes());
        self.variables.iter().map(VariableInfo::bytes).chain(values).sum()
    }

    /// The stack that the generated code needs if it is not optimised, when each local and parameter has a
    /// place of its own.
    pub(crate) fn used_frame_bytes(&self) -> usize {
        let variables = self.used_variables().into_iter().map(|it| &self.variables[it.0]);
        let mut bytes: usize = variables.filter(|it| it.table.is_none()).map(|it| it.bytes()).sum();
        for body in self.with_callees(&self.body) {
            walk(body, &mut |statement| {
                bytes += statement.result().map_or(0, |it| self.scalar_of(it).bytes());
                // A call has a place for each argument. So have the callee and the caller for each result.
                if let Some(&Op::CallFunction { function, .. }) = statement.op() {
                    let Function { parameters, results, .. } = &self.functions[function];
                    bytes += (parameters.len() + 2 * results.len()) * size_of::<u64>();
                }
            });
        }
        bytes + self.parameters.len() * size_of::<u64>()
    }

    pub(crate) fn scalar_of(&self, value: Value) -> Scalar {
        self.values[value.0].scalar
    }

    /// The user's call that the statement belongs to, if it is a collective or loads a group algorithm's
    /// result.
    pub(crate) fn call_of(&self, statement: &Statement) -> Option<CollectiveCall> {
        match *statement {
            Statement::Barrier { call } => call,
            _ => self.values[statement.result()?.0].call,
        }
    }

    pub(crate) fn new_value(&mut self, scalar: Scalar) -> Value {
        self.values.push(ValueInfo {
            scalar,
            name: None,
            constant: None,
            source: None,
            is_race_free: false,
            call: None,
            trailing_zeros: 0,
            is_narrow: false,
            never_overflows: false,
        });
        Value(self.values.len() - 1)
    }

    /// The bits of `value`, if it is a constant.
    pub(crate) fn known_bits(&self, value: Value) -> Option<u64> {
        self.values[value.0].constant
    }

    /// A constant from its bits. Those past the type's width are ignored.
    pub(crate) fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let bits = bits & scalar.mask();
        self.constants.get(&(scalar, bits)).copied().unwrap_or_else(|| {
            let value = self.new_value(scalar);
            self.values[value.0].constant = Some(bits);
            self.constants.insert((scalar, bits), value);
            value
        })
    }

    /// A new value with the type, name and source of `value`.
    pub(crate) fn value_like(&mut self, value: Value) -> Value {
        self.values.push(self.values[value.0]);
        Value(self.values.len() - 1)
    }

    pub(crate) fn new_variable(&mut self, scalar: Scalar, name: Name, len: usize) -> Variable {
        self.variables.push(VariableInfo {
            scalar,
            name,
            len,
            starts_zeroed: len == 1,
            is_volatile: false,
            is_resume_point: false,
            is_narrow: false,
            table: None,
        });
        Variable(self.variables.len() - 1)
    }

    pub(crate) fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels - 1)
    }

    /// The variables that the kernel and the functions that it calls use, in the order in which they were made.
    pub(crate) fn used_variables(&self) -> BTreeSet<Variable> {
        self.with_callees(&self.body).flat_map(variables_in).collect()
    }
}

/// The variables that the list itself uses, in the order in which they were made.
pub(crate) fn variables_in(body: &[Statement]) -> BTreeSet<Variable> {
    let mut used = BTreeSet::new();
    walk(body, &mut |statement| used.extend(statement.variable()));
    used
}
