use std::borrow::Cow;
use std::collections::BTreeSet;
use std::mem;

use super::fold::float_bits;
use super::{
    Address, BinaryOp, Comparison, FaultSite, Intrinsic, Items, Kernel, Label, Op, Position,
    Scalar, Source, Statement, UnaryOp, Value, Variable,
};

/// A construct whose end has not been reached yet.
enum Open {
    Then { condition: Value },
    Otherwise { condition: Value, then: Vec<Statement>, then_ends: bool },
    Block(Label),
    Loop,
    Items(Items),
}

struct Frame {
    construct: Open,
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
    /// How many statements so far must be reached by a whole group or sub-group.
    pub(crate) meetings: usize,
    exited: BTreeSet<Label>,
    frames: Vec<Frame>,
    reachable: bool,
}

impl Builder {
    /// Goes on at the end of the kernel's body.
    pub fn new(kernel: Kernel) -> Self {
        Self {
            kernel,
            source: None,
            meetings: 0,
            exited: BTreeSet::new(),
            frames: Vec::new(),
            reachable: true,
        }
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
        self.kernel.values[value.0].constant
    }

    /// Gives `value` the user's name, unless it has one.
    pub fn name(&mut self, value: Value, name: &'static str) {
        self.kernel.values[value.0].name.get_or_insert(name);
    }

    pub fn push(&mut self, statement: Statement) {
        if self.reachable {
            self.meetings += usize::from(matches!(
                statement,
                Statement::Barrier(_) | Statement::Define(_, Op::Shuffle { .. } | Op::Any(_))
            ));
            self.kernel.body.push(statement);
        }
    }

    /// Adds finished statements, none of which exits an open block.
    pub fn extend(&mut self, statements: Vec<Statement>) {
        statements.into_iter().for_each(|statement| self.push(statement));
    }

    pub fn define(&mut self, scalar: Scalar, op: Op) -> Value {
        self.kernel.fold(scalar, &op).unwrap_or_else(|| {
            let value = self.kernel.new_value(scalar);
            self.kernel.values[value.0].source = self.source;
            self.push(Statement::Define(value, op));
            value
        })
    }

    pub fn position(&mut self, position: Position) -> Value {
        self.define(position.scalar(), Op::Position(position))
    }

    pub fn store(&mut self, address: Address, value: Value) {
        self.push(Statement::Store(address, value, self.source));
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
    pub fn variable_from(&mut self, value: Value, name: Option<&'static str>) -> Variable {
        let variable = self.kernel.new_variable(self.scalar_of(value), name, 1);
        self.set(variable, value);
        variable
    }

    pub fn get(&mut self, variable: Variable) -> Value {
        let first = self.index(0);
        self.read(variable, first)
    }

    pub fn set(&mut self, variable: Variable, value: Value) {
        let first = self.index(0);
        self.write(variable, first, value);
    }

    pub fn read(&mut self, variable: Variable, index: Value) -> Value {
        self.define(self.kernel.variables[variable.0].scalar, Op::Read(variable, index))
    }

    /// Writing a table sets its contents, so there the index and the value are constants.
    pub fn write(&mut self, variable: Variable, index: Value, value: Value) {
        assert_eq!(self.kernel.variables[variable.0].scalar, self.scalar_of(value));
        let known = self.known_bits(index).zip(self.known_bits(value));
        match &mut self.kernel.variables[variable.0].table {
            Some(table) => {
                let (index, bits) = known.expect("a table holds constants");
                table[index as usize] = bits;
            }
            None => self.push(Statement::Write(variable, index, value)),
        }
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.define(self.scalar_of(a), Op::Unary(op, a))
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.unary(UnaryOp::Not, a)
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.define(self.common_type(a, b), Op::Binary(op, a, b))
    }

    /// Combines the integer `a` with a number of its own type.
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
        self.define(Scalar::Bool, Op::Compare(comparison, a, b))
    }

    /// Compares the integer `a` with a number of its own type.
    pub fn compare_to(&mut self, comparison: Comparison, a: Value, number: i128) -> Value {
        let b = self.integer(self.scalar_of(a), number);
        self.compare(comparison, a, b)
    }

    pub fn select(&mut self, condition: Value, a: Value, b: Value) -> Value {
        self.define(self.common_type(a, b), Op::Select(condition, a, b))
    }

    pub fn convert(&mut self, a: Value, to: Scalar) -> Value {
        match to {
            _ if self.scalar_of(a) == to => a,
            Scalar::Bool => self.compare_to(Comparison::Ne, a, 0),
            _ => self.define(to, Op::Convert(a)),
        }
    }

