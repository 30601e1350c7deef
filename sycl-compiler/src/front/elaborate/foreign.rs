//! Calls of functions that have foreign bodies, as `ir/foreign.rs` describes them.
//!
//! What lies in a buffer or in local memory is handed over by its address. A work-item's own variables have none,
//! so they are copied in, and copied back if the reference is mutable.

use sycl_abi::plan::ForeignSite;

use super::cell::CellId;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Foreign, ForeignKind, ForeignType, Function, Twin};
use crate::ir::{
    BinaryOp, Comparison, Feature, ForeignAccess, ForeignCall, ForeignCode, ForeignFunction,
};
use crate::ir::{ForeignParameter, Handover, Op, Scalar, Value};

/// The most scalars in one value that is copied. Each is a parameter or a result of a function in C.
const MAX_COPIED_SCALARS: usize = 1024;

/// The body that is being called.
#[derive(Clone, Copy)]
struct Callee<'a> {
    function: &'a Function,
    foreign: &'a Foreign,
    code: &'static ForeignCode,
    arguments: &'a [Val],
}

/// What has been made of a call's first arguments.
#[derive(Clone, Default)]
struct Handed {
    count: usize,
    parameters: Vec<ForeignParameter>,
    operands: Vec<Value>,
    /// The places that get their copies back.
    written: Vec<Copied>,
}

/// A referent, or one element of it, of which the body gets a copy.
#[derive(Clone)]
struct Copied {
    place: Place,
    ty: ForeignType,
    /// Whether the element is inside its slice, as a `bool`.
    exists: Value,
}

/// An argument that the body gets a pointer for.
#[derive(Clone, Copy)]
struct Pointee<'a> {
    name: &'static str,
    /// The type of the referent, or of an element if there is a `len`.
    ty: &'a ForeignType,
    len: Option<Value>,
    is_slice: bool,
    is_mutable: bool,
}

impl Elaborator {
    /// Calls the one of `codes` that is in the device's language, and the Rust body if none is.
    pub(super) fn call_any_body(
        &mut self,
        twin: Twin,
        codes: &'static [ForeignCode],
        arguments: &[Val],
    ) -> Outcome {
        let function = &*self.instantiate(twin)?;
        let Some(((code, others), foreign)) = codes.split_first().zip(function.foreign()) else {
            return self.enter(twin, arguments.to_vec());
        };
        let is_chosen = self.builder.define(Scalar::Bool, Op::Has(Feature::Dialect(code.dialect)));
        self.branch(
            is_chosen,
            |this| this.hand_over(Callee { function, foreign, code, arguments }, Handed::default()),
            |this| this.call_any_body(twin, others, arguments),
        )
    }

    /// Hands over the arguments that are not `handed` yet, and makes the call.
    fn hand_over(&mut self, callee: Callee<'_>, mut handed: Handed) -> Outcome {
        let Some(&(name, ref kind)) = callee.foreign.parameters.get(handed.count) else {
            return self.call_foreign(callee, handed);
        };
        let argument = &callee.arguments[handed.count];
        handed.count += 1;
        let (place, ty, is_slice, is_mutable) = match *kind {
            ForeignKind::Group | ForeignKind::SubGroup => return self.hand_over(callee, handed),
            ForeignKind::Value(ref ty) => {
                self.expect_few_scalars(&format!("`{name}`"), ty)?;
                self.read_scalars(&argument.into(), ty, &mut handed.operands)?;
                let (ty, handover) = (ty.in_c(), Handover::Value);
                handed.parameters.push(ForeignParameter { name, ty, handover, has_len: false });
                return self.hand_over(callee, handed);
            }
            ForeignKind::Reference { ref to, is_mutable } => {
                (self.deref(argument)?, to, false, is_mutable)
            }
            ForeignKind::Slice { ref of, is_mutable } => {
                (self.deref(argument)?, of, true, is_mutable)
            }
            ForeignKind::SharedMemory(ref of) => {
                let elements = self.field(argument.into(), "elements")?;
                (self.follow(&elements)?, of, true, true)
            }
        };
        let pointee = Pointee { name, ty, len: None, is_slice, is_mutable };
        // The place that a reference means may be chosen at run time, and each choice is handed over in its own way.
        self.for_each_choice(&place, &mut |this, place| {
            let element = match ty {
                _ if is_slice => ty,
                ForeignType::Array(element, _) => element,
                _ => return this.point_at(callee, handed.clone(), place, pointee),
            };
            let (first, mut len) = this.slice_parts(place)?;
            if let (ForeignType::Array(_, count), false) = (ty, is_slice) {
                len = this.builder.index(*count);
            }
            let pointee = Pointee { ty: element, len: Some(len), ..pointee };
            this.for_each_choice(&first, &mut |this, first| {
                this.point_at(callee, handed.clone(), first, pointee)
            })
        })
    }

