//! What only C for the host has: its entry point, and its math functions. `sycl_abi::host` has the interface.

use sycl_abi::host::{MATH_TABLE, MathFunction};

use super::{CDialect, Emitter};
use crate::ir::{Intrinsic, Parameter, Scalar};

impl Emitter<'_> {
    pub(super) fn math_table(&mut self) {
        self.line(format!(
            "SYCL_EXPORT void (*{MATH_TABLE}[{}])(void);",
            2 * MathFunction::ALL.len()
        ));
    }

    /// The kernel's body is a function of its own, since gcc heeds `restrict` only on a parameter.
    pub(super) fn host_signature(&mut self, parameters: &[String]) {
        self.line("static __attribute__((noinline)) void run_group(");
        parameters.iter().for_each(|parameter| self.line(format!("    {parameter},")));
        self.line("    ulong group, ulong* restrict local_memory) {");
    }

    pub(super) fn host_entry(&mut self) {
        let symbol = &self.kernel.symbol;
        self.line(format!(
            "SYCL_EXPORT void {symbol}(const ulong* words, ulong group, void* local) {{"
        ));
        self.line("  run_group(");
        for (number, &parameter) in self.kernel.parameters.iter().enumerate() {
            let conversion = match parameter {
                Parameter::Buffer(_) => "(void*)",
                Parameter::Value(value) => match self.kernel.scalar_of(value) {
                    float if float.is_float() => self.dialect.bitcast(float),
                    _ => "",
                },
            };
            self.line(format!("    {conversion}(words[{number}]),"));
        }
        self.line("    group, local);");
        self.line("}");
    }
}

/// The expression for a call on `scalar`s.
pub(super) fn call(intrinsic: Intrinsic, scalar: Scalar, operands: &[String]) -> String {
    let (a, b, suffix) = (&operands[0], &operands[operands.len() - 1], suffix(scalar));
    match intrinsic {
        _ if intrinsic.on_the_host().is_some() => {
            format!("{}({a}, {b})", pointer(intrinsic, scalar))
        }
        Intrinsic::MulHighI64 => format!("(__int128){a} * {b} >> 64"),
        Intrinsic::MulHighU64 => format!("(unsigned __int128){a} * {b} >> 64"),
        Intrinsic::LeadingZeros32 => format!("{a} ? __builtin_clz({a}) : 32"),
        Intrinsic::LeadingZeros64 => format!("{a} ? __builtin_clzl({a}) : 64"),
        Intrinsic::CountOnes32 => format!("__builtin_popcount({a})"),
        Intrinsic::CountOnes64 => format!("__builtin_popcountl({a})"),
        // gcc calls the library for `fmin` and `fmax`, which keeps a loop from being vectorised.
        Intrinsic::Min => format!("({b} < {a}) | ({a} != {a}) ? {b} : {a}"),
        Intrinsic::Max => format!("({b} > {a}) | ({a} != {a}) ? {b} : {a}"),
        _ => format!("__builtin_{}{suffix}({})", intrinsic.name(true), operands.join(", ")),
    }
}

/// The expression for one of Rust's functions in the math table.
pub(super) fn pointer(intrinsic: Intrinsic, scalar: Scalar) -> String {
    let (function, ty) =
        (intrinsic.on_the_host().expect("the table has it"), CDialect::Host.scalar(scalar));
    let at = function as usize + if scalar == Scalar::F32 { 0 } else { MathFunction::ALL.len() };
    format!("(({ty} (*)({ty}, {ty})){MATH_TABLE}[{at}])")
}

fn suffix(scalar: Scalar) -> &'static str {
    if scalar == Scalar::F32 { "f" } else { "" }
}

/// A subnormal number, an infinity or a NaN, as an expression that may initialise a table.
pub(super) fn special_float(scalar: Scalar, bits: u64) -> String {
    let (digits, least) = if scalar == Scalar::F32 { (23, -149) } else { (52, -1074) };
    let (sign, suffix) = (if bits >> (scalar.bits() - 1) == 1 { "-" } else { "" }, suffix(scalar));
    let (fraction, quiet_bit) = (bits & ((1 << digits) - 1), 1 << (digits - 1));
    match scalar.float_from_bits(bits) {
        number if number.is_finite() => format!("{sign}{fraction:#x}p{least}{suffix}"),
        number if number.is_infinite() => format!("{sign}__builtin_inf{suffix}()"),
        _ => {
            let kind = if fraction & quiet_bit == 0 { "nans" } else { "nan" };
            format!("{sign}__builtin_{kind}{suffix}(\"{:#x}\")", fraction & !quiet_bit)
        }
    }
}
