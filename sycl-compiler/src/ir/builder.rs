use std::mem;

use super::{
    BinaryOp, Comparison, Declaration, FaultSite, Intrinsic, Kernel, Label, Op, Scalar, Source,
    Statement, Type, UnaryOp, Value, Variable,
};
use crate::emit::identifier;

/// A construct whose end has not been reached yet.
enum Open {
    Then { condition: Value },
    Otherwise { condition: Value, then: Vec<Statement>, then_ends: bool },
    Block(Label),
    Loop,
}

struct Frame {
    construct: Open,
    outer: Vec<Statement>,
    was_reachable: bool,
}

/// Builds a [`Kernel`] statement by statement, and leaves out what control cannot reach.
///
/// Ill-typed operands and unbalanced constructs are bugs in the caller, and panic.
pub struct Builder {
    kernel: Kernel,
    constants: Vec<Option<u64>>,
    exited: Vec<bool>,
    frames: Vec<Frame>,
    reachable: bool,
}

impl Builder {
    pub fn new(name: &str) -> Self {
        Self {
            kernel: Kernel {
                symbol: format!("sycl_{}", identifier(name)),
                parameters: Vec::new(),
                body: Vec::new(),
                faults: Vec::new(),
                values: Vec::new(),
                variables: Vec::new(),
            },
            constants: Vec::new(),
            exited: Vec::new(),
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

    pub fn type_of(&self, value: Value) -> Type {
        self.kernel.values[value.0].ty
    }

    pub fn scalar_of(&self, value: Value) -> Scalar {
        self.type_of(value).scalar()
    }

    /// The number in an integer `value`, if it is a constant.
    pub fn known_integer(&self, value: Value) -> Option<i128> {
        self.constants[value.0].map(|bits| self.scalar_of(value).integer_from_bits(bits))
    }

    /// Gives `value` the user's name, unless it has one.
    pub fn name(&mut self, value: Value, name: &'static str) {
        self.kernel.values[value.0].name.get_or_insert(name);
    }

    fn push(&mut self, statement: Statement) {
        if self.reachable {
            self.kernel.body.push(statement);
        }
    }

    fn declare(&mut self, ty: Type, name: Option<&'static str>) -> Value {
        self.kernel.values.push(Declaration { ty, name });
        self.constants.push(None);
        Value(self.kernel.values.len() - 1)
    }

    fn define(&mut self, ty: Type, op: Op) -> Value {
        let value = self.declare(ty, None);
        self.push(Statement::Define(value, op));
        value
    }

    fn common_type(&self, a: Value, b: Value) -> Type {
        assert_eq!(self.type_of(a), self.type_of(b), "operands differ in type");
        self.type_of(a)
    }

    pub fn parameter(&mut self, ty: Type, name: &'static str) -> Value {
        let value = self.declare(ty, Some(name));
        self.kernel.parameters.push(value);
        value
    }

    /// A constant from its bits. Those past the type's width are ignored.
    pub fn constant(&mut self, scalar: Scalar, bits: u64) -> Value {
        let bits = bits & (u64::MAX >> (64 - scalar.bits()));
        let value = self.define(Type::Scalar(scalar), Op::Constant(bits));
        self.constants[value.0] = Some(bits);
        value
    }

    pub fn integer(&mut self, scalar: Scalar, number: i128) -> Value {
        self.constant(scalar, number as u64)
    }

    pub fn float(&mut self, scalar: Scalar, number: f64) -> Value {
        match scalar {
            Scalar::F32 => self.constant(scalar, (number as f32).to_bits().into()),
            _ => self.constant(scalar, number.to_bits()),
        }
    }

    pub fn work_item(&mut self) -> Value {
        self.define(Type::Scalar(Scalar::U64), Op::WorkItem)
    }

    pub fn variable(&mut self, ty: Type, name: Option<&'static str>) -> Variable {
        self.kernel.variables.push(Declaration { ty, name });
        Variable(self.kernel.variables.len() - 1)
    }

    /// A new variable that holds `value`.
    pub fn variable_from(&mut self, value: Value) -> Variable {
        let variable = self.variable(self.type_of(value), None);
        self.write(variable, value);
        variable
    }

    pub fn read(&mut self, variable: Variable) -> Value {
        self.define(self.kernel.variables[variable.0].ty, Op::Read(variable))
    }

    pub fn write(&mut self, variable: Variable, value: Value) {
        assert_eq!(self.kernel.variables[variable.0].ty, self.type_of(value));
        self.push(Statement::Write(variable, value));
    }

    pub fn offset(&mut self, pointer: Value, index: Value) -> Value {
        self.define(self.type_of(pointer), Op::Offset(pointer, index))
    }

    pub fn load(&mut self, pointer: Value) -> Value {
        self.define(Type::Scalar(self.scalar_of(pointer)), Op::Load(pointer))
    }

    pub fn store(&mut self, pointer: Value, value: Value) {
        assert_eq!(self.type_of(pointer), Type::Pointer(self.scalar_of(value)));
        self.push(Statement::Store { pointer, value });
    }

    pub fn unary(&mut self, op: UnaryOp, a: Value) -> Value {
        self.define(self.type_of(a), Op::Unary(op, a))
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.define(self.common_type(a, b), Op::Binary(op, a, b))
    }

    pub fn compare(&mut self, comparison: Comparison, a: Value, b: Value) -> Value {
        self.common_type(a, b);
        self.define(Type::Scalar(Scalar::Bool), Op::Compare(comparison, a, b))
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
        let from = self.scalar_of(a);
        match self.known_integer(a) {
            _ if from == to => a,
            Some(number) if !from.is_float() && !to.is_float() => self.integer(to, number),
            _ => self.define(Type::Scalar(to), Op::Convert(a)),
        }
    }

    pub fn bitcast(&mut self, a: Value, to: Scalar) -> Value {
        assert_eq!(self.scalar_of(a).bits(), to.bits());
        self.define(Type::Scalar(to), Op::Bitcast(a))
    }

    pub fn call(&mut self, intrinsic: Intrinsic, operands: &[Value]) -> Value {
        let ty = self.common_type(operands[0], operands[operands.len() - 1]);
        self.define(ty, Op::Call(intrinsic, operands.to_vec()))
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
        assert_eq!(self.type_of(condition), Type::Scalar(Scalar::Bool));
        self.open(Open::Then { condition });
    }

    pub fn begin_else(&mut self) {
        let (Open::Then { condition }, then, then_ends) = self.close() else {
            panic!("`else` without `if`");
        };
        self.open(Open::Otherwise { condition, then, then_ends });
    }

    pub fn begin_block(&mut self) -> Label {
        let label = Label(self.exited.len());
        self.exited.push(false);
        self.open(Open::Block(label));
        label
    }

    pub fn begin_loop(&mut self) {
        self.open(Open::Loop);
    }

    /// Ends the innermost `if`, block or loop.
    pub fn end(&mut self) {
        let (construct, body, ends) = self.close();
        let (statement, continues) = match construct {
            Open::Then { condition } => {
                (Statement::If { condition, then: body, otherwise: Vec::new() }, true)
            }
            Open::Otherwise { condition, then, then_ends } => {
                (Statement::If { condition, then, otherwise: body }, ends || then_ends)
            }
            Open::Block(label) => (Statement::Block(label, body), ends || self.exited[label.0]),
            Open::Loop => (Statement::Loop(body), false),
        };
        self.push(statement);
        self.reachable &= continues;
    }

    fn diverge(&mut self, statement: Statement) {
        self.push(statement);
        self.reachable = false;
    }

    pub fn exit(&mut self, label: Label) {
        self.exited[label.0] |= self.reachable;
        self.diverge(Statement::Exit(label));
    }

    pub fn exit_if(&mut self, condition: Value, label: Label) {
        self.begin_if(condition);
        self.exit(label);
        self.end();
    }

    pub fn return_from_kernel(&mut self) {
        self.diverge(Statement::Return);
    }

    pub fn fault_if(&mut self, condition: Value, message: &'static str, source: Source) {
        self.kernel.faults.push(FaultSite { message, source });
        self.begin_if(condition);
        self.diverge(Statement::Fault(self.kernel.faults.len() - 1));
        self.end();
    }
}
