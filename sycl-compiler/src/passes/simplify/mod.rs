//! Simplification: one walk that forwards variables, numbers values, folds what is known, and straightens
//! control flow. The elaborator's code needs it, since an inlined `Option` or iterator passes through
//! variables and branches that hide from every analysis what an index is.
//!
//! | File | Its part |
//! |---|---|
//! | `knowledge` | What is known at one point, and how that is undone at the end of a branch |
//! | `algebra` | Identities |
//! | `control` | Branches, blocks and loops |
//! | `threading` | Jumps that can go straight to where a later test would send them |
//! | `unrolling` | Which loops are unrolled |
//!
//! It neither moves nor removes a collective that can be reached, and it copies one only by unrolling.

mod algebra;
mod control;
mod knowledge;
mod threading;
mod unrolling;

use std::collections::HashMap;
use std::mem;

use knowledge::{Key, Knowledge};
use threading::Continuation;
use unrolling::{Budget, Loops};

use super::eliminate_dead_code;
use crate::analysis::{constant_variables, read_only_buffers};
use crate::ir::{Kernel, Label, Op, Region, Scalar, Statement, Value, Variable, length};

/// Each round can enable more in the next, but a kernel that needs more rounds than this is rare.
const MAX_ROUNDS: usize = 4;

/// The most levels of a nest of loops that are unrolled.
const MAX_UNROLLED_LEVELS: usize = 5;

pub fn simplify(kernel: &mut Kernel) {
    for _ in 0..MAX_ROUNDS {
        let before = length(&kernel.body);
        Simplifier::run(kernel, None);
        if length(&kernel.body) == before {
            break;
        }
    }
}

/// Unrolls the loops that gain by it, from the innermost outwards. The kernel must have been simplified.
pub fn unroll_loops(kernel: &mut Kernel) {
    let mut budget = Budget::new();
    for _ in 0..MAX_UNROLLED_LEVELS {
        let mut unrolls = |loops| {
            let before = budget.statements;
            budget.loops = loops;
            if unrolling::has_candidates(&kernel.body, loops) {
                Simplifier::run(kernel, Some(&mut budget));
            }
            budget.statements < before
        };
        if !unrolls(Loops::Innermost) && !unrolls(Loops::Outer) {
            break;
        }
        simplify(kernel);
    }
}

/// Copies statements, and simplifies them as it goes. Each method that takes `into` appends its copy there,
/// and returns whether control gets past that copy.
struct Simplifier<'a> {
    kernel: &'a mut Kernel,
    /// What unrolling may still add. Without a budget nothing is unrolled.
    budget: Option<&'a mut Budget>,
    known: Knowledge,
    /// By the number of each original value, what stands for it in the copy.
    copies: Vec<Value>,
    /// The operation that defines each value of the copy, by the value's number.
    definitions: Vec<Option<Op>>,
    /// What stands in the copy for each label, and how often the copy jumps to each of its own.
    labels: HashMap<Label, Label>,
    exits: HashMap<Label, usize>,
    /// Whether the statements at hand may be copied more than once, so that their values need new numbers.
    renames: bool,
    /// Whether a branch that was not a check has become one. Later values may have been proved narrow by its
    /// condition, and they no longer are, since `passes/checks.rs` moves operations ahead of checks.
    has_made_a_check: bool,
    /// What follows each construct around the statement at hand, from the outermost inwards.
    continuations: Vec<Continuation<'a>>,
    /// For each variable, the constant that all its writes give it, if there is one.
    constants: Vec<Option<u64>>,
    /// For each variable, whether its reads and writes must stay as they are.
    is_opaque: Vec<bool>,
    is_read_only: Vec<bool>,
}

impl<'a> Simplifier<'a> {
    fn run(kernel: &mut Kernel, budget: Option<&mut Budget>) {
        let (constants, is_read_only) = (constant_variables(kernel), read_only_buffers(kernel));
        // Later passes add accesses to a sum's variables, and look for the reads of a resume point.
        let mut is_opaque = Vec::from_iter(kernel.variables.iter().map(|it| it.is_resume_point));
        for part in kernel.sums.iter().flat_map(|sum| [sum.recent, sum.total]) {
            is_opaque[part.0] = true;
        }
        let (body, mut copy) = (mem::take(&mut kernel.body), Vec::new());
        let mut this = Simplifier {
            known: Knowledge::new(kernel.variables.len()),
            copies: (0..kernel.values.len()).map(Value).collect(),
            definitions: Vec::new(),
            labels: HashMap::new(),
            exits: HashMap::new(),
            renames: false,
            has_made_a_check: false,
            continuations: Vec::new(),
            kernel,
            budget,
            constants,
            is_opaque,
            is_read_only,
        };
        this.list(&body, &mut copy);
        this.kernel.may_rely_on_any_check |= this.has_made_a_check && this.kernel.has_facts;
        kernel.body = copy;
        eliminate_dead_code(kernel);
    }

