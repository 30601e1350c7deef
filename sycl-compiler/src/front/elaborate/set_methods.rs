//! Elaborates the methods in a kernel's sets of `indirectly_callable` impls.
//!
//! A kernel needs the aspects that those methods use, even if it never calls them. So each is elaborated alone,
//! with arbitrary arguments. That IR is searched for aspects, and never emitted.

use std::rc::Rc;

use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome, Signature, reached};
use crate::front::syntax::{
    Implementation, Library, Method, Registry, Sketch, trait_name, without_modules,
};
use crate::ir::{Address, Region, Scalar, SetMethod, Value, Variable};

pub(crate) fn set_methods(
    signature: &Rc<Signature>,
    mut registry: Registry,
    library: &'static Library,
) -> Vec<SetMethod> {
    let mut methods = Vec::new();
    for it in signature.implementations.iter().filter(|it| it.identity.is_in(&signature.sets)) {
        for method in &it.methods {
            let mut this = Elaborator::new(signature, registry, library);
            // A method that the elaborator refuses can be called by no kernel, so it needs nothing of a device.
            if let Ok(function) = this.instantiate(method.twin)
                && reached(this.call_alone(it, method)).is_ok()
            {
                let (ty, of) = (without_modules(it.identity.this.name), trait_name(it.interface));
                let (name, ir) =
                    (format!("`<{ty} as {of}>::{}`", method.name), this.builder.finish());
                methods.push(SetMethod { name, source: function.body.source, ir });
            }
            registry = this.registry;
        }
    }
    methods
}

impl Elaborator {
    /// Calls a method of the impl `of` with arbitrary arguments.
    fn call_alone(&mut self, of: &Implementation, method: &Method) -> Outcome<()> {
        let this =
            Sketch::Reference { to: of.sketch.clone().into(), is_mutable: method.is_mutable };
        let outputs = &mut Vec::new();
        let parameters = [&this].into_iter().chain(&method.parameters);
        let arguments =
            parameters.map(|it| self.arbitrary_value(it, outputs)).collect::<Outcome<_>>()?;
        let result = self.call_twin(method.twin, arguments)?;
        self.output(&result, outputs)?;
        // Storing the outputs keeps dead code elimination from removing what computes them.
        self.builder.source = None;
        for &variable in &*outputs {
            let (value, index) = (self.builder.get(variable), self.builder.index(0));
            self.builder.store(Address { region: Region::Local, index }, value);
        }
        Ok(())
    }

    /// Stores `value` in a new cell, and adds the cell's IR variables to the `outputs`.
    fn output(&mut self, value: &Val, outputs: &mut Vec<Variable>) -> Outcome<Place> {
        let first = self.builder.kernel.variables.len();
        let place = self.variable(None, value)?;
        outputs.extend((first..self.builder.kernel.variables.len()).map(Variable));
        Ok(place)
    }

    fn unknown(&mut self, scalar: Scalar) -> Value {
        self.builder.kernel.new_value(scalar)
    }

    fn arbitrary_values(
        &mut self,
        all: &[Sketch],
        outputs: &mut Vec<Variable>,
    ) -> Outcome<Vec<Val>> {
        all.iter().map(|sketch| self.arbitrary_value(sketch, outputs)).collect()
    }

    /// A value of the type that `sketch` describes, whose scalars are unknown. The variables behind its `&mut`s
    /// are added to the `outputs`.
    fn arbitrary_value(&mut self, sketch: &Sketch, outputs: &mut Vec<Variable>) -> Outcome {
        Ok(match sketch {
            Sketch::Scalar(scalar) => self.unknown(*scalar).into(),
            Sketch::Tuple(fields) => {
                Val::Record(RecordKind::Tuple, self.arbitrary_values(fields, outputs)?)
            }
            Sketch::Array(element, len) => {
                let element = self.arbitrary_value(element, outputs)?;
                self.repeated(element, *len)?
            }
            Sketch::Made(nominal, variants) if nominal.declaration.is_enum => {
                let variants =
                    variants.iter().map(|it| self.arbitrary_values(it, outputs).map(Some));
                let variants = variants.collect::<Outcome<_>>()?;
                Val::Enum(*nominal, self.unknown(Scalar::U32), variants)
            }
            Sketch::Made(nominal, variants) => Val::Record(
                RecordKind::Struct(*nominal),
                self.arbitrary_values(&variants[0], outputs)?,
            ),
            Sketch::Reference { to, is_mutable } => {
                let one = if let Sketch::Slice(element) = &**to { element } else { to };
                let value = self.arbitrary_value(one, outputs)?;
                let place = match is_mutable {
                    true => self.output(&value, outputs)?,
                    false => self.variable(None, &value)?,
                };
                match **to {
                    Sketch::Slice(_) => Val::slice(place, self.unknown(Scalar::U64)),
                    _ => self.borrow(place)?,
                }
            }
            Sketch::Slice(_) | Sketch::Unknown => Val::Unset,
        })
    }
}
