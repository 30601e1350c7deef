//! Writes the test kernels as SPIR-V into a bundle file, and prints its header.

fn main() -> sycl::Result<()> {
    let builder = sycl::BundleBuilder::new().kernels(sycl_ffi_tests::EXPORTS.kernels());
    let bundle = builder.target(sycl::Target::SPIR64).build()?;
    bundle.write(std::env::args_os().nth(1).expect("give the file's path"))?;
    sycl::header::of_bundle(&bundle, "kernels").map(|header| print!("{header}"))
}
