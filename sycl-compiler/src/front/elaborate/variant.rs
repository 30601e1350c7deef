//! Which variant a path names, and the numbers that variants have.

use super::place::TypeKind;
use super::value::{Place, RecordKind, Val};
use super::{Elaborator, Outcome};
use crate::front::syntax::{Constant, Declaration, Fact, Literal, Member, Nominal, VariantPath};
use crate::ir::{Comparison, Scalar, Value};

/// The fields of a tuple, a struct or one variant.
pub(super) struct Fields {
    /// Whether the type has other variants, so that a pattern must test which one the value has.
    pub has_tag: bool,
    pub variant: usize,
    /// The names of the fields. For a tuple this is empty.
    pub names: &'static [&'static str],
    pub count: usize,
}

impl Elaborator {
    /// The variant that the path names, given the fields that are written after it.
    pub(super) fn variant_at(
        &mut self,
        path: &VariantPath,
        of: &Declaration,
        members: &[Member],
    ) -> Outcome<usize> {
        let (name, by_name) = (path.name, of.variant(path.name));
        let function = self.frame().function.clone();
        let mut possible = match path.fact.map(|fact| &function.facts[fact]) {
            Some(Fact::Variants(_, possible)) => possible.clone(),
            Some(&Fact::Constant(Constant::Made(_, variant, _), _)) => vec![variant],
            _ if of.variants.len() == 1 => vec![0],
            _ => Vec::from_iter(by_name),
        };
        possible.retain(|&variant| {
            let names = of.variants[variant].fields;
            members.iter().all(|member| member.position(names, names.len()).is_some())
        });
        match (&possible[..], by_name) {
            (&[only], _) => Ok(only),
            (_, Some(named)) if [of.name, "Self"].contains(&path.owner) && possible.contains(&named) => Ok(named),
            ([], _) => self.refuse(format!(
                "`{name}` is no constructor of `{}`: name a function in lower case",
                of.name
            )),
            _ => self.refuse(format!(
                "a kernel cannot tell which variant `{name}` is: write `{}::` and the variant's own name",
                of.name
            )),
        }
    }

    /// The fields that a pattern with this path takes from `place`.
    pub(super) fn fields_of(
        &mut self,
        place: &Place,
        path: &VariantPath,
        members: &[Member],
    ) -> Outcome<Fields> {
        match self.type_kind(place) {
            TypeKind::Tuple(count) => Ok(Fields { has_tag: false, variant: 0, names: &[], count }),
            TypeKind::Declared(Nominal { declaration, .. }) => {
                let has_tag = declaration.variants.len() > 1;
                let variant = match path.fact {
                    _ if !has_tag => 0,
                    None if !self.frame().is_library() => self.inhabited(place, declaration)?,
                    _ => self.variant_at(path, declaration, members)?,
                };
                let names = declaration.variants[variant].fields;
                Ok(Fields { has_tag, variant, names, count: names.len() })
            }
            _ => self.unsupported_place(place, &format!("match `{}` against", path.name)),
        }
    }

    /// The variant that an irrefutable pattern names. Every other variant of the enum has a field of an
    /// uninhabited type, so this looks for the only variant that the value in `place` can have.
    fn inhabited(&mut self, place: &Place, of: &Declaration) -> Outcome<usize> {
        for (index, variant) in of.variants.iter().enumerate() {
            if variant.fields.is_empty() || self.part(place, index, 0)?.is_some() {
                return Ok(index);
            }
        }
        self.unreachable()
    }

    /// The struct, or the variant of an enum, that has these fields.
    pub(super) fn construct(&mut self, nominal: Nominal, variant: usize, fields: Vec<Val>) -> Val {
        if !nominal.declaration.is_enum {
            return Val::Record(RecordKind::Struct(nominal), fields);
        }
        let mut variants = vec![None; nominal.declaration.variants.len()];
        variants[variant] = Some(fields);
        Val::Enum(nominal, self.builder.constant(Scalar::U32, variant as u64), variants)
    }

    /// Whether `tag`, which chooses a variant or a place, has this `number`.
    pub(super) fn is_variant(&mut self, tag: Value, number: usize) -> Value {
        self.builder.compare_to(Comparison::Eq, tag, number as i128)
    }

    /// What `as` gives for the variant whose index is `tag`.
    pub(super) fn discriminant(&mut self, of: &Declaration, tag: Value, to: Scalar) -> Value {
        self.by_variant(tag, to, of.variants.iter().map(|variant| variant.discriminant))
    }

    /// The position of the variant `tag` when the variants are sorted by discriminant. A derived `Ord` compares
    /// discriminants, but those may be too wide for any scalar.
    pub(super) fn rank(&mut self, of: &Declaration, tag: Value) -> Value {
        let mut sorted = Vec::from_iter(of.variants.iter().map(|variant| variant.discriminant));
        sorted.sort_unstable();
        let ranks = of.variants.iter().map(|it| sorted.partition_point(|&d| d < it.discriminant));
        self.by_variant(tag, Scalar::U32, ranks.map(|rank| rank as i128))
    }

    /// Selects `numbers[tag]` at run time, as a scalar of the type `to`.
    fn by_variant(&mut self, tag: Value, to: Scalar, numbers: impl Iterator<Item = i128>) -> Value {
        let mut result = self.builder.convert(tag, to);
        for (index, number) in (0..).zip(numbers).filter(|(index, number)| number != index) {
            let applies = self.builder.compare_to(Comparison::Eq, tag, index);
            let number = self.typed_literal(Literal::Integer(number), to);
            result = self.builder.select(applies, number, result);
        }
        result
    }
}
