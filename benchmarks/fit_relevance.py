"""Fits the weights that decide when a context block is empty, into graphmem/recall/weights.json.

The questions about nothing stored are in strangers.txt, and are model-written.
"""

import json
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import logit

from benchmarks.histories import note_histories, recall_sets, with_keyword_questions
from benchmarks.stores import load_history, parser_for, store_folder
from graphmem import SyncMemoryClient
from graphmem.inputs import Scope, Selection
from graphmem.recall.gather import gather
from graphmem.recall.matches import Matches
from graphmem.recall.question import Question
from graphmem.recall.rank import WEIGHTS, WEIGHTS_FILE
from graphmem.recall.relevance import relevance_features
from graphmem.recall.search import RELEVANT

STRANGERS = Path(__file__).with_name("strangers.txt").read_text("utf-8").splitlines()
# The hardest questions share no word with their note. These shares of them may get no block.
MISSED_ALONE, MISSED_BURIED, RIDGE = 0.07, 0.03, 1e-3


def questions(client, data):
    """Each with its group, whether it has an answer, and the users whose memories it is put to."""
    notes = {load_history(client, "notes", one): one["questions"] for one in note_histories()}
    for user_id, asked in notes.items():
        yield from (("notes", True, [user_id], question["text"]) for question in asked)
        yield from (("notes", False, [user_id], text) for text in STRANGERS)
    for name, (history, *_) in recall_sets(data).items():
        large = load_history(client, name, history)
        own = history["questions"] + with_keyword_questions(history, 10)["questions"]
        yield from ((name, True, [large], question["text"]) for question in own)
        yield from ((name, False, [large], text) for text in STRANGERS)
        for user_id, asked in notes.items():
            yield from (("buried notes", True, [user_id, large], q["text"]) for q in asked)


def features_of(engine, user_ids, text):
    owners = [Scope(engine.settings.default_app_id, user_id).owner for user_id in user_ids]
    question, embedded = Question.of(text, datetime.now(UTC)), engine.space.embed([text])[0].copy
    only = Selection(owners, []).only()
    pool = gather(engine.database.read, engine.space, question, embedded, only, 10)
    return relevance_features(pool, Matches.of(pool, question))


def fit(groups, features):
    table, sizes = np.array([[*some.values()] for some in features]), Counter(groups)
    signs = np.array([1 if answered else -1 for _, answered in groups])
    hard = np.array([answered and "notes" in name for name, answered in groups])
    shares = (1 + 2 * hard) / np.array([sizes[group] for group in groups])
    weights = minimize(
        lambda w: shares @ np.logaddexp(0, -signs * (table @ w)) + RIDGE * w @ w,
        np.zeros(table.shape[1]),
    ).x
    for column, name, missed in [(-1, "notes", MISSED_ALONE), (-2, "buried notes", MISSED_BURIED)]:
        logits = table[[group == (name, True) for group in groups]] @ weights
        weights[column] += logit(RELEVANT) - np.quantile(logits, missed)
    empty = table @ weights < logit(RELEVANT)
    for (name, answered), size in sizes.items():
        share = empty[[group == (name, answered) for group in groups]].mean()
        print(f"{name}, {size} {'with' if answered else 'without'} an answer: {share:.0%} empty")
    return dict(zip(features[0], weights.round(3).tolist(), strict=True))


if __name__ == "__main__":
    flags = parser_for(__doc__).parse_args()
    with store_folder(flags.storage_dir) as folder, SyncMemoryClient(storage_dir=folder) as memory:
        cases = list(questions(memory, flags.data))
        seen = [features_of(memory.engine, *case[2:]) for case in cases]
    fitted = fit([case[:2] for case in cases], seen)
    WEIGHTS_FILE.write_text(json.dumps(WEIGHTS | {"relevance": fitted}, indent=1) + "\n")
