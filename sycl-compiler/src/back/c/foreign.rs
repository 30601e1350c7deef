//! The foreign bodies that a kernel calls.
//!
//! Each becomes a function with the Rust one's parameters, and a *wrapper* that makes those of a call's scalars.
//! The user's preambles and bodies come last, after the kernel, so that no macro of theirs reaches our code. Every
//! name that we declare at file scope then starts with `sycl_`, so that none of their declarations meets one.

mod names;

use super::{CDialect, Emitter, identifier, lines};
use crate::ir::{CType, ForeignAccess, ForeignCall, ForeignFunction, Handover, Region, Scalar};
use names::in_c;

/// Copies a value's bytes to another type. An array arrives as a pointer, whose own bytes nobody means.
const CAST: &str = r#"template <class To, class From>
__device__ inline To sycl_cast(const From& from) {
  static_assert(sizeof(To) == sizeof(From), "sycl_cast needs two types of one size");
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
template <class To, class From> __device__ To sycl_cast(From* const& pointer) = delete;
"#;

/// hipRTC has no 16-bit brain float before HIP 6, and two from then on.
const HIP_BF16: &str = "\
struct sycl_bf16 {
  unsigned short bits;
  sycl_bf16() = default;
  __device__ sycl_bf16(float wide) {
    unsigned all = __float_as_uint(wide);
    bits = wide != wide ? 0x7fffu : (all + 0x7fffu + (all >> 16 & 1u)) >> 16;
  }
  __device__ operator float() const { return __uint_as_float((unsigned)bits << 16); }
};
";

/// Spells types, and collects the declarations that they need.
struct Types {
    dialect: CDialect,
    /// The types that have been declared. A struct is named by its position here.
    declared: Vec<CType>,
    declarations: String,
}

impl Types {
    /// The position of the type, whose `declaration` is added the first time.
    fn declare(&mut self, ty: &CType, declaration: impl FnOnce(usize) -> String) -> usize {
        self.declared.iter().position(|it| it == ty).unwrap_or_else(|| {
            self.declarations += &declaration(self.declared.len());
            self.declared.push(ty.clone());
            self.declared.len() - 1
        })
    }

    /// The declaration of `declarator` as a `ty`.
    fn of(&mut self, ty: &CType, declarator: &str) -> String {
        let dialect = self.dialect;
        let mut needing = |declaration: &str, name: &str| {
            self.declare(ty, |_| declaration.into());
            name.to_owned()
        };
        let name = match (ty, dialect) {
            (CType::Scalar(scalar), dialect) => dialect.scalar(*scalar).into(),
            (CType::F16, CDialect::Cuda) => needing("#include <cuda_fp16.h>\n", "__half"),
            (CType::Bf16, CDialect::Cuda) => needing("#include <cuda_bf16.h>\n", "__nv_bfloat16"),
            (CType::F16, CDialect::Hip) => "__half".into(),
            (CType::Bf16, CDialect::Hip) => needing(HIP_BF16, "sycl_bf16"),
            (CType::F16 | CType::Bf16, dialect) => dialect.scalar(Scalar::U16).into(),
            // C has no empty array, and a pointer to one needs brackets.
            (CType::Array(element, len), _) if declarator.starts_with('*') => {
                return self.of(element, &format!("({declarator})[{}]", len.max(&1)));
            }
            (CType::Array(element, len), _) => {
                return self.of(element, &format!("{declarator}[{}]", len.max(&1)));
            }
            (CType::Struct(fields), dialect) => {
                let members = members(fields, dialect).into_iter();
                let members =
                    String::from_iter(members.map(|(name, ty)| self.of(ty, &name) + "; "));
                let members = if members.is_empty() { "char sycl_unused; " } else { &members };
                let define = |number| format!("typedef struct {{ {members}}} sycl_type{number};\n");
                format!("sycl_type{}", self.declare(ty, define))
            }
        };
        format!("{name} {declarator}")
    }

    /// Appends an expression for each scalar of the `ty` at `place`, with the type if that is a 16-bit float in C++.
    fn scalars(&mut self, ty: &CType, place: String, into: &mut Vec<(String, Option<String>)>) {
        match ty {
            CType::Array(element, len) => {
                (0..*len).for_each(|at| self.scalars(element, format!("{place}[{at}]"), into));
            }
            CType::Struct(fields) => {
                for (name, field) in members(fields, self.dialect) {
                    self.scalars(field, format!("{place}.{name}"), into);
                }
            }
            CType::F16 | CType::Bf16 if self.dialect.is_cpp() => {
                into.push((place, Some(self.of(ty, ""))));
            }
            _ => into.push((place, None)),
        }
    }
}

/// The fields that take room, with their names in C.
fn members(fields: &[(String, CType)], dialect: CDialect) -> Vec<(String, &CType)> {
    let fields = Vec::from_iter(fields.iter().filter(|it| it.1.count() > 0));
    let names = in_c(&Vec::from_iter(fields.iter().map(|it| it.0.clone())), dialect);
    names.into_iter().zip(fields.iter().map(|it| &it.1)).collect()
}

