"""What DLPack leaves unsaid about each array library. `frameworks.rs` asks once for each class."""

import sys
from typing import Any

CUDA, ROCM, CUDA_MANAGED = 2, 10, 13
LEGACY_STREAM, NO_ORDER = 1, -1


def capsule_of(array: Any, stream: int | None) -> Any:
    try:
        return array.__dlpack__(stream=stream, max_version=(1, 0), copy=False)
    except TypeError:  # The producer is older than DLPack 1.0.
        return array.__dlpack__(stream=stream)


class Framework:
    """Any producer. It may have a table of C functions that tells its current stream."""

    # Whether a kernel may write its arrays, and whether that holds for a capsule that is too old
    # to have a read-only flag.
    is_mutable = True
    is_mutable_if_unflagged = False
    # A function from a device's index to the current stream's handle and the object that owns it.
    current_stream: Any = None
    torch: Any = None

    def __init__(self, kind: type) -> None:
        table = getattr(kind, "__dlpack_c_exchange_api__", None)
        self.table = table if type(table).__name__ == "PyCapsule" else None

    def export(self, array: Any, has_stream: bool) -> Any:
        """Without a current stream, this orders the default stream after the producer's work."""
        device = array.__dlpack_device__()[0]
        if device not in (CUDA, CUDA_MANAGED, ROCM):
            return capsule_of(array, None)
        default = 0 if device == ROCM else LEGACY_STREAM
        return capsule_of(array, NO_ORDER if has_stream else default)


class NumPy(Framework):
    # It refuses to put a read-only array in such a capsule.
    is_mutable_if_unflagged = True

    def export(self, array: Any, has_stream: bool) -> Any:
        return capsule_of(array, None)


class Jax(Framework):
    is_mutable = False


class CuPy(Framework):
    is_mutable_if_unflagged = True

    def __init__(self, kind: type) -> None:
        self.table = None
        self.get_current_stream = sys.modules["cupy"].cuda.get_current_stream

    def export(self, array: Any, has_stream: bool) -> Any:
        return capsule_of(array, NO_ORDER)

    def current_stream(self, device: int) -> tuple[int, Any]:
        stream = self.get_current_stream(device)
        return stream.ptr, stream


class PyTorch(Framework):
    is_mutable_if_unflagged = True

    def __init__(self, kind: Any) -> None:
        super().__init__(kind)
        self.torch = torch = sys.modules["torch"]
        self.is_wrapper = kind.__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
        # The other allocators warn at each `record_stream` that was not needed, or ignore it.
        self.records_streams = (
            torch.cuda._is_compiled() and torch.cuda.get_allocator_backend() == "native"
        )
        # From 2.5, the C function behind the public one takes the same tuple, in half the time.
        self.increment_version = (
            torch._C._increment_version
            if torch.__version__ >= "2.5"
            else lambda tensors: torch.autograd.graph.increment_version(*tensors)
        )
        self.forward_ad = torch.autograd.forward_ad
        self.is_tracing, self.modes = torch._C._is_tracing, torch._C._len_torch_dispatch_stack

    def may_be_recording(self) -> Any:
        """A quick test of whether `unrecorded` could refuse any tensor."""
        return self.forward_ad._current_level >= 0 or self.is_tracing() or self.modes()

    def unrecorded(self, tensor: Any) -> str | None:
        """Why the tensor is refused, if a trace or a derivative would silently lack the kernel."""
        native = self.torch._C
        proxy = native._get_dispatch_mode(native._TorchDispatchModeKey.PROXY)
        if self.is_tracing() or proxy is not None:
            return "is being traced, and the trace would lack the kernel. Use `torch_op`."
        if self.forward_ad.unpack_dual(tensor).tangent is not None:
            return (
                "has a tangent, which a kernel does not carry forward. Call the kernel in a "
                "`torch.autograd.Function` that has a `jvp`."
            )
        return None

    def export(self, array: Any, has_stream: bool) -> Any:
        # Unlike `__dlpack__`, this takes a tensor that requires a gradient, on any device.
        return self.torch.utils.dlpack.to_dlpack(array)

    def current_stream(self, device: int) -> tuple[int, Any]:
        stream = self.torch.cuda.current_stream(device)
        return stream.cuda_stream, stream


LIBRARIES = {"numpy": NumPy, "cupy": CuPy, "torch": PyTorch, "jax": Jax, "jaxlib": Jax}


def framework_of(kind: type) -> Framework | None:
    """None if the class is no array. A subclass belongs to the library of its `__dlpack__`."""
    for base in kind.__mro__:
        if "__dlpack__" in vars(base):
            return LIBRARIES.get(base.__module__.partition(".")[0], Framework)(kind)
    return None
