//! What a bundle file says of a kernel.

use sycl_abi::{KernelInfo, ParamInfo, ParamKind};
use sycl_kernel::KernelId;

use super::{ElementType, StoredPlan};

/// A kernel's [`KernelInfo`], as a [`BundleFile`](super::BundleFile) holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KernelDescription {
    pub(super) symbol: String,
    pub(super) name: String,
    pub(super) instance: String,
    pub(super) file: String,
    pub(super) line: u32,
    pub(super) column: u32,
    pub(super) dimensions: Option<usize>,
    pub(super) has_groups: bool,
    pub(super) reqd_sub_group_size: Option<usize>,
    pub(super) reqd_work_group_size: Vec<usize>,
    pub(super) device_has: Vec<String>,
    pub(super) params: Vec<ParamDescription>,
    pub(super) plans: Vec<StoredPlan>,
}

impl KernelDescription {
    #[doc(hidden)]
    pub fn of(info: &KernelInfo) -> Self {
        Self {
            symbol: info.symbol(),
            name: info.name().into(),
            instance: info.instance().into(),
            file: info.file().into(),
            line: info.line(),
            column: info.column(),
            dimensions: info.dimensions(),
            has_groups: info.has_groups(),
            reqd_sub_group_size: info.reqd_sub_group_size(),
            reqd_work_group_size: info.reqd_work_group_size().unwrap_or_default().into(),
            device_has: info.device_has().iter().map(ToString::to_string).collect(),
            params: info.params().iter().map(ParamDescription::of).collect(),
            plans: Vec::new(),
        }
    }

    /// As `of`, with the types of the parameters.
    #[doc(hidden)]
    pub fn typed(kernel: KernelId) -> Self {
        let mut described = Self::of(kernel.info());
        for (param, layout) in described.params.iter_mut().zip(kernel.entry().layouts()) {
            param.element = layout.as_deref().map(ElementType::of);
        }
        described
    }

    /// All that a caller must agree with, such as `Item<1>, value f32, element_mut [f32; 2]`. Compiled
    /// programs have it in them, so its spelling never changes.
    #[doc(hidden)]
    pub fn signature(&self) -> String {
        let item = if self.has_groups { "NdItem" } else { "Item" };
        let item = self.dimensions.map(|dimensions| format!("{item}<{dimensions}>"));
        let params = self.params.iter().map(|param| match &param.element {
            Some(element) if param.dimensions > 0 => {
                format!("{}<{}> {element}", param.kind, param.dimensions)
            }
            Some(element) => format!("{} {element}", param.kind),
            None => param.kind.clone(),
        });
        Vec::from_iter(item.into_iter().chain(params)).join(", ")
    }

    /// `softmax_f32` for the symbol `sycl_softmax_f32_` and a hash.
    #[doc(hidden)]
    pub fn alias(&self) -> Option<&str> {
        let (words, _hash) = self.symbol.strip_prefix("sycl_")?.rsplit_once('_')?;
        words.starts_with(|c: char| c.is_ascii_alphabetic()).then_some(words)
    }

    /// The C identifier of its entry point. No other kernel in the file has it.
    pub fn symbol(&self) -> &str {
        &self.symbol
    }

    /// The function's path, such as `my_crate::softmax`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The path with its generic arguments, such as `my_crate::softmax<f32>`.
    pub fn instance(&self) -> &str {
        &self.instance
    }

    /// The file that defines the kernel.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line of the function's name, from 1.
    pub fn line(&self) -> u32 {
        self.line
    }

    /// The column of the function's name, from 1.
    pub fn column(&self) -> u32 {
        self.column
    }

    /// The `D` of the kernel's `Item<D>` or `NdItem<D>`.
    pub fn dimensions(&self) -> Option<usize> {
        self.dimensions
    }

    /// Whether the kernel takes an `NdItem`.
    pub fn has_groups(&self) -> bool {
        self.has_groups
    }

    /// The names of the aspects in its `device_has`. A later release may have written names that
    /// this one lacks.
    pub fn device_has(&self) -> impl ExactSizeIterator<Item = &str> {
        self.device_has.iter().map(String::as_str)
    }

    /// Its `reqd_work_group_size`.
    pub fn reqd_work_group_size(&self) -> Option<&[usize]> {
        Some(&self.reqd_work_group_size[..]).filter(|extents| !extents.is_empty())
    }

    /// Its `reqd_sub_group_size`.
    pub fn reqd_sub_group_size(&self) -> Option<usize> {
        self.reqd_sub_group_size
    }

    /// The parameters that `bind` takes, in order.
    pub fn params(&self) -> &[ParamDescription] {
        &self.params
    }
}

/// A parameter's [`ParamInfo`], as a [`BundleFile`](super::BundleFile) holds it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ParamDescription {
    pub(super) name: String,
    pub(super) kind: String,
    pub(super) size: usize,
    pub(super) offset: usize,
    pub(super) element_size: usize,
    pub(super) dimensions: usize,
    pub(super) element: Option<ElementType>,
}

impl ParamDescription {
    fn of(info: &ParamInfo) -> Self {
        Self {
            name: info.name().into(),
            kind: info.kind().name().into(),
            size: info.size(),
            offset: info.offset(),
            element_size: info.element_size(),
            dimensions: info.dimensions(),
            element: None,
        }
    }

    /// The type of the value, or of the buffer's elements, if it is known.
    #[doc(hidden)]
    pub fn element(&self) -> Option<&ElementType> {
        self.element.as_ref()
    }

    /// The name in the function's signature.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How the kernel receives it, or `None` for a kind from a later release.
    pub fn kind(&self) -> Option<ParamKind> {
        ParamKind::ALL.iter().copied().find(|kind| kind.name() == self.kind)
    }

    /// The kind's name in snake case, such as `element_mut`.
    pub fn kind_name(&self) -> &str {
        &self.kind
    }

    /// The `D` of an `NdSlice<T, D>` or an `NdScatter<T, D>`. It is zero for any other kind.
    pub fn dimensions(&self) -> usize {
        self.dimensions
    }

    /// Its bytes in the launch's block of arguments.
    pub fn size(&self) -> usize {
        self.size
    }

    /// Where it starts in that block.
    pub fn offset(&self) -> usize {
        self.offset
    }

    /// The bytes in the value, or in one element of the buffer.
    pub fn element_size(&self) -> usize {
        self.element_size
    }
}
