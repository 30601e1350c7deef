//! Runs cbindgen on the C interface.

use crate::tools::write_or_compare;
use crate::{Result, workspace};

pub fn run(check: bool) -> Result {
    let folder = workspace().join("sycl-ffi");
    let config = cbindgen::Config::from_file(folder.join("cbindgen.toml"))?;
    let builder = cbindgen::Builder::new().with_config(config).with_src(folder.join("src/lib.rs"));
    let mut header = Vec::new();
    builder.generate()?.write(&mut header);
    write_or_compare("sycl-ffi/include/sycl/sycl.h", &String::from_utf8(header)?, check, "header")
}
