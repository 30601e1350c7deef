"""PyTorch: autograd, operators and `torch.compile`, on the CPU and on a GPU."""

from typing import Any

import corners
import kernels
import pytest
from conftest import torch_on

torch = torch_on("cpu")


@pytest.fixture(params=["cpu", "cuda"])
def device(request: pytest.FixtureRequest) -> Any:
    return torch_on(request.param).device(request.param)


@pytest.fixture
def softmax() -> Any:
    from torch_softmax import softmax

    return softmax


def test_a_gradient_is_never_dropped_silently(device: Any) -> None:
    x, y = torch.nn.Parameter(torch.ones(2, device=device)), torch.zeros(2, device=device)
    operator = kernels.torch_op(kernels.saxpy)
    compiled = torch.compile(lambda *it: operator(*it), backend="aot_eager", fullgraph=True)
    for saxpy in (kernels.saxpy, operator, compiled):
        with pytest.raises((ValueError, RuntimeError), match="`x` requires a gradient"):
            saxpy(1.0, x, y)
        with torch.no_grad():
            saxpy(1.0, x, y)
    assert y.tolist() == [3, 3]


def test_a_tangent_is_never_dropped_silently() -> None:
    forward_ad, x, y = torch.autograd.forward_ad, torch.ones(2), torch.zeros(2)
    with forward_ad.dual_level():
        for saxpy in (kernels.saxpy, kernels.torch_op(kernels.saxpy)):
            with pytest.raises(ValueError, match="`x` has a tangent"):
                saxpy(1.0, forward_ad.make_dual(x, torch.ones(2)), y)
            saxpy(1.0, x, y)
    assert y.tolist() == [2, 2]


def test_a_trace_never_lacks_a_kernel() -> None:
    from torch.fx.experimental.proxy_tensor import make_fx

    def doubling(saxpy: Any) -> Any:
        def double(x: Any) -> Any:
            y = torch.zeros(2)
            saxpy(2.0, x, y)
            return y

        return double

    tracers: list[Any] = [torch.jit.trace, lambda function, x: make_fx(function)(x)]
    for trace in tracers:
        with pytest.raises(ValueError, match="`x` is being traced"):
            trace(doubling(kernels.saxpy), torch.ones(2))
        traced = trace(doubling(kernels.torch_op(kernels.saxpy)), torch.ones(2))
        assert traced(torch.full((2,), 3.0)).tolist() == [6, 6]


def test_autograd_sees_a_write_to_a_saved_tensor(device: Any) -> None:
    x, saved = torch.ones(2, device=device, requires_grad=True), torch.ones(2, device=device)
    loss = (x * saved).sum()
    kernels.saxpy(1.0, saved, torch.zeros_like(saved))
    loss.backward(retain_graph=True)
    kernels.saxpy(1.0, torch.ones_like(saved), saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_inference_tensors_and_lazy_clones(device: Any) -> None:
    with torch.inference_mode():
        x = torch.ones(2, device=device)
        y = torch._lazy_clone(x)
        kernels.saxpy(1.0, torch.ones_like(x), y)
    assert (x.tolist(), y.tolist()) == ([1, 1], [2, 2])


def test_a_tensor_that_is_more_than_its_memory_is_refused() -> None:
    y = torch.zeros(2)
    fake = torch._subclasses.FakeTensorMode().from_tensor(y)
    negated = torch.ones(2, dtype=torch.complex64).conj().imag
    freed = torch.ones(4)[2:]
    freed.untyped_storage().resize_(0)
    for x in (negated, y.to_sparse(), y.to("meta"), fake, torch._efficientzerotensor(2), freed):
        with pytest.raises((TypeError, ValueError), match="`x`"):
            kernels.saxpy(1.0, x, y)


def test_operators_pass_opcheck(device: Any) -> None:
    x, ints = torch.randn(3, 2, device=device), torch.arange(4, dtype=torch.int32, device=device)
    tagged = torch.zeros(2, 8, dtype=torch.uint8, device=device)
    cases: list[Any] = [
        (kernels, kernels.saxpy, (2.0, x, x.clone()), {}, ["y"]),
        (kernels, kernels.softmax, (2, x, x.clone()), {"group_range": 3, "local_range": 2}, ["y"]),
        (corners, corners.fill, (3, ints.clone()), {}, ["out"]),
        (corners, corners.sum, (ints, ints.new_ones(())), {"overwrite": True}, ["total"]),
        (corners, corners.histogram, (ints, ints.clone()), {}, ["counts"]),
        (corners, corners.mirror_groups, (ints.clone(), 2), {"local_range": 2}, ["x"]),
        (corners, corners.coordinates, (ints.clone(),), {"global_range": (2, 2)}, ["out"]),
        (corners, corners.retag, ([2.0, 1], tagged), {}, ["item"]),
    ]
    for module, kernel, positional, named, written in cases:
        operator = module.torch_op(kernel)
        assert operator is module.torch_op(kernel)
        assert [it.name for it in operator._schema.arguments if it.is_write] == written
        torch.library.opcheck(operator, positional, named)
    with pytest.raises(TypeError, match="`matrix` is nested"):
        corners.torch_op(corners.transform)


@pytest.mark.parametrize("dtype", [torch.bfloat16, torch.float32])
@pytest.mark.parametrize("is_compiled", [False, True])
def test_the_examples_softmax(softmax: Any, device: Any, dtype: Any, is_compiled: bool) -> None:
    # Inductor would take long to compile C++ for the CPU.
    backend = "inductor" if device.type == "cuda" else "aot_eager"
    ours = torch.compile(softmax, backend=backend, fullgraph=True) if is_compiled else softmax
    for shape in [(2, 3, 1000), (2, 20, 520)]:
        x, dy = torch.randn(2, *shape, device=device, dtype=dtype)
        found, expected = ours(x.requires_grad_()), torch.softmax(x, -1)
        torch.testing.assert_close(found, expected)
        gradients = [torch.autograd.grad(y, x, dy)[0] for y in (found, expected)]
        torch.testing.assert_close(*gradients, rtol=2e-2, atol=1e-3)
