"""The training loop, calibration and saving, shared by both models."""

import random
import time

import torch
from peft import LoraConfig, inject_adapter_in_model
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from graphmem.providers.local.labels import Adapter
from graphmem.providers.local.network import Network
from training.examples import UNLABELLED, Example

ALPHA_OVER_RANK = 2


def adaptable(adapter: Adapter, rank: int, first_layer: int) -> Network:
    network = Network(adapter)
    layers = "|".join(map(str, range(first_layer, network.encoder.config.num_hidden_layers)))
    targets = rf".*layer\.({layers})\..*(query|key|value|dense)(_proj)?"
    config = LoraConfig(r=rank, lora_alpha=ALPHA_OVER_RANK * rank, target_modules=targets)
    inject_adapter_in_model(config, network.encoder)
    # Frozen weights in bfloat16 are not cast again at every step.
    for parameter in network.encoder.parameters():
        if not parameter.requires_grad:
            parameter.data = parameter.data.bfloat16()
    return network.eval()  # no dropout: it costs a third of the time on a CPU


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
        loss = loss + 0.5 * errors / len(batch)
    return loss


def train(network: Network, epochs: list[list[list[Example]]], rate: float, seed: int) -> None:
    rng = random.Random(seed)
    steps = [batch for epoch in epochs for batch in rng.sample(epoch, len(epoch))]
    trainable = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trainable, lr=rate, weight_decay=0.01, fused=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / 60, 1 - step / len(steps))
    )
    started, recent = time.monotonic(), 0.0
    for step, batch in enumerate(steps, 1):
        loss = _loss(network, batch)
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trainable, 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        recent += loss.item() / 100
        if step % 100 == 0:
            print(f"{step}/{len(steps)} loss {recent:.3f} {time.monotonic() - started:.0f}s")
            recent = 0.0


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


def save(network: Network, adapter: Adapter) -> None:
    weights = {
        name: (parameter * ALPHA_OVER_RANK if ".lora_B." in name else parameter).detach().half()
        for name, parameter in network.named_parameters()
        if parameter.requires_grad
    }
    save_file(weights, adapter.path)
