//! Makes statements in order, for the elaborator and for the passes.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;

use super::fold::float_bits;
use super::{
    Address, BinaryOp, Comparison, FaultSite, Intrinsic, Kernel, Label, Name, Op, Position, Scalar,
    Source, Statement, UnaryOp, Unroll, Value, Variable,
};

/// A branch, block, loop or `Items` whose end has not been reached yet.
struct Frame {
    /// The statement, without the list that is being built.
    construct: Statement,
    /// Once the `else` of a branch has begun, whether control reaches the end of its first arm.
    then_ends: Option<bool>,
    /// The statements before the construct, in the list around it.
    outer: Vec<Statement>,
    was_reachable: bool,
}

/// Builds a [`Kernel`] statement by statement. It folds constants, and leaves out what control
/// cannot reach.
///
/// Ill-typed operands and unbalanced constructs are bugs in the caller, and panic.
pub struct Builder {
    pub(crate) kernel: Kernel,
    /// The user's line that the next statements come from.
    pub(crate) source: Option<Source>,
    /// The number of collectives that have been added.
    pub(crate) collectives: usize,
    /// The blocks that a reachable jump leaves.
    exited: BTreeSet<Label>,
    frames: Vec<Frame>,
    reachable: bool,
}

impl Kernel {
    /// Replaces the body by what `pass` makes of it. The pass gets the old body, and a builder for new
    /// statements, which it collects with [`Builder::built`].
    pub(crate) fn rebuild(
        &mut self,
        pass: impl FnOnce(&mut Builder, Vec<Statement>) -> Vec<Statement>,
    ) {
        let (body, mut builder) = (mem::take(&mut self.body), Builder::new(mem::take(self)));
        let body = pass(&mut builder, body);
        *self = Self { body, ..builder.finish() };
    }
}

impl Builder {
    /// A builder that appends to the kernel's body.
    pub fn new(kernel: Kernel) -> Self {
        let (exited, frames) = Default::default();
        Self { kernel, source: None, collectives: 0, exited, frames, reachable: true }
    }

    pub fn finish(self) -> Kernel {
        assert!(self.frames.is_empty(), "a construct was left open");
        self.kernel
    }

    pub fn is_reachable(&self) -> bool {
        self.reachable
    }

