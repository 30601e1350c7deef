"""The array libraries that the tests run on. Each is skipped, with a reason, where it is absent."""

import faulthandler
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytest

TIMEOUT = 120


@pytest.fixture(autouse=True)
def timeout() -> Iterator[None]:
    faulthandler.dump_traceback_later(TIMEOUT, exit=True, file=sys.__stderr__ or 2)
    yield
    faulthandler.cancel_dump_traceback_later()


def run_python(script: str) -> subprocess.CompletedProcess[str]:
    command = [sys.executable, "-c", script]
    return subprocess.run(command, capture_output=True, text=True, timeout=TIMEOUT / 2)


def torch_on(device: str) -> Any:
    torch = pytest.importorskip("torch", reason="PyTorch is not installed")
    if device == "cuda" and not torch.cuda.is_available():
        pytest.skip("PyTorch has no GPU")
    return torch


def cupy_on_a_gpu() -> Any:
    cupy = pytest.importorskip("cupy", reason="CuPy is not installed")
    if not cupy.is_available():
        pytest.skip("CuPy has no GPU")
    return cupy


@dataclass
class Library:
    name: str
    copy_in: Callable[[Any], Any]
    host: Callable[[Any], Any]

    def array(self, values: Any, dtype: Any = np.int32) -> Any:
        return self.copy_in(np.array(values, dtype))

    def zeros(self, shape: Any, dtype: Any = np.int32) -> Any:
        return self.copy_in(np.zeros(shape, dtype))

    def list(self, array: Any) -> Any:
        return self.host(array).tolist()


@pytest.fixture(params=["numpy", "torch-cpu", "torch-cuda", "cupy"])
def xp(request: pytest.FixtureRequest) -> Library:
    name: str = request.param
    if name == "numpy":
        return Library(name, np.asarray, np.asarray)
    if name == "cupy":
        cupy = cupy_on_a_gpu()
        return Library(name, cupy.asarray, cupy.asnumpy)
    device = name.removeprefix("torch-")
    torch = torch_on(device)
    return Library(name, lambda it: torch.from_numpy(it).to(device), lambda it: it.cpu().numpy())
