//! The functions that are not inlined. Only a kernel that would otherwise be very large has any.

use std::any::TypeId;
use std::collections::BTreeSet;
use std::mem;

use super::{Address, Kernel, Op, Region, Scalar, Statement, has_op, walk};

/// A function from scalars to scalars, which [`Op::CallFunction`] calls. It uses no buffer, local memory or
/// collective, and none of the kernel's parameters.
///
/// Its values, variables and labels are in the kernel's tables, and only constants are shared. Its body gets its
/// arguments from [`Op::Argument`]. The only memory there is [`Region::Local`], which stands for the results: a
/// store at a constant index sets the result with that number. All results start as zero.
#[derive(Clone, Debug)]
pub(crate) struct Function {
    pub name: &'static str,
    /// Identifies the user's function, with its generic arguments.
    pub instance: TypeId,
    /// No parameter or result has fewer than 32 bits, so that no convention for widening one matters.
    pub parameters: Vec<Scalar>,
    /// The first is [`Self::FAULT_CODE`].
    pub results: Vec<Scalar>,
    pub body: Vec<Statement>,
}

impl Function {
    /// The number of the `u32` result that is `site + 1` after a fault, and otherwise zero.
    pub const FAULT_CODE: usize = 0;
}

/// The function of each call in the list, in source order.
pub(crate) fn callees(body: &[Statement]) -> Vec<usize> {
    let mut callees = Vec::new();
    walk(body, &mut |statement| {
        if let Some(&Op::CallFunction { function, .. }) = statement.op() {
            callees.push(function);
        }
    });
    callees
}

impl Kernel {
    /// The functions that the list calls, directly or not. Each comes before its callers.
    pub(crate) fn functions_called_by(&self, body: &[Statement]) -> BTreeSet<usize> {
        let mut called = BTreeSet::new();
        let mut due = if self.functions.is_empty() { Vec::new() } else { callees(body) };
        while let Some(function) = due.pop() {
            if called.insert(function) {
                due.extend(callees(&self.functions[function].body));
            }
        }
        called
    }

    pub(crate) fn called_functions(&self) -> BTreeSet<usize> {
        self.functions_called_by(&self.body)
    }

    /// The list, and then the body of each function that it calls.
    pub(crate) fn with_callees<'a>(
        &'a self,
        body: &'a [Statement],
    ) -> impl Iterator<Item = &'a [Statement]> {
        let called = self.functions_called_by(body).into_iter();
        [body].into_iter().chain(called.map(|it| &self.functions[it].body[..]))
    }

    /// Whether `test` holds for any operation of the kernel, or of a function that it calls.
    pub(crate) fn uses_op(&self, test: impl Fn(&Op) -> bool + Copy) -> bool {
        self.with_callees(&self.body).any(|body| has_op(body, test))
    }

    /// The address at which a function stores its result with this number.
    pub(crate) fn result_address(&mut self, number: usize) -> Address {
        Address { region: Region::Local, index: self.constant(Scalar::U64, number as u64) }
    }

    /// The number of the result that a store in a function sets, if the address is that of a result.
    pub(crate) fn result_at(&self, Address { region, index }: Address) -> Option<usize> {
        self.known_bits(index).filter(|_| region == Region::Local).map(|it| it as usize)
    }

    /// Runs passes on a function. They see a kernel that has the function's body, and no parameters.
    pub(crate) fn within_function<T>(
        &mut self,
        function: usize,
        passes: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (parameters, has_facts) = (mem::take(&mut self.parameters), self.has_facts);
        mem::swap(&mut self.body, &mut self.functions[function].body);
        self.current_function = Some(function);
        let output = passes(self);
        mem::swap(&mut self.body, &mut self.functions[function].body);
        (self.parameters, self.has_facts, self.current_function) = (parameters, has_facts, None);
        output
    }
}
