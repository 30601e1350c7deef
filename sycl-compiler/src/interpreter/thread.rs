//! One thread of the driver's grid, which can stop at a barrier and go on later.

use super::{Launch, Memory, Stop};
use crate::ir::{Address, AtomicOp, BinaryOp, Intrinsic, Kernel, Op, Parameter, Position, Region};
use crate::ir::{Scalar, Statement, Value, Variable};

pub(super) enum State {
    Ended,
    Abandoned,
    /// It is at a barrier, with its vote.
    Waiting(bool),
}

#[derive(Clone)]
pub(super) struct Thread<'a> {
    kernel: &'a Kernel,
    group: u64,
    in_group: u64,
    values: Vec<Option<u64>>,
    /// The elements of all variables. An undefined one is `None`.
    elements: Vec<Option<u64>>,
    /// Where each variable starts in `elements`.
    starts: Vec<usize>,
    /// Each list that has been entered: the statement around it, and what is left of it.
    lists: Vec<(Option<&'a Statement>, &'a [Statement])>,
    /// The result of the vote at which the thread waits.
    vote: Option<Value>,
    fuel: usize,
}

impl<'a> Thread<'a> {
    pub fn new(kernel: &'a Kernel, launch: &Launch) -> Self {
        let mut values = Vec::from_iter(kernel.values.iter().map(|it| it.constant));
        for (number, parameter) in kernel.parameters.iter().enumerate() {
            if let Parameter::Value(value) = *parameter {
                let bits = launch.words.get(number).copied().unwrap_or(0);
                values[value.0] = Some(bits & kernel.scalar_of(value).mask());
            }
        }
        let (mut elements, mut starts) = (Vec::new(), Vec::new());
        for info in &kernel.variables {
            starts.push(elements.len());
            match &info.table {
                Some(table) => elements.extend(table.iter().copied().map(Some)),
                None => elements.extend(vec![info.starts_zeroed.then_some(0); info.len]),
            }
        }
        let (lists, fuel) = (vec![(None, &kernel.body[..])], launch.fuel);
        Self { kernel, group: 0, in_group: 0, values, elements, starts, lists, vote: None, fuel }
    }

    pub fn at(&self, group: u64, in_group: u64) -> Self {
        Self { group, in_group, ..self.clone() }
    }

    /// Takes the result of the group's vote, if the thread waits at one.
    pub fn learn(&mut self, vote: bool) {
        if let Some(value) = self.vote.take() {
            self.values[value.0] = Some(vote.into());
        }
    }

    /// Runs up to the next barrier, or to the end.
    pub fn run(&mut self, launch: &mut Launch, local: &mut Memory) -> Result<State, Stop> {
        while let Some((around, rest)) = self.lists.last_mut() {
            self.fuel = self.fuel.checked_sub(1).ok_or(Stop::OutOfFuel)?;
            let Some((statement, later)) = rest.split_first() else {
                match around {
                    Some(Statement::Loop { body, .. }) => *rest = body,
                    _ => _ = self.lists.pop(),
                }
                continue;
            };
            *rest = later;
            let state = self.statement(statement, launch, local).map_err(|why| {
                let (Self { group, in_group, .. }, at) = (&self, statement.without_nested());
                format!("in thread {in_group} of group {group}, {why}, at {at:?}")
            })?;
            if let Some(state) = state {
                return Ok(state);
            }
        }
        Ok(State::Ended)
    }

    fn bits(&self, value: Value) -> u64 {
        self.values[value.0].expect("a value is defined before it is used")
    }

    fn number(&self, value: Value) -> i128 {
        self.kernel.scalar_of(value).integer_from_bits(self.bits(value))
    }

    fn element(&mut self, variable: Variable, index: u64) -> Result<&mut Option<u64>, String> {
        match index < self.kernel.variables[variable.0].len as u64 {
            true => Ok(&mut self.elements[self.starts[variable.0] + index as usize]),
            false => Err(format!("the index {index} is outside its variable")),
        }
    }

