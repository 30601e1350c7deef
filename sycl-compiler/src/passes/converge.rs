//! Lowers faults: ends a kernel after a fault, and leaves no work-item waiting for the one that faulted.
//!
//! On most devices a work-item may not return while others wait for it at a collective. So this pass cuts the
//! code into *segments* between collectives. A work-item that would leave a segment, by a fault or any other
//! jump, only notes that jump as pending, and skips to the next point that all its fellows reach. There they
//! *reconverge*: all learn whether any has faulted, and then they end, or take their pending jump, together.
//!
//! This is done for sub-groups first, which learn of a fault by an [`Op::Any`]. Then it is done for the group, which
//! learns of it from a flag in local memory.
//!
//! The pass relies on `divergence.rs`: apart from faults, all work-items reach each collective together.

use std::collections::{BTreeSet, HashMap};
use std::mem;

use super::carry::{PendingJump, save_values};
use super::duplicate::duplicate;
use crate::analysis::{Escapes, Jump, Scope};
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Kernel, Label, Op, Position, Region, Scalar, Statement,
    Unroll, Value, Variable, contains, count_uses, rewrite, walk,
};

/// Replaces each [`Statement::Abandon`]. `may_have_independent_threads` says whether the emitter can print
/// [`Op::ThreadsAreIndependent`].
pub fn lower_faults(kernel: &mut Kernel, may_have_independent_threads: bool) {
    if !can_fault(&kernel.body) {
        return;
    }
    kernel.rebuild(|builder, body| {
        let body = match may_have_independent_threads && has_barrier(&body) {
            true => in_both_forms(builder, body),
            false => converge(builder, body),
        };
        // Wherever an `Abandon` remains, nobody waits for the work-item any more.
        rewrite(body, &mut |statement| match statement {
            Statement::Abandon => vec![Statement::Return],
            other => vec![other],
        })
    });
}

fn can_fault(body: &[Statement]) -> bool {
    contains(body, |statement| matches!(statement, Statement::Abandon))
}

fn has_barrier(body: &[Statement]) -> bool {
    Scope::Group.occurs_in(body)
}

/// Returns the general form of the kernel, which any device can run: work-items reconverge before they end.
fn converge(builder: &mut Builder, body: Vec<Statement>) -> Vec<Statement> {
    let uses = count_uses(&body);
    let body = converge_sub_groups(builder, body, &uses);
    if !has_barrier(&body) {
        return body;
    }
    let (mut done, uses) = (builder.built(FaultFlags::clear), count_uses(&body));
    done.extend(Converger::run(builder, Scope::Group, body, &uses));
    done
}

/// Returns a branch between the forms that `for_independent_threads` and `converge` make. One source serves
/// every GPU, and the driver's compiler keeps only the arm for its own. The first form is cheaper, but wrong
/// where a warp runs in lockstep: AMD's compiler, for example, moves whatever a work-item does before it
/// returns past every barrier.
fn in_both_forms(builder: &mut Builder, body: Vec<Statement>) -> Vec<Statement> {
    let (copy, uses) = (duplicate(&mut builder.kernel, &body, &[]), count_uses(&body));
    let uses_flags = may_strand_a_shuffle(&body, false);
    let body = converge_sub_groups(builder, body, &uses);
    let (then, otherwise) =
        (for_independent_threads(builder, body, uses_flags), converge(builder, copy));
    builder.built(|builder| {
        let condition = builder.define(Scalar::Bool, Op::ThreadsAreIndependent);
        builder.push(Statement::If { condition, then, otherwise });
    })
}

/// The two `u32`s at the start of local memory, in which a work-item tells its group that it has faulted.
///
/// Barriers use them in turn. With a single flag, a fast work-item could fault after a barrier and raise it
/// before a slow one had read it at that barrier, and then only part of the group would return there.
#[derive(Clone, Copy)]
struct FaultFlags {
    /// The index of the flag that the next barrier uses.
    turn: Variable,
}

impl FaultFlags {
    fn new(builder: &mut Builder) -> Self {
        Self { turn: builder.kernel.new_variable(Scalar::U64, Some("flag"), 1) }
    }

