//! What a twin tells of a function that has bodies in other languages.

use super::{Layout, Nominal, Parts, Scalar, standard, without_modules};
use crate::ir::{CType, ForeignCode};

/// The bodies and the signature of one instance of such a function.
pub struct Foreign {
    pub codes: &'static [ForeignCode],
    pub is_pure: bool,
    pub parameters: Vec<(&'static str, ForeignKind)>,
    pub result: ForeignType,
}

/// The kinds of parameter that a foreign body can have.
pub enum ForeignKind {
    Value(ForeignType),
    Reference {
        to: ForeignType,
        is_mutable: bool,
    },
    Slice {
        of: ForeignType,
        is_mutable: bool,
    },
    /// A `Scatter` or a `Local` with elements of this type, or a reference to one.
    SharedMemory(ForeignType),
    /// A `Group` or an `NdItem`, or a reference to one. The body gets no argument for it, but may use collectives.
    Group,
    /// The same for a `SubGroup`.
    SubGroup,
}

/// A type whose values can pass into a foreign body and out of it.
#[derive(Clone)]
pub enum ForeignType {
    Scalar(Scalar),
    Array(Box<ForeignType>, usize),
    /// The fields of a struct, or of a tuple if there is no nominal.
    Record(Option<Nominal>, Vec<ForeignType>),
}

impl ForeignType {
    /// The type with this layout. It fails unless C lays a struct with the same fields out in the same way.
    pub fn of(layout: &Layout) -> Result<Self, String> {
        let refuse = |why| {
            Err(format!("a foreign body cannot take a `{}`: {why}", without_modules(layout.name)))
        };
        Ok(match &layout.parts {
            Parts::Scalar(scalar) | Parts::Atomic(scalar) => Self::Scalar(*scalar),
            Parts::Array(element, len) => Self::Array(Self::of(element)?.into(), *len),
            Parts::Struct(nominal, fields) => {
                let mut end = 0;
                for (offset, field) in fields.iter().filter(|it| it.1.size > 0) {
                    if *offset != end || field.align > layout.align {
                        return refuse("give it `#[repr(C)]`, without `packed`");
                    }
                    end += field.size;
                }
                let fields = fields.iter().map(|it| Self::of(&it.1));
                Self::Record(Some(*nominal), fields.collect::<Result<_, _>>()?)
            }
            Parts::Object(_) | Parts::Opaque(_) => return refuse("put `#[device]` on it"),
        })
    }

    pub(crate) fn in_c(&self) -> CType {
        match self {
            Self::Scalar(scalar) => CType::Scalar(*scalar),
            Self::Array(element, len) => CType::Array(element.in_c().into(), *len),
            Self::Record(Some(half), _) if half.is_half() => {
                if std::ptr::eq(half.declaration, &standard::F16) {
                    CType::F16
                } else {
                    CType::Bf16
                }
            }
            Self::Record(nominal, fields) => {
                let name = |position: usize| match nominal {
                    Some(it) => it.declaration.variants[0].fields[position].into(),
                    None => position.to_string(),
                };
                let fields = fields.iter().enumerate();
                CType::Struct(fields.map(|(position, it)| (name(position), it.in_c())).collect())
            }
        }
    }

    /// Appends the type of each of the scalars, in order.
    pub(crate) fn scalars(&self, into: &mut Vec<Scalar>) {
        match self {
            Self::Scalar(scalar) => into.push(*scalar),
            Self::Array(element, len) => (0..*len).for_each(|_| element.scalars(into)),
            Self::Record(_, fields) => fields.iter().for_each(|field| field.scalars(into)),
        }
    }
}
