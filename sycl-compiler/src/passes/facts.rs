//! Asks the range analysis what the optimiser would like to know, and writes the answers into the kernel.
//!
//! Some answers hold for every launch, and the general form of a kernel has those. The others depend on the
//! arguments. A launch computes them, and then takes a form of the kernel that assumes no more than it proved.

use std::collections::{BTreeMap, BTreeSet};

use super::coarsening::Coarsening;
use super::grid::MAX_ROWS;
use crate::analysis::{Input, Path, Program, Range, Ranges, Slot};
use crate::ir::{Address, BinaryOp, Comparison, Kernel, Op, Region, Scalar, Statement};
use crate::ir::{Value, Variable, WIDEST_ACCESS, walk_mut};

/// The least and the greatest number that `narrowing.rs` computes with.
const MIN_NARROW: i128 = i32::MIN as i128;
const MAX_NARROW: i128 = i32::MAX as i128;

#[derive(Clone, Copy)]
enum Question {
    /// Whether the condition of the branch with this number in source order always has this truth.
    Branch {
        number: usize,
        truth: bool,
    },
    /// Whether a test for the carry of an addition is always false. Iterators make such tests.
    NoCarry(Value),
    /// Whether an operation, a variable or the ids of the range fit 32 bits.
    Narrow {
        value: Value,
        least: i128,
    },
    NarrowVariable(Variable),
    NarrowIds,
    /// How many of a value's lowest bits are zero, up to the `most` that can help.
    Aligned {
        value: Value,
        most: u32,
    },
    /// Likewise for the address of a buffer.
    AlignedBuffer(usize),
    /// Whether an exact grid would have few enough rows, and short enough ones, for the driver.
    FewRows,
    ShortRows,
}

impl Question {
    /// The answer, which is zero if nothing is proved. A greater one implies each lesser one.
    fn answer(self, range: Range) -> u8 {
        match self {
            Self::Branch { truth, .. } => range.is_within(truth.into(), truth.into()).into(),
            Self::FewRows => range.is_within(0, MAX_ROWS).into(),
            Self::ShortRows => range.is_within(0, MAX_NARROW).into(),
            Self::NoCarry(_) => range.is_within(0, 0).into(),
            Self::Aligned { most, .. } => range.trailing_zeros().min(most) as u8,
            Self::AlignedBuffer(_) => range.trailing_zeros().min(WIDEST_ACCESS.ilog2()) as u8,
            Self::Narrow { least, .. } => range.is_within(least, MAX_NARROW).into(),
            Self::NarrowVariable(_) | Self::NarrowIds => {
                range.is_within(MIN_NARROW, MAX_NARROW).into()
            }
        }
    }

    fn is_about_width(self) -> bool {
        matches!(self, Self::Narrow { .. } | Self::NarrowVariable(_) | Self::NarrowIds)
    }
}

/// What is proved of one launch: an answer to each of its kernel's [`Questions`].
#[derive(Clone, Debug, PartialEq)]
pub struct Facts(Vec<u8>);

impl Facts {
    /// Whether code that assumes the `others` is right for a launch of which these are proved.
    pub fn imply(&self, others: &Self) -> bool {
        self.0.iter().zip(&others.0).all(|(proved, assumed)| proved >= assumed)
    }
}

/// The questions about one kernel, and the program that answers them.
#[derive(Default)]
pub struct Questions {
    questions: Vec<(Question, Slot)>,
    /// Runs of questions that count only if each has its best answer. Otherwise a window would need a form for
    /// each alignment of each of its parts.
    all_or_nothing: Vec<std::ops::Range<usize>>,
    program: Program,
}

/// What [`Questions`] may be about.
#[derive(Clone, Copy)]
pub struct Interests {
    /// Whether the answers may depend on a launch's arguments.
    pub knows_arguments: bool,
    /// Whether to ask about widths and alignments too. A CPU's driver needs neither, and vectorises better
    /// across work-items without them.
    pub is_for_a_gpu: bool,
    /// Whether the backend can launch an exact grid.
    pub has_exact_grids: bool,
}

