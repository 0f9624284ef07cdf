"""Trains a shipped adapter: `python -m training.train careful`, then `... quick`."""

import argparse
import random
from pathlib import Path

import torch
from attrs import evolve
from transformers import AutoTokenizer

from graphmem import Settings
from graphmem.providers.local.judge import logits, softmax
from graphmem.providers.local.labels import CAREFUL, QUICK, Adapter
from graphmem.providers.local.runtime import LocalModel
from training import corpus, fit
from training.corpus import is_held_out
from training.examples import (
    Example,
    batches,
    maybe_reversed,
    pair_example,
    roughen,
    sentence_example,
)
from training.neighbours import neighbours

SEED = 7
PAIRS = [pair for pair in corpus.pairs() if not is_held_out(pair.new)]
HELD_OUT = [pair for pair in corpus.pairs() if is_held_out(pair.new)]
NEW, EARLIER = sorted({p.new for p in PAIRS}), sorted({p.earlier for p in PAIRS})
REHEARSED, FULL_REHEARSAL_FROM = 4000, 1500


class Training:
    """With `extra` files, it goes on from the shipped adapter, and rehearses part of the rest."""

    def __init__(self, adapter: Adapter, rank: int, first_layer: int, extra: list[Path]) -> None:
        self.rng = random.Random(SEED)
        self.adapter = adapter
        self.tokenizer = AutoTokenizer.from_pretrained(adapter.base, revision=adapter.revision)
        self.network = fit.adaptable(adapter, rank, first_layer)
        self.extra = extra and [p for p in corpus.pairs(extra) if not is_held_out(p.new)]
        if extra:
            fit.resume(self.network, adapter)

    def pair_epoch(self, bystanders: int) -> list[Example]:
        rng, idle = self.rng, corpus.bystanders()
        share = min(1, len(self.extra or PAIRS) / FULL_REHEARSAL_FROM)
        bystanders, rehearsed = round(share * bystanders), round(share * REHEARSED)
        pairs = [
            *(self.extra + rng.sample(PAIRS, rehearsed) if self.extra else PAIRS),
            *neighbours(NEW + EARLIER, idle, bystanders // 2, rng),
            *neighbours(idle, EARLIER, bystanders // 4, rng),
            *neighbours(idle, idle, bystanders // 4, rng),
        ]
        return [
            pair_example(
                self.tokenizer, evolve(p, earlier=roughen(p.earlier, rng), new=roughen(p.new, rng))
            )
            for p in (maybe_reversed(pair, rng) for pair in pairs)
        ]

    def run(self, epochs: list[list[list[Example]]], rate: float) -> None:
        fit.train(self.network, epochs, rate=rate, seed=SEED)
        fit.calibrate(self.network, "relation", [pair_example(self.tokenizer, p) for p in HELD_OUT])


def train_careful(extra: list[Path]) -> Training:
    training = Training(CAREFUL, rank=20, first_layer=2, extra=extra)
    training.run([batches(training.pair_epoch(3000), 32, training.rng) for _ in range(2)], 5e-4)
    return training


def _taught(training: Training, count: int) -> list[Example]:
    """Neighbours from different lines have no label, so the careful model gives one."""
    pairs = neighbours(NEW + EARLIER, EARLIER, count, training.rng)
    odds = softmax(logits(LocalModel.tuned(Settings.load().cache_dir, CAREFUL), pairs))
    return [
        pair_example(training.tokenizer, pair, torch.tensor(target))
        for pair, target in zip(pairs, odds, strict=True)
    ]


def train_quick(extra: list[Path]) -> Training:
    """The quick model screens pairs, and also reads sentences."""
    training = Training(QUICK, rank=64, first_layer=0, extra=extra)
    tokenizer, rng, sentences = training.tokenizer, training.rng, corpus.sentences()
    epochs = []
    for _ in range(1 if extra else 3):
        read = [
            sentence_example(tokenizer, evolve(sentence, text=roughen(sentence.text, rng)))
            for sentence in sentences
            if not is_held_out(sentence.text)
        ]
        judged = training.pair_epoch(7000) + _taught(training, 5000)
        epochs.append(batches(judged, 32, rng) + batches(read, 32, rng))
    training.run(epochs, 4e-4)
    unseen = [sentence_example(tokenizer, s) for s in sentences if is_held_out(s.text)]
    fit.calibrate(training.network, "kind", unseen)
    return training


if __name__ == "__main__":
    trainers = {"careful": train_careful, "quick": train_quick}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=trainers)
    parser.add_argument(
        "--continue-on", nargs="+", type=Path, default=[], metavar="FILE", help="further cases"
    )
    flags = parser.parse_args()
    torch.manual_seed(SEED)
    trained = trainers[flags.model](flags.continue_on)
    fit.save(trained.network, trained.adapter)
