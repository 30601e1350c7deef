//! Writes a typed C function that launches each kernel, and the structs that those functions take.
//!
//! A parameter is always a number or a pointer, so that Fortran can bind it. The header declares the
//! functions, and defines them where `SYCL_DEFINE_LAUNCHERS` is set. It is both C99 and C++11.

use std::collections::HashMap;

use sycl_core::__image::{ElementType, Field, TypeShape};
use sycl_core::untyped::TypeCode;

use super::Listed;
use super::text::{Names, hash_of, literal};
use crate::{KernelDescription, ParamKind};

/// The words that a member or a parameter must not hide: C's keywords and macros that C++ lacks, and
/// what the definitions name.
const TAKEN: &str = "restrict complex imaginary noreturn I size_t ptrdiff_t int8_t int16_t int32_t \
    int64_t uint8_t uint16_t uint32_t uint64_t sycl_argument_t sycl_event_t \
    sycl_kernel_t sycl_launch_exported sycl_launch_t sycl_queue_t sycl_view_t";

/// What every launcher calls. Of two threads that look a kernel up at once, one keeps its handle.
const LAUNCH: &str = "
#ifndef SYCL_DEFINED_launch_exported
#define SYCL_DEFINED_launch_exported
static inline sycl_status_t sycl_launch_exported(
    const sycl_queue_t *queue, sycl_kernel_t **kept, const char *name, const char *signature,
    sycl_launch_t *launch, sycl_event_t **event) {
  sycl_kernel_t *kernel = __atomic_load_n(kept, __ATOMIC_ACQUIRE);
  if (!kernel) {
    sycl_kernel_t *found = NULL;
    const sycl_status_t status = sycl_find_kernel(name, signature, &found);
    if (status != SYCL_SUCCESS) {
      if (event) {
        *event = NULL;
      }
      return status;
    }
    if (__atomic_compare_exchange_n(kept, &kernel, found, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
      kernel = found;
    } else {
      sycl_release(found);
    }
  }
  launch->kernel = kernel;
  return sycl_queue_launch(queue, launch, event);
}
#endif
";

/// How a launcher takes memory.
#[derive(Clone, Copy)]
enum Memory {
    /// As typed pointers, with their counts or their extents and strides.
    Pointers,
    /// As `sycl_view_t`, which may be of a buffer or of a driver's handle too.
    Views,
}

/// The header's text. Each name in it starts with `prefix`.
pub fn write(kernels: &[Listed<'_>], prefix: &str) -> String {
    let mut writer = HeaderWriter { prefix, ..HeaderWriter::default() };
    // The kernels' names are reserved first, so that anything else of the same name is what gets
    // a suffix.
    let names = Vec::from_iter(kernels.iter().map(|kernel| writer.name(kernel.name)));
    for (kernel, name) in kernels.iter().zip(names) {
        let Some(params) = params_of(kernel.description) else {
            writer.declarations +=
                &format!("\n// There is no {name}: C cannot give all of its arguments.\n");
            continue;
        };
        writer.launcher(kernel, &name, &params, Memory::Pointers);
        if params.iter().any(|param| !matches!(param.kind, ParamKind::Value | ParamKind::Local)) {
            let name = writer.name(&format!("{}_on_views", kernel.name));
            writer.launcher(kernel, &name, &params, Memory::Views);
        }
    }
    let HeaderWriter { declarations, definitions, .. } = writer;
    let hash = hash_of(&format!("{declarations}{definitions}"));
    format!(
        "\
#include <sycl/sycl.h>

#ifdef __cplusplus
extern \"C\" {{
#endif

#ifndef SYCL_DECLARED_{hash}
#define SYCL_DECLARED_{hash}
{declarations}#endif

#if defined(SYCL_DEFINE_LAUNCHERS) && !defined(SYCL_DEFINED_{hash})
#define SYCL_DEFINED_{hash}
{LAUNCH}{definitions}#endif

#ifdef __cplusplus
}}
#endif
"
    )
}

struct Param<'a> {
    name: &'a str,
    kind: ParamKind,
    element: &'a ElementType,
    /// Those of an `NdSlice` or an `NdScatter`.
    dimensions: usize,
}

/// `None` if C cannot give one of the arguments: objects for virtual calls, or a type with no bytes.
fn params_of(kernel: &KernelDescription) -> Option<Vec<Param<'_>>> {
    let params = kernel.params().iter().map(|param| {
        let element = param.element().filter(|element| element.layout.size() > 0)?;
        Some(Param {
            name: param.name(),
            kind: param.kind()?,
            element,
            dimensions: param.dimensions(),
        })
    });
    params.collect()
}

