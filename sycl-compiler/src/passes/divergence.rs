//! Makes it a fault if only some work-items reach a barrier or a sub-group's function.
//!
//! A driver's behaviour is undefined in that case, so a collective may stay as it is only if all work-items
//! are proved to reach it. Around each unproved collective, this pass takes the smallest *section* of
//! statements that all work-items enter together, and makes it a coroutine, like the native CPU's fibers. A
//! work-item runs up to its next collective, notes which one that is, and leaves the section. Outside, where
//! all arrive, they check that they stopped at the same collective, and perform it. Then they go back in,
//! skipping what they have done:
//!
//! ```text
//! loop {
//!     loop {
//!         the section, up to a collective or its end
//!         fault unless the sub-group agrees; shuffle; break unless it was at a shuffle
//!     }
//!     fault unless the group agrees, which takes barriers; break if the section has ended
//! }
//! ```
//!
//! Work-items agree if they stop at the same call in the source, even at different inlined copies of it or in
//! different rounds of a loop. So a section is extended until a work-item that has left it cannot next stop
//! at a call that is also inside it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::{mem, ptr, slice};

use super::carry::{PendingJump, save_values};
use super::duplicate::duplicate;
use super::{eliminate_dead_code, with_answers};
use crate::analysis::{Escapes, Jump, NextCalls, Scope, Uniformity};
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, FaultSite, Feature, Kernel, Label, Op, Position,
    Region, Scalar, Statement, Unroll, Value, Variable, contains, count_uses, rewrite, walk,
};

const PARTIAL_SUB_GROUP: &str = "only some work-items of a sub-group reach this call, and all must: \
    move it out of the branch, and let the others give a neutral value";

/// The fault of a barrier that only part of a group reaches. The native CPU reports it in the same words.
pub const PARTIAL_GROUP: &str = "only some work-items of a group reach this barrier, and all must: \
    in place of returning or branching around it, guard only the work with `if`";

/// The index of the `u32` in local memory, after the two fault flags, in which a group's first work-item
/// publishes its [`Coroutine::key`].
const FIRST_ITEMS_KEY: usize = 2;

/// The ids of the user's calls that the whole group must reach, which are those with a barrier. A group algorithm
/// may start with a collective of the sub-group.
struct GroupCalls(HashSet<usize>);

impl GroupCalls {
    fn of(kernel: &Kernel) -> Self {
        let mut ids = HashSet::new();
        walk(&kernel.body, &mut |statement| {
            if let Statement::Barrier { call: Some(call) } = statement {
                ids.insert(call.id);
            }
        });
        Self(ids)
    }

    /// What is reported if only some work-items reach the collective.
    fn fault_at(&self, kernel: &Kernel, collective: &Statement) -> Option<FaultSite> {
        let call = kernel.call_of(collective).filter(|_| collective.is_collective())?;
        let message = if self.0.contains(&call.id) { PARTIAL_GROUP } else { PARTIAL_SUB_GROUP };
        Some(FaultSite { message: message.into(), source: call.source })
    }
}

/// Adds the fault sites that [`guard_collectives`] may use on any device. That pass cannot add them itself, since
/// a launch takes the sites from the kernel as it was before any device's passes.
///
/// If any collective may diverge, every collective gets a site. A section may also hold uniform collectives,
/// and a work-item may wait at one of those while the others wait elsewhere.
pub fn declare_divergence_faults(kernel: &mut Kernel) {
    let may_diverge = |has_sub_groups: bool| {
        let answer =
            |op: &Op| matches!(op, Op::Has(Feature::SubGroups)).then_some(has_sub_groups.into());
        let kernel = &*with_answers(kernel, &answer);
        Scope::BOTH.into_iter().any(|scope| {
            let uniformity = &Uniformity::of(kernel, scope);
            contains(&kernel.body, |it| scope.is_collective(it) && uniformity.diverges_at(it))
        })
    };
    if !contains(&kernel.body, Statement::is_collective)
        || ![true, false].into_iter().any(may_diverge)
    {
        return;
    }
    let (mut sites, calls) = (Vec::new(), GroupCalls::of(kernel));
    walk(&kernel.body, &mut |statement| sites.extend(calls.fault_at(kernel, statement)));
    for site in sites {
        if !kernel.faults.contains(&site) {
            kernel.faults.push(site);
        }
    }
}

