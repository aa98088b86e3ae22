"""Gradient descent with AdamW. torch's own class imports its compiler, which takes seconds."""

from collections.abc import Iterable

import torch
from torch import Tensor
from torch.optim.adamw import adamw


class Descent:
    def __init__(self, parameters: Iterable[Tensor], decay: float) -> None:
        self._decay = decay
        self._states = [
            (each, torch.zeros_like(each), torch.zeros_like(each), each.new_zeros(()))
            for each in parameters
            if each.requires_grad
        ]

    def step(self, loss: Tensor, rate: float) -> None:
        """A parameter that the loss does not depend on is left as it is."""
        gradients = torch.autograd.grad(loss, [state[0] for state in self._states], allow_unused=True)
        used = [
            (gradient.contiguous(), *state)
            for gradient, state in zip(gradients, self._states, strict=True)
            if gradient is not None
        ]
        changes, parameters, means, squares, steps = map(list, zip(*used, strict=True))
        with torch.no_grad():
            adamw(
                parameters,
                changes,
                means,
                squares,
                [],
                steps,
                fused=True,
                amsgrad=False,
                beta1=0.9,
                beta2=0.999,
                lr=rate,
                weight_decay=self._decay,
                eps=1e-8,
                maximize=False,
            )
