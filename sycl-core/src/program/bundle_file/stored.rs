//! A kernel from its description alone.

use sycl_abi::plan::{Refusal, Source, Variant};
use sycl_abi::{Aspect, KernelInfo, ParamInfo, ParamKind, Properties};
use sycl_kernel::KernelId;
use sycl_kernel::entry::flaw_in;
use sycl_kernel::program::Code;

use super::KernelDescription;
use super::plan::CONVENTION;
use crate::backend::{Program, Result};

const IS_NEWER: &str =
    "a later release built it, in a way that this one cannot launch. Update sycl";

impl KernelDescription {
    /// Whether the other's images can be launched as this one's are, as in two files for two vendors.
    pub(crate) fn is_launched_like(&self, other: &Self) -> bool {
        (&self.symbol, &self.params, self.dimensions, self.has_groups)
            == (&other.symbol, &other.params, other.dimensions, other.has_groups)
            && self.plans.iter().all(|ours| {
                other.plans.iter().all(|it| it == ours || it.variant() != ours.variant())
            })
    }

    /// Makes a kernel that launches the images in the installed `file`, or says why it cannot. Plans come
    /// from the `alike` descriptions, since a file for other targets may have a variant that this file
    /// lacks. The kernel's memory is never freed.
    pub(crate) fn load(
        &'static self,
        file: usize,
        alike: &[&'static Self],
    ) -> Result<KernelId, String> {
        let info = self.info()?;
        let program = |variant| {
            let refuse = |message: &str| Refusal::new(message, Source::of_kernel(&info));
            let plan = alike.iter().flat_map(|it| &it.plans).find(|plan| plan.variant() == variant);
            let plan = plan.ok_or_else(|| {
                refuse(
                    "its bundle has no code for such arguments. Build it again with this release",
                )
            })?;
            if plan.convention != CONVENTION {
                return Err(refuse(IS_NEWER));
            } else if plan.prints() {
                return Err(refuse(
                    "it prints, which takes the function's own formats. Link its crate with \
                     `export_kernels!`, or build the bundle without the printing",
                ));
            }
            Ok(Program::new(info, plan.read(&info), Code::Stored { file }))
        };
        Ok(KernelId::stored(info, Variant::ALL.map(program)))
    }

    fn info(&'static self) -> Result<KernelInfo, String> {
        let params = self.params.iter().map(|param| match (param.kind(), &param.element) {
            (Some(ParamKind::Objects), _) => {
                Err(format!("`{}` takes objects, which only Rust can make", param.name))
            }
            (Some(kind), Some(element)) => {
                Ok(ParamInfo::new(&param.name, kind, element.layout)
                    .with_dimensions(param.dimensions))
            }
            _ => Err(IS_NEWER.into()),
        });
        let params = params.collect::<Result<Vec<_>, _>>()?.leak();
        let is_listed = |aspect: &Aspect| self.device_has.contains(&aspect.to_string());
        let properties = Properties {
            device_has: Some(Vec::from_iter(Aspect::ALL.iter().copied().filter(is_listed)).leak()),
            work_group_size: self.reqd_work_group_size(),
            sub_group_size: self.reqd_sub_group_size,
        };
        let (position, item) =
            ((&*self.file, self.line, self.column), (self.dimensions, self.has_groups));
        let info = KernelInfo::new((&self.name, || ""), position, item, params, properties);
        flaw_in(&info).map_or(Ok(info.with_instance(&self.instance)), |flaw| Err(flaw.into()))
    }
}