/// Moves each collective that is not proved uniform to where all work-items reach it, behind a check that they
/// all meant to. Afterwards only a fault can keep a work-item from a collective.
pub fn guard_collectives(kernel: &mut Kernel) {
    // A kernel with no such fault site has only uniform collectives, and needs no second analysis.
    if !kernel.faults.iter().any(|it| [PARTIAL_GROUP, PARTIAL_SUB_GROUP].contains(&&*it.message)) {
        return;
    }
    let (sections, calls) = (SectionFinder::sections_of(kernel), GroupCalls::of(kernel));
    kernel.rebuild(|builder, body| with_coroutines(builder, &sections, &calls, &body));
    eliminate_dead_code(kernel);
}

/// The number of statements in each section, by the address of its first.
type Sections = HashMap<*const Statement, usize>;

struct SectionFinder<'a> {
    kernel: &'a Kernel,
    scopes: [Uniformity; 2],
    next_calls: [NextCalls; 2],
    sections: Sections,
}

impl<'a> SectionFinder<'a> {
    fn sections_of(kernel: &'a Kernel) -> Sections {
        let scopes = Scope::BOTH.map(|scope| Uniformity::of(kernel, scope));
        let next_calls = Scope::BOTH.map(|scope| NextCalls::of(kernel, scope));
        let mut finder = Self { kernel, scopes, next_calls, sections: Sections::new() };
        finder.cover(&kernel.body);
        finder.sections
    }

    /// Whether it is certainly a fault if one work-item leaves the section while another waits inside.
    fn is_closed(&self, section: &[Statement]) -> bool {
        !self.next_calls.iter().any(|it| it.recur_after(self.kernel, section))
    }

    /// Finds the sections in a list that all work-items enter together. Returns false if one would have to reach
    /// beyond the list. Then a section around the list takes the place of those that were found in it.
    fn cover(&mut self, body: &[Statement]) -> bool {
        let last_collectives =
            self.scopes.each_ref().map(|it| body.iter().rposition(|at| it.has_collective(at)));
        for (index, statement) in body.iter().enumerate() {
            let skips_a_collective = |(scope, last): (&Uniformity, Option<usize>)| {
                last > Some(index) && scope.diverges_after(statement)
            };
            if !self.scopes.iter().zip(last_collectives).any(skips_a_collective) {
                let inside = || self.scopes.iter().filter(|it| it.has_collective(statement));
                let (is_plain, diverges) =
                    (inside().next().is_none(), inside().any(|it| it.diverges_at(statement)));
                if is_plain || !diverges && statement.nested().into_iter().all(|it| self.cover(it))
                {
                    continue;
                } else if self.is_closed(&body[index..=index]) {
                    self.sections.insert(statement, 1);
                    continue;
                }
            }
            // Make the rest of the list one section. Either some work-items may jump past a later collective,
            // or some may leave this statement and then stop at a call at which others wait inside it.
            self.sections.insert(statement, body.len() - index);
            return self.is_closed(&body[index..]);
        }
        true
    }
}

/// A copy of `body` with a coroutine in place of each outermost section.
fn with_coroutines(
    builder: &mut Builder,
    sections: &Sections,
    calls: &GroupCalls,
    mut body: &[Statement],
) -> Vec<Statement> {
    let mut done = Vec::new();
    while let [statement, rest @ ..] = body {
        if let Some(&len) = sections.get(&ptr::from_ref(statement)) {
            done.extend(builder.built(|builder| Coroutine::add(builder, calls, &body[..len])));
            body = &body[len..];
        } else {
            let [first, second] =
                statement.nested().map(|it| with_coroutines(builder, sections, calls, it));
            done.push(statement.with_nested(first, second));
            body = rest;
        }
    }
    done
}

/// The key of a work-item that has reached the section's end.
const ENDED: usize = 0;