    fn set(builder: &mut Builder, index: Value, is_raised: bool) {
        let value = builder.constant(Scalar::U32, is_raised.into());
        builder.store(Address { region: Region::Local, index }, value);
    }

    /// Adds code that clears both flags. It goes at the kernel's start, when local memory is undefined.
    fn clear(builder: &mut Builder) {
        let item = builder.position(Position::InGroup);
        let is_first = builder.compare_to(Comparison::Eq, item, 0);
        let indices = [0, 1].map(|index| builder.index(index));
        builder
            .when(is_first, |builder| indices.iter().for_each(|&it| Self::set(builder, it, false)));
        builder.push(Statement::Barrier { call: None });
    }

    /// A barrier, after which the whole group returns if a work-item had faulted before it.
    fn barrier(self, builder: &mut Builder, has_faulted: Value) {
        let index = builder.get(self.turn);
        builder.when(has_faulted, |builder| Self::set(builder, index, true));
        builder.push(Statement::Barrier { call: None });
        let flag = builder.define(Scalar::U32, Op::Load(Address { region: Region::Local, index }));
        let is_raised = builder.convert(flag, Scalar::Bool);
        builder.when(is_raised, |builder| builder.diverge(Statement::Return));
        let other = builder.binary_with(BinaryOp::Xor, index, 1);
        builder.set(self.turn, other);
    }
}

/// The form for GPUs on which a barrier does not wait for a work-item that has returned.
///
/// A faulting work-item may then return at once. The others must still be told, or they might loop for ever
/// on what it left undone. Making each barrier an [`Op::Vote`] tells them with no access to memory. But the kernel
/// `uses_flags` if a work-item that waited at a vote could keep its warp waiting at a shuffle.
fn for_independent_threads(
    builder: &mut Builder,
    body: Vec<Statement>,
    uses_flags: bool,
) -> Vec<Statement> {
    let flags = FaultFlags::new(builder);
    let [no, yes] = [false, true].map(|truth| builder.boolean(truth));
    let vote = |builder: &mut Builder, has_faulted| {
        let any = builder.define(Scalar::Bool, Op::Vote(has_faulted));
        builder.when(any, |builder| builder.diverge(Statement::Return));
    };
    let mut done = if uses_flags { builder.built(FaultFlags::clear) } else { Vec::new() };
    done.extend(rewrite(body, &mut |statement| match statement {
        Statement::Abandon => builder.built(|builder| {
            if !uses_flags {
                vote(builder, yes);
            }
            // Raise the flag. After a vote of `yes` this store never runs, but it keeps the vote's result in
            // use. `ptxas` drops the result from a vote that ignores it. And a warp that has branched runs
            // just one copy of the vote for all its threads, so the others could lose the result too.
            let index = builder.get(flags.turn);
            FaultFlags::set(builder, index, true);
            builder.push(Statement::Abandon);
        }),
        Statement::Barrier { .. } if uses_flags => builder.built(|it| flags.barrier(it, no)),
        Statement::Barrier { .. } => builder.built(|builder| vote(builder, no)),
        other => vec![other],
    }));
    done
}

/// Whether a work-item may fault and end alone, while the rest of its sub-group goes on to a shuffle or its like
/// without passing a barrier. `shuffle_follows` tells whether one may come after `body`.
///
/// `converge_sub_groups` takes care of the shuffles in the same run as the fault, so this looks at how runs end.
fn may_strand_a_shuffle(body: &[Statement], mut shuffle_follows: bool) -> bool {
    let waits = |statement: &Statement| Scope::Group.has_collective(statement);
    for part in body.split_inclusive(waits).rev() {
        let (run, end) = part.split_at(part.len() - usize::from(part.last().is_some_and(waits)));
        let end_shuffles = Scope::SubGroup.occurs_in(end);
        let follows_inside =
            shuffle_follows || end_shuffles && matches!(end, [Statement::Loop { .. }]);
        if end.iter().flat_map(Statement::nested).any(|it| may_strand_a_shuffle(it, follows_inside))
        {
            return true;
        }
        shuffle_follows |= end_shuffles;
        let escapes = Escapes::of(run);
        let leads_to_a_barrier = matches!(end, [Statement::Barrier { .. }])
            && !contains(run, |it| matches!(escapes.by(it), Some(Jump::Exit(_))));
        if shuffle_follows && !leads_to_a_barrier && can_fault(run) {
            return true;
        }
        shuffle_follows |= Scope::SubGroup.occurs_in(run);
    }
    false
}

