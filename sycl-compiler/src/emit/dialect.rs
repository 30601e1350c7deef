//! What differs between the C dialects.

use crate::ir::{Scalar, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dialect {
    /// CUDA C++, which is HIP C++ too. Compile it with contraction into fused multiply-adds off.
    Cuda,
    /// OpenCL C 1.2.
    OpenCl,
}

impl Dialect {
    fn pick<T>(self, cuda: T, opencl: T) -> T {
        match self {
            Self::Cuda => cuda,
            Self::OpenCl => opencl,
        }
    }

    pub(super) fn preamble(self, uses_f64: bool) -> String {
        let fp64 = if uses_f64 { "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" } else { "" };
        self.pick(String::new(), format!("#pragma OPENCL FP_CONTRACT OFF\n{fp64}"))
    }

    pub(super) fn entry_point(self) -> &'static str {
        self.pick("extern \"C\" __global__ void", "__kernel void")
    }

    pub(super) fn restrict(self) -> &'static str {
        self.pick("__restrict__", "restrict")
    }

    /// A grid has rows, since HIP allows fewer than 2^32 threads in one.
    pub(super) fn work_item(self) -> &'static str {
        self.pick(
            "((unsigned long long)blockIdx.y * gridDim.x + blockIdx.x) * blockDim.x + threadIdx.x",
            "get_global_id(0)",
        )
    }

    /// Many work-items may report at once. Any one of their codes may stay.
    pub(super) fn report_fault(self, code: usize) -> String {
        match self {
            Self::Cuda => format!("fault_codes[fault_slot] = {code}u;"),
            Self::OpenCl => format!("atomic_xchg(fault_codes + fault_slot, {code}u);"),
        }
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

    pub(super) fn ty(self, ty: Type) -> String {
        match ty {
            Type::Scalar(scalar) => self.scalar(scalar).into(),
            Type::Pointer(to) => format!("{}{}*", self.pick("", "__global "), self.scalar(to)),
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