#[derive(Default)]
struct HeaderWriter<'a> {
    prefix: &'a str,
    names: Names,
    /// The structs that have been defined so far, each with its C name.
    structs: HashMap<&'a ElementType, String>,
    declarations: String,
    definitions: String,
}

impl<'a> HeaderWriter<'a> {
    fn name(&mut self, text: &str) -> String {
        self.names.add(&format!("{}_{text}", self.prefix))
    }

    /// The scope of a struct's members or a function's parameters.
    fn scope(&self) -> Names {
        let mut names = Names::default();
        for word in TAKEN.split(' ').chain(self.structs.values().map(|name| &**name)) {
            names.add(word);
        }
        names
    }

    /// The C name of a type, or of an array's innermost elements, and that array's extents as in
    /// `[3][2]`. A struct is defined when it is first needed.
    fn spell(&mut self, ty: &'a ElementType) -> (String, String) {
        let fields = match (&ty.shape, number(&ty.name)) {
            (TypeShape::Number, Some(number)) => return (number, String::new()),
            (TypeShape::Array(element, len), _) => {
                let (name, extents) = self.spell(element);
                return (name, format!("[{len}]{extents}"));
            }
            (TypeShape::Struct(fields), _) => &fields[..],
            _ => &[],
        };
        if !self.structs.contains_key(ty) {
            let name = self.define_struct(ty, fields);
            self.structs.insert(ty, name);
        }
        (self.structs[ty].clone(), String::new())
    }

    fn define_struct(&mut self, ty: &ElementType, fields: &'a [Field]) -> String {
        let types = Vec::from_iter(fields.iter().map(|field| self.spell(&field.ty)));
        let (name, size, align) = (self.name(&ty.name), ty.layout.size(), ty.layout.align());
        let mut checks = format!("sizeof({name}) == {size}");
        let (mut members, mut names) = (String::new(), self.scope());
        for (field, (ty, extents)) in fields.iter().zip(types) {
            let member = names.add(&field.name);
            members += &format!("  {ty} {member}{extents};\n");
            checks += &format!(" &&\n    offsetof({name}, {member}) == {}", field.offset);
        }
        if fields.is_empty() {
            members = format!("  unsigned char bytes[{}];\n", size.max(1));
        }
        // C99 has no static assertion, but it refuses an array of negative length.
        let assertion = self.name(&format!("{}_is_laid_out_as_in_rust", ty.name));
        self.declarations += &format!(
            "\ntypedef struct __attribute__((aligned({align}))) {name} {{\n{members}}} {name};\n\
             typedef char {assertion}[\n    {checks} ? 1 : -1];\n"
        );
        name
    }

    fn launcher(&mut self, kernel: &Listed<'a>, name: &str, params: &[Param<'a>], memory: Memory) {
        let types = Vec::from_iter(params.iter().map(|param| self.spell(param.element).0));
        let mut function =
            Function { names: self.scope(), params: Vec::new(), views: String::new() };
        let own_names = Vec::from_iter(params.iter().map(|param| function.names.add(param.name)));
        let queue = function.take("const sycl_queue_t *", "queue");
        let range = function.take_range(kernel.description);
        let arguments = params.iter().zip(types).zip(own_names);
        let arguments = String::from_iter(arguments.map(|((param, ty), name)| {
            format!("      {},\n", function.take_argument(param, &ty, &name, memory))
        }));
        let event = function.take("sycl_event_t **", "event");
        let [kept, list, launch] =
            ["kernel", "arguments", "launch"].map(|it| function.names.add(it));
        let (arguments, list) = match params.len() {
            0 => (String::new(), "NULL".into()),
            _ => (format!("  const sycl_argument_t {list}[] = {{\n{arguments}  }};\n"), list),
        };
        let head = format!("sycl_status_t {name}(\n    {})", function.params.join(",\n    "));
        let (key, signature) = (literal(kernel.key), literal(&kernel.description.signature()));
        let views = function.views;
        self.declarations += &format!("\n{head};\n");
        self.definitions += &format!(
            "\n{head} {{
  static sycl_kernel_t *{kept};
{views}{arguments}  sycl_launch_t {launch} = {{sizeof(sycl_launch_t), NULL, {range}, {list}, {}}};
  return sycl_launch_exported({queue}, &{kept}, {key}, {signature}, &{launch}, {event});
}}\n",
            params.len()
        );
    }
}

