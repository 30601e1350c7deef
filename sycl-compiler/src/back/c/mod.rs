//! A kernel as a translation unit of CUDA C++, HIP C++, OpenCL C, or C for the host.
//!
//! This file prints declarations and statements, and `expression` the operations. Whatever the languages
//! spell differently is in `dialect`, and what only the host has is in `host`.
//! Every name has a prefix and a number, so none of the user's can clash.

mod dialect;
mod expression;
mod flat;
mod foreign;
mod function;
mod host;
mod lines;
mod map;
mod vector;

use std::fmt::Display;

pub(super) use dialect::CDialect;
use flat::Flat;
use lines::Lines;

use super::{TABLE_ROW, identifier};
use crate::ir::{
    Kernel, Parameter, Region, Scalar, Statement, Unroll, WIDEST_ACCESS, contains, variables_in,
};

/// The source of the kernel, which includes no header unless a foreign body needs one.
pub(super) fn translation_unit(kernel: &Kernel, dialect: CDialect) -> String {
    let source = dialect.preamble(kernel) + vector::preamble(kernel, dialect);
    let (flat, lines, is_in_a_function) = Default::default();
    let mut emitter = Emitter {
        kernel,
        streams_a_tile: vector::streams_a_tile(kernel),
        dialect,
        flat,
        lines,
        source,
        depth: 0,
        is_in_a_function,
    };
    if dialect == CDialect::Host {
        emitter.math_table();
    }
    emitter.tables();
    kernel.called_functions().into_iter().for_each(|it| emitter.function(it));
    emitter.flat = Flat::of(&kernel.body);
    emitter.lines.begin(kernel, &kernel.body, dialect);
    emitter.signature();
    emitter.depth += 1;
    emitter.declarations(&kernel.body);
    emitter.depth -= 1;
    emitter.nested(&kernel.body);
    emitter.line("}");
    if dialect == CDialect::Host {
        emitter.host_entry();
    }
    emitter.add_foreign_functions();
    emitter.source
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    dialect: CDialect,
    flat: Flat,
    streams_a_tile: bool,
    lines: Lines,
    source: String,
    depth: usize,
    /// Whether the statements at hand are in a function that the kernel calls.
    is_in_a_function: bool,
}

