//! Replacements for the C library's headers. NVRTC has none, and hipRTC cannot read the system's, but nearly every
//! header of an application includes some.

use std::ffi::{CStr, CString};

/// A header that a run-time compiler is given as text.
#[derive(Clone, Copy)]
pub struct Header {
    pub name: &'static CStr,
    pub text: &'static CStr,
}

/// A constant text that ends in a zero, as a C string.
pub const fn c_text(text: &str) -> &CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!("the text ends in its only zero"),
    }
}

const C_LIBRARY: &CStr = c_text(concat!(include_str!("headers/c_library.h"), "\0"));

#[rustfmt::skip]
const NAMES: [&CStr; 18] = [
    c"assert.h", c"cassert", c"float.h", c"cfloat", c"limits.h", c"climits", c"math.h", c"cmath", c"stddef.h",
    c"cstddef", c"stdint.h", c"cstdint", c"stdio.h", c"cstdio", c"stdlib.h", c"cstdlib", c"string.h", c"cstring",
];

/// One text serves under every name.
pub fn standard_headers() -> impl Iterator<Item = Header> {
    NAMES.into_iter().map(|name| Header { name, text: C_LIBRARY })
}

/// Whether the source, or an option such as `--pre-include`, may name a header.
pub(crate) fn may_include(source: &CStr, options: &[CString]) -> bool {
    let mut texts = options.iter().map(CString::as_c_str).chain([source]);
    texts.any(|text| text.to_string_lossy().contains("include"))
}
