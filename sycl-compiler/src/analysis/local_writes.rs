//! Finds the bytes of a kernel's `Local`s that it may read before it has written them.
//!
//! Where the group's shape and the `Local`s' lengths are constants, so are most of the indices of a given
//! work-item. So each work-item is run in turn, on constants alone. It takes both arms of a branch that it cannot
//! decide, and runs once through a loop that it cannot count. It notes what it has surely stored by each barrier.
//! A load needs no zero if the work-item has stored those bytes itself, or if some work-item had by the last
//! barrier before the load.
//!
//! A work-item that faults may skip a store. That does no harm, since its group ends at the next barrier.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::rc::Rc;

use crate::ir::{Kernel, Label, Op, Position, Region, Scalar, Statement, Value, contains, walk};

/// The most statements that are run for a whole group. Past this, everything is zeroed.
const MAX_STEPS: usize = 2 << 20;

/// Copying this many of a work-item's stores counts as one statement.
const STORES_PER_STEP: usize = 4;

/// A range of bytes in each `Local` that needs any zeros. It is `None` if nothing is known.
pub fn unwritten_local_bytes(kernel: &Kernel) -> Option<Vec<Range<usize>>> {
    if contains(&kernel.body, |it| it.lends(Region::Local)) {
        return None;
    }
    let (size, number) = (kernel.group_size?, |it| kernel.known_bits(it).map(|bits| bits as usize));
    let locals = kernel
        .locals
        .iter()
        .map(|it| Some(number(it.start)?..number(it.start)? + number(it.len)? * it.element_bytes));
    let locals: Vec<_> = locals.collect::<Option<_>>()?;
    let body = relevant(kernel);
    let mut group = Group {
        kernel,
        locals: &locals,
        steps: 0,
        published: HashMap::new(),
        loads: HashMap::new(),
        bits: vec![None; kernel.values.len()],
        exits: Vec::new(),
        item: 0,
        follows_loads: false,
    };
    // A tile is mostly written whole. Then it does not matter where it is read, and that saves most of the work.
    let mut unwritten = None;
    for follows_loads in [false, true] {
        (group.follows_loads, group.loads) = (follows_loads, HashMap::new());
        for item in 0..size as u64 {
            group.item = item;
            group.list(&body, State::default());
        }
        if group.steps > MAX_STEPS || unwritten.insert(group.unwritten()).is_empty() {
            break;
        }
    }
    unwritten
}

/// The address and the bytes of an access to local memory. An atomic counts as a load.
fn local_access(kernel: &Kernel, statement: &Statement) -> Option<(Value, usize)> {
    let (address, value) = match *statement {
        Statement::Define { value, op: Op::Atomic { address, .. } } => (address, value),
        _ => statement.access()?,
    };
    // Group algorithms use memory of their own, before the `Local`s.
    let is_users =
        !kernel.values[value.0].is_race_free || matches!(statement, Statement::Store { .. });
    (address.region == Region::Local && is_users)
        .then(|| (address.index, kernel.scalar_of(value).bytes()))
}

/// The kernel's body without the checks, and without all else that does not decide what local memory is used.
fn relevant(kernel: &Kernel) -> Vec<Statement> {
    fn keep(
        kernel: &Kernel,
        body: &[Statement],
        needed: &mut HashSet<Result<Value, usize>>,
    ) -> Vec<Statement> {
        let mut kept = Vec::new();
        for statement in body.iter().rev() {
            let [first, second] = statement.nested().map(|it| keep(kernel, it, needed));
            let (access, variable) =
                (local_access(kernel, statement), statement.variable().map(|it| Err(it.0)));
            let is_kept = match statement {
                _ if access.is_some() => true,
                Statement::Define { value, .. } => needed.contains(&Ok(*value)),
                Statement::Write { variable: it, .. } => {
                    kernel.variables[it.0].len == 1 && needed.contains(&Err(it.0))
                }
                Statement::If { then, otherwise, .. }
                    if otherwise.is_empty()
                        && matches!(then[..], [Statement::Report { .. }, Statement::Abandon]) =>
                {
                    false
                }
                Statement::If { .. } => !first.is_empty() || !second.is_empty(),
                Statement::Store { .. } | Statement::Report { .. } | Statement::Fence => false,
                _ => true,
            };
            if is_kept {
                needed.extend(
                    access
                        .map_or(statement.operands(), |it| vec![it.0])
                        .into_iter()
                        .map(Ok)
                        .chain(variable),
                );
                kept.push(statement.with_nested(first, second));
            }
        }
        kept.reverse();
        kept
    }
    // A loop's variable is read before it is written, so one walk backwards does not find all that is needed.
    let mut needed = HashSet::new();
    loop {
        let before = needed.len();
        let body = keep(kernel, &kernel.body, &mut needed);
        if needed.len() == before {
            return body;
        }
    }
}