/// Keeps each sub-group together after a fault. It rewrites each run of statements between barriers that both
/// can fault and has a sub-group's collective. Afterwards a sub-group abandons such a run only as a whole.
fn converge_sub_groups(
    builder: &mut Builder,
    body: Vec<Statement>,
    uses: &HashMap<Value, usize>,
) -> Vec<Statement> {
    let (mut done, mut run) = (Vec::new(), Vec::new());
    // The final `None` ends the last run.
    for statement in body.into_iter().map(Some).chain([None]) {
        match statement {
            Some(statement) if !Scope::Group.has_collective(&statement) => run.push(statement),
            with_barrier => {
                let run = mem::take(&mut run);
                done.extend(match Scope::SubGroup.occurs_in(&run) && can_fault(&run) {
                    true => Converger::run(builder, Scope::SubGroup, run, uses),
                    false => run,
                });
                let treat = |nested| converge_sub_groups(builder, nested, uses);
                done.extend(with_barrier.map(|statement| statement.map_nested(treat)));
            }
        }
    }
    done
}

/// Rewrites a list so that the work-items of one scope stay together at its collectives.
struct Converger<'a> {
    builder: &'a mut Builder,
    scope: Scope,
    /// How often the kernel used each value before this rewrite.
    uses: &'a HashMap<Value, usize>,
    /// A work-item skips every segment while it has a pending jump.
    pending: PendingJump,
    flags: FaultFlags,
    /// The jumps that may be pending at the point that the rewrite has reached.
    possible: BTreeSet<Jump>,
    /// The label after the innermost loop, and the jumps that lead out of that loop.
    open_loop: Option<(Label, BTreeSet<Jump>)>,
}

impl<'a> Converger<'a> {
    fn run(
        builder: &'a mut Builder,
        scope: Scope,
        body: Vec<Statement>,
        uses: &'a HashMap<Value, usize>,
    ) -> Vec<Statement> {
        builder.built(|builder| {
            let none = builder.constant(Scalar::U32, 0);
            let variable = builder.variable_from(none, Some("skipping"));
            let pending = PendingJump { variable, jumps: vec![Jump::Abandon, Jump::Return] };
            let (flags, possible) = (FaultFlags::new(builder), BTreeSet::new());
            let mut this =
                Converger { builder, scope, uses, pending, flags, possible, open_loop: None };
            this.list(body);
            this.take_jumps();
        })
    }

    fn list(&mut self, body: Vec<Statement>) {
        let mut segment = Vec::new();
        for statement in body {
            if self.scope.has_collective(&statement) {
                self.segment(mem::take(&mut segment));
                self.with_collective(statement);
            } else {
                segment.push(statement);
            }
        }
        self.segment(segment);
    }

    fn nested(&mut self, body: Vec<Statement>) -> Vec<Statement> {
        self.builder.begin_block();
        self.list(body);
        self.builder.take()
    }

    /// Rewrites a loop that has a collective. A work-item that would leave the loop skips ahead to the next
    /// collective, which may be in the next iteration. There the work-items jump to the loop's end together,
    /// and the jumps that they meant to take stay pending.
    fn repeat(&mut self, body: Vec<Statement>, unroll: Unroll) {
        self.reconverge();
        let (escapes, label) = (Escapes::of(&body), self.builder.kernel.new_label());
        walk(&body, &mut |statement| self.possible.extend(escapes.by(statement)));
        let leading_out = self.possible.clone();
        let outer = self.open_loop.replace((label, leading_out.clone()));
        let body = vec![Statement::Loop { body: self.nested(body), unroll }];
        self.builder.push(Statement::Block { label, body });
        (self.open_loop, self.possible) = (outer, leading_out);
        // A fault ends the work-items inside the loop, so none is pending after it.
        self.possible.remove(&Jump::Abandon);
    }

