"""A softmax for PyTorch, with its gradient, from two Rust kernels. Run it to see it work."""

from typing import Any

import kernels
import torch

softmax_op = kernels.torch_op(kernels.softmax)
backward_op = kernels.torch_op(kernels.softmax_backward)


def groups_for(x: torch.Tensor) -> dict[str, Any]:
    """A group for each row, with a work-item for about sixteen elements."""
    size = 64 if x.shape[-1] <= 2048 else 256 if x.shape[-1] <= 8192 else 1024
    return {"group_range": x.shape[:-1].numel(), "local_range": size}


class Softmax(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, x: torch.Tensor) -> torch.Tensor:
        y = x.new_empty(x.shape)
        softmax_op(x.shape[-1], x.contiguous(), y, **groups_for(x))
        context.save_for_backward(y)
        return y

    @staticmethod
    @torch.autograd.function.once_differentiable
    def backward(context: Any, dy: torch.Tensor) -> torch.Tensor:
        (y,) = context.saved_tensors
        dx = torch.empty_like(y)
        backward_op(y.shape[-1], y, dy.contiguous(), dx, **groups_for(y))
        return dx


def softmax(x: torch.Tensor) -> Any:
    """Over the last axis."""
    return Softmax.apply(x)


if __name__ == "__main__":
    device = "cuda" if torch.cuda.is_available() else "cpu"
    x, y = torch.ones(1000, device=device), torch.zeros(1000, device=device)
    kernels.saxpy(2.0, x, y)
    torch.testing.assert_close(y, 2 * x)

    x = torch.randn(4, 1000, device=device, requires_grad=True)
    y = torch.compile(softmax, fullgraph=True)(x)
    y[:, 0].sum().backward()
    kernels.synchronize()
    torch.testing.assert_close(y, torch.softmax(x, -1))
    print(f"On {device}, both are right, and the gradient has the norm {x.grad.norm():.3g}.")
