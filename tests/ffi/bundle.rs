//! Writes the test kernels into a bundle file, for the targets after its path.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut arguments = std::env::args().skip(1);
    let path = arguments.next().ok_or("give the file's path, and its targets")?;
    let targets: Vec<_> = arguments.map(|target| target.parse()).collect::<Result<_, _>>()?;
    let builder = sycl::BundleBuilder::new().kernels(sycl_ffi_tests::EXPORTS.kernels());
    Ok(builder.targets(targets).build()?.write(path)?)
}
