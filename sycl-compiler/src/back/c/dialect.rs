//! What differs between the C dialects.

mod preamble;

use super::TABLE_ROW;
use crate::ir::{AtomicOp, Exchange, Kernel, Position, Region, Scalar};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CDialect {
    Cuda,
    Hip,
    /// OpenCL C 1.2. Its sub-groups are those of `cl_intel_subgroups`.
    OpenCl {
        is_cpu: bool,
    },
    /// GNU C. Its preamble lets it spell most things as OpenCL C does.
    Host,
}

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
        matches!(self, Self::OpenCl { .. }) && len > TABLE_ROW
    }

    /// What comes before the kernel's name.
    pub(super) fn entry_point(self, kernel: &Kernel) -> String {
        let group =
            kernel.group_size.filter(|_| !kernel.loops_over_groups).map(|size| match self {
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

    /// What comes before the type of a function that is not to be inlined.
    pub(super) fn function(self) -> &'static str {
        match self {
            Self::Cuda => "static __device__ __noinline__",
            Self::Hip => "static __device__ __attribute__((noinline))",
            Self::OpenCl { .. } => "__attribute__((noinline))",
            Self::Host => "static __attribute__((noinline))",
        }
    }

    pub(super) fn restrict(self) -> &'static str {
        self.pick("__restrict__", "restrict")
    }

    pub(super) fn table(self) -> &'static str {
        if self == Self::Host {
            "static const"
        } else {
            self.pick("static __device__ const", "__constant")
        }
    }

    pub(super) fn position(self, position: Position) -> &'static str {
        match position {
            Position::HiddenZero => self.hidden_zero(),
            Position::Group if self == Self::Host => "group",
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
            Position::GridRow => self.pick("blockIdx.y", "get_group_id(1)"),
            Position::GridColumn => self.pick("blockIdx.x", "get_group_id(0)"),
            Position::GroupSize => self.pick("blockDim.x", "get_local_size(0)"),
            Position::InGroup => self.pick("threadIdx.x", "get_local_id(0)"),
            // To NVRTC's optimiser, `warpSize` is not a constant.
            Position::SubGroup if self == Self::Cuda => "threadIdx.x / 32",
            Position::SubGroupSize if self == Self::Cuda => "min(blockDim.x - (threadIdx.x & ~31u), 32u)",
            Position::InSubGroup if self == Self::Cuda => "threadIdx.x % 32",
            Position::SubGroup => self.pick("threadIdx.x / warpSize", "get_sub_group_id()"),
            Position::SubGroupSize => self.pick(
                "min((int)(blockDim.x - threadIdx.x / warpSize * warpSize), (int)warpSize)",
                "get_sub_group_size()",
            ),
            Position::SubGroupWidth => self.pick("warpSize", "get_max_sub_group_size()"),
            Position::InSubGroup => self.pick("threadIdx.x % warpSize", "get_sub_group_local_id()"),
        }
    }

    /// A zero that a GPU's compiler cannot see. It relies on the driver's groups having no third dimension.
    pub(super) fn hidden_zero(self) -> &'static str {
        if self == Self::Host { "0" } else { self.pick("threadIdx.z", "(uint)get_local_id(2)") }
    }

    pub(super) fn barrier(self) -> &'static str {
        self.pick("__syncthreads();", "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);")
    }

    pub(super) fn fence(self) -> &'static str {
        match self {
            Self::Cuda | Self::Hip => "__threadfence();",
            Self::OpenCl { .. } => "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
            Self::Host => "__atomic_thread_fence(__ATOMIC_SEQ_CST);",
        }
    }

    pub(super) fn shuffle(self, operands: &str) -> String {
        match self {
            Self::Cuda => format!("__shfl_sync(SYCL_WARP, {operands})"),
            Self::Hip => format!("__shfl({operands})"),
            _ => format!("intel_sub_group_shuffle({operands})"),
        }
    }

    pub(super) fn any(self, condition: &str) -> String {
        match self {
            Self::Cuda => format!("__any_sync(SYCL_WARP, {condition})"),
            Self::Hip => format!("__any({condition})"),
            _ => format!("sub_group_any({condition})"),
        }
    }

    pub(super) fn exchange(self, exchange: Exchange, operands: &str) -> String {
        match exchange {
            Exchange::ShuffleXor => format!("__shfl_xor_sync(SYCL_WARP, {operands})"),
            Exchange::ShuffleUp => format!("__shfl_up_sync(SYCL_WARP, {operands})"),
            Exchange::ShuffleDown => format!("__shfl_down_sync(SYCL_WARP, {operands})"),
            Exchange::Ballot if self == Self::Hip => format!("__ballot({operands})"),
            Exchange::Ballot => format!("__ballot_sync(SYCL_WARP, {operands})"),
            Exchange::Barrier => format!("({}, false)", self.sub_group_barrier()),
            Exchange::ReduceAdd => format!("sycl_reduce_add({operands})"),
            Exchange::ReduceMin => format!("sycl_reduce_min({operands})"),
            Exchange::ReduceMax => format!("sycl_reduce_max({operands})"),
            Exchange::ReduceAnd => format!("sycl_reduce_and({operands})"),
            Exchange::ReduceOr => format!("sycl_reduce_or({operands})"),
            Exchange::ReduceXor => format!("sycl_reduce_xor({operands})"),
        }
    }

    fn sub_group_barrier(self) -> &'static str {
        match self {
            Self::Cuda => "__syncwarp(SYCL_WARP)",
            Self::Hip => {
                "__builtin_amdgcn_fence(__ATOMIC_RELEASE, \"wavefront\"), __builtin_amdgcn_wave_barrier(), \
                 __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, \"wavefront\")"
            }
            _ => "sub_group_barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
        }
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
        let family = match self {
            Self::Host => "sycl",
            _ if scalar.bits() == 64 => "atom",
            _ => "atomic",
        };
        self.pick(format!("atomic{cuda}"), format!("{family}_{opencl}"))
    }

    /// Stores a fault's code. Many work-items may do so at once, and any one of their codes may stay.
    pub(super) fn report_fault(self, slot: &str, code: &str) -> String {
        match self {
            Self::OpenCl { .. } => format!("atomic_xchg(&{slot}, {code});"),
            _ => format!("{slot} = {code};"),
        }
    }

    pub(super) fn address_space(self, region: Region) -> &'static str {
        match (self, region) {
            (Self::OpenCl { .. }, Region::Local) => "__local ",
            (Self::OpenCl { .. }, Region::Global(_)) => "__global ",
            _ => "",
        }
    }

    pub(super) fn pointer(self, region: Region, to: Scalar) -> String {
        format!("{}{}*", self.address_space(region), self.scalar(to))
    }

    pub(super) fn scalar(self, scalar: Scalar) -> &'static str {
        match scalar {
            Scalar::Bool => "bool",
            Scalar::I8 if self == Self::Host => "signed char",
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
