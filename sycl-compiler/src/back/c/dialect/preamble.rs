//! The pragmas, macros and functions that come before a kernel, for the operations that a dialect lacks.

use sycl_abi::Aspect;

use super::CDialect;
use crate::ir::{Exchange, Intrinsic, Kernel, Mapping, Op, Scalar, Statement, contains, walk};

/// The mask of the threads that take part in one of CUDA's collectives. It also serves a partial warp, since a
/// collective waits only for threads that are running.
const CUDA_WARP: &str = "#define SYCL_WARP 0xffffffffu\n";

/// Before sm_60, CUDA has no atomic addition of doubles.
const CUDA_OLD_ATOMIC_ADD: &str = "\
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
__device__ double atomicAdd(double* to, double value) {
  unsigned long long old = 0, expected;
  do {
    expected = old;
    double sum = __longlong_as_double(expected) + value;
    old = atomicCAS((unsigned long long*)to, expected, __double_as_longlong(sum));
  } while (old != expected);
  return __longlong_as_double(old);
}
#endif
";

const CUDA_VOTES: &str = r#"#if __CUDA_ARCH__ >= 700
#define SYCL_INDEPENDENT_THREADS true
#define SYCL_VOTE(own) sycl_vote(own)
__device__ inline bool sycl_vote(unsigned own) {
  unsigned any;
  asm volatile("{ .reg .pred p, q; setp.ne.u32 p, %1, 0; barrier.red.or.pred q, 0, p; selp.u32 %0, 1, 0, q; }"
               : "=r"(any) : "r"(own) : "memory");
  return any;
}
#else
#define SYCL_INDEPENDENT_THREADS false
#define SYCL_VOTE(own) false
#endif
"#;

/// The dot product of packed bytes. One source serves every GPU, so it also has a form for those without the
/// instruction.
const DOT_BYTES: &str = r#"template <bool a_is_signed, bool b_is_signed>
__device__ inline unsigned sycl_dot_bytes(unsigned a, unsigned b, unsigned sum) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 610
  if (a_is_signed && b_is_signed) asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  else if (a_is_signed) asm("dp4a.s32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  else if (b_is_signed) asm("dp4a.u32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  else asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
#elif defined(__GFX11__) || defined(__GFX12__)
  if (!a_is_signed && !b_is_signed) return __builtin_amdgcn_udot4(a, b, sum, false);
  return __builtin_amdgcn_sudot4(a_is_signed, a, b_is_signed, b, sum, false);
#else
#if defined(__gfx906__) || defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx942__) || \
    defined(__gfx950__) || defined(__gfx1030__) || defined(__gfx1031__) || defined(__gfx1032__)
  if (a_is_signed && b_is_signed) return __builtin_amdgcn_sdot4(a, b, sum, false);
  if (!a_is_signed && !b_is_signed) return __builtin_amdgcn_udot4(a, b, sum, false);
#endif
  for (int shift = 0; shift < 32; shift += 8) {
    int x = a_is_signed ? (int)(signed char)(a >> shift) : (int)(a >> shift & 255);
    int y = b_is_signed ? (int)(signed char)(b >> shift) : (int)(b >> shift & 255);
    sum += x * y;
  }
  return sum;
#endif
}
"#;

const CUDA_HALVES: &str = r#"__device__ inline float sycl_widen(unsigned short bits) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(bits));
  return wide;
}
__device__ inline unsigned short sycl_narrow(float wide) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
  return bits;
}
"#;

/// Rounds to a `bf16`. A GPU without the instruction adds just under half of the last place, and the last bit.
const BF16_ROUNDING: &str = r#"__device__ inline unsigned short sycl_round_to_bf16(float wide) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  unsigned short bits;
  asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(wide));
  return bits;
#elif defined(__gfx950__)
  return __builtin_bit_cast(unsigned short, (__bf16)wide);
#else
  unsigned bits = __float_as_uint(wide);
  return wide != wide ? 0x7fffu : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16;
#endif
}
"#;

const HIP_HALVES: &str = "\
__device__ inline float sycl_widen(unsigned short bits) { return __builtin_bit_cast(_Float16, bits); }
__device__ inline unsigned short sycl_narrow(float wide) { return __builtin_bit_cast(unsigned short, (_Float16)wide); }
";

