//! Turns a kernel into a state machine around a single barrier, for PoCL, and for Intel's CPU driver if it has many.
//!
//! PoCL cuts a kernel at its barriers, and runs each part in a loop over the group. With barriers in
//! branches, or a `return` between two, some versions crash or skip code. Version 7.1 may also repeat a
//! load after a barrier. Here every barrier is the same one, and what outlives it is volatile or an array.
//! The code is cut into numbered *pieces*, which have no barrier:
//!
//! ```text
//! loop {
//!     loop { run the piece that `state` names, which sets `state`; break if that says to wait }
//!     barrier; break if the kernel has ended
//! }
//! ```

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::mem;

use super::carry::{save_values, set_and_exit};
use super::duplicate::duplicate;
use crate::analysis::Scope;
use crate::ir::{BinaryOp, Builder, Comparison, Kernel, Label, Position, Scalar, Statement, Value};
use crate::ir::{Variable, count_uses, rewrite, walk};

/// The state is the number of the next piece. This bit is set in it if the work-item must pass the barrier
/// first. Pieces do not jump straight to the barrier, since PoCL 5 crashes if nested branches join there.
const WAITS: usize = 1 << 31;

/// The state of a work-item that has returned.
const ENDED: usize = u32::MAX as usize;

/// Makes the kernel into the state machine, if it has a barrier. The whole group must reach each barrier, as it
/// does once faults are lowered.
pub fn merge_barriers(kernel: &mut Kernel) {
    if !Scope::Group.occurs_in(&kernel.body) {
        return;
    }
    // The state is volatile, since an optimiser that could follow it would restore the branches.
    let (state, end_of_piece) =
        (new_volatile(kernel, Scalar::U32, Some("state")), kernel.new_label());
    kernel.rebuild(|builder, body| {
        builder.built(|builder| {
            let (pieces, after_blocks) = (vec![Vec::new()], HashMap::new());
            let mut machine =
                Machine { builder, state, end_of_piece, pieces, current: 0, after_blocks };
            machine.cut(body);
            machine.cut(vec![Statement::Return]);
            machine.carry_values();
            machine.carry_variables();
            machine.finish();
        })
    });
}

fn new_volatile(kernel: &mut Kernel, scalar: Scalar, name: Option<&'static str>) -> Variable {
    let variable = kernel.new_variable(scalar, name, 1);
    kernel.variables[variable.0].is_volatile = true;
    variable
}

struct Machine<'a> {
    builder: &'a mut Builder,
    state: Variable,
    /// A placeholder for the end of whichever piece uses it, until `carry_variables` gives each piece a label.
    end_of_piece: Label,
    /// Lists without a barrier. Each ends by setting the state and leaving by `end_of_piece`.
    pieces: Vec<Vec<Statement>>,
    /// The piece that is being written.
    current: usize,
    /// For each block that was cut into pieces, the piece that an exit from it leads to.
    after_blocks: HashMap<Label, usize>,
}