    fn list(&mut self, body: &'a [Statement], into: &mut Vec<Statement>) -> bool {
        for (at, statement) in body.iter().enumerate() {
            let rest = &body[at + 1..];
            let goes_on = match *statement {
                Statement::If { condition, ref then, ref otherwise } => {
                    self.branch(condition, [then, otherwise], rest, into)
                }
                Statement::Block { label, ref body } => self.block(label, body, rest, into),
                Statement::Loop { ref body, unroll } => self.repeat(body, unroll, into),
                Statement::Items(ref items) => self.items(items, into),
                Statement::Exit { label } if self.thread(Some(label), into) => false,
                _ => self.plain(statement, into),
            };
            if !goes_on {
                return false;
            }
        }
        true
    }

    /// Copies a statement that has no nested lists.
    fn plain(&mut self, statement: &Statement, into: &mut Vec<Statement>) -> bool {
        let mut copy = statement.clone();
        copy.operands_mut().into_iter().for_each(|operand| *operand = self.copy_of(*operand));
        match copy {
            Statement::Define { value, op } => {
                self.copies[value.0] =
                    self.define(Some(value), self.kernel.scalar_of(value), op, into)
            }
            Statement::Write { variable, index, value } => self.write(variable, index, value, into),
            Statement::VectorAccess { vector, is_store: false, .. } => {
                self.known.overwrite(vector);
                into.push(copy);
            }
            Statement::Exit { label } => {
                let label = self.labels[&label];
                *self.exits.entry(label).or_default() += 1;
                into.push(Statement::Exit { label });
            }
            _ => into.push(copy),
        }
        !statement.is_terminator()
    }

    /// What the original `value` is at this point of the copy.
    fn copy_of(&mut self, value: Value) -> Value {
        self.refined(self.copies[value.0])
    }

    /// A value of the copy, or a simpler one that the enclosing branches make it equal to.
    fn refined(&mut self, mut value: Value) -> Value {
        while let Some(&Op::Select { condition, if_true, if_false }) = self.definition(value)
            && let Some(truth) = self.truth_of(condition)
        {
            value = if truth { if_true } else { if_false };
        }
        self.truth_of(value).map_or(value, |truth| self.boolean(truth))
    }

    fn boolean(&mut self, truth: bool) -> Value {
        self.kernel.constant(Scalar::Bool, truth.into())
    }

    fn definition(&self, value: Value) -> Option<&Op> {
        self.definitions.get(value.0)?.as_ref()
    }

    /// The result of `op`, whose operands belong to the copy. A statement is added only if no value has that
    /// result yet. `original` is the value that the statement defined, if it is not a new one.
    fn define(
        &mut self,
        original: Option<Value>,
        scalar: Scalar,
        op: Op,
        into: &mut Vec<Statement>,
    ) -> Value {
        let key = self.key_of(scalar, &op);
        let known = self.kernel.fold(scalar, &op).or_else(|| self.known.get(key?));
        if let Some(value) = known.or_else(|| self.by_identity(scalar, &op, into)) {
            return self.refined(value);
        }
        let value = match original {
            Some(value) if self.renames => self.kernel.value_like(value),
            Some(value) => value,
            None => self.kernel.new_value(scalar),
        };
        if self.has_made_a_check {
            self.widen(value);
        }
        key.into_iter().for_each(|key| self.known.set(key, value));
        self.definitions.resize(self.kernel.values.len(), None);
        self.definitions[value.0] = Some(op.clone());
        into.push(Statement::Define { value, op });
        self.refined(value)
    }

    /// What identifies the result of `op`, if running it again would give the same.
    fn key_of(&self, scalar: Scalar, op: &Op) -> Option<Key> {
        match *op {
            Op::Read { variable, index } => self.element(variable, index),
            Op::Load(address) => match address.region {
                Region::Global(buffer) if self.is_read_only[buffer] => {
                    Some(Key::Load(buffer, scalar, address.index))
                }
                _ => None,
            },
            _ => Key::of(scalar, op),
        }
    }

    /// The key under which an element's value is known. Only elements with a constant index have one.
    fn element(&self, variable: Variable, index: Value) -> Option<Key> {
        let index = self.kernel.known_bits(index).filter(|_| !self.is_opaque[variable.0])?;
        Some(self.known.element(variable, index))
    }

    fn write(&mut self, variable: Variable, index: Value, value: Value, into: &mut Vec<Statement>) {
        match self.element(variable, index) {
            Some(key) if self.known.get(key) == Some(value) => return,
            Some(key) => self.known.write(variable, key, value),
            None => self.known.overwrite(variable),
        }
        into.push(Statement::Write { variable, index, value });
    }
}
