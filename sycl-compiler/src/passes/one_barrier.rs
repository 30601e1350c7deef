//! Turns a kernel into a state machine around a single barrier, for PoCL.
//!
//! PoCL cuts a kernel at its barriers, and runs each part in a loop over the group. With barriers in
//! branches, or a `return` between two, some versions crash or skip code. Version 7.1 may also repeat a
//! load after a barrier. Here every barrier is the same one, and what outlives it is volatile or an array:
//!
//! ```text
//! loop {
//!     loop { run the piece that `state` names, which sets `state`; break if that says to wait }
//!     barrier; break if the kernel has ended
//! }
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;

use crate::analysis::Scope;
use crate::ir::{
    BinaryOp, Builder, Comparison, Copier, Kernel, Label, Op, Position, Scalar, Statement, Value,
    Variable, rewrite, walk,
};

/// A state is the number of the next piece, with this bit if the barrier comes first. Pieces do not jump
/// straight to the barrier, since PoCL 5 crashes if nested branches join there.
const WAITS: usize = 1 << 31;

/// The state of a work-item that has returned.
const ENDED: usize = u32::MAX as usize;

/// The whole group must reach each barrier, as it does once faults are spelled out.
pub fn with_one_barrier(mut kernel: Kernel) -> Kernel {
    if !kernel.body.iter().any(|it| Scope::Group.meets_in(it)) {
        return kernel;
    }
    let body = mem::take(&mut kernel.body);
    // An optimiser that could follow the state would restore the branches.
    let state = new_volatile(&mut kernel, Scalar::U32, Some("state"));
    let mut machine = Machine {
        state,
        end_of_piece: kernel.new_label(),
        builder: Builder::new(kernel),
        pieces: vec![Vec::new()],
        current: 0,
        after_blocks: HashMap::new(),
    };
    machine.cut(body);
    machine.cut(vec![Statement::Return]);
    machine.carry_values();
    machine.carry_variables();
    machine.finish()
}

fn new_volatile(kernel: &mut Kernel, scalar: Scalar, name: Option<&'static str>) -> Variable {
    let variable = kernel.new_variable(scalar, name, 1);
    kernel.variables[variable.0].is_volatile = true;
    variable
}

struct Machine {
    builder: Builder,
    state: Variable,
    /// It stands for each piece's own end, until `carry_variables` makes the piece a block.
    end_of_piece: Label,
    /// Lists without a barrier. Each ends by setting the state and leaving by `end_of_piece`.
    pieces: Vec<Vec<Statement>>,
    /// The piece that is being written.
    current: usize,
    /// The piece that follows each block that has been cut.
    after_blocks: HashMap<Label, usize>,
}

impl Machine {
    fn new_piece(&mut self) -> usize {
        self.pieces.push(Vec::new());
        self.pieces.len() - 1
    }

    fn jump(&mut self, next: usize) -> Vec<Statement> {
        let (first, next) =
            (self.builder.index(0), self.builder.constant(Scalar::U32, next as u64));
        vec![Statement::Write(self.state, first, next), Statement::Exit(self.end_of_piece)]
    }

    /// Ends the current piece with these statements, and goes on in another.
    fn end_piece(&mut self, ending: Vec<Statement>, next: usize) {
        self.pieces[mem::replace(&mut self.current, next)].extend(ending);
    }

    /// Adds the statements to the current piece, and starts another wherever a barrier needs it.
    fn cut(&mut self, body: Vec<Statement>) {
        for statement in body {
            if !Scope::Group.meets_in(&statement) {
                let whole = rewrite(vec![statement], &mut |inner| match inner {
                    Statement::Return => self.jump(ENDED),
                    Statement::Exit(label) if self.after_blocks.contains_key(&label) => {
                        self.jump(self.after_blocks[&label])
                    }
                    other => vec![other],
                });
                self.pieces[self.current].extend(whole);
                continue;
            }
            let next = self.new_piece();
            let ending = match statement {
                Statement::If { condition, then, otherwise } => {
                    let other = if otherwise.is_empty() { next } else { self.new_piece() };
                    let (taken, skipped) = (Vec::new(), self.jump(other));
                    let branch = Statement::If { condition, then: taken, otherwise: skipped };
                    self.pieces[self.current].push(branch);
                    self.cut(then);
                    if other != next {
                        let ending = self.jump(next);
                        self.end_piece(ending, other);
                        self.cut(otherwise);
                    }
                    self.jump(next)
                }
                Statement::Block(label, body) => {
                    self.after_blocks.insert(label, next);
                    self.cut(body);
                    self.jump(next)
                }
                Statement::Loop(body) => {
                    let start = self.new_piece();
                    let ending = self.jump(start);
                    self.end_piece(ending.clone(), start);
                    self.cut(body);
                    ending
                }
                _barrier => self.jump(next | WAITS),
            };
            self.end_piece(ending, next);
        }
    }

