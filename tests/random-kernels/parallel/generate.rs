//! Chooses the tree for a seed.

use super::tree::{
    Array, Collective, Condition, Expression, INPUT_LEN, Jump, Operator, Program, Range, Scope,
    Statement, UNIFORM,
};
use crate::random::Random;

/// A float holds a masked value exactly.
const ELEMENTS: [(&str, u32); 7] = [
    ("u8", 0xFF),
    ("u16", 0xFFFF),
    ("u32", u32::MAX),
    ("u32", u32::MAX),
    ("u64", u32::MAX),
    ("f32", 0xFFFF),
    ("f64", u32::MAX),
];

const ASSOCIATIVE: [Operator; 5] =
    [Operator::Add, Operator::Xor, Operator::Or, Operator::Min, Operator::Max];

/// Where a statement is.
#[derive(Clone, Copy)]
struct Context {
    /// How many more branches and loops may nest here.
    depth: usize,
    /// Whether a whole group gets here together.
    is_uniform: bool,
    /// Whether the group stays together in the innermost loop.
    is_loop_uniform: bool,
}

struct Generator {
    random: Random,
    arrays: Vec<Array>,
    /// The scopes whose functions the kernel calls.
    scopes: &'static [Scope],
    /// For each loop around this point, whether its counter is uniform.
    counters: Vec<bool>,
}

pub fn program(seed: u64) -> Program {
    let mut random = Random::new(seed);
    let scopes = random.pick::<&[Scope]>(&[
        &[],
        &[],
        &[Scope::Group],
        &[Scope::SubGroup],
        &[Scope::SubGroup],
        &[Scope::Group, Scope::SubGroup],
    ]);
    let range = match random.below(6) {
        _ if !scopes.is_empty() => {
            Range::Groups { count: 2, size: random.pick(&[1, 5, 16, 24, 32, 37, 64, 64]) }
        }
        0 => Range::Rows { rows: 3, columns: random.pick(&[7, 100, 300]) },
        _ => Range::Flat(random.pick(&[3, 100, 257, 300, 1000])),
    };
    let count = random.below(2) + usize::from(scopes.is_empty());
    let arrays = Vec::from_iter((0..count).map(|_| {
        let (element, mask) = random.pick(&ELEMENTS);
        Array { element, mask, len: random.pick(&[2, 3, 4, 5, 8, 16, 16, 17, 32, 64]) }
    }));
    let reduces = random.below(8) == 0;
    let mut generator = Generator { random, arrays, scopes, counters: Vec::new() };
    let body = generator.body();
    let has_sub_groups = scopes.contains(&Scope::SubGroup);
    Program { range, arrays: generator.arrays, body, reduces, has_sub_groups }
}

fn binary(operator: Operator, a: Expression, b: Expression) -> Expression {
    Expression::Binary(operator, Box::new([a, b]))
}

fn modulo(value: Expression, limit: u32) -> Expression {
    binary(Operator::Remainder, value, Expression::Constant(limit))
}

fn add_to(variable: usize, value: Expression) -> Statement {
    Statement::Assign(variable, binary(Operator::Add, Expression::Variable(variable), value))
}

impl Generator {
    fn below(&mut self, limit: u32) -> u32 {
        self.random.below(limit as usize) as u32
    }

    fn body(&mut self) -> Vec<Statement> {
        let mut body = Vec::new();
        for (array, Array { len, .. }) in self.arrays.clone().into_iter().enumerate() {
            if self.below(4) > 0 {
                let index = Expression::Counter(0);
                let place = modulo(binary(Operator::Add, Expression::Id, index.clone()), INPUT_LEN);
                let value = Expression::Input(place.into());
                let fill = vec![Statement::Write { array, index, value }];
                body.push(Statement::Loop { count: Expression::Constant(len), body: fill });
            }
        }
        let context = Context { depth: 2, is_uniform: true, is_loop_uniform: true };
        let count = 2 + self.below(2);
        body.extend((0..count).map(|_| self.statement(context)));
        if self.below(4) == 0 {
            body.push(Statement::Jump(self.condition(false), Jump::Return));
        }
        for array in 0..self.arrays.len() {
            body.push(add_to(0, self.element(array, false)));
        }
        body
    }

