//! Compiled code on its way to a driver.

use std::fmt;

use sycl_core::{Backend, Errc, Error, Result};

/// A copy of compiled code that is aligned and followed by a zero byte. Drivers need both, and
/// bytes from `include_bytes!` or from a file have neither.
pub struct Binary {
    words: Vec<u64>,
    len: usize,
    pub format: Format,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    Spirv,
    /// An ELF file, with the `e_machine` field of its header.
    Elf(u16),
    Fatbin,
    OffloadBundle,
    Text,
    Unknown,
}

const ELF_CUDA: u16 = 190;
const ELF_AMDGPU: u16 = 224;

impl Binary {
    /// Copies `bytes`. A file that was cut short is refused, since CUDA and HIP take no length and would
    /// read past its end.
    pub fn new(backend: Backend, bytes: &[u8]) -> Result<Self> {
        let format = Format::of(bytes);
        if bytes.is_empty() || format.is_whole(bytes) != Some(true) {
            let message = format!(
                "cannot load {format}: it ends early, after {} bytes. Build or copy it again.",
                bytes.len()
            );
            return Err(Error::of(backend, Errc::Build, message));
        }
        let mut words = vec![0; bytes.len() / size_of::<u64>() + 1];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Ok(Self { words, len: bytes.len(), format })
    }

    /// The code. In memory a zero byte follows the slice, so that PTX can be passed as a C string.
    pub fn bytes(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.len]
    }
}

/// The little-endian number of `size` bytes at `offset`.
fn number(bytes: &[u8], offset: usize, size: usize) -> Option<usize> {
    let digits = bytes.get(offset..offset.checked_add(size)?)?;
    Some(digits.iter().rev().fold(0, |number, &digit| number << 8 | usize::from(digit)))
}

/// Whether `bytes` is long enough to hold `size` bytes at `offset`.
fn holds(bytes: &[u8], offset: usize, size: usize) -> Option<bool> {
    Some(offset.checked_add(size)? <= bytes.len())
}

impl Format {
    fn of(bytes: &[u8]) -> Self {
        match bytes {
            [0x03, 0x02, 0x23, 0x07, ..] => Self::Spirv,
            [0x7f, b'E', b'L', b'F', ..] => Self::Elf(number(bytes, 18, 2).unwrap_or(0) as u16),
            [0x50, 0xed, 0x55, 0xba, ..] => Self::Fatbin,
            _ if bytes.starts_with(b"__CLANG_OFFLOAD_BUNDLE__") => Self::OffloadBundle,
            [_, ..] if str::from_utf8(bytes).is_ok() => Self::Text,
            _ => Self::Unknown,
        }
    }

    /// Whether the file is as long as its headers say. `None` if a header is itself cut short.
    fn is_whole(self, bytes: &[u8]) -> Option<bool> {
        let field = |offset, size| number(bytes, offset, size);
        match self {
            Self::Spirv => is_whole_spirv(bytes),
            Self::Elf(_) => is_whole_elf(bytes),
            Self::Fatbin => holds(bytes, field(6, 2)?, field(8, 8)?),
            Self::OffloadBundle => {
                // The bundle's table has an entry for each code object: its offset, its size, the
                // length of its name, and the name.
                let mut entry = 32_usize;
                for _ in 0..field(24, 8)? {
                    holds(bytes, field(entry, 8)?, field(entry + 8, 8)?)?.then_some(())?;
                    entry = (entry + 24).checked_add(field(entry + 16, 8)?)?;
                }
                Some(entry <= bytes.len())
            }
            Self::Text | Self::Unknown => Some(true),
        }
    }
}

/// Whether a SPIR-V module is complete. SPIR-V states no total length, so this walks the instructions. A
/// whole module ends exactly at the end of a function.
fn is_whole_spirv(bytes: &[u8]) -> Option<bool> {
    const HEADER: usize = 20;
    const FUNCTION_END: usize = 56;
    let (mut offset, mut last) = (HEADER, 0);
    while offset < bytes.len() {
        last = number(bytes, offset, 2)?;
        offset += 4 * number(bytes, offset + 2, 2).filter(|&words| words > 0)?;
    }
    Some(offset == bytes.len() && last == FUNCTION_END)
}

fn is_whole_elf(bytes: &[u8]) -> Option<bool> {
    const CLASS_64: usize = 2;
    let field = |offset, size| number(bytes, offset, size);
    if field(4, 1)? != CLASS_64 {
        return Some(true);
    }
    // Linkers put the table of segments or the table of sections last, so a truncated file lacks part of
    // one of those tables.
    let segments = holds(bytes, field(32, 8)?, field(54, 2)? * field(56, 2)?)?;
    let sections = holds(bytes, field(40, 8)?, field(58, 2)? * field(60, 2)?)?;
    Some(segments && sections)
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match *self {
            Self::Spirv => "the SPIR-V module",
            Self::Elf(ELF_CUDA) => "the cubin",
            Self::Elf(ELF_AMDGPU) => "the hsaco",
            Self::Elf(_) => "the ELF file",
            Self::Fatbin => "the fatbin",
            Self::OffloadBundle => "the bundle of code objects",
            Self::Text => "the text as a binary",
            Self::Unknown => "the binary",
        })
    }
}

#[cfg(test)]
mod tests {
    use sycl_core::Backend;

    use super::{Binary, Format};

    fn file(magic: &[u8], len: usize, fields: &[(usize, u8)]) -> Vec<u8> {
        let mut bytes = magic.to_vec();
        bytes.resize(len, 0);
        fields.iter().for_each(|&(offset, value)| bytes[offset] = value);
        bytes
    }

    #[test]
    fn a_whole_file_is_copied_and_every_shorter_one_is_refused() {
        let bundle = b"__CLANG_OFFLOAD_BUNDLE__";
        for (format, magic, len, fields) in [
            (
                Format::Spirv,
                &b"\x03\x02\x23\x07"[..],
                32,
                &[(20, 17), (22, 2), (28, 56), (30, 1)][..],
            ),
            (Format::Elf(190), b"\x7fELF", 200, &[(4, 2), (18, 190), (40, 72), (58, 64), (60, 2)]),
            (Format::Fatbin, b"\x50\xed\x55\xba", 116, &[(6, 16), (8, 100)]),
            (Format::OffloadBundle, bundle, 90, &[(24, 1), (32, 60), (40, 30), (48, 4)]),
        ] {
            let bytes = file(magic, len, fields);
            let binary = Binary::new(Backend::OpenCl, &bytes).unwrap();
            assert_eq!((binary.format, binary.bytes()), (format, &bytes[..]));
            for len in (magic.len()..len).chain([0]) {
                assert!(Binary::new(Backend::OpenCl, &bytes[..len]).is_err(), "{format} of {len}");
            }
        }
    }
}
