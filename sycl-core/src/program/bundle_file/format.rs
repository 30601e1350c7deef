//! The bytes of a bundle file, which docs/ahead-of-time.md lays out.
//!
//! Every release must read version 1. A reader skips a record whose tag it does not know, and the
//! bytes after the last field that it knows, so both can be added without a new version.

use std::alloc::Layout;
use std::collections::{HashMap, hash_map::Entry};
use std::ops::Range;

use sycl_abi::plan::Variant;
use sycl_abi::{ParamKind, Target};
use xxhash_rust::xxh3::xxh3_128;

use super::{Case, ElementType, Field, KernelDescription, ParamDescription, StoredPlan, TypeShape};

pub(super) const MAGIC: &[u8; 8] = b"\x89SYCLAOT";
pub(super) const VERSION: u32 = 1;
/// The magic, the version and the file's length.
pub(super) const HEADER_LEN: usize = 20;
pub(super) const CHECKSUM_LEN: usize = 16;

pub(super) const KERNEL_TAG: u32 = 1;
pub(super) const IMAGE_TAG: u32 = 2;
pub(super) const TYPES_TAG: u32 = 3;
pub(super) const PLAN_TAG: u32 = 4;
pub(super) const CASE_TAG: u32 = 5;
// The strided variant has tags of its own, since a reader that does not know it would take it for the pitched one.
pub(super) const STRIDED_PLAN_TAG: u32 = 6;
pub(super) const STRIDED_CASE_TAG: u32 = 7;

// The shapes of a type.
pub(super) const NUMBER: u32 = 0;
pub(super) const ARRAY: u32 = 1;
pub(super) const STRUCT: u32 = 2;

pub(super) const MAX_FILE_LEN: usize = 1 << 30;
const MAX_KERNELS: usize = 1 << 16;
const MAX_IMAGES: usize = 1 << 20;
/// Parsing a target's name is slow, so each distinct name is parsed once, and their number is limited.
const MAX_TARGETS: usize = 1 << 10;
const MAX_TEXT_LEN: usize = 1 << 16;
/// The limit for every list but that of faults.
const MAX_LIST_LEN: usize = 1 << 10;
const MAX_FAULTS: usize = 1 << 20;
const MAX_TYPE_DEPTH: usize = 64;

const REBUILD: &str = "Build or copy it again.";

/// The error says why the file cannot be opened, and what to do.
type Result<T> = std::result::Result<T, String>;

#[derive(Default)]
pub(super) struct Contents {
    /// The whole file. [`decode`] leaves it empty, for its caller to fill in.
    pub bytes: Vec<u8>,
    pub kernels: Vec<KernelDescription>,
    pub images: Vec<ImageRecord>,
}

pub(super) struct ImageRecord {
    /// An index into the kernels.
    pub kernel: usize,
    /// The target, or its name if this release does not know that.
    pub target: Result<Target>,
    pub fingerprint: u128,
    /// The image's bytes within the file.
    pub code: Range<usize>,
    pub cases: Vec<Case>,
}

fn malformed(what: &str) -> String {
    format!("it is malformed: {what}. {REBUILD}")
}

pub(super) fn within(count: usize, limit: usize, what: &str) -> Result<usize> {
    match count <= limit {
        true => Ok(count),
        false => Err(format!("it has more than the limit of {limit} {what}.")),
    }
}

