//! The functions that are not inlined. Each takes scalars, and returns its results as one struct.

use super::{Emitter, Flat, identifier};
use crate::ir::{Op, Value};

impl Emitter<'_> {
    pub(super) fn function_name(&self, number: usize) -> String {
        format!("f{number}_{}", identifier(self.kernel.functions[number].name))
    }

    /// Prints the function with this number. Those that it calls must have been printed.
    pub(super) fn function(&mut self, number: usize) {
        let (function, dialect) = (&self.kernel.functions[number], self.dialect);
        let members = function.results.iter().enumerate();
        let members = members.map(|(number, &it)| format!(" {} r{number};", dialect.scalar(it)));
        let parameters = function.parameters.iter().enumerate();
        let parameters =
            parameters.map(|(number, &it)| format!("{} a{number}", dialect.scalar(it)));
        let parameters = match function.parameters.len() {
            0 => "void".into(),
            _ => Vec::from_iter(parameters).join(", "),
        };
        let name = self.function_name(number);
        (self.flat, self.is_in_a_function) = (Flat::of(&function.body), true);
        self.lines.begin(self.kernel, &function.body, dialect);
        self.line(format!("struct results{number} {{{} }};", String::from_iter(members)));
        self.line(format!("{} struct results{number} {name}({parameters}) {{", dialect.function()));
        self.depth += 1;
        self.line(format!("struct results{number} results = {{0}};"));
        self.declarations(&function.body);
        self.list(&function.body);
        self.line("return results;");
        self.depth -= 1;
        self.line("}");
        self.is_in_a_function = false;
    }

    /// The type of the `value` that `op` defines. That of a call is the struct of its results.
    pub(super) fn type_of(&self, value: Value, op: &Op) -> String {
        match op {
            Op::CallFunction { function, .. } => format!("struct results{function}"),
            Op::CallForeign(call) => self.foreign_type(call.function),
            _ => self.dialect.scalar(self.kernel.scalar_of(value)).into(),
        }
    }
}
