//! A kernel as a SPIR-V 1.0 module for OpenCL's environment, which is also Level Zero's.

mod operation;
mod types;

use std::collections::{HashMap, HashSet};

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Error, Operand};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel,
    FunctionControl, FunctionParameterAttribute, MemoryAccess, MemoryModel, StorageClass, Word,
};

use super::identifier;
use crate::ir::{Declaration, Kernel, Scalar, Statement, Type, Value, walk};

type Result<T = ()> = std::result::Result<T, Error>;

/// A module with one entry point, named [`Kernel::symbol`].
pub fn spirv(kernel: &Kernel) -> Vec<u8> {
    let words = Emitter::new(kernel).module().expect("the IR has no unreachable statement");
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    builder: Builder,
    library: Word,
    /// The id of each value that is defined so far.
    values: Vec<Word>,
    variables: HashMap<usize, Word>,
    /// The block after each labelled one.
    exits: HashMap<usize, Word>,
    /// The blocks that something branches to.
    targets: HashSet<Word>,
    built_ins: Vec<(BuiltIn, Word)>,
    /// The pointer to the fault codes, and this launch's slot.
    fault_report: [Word; 2],
}

impl<'a> Emitter<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let mut builder = Builder::new();
        builder.set_version(1, 0);
        builder.capability(Capability::Addresses);
        builder.capability(Capability::Kernel);
        builder.memory_model(AddressingModel::Physical64, MemoryModel::OpenCL);
        Self {
            kernel,
            library: builder.ext_inst_import("OpenCL.std"),
            builder,
            values: vec![0; kernel.values.len()],
            variables: HashMap::new(),
            exits: HashMap::new(),
            targets: HashSet::new(),
            built_ins: Vec::new(),
            fault_report: [0; 2],
        }
    }

    fn module(mut self) -> Result<Vec<Word>> {
        let kernel = self.kernel;
        let function = self.signature()?;
        self.builder.begin_block(None)?;
        self.declare_variables();
        self.statements(&kernel.body)?;
        if self.is_reachable() {
            self.builder.ret()?;
        }
        self.builder.end_function()?;

        let inputs: Vec<_> = self.built_ins.iter().map(|&(_, variable)| variable).collect();
        self.builder.entry_point(ExecutionModel::Kernel, function, &kernel.symbol, inputs);
        // Rust never fuses a multiplication with an addition.
        self.builder.execution_mode(function, ExecutionMode::ContractionOff, []);
        Ok(self.builder.module().assemble())
    }

    fn signature(&mut self) -> Result<Word> {
        let kernel = self.kernel;
        let mut parameters: Vec<_> =
            kernel.parameters.iter().map(|value| kernel.values[value.0]).collect();
        if !kernel.faults.is_empty() {
            parameters.extend([
                Declaration { ty: Type::Pointer(Scalar::U32), name: Some("fault_codes") },
                Declaration { ty: Type::Scalar(Scalar::U32), name: Some("fault_slot") },
            ]);
        }
        let types: Vec<_> = parameters.iter().map(|parameter| self.ty(parameter.ty)).collect();
        let void = self.builder.type_void();
        let signature = self.builder.type_function(void, types.clone());
        let function = self.builder.begin_function(void, None, FunctionControl::NONE, signature)?;
        for (index, (parameter, ty)) in parameters.into_iter().zip(types).enumerate() {
            let id = self.builder.function_parameter(ty)?;
            self.name(id, parameter);
            if let Type::Pointer(_) = parameter.ty {
                let no_alias = FunctionParameterAttribute::NoAlias.into();
                self.builder.decorate(id, Decoration::FuncParamAttr, [no_alias]);
            }
            match kernel.parameters.get(index) {
                Some(value) => self.values[value.0] = id,
                None => self.fault_report[index - kernel.parameters.len()] = id,
            }
        }
        Ok(function)
    }

    fn name(&mut self, id: Word, declaration: Declaration) {
        if let Some(name) = declaration.name {
            self.builder.name(id, identifier(name));
        }
    }

    fn declare_variables(&mut self) {
        let kernel = self.kernel;
        walk(&kernel.body, &mut |statement| {
            if let Statement::Write(variable, _) = statement
                && !self.variables.contains_key(&variable.0)
            {
                let ty = self.ty(kernel.variables[variable.0].ty);
                let pointer = self.builder.type_pointer(None, StorageClass::Function, ty);
                let id = self.builder.variable(pointer, None, StorageClass::Function, None);
                self.name(id, kernel.variables[variable.0]);
                self.variables.insert(variable.0, id);
            }
        });
    }

    fn id(&self, value: Value) -> Word {
        self.values[value.0]
    }

    fn scalar_of(&self, value: Value) -> Scalar {
        self.kernel.values[value.0].ty.scalar()
    }

    fn is_reachable(&self) -> bool {
        self.builder.selected_block().is_some()
    }

    fn branch(&mut self, target: Word) -> Result {
        if self.is_reachable() {
            self.targets.insert(target);
            self.builder.branch(target)?;
        }
        Ok(())
    }

    /// Goes on in `block`, unless nothing leads there.
    fn continue_in(&mut self, block: Word) -> Result {
        self.branch(block)?;
        if self.targets.contains(&block) {
            self.builder.begin_block(Some(block))?;
        }
        Ok(())
    }

    fn statements(&mut self, body: &[Statement]) -> Result {
        body.iter().try_for_each(|statement| self.statement(statement))
    }

    /// Kernels, unlike shaders, may branch freely.
    fn statement(&mut self, statement: &Statement) -> Result {
        match *statement {
            Statement::Define(value, ref op) => {
                self.values[value.0] = self.operation(self.kernel.values[value.0].ty, op)?;
                Ok(())
            }
            Statement::Write(variable, value) => {
                self.builder.store(self.variables[&variable.0], self.id(value), None, [])
            }
            Statement::Store { pointer, value } => {
                self.store(self.id(pointer), self.id(value), self.scalar_of(value))
            }
            Statement::If { condition, ref then, ref otherwise } => {
                let [first, second, end] = [(); 3].map(|()| self.builder.id());
                self.builder.branch_conditional(self.id(condition), first, second, [])?;
                for (block, body) in [(first, then), (second, otherwise)] {
                    self.builder.begin_block(Some(block))?;
                    self.statements(body)?;
                    self.branch(end)?;
                }
                self.continue_in(end)
            }
            Statement::Block(label, ref body) => {
                let end = self.builder.id();
                self.exits.insert(label.0, end);
                self.statements(body)?;
                self.continue_in(end)
            }
            Statement::Loop(ref body) => {
                let start = self.builder.id();
                self.continue_in(start)?;
                self.statements(body)?;
                self.branch(start)
            }
            Statement::Exit(label) => self.branch(self.exits[&label.0]),
            Statement::Return => self.builder.ret(),
            Statement::Fault(site) => self.fault(site),
        }
    }

    fn store(&mut self, pointer: Word, value: Word, scalar: Scalar) -> Result {
        self.builder.store(pointer, value, Some(MemoryAccess::ALIGNED), [alignment(scalar)])
    }

    /// A plain store, since a GPU may have no atomics on host memory. Any one item's code may stay.
    fn fault(&mut self, site: usize) -> Result {
        let [codes, slot] = self.fault_report;
        let ty = self.ty(Type::Pointer(Scalar::U32));
        let pointer = self.builder.in_bounds_ptr_access_chain(ty, None, codes, slot, [])?;
        let code = self.constant(Scalar::U32, site as u64 + 1);
        self.store(pointer, code, Scalar::U32)?;
        self.builder.ret()
    }
}

fn alignment(scalar: Scalar) -> Operand {
    Operand::LiteralBit32(scalar.bits() / 8)
}