impl Questions {
    pub fn of(kernel: &Kernel, interests: Interests) -> Self {
        let mut asker = Asker {
            kernel,
            ranges: Ranges::of(kernel, interests.knows_arguments),
            questions: Vec::new(),
            of_windows: BTreeMap::new(),
        };
        let statements = std::mem::take(&mut asker.ranges.statements);
        asker.about_branches(&statements);
        if interests.is_for_a_gpu {
            asker.about_alignments(&statements);
            asker.about_widths(&statements);
        }
        if interests.has_exact_grids && interests.knows_arguments && kernel.group_ids.is_some() {
            asker.questions.extend(
                [Question::FewRows, Question::ShortRows].into_iter().zip(asker.ranges.grid()),
            );
        }
        let (program, mut questions) = (asker.ranges.finish(), asker.questions);
        // An empty range gives each question its best answer.
        questions.retain(|&(question, slot)| {
            question.answer(program.constant(slot).unwrap_or(Range::EMPTY)) > 0
        });
        let mut all_or_nothing = Vec::new();
        for of_a_window in asker.of_windows.into_values() {
            all_or_nothing.push(questions.len()..questions.len() + of_a_window.len());
            questions.extend(of_a_window);
        }
        Self { questions, all_or_nothing, program }
    }

    /// Whether any answer can differ between launches.
    pub fn depend_on_arguments(&self) -> bool {
        self.questions.iter().any(|question| self.program.constant(question.1).is_none())
    }

    /// The words of a launch that the answers depend on.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.program.inputs()
    }

    /// The answers for a launch whose words are `arguments`.
    pub fn answers(&self, arguments: &[u64]) -> Facts {
        let range = self.program.run(arguments);
        let mut answers = Vec::from_iter(
            self.questions.iter().map(|&(question, slot)| question.answer(range(slot))),
        );
        for run in &self.all_or_nothing {
            if run.clone().any(|at| answers[at] < self.questions[at].0.answer(Range::EMPTY)) {
                answers[run.clone()].fill(0);
            }
        }
        Facts(answers)
    }

    /// Whether code for the facts `assumed` is as good as for those `proved`, which imply them. Widths are left
    /// out, since which of them fit changes with every size, and any one matters little.
    pub fn is_as_good(&self, assumed: &Facts, proved: &Facts) -> bool {
        let answers = self.questions.iter().zip(assumed.0.iter().zip(&proved.0));
        let (widths, others): (Vec<_>, Vec<_>) = answers.partition(|it| it.0.0.is_about_width());
        let lost = widths.iter().filter(|it| it.1.0 < it.1.1).count();
        others.iter().all(|it| it.1.0 == it.1.1) && lost * 4 <= widths.len()
    }

    /// Changes the kernel that the questions are about, so that it relies on the `facts`.
    pub fn assume(&self, kernel: &mut Kernel, facts: &Facts) {
        let (mut branches, mut carries, mut grid_answers) = (BTreeMap::new(), BTreeSet::new(), 0);
        for (&(question, _), &answer) in self.questions.iter().zip(&facts.0).filter(|it| *it.1 > 0)
        {
            match question {
                Question::Branch { number, truth } => _ = branches.insert(number, truth),
                Question::NoCarry(value) => _ = carries.insert(value),
                Question::Narrow { value, .. } => kernel.values[value.0].is_narrow = true,
                Question::NarrowVariable(variable) => kernel.variables[variable.0].is_narrow = true,
                Question::FewRows | Question::ShortRows => grid_answers += 1,
                Question::NarrowIds => kernel.has_narrow_ids = true,
                Question::Aligned { value, .. } => {
                    let zeros = &mut kernel.values[value.0].trailing_zeros;
                    *zeros = answer.max(*zeros);
                }
                Question::AlignedBuffer(buffer) => {
                    let align = &mut kernel.buffers[buffer].align;
                    *align = (*align).max(1 << answer);
                }
            }
        }
        kernel.has_facts = true;
        kernel.has_exact_grid |= grid_answers == 2;
        let (truths, mut number) = ([0, 1].map(|bits| kernel.constant(Scalar::Bool, bits)), 0);
        walk_mut(&mut kernel.body, &mut |statement| {
            match statement {
                Statement::If { condition, .. } if let Some(&truth) = branches.get(&number) => {
                    *condition = truths[usize::from(truth)]
                }
                Statement::Define { value, op } if carries.contains(value) => {
                    *op = Op::Binary { op: BinaryOp::And, left: truths[0], right: truths[0] }
                }
                _ => {}
            }
            number += 1;
        });
    }
}

