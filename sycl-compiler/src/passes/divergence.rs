//! Makes it a fault if only some work-items reach a barrier or a sub-group's function.
//!
//! To a driver that is undefined, so no such *meeting* may remain unless it is proved uniform. The
//! smallest *region* around the others becomes a coroutine, like the native CPU's fibers. A work-item runs
//! up to its next meeting, notes where it is, and leaves the region. Outside, where all arrive, they
//! compare notes, hold the meeting and go back in, skipping what they have done:
//!
//! ```text
//! loop {
//!     loop {
//!         the region, up to a meeting or its end
//!         fault unless the sub-group agrees; shuffle; break unless it was at a shuffle
//!     }
//!     fault unless the group agrees, which takes barriers; break if the region has ended
//! }
//! ```

use std::collections::{BTreeMap, HashMap, HashSet};
use std::mem;

use super::{prune, with_answers};
use crate::analysis::{Scope, Uniformity};
use crate::ir::{
    Address, BinaryOp, Builder, Comparison, Copier, FaultSite, Feature, Kernel, Label, Op,
    Position, Region, Scalar, Statement, Value, Variable, contains, count_uses, rewrite, walk,
};

const PARTIAL_SUB_GROUP: &str = "only some work-items of a sub-group reach this call, and all must: \
    move it out of the branch, and let the others give a neutral value";

/// The native CPU has this message too.
pub const PARTIAL_GROUP: &str = "only some work-items of a group reach this barrier, and all must: \
    in place of returning or branching around it, guard only the work with `if`";

/// The `u32` of local memory, after the two fault flags, in which a group's first item says where it is.
const FIRST_ITEMS_KEY: usize = 2;

/// What is reported if only some work-items reach the statement.
fn fault_at(kernel: &Kernel, meeting: &Statement) -> Option<FaultSite> {
    let (message, source) = match *meeting {
        Statement::Barrier(call) => (PARTIAL_GROUP, call?.source),
        Statement::Define(value, _) => (PARTIAL_SUB_GROUP, kernel.values[value.0].source?),
        _ => return None,
    };
    Some(FaultSite { message: message.into(), source })
}

fn is_meeting(statement: &Statement) -> bool {
    Scope::BOTH.iter().any(|scope| scope.meets_at(statement))
}

/// Adds the faults that [`check_meetings`] may report on any device, since a launch must know them all.
pub fn declare_divergence_faults(kernel: &mut Kernel) {
    if !contains(&kernel.body, is_meeting) {
        return;
    }
    let mut sites = Vec::new();
    for has_sub_groups in [true, false] {
        let answer =
            |op: &Op| matches!(op, Op::Has(Feature::SubGroups)).then_some(has_sub_groups.into());
        let kernel = &*with_answers(kernel, &answer);
        for scope in Scope::BOTH {
            let uniformity = Uniformity::of(kernel, scope);
            walk(&kernel.body, &mut |statement| {
                if scope.meets_at(statement) && uniformity.diverges_at(statement) {
                    sites.extend(fault_at(kernel, statement));
                }
            });
        }
    }
    for site in sites {
        if !kernel.faults.contains(&site) {
            kernel.faults.push(site);
        }
    }
}

/// Leaves a kernel in which the work-items reach each meeting together, unless one has faulted.
pub fn check_meetings(mut kernel: Kernel) -> Kernel {
    let is_declared =
        |site: &FaultSite| [PARTIAL_GROUP, PARTIAL_SUB_GROUP].contains(&&*site.message);
    if !kernel.faults.iter().any(is_declared) {
        return kernel;
    }
    let scopes = Scope::BOTH.map(|scope| Uniformity::of(&kernel, scope));
    let body = mem::take(&mut kernel.body);
    let mut builder = Builder::new(kernel);
    let checked = with_coroutines(&mut builder, &scopes, &body);
    let mut kernel = builder.finish();
    kernel.body = checked;
    prune(&mut kernel);
    kernel
}