impl Machine<'_> {
    fn new_piece(&mut self) -> usize {
        self.pieces.push(Vec::new());
        self.pieces.len() - 1
    }

    /// The statements that end a piece, and make `next` the state.
    fn jump(&mut self, next: usize) -> Vec<Statement> {
        set_and_exit(&mut self.builder.kernel, self.state, next, self.end_of_piece)
    }

    /// Ends the current piece with these statements, and makes `next` the current one.
    fn end_piece(&mut self, ending: Vec<Statement>, next: usize) {
        self.pieces[mem::replace(&mut self.current, next)].extend(ending);
    }

    /// Adds the statements to the current piece, and starts another wherever a barrier needs it.
    fn cut(&mut self, body: Vec<Statement>) {
        for statement in body {
            if !Scope::Group.has_collective(&statement) {
                let whole = rewrite(vec![statement], &mut |inner| match inner {
                    Statement::Return => self.jump(ENDED),
                    Statement::Exit { label }
                        if let Some(&next) = self.after_blocks.get(&label) =>
                    {
                        self.jump(next)
                    }
                    other => vec![other],
                });
                self.pieces[self.current].extend(whole);
                continue;
            }
            let next = self.new_piece();
            let ending = match statement {
                Statement::If { condition, then, otherwise } => {
                    // The first arm goes on in the current piece. Only the second needs a jump.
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
                Statement::Block { label, body } => {
                    self.after_blocks.insert(label, next);
                    self.cut(body);
                    self.jump(next)
                }
                Statement::Loop { body, .. } => {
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

    /// Gives a volatile *carrier* to each variable of one element that several pieces use. A piece loads the
    /// variable from its carrier at the start, and if it writes the variable, saves it there at the end. So
    /// no ordinary variable outlives the barrier, where PoCL would copy each of them several times. This
    /// function also wraps each piece in a block.
    fn carry_variables(&mut self) {
        let builder = &mut *self.builder;
        // For each variable, the pieces that use it, and whether they write it.
        let mut users = BTreeMap::<Variable, BTreeMap<usize, bool>>::new();
        for (number, piece) in self.pieces.iter().enumerate() {
            walk(piece, &mut |statement| {
                let Some(variable) = statement.variable() else { return };
                let writes = users.entry(variable).or_default().entry(number).or_default();
                *writes |= matches!(statement, Statement::Write { .. });
            });
        }
        let [mut loads, mut saves] = [(); 2].map(|()| vec![Vec::new(); self.pieces.len()]);
        for (variable, pieces) in users {
            let info = &builder.kernel.variables[variable.0];
            if pieces.len() == 1 || info.len != 1 || info.table.is_some() || info.is_volatile {
                continue;
            }
            let (scalar, name) = (info.scalar, info.name);
            let carrier = new_volatile(&mut builder.kernel, scalar, name);
            let mut copy = |from, to| {
                builder.built(|builder| {
                    let value = builder.get(from);
                    builder.set(to, value);
                })
            };
            for (number, writes) in pieces {
                loads[number].extend(copy(carrier, variable));
                if writes {
                    saves[number].extend(copy(variable, carrier));
                }
            }
        }
        for ((piece, loads), saves) in self.pieces.iter_mut().zip(loads).zip(saves) {
            let label = builder.kernel.new_label();
            let body = rewrite(mem::replace(piece, loads), &mut |statement| match statement {
                Statement::Exit { label: to } if to == self.end_of_piece => {
                    vec![Statement::Exit { label }]
                }
                other => vec![other],
            });
            piece.extend([Statement::Block { label, body }].into_iter().chain(saves));
        }
    }

    /// Passes each value through a volatile variable, if one piece defines it and another uses it.
    fn carry_values(&mut self) {
        let (kernel, uses) = (&mut self.builder.kernel, count_uses(&self.pieces.concat()));
        let first_new = kernel.variables.len();
        let saved = self.pieces.iter_mut().flat_map(|piece| save_values(kernel, piece, &uses));
        let restores = HashMap::<_, _>::from_iter(saved);
        kernel.variables[first_new..].iter_mut().for_each(|info| info.is_volatile = true);
        for piece in &mut self.pieces {
            let used = BTreeSet::from_iter(count_uses(piece).into_keys());
            piece.splice(..0, used.iter().filter_map(|value| restores.get(value).cloned()));
            // Several pieces may restore one value, so each is copied to give it values of its own. The copy
            // also drops whatever follows the piece's first jump.
            *piece = duplicate(kernel, piece, &[]);
        }
    }

    /// Adds a binary search that runs the piece with this `number`. The first of `pieces` has the number `start`.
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

    /// Adds the two loops that the top of this file shows.
    fn finish(mut self) {
        // PoCL adds barriers to each loop that it takes to be uniform. So the state is first set to the
        // work-item's id, which makes PoCL treat the state, and so every loop, as differing between
        // work-items.
        let (state, own_id) = (self.state, self.builder.position(Position::InGroup));
        self.builder.set(state, own_id);
        self.builder.set_to(state, 0);
        self.builder.begin_block();
        let (current, pieces) = (self.builder.get(state), mem::take(&mut self.pieces));
        let number = self.builder.binary_with(BinaryOp::And, current, WAITS - 1);
        self.choose(number, 0, pieces);
        let next_piece = self.builder.take();
        self.builder.repeat(|builder, end| {
            builder.repeat(|builder, barrier| {
                builder.extend(next_piece);
                let next = builder.get(state);
                let waits = builder.compare_to(Comparison::Ge, next, WAITS as i128);
                builder.exit_if(waits, barrier);
            });
            builder.push(Statement::Barrier { call: None });
            let has_ended = builder.holds(state, ENDED);
            builder.exit_if(has_ended, end);
        });
    }
}