    fn statements(&mut self, context: Context) -> Vec<Statement> {
        let count = 1 + self.below(2);
        Vec::from_iter((0..count).map(|_| self.statement(context)))
    }

    fn statement(&mut self, context: Context) -> Statement {
        let (variable, has_arrays) = (self.random.below(UNIFORM), !self.arrays.is_empty());
        let array = self.random.below(self.arrays.len().max(1));
        if context.depth > 0 {
            match self.below(10) {
                0..3 => return self.repetition(context),
                3 | 4 => return self.branch(context),
                _ => {}
            }
        }
        if context.is_uniform && !self.scopes.is_empty() && self.below(2) == 0 {
            let (function, value) = (self.collective(), self.expression(false, 1));
            return Statement::Collective { variable, function, value };
        }
        let may_jump =
            !self.counters.is_empty() && (context.is_uniform || !context.is_loop_uniform);
        match self.below(14) {
            0..3 if has_arrays => {
                let (index, value) = (self.element_index(array, false), self.expression(false, 1));
                Statement::Write { array, index, value }
            }
            3 | 4 if has_arrays => {
                Statement::Swap(array, [(); 2].map(|()| self.element_index(array, false)))
            }
            5 | 6 if has_arrays => self.guarded_access(array, variable),
            7 | 8 if may_jump => {
                let jump = self.random.pick(&[Jump::Break, Jump::Continue]);
                Statement::Jump(self.condition(context.is_loop_uniform), jump)
            }
            9 => Statement::Assert,
            10 if context.is_uniform => Statement::Assign(UNIFORM, self.expression(true, 2)),
            11 if context.is_uniform && self.scopes.contains(&Scope::Group) => Statement::Barrier,
            _ => {
                let (old, new) = (Expression::Variable(variable), self.expression(false, 2));
                Statement::Assign(variable, binary(self.random.pick(&ASSOCIATIVE[..2]), old, new))
            }
        }
    }

    /// An access whose index is often far outside the array, and is then not made.
    fn guarded_access(&mut self, array: usize, variable: usize) -> Statement {
        let is_uniform = self.below(4) > 0;
        let scale = Expression::Constant(self.random.pick(&[1, 1, 1 << 24]));
        let index = binary(Operator::Multiply, self.leaf(is_uniform), scale);
        let condition = [index.clone(), Expression::Constant(self.arrays[array].len)];
        let access = match self.below(3) {
            0 => Statement::Write { array, index, value: self.expression(false, 1) },
            _ => add_to(variable, Expression::Element(array, index.into())),
        };
        Statement::If { condition, then: vec![access], otherwise: Vec::new() }
    }

    fn branch(&mut self, context: Context) -> Statement {
        let is_uniform = self.below(2) == 0;
        let inner = Context {
            depth: context.depth - 1,
            is_uniform: context.is_uniform && is_uniform,
            ..context
        };
        let (condition, then) = (self.condition(is_uniform), self.statements(inner));
        let otherwise = if self.below(3) == 0 { self.statements(inner) } else { Vec::new() };
        Statement::If { condition, then, otherwise }
    }

    fn repetition(&mut self, context: Context) -> Statement {
        let has_uniform_count = self.below(4) > 0;
        let count = match self.below(2) {
            0 if has_uniform_count => Expression::Constant(self.random.pick(&[2, 3, 4, 8])),
            _ => modulo(self.expression(has_uniform_count, 1), 6),
        };
        let is_uniform = context.is_uniform && has_uniform_count && self.below(6) > 0;
        self.counters.push(has_uniform_count);
        let inner = Context { depth: context.depth - 1, is_uniform, is_loop_uniform: is_uniform };
        let body = self.statements(inner);
        self.counters.pop();
        Statement::Loop { count, body }
    }