/// The key of a work-item that has reached the end of the user's function, and waits at a reducer's barrier.
/// The next key is that of a reducer's shuffle.
const REDUCING: usize = 2;

/// The variables that take the operands of one kind of collective of a sub-group out of the section, and bring its
/// result back. Between uses they keep their last values, so the collective can always be performed on them.
struct Mailbox {
    /// The collective, with operands that mean nothing.
    op: Op,
    operands: Vec<Variable>,
    result: Variable,
}

impl Mailbox {
    fn new(kernel: &mut Kernel, op: &Op, result: Scalar) -> Self {
        let variable = |it| kernel.new_variable(kernel.scalar_of(it), Some("operand"), 1);
        let operands = op.operands().into_iter().map(variable).collect();
        Self { op: op.clone(), operands, result: kernel.new_variable(result, Some("result"), 1) }
    }

    fn serves(&self, kernel: &Kernel, op: &Op, result: Scalar) -> bool {
        let is_alike = match (&self.op, op) {
            (Op::Exchange { exchange: own, .. }, Op::Exchange { exchange, .. }) => own == exchange,
            (own, _) => mem::discriminant(own) == mem::discriminant(op),
        };
        is_alike && kernel.variables[self.result.0].scalar == result
    }

    fn perform(&self, builder: &mut Builder) {
        let value = builder.kernel.new_value(builder.kernel.variables[self.result.0].scalar);
        let mut collective = Statement::Define { value, op: self.op.clone() };
        for (operand, &variable) in collective.operands_mut().into_iter().zip(&self.operands) {
            *operand = builder.get(variable);
        }
        builder.push(collective);
        builder.set(self.result, value);
    }
}

struct Coroutine<'a> {
    builder: &'a mut Builder,
    calls: &'a GroupCalls,
    /// The number of the collective at which the work-item has stopped, counted from one, or zero while it runs.
    resume_at: Variable,
    /// What work-items compare to learn whether they stopped at the same call. A barrier's key is even,
    /// and that of a sub-group's collective is odd.
    key: Variable,
    /// The jump by which the work-item left the section. It is taken once the whole group has left.
    left_by: PendingJump,
    /// One for each kind of collective of a sub-group that the section has.
    mailboxes: Vec<Mailbox>,
    /// The block around the section, which a work-item exits to stop.
    stop: Label,
    escapes: Escapes,
    /// How often the section uses each value.
    uses: HashMap<Value, usize>,
    /// How many collectives have been given a number.
    collectives: usize,
    /// The fault site of each key that stands for a call of the user's.
    faults: BTreeMap<usize, usize>,
}

impl<'a> Coroutine<'a> {
    /// Adds the statements that run the section. The section must define no value that is used after it.
    fn add(builder: &'a mut Builder, calls: &'a GroupCalls, section: &[Statement]) {
        let zero = builder.constant(Scalar::U32, 0);
        let [resume_at, key, left_by] =
            ["resume_at", "key", "left_by"].map(|name| builder.variable_from(zero, Some(name)));
        builder.kernel.variables[resume_at.0].is_resume_point = true;
        let coroutine = Self {
            stop: builder.kernel.new_label(),
            builder,
            calls,
            resume_at,
            key,
            left_by: PendingJump { variable: left_by, jumps: Vec::new() },
            mailboxes: Vec::new(),
            escapes: Escapes::of(section),
            uses: count_uses(section),
            collectives: 0,
            faults: BTreeMap::new(),
        };
        coroutine.drive(section);
    }

    /// Adds the section inside the loops that resume it, with one loop for each scope that has a collective
    /// in the section. After the loops, a work-item takes the jump by which it left the section.
    fn drive(mut self, section: &[Statement]) {
        let mut loops = Vec::new();
        for scope in Scope::BOTH.into_iter().filter(|scope| scope.occurs_in(section)) {
            loops.push((scope, self.builder.begin_block()));
            self.builder.begin_loop(Unroll::Auto);
        }
        self.builder.set_to(self.key, ENDED);
        let body = self.list(section);
        self.builder.push(Statement::Block { label: self.stop, body });
        for (scope, end) in loops.into_iter().rev() {
            let is_over = match scope {
                Scope::Group => self.meet_group(),
                Scope::SubGroup => self.meet_sub_group(),
            };
            self.builder.exit_if(is_over, end);
            self.builder.end();
            self.builder.end();
        }
        for jump in self.left_by.jumps.clone() {
            let applies = self.left_by.is(self.builder, jump);
            self.builder.when(applies, |builder| builder.diverge(jump.statement()));
        }
    }

