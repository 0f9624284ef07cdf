"""A download or a model export that is interrupted repairs itself on the next run."""

import hashlib
import subprocess
import sys
import threading
from contextlib import nullcontext, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from unittest.mock import Mock

import psutil
import pytest

from graphmem import StoreUnavailableError
from graphmem.providers.local.runtime import MODEL, LocalModel
from graphmem.store.local.jars import fetch_jars
from tests.test_local_server import eventually

JAR = bytes(range(256)) * 400
LOAD = """
import sys, pathlib
from graphmem.providers.local.runtime import LocalModel
LocalModel(pathlib.Path(sys.argv[1]), "reranker", sys.argv[2]).load()
"""


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        is_jar = self.path.endswith(".jar")
        self.send_response(200 if is_jar else 404)
        self.send_header("Content-Length", str(is_jar * len(JAR)))
        self.end_headers()
        self.wfile.write(JAR[: is_jar * self.server.sends])

    def log_message(self, *_):
        pass


def test_a_download_that_is_cut_off_is_named_and_fetched_again(tmp_path):
    lock = tmp_path / "one.lock"
    lock.write_text(f"org.example:one:1.0: {hashlib.sha256(JAR).hexdigest()}")
    with HTTPServer(("127.0.0.1", 0), Mirror) as mirror:
        threading.Thread(target=mirror.serve_forever, args=(0.01,), daemon=True).start()
        url, mirror.sends = f"http://127.0.0.1:{mirror.server_port}", len(JAR) // 2
        with pytest.raises(StoreUnavailableError, match="cannot download"):
            fetch_jars(tmp_path, url, lock)
        mirror.sends = len(JAR)
        assert fetch_jars(tmp_path, url, lock)[0].read_bytes() == JAR
        mirror.shutdown()


def save_tiny_model(folder):
    import transformers

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "bees", "honey"]
    folder.mkdir()
    (folder / "vocab.txt").write_text("\n".join(words))
    sizes = {"hidden_size": 8, "intermediate_size": 8, "num_attention_heads": 1}
    config = transformers.BertConfig(
        vocab_size=len(words), num_hidden_layers=1, num_labels=1, **sizes
    )
    transformers.BertForSequenceClassification(config).save_pretrained(folder)


def has_ended(process):
    with suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


def test_a_damaged_model_and_a_killed_export_repair_themselves(tmp_path):
    save_tiny_model(tmp_path / "tiny")
    model = LocalModel(tmp_path, "reranker", str(tmp_path / "tiny"))
    model.folder.mkdir(parents=True)
    (model.folder / MODEL).write_bytes(b"\x08\x08\x12\x07pyt")

    with subprocess.Popen([sys.executable, "-c", LOAD, tmp_path, model.name]) as killed:
        [exporter] = eventually(psutil.Process(killed.pid).children)
        assert eventually(lambda: "reranker" in exporter.cmdline() and exporter.num_threads() > 1)
        killed.kill()
    assert eventually(lambda: has_ended(exporter))
    assert not list(tmp_path.glob(f"models/*.draft*/{MODEL}")), "it ran on without its parent"

    [(_, [scores])] = model.load().run([("bees", "honey")])
    assert scores.shape == (1, 1)
    assert [path for path in model.folder.parent.iterdir() if path.is_dir()] == [model.folder]


@pytest.mark.parametrize(
    ("faults", "outcome"),
    [
        ([RuntimeError("DefaultCPUAllocator: can't allocate memory")], "raised"),
        ([Exception("No space left on device (os error 28)")], "raised"),
        ([ModuleNotFoundError("onnx")], "raised"),
        ([RuntimeError("a passing fault")], "onnx"),
        ([RuntimeError("an unknown operator")] * 2, "torch"),
    ],
)
def test_only_a_models_own_fault_leaves_it_on_torch(tmp_path, monkeypatch, faults, outcome):
    from graphmem.providers.local import export

    def write(*_):
        (tmp_path / MODEL).touch()
        if left:
            raise left.pop()

    left, model = list(faults), Mock(encode=lambda texts: [[1.0]])
    monkeypatch.setattr(export, "SentenceTransformer", lambda *_, **__: model)
    monkeypatch.setattr(export, "Exported", lambda _: Mock(run=lambda _: [(None, [[[1.0]]])]))
    monkeypatch.setattr(export, "_write", write)
    with pytest.raises(type(faults[0])) if outcome == "raised" else nullcontext():
        export.export_embedder("any", None, tmp_path)
        assert (tmp_path / MODEL).exists() == (outcome == "onnx")
