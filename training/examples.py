"""Turns corpus lines into token-level training examples, with light augmentation."""

import random

import torch
from attrs import evolve, frozen
from torch import Tensor
from transformers import PreTrainedTokenizerBase

from graphmem.providers.local.labels import KINDS, MAX_TOKENS, RELATIONS, TAGS
from training.corpus import Pair, Sentence

UNLABELLED = -1.0


@frozen
class Example:
    ids: list[int]
    target: Tensor  # a distribution over relations, or over kinds
    tags: Tensor | None = None


def one_hot(label: str, labels: tuple[str, ...]) -> Tensor:
    return torch.eye(len(labels))[labels.index(label)]


def roughen(text: str, rng: random.Random) -> str:
    """As people type: sometimes no capitals, sometimes no full stop. Offsets are kept."""
    if rng.random() < 0.12 and len(text.lower()) == len(text):
        text = text.lower()
    return text.rstrip(".。") if rng.random() < 0.2 else text


def maybe_reversed(pair: Pair, rng: random.Random) -> Pair:
    """Compatible statements stay so in either order; a detail, said first, makes a repeat."""
    reverse = {"unrelated": "unrelated", "supplement": "supplement", "merge": "duplicate"}
    if pair.relation in reverse and rng.random() < 0.15:
        return evolve(pair, earlier=pair.new, new=pair.earlier, relation=reverse[pair.relation])
    return pair


def pair_example(
    tokenizer: PreTrainedTokenizerBase, pair: Pair, target: Tensor | None = None
) -> Example:
    ids = tokenizer(pair.earlier, pair.new, truncation=True, max_length=MAX_TOKENS)["input_ids"]
    return Example(ids, one_hot(pair.relation, RELATIONS) if target is None else target)


def sentence_example(tokenizer: PreTrainedTokenizerBase, sentence: Sentence) -> Example:
    encoded = tokenizer(
        sentence.text, truncation=True, max_length=MAX_TOKENS, return_offsets_mapping=True
    )
    offsets = encoded["offset_mapping"]
    tags = torch.zeros(len(offsets), len(TAGS))
    name, new_claim, shares_subject, subject = tags.unbind(1)
    for index, (start, end) in enumerate(offsets):
        name[index] = any(start < b and a < end for a, b in sentence.names)
        subject[index] = any(start < b and a < end for a, b in sentence.subjects)
    if not sentence.subjects:
        subject[:] = UNLABELLED
    shares_subject[:] = UNLABELLED
    for offset, shared in sentence.claim_starts.items():
        for index in [i for i, (_, end) in enumerate(offsets) if end > offset][:1]:
            new_claim[index], shares_subject[index] = 1, shared
    return Example(encoded["input_ids"], one_hot(sentence.kind, KINDS), tags)


def batches(examples: list[Example], size: int, rng: random.Random) -> list[list[Example]]:
    """Batches of similar length, since padding costs as much as text."""
    ordered = sorted(examples, key=lambda example: len(example.ids) + 3 * rng.random())
    return [ordered[start : start + size] for start in range(0, len(ordered), size)]
