//! `println!`, as a record in the log that [`sycl_abi::print`] describes.

use super::parameters::shared_buffer_of;
use super::place::{Shared, TypeKind};
use super::value::{Place, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Declaration, Expr, Variant};
use crate::ir::{Address, AtomicOp, BinaryOp, Comparison, Op, Region, Scalar, Value};
use sycl_abi::print::{Format, LOG_WORDS, Names, Part, PrintSite, Shown};

/// The longest array that can be printed.
const MAX_ELEMENTS: u64 = 1024;

/// Where a kernel's `println!` writes.
#[derive(Clone, Copy)]
pub(crate) struct PrintLog {
    /// The index of the log among the kernel's buffers.
    pub buffer: usize,
    /// The launch's fault slot, with which each record says which launch printed it.
    pub slot: Value,
}

impl Elaborator {
    pub(super) fn print(&mut self, format: &'static Format, arguments: &'static [Expr]) -> Outcome {
        let (mut shown, mut words) = (Vec::new(), Vec::new());
        for (argument, &is_debug) in arguments.iter().zip(format.debug_only) {
            let place = self.place(argument, Shared)?;
            // `{}` on a struct or an enum would run the user's `Display`. A kernel can print only what a
            // derived `Debug` would.
            let place = self.behind_references(place)?;
            if let Some(nominal) = self.nominal(&place).filter(|it| !is_debug && !it.is_half()) {
                return self.unprintable(nominal.declaration);
            }
            shown.push(self.show(place, &mut words)?);
        }
        let PrintLog { buffer, slot } = self.log();
        let builder = &mut self.builder;
        builder.kernel.prints.push(PrintSite { format, arguments: shown, words: words.len() });
        let slot = builder.convert(slot, Scalar::U64);
        let slot = builder.binary_with(BinaryOp::Shl, slot, 32);
        words.insert(0, builder.binary_with(BinaryOp::Or, slot, builder.kernel.prints.len() - 1));

        let counter = Address { region: Region::Global(buffer), index: builder.index(0) };
        let add = |builder: &mut crate::ir::Builder, amount: usize| {
            let amount = vec![builder.constant(Scalar::U32, amount as u64)];
            let op = Op::Atomic { op: AtomicOp::Add, address: counter, operands: amount };
            let old = builder.define(Scalar::U32, op);
            builder.convert(old, Scalar::U64)
        };
        // The counter is read before it is raised, so that it stops growing when the log is full and cannot
        // wrap.
        let used = add(builder, 0);
        let has_room = builder.compare_to(Comparison::Lt, used, LOG_WORDS as i128);
        builder.when(has_room, |builder| {
            let start = add(builder, words.len());
            for (position, &word) in (1..).zip(&words) {
                let index = builder.binary_with(BinaryOp::Add, start, position);
                let fits = builder.compare_to(Comparison::Lt, index, LOG_WORDS as i128);
                builder.when(fits, |builder| builder.store(Address { index, ..counter }, word));
            }
        });
        Ok(Val::UNIT)
    }

    fn log(&mut self) -> PrintLog {
        *self.log.get_or_insert_with(|| {
            let kernel = &mut self.builder.kernel;
            kernel.buffers.push(shared_buffer_of("log", Scalar::U64));
            PrintLog { buffer: kernel.buffers.len() - 1, slot: kernel.new_value(Scalar::U32) }
        })
    }

    fn unprintable<T>(&self, Declaration { name, .. }: &Declaration) -> Outcome<T> {
        self.refuse(format!("a kernel cannot run the formatting of `{name}`: print its fields"))
    }

    fn show_fields(
        &mut self,
        place: &Place,
        variant: usize,
        count: usize,
        words: &mut Vec<Value>,
    ) -> Outcome<Vec<Shown>> {
        let mut fields = Vec::new();
        for field in 0..count {
            if let Some(field) = self.part(place, variant, field)? {
                fields.push(self.show(field, words)?);
            }
        }
        Ok(fields)
    }

    fn show_variants(
        &mut self,
        place: &Place,
        of: &'static Declaration,
        words: &mut Vec<Value>,
    ) -> Outcome<Part> {
        let names = |it: &Variant| Some(Names { name: it.name, fields: it.fields });
        if let (false, [only]) = (of.is_enum, of.variants) {
            let fields = self.show_fields(place, 0, only.fields.len(), words)?;
            return Ok(Part::Fields(names(only), fields));
        }
        let (tag, mut variants) = (self.tag(place)?, Vec::new());
        words.push(self.builder.convert(tag, Scalar::U64));
        for (index, variant) in of.variants.iter().enumerate() {
            // A reference in a variant that the value does not have points nowhere, so each variant is read in
            // its own branch.
            let (applies, mut fields, mut kept) = (self.is_variant(tag, index), vec![], vec![]);
            self.when(applies, |this| {
                let mut own = Vec::new();
                fields = this.show_fields(place, index, variant.fields.len(), &mut own)?;
                kept.extend(own.into_iter().map(|word| this.builder.variable_from(word, None)));
                Ok(())
            })?;
            words.extend(kept.into_iter().map(|word| self.builder.get(word)));
            variants.push(Shown(Part::Fields(names(variant), fields)));
        }
        Ok(Part::Enum(0, variants))
    }

    /// Describes how the host is to format the value in `place`, and appends the scalars that it will need to
    /// `words`.
    fn show(&mut self, place: Place, words: &mut Vec<Value>) -> Outcome<Shown> {
        let place = self.behind_references(place)?;
        Ok(Shown(match self.type_kind(&place) {
            TypeKind::Declared(nominal) if nominal.is_half() => {
                let half = self.read(&place)?;
                let wide = self.call_library("widen", vec![half])?;
                return self.show(wide.into(), words);
            }
            TypeKind::Scalar(scalar) => {
                let value = self.read(&place)?;
                let value = self.scalar(&value)?;
                words.push(self.builder.to_bits(value, Scalar::U64));
                Part::Scalar(scalar, 0)
            }
            TypeKind::Tuple(count) => {
                Part::Fields(None, self.show_fields(&place, 0, count, words)?)
            }
            TypeKind::Sequence => {
                let (_, len) = self.slice_parts(&place)?;
                let Some(len) = self.builder.known_bits(len).filter(|&len| len <= MAX_ELEMENTS)
                else {
                    return self.refuse(format!(
                        "a kernel prints only arrays of up to {MAX_ELEMENTS} elements: loop over this one"
                    ));
                };
                let show = |index| {
                    let index = self.builder.constant(Scalar::U64, index);
                    let element = self.element(&place, index)?;
                    self.show(element, words)
                };
                Part::List((0..len).map(show).collect::<Outcome<_>>()?)
            }
            TypeKind::Declared(nominal) => {
                let declaration = nominal.declaration;
                if declaration.is_standard && !declaration.is_enum {
                    return self.unprintable(declaration);
                } else if !declaration.derives("Debug") {
                    return self.underived(nominal, "Debug");
                }
                self.show_variants(&place, declaration, words)?
            }
            _ => match self.read(&place)? {
                Val::Text(text) => Part::Text((*text).into()),
                other => return self.unsupported(&other, "print"),
            },
        }))
    }
}