/// The list, which work-items enter together, with a coroutine in place of each region.
fn with_coroutines(
    builder: &mut Builder,
    scopes: &[Uniformity; 2],
    body: &[Statement],
) -> Vec<Statement> {
    let last_meetings = scopes.each_ref().map(|it| body.iter().rposition(|at| it.meets_in(at)));
    let mut done = Vec::new();
    for (index, statement) in body.iter().enumerate() {
        let skips_a_meeting = |(scope, last): (&Uniformity, Option<usize>)| {
            last > Some(index) && scope.diverges_after(statement)
        };
        if scopes.iter().zip(last_meetings).any(skips_a_meeting) {
            done.extend(Coroutine::of(builder, &body[index..]));
            break;
        } else if scopes.iter().any(|it| it.meets_in(statement) && it.diverges_at(statement)) {
            done.extend(Coroutine::of(builder, &body[index..=index]));
        } else if scopes.iter().any(|it| it.meets_in(statement)) {
            let [first, second] = statement.nested().map(|it| with_coroutines(builder, scopes, it));
            done.push(statement.with_nested(first, second));
        } else {
            done.push(statement.clone());
        }
    }
    done
}

/// The key of a work-item that is at no meeting. That of a barrier is even, and a sub-group's odd.
const ENDED: usize = 0;

/// What a work-item brings to its sub-group's meeting, and gets from it.
struct Exchange {
    value: Variable,
    from: Variable,
    result: Variable,
    condition: Variable,
    any: Variable,
}

struct Coroutine<'a> {
    builder: &'a mut Builder,
    /// The number of the meeting at which the work-item has stopped, or zero while it runs.
    resume_at: Variable,
    /// What work-items compare. The copies of one call have one key, as on the native CPU.
    key: Variable,
    /// The number of the jump by which the work-item left the region, counted from one, or zero.
    left_by: Variable,
    exchange: Exchange,
    /// The end of the region.
    stop: Label,
    own_labels: HashSet<Label>,
    /// How often the region uses each value.
    uses: HashMap<Value, usize>,
    meetings: usize,
    barrier_keys: HashMap<usize, usize>,
    /// The fault site of each key that has one.
    faults: BTreeMap<usize, usize>,
    /// The targets of jumps out of the region. `None` is for a return.
    jumps: Vec<Option<Label>>,
}

impl<'a> Coroutine<'a> {
    /// The statements that run the region. It defines no value that is used after it.
    fn of(builder: &'a mut Builder, region: &[Statement]) -> Vec<Statement> {
        builder.built(|builder| {
            let zero = builder.constant(Scalar::U32, 0);
            let [resume_at, key, left_by, value, from, result] =
                ["resume_at", "key", "left_by", "value", "from", "result"]
                    .map(|name| builder.variable_from(zero, Some(name)));
            builder.kernel.variables[resume_at.0].is_resume_point = true;
            let no = builder.boolean(false);
            let [condition, any] = [no; 2].map(|start| builder.variable_from(start, None));
            let mut own_labels = HashSet::new();
            walk(region, &mut |statement| {
                if let Statement::Block(label, _) = statement {
                    own_labels.insert(*label);
                }
            });
            let mut this = Coroutine {
                stop: builder.kernel.new_label(),
                builder,
                resume_at,
                key,
                left_by,
                exchange: Exchange { value, from, result, condition, any },
                own_labels,
                uses: count_uses(region),
                meetings: 0,
                barrier_keys: HashMap::new(),
                faults: BTreeMap::new(),
                jumps: Vec::new(),
            };
            this.drive(region);
        })
    }

    fn set(&mut self, variable: Variable, number: usize) {
        let number = self.builder.integer(Scalar::U32, number as i128);
        self.builder.set(variable, number);
    }

    fn holds(&mut self, variable: Variable, number: usize) -> Value {
        let held = self.builder.get(variable);
        self.builder.compare_to(Comparison::Eq, held, number as i128)
    }

    /// The loops that resume the region, and then the jumps that left it.
    fn drive(&mut self, region: &[Statement]) {
        let has = |scope: Scope| contains(region, |it| scope.meets_at(it));
        let loops = Scope::BOTH.map(|scope| has(scope).then(|| (scope, self.begin_loop())));
        self.set(self.key, ENDED);
        let body = self.list(region);
        self.builder.push(Statement::Block(self.stop, body));
        for (scope, end) in loops.into_iter().rev().flatten() {
            let is_over = match scope {
                Scope::Group => self.meet_group(),
                Scope::SubGroup => self.meet_sub_group(region),
            };
            self.builder.exit_if(is_over, end);
            self.builder.end();
            self.builder.end();
        }
        for (index, target) in mem::take(&mut self.jumps).into_iter().enumerate() {
            let applies = self.holds(self.left_by, index + 1);
            let jump = target.map_or(Statement::Return, Statement::Exit);
            self.builder.when(applies, |builder| builder.diverge(jump));
        }
    }

