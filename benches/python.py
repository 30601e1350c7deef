"""The cost of a call from Python, and the speed of the example's softmax, on a GPU.

Usage: pip install ./examples/python && PYTHONPATH=examples/python python benches/python.py
It needs PyTorch and Triton, and measures CuPy too if that is installed.
"""

import importlib.util
import statistics
import time
from collections.abc import Callable
from typing import Any

import kernels
import torch
import triton
import triton.language as tl
from torch_softmax import softmax

ROUNDS, CALLS = 15, 500
SHAPES = [(16384, 4096), (4096, 16384), (1024, 65536), (65536, 1024)]

Work = Callable[[], object]


@triton.jit
def triton_saxpy(a, x, y, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]  # noqa: ANN001, ANN201
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(y + at, tl.load(y + at, at < n) + a * tl.load(x + at, at < n), at < n)


def microseconds(work: Work, calls: int) -> float:
    torch.cuda.synchronize()
    start = time.perf_counter()
    for _ in range(calls):
        work()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / calls * 1e6


def race(title: str, entries: dict[str, Work], calls: int) -> None:
    """The entries take turns. It prints their medians, and their ratios to the first one's."""
    for work in entries.values():
        microseconds(work, calls)
    rounds = [[microseconds(work, calls) for work in entries.values()] for _ in range(ROUNDS)]
    medians = [statistics.median(times) for times in zip(*rounds, strict=True)]
    print(title)
    for name, median in zip(entries, medians, strict=True):
        print(f"  {name:<24}{median:8.2f} µs{median / medians[0]:6.2f}")


def race_calls() -> None:
    x, y = torch.zeros(1024, device="cuda"), torch.zeros(1024, device="cuda")
    operator = kernels.torch_op(kernels.saxpy)
    entries: dict[str, Work] = {
        "Triton": lambda: triton_saxpy[(1,)](2.0, x, y, 1024, BLOCK=1024),
        "PyTorch's add_": lambda: y.add_(x, alpha=2.0),
        "sycl": lambda: kernels.saxpy(2.0, x, y),
        "sycl, as an operator": lambda: operator(2.0, x, y),
    }
    if importlib.util.find_spec("cupy"):
        cupy: Any = importlib.import_module("cupy")
        u, v = cupy.zeros(1024, "f4"), cupy.zeros(1024, "f4")
        entries["CuPy's add"] = lambda: cupy.add(u, v, out=v)
        entries["sycl, on CuPy's arrays"] = lambda: kernels.saxpy(2.0, u, v)
    race("One call of saxpy on 1,024 elements", entries, CALLS)


def race_softmax(rows: int, columns: int) -> None:
    x = torch.randn(rows, columns, device="cuda", dtype=torch.bfloat16)
    torch.testing.assert_close(softmax(x), torch.softmax(x, -1))
    entries: dict[str, Work] = {
        "torch.softmax": lambda: torch.softmax(x, -1),
        "sycl": lambda: softmax(x),
    }
    race(f"Softmax of {rows:,} rows of {columns:,} bf16", entries, 20)


if __name__ == "__main__":
    print(
        f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}, Triton {triton.__version__}"
    )
    race_calls()
    for shape in SHAPES:
        race_softmax(*shape)
    kernels.synchronize()
