//! Interprets a parallel kernel's tree, with all work-items in step.

use crate::parallel::tree::{
    Collective, Condition, Expression, Jump, Operator, Program, Range, Scope, Statement, VARIABLES,
};

/// The arguments of a launch, and how its device divides groups.
#[derive(Clone, Copy)]
pub struct Model<'a> {
    pub program: &'a Program,
    pub input: &'a [u32],
    pub victim: u32,
    pub sub_group_size: u32,
}

struct WorkItem {
    id: u32,
    variables: [u32; VARIABLES],
    arrays: Vec<Vec<u32>>,
    counters: Vec<u32>,
    /// The jump that it is taking.
    jump: Option<Jump>,
}

/// The number of rows or groups, and the work-items in each.
pub fn extents(range: Range) -> [u32; 2] {
    match range {
        Range::Flat(len) => [1, len],
        Range::Rows { rows, columns } => [rows, columns],
        Range::Groups { count, size } => [count, size],
    }
}

fn apply(operator: Operator, a: u32, b: u32) -> u32 {
    match operator {
        Operator::Add => a.wrapping_add(b),
        Operator::Multiply => a.wrapping_mul(b),
        Operator::And => a & b,
        Operator::Or => a | b,
        Operator::Xor => a ^ b,
        Operator::Min => a.min(b),
        Operator::Max => a.max(b),
        Operator::Remainder => a % b,
        Operator::ShiftRight => a >> b,
    }
}

impl Model<'_> {
    /// Each work-item's result, or `None` if one faults.
    pub fn results(self) -> Option<Vec<u32>> {
        let [rows, columns] = extents(self.program.range);
        let mut items = Vec::from_iter((0..rows * columns).map(|id| WorkItem {
            id,
            variables: [id, id.wrapping_mul(0x9E37_79B9), 1, self.input[100]],
            arrays: Vec::from_iter(self.program.arrays.iter().map(|it| vec![7; it.len as usize])),
            counters: Vec::new(),
            jump: None,
        }));
        for group in items.chunks_mut(columns as usize) {
            self.run(&self.program.body, Vec::from_iter(group))?;
        }
        Some(Vec::from_iter(items.iter().map(|item| match (item.jump, item.variables) {
            (None, [a, b, c, d]) => a ^ b.rotate_left(8) ^ c.rotate_left(16) ^ d,
            (Some(_), _) => 0,
        })))
    }

    fn run(self, body: &[Statement], mut items: Vec<&mut WorkItem>) -> Option<()> {
        for statement in body {
            self.step(statement, &mut items)?;
            items.retain(|item| item.jump.is_none());
        }
        Some(())
    }

    fn step(self, statement: &Statement, items: &mut [&mut WorkItem]) -> Option<()> {
        let mut each = items.iter_mut().map(|item| &mut **item);
        match statement {
            Statement::Assign(variable, value) => {
                each.for_each(|item| item.variables[*variable] = self.value(value, item));
            }
            Statement::Write { array, index, value } => each.for_each(|item| {
                let [index, value] = [index, value].map(|it| self.value(it, item));
                item.arrays[*array][index as usize] = value & self.program.arrays[*array].mask;
            }),
            Statement::Swap(array, indices) => each.for_each(|item| {
                let [a, b] = indices.each_ref().map(|it| self.value(it, item) as usize);
                item.arrays[*array].swap(a, b);
            }),
            Statement::If { condition, then, otherwise } => {
                let (first, second) = each.partition(|item| self.holds(condition, item));
                self.run(then, first)?;
                self.run(otherwise, second)?;
            }
            Statement::Loop { count, body } => {
                self.repeat(body, Vec::from_iter(each.map(|it| (self.value(count, it), it))))?;
            }
            Statement::Jump(condition, jump) => {
                each.for_each(|item| item.jump = self.holds(condition, item).then_some(*jump));
            }
            Statement::Assert => return each.all(|item| item.id != self.victim).then_some(()),
            Statement::Barrier => {}
            Statement::Collective { variable, function, value } => {
                let values = Vec::from_iter(each.map(|item| self.value(value, item)));
                for (position, item) in items.iter_mut().enumerate() {
                    item.variables[*variable] ^= self.collective(function, &values, position);
                }
            }
        }
        Some(())
    }

    /// Each work-item comes with its number of rounds.
    fn repeat(self, body: &[Statement], mut items: Vec<(u32, &mut WorkItem)>) -> Option<()> {
        let mut round = 0;
        loop {
            items.retain(|(count, _)| round < *count);
            if items.is_empty() {
                return Some(());
            }
            items.iter_mut().for_each(|(_, item)| item.counters.push(round));
            self.run(body, Vec::from_iter(items.iter_mut().map(|(_, item)| &mut **item)))?;
            items.retain_mut(|(_, item)| {
                item.counters.pop();
                let stays = matches!(item.jump, None | Some(Jump::Continue));
                item.jump.take_if(|jump| *jump != Jump::Return);
                stays
            });
            round += 1;
        }
    }

    /// What the work-item at `position` gets, if its group passes these `values`.
    fn collective(self, function: &Collective, values: &[u32], position: usize) -> u32 {
        let within = |scope| {
            let size = match scope {
                Scope::Group => values.len(),
                Scope::SubGroup => self.sub_group_size as usize,
            };
            let start = position / size * size;
            (&values[start..values.len().min(start + size)], position - start)
        };
        let fold = |operator, values: &[u32]| {
            values.iter().copied().reduce(|a, b| apply(operator, a, b)).unwrap_or(0)
        };
        let (sub_group, lane) = within(Scope::SubGroup);
        let shuffle = |from| *sub_group.get(from).unwrap_or(&values[position]);
        match *function {
            Collective::Rotate(distance) => values[(position + distance as usize) % values.len()],
            Collective::Reduce(scope, operator) => fold(operator, within(scope).0),
            Collective::InclusiveScan(scope, operator) => {
                let (values, own) = within(scope);
                fold(operator, &values[..=own])
            }
            Collective::ExclusiveScan(scope) => {
                let (values, own) = within(scope);
                fold(Operator::Add, &values[..own])
            }
            Collective::Any(scope) => within(scope).0.iter().any(|it| it % 8 == 0).into(),
            Collective::Broadcast(scope, from) => {
                let (values, _) = within(scope);
                values[from as usize % values.len()]
            }
            Collective::ShuffleXor(mask) => shuffle(lane ^ mask as usize),
            Collective::ShuffleDown(distance) => shuffle(lane + distance as usize),
        }
    }

    fn holds(self, [a, b]: &Condition, item: &WorkItem) -> bool {
        self.value(a, item) < self.value(b, item)
    }

    fn value(self, value: &Expression, item: &WorkItem) -> u32 {
        let [_, columns] = extents(self.program.range);
        match value {
            Expression::Constant(number) => *number,
            Expression::Variable(number) => item.variables[*number],
            Expression::Counter(level) => item.counters[*level],
            Expression::Id => item.id,
            Expression::Column => item.id % columns,
            Expression::Row => item.id / columns,
            Expression::Lane => item.id % columns % self.sub_group_size,
            Expression::Input(index) => self.input[self.value(index, item) as usize],
            Expression::Element(array, index) => {
                item.arrays[*array][self.value(index, item) as usize]
            }
            Expression::Binary(operator, operands) => {
                let [a, b] = operands.each_ref().map(|operand| self.value(operand, item));
                apply(*operator, a, b)
            }
        }
    }
}
