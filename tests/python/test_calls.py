"""What kernels compute, on the arrays of every library."""

import itertools
import random
from pathlib import Path
from typing import Any

import corners
import kernels
import numpy as np
import pytest
from conftest import Library

INTEGERS: list[Any] = ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"]


def test_arguments_go_by_position_or_by_name(xp: Library) -> None:
    x, y = xp.array([1, 2, 3], np.float32), xp.array([10, 20, 30], np.float32)
    kernels.saxpy(2.0, x, y)
    kernels.saxpy(y=y, a=1, x=x)
    kernels.saxpy(0.5, x, y=y, global_range=None)
    assert xp.list(y) == [13.5, 27, 40.5]


@pytest.mark.parametrize("shape", [(), (0,), (3, 0, 2), (1, 1), (2, 3, 2, 1, 2, 3), (5000,)])
def test_arrays_may_have_any_shape(xp: Library, shape: tuple[int, ...]) -> None:
    values = np.arange(1, np.prod(shape, dtype=int) + 1).reshape(shape)
    to = xp.zeros(shape)
    corners.copy(xp.array(values), to)
    assert xp.list(to) == values.tolist()


def test_the_arrays_choose_the_instance(xp: Library) -> None:
    limits = [(it, limit) for it in INTEGERS for limit in (np.iinfo(it).min, np.iinfo(it).max)]
    for dtype, value in [*limits, (np.float16, 0.1), (np.float32, -np.inf), (np.float64, 1e300)]:
        out = xp.array([1, 1], dtype)
        corners.fill(value, out)
        assert xp.list(out) == np.array([value, value], dtype).tolist()


@pytest.mark.parametrize("dtype", [np.float16, np.float32])
@pytest.mark.parametrize("case", [(0, 8, 64), (2, 0, 64), (3, 1, 64), (2, 103, 2), (5, 9000, 1024)])
def test_softmax_and_its_gradient(xp: Library, dtype: Any, case: tuple[int, int, int]) -> None:
    shape = case[:2]
    groups: dict[str, Any] = {"group_range": shape[0], "local_range": case[2]}
    x, dy = (3 * np.random.default_rng(1).normal(size=(2, *shape))).astype(dtype)
    x[:, 1::7] = -np.inf
    y, dx = xp.zeros(shape, dtype), xp.zeros(shape, dtype)
    kernels.softmax(shape[1], xp.array(x, dtype), y, **groups)
    kernels.softmax_backward(shape[1], y, xp.array(dy, dtype), dx, **groups)

    weights, found = np.exp(x.astype(float)), xp.host(y).astype(float)
    error = max(2 * np.finfo(dtype).eps, 1e-5)
    np.testing.assert_allclose(found, weights / weights.sum(1, keepdims=True), error, 1e-7)
    gradient = found * (dy - (found * dy).sum(1, keepdims=True))
    np.testing.assert_allclose(xp.host(dx), gradient, error, 1e-6)


def random_view(rng: random.Random, shape: list[int], may_reverse: bool) -> tuple[list[int], Any]:
    """The shape of an array, and a function that takes a view of `shape` from such an array."""
    steps = [rng.choice([1, 1, 2, -1 if may_reverse else 3]) for _ in shape]
    starts = [rng.choice([0, 0, 1]) for _ in shape]
    whole = [start + n * abs(step) for start, n, step in zip(starts, shape, steps, strict=True)]
    one, other = rng.randrange(len(shape)), rng.randrange(len(shape))
    whole[one], whole[other] = whole[other], whole[one]
    cut = tuple(slice(start, None) for start in starts)
    stepped = tuple(slice(None, None, step) for step in steps)
    return whole, lambda array: array.swapaxes(one, other)[cut][stepped]


def test_strided_arrays_give_numpys_result(xp: Library) -> None:
    rng = random.Random(2)
    for _ in range(200):
        shape = [rng.randint(1, 4) for _ in range(rng.randint(1, 4))]
        (from_shape, source), (to_shape, target) = (
            random_view(rng, shape, "torch" not in xp.name) for _ in range(2)
        )
        values = np.arange(1, np.prod(from_shape) + 1).reshape(from_shape)
        expected, to = np.zeros(to_shape, int), xp.zeros(to_shape)
        target(expected)[...] = source(values)
        corners.copy(source(xp.array(values)), target(to))
        assert xp.list(to) == expected.tolist(), (shape, source(values).strides)


def test_many_axes_are_merged(xp: Library) -> None:
    values, to = np.arange(128).reshape([2] * 7), xp.zeros([2] * 6)
    corners.copy(xp.array(values)[:, :, :, 1], to)
    assert xp.list(to) == values[:, :, :, 1].tolist()