    fn collective(&mut self) -> Collective {
        let (scope, operator) = (self.random.pick(self.scopes), self.random.pick(&ASSOCIATIVE));
        let distance = self.random.pick(&[1, 2, 3, 8, 17]);
        match (self.below(9), scope) {
            (0..3, _) => Collective::Reduce(scope, operator),
            (3, _) => Collective::InclusiveScan(scope, operator),
            (4, _) => Collective::ExclusiveScan(scope),
            (5, _) => Collective::Any(scope),
            (6, _) => Collective::Broadcast(scope, distance),
            (_, Scope::Group) => Collective::Rotate(distance),
            (7, Scope::SubGroup) => Collective::ShuffleXor(distance),
            (_, Scope::SubGroup) => Collective::ShuffleDown(distance),
        }
    }

    fn condition(&mut self, is_uniform: bool) -> Condition {
        let limit = self.random.pick(&[2, 3, 8]);
        match self.below(4) {
            0 if !is_uniform => [Expression::Column, Expression::Input(self.constant(64).into())],
            _ => [modulo(self.expression(is_uniform, 1), limit), Expression::Constant(limit / 2)],
        }
    }

    fn constant(&mut self, limit: u32) -> Expression {
        Expression::Constant(self.below(limit))
    }

    /// It is below `len`, which a compiler cannot always tell.
    fn index(&mut self, len: u32, is_uniform: bool) -> Expression {
        match self.below(8) {
            0 => self.constant(len),
            1..4 => Expression::Input(self.constant(len.min(INPUT_LEN / 2)).into()),
            4 | 5 => modulo(self.expression(true, 0), len),
            _ => modulo(self.expression(is_uniform, 0), len),
        }
    }

    fn element_index(&mut self, array: usize, is_uniform: bool) -> Expression {
        self.index(self.arrays[array].len, is_uniform)
    }

    fn element(&mut self, array: usize, is_uniform: bool) -> Expression {
        Expression::Element(array, self.element_index(array, is_uniform).into())
    }

    fn expression(&mut self, is_uniform: bool, depth: usize) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(is_uniform) };
        match self.below(8) {
            0 => self.leaf(is_uniform),
            1 => Expression::Input(self.index(INPUT_LEN, is_uniform).into()),
            2 | 3 if !is_uniform && !self.arrays.is_empty() => {
                let array = self.random.below(self.arrays.len());
                self.element(array, false)
            }
            4 => {
                let amount = modulo(self.leaf(is_uniform), 8);
                binary(Operator::ShiftRight, self.expression(is_uniform, depth), amount)
            }
            _ => {
                let operator = match self.below(3) {
                    0 => self.random.pick(&[Operator::Multiply, Operator::And]),
                    _ => self.random.pick(&ASSOCIATIVE),
                };
                let [a, b] = [(); 2].map(|()| self.expression(is_uniform, depth));
                binary(operator, a, b)
            }
        }
    }

    fn leaf(&mut self, is_uniform: bool) -> Expression {
        let level = self.random.below(self.counters.len().max(1));
        match self.below(if is_uniform { 5 } else { 13 }) {
            0 | 1 if self.counters.get(level).is_some_and(|&it| it || !is_uniform) => {
                Expression::Counter(level)
            }
            0 | 2 => Expression::Input(self.constant(INPUT_LEN).into()),
            3 if !self.scopes.is_empty() || !is_uniform => Expression::Row,
            1..5 => Expression::Variable(UNIFORM),
            5 => Expression::Id,
            6 => Expression::Column,
            7 if self.scopes.contains(&Scope::SubGroup) => Expression::Lane,
            _ => Expression::Variable(self.random.below(UNIFORM)),
        }
    }
}
