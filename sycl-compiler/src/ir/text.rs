//! The IR as text, for people.

use std::fmt::{self, Display, Formatter};

use super::{
    Address, Kernel, MAX_ORDINARY_DEPTH, Op, Parameter, Region, Scalar, Statement, Value, Variable,
};

impl Display for Kernel {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "kernel {}", self.symbol)?;
        write!(f, "{}", self.calls)?;
        for parameter in &self.parameters {
            match *parameter {
                Parameter::Value(value) => {
                    writeln!(f, "  parameter {}: {}", self.show(value), self.scalar_of(value))?;
                }
                Parameter::Buffer(index) => {
                    writeln!(f, "  buffer {}", self.show_region(Region::Global(index)))?;
                }
            }
        }
        for variable in self.used_variables() {
            let info = &self.variables[variable.0];
            let kind = if info.table.is_some() { "table" } else { "variable" };
            let name = named('$', variable.0, info.name);
            writeln!(f, "  {kind} {name}: [{}; {}]", info.scalar, info.len)?;
        }
        self.write_body(f, &self.body, 1)
    }
}

fn named(sigil: char, index: usize, name: Option<&str>) -> String {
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

    fn show_region(&self, region: Region) -> String {
        match region {
            Region::Global(index) => named('@', index, Some(self.buffers[index].name)),
            Region::Local => "@local".into(),
        }
    }

    fn show_address(&self, address: Address) -> String {
        format!("{}[{}]", self.show_region(address.region), self.show(address.index))
    }

    fn show_element(&self, variable: Variable, index: Value) -> String {
        let info = &self.variables[variable.0];
        let name = named('$', variable.0, info.name);
        if info.len == 1 { name } else { format!("{name}[{}]", self.show(index)) }
    }

    fn show_op(&self, op: &Op) -> String {
        let list =
            |values: &[Value]| Vec::from_iter(values.iter().map(|&a| self.show(a))).join(", ");
        let name = match op {
            Op::Read(variable, index) => return self.show_element(*variable, *index),
            Op::Load(address) => return self.show_address(*address),
            Op::Atomic(op, address, operands) => {
                return format!(
                    "Atomic{op:?}({}, {})",
                    self.show_address(*address),
                    list(operands)
                );
            }
            Op::Position(_) | Op::Has(_) | Op::Ask(_) | Op::AddressOf(_) => {
                return format!("{op:?}");
            }
            Op::Unary(op, _) => format!("{op:?}"),
            Op::Binary(op, ..) => format!("{op:?}"),
            Op::Compare(comparison, ..) => format!("{comparison:?}"),
            Op::Call(intrinsic, _) => format!("{intrinsic:?}"),
            Op::Select(..) => "Select".into(),
            Op::Convert(_) => "Convert".into(),
            Op::Bitcast(_) => "Bitcast".into(),
            Op::ConvertHalf(_) => "ConvertHalf".into(),
            Op::Shuffle { .. } => "Shuffle".into(),
            Op::Any(_) => "Any".into(),
            Op::Vote(_) => "Vote".into(),
            Op::ThreadsAreIndependent => "ThreadsAreIndependent".into(),
        };
        format!("{name}({})", list(&op.operands()))
    }

    fn write_body(&self, f: &mut Formatter<'_>, body: &[Statement], depth: usize) -> fmt::Result {
        // Past this depth a line gives its level as a number, so that the text grows only linearly.
        let indent = match depth <= MAX_ORDINARY_DEPTH {
            true => "  ".repeat(depth),
            false => format!("{}({depth}) ", "  ".repeat(MAX_ORDINARY_DEPTH)),
        };
        for statement in body {
            let (line, nested) = match *statement {
                Statement::Define(value, ref op) => {
                    let (name, scalar) = (self.show(value), self.scalar_of(value));
                    (format!("{name}: {scalar} = {}", self.show_op(op)), &[][..])
                }
                Statement::Write(variable, index, value) => (
                    format!("{} = {}", self.show_element(variable, index), self.show(value)),
                    &[][..],
                ),
                Statement::Store(address, value, _) => {
                    (format!("{} = {}", self.show_address(address), self.show(value)), &[][..])
                }
                Statement::If { condition, ref then, .. } => {
                    (format!("if {}", self.show(condition)), &then[..])
                }
                Statement::Block(label, ref body) => (format!("block {}", label.0), &body[..]),
                Statement::Loop(ref body) => ("loop".into(), &body[..]),
                Statement::Items(ref items) => {
                    let (id, count) = (self.show(items.id), self.show(items.count));
                    (format!("items {id} below {count}"), &items.body[..])
                }
                Statement::Exit(label) => (format!("exit {}", label.0), &[][..]),
                Statement::Report(site) => {
                    let site = &self.faults[site];
                    (format!("fault {:?} at {}", site.message, site.source), &[][..])
                }
                Statement::Barrier(_) => ("barrier".into(), &[][..]),
                ref plain => (format!("{plain:?}").to_lowercase(), &[][..]),
            };
            writeln!(f, "{indent}{line}")?;
            self.write_body(f, nested, depth + 1)?;
            if let Statement::If { otherwise, .. } = statement
                && !otherwise.is_empty()
            {
                writeln!(f, "{indent}else")?;
                self.write_body(f, otherwise, depth + 1)?;
            }
        }
        Ok(())
    }
}
