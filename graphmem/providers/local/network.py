"""The tuned network in torch. Only training and the one-time export import this."""

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from transformers import AutoModel

from graphmem.providers.local.labels import KINDS, RELATIONS, TAGS, Adapter

POSITION_REACH = 40


def _narrow_positions(stack: nn.Module) -> None:
    """DeBERTa scores 512 relative positions for every token, and two sentences need few of them."""
    table = stack.rel_embeddings.weight
    middle = len(table) // 2
    near = table[middle - POSITION_REACH : middle + POSITION_REACH].detach().clone()
    stack.rel_embeddings = nn.Embedding.from_pretrained(near)
    for layer in stack.layer:
        layer.attention.self.pos_ebd_size = POSITION_REACH


class Network(nn.Module):
    """An encoder with three heads: a pair's relation, a sentence's kind, each token's tags."""

    def __init__(self, adapter: Adapter) -> None:
        super().__init__()
        # mDeBERTa's checkpoint asks for float16, which is many times slower on a CPU.
        self.encoder = AutoModel.from_pretrained(
            adapter.base,
            revision=adapter.revision,
            dtype=torch.float32,
            attn_implementation="eager",
        )
        if self.encoder.config.model_type == "deberta-v2":
            _narrow_positions(self.encoder.encoder)
        width = self.encoder.config.hidden_size
        self.heads = nn.ModuleDict(
            {
                "relation": nn.Linear(2 * width, len(RELATIONS)),
                "kind": nn.Linear(2 * width, len(KINDS)),
                "tags": nn.Linear(width, len(TAGS)),
            }
        )

    def forward(self, input_ids: Tensor, attention_mask: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask).last_hidden_state
        mask = attention_mask.unsqueeze(-1).to(states.dtype)
        pooled = torch.cat([states[:, 0], (states * mask).sum(1) / mask.sum(1)], dim=-1)
        return (
            self.heads["relation"](pooled),
            self.heads["kind"](pooled),
            self.heads["tags"](states),
        )


def load_tuned(adapter: Adapter) -> Network:
    """The base model with the shipped adapter folded into its weights."""
    network = Network(adapter)
    network.eval().requires_grad_(False)
    shipped = {name: tensor.float() for name, tensor in load_file(adapter.path).items()}
    for name, tensor in shipped.items():
        if name.startswith("heads."):
            network.get_parameter(name).copy_(tensor)
        elif ".lora_A." in name:
            layer = network.get_parameter(name.partition(".lora_A.")[0] + ".weight")
            layer.add_(shipped[name.replace(".lora_A.", ".lora_B.")] @ tensor)
    return network