    fn read(&mut self, variable: Variable, index: u64) -> Result<u64, String> {
        self.element(variable, index)?.ok_or_else(|| format!("the element {index} is undefined"))
    }

    fn address_of(&self, buffer: usize, launch: &Launch) -> u64 {
        let is_it = |it: &Parameter| matches!(*it, Parameter::Buffer(own) if own == buffer);
        launch.words[self.kernel.parameters.iter().position(is_it).expect("it is a parameter")]
    }

    fn statement(
        &mut self,
        statement: &'a Statement,
        launch: &mut Launch,
        local: &mut Memory,
    ) -> Result<Option<State>, String> {
        match *statement {
            Statement::Define { value, op: Op::Vote(own) } => {
                self.vote = Some(value);
                return Ok(Some(State::Waiting(self.bits(own) != 0)));
            }
            Statement::Define { value, ref op } => {
                let info = &self.kernel.values[value.0];
                let bits = self.result(info.scalar, op, launch, local)? & info.scalar.mask();
                self.expect_defined(value, op)?;
                if bits.trailing_zeros() < info.trailing_zeros.into() {
                    return Err(format!("{bits} lacks {} trailing zeros", info.trailing_zeros));
                }
                self.values[value.0] = Some(bits);
            }
            Statement::Write { variable, index, value } => {
                *self.element(variable, self.bits(index))? = Some(self.bits(value))
            }
            Statement::Store { address: Address { region, index }, value, .. } => {
                let bytes = self.kernel.scalar_of(value).bytes() as u64;
                memory(region, launch, local).store(self.bits(index), bytes, self.bits(value))?
            }
            Statement::VectorAccess { vector, address, is_store } => {
                self.access_vector(vector, address, is_store, launch, local)?
            }
            Statement::Map { .. } => return Err("there is no math library".into()),
            Statement::Items(ref items) => {
                let id = self.group * launch.group_size + self.in_group;
                self.values[items.id.0] = Some(id);
                self.lists.extend((id < self.bits(items.count)).then_some((None, &items.body[..])));
            }
            Statement::If { condition, ref then, ref otherwise } => {
                self.lists.push((None, if self.bits(condition) != 0 { then } else { otherwise }))
            }
            Statement::Block { ref body, .. } | Statement::Loop { ref body, .. } => {
                self.lists.push((Some(statement), body))
            }
            Statement::Exit { label } => {
                let is_it =
                    |it| matches!(it, Some(&Statement::Block { label: own, .. }) if own == label);
                while !is_it(self.lists.pop().expect("a block has the label").0) {}
            }
            Statement::Report { site } => _ = launch.faults.insert(site),
            Statement::Return => return Ok(Some(State::Ended)),
            Statement::Abandon => return Ok(Some(State::Abandoned)),
            Statement::Barrier { .. } => return Ok(Some(State::Waiting(false))),
            Statement::Fence => {}
        }
        Ok(None)
    }

    fn access_vector(
        &mut self,
        vector: Variable,
        Address { region, index }: Address,
        is_store: bool,
        launch: &mut Launch,
        local: &mut Memory,
    ) -> Result<(), String> {
        let (info, first) = (&self.kernel.variables[vector.0], self.bits(index));
        let (bytes, len) = (info.scalar.bytes() as u64, info.len as u64);
        let pointer = match region {
            Region::Global(buffer) => self.address_of(buffer, launch),
            Region::Local => launch.local_align,
        };
        if !pointer.wrapping_add(first.wrapping_mul(bytes)).is_multiple_of(bytes * len) {
            return Err(format!("the vector at the index {first} is misaligned"));
        }
        let memory = memory(region, launch, local);
        for lane in 0..len {
            let index = first.saturating_add(lane);
            match is_store {
                true => memory.store(index, bytes, self.read(vector, lane)?)?,
                false => *self.element(vector, lane)? = Some(memory.load(index, bytes)?),
            }
        }
        Ok(())
    }