impl Emitter<'_> {
    fn line(&mut self, text: impl Display) {
        self.source += &self.lines.directive();
        self.source += &format!("{:indent$}{text}\n", "", indent = 2 * self.depth);
    }

    fn parameter(&self, parameter: Parameter) -> String {
        let Self { kernel, dialect, .. } = self;
        match parameter {
            Parameter::Value(value) => {
                format!("{} {}", dialect.scalar(kernel.scalar_of(value)), self.value(value))
            }
            Parameter::Buffer(index) => {
                let (buffer, name) = (kernel.buffers[index], self.buffer(index));
                let pointer = dialect.pointer(Region::Global(index), buffer.scalar);
                // A buffer that work-items share is not `restrict`, since a compiler would then move its
                // accesses across barriers.
                match buffer.is_shared {
                    true => format!("{pointer} {name}"),
                    false => format!("{pointer} {} {name}", dialect.restrict()),
                }
            }
        }
    }

    fn signature(&mut self) {
        let Self { kernel, dialect, .. } = *self;
        let mut parameters = Vec::from_iter(kernel.parameters.iter().map(|&it| self.parameter(it)));
        if dialect == CDialect::Host {
            return self.host_signature(&parameters);
        } else if kernel.has_barrier && !dialect.is_cpp() {
            let restrict = if kernel.loops_over_groups { " restrict" } else { "" };
            parameters.push(format!(
                "{}{restrict} local_memory",
                dialect.pointer(Region::Local, Scalar::U64)
            ));
        }
        let parameters = parameters.join(",\n    ");
        let entry_point = dialect.entry_point(kernel);
        self.line(format!("{entry_point} {}(\n    {parameters}) {{", kernel.symbol));
    }

    fn tables(&mut self) {
        for variable in self.kernel.used_variables() {
            let info = &self.kernel.variables[variable.0];
            let Some(table) = &info.table else { continue };
            let (ty, name) = (self.dialect.scalar(info.scalar), self.variable(variable));
            let has_rows = self.dialect.has_rows(info.len);
            let extents = match has_rows {
                true => format!("[{}][{TABLE_ROW}]", info.len.div_ceil(TABLE_ROW)),
                false => format!("[{}]", info.len),
            };
            // C fills the rows in order, with no braces around each.
            self.line(format!("{} {ty} {name}{extents} = {{", self.dialect.table()));
            for line in table.chunks(8) {
                let line = line.iter().map(|&bits| self.constant(info.scalar, bits));
                self.line(format!("  {},", Vec::from_iter(line).join(", ")));
            }
            self.line("};");
        }
    }

    /// Declares the variables of a function's `body`, and its hoisted values.
    fn declarations(&mut self, body: &[Statement]) {
        for variable in variables_in(body) {
            let info = &self.kernel.variables[variable.0];
            let (ty, name) = (self.dialect.scalar(info.scalar), self.variable(variable));
            match info.len {
                _ if info.table.is_some() => {}
                1 if info.is_volatile => self.line(format!("volatile {ty} {name} = 0;")),
                1 => self.line(format!("{ty} {name} = 0;")),
                len if info.starts_zeroed => self.line(format!("{ty} {name}[{len}] = {{0}};")),
                len if self.dialect.is_cpp() && len * info.scalar.bytes() <= WIDEST_ACCESS => {
                    // An array this small may be the vector of a `VectorAccess`, which needs this alignment.
                    self.line(format!("alignas({WIDEST_ACCESS}) {ty} {name}[{len}];"));
                }
                len => self.line(format!("{ty} {name}[{len}];")),
            }
        }
        for (value, op) in self.flat.hoisted.clone() {
            let ty = self.type_of(value, &op);
            self.line(format!("{ty} {};", self.value(value)));
        }
    }

    fn list(&mut self, body: &[Statement]) {
        for statement in body {
            self.lines.enter(self.kernel, statement);
            match self.flat.number_of(statement) {
                Some(number) => self.flat_statement(statement, number),
                None => self.statement(statement),
            }
        }
    }

    fn nested(&mut self, body: &[Statement]) {
        self.depth += 1;
        self.list(body);
        self.depth -= 1;
    }

    fn loop_body(&mut self, body: &[Statement]) {
        // In C++ an endless loop with no effect is undefined, so such a loop gets an empty effect.
        let leaves = |it: &Statement| matches!(it, Statement::Exit { .. } | Statement::Return);
        if self.dialect.is_cpp() && !contains(body, leaves) {
            self.line("asm volatile(\"\");");
        }
        self.list(body);
    }

    /// Writes a construct with labels and jumps in place of braces. The `number` names its labels.
    fn flat_statement(&mut self, statement: &Statement, number: usize) {
        match statement {
            Statement::If { condition, then, otherwise } => {
                self.line(format!("if (!{}) goto else{number};", self.value(*condition)));
                self.list(then);
                self.line(format!("goto end{number};"));
                self.line(format!("else{number}:;"));
                self.list(otherwise);
                self.line(format!("end{number}:;"));
            }
            Statement::Block { label, body } => {
                self.list(body);
                self.line(format!("exit{}:;", label.0));
            }
            Statement::Loop { body, .. } => {
                self.line(format!("loop{number}:;"));
                self.loop_body(body);
                self.line(format!("goto loop{number};"));
            }
            _ => unreachable!("no other statement nests after the passes"),
        }
    }

    fn statement(&mut self, statement: &Statement) {
        let v = |value| self.value(value);
        match *statement {
            Statement::Define { value, ref op } => {
                let (ty, op) = (self.type_of(value, op), self.op(value, op));
                self.line(match self.flat.hoisted.contains_key(&value) {
                    true => format!("{} = {op};", v(value)),
                    false => format!("{ty} {} = {op};", v(value)),
                });
            }
            Statement::Write { variable, index, value } => {
                self.line(format!("{} = {};", self.element(variable, index), v(value)));
            }
            Statement::Store { address, value, .. } if self.is_in_a_function => {
                let number =
                    self.kernel.result_at(address).expect("a function stores only its results");
                self.line(format!("results.r{number} = {};", v(value)));
            }
            Statement::Store { address, value, .. } => {
                let memory = self.memory(self.kernel.scalar_of(value), address);
                // A store to the fault slot reports a function's fault.
                self.line(match self.kernel.report.is_some_and(|it| it.region == address.region) {
                    true => self.dialect.report_fault(&memory, &v(value)),
                    false => format!("{memory} = {};", v(value)),
                });
            }
            Statement::VectorAccess { vector, address, is_store } => {
                self.line(self.vector_access(vector, address, is_store));
            }
            Statement::Map { array, count, function } => self.map(array, count, function),
            Statement::Items(_) => unreachable!("passes spell this out"),
            Statement::If { condition, ref then, ref otherwise } => {
                self.line(format!("if ({}) {{", v(condition)));
                self.nested(then);
                if !otherwise.is_empty() {
                    self.line("} else {");
                    self.nested(otherwise);
                }
                self.line("}");
            }
            // The label follows the brace, so that no jump passes a declaration.
            Statement::Block { label, ref body } => {
                self.line("{");
                self.nested(body);
                self.line(format!("}} exit{}:;", label.0));
            }
            Statement::Loop { ref body, unroll } => {
                match unroll {
                    _ if self.dialect == CDialect::Host => {}
                    Unroll::Auto => {}
                    Unroll::Fully => self.line("#pragma unroll"),
                    Unroll::By(copies) => self.line(format!("#pragma unroll {copies}")),
                }
                self.line("for (;;) {");
                self.depth += 1;
                self.loop_body(body);
                self.depth -= 1;
                self.line("}");
            }
            Statement::Exit { label } => self.line(format!("goto exit{};", label.0)),
            Statement::Return if self.is_in_a_function => self.line("return results;"),
            Statement::Return | Statement::Abandon => self.line("return;"),
            Statement::Report { site } => {
                let slot = self.kernel.report.expect("a kernel that can fault has a slot");
                let slot = self.memory(Scalar::U32, slot);
                self.line(self.dialect.report_fault(&slot, &format!("{}u", site + 1)));
            }
            Statement::Barrier { .. } => self.line(self.dialect.barrier()),
            Statement::Fence => self.line(self.dialect.fence()),
        }
    }
}
