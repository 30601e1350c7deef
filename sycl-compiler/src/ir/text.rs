//! The IR as text, for `SYCL_DUMP` and for tests. `%` marks a value, `$` a variable and `@` memory.

use std::fmt::{self, Display, Formatter};

use super::{Address, Kernel, MAX_ORDINARY_DEPTH, Name, Op, Parameter, Region, Scalar};
use super::{Statement, Unroll, Value, Variable};

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel {}", self.symbol)?;
        write!(f, "{}", self.calls)?;
        for parameter in &self.parameters {
            match *parameter {
                Parameter::Value(it) => writeln!(f, "  parameter {}", self.show_typed(it))?,
                Parameter::Buffer(it) => writeln!(f, "  buffer {}", self.show_buffer(it))?,
            }
        }
        for variable in self.used_variables() {
            let info = &self.variables[variable.0];
            let kind = if info.table.is_some() { "table" } else { "variable" };
            let name = named('$', variable.0, info.name);
            writeln!(f, "  {kind} {name}: [{}; {}]", info.scalar, info.len)?;
        }
        self.write_body(f, &self.body, 1)?;
        for function in self.called_functions() {
            writeln!(f, "function {}", self.show_function(function))?;
            self.write_body(f, &self.functions[function].body, 1)?;
        }
        Ok(())
    }
}

fn named(sigil: char, index: usize, name: Name) -> String {
    format!("{sigil}{}.{index}", name.unwrap_or_default())
}

impl Kernel {
    fn show(&self, value: Value) -> String {
        let info = self.values[value.0];
        match (info.constant, info.scalar) {
            (None, _) => named('%', value.0, info.name),
            (Some(bits), Scalar::Bool) => (bits != 0).to_string(),
            (Some(bits), Scalar::F32) => format!("{:?}", f32::from_bits(bits as u32)),
            (Some(bits), Scalar::F64) => format!("{:?}", f64::from_bits(bits)),
            (Some(bits), scalar) => scalar.integer_from_bits(bits).to_string(),
        }
    }

    fn show_typed(&self, value: Value) -> String {
        format!("{}: {}", self.show(value), self.scalar_of(value))
    }

    fn show_function(&self, function: usize) -> String {
        format!("{}.{function}", self.functions[function].name)
    }

    fn show_buffer(&self, buffer: usize) -> String {
        named('@', buffer, Some(self.buffers[buffer].name))
    }

    fn show_address(&self, Address { region, index }: Address) -> String {
        match region {
            Region::Global(buffer) => format!("{}[{}]", self.show_buffer(buffer), self.show(index)),
            Region::Local => format!("@local[{}]", self.show(index)),
        }
    }

    fn show_element(&self, variable: Variable, index: Value) -> String {
        let info = &self.variables[variable.0];
        let name = named('$', variable.0, info.name);
        if info.len == 1 { name } else { format!("{name}[{}]", self.show(index)) }
    }

    fn show_op(&self, op: &Op) -> String {
        let mut operands = Vec::from_iter(op.operands().into_iter().map(|it| self.show(it)));
        let name = match *op {
            Op::Read { variable, index } => return self.show_element(variable, index),
            Op::Load(address) => return self.show_address(address),
            Op::AddressOf { buffer } => return format!("AddressOf({})", self.show_buffer(buffer)),
            Op::Exchange { exchange, .. } => format!("SubGroup{exchange:?}"),
            Op::CallFunction { function, .. } => format!("call {}", self.show_function(function)),
            Op::CallForeign(ref call) => {
                format!("foreign {}", self.foreign_functions[call.function].site.name)
            }
            Op::CallResult { call, number } => {
                return format!("result {number} of {}", self.show(call));
            }
            _ if operands.is_empty() => return format!("{op:?}"),
            Op::Atomic { op, address, .. } => {
                operands[0] = self.show_address(address);
                format!("Atomic{op:?}")
            }
            Op::Unary { op, .. } => format!("{op:?}"),
            Op::Binary { op, .. } => format!("{op:?}"),
            Op::Compare { comparison, .. } => format!("{comparison:?}"),
            Op::Call { intrinsic, .. } => format!("{intrinsic:?}"),
            Op::DotBytes { are_signed, .. } => {
                format!("Dot{}", are_signed.map(|it| if it { "I8" } else { "U8" }).concat())
            }
            // Any other operation goes by the name of its variant.
            _ => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        };
        format!("{name}({})", operands.join(", "))
    }

    /// The statement's own line, without its nested lists.
    fn show_statement(&self, statement: &Statement) -> String {
        let assign = |target, value| format!("{target} = {}", self.show(value));
        match *statement {
            Statement::Define { value, ref op } => {
                format!("{} = {}", self.show_typed(value), self.show_op(op))
            }
            Statement::Write { variable, index, value } => {
                assign(self.show_element(variable, index), value)
            }
            Statement::Store { address, value, .. } => assign(self.show_address(address), value),
            Statement::VectorAccess { vector, address, is_store } => {
                let name = named('$', vector.0, self.variables[vector.0].name);
                let verb = if is_store { "store" } else { "load" };
                format!("{verb} vector {name}, {}", self.show_address(address))
            }
            Statement::Map { array, count, function } => {
                let name = named('$', array.0, self.variables[array.0].name);
                format!("map {function:?} over {} of {name}", self.show(count))
            }
            Statement::Items(ref items) => {
                format!("items {} below {}", self.show(items.id), self.show(items.count))
            }
            Statement::If { condition, .. } => format!("if {}", self.show(condition)),
            Statement::Block { label, .. } => format!("block {}", label.0),
            Statement::Loop { unroll: Unroll::Auto, .. } => "loop".into(),
            Statement::Loop { unroll, .. } => format!("loop, unrolled {unroll:?}").to_lowercase(),
            Statement::Exit { label } => format!("exit {}", label.0),
            Statement::Report { site } => {
                format!("fault {:?} at {}", self.faults[site].message, self.faults[site].source)
            }
            Statement::Barrier { .. } => "barrier".into(),
            ref bare => format!("{bare:?}").to_lowercase(),
        }
    }

    fn write_body(&self, f: &mut Formatter<'_>, body: &[Statement], depth: usize) -> fmt::Result {
        // In a deep kernel a line gives its level as a number, so that the text grows only linearly.
        let indent = match depth <= MAX_ORDINARY_DEPTH {
            true => "  ".repeat(depth),
            false => format!("{}({depth}) ", "  ".repeat(MAX_ORDINARY_DEPTH)),
        };
        for statement in body {
            let [first, second] = statement.nested();
            writeln!(f, "{indent}{}", self.show_statement(statement))?;
            self.write_body(f, first, depth + 1)?;
            if !second.is_empty() {
                writeln!(f, "{indent}else")?;
                self.write_body(f, second, depth + 1)?;
            }
        }
        Ok(())
    }
}
