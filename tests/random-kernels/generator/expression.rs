//! Expressions of a wanted type. None changes a variable, and none shows a NaN's bits.

use crate::program::{ARRAY_LEN, Type, Variable, Writer};

impl Writer {
    fn literal(&mut self, ty: &Type) -> String {
        match ty {
            Type::Float(name) => match self.below(8) {
                0 => format!(
                    "{name}::{}",
                    self.pick(&["MAX", "MIN_POSITIVE", "INFINITY", "NAN", "EPSILON"])
                ),
                _ => format!(
                    "({:?}_{name})",
                    (self.below(4001) as f64 - 2000.0) / self.pick(&[1.0, 8.0, 1000.0])
                ),
            },
            _ => match self.below(6) {
                0 => format!("{ty}::{}", self.pick(&["MIN", "MAX"])),
                1 => format!("({}_u64 as {ty})", self.random.bits()),
                _ => format!("{}_{ty}", self.below(12)),
            },
        }
    }

    pub fn index(&mut self, depth: usize) -> String {
        let ty = self.number();
        format!("({} as usize % {ARRAY_LEN})", self.expression(&ty, depth))
    }

    /// Each variable, and each part of one that a field or an index reaches.
    pub fn places(&mut self) -> Vec<Variable> {
        let (mut places, mut next) = (self.visible_variables(), 0);
        while let Some(Variable { name, ty, is_mutable }) = places.get(next).cloned() {
            let parts = match ty {
                Type::Array(of) => vec![(format!("{name}[INDEX]"), *of)],
                Type::Pair(a, b) => vec![(format!("{name}.0"), *a), (format!("{name}.1"), *b)],
                Type::Point(of) => {
                    vec![(format!("{name}.x"), *of.clone()), (format!("{name}.y"), *of)]
                }
                _ => Vec::new(),
            };
            places.extend(parts.into_iter().map(|(name, ty)| Variable { name, ty, is_mutable }));
            next += 1;
        }
        places
    }

    pub fn with_indices(&mut self, place: &str) -> String {
        let simple = Vec::from_iter(
            self.visible_variables().into_iter().filter(|it| matches!(it.ty, Type::Integer(_))),
        );
        let index = match simple.is_empty() || self.below(3) == 0 {
            true => self.below(ARRAY_LEN).to_string(),
            false => format!("{} as usize % {ARRAY_LEN}", self.pick(&simple).name),
        };
        place.replace("INDEX", &index)
    }

    fn leaf(&mut self, ty: &Type) -> String {
        let places = Vec::from_iter(self.places().into_iter().filter(|place| place.ty == *ty));
        if !places.is_empty() && self.below(5) > 0 {
            let place = self.pick(&places);
            return self.with_indices(&place.name);
        }
        match ty {
            Type::Bool => self.pick(&["true", "false"]).into(),
            Type::Integer(_) | Type::Float(_) => self.literal(ty),
            _ => self.built(ty, 0),
        }
    }

    pub fn expression(&mut self, ty: &Type, depth: usize) -> String {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let callable = Vec::from_iter(self.functions.iter().filter(|it| it.result == *ty).cloned());
        match self.below(14) {
            0 => self.leaf(ty),
            1 => {
                let [condition, a, b] = [&Type::Bool, ty, ty].map(|ty| self.expression(ty, depth));
                format!("(if {condition} {{ {a} }} else {{ {b} }})")
            }
            2 => self.matched(ty, depth),
            3 | 4 if !callable.is_empty() => {
                let function = self.pick(&callable);
                let [a, b] = function.parameters.each_ref().map(|ty| self.expression(ty, depth));
                format!("{}{a}, {b})", function.name)
            }
            _ => match ty {
                Type::Bool => self.condition(depth),
                Type::Integer(_) => self.integer(ty, depth),
                Type::Float(_) => self.float(ty, depth),
                _ => self.built(ty, depth),
            },
        }
    }

    fn matched(&mut self, ty: &Type, depth: usize) -> String {
        let inner = self.number();
        let (scrutinee, patterns): (_, &[_]) = match self.below(3) {
            0 => (
                Type::Option(inner.clone().into()),
                &["Some(BOUND) if GUARD", "None", "Some(BOUND)"],
            ),
            1 => (
                Type::Shape(inner.clone().into()),
                &[
                    "Shape::Two { a: BOUND, .. } | Shape::Two { b: BOUND, .. } if GUARD",
                    "Shape::One(BOUND)",
                    "_",
                ],
            ),
            _ => (Type::Integer("u8"), &["0 | 7", "1..=100 if GUARD", "200..", "_"]),
        };
        let value = self.expression(&scrutinee, depth);
        let arms = String::from_iter(patterns.iter().map(|pattern| {
            self.scoped(|this| {
                let bound = if pattern.contains("BOUND") {
                    this.declare(&inner, false)
                } else {
                    String::new()
                };
                let pattern = pattern.replace("BOUND", &bound).replace("GUARD", &this.condition(0));
                format!("{pattern} => {}, ", this.expression(ty, depth))
            })
        }));
        format!("(match {value} {{ {arms}}})")
    }

