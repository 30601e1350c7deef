use std::fmt;

crate::named_enum! {
    /// A capability that a device has or lacks. It prints under its SYCL name.
    #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
    #[non_exhaustive]
    pub enum Aspect {
        /// The device is a processor that could run the host program.
        Cpu = "cpu",
        /// The device is a graphics processor.
        Gpu = "gpu",
        /// The device is a dedicated accelerator.
        Accelerator = "accelerator",
        /// The device has fixed functions only.
        Custom = "custom",
        /// The device is simulated, and not meant for speed.
        Emulated = "emulated",
        /// An ordinary host debugger can stop inside a kernel.
        HostDebuggable = "host_debuggable",
        /// The device has 16-bit floats.
        Fp16 = "fp16",
        /// The device has 64-bit floats.
        Fp64 = "fp64",
        /// The device has 64-bit atomic operations.
        Atomic64 = "atomic64",
        /// Kernels can be compiled for the device while the program runs.
        OnlineCompiler = "online_compiler",
        /// The device runs code from the ordinary host compiler.
        Native = "native",
        /// The device runs code from a compiler of its own, such as PTX or SPIR-V.
        Offload = "offload",
    }
}

impl fmt::Display for Aspect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
