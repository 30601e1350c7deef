//! Finds what can be computed once for consecutive work-items that run in step.
//!
//! An integer has the *stride* `c` if each work-item's is `c` more than the one before's, with wrapping. Any value
//! that is the same for all has the stride zero. Only the first work-item's need be computed then.
//!
//! Unlike `analysis/uniformity.rs`, this counts every load from one address as the same for all. It is, once the
//! load runs only once, and that is one of the results that a race may have.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ptr;

use super::Run;
use super::patterns::is_check;
use super::runs::Cutter;
use crate::analysis::{Jump, read_before_written_in};
use crate::ir::{BinaryOp, Builder, Kernel, Op, Statement, UnaryOp, Value, Variable, walk};

/// `None` stands for a value that varies in any other way.
pub type Stride = Option<u64>;

pub enum Purpose<'a, 'b> {
    /// To split a kernel into segments, for the whole group.
    Segments,
    /// To split a segment, for each of the runs that the cutter makes.
    Runs(&'a mut Cutter<'b>),
    /// Only to learn which loops vary.
    Loops,
}

/// The result for one list. It identifies statements by their addresses.
#[derive(Default)]
pub struct Strides {
    /// What the list does not define or write has the stride zero.
    values: HashMap<Value, Stride>,
    variables: HashMap<Variable, Stride>,
    /// The values that equal the work-item's id.
    ids: HashSet<Value>,
    /// The integers that are never negative, each with a number that it never exceeds.
    limits: HashMap<Value, u64>,
    /// The values that have a stride only because runs are cut for them.
    pub cut_for: Vec<Value>,
    /// The branches, blocks and loops that run once, with loops over the work-items inside them.
    shared: HashSet<*const Statement>,
    /// The loops that some work-items may run more often than others.
    varying_loops: HashSet<*const Statement>,
}

impl Strides {
    /// The run's `id` has the stride one.
    pub fn of(
        builder: &mut Builder,
        body: &[Statement],
        Run { id, max_count, .. }: Run,
        purpose: Purpose<'_, '_>,
    ) -> Self {
        let mut strides = Self::default();
        strides.values.insert(id, Some(1));
        strides.ids.insert(id);
        strides.limits.insert(id, max_count as u64);
        // Such a variable may be read while it is still zero.
        strides
            .variables
            .extend(read_before_written_in(&builder.kernel, body).map(|it| (it, Some(0))));
        let (mut reads, mut position) = (HashMap::new(), 0);
        walk(body, &mut |statement| {
            if let Some(&Op::Read { variable, .. }) = statement.op() {
                reads.entry(variable).or_insert([position; 2])[1] = position;
            }
            if let Statement::Define { value, ref op } = *statement {
                let limit = strides.limit_of(&builder.kernel, op);
                let fits = |&limit: &u64| i128::from(limit) < builder.scalar_of(value).max();
                let is_integer = !builder.scalar_of(value).is_float();
                strides
                    .limits
                    .extend(limit.filter(|it| is_integer && fits(it)).map(|it| (value, it)));
            }
            position += 1;
        });
        let mut search =
            Search { builder, purpose, strides, reads, position: 0, has_changed: true };
        while search.has_changed {
            (search.position, search.has_changed) = (0, false);
            search.strides.cut_for.clear();
            search.strides.shared.clear();
            search.list(body, true);
            if !search.has_changed {
                search.make_private(body);
            }
        }
        search.strides
    }

    fn limit_of(&self, kernel: &Kernel, op: &Op) -> Option<u64> {
        let of = |value: Value| {
            let scalar = kernel.scalar_of(value);
            let constant = kernel
                .known_bits(value)
                .filter(|&it| !scalar.is_float() && i128::from(it) <= scalar.max());
            constant.or(self.limits.get(&value).copied())
        };
        match *op {
            Op::Convert(from) => of(from),
            Op::Binary { op: BinaryOp::Add, left, right } => of(left)?.checked_add(of(right)?),
            Op::Binary { op: BinaryOp::Mul, left, right } => of(left)?.checked_mul(of(right)?),
            Op::Binary { op: BinaryOp::Div, left, right } if kernel.scalar_of(left).is_signed() => {
                of(right).and(of(left))
            }
            Op::Binary {
                op: BinaryOp::Div | BinaryOp::Rem | BinaryOp::Shr | BinaryOp::And,
                left,
                ..
            } => of(left),
            _ => None,
        }
    }

