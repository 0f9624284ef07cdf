"""Makes a network's linear layers safe for int8. Only the one-time export imports this.

DeBERTa's activations have outliers, in a few channels and on a few tokens, and one scale for a
whole tensor ruins its answers. ONNX Runtime's block-wise kernel copes, at twice the time on AVX2.
"""

from collections.abc import Callable

import torch
from torch import Tensor, nn


class Levelled(nn.Module):
    """The same function as `layer`, with an input of even size at its matrix product."""

    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        # Half of each channel's excess moves into the weights (SmoothQuant).
        excess = peaks.clamp(min=1).sqrt()
        self.damping = nn.Parameter(1 / excess)
        self.weight = nn.Parameter((layer.weight * excess).T.contiguous())
        self.bias = layer.bias

    def forward(self, states: Tensor) -> Tensor:
        damped = states * self.damping
        size = damped.abs().amax(dim=-1, keepdim=True)
        return damped / size @ self.weight * size + self.bias


def level(network: nn.Module, try_out: Callable[[], object]) -> None:
    """`try_out` runs the network on typical input."""
    layers = {name: one for name, one in network.named_modules() if isinstance(one, nn.Linear)}
    seen: dict[nn.Module, list[Tensor]] = {layer: [] for layer in layers.values()}
    for layer in seen:
        layer.register_forward_pre_hook(lambda layer, given: seen[layer].append(given[0][0]))
    try_out()
    for name, layer in layers.items():
        peaks = torch.cat(seen[layer]).abs().amax(dim=0)
        network.set_submodule(name, Levelled(layer, peaks))
