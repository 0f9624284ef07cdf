"""Makes a network's linear layers safe for int8. Only the one-time export imports this.

DeBERTa's activations have outliers, in a few channels and on a few tokens, and one scale for a
whole tensor ruins its answers. ONNX Runtime's block-wise kernel copes, at twice the time on AVX2.
"""

from collections import defaultdict
from collections.abc import Sequence

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

MOVED_TO_WEIGHTS, BLOCK = 0.3, 32
_ROTATION = torch.tensor(hadamard(BLOCK) / BLOCK**0.5, dtype=torch.float32)


class Levelled(nn.Module):
    """The same function as `layer`, with numbers of even size at its matrix product.

    Part of each channel's excess moves into the weights (SmoothQuant), a rotation spreads the rest
    over its neighbours (QuaRot), and each token is scaled by itself.
    """

    def __init__(self, layer: nn.Linear, peaks: Tensor) -> None:
        super().__init__()
        excess = peaks.clamp(min=1) ** MOVED_TO_WEIGHTS
        self.width = layer.in_features
        self.damping = nn.Parameter(1 / excess)
        self.weight = nn.Parameter(self._rotated(layer.weight * excess)[0].T.contiguous())
        self.bias = layer.bias

    def forward(self, states: Tensor) -> Tensor:
        even = self._rotated(states * self.damping)
        size = even.abs().amax(dim=-1, keepdim=True)
        return even / size @ self.weight * size + self.bias

    def _rotated(self, rows: Tensor) -> Tensor:
        # Gemm, unlike MatMul, is left in floats by the quantiser.
        blocks = torch.mm(rows.reshape(-1, BLOCK), _ROTATION)
        return blocks.reshape(1, -1, self.width)


def level(encoder: nn.Module, samples: Sequence[Tensor]) -> None:
    """`samples` are the token ids of typical texts."""
    layers = {name: one for name, one in encoder.named_modules() if isinstance(one, nn.Linear)}
    seen = defaultdict[nn.Module, list[Tensor]](list)
    for layer in layers.values():
        layer.register_forward_pre_hook(lambda layer, given: seen[layer].append(given[0][0]))
    for ids in samples:
        encoder(input_ids=ids)
    lengths = {ids.shape[1] for ids in samples}  # some layers also see a table of positions
    for name, layer in layers.items():
        tokens = torch.cat([rows for rows in seen[layer] if len(rows) in lengths])
        encoder.set_submodule(name, Levelled(layer, tokens.abs().amax(dim=0)))
