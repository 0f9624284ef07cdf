"""What the tuned models are built on and what their outputs mean."""

from pathlib import Path

from attrs import frozen

RELATIONS = (
    "unrelated",
    "supplement",
    "override",
    "negate",
    "forget",
    "duplicate",
    "merge",
    "temporal",
    "conflict",
)
KINDS = ("chat", "profile", "fact", "event", "intention", "forget")
TAGS = ("name", "new_claim", "shares_subject", "subject")
MAX_TOKENS = 128
RERANK_TOKENS = 192


@frozen
class Adapter:
    """A low-rank adapter and its heads, with the hub model that they modify."""

    name: str
    base: str
    revision: str

    @property
    def path(self) -> Path:
        return Path(__file__).with_name("weights") / f"{self.name}.safetensors"


QUICK = Adapter(
    "quick",
    "ibm-granite/granite-embedding-107m-multilingual",
    "d6cffd338414d6a1c1f5decfad5fec62eebc90d5",
)
CAREFUL = Adapter(
    "careful",
    "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7",
    "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
)
