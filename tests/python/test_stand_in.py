"""Streams and the lifetime of arrays, on the stand-in for CUDA's driver. It runs no kernel."""

import ctypes as c
import os
import signal
import threading
import time
import weakref
from collections.abc import Iterator
from typing import Any

import corners
import numpy as np
import pytest
from producer import Altered

if not os.environ.get("SYCL_TEST_CUDA_STAND_IN"):
    pytest.skip("tests/python/run has not built the stand-in", allow_module_level=True)

driver = c.CDLL(os.environ["SYCL_CUDA_LIBRARY"])
driver.books_take_violation.restype = c.c_char_p
GLOBAL_CAPTURE = 0
current_streams: dict[int, int] = {}


def made_by(function: Any, *arguments: Any) -> c.c_void_p:
    handle = c.c_void_p()
    assert function(c.byref(handle), *arguments) == 0
    return handle


def in_context(device: int, function: Any, *arguments: Any) -> int:
    driver.cuCtxPushCurrent_v2(made_by(driver.cuDevicePrimaryCtxRetain, device))
    handle = made_by(function, *arguments)
    made_by(driver.cuCtxPopCurrent_v2)
    return handle.value or 0


@c.CFUNCTYPE(c.c_int, c.c_int, c.c_int, c.POINTER(c.c_size_t))
def current_stream(kind: int, device: int, stream: Any) -> int:
    stream[0] = current_streams[device]
    return 0


TABLE = (c.c_size_t * 7)(1, 0, 0, 0, 0, 0, c.cast(current_stream, c.c_void_p).value or 0)
TABLE_NAME = b"dlpack_exchange_api"
new_capsule = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)(
    ("PyCapsule_New", c.pythonapi)
)


class Streamed(Altered):
    """An array of a framework that tells its current stream."""

    __dlpack_c_exchange_api__ = new_capsule(TABLE, TABLE_NAME, None)


def on_gpu(kind: type[Altered] = Streamed, length: int = 4, device: int = 0) -> Altered:
    address = in_context(device, driver.cuMemAlloc_v2, c.c_size_t(4 * length))
    return kind(np.empty(length, np.int32), data=address, device=2, device_id=device)


def launch_on_a_temporary(length: int = 4) -> Any:
    array = on_gpu(length=length)
    corners.number(array)
    return weakref.ref(array.array)


@pytest.fixture(autouse=True)
def busy_device() -> Iterator[None]:
    """Work finishes only when the host waits for it, or when the test lets it."""
    current_streams.update({it: in_context(it, driver.cuStreamCreate, 1) for it in range(2)})
    driver.books_hold_work(True)
    yield
    driver.books_hold_work(False)
    corners.synchronize()
    assert driver.books_take_violation() is None


def is_idle(device: int) -> bool:
    stream = c.c_void_p(current_streams[device])
    driver.cuCtxPushCurrent_v2(made_by(driver.cuDevicePrimaryCtxRetain, device))
    status: int = driver.cuStreamQuery(stream)
    made_by(driver.cuCtxPopCurrent_v2)
    return status == 0


def test_a_launch_goes_to_the_current_stream_of_its_device_and_does_not_wait() -> None:
    array, waits = on_gpu(device=1), driver.books_host_waits()
    corners.number(array)
    assert (is_idle(0), is_idle(1), array.streams) == (True, False, [-1])
    assert driver.books_host_waits() == waits
    with pytest.raises(ValueError, match="`to` is on CUDA device 1, but .* CUDA device 0"):
        corners.copy(on_gpu(), array)


def test_an_array_is_kept_until_its_kernel_finishes_and_no_longer() -> None:
    arrays = [launch_on_a_temporary() for _ in range(300)]
    time.sleep(0.05)
    assert all(it() is not None for it in arrays)
    driver.books_hold_work(False)
    deadline = time.monotonic() + 10
    while any(it() is not None for it in arrays):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def test_a_loop_cannot_run_ahead_and_fill_the_device() -> None:
    # Each has a thirty-second of the device's memory.
    arrays = [launch_on_a_temporary(1 << 23) for _ in range(12)]
    assert 1 <= sum(it() is not None for it in arrays) <= 4


def test_calls_on_the_same_arrays_seldom_ask_the_driver() -> None:
    array, before = on_gpu(), driver.books_calls(b"cuEventQuery")
    for _ in range(500):
        corners.number(array)
    assert driver.books_calls(b"cuEventQuery") - before < 100


def test_a_framework_that_hides_its_stream_is_ordered_and_waited_for() -> None:
    array, waits = on_gpu(Altered), driver.books_calls(b"cuStreamWaitEvent")
    corners.copy(on_gpu(), array)
    assert (array.streams, is_idle(0)) == ([1], True)
    assert driver.books_calls(b"cuStreamWaitEvent") == waits + 2


def test_a_stream_may_be_destroyed_after_a_launch() -> None:
    array = launch_on_a_temporary()
    driver.cuStreamDestroy_v2(c.c_void_p(current_streams[0]))
    corners.number(on_gpu(device=1))
    driver.books_hold_work(False)
    corners.synchronize()
    assert array() is None


def test_a_capture_stays_intact_and_keeps_no_array() -> None:
    earlier, array = launch_on_a_temporary(), on_gpu()
    stream, graph = c.c_void_p(current_streams[0]), c.c_void_p()
    driver.cuCtxPushCurrent_v2(made_by(driver.cuDevicePrimaryCtxRetain, 0))
    assert driver.cuStreamBeginCapture_v2(stream, GLOBAL_CAPTURE) == 0
    for _ in range(300):
        corners.number(array)
    assert driver.cuStreamEndCapture(stream, c.byref(graph)) == 0
    made_by(driver.cuCtxPopCurrent_v2)
    captured = weakref.ref(array.array)
    del array
    assert (captured() is None, earlier() is None) == (True, False)


def test_synchronize_can_be_interrupted() -> None:
    array = launch_on_a_temporary()
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        corners.synchronize()
    signal.signal(signal.SIGINT, previous)
    assert array() is not None