    /// Returns the label that ends it.
    fn begin_loop(&mut self) -> Label {
        let end = self.builder.begin_block();
        self.builder.begin_loop();
        end
    }

    /// Returns whether the region has ended.
    fn meet_group(&mut self) -> Value {
        let (own, builder) = (self.builder.get(self.key), &mut *self.builder);
        let shared = Address { region: Region::Local, index: builder.index(FIRST_ITEMS_KEY) };
        let item = builder.position(Position::InGroup);
        let is_first = builder.compare_to(Comparison::Eq, item, 0);
        builder.when(is_first, |builder| builder.store(shared, own));
        builder.push(Statement::Barrier(None));
        let first = builder.define(Scalar::U32, Op::Load(shared));
        self.expect_agreement(own, first);
        self.builder.push(Statement::Barrier(None));
        self.builder.compare_to(Comparison::Eq, first, ENDED as i128)
    }

    /// Returns whether the sub-group was at no meeting of its own.
    fn meet_sub_group(&mut self, region: &[Statement]) -> Value {
        let (own, zero) = (self.builder.get(self.key), self.builder.constant(Scalar::U32, 0));
        let first = self.builder.define(Scalar::U32, Op::Shuffle { value: own, from: zero });
        self.expect_agreement(own, first);
        let (Exchange { value, from, result, condition, any }, builder) =
            (&self.exchange, &mut *self.builder);
        if contains(region, |it| matches!(it, Statement::Define(_, Op::Shuffle { .. }))) {
            let op = Op::Shuffle { value: builder.get(*value), from: builder.get(*from) };
            let shuffled = builder.define(Scalar::U32, op);
            builder.set(*result, shuffled);
        }
        if contains(region, |it| matches!(it, Statement::Define(_, Op::Any(_)))) {
            let op = Op::Any(builder.get(*condition));
            let holds = builder.define(Scalar::Bool, op);
            builder.set(*any, holds);
        }
        let parity = builder.binary_with(BinaryOp::And, first, 1);
        builder.compare_to(Comparison::Eq, parity, 0)
    }

    /// Faults if the keys differ, at the first work-item's meeting or else at this one's.
    fn expect_agreement(&mut self, own: Value, first: Value) {
        let builder = &mut *self.builder;
        let differs = builder.compare(Comparison::Ne, own, first);
        builder.when(differs, |builder| {
            let has_ended = builder.compare_to(Comparison::Eq, first, ENDED as i128);
            let blamed = builder.select(has_ended, own, first);
            for (&key, &site) in &self.faults {
                let applies = builder.compare_to(Comparison::Eq, blamed, key as i128);
                builder.when(applies, |builder| builder.push(Statement::Report(site)));
            }
            builder.diverge(Statement::Abandon);
        });
    }

    /// The list, in a form that a work-item can stop in and come back to.
    fn list(&mut self, body: &[Statement]) -> Vec<Statement> {
        self.builder.begin_block();
        let meets = |statement: &Statement| contains(std::slice::from_ref(statement), is_meeting);
        for piece in body.split_inclusive(meets) {
            match piece {
                [stretch @ .., last] if meets(last) => {
                    self.stretch(stretch);
                    self.with_meeting(last);
                }
                stretch => self.stretch(stretch),
            }
        }
        self.builder.take()
    }

