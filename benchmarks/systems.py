"""graphmem and its peers behind one interface. The peers run without their LLM extraction."""

import asyncio
import logging
import os
from datetime import UTC, datetime
from pathlib import Path

from benchmarks.histories import as_messages, message_ids


class Replay:
    """Records embeddings and can give them again, so that searches can be timed without them."""

    def __init__(self):
        self.on, self.seen = False, {}

    def wrap(self, function):
        def embed(text, *args, **kwargs):
            if not self.on:
                self.seen[repr(text)] = function(text, *args, **kwargs)
            return self.seen[repr(text)]

        return embed


def line(turn):
    return f"{turn.get('name') or turn['role']}: {turn['text']}"


class GraphMem:
    def __init__(self, job):
        from graphmem import SyncMemoryClient

        self.client, self.embedding = SyncMemoryClient(storage_dir=job["folder"]), Replay()
        embedder = self.client.engine.providers.embedder
        embedder.embed = self.embedding.wrap(embedder.embed)

    def write(self, user, session, *, judged=False):
        add = self.client.add if judged else self.client.add_raw
        add(messages=as_messages(session), user_id=user, session_id=session[0]["session"])

    def search(self, user, query):
        return message_ids(self.client.search(query, user).hits)


class Mem0:
    def __init__(self, job):
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=job["folder"])
        from fastembed.sparse.bm25 import Bm25
        from mem0 import Memory
        from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS

        store = {"path": f"{job['folder']}/qdrant", "embedding_model_dims": 384, "on_disk": True}
        self.memory = Memory.from_config(
            {
                "embedder": {
                    "provider": "huggingface",
                    "config": {
                        "model": job["model"],
                        "model_kwargs": {"model_kwargs": {"dtype": "float32"}},
                    },
                },
                "vector_store": {"provider": "qdrant", "config": store},
                "llm": {"provider": "openai", "config": {"api_key": "never-used"}},
            }
        )
        # Its own stop words need a download, and without them it silently drops BM25.
        words = Path(job["folder"], "bm25")
        words.mkdir(exist_ok=True)
        (words / "english.txt").write_text("\n".join(ENGLISH_STOP_WORDS))
        self.memory.vector_store._bm25_encoder = Bm25("Qdrant/bm25", specific_model_path=str(words))
        self.embedding, embedder = Replay(), self.memory.embedding_model
        embedder.embed = self.embedding.wrap(embedder.embed)

    def write(self, user, session, *, judged=False):
        for turn in session:
            self.memory.add(line(turn), user_id=user, infer=False, metadata={"turn": turn["id"]})

    def search(self, user, query):
        found = self.memory.search(query, filters={"user_id": user}, top_k=10, threshold=0.0)
        return [hit["metadata"]["turn"] for hit in found["results"]]


class Graphiti:
    def __init__(self, job):
        os.environ["GRAPHITI_TELEMETRY_ENABLED"] = "false"
        logging.getLogger("neo4j").setLevel(logging.ERROR)  # it warns at every search
        import graphiti_core
        from graphiti_core.cross_encoder.client import CrossEncoderClient
        from graphiti_core.embedder.client import EmbedderClient
        from graphiti_core.llm_client.client import LLMClient
        from sentence_transformers import SentenceTransformer

        self.embedding = Replay()
        encode = self.encode = self.embedding.wrap(SentenceTransformer(job["model"]).float().encode)

        class Embedder(EmbedderClient):
            async def create(self, input_data):
                return encode(input_data if isinstance(input_data, str) else input_data[0]).tolist()

        class NoLLM(LLMClient):
            async def _generate_response(self, *args, **kwargs):
                raise AssertionError("Graphiti called its LLM")

        class NoReranker(CrossEncoderClient):
            async def rank(self, query, passages):
                raise AssertionError("Graphiti called its reranker")

        self.run = asyncio.new_event_loop().run_until_complete
        self.graph = graphiti_core.Graphiti(
            job["uri"], "neo4j", Path(job["password_file"]).read_text(),
            llm_client=NoLLM(None), embedder=Embedder(), cross_encoder=NoReranker(),
        )  # fmt: skip
        self.run(self.graph.build_indices_and_constraints())

    def write(self, user, session, *, judged=False):
        from graphiti_core.edges import EntityEdge
        from graphiti_core.nodes import EntityNode
        from graphiti_core.utils.bulk_utils import add_nodes_and_edges_bulk

        shared = {"group_id": user, "created_at": datetime.now(UTC)}
        names = sorted({turn.get("name") or turn["role"] for turn in session})
        names.append(session[0]["session"])
        vectors = self.encode(names + [line(turn) for turn in session]).tolist()
        nodes = {
            n: EntityNode(name=n, name_embedding=v, **shared)
            for n, v in zip(names, vectors, strict=False)
        }
        edges = [
            EntityEdge(
                source_node_uuid=nodes[turn.get("name") or turn["role"]].uuid,
                target_node_uuid=nodes[names[-1]].uuid,
                name="SAID",
                fact=line(turn),
                fact_embedding=vector,
                episodes=[turn["id"]],
                **shared,
            )
            for turn, vector in zip(session, vectors[len(names) :], strict=True)
        ]
        graph = self.graph
        self.run(
            add_nodes_and_edges_bulk(graph.driver, [], [], [*nodes.values()], edges, graph.embedder)
        )

    def search(self, user, query):
        edges = self.run(self.graph.search(query, group_ids=[user], num_results=10))
        return [edge.episodes[0] for edge in edges]


SYSTEMS = {"graphmem": GraphMem, "mem0": Mem0, "graphiti": Graphiti}