/// The type that the body returns. C returns an array only inside a struct.
fn returned(function: &ForeignFunction) -> Option<CType> {
    match &function.result {
        empty if empty.count() == 0 => None,
        array @ CType::Array(..) => Some(CType::Struct(vec![("elements".into(), array.clone())])),
        other => Some(other.clone()),
    }
}

impl Emitter<'_> {
    fn foreign_name(&self, role: &str, number: usize) -> String {
        let name = self.kernel.foreign_functions[number].site.name;
        format!("sycl_{role}{number}_{}", identifier(name))
    }

    fn inline_function(&self) -> &'static str {
        if self.dialect.is_cpp() { "static __device__ __forceinline__" } else { "static" }
    }

    /// The type of a call's value.
    pub(super) fn foreign_type(&self, number: usize) -> String {
        match self.kernel.foreign_functions[number].results[..] {
            [only] => self.dialect.scalar(only).into(),
            _ => format!("struct sycl_results{number}"),
        }
    }

    /// The region of each operand that is an offset, and so becomes a pointer to bytes.
    fn operand_regions(function: &ForeignFunction) -> Vec<Option<Region>> {
        let of_each = function.parameters.iter().flat_map(|parameter| {
            let own = match parameter.handover {
                Handover::Pointer(access) => vec![Some(access.region)],
                _ => vec![None; parameter.ty.count()],
            };
            own.into_iter().chain(parameter.has_len.then_some(None))
        });
        of_each.collect()
    }

    pub(super) fn foreign_call(&self, call: &ForeignCall) -> String {
        let regions = Self::operand_regions(&self.kernel.foreign_functions[call.function]);
        let arguments = call.operands.iter().zip(regions).map(|(&operand, region)| match region {
            Some(region) => format!(
                "({}){} + {}",
                self.dialect.pointer(region, Scalar::U8),
                self.region(region),
                self.value(operand)
            ),
            None => self.value(operand),
        });
        let name = self.foreign_name("call", call.function);
        format!("{name}({})", Vec::from_iter(arguments).join(", "))
    }

    /// The names at file scope that other kernels' code has without the prefix `sycl_`.
    fn unprefixed_names(&self) -> Vec<String> {
        let variables = self.kernel.used_variables().into_iter();
        let tables = variables.filter(|it| self.kernel.variables[it.0].table.is_some());
        let functions = self.kernel.called_functions().into_iter();
        let functions = functions.flat_map(|it| [self.function_name(it), format!("results{it}")]);
        tables.map(|it| self.variable(it)).chain(functions).chain(["local_memory".into()]).collect()
    }

    /// Adds the foreign functions' code around all the other code, which has been printed.
    pub(super) fn add_foreign_functions(&mut self) {
        let called = self.kernel.called_foreign_functions();
        if called.is_empty() {
            return;
        }
        let (dialect, names) = (self.dialect, self.unprefixed_names());
        let declarations = if dialect.is_cpp() { CAST } else { "" }.into();
        let mut types = Types { dialect, declared: Vec::new(), declarations };
        let (mut wrappers, mut preambles, mut bodies) = (String::new(), Vec::new(), String::new());
        for number in called {
            let function = &self.kernel.foreign_functions[number];
            let (head, line) =
                (self.body_head(number, &mut types), lines::at(function.site.source));
            wrappers += &format!("{head};\n{}", self.wrapper(number, &mut types));
            for preamble in function.code.preambles {
                // Functions may have the same preamble at different lines.
                let text = sycl_abi::plan::without_lines(preamble);
                if preambles.iter().all(|(known, _)| *known != text) {
                    preambles.push((text, *preamble));
                }
            }
            let alias =
                returned(function).map(|it| format!(" typedef {};", types.of(&it, "sycl_result")));
            bodies += &format!("{line}{head} {{{}\n", alias.unwrap_or_default());
            bodies += &format!("{}{line}}}\n", function.code.body);
        }
        let renamed = names.iter().map(|name| format!("#define {name} sycl_own_{name}\n"));
        let restored = names.iter().map(|name| format!("#undef {name}\n"));
        let (before_preambles, before_bodies) = match dialect {
            CDialect::Cuda => ("", "#pragma nv_diag_error 940\n"),
            // The backend's own `sqrtf` for HIP 5 is a macro.
            CDialect::Hip => {
                ("#undef sqrtf\n", "#pragma clang diagnostic error \"-Wreturn-type\"\n")
            }
            _ => ("", ""),
        };
        self.source = [
            &types.declarations,
            &wrappers,
            &String::from_iter(renamed),
            &self.source,
            &String::from_iter(restored),
            before_preambles,
            &String::from_iter(preambles.iter().map(|it| it.1)),
            // A body that lacks a `return` would otherwise get only a warning, which nobody sees.
            before_bodies,
            &bodies,
        ]
        .concat();
    }

    /// The declaration of `name` as a pointer for a parameter of this kind.
    fn pointer(&self, types: &mut Types, to: &CType, handover: Handover, name: &str) -> String {
        let (space, to, is_mutable) = match (handover, to) {
            (Handover::Pointer(ForeignAccess { region, is_mutable }), _) => {
                (self.dialect.address_space(region), to, is_mutable)
            }
            (_, CType::Array(element, _)) => {
                ("", &**element, handover != Handover::Copy { is_mutable: false })
            }
            _ => ("", to, handover != Handover::Copy { is_mutable: false }),
        };
        let constant = if is_mutable { "" } else { "const " };
        format!("{space}{constant}{}", types.of(to, &format!("*{name}")))
    }

    /// The declaration of the function that holds the user's body.
    fn body_head(&self, number: usize, types: &mut Types) -> String {
        let function = &self.kernel.foreign_functions[number];
        let own = function.parameters.iter().map(|it| it.name.to_owned());
        let slices = function.parameters.iter().filter(|it| it.has_len);
        let all = Vec::from_iter(own.chain(slices.map(|it| format!("{}_len", it.name))));
        let names = in_c(&all, self.dialect);
        let (mut lengths, mut parameters) = (names[function.parameters.len()..].iter(), Vec::new());
        for (parameter, name) in function.parameters.iter().zip(&names) {
            parameters.push(match parameter.handover {
                Handover::Value => types.of(&parameter.ty, name),
                handover => self.pointer(types, &parameter.ty, handover, name),
            });
            let length = parameter.has_len.then(|| lengths.next()).flatten();
            parameters.extend(length.map(|name| types.of(&CType::Scalar(Scalar::U64), name)));
        }
        let call = format!("{}({})", self.foreign_name("body", number), list(&parameters));
        let declared = returned(function).map_or(format!("void {call}"), |it| types.of(&it, &call));
        format!("{} {declared}", self.inline_function())
    }

    /// The function that a call's statement calls, with the struct of its results.
    fn wrapper(&self, number: usize, types: &mut Types) -> String {
        let (function, dialect) = (&self.kernel.foreign_functions[number], self.dialect);
        let mut operands = (0..).map(|at| format!("a{at}"));
        let (mut lines, mut arguments, mut results) = (Vec::new(), Vec::new(), Vec::new());
        for (at, parameter) in function.parameters.iter().enumerate() {
            let (ty, handover, copy) = (&parameter.ty, parameter.handover, format!("p{at}"));
            if let Handover::Pointer(_) = handover {
                let pointer = self.pointer(types, ty, handover, "");
                arguments.extend(operands.next().map(|bytes| format!("({pointer}){bytes}")));
            } else {
                let mut scalars = Vec::new();
                types.scalars(ty, copy.clone(), &mut scalars);
                lines.push(types.of(ty, &copy));
                for ((place, half), operand) in scalars.iter().zip(&mut operands) {
                    lines.push(match half {
                        Some(half) => format!("{place} = sycl_cast<{half}>({operand})"),
                        None => format!("{place} = {operand}"),
                    });
                }
                if handover == (Handover::Copy { is_mutable: true }) {
                    results.append(&mut scalars);
                }
                let needs_address = handover != Handover::Value && !matches!(ty, CType::Array(..));
                arguments.push(if needs_address { format!("&{copy}") } else { copy });
            }
            arguments.extend(parameter.has_len.then(|| operands.next()).flatten());
        }
        let call = format!("{}({})", self.foreign_name("body", number), arguments.join(", "));
        lines.push(match returned(function) {
            Some(ty) => {
                types.scalars(&ty, "result".into(), &mut results);
                format!("{} = {call}", types.of(&ty, "result"))
            }
            None => call,
        });
        let results = results.into_iter().map(|(place, half)| match half {
            Some(_) => format!("sycl_cast<unsigned short>({place})"),
            None => place,
        });
        let (ty, results) = (self.foreign_type(number), Vec::from_iter(results).join(", "));
        let mut text = String::new();
        if let [_] = function.results[..] {
            lines.push(format!("return {results}"));
        } else {
            let members = function.results.iter().enumerate();
            let members = members.map(|(at, &it)| format!("{} r{at}; ", dialect.scalar(it)));
            // The last member keeps the struct from being empty.
            text += &format!("{ty} {{ {}char end; }};\n", String::from_iter(members));
            let results = if results.is_empty() { "0" } else { &results };
            lines.extend([format!("{ty} results = {{{results}}}"), "return results".into()]);
        }
        let typed = function.operands.iter().zip(Self::operand_regions(function)).enumerate();
        let parameters = Vec::from_iter(typed.map(|(at, (&scalar, region))| match region {
            Some(region) => format!("{} a{at}", dialect.pointer(region, Scalar::U8)),
            None => format!("{} a{at}", dialect.scalar(scalar)),
        }));
        let (inline, name) = (self.inline_function(), self.foreign_name("call", number));
        let lines = String::from_iter(lines.iter().map(|line| format!("  {line};\n")));
        text + &format!("{inline} {ty} {name}({}) {{\n{lines}}}\n", list(&parameters))
    }
}

fn list(parameters: &[String]) -> String {
    if parameters.is_empty() { "void".into() } else { parameters.join(", ") }
}