    /// Keeps each scalar that pieces share in a volatile variable, which only those pieces touch. PoCL would
    /// copy all ordinary ones several times at every barrier.
    fn carry_variables(&mut self) {
        let builder = &mut self.builder;
        // For each variable, the pieces that use it, and whether they write it.
        let mut users = BTreeMap::<usize, BTreeMap<usize, bool>>::new();
        for (number, piece) in self.pieces.iter().enumerate() {
            walk(piece, &mut |statement| {
                if let Statement::Write(variable, ..)
                | Statement::Define(_, Op::Read(variable, _)) = statement
                {
                    let writes = users.entry(variable.0).or_default().entry(number).or_default();
                    *writes |= matches!(statement, Statement::Write(..));
                }
            });
        }
        let mut copies = vec![(Vec::new(), Vec::new()); self.pieces.len()];
        for (variable, pieces) in users {
            let info = &builder.kernel.variables[variable];
            if pieces.len() == 1 || info.len != 1 || info.table.is_some() || info.is_volatile {
                continue;
            }
            let (scalar, name, variable) = (info.scalar, info.name, Variable(variable));
            let carrier = new_volatile(&mut builder.kernel, scalar, name);
            let mut copy = |from, to| {
                builder.built(|builder| {
                    let value = builder.get(from);
                    builder.set(to, value);
                })
            };
            for (number, writes) in pieces {
                copies[number].0.extend(copy(carrier, variable));
                if writes {
                    copies[number].1.extend(copy(variable, carrier));
                }
            }
        }
        for (piece, (mut whole, saves)) in self.pieces.iter_mut().zip(copies) {
            let end = builder.kernel.new_label();
            let body = rewrite(mem::take(piece), &mut |statement| match statement {
                Statement::Exit(label) if label == self.end_of_piece => vec![Statement::Exit(end)],
                other => vec![other],
            });
            whole.extend([Statement::Block(end, body)].into_iter().chain(saves));
            *piece = whole;
        }
    }

    /// Passes each value through a variable, if one piece defines it and another uses it.
    fn carry_values(&mut self) {
        let defined = |statement: &Statement| match *statement {
            Statement::Define(value, _) => Some(value),
            _ => None,
        };
        let all = BTreeSet::from_iter(self.pieces.iter().flatten().filter_map(defined));
        let imports = Vec::from_iter(self.pieces.iter().map(|piece| {
            let mut used = BTreeSet::new();
            walk(piece, &mut |statement| used.extend(statement.operands()));
            piece.iter().filter_map(defined).for_each(|own| _ = used.remove(&own));
            &used & &all
        }));
        let (first, kernel) = (self.builder.index(0), &mut self.builder.kernel);
        let mut carriers = BTreeMap::<Value, Variable>::new();
        for &value in imports.iter().flatten() {
            let info = kernel.values[value.0];
            carriers.entry(value).or_insert_with(|| new_volatile(kernel, info.scalar, info.name));
        }
        for (piece, imports) in self.pieces.iter_mut().zip(imports) {
            let read = |value| Statement::Define(value, Op::Read(carriers[&value], first));
            let mut carried = Vec::from_iter(imports.into_iter().map(read));
            for statement in mem::take(piece) {
                let write = defined(&statement)
                    .and_then(|value| Some(Statement::Write(*carriers.get(&value)?, first, value)));
                carried.extend([statement].into_iter().chain(write));
            }
            // The copy has values of its own, and nothing after its first jump.
            *piece = Copier::new(kernel, |_| false).copy(&carried, &[]);
        }
    }

    /// A binary search for the piece with this `number`, among those from number `start` on.
    fn choose(&mut self, number: Value, start: usize, mut pieces: Vec<Vec<Statement>>) {
        if pieces.len() == 1 {
            return self.builder.extend(pieces.remove(0));
        }
        let later = pieces.split_off(pieces.len() / 2);
        let middle = start + pieces.len();
        let is_earlier = self.builder.compare_to(Comparison::Lt, number, middle as i128);
        self.builder.begin_if(is_earlier);
        self.choose(number, start, pieces);
        self.builder.begin_else();
        self.choose(number, middle, later);
        self.builder.end();
    }

    fn finish(mut self) -> Kernel {
        // PoCL adds barriers to the loops that it takes to be uniform. After this write it takes none to be.
        for start in
            [self.builder.position(Position::InGroup), self.builder.constant(Scalar::U32, 0)]
        {
            self.builder.set(self.state, start);
        }
        self.builder.begin_block();
        let (state, pieces) = (self.builder.get(self.state), mem::take(&mut self.pieces));
        let number = self.builder.binary_with(BinaryOp::And, state, WAITS - 1);
        self.choose(number, 0, pieces);
        let piece = self.builder.take();
        let builder = &mut self.builder;
        let end = builder.begin_block();
        builder.begin_loop();
        let barrier = builder.begin_block();
        builder.begin_loop();
        builder.extend(piece);
        let state = builder.get(self.state);
        let waits = builder.compare_to(Comparison::Ge, state, WAITS as i128);
        builder.exit_if(waits, barrier);
        builder.end();
        builder.end();
        builder.push(Statement::Barrier(None));
        let state = builder.get(self.state);
        let has_ended = builder.compare_to(Comparison::Eq, state, ENDED as i128);
        builder.exit_if(has_ended, end);
        builder.end();
        builder.end();
        self.builder.finish()
    }
}