/// Checks the header, and returns the file length that it declares. `bytes` need hold only the header.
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
    let mut targets = HashMap::new();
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
                contents.images.push(record.image(&symbols, &mut targets)?);
                within(targets.len(), MAX_TARGETS, "targets")?;
            }
            (TYPES_TAG, mut record) => {
                let params = &mut contents.kernels[record.owner(&symbols)?].params;
                let elements = record.list(|list| list.block()?.element_type(1))?;
                params.iter_mut().zip(elements).for_each(|(param, it)| param.element = it);
            }
            (PLAN_TAG | STRIDED_PLAN_TAG, mut record) => {
                let kernel = record.owner(&symbols)?;
                contents.kernels[kernel].plans.push(record.plan()?);
            }
            (tag @ (CASE_TAG | STRIDED_CASE_TAG), mut record) => {
                let image = contents.images.last_mut();
                let image = image.ok_or_else(|| malformed("a case follows no image"))?;
                image.cases.push(record.case(tag == STRIDED_CASE_TAG)?);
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

    /// A text that must be a C identifier, because generated headers contain it unquoted.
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
            plans: Vec::new(),
        })
    }

    fn param(&mut self) -> Result<ParamDescription> {
        let param = ParamDescription {
            name: self.text()?,
            kind: self.identifier()?,
            size: self.u64()?,
            offset: self.u64()?,
            element_size: self.u64()?,
            dimensions: 0,
            element: None,
        };
        let is_nd = param.kind().is_some_and(ParamKind::is_nd);
        Ok(ParamDescription { dimensions: if is_nd { self.u64()? } else { 0 }, ..param })
    }

    /// The index of the kernel whose symbol comes next.
    fn owner(&mut self, symbols: &HashMap<String, usize>) -> Result<usize> {
        let kernel = symbols.get(&self.text()?).copied();
        kernel.ok_or_else(|| malformed("a record follows no kernel of its symbol"))
    }

    /// Reads a type, or `None` from an empty block. A shape from a later release counts as a struct with
    /// no known field.
    fn element_type(&mut self, depth: usize) -> Result<Option<ElementType>> {
        if self.at == self.bytes.len() {
            return Ok(None);
        }
        within(depth, MAX_TYPE_DEPTH, "levels in a type")?;
        let inner = |outer: &mut Self| {
            outer.block()?.element_type(depth + 1)?.ok_or_else(|| malformed("a type lacks a part"))
        };
        let (name, layout) = (self.text()?, Layout::from_size_align(self.u64()?, self.u64()?));
        let layout = layout.map_err(|_| malformed("no type has such a size and alignment"))?;
        let shape = match self.u32()? {
            NUMBER => TypeShape::Number,
            ARRAY => {
                let len = self.u64()?;
                TypeShape::Array(inner(self)?.into(), len)
            }
            STRUCT => TypeShape::Struct(
                self.list(|it| Ok(Field { name: it.text()?, offset: it.u64()?, ty: inner(it)? }))?,
            ),
            _ => TypeShape::Struct(Vec::new()),
        };
        Ok(Some(ElementType { name, layout, shape }))
    }

    fn plan(&mut self) -> Result<StoredPlan> {
        Ok(StoredPlan {
            convention: self.u32()?,
            flags: self.u32()?,
            group_size: self.optional()?,
            sub_group_size: self.optional()?,
            coarsening_factor: self.u64()?,
            array_bytes: self.u64()?,
            pure_outputs: self.u64()?,
            faults: (0..within(self.u32()? as usize, MAX_FAULTS, "faults in a kernel")?)
                .map(|_| Ok((self.text()?, self.text()?, self.u32()?)))
                .collect::<Result<_>>()?,
        })
    }

    fn case(&mut self, is_strided: bool) -> Result<Case> {
        Ok(Case {
            variant: match self.u32()? {
                _ if is_strided => Variant::STRIDED,
                0 => Variant::PLAIN,
                _ => Variant::PITCHED,
            },
            sub_groups: self.u32()?.checked_sub(1).map(|it| it != 0),
            architecture: self.list(|list| Ok([list.u32()?, list.u32()?]))?.pop(),
            has: self.list(Self::identifier)?,
            lacks: self.list(Self::identifier)?,
        })
    }

    fn image(
        &mut self,
        symbols: &HashMap<String, usize>,
        targets: &mut HashMap<String, Option<Target>>,
    ) -> Result<ImageRecord> {
        let (kernel, name) = (self.owner(symbols)?, self.text()?);
        // Only a target's exact stored name counts, since what is an alias today may be a target of its
        // own in a later release.
        let look_up = || name.parse::<Target>().ok().filter(|target| target.stored_name() == name);
        let target = *targets.entry(name.clone()).or_insert_with(look_up);
        let fingerprint = u128::from_le_bytes(self.array()?);
        let Self { bytes, at } = self.block()?;
        let (target, code) = (target.ok_or(name), at..bytes.len());
        Ok(ImageRecord { kernel, target, fingerprint, code, cases: Vec::new() })
    }
}
