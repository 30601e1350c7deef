//! The functions that are not inlined. Each returns its results as one struct.

use spirv::{FunctionControl, Op as Code, StorageClass, Word};

use super::Emitter;
use crate::ir::{Address, Scalar, Value};

/// The function that is being emitted.
pub(super) struct OpenFunction {
    arguments: Vec<Word>,
    /// The type of the struct that it returns.
    returned: Word,
    /// The type of each result, and the variable that holds it.
    results: Vec<(Scalar, Word)>,
}

impl Emitter<'_> {
    /// Emits the function with this number. Those that it calls must have been emitted.
    pub(super) fn function(&mut self, number: usize) {
        let function = &self.kernel.functions[number];
        let [parameters, members] = [&function.parameters, &function.results]
            .map(|scalars| Vec::from_iter(scalars.iter().map(|&it| self.scalar(it))));
        let returned = self.module.declare(Code::TypeStruct, None, &members);
        let signature =
            self.module.declare(Code::TypeFunction, None, &[&[returned], &parameters[..]].concat());
        let id = self.module.value(
            Code::Function,
            returned,
            &[FunctionControl::DONT_INLINE.bits(), signature],
        );
        self.functions.insert(number, (id, returned));
        // A driver that translates to LLVM might take a bare name for one of its built-in functions.
        self.name(id, Some(&format!("f{number}_{}", function.name)));
        let arguments =
            parameters.iter().map(|&ty| self.module.value(Code::FunctionParameter, ty, &[]));
        let (arguments, first) = (arguments.collect(), self.module.id());
        self.begin_block(first);
        let variables = members.into_iter().map(|ty| {
            let pointer = self.pointer_type(StorageClass::Function, ty);
            self.module.value(Code::Variable, pointer, &[StorageClass::Function as Word])
        });
        let results = Vec::from_iter(function.results.iter().copied().zip(variables));
        self.declare_variables(&function.body);
        for &(scalar, variable) in &results {
            let zero = self.constant(scalar, 0);
            self.module.effect(Code::Store, &[variable, zero]);
        }
        self.function = Some(OpenFunction { arguments, returned, results });
        self.statements(&function.body);
        if self.is_reachable {
            self.return_results();
        }
        self.module.effect(Code::FunctionEnd, &[]);
        self.function = None;
    }

    fn open_function(&self) -> &OpenFunction {
        self.function.as_ref().expect("only a function has arguments and results")
    }

    pub(super) fn argument(&self, position: usize) -> Word {
        self.open_function().arguments[position]
    }

    pub(super) fn set_result(&mut self, address: Address, value: Value) {
        let number = self.kernel.result_at(address).expect("a function stores only its results");
        let operands = [self.open_function().results[number].1, self.id(value)];
        self.module.effect(Code::Store, &operands);
    }

    pub(super) fn return_results(&mut self) {
        let (returned, results) =
            (self.open_function().returned, self.open_function().results.clone());
        let load = |(scalar, variable)| self.instruction(Code::Load, scalar, &[variable]);
        let members = Vec::from_iter(results.into_iter().map(load));
        let whole = self.module.value(Code::CompositeConstruct, returned, &members);
        self.end_block(Code::ReturnValue, &[whole]);
    }

    /// Returns the id of the struct of results.
    pub(super) fn call(&mut self, function: usize, arguments: &[Word]) -> Word {
        let (id, returned) = self.functions[&function];
        self.module.value(Code::FunctionCall, returned, &[&[id], arguments].concat())
    }
}
