//! A kernel as a SPIR-V 1.0 module for OpenCL's environment, which is also Level Zero's.

mod function;
mod memory;
mod module;
mod operation;
mod types;

use std::collections::{HashMap, HashSet};

use function::{Calls, OpenFunction};
use module::{Module, text};
use spirv::{
    BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    FunctionParameterAttribute, Op as Code, StorageClass, Word,
};

use super::identifier;
use crate::ir::{Kernel, Parameter, Region, Scalar, Statement, Value, variables_in};

pub(super) fn module(kernel: &Kernel) -> Vec<u8> {
    Emitter::new(kernel).words().into_iter().flat_map(u32::to_le_bytes).collect()
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    module: Module,
    /// Whether a basic block is open, so that control can reach the next instruction.
    is_reachable: bool,
    /// The id of each value that is defined so far.
    values: Vec<Word>,
    variables: HashMap<usize, Word>,
    /// For each of the IR's labels, the basic block that an `Exit` to it jumps to.
    exits: HashMap<usize, Word>,
    /// The blocks that something branches to.
    targets: HashSet<Word>,
    built_ins: Vec<(BuiltIn, Word)>,
    buffers: Vec<Word>,
    local_memory: Word,
    calls: Calls,
    /// It is `None` in the entry point.
    function: Option<OpenFunction>,
}

impl<'a> Emitter<'a> {
    fn new(kernel: &'a Kernel) -> Self {
        let mut module = Module::default();
        module.require(Capability::Addresses);
        module.require(Capability::Kernel);
        Self {
            kernel,
            module,
            is_reachable: false,
            values: vec![0; kernel.values.len()],
            variables: HashMap::new(),
            exits: HashMap::new(),
            targets: HashSet::new(),
            built_ins: Vec::new(),
            buffers: vec![0; kernel.buffers.len()],
            local_memory: 0,
            calls: Calls::default(),
            function: None,
        }
    }

    fn words(mut self) -> Vec<Word> {
        let (kernel, function, first) = (self.kernel, self.signature(), self.module.id());
        self.begin_block(first);
        self.declare_variables(&kernel.body);
        self.statements(&kernel.body);
        self.end_block(Code::Return, &[]);
        self.module.effect(Code::FunctionEnd, &[]);
        // The entry point comes first, since `Module::variable` adds to the first function.
        kernel.called_functions().into_iter().for_each(|it| self.function(it));

        if kernel.sub_group_size.is_some() {
            // The execution mode `SubgroupSize` came with SPIR-V 1.1.
            self.module.minor_version = 1;
            self.module.require(Capability::SubgroupDispatch);
        }
        let inputs = Vec::from_iter(self.built_ins.iter().map(|&(_, variable)| variable));
        let (entry, model) = (&mut self.module.entry, ExecutionModel::Kernel as Word);
        entry.add(Code::EntryPoint, &[&[model, function], &text(&kernel.symbol), &inputs]);
        let mut set = |mode: ExecutionMode, operands: &[Word]| {
            entry.add(Code::ExecutionMode, &[&[function, mode as Word], operands]);
        };
        // Rust never fuses a multiplication with an addition.
        if !kernel.fast_math {
            set(ExecutionMode::ContractionOff, &[]);
        }
        if let Some(size) = kernel.group_size {
            set(ExecutionMode::LocalSize, &[size as Word, 1, 1]);
        }
        if let Some(size) = kernel.sub_group_size {
            set(ExecutionMode::SubgroupSize, &[size as Word]);
        }
        self.module.into_words()
    }

    fn signature(&mut self) -> Word {
        let kernel = self.kernel;
        let type_of = |parameter: &Parameter| match *parameter {
            Parameter::Value(value) => self.scalar(kernel.scalar_of(value)),
            Parameter::Buffer(index) => {
                self.pointer(Region::Global(index), kernel.buffers[index].scalar)
            }
        };
        let mut types = Vec::from_iter(kernel.parameters.iter().map(type_of));
        types.extend(kernel.has_barrier.then(|| self.pointer(Region::Local, Scalar::U64)));
        let void = self.module.declare(Code::TypeVoid, None, &[]);
        let signature =
            self.module.declare(Code::TypeFunction, None, &[&[void], &types[..]].concat());
        let function =
            self.module.value(Code::Function, void, &[FunctionControl::NONE.bits(), signature]);
        for (position, ty) in types.into_iter().enumerate() {
            let id = self.module.value(Code::FunctionParameter, ty, &[]);
            match kernel.parameters.get(position) {
                Some(&Parameter::Value(value)) => {
                    self.name(id, kernel.values[value.0].name);
                    self.values[value.0] = id;
                }
                Some(&Parameter::Buffer(index)) => {
                    self.name(id, Some(kernel.buffers[index].name));
                    self.buffers[index] = id;
                    if !kernel.buffers[index].is_shared {
                        let no_alias = FunctionParameterAttribute::NoAlias as Word;
                        self.decorate(id, Decoration::FuncParamAttr, &[no_alias]);
                    }
                }
                None => self.local_memory = id,
            }
        }
        function
    }

