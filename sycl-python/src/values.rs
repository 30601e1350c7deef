//! Turns Python's numbers, sequences and dicts into the bytes of a kernel's by-value arguments.

use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyFloat, PyInt, PySequence, PyString, PyType};
use sycl::__image::{ElementType, Field, TypeShape};
use sycl::{bf16, f16};

use crate::dlpack::DataType;
use crate::errors::Blame;
use crate::types::{dtype_of, is_integer};

// NumPy's scalars count as these. A tensor of one element does not, although it converts: that would wait
// for its device, and drop its gradient.
static INTEGRAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();
static REAL: PyOnceLock<Py<PyType>> = PyOnceLock::new();

pub fn is_integral(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(value.is_instance_of::<PyInt>()
        || value.is_instance(INTEGRAL.import(value.py(), "numbers", "Integral")?)?)
}

fn is_real(value: &Bound<'_, PyAny>) -> PyResult<bool> {
    Ok(value.is_instance_of::<PyFloat>()
        || value.is_instance_of::<PyInt>()
        || value.is_instance(REAL.import(value.py(), "numbers", "Real")?)?)
}

/// A length or an extent.
pub fn count(value: &Bound<'_, PyAny>, blame: Blame<'_>) -> PyResult<usize> {
    if !is_integral(value)? {
        return Err(blame.takes("an int", value));
    }
    value.extract().map_err(|_| {
        blame.value_error(format_args!("is given {value}. Give a count from 0 to {}.", usize::MAX))
    })
}

/// Writes `value` as a `ty`, whose size is that of `bytes`.
pub fn write(
    value: &Bound<'_, PyAny>,
    ty: &ElementType,
    bytes: &mut [u8],
    blame: Blame<'_>,
) -> PyResult<()> {
    let mut write_part = |part: &Bound<'_, PyAny>, offset: usize, ty: &ElementType| {
        write(part, ty, &mut bytes[offset..][..ty.layout.size()], blame)
    };
    match &ty.shape {
        TypeShape::Number if is_integer(ty) => write_integer(value, ty, bytes, blame),
        TypeShape::Number => write_float(value, ty, bytes, blame),
        TypeShape::Array(element, len) => {
            let items = items(value, *len, ty, blame)?;
            (0..*len).try_for_each(|index| {
                write_part(&items.get_item(index)?, index * element.layout.size(), element)
            })
        }
        TypeShape::Struct(fields) => (0..fields.len()).try_for_each(|index| {
            let part = field(value, fields, index, ty, blame)?;
            write_part(&part, fields[index].offset, &fields[index].ty)
        }),
    }
}

/// `value` as a sequence of `len` items.
fn items<'a, 'py>(
    value: &'a Bound<'py, PyAny>,
    len: usize,
    ty: &ElementType,
    blame: Blame<'_>,
) -> PyResult<&'a Bound<'py, PySequence>> {
    let items = value.cast::<PySequence>().ok().filter(|_| !value.is_instance_of::<PyString>());
    let items =
        items.ok_or_else(|| blame.takes(format_args!("a tuple or a list for `{ty}`"), value))?;
    match items.len()? {
        given if given == len => Ok(items),
        given => {
            Err(blame
                .value_error(format_args!("takes {len} items for `{ty}`, and is given {given}.")))
        }
    }
}

/// One field of a struct that is given as a dict, or as a sequence in the fields' order.
fn field<'py>(
    value: &Bound<'py, PyAny>,
    fields: &[Field],
    index: usize,
    ty: &ElementType,
    blame: Blame<'_>,
) -> PyResult<Bound<'py, PyAny>> {
    let Ok(dict) = value.cast::<PyDict>() else {
        return items(value, fields.len(), ty, blame)?.get_item(index);
    };
    dict.get_item(&fields[index].name)?.filter(|_| dict.len() == fields.len()).ok_or_else(|| {
        blame.value_error(format_args!("takes `{ty}`, and is given the keys {}.", dict.keys()))
    })
}

fn write_integer(
    value: &Bound<'_, PyAny>,
    ty: &ElementType,
    bytes: &mut [u8],
    blame: Blame<'_>,
) -> PyResult<()> {
    if !is_integral(value)? {
        return Err(blame.takes(format_args!("an int for `{ty}`"), value));
    }
    let (bits, is_signed) = (8 * bytes.len(), dtype_of(ty).code == DataType::INT);
    let least = if is_signed { -(1_i128 << (bits - 1)) } else { 0 };
    let most = least + (1 << bits) - 1;
    let number = value.extract::<i64>().map(i128::from);
    let number = number.or_else(|_| value.extract::<u64>().map(i128::from)).ok();
    let number = number.filter(|it| (least..=most).contains(it)).ok_or_else(|| {
        blame.value_error(format_args!("is given {value}, but `{ty}` is from {least} to {most}."))
    })?;
    write_bits(number as u64, bytes);
    Ok(())
}

/// Rounds to the nearest value, but never a finite number to an infinite one.
fn write_float(
    value: &Bound<'_, PyAny>,
    ty: &ElementType,
    bytes: &mut [u8],
    blame: Blame<'_>,
) -> PyResult<()> {
    if !is_real(value)? {
        return Err(blame.takes(format_args!("a float for `{ty}`"), value));
    }
    let too_large = || blame.value_error(format_args!("is given {value}, too large for `{ty}`."));
    let number: f64 = value.extract().map_err(|_| too_large())?;
    let odd = rounded_to_odd(number);
    let (bits, is_finite) = match ty.name.as_str() {
        "f16" => (f16::from_f32(odd).to_bits().into(), f16::from_f32(odd).is_finite()),
        "bf16" => (bf16::from_f32(odd).to_bits().into(), bf16::from_f32(odd).is_finite()),
        "f32" => ((number as f32).to_bits().into(), (number as f32).is_finite()),
        _ => (number.to_bits(), number.is_finite()),
    };
    write_bits(bits, bytes);
    // NumPy's `longdouble` may be finite although its `f64` is not.
    let fits = is_finite || number.is_nan() || number.is_infinite() && value.eq(number)?;
    if fits { Ok(()) } else { Err(too_large()) }
}

/// The `f32` that rounds to the same 16-bit float as `number`: if that lies between two, the odd one. The
/// nearest one could be a tie that `number` is not, and `from_f64` has that flaw too.
fn rounded_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    match f64::from(nearest) {
        _ if nearest.to_bits() & 1 == 1 => nearest,
        it if it < number => nearest.next_up(),
        it if it > number => nearest.next_down(),
        _ => nearest,
    }
}

/// Writes the low bits that fit. The runtime supports only little-endian hosts.
fn write_bits(bits: u64, bytes: &mut [u8]) {
    bytes.copy_from_slice(&bits.to_le_bytes()[..bytes.len()]);
}
