"""The training loop, calibration and saving, shared by both models."""

import random
import time
from collections import defaultdict
from statistics import mean

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.rnn import pad_sequence

from graphmem.providers.local.labels import Adapter
from graphmem.providers.local.network import Network
from training.examples import UNLABELLED, Example

ALPHA_OVER_RANK = 2


class LowRank(nn.Module):
    """Adds B @ A to a frozen weight. On a CPU, one merged product beats a separate branch."""

    def __init__(self, layer: nn.Linear, rank: int) -> None:
        super().__init__()
        bound = layer.in_features**-0.5
        self.a = nn.Parameter(torch.empty(rank, layer.in_features).uniform_(-bound, bound))
        self.b = nn.Parameter(torch.zeros(layer.out_features, rank))

    def forward(self, weight: Tensor) -> Tensor:
        return torch.addmm(weight, self.b, self.a, alpha=ALPHA_OVER_RANK)


def adaptable(adapter: Adapter, rank: int, first_layer: int) -> Network:
    network = Network(adapter)
    network.encoder.requires_grad_(False)
    for layer in list(network.encoder.encoder.layer[first_layer:].modules()):
        if isinstance(layer, nn.Linear):
            parametrize.register_parametrization(layer, "weight", LowRank(layer, rank))
    return network.eval()  # no dropout: it costs a third of the time on a CPU


@torch.no_grad()
def resume(network: Network, adapter: Adapter) -> None:
    """Start from the shipped weights."""
    shipped = load_file(adapter.path)
    for name, (parameter, scale) in _saved_as(network).items():
        parameter.copy_(shipped[name].float() / scale)


def _forward(network: Network, batch: list[Example]) -> tuple[Tensor, Tensor]:
    ids = [torch.tensor(example.ids) for example in batch]
    padded = pad_sequence(ids, batch_first=True, padding_value=network.encoder.config.pad_token_id)
    mask = pad_sequence([torch.ones_like(row) for row in ids], batch_first=True)
    with torch.autocast("cpu", torch.bfloat16):
        relation, kind, tags = network(padded, mask)
    return (relation if batch[0].tags is None else kind).float(), tags.float()


def _loss(network: Network, batch: list[Example]) -> Tensor:
    logits, tags = _forward(network, batch)
    loss = functional.cross_entropy(logits, torch.stack([example.target for example in batch]))
    if wanted := [example.tags for example in batch if example.tags is not None]:
        truth = pad_sequence(wanted, batch_first=True, padding_value=UNLABELLED)
        known = truth != UNLABELLED
        errors = functional.binary_cross_entropy_with_logits(
            tags[known], truth[known], reduction="sum"
        )
        loss = loss + 0.3 * errors / len(batch)
    return loss


def train(network: Network, epochs: list[list[list[Example]]], rate: float, seed: int) -> None:
    rng = random.Random(seed)
    steps = [batch for epoch in epochs for batch in rng.sample(epoch, len(epoch))]
    heads = list(network.heads.parameters())
    adapter = [p for p in network.encoder.parameters() if p.requires_grad]
    optimiser = torch.optim.AdamW(
        [{"params": adapter}, {"params": heads, "lr": 5 * rate}],
        lr=rate,
        weight_decay=0.01,
        fused=True,
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 80, 1 - step / len(steps))
    )
    started, recent = time.monotonic(), defaultdict(list)
    for step, batch in enumerate(steps, 1):
        loss = _loss(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(adapter + heads, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent["pairs" if batch[0].tags is None else "sentences"].append(loss.item())
        if step % 50 == 0:
            losses = {task: round(mean(values), 3) for task, values in recent.items()}
            print(f"{step}/{len(steps)} loss {losses} {time.monotonic() - started:.0f}s")
            recent.clear()


@torch.no_grad()
def logits_of(network: Network, examples: list[Example]) -> Tensor:
    order = torch.tensor([len(example.ids) for example in examples]).argsort()
    parts = [_forward(network, [examples[i] for i in chunk])[0] for chunk in order.split(64)]
    return torch.cat(parts)[order.argsort()]


@torch.no_grad()
def calibrate(network: Network, head: str, held_out: list[Example]) -> None:
    """Fold into the head the temperature that fits the held-out lines best."""
    logits = logits_of(network, held_out)
    truth = torch.stack([example.target for example in held_out])
    temperature = min(
        torch.linspace(0.5, 3, 51), key=lambda t: functional.cross_entropy(logits / t, truth).item()
    )
    for parameter in network.heads[head].parameters():
        parameter /= temperature
    accuracy = (logits.argmax(1) == truth.argmax(1)).float().mean()
    print(f"{head}: held-out accuracy {accuracy:.3f}, temperature {temperature:.2f}")


def _saved_as(network: Network) -> dict[str, tuple[Tensor, int]]:
    """Each trained parameter under its name in the file, with the factor that it has there."""
    weights = {f"heads.{name}": (tensor, 1) for name, tensor in network.heads.named_parameters()}
    for name, module in network.named_modules():
        if isinstance(module, LowRank):
            layer = name.partition(".parametrizations.")[0]
            weights[f"{layer}.lora_A.weight"] = module.a, 1
            weights[f"{layer}.lora_B.weight"] = module.b, ALPHA_OVER_RANK
    return weights


def save(network: Network, adapter: Adapter) -> None:
    weights = _saved_as(network).items()
    save_file({name: (scale * w).detach().half() for name, (w, scale) in weights}, adapter.path)
