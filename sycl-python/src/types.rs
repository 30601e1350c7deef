//! How a kernel's types look as an array's dtype and last axes.

use std::fmt;

use sycl::__image::{ElementType, TypeShape};

use crate::dlpack::DataType;

/// The dtype of a number type, such as `f32`.
pub fn dtype_of(number: &ElementType) -> DataType {
    let code = match number.name.as_bytes().first() {
        Some(b'i') => DataType::INT,
        Some(b'f') => DataType::FLOAT,
        Some(b'b') => DataType::BFLOAT,
        _ => DataType::UINT,
    };
    DataType { code, bits: 8 * number.layout.size() as u8, lanes: 1 }
}

pub fn is_integer(number: &ElementType) -> bool {
    matches!(dtype_of(number).code, DataType::INT | DataType::UINT)
}

/// One element of a kernel's memory, as part of an array.
#[derive(PartialEq, Eq)]
pub struct ArrayType {
    pub dtype: DataType,
    /// The extents of the array's last axes, which are inside an element.
    pub inner: Vec<usize>,
}

impl ArrayType {
    /// A Rust array adds an axis, and so does a struct whose numbers all have one type. DLPack cannot
    /// describe any other struct, so that is an axis of bytes.
    pub fn of(ty: &ElementType) -> Self {
        match &ty.shape {
            TypeShape::Number => Self { dtype: dtype_of(ty), inner: Vec::new() },
            TypeShape::Array(element, len) => {
                let mut array = Self::of(element);
                array.inner.insert(0, *len);
                array
            }
            TypeShape::Struct(fields) => match &fields[..] {
                [only] if only.ty.layout.size() == ty.layout.size() => Self::of(&only.ty),
                _ => {
                    let mut dtypes = fields.iter().map(|field| Self::of(&field.ty).dtype);
                    let common = dtypes.next().filter(|&first| dtypes.all(|it| it == first));
                    let dtype =
                        common.unwrap_or(DataType { code: DataType::UINT, bits: 8, lanes: 1 });
                    Self { dtype, inner: vec![ty.layout.size() / dtype.bytes()] }
                }
            },
        }
    }
}

impl fmt::Display for ArrayType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let inner = String::from_iter(self.inner.iter().map(|extent| format!(", {extent}")));
        match inner.is_empty() {
            true => write!(f, "{}", self.dtype),
            false => write!(f, "{} of shape (...{inner})", self.dtype),
        }
    }
}

/// A shape as Python prints it.
pub fn shape_text(extents: impl IntoIterator<Item = usize>) -> String {
    match &Vec::from_iter(extents.into_iter().map(|it| it.to_string()))[..] {
        [only] => format!("({only},)"),
        all => format!("({})", all.join(", ")),
    }
}
