//! The bytes of a bundle file, which docs/ahead-of-time.md lays out.
//!
//! Every release must read version 1. A reader skips a record whose tag it does not know, and the
//! bytes after the last field that it knows, so both can be added without a new version.

use std::collections::{HashMap, hash_map::Entry};
use std::ops::Range;

use xxhash_rust::xxh3::xxh3_128;

use super::file::cannot;
use super::{BundleFile, KernelDescription, ParamDescription};
use crate::Target;

const MAGIC: &[u8; 8] = b"\x89SYCLAOT";
const VERSION: u32 = 1;
/// The magic, the version and the file's length.
pub(super) const HEADER_LEN: usize = 20;
const CHECKSUM_LEN: usize = 16;

const KERNEL_TAG: u32 = 1;
const IMAGE_TAG: u32 = 2;

const MAX_FILE_LEN: usize = 1 << 30;
const MAX_KERNELS: usize = 1 << 16;
const MAX_IMAGES: usize = 1 << 20;
const MAX_TEXT_LEN: usize = 1 << 16;
/// For parameters, aspects and extents.
const MAX_LIST_LEN: usize = 1 << 10;

const REBUILD: &str = "Build or copy it again.";

/// The error says why the file cannot be opened, and what to do.
type Result<T> = std::result::Result<T, String>;

#[derive(Default)]
pub(super) struct Contents {
    pub kernels: Vec<KernelDescription>,
    pub images: Vec<ImageRecord>,
}

pub(super) struct ImageRecord {
    /// An index into the kernels.
    pub kernel: usize,
    /// The error is a name that this release does not know.
    pub target: Result<Target>,
    pub fingerprint: u128,
    /// Within the file.
    pub code: Range<usize>,
}

fn malformed(what: &str) -> String {
    format!("it is malformed: {what}. {REBUILD}")
}

fn within(count: usize, limit: usize, what: &str) -> Result<usize> {
    match count <= limit {
        true => Ok(count),
        false => Err(format!("it has more than the limit of {limit} {what}.")),
    }
}

/// Checks the header, which is all of the file that it needs.
pub(super) fn declared_len(bytes: &[u8]) -> Result<usize> {
    if bytes.iter().zip(MAGIC).any(|(byte, expected)| byte != expected) {
        return Err("it is not a bundle file, or its start is damaged. Give one that \
                    `BundleBuilder` wrote."
            .into());
    }
    if bytes.len() < HEADER_LEN {
        return Err(format!("it is truncated, after {} bytes. {REBUILD}", bytes.len()));
    }
    let mut header = Reader { bytes, at: MAGIC.len() };
    let (version, len) = (header.u32()?, header.u64()?);
    if version > VERSION {
        return Err(format!(
            "it has format version {version}, which is newer than the version {VERSION} that this \
             release reads. Update sycl, or build the file again with this release."
        ));
    }
    if version == 0 || len < HEADER_LEN + CHECKSUM_LEN {
        return Err(format!("its header is damaged. {REBUILD}"));
    }
    if len > MAX_FILE_LEN {
        return Err(format!(
            "its header gives {len} bytes, past the limit of {MAX_FILE_LEN}, so it is damaged or \
             too large. {REBUILD}"
        ));
    }
    Ok(len)
}

pub(super) fn decode(bytes: &[u8]) -> Result<Contents> {
    let (len, present) = (declared_len(bytes)?, bytes.len());
    if present < len {
        return Err(format!("it is truncated: it has {present} of its {len} bytes. {REBUILD}"));
    }
    if present > len {
        return Err(format!("it is damaged: it goes on after its {len} bytes. {REBUILD}"));
    }
    let (checked, checksum) = bytes.split_at(len - CHECKSUM_LEN);
    if xxh3_128(checked).to_le_bytes() != checksum {
        return Err(format!("it is damaged: its checksum does not match. {REBUILD}"));
    }
    let mut records = Reader { bytes: checked, at: HEADER_LEN };
    let (mut contents, mut symbols) = (Contents::default(), HashMap::new());
    while records.at < checked.len() {
        match (records.u32()?, records.block()?) {
            (KERNEL_TAG, mut record) => {
                within(contents.kernels.len() + 1, MAX_KERNELS, "kernels")?;
                let kernel = record.kernel()?;
                let Entry::Vacant(entry) = symbols.entry(kernel.symbol.clone()) else {
                    return Err(malformed("two kernels have one symbol"));
                };
                entry.insert(contents.kernels.len());
                contents.kernels.push(kernel);
            }
            (IMAGE_TAG, mut record) => {
                within(contents.images.len() + 1, MAX_IMAGES, "images")?;
                contents.images.push(record.image(&symbols)?);
            }
            _ => {}
        }
    }
    Ok(contents)
}