/// The first byte and the size of an access.
type Bytes = (usize, usize);

/// A barrier, by its statement's address. It is `None` before the first.
type Barrier = Option<*const Statement>;

/// What is known of one work-item at one point.
#[derive(Clone, Default)]
struct State {
    variables: HashMap<usize, u64>,
    /// What it has surely stored.
    stored: Rc<BTreeSet<Bytes>>,
    /// The barriers that it has surely passed, with the latest last.
    barriers: Vec<*const Statement>,
}

/// What is known where two paths join. `None` stands for a path that does not get there.
fn joined(a: Option<State>, b: Option<State>) -> Option<State> {
    let (Some(mut a), Some(b)) = (a.clone(), b.as_ref()) else { return a.or(b) };
    a.variables.retain(|variable, bits| b.variables.get(variable) == Some(bits));
    if !Rc::ptr_eq(&a.stored, &b.stored) {
        a.stored = Rc::new(&*a.stored & &*b.stored);
    }
    a.barriers.retain(|it| b.barriers.contains(it));
    Some(a)
}

struct Group<'a> {
    kernel: &'a Kernel,
    locals: &'a [Range<usize>],
    /// Whether a loop is counted even if it stores nothing.
    follows_loads: bool,
    steps: usize,
    /// For each barrier, what some work-item has stored whenever the group is there.
    published: HashMap<Barrier, HashSet<Bytes>>,
    /// For each barrier, the loads after it that rely on it. `None` is a load of an unknown address.
    loads: HashMap<Barrier, HashSet<Option<Bytes>>>,
    /// The work-item that is running, the bits of its values, and its states at jumps to blocks that are open.
    item: u64,
    bits: Vec<Option<u64>>,
    exits: Vec<(Label, State)>,
}

