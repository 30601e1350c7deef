//! Ends a kernel after a fault, with no work-item left waiting for the one that faulted.
//!
//! A barrier or a shuffle is a *meeting*. Code between meetings is a *stretch*. An item that would
//! leave a stretch, by a fault or a jump, only notes why and skips to the next point that all its
//! fellows reach. There they learn of a fault together, and jumps are taken.

use std::collections::{BTreeSet, HashMap};

use super::Abilities;
use crate::analysis::Scope;
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Copier, Kernel, Label, Op, Position, Region, Scalar,
    Statement, Value, Variable, contains, count_uses, rewrite, walk,
};

/// Replaces each [`Statement::Abandon`].
pub fn spell_out_faults(mut kernel: Kernel, abilities: Abilities) -> Kernel {
    let mut body = std::mem::take(&mut kernel.body);
    let mut builder = Builder::new(kernel);
    if contains(&body, is_abandon) {
        let has_barrier = contains(&body, is_barrier);
        body = match has_barrier && abilities.may_have_independent_threads {
            true => in_both_forms(&mut builder, body),
            false => converge(&mut builder, body),
        };
    }
    let mut kernel = builder.finish();
    kernel.body.extend(rewrite(body, &mut |statement| match statement {
        Statement::Abandon => vec![Statement::Return],
        other => vec![other],
    }));
    kernel
}

fn is_abandon(statement: &Statement) -> bool {
    matches!(statement, Statement::Abandon)
}

fn is_barrier(statement: &Statement) -> bool {
    Scope::Group.meets_at(statement)
}

/// The form that any device can run.
fn converge(builder: &mut Builder, body: Vec<Statement>) -> Vec<Statement> {
    let uses = count_uses(&body);
    let body = converge_sub_groups(builder, body, &uses);
    if !contains(&body, is_barrier) {
        return body;
    }
    let (mut done, uses) = (builder.built(clear_flags), count_uses(&body));
    done.extend(Converger::run(builder, Scope::Group, body, &uses));
    done
}

/// One source serves CUDA and HIP, whose compiler keeps one of the two forms. A work-item may not simply
/// return where a warp runs in step: AMD's compiler moves what it does first past every barrier.
fn in_both_forms(builder: &mut Builder, body: Vec<Statement>) -> Vec<Statement> {
    let copy = Copier::new(&mut builder.kernel, |_| false).copy(&body, &[]);
    let uses = count_uses(&body);
    let body = converge_sub_groups(builder, body, &uses);
    let (then, otherwise) = (leave_freely(builder, body), converge(builder, copy));
    builder.built(|builder| {
        let condition = builder.define(Scalar::Bool, Op::ThreadsAreIndependent);
        builder.push(Statement::If { condition, then, otherwise });
    })
}

/// One of two `u32`s, which take turns: a fast item may fault again before a slow one has read.
fn flag(index: Value) -> Address {
    Address { region: Region::Local, index }
}

fn clear_flags(builder: &mut Builder) {
    let item = builder.position(Position::InGroup);
    let is_first = builder.compare_to(Comparison::Eq, item, 0);
    builder.when(is_first, |builder| {
        for index in [0, 1] {
            let (index, zero) = (builder.index(index), builder.constant(Scalar::U32, 0));
            builder.store(flag(index), zero);
        }
    });
    builder.push(Statement::Barrier(None));
}

fn raise_flag(builder: &mut Builder, index: Value) {
    let one = builder.constant(Scalar::U32, 1);
    builder.store(flag(index), one);
}

/// A barrier, after which the group returns if the flag is up.
fn meet_and_check(builder: &mut Builder, index: Value) {
    builder.push(Statement::Barrier(None));
    let raised = builder.define(Scalar::U32, Op::Load(flag(index)));
    let raised = builder.convert(raised, Scalar::Bool);
    builder.when(raised, |builder| builder.diverge(Statement::Return));
}

/// With independent threads a barrier does not wait for an item that has returned. The others need only be told, so
/// that they do not loop for ever on what it left undone. A vote does that with no load, but would keep
/// the item's fellows waiting at a shuffle.
fn leave_freely(builder: &mut Builder, body: Vec<Statement>) -> Vec<Statement> {
    let has_shuffles = body.iter().any(|it| Scope::SubGroup.meets_in(it));
    let turn = new_turn(builder);
    let vote = |builder: &mut Builder, has_faulted| {
        let own = builder.boolean(has_faulted);
        let any = builder.define(Scalar::Bool, Op::Vote(own));
        builder.when(any, |builder| builder.diverge(Statement::Return));
    };
    let mut done = if has_shuffles { builder.built(clear_flags) } else { Vec::new() };
    done.extend(rewrite(body, &mut |statement| match statement {
        Statement::Abandon => builder.built(|builder| {
            if !has_shuffles {
                vote(builder, true);
            }
            // After a vote this never runs, but keeps the result in use. A warp that has branched runs
            // one copy of the barrier for all, and `ptxas` drops from a copy a result that it ignores.
            let index = builder.get(turn);
            raise_flag(builder, index);
            builder.push(Statement::Abandon);
        }),
        Statement::Barrier(_) if has_shuffles => builder.built(|builder| {
            let index = builder.get(turn);
            meet_and_check(builder, index);
            pass_turn(builder, turn, index);
        }),
        Statement::Barrier(_) => builder.built(|builder| vote(builder, false)),
        other => vec![other],
    }));
    done
}

