//! The methods in a kernel's sets, whose aspects it inherits even if it never calls them.
//!
//! Each is elaborated alone, with made-up arguments. That IR is searched, and never emitted.

use super::value::{Head, Place, Val};
use super::{Elaborator, Outcome, reached};
use crate::front::elaborate::Signature;
use crate::front::syntax::{
    Implementation, Method, Module, Registry, Sketch, trait_name, without_modules,
};
use crate::ir::{Address, Region, Scalar, SetMethod, Value, Variable};

pub(crate) fn set_methods(
    signature: &Signature,
    mut registry: Registry,
    library: &'static [&'static [Module]],
) -> Vec<SetMethod> {
    let mut members = Vec::new();
    for it in signature.implementations.iter().filter(|it| it.identity.is_in(&signature.sets)) {
        for method in &it.methods {
            let mut this = Elaborator::new(signature, registry, library);
            // A method that no kernel can call needs nothing of a device.
            if let Ok(function) = this.instance(method.twin)
                && reached(this.call_with_anything(it, method)).is_ok()
            {
                let (ty, of) = (without_modules(it.identity.this.name), trait_name(it.interface));
                let (name, ir) =
                    (format!("`<{ty} as {of}>::{}`", method.name), this.builder.finish());
                members.push(SetMethod { name, source: function.body.source, ir });
            }
            registry = this.registry;
        }
    }
    members
}

impl Elaborator {
    fn call_with_anything(&mut self, of: &Implementation, method: &Method) -> Outcome<()> {
        let this =
            Sketch::Reference { to: of.sketch.clone().into(), is_mutable: method.is_mutable };
        let outputs = &mut Vec::new();
        let parameters = [&this].into_iter().chain(&method.parameters);
        let arguments = parameters.map(|it| self.make_up(it, outputs)).collect::<Outcome<_>>()?;
        let result = self.call_twin(method.twin, arguments)?;
        self.as_output(outputs, |this| this.variable(None, &result))?;
        // What is stored is not dead code.
        self.builder.source = None;
        for &variable in &*outputs {
            let (value, index) = (self.builder.get(variable), self.builder.index(0));
            self.builder.store(Address { region: Region::Local, index }, value);
        }
        Ok(())
    }

    /// Adds the variables that `make` needs to the `outputs`.
    fn as_output<T>(
        &mut self,
        outputs: &mut Vec<Variable>,
        make: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let first = self.builder.kernel.variables.len();
        let made = make(self);
        outputs.extend((first..self.builder.kernel.variables.len()).map(Variable));
        made
    }

    fn unknown(&mut self, scalar: Scalar) -> Value {
        self.builder.kernel.new_value(scalar)
    }

    fn make_up_all(&mut self, all: &[Sketch], outputs: &mut Vec<Variable>) -> Outcome<Vec<Val>> {
        all.iter().map(|sketch| self.make_up(sketch, outputs)).collect()
    }

    fn make_up(&mut self, sketch: &Sketch, outputs: &mut Vec<Variable>) -> Outcome {
        Ok(match sketch {
            Sketch::Scalar(scalar) => self.unknown(*scalar).into(),
            Sketch::Tuple(fields) => Val::Record(Head::Tuple, self.make_up_all(fields, outputs)?),
            Sketch::Array(element, len) => {
                let element = self.make_up(element, outputs)?;
                self.repeated(element, *len)?
            }
            Sketch::Made(nominal, variants) if nominal.declaration.is_enum => {
                let variants = variants.iter().map(|it| self.make_up_all(it, outputs).map(Some));
                let variants = variants.collect::<Outcome<_>>()?;
                Val::Enum(*nominal, self.unknown(Scalar::U32), variants)
            }
            Sketch::Made(nominal, variants) => {
                Val::Record(Head::Struct(*nominal), self.make_up_all(&variants[0], outputs)?)
            }
            Sketch::Reference { to, is_mutable } => {
                let one = if let Sketch::Slice(element) = &**to { element } else { to };
                let value = self.make_up(one, outputs)?;
                let place = match is_mutable {
                    true => self.as_output(outputs, |this| this.variable(None, &value))?,
                    false => self.variable(None, &value)?,
                };
                match **to {
                    Sketch::Slice(_) => {
                        Val::reference(Place::Run(place.into(), self.unknown(Scalar::U64)))
                    }
                    _ => self.borrow(place)?,
                }
            }
            Sketch::Slice(_) | Sketch::Unknown => Val::Unset,
        })
    }
}