    /// Whether the integer is too small to wrap from one work-item to the next.
    pub fn never_wraps(&self, value: Value) -> bool {
        self.limits.contains_key(&value)
    }

    pub fn of_value(&self, value: Value) -> Stride {
        *self.values.get(&value).unwrap_or(&Some(0))
    }

    pub fn of_variable(&self, variable: Variable) -> Stride {
        *self.variables.get(&variable).unwrap_or(&Some(0))
    }

    pub fn is_the_id(&self, value: Value) -> bool {
        self.ids.contains(&value)
    }

    pub fn is_shared(&self, construct: &Statement) -> bool {
        self.shared.contains(&ptr::from_ref(construct))
    }

    pub fn is_varying_loop(&self, statement: &Statement) -> bool {
        self.varying_loops.contains(&ptr::from_ref(statement))
    }
}

/// Who takes one of the jumps that leave some statements.
#[derive(Clone, Copy, Default)]
struct Takers {
    all: bool,
    some: bool,
}

/// What the construct around some statements needs to know of them.
#[derive(Default)]
struct Summary {
    jumps: BTreeMap<Jump, Takers>,
    has_barrier: bool,
    has_shared_construct: bool,
    /// The positions of the first and the last read of the variables with strides that the statements write.
    reads: Option<[usize; 2]>,
}

impl Summary {
    fn add(&mut self, other: Self) {
        for (jump, Takers { all, some }) in other.jumps {
            let takers = self.jumps.entry(jump).or_default();
            *takers = Takers { all: takers.all || all, some: takers.some || some };
        }
        self.has_barrier |= other.has_barrier;
        self.has_shared_construct |= other.has_shared_construct;
        let reads = self.reads.into_iter().chain(other.reads);
        self.reads = reads.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    }

    fn parts_work_items(&self) -> bool {
        self.jumps.values().any(|takers| takers.some)
    }
}

/// Walks over the statements until nothing changes. A variable starts with the stride of its first write, and can
/// only lose it.
struct Search<'a, 'b> {
    builder: &'a mut Builder,
    purpose: Purpose<'a, 'b>,
    strides: Strides,
    /// The positions of each variable's first and last read, among all statements in source order.
    reads: HashMap<Variable, [usize; 2]>,
    position: usize,
    has_changed: bool,
}

impl Search<'_, '_> {
    /// `is_in_step` tells whether all work-items start the list together.
    fn list(&mut self, body: &[Statement], mut is_in_step: bool) -> Summary {
        let mut all = Summary::default();
        for statement in body {
            let summary = self.statement(statement, is_in_step);
            is_in_step &= !summary.parts_work_items();
            all.add(summary);
        }
        all
    }

    fn statement(&mut self, statement: &Statement, is_in_step: bool) -> Summary {
        let (mut summary, first) = (Summary::default(), self.position);
        self.position += 1;
        let takers = Takers { all: is_in_step, some: !is_in_step };
        let is_uniform = match *statement {
            Statement::Define { value, ref op } => {
                let stride = self.stride_of(value, op, is_in_step);
                self.strides.values.insert(value, stride);
                return summary;
            }
            Statement::Write { variable, index, value } => {
                let is_scalar = self.builder.kernel.variables[variable.0].len == 1;
                let stride = self.strides.of_value(value).filter(|&it| {
                    is_in_step && self.strides.of_value(index) == Some(0) && (is_scalar || it == 0)
                });
                if self.write(variable, stride).is_some() {
                    summary.reads = self.reads.get(&variable).copied();
                }
                return summary;
            }
            Statement::Exit { label } => {
                return Summary { jumps: [(Jump::Exit(label), takers)].into(), ..summary };
            }
            Statement::Return => {
                return Summary { jumps: [(Jump::Return, takers)].into(), ..summary };
            }
            Statement::Barrier { .. } => return Summary { has_barrier: true, ..summary },
            Statement::If { condition, .. } => self.strides.of_value(condition) == Some(0),
            Statement::Loop { .. } => !self.strides.is_varying_loop(statement),
            Statement::Block { .. } => true,
            _ => return summary,
        };
        let is_in_step = is_in_step && is_uniform;
        statement.nested().into_iter().for_each(|body| summary.add(self.list(body, is_in_step)));
        match *statement {
            Statement::Block { label, .. } => _ = summary.jumps.remove(&Jump::Exit(label)),
            Statement::Loop { .. } if summary.parts_work_items() => {
                self.has_changed |= self.strides.varying_loops.insert(statement);
            }
            _ => {}
        }
        // A group shares only what it must, so that a segment keeps its loops, and its runs stay in the cache.
        let is_worth_it = match self.purpose {
            Purpose::Loops => true,
            Purpose::Runs(_) if !matches!(statement, Statement::Block { .. }) => true,
            Purpose::Runs(_) => summary.has_shared_construct || summary.reads.is_some(),
            Purpose::Segments => {
                let is_read_outside = |[from, to]: [usize; 2]| from < first || to >= self.position;
                summary.has_barrier
                    || is_check(statement)
                    || summary.reads.is_some_and(is_read_outside)
            }
        };
        if is_in_step && (is_worth_it || summary.jumps.values().any(|takers| takers.all)) {
            self.strides.shared.insert(statement);
            summary.has_shared_construct = true;
        }
        summary
    }

