//! The budget for code that handles an array element by element.
//!
//! Such code lets a small array stay in registers. But where `from_fn`, `map`, copies and comparisons nest, its
//! size is the product of their lengths, and a driver's compile time grows faster still. So the elements are
//! elaborated in order only while the whole is expected to fit [`MAX_STATEMENTS`]. Otherwise their code is
//! thrown away, and a counted loop takes its place. The passes and the driver may still unroll that.
//!
//! A loop can do less than unrolled code: its index is no constant, and no reference to what an iteration makes
//! may outlive it. If the loop is refused for such a reason, the elements are unrolled after all.

use std::collections::HashMap;
use std::mem;

use super::{Elaborator, ForValue, Outcome, Stop};
use crate::ir::{Builder, Statement, length, walk};

/// The most statements, dead ones included, that unrolling one array may make.
const MAX_STATEMENTS: usize = 1536;

/// Where an array is handled: the user's file and line, the depth of calls, the depth of arrays, and the length.
type Site = (&'static str, u32, usize, usize, usize);

#[derive(Default)]
pub(super) struct Budget {
    /// The statements that loops have saved. They count towards the arrays around those loops, which are thus
    /// rolled too.
    saved: usize,
    /// How many arrays are being handled, one inside another.
    depth: usize,
    /// What was found at each site inside the outermost of those arrays. An outer element is elaborated twice,
    /// and if each inner array were tried again, the time would double with each level.
    verdicts: HashMap<Site, Verdict>,
}

#[derive(Clone, Copy)]
enum Verdict {
    /// Unrolled code would have about this many statements.
    TooLarge(usize),
    CannotRoll,
}

/// The two ways to handle an array's elements.
pub(super) trait Elements {
    type Output;

    /// Elaborates each element with [`Elaborator::unroll`].
    fn unrolled(&mut self, this: &mut Elaborator, meter: &mut Meter) -> Outcome<Self::Output>;

    /// Elaborates a loop, or returns `None` if a loop would lose what later code may need to know.
    fn rolled(&mut self, this: &mut Elaborator) -> Outcome<Option<Self::Output>>;
}

/// Measures unrolled code while it is made.
pub(super) struct Meter {
    limit: usize,
    /// The expected size of the whole, once that exceeds the limit.
    excess: Option<usize>,
}

impl Meter {
    pub const UNLIMITED: Self = Self { limit: usize::MAX, excess: None };

    pub fn is_exceeded(&self) -> bool {
        self.excess.is_some()
    }
}

impl Elaborator {
    /// Runs `body` for each constant index below `len`, and stops early if the `meter` is exceeded. `body`
    /// returns whether its element is a constant. Those never stop it, so that a constant table stays one.
    pub(super) fn unroll(
        &mut self,
        len: usize,
        meter: &mut Meter,
        body: ForValue<'_, bool>,
    ) -> Outcome<()> {
        let mut size = 0_usize;
        for position in 0..len {
            let (start, saved) = (self.builder.kernel.body.len(), self.budget.saved);
            let index = self.builder.index(position);
            let is_constant = body(self, index)?;
            let own = length(&self.builder.kernel.body[start..]);
            let own = own.saturating_add(self.budget.saved - saved);
            let expected = size.saturating_add(own.saturating_mul(len - position));
            if expected > meter.limit && !is_constant && position + 1 < len {
                meter.excess = Some(expected);
                break;
            }
            size = size.saturating_add(own);
        }
        Ok(())
    }

    /// Handles `len` elements unrolled if that fits the budget, and otherwise in a loop.
    pub(super) fn within_budget<E: Elements>(
        &mut self,
        len: usize,
        elements: &mut E,
    ) -> Outcome<E::Output> {
        let source = self.source();
        let site = (source.file, source.line, self.frames.len(), self.budget.depth, len);
        self.budget.depth += 1;
        let output = self.choose_form(site, elements);
        self.budget.depth -= 1;
        if self.budget.depth == 0 {
            self.budget = Budget::default();
        }
        output
    }

    fn choose_form<E: Elements>(&mut self, site: Site, elements: &mut E) -> Outcome<E::Output> {
        let saved = self.budget.saved;
        if !self.budget.verdicts.contains_key(&site) {
            let mut meter = Meter { limit: MAX_STATEMENTS, excess: None };
            self.builder.begin_block();
            let output = elements.unrolled(self, &mut meter);
            match (meter.excess, &output) {
                (_, Err(Stop::Refused(_))) => return output,
                (None, _) => {
                    self.builder.end();
                    return output;
                }
                (Some(size), _) => {
                    self.builder.take();
                    self.budget.verdicts.insert(site, Verdict::TooLarge(size));
                }
            }
        }
        if let Verdict::TooLarge(size) = self.budget.verdicts[&site] {
            if let Some(output) = self.attempt(|this| elements.rolled(this)) {
                self.budget.saved = saved.saturating_add(size);
                return Ok(output);
            }
            self.budget.verdicts.insert(site, Verdict::CannotRoll);
        }
        self.budget.saved = saved;
        elements.unrolled(self, &mut { Meter::UNLIMITED })
    }

    /// Keeps the code that `body` makes only if it gives a result. A refusal leaves a builder's constructs
    /// open, so `body` gets a builder of its own.
    pub(super) fn attempt<T>(
        &mut self,
        body: impl FnOnce(&mut Self) -> Outcome<Option<T>>,
    ) -> Option<T> {
        let (frames, loops, is_sampling) = (self.frames.len(), self.loops.len(), self.is_sampling);
        let (line, before) = (self.source().line, mem::take(&mut self.builder.kernel.body));
        let mut own = Builder::new(mem::take(&mut self.builder.kernel));
        (own.source, own.collectives) = (self.builder.source, self.builder.collectives);
        let outer = mem::replace(&mut self.builder, own);
        let output = body(self).ok().flatten();
        let own = mem::replace(&mut self.builder, outer);
        self.builder.kernel = own.kernel;
        let code = mem::replace(&mut self.builder.kernel.body, before);
        if output.is_none() {
            self.frames.truncate(frames);
            self.loops.truncate(loops);
            self.is_sampling = is_sampling;
            self.frames.last_mut().into_iter().for_each(|frame| frame.source.line = line);
            return None;
        }
        // The outer builder must learn which of its blocks the code exits.
        walk(&code, &mut |statement| {
            if let Statement::Exit { label } = *statement {
                self.builder.built(|builder| builder.exit(label));
            }
        });
        self.builder.extend(code);
        self.builder.collectives = own.collectives;
        output
    }
}