/// Assumes what holds for every launch.
pub fn assume_general_facts(kernel: &mut Kernel, is_for_a_gpu: bool) {
    let interests = Interests { knows_arguments: false, is_for_a_gpu, has_exact_grids: false };
    let questions = Questions::of(kernel, interests);
    questions.assume(kernel, &questions.answers(&[]));
}

struct Asker<'a> {
    kernel: &'a Kernel,
    ranges: Ranges<'a>,
    questions: Vec<(Question, Slot)>,
    /// For each buffer, the questions that decide whether its windows, or its rows in a view, get vectors.
    of_windows: BTreeMap<usize, Vec<(Question, Slot)>>,
}

type Statements<'a> = [(&'a Statement, Path)];

fn is_wide(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::U64 | Scalar::I64)
}

impl Asker<'_> {
    /// Asks whether each check passes. Any other branch is decided only if that holds for all launches, since
    /// each answer that varies can cost another compile.
    fn about_branches(&mut self, statements: &Statements<'_>) {
        for (number, &(statement, path)) in statements.iter().enumerate() {
            match *statement {
                Statement::If { condition, ref then, .. } => {
                    let slot = self.ranges.value(condition, path);
                    let truth = match self.ranges.constant(slot) {
                        Some(range) => range.low == 1 && !range.is_empty(),
                        None if matches!(then.last(), Some(Statement::Abandon)) => false,
                        None => continue,
                    };
                    self.questions.push((Question::Branch { number, truth }, slot));
                }
                Statement::Define {
                    value,
                    op: Op::Compare { comparison: Comparison::Lt, left, right },
                } if let Some(&Op::Binary { op: BinaryOp::Add, left: first, .. }) =
                    self.ranges.expressions.definition(left)
                    && first == right
                    && is_wide(self.kernel.scalar_of(left)) =>
                {
                    self.questions.push((Question::NoCarry(value), self.ranges.value(value, path)));
                }
                _ => {}
            }
        }
    }

    /// Asks how the parts of an address are aligned, if the kernel also uses one of its neighbours.
    fn about_alignments(&mut self, statements: &Statements<'_>) {
        let (mut neighbours, mut batch) = (BTreeMap::<_, BTreeSet<i64>>::new(), None);
        for &(statement, _) in statements {
            if let Some((Address { region, index }, value)) = statement.access() {
                let (linear, bytes) =
                    (self.ranges.expressions.linear(index), self.kernel.scalar_of(value).bytes());
                let buffer = if let Region::Global(buffer) = region { Some(buffer) } else { None };
                neighbours
                    .entry((buffer, bytes, linear.terms.clone()))
                    .or_default()
                    .insert(linear.constant);
            } else if let Statement::Items(items) = statement {
                batch = Coarsening::at_best(self.kernel, items).map(|it| (items, it));
            }
        }
        neighbours
            .retain(|_, offsets| offsets.iter().any(|it| offsets.contains(&it.wrapping_add(1))));
        let (mut buffers, mut wanted) = (BTreeSet::new(), BTreeMap::new());
        let mut want = |terms: &[(Value, i64)], len: usize| {
            for &(value, factor) in terms {
                let known: &mut u32 = wanted.entry(value).or_default();
                *known = len.ilog2().saturating_sub(factor.trailing_zeros()).max(*known);
            }
        };
        for (buffer, bytes, terms) in neighbours.into_keys() {
            buffers.extend(buffer);
            want(&terms, WIDEST_ACCESS / bytes);
        }
        if let Some((items, batch)) = batch {
            if statements.iter().any(|it| items.coordinate_in(it.0).is_some()) {
                want(&[(items.columns, 1)], batch.factor);
            }
            for row in batch.view_rows() {
                let questions = self.of_windows.entry(row.buffer).or_default();
                for &(value, most) in &row.alignments {
                    questions.push((
                        Question::Aligned { value, most },
                        self.ranges.value(value, Path::ANY),
                    ));
                }
                questions
                    .push((Question::AlignedBuffer(row.buffer), self.ranges.address(row.buffer)));
            }
            for window in batch.windows() {
                let len = batch.factor.min(WIDEST_ACCESS / window.scalar.bytes());
                let info = self.kernel.buffers[window.buffer];
                let questions = self.of_windows.entry(window.buffer).or_default();
                for (value, factor) in
                    window.terms.iter().copied().chain(info.len.map(|it| (it, 1)))
                {
                    let most = len.ilog2().saturating_sub(factor.trailing_zeros());
                    questions.push((
                        Question::Aligned { value, most },
                        self.ranges.value(value, Path::ANY),
                    ));
                }
                // A stream that is not aligned leaves no batch to use the window.
                for buffer in batch.streams().chain([window.buffer]) {
                    if self.kernel.buffers[buffer].align < WIDEST_ACCESS {
                        questions
                            .push((Question::AlignedBuffer(buffer), self.ranges.address(buffer)));
                    }
                }
            }
        }
        for (value, most) in wanted.into_iter().filter(|it| it.1 > 0) {
            self.questions
                .push((Question::Aligned { value, most }, self.ranges.value(value, Path::ANY)));
        }
        for buffer in
            buffers.into_iter().filter(|&it| self.kernel.buffers[it].align < WIDEST_ACCESS)
        {
            self.questions.push((Question::AlignedBuffer(buffer), self.ranges.address(buffer)));
        }
    }

    fn about_widths(&mut self, statements: &Statements<'_>) {
        let mut variables = BTreeSet::new();
        for &(statement, path) in statements {
            let (value, numbers) = match *statement {
                Statement::Write { variable, .. } => {
                    let info = &self.kernel.variables[variable.0];
                    variables.extend((is_wide(info.scalar) && info.len == 1).then_some(variable));
                    continue;
                }
                Statement::Items(ref items)
                    if statements.iter().any(|it| items.coordinate_in(it.0).is_some()) =>
                {
                    self.questions
                        .push((Question::NarrowIds, self.ranges.value(items.count, path)));
                    continue;
                }
                Statement::Define { value, op: Op::Binary { op, left, right } } => match op {
                    BinaryOp::Shl | BinaryOp::Shr
                        if self.kernel.known_bits(right).is_none_or(|it| it > 31) =>
                    {
                        continue;
                    }
                    _ => (value, vec![left, right, value]),
                },
                Statement::Define { value, op: Op::Compare { left, right, .. } } => {
                    (value, vec![left, right])
                }
                Statement::Define { value, op: Op::Select { .. } } => (value, vec![value]),
                _ => continue,
            };
            if is_wide(self.kernel.scalar_of(numbers[0])) {
                // The other operations are narrowed to unsigned ones, or are undefined in C for negative numbers.
                let takes_a_sign = !matches!(statement.op(), Some(Op::Binary { op, .. }) if !matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul));
                let least = if takes_a_sign { MIN_NARROW } else { 0 };
                let slots =
                    Vec::from_iter(numbers.into_iter().map(|it| self.ranges.value(it, path)));
                let never_fits = |&slot| {
                    self.ranges.constant(slot).is_some_and(|it| !it.is_within(least, MAX_NARROW))
                };
                if !slots.iter().any(never_fits) {
                    self.questions
                        .push((Question::Narrow { value, least }, self.ranges.union(slots)));
                }
            }
        }
        for variable in variables {
            self.questions
                .push((Question::NarrowVariable(variable), self.ranges.variable(variable)));
        }
    }
}
