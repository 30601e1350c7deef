//! Vector accesses, which move a whole private array from or to memory.

use std::collections::HashSet;

use super::{CDialect, Emitter};
use crate::ir::{Address, Kernel, Region, Scalar, Statement, Variable, contains, count_uses, walk};

/// A vector may be of another type than the other accesses to its memory.
const CPP_VECTOR: &str = "template <class T, int N> \
    struct __attribute__((may_alias)) alignas(sizeof(T) * N) sycl_vector { T elements[N]; };\n";

const MANY_VECTORS: usize = 16;

/// The declarations that the kernel's vector accesses use.
pub(super) fn preamble(kernel: &Kernel, dialect: CDialect) -> &'static str {
    let has_vectors = contains(&kernel.body, |it| matches!(it, Statement::VectorAccess { .. }));
    if has_vectors && dialect.is_cpp() { CPP_VECTOR } else { "" }
}

/// Whether the kernel loads many vectors from local memory, and uses each of their elements once. NVRTC splits a
/// vector into its words and takes quadratic time to merge them again, so such loads get wider words. Where elements
/// are used often, as in an outer product, wider words make for slower code.
pub(super) fn streams_a_tile(kernel: &Kernel) -> bool {
    let (mut vectors, mut elements) = (HashSet::new(), Vec::new());
    walk(&kernel.body, &mut |statement| match *statement {
        Statement::VectorAccess {
            vector,
            address: Address { region: Region::Local, .. },
            is_store: false,
        } => _ = vectors.insert(vector),
        _ => elements.extend(
            statement
                .result()
                .filter(|_| statement.variable().is_some_and(|it| vectors.contains(&it))),
        ),
    });
    vectors.len() >= MANY_VECTORS && {
        let uses = count_uses(&kernel.body);
        elements.iter().all(|it| uses.get(it).is_none_or(|&uses| uses == 1))
    }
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
            (32, Region::Local) if info.len > 2 && self.streams_a_tile => {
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
