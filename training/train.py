"""Trains the shipped adapters: `python -m training.train careful`, then `... quick`."""

import argparse
import random

import torch
from attrs import evolve
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from graphmem.providers.local.labels import CAREFUL, QUICK, Adapter
from training import corpus, fit
from training.corpus import Pair, is_held_out
from training.examples import (
    Example,
    batches,
    maybe_reversed,
    pair_example,
    roughen,
    sentence_example,
)

SEED = 7
PAIRS = [pair for pair in corpus.pairs() if not is_held_out(pair.new)]
HELD_OUT = [pair for pair in corpus.pairs() if is_held_out(pair.new)]


def _tokenizer(adapter: Adapter) -> PreTrainedTokenizerBase:
    return AutoTokenizer.from_pretrained(adapter.base, revision=adapter.revision)


def _pair_epoch(tokenizer: PreTrainedTokenizerBase, rng: random.Random) -> list[Example]:
    turned = (maybe_reversed(pair, rng) for pair in PAIRS)
    return [
        pair_example(
            tokenizer, evolve(pair, earlier=roughen(pair.earlier, rng), new=roughen(pair.new, rng))
        )
        for pair in turned
    ]


def train_careful(rng: random.Random) -> None:
    tokenizer, network = _tokenizer(CAREFUL), fit.adaptable(CAREFUL, rank=20, first_layer=2)
    epochs = [batches(_pair_epoch(tokenizer, rng), 32, rng) for _ in range(2)]
    fit.train(network, epochs, rate=5e-4, seed=SEED)
    fit.calibrate(network, "relation", [pair_example(tokenizer, pair) for pair in HELD_OUT])
    fit.save(network, CAREFUL)


def _strangers(count: int, rng: random.Random) -> list[Pair]:
    """Statements from different lines, since most of a shortlist is unrelated to the claim."""
    return [
        Pair(rng.choice(PAIRS).earlier, rng.choice(PAIRS).new, "unrelated") for _ in range(count)
    ]


def train_quick(rng: random.Random) -> None:
    """The quick model screens pairs, and also reads sentences."""
    tokenizer, network = _tokenizer(QUICK), fit.adaptable(QUICK, rank=64, first_layer=0)
    sentences = corpus.sentences()
    epochs = []
    for _ in range(3):
        read = [
            sentence_example(tokenizer, evolve(sentence, text=roughen(sentence.text, rng)))
            for sentence in sentences
            if not is_held_out(sentence.text)
        ]
        judged = _pair_epoch(tokenizer, rng) + [
            pair_example(tokenizer, p) for p in _strangers(2000, rng)
        ]
        epochs.append(batches(judged, 32, rng) + batches(read, 16, rng))
    fit.train(network, epochs, rate=4e-4, seed=SEED)
    fit.calibrate(network, "relation", [pair_example(tokenizer, pair) for pair in HELD_OUT])
    unseen = [sentence_example(tokenizer, s) for s in sentences if is_held_out(s.text)]
    fit.calibrate(network, "kind", unseen)
    fit.save(network, QUICK)


if __name__ == "__main__":
    trainers = {"careful": train_careful, "quick": train_quick}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", choices=trainers)
    torch.manual_seed(SEED)
    trainers[parser.parse_args().model](random.Random(SEED))
