import numpy as np
import pytest

from graphmem import ProviderError
from graphmem.settings import DEFAULT_EMBEDDER
from tests.remote.servers import Reply, refusal
from tests.scripted import HashEmbedder

TEXTS = [f"note {number}" for number in range(70)]


@pytest.fixture
def embedder(choose, server):
    return lambda **settings: choose(embed_base_url=f"{server.url}/v1", **settings).embedder


def test_vectors_come_in_the_order_of_the_texts(embedder, server):
    assert np.allclose(embedder().embed(TEXTS), HashEmbedder().embed(TEXTS))
    assert len(server.requests) == 3


def test_the_name_changes_with_the_model_and_the_dimensions(embedder):
    choices = [{}, {"embed_model": "other"}, {"embed_dim": 32}, {"embed_dim": 16}]
    assert len({embedder(**settings).name for settings in choices}) == 4
    assert embedder(embed_dim=32).embed(["a"]).shape == (1, 32)


def test_a_server_that_cannot_shorten_vectors_must_already_have_the_size(embedder, server):
    no = refusal(400, "This model does not support specifying dimensions.")
    server.instead = lambda request: "dimensions" in request.body and no
    assert embedder(embed_dim=64).embed(["a"]).shape == (1, 64)
    with pytest.raises(ProviderError, match="embed_dim is 32"):
        embedder(embed_dim=32).embed(["a"])


def test_input_shrinks_until_the_server_takes_it(embedder, server):
    no = refusal(400, "This model's maximum context length is 512 tokens")
    server.instead = lambda request: sum(map(len, request.body["input"])) > 500 and no
    vectors = embedder().embed(["short", "long " * 10_000, ""])
    assert len(vectors) == 3 and np.allclose(vectors[0], HashEmbedder().embed(["short"]))


@pytest.mark.parametrize(
    "rows", [[(0, [1.0])], [(1, [1.0]), (1, [2.0])], [(0, [1.0]), (1, [1.0, 2.0])], [(0, None)] * 2]
)
def test_missing_or_uneven_vectors_are_an_error(embedder, server, rows):
    server.script = [Reply({"data": [{"index": index, "embedding": v} for index, v in rows]})]
    with pytest.raises(ProviderError):
        embedder().embed(["a", "b"])


def test_a_sentence_transformer_is_named_as_the_setting_would_name_it(choose):
    from sentence_transformers import SentenceTransformer

    from graphmem.providers.local.embedder import PINNED

    model = SentenceTransformer(DEFAULT_EMBEDDER, revision=PINNED[DEFAULT_EMBEDDER], device="cpu")
    assert choose(embed=model).embedder.name == DEFAULT_EMBEDDER
    model.truncate_dim = 128
    shortened = choose(embed=model).embedder
    assert shortened.name == f"{DEFAULT_EMBEDDER}@128"
    assert shortened.embed(["one", "two"]).shape == (2, 128)