/// Reads fields from `at` to the end of `bytes`, which start where the file does.
struct Reader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Reader<'_> {
    fn skip(&mut self, len: usize) -> Result<Range<usize>> {
        if len > self.bytes.len() - self.at {
            return Err(malformed("a field runs past the end of its record"));
        }
        self.at += len;
        Ok(self.at - len..self.at)
    }

    fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        let start = self.skip(N)?.start;
        Ok(std::array::from_fn(|index| self.bytes[start + index]))
    }

    fn u32(&mut self) -> Result<u32> {
        self.array().map(u32::from_le_bytes)
    }

    fn u64(&mut self) -> Result<usize> {
        self.array().map(usize::from_le_bytes)
    }

    /// Zero stands for `None`.
    fn optional(&mut self) -> Result<Option<usize>> {
        Ok(Some(self.u64()?).filter(|&number| number != 0))
    }

    fn block(&mut self) -> Result<Self> {
        let len = self.u32()?;
        let range = self.skip(len as usize)?;
        Ok(Self { bytes: &self.bytes[..range.end], at: range.start })
    }

    fn text(&mut self) -> Result<String> {
        let Self { bytes, at } = self.block()?;
        within(bytes.len() - at, MAX_TEXT_LEN, "bytes in a name")?;
        str::from_utf8(&bytes[at..]).map(String::from).map_err(|_| malformed("a name is not UTF-8"))
    }

    /// Such a name goes into C++ as it is.
    fn identifier(&mut self) -> Result<String> {
        let text = self.text()?;
        let is_plain = text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        match is_plain && text.starts_with(|c: char| !c.is_ascii_digit()) {
            true => Ok(text),
            false => Err(malformed("a symbol, kind or aspect is not a C identifier")),
        }
    }

    fn list<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let len = within(self.u32()? as usize, MAX_LIST_LEN, "items in one of a kernel's lists")?;
        (0..len).map(|_| item(self)).collect()
    }

    fn kernel(&mut self) -> Result<KernelDescription> {
        Ok(KernelDescription {
            symbol: self.identifier()?,
            name: self.text()?,
            instance: self.text()?,
            file: self.text()?,
            line: self.u32()?,
            column: self.u32()?,
            dimensions: self.optional()?,
            has_groups: self.u32()? & 1 == 1,
            reqd_sub_group_size: self.optional()?,
            reqd_work_group_size: self.list(Self::u64)?,
            device_has: self.list(Self::identifier)?,
            params: self.list(|params| params.block()?.param())?,
        })
    }

    fn param(&mut self) -> Result<ParamDescription> {
        Ok(ParamDescription {
            name: self.text()?,
            kind: self.identifier()?,
            size: self.u64()?,
            offset: self.u64()?,
            element_size: self.u64()?,
        })
    }

    fn image(&mut self, symbols: &HashMap<String, usize>) -> Result<ImageRecord> {
        let kernel = symbols.get(&self.text()?).copied();
        let kernel = kernel.ok_or_else(|| malformed("an image follows no kernel of its symbol"))?;
        let name = self.text()?;
        // What is an alias today may be a target of its own in a later release.
        let target = name.parse::<Target>().ok().filter(|target| target.stored_name() == name);
        let fingerprint = u128::from_le_bytes(self.array()?);
        let Self { bytes, at } = self.block()?;
        Ok(ImageRecord { kernel, target: target.ok_or(name), fingerprint, code: at..bytes.len() })
    }
}

/// Puts a file together. A kernel goes before its images.
pub struct Writer(Vec<u8>);

impl Default for Writer {
    fn default() -> Self {
        Self([&MAGIC[..], &VERSION.to_le_bytes(), &0_u64.to_le_bytes()].concat())
    }
}

impl Writer {
    pub fn kernel(&mut self, kernel: &KernelDescription) {
        self.u32(KERNEL_TAG).block(|record| {
            record.text(&kernel.symbol).text(&kernel.name).text(&kernel.instance);
            record.text(&kernel.file).u32(kernel.line).u32(kernel.column);
            record.u64(kernel.dimensions.unwrap_or(0)).u32(kernel.has_groups.into());
            record.u64(kernel.reqd_sub_group_size.unwrap_or(0));
            record.list(&kernel.reqd_work_group_size, |list, &extent| list.u64(extent));
            record.list(&kernel.device_has, |list, aspect| list.text(aspect));
            record.list(&kernel.params, |list, param| list.block(|block| block.param(param)))
        });
    }

    pub fn image(&mut self, symbol: &str, target: Target, fingerprint: u128, code: &[u8]) {
        self.u32(IMAGE_TAG).block(|record| {
            record.text(symbol).text(&target.stored_name()).raw(&fingerprint.to_le_bytes());
            record.block(|block| block.raw(code))
        });
    }

    /// Reads the file back, so that none is made that a reader would refuse.
    pub fn finish(self) -> crate::Result<BundleFile> {
        let mut bytes = self.0;
        let len = bytes.len() + CHECKSUM_LEN;
        bytes[HEADER_LEN - size_of_val(&len)..HEADER_LEN].copy_from_slice(&len.to_le_bytes());
        bytes.extend(xxh3_128(&bytes).to_le_bytes());
        let contents = within(len, MAX_FILE_LEN, "bytes").and_then(|_| decode(&bytes));
        let contents = contents.map_err(|why| cannot("make the bundle", why))?;
        Ok(BundleFile::new(bytes, contents))
    }

    fn param(&mut self, param: &ParamDescription) -> &mut Self {
        self.text(&param.name).text(&param.kind);
        self.u64(param.size).u64(param.offset).u64(param.element_size)
    }

    fn raw(&mut self, bytes: &[u8]) -> &mut Self {
        self.0.extend_from_slice(bytes);
        self
    }

    fn u32(&mut self, number: u32) -> &mut Self {
        self.raw(&number.to_le_bytes())
    }

    fn u64(&mut self, number: usize) -> &mut Self {
        self.raw(&number.to_le_bytes())
    }

    /// A length that does not fit is in a file that `finish` refuses.
    fn block(&mut self, fill: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        let start = self.u32(0).0.len();
        let len = (fill(self).0.len() - start) as u32;
        self.0[start - size_of_val(&len)..start].copy_from_slice(&len.to_le_bytes());
        self
    }

    fn text(&mut self, text: &str) -> &mut Self {
        self.block(|block| block.raw(text.as_bytes()))
    }

    fn list<T>(
        &mut self,
        items: &[T],
        write: impl for<'a> Fn(&'a mut Self, &T) -> &'a mut Self,
    ) -> &mut Self {
        items.iter().fold(self.u32(items.len() as u32), write)
    }
}
