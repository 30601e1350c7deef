//! Every known processor. To add one, add a row.

use super::Architecture;
use super::family::*;
use crate::Aspect::{self, Fp64};

/// What is known of one architecture.
pub(super) struct Row {
    /// The name of the constant in `Architecture`. In lower case it is the name that the architecture prints
    /// as.
    pub name: &'static str,
    pub architecture: Architecture,
    /// Other names, without the family's prefix.
    pub aliases: &'static [&'static str],
    /// The family and model that CPUID gives.
    pub models: &'static [(u32, u32)],
    /// What the vendor's compiler calls it, if that is not its own name.
    pub compiled_as: Option<&'static str>,
    /// Optional features for which the vendor's compiler refuses to make code.
    pub lacks: &'static [Aspect],
    /// The vendor's compiler refuses a kernel that requires smaller sub-groups.
    pub least_sub_group_size: usize,
}

impl Row {
    const fn or(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    const fn compiled_as(self, name: &'static str) -> Self {
        Self { compiled_as: Some(name), ..self }
    }

    const fn without(self, lacks: &'static [Aspect]) -> Self {
        Self { lacks, ..self }
    }

    const fn lanes_from(self, least_sub_group_size: usize) -> Self {
        Self { least_sub_group_size, ..self }
    }
}

const fn row(family: u32, number: u32) -> Row {
    let architecture = Architecture { family, number };
    Row {
        name: "",
        architecture,
        aliases: &[],
        models: &[],
        compiled_as: None,
        lacks: &[],
        least_sub_group_size: 1,
    }
}

/// The row of an Intel CPU. `generation` only orders the rows, and is never stored in a file.
const fn intel_cpu(generation: u32, models: &'static [(u32, u32)]) -> Row {
    Row { models, ..row(INTEL_CPU, generation) }
}

/// The row of an Intel GPU, from its IP version without the stepping.
const fn intel_gpu(major: u32, minor: u32) -> Row {
    row(INTEL_GPU, major << 8 | minor).lanes_from(if major < 20 { 8 } else { 16 })
}

/// The row of an NVIDIA GPU, from its compute capability, such as 90 for 9.0.
const fn nvidia_gpu(capability: u32) -> Row {
    row(NVIDIA_GPU, capability)
}

/// The row of an AMD GPU, from the parts of its gfx name: a decimal major version and two hexadecimal digits.
const fn amd_gpu(major: u32, rest: u32) -> Row {
    row(AMD_GPU, major << 8 | rest)
}

macro_rules! table {
    ($($name:ident = $row:expr;)*) => {
        #[allow(missing_docs, reason = "each is named as its vendor names it")]
        impl Architecture {
            $(pub const $name: Self = $row.architecture;)*
        }

        pub(super) const ROWS: &[Row] = &[$(Row { name: stringify!($name), ..$row },)*];
    };
}

table! {
    UNKNOWN = row(UNKNOWN, 0);
    X86_64 = row(X86_64, 0).or(&["amd64", "x64"]);

    INTEL_CPU_SPR = intel_cpu(1, &[(6, 0x8f)]).or(&["sapphirerapids"]);
    INTEL_CPU_EMR = intel_cpu(2, &[(6, 0xcf)]).or(&["emeraldrapids"]).compiled_as("spr");
    INTEL_CPU_GNR = intel_cpu(3, &[(6, 0xad), (6, 0xae)]).or(&["graniterapids"]);
    INTEL_CPU_DMR = intel_cpu(4, &[(19, 0x01)]).or(&["diamondrapids"]);

    INTEL_GPU_BDW = intel_gpu(8, 0);
    INTEL_GPU_SKL = intel_gpu(9, 0);
    INTEL_GPU_KBL = intel_gpu(9, 1);
    INTEL_GPU_CFL = intel_gpu(9, 2);
    INTEL_GPU_APL = intel_gpu(9, 3).or(&["bxt"]);
    INTEL_GPU_GLK = intel_gpu(9, 4);
    INTEL_GPU_WHL = intel_gpu(9, 5);
    INTEL_GPU_AML = intel_gpu(9, 6);
    INTEL_GPU_CML = intel_gpu(9, 7);
    INTEL_GPU_ICLLP = intel_gpu(11, 0).or(&["icl"]).without(&[Fp64]);
    INTEL_GPU_EHL = intel_gpu(11, 2).or(&["jsl"]).without(&[Fp64]);
    INTEL_GPU_TGLLP = intel_gpu(12, 0).or(&["tgl"]).without(&[Fp64]);
    INTEL_GPU_RKL = intel_gpu(12, 1).without(&[Fp64]);
    INTEL_GPU_ADL_S = intel_gpu(12, 2).or(&["rpl_s"]).without(&[Fp64]);
    INTEL_GPU_ADL_P = intel_gpu(12, 3).without(&[Fp64]);
    INTEL_GPU_ADL_N = intel_gpu(12, 4).without(&[Fp64]);
    INTEL_GPU_DG1 = intel_gpu(12, 10).without(&[Fp64]);
    INTEL_GPU_ACM_G10 = intel_gpu(12, 55).or(&["dg2_g10", "dg2"]).without(&[Fp64]);
    INTEL_GPU_ACM_G11 = intel_gpu(12, 56).or(&["dg2_g11"]).without(&[Fp64]);
    INTEL_GPU_ACM_G12 = intel_gpu(12, 57).or(&["dg2_g12"]).without(&[Fp64]);
    INTEL_GPU_PVC = intel_gpu(12, 60).lanes_from(16);
    INTEL_GPU_PVC_VG = intel_gpu(12, 61).lanes_from(16);
    INTEL_GPU_MTL_U = intel_gpu(12, 70).or(&["mtl_s", "arl_u", "arl_s"]);
    INTEL_GPU_MTL_H = intel_gpu(12, 71);
    INTEL_GPU_ARL_H = intel_gpu(12, 74);
    INTEL_GPU_BMG_G21 = intel_gpu(20, 1);
    INTEL_GPU_BMG_G31 = intel_gpu(20, 2);
    INTEL_GPU_LNL_M = intel_gpu(20, 4);
    INTEL_GPU_PTL_H = intel_gpu(30, 0);
    INTEL_GPU_PTL_U = intel_gpu(30, 1);
    INTEL_GPU_WCL = intel_gpu(30, 3);
    INTEL_GPU_NVL_S = intel_gpu(30, 4).or(&["nvl_hx", "nvl_ul"]);
    INTEL_GPU_NVL_U = intel_gpu(30, 5).or(&["nvl_h"]);
    INTEL_GPU_NVL_P = intel_gpu(35, 10);

    NVIDIA_GPU_SM_50 = nvidia_gpu(50);
    NVIDIA_GPU_SM_52 = nvidia_gpu(52);
    NVIDIA_GPU_SM_53 = nvidia_gpu(53);
    NVIDIA_GPU_SM_60 = nvidia_gpu(60);
    NVIDIA_GPU_SM_61 = nvidia_gpu(61);
    NVIDIA_GPU_SM_62 = nvidia_gpu(62);
    NVIDIA_GPU_SM_70 = nvidia_gpu(70);
    NVIDIA_GPU_SM_72 = nvidia_gpu(72);
    NVIDIA_GPU_SM_75 = nvidia_gpu(75);
    NVIDIA_GPU_SM_80 = nvidia_gpu(80);
    NVIDIA_GPU_SM_86 = nvidia_gpu(86);
    NVIDIA_GPU_SM_87 = nvidia_gpu(87);
    NVIDIA_GPU_SM_88 = nvidia_gpu(88);
    NVIDIA_GPU_SM_89 = nvidia_gpu(89);
    NVIDIA_GPU_SM_90 = nvidia_gpu(90);
    NVIDIA_GPU_SM_100 = nvidia_gpu(100);
    NVIDIA_GPU_SM_101 = nvidia_gpu(101);
    NVIDIA_GPU_SM_103 = nvidia_gpu(103);
    NVIDIA_GPU_SM_110 = nvidia_gpu(110);
    NVIDIA_GPU_SM_120 = nvidia_gpu(120);
    NVIDIA_GPU_SM_121 = nvidia_gpu(121);

    AMD_GPU_GFX700 = amd_gpu(7, 0x00);
    AMD_GPU_GFX701 = amd_gpu(7, 0x01);
    AMD_GPU_GFX702 = amd_gpu(7, 0x02);
    AMD_GPU_GFX703 = amd_gpu(7, 0x03);
    AMD_GPU_GFX704 = amd_gpu(7, 0x04);
    AMD_GPU_GFX705 = amd_gpu(7, 0x05);
    AMD_GPU_GFX801 = amd_gpu(8, 0x01);
    AMD_GPU_GFX802 = amd_gpu(8, 0x02);
    AMD_GPU_GFX803 = amd_gpu(8, 0x03);
    AMD_GPU_GFX805 = amd_gpu(8, 0x05);
    AMD_GPU_GFX810 = amd_gpu(8, 0x10);
    AMD_GPU_GFX900 = amd_gpu(9, 0x00);
    AMD_GPU_GFX902 = amd_gpu(9, 0x02);
    AMD_GPU_GFX904 = amd_gpu(9, 0x04);
    AMD_GPU_GFX906 = amd_gpu(9, 0x06);
    AMD_GPU_GFX908 = amd_gpu(9, 0x08);
    AMD_GPU_GFX909 = amd_gpu(9, 0x09);
    AMD_GPU_GFX90A = amd_gpu(9, 0x0a);
    AMD_GPU_GFX90C = amd_gpu(9, 0x0c);
    AMD_GPU_GFX940 = amd_gpu(9, 0x40);
    AMD_GPU_GFX941 = amd_gpu(9, 0x41);
    AMD_GPU_GFX942 = amd_gpu(9, 0x42);
    AMD_GPU_GFX950 = amd_gpu(9, 0x50);
    AMD_GPU_GFX1010 = amd_gpu(10, 0x10);
    AMD_GPU_GFX1011 = amd_gpu(10, 0x11);
    AMD_GPU_GFX1012 = amd_gpu(10, 0x12);
    AMD_GPU_GFX1013 = amd_gpu(10, 0x13);
    AMD_GPU_GFX1030 = amd_gpu(10, 0x30);
    AMD_GPU_GFX1031 = amd_gpu(10, 0x31);
    AMD_GPU_GFX1032 = amd_gpu(10, 0x32);
    AMD_GPU_GFX1033 = amd_gpu(10, 0x33);
    AMD_GPU_GFX1034 = amd_gpu(10, 0x34);
    AMD_GPU_GFX1035 = amd_gpu(10, 0x35);
    AMD_GPU_GFX1036 = amd_gpu(10, 0x36);
    AMD_GPU_GFX1100 = amd_gpu(11, 0x00);
    AMD_GPU_GFX1101 = amd_gpu(11, 0x01);
    AMD_GPU_GFX1102 = amd_gpu(11, 0x02);
    AMD_GPU_GFX1103 = amd_gpu(11, 0x03);
    AMD_GPU_GFX1150 = amd_gpu(11, 0x50);
    AMD_GPU_GFX1151 = amd_gpu(11, 0x51);
    AMD_GPU_GFX1152 = amd_gpu(11, 0x52);
    AMD_GPU_GFX1153 = amd_gpu(11, 0x53);
    AMD_GPU_GFX1200 = amd_gpu(12, 0x00);
    AMD_GPU_GFX1201 = amd_gpu(12, 0x01);
    AMD_GPU_GFX1250 = amd_gpu(12, 0x50);
    AMD_GPU_GFX1251 = amd_gpu(12, 0x51);
}
