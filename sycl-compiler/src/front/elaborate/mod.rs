//! From a kernel's syntax to IR. Unstable.
//!
//! The elaborator runs the function symbolically. Structs, enums, closures, iterators and references
//! exist only here, as trees whose leaves are IR values. Every call is inlined, and each reference
//! is followed to its memory, so the IR needs neither pointers nor address spaces.

mod array;
mod call;
mod cell;
mod clone;
mod closure;
mod coercion;
mod compare;
mod control;
mod copies;
mod device;
mod entry;
mod expression;
mod graph;
mod indexing;
mod iterator;
mod member;
mod object;
mod operator;
mod parameters;
mod pattern;
mod place;
mod primitive;
mod print;
mod uses;
mod value;
mod variant;

use std::any::TypeId;
use std::borrow::Cow;
use std::collections::HashMap;
use std::rc::Rc;

use cell::{Cell, CellId};
use control::{OpenLoop, Scope};
pub use entry::{Parameter, Signature};
pub(crate) use member::set_methods;
pub(crate) use parameters::declare_reports;
use sycl_abi::plan::Refusal;
use value::{Place, Val};

use crate::front::lower::Lowering;
use crate::front::syntax::{
    Function, Implementation, LabelId, LocalId, Module, Registry, Twin, Type,
};
use crate::ir::{Builder, CallGraph, Kernel, Source};
use print::PrintLog;

/// Why an expression has no value.
enum Stop {
    /// Control does not reach its end.
    Diverged,
    Refused(Refusal),
}

type Outcome<T = Val> = Result<T, Stop>;

/// `None` if control does not reach the end of what gave `outcome`.
fn reached<T>(outcome: Outcome<T>) -> Outcome<Option<T>> {
    match outcome {
        Err(Stop::Diverged) => Ok(None),
        other => other.map(Some),
    }
}

/// One call that is being inlined.
struct Frame {
    function: Rc<Function>,
    /// `None` for a closure, which is part of its function.
    instance: Option<TypeId>,
    locals: HashMap<LocalId, Place>,
    scopes: HashMap<LabelId, Scope>,
    returns: Scope,
    /// The library's functions take these two from their caller.
    source: Source,
    overflow_checks: bool,
    /// What the user's code expects of a library function.
    result: Option<Type>,
    /// The fact of the latest call that it made.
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
    library: &'static [&'static [Module]],
    instances: HashMap<TypeId, Rc<Function>>,
    /// The kernel's sets, and every implementation in any set.
    sets: Vec<Type>,
    implementations: Rc<[Implementation]>,
    /// What each of the user's functions was found to call, by its address.
    inlined: HashMap<*const Function, Vec<(Twin, Source)>>,
    /// A number for each of the user's calls that leads to a collective.
    collective_calls: HashMap<primitive::CallIdentity, usize>,
    frames: Vec<Frame>,
    cells: Vec<Cell>,
    /// Constant arrays, by their contents.
    tables: HashMap<Vec<u64>, CellId>,
    loops: Vec<OpenLoop>,
    copies: copies::Copies,
    /// Counts the loops begun, to tell what happened inside one from what came before.
    clock: usize,
    /// Counts the calls of the user's `Index` and `IndexMut`.
    index_calls: usize,
    /// Whether the code in hand only makes a sample item of an iterator, and will be thrown away.
    is_sampling: bool,
    /// Made by the kernel's first `println!`.
    log: Option<PrintLog>,
    /// Where a refusal outside every function is reported.
    kernel_source: Source,
}

/// What the elaborator makes of a kernel.
pub(crate) struct Elaboration {
    /// The kernel's body and parameters, apart from those that [`declare_reports`] adds.
    pub ir: Result<Kernel, Refusal>,
    /// The calls in the source. They are found even if the kernel is refused.
    pub calls: CallGraph,
    pub log: Option<PrintLog>,
}

/// Elaborates one variant of a kernel. The twins that it meets add what they know to the `registry`.
pub(crate) fn kernel(
    signature: &Signature,
    variant: sycl_abi::plan::Variant,
    registry: &mut Registry,
    library: &'static [&'static [Module]],
) -> Elaboration {
    let mut this = Elaborator::new(signature, std::mem::take(registry), library);
    let outcome = this.entry(signature, variant);
    let calls = this.call_graph(signature.twin);
    this.builder.kernel.copied_bytes = this.copied_bytes();
    let ir = match outcome {
        Err(Stop::Refused(refusal)) => Err(refusal),
        _ => Ok(this.builder.finish()),
    };
    *registry = this.registry;
    Elaboration { ir, calls, log: this.log }
}

impl Elaborator {
    fn new(
        signature: &Signature,
        registry: Registry,
        library: &'static [&'static [Module]],
    ) -> Self {
        Self {
            builder: Builder::new(signature.empty_kernel()),
            registry,
            library,
            instances: HashMap::new(),
            sets: signature.sets.clone(),
            implementations: signature.implementations.clone(),
            inlined: HashMap::new(),
            collective_calls: HashMap::new(),
            frames: Vec::new(),
            cells: Vec::new(),
            tables: HashMap::new(),
            loops: Vec::new(),
            copies: copies::Copies::default(),
            clock: 1,
            index_calls: 0,
            is_sampling: false,
            log: None,
            kernel_source: Source { file: signature.info.file(), line: signature.info.line() },
        }
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("an expression is inside a function")
    }

    fn source(&self) -> Source {
        self.frames.last().map_or(self.kernel_source, |frame| frame.source)
    }

    fn note_source(&mut self) {
        self.builder.source = Some(self.source());
    }

    fn refuse<T>(&self, message: impl Into<String>) -> Outcome<T> {
        Err(Stop::Refused(Refusal::new(message, self.source())))
    }

    /// For a value that the operation in hand does not suit.
    fn unsuited<T>(&mut self, value: &Val, operation: &str) -> Outcome<T> {
        match value {
            // Rustc has proved that nothing reads what was never written.
            Val::Unset => self.fault("entered unreachable code"),
            _ => self.refuse(format!("a kernel cannot {operation} {}", value.describe())),
        }
    }

    fn fault<T>(&mut self, message: impl Into<Cow<'static, str>>) -> Outcome<T> {
        self.builder.fault(message, self.source());
        Err(Stop::Diverged)
    }

    /// `value`, unless a check that always fails has come before it.
    fn if_reachable<T>(&self, value: T) -> Outcome<T> {
        if self.builder.is_reachable() { Ok(value) } else { Err(Stop::Diverged) }
    }

    /// The library's own arithmetic wraps.
    fn lower(&mut self) -> Lowering<'_> {
        let checks = self.frames.last().is_some_and(|it| it.overflow_checks && !it.is_library());
        Lowering { source: self.source(), builder: &mut self.builder, overflow_checks: checks }
    }

    fn type_fact(&mut self, fact: usize) -> Type {
        self.frame().function.type_fact(fact)
    }
}