    pub fn is_exited(&self, label: Label) -> bool {
        self.exited.contains(&label)
    }

    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.kernel.scalar_of(value)
    }

    /// The bits of `value`, if it is a constant.
    pub fn known_bits(&self, value: Value) -> Option<u64> {
        self.kernel.known_bits(value)
    }

    /// Gives `value` the user's name, unless it has one.
    pub fn name(&mut self, value: Value, name: &'static str) {
        self.kernel.values[value.0].name.get_or_insert(name);
    }

    pub fn push(&mut self, statement: Statement) {
        if self.reachable {
            self.collectives += usize::from(statement.is_collective());
            self.kernel.body.push(statement);
        }
    }

    /// Adds finished statements. The builder does not look at their jumps, so none may exit a block that is
    /// still open here.
    pub fn extend(&mut self, statements: impl IntoIterator<Item = Statement>) {
        statements.into_iter().for_each(|statement| self.push(statement));
    }

    /// The result of `op`, which is a `scalar`. If that can be folded, no statement is added.
    pub fn define(&mut self, scalar: Scalar, op: Op) -> Value {
        self.kernel.fold(scalar, &op).unwrap_or_else(|| {
            let value = self.kernel.new_value(scalar);
            self.kernel.values[value.0].source = self.source;
            self.push(Statement::Define { value, op });
            value
        })
    }

    pub fn position(&mut self, position: Position) -> Value {
        self.define(position.scalar(), Op::Position(position))
    }

    pub fn store(&mut self, address: Address, value: Value) {
        self.push(Statement::Store { address, value, source: self.source });
    }

    fn common_type(&self, a: Value, b: Value) -> Scalar {
        assert_eq!(self.scalar_of(a), self.scalar_of(b), "operands differ in type");
        self.scalar_of(a)
    }

    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        self.kernel.constant(scalar, bits)
    }

    pub fn integer(&mut self, scalar: Scalar, number: i128) -> Value {
        self.constant(scalar, number as u64)
    }

    /// A `u64` constant.
    pub fn index(&mut self, index: usize) -> Value {
        self.constant(Scalar::U64, index as u64)
    }

    pub fn boolean(&mut self, truth: bool) -> Value {
        self.constant(Scalar::Bool, truth.into())
    }

    pub fn float(&mut self, scalar: Scalar, number: f64) -> Value {
        self.constant(scalar, float_bits(scalar, number))
    }

    /// A new variable of one element, which holds `value`.
    pub fn variable_from(&mut self, value: Value, name: Name) -> Variable {
        let variable = self.kernel.new_variable(self.scalar_of(value), name, 1);
        self.set(variable, value);
        variable
    }

    /// Reads a variable of one element.
    pub fn get(&mut self, variable: Variable) -> Value {
        let first = self.index(0);
        self.read(variable, first)
    }

    /// Writes a variable of one element.
    pub fn set(&mut self, variable: Variable, value: Value) {
        let first = self.index(0);
        self.write(variable, first, value);
    }

    /// Sets an integer variable of one element to a number.
    pub fn set_to(&mut self, variable: Variable, number: usize) {
        let value = self.integer(self.kernel.variables[variable.0].scalar, number as i128);
        self.set(variable, value);
    }

    /// Whether an integer variable of one element holds this number.
    pub fn holds(&mut self, variable: Variable, number: usize) -> Value {
        let held = self.get(variable);
        self.compare_to(Comparison::Eq, held, number as i128)
    }

    pub fn read(&mut self, variable: Variable, index: Value) -> Value {
        self.define(self.kernel.variables[variable.0].scalar, Op::Read { variable, index })
    }

    /// Writes an element. For a table this adds no statement but sets the table's contents, so the index and
    /// the value must be constants.
    pub fn write(&mut self, variable: Variable, index: Value, value: Value) {
        assert_eq!(self.kernel.variables[variable.0].scalar, self.scalar_of(value));
        let known = self.known_bits(index).zip(self.known_bits(value));
        match &mut self.kernel.variables[variable.0].table {
            Some(table) => {
                let (index, bits) = known.expect("a table holds constants");
                table[index as usize] = bits;
            }
            None => self.push(Statement::Write { variable, index, value }),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.define(self.scalar_of(a), Op::Unary { op, operand: a })
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.unary(UnaryOp::Not, a)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.define(self.common_type(a, b), Op::Binary { op, left: a, right: b })
    }

    /// Applies `op` to the integer `a` and `number`, which is given the type of `a`.
    pub fn binary_with(&mut self, op: BinaryOp, a: Value, number: usize) -> Value {
        let b = self.integer(self.scalar_of(a), number as i128);
        self.binary(op, a, b)
    }

    /// `a * b + c` on integers.
    pub fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        let product = self.binary(BinaryOp::Mul, a, b);
        self.binary(BinaryOp::Add, product, c)
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.common_type(a, b);
        self.define(Scalar::Bool, Op::Compare { comparison, left: a, right: b })
    }

    /// Compares the integer `a` with a number of its own type.
    pub fn compare_to(&mut self, comparison: Comparison, a: Value, number: i128) -> Value {
        let b = self.integer(self.scalar_of(a), number);
        self.compare(comparison, a, b)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.define(self.common_type(a, b), Op::Select { condition, if_true: a, if_false: b })
    }

    pub fn convert(&mut self, a: Value, to: Scalar) -> Value {
        match to {
            _ if self.scalar_of(a) == to => a,
            Scalar::Bool => self.compare_to(Comparison::Ne, a, 0),
            _ => self.define(to, Op::Convert(a)),
        }
    }

    /// The bits of `a`, truncated or zero-extended to the unsigned type `to`.
    pub fn to_bits(&mut self, a: Value, to: Scalar) -> Value {
        let from = self.scalar_of(a);
        let bits = match from.is_float() {
            true => self.define(from.unsigned(), Op::Bitcast(a)),
            false => self.convert(a, from.unsigned()),
        };
        self.convert(bits, to)
    }

    /// The inverse of [`Self::to_bits`]: the value of type `to` that has the low bits of `bits`.
    pub fn reinterpret(&mut self, bits: Value, to: Scalar) -> Value {
        let bits = self.convert(bits, to.unsigned());
        if to.is_float() { self.define(to, Op::Bitcast(bits)) } else { self.convert(bits, to) }
    }

    pub fn call(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let scalar = self.common_type(operands[0], operands[operands.len() - 1]);
        self.define(scalar, Op::Call { intrinsic, operands: operands.to_vec() })
    }

    /// Opens a statement that has nested lists, which must be empty. What follows goes into its first list,
    /// until [`Self::end`].
    pub fn begin(&mut self, construct: Statement) {
        self.open(construct, None);
    }

    fn open(&mut self, construct: Statement, then_ends: Option<bool>) {
        let outer = mem::take(&mut self.kernel.body);
        self.frames.push(Frame { construct, then_ends, outer, was_reachable: self.reachable });
    }

    /// Returns the innermost construct, its statements, and whether control reaches their end.
    fn close(&mut self) -> (Frame, Vec<Statement>, bool) {
        let mut frame = self.frames.pop().expect("no construct is open");
        let body = mem::replace(&mut self.kernel.body, mem::take(&mut frame.outer));
        let ends = mem::replace(&mut self.reachable, frame.was_reachable);
        (frame, body, ends)
    }

    pub fn begin_if(&mut self, condition: Value) {
        assert_eq!(self.scalar_of(condition), Scalar::Bool);
        self.begin(Statement::when(condition, Vec::new()));
    }

    pub fn begin_else(&mut self) {
        let (frame, then, ends) = self.close();
        let Statement::If { condition, .. } = frame.construct else { panic!("no `if` is open") };
        self.open(Statement::when(condition, then), Some(ends));
    }

    /// Opens a block. If nothing exits it, its statements join the outer list, where their values stay visible.
    pub fn begin_block(&mut self) -> Label {
        let label = self.kernel.new_label();
        self.begin(Statement::Block { label, body: Vec::new() });
        label
    }

    pub fn begin_loop(&mut self, unroll: Unroll) {
        self.begin(Statement::Loop { body: Vec::new(), unroll });
    }

    /// Ends the innermost construct.
    pub fn end(&mut self) {
        let (frame, mut body, ends) = self.close();
        match (frame.construct, frame.then_ends) {
            (Statement::If { condition, then, .. }, Some(then_ends)) => {
                self.push(Statement::If { condition, then, otherwise: body });
                self.reachable &= ends || then_ends;
            }
            (Statement::Block { label, .. }, _) if !self.is_exited(label) => {
                self.kernel.body.append(&mut body);
                self.reachable &= ends;
            }
            (construct, _) => {
                self.push(construct.with_nested(body, Vec::new()));
                self.reachable &= !construct.is_terminator();
            }
        }
    }

    /// Ends the innermost construct without adding it to the kernel, and returns its statements.
    pub fn take(&mut self) -> Vec<Statement> {
        self.close().1
    }

    /// Returns the statements that `build` makes, and does not add them to the kernel.
    pub fn built(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Statement> {
        self.begin_block();
        build(self);
        self.take()
    }

    /// Adds a loop. `body` makes its statements, and gets the label that breaks out of it.
    pub fn repeat(&mut self, body: impl FnOnce(&mut Self, Label)) {
        let end = self.begin_block();
        self.begin_loop(Unroll::Auto);
        body(self, end);
        self.end();
        self.end();
    }

    /// Adds a jump. What follows it in the same list is unreachable, and is left out.
    pub fn diverge(&mut self, statement: Statement) {
        if let (Statement::Exit { label }, true) = (&statement, self.reachable) {
            self.exited.insert(*label);
        }
        self.push(statement);
        self.reachable = false;
    }

    pub fn exit(&mut self, label: Label) {
        self.diverge(Statement::Exit { label });
    }

    /// Adds the statements of `then` under an `if`. For a constant condition it adds them bare, or not at all.
    pub fn when(&mut self, condition: Value, then: impl FnOnce(&mut Self)) {
        match self.known_bits(condition) {
            Some(0) => {}
            Some(_) => then(self),
            None => {
                self.begin_if(condition);
                then(self);
                self.end();
            }
        }
    }

    pub fn exit_if(&mut self, condition: Value, label: Label) {
        self.when(condition, |builder| builder.exit(label));
    }

    /// Reports a fault and abandons the work-item. Faults with the same message and line share a site.
    pub fn fault(&mut self, message: impl Into<Cow<'static, str>>, source: Source) {
        let (site, sites) =
            (FaultSite { message: message.into(), source }, &mut self.kernel.faults);
        if self.reachable {
            let index = sites.iter().rposition(|known| *known == site).unwrap_or_else(|| {
                sites.push(site);
                sites.len() - 1
            });
            self.fault_at(index);
        }
    }

    /// Reports the fault with this index in [`Kernel::faults`], and abandons the work-item.
    pub fn fault_at(&mut self, site: usize) {
        self.push(Statement::Report { site });
        self.diverge(Statement::Abandon);
    }
}