def test_an_item_counts_in_the_order_of_the_view(xp: Library) -> None:
    grid, flat, split = xp.zeros((3, 2)), xp.zeros((2, 4)), xp.zeros(8)
    corners.coordinates(grid.T)
    corners.number(flat[:, ::2])
    corners.coordinates(split[::2], global_range=(2, 2))
    assert xp.list(grid) == [[0, 100], [1, 101], [2, 102]]
    assert xp.list(flat) == [[0, 0, 1, 0], [2, 0, 3, 0]]
    assert xp.list(split) == [0, 0, 1, 0, 100, 0, 101, 0]


def test_rows_are_the_last_axis(xp: Library) -> None:
    whole, part = xp.zeros((2, 3)), xp.zeros((2, 2, 3))
    corners.ramp(xp.array([10, 20]), whole)
    corners.ramp(xp.array([[10, 30], [20, 40]]).T, part[..., 1:])
    assert xp.list(whole) == [[10, 11, 12], [20, 21, 22]]
    assert xp.list(part) == [[[0, 10, 11], [0, 20, 21]], [[0, 30, 31], [0, 40, 41]]]


def test_a_kernel_may_index_strided_arrays(xp: Library) -> None:
    values, y = np.arange(12).reshape(2, 6), xp.zeros((2, 3))
    corners.transpose(xp.array(values)[:, ::2], y.T, global_range=(2, 3))
    assert xp.list(y) == values[:, ::2].tolist()


def test_an_array_may_start_at_any_element(xp: Library) -> None:
    for start, other in itertools.product(range(3), range(2)):
        x, y = xp.array(range(9000), np.float32), xp.zeros(9000, np.float32)
        kernels.saxpy(1.0, x[start : start + 8192], y[other : other + 8192])
        assert xp.list(y) == [0] * other + list(range(start, start + 8192)) + [0] * (808 - other)


def test_whole_arrays_atomics_and_reducers(xp: Library) -> None:
    x, y, counts, total = xp.array([0, 2, 2]), xp.zeros(3), xp.zeros(3), xp.array(100)
    corners.reverse(x, y, global_range=3)
    corners.histogram(x, counts)
    corners.sum(x, total)
    assert (xp.list(y), xp.list(counts), xp.list(total)) == ([2, 2, 0], [1, 0, 2], 104)
    corners.sum(x, total, overwrite=True)
    assert xp.list(total) == 4
    corners.sum(x[:0], total, overwrite=True)
    assert xp.list(total) == 0


def test_groups_and_local_memory(xp: Library) -> None:
    x, sizes = xp.array(range(6)), xp.zeros(8)
    corners.group_size(sizes)
    assert xp.list(sizes) == [4] * 8
    corners.mirror_groups(x, tile=3, local_range=3)
    assert xp.list(x) == [2, 1, 0, 5, 4, 3]
    corners.mirror_groups(x, 2, group_range=[3], local_range=(2,))
    assert xp.list(x) == [1, 2, 5, 0, 3, 4]


def test_structs_and_arrays_are_last_axes(xp: Library) -> None:
    points, moved = xp.array([[1, 2], [3, 4]], np.float32), xp.zeros((2, 2), np.float32)
    for shift in ((10, 20), {"y": 20, "x": 10}):
        corners.transform([[0, 1], [2, 0]], shift, points, moved)
        assert xp.list(moved) == [[12, 22], [14, 26]]

    tagged = np.dtype([("weight", np.float32), ("tag", np.uint32)])
    items = xp.array(np.array([(1.5, 7), (2, 8)], tagged).view(np.uint8).reshape(2, 8), np.uint8)
    corners.retag((2.0, 1), items)
    assert xp.host(items).view(tagged).ravel().tolist() == [(3, 8), (4, 9)]


def test_a_fault_is_raised_once_with_its_line(xp: Library) -> None:
    lines = Path(__file__).with_name("corners.rs").read_text("utf8").splitlines()
    line = 1 + lines.index("    *out = table[*index as usize];")
    out = xp.zeros(1)
    for table in (xp.array([5]), xp.zeros(0)):
        with pytest.raises(corners.Fault, match=rf"`gather` faulted at .*corners.rs:{line}: index"):
            corners.gather(table, xp.array([1]), out)
            assert xp.name in ("torch-cuda", "cupy"), "the CPU raises at once"
            corners.synchronize()
    corners.gather(xp.array([5]), xp.array([0]), out)
    corners.synchronize()
    assert xp.list(out) == [5]
