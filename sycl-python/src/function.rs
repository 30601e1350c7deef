//! A kernel's Python signature, and the binding of a call's arguments to it.

use pyo3::exceptions::{PyImportError, PyTypeError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyString, PyTuple};
use smallvec::{SmallVec, smallvec};
use sycl::__image::ElementType;
use sycl::untyped::Launchable;
use sycl::{KernelDescription, KernelId, KernelInfo, ParamInfo, ParamKind};

use crate::errors::Blame;
use crate::types::ArrayType;

/// One entry of `module!`.
pub struct Listed {
    /// The function's name, as Rust spells it.
    pub name: &'static str,
    /// The parts of the kernel's doc comment.
    pub doc: &'static [&'static str],
    /// The kernel, or the instances of a generic one. There is at least one.
    pub instances: &'static [KernelId],
}

/// The keyword-only parameters, which describe the launch.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keyword {
    GlobalRange,
    GroupRange,
    LocalRange,
    Overwrite,
}

impl Keyword {
    const ALL: [Self; 4] = [Self::GlobalRange, Self::GroupRange, Self::LocalRange, Self::Overwrite];

    pub fn name(self) -> &'static str {
        match self {
            Self::GlobalRange => "global_range",
            Self::GroupRange => "group_range",
            Self::LocalRange => "local_range",
            Self::Overwrite => "overwrite",
        }
    }

    fn applies_to(self, info: &KernelInfo) -> bool {
        match self {
            Self::GlobalRange => true,
            Self::GroupRange | Self::LocalRange => info.has_groups(),
            Self::Overwrite => info.count(ParamKind::Reducer) > 0,
        }
    }
}

pub struct Function {
    pub name: String,
    pub doc: &'static [&'static str],
    /// The first instance's. The others differ from it only in their types and required sizes.
    pub info: &'static KernelInfo,
    /// The Python name of each parameter.
    pub names: Vec<String>,
    pub keywords: Vec<Keyword>,
    pub instances: Vec<Instance>,
}

/// A kernel, or one instance of a generic one.
pub struct Instance {
    pub kernel: Launchable,
    pub info: &'static KernelInfo,
    pub types: Vec<ParamType>,
}

pub struct ParamType {
    pub rust: ElementType,
    pub array: ArrayType,
}

pub fn takes_an_array(param: &ParamInfo) -> bool {
    !matches!(param.kind(), ParamKind::Value | ParamKind::Local)
}

/// A Rust name for Python, with underscores added until it is neither a keyword nor `taken`.
pub fn python_name(py: Python<'_>, name: &str, taken: impl Fn(&str) -> bool) -> PyResult<String> {
    let is_keyword = py.import("keyword")?.getattr("iskeyword")?;
    let mut name = name.trim_start_matches("r#").to_owned();
    while taken(&name) || is_keyword.call1((&name,))?.is_truthy()? {
        name.push('_');
    }
    Ok(name)
}

impl Instance {
    /// `None` if a parameter takes objects, which have no one type.
    fn new(kernel: KernelId) -> Option<Self> {
        let described = KernelDescription::typed(kernel);
        let types = described.params().iter().map(|param| {
            param.element().map(|ty| ParamType { rust: ty.clone(), array: ArrayType::of(ty) })
        });
        let types = types.collect::<Option<_>>()?;
        Some(Self { kernel: Launchable::Rust(kernel), info: kernel.info(), types })
    }

    fn array_types(&self) -> impl Iterator<Item = &ArrayType> {
        let typed = self.info.params().iter().zip(&self.types);
        typed.filter(|it| takes_an_array(it.0)).map(|it| &it.1.array)
    }
}

/// Whether a call binds to the two kernels in the same way.
fn have_one_signature(one: &KernelInfo, other: &KernelInfo) -> bool {
    let params = |info: &KernelInfo| info.params().iter().map(|it| (it.name(), it.kind()));
    (one.dimensions(), one.has_groups()) == (other.dimensions(), other.has_groups())
        && params(one).eq(params(other))
}