    /// Hands over the referent at `place`, or the elements that start there, and goes on with the next argument.
    fn point_at(
        &mut self,
        callee: Callee<'_>,
        mut handed: Handed,
        place: &Place,
        Pointee { name, ty, len, is_slice, is_mutable }: Pointee<'_>,
    ) -> Outcome {
        let (ty, handover) = if let Place::Memory(address, layout) = place {
            let offset = self.builder.binary_with(BinaryOp::Mul, address.index, layout.align);
            handed.operands.push(offset);
            (ty.in_c(), Handover::Pointer(ForeignAccess { region: address.region, is_mutable }))
        } else {
            let copied = match (place, len) {
                (&Place::Cell(cell, first), Some(len)) => {
                    self.elements_to_copy(name, cell, first, len, ty)?
                }
                _ => {
                    self.expect_few_scalars(&format!("`{name}`"), ty)?;
                    vec![Copied {
                        place: place.clone(),
                        ty: ty.clone(),
                        exists: self.builder.boolean(true),
                    }]
                }
            };
            let whole = match len {
                Some(_) => ForeignType::Array(ty.clone().into(), copied.len()),
                None => ty.clone(),
            };
            copied
                .iter()
                .try_for_each(|it| self.read_scalars(&it.place, ty, &mut handed.operands))?;
            handed.written.extend(copied.into_iter().filter(|_| is_mutable));
            (whole.in_c(), Handover::Copy { is_mutable })
        };
        handed.operands.extend(len.filter(|_| is_slice));
        handed.parameters.push(ForeignParameter { name, ty, handover, has_len: is_slice });
        self.hand_over(callee, handed)
    }

    /// The `len` elements of a cell from `first` on. If `len` is not a constant, there are as many as the cell has,
    /// and its first stands in for those past the end.
    fn elements_to_copy(
        &mut self,
        name: &str,
        cell: CellId,
        first: Value,
        len: Value,
        ty: &ForeignType,
    ) -> Outcome<Vec<Copied>> {
        let count =
            self.builder.known_bits(len).map_or(self.cells[cell.0].instances, |it| it as usize);
        self.expect_few_scalars(
            &format!("`{name}`"),
            &ForeignType::Array(ty.clone().into(), count),
        )?;
        let builder = &mut self.builder;
        let element = |position| {
            let (index, zero) =
                (builder.binary_with(BinaryOp::Add, first, position), builder.index(0));
            let exists = builder.compare_to(Comparison::Gt, len, position as i128);
            Copied {
                place: Place::Cell(cell, builder.select(exists, index, zero)),
                ty: ty.clone(),
                exists,
            }
        };
        Ok((0..count).map(element).collect())
    }

    fn expect_few_scalars(&self, what: &str, ty: &ForeignType) -> Outcome<()> {
        match ty.in_c().count() {
            ..=MAX_COPIED_SCALARS => Ok(()),
            count => self.refuse(format!(
                "{what} has {count} numbers, and at most {MAX_COPIED_SCALARS} are copied to or from a \
                 foreign body: keep it in a buffer, and pass a reference"
            )),
        }
    }

