//! What differs between the C dialects.

use sycl_abi::Aspect;

use super::TABLE_ROW;
use crate::ir::{AtomicOp, Kernel, Op, Position, Region, Scalar, has_op};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CDialect {
    Cuda,
    Hip,
    /// OpenCL C 1.2. Its sub-groups are those of `cl_intel_subgroups`.
    OpenCl {
        is_cpu: bool,
    },
}

/// Macros for the number of work-items in this warp, since the last warp of a group may be partial.
const WARP_ITEMS: &str = "\
#define SYCL_WARP_REST ((unsigned)(blockDim.x - threadIdx.x / warpSize * warpSize))
#define SYCL_WARP_ITEMS (SYCL_WARP_REST < warpSize ? SYCL_WARP_REST : warpSize)
";

/// Macros for CUDA's shuffle and `any`, which need a mask of the threads that exist in the warp.
const CUDA_SHUFFLES: &str = "\
#define SYCL_WARP_MASK (0xffffffffu >> (32 - SYCL_WARP_ITEMS))
#define SYCL_SHUFFLE(value, from) __shfl_sync(SYCL_WARP_MASK, value, from)
#define SYCL_ANY(condition) __any_sync(SYCL_WARP_MASK, condition)
";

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

impl CDialect {
    /// Whether it is CUDA's or HIP's C++, which spell nearly everything alike.
    pub(super) fn is_cpp(self) -> bool {
        matches!(self, Self::Cuda | Self::Hip)
    }

    fn pick<T>(self, cpp: T, opencl: T) -> T {
        if self.is_cpp() { cpp } else { opencl }
    }

    /// Whether a table of this length is declared as an array of rows.
    pub(super) fn has_rows(self, len: usize) -> bool {
        !self.is_cpp() && len > TABLE_ROW
    }

    /// The pragmas, macros and functions that the kernel's body uses.
    pub(super) fn preamble(self, kernel: &Kernel) -> String {
        let (all, is_cuda) = (kernel.needs(), self == Self::Cuda);
        let needs = |aspect| all.iter().any(|need| need.aspect == aspect);
        let uses_sub_groups = has_op(&kernel.body, |op| {
            matches!(op, Op::Shuffle { .. } | Op::Any(_) | Op::Position(Position::SubGroupSize))
        });
        let has_halves = has_op(&kernel.body, |op| matches!(op, Op::ConvertHalf(_)));
        let has_votes = has_op(&kernel.body, |op| matches!(op, Op::ThreadsAreIndependent));
        let parts = match self {
            Self::Cuda | Self::Hip => vec![
                (has_halves, if is_cuda { CUDA_HALVES } else { HIP_HALVES }),
                (has_op(&kernel.body, |op| matches!(op, Op::DotBytes { .. })), DOT_BYTES),
                (has_op(&kernel.body, |op| matches!(op, Op::RoundToBf16(_))), BF16_ROUNDING),
                (has_votes, CUDA_VOTES),
                (uses_sub_groups, WARP_ITEMS),
                (uses_sub_groups && is_cuda, CUDA_SHUFFLES),
                (is_cuda && needs(Aspect::Fp64) && needs(Aspect::Atomic64), CUDA_OLD_ATOMIC_ADD),
                (
                    kernel.has_barrier,
                    "extern __shared__ __attribute__((aligned(16))) unsigned long long local_memory[];\n",
                ),
            ],
            Self::OpenCl { is_cpu } => vec![
                (!kernel.fast_math, "#pragma OPENCL FP_CONTRACT OFF\n"),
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
        parts.into_iter().filter_map(|(applies, text)| applies.then_some(text)).collect()
    }

    /// What comes before the kernel's name.
    pub(super) fn entry_point(self, kernel: &Kernel) -> String {
        let group = kernel.group_size.map(|size| match self {
            Self::Cuda | Self::Hip => format!(" __launch_bounds__({size})"),
            _ => format!(" __attribute__((reqd_work_group_size({size}, 1, 1)))"),
        });
        // CUDA and HIP need no attribute: a device has one size of warp, which the core has checked.
        let sub_group = (kernel.sub_group_size.filter(|_| !self.is_cpp()))
            .map(|size| format!(" __attribute__((intel_reqd_sub_group_size({size})))"));
        let attributes = String::from_iter(group.into_iter().chain(sub_group));
        self.pick(
            format!("extern \"C\" __global__ void{attributes}"),
            format!("__kernel{attributes} void"),
        )
    }

    pub(super) fn restrict(self) -> &'static str {
        self.pick("__restrict__", "restrict")
    }

    pub(super) fn table(self) -> &'static str {
        self.pick("static __device__ const", "__constant")
    }

