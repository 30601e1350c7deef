//! Keeps some of the user's functions as functions, so that the time to compile follows the size of the source.
//!
//! Such a function is elaborated once for each [`Form`] of its arguments. What a reference points at is copied
//! in, and copied back if the function writes it. A call that cannot be made so is inlined.
//!
//! A call costs a GPU registers and moves, so a kernel is first elaborated with none. Only if that repeats much
//! code is it stopped, and elaborated with as many functions as possible. That *survey* is quick however the
//! calls nest, and shows which functions are worth keeping. The kernel is then elaborated with just those.

use std::any::TypeId;
use std::collections::{HashMap, HashSet};
use std::mem;
use std::rc::Rc;

use sycl_abi::Aspect;

use super::form::{Form, Referent, Scalars};
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Body, Twin};
use crate::ir::{Function, Op, Scalar, Statement, Value, contains, is_deep};

/// How many values the third and later calls of functions may make before the kernel gets a survey. Unrolling
/// multiplies them later. A call that makes fewer than `MIN_COUNTED_VALUES` does not count.
const MAX_REPEATED_VALUES: usize = 1024;
const MIN_COUNTED_VALUES: usize = 32;

/// Which calls are not inlined.
#[derive(Default)]
pub(super) enum Policy {
    #[default]
    InlineAll,
    /// Inlines all, but stops once too much code has been repeated.
    InlineWhileSmall,
    Survey,
    /// Keeps the functions with these ids.
    Keep(HashSet<TypeId>),
}

#[derive(Default)]
pub(super) struct Outlining {
    pub policy: Policy,
    /// How often each function has been inlined, and the values that count towards [`MAX_REPEATED_VALUES`].
    calls: HashMap<TypeId, usize>,
    repeated_values: usize,
    versions: HashMap<TypeId, Vec<Version>>,
    /// Whether a call passes a scalar that may never have been written. That is undefined in C.
    pub passes_unwritten_scalars: bool,
}

impl Outlining {
    pub fn needs_a_survey(&self) -> bool {
        self.repeated_values > MAX_REPEATED_VALUES
    }
}

/// One of the user's functions, for arguments of some forms.
struct Version {
    parameters: Vec<Form>,
    /// It is `None` if the function must be inlined.
    outlined: Option<Rc<Outlined>>,
}

struct Outlined {
    /// An index into the kernel's functions.
    function: usize,
    /// The positions of the referents that the function writes.
    written: Vec<usize>,
    /// The new value of each of those, and then the function's own result.
    results: Vec<Form>,
    uses_doubles: bool,
}

/// Whether the place is in the work-item's own variables. A store to memory must stay where it is, since it is
/// still seen after a later fault.
fn can_copy_back(place: &Place) -> bool {
    match place {
        Place::Cell(..) => true,
        Place::Slice(first, _) => can_copy_back(first),
        Place::Choice(_, choices) => choices.iter().all(|it| can_copy_back(&it.1)),
        _ => false,
    }
}

impl Elaborator {
    /// Calls or inlines one of the user's functions, as the policy says.
    pub(super) fn enter(&mut self, twin: Twin, arguments: Vec<Val>) -> Outcome {
        let is_wanted = match &self.outlining.policy {
            Policy::InlineAll => false,
            Policy::InlineWhileSmall => return self.inline_and_count(twin, arguments),
            Policy::Survey => !self.frames.is_empty(),
            Policy::Keep(kept) => kept.contains(&twin.id),
        };
        if is_wanted
            && self.builder.is_reachable()
            && let Some(result) = self.attempt(|this| Ok(this.call_outlined(twin, &arguments)))
        {
            return Ok(result);
        }
        self.inline_twin(twin, arguments)
    }

    fn inline_and_count(&mut self, twin: Twin, arguments: Vec<Val>) -> Outcome {
        if self.outlining.needs_a_survey() {
            return self.refuse("the kernel is elaborated again, so nobody sees this");
        }
        let before = self.builder.kernel.values.len();
        let result = self.inline_twin(twin, arguments);
        let made = self.builder.kernel.values.len() - before;
        let calls = self.outlining.calls.entry(twin.id).or_default();
        *calls += 1;
        if *calls > 2 && made >= MIN_COUNTED_VALUES {
            self.outlining.repeated_values += made;
        }
        result
    }

    /// Adds a call, and returns its result. After `None` the code that this has added must be thrown away.
    fn call_outlined(&mut self, twin: Twin, arguments: &[Val]) -> Option<Val> {
        let mut passed = Scalars::default();
        let parameters = self.forms_of(arguments, &mut passed)?;
        // With constants alone, the result may be a constant that later code relies on.
        if passed.values.iter().all(|&it| self.builder.known_bits(it).is_some()) {
            return None;
        }
        let outlined = self.version(twin, parameters)?;
        if outlined.uses_doubles && self.may_fold_doubles_away(&passed.values)
            || !outlined.written.iter().all(|&it| can_copy_back(&passed.referents[it]))
        {
            return None;
        }
        self.outlining.passes_unwritten_scalars |= passed.may_be_unwritten;
        let function = outlined.function;
        let op = Op::CallFunction { function, operands: passed.values };
        let (call, types) = (
            self.builder.define(Scalar::U32, op),
            self.builder.kernel.functions[function].results.clone(),
        );
        let results = types.into_iter().enumerate().skip(Function::FAULT_CODE + 1);
        let results =
            results.map(|(number, ty)| self.builder.define(ty, Op::CallResult { call, number }));
        let mut results = Vec::from_iter(results).into_iter();
        let next = &mut |_: &mut Self, _| results.next().expect("each scalar is a result");
        let mut values = self.values_of(&outlined.results, next, &mut Vec::new()).ok()?;
        for (&position, value) in outlined.written.iter().zip(&values) {
            self.write(&passed.referents[position], value).ok()?;
        }
        values.pop()
    }