    /// Refuses the operations on integers to which folding gives a result, although a device need not.
    fn expect_defined(&self, value: Value, op: &Op) -> Result<(), String> {
        let info = &self.kernel.values[value.0];
        let (&Op::Binary { op, left, right }, false) = (op, info.scalar.is_float()) else {
            return Ok(());
        };
        let (a, b) = (self.number(left), self.number(right));
        let exact = match op {
            BinaryOp::Shl | BinaryOp::Shr if !(0..info.scalar.bits().into()).contains(&b) => None,
            BinaryOp::Div | BinaryOp::Rem => a.checked_div(b),
            BinaryOp::Add if info.never_overflows => Some(a + b),
            BinaryOp::Sub if info.never_overflows => Some(a - b),
            BinaryOp::Mul if info.never_overflows => Some(a * b),
            BinaryOp::Shl if info.never_overflows => Some(a << b),
            _ => return Ok(()),
        };
        match exact.is_some_and(|it| (info.scalar.min()..=info.scalar.max()).contains(&it)) {
            true => Ok(()),
            false => Err(format!("{op:?} of {a} and {b} overflows")),
        }
    }

    fn result(
        &mut self,
        scalar: Scalar,
        op: &Op,
        launch: &mut Launch,
        local: &mut Memory,
    ) -> Result<u64, String> {
        let bytes = scalar.bytes() as u64;
        Ok(match *op {
            Op::Position(Position::HiddenZero) => 0,
            Op::Position(Position::Group) => self.group,
            Op::Position(Position::GridRow) => self.group / launch.columns_of_groups,
            Op::Position(Position::GridColumn) => self.group % launch.columns_of_groups,
            Op::Position(Position::InGroup) => self.in_group,
            Op::Position(Position::GroupSize) => launch.group_size,
            Op::Position(Position::InGrid) => self.group * launch.group_size + self.in_group,
            Op::Position(Position::GridSize) => launch.groups * launch.group_size,
            Op::ThreadsAreIndependent => launch.has_independent_threads.into(),
            Op::AddressOf { buffer } => self.address_of(buffer, launch),
            Op::Read { variable, index } => self.read(variable, self.bits(index))?,
            Op::Load(Address { region, index }) => {
                memory(region, launch, local).load(self.bits(index), bytes)?
            }
            Op::Atomic { op: AtomicOp::Add, address, ref operands } if !scalar.is_float() => {
                let (memory, index) =
                    (memory(address.region, launch, local), self.bits(address.index));
                let old = memory.load(index, bytes)?;
                memory.store(index, bytes, old.wrapping_add(self.bits(operands[0])))?;
                old
            }
            Op::Call { intrinsic: Intrinsic::MulHighU64 | Intrinsic::MulHighI64, ref operands } => {
                (self.number(operands[0]).wrapping_mul(self.number(operands[1])) >> 64) as u64
            }
            Op::DotBytes { left, right, accumulator, are_signed } => {
                let [left, right] = [(left, are_signed[0]), (right, are_signed[1])].map(|it| {
                    let number = |byte: u8| if it.1 { byte as i8 as u64 } else { byte.into() };
                    (self.bits(it.0) as u32).to_le_bytes().map(number)
                });
                let products = left.into_iter().zip(right).map(|(a, b)| a.wrapping_mul(b));
                products.fold(self.bits(accumulator), u64::wrapping_add)
            }
            _ => (self.kernel.evaluate(scalar, op, |it| self.values[it.0]))
                .ok_or("the operation is undefined, or the interpreter lacks it")?,
        })
    }
}

fn memory<'a>(region: Region, launch: &'a mut Launch, local: &'a mut Memory) -> &'a mut Memory {
    match region {
        Region::Global(buffer) => &mut launch.buffers[buffer],
        Region::Local => local,
    }
}
