//! The functions that are not inlined.
//!
//! Each stores its results through a pointer to its caller's struct, which is its first parameter. If it returned
//! the struct, Intel's CPU driver would crash while it vectorises the caller.

use std::collections::{BTreeSet, HashMap};

use spirv::{FunctionControl, Op as Code, StorageClass, Word};

use super::Emitter;
use crate::ir::{Address, Op, Scalar, Statement, Value, callees, has_op};

/// The function that is being emitted, unless that is the entry point.
pub(super) struct OpenFunction {
    arguments: Vec<Word>,
    /// A pointer to each result.
    results: Vec<Word>,
    /// The `u16` variable through which 16-bit floats are converted, if the function converts any.
    pub half_bits: Option<Word>,
}

#[derive(Default)]
pub(super) struct Calls {
    /// The id of each function, by its number.
    functions: HashMap<usize, Word>,
    /// For each function, the variable in which the current caller receives its results.
    receivers: HashMap<usize, Word>,
    /// The results of each call, by the call's id.
    results: HashMap<Word, Vec<Word>>,
}

impl Emitter<'_> {
    fn function_id(&mut self, function: usize) -> Word {
        *self.calls.functions.entry(function).or_insert_with(|| self.module.id())
    }

    /// The type of a pointer to the struct of a function's results.
    fn results_pointer(&mut self, function: usize) -> Word {
        let members = Vec::from_iter(
            self.kernel.functions[function].results.iter().map(|&it| self.scalar(it)),
        );
        let results = self.module.declare(Code::TypeStruct, None, &members);
        self.pointer_type(StorageClass::Function, results)
    }

    /// A pointer to each of a function's results, from a pointer to their struct.
    fn members(&mut self, function: usize, results: Word) -> Vec<Word> {
        let scalars = &self.kernel.functions[function].results;
        let member = |(number, &scalar)| {
            let (ty, number) = (self.scalar(scalar), self.constant(Scalar::U32, number));
            let pointer = self.pointer_type(StorageClass::Function, ty);
            self.module.value(Code::InBoundsAccessChain, pointer, &[results, number])
        };
        (0..).zip(scalars).map(member).collect()
    }

    fn new_variable(&mut self, pointer_type: Word) -> Word {
        self.module.value(Code::Variable, pointer_type, &[StorageClass::Function as Word])
    }

    /// Declares the variables that receive the results of the calls in `body`.
    pub(super) fn declare_receivers(&mut self, body: &[Statement]) {
        for function in BTreeSet::from_iter(callees(body)) {
            let pointer = self.results_pointer(function);
            let variable = self.new_variable(pointer);
            self.calls.receivers.insert(function, variable);
        }
    }

    /// Emits the function with this number.
    pub(super) fn function(&mut self, number: usize) {
        let (function, id) = (&self.kernel.functions[number], self.function_id(number));
        let mut types = vec![self.results_pointer(number)];
        types.extend(function.parameters.iter().map(|&it| self.scalar(it)));
        let void = self.module.declare(Code::TypeVoid, None, &[]);
        let signature =
            self.module.declare(Code::TypeFunction, None, &[&[void], &types[..]].concat());
        self.module
            .effect(Code::Function, &[void, id, FunctionControl::DONT_INLINE.bits(), signature]);
        // A driver that translates to LLVM might take a bare name for one of its built-in functions.
        self.name(id, Some(&format!("f{number}_{}", function.name)));
        let mut arguments = Vec::from_iter(
            types.iter().map(|&ty| self.module.value(Code::FunctionParameter, ty, &[])),
        );
        let first = self.module.id();
        self.begin_block(first);
        let half_bits = has_op(&function.body, |op| matches!(op, Op::ConvertHalf(_))).then(|| {
            let bits = self.scalar(Scalar::U16);
            let pointer = self.pointer_type(StorageClass::Function, bits);
            self.new_variable(pointer)
        });
        self.declare_variables(&function.body);
        let results = self.members(number, arguments.remove(0));
        for (&pointer, &scalar) in results.iter().zip(&function.results) {
            let zero = self.constant(scalar, 0);
            self.module.effect(Code::Store, &[pointer, zero]);
        }
        self.function = Some(OpenFunction { arguments, results, half_bits });
        self.statements(&function.body);
        self.end_block(Code::Return, &[]);
        self.module.effect(Code::FunctionEnd, &[]);
    }

    fn open_function(&self) -> &OpenFunction {
        self.function.as_ref().expect("only a function has arguments and results")
    }

    pub(super) fn argument(&self, position: usize) -> Word {
        self.open_function().arguments[position]
    }

    pub(super) fn set_result(&mut self, address: Address, value: Value) {
        let number = self.kernel.result_at(address).expect("a function stores only its results");
        let operands = [self.open_function().results[number], self.id(value)];
        self.module.effect(Code::Store, &operands);
    }

    /// Emits a call, and loads its results before another call can overwrite them. Returns the call's id.
    pub(super) fn call(&mut self, function: usize, arguments: &[Word]) -> Word {
        let (id, receiver) = (self.function_id(function), self.calls.receivers[&function]);
        let void = self.module.declare(Code::TypeVoid, None, &[]);
        let call =
            self.module.value(Code::FunctionCall, void, &[&[id, receiver], arguments].concat());
        let members = self
            .members(function, receiver)
            .into_iter()
            .zip(&self.kernel.functions[function].results);
        let results = members
            .map(|(pointer, &scalar)| self.instruction(Code::Load, scalar, &[pointer]))
            .collect();
        self.calls.results.insert(call, results);
        call
    }

    pub(super) fn result(&self, call: Word, number: usize) -> Word {
        self.calls.results[&call][number]
    }
}
