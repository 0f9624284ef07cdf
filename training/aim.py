"""Trains the network that aims a claim's vector at its targets: `python -m training.aim`."""

from datetime import UTC, datetime, timedelta

import torch
from safetensors.torch import save_file
from torch import Tensor
from torch.nn import functional

from graphmem.providers.local.aim import WEIGHTS
from graphmem.text.wording import with_dates
from training import corpus
from training.neighbours import embed

SEED, STEPS, HIDDEN, SHARPNESS, BATCH = 7, 700, 768, 40, 512
FIRST_DAY = datetime(2022, 1, 1, tzinfo=UTC)


def _vectors(texts: list[str]) -> Tensor:
    """As they would be stored: with their relative dates pinned."""
    days = (FIRST_DAY + timedelta(days=number % 2000) for number in range(len(texts)))
    return torch.tensor(
        embed([with_dates(text, day, future=False) for text, day in zip(texts, days, strict=True)])
    )


def train() -> None:
    torch.manual_seed(SEED)
    pairs = [p for p in corpus.pairs() if p.relation not in ("unrelated", "supplement")]
    new, old = _vectors([p.new for p in pairs]), _vectors([p.earlier for p in pairs])
    idle = _vectors(corpus.bystanders())
    width, mean = new.shape[1], new.mean(0)
    layers = {
        "direct": torch.eye(width),
        "inner": torch.randn(width, HIDDEN) / width**0.5,
        "outer": torch.zeros(HIDDEN, width),
    }
    optimiser = torch.optim.AdamW([w.requires_grad_() for w in layers.values()], lr=1e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = torch.randperm(len(pairs))[:BATCH]
        centred = functional.dropout(new[batch] - mean, 0.2)
        hidden = functional.dropout(torch.relu(centred @ layers["inner"]), 0.3)
        turned = functional.normalize(centred @ layers["direct"] + hidden @ layers["outer"])
        offered = torch.cat([old[batch], idle])
        loss = functional.cross_entropy(SHARPNESS * turned @ offered.T, torch.arange(BATCH))
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    save_file({k: w.detach().half() for k, w in (layers | {"mean": mean}).items()}, WEIGHTS)


if __name__ == "__main__":
    train()