    fn read_scalars(
        &mut self,
        place: &Place,
        ty: &ForeignType,
        into: &mut Vec<Value>,
    ) -> Outcome<()> {
        match ty {
            ForeignType::Scalar(scalar) => {
                let value = self.read(place)?;
                self.scalar_like(&value, *scalar).map(|value| into.push(value))
            }
            ForeignType::Array(element, len) => (0..*len).try_for_each(|position| {
                let index = self.builder.index(position);
                let part = self.element(place, index)?;
                self.read_scalars(&part, element, into)
            }),
            ForeignType::Record(_, fields) => {
                fields.iter().enumerate().try_for_each(|(position, field)| {
                    let part = self.record_field(place, position)?;
                    self.read_scalars(&part, field, into)
                })
            }
        }
    }

    /// The value of this type that the next of the `scalars` make up.
    fn assembled(&mut self, ty: &ForeignType, scalars: &mut dyn Iterator<Item = Value>) -> Outcome {
        match ty {
            ForeignType::Scalar(_) => Ok(scalars.next().expect("each scalar is a result").into()),
            ForeignType::Array(element, len) => {
                let elements = (0..*len).map(|_| self.assembled(element, scalars));
                let elements = elements.collect::<Outcome<_>>()?;
                self.array_of(elements)
            }
            ForeignType::Record(nominal, fields) => {
                let fields = fields.iter().map(|field| self.assembled(field, scalars));
                let kind = nominal.map_or(RecordKind::Tuple, RecordKind::Struct);
                Ok(Val::Record(kind, fields.collect::<Outcome<_>>()?))
            }
        }
    }

    /// Adds a barrier for each group or sub-group that the body takes, and returns whether there is any. The passes
    /// then see to it that all its work-items enter the body together, or none, as its own collectives need.
    fn meet_before(&mut self, Callee { function, foreign, .. }: Callee<'_>) -> Outcome<bool> {
        let mut is_collective = false;
        for (_, kind) in &foreign.parameters {
            let scope = match kind {
                ForeignKind::Group => "Group",
                ForeignKind::SubGroup => "SubGroup",
                _ => continue,
            };
            let barrier = self.library.find(scope, "barrier", 1).expect("the library has it");
            let result = function.type_fact(foreign.parameters.len());
            self.foreign_copy = Some(self.collective_calls.len());
            let met = self.call_body(barrier, vec![Val::UNIT], Some(result));
            self.foreign_copy = None;
            met?;
            is_collective = true;
        }
        Ok(is_collective)
    }

    fn call_foreign(&mut self, callee: Callee<'_>, handed: Handed) -> Outcome {
        let Callee { function: Function { body, .. }, foreign, code, .. } = callee;
        let Handed { parameters, operands, written, .. } = handed;
        self.expect_few_scalars(&format!("the result of `{}`", body.name), &foreign.result)?;
        let is_pure = !self.meet_before(callee)? && foreign.is_pure;
        let mut types = Vec::new();
        written
            .iter()
            .map(|it| &it.ty)
            .chain([&foreign.result])
            .for_each(|it| it.scalars(&mut types));
        let accesses = Vec::from_iter(parameters.iter().filter_map(|it| match it.handover {
            Handover::Pointer(access) => Some(access),
            _ => None,
        }));
        let new = ForeignFunction {
            site: ForeignSite { name: body.name, source: body.source },
            code,
            parameters,
            result: foreign.result.in_c(),
            operands: operands.iter().map(|&it| self.builder.scalar_of(it)).collect(),
            results: types.clone(),
        };
        let known = &mut self.builder.kernel.foreign_functions;
        let function = known.iter().position(|it| *it == new).unwrap_or_else(|| {
            known.push(new);
            known.len() - 1
        });

        let has_one_result = types.len() == 1;
        let call = ForeignCall { function, operands, accesses, is_pure, has_one_result };
        let op = Op::CallForeign(call.into());
        let results = if has_one_result {
            vec![self.builder.define(types[0], op)]
        } else {
            let call = self.builder.define(Scalar::U32, op);
            let result = |(number, ty)| self.builder.define(ty, Op::CallResult { call, number });
            types.into_iter().enumerate().map(result).collect()
        };
        let results = &mut results.into_iter();
        for Copied { place, ty, exists } in &written {
            let value = self.assembled(ty, results)?;
            self.when(*exists, |this| this.write(place, &value))?;
        }
        self.assembled(&foreign.result, results)
    }
}
