//! Chooses the branches, blocks and loops that are printed with labels and `goto` in place of braces, because
//! C compilers limit the depth of braces.
//!
//! A construct is *flat* if more than [`MAX_ORDINARY_DEPTH`] levels are inside it. So an ordinary kernel has
//! none, and in a deep one the inner loops and the arms of a long chain keep their structure. Whatever
//! surrounds a flat construct is flat too, so all of them lie in the function's outermost scope.

use std::collections::{BTreeMap, HashMap};
use std::ptr;

use crate::ir::{MAX_ORDINARY_DEPTH, Op, Statement, Value};

#[derive(Default)]
pub(super) struct Flat {
    /// A number for each flat construct, by its address.
    numbers: HashMap<*const Statement, usize>,
    /// The values that are defined directly in a flat construct, with their operations. They are declared at
    /// the start of the function, since C++ lets no jump pass an initialiser.
    pub hoisted: BTreeMap<Value, Op>,
}

impl Flat {
    pub fn of(body: &[Statement]) -> Self {
        let mut flat = Self::default();
        body.iter().for_each(|statement| _ = flat.visit(statement));
        flat
    }

    /// The construct's number, if it is flat.
    pub fn number_of(&self, statement: &Statement) -> Option<usize> {
        self.numbers.get(&ptr::from_ref(statement)).copied()
    }

    /// Returns how many levels are inside the statement.
    fn visit(&mut self, statement: &Statement) -> usize {
        let inner = statement.nested().into_iter().flatten();
        let levels = inner.clone().map(|it| 1 + self.visit(it)).max().unwrap_or(0);
        if levels > MAX_ORDINARY_DEPTH {
            self.numbers.insert(statement, self.numbers.len());
            self.hoisted.extend(inner.filter_map(|it| it.result().zip(it.op().cloned())));
        }
        levels
    }
}