/// Conversions between `f32` and `f16`. They go through memory, since a GPU's `half` type may lack
/// subnormals.
const OPENCL_HALVES: &str = "\
float sycl_widen(ushort bits) { return vload_half(0, (const half*)&bits); }
ushort sycl_narrow(float wide) {
  ushort bits;
  vstore_half_rte(wide, 0, (half*)&bits);
  return bits;
}
";

/// Converts with the `half` type where there is one, since a CPU's driver vectorises no other conversion.
/// [`OPENCL_HALVES`] and an `#endif` follow it.
const CPU_HALVES: &str = "\
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
float sycl_widen(ushort bits) { return (float)as_half(bits); }
ushort sycl_narrow(float wide) { return as_ushort((half)wide); }
#else
";

/// Each approximation of `x`, as the operand and the instruction in PTX with a factor for its result, and as an
/// expression in HIP.
const APPROXIMATIONS: [(Intrinsic, [&str; 3], &str); 11] = [
    (Intrinsic::FastRecip, ["x", "rcp.approx.ftz", ""], "__builtin_amdgcn_rcpf(x)"),
    (Intrinsic::FastSqrt, ["x", "sqrt.approx.ftz", ""], "__builtin_amdgcn_sqrtf(x)"),
    (Intrinsic::FastRsqrt, ["x", "rsqrt.approx.ftz", ""], "__builtin_amdgcn_rsqf(x)"),
    (Intrinsic::FastExp, ["x * 1.442695f", "ex2.approx.ftz", ""], "__expf(x)"),
    (Intrinsic::FastExp2, ["x", "ex2.approx.ftz", ""], "exp2f(x)"),
    (Intrinsic::FastLn, ["x", "lg2.approx.ftz", " * 0.6931472f"], "__logf(x)"),
    (Intrinsic::FastLog2, ["x", "lg2.approx.ftz", ""], "__log2f(x)"),
    (Intrinsic::FastLog10, ["x", "lg2.approx.ftz", " * 0.30103f"], "__log10f(x)"),
    (Intrinsic::FastSin, ["x", "sin.approx.ftz", ""], "__sinf(x)"),
    (Intrinsic::FastCos, ["x", "cos.approx.ftz", ""], "__cosf(x)"),
    (Intrinsic::FastTanh, ["x", "tanh.approx", ""], "tanhf(x)"),
];

impl CDialect {
    /// The pragmas, macros and functions that the kernel's body uses.
    pub(in crate::back::c) fn preamble(self, kernel: &Kernel) -> String {
        let (all, is_cuda) = (kernel.needs(), self == Self::Cuda);
        let needs = |aspect| all.iter().any(|need| need.aspect == aspect);
        let has_halves = kernel.uses_op(|op| matches!(op, Op::ConvertHalf(_)));
        let has_votes = kernel.uses_op(|op| matches!(op, Op::ThreadsAreIndependent));
        let maps = |is_wanted: fn(Mapping) -> bool| {
            contains(
                &kernel.body,
                |it| matches!(*it, Statement::Map { function, .. } if is_wanted(function)),
            )
        };
        let parts = match self {
            Self::Cuda | Self::Hip => vec![
                (has_halves, if is_cuda { CUDA_HALVES } else { HIP_HALVES }),
                (kernel.uses_op(|op| matches!(op, Op::DotBytes { .. })), DOT_BYTES),
                (kernel.uses_op(|op| matches!(op, Op::RoundToBf16(_))), BF16_ROUNDING),
                (has_votes, CUDA_VOTES),
                (is_cuda && kernel.uses_op(Op::is_collective), CUDA_WARP),
                (is_cuda && needs(Aspect::Fp64) && needs(Aspect::Atomic64), CUDA_OLD_ATOMIC_ADD),
                (
                    kernel.has_barrier,
                    "extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];\n",
                ),
            ],
            Self::Host => vec![
                (true, include_str!("host/basics.h")),
                (
                    kernel.uses_op(|op| matches!(op, Op::Atomic { .. })),
                    include_str!("host/atomics.h"),
                ),
                (maps(|it| it == Mapping::Function(Intrinsic::Exp)), include_str!("host/exp.h")),
                (
                    has_halves || maps(|it| !matches!(it, Mapping::Function(_))),
                    include_str!("host/halves.h"),
                ),
            ],
            Self::OpenCl { is_cpu } => vec![
                (!kernel.fast_math, "#pragma OPENCL FP_CONTRACT OFF\n"),
                // OpenCL's own pragma fuses only within one expression.
                (kernel.fast_math && is_cpu, "#pragma clang fp contract(fast)\n"),
                (needs(Aspect::Fp64), "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"),
                (
                    needs(Aspect::Atomic64),
                    "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n",
                ),
                (has_halves && is_cpu, CPU_HALVES),
                (has_halves, OPENCL_HALVES),
                (has_halves && is_cpu, "#endif\n"),
            ],
        };
        let texts = parts.into_iter().filter_map(|(applies, text)| applies.then_some(text));
        String::from_iter(texts) + &self.approximations(kernel) + &self.reductions(kernel)
    }

