//! Vector accesses, which move a whole private array from or to memory.

use super::{CDialect, Emitter};
use crate::ir::{Address, Kernel, Region, Statement, Variable, contains};

const CPP_VECTOR: &str =
    "template <class T, int N> struct alignas(sizeof(T) * N) sycl_vector { T elements[N]; };\n";

/// The declarations that the kernel's vector accesses use.
pub(super) fn preamble(kernel: &Kernel, dialect: CDialect) -> &'static str {
    let has_vectors = contains(&kernel.body, |it| matches!(it, Statement::VectorAccess { .. }));
    if has_vectors && dialect.is_cpp() { CPP_VECTOR } else { "" }
}

impl Emitter<'_> {
    pub(super) fn vector_access(
        &self,
        vector: Variable,
        address: Address,
        is_store: bool,
    ) -> String {
        let (info, is_cpp) = (&self.kernel.variables[vector.0], self.dialect.is_cpp());
        let (scalar, len) = (self.dialect.scalar(info.scalar), info.len);
        let whole = match address.region {
            _ if is_cpp => format!("sycl_vector<{scalar}, {len}>"),
            Region::Local => format!("__local {scalar}{len}"),
            Region::Global(_) => format!("__global {scalar}{len}"),
        };
        let memory = format!("*({whole}*)&{}", self.memory(info.scalar, address));
        let vector = self.variable(vector);
        match (is_cpp, is_store) {
            (true, true) => format!("{memory} = *({whole}*){vector};"),
            (true, false) => format!("*({whole}*){vector} = {memory};"),
            (_, true) => format!("{memory} = vload{len}(0, {vector});"),
            (_, false) => format!("vstore{len}({memory}, 0, {vector});"),
        }
    }
}
