"""Registers a kernel as a PyTorch operator. `operators.rs` writes its schema."""

import functools
from collections.abc import Callable
from typing import Any

import torch

# An operator lasts as long as the library that defined it.
libraries = []


@functools.cache
def define(kernel: Callable[..., None], namespace: str, schema: str) -> Any:
    # `torch.library.custom_op` would add Python wrappers that take longer than the launch. The
    # kernel's function already does their work, of counting versions and refusing gradients.
    name = kernel.__name__
    library = torch.library.Library(namespace, "FRAGMENT")
    libraries.append(library)
    library.define(name + schema, tags=(torch.Tag.pt2_compliant_tag,))
    library.impl(name, kernel, "CompositeExplicitAutograd")
    operator = getattr(getattr(torch.ops, namespace), name).default
    names = [argument.name for argument in operator._schema.arguments]

    def trace(*arguments: Any, **keywords: Any) -> None:
        """A kernel returns nothing, so this has no shapes to infer. It refuses as a call does."""
        for parameter, argument in zip(names, arguments, strict=False):
            if torch.is_grad_enabled() and getattr(argument, "requires_grad", False):
                raise ValueError(
                    f"{name}(): `{parameter}` requires a gradient, which a kernel does not record. "
                    "Call the kernel in a `torch.autograd.Function`, or under `torch.no_grad()`."
                )

    torch.library.register_fake(operator, trace, lib=library)
    return operator