    /// The functions for the approximations that the kernel has. OpenCL C has its own.
    fn approximations(self, kernel: &Kernel) -> String {
        let is_used = |wanted| {
            kernel.uses_op(|op| matches!(*op, Op::Call { intrinsic, .. } if intrinsic == wanted))
        };
        let used = APPROXIMATIONS
            .into_iter()
            .filter(|it| kernel.fast_math && self.is_cpp() && is_used(it.0));
        let define = |(intrinsic, [operand, instruction, factor], in_hip): (
            Intrinsic,
            [&str; 3],
            _,
        )| {
            let in_ptx = format!(
                "  float y;\n  asm(\"{instruction}.f32 %0, %1;\" : \"=f\"(y) : \"f\"({operand}));\n  return y{factor};\n"
            );
            let body = match (self, intrinsic) {
                (Self::Hip, _) => format!("  return {in_hip};\n"),
                (_, Intrinsic::FastTanh) => {
                    format!("#if __CUDA_ARCH__ >= 750\n{in_ptx}#else\n  return tanhf(x);\n#endif\n")
                }
                _ => in_ptx,
            };
            format!("__device__ inline float {}f(float x) {{\n{body}}}\n", intrinsic.name(true))
        };
        used.map(define).collect()
    }

    /// The functions for the reductions over a warp that the kernel has. Only CUDA C++ gets any.
    fn reductions(self, kernel: &Kernel) -> String {
        let mut used = Vec::new();
        walk(&kernel.body, &mut |statement| {
            if let Some((value, &Op::Exchange { exchange, .. })) =
                statement.result().zip(statement.op())
                && !used.contains(&(exchange, kernel.scalar_of(value)))
            {
                used.push((exchange, kernel.scalar_of(value)));
            }
        });
        used.into_iter().filter_map(|(exchange, scalar)| self.reduction(exchange, scalar)).collect()
    }

    /// A reduction by `redux.sync`, or else by a butterfly of shuffles. There each pair of threads combines the
    /// same two values in opposite orders. On NVIDIA's GPUs that gives both the same bits, also for NaNs and zeros,
    /// provided that an addition is not fused with the multiplication before it.
    fn reduction(self, exchange: Exchange, scalar: Scalar) -> Option<String> {
        let (name, combined) = match (exchange, scalar.is_float()) {
            (Exchange::ReduceAdd, true) => ("add", "__fadd_rn(a, b)"),
            (Exchange::ReduceMin, true) => ("min", "fminf(a, b)"),
            (Exchange::ReduceMax, true) => ("max", "fmaxf(a, b)"),
            (Exchange::ReduceAdd, false) => ("add", "(unsigned)a + b"),
            (Exchange::ReduceMin, false) => ("min", "min(a, b)"),
            (Exchange::ReduceMax, false) => ("max", "max(a, b)"),
            (Exchange::ReduceAnd, _) => ("and", "a & b"),
            (Exchange::ReduceOr, _) => ("or", "a | b"),
            (Exchange::ReduceXor, _) => ("xor", "a ^ b"),
            _ => return None,
        };
        let ty = self.scalar(scalar);
        let mut body = format!(
            "#pragma unroll
  for (int mask = 16; mask > 0; mask /= 2) {{
    {ty} b = __shfl_xor_sync(SYCL_WARP, a, mask);
    a = {combined};
  }}
  return a;
"
        );
        if !scalar.is_float() {
            body = format!(
                "#if __CUDA_ARCH__ >= 800\n  return __reduce_{name}_sync(SYCL_WARP, a);\n#else\n{body}#endif\n"
            );
        }
        Some(format!("__device__ inline {ty} sycl_reduce_{name}({ty} a) {{\n{body}}}\n"))
    }
}