fn new_turn(builder: &mut Builder) -> Variable {
    builder.kernel.new_variable(Scalar::U64, Some("flag"), 1)
}

fn pass_turn(builder: &mut Builder, turn: Variable, index: Value) {
    let other = builder.binary_with(BinaryOp::Xor, index, 1);
    builder.set(turn, other);
}

/// Treats each run of statements that has no barrier.
fn converge_sub_groups(
    builder: &mut Builder,
    body: Vec<Statement>,
    uses: &HashMap<Value, usize>,
) -> Vec<Statement> {
    let (mut done, mut run) = (Vec::new(), Vec::new());
    for statement in body.into_iter().map(Some).chain([None]) {
        match statement {
            Some(statement) if !Scope::Group.meets_in(&statement) => run.push(statement),
            meeting => {
                let run = std::mem::take(&mut run);
                let meets = run.iter().any(|statement| Scope::SubGroup.meets_in(statement));
                done.extend(match meets && contains(&run, is_abandon) {
                    true => Converger::run(builder, Scope::SubGroup, run, uses),
                    false => run,
                });
                let treat = |nested| converge_sub_groups(builder, nested, uses);
                done.extend(meeting.map(|statement| statement.map_nested(treat)));
            }
        }
    }
    done
}

/// Why an item is skipping code.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reason {
    Fault,
    Return,
    Exit(Label),
}

impl Reason {
    /// Zero is for an item that skips nothing.
    fn code(self) -> i128 {
        match self {
            Self::Fault => 1,
            Self::Return => 2,
            Self::Exit(label) => 3 + label.0 as i128,
        }
    }
}

/// Tells why a statement that is inside `body` would leave it.
fn reason_in(body: &[Statement]) -> impl Fn(&Statement) -> Option<Reason> + use<> {
    let mut own_labels = BTreeSet::new();
    walk(body, &mut |statement| {
        if let Statement::Block(label, _) = statement {
            own_labels.insert(*label);
        }
    });
    move |statement| match *statement {
        Statement::Abandon => Some(Reason::Fault),
        Statement::Return => Some(Reason::Return),
        Statement::Exit(label) if !own_labels.contains(&label) => Some(Reason::Exit(label)),
        _ => None,
    }
}

struct Converger<'a> {
    builder: &'a mut Builder,
    scope: Scope,
    /// How often the kernel used each value before this pass.
    uses: &'a HashMap<Value, usize>,
    /// The code of this item's [`Reason`].
    skipping: Variable,
    turn: Variable,
    /// The reasons that an item may have here.
    possible: BTreeSet<Reason>,
    /// The end of the innermost loop, and the reasons that lead out of it.
    open_loop: Option<(Label, BTreeSet<Reason>)>,
}

impl<'a> Converger<'a> {
    fn run(
        builder: &'a mut Builder,
        scope: Scope,
        body: Vec<Statement>,
        uses: &'a HashMap<Value, usize>,
    ) -> Vec<Statement> {
        builder.begin_block();
        let none = builder.constant(Scalar::U32, 0);
        let (skipping, turn) = (builder.variable_from(none, Some("skipping")), new_turn(builder));
        let mut this = Self {
            builder,
            scope,
            uses,
            skipping,
            turn,
            possible: BTreeSet::new(),
            open_loop: None,
        };
        this.list(body);
        this.take_jumps();
        this.builder.take()
    }

    fn has_reason(&mut self, code: i128) -> Value {
        let reason = self.builder.get(self.skipping);
        self.builder.compare_to(Comparison::Eq, reason, code)
    }

    fn list(&mut self, body: Vec<Statement>) {
        let mut stretch = Vec::new();
        for statement in body {
            if self.scope.meets_in(&statement) {
                self.stretch(std::mem::take(&mut stretch));
                self.meeting(statement);
            } else {
                stretch.push(statement);
            }
        }
        self.stretch(stretch);
    }

    fn nested(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        self.builder.begin_block();
        self.list(body);
        self.builder.take()
    }

    /// An item that leaves a loop goes round once more, skipping, up to the first meeting. There all
    /// leave by one jump, whatever their reasons, and keep those.
    fn repeat(&mut self, body: Vec<Statement>) {
        self.settle();
        let (reason, end) = (reason_in(&body), self.builder.kernel.new_label());
        walk(&body, &mut |statement| self.possible.extend(reason(statement)));
        let outer = self.open_loop.replace((end, self.possible.clone()));
        let body = self.nested(body);
        self.builder.push(Statement::Block(end, vec![Statement::Loop(body)]));
        self.possible =
            std::mem::replace(&mut self.open_loop, outer).map(|own| own.1).unwrap_or_default();
        self.possible.remove(&Reason::Fault);
    }