    /// Whether inlining a function with these arguments might leave none of its uses of `f64`, as a constant
    /// that chooses a branch can. The kernel must then run on a device without `f64`.
    fn may_fold_doubles_away(&self, arguments: &[Value]) -> bool {
        let (type_of, is_constant) =
            (|&it| self.builder.scalar_of(it), |&it| self.builder.known_bits(it).is_some());
        arguments.iter().any(|it| is_constant(it) && !type_of(it).is_float())
            || !arguments.iter().any(|it| !is_constant(it) && type_of(it) == Scalar::F64)
    }

    /// The function for arguments of these forms, which is elaborated the first time.
    fn version(&mut self, twin: Twin, parameters: Vec<Form>) -> Option<Rc<Outlined>> {
        let mut known = self.outlining.versions.get(&twin.id).into_iter().flatten();
        if let Some(version) = known.find(|it| it.parameters == parameters) {
            return version.outlined.clone();
        }
        // The function serves other calls too, so it must not depend on what surrounds this one.
        let around = (mem::take(&mut self.budget), mem::take(&mut self.is_sampling));
        let outlined = self.outline(twin, &parameters).map(Rc::new);
        (self.budget, self.is_sampling) = around;
        let version = Version { parameters, outlined: outlined.clone() };
        self.outlining.versions.entry(twin.id).or_default().push(version);
        outlined
    }

    fn outline(&mut self, twin: Twin, forms: &[Form]) -> Option<Outlined> {
        let (mut parameters, mut referents) = (Vec::new(), Vec::new());
        let Body { name, source, .. } = *self.instantiate(twin).ok()?.body;
        self.builder.source = Some(source);
        self.builder.begin_block();
        let next = &mut |this: &mut Self, scalar| {
            parameters.push(scalar);
            this.builder.define(scalar, Op::Argument(parameters.len() - 1))
        };
        let arguments = self.values_of(forms, next, &mut referents).ok()?;
        let start = self.builder.kernel.body.len();
        let result = self.inline_twin(twin, arguments).ok()?;

        let is_written = |Referent { variables, .. }: &Referent| {
            let writes =
                |it: &Statement| it.written_variable().is_some_and(|it| variables.contains(&it.0));
            contains(&self.builder.kernel.body[start..], writes)
        };
        let written = Vec::from_iter((0..referents.len()).filter(|&it| is_written(&referents[it])));
        let values = written.iter().map(|&it| self.read(&referents[it].place).ok());
        let values = values.chain([Some(result)]).collect::<Option<Vec<_>>>()?;
        let mut returned = Scalars { are_results: true, ..Scalars::default() };
        let forms = self.forms_of(&values, &mut returned)?;
        let code = &self.builder.kernel.body;
        if !self.builder.is_reachable() || is_deep(code) || contains(code, needs_the_kernel) {
            return None;
        }
        self.outlining.passes_unwritten_scalars |= returned.may_be_unwritten;
        let results = self.store_results(&returned.values);
        let body = self.builder.take();

        let kernel = &mut self.builder.kernel;
        let uses_doubles = kernel.needs_of(&body).iter().any(|it| it.aspect == Aspect::Fp64);
        kernel.functions.push(Function { name, instance: twin.id, parameters, results, body });
        Some(Outlined {
            function: kernel.functions.len() - 1,
            written,
            results: forms,
            uses_doubles,
        })
    }

    /// Makes `values` the results of the function that is being built, and returns the types of all its results.
    fn store_results(&mut self, values: &[Value]) -> Vec<Scalar> {
        let mut types = vec![Scalar::U32];
        for &value in values {
            let address = self.builder.kernel.result_address(types.len());
            self.builder.push(Statement::Store { address, value, source: None });
            types.push(self.builder.scalar_of(value));
        }
        types
    }
}

/// Whether the statement uses memory, other work-items, the device's answers or a foreign body, as a function may
/// not.
fn needs_the_kernel(statement: &Statement) -> bool {
    match statement {
        Statement::Define { op, .. } => {
            op.is_collective()
                || matches!(op, Op::CallForeign(_))
                || matches!(op, Op::Position(_) | Op::Ask(_) | Op::Load(_) | Op::Atomic { .. })
        }
        Statement::Write { .. } | Statement::Report { .. } | Statement::Abandon => false,
        Statement::If { .. } | Statement::Block { .. } | Statement::Loop { .. } => false,
        Statement::Exit { .. } => false,
        _ => true,
    }
}
