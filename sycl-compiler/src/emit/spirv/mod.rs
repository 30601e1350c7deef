//! A kernel as a SPIR-V 1.0 module for OpenCL's environment, which is also Level Zero's.

mod memory;
mod operation;
mod types;

use std::collections::{HashMap, HashSet};

use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Error};
use rspirv::spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel,
    FunctionControl, FunctionParameterAttribute, MemoryModel, StorageClass, Word,
};

use super::identifier;
use crate::ir::{Kernel, Parameter, Region, Scalar, Statement, Value};
use crate::passes::{Abilities, Spread, specialise};

type Result<T = ()> = std::result::Result<T, Error>;

/// A module with one entry point, named [`Kernel::symbol`]. Its `sub_groups` are those of
/// `SPV_INTEL_subgroups`.
pub fn spirv(kernel: &Kernel, sub_groups: bool) -> Vec<u8> {
    let abilities = Abilities {
        sub_groups,
        float_atomic_add: false,
        half_conversion: false,
        spread: Spread::Plain,
        barriers_skip_finished_items: false,
    };
    let kernel = specialise(kernel, abilities);
    let words = Emitter::new(&kernel).module().expect("instructions go into open blocks");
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
    buffers: Vec<Word>,
    local_memory: Word,
    constants: HashMap<(Word, u64), Word>,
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
            buffers: vec![0; kernel.buffers.len()],
            local_memory: 0,
            constants: HashMap::new(),
        }
    }

    fn module(mut self) -> Result<Vec<Word>> {
        let kernel = self.kernel;
        let function = self.signature()?;
        self.builder.begin_block(None)?;
        self.declare_variables()?;
        self.statements(&kernel.body)?;
        if self.is_reachable() {
            self.builder.ret()?;
        }
        self.builder.end_function()?;

        let inputs: Vec<_> = self.built_ins.iter().map(|&(_, variable)| variable).collect();
        self.builder.entry_point(ExecutionModel::Kernel, function, &kernel.symbol, inputs);
        // Rust never fuses a multiplication with an addition.
        if !kernel.fast_math {
            self.builder.execution_mode(function, ExecutionMode::ContractionOff, []);
        }
        if let Some(size) = kernel.group_size {
            self.builder.execution_mode(function, ExecutionMode::LocalSize, [size as u32, 1, 1]);
        }
        if let Some(size) = kernel.sub_group_size {
            // The mode came with version 1.1.
            self.builder.set_version(1, 1);
            self.builder.capability(Capability::SubgroupDispatch);
            self.builder.execution_mode(function, ExecutionMode::SubgroupSize, [size as u32]);
        }
        Ok(self.builder.module().assemble())
    }

    fn signature(&mut self) -> Result<Word> {
        let kernel = self.kernel;
        let type_of = |parameter: &Parameter| match *parameter {
            Parameter::Value(value) => self.scalar(kernel.scalar_of(value)),
            Parameter::Buffer(index) => {
                self.pointer(Region::Global(index), kernel.buffers[index].scalar)
            }
        };
        let mut types = Vec::from_iter(kernel.parameters.iter().map(type_of));
        types.extend(kernel.has_barrier.then(|| self.pointer(Region::Local, Scalar::U64)));
        let void = self.builder.type_void();
        let signature = self.builder.type_function(void, types.clone());
        let function = self.builder.begin_function(void, None, FunctionControl::NONE, signature)?;
        for (position, ty) in types.into_iter().enumerate() {
            let id = self.builder.function_parameter(ty)?;
            match kernel.parameters.get(position) {
                Some(&Parameter::Value(value)) => {
                    self.name(id, kernel.values[value.0].name);
                    self.values[value.0] = id;
                }
                Some(&Parameter::Buffer(index)) => {
                    self.name(id, Some(kernel.buffers[index].name));
                    self.buffers[index] = id;
                    if !kernel.buffers[index].is_shared {
                        let no_alias = FunctionParameterAttribute::NoAlias.into();
                        self.builder.decorate(id, Decoration::FuncParamAttr, [no_alias]);
                    }
                }
                None => self.local_memory = id,
            }
        }
        Ok(function)
    }

    fn name(&mut self, id: Word, name: Option<&str>) {
        if let Some(name) = name {
            self.builder.name(id, identifier(name));
        }
    }

    fn declare_variables(&mut self) -> Result {
        let mut zeros = Vec::new();
        for variable in self.kernel.used_variables() {
            let info = &self.kernel.variables[variable.0];
            let id = if let Some(table) = &info.table {
                self.table(info.scalar, table)
            } else {
                let ty = match info.len {
                    1 => self.scalar(info.scalar),
                    len => self.array(info.scalar, len),
                };
                let pointer = self.builder.type_pointer(None, StorageClass::Function, ty);
                let id = self.builder.variable(pointer, None, StorageClass::Function, None);
                zeros.extend(info.starts_zeroed.then(|| match info.len {
                    1 => (id, self.constant(info.scalar, 0)),
                    _ => (id, self.builder.constant_null(ty)),
                }));
                id
            };
            self.name(id, info.name);
            self.variables.insert(variable.0, id);
        }
        zeros.into_iter().try_for_each(|(id, zero)| self.builder.store(id, zero, None, []))
    }

    fn id(&mut self, value: Value) -> Word {
        let info = self.kernel.values[value.0];
        match info.constant {
            Some(bits) => self.constant(info.scalar, bits),
            None => self.values[value.0],
        }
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
        for statement in body {
            if self.is_reachable() {
                self.statement(statement)?;
            }
        }
        Ok(())
    }

    /// Kernels, unlike shaders, may branch freely.
    fn statement(&mut self, statement: &Statement) -> Result {
        match *statement {
            Statement::Define(value, ref op) => {
                self.values[value.0] = self.operation(self.kernel.scalar_of(value), op)?;
                Ok(())
            }
            Statement::Write(variable, index, value) => {
                let (element, value) = (self.element(variable, index)?, self.id(value));
                self.builder.store(element, value, None, [])
            }
            Statement::Store(address, value, _) => {
                let id = self.id(value);
                self.store(address, id, self.kernel.scalar_of(value))
            }
            Statement::If { condition, ref then, ref otherwise } => {
                let [first, second, end] = [(); 3].map(|()| self.builder.id());
                let condition = self.id(condition);
                self.builder.branch_conditional(condition, first, second, [])?;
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
            Statement::Return | Statement::Abandon => self.builder.ret(),
            // A plain store, since a GPU may have no atomics on host memory. Any code may stay.
            Statement::Report(site) => {
                let slot = self.kernel.report.expect("a kernel that can fault has a slot");
                let code = self.constant(Scalar::U32, site as u64 + 1);
                self.store(slot, code, Scalar::U32)
            }
            Statement::Items(_) | Statement::Transfer { .. } => unreachable!("passes leave none"),
            Statement::Barrier => self.barrier(),
            Statement::Fence => self.fence(),
        }
    }
}