impl Group<'_> {
    fn unwritten(&self) -> Vec<Range<usize>> {
        let end = self.locals.last().map_or(0, |it| it.end);
        let mut needs_zero = vec![false; end];
        for (barrier, loads) in &self.loads {
            let mut is_written = vec![false; end];
            for &(start, size) in self.published.get(barrier).into_iter().flatten() {
                is_written.iter_mut().skip(start).take(size).for_each(|it| *it = true);
            }
            for load in loads {
                let (start, size) = load.unwrap_or((0, end));
                (start..end.min(start + size)).for_each(|at| needs_zero[at] |= !is_written[at]);
            }
        }
        let part = |local: &Range<usize>| {
            let mut bytes = local.clone().filter(|&at| needs_zero[at]);
            let first = bytes.next()?;
            Some(first..bytes.next_back().unwrap_or(first) + 1)
        };
        self.locals.iter().filter_map(part).collect()
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.kernel.known_bits(value).or(self.bits[value.0])
    }

    /// Runs a list, and returns the state at its end, if control can get there.
    fn list(&mut self, body: &[Statement], state: State) -> Option<State> {
        body.iter().try_fold(state, |state, statement| self.statement(statement, state))
    }

    fn statement(&mut self, statement: &Statement, mut state: State) -> Option<State> {
        self.steps += 1;
        if self.steps > MAX_STEPS {
            return None;
        }
        if let Some((index, size)) = local_access(self.kernel, statement) {
            self.access(statement, self.bits(index), size, &mut state);
        }
        match *statement {
            Statement::Define { value, ref op } => {
                self.bits[value.0] = self.result(self.kernel.scalar_of(value), op, &state)
            }
            Statement::Write { variable, value, .. } => match self.bits(value) {
                Some(bits) => _ = state.variables.insert(variable.0, bits),
                None => _ = state.variables.remove(&variable.0),
            },
            Statement::Barrier { .. } => {
                self.steps += state.stored.len() / STORES_PER_STEP;
                self.published.entry(Some(statement)).or_default().extend(&*state.stored);
                state.barriers.push(statement);
            }
            Statement::If { condition, ref then, ref otherwise } => {
                return match self.bits(condition) {
                    Some(bits) => self.list(if bits == 0 { otherwise } else { then }, state),
                    None => joined(self.list(then, state.clone()), self.list(otherwise, state)),
                };
            }
            Statement::Block { label, ref body } => {
                let end = self.list(body, state);
                return self
                    .exits
                    .extract_if(.., |it| it.0 == label)
                    .map(|it| Some(it.1))
                    .fold(end, joined);
            }
            Statement::Loop { ref body, .. } => return self.repeat(body, state),
            Statement::Exit { label } => {
                self.exits.push((label, state));
                return None;
            }
            Statement::Return | Statement::Abandon => return None,
            _ => {}
        }
        Some(state)
    }

    fn access(
        &mut self,
        statement: &Statement,
        index: Option<u64>,
        size: usize,
        state: &mut State,
    ) {
        // An access outside the memory is behind a check that fails.
        let bytes = index.map(|index| {
            (u32::try_from(index).map_or(u32::MAX as usize, |it| it as usize * size), size)
        });
        if let Statement::Store { .. } = statement {
            // Another path shares the set, so it is copied now, and compared where the paths join.
            if Rc::strong_count(&state.stored) > 1 {
                self.steps += state.stored.len() / STORES_PER_STEP;
            }
            Rc::make_mut(&mut state.stored).extend(bytes);
        } else if bytes.is_none_or(|it| !state.stored.contains(&it)) {
            self.loads.entry(state.barriers.last().copied()).or_default().insert(bytes);
        }
    }

    fn result(&self, scalar: Scalar, op: &Op, state: &State) -> Option<u64> {
        let size = self.kernel.warp_size().map(|it| it as u64);
        match *op {
            Op::Position(Position::InGroup) => Some(self.item),
            Op::Position(Position::SubGroup) => Some(self.item / size?),
            Op::Position(Position::InSubGroup) => Some(self.item % size?),
            Op::Read { variable, .. } if self.kernel.variables[variable.0].len == 1 => {
                state.variables.get(&variable.0).copied()
            }
            _ => self.kernel.evaluate(scalar, op, |it| self.bits(it)),
        }
    }

    /// Runs iterations while it is known that there is another, and then one that stands for all the rest. A loop
    /// with a barrier gets only that one, so that each barrier is passed once.
    fn repeat(&mut self, body: &[Statement], mut state: State) -> Option<State> {
        let has_barrier = contains(body, |it| matches!(it, Statement::Barrier { .. }));
        let stores = contains(body, |it| matches!(it, Statement::Store { .. }));
        let loads =
            self.follows_loads && contains(body, |it| local_access(self.kernel, it).is_some());
        let can_end = contains(body, |it| matches!(it, Statement::Exit { .. }));
        if !has_barrier && can_end && (stores || loads) {
            let exits = self.exits.len();
            while self.exits.len() == exits {
                state = self.list(body, state)?;
            }
        }
        walk(body, &mut |it| _ = it.written_variable().map(|it| state.variables.remove(&it.0)));
        self.list(body, state);
        None
    }
}
