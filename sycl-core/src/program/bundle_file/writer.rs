//! Writes the bytes that [`format`](super::format) reads.

use sycl_abi::Target;
use xxhash_rust::xxh3::xxh3_128;

use super::file::cannot;
use super::format::*;
use super::{
    BundleFile, Case, ElementType, KernelDescription, ParamDescription, StoredPlan, TypeShape,
};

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
        let elements = Vec::from_iter(kernel.params.iter().map(ParamDescription::element));
        self.u32(TYPES_TAG).block(|record| {
            record.text(&kernel.symbol).list(&elements, |list, element| {
                list.block(|block| element.iter().fold(block, |block, ty| block.element_type(ty)))
            })
        });
    }

    pub fn plan(&mut self, symbol: &str, plan: &StoredPlan) {
        self.u32(if plan.variant().is_strided() { STRIDED_PLAN_TAG } else { PLAN_TAG }).block(
            |record| {
                record.text(symbol).u32(plan.convention).u32(plan.flags);
                record.u64(plan.group_size.unwrap_or(0)).u64(plan.sub_group_size.unwrap_or(0));
                record.u64(plan.coarsening_factor).u64(plan.array_bytes).u64(plan.pure_outputs);
                record.list(&plan.faults, |list, (message, file, line)| {
                    list.text(message).text(file).u32(*line)
                })
            },
        );
    }

    /// A case of the last image.
    pub fn case(&mut self, case: &Case) {
        self.u32(if case.variant.is_strided() { STRIDED_CASE_TAG } else { CASE_TAG }).block(
            |record| {
                record.u32(case.variant.has_offsets().into());
                record.u32(case.sub_groups.map_or(0, |it| 1 + u32::from(it)));
                record.list(case.architecture.as_slice(), |list, &[family, number]| {
                    list.u32(family).u32(number)
                });
                record.list(&case.has, |list, name| list.text(name));
                record.list(&case.lacks, |list, name| list.text(name))
            },
        );
    }

    pub fn image(&mut self, symbol: &str, target: Target, fingerprint: u128, code: &[u8]) {
        self.u32(IMAGE_TAG).block(|record| {
            record.text(symbol).text(&target.stored_name()).raw(&fingerprint.to_le_bytes());
            record.block(|block| block.raw(code))
        });
    }

    /// Reads the file back, so that none is made that a reader would refuse.
    pub fn finish(self) -> crate::backend::Result<BundleFile> {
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
        self.u64(param.size).u64(param.offset).u64(param.element_size);
        if param.dimensions > 0 { self.u64(param.dimensions) } else { self }
    }

    fn element_type(&mut self, ty: &ElementType) -> &mut Self {
        self.text(&ty.name).u64(ty.layout.size()).u64(ty.layout.align());
        match &ty.shape {
            TypeShape::Number => self.u32(NUMBER),
            TypeShape::Array(element, len) => {
                self.u32(ARRAY).u64(*len).block(|block| block.element_type(element))
            }
            TypeShape::Struct(fields) => self.u32(STRUCT).list(fields, |list, field| {
                list.text(&field.name).u64(field.offset).block(|it| it.element_type(&field.ty))
            }),
        }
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

    /// Writes what `fill` adds, after its length. A length past 32 bits is cut, but `finish` refuses so large a file.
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
