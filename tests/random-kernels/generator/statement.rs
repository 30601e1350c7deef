//! Statements. Every loop ends after a few iterations.

use crate::program::{Function, Type, Variable, Writer};

impl Writer {
    pub fn statements(&mut self, count: usize, depth: usize) -> String {
        String::from_iter((0..count).map(|_| self.statement(depth) + "\n"))
    }

    fn block(&mut self, depth: usize) -> String {
        self.scoped(|this| {
            let count = 1 + this.below(2);
            format!("{{\n{}}}", this.statements(count, depth))
        })
    }

    /// Statements that let every bit of the value change the output.
    pub fn mix(&mut self, value: &str, ty: &Type) -> String {
        let part = self.name("part");
        match ty {
            Type::Bool | Type::Integer(_) => format!("mix(out, {value} as u64);\n"),
            Type::Float(_) => format!("mix(out, bits({value} as f64));\n"),
            Type::Array(of) => format!("for {part} in {value} {{ {} }}\n", self.mix(&part, of)),
            Type::Option(of) => {
                format!("if let Some({part}) = {value} {{ {} }}\n", self.mix(&part, of))
            }
            Type::Shape(of) => {
                format!("if let Some({part}) = {value}.first() {{ {} }}\n", self.mix(&part, of))
            }
            Type::Pair(a, b) => {
                self.mix(&format!("{value}.0"), a) + &self.mix(&format!("{value}.1"), b)
            }
            Type::Point(of) => {
                self.mix(&format!("{value}.x"), of) + &self.mix(&format!("{value}.y"), of)
            }
        }
    }

    fn statement(&mut self, depth: usize) -> String {
        // Some scenarios go inside branches and loops. The rest end the kernel.
        if self.below(4) == 0
            && let Some(scenario) = self.next_scenario()
        {
            return scenario;
        }
        let targets = Vec::from_iter(self.places().into_iter().filter(|place| place.is_mutable));
        let target = self.pick(&targets);
        let Some(inner) = depth.checked_sub(1).filter(|_| self.below(5) < 3) else {
            return self.simple_statement(&target);
        };
        match self.below(6) {
            0 | 1 => format!(
                "if {} {} else {}",
                self.expression(&Type::Bool, 2),
                self.block(inner),
                self.block(inner)
            ),
            2 => self.scoped(|this| {
                let ty = this.any_type(1);
                let value = this.expression(&Type::Option(ty.clone().into()), 2);
                let name = this.declare(&ty, true);
                format!("if let Some(mut {name}) = {value} {}", this.block(inner))
            }),
            _ => self.scoped(|this| this.looped(inner)),
        }
    }

    fn looped(&mut self, depth: usize) -> String {
        let (label, bound) = (self.name("'outer"), self.index(1));
        let head = match self.below(4) {
            0 => format!(
                "{label}: for {} in 0..{bound}",
                self.declare(&Type::Integer("usize"), false)
            ),
            1 => format!(
                "{label}: for {} in (1..={bound}).rev()",
                self.declare(&Type::Integer("usize"), false)
            ),
            2 => {
                let ty = self.number();
                let array = self.expression(&Type::Array(ty.clone().into()), 1);
                let [index, element] =
                    [Type::Integer("usize"), ty].map(|ty| self.declare(&ty, false));
                format!(
                    "{label}: for ({index}, {element}) in {array}.into_iter().enumerate().skip({bound})"
                )
            }
            _ => {
                let (fuel, condition) = (self.name("fuel"), self.expression(&Type::Bool, 1));
                format!(
                    "let mut {fuel} = 0; {label}: while {{ {fuel} += 1; {fuel} < 5 }} && {condition}"
                )
            }
        };
        self.labels.push(label);
        format!("{head} {}", self.block(depth))
    }

    fn simple_statement(&mut self, target: &Variable) -> String {
        let (place, ty) = (self.with_indices(&target.name), &target.ty);
        match self.below(12) {
            0 => {
                let ty = self.any_type(2);
                let value = self.expression(&ty, 2);
                format!("let mut {}: {ty} = {value};", self.shadow(&ty))
            }
            1 | 2 => {
                let (ty, is_mutable) = (self.any_type(2), self.below(3) > 0);
                let value = self.expression(&ty, 2);
                format!(
                    "let {}{}: {ty} = {value};",
                    if is_mutable { "mut " } else { "" },
                    self.declare(&ty, is_mutable)
                )
            }
            3 if !self.labels.is_empty() => {
                let labels = self.labels.clone();
                format!(
                    "if {} {{ {} {}; }}",
                    self.expression(&Type::Bool, 2),
                    self.pick(&["break", "continue"]),
                    self.pick(&labels)
                )
            }
            4 if !self.labels.is_empty() || self.result.is_some() => {
                let value =
                    self.result.clone().map(|ty| self.expression(&ty, 1)).unwrap_or_default();
                format!(
                    "if {} && input[{}] & 3 == 0 {{ return {value}; }}",
                    self.expression(&Type::Bool, 1),
                    self.index(0)
                )
            }
            5 => self.closure(),
            6 => self.through_reference(target, &place),
            7 if self.result.is_none() => self.mix(&place, ty),
            8 if matches!(ty, Type::Integer(_)) => {
                format!("{place} {} {};", self.pick(&["^=", "|=", "&="]), self.expression(ty, 2))
            }
            8 | 9 if matches!(ty, Type::Float(_)) => {
                format!("{place} {} {};", self.pick(&["+=", "-=", "*="]), self.expression(ty, 2))
            }
            _ => format!("{place} = {};", self.expression(ty, 2)),
        }
    }

    /// It holds copies, so that the variables stay free to change.
    fn closure(&mut self) -> String {
        let (name, parameters, result) =
            (self.name("closure"), [self.number(), self.number()], self.number());
        let text = self.scoped(|this| {
            let [a, b] =
                parameters.each_ref().map(|ty| format!("{}: {ty}", this.declare(ty, false)));
            format!("let {name} = move |{a}, {b}| {};", this.expression(&result, 2))
        });
        self.functions.push(Function { name: name + "(", parameters, result });
        text
    }

    /// Exchanges a new value with one of two places, which is chosen at run time.
    fn through_reference(&mut self, target: &Variable, place: &str) -> String {
        let alike = Vec::from_iter(
            self.places().into_iter().filter(|it| it.is_mutable && it.ty == target.ty),
        );
        let other = self.pick(&alike);
        let (other, condition, value) = (
            self.with_indices(&other.name),
            self.expression(&Type::Bool, 1),
            self.expression(&target.ty, 2),
        );
        let old = self.declare(&target.ty, true);
        format!(
            "let mut {old} = {value}; core::mem::swap(if {condition} {{ &mut {place} }} else {{ &mut {other} }}, &mut {old});"
        )
    }
}
