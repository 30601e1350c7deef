"""A Rust softmax on a PyTorch tensor, on PyTorch's current stream and inside its graphs.

Usage: python softmax.py PATH/TO/libkernels.so
"""

import ctypes as c
import functools
import sys

import torch

# These constants and structs are those of sycl/sycl.h.
CUDA, KEEP, VALUE, POINTER = 2, 1, 1, 3
U64, BF16 = 2048, 2560
GROUP = 256
library = c.CDLL(sys.argv[1])
library.sycl_last_error.restype = c.c_char_p


class Import(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("backend", c.c_uint32),
        ("ownership", c.c_uint32),
        ("handle", c.c_size_t),
        ("flags", c.c_uint32),
        ("release", c.c_void_p),
        ("data", c.c_void_p),
    )


class Argument(c.Structure):
    _fields_ = (
        ("kind", c.c_uint32),
        ("flags", c.c_uint32),
        ("data", c.c_void_p),
        ("count", c.c_size_t),
        ("element_size", c.c_size_t),
        ("offset", c.c_size_t),
    )


class Launch(c.Structure):
    _fields_ = (
        ("size", c.c_size_t),
        ("kernel", c.c_void_p),
        ("dimensions", c.c_size_t),
        ("global_", c.c_size_t * 3),
        ("local", c.c_size_t * 3),
        ("arguments", c.POINTER(Argument)),
        ("argument_count", c.c_size_t),
    )


def call(function: str, *arguments: object) -> None:
    if getattr(library, function)(*arguments) != 0:
        raise RuntimeError(library.sycl_last_error().decode())


def make(function: str, *arguments: object) -> c.c_void_p:
    handle = c.c_void_p()
    call(function, *arguments, c.byref(handle))
    return handle


KERNEL = make("sycl_find_kernel", b"softmax_bf16", None)


@functools.cache
def queue_of(device: int, stream: int) -> c.c_void_p:
    """PyTorch never destroys its streams, so their queues can be kept."""
    described = Import(c.sizeof(Import), CUDA, KEEP, stream)
    on = make("sycl_device_import", CUDA, c.c_size_t(device))
    return make("sycl_queue_import", c.byref(described), None, on)


def current_queue(x: torch.Tensor) -> c.c_void_p:
    return queue_of(x.device.index, torch.cuda.current_stream(x.device).cuda_stream)


def softmax(x: torch.Tensor) -> torch.Tensor:
    """Over the last dimension. It neither copies nor waits."""
    if not (x.is_cuda and x.dtype == torch.bfloat16 and x.is_contiguous()):
        raise ValueError("give a contiguous bfloat16 tensor on a CUDA device")
    y, columns = torch.empty_like(x), c.c_size_t(x.shape[-1])
    arguments = (Argument * 3)(
        Argument(VALUE, U64, c.addressof(columns), 1, c.sizeof(columns)),
        *(Argument(POINTER, BF16, it.data_ptr(), it.numel(), 2) for it in (x, y)),
    )
    items = x.shape[:-1].numel() * GROUP
    launch = Launch(c.sizeof(Launch), KERNEL, 1, (items,), (GROUP,), arguments, 3)
    call("sycl_queue_launch", current_queue(x), c.byref(launch), None)
    return y


def check(x: torch.Tensor, y: torch.Tensor, where: str) -> None:
    torch.testing.assert_close(y, torch.softmax(x.float(), -1).bfloat16())
    # PyTorch has waited, so this reports any fault.
    call("sycl_queue_poll", current_queue(x), c.byref(c.c_bool()))
    print("right", where)


def main() -> None:
    x = torch.randn(512, 1000, device="cuda", dtype=torch.bfloat16)
    check(x, softmax(x), "on the default stream")
    with torch.cuda.stream(torch.cuda.Stream()):
        doubled = 2 * x
        check(doubled, softmax(doubled), "on a side stream")

    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        y = softmax(x + 1)
    for _ in range(3):
        x.normal_()
        graph.replay()
        check(x + 1, y, "in a graph's replay")


if __name__ == "__main__":
    main()