/// A launcher that is being written.
struct Function {
    names: Names,
    params: Vec<String>,
    /// The statements that gather some parameters into a `sycl_view_t`.
    views: String,
}

impl Function {
    /// Adds a parameter, and returns the name that it got.
    fn take(&mut self, ty: &str, name: &str) -> String {
        let name = self.names.add(name);
        self.params.push(format!("{ty}{name}"));
        name
    }

    /// Adds a parameter for each dimension, and returns the list of their names.
    fn take_each(&mut self, ty: &str, name: &str, dimensions: usize) -> String {
        let names = (0..dimensions).map(|at| match dimensions {
            1 => self.take(ty, name),
            _ => self.take(ty, &format!("{name}_{at}")),
        });
        Vec::from_iter(names).join(", ")
    }

    /// Adds the parameters of the range, and returns those fields of a `sycl_launch_t`.
    fn take_range(&mut self, kernel: &KernelDescription) -> String {
        let dimensions = kernel.dimensions().unwrap_or(1);
        let global = self.take_each("size_t ", "global", dimensions);
        let local = match kernel.has_groups() {
            true => self.take_each("size_t ", "local", dimensions),
            false => "0".into(),
        };
        format!("{dimensions}, {{{global}}}, {{{local}}}")
    }

    /// Adds the parameters for one of the kernel's, and returns its `sycl_argument_t`.
    fn take_argument(&mut self, param: &Param<'_>, ty: &str, name: &str, memory: Memory) -> String {
        let Param { kind, element, dimensions, .. } = *param;
        let (mut data, mut count) = (name.to_owned(), String::from("1"));
        let given = match (kind, memory) {
            (ParamKind::Value, _) if element.shape == TypeShape::Number => {
                self.params.push(format!("{ty} {name}"));
                data = format!("&{name}");
                "VALUE"
            }
            (ParamKind::Value, _) => {
                self.params.push(format!("const {ty} *{name}"));
                "VALUE"
            }
            (ParamKind::Local, _) => {
                (data, count) = ("NULL".into(), self.take("size_t ", &format!("{name}_count")));
                "LOCAL"
            }
            (_, Memory::Views) => {
                self.params.push(format!("const sycl_view_t *{name}"));
                "VIEW"
            }
            (_, Memory::Pointers) => {
                let qualifier = if kind.writes() { "" } else { "const " };
                self.params.push(format!("{qualifier}{ty} *{name}"));
                if kind.is_nd() {
                    data = self.take_view(name, dimensions);
                } else if kind != ParamKind::Reducer {
                    count = self.take("size_t ", &format!("{name}_count"));
                }
                if kind.is_nd() { "VIEW" } else { "POINTER" }
            }
        };
        let mut flags = format!("{:#x}u", TypeCode::of(element).bits() << 8);
        if kind == ParamKind::Reducer {
            let overwrites = self.take("bool ", &format!("{name}_overwrite"));
            flags += &format!(" | ({overwrites} ? SYCL_ARGUMENT_OVERWRITE : 0u)");
        }
        format!("{{SYCL_ARGUMENT_{given}, {flags}, {data}, {count}, {}, 0}}", element.layout.size())
    }

    /// Adds the extents and the strides of the pointer `name`, and returns the address of its view.
    fn take_view(&mut self, name: &str, dimensions: usize) -> String {
        let extents = self.take_each("size_t ", &format!("{name}_extent"), dimensions);
        let strides = self.take_each("ptrdiff_t ", &format!("{name}_stride"), dimensions);
        let view = self.names.add(&format!("{name}_view"));
        self.views += &format!(
            "  const sycl_view_t {view} = {{\n      \
             SYCL_ARGUMENT_POINTER, {name}, 0, {dimensions}, {{{extents}}}, {{{strides}}}}};\n"
        );
        format!("&{view}")
    }
}

/// C has no 16-bit floats, so those are given as their bits.
fn number(name: &str) -> Option<String> {
    Some(match (name, name.split_at_checked(1)?) {
        ("f16" | "bf16", _) => "uint16_t".into(),
        ("f32", _) => "float".into(),
        ("f64", _) => "double".into(),
        (_, ("i", bits @ ("8" | "16" | "32" | "64"))) => format!("int{bits}_t"),
        (_, ("u", bits @ ("8" | "16" | "32" | "64"))) => format!("uint{bits}_t"),
        _ => return None,
    })
}
