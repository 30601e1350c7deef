//! Checks the IR's invariants in builds with debug assertions, so that a bug in the compiler is blamed on
//! the step that has it, and never reaches a driver.
//!
//! Users' debug builds run this after every pass, so it visits each statement once and hashes nothing.
//!
//! A constant index outside its array is valid. `array[..n][7]` has one, behind a check that always fails.

use super::Scalar::{Bool, F32, I32, U16, U32, U64};
use super::{
    AtomicOp, BinaryOp, Exchange, Kernel, Op, Parameter, Question, Region, Scalar, Statement,
};
use super::{ForeignCall, UnaryOp, Value, with_stack_for};

/// The error says which rule is broken.
type Checked<T = ()> = Result<T, &'static str>;

fn require(holds: bool, flaw: &'static str) -> Checked {
    holds.then_some(()).ok_or(flaw)
}

impl Kernel {
    /// Runs a pass, and then [validates](Self::validate_after) its result.
    pub fn apply(&mut self, name: &str, pass: impl FnOnce(&mut Self)) {
        pass(self);
        self.validate_after(name);
    }

    /// With debug assertions on, panics if the IR is invalid, and names `step` as the cause.
    pub fn validate_after(&self, step: &str) {
        if cfg!(debug_assertions)
            && let Err(flaw) = with_stack_for(self, || Validator::run(self))
        {
            panic!("{step} left invalid IR in `{}`: {flaw}. Please report this bug", self.symbol);
        }
    }
}

/// Whether the validator is before, inside or past the scope of a value or a label.
#[derive(Clone, Copy, PartialEq)]
enum State {
    Undefined,
    InScope,
    /// A value that is in scope, and stands for the results of a call of this function.
    Call(usize),
    /// The same for a foreign function.
    ForeignCall(usize),
    OutOfScope,
}

struct Validator<'a> {
    kernel: &'a Kernel,
    values: Vec<State>,
    labels: Vec<State>,
    /// The statement that an error is about, or `None` for the kernel's parameters.
    current: Option<&'a Statement>,
    /// The function that is being checked, or `None` for the kernel's own body.
    function: Option<usize>,
}

impl<'a> Validator<'a> {
    fn run(kernel: &'a Kernel) -> Result<(), String> {
        let [values, labels] =
            [kernel.values.len(), kernel.labels].map(|len| vec![State::Undefined; len]);
        let mut this =
            Self { kernel, values, labels, current: None, function: kernel.current_function };
        let parameters = kernel.parameters.iter().try_for_each(|parameter| match *parameter {
            Parameter::Value(value) => this.define(value),
            Parameter::Buffer(buffer) => this.region(Region::Global(buffer)),
        });
        let body = parameters.and_then(|()| this.list(&kernel.body));
        body.and_then(|()| this.functions()).map_err(|flaw| match this.current {
            Some(statement) => format!("{flaw}, in {:?}", statement.without_nested()),
            None => format!("{flaw}, in the parameters"),
        })
    }

    /// Checks the functions that the kernel's own body calls.
    fn functions(&mut self) -> Checked {
        if self.function.is_some() {
            return Ok(());
        }
        self.kernel.called_functions().into_iter().try_for_each(|function| {
            for parameter in &self.kernel.parameters {
                if let Parameter::Value(value) = parameter {
                    self.values[value.0] = State::OutOfScope;
                }
            }
            self.function = Some(function);
            self.list(&self.kernel.functions[function].body)
        })
    }