    fn meeting(&mut self, statement: Statement) {
        match statement {
            Statement::Block(label, body) => {
                let body = self.nested(body);
                self.builder.push(Statement::Block(label, body));
                if self.possible.remove(&Reason::Exit(label)) {
                    let has_arrived = self.has_reason(Reason::Exit(label).code());
                    let (skipping, none) = (self.skipping, self.builder.constant(Scalar::U32, 0));
                    self.builder.when(has_arrived, |builder| builder.set(skipping, none));
                }
            }
            Statement::Loop(body) => self.repeat(body),
            // Settling a fault takes a barrier, which serves for this one.
            Statement::Barrier(_) if self.possible.contains(&Reason::Fault) => self.settle(),
            other => {
                self.settle();
                let mut after = BTreeSet::new();
                let other = other.map_nested(|body| {
                    let body = self.nested(body);
                    after.append(&mut self.possible);
                    body
                });
                self.builder.push(other);
                self.possible = after;
            }
        }
    }

    /// After this no item is skipping.
    fn settle(&mut self) {
        if self.possible.remove(&Reason::Fault) {
            let has_faulted = self.has_reason(Reason::Fault.code());
            let builder = &mut *self.builder;
            if self.scope == Scope::SubGroup {
                let any = builder.define(Scalar::Bool, Op::Any(has_faulted));
                builder.when(any, |builder| builder.diverge(Statement::Abandon));
            } else {
                let index = builder.get(self.turn);
                builder.when(has_faulted, |builder| raise_flag(builder, index));
                meet_and_check(builder, index);
                pass_turn(builder, self.turn, index);
            }
        }
        self.take_jumps();
    }

    fn take_jumps(&mut self) {
        if let Some((end, leading_out)) = self.open_loop.clone() {
            let mut leaves = self.builder.boolean(false);
            for reason in leading_out {
                if self.possible.remove(&reason) {
                    let applies = self.has_reason(reason.code());
                    leaves = self.builder.binary(BinaryOp::Or, leaves, applies);
                }
            }
            self.builder.exit_if(leaves, end);
        }
        for reason in std::mem::take(&mut self.possible) {
            let (applies, skipping) = (self.has_reason(reason.code()), self.skipping);
            self.builder.when(applies, |builder| {
                let none = builder.constant(Scalar::U32, 0);
                builder.set(skipping, none);
                builder.diverge(match reason {
                    Reason::Fault => Statement::Abandon,
                    Reason::Return => Statement::Return,
                    Reason::Exit(label) => Statement::Exit(label),
                });
            });
        }
    }

    fn stretch(&mut self, stretch: Vec<Statement>) {
        let (reason, own_uses) = (reason_in(&stretch), count_uses(&stretch));
        let may_leave = contains(&stretch, |statement| reason(statement).is_some());
        if stretch.is_empty() || (self.possible.is_empty() && !may_leave) {
            return self.builder.extend(stretch);
        }

        let (end, first) = (self.builder.kernel.new_label(), self.builder.index(0));
        let mut body = Vec::new();
        if self.possible.contains(&Reason::Fault)
            && stretch.iter().any(|it| Scope::SubGroup.meets_in(it))
        {
            // A sub-group must skip its shuffles together.
            let (has_faulted, skipping) = (self.has_reason(Reason::Fault.code()), self.skipping);
            let any = self.builder.define(Scalar::Bool, Op::Any(has_faulted));
            let fault = self.builder.integer(Scalar::U32, Reason::Fault.code());
            self.builder.when(any, |builder| builder.set(skipping, fault));
        }
        if !self.possible.is_empty() {
            let takes_part = self.has_reason(0);
            let skips = self.builder.not(takes_part);
            let then = vec![Statement::Exit(end)];
            body.push(Statement::If { condition: skips, then, otherwise: Vec::new() });
        }
        // The block hides the stretch's values, so those that are used later pass through variables.
        let mut exports = Vec::new();
        for statement in stretch {
            let defined =
                if let Statement::Define(value, _) = statement { Some(value) } else { None };
            body.extend(rewrite(vec![statement], &mut |statement| match reason(&statement) {
                None => vec![statement],
                Some(reason) => {
                    self.possible.insert(reason);
                    let code = self.builder.integer(Scalar::U32, reason.code());
                    vec![Statement::Write(self.skipping, first, code), Statement::Exit(end)]
                }
            }));
            let is_used_later = |value: &Value| self.uses.get(value) > own_uses.get(value);
            if let Some(value) = defined.filter(is_used_later) {
                let info = self.builder.kernel.values[value.0];
                let variable = self.builder.kernel.new_variable(info.scalar, info.name, 1);
                body.push(Statement::Write(variable, first, value));
                exports.push(Statement::Define(value, Op::Read(variable, first)));
            }
        }
        self.builder.push(Statement::Block(end, body));
        self.builder.extend(exports);
    }
}