    /// Checks that the whole group has the same key. The check's own barriers also stand in for the barrier
    /// at which the group stopped. Returns whether the group has reached the section's end.
    fn meet_group(&mut self) -> Value {
        let (own, builder) = (self.builder.get(self.key), &mut *self.builder);
        let shared = Address { region: Region::Local, index: builder.index(FIRST_ITEMS_KEY) };
        let item = builder.position(Position::InGroup);
        let is_first = builder.compare_to(Comparison::Eq, item, 0);
        builder.when(is_first, |builder| builder.store(shared, own));
        builder.push(Statement::Barrier { call: None });
        let first = builder.define(Scalar::U32, Op::Load(shared));
        self.expect_agreement(own, first);
        self.builder.push(Statement::Barrier { call: None });
        self.builder.compare_to(Comparison::Eq, first, ENDED as i128)
    }

    /// Compares the keys of the sub-group, and performs its collective. Returns true if it had stopped at a
    /// barrier or at the section's end instead, and so must leave the inner loop.
    fn meet_sub_group(&mut self) -> Value {
        let (own, zero) = (self.builder.get(self.key), self.builder.constant(Scalar::U32, 0));
        let first = self.builder.define(Scalar::U32, Op::Shuffle { value: own, from: zero });
        self.expect_agreement(own, first);
        let builder = &mut *self.builder;
        self.mailboxes.iter().for_each(|mailbox| mailbox.perform(builder));
        let parity = builder.binary_with(BinaryOp::And, first, 1);
        builder.compare_to(Comparison::Eq, parity, 0)
    }

    /// Faults if this work-item's key differs from the first work-item's. The fault names the call at which
    /// the first work-item has stopped. If the first is at no call of the user's, it names this work-item's
    /// call.
    fn expect_agreement(&mut self, own: Value, first: Value) {
        let (builder, mut faults) = (&mut *self.builder, self.faults.iter());
        let (_, &last) = faults.next_back().expect("a section has a call of the user's");
        let differs = builder.compare(Comparison::Ne, own, first);
        builder.when(differs, |builder| {
            let is_at_a_call = builder.compare_to(Comparison::Gt, first, REDUCING as i128 + 1);
            let blamed = builder.select(is_at_a_call, first, own);
            for (&key, &site) in faults {
                let applies = builder.compare_to(Comparison::Eq, blamed, key as i128);
                builder.when(applies, |builder| builder.fault_at(site));
            }
            builder.fault_at(last);
        });
    }

    /// Returns the key of a work-item that stops at the collective, and notes that key's fault site.
    fn key_of(&mut self, collective: &Statement) -> usize {
        let kernel = &self.builder.kernel;
        let first = REDUCING + usize::from(Scope::SubGroup.is_collective(collective));
        let Some((call, site)) =
            kernel.call_of(collective).zip(self.calls.fault_at(kernel, collective))
        else {
            return first;
        };
        let key = first + 2 * (call.id + 1);
        let site = kernel.faults.iter().position(|known| *known == site);
        self.faults.insert(key, site.expect("each call was given a fault site"));
        key
    }

    /// The list, in a form that a work-item can stop in and come back to.
    fn list(&mut self, body: &[Statement]) -> Vec<Statement> {
        self.builder.begin_block();
        let suspends = |it: &Statement| contains(slice::from_ref(it), Statement::is_collective);
        for part in body.split_inclusive(suspends) {
            match part {
                [segment @ .., last] if suspends(last) => {
                    self.segment(segment);
                    self.with_collective(last);
                }
                segment => self.segment(segment),
            }
        }
        self.builder.take()
    }