    /// Checks a statement that passes a scalar into or out of a function. It is `None` for any other.
    fn passing(&mut self, statement: &Statement) -> Option<Checked> {
        let kernel = self.kernel;
        let own = self.function.map(|it| &kernel.functions[it]);
        let (expected, value) = match *statement {
            Statement::Define { value, op: Op::CallFunction { function, ref operands } } => {
                let callable = &kernel.functions[..self.function.unwrap_or(kernel.functions.len())];
                let types =
                    operands.iter().map(|&it| self.operand(it)).collect::<Checked<Vec<_>>>();
                let fits = |types| callable.get(function).is_some_and(|it| it.parameters == types);
                let checked =
                    types.and_then(|it| require(fits(it), "a call does not fit its function"));
                let checked = checked.and_then(|()| self.define(value));
                return Some(checked.map(|()| self.values[value.0] = State::Call(function)));
            }
            Statement::Define { value, op: Op::CallForeign(ref call) } => {
                return Some(self.foreign_call(value, call));
            }
            Statement::Define { value, op: Op::CallResult { call, number } } => {
                let results = match self.values.get(call.0) {
                    Some(&State::Call(function)) => &kernel.functions[function].results,
                    Some(&State::ForeignCall(function)) => {
                        &kernel.foreign_functions[function].results
                    }
                    _ => return Some(Err("a result is apart from its call")),
                };
                (results.get(number), value)
            }
            Statement::Define { value, op: Op::Argument(position) } => {
                (own.and_then(|it| it.parameters.get(position)), value)
            }
            Statement::Store { address, value, .. } if let Some(own) = own => {
                (kernel.result_at(address).and_then(|it| own.results.get(it)), value)
            }
            _ => return None,
        };
        let defined = statement.result().map_or(Ok(()), |it| self.define(it));
        let found = defined.and_then(|()| self.operand(value));
        Some(
            found.and_then(|it| require(expected == Some(&it), "an argument or a result is wrong")),
        )
    }

    fn foreign_call(&mut self, value: Value, call: &ForeignCall) -> Checked {
        let types =
            call.operands.iter().map(|&it| self.operand(it)).collect::<Checked<Vec<_>>>()?;
        let function = self.kernel.foreign_functions.get(call.function);
        let fits = function.is_some_and(|it| {
            it.operands == types
                && (!call.has_one_result || it.results == [self.kernel.scalar_of(value)])
        });
        require(fits && self.function.is_none(), "a call does not fit its foreign function")?;
        call.accesses.iter().try_for_each(|access| self.region(access.region))?;
        self.define(value)?;
        if !call.has_one_result {
            self.values[value.0] = State::ForeignCall(call.function);
        }
        Ok(())
    }

    fn define(&mut self, value: Value) -> Checked {
        let info = self.kernel.values.get(value.0).ok_or("a value does not exist")?;
        let is_new = info.constant.is_none() && self.values[value.0] == State::Undefined;
        self.values[value.0] = State::InScope;
        require(is_new, "a value is defined twice")
    }

    /// The type of a value that is being used.
    fn operand(&self, value: Value) -> Checked<Scalar> {
        let info = self.kernel.values.get(value.0).ok_or("a value does not exist")?;
        let is_visible = info.constant.is_some() || self.values[value.0] == State::InScope;
        require(is_visible, "a value is not in scope").map(|()| info.scalar)
    }

    fn region(&self, region: Region) -> Checked {
        let is_missing = matches!(region, Region::Global(it) if it >= self.kernel.buffers.len());
        require(!is_missing, "a buffer does not exist")
    }

    fn list(&mut self, body: &'a [Statement]) -> Checked {
        for statement in body {
            self.current = Some(statement);
            self.statement(statement)?;
            let [first, second] = statement.nested();
            self.list(first).and_then(|()| self.list(second))?;
            match statement {
                Statement::Block { label, .. } => self.labels[label.0] = State::OutOfScope,
                Statement::Items(items) => self.values[items.id.0] = State::OutOfScope,
                _ => {}
            }
        }
        let defined = body.iter().filter_map(Statement::result);
        defined.for_each(|value| self.values[value.0] = State::OutOfScope);
        Ok(())
    }