    fn condition(&mut self, depth: usize) -> String {
        let (ty, operators): (_, &[_]) = match self.below(6) {
            0 => (Type::Bool, &["&&", "||", "^", "&& !"]),
            1 => (self.any_type(1), &["==", "!=", "<", ">="]),
            _ => (self.number(), &["==", "!=", "<", "<=", ">", ">="]),
        };
        let [a, b] = [(); 2].map(|()| self.expression(&ty, depth));
        format!("({a} {} {b})", self.pick(operators))
    }

    /// Fills the template: `A` and `B` have the type, `N` is any number, `I` an index, and `L` an array.
    fn fill(&mut self, template: &str, ty: &Type, depth: usize) -> String {
        let piece = |character| match character {
            'A' | 'B' => self.expression(ty, depth),
            'T' => ty.to_string(),
            'N' => {
                let other = self.number();
                self.expression(&other, depth)
            }
            'I' => self.index(depth),
            'L' => self.expression(&Type::Array(ty.clone().into()), depth),
            other => other.into(),
        };
        format!("({})", String::from_iter(template.chars().map(piece)))
    }

    fn integer(&mut self, ty: &Type, depth: usize) -> String {
        // The plain operators can fault, so they are few.
        let template = self.pick(&[
            "A.wrapping_add(B)",
            "A.wrapping_sub(B)",
            "A.wrapping_mul(B)",
            "A.saturating_add(B)",
            "A.saturating_mul(B)",
            "A & B",
            "A | B",
            "A ^ B",
            "!A",
            "A >> I",
            "A << I",
            "A.wrapping_shl(N as u32)",
            "A.rotate_left(N as u32)",
            "A.min(B)",
            "A.max(B)",
            "A.checked_div(B).unwrap_or(3)",
            "A.checked_rem_euclid(B).unwrap_or(1)",
            "A.count_ones() as T",
            "A.leading_zeros() as T",
            "A.abs_diff(B) as T",
            "N as T",
            "N as T",
            "A / 7",
            "A % 10",
            "A / 4 + B / 4",
            "A.wrapping_div(B | 1)",
            "input[I] as T",
            "input.get(N as usize).map_or(0, |x| *x) as T",
            "L.iter().fold(A, |s, x| s.wrapping_mul(3) ^ x)",
            "L[I..].iter().rev().step_by(2).copied().max().unwrap_or(2)",
            "L.iter().zip(input).filter(|(_, y)| **y & 1 == 1).count() as T",
        ]);
        self.fill(template, ty, depth)
    }

    fn float(&mut self, ty: &Type, depth: usize) -> String {
        let template = self.pick(&[
            "A + B",
            "A - B",
            "A * B",
            "A / B",
            "A * B + A",
            "A % B",
            "-A",
            "A.abs().sqrt()",
            "A.floor()",
            "A.round()",
            "A.mul_add(A, B)",
            "A.min(B) + 0.0",
            "A.max(B) + 0.0",
            "A.clamp(-9.5, 100.0)",
            "N as T",
            "N as T",
            "L.iter().sum::<T>()",
            "L.windows(2).map(|w| w[0] * w[1]).fold(A, |s, x| s - x)",
        ]);
        self.fill(template, ty, depth)
    }

    fn built(&mut self, ty: &Type, depth: usize) -> String {
        let (of, templates): (_, &[_]) = match ty {
            Type::Pair(a, b) => {
                return format!("({}, {})", self.expression(a, depth), self.expression(b, depth));
            }
            Type::Array(of) => (of, &["[@, @, @, @, @]", "[@; 5]"]),
            Type::Option(of) => (of, &["Some(@)", "Some(@)", "None::<#>"]),
            Type::Point(of) => {
                (of, &["(Point { x: @, y: @ })", "(Point { y: @, x: @ }).swapped()"])
            }
            Type::Shape(of) => {
                (of, &["Shape::<#>::Empty", "Shape::One(@)", "(Shape::Two { a: @, b: @ })"])
            }
            _ => unreachable!("it has no parts"),
        };
        String::from_iter(self.pick(templates).chars().map(|character| match character {
            '@' => self.expression(of, depth.min(1)),
            '#' => of.to_string(),
            other => other.into(),
        }))
    }
}
