//! Writes `kernels.hpp` and the runtime's headers into the folder that it is given.

fn main() -> sycl::Result<()> {
    kernels::EXPORTS.write_headers(std::env::args_os().nth(1).unwrap_or("include".into()))
}
