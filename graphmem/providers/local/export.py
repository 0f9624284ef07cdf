"""Exports one model to int8 ONNX. It runs as its own process, so that torch stays out of ours."""

import re
import sys
import traceback
import warnings
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import SentenceTransformer
from torch import Tensor, nn
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from graphmem.providers.local.labels import CAREFUL, MAX_TOKENS, QUICK, RERANK_TOKENS
from graphmem.providers.local.network import load_tuned
from graphmem.providers.local.outliers import level
from graphmem.providers.local.runtime import MODEL, TOKENIZER, Exported

SAMPLES = ["Pellam Bank hired me in May, and I start on Monday.", "我下周去苏州看评弹。", "ok"]
FAITHFUL_COSINE = 0.98
_SHORTAGE = re.compile(
    r"bad.alloc|(?:can't|cannot|failed to) allocate|(?:out of|not enough) memory|no space left"
    r"|os error|temporarily unavailable|too many open|new thread|pthread_create|not installed",
    re.IGNORECASE,
)


class Unpadded(nn.Module):
    """Takes one text at a time, so that a result never depends on the rest of a batch."""

    def __init__(self, model: nn.Module) -> None:
        super().__init__()
        self.model = model

    def forward(self, input_ids: Tensor) -> Any:
        inputs = {"input_ids": input_ids, "attention_mask": torch.ones_like(input_ids)}
        if isinstance(self.model, SentenceTransformer):
            return self.model(inputs)["sentence_embedding"]
        return self.model(**inputs)[:3]


def _write(model: nn.Module, tokenizer: Any, max_tokens: int, folder: Path) -> None:
    backend = tokenizer.backend_tokenizer
    backend.no_padding()
    backend.enable_truncation(max_tokens)
    backend.save(str(folder / TOKENIZER), pretty=False)
    full = folder / "float32.onnx"
    torch.onnx.export(
        Unpadded(model).eval(),
        (torch.tensor([backend.encode(SAMPLES[0]).ids]),),
        full,
        input_names=["input_ids"],
        dynamic_axes={"input_ids": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    # Without reduce_range, int8 overflows on processors that lack VNNI.
    quantize_dynamic(
        full, folder / MODEL, per_channel=True, reduce_range=True, weight_type=QuantType.QInt8
    )
    full.unlink()


def _is_the_machines(error: BaseException | None) -> bool:
    """Native code reports a shortage in words only, and the exporter wraps what it catches."""
    return error is not None and (
        isinstance(error, OSError | MemoryError | ImportError)
        or bool(_SHORTAGE.search(str(error)))
        or _is_the_machines(error.__cause__ or error.__context__)
    )


def export_embedder(name: str, revision: str | None, folder: Path) -> None:
    """Leaves no ONNX file if the model does not survive export; it then runs on torch for good.

    So a fault of the machine's is raised, which caches nothing, and any other must happen twice.
    """
    options = {"dtype": torch.float32, "attn_implementation": "eager"}
    model = SentenceTransformer(name, revision=revision, device="cpu", model_kwargs=options)
    for _ in range(2):
        try:
            _write(model, model.tokenizer, model.max_seq_length or 512, folder)
            ours = np.concatenate([outputs[0] for _, outputs in Exported(folder).run(SAMPLES)])
            theirs = model.encode(SAMPLES)
            cosines = torch.cosine_similarity(torch.tensor(ours), torch.tensor(theirs))
            if cosines.min() >= FAITHFUL_COSINE:
                return
            break
        except Exception as error:
            if _is_the_machines(error):
                raise
            traceback.print_exc()  # into the export's log
    for path in folder.iterdir():
        path.unlink()


def export(kind: str, name: str, revision: str | None, folder: Path) -> None:
    if kind == "embedder":
        return export_embedder(name, revision, folder)
    tokenizer = AutoTokenizer.from_pretrained(name, revision=revision)
    if kind == "reranker":
        model = AutoModelForSequenceClassification.from_pretrained(
            name, revision=revision, attn_implementation="eager"
        )
        return _write(model, tokenizer, RERANK_TOKENS, folder)
    network = load_tuned({QUICK.name: QUICK, CAREFUL.name: CAREFUL}[kind])
    if kind == CAREFUL.name:
        pairs = product(SAMPLES, SAMPLES)
        level(network.encoder, [tokenizer(*pair, return_tensors="pt").input_ids for pair in pairs])
    return _write(network, tokenizer, MAX_TOKENS, folder)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    with torch.no_grad():
        export(sys.argv[1], sys.argv[2], sys.argv[3] or None, Path(sys.argv[4]))
