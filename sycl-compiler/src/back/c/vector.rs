//! Vector accesses, which move a whole private array from or to memory.

use super::{CDialect, Emitter};
use crate::ir::{Address, Kernel, Region, Scalar, Statement, Variable, contains};

/// A vector may be of another type than the other accesses to its memory.
const CPP_VECTOR: &str = "template <class T, int N> \
    struct __attribute__((may_alias)) alignas(sizeof(T) * N) sycl_vector { T elements[N]; };\n";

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
        match (info.scalar.bits(), address.region) {
            _ if !is_cpp || is_store => {}
            // A compiler then widens a `bf16` in an upper half by one mask, and does not shift it down and up again.
            (16, _) => return self.load_by_words(vector, address, Scalar::U32),
            // NVRTC splits a vector into its words, and takes quadratic time to merge a tile's many loads again.
            (32, Region::Local) if info.len > 2 => {
                return self.load_by_words(vector, address, Scalar::U64);
            }
            _ => {}
        }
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

    /// Loads the vector as `word`s, each of which holds two elements.
    fn load_by_words(&self, vector: Variable, address: Address, word: Scalar) -> String {
        let (info, name) = (&self.kernel.variables[vector.0], self.variable(vector));
        let whole = format!("sycl_vector<{}, {}>", self.dialect.scalar(word), info.len / 2);
        let cast = if info.scalar.is_float() { self.dialect.bitcast(info.scalar) } else { "" };
        let lanes = (0..info.len as u32).map(|lane| {
            format!(
                "{name}[{lane}] = {cast}(words.elements[{}] >> {}); ",
                lane / 2,
                lane % 2 * info.scalar.bits()
            )
        });
        format!(
            "{{ {whole} words = *({whole}*)&{}; {}}}",
            self.memory(info.scalar, address),
            String::from_iter(lanes)
        )
    }
}