    /// Adds statements that have no collective. A work-item skips them on its way back to where it stopped.
    fn segment(&mut self, segment: &[Statement]) {
        let (kernel, mut body) = (&mut self.builder.kernel, segment.to_vec());
        let restores = save_values(kernel, &mut body, &self.uses);
        // A fault needs no deferring here, since `converge.rs` keeps the group together after one.
        let body = rewrite(body, &mut |statement| match self.escapes.by(&statement) {
            None | Some(Jump::Abandon) => vec![statement],
            Some(jump) => self.left_by.defer(kernel, jump, self.stop),
        });
        // The copy has its constants folded, and nothing after a jump that is always taken.
        let then = duplicate(kernel, &body, &[]);
        if !then.is_empty() {
            let runs = self.builder.holds(self.resume_at, 0);
            self.builder.push(Statement::when(runs, then));
        }
        self.builder.extend(restores.into_values());
    }

    /// Adds a statement that is a collective or has one inside. A running work-item enters the statement as
    /// usual. A work-item that stopped inside it enters too, and in a branch takes the arm in which it
    /// stopped, whatever the condition.
    fn with_collective(&mut self, statement: &Statement) {
        if statement.is_collective() {
            return self.collective(statement);
        }
        let before = self.collectives;
        let [then, otherwise] = statement.nested();
        let (then, middle) = (self.list(then), self.collectives);
        let mut inner = statement.with_nested(then, self.list(otherwise));
        // The statement's collectives have consecutive numbers, of which those in a first arm are the lowest.
        let (at, builder) = (self.builder.get(self.resume_at), &mut *self.builder);
        let runs = builder.compare_to(Comparison::Eq, at, 0);
        let offset = builder.binary_with(BinaryOp::Sub, at, before + 1);
        let mut is_among =
            |last: usize| builder.compare_to(Comparison::Lt, offset, (last - before) as i128);
        let (is_in_first, is_inside) = (is_among(middle), is_among(self.collectives));
        if let Statement::If { condition, .. } = &mut inner {
            *condition = builder.select(runs, *condition, is_in_first);
        }
        let enters = builder.binary(BinaryOp::Or, runs, is_inside);
        builder.when(enters, |builder| builder.push(inner));
    }

    /// The mailbox for a collective of a sub-group, which is made at its first use.
    fn mailbox(&mut self, op: &Op, result: Scalar) -> &Mailbox {
        let kernel = &mut self.builder.kernel;
        let known = self.mailboxes.iter().position(|it| it.serves(kernel, op, result));
        let index = known.unwrap_or_else(|| {
            self.mailboxes.push(Mailbox::new(kernel, op, result));
            self.mailboxes.len() - 1
        });
        &self.mailboxes[index]
    }

    /// Adds what stands for a collective. A running work-item stops here, and one that stopped here takes the
    /// result and runs on.
    fn collective(&mut self, collective: &Statement) {
        self.collectives += 1;
        let number = self.collectives;
        let key = self.key_of(collective);
        let (operands, outcome) = match *collective {
            Statement::Define { value, ref op } => {
                let mailbox = self.mailbox(op, self.builder.scalar_of(value));
                (
                    Vec::from_iter(mailbox.operands.iter().copied().zip(op.operands())),
                    Some(mailbox.result),
                )
            }
            _ => (Vec::new(), None),
        };
        let runs = self.builder.holds(self.resume_at, 0);
        self.builder.begin_if(runs);
        operands.into_iter().for_each(|(variable, own)| self.builder.set(variable, own));
        self.builder.set_to(self.resume_at, number);
        self.builder.set_to(self.key, key);
        self.builder.exit(self.stop);
        self.builder.end();

        let stopped_here = self.builder.holds(self.resume_at, number);
        self.builder.begin_if(stopped_here);
        self.builder.set_to(self.resume_at, 0);
        // The mailbox is reused by the next collective, so the result gets a variable of its own.
        let saved = outcome.map(|variable| {
            let result = self.builder.get(variable);
            self.builder.variable_from(result, None)
        });
        self.builder.end();
        if let Some((value, variable)) = collective.result().zip(saved) {
            let op = Op::Read { variable, index: self.builder.index(0) };
            self.builder.push(Statement::Define { value, op });
        }
    }
}