    /// Notes a write of a value with this stride, and returns the variable's.
    fn write(&mut self, variable: Variable, stride: Stride) -> Stride {
        let known = self.strides.variables.entry(variable).or_insert(stride);
        if known.is_some() && *known != stride {
            (*known, self.has_changed) = (None, true);
        }
        *known
    }

    /// Takes the stride from each variable that is written in a construct which each work-item runs by itself.
    fn make_private(&mut self, body: &[Statement]) {
        for statement in body {
            for nested in statement.nested() {
                if self.strides.is_shared(statement) {
                    self.make_private(nested);
                    continue;
                }
                walk(nested, &mut |it| _ = it.written_variable().map(|it| self.write(it, None)));
            }
        }
    }

    fn stride_of(&mut self, value: Value, op: &Op, is_in_step: bool) -> Stride {
        let (kernel, strides) = (&self.builder.kernel, &mut self.strides);
        let (scalar, operands) = (kernel.scalar_of(value), op.operands());
        let of_operands =
            operands.iter().map(|&it| strides.of_value(it)).collect::<Option<Vec<_>>>()?;
        let stride = match (op, &of_operands[..]) {
            _ if op.has_effect() => return None,
            (&Op::Read { variable, .. }, [0]) => {
                *strides.variables.entry(variable).or_insert(Some(0))
            }
            _ if of_operands.iter().all(|&it| it == 0) => Some(0),
            _ if scalar.is_float() => return None,
            (&Op::Convert(from), &[stride]) => {
                let is_the_id = strides.is_the_id(from);
                strides.ids.extend((is_the_id && scalar.bits() >= 16).then_some(value));
                let is_narrowed = scalar.bits() <= kernel.scalar_of(from).bits();
                (is_narrowed || stride == 1 && strides.never_wraps(from)).then_some(stride)
            }
            (Op::Unary { op: UnaryOp::Neg | UnaryOp::Not, .. }, [stride]) => {
                Some(stride.wrapping_neg())
            }
            (&Op::Binary { op, left, right }, &[a, b]) => match op {
                BinaryOp::Add => Some(a.wrapping_add(b)),
                BinaryOp::Sub => Some(a.wrapping_sub(b)),
                BinaryOp::Mul if a == 0 => kernel.known_bits(left).map(|it| it.wrapping_mul(b)),
                BinaryOp::Mul => kernel.known_bits(right).map(|it| it.wrapping_mul(a)),
                BinaryOp::Shl => kernel.known_bits(right).map(|it| a.wrapping_shl(it as u32)),
                _ => None,
            },
            (Op::Select { .. }, &[0, a, b]) if a == b => Some(a),
            _ => None,
        };
        stride.map(|it| it & scalar.mask()).or_else(|| {
            let (Purpose::Runs(cutter), true) = (&mut self.purpose, is_in_step) else {
                return None;
            };
            let stride = cutter.cut_for(self.builder, &self.strides, value, op)?;
            self.strides.cut_for.push(value);
            Some(stride)
        })
    }
}