    /// The bits of `a`, as an unsigned integer of any size.
    pub fn to_bits(&mut self, a: Value, to: Scalar) -> Value {
        let from = self.scalar_of(a);
        let bits = match from.is_float() {
            true => self.define(from.unsigned(), Op::Bitcast(a)),
            false => self.convert(a, from.unsigned()),
        };
        self.convert(bits, to)
    }

    /// The scalar that the low bits of an unsigned integer stand for.
    pub fn reinterpret(&mut self, bits: Value, to: Scalar) -> Value {
        let bits = self.convert(bits, to.unsigned());
        if to.is_float() { self.define(to, Op::Bitcast(bits)) } else { self.convert(bits, to) }
    }

    pub fn call(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let scalar = self.common_type(operands[0], operands[operands.len() - 1]);
        self.define(scalar, Op::Call(intrinsic, operands.to_vec()))
    }

    fn open(&mut self, construct: Open) {
        let outer = mem::take(&mut self.kernel.body);
        self.frames.push(Frame { construct, outer, was_reachable: self.reachable });
    }

    /// Returns the innermost construct, its statements, and whether control reaches their end.
    fn close(&mut self) -> (Open, Vec<Statement>, bool) {
        let frame = self.frames.pop().expect("no construct is open");
        let body = mem::replace(&mut self.kernel.body, frame.outer);
        let ends = mem::replace(&mut self.reachable, frame.was_reachable);
        (frame.construct, body, ends)
    }

    pub fn begin_if(&mut self, condition: Value) {
        assert_eq!(self.scalar_of(condition), Scalar::Bool);
        self.open(Open::Then { condition });
    }

    pub fn begin_else(&mut self) {
        let (Open::Then { condition }, then, then_ends) = self.close() else {
            panic!("`else` without `if`");
        };
        self.open(Open::Otherwise { condition, then, then_ends });
    }

    /// If nothing exits the block, its statements join the outer list, and their values stay
    /// visible.
    pub fn begin_block(&mut self) -> Label {
        let label = self.kernel.new_label();
        self.resume_block(label);
        label
    }

    /// As `begin_block`, for a pass that rebuilds one.
    pub fn resume_block(&mut self, label: Label) {
        self.open(Open::Block(label));
    }

    pub fn begin_loop(&mut self) {
        self.open(Open::Loop);
    }

    pub fn begin_items(&mut self, id: Value, [count, columns]: [Value; 2], groups: Option<Value>) {
        self.open(Open::Items(Items { id, count, columns, groups, body: Vec::new() }));
    }

    /// Ends the innermost construct.
    pub fn end(&mut self) {
        let (construct, mut body, ends) = self.close();
        let (statement, continues) = match construct {
            Open::Then { condition } => {
                (Statement::If { condition, then: body, otherwise: Vec::new() }, true)
            }
            Open::Otherwise { condition, then, then_ends } => {
                (Statement::If { condition, then, otherwise: body }, ends || then_ends)
            }
            Open::Block(label) if self.is_exited(label) => (Statement::Block(label, body), true),
            Open::Block(_) => {
                self.kernel.body.append(&mut body);
                return self.reachable &= ends;
            }
            Open::Loop => (Statement::Loop(body), false),
            Open::Items(items) => (Statement::Items(Items { body, ..items }), true),
        };
        self.push(statement);
        self.reachable &= continues;
    }

    /// Ends the innermost construct, and returns its statements in place of keeping them.
    pub fn take(&mut self) -> Vec<Statement> {
        self.close().1
    }

    /// The statements that `build` makes, in place of keeping them.
    pub fn built(&mut self, build: impl FnOnce(&mut Self)) -> Vec<Statement> {
        self.begin_block();
        build(self);
        self.take()
    }

    pub fn diverge(&mut self, statement: Statement) {
        if let (Statement::Exit(label), true) = (&statement, self.reachable) {
            self.exited.insert(*label);
        }
        self.push(statement);
        self.reachable = false;
    }

    pub fn exit(&mut self, label: Label) {
        self.diverge(Statement::Exit(label));
    }

    /// Runs `then` under an `if`, or as the condition says if that is a constant.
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

    pub fn fault(&mut self, message: impl Into<Cow<'static, str>>, source: Source) {
        let (site, sites) =
            (FaultSite { message: message.into(), source }, &mut self.kernel.faults);
        if self.reachable {
            let index = sites.iter().rposition(|known| *known == site).unwrap_or_else(|| {
                sites.push(site);
                sites.len() - 1
            });
            self.push(Statement::Report(index));
            self.diverge(Statement::Abandon);
        }
    }
}