    fn name(&mut self, id: Word, name: Option<&str>) {
        if let Some(name) = name {
            self.module.names.add(Code::Name, &[&[id], &text(&identifier(name))]);
        }
    }

    fn declare_variables(&mut self, body: &[Statement]) {
        self.declare_receivers(body);
        let mut zeros = Vec::new();
        for variable in variables_in(body) {
            // Only a table can have been declared for another function.
            if self.variables.contains_key(&variable.0) {
                continue;
            }
            let info = &self.kernel.variables[variable.0];
            let id = if let Some(table) = &info.table {
                self.table(info.scalar, table)
            } else {
                let scalar = self.scalar(info.scalar);
                let ty = if info.len == 1 { scalar } else { self.array(scalar, info.len) };
                let pointer = self.pointer_type(StorageClass::Function, ty);
                let id =
                    self.module.value(Code::Variable, pointer, &[StorageClass::Function as Word]);
                zeros.extend(info.starts_zeroed.then(|| match info.len {
                    1 => (id, self.constant(info.scalar, 0)),
                    _ => (id, self.module.declare(Code::ConstantNull, Some(ty), &[])),
                }));
                id
            };
            self.name(id, info.name);
            self.variables.insert(variable.0, id);
        }
        zeros.into_iter().for_each(|(id, zero)| self.module.effect(Code::Store, &[id, zero]));
    }

    fn id(&mut self, value: Value) -> Word {
        let info = self.kernel.values[value.0];
        match info.constant {
            Some(bits) => self.constant(info.scalar, bits),
            None => self.values[value.0],
        }
    }

    fn begin_block(&mut self, block: Word) {
        self.module.effect(Code::Label, &[block]);
        self.is_reachable = true;
    }

    fn end_block(&mut self, code: Code, operands: &[Word]) {
        if std::mem::take(&mut self.is_reachable) {
            self.module.effect(code, operands);
        }
    }

    fn branch(&mut self, target: Word) {
        self.targets.extend(self.is_reachable.then_some(target));
        self.end_block(Code::Branch, &[target]);
    }

    /// Goes on in `block`, unless nothing leads there.
    fn continue_in(&mut self, block: Word) {
        self.branch(block);
        if self.targets.contains(&block) {
            self.begin_block(block);
        }
    }

    fn statements(&mut self, body: &[Statement]) {
        for statement in body {
            if self.is_reachable {
                self.statement(statement);
            }
        }
    }

    /// Emits a statement. No branch needs a merge block, since kernels, unlike shaders, may branch freely.
    fn statement(&mut self, statement: &Statement) {
        match *statement {
            Statement::Define { value, ref op } => {
                self.values[value.0] = self.operation(self.kernel.scalar_of(value), op);
            }
            Statement::Write { variable, index, value } => self.write(variable, index, value),
            Statement::Store { address, value, .. } if self.function.is_some() => {
                self.set_result(address, value)
            }
            Statement::Store { address, value, .. } => {
                let id = self.id(value);
                self.store(address, id, self.kernel.scalar_of(value))
            }
            Statement::If { condition, ref then, ref otherwise } => {
                let [first, second, end] = [(); 3].map(|()| self.module.id());
                let condition = self.id(condition);
                self.end_block(Code::BranchConditional, &[condition, first, second]);
                for (block, body) in [(first, then), (second, otherwise)] {
                    self.begin_block(block);
                    self.statements(body);
                    self.branch(end);
                }
                self.continue_in(end)
            }
            Statement::Block { label, ref body } => {
                let end = self.module.id();
                self.exits.insert(label.0, end);
                self.statements(body);
                self.continue_in(end)
            }
            Statement::Loop { ref body, .. } => {
                let start = self.module.id();
                self.continue_in(start);
                self.statements(body);
                self.branch(start)
            }
            Statement::Exit { label } => self.branch(self.exits[&label.0]),
            Statement::Return | Statement::Abandon => self.end_block(Code::Return, &[]),
            // The store is plain, since a GPU may have no atomics on host memory. If several work-items
            // fault, it does not matter whose code stays.
            Statement::Report { site } => {
                let slot = self.kernel.report.expect("a kernel that can fault has a slot");
                let code = self.constant(Scalar::U32, site as u64 + 1);
                self.store(slot, code, Scalar::U32)
            }
            Statement::VectorAccess { vector, address, is_store } => {
                self.vector_access(vector, address, is_store)
            }
            Statement::Items(_) | Statement::Map { .. } => unreachable!("passes leave none"),
            Statement::Barrier { .. } => self.barrier(),
            Statement::Fence => self.fence(),
        }
    }
}
