//! Comparisons, of numbers and of anything that is built from them.

use super::place::TypeKind;
use super::value::Place;
use super::{Elaborator, ForValue, Outcome};
use crate::front::syntax::{Callee, Fact, FactId, Nominal, Twin, Variant, standard};
use crate::ir::{BinaryOp, Comparison, Scalar, Value};

/// The result of comparing two values that have no order, such as a NaN and a number. A comparison's result is
/// an `i8`, and is otherwise -1, 0 or 1.
const UNORDERED: i128 = 2;

/// The rule by which two values are compared: that of a trait, or that of a pattern.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum By {
    PartialEq,
    PartialOrd,
    Ord,
    /// A constant in a pattern, which rustc has checked to be compared field by field.
    Structure,
}

impl By {
    /// The variant's fields, in the order that they are compared.
    fn positions(self, of: &Variant) -> Vec<usize> {
        let mut positions = Vec::from_iter(0..of.fields.len());
        if self == Self::PartialEq {
            positions.sort_by_key(|position| !of.compared_first.contains(position));
        }
        positions
    }

    fn trait_name(self) -> &'static str {
        match self {
            Self::PartialEq | Self::Structure => "PartialEq",
            Self::PartialOrd => "PartialOrd",
            Self::Ord => "Ord",
        }
    }

    fn method(self) -> &'static str {
        match self {
            Self::PartialEq | Self::Structure => "eq",
            Self::PartialOrd => "partial_cmp",
            Self::Ord => "cmp",
        }
    }
}

impl Elaborator {
    pub(super) fn compare(
        &mut self,
        comparison: Comparison,
        a: Place,
        b: Place,
        operands: FactId,
    ) -> Outcome<Value> {
        let function = self.frame().function.clone();
        if let Some(Fact::Callee(Callee::Refused(why))) = operands.map(|it| &function.facts[it]) {
            return self.refuse(why);
        }
        let is_equality = matches!(comparison, Comparison::Eq | Comparison::Ne);
        let by = if is_equality { By::PartialEq } else { By::PartialOrd };
        match self.impl_for(by.method(), operands) {
            Some(twin) => self.order_by_impl(twin, a, b).map(|order| self.holds(comparison, order)),
            None => self.compare_by(by, comparison, a, b),
        }
    }

    pub(super) fn compare_by(
        &mut self,
        by: By,
        comparison: Comparison,
        a: Place,
        b: Place,
    ) -> Outcome<Value> {
        let (a, b) = self.behind_both(by, a, b)?;
        match self.numbers(&a, &b)? {
            Some((a, b)) => Ok(self.builder.compare(comparison, a, b)),
            None => self.order(by, a, b).map(|order| self.holds(comparison, order)),
        }
    }

    /// The places that two operands refer to. The standard impls look through references only if both sides
    /// have equally many. So a user's type that is compared at unequal depths, or with a number, uses an impl
    /// of the user's. The caller would have found that impl if it had a twin, so such a comparison is
    /// refused.
    fn behind_both(&mut self, by: By, a: Place, b: Place) -> Outcome<(Place, Place)> {
        let is_level = self.depth(&a)? == self.depth(&b)?;
        let (a, b) = (self.behind_references(a)?, self.behind_references(b)?);
        // An element of an empty array has no known type, but no run can reach this comparison.
        if [&a, &b].into_iter().any(|it| matches!(self.type_kind(it), TypeKind::Unset)) {
            return self.unreachable();
        }
        let [first, second] = [&a, &b].map(|it| self.nominal(it).filter(|it| it.id.is_some()));
        let is_with_a_number = matches!(self.type_kind(&b), TypeKind::Scalar(_));
        match first.or(second) {
            Some(own)
                if matches!(by, By::PartialEq | By::PartialOrd)
                    && !(is_level && first.is_some() && !is_with_a_number) =>
            {
                self.refuse(format!(
                    "a kernel cannot call this `{}` of `{}`: its `impl {}` needs `#[device]`, and \
                     the operands must have that impl's very types, so dereference any others",
                    by.method(),
                    own.declaration.name,
                    by.trait_name()
                ))
            }
            _ => Ok((a, b)),
        }
    }

    /// Whether `comparison` is true of two values that compare as `order`.
    fn holds(&mut self, comparison: Comparison, order: Value) -> Value {
        let holds = self.builder.compare_to(comparison, order, 0);
        if !matches!(comparison, Comparison::Gt | Comparison::Ge) {
            return holds;
        }
        let is_ordered = self.builder.compare_to(Comparison::Ne, order, UNORDERED);
        self.builder.binary(BinaryOp::And, holds, is_ordered)
    }

    /// Two scalars that compare as the places do, if those hold numbers or `char`s.
    fn numbers(&mut self, a: &Place, b: &Place) -> Outcome<Option<(Value, Value)>> {
        let mut numbers = Vec::new();
        for place in [a, b] {
            match self.type_kind(place) {
                TypeKind::Scalar(_) => {}
                TypeKind::Declared(it)
                    if it.is_half() || it.is_wide() || it.is(&standard::CHAR) => {}
                _ => return Ok(None),
            }
            numbers.push(self.read(place).and_then(|number| self.widened(number))?);
        }
        if numbers.iter().any(|it| it.nominal().is_some()) {
            return self.comparable_words(numbers).map(Some);
        }
        self.scalars(&numbers[0], &numbers[1]).map(Some)
    }