/// A call's arguments, by their positions in the signature. A keyword that is `None` counts as absent.
pub struct Arguments<'py> {
    pub positional: SmallVec<[Bound<'py, PyAny>; 8]>,
    keywords: [Option<Bound<'py, PyAny>>; Keyword::ALL.len()],
}

impl<'py> Arguments<'py> {
    pub fn get(&self, keyword: Keyword) -> Option<&Bound<'py, PyAny>> {
        self.keywords[keyword as usize].as_ref()
    }
}

impl Function {
    pub fn new(py: Python<'_>, name: String, listed: &Listed) -> PyResult<Self> {
        let refuse = |why: &str| PyImportError::new_err(format!("cannot define `{name}`: {why}"));
        let instances = listed.instances.iter().map(|&kernel| Instance::new(kernel));
        let instances: Vec<_> = instances.collect::<Option<_>>().ok_or_else(|| {
            refuse("it takes `dyn` objects, which only Rust can make. Leave it out of `module!`.")
        })?;
        let info = instances[0].info;
        for (index, instance) in instances.iter().enumerate() {
            if !have_one_signature(info, instance.info) {
                return Err(refuse(
                    "its kernels' parameters differ. List each under its own name.",
                ));
            } else if instances[..index]
                .iter()
                .any(|it| it.array_types().eq(instance.array_types()))
            {
                return Err(refuse(
                    "two of its kernels take the same arrays, so a call cannot choose. List each \
                     under its own name.",
                ));
            }
        }
        let keywords = Vec::from_iter(Keyword::ALL.into_iter().filter(|it| it.applies_to(info)));
        let mut names = Vec::<String>::new();
        for param in info.params() {
            let taken = |name: &str| {
                names.iter().any(|it| it == name) || keywords.iter().any(|it| it.name() == name)
            };
            names.push(python_name(py, param.name(), taken)?);
        }
        Ok(Self { name, doc: listed.doc, info, names, keywords, instances })
    }

    pub fn blame(&self, position: usize) -> Blame<'_> {
        Blame { function: &self.name, parameter: &self.names[position] }
    }

    pub fn blame_keyword(&self, keyword: Keyword) -> Blame<'_> {
        Blame { function: &self.name, parameter: keyword.name() }
    }

    pub fn bind<'py>(
        &self,
        positional: &Bound<'py, PyTuple>,
        named: Option<&Bound<'py, PyDict>>,
    ) -> PyResult<Arguments<'py>> {
        let refuse = |why: std::fmt::Arguments<'_>| {
            let keywords = Vec::from_iter(self.keywords.iter().map(|it| it.name())).join(", ");
            let (name, names) = (&self.name, self.names.join(", "));
            PyTypeError::new_err(format!(
                "{name}(): {why}. It takes ({names}), and the keywords {keywords}."
            ))
        };
        if positional.len() > self.names.len() {
            return Err(refuse(format_args!("{} arguments are too many", positional.len())));
        }
        let mut slots: SmallVec<[_; 8]> = smallvec![None; self.names.len()];
        slots.iter_mut().zip(positional).for_each(|(slot, value)| *slot = Some(value));
        let mut keywords = [const { None }; _];
        for (name, value) in named.into_iter().flatten() {
            let name = name.cast::<PyString>()?.to_str()?;
            if let Some(&keyword) = self.keywords.iter().find(|it| it.name() == name) {
                keywords[keyword as usize] = Some(value).filter(|it| !it.is_none());
            } else if let Some(position) = self.names.iter().position(|it| it == name) {
                if slots[position].replace(value).is_some() {
                    return Err(refuse(format_args!("`{name}` is given twice")));
                }
            } else {
                return Err(refuse(format_args!("`{name}` is not a parameter")));
            }
        }
        let given = slots.into_iter().zip(&self.names);
        let positional = given
            .map(|(slot, name)| slot.ok_or_else(|| refuse(format_args!("`{name}` is missing"))));
        Ok(Arguments { positional: positional.collect::<PyResult<_>>()?, keywords })
    }
}
