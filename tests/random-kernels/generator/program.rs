//! A kernel with its helper functions, and the state that writing one needs.

use crate::random::Random;
use crate::scenario::{SCENARIOS, Scenario};

pub const INTEGERS: [&str; 10] =
    ["i8", "i16", "i32", "i64", "isize", "u8", "u16", "u32", "u64", "usize"];
pub const ARRAY_LEN: usize = 5;

#[derive(Clone, PartialEq)]
pub enum Type {
    Bool,
    Integer(&'static str),
    Float(&'static str),
    Array(Box<Type>),
    Pair(Box<Type>, Box<Type>),
    Option(Box<Type>),
    /// The generic struct and enum that the comparing program declares.
    Point(Box<Type>),
    Shape(Box<Type>),
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Bool => write!(f, "bool"),
            Self::Integer(name) | Self::Float(name) => write!(f, "{name}"),
            Self::Array(of) => write!(f, "[{of}; {ARRAY_LEN}]"),
            Self::Pair(a, b) => write!(f, "({a}, {b})"),
            Self::Option(of) => write!(f, "Option<{of}>"),
            Self::Point(of) => write!(f, "Point<{of}>"),
            Self::Shape(of) => write!(f, "Shape<{of}>"),
        }
    }
}

#[derive(Clone)]
pub struct Variable {
    pub name: String,
    pub ty: Type,
    pub is_mutable: bool,
}

/// A helper or a closure, of two arguments.
#[derive(Clone)]
pub struct Function {
    pub name: String,
    pub parameters: [Type; 2],
    pub result: Type,
}

#[derive(Default)]
pub struct Writer {
    pub random: Random,
    names: usize,
    /// A kernel keeps to a few types, so that its expressions find variables.
    pub numbers: Vec<Type>,
    /// Those in scope, shadowed ones included.
    variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub labels: Vec<String>,
    /// What `return` takes. `None` in the kernel.
    pub result: Option<Type>,
    /// The scenarios that the kernel has yet to get.
    pub scenarios: Vec<Scenario>,
    /// The declarations that scenarios need before the kernel.
    pub items: String,
}

impl Writer {
    pub fn below(&mut self, limit: usize) -> usize {
        self.random.below(limit)
    }

    pub fn pick<T: Clone>(&mut self, among: &[T]) -> T {
        self.random.pick(among)
    }

    pub fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}", self.names)
    }

    pub fn number(&mut self) -> Type {
        let numbers = self.numbers.clone();
        self.pick(&numbers)
    }

    pub fn any_type(&mut self, depth: usize) -> Type {
        let kind = self.below(if depth == 0 { 6 } else { 12 });
        let mut inner = || Box::new(self.any_type(depth - 1));
        match kind {
            0 => Type::Bool,
            1..6 => self.number(),
            6 | 7 => Type::Array(inner()),
            8 => Type::Pair(inner(), inner()),
            9 => Type::Option(inner()),
            10 => Type::Point(inner()),
            _ => Type::Shape(inner()),
        }
    }

    pub fn declare(&mut self, ty: &Type, is_mutable: bool) -> String {
        let name = self.name("v");
        self.variables.push(Variable { name: name.clone(), ty: ty.clone(), is_mutable });
        name
    }

    /// Declares a mutable variable under the name of an earlier one.
    pub fn shadow(&mut self, ty: &Type) -> String {
        let visible = self.visible_variables();
        let name = self.pick(&visible).name;
        self.variables.push(Variable { name: name.clone(), ty: ty.clone(), is_mutable: true });
        name
    }

    pub fn visible_variables(&self) -> Vec<Variable> {
        let mut visible: Vec<Variable> = Vec::new();
        for variable in &self.variables {
            visible.retain(|earlier| earlier.name != variable.name);
            visible.push(variable.clone());
        }
        visible
    }

    /// What `write` declares is gone afterwards.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> T) -> T {
        let marks = (self.variables.len(), self.functions.len(), self.labels.len());
        let written = write(self);
        self.variables.truncate(marks.0);
        self.functions.truncate(marks.1);
        self.labels.truncate(marks.2);
        written
    }

    fn helper(&mut self) -> String {
        let (name, parameters, result) =
            (self.name("helper"), [self.number(), self.any_type(1)], self.any_type(1));
        self.result = Some(result.clone());
        let text = self.scoped(|this| {
            let [a, b] =
                parameters.each_ref().map(|ty| format!("mut {}: {ty}", this.declare(ty, true)));
            let (body, value) = (this.statements(1, 1), this.expression(&result, 1));
            format!(
                "#[device]\nfn {name}(input: &[u64], {a}, {b}) -> {result} {{\n{body}{value}\n}}\n"
            )
        });
        self.result = None;
        self.functions.push(Function { name: format!("{name}(input, "), parameters, result });
        text
    }
}

/// A module with `#[kernel] fn kernel(input: &[u64], own: &u64, out: &mut u64)`.
pub fn module(seed: u64) -> String {
    let writer = &mut Writer { random: Random::new(seed), ..Writer::default() };
    writer.numbers = Vec::from_iter((0..3).map(|_| Type::Integer(writer.pick(&INTEGERS))));
    let float = Type::Float(writer.pick(&["f32", "f64"]));
    writer.numbers.push(float);
    // Scenarios take the place of statements and of the helper, so that they add nothing to the time
    // that a kernel takes to compile.
    let (scenarios, statements) = writer.pick(&[(0, 4), (1, 2), (1, 2), (2, 1), (2, 1), (3, 0)]);
    let has_helper = scenarios < 2 && writer.below(2) == 0;
    let helper = if has_helper { writer.helper() } else { String::new() };
    let mut body = String::new();
    for (shift, ty) in (0..).step_by(13).zip(writer.numbers.clone()) {
        let name = writer.declare(&ty, true);
        body += &format!("let mut {name} = own.rotate_left({shift}) as i16 as {ty};\n");
    }
    writer.scenarios = Vec::from_iter((0..scenarios).map(|_| writer.pick(&SCENARIOS)));
    body += &writer.statements(statements, 2);
    while let Some(scenario) = writer.next_scenario() {
        body += &scenario;
    }
    for variable in writer.visible_variables() {
        body += &writer.mix(&variable.name, &variable.ty);
    }
    let items = &writer.items;
    format!(
        "pub mod language_{seed} {{\nuse super::*;\n{items}{helper}\
         #[kernel]\npub fn kernel(input: &[u64], own: &u64, out: &mut u64) {{\n{body}}}\n}}\n"
    )
}
