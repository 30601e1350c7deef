//! The elaborator, which turns a kernel's syntax into IR by running it symbolically. Unstable.
//!
//! It is an interpreter that emits an IR statement wherever a real one would compute. Its terms are these:
//!
//! - A *symbolic value* (`Val`) is what an expression evaluates to. It is a tree of structs, enums, closures
//!   and references, whose leaves are the IR's scalar `Value`s.
//! - A `Place` is Rust's place: something that an expression can read, assign or borrow.
//! - A *cell* is the storage of a variable, as a tree of IR variables. It takes its `Shape` from what is
//!   written to it.
//! - A *record* is anything with a fixed list of fields: a tuple, a struct, a closure or a function.
//! - The *library* is `sycl-kernel/src/library`. Its functions have no facts, so their calls are resolved by
//!   name.
//!
//! These invariants hold:
//!
//! - Every reference knows all the places that it may point at, and only scalars pass to a function that is
//!   not inlined. So the IR needs no pointers or address spaces.
//! - Operands are evaluated in Rust's order, and the user's code runs exactly as often as on the host.
//! - A branch whose condition is a constant is not elaborated. The library relies on that to branch on types.
//! - After `Stop::Diverged` the builder is intact and elaboration goes on at the next join. After
//!   `Stop::Refused` it is not, and its IR is thrown away.

mod array;
mod budget;
mod call;
mod cell;
mod clone;
mod closure;
mod coercion;
mod compare;
mod compound;
mod control;
mod copies;
mod device;
mod entry;
mod expression;
mod foreign;
mod form;
mod graph;
mod indexing;
mod iterator;
mod object;
mod operator;
mod outline;
mod parameters;
mod pattern;
mod place;
mod primitive;
mod print;
mod set_methods;
mod uses;
mod value;
mod variant;

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cell::{Cell, CellId};
use control::{OpenLoop, Scope};
pub use entry::{Parameter, Signature};
use outline::Policy;
pub(crate) use parameters::declare_reports;
pub(crate) use set_methods::set_methods;
use sycl_abi::plan::Refusal;
use value::{Place, Val};

use crate::front::lower::Lowering;
use crate::front::syntax::{Function, LabelId, Library, LocalId, Registry, Twin, Type};
use crate::ir::{Builder, CallGraph, Kernel, Source, Value};
use print::PrintLog;

/// Why an expression has no value.
enum Stop {
    /// Control never reaches the expression's end, as after `return`, `break` or a panic.
    Diverged,
    /// The code is something that a kernel cannot do.
    Refused(Refusal),
}

type Outcome<T = Val> = Result<T, Stop>;

/// Elaborates some code for an IR value, such as the body of a loop for its index.
type ForValue<'a, T = Val> = &'a mut dyn FnMut(&mut Elaborator, Value) -> Outcome<T>;

/// Elaborates some code for a place, such as one branch for one choice of a reference.
type ForPlace<'a, T = Val> = &'a mut dyn FnMut(&mut Elaborator, &Place) -> Outcome<T>;

/// Catches a divergence as `None`, at a point where other paths join and elaboration must go on.
fn reached<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

/// One call that is being inlined.
struct Frame {
    function: Rc<Function>,
    /// The id of the twin that is being inlined. It is `None` for a closure and for a library function.
    instance: Option<TypeId>,
    locals: HashMap<LocalId, Place>,
    /// The blocks and loops that a jump can leave, by their labels.
    scopes: HashMap<LabelId, Scope>,
    /// The line at which a fault or a refusal is reported. In a library function, that is the line of the
    /// user's call.
    source: Source,
    /// Whether the user's crate checks for integer overflow.
    overflow_checks: bool,
    /// For a library function that the user's code called, the type of the result.
    result: Option<Type>,
    /// The index of the fact that names the callee of this frame's latest call. It identifies that call site.
    calling: Option<usize>,
}

impl Frame {
    fn is_library(&self) -> bool {
        self.function.facts.is_empty()
    }
}

struct Elaborator {
    builder: Builder,
    registry: Registry,
    library: &'static Library,
    /// The result of each twin that has been run, so that none runs twice.
    instances: HashMap<TypeId, Rc<Function>>,
    signature: Rc<Signature>,
    /// For each of the user's functions, by its address, the twins that were inlined into it and where.
    inlined: HashMap<*const Function, Vec<(Twin, Source)>>,
    /// A number for each of the user's calls that leads to a collective. Work-items compare these numbers to
    /// tell whether they have reached the same call.
    collective_calls: HashMap<device::CallIdentity, usize>,
    /// Set for the barrier before a foreign body, to a number that no other copy of that call has. The body's own
    /// collectives need all work-items in one copy.
    foreign_copy: Option<usize>,
    frames: Vec<Frame>,
    cells: Vec<Cell>,
    /// The cell of each constant array, by a key made from its contents, so that equal arrays share one table.
    tables: HashMap<Vec<u64>, CellId>,
    /// The loops that are being elaborated, from the outermost to the innermost.
    loops: Vec<OpenLoop>,
    copies: copies::Copies,
    budget: budget::Budget,
    outlining: outline::Outlining,
    /// A counter that goes up each time a loop's body is begun. Comparing its values tells whether a cell was
    /// made, or its shape relied on, inside a loop or before it.
    clock: usize,
    /// How many calls of the user's `Index` and `IndexMut` impls have been inlined. `callee_place` reads it to
    /// see whether an expression made one.
    index_calls: usize,
    /// Whether `has_effects` is making a sample item of an iterator, whose code will be thrown away.
    is_sampling: bool,
    /// Where the kernel prints. It is `None` until the first `println!` is elaborated.
    log: Option<PrintLog>,
}