    /// Checks the statement itself, and brings what it defines into scope.
    fn statement(&mut self, statement: &Statement) -> Checked {
        if let Some(checked) = self.passing(statement) {
            return checked;
        }
        let (kernel, operands) = (self.kernel, statement.operands().into_iter());
        let types = operands.map(|it| self.operand(it)).collect::<Checked<Vec<_>>>()?;
        let variable = statement.variable().map(|it| kernel.variables.get(it.0));
        let variable = variable.map(|it| it.ok_or("a variable does not exist")).transpose()?;
        let is_well_typed = match *statement {
            Statement::Define { value, ref op } => {
                match *op {
                    Op::Load(at) | Op::Atomic { address: at, .. } => self.region(at.region)?,
                    Op::AddressOf { buffer } => self.region(Region::Global(buffer))?,
                    _ => {}
                }
                self.define(value)?;
                let result = kernel.scalar_of(value);
                accepts(op, &types, result) && variable.is_none_or(|it| it.scalar == result)
            }
            Statement::Write { .. } => {
                require(variable.is_some_and(|it| it.table.is_none()), "a table is written")?;
                variable.is_some_and(|it| types == [U64, it.scalar])
            }
            Statement::Store { address, .. } | Statement::VectorAccess { address, .. } => {
                self.region(address.region).map(|()| types[0] == U64)?
            }
            Statement::Map { array, .. } => {
                types[0] == U64 && kernel.variables[array.0].scalar.is_float()
            }
            Statement::Items(ref items) => {
                self.define(items.id)?;
                kernel.scalar_of(items.id) == U64 && types.iter().all(|&it| it == U64)
            }
            Statement::If { .. } => types == [Bool],
            Statement::Block { label, .. } => {
                let state = self.labels.get_mut(label.0).filter(|it| **it == State::Undefined);
                return state.map(|it| *it = State::InScope).ok_or("a block's label is not new");
            }
            Statement::Exit { label } => {
                let is_inside = self.labels.get(label.0) == Some(&State::InScope);
                return require(is_inside, "a jump is outside its block");
            }
            Statement::Report { site } => {
                require(site < kernel.faults.len(), "a fault site does not exist")?;
                self.function.is_some()
                    || self.operand(kernel.report.ok_or("the kernel has no fault slot")?.index)?
                        == U32
            }
            Statement::Barrier { .. } => return require(kernel.has_barrier, "has_barrier is off"),
            Statement::Loop { .. } | Statement::Return | Statement::Abandon | Statement::Fence => {
                true
            }
        };
        require(is_well_typed, "a type is wrong")
    }
}

/// Whether `op` takes operands of these types, and can then give `result`.
fn accepts(op: &Op, operands: &[Scalar], result: Scalar) -> bool {
    use BinaryOp::{Add, And, Div, Mul, Or, Sub, Xor};
    let are_like_result = |types: &[Scalar]| types.iter().all(|&it| it == result);
    let (is_float, is_bool) = (result.is_float(), result == Bool);
    match (op, operands) {
        (Op::Position(position), _) => result == position.scalar(),
        (Op::Has(_) | Op::Ask(Question::Has(_)) | Op::ThreadsAreIndependent, _) => is_bool,
        (Op::Any(_) | Op::Vote(_), [Bool]) => is_bool,
        (Op::Ask(_), _) | (Op::Shuffle { .. }, [U32, U32]) => result == U32,
        (Op::Exchange { exchange, .. }, _) => exchanges(*exchange, operands, result),
        (Op::AddressOf { .. }, _) => result == U64,
        (Op::Read { .. } | Op::Load(_), [U64]) => true,
        (Op::Compare { .. }, [left, right]) => left == right && is_bool,
        (Op::Select { .. }, [Bool, choices @ ..]) => are_like_result(choices),
        (Op::Convert(_), _) => !is_bool,
        (Op::Bitcast(_), &[from]) if is_float => from == result.unsigned(),
        (Op::Bitcast(_), &[from]) => from.is_float() && result == from.unsigned(),
        (Op::ConvertHalf(_), &[from]) => matches!((from, result), (F32, U16) | (U16, F32)),
        (Op::RoundToBf16(_), [F32]) => result == U16,
        (Op::FixNan { .. }, [F32, choices @ ..]) => are_like_result(choices),
        (Op::DotBytes { .. }, &[U32, U32, accumulator @ (I32 | U32)]) => accumulator == result,
        (Op::Atomic { op, .. }, [U64, values @ ..]) => {
            let count = 1 + usize::from(*op == AtomicOp::CompareExchange);
            let suits = result.bits() >= 32 && (!is_float || *op == AtomicOp::Add);
            suits && values.len() == count && are_like_result(values)
        }
        // The remaining operations have one type throughout.
        _ if !are_like_result(operands) => false,
        (Op::Unary { op: UnaryOp::Not, .. } | Op::Binary { op: And | Or | Xor, .. }, _) => {
            !is_float
        }
        (Op::Unary { .. } | Op::Binary { op: Add | Sub | Mul | Div, .. }, _) => !is_bool,
        (Op::ExactDiv { .. }, _) => is_float,
        (Op::Binary { .. }, _) => !is_float && !is_bool,
        (Op::Call { .. }, _) => !is_bool && (1..=3).contains(&operands.len()),
        _ => false,
    }
}

