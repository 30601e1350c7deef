"""Wrong arguments. Each raises an exception that names its parameter, and changes nothing."""

import ctypes
from typing import Any

import corners
import kernels
import numpy as np
import pytest
from producer import Altered


def ints(*shape: int) -> Any:
    return np.ones(shape, np.int32)


def floats(*shape: int, dtype: Any = np.float32) -> Any:
    return np.ones(shape, dtype)


def read_only(array: Any) -> Any:
    array.flags.writeable = False
    return array


class Unversioned:
    """A producer from before DLPack 1.0."""

    def __init__(self, array: Any) -> None:
        self.array, self.__dlpack_device__ = array, array.__dlpack_device__

    def __dlpack__(self, stream: None = None) -> Any:
        return self.array.__dlpack__()


SHARED, EYE, SKEWED = ints(8), [[1, 0], [0, 1]], ints(*[2] * 5).T
UNALIGNED = np.ones(17, np.uint8)[1:].view(np.int32)
REPEATED = np.lib.stride_tricks.as_strided(ints(1), (4,), (0,))
PAIRS, NEGATIVE = floats(3, 2), (ctypes.c_int64 * 1)(-1)

TYPE_ERRORS = [
    ("`y` is missing", kernels.saxpy, (1.0, floats(2)), {}),
    ("4 arguments are too many", kernels.saxpy, (1.0, floats(2), floats(2), 2), {}),
    ("`a` is given twice", kernels.saxpy, (1.0, floats(2), floats(2)), {"a": 1.0}),
    ("`local_range` is not a", kernels.saxpy, (1.0, floats(2), floats(2)), {"local_range": 1}),
    ("`a` takes a float", kernels.saxpy, ("1", floats(2), floats(2)), {}),
    ("`a` takes a float", kernels.saxpy, (floats(), floats(2), floats(2)), {}),
    ("`x` takes an array", kernels.saxpy, (1.0, [1.0], floats(1)), {}),
    ("`x` takes float32, and is given float64", kernels.saxpy, (1, np.ones(2), floats(2)), {}),
    ("`from_` takes int32, and is given uint32", corners.copy, (ints(1).view("u4"), ints(1)), {}),
    ("`from_` cannot be shared", corners.copy, (ints(1).view(">i4"), ints(1)), {}),
    ("`from_` is exported as DLPack 2", corners.copy, (Altered(ints(1), major=2), ints(1)), {}),
    ("`from_` .* in vectors of 2", corners.copy, (Altered(ints(2), lanes=2), ints(2)), {}),
    ("`out` takes int8 or .* is given bool", corners.fill, (1, np.ones(1, bool)), {}),
    ("`value` takes an int", corners.fill, (1.0, ints(1)), {}),
    ("`y` takes float16, and", kernels.softmax, (1, floats(1, dtype="f2"), floats(1)), {}),
    ("`global_range` is missing", corners.reverse, (ints(2), ints(2)), {}),
    ("`global_range` takes an int", corners.number, (ints(2),), {"global_range": 2.0}),
    ("`local_range` is missing", corners.mirror_groups, (ints(2), 2), {}),
    ("`tile` takes an int", corners.mirror_groups, (ints(2), ints(2)), {"local_range": 2}),
    ("`overwrite` takes a bool", corners.sum, (ints(2), ints()), {"overwrite": "no"}),
    ("`shift` takes a tuple", corners.transform, (EYE, "xy", PAIRS, floats(3, 2)), {}),
    ("`kernel` takes a kernel of", kernels.torch_op, (corners.copy,), {}),
    ("Call synchronize", kernels.synchronize, (0,), {}),
    (
        "`group_range` says the same",
        corners.group_size,
        (ints(4),),
        {"global_range": 4, "group_range": 1},
    ),
]