    pub(super) fn position(self, position: Position) -> &'static str {
        match position {
            Position::Group => self.pick(
                "(unsigned long long)blockIdx.y * gridDim.x + blockIdx.x",
                "(ulong)get_group_id(1) * get_num_groups(0) + get_group_id(0)",
            ),
            Position::InGrid => self.pick(
                "((unsigned long long)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x",
                "get_global_id(1) * get_global_size(0) + get_global_id(0)",
            ),
            Position::GridSize => self.pick(
                "(unsigned long long)gridDim.y * gridDim.x * blockDim.x",
                "get_global_size(1) * get_global_size(0)",
            ),
            Position::GroupSize => self.pick("blockDim.x", "get_local_size(0)"),
            Position::InGroup => self.pick("threadIdx.x", "get_local_id(0)"),
            Position::SubGroup => self.pick("threadIdx.x / warpSize", "get_sub_group_id()"),
            Position::SubGroupSize => self.pick("SYCL_WARP_ITEMS", "get_sub_group_size()"),
            Position::InSubGroup => self.pick("threadIdx.x % warpSize", "get_sub_group_local_id()"),
        }
    }

    /// A zero that a GPU's compiler cannot see. It relies on work-groups having one dimension.
    pub(super) fn hidden_zero(self) -> &'static str {
        self.pick("threadIdx.z", "(uint)get_local_id(2)")
    }

    pub(super) fn barrier(self) -> &'static str {
        self.pick("__syncthreads();", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
    }

    pub(super) fn fence(self) -> &'static str {
        self.pick("__threadfence();", "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
    }

    pub(super) fn shuffle(self) -> &'static str {
        self.pick(
            if self == Self::Hip { "__shfl" } else { "SYCL_SHUFFLE" },
            "intel_sub_group_shuffle",
        )
    }

    pub(super) fn any(self) -> &'static str {
        self.pick(if self == Self::Hip { "__any" } else { "SYCL_ANY" }, "sub_group_any")
    }

    pub(super) fn atomic(self, op: AtomicOp, scalar: Scalar) -> String {
        let (cuda, opencl) = match op {
            AtomicOp::Add => ("Add", "add"),
            AtomicOp::Exchange => ("Exch", "xchg"),
            AtomicOp::CompareExchange => ("CAS", "cmpxchg"),
            AtomicOp::And => ("And", "and"),
            AtomicOp::Or => ("Or", "or"),
            AtomicOp::Xor => ("Xor", "xor"),
            AtomicOp::Min => ("Min", "min"),
            AtomicOp::Max => ("Max", "max"),
        };
        let family = if scalar.bits() == 64 { "atom" } else { "atomic" };
        self.pick(format!("atomic{cuda}"), format!("{family}_{opencl}"))
    }

    /// Stores a fault's code. Many work-items may do so at once, and any one of their codes may stay.
    pub(super) fn report_fault(self, slot: &str, code: usize) -> String {
        self.pick(format!("{slot} = {code}u;"), format!("atomic_xchg(&{slot}, {code}u);"))
    }

    pub(super) fn pointer(self, region: Region, to: Scalar) -> String {
        let space = if region == Region::Local { "__local " } else { "__global " };
        format!("{}{}*", self.pick("", space), self.scalar(to))
    }

    pub(super) fn scalar(self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Bool => "bool",
            Scalar::I8 => self.pick("signed char", "char"),
            Scalar::I16 => "short",
            Scalar::I32 => "int",
            Scalar::I64 => self.pick("long long", "long"),
            Scalar::U8 => self.pick("unsigned char", "uchar"),
            Scalar::U16 => self.pick("unsigned short", "ushort"),
            Scalar::U32 => self.pick("unsigned", "uint"),
            Scalar::U64 => self.pick("unsigned long long", "ulong"),
            Scalar::F32 => "float",
            Scalar::F64 => "double",
        }
    }

    pub(super) fn long_suffix(self) -> &'static str {
        self.pick("ll", "l")
    }

    /// The function that gives `to` from the bits of the other type of its size.
    pub(super) fn bitcast(self, to: Scalar) -> &'static str {
        match to {
            Scalar::F32 => self.pick("__uint_as_float", "as_float"),
            Scalar::F64 => self.pick("__longlong_as_double", "as_double"),
            Scalar::U32 => self.pick("__float_as_uint", "as_uint"),
            _ => self.pick("__double_as_longlong", "as_ulong"),
        }
    }

    pub(super) fn float_function_suffix(self, scalar: Scalar) -> &'static str {
        if scalar == Scalar::F32 { self.pick("f", "") } else { "" }
    }
}