fn exchanges(exchange: Exchange, operands: &[Scalar], result: Scalar) -> bool {
    match exchange {
        Exchange::ShuffleXor | Exchange::ShuffleUp | Exchange::ShuffleDown => {
            operands == [U32, U32] && result == U32
        }
        Exchange::Ballot => operands == [Bool] && result == U64,
        Exchange::Barrier => operands.is_empty() && result == Bool,
        Exchange::ReduceAdd | Exchange::ReduceMin | Exchange::ReduceMax => {
            operands == [result] && result.bits() == 32
        }
        Exchange::ReduceAnd | Exchange::ReduceOr | Exchange::ReduceXor => {
            operands == [result] && matches!(result, I32 | U32)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::super::{
        Address, BufferInfo, Comparison, FaultSite, Items, Label, Source, Variable,
    };
    use super::*;

    /// The parameters of [`kernel`], which have the types that they are named for.
    const INDEX: Value = Value(0);
    const FLOAT: Value = Value(1);
    const TRUTH: Value = Value(2);
    const WORD: Value = Value(3);
    /// A `u64` and an `f32` that nothing defines yet.
    const NEW: Value = Value(4);
    const NEW_FLOAT: Value = Value(5);
    /// The two variables of the test kernel, which both hold `f32`s.
    const ARRAY: Variable = Variable(0);
    const TABLE: Variable = Variable(1);
    const LABEL: Label = Label(0);
    const ELEMENT: Address = Address { region: Region::Global(0), index: INDEX };

    fn kernel(body: Vec<Statement>) -> Kernel {
        let mut kernel = Kernel { body, labels: 1, symbol: "sample".into(), ..Kernel::default() };
        let values = [U64, F32, Bool, U32, U64, F32].map(|scalar| kernel.new_value(scalar));
        kernel.parameters.extend(values[..4].iter().map(|&it| Parameter::Value(it)));
        let buffer = BufferInfo {
            name: "out",
            scalar: F32,
            is_shared: false,
            is_volatile: false,
            align: 4,
            len: None,
            has_own_numbers: false,
        };
        kernel.buffers.push(buffer);
        kernel.parameters.push(Parameter::Buffer(0));
        kernel.new_variable(F32, None, 2);
        kernel.new_variable(F32, None, 2);
        kernel.variables[TABLE.0].table = Some(vec![0; 2]);
        kernel.faults.push(FaultSite { message: "".into(), source: Source { file: "", line: 1 } });
        kernel.report = Some(Address { index: WORD, ..ELEMENT });
        kernel
    }

    #[track_caller]
    fn assert_flaw(kernel: &Kernel, flaw: &str) {
        let found = Validator::run(kernel).expect_err("the IR is invalid");
        assert!(found.starts_with(flaw), "{found}");
    }

    #[track_caller]
    fn rejects(body: impl Into<Vec<Statement>>, flaw: &str) {
        assert_flaw(&kernel(body.into()), flaw);
    }

    fn define(value: Value) -> Statement {
        Statement::Define { value, op: Op::Convert(WORD) }
    }

    fn store(value: Value) -> Statement {
        Statement::Store { address: ELEMENT, value, source: None }
    }

    fn block(body: impl Into<Vec<Statement>>) -> Statement {
        Statement::Block { label: LABEL, body: body.into() }
    }

    fn items(body: Vec<Statement>) -> Statement {
        Statement::Items(Items { id: NEW, count: INDEX, columns: INDEX, groups: None, body })
    }

    #[test]
    fn valid_ir_passes() {
        let then =
            vec![store(NEW_FLOAT), Statement::Report { site: 0 }, Statement::Exit { label: LABEL }];
        let body = vec![store(NEW), define(NEW_FLOAT), block([Statement::when(TRUTH, then)])];
        assert_eq!(Validator::run(&kernel(vec![items(body)])), Ok(()));
    }

    #[test]
    fn a_value_is_defined_once() {
        let flaw = "a value is defined twice";
        rejects([define(NEW), define(NEW)], flaw);
        rejects([block([define(NEW)]), define(NEW)], flaw);
        rejects([define(INDEX)], flaw);
        rejects([items(vec![define(NEW)])], flaw);
        let mut kernel = kernel(Vec::new());
        let constant = kernel.constant(U64, 1);
        kernel.body.push(define(constant));
        assert_flaw(&kernel, flaw);
    }

    #[test]
    fn a_value_is_used_only_in_its_scope() {
        let flaw = "a value is not in scope";
        rejects([store(NEW), define(NEW)], flaw);
        rejects([Statement::Define { value: NEW, op: Op::Convert(NEW) }], flaw);
        rejects([block([define(NEW)]), store(NEW)], flaw);
        rejects([items(Vec::new()), store(NEW)], flaw);
        let (then, otherwise) = (vec![define(NEW)], vec![store(NEW)]);
        rejects([Statement::If { condition: TRUTH, then, otherwise }], flaw);
    }

    #[test]
    fn a_jump_leaves_an_enclosing_block() {
        let exit = || Statement::Exit { label: LABEL };
        rejects([exit(), block([])], "a jump is outside its block");
        rejects([block([]), exit()], "a jump is outside its block");
        rejects([block([]), block([])], "a block's label is not new");
        rejects([block([block([])])], "a block's label is not new");
    }

    #[test]
    fn what_a_statement_names_exists() {
        let write = |variable| Statement::Write { variable, index: INDEX, value: FLOAT };
        let address = Address { region: Region::Global(1), ..ELEMENT };
        rejects([store(Value(99))], "a value does not exist");
        rejects([write(Variable(2))], "a variable does not exist");
        rejects([write(TABLE)], "a table is written");
        rejects([Statement::Define { value: NEW, op: Op::Load(address) }], "a buffer does not");
        rejects([Statement::Store { address, value: FLOAT, source: None }], "a buffer does not");
        rejects([Statement::Report { site: 1 }], "a fault site does not exist");
        rejects([Statement::Barrier { call: None }], "has_barrier is off");

        let mut kernel = kernel(vec![Statement::Report { site: 0 }]);
        kernel.report = None;
        assert_flaw(&kernel, "the kernel has no fault slot");
        kernel.parameters.push(Parameter::Buffer(1));
        assert_flaw(&kernel, "a buffer does not exist, in the parameters");
    }

    #[test]
    fn types_agree() {
        let flaw = "a type is wrong";
        let atomic = |op, operands| Op::Atomic { op, address: ELEMENT, operands };
        for (value, op) in [
            (NEW, Op::Binary { op: BinaryOp::Add, left: INDEX, right: WORD }),
            (NEW_FLOAT, Op::Binary { op: BinaryOp::Add, left: INDEX, right: INDEX }),
            (NEW_FLOAT, Op::Binary { op: BinaryOp::Rem, left: FLOAT, right: FLOAT }),
            (NEW_FLOAT, Op::Unary { op: UnaryOp::Not, operand: FLOAT }),
            (NEW, Op::Compare { comparison: Comparison::Eq, left: INDEX, right: INDEX }),
            (NEW, Op::Select { condition: INDEX, if_true: INDEX, if_false: INDEX }),
            (NEW, Op::Select { condition: TRUTH, if_true: INDEX, if_false: WORD }),
            (NEW, Op::Read { variable: ARRAY, index: INDEX }),
            (NEW_FLOAT, Op::Read { variable: ARRAY, index: WORD }),
            (NEW, Op::Bitcast(FLOAT)),
            (NEW, Op::Exchange { exchange: Exchange::ReduceAdd, operands: vec![INDEX] }),
            (NEW_FLOAT, Op::Exchange { exchange: Exchange::ReduceOr, operands: vec![FLOAT] }),
            (
                NEW,
                Op::DotBytes { left: WORD, right: WORD, accumulator: INDEX, are_signed: [true; 2] },
            ),
            (NEW, Op::Shuffle { value: INDEX, from: INDEX }),
            (NEW, atomic(AtomicOp::CompareExchange, vec![INDEX])),
            (NEW_FLOAT, atomic(AtomicOp::Xor, vec![FLOAT])),
        ] {
            rejects([Statement::Define { value, op }], flaw);
        }
        rejects([Statement::when(WORD, Vec::new())], flaw);
        rejects([Statement::Write { variable: ARRAY, index: INDEX, value: WORD }], flaw);
        let address = Address { index: WORD, ..ELEMENT };
        rejects([Statement::Store { address, value: FLOAT, source: None }], flaw);
    }

    #[test]
    #[cfg_attr(not(debug_assertions), ignore = "only debug assertions turn the validator on")]
    #[should_panic = "a careless pass left invalid IR in `sample`: a value is not in scope, in Store"]
    fn the_pass_that_broke_the_ir_is_named() {
        let mut kernel = kernel(vec![define(NEW), store(NEW)]);
        kernel.apply("a harmless pass", |_| {});
        kernel.apply("a careless pass", |kernel| kernel.body.reverse());
    }
}
