"""Trains the network that aims a claim's vector at its targets: `python -m training.aim`."""

import torch
from safetensors.torch import save_file
from torch.nn import functional

from graphmem import Settings
from graphmem.providers.local.aim import WEIGHTS
from graphmem.providers.local.embedder import LocalEmbedder
from graphmem.settings import DEFAULT_EMBEDDER
from training import corpus

SEED, STEPS, HIDDEN, SHARPNESS = 7, 500, 768, 40


def train() -> None:
    torch.manual_seed(SEED)
    pairs = [p for p in corpus.pairs() if p.relation not in ("unrelated", "supplement")]
    embedder = LocalEmbedder(DEFAULT_EMBEDDER, Settings.load().cache_dir)
    new, old = (
        functional.normalize(torch.tensor(embedder.embed(texts)))
        for texts in ([p.new for p in pairs], [p.earlier for p in pairs])
    )
    width, mean = new.shape[1], new.mean(0)
    layers = {
        "direct": torch.eye(width),
        "inner": torch.randn(width, HIDDEN) / width**0.5,
        "outer": torch.zeros(HIDDEN, width),
    }
    optimiser = torch.optim.AdamW([w.requires_grad_() for w in layers.values()], lr=1e-3)
    schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0, STEPS)
    for _ in range(STEPS):
        batch = torch.randperm(len(pairs))[:512]
        centred = functional.dropout(new[batch] - mean, 0.2)
        hidden = functional.dropout(torch.relu(centred @ layers["inner"]), 0.3)
        turned = functional.normalize(centred @ layers["direct"] + hidden @ layers["outer"])
        loss = functional.cross_entropy(SHARPNESS * turned @ old[batch].T, torch.arange(len(batch)))
        loss.backward()
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
    save_file({k: w.detach().half() for k, w in (layers | {"mean": mean}).items()}, WEIGHTS)


if __name__ == "__main__":
    train()