    fn order_of_scalars(&mut self, a: Value, b: Value) -> Value {
        let mut order = self.builder.integer(Scalar::I8, UNORDERED);
        for (comparison, number) in [(Comparison::Gt, 1), (Comparison::Lt, -1), (Comparison::Eq, 0)]
        {
            let (holds, number) =
                (self.builder.compare(comparison, a, b), self.builder.integer(Scalar::I8, number));
            order = self.builder.select(holds, number, order);
        }
        order
    }

    fn order_by_impl(&mut self, twin: Twin, a: Place, b: Place) -> Outcome<Value> {
        let arguments = vec![self.borrow(a)?, self.borrow(b)?];
        let answer = self.call_twin(twin, arguments)?;
        let order = self.call_library("order_from", vec![answer])?;
        self.scalar(&order)
    }

    /// Compares as `#[derive]` and the standard library do: part by part, up to the first difference.
    pub(super) fn order(&mut self, by: By, a: Place, b: Place) -> Outcome<Value> {
        let (a, b) = self.behind_both(by, a, b)?;
        if let Some((a, b)) = self.numbers(&a, &b)? {
            return Ok(self.order_of_scalars(a, b));
        }
        let (name, method) = (by.trait_name(), by.method());
        let kind = self.type_kind(&a);
        let is_reversed = matches!(kind, TypeKind::Declared(it) if it.is(&standard::REVERSE));
        let (a, b) =
            if is_reversed && matches!(by, By::PartialOrd | By::Ord) { (b, a) } else { (a, b) };
        if let TypeKind::Declared(nominal) = kind
            && by != By::Structure
        {
            let other = self.nominal(&b).and_then(|other| other.id);
            let is_same_type = other == nominal.id;
            let twin = match is_same_type {
                true => self.own_impl(method, &a),
                false => nominal
                    .id
                    .zip(other)
                    .and_then(|(a, b)| self.registry.operators.get(&(method, a, b)).copied()),
            };
            match twin {
                Some(twin) => return self.order_by_impl(twin, a, b),
                _ if nominal.declaration.is_standard => {}
                _ if is_same_type && nominal.declaration.derives(name) => {}
                _ => return self.underived(nominal, name),
            }
        }
        let order = self.labelled(|this, scope| {
            let settle = &mut |this: &mut Self, order: Value| {
                let differs = this.builder.compare_to(Comparison::Ne, order, 0);
                this.when(differs, |this| this.leave(scope, &order.into()))
            };
            match kind {
                TypeKind::Sequence => this.order_elements(by, &a, &b, settle)?,
                TypeKind::Tuple(count) => this.order_fields(by, [&a, &b], 0, 0..count, settle)?,
                TypeKind::Declared(nominal) => {
                    this.order_variants(by, nominal, [&a, &b], settle)?
                }
                _ => return this.unsupported_place(&a, "compare"),
            }
            Ok(this.builder.integer(Scalar::I8, 0).into())
        })?;
        self.scalar(&order)
    }

    /// Refuses the use of the trait `name` on a type that has neither a visible derive nor a `#[device]` impl
    /// of it.
    pub(super) fn underived<T>(&self, nominal: Nominal, name: &str) -> Outcome<T> {
        self.expect_not_generic(nominal, name)?;
        self.refuse(format!(
            "a kernel cannot see `{name}` for `{}`: put `#[device]` above the type's \
             `#[derive({name})]`, or on the impl",
            nominal.declaration.name
        ))
    }

    fn order_fields(
        &mut self,
        by: By,
        [a, b]: [&Place; 2],
        variant: usize,
        positions: impl IntoIterator<Item = usize>,
        settle: Settle<'_>,
    ) -> Outcome<()> {
        for field in positions {
            if let Some((a, b)) = self.part(a, variant, field)?.zip(self.part(b, variant, field)?) {
                let order = self.order(by, a, b)?;
                settle(self, order)?;
            }
        }
        Ok(())
    }

    fn order_variants(
        &mut self,
        by: By,
        of: Nominal,
        pair: [&Place; 2],
        settle: Settle<'_>,
    ) -> Outcome<()> {
        let variants = of.declaration.variants;
        if !of.declaration.is_enum {
            return self.order_fields(by, pair, 0, by.positions(&variants[0]), settle);
        }
        let (tag, other) = (self.tag(pair[0])?, self.tag(pair[1])?);
        let (rank, other_rank) = (self.rank(of.declaration, tag), self.rank(of.declaration, other));
        let order = self.order_of_scalars(rank, other_rank);
        settle(self, order)?;
        for (index, variant) in variants.iter().enumerate() {
            let applies = self.is_variant(tag, index);
            self.when(applies, |this| {
                this.order_fields(by, pair, index, by.positions(variant), settle)
            })?;
        }
        Ok(())
    }

    fn order_elements(&mut self, by: By, a: &Place, b: &Place, settle: Settle<'_>) -> Outcome<()> {
        let ((_, len), (_, other_len)) = (self.slice_parts(a)?, self.slice_parts(b)?);
        let by_len = self.order_of_scalars(len, other_len);
        if matches!(by, By::PartialEq | By::Structure) {
            settle(self, by_len)?;
        }
        let is_shorter = self.builder.compare(Comparison::Lt, len, other_len);
        let common = self.builder.select(is_shorter, len, other_len);
        self.for_each_index(common, &mut |this, index| {
            let (a, b) = (this.element(a, index)?, this.element(b, index)?);
            let order = this.order(by, a, b)?;
            settle(this, order)
        })?;
        settle(self, by_len)
    }
}

/// Takes the order of one pair of parts. Unless they are equal, it ends the whole comparison with that result.
type Settle<'a> = ForValue<'a, ()>;