    /// Rewrites a statement that is a collective, or has one inside.
    fn with_collective(&mut self, statement: Statement) {
        match statement {
            Statement::Block { label, body } => {
                let body = self.nested(body);
                self.builder.push(Statement::Block { label, body });
                // A work-item that was skipping to the end of this block has arrived.
                if self.possible.remove(&Jump::Exit(label)) {
                    let has_arrived = self.pending.is(self.builder, Jump::Exit(label));
                    self.builder.when(has_arrived, |it| it.set_to(self.pending.variable, 0));
                }
            }
            Statement::Loop { body, unroll } => self.repeat(body, unroll),
            // After a possible fault, `reconverge` adds a barrier of its own, which replaces this barrier.
            Statement::Barrier { .. } if self.possible.contains(&Jump::Abandon) => {
                self.reconverge()
            }
            other => {
                self.reconverge();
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

    /// Ends all the work-items if one has faulted, and then takes any other pending jump. No work-item that
    /// gets past this is skipping.
    fn reconverge(&mut self) {
        if self.possible.remove(&Jump::Abandon) {
            let has_faulted = self.pending.is(self.builder, Jump::Abandon);
            if self.scope == Scope::SubGroup {
                let any = self.builder.define(Scalar::Bool, Op::Any(has_faulted));
                self.builder.when(any, |builder| builder.diverge(Statement::Abandon));
            } else {
                self.flags.barrier(self.builder, has_faulted);
            }
        }
        self.take_jumps();
    }

    /// Adds code that takes the work-item's pending jump, if it has one. A jump that leads out of the
    /// innermost loop goes only to that loop's end for now, and stays pending.
    fn take_jumps(&mut self) {
        if let Some((end, leading_out)) = &self.open_loop {
            let mut leaves = self.builder.boolean(false);
            for &jump in leading_out.iter().filter(|jump| self.possible.remove(jump)) {
                let applies = self.pending.is(self.builder, jump);
                leaves = self.builder.binary(BinaryOp::Or, leaves, applies);
            }
            self.builder.exit_if(leaves, *end);
        }
        for jump in mem::take(&mut self.possible) {
            let applies = self.pending.is(self.builder, jump);
            self.builder.when(applies, |builder| {
                builder.set_to(self.pending.variable, 0);
                builder.diverge(jump.statement());
            });
        }
    }

    /// Wraps a segment in a block. A work-item with a pending jump skips the block, and each jump that would
    /// leave the segment becomes pending.
    fn segment(&mut self, mut segment: Vec<Statement>) {
        let escapes = Escapes::of(&segment);
        let may_leave = contains(&segment, |statement| escapes.by(statement).is_some());
        if segment.is_empty() || (self.possible.is_empty() && !may_leave) {
            return self.builder.extend(segment);
        }
        let (label, mut body) = (self.builder.kernel.new_label(), Vec::new());
        if self.possible.contains(&Jump::Abandon) && Scope::SubGroup.occurs_in(&segment) {
            // If one work-item skips a shuffle, its whole sub-group must.
            let has_faulted = self.pending.is(self.builder, Jump::Abandon);
            let any = self.builder.define(Scalar::Bool, Op::Any(has_faulted));
            let (variable, code) = (self.pending.variable, self.pending.code(Jump::Abandon));
            self.builder.when(any, |builder| builder.set_to(variable, code));
        }
        if !self.possible.is_empty() {
            let takes_part = self.builder.holds(self.pending.variable, 0);
            let skips = self.builder.not(takes_part);
            body.push(Statement::when(skips, vec![Statement::Exit { label }]));
        }
        let restores = save_values(&mut self.builder.kernel, &mut segment, self.uses);
        body.extend(rewrite(segment, &mut |statement| {
            let Some(jump) = escapes.by(&statement) else { return vec![statement] };
            self.possible.insert(jump);
            self.pending.defer(&mut self.builder.kernel, jump, label)
        }));
        self.builder.push(Statement::Block { label, body });
        self.builder.extend(restores.into_values());
    }
}