    /// Statements without a meeting, which a work-item skips on its way back.
    fn stretch(&mut self, stretch: &[Statement]) {
        let (own_uses, zero) = (count_uses(stretch), self.builder.index(0));
        let (mut body, mut restored) = (stretch.to_vec(), Vec::new());
        for statement in stretch {
            if let Statement::Define(value, _) = *statement
                && self.uses.get(&value) > own_uses.get(&value)
            {
                let info = self.builder.kernel.values[value.0];
                let saved = self.builder.kernel.new_variable(info.scalar, info.name, 1);
                body.push(Statement::Write(saved, zero, value));
                restored.push(Statement::Define(value, Op::Read(saved, zero)));
            }
        }
        let body = rewrite(body, &mut |statement| match statement {
            Statement::Exit(label) if !self.own_labels.contains(&label) => self.leave(Some(label)),
            Statement::Return => self.leave(None),
            other => vec![other],
        });
        // The copy has other values, so that each is still defined once.
        let then = Copier::new(&mut self.builder.kernel, |_| false).copy(&body, &[]);
        if !then.is_empty() {
            let condition = self.holds(self.resume_at, 0);
            self.builder.push(Statement::If { condition, then, otherwise: Vec::new() });
        }
        self.builder.extend(restored);
    }

    /// What stands for a jump out of the region.
    fn leave(&mut self, target: Option<Label>) -> Vec<Statement> {
        if !self.jumps.contains(&target) {
            self.jumps.push(target);
        }
        let number = self.jumps.iter().take_while(|known| **known != target).count() + 1;
        let (zero, number) =
            (self.builder.index(0), self.builder.integer(Scalar::U32, number as i128));
        vec![Statement::Write(self.left_by, zero, number), Statement::Exit(self.stop)]
    }

    fn with_meeting(&mut self, statement: &Statement) {
        if is_meeting(statement) {
            return self.meeting(statement);
        }
        let before = self.meetings;
        let [then, otherwise] = statement.nested();
        let (then, middle) = (self.list(then), self.meetings);
        let inner = statement.with_nested(then, self.list(otherwise));
        // Its meetings have consecutive numbers, and those of a first arm come first.
        let (at, builder) = (self.builder.get(self.resume_at), &mut *self.builder);
        let runs = builder.compare_to(Comparison::Eq, at, 0);
        let offset = builder.binary_with(BinaryOp::Sub, at, before + 1);
        let mut is_among =
            |last: usize| builder.compare_to(Comparison::Lt, offset, (last - before) as i128);
        let (is_in_first, is_inside) = (is_among(middle), is_among(self.meetings));
        let inner = match inner {
            Statement::If { condition, then, otherwise } => {
                let condition = builder.select(runs, condition, is_in_first);
                Statement::If { condition, then, otherwise }
            }
            other => other,
        };
        let enters = builder.binary(BinaryOp::Or, runs, is_inside);
        builder.when(enters, |builder| builder.push(inner));
    }

    /// Stops a work-item that runs, and lets one that stopped here run again.
    fn meeting(&mut self, meeting: &Statement) {
        self.meetings += 1;
        let number = self.meetings;
        let key = match meeting {
            Statement::Barrier(Some(call)) => {
                *self.barrier_keys.entry(call.id).or_insert(2 * number)
            }
            Statement::Barrier(None) => 2 * number,
            _ => 2 * number + 1,
        };
        let kernel = &self.builder.kernel;
        let site = fault_at(kernel, meeting);
        let site = kernel.faults.iter().position(|known| Some(known) == site.as_ref());
        self.faults.extend(site.map(|site| (key, site)));

        let Exchange { value, from, result, condition, any } = self.exchange;
        let (brought, taken) = match *meeting {
            Statement::Define(name, Op::Any(own)) => (vec![(condition, own)], Some((name, any))),
            Statement::Define(name, Op::Shuffle { value: own, from: other }) => {
                (vec![(value, own), (from, other)], Some((name, result)))
            }
            _ => (Vec::new(), None),
        };
        let runs = self.holds(self.resume_at, 0);
        self.builder.begin_if(runs);
        brought.into_iter().for_each(|(variable, own)| self.builder.set(variable, own));
        self.set(self.resume_at, number);
        self.set(self.key, key);
        self.builder.exit(self.stop);
        self.builder.end();

        let stopped_here = self.holds(self.resume_at, number);
        self.builder.begin_if(stopped_here);
        self.set(self.resume_at, 0);
        let saved = taken.map(|(name, variable)| {
            let result = self.builder.get(variable);
            (name, self.builder.variable_from(result, None))
        });
        self.builder.end();
        if let Some((name, saved)) = saved {
            let zero = self.builder.index(0);
            self.builder.push(Statement::Define(name, Op::Read(saved, zero)));
        }
    }
}