/// What the elaborator makes of a kernel.
pub(crate) struct Elaboration {
    /// The kernel's body and parameters, apart from those that [`declare_reports`] adds.
    pub ir: Result<Kernel, Refusal>,
    /// The calls in the source. They are found even if the kernel is refused.
    pub calls: CallGraph,
    pub log: Option<PrintLog>,
}

/// Elaborates one variant of a kernel. The twins that it meets add what they know to the `registry`, to which
/// only `declare` has added so far. `choose_functions` picks from a survey the functions that are not inlined.
pub(crate) fn kernel(
    signature: &Rc<Signature>,
    variant: sycl_abi::plan::Variant,
    registry: &mut Registry,
    library: &'static Library,
    declare: fn(&mut Registry) -> Signature,
    choose_functions: fn(Kernel) -> HashSet<TypeId>,
) -> Elaboration {
    let run = |registry, policy| {
        let mut this = Elaborator::new(signature, registry, library);
        this.outlining.policy = policy;
        let refusal = match this.entry(variant) {
            Err(Stop::Refused(refusal)) => Some(refusal),
            _ => None,
        };
        (this, refusal)
    };
    let run_afresh = |policy| {
        let mut registry = Registry::default();
        declare(&mut registry);
        run(registry, policy)
    };
    let accepted = |policy| Some(run_afresh(policy)).filter(|(_, refusal)| refusal.is_none());
    let (mut this, mut refusal) = run(std::mem::take(registry), Policy::InlineWhileSmall);
    if this.outlining.needs_a_survey() {
        // A kernel may rely on a constant that only inlining shows, so no other refusal counts.
        (this, refusal) = accepted(Policy::Survey)
            .map(|(survey, _)| choose_functions(survey.builder.finish()))
            .and_then(|kept| accepted(Policy::Keep(kept)))
            .unwrap_or_else(|| run_afresh(Policy::InlineAll));
    }
    if this.outlining.passes_unwritten_scalars {
        this.builder.kernel.variables.iter_mut().for_each(|it| it.starts_zeroed = true);
    }
    let calls = this.call_graph(signature.twin);
    this.builder.kernel.copied_bytes = this.copied_bytes();
    let ir = refusal.map_or_else(|| Ok(this.builder.finish()), Err);
    *registry = this.registry;
    Elaboration { ir, calls, log: this.log }
}

impl Elaborator {
    fn new(signature: &Rc<Signature>, registry: Registry, library: &'static Library) -> Self {
        Self {
            builder: Builder::new(signature.empty_kernel()),
            registry,
            library,
            instances: HashMap::new(),
            signature: signature.clone(),
            inlined: HashMap::new(),
            collective_calls: HashMap::new(),
            foreign_copy: None,
            frames: Vec::new(),
            cells: Vec::new(),
            tables: HashMap::new(),
            loops: Vec::new(),
            copies: copies::Copies::default(),
            budget: budget::Budget::default(),
            outlining: outline::Outlining::default(),
            clock: 1,
            index_calls: 0,
            is_sampling: false,
            log: None,
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("an expression is inside a function")
    }

    fn source(&self) -> Source {
        self.frames.last().map_or(Source::of_kernel(&self.signature.info), |frame| frame.source)
    }

    /// Whether the crate of the innermost of the user's functions checks for integer overflow.
    fn has_overflow_checks(&self) -> bool {
        self.frames.last().is_some_and(|frame| frame.overflow_checks)
    }

    /// Tells the builder the current line, which it attaches to the statements that follow.
    fn note_source(&mut self) {
        self.builder.source = Some(self.source());
    }

    fn refuse<T>(&self, message: impl Into<String>) -> Outcome<T> {
        Err(Stop::Refused(Refusal::new(message, self.source())))
    }

    /// Refuses an `operation` that a kernel cannot do with this `value`.
    fn unsupported<T>(&mut self, value: &Val, operation: &str) -> Outcome<T> {
        match value {
            // Rustc has proved that nothing reads an unset value, so this code is dead and needs no refusal.
            Val::Unset => self.unreachable(),
            _ => self.refuse(format!("a kernel cannot {operation} {}", value.describe())),
        }
    }

    fn fault<T>(&mut self, message: impl Into<Cow<'static, str>>) -> Outcome<T> {
        self.builder.fault(message, self.source());
        Err(Stop::Diverged)
    }

    /// A fault for a path that rustc has proved impossible, but that the elaborator cannot rule out.
    fn unreachable<T>(&mut self) -> Outcome<T> {
        self.fault("entered unreachable code")
    }

    /// Gives `value`, or diverges if the current point is unreachable, as it is after a check that always
    /// fails.
    fn if_reachable<T>(&self, value: T) -> Outcome<T> {
        if self.builder.is_reachable() { Ok(value) } else { Err(Stop::Diverged) }
    }

    /// Lends the builder for lowering an operator. Only the user's code checks for overflow: the library's
    /// operators wrap.
    fn lower(&mut self) -> Lowering<'_> {
        let overflow_checks = self.checks_operators();
        Lowering { source: self.source(), builder: &mut self.builder, overflow_checks }
    }

    fn checks_operators(&self) -> bool {
        self.frames.last().is_some_and(|it| it.overflow_checks && !it.is_library())
    }

    fn type_fact(&mut self, fact: usize) -> Type {
        self.frame().function.type_fact(fact)
    }
}
