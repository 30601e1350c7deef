//! A kernel as a C translation unit.

use std::collections::BTreeSet;
use std::fmt::Display;

use super::Dialect;
use super::expression::Expressions;
use crate::Aspect;
use crate::ir::{Kernel, Scalar, Statement, Type, Variable, walk};
use crate::passes::required_aspects;

/// Source with one entry point, named [`Kernel::symbol`], that includes no header.
pub fn c_source(kernel: &Kernel, dialect: Dialect) -> String {
    let mut emitter = Emitter {
        kernel,
        dialect,
        expressions: Expressions { kernel, dialect },
        source: dialect.preamble(required_aspects(kernel).contains(&Aspect::Fp64)),
        depth: 0,
    };
    emitter.signature();
    emitter.depth += 1;
    emitter.variables();
    emitter.depth -= 1;
    emitter.nested(&kernel.body);
    emitter.line("}");
    emitter.source
}

struct Emitter<'a> {
    kernel: &'a Kernel,
    dialect: Dialect,
    expressions: Expressions<'a>,
    source: String,
    depth: usize,
}

impl Emitter<'_> {
    fn line(&mut self, text: impl Display) {
        self.source += &format!("{:indent$}{text}\n", "", indent = 2 * self.depth);
    }

    fn parameter(&self, ty: Type, name: &str) -> String {
        match ty {
            Type::Scalar(_) => format!("{} {name}", self.dialect.ty(ty)),
            Type::Pointer(_) => {
                format!("{} {} {name}", self.dialect.ty(ty), self.dialect.restrict())
            }
        }
    }

    fn signature(&mut self) {
        let Self { kernel, dialect, .. } = *self;
        let mut parameters: Vec<_> = (kernel.parameters.iter())
            .map(|&value| self.parameter(kernel.values[value.0].ty, &self.expressions.value(value)))
            .collect();
        if !kernel.faults.is_empty() {
            parameters.push(self.parameter(Type::Pointer(Scalar::U32), "fault_codes"));
            parameters.push(self.parameter(Type::Scalar(Scalar::U32), "fault_slot"));
        }
        let parameters = parameters.join(",\n    ");
        self.line(format!("{} {}(\n    {parameters}) {{", dialect.entry_point(), kernel.symbol));
    }

    fn variables(&mut self) {
        let mut used = BTreeSet::new();
        walk(&self.kernel.body, &mut |statement| {
            if let Statement::Write(variable, _) = statement {
                used.insert(variable.0);
            }
        });
        for index in used {
            let ty = self.dialect.ty(self.kernel.variables[index].ty);
            self.line(format!("{ty} {};", self.expressions.variable(Variable(index))));
        }
    }

    fn nested(&mut self, body: &[Statement]) {
        self.depth += 1;
        body.iter().for_each(|statement| self.statement(statement));
        self.depth -= 1;
    }

    fn statement(&mut self, statement: &Statement) {
        let v = |value| self.expressions.value(value);
        match *statement {
            Statement::Define(value, ref op) => {
                let ty = self.kernel.values[value.0].ty;
                let op = self.expressions.op(ty.scalar(), op);
                self.line(format!("{} {} = {op};", self.dialect.ty(ty), v(value)));
            }
            Statement::Write(variable, value) => {
                self.line(format!("{} = {};", self.expressions.variable(variable), v(value)));
            }
            Statement::Store { pointer, value } => {
                self.line(format!("*{} = {};", v(pointer), v(value)));
            }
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
            Statement::Block(label, ref body) => {
                self.line("{");
                self.nested(body);
                self.line(format!("}} exit{}:;", label.0));
            }
            Statement::Loop(ref body) => {
                self.line("for (;;) {");
                self.nested(body);
                self.line("}");
            }
            Statement::Exit(label) => self.line(format!("goto exit{};", label.0)),
            Statement::Return => self.line("return;"),
            Statement::Fault(site) => {
                self.line(self.dialect.report_fault(site + 1));
                self.line("return;");
            }
        }
    }
}
