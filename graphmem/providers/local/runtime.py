"""Runs exported models with ONNX Runtime, exporting each the first time that it is needed."""

import hashlib
import os
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from attrs import frozen
from filelock import FileLock
from tokenizers import Encoding, Tokenizer

from graphmem import threads
from graphmem.errors import ProviderError
from graphmem.providers.local.labels import Adapter

MODEL, TOKENIZER = "model.onnx", "tokenizer.json"
# A new number has that kind of model exported afresh.
EXPORT_FORMATS = {"embedder": 1, "reranker": 1, "quick": 1, "careful": 3}
Output = tuple[Encoding, list[Any]]


class Exported:
    """An ONNX model and its tokenizer. Safe to share between threads."""

    def __init__(self, folder: Path) -> None:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        # Short texts run faster side by side than each spread over the cores.
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(
            folder / MODEL, options, providers=["CPUExecutionProvider"]
        )
        self._tokenizer = Tokenizer.from_file(str(folder / TOKENIZER))

    def run(self, texts: Sequence[str | tuple[str, str]]) -> list[Output]:
        if len(texts) == 1:
            return [self._run_one(texts[0])]
        started = [threads.start("model", self._run_one, text) for text in texts]
        return [result() for result in started]

    def _run_one(self, text: str | tuple[str, str]) -> Output:
        encoding = self._tokenizer.encode(*([text] if isinstance(text, str) else text))
        return encoding, self._session.run(None, {"input_ids": [encoding.ids]})


@frozen
class LocalModel:
    """One model in the cache: exported once a machine, loaded once a process."""

    cache_dir: Path
    kind: str
    name: str
    revision: str = ""
    adapter_file: Path | None = None

    @classmethod
    def tuned(cls, cache_dir: Path, adapter: Adapter) -> "LocalModel":
        return cls(cache_dir, adapter.name, adapter.base, adapter.revision, adapter.path)

    @cached_property
    def folder(self) -> Path:
        key = hashlib.sha256(repr((EXPORT_FORMATS[self.kind], self.name, self.revision)).encode())
        key.update(self.adapter_file.read_bytes() if self.adapter_file else b"")
        models = self.cache_dir.expanduser().resolve() / "models"
        return models / f"{self.kind}-{key.hexdigest()[:16]}"

    def fetch(self) -> bool:
        """Download and export the model if need be. False if it cannot run as ONNX."""
        if not self.folder.exists():
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.folder.with_suffix(".lock")):
                if not self.folder.exists():
                    self._export()
        return (self.folder / MODEL).exists()

    def load(self) -> Exported:
        with _lock_for(self.folder):
            self.fetch()
            try:
                return _load(self.folder)
            except Exception:  # damaged, as by a power cut; the libraries raise nothing narrower
                with FileLock(self.folder.with_suffix(".lock")):
                    self._export()
                return _load(self.folder)

    def _export(self) -> None:
        from tqdm import tqdm

        for unfinished in self.folder.parent.glob(f"{self.folder.name}.draft*"):
            shutil.rmtree(unfinished, ignore_errors=True)
        draft = self.folder.with_suffix(f".draft{os.getpid()}")
        draft.mkdir()
        modules = [f"{__package__}.tethered", f"{__package__}.export"]
        name, arguments = self.name, [self.kind, self.name, self.revision, str(draft)]
        form = "{desc}: {elapsed}" if sys.stderr.isatty() else "{desc}"
        with (
            self.folder.with_suffix(".log").open("wb") as log,
            tqdm(desc=f"Downloading and preparing {name} (once)", bar_format=form) as bar,
            subprocess.Popen(
                [sys.executable, "-m", *modules, *arguments],
                cwd=Path(__file__).parents[3],
                env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
                stdin=subprocess.PIPE,  # it ends when this closes, even if we are killed
                stdout=log,
                stderr=log,
            ) as process,
        ):
            while process.poll() is None:
                threading.Event().wait(1)
                if sys.stderr.isatty():
                    bar.refresh()
        if process.returncode:
            shutil.rmtree(draft, ignore_errors=True)
            lines = Path(log.name).read_text(errors="replace").strip().splitlines()
            killed = process.returncode < 0
            cause = "it was killed, perhaps for lack of memory" if killed else " ".join(lines[-3:])
            raise ProviderError(
                f"cannot prepare the model {name!r}: {cause} (see {log.name}; "
                "`graphmem fetch` prepares the models while you are online)"
            )
        shutil.rmtree(self.folder, ignore_errors=True)
        draft.rename(self.folder)


_load = cache(Exported)


@cache
def _lock_for(folder: Path) -> threading.Lock:
    return threading.Lock()
