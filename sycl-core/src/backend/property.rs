//! The facts about a device that the runtime itself does not need, and so asks of a driver only
//! when a program does. They answer SYCL's device descriptors.

/// A kind of number in a kernel.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I8,
    I16,
    I32,
    I64,
    F16,
    F32,
    F64,
}

impl Scalar {
    pub fn bytes(self) -> u64 {
        match self {
            Self::I8 => 1,
            Self::I16 | Self::F16 => 2,
            Self::I32 | Self::F32 => 4,
            Self::I64 | Self::F64 => 8,
        }
    }
}

/// A number that describes a device. Sizes are in bytes, and a yes or no is 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// The PCI vendor id, or the one that Khronos gave to a vendor without.
    VendorId,
    /// The most work-items of a group along one of the driver's axes. Axis 0 is x.
    MaxWorkItems(usize),
    MaxMegahertz,
    AddressBits,
    PreferredVectorWidth(Scalar),
    NativeVectorWidth(Scalar),
    /// The size of all arguments of a kernel together.
    MaxParameterSize,
    /// The alignment of a new allocation, in bits.
    BaseAlignmentBits,
    /// The bits of [`float_features`] that a kind of float has.
    FloatFeatures(Scalar),
    /// Of global memory: 0 for no cache, 1 for one that only reads, and 2 for one that writes too.
    CacheType,
    CacheLineSize,
    CacheSize,
    MaxConstantBufferSize,
    MaxConstantArguments,
    /// 0 for no local memory, 1 for dedicated storage, and 2 for a part of global memory.
    LocalMemoryType,
    HasErrorCorrection,
    SharesHostMemory,
    /// The bits of [`atomic_features`] that atomic operations have.
    AtomicFeatures,
    /// The bits of [`atomic_features`] that fences have.
    FenceFeatures,
    TimerNanoseconds,
    PrintfBufferSize,
    /// OpenCL's own question, as is the next: whether `clEnqueueNativeKernel` works.
    RunsNativeKernels,
    PrefersUserSync,
}

/// A text that describes an OpenCL device or its platform. Extensions are parted by spaces.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextProperty {
    Extensions,
    Profile,
    PlatformExtensions,
    PlatformProfile,
}

/// The bits of [`Property::FloatFeatures`], which are OpenCL's.
pub mod float_features {
    pub const DENORM: u64 = 1;
    pub const INF_NAN: u64 = 2;
    pub const ROUND_TO_NEAREST: u64 = 4;
    pub const ROUND_TO_ZERO: u64 = 8;
    pub const ROUND_TO_INF: u64 = 16;
    pub const FMA: u64 = 32;
    pub const SOFT_FLOAT: u64 = 64;
    pub const ROUNDED_DIVIDE_SQRT: u64 = 128;

    /// What arithmetic has that follows IEEE 754 in its default rounding mode.
    pub const IEEE_TO_NEAREST: u64 = DENORM | INF_NAN | ROUND_TO_NEAREST | FMA;
    /// All of IEEE 754.
    pub const IEEE: u64 = IEEE_TO_NEAREST | ROUND_TO_ZERO | ROUND_TO_INF | ROUNDED_DIVIDE_SQRT;
}

/// The bits of [`Property::AtomicFeatures`] and [`Property::FenceFeatures`], which are OpenCL's.
pub mod atomic_features {
    pub const RELAXED: u64 = 1;
    pub const ACQUIRE_RELEASE: u64 = 2;
    pub const SEQ_CST: u64 = 4;
    pub const WORK_GROUP: u64 = 16;
    pub const DEVICE: u64 = 32;
    pub const SYSTEM: u64 = 64;

    /// Every order, among all the work-items of one device.
    pub const WITHIN_THE_DEVICE: u64 = RELAXED | ACQUIRE_RELEASE | SEQ_CST | WORK_GROUP | DEVICE;
}
