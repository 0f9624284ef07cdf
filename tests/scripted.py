"""Providers with rules simple enough that a test knows every verdict beforehand."""

import re
import zlib

import numpy as np

from graphmem.ports import Claim
from graphmem.text.names import capitalised
from graphmem.text.sentences import sentences


class ScriptedExtractor:
    """Every sentence is a claim: profile if it starts with "My" or "I"."""

    name = "scripted"

    def extract(self, turns, before):
        return [
            Claim(text, kind_of(text), index, (start, end), tuple(capitalised(f"- {text}")))
            for index, turn in enumerate(turns)
            for start, end in sentences(turn.content)
            if not (text := turn.content[start:end]).endswith("?")
        ]


def kind_of(text):
    for pattern, kind in (("^Forget", "forget"), (" will ", "intention"), ("^I went", "event")):
        if re.search(pattern, text):
            return kind
    return "profile" if text.startswith(("My ", "I ")) else "fact"


class ScriptedJudge:
    """ "My X is A" overrides "My X is B". `rulings` maps (earlier, new) to any other relation."""

    name = "scripted"

    def __init__(self):
        self.rulings = {}
        self.asked = []
        self.before_answering = lambda: None

    def judge(self, pairs):
        self.asked += pairs
        self.before_answering()
        return [{self.relation(pair.earlier, pair.new): 0.99} for pair in pairs]

    def relation(self, earlier, new):
        one, other = (re.match(r"My (\w+) is", text) for text in (earlier, new))
        changed = one and other and one[1] == other[1]
        return self.rulings.get((earlier, new), "override" if changed else "unrelated")


class HashEmbedder:
    """A bag of hashed words: another vector space, with no model to load."""

    def __init__(self, name="hashed", dimensions=64):
        self.name, self.dimensions = name, dimensions

    def embed(self, texts):
        vectors = np.full((len(texts), self.dimensions), 0.01)
        for vector, text in zip(vectors, texts, strict=True):
            for word in re.findall(r"\w+", text.lower()):
                vector[zlib.crc32(word.encode()) % self.dimensions] += 1
        return vectors


def contents(memories):
    return [memory.content for memory in memories]
