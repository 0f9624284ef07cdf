"""Trains the shipped adapters: `python -m training.train careful`, then `... quick`."""

import argparse
import random

import torch
from attrs import evolve
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer, PreTrainedTokenizerBase

from graphmem.providers.local.labels import CAREFUL, QUICK, Adapter
from graphmem.providers.local.network import load_tuned
from graphmem.settings import DEFAULT_EMBEDDER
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


def _lookalikes(rng: random.Random) -> list[Pair]:
    """Pairs from different lines that a shortlist would bring together."""
    news, olds = sorted({p.new for p in PAIRS}), sorted({p.earlier for p in PAIRS})
    embedder = SentenceTransformer(DEFAULT_EMBEDDER, model_kwargs={"dtype": torch.bfloat16})
    new_vectors, old_vectors = (
        embedder.encode(texts, convert_to_tensor=True, batch_size=128).float()
        for texts in (news, olds)
    )
    nearest = (new_vectors @ old_vectors.T).topk(40).indices.tolist()
    return [
        Pair(olds[rng.choice(near[: rng.choice([8, 40])])], new, "unrelated")
        for new, near in zip(news, nearest, strict=True)
    ]


def train_quick(rng: random.Random) -> None:
    """The quick model reads sentences too, and learns lookalike pairs from the careful one."""
    mined, teacher_tokenizer = _lookalikes(rng), _tokenizer(CAREFUL)
    asked = [pair_example(teacher_tokenizer, pair) for pair in mined]
    answers = fit.logits_of(load_tuned(CAREFUL).bfloat16(), asked).softmax(1)

    tokenizer, network = _tokenizer(QUICK), fit.adaptable(QUICK, rank=40, first_layer=0)
    taught = [pair_example(tokenizer, *lesson) for lesson in zip(mined, answers, strict=True)]
    sentences = corpus.sentences()
    epochs = []
    for epoch in range(3):
        read = [
            sentence_example(tokenizer, evolve(sentence, text=roughen(sentence.text, rng)))
            for sentence in sentences
            if not is_held_out(sentence.text)
        ]
        judged = _pair_epoch(tokenizer, rng) + taught[epoch % 2 :: 2]
        epochs.append(batches(judged, 32, rng) + batches(read, 16, rng))
    fit.train(network, epochs, rate=7e-4, seed=SEED)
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