VALUE_ERRORS = [
    (r"`to` .* \(3,\) .* `from_` .* \(2,\)", corners.copy, (ints(2), ints(3)), {}),
    (r"`to` .* \(3, 2\)", corners.copy, (ints(2, 3), ints(3, 2)), {}),
    ("`to` is read-only", corners.copy, (ints(2), read_only(ints(2))), {}),
    ("`to` is read-only", corners.copy, (ints(2), Unversioned(ints(2))), {}),
    ("`to` is read-only", corners.copy, (ints(2), Altered(ints(2), flags=2)), {}),
    ("`counts` is read-only", corners.histogram, (ints(2), read_only(ints(2))), {}),
    ("`to`.* overlaps `from`", corners.copy, (SHARED, SHARED), {}),
    ("`to`.* overlaps `from`", corners.copy, (SHARED[:4], SHARED[3:7]), {}),
    ("`to`.* overlaps `from`", corners.copy, (SHARED[::-1], SHARED), {}),
    ("`to`", corners.copy, (ints(4), REPEATED), {}),
    ("`from` must start at a multiple of 4", corners.copy, (UNALIGNED, ints(4)), {}),
    ("`from` is null", corners.copy, (Altered(ints(1), data=0), ints(1)), {}),
    ("`from_` has a shape", corners.copy, (Altered(ints(1), shape=NEGATIVE), ints(1)), {}),
    ("`from_` is on a device of", corners.copy, (Altered(ints(1), device=8), ints(1)), {}),
    ("`to` is on CUDA device 0, but", corners.copy, (ints(1), Altered(ints(1), device=2)), {}),
    ("`from_` has 5 axes that do not merge", corners.copy, (SKEWED, ints(*[2] * 5)), {}),
    ("`table` is not contiguous", corners.gather, (ints(4)[::2], ints(1), ints(1)), {}),
    ("`x` takes 2 axes", corners.transpose, (ints(4), ints(2, 2)), {"global_range": (2, 2)}),
    ("`out` cannot be flattened", corners.number, (ints(2, 3).T,), {}),
    ("`out` .* range has 2 axes", corners.coordinates, (ints(4),), {}),
    (r"`out` .* range is \(3, 2\)", corners.coordinates, (ints(2, 3),), {"global_range": (3, 2)}),
    ("`global_range` .* has 2 axes", corners.coordinates, (ints(2, 3),), {"global_range": 6}),
    ("`global_range` is given -1", corners.reverse, (ints(2), ints(2)), {"global_range": -1}),
    ("`row` has no axis", corners.ramp, (ints(), ints()), {}),
    ("`row`", corners.ramp, (ints(2), ints(2, 4)[:, ::2]), {}),
    ("`total` has 2 elements", corners.sum, (ints(2), ints(2)), {}),
    ("`local_range` is empty", corners.mirror_groups, (ints(2), 2), {"local_range": 0}),
    ("do not divide", corners.mirror_groups, (ints(3), 2), {"local_range": 2}),
    ("local memory", corners.mirror_groups, (ints(2), 1 << 40), {"local_range": 2}),
    ("`tile` is longer", corners.mirror_groups, (ints(2), 1 << 63), {"local_range": 2}),
    ("`group_range` is too", corners.group_size, (ints(4),), {"group_range": 1 << 63}),
    ("`a` .* too large for `f32`", kernels.saxpy, (1e39, floats(1), floats(1)), {}),
    ("`value` .* too large for `f16`", corners.fill, (7e4, floats(1, dtype="f2")), {}),
    ("`value` .* too large for `f64`", corners.fill, (10**400, np.ones(1)), {}),
    ("`value` .* too large for `f16`", corners.fill, (65520.0, floats(1, dtype="f2")), {}),
    ("`matrix` takes 2 items", corners.transform, ([[1, 0]], (0, 0), PAIRS, floats(3, 2)), {}),
    ("`shift` .* keys", corners.transform, (EYE, {"x": 0, "z": 0}, PAIRS, floats(3, 2)), {}),
    (r"`to` .* \(\.\.\., 2\)", corners.transform, (EYE, (0, 0), PAIRS, floats(3, 3)), {}),
    ("`to` has gaps", corners.transform, (EYE, (0, 0), PAIRS, floats(2, 3).T), {}),
    ("`to` has a stride", corners.transform, (EYE, (0, 0), PAIRS, floats(3, 3)[:, :2]), {}),
]

CASES = [(TypeError, *it) for it in TYPE_ERRORS] + [(ValueError, *it) for it in VALUE_ERRORS]


@pytest.mark.parametrize("case", CASES, ids=[it[1] for it in CASES])
def test_a_wrong_argument_is_refused(case: Any) -> None:
    error, message, function, positional, named = case
    arrays = [it for it in positional if isinstance(it, np.ndarray)]
    before = [it.tobytes() for it in arrays]
    with pytest.raises(error, match=message):
        function(*positional, **named)
    assert [it.tobytes() for it in arrays] == before


@pytest.mark.parametrize("dtype", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_an_int_must_fit_its_type(dtype: str) -> None:
    limits = np.iinfo(np.dtype(dtype))
    for value in (limits.min - 1, limits.max + 1, 1 << 200):
        with pytest.raises(ValueError, match=f"`value` .* from {limits.min} to {limits.max}"):
            corners.fill(value, np.zeros(1, dtype))


def test_a_float_is_rounded_once_to_the_nearest() -> None:
    out = np.zeros(1, "f2")
    ties = [1 + 2**-11, 1 + 3 * 2**-11, 2**-25, 3 * 2**-25]
    near = [tie * (1 + side * 2**-40) for tie in ties for side in (-1, 0, 1)]
    for value in [*near, *(-it for it in near), 65519.9999, 1e-60, float("inf")]:
        corners.fill(value, out)
        assert out[0] == np.float16(value), value


@pytest.mark.skipif(np.finfo(np.longdouble).maxexp <= 1024, reason="`longdouble` is `float64`")
def test_a_long_double_does_not_become_infinite() -> None:
    huge: Any = np.longdouble("1e400")
    with pytest.raises(ValueError, match="`value` .* too large for `f64`"):
        corners.fill(huge, np.ones(1))


def test_what_cannot_be_written_can_be_read() -> None:
    values = np.arange(4, dtype=np.int32)
    repeated: Any = np.broadcast_to(np.int32(7), 4)
    before_it = Altered(values, data=values.ctypes.data - 24, byte_offset=24, strides=None)
    pinned = Altered(values, device=3)
    for source in (read_only(values.copy()), Unversioned(values), before_it, pinned, repeated):
        to = ints(4)
        corners.copy(source, to)
        assert to.tolist() == ([7] * 4 if source is repeated else [0, 1, 2, 3])


def test_numpys_scalars_are_numbers() -> None:
    y = floats(2)
    scalars: list[Any] = [np.float32(0.5), np.uint8(2)]
    kernels.saxpy(scalars[0], floats(2), y, global_range=scalars[1])
    assert y.tolist() == [1.5, 1.5]


def test_jaxs_arrays_are_immutable() -> None:
    jax = pytest.importorskip("jax", reason="JAX is not installed")
    x, to = jax.device_put(np.arange(3, dtype=np.int32), jax.devices("cpu")[0]), ints(3)
    corners.copy(x, to)
    assert to.tolist() == [0, 1, 2]
    with pytest.raises(ValueError, match="`to` is read-only"):
        corners.copy(to, x)
