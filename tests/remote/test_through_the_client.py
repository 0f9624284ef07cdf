import pytest

from graphmem import EmbedderMismatchError, SyncMemoryClient
from tests.remote.servers import completion, fact, refusal
from tests.scripted import contents

SMALL_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.fixture
def remote(connection, server):
    # The real model below may be slow on a busy machine.
    with SyncMemoryClient(**connection, llm_base_url=f"{server.url}/v1", llm_timeout=600) as client:
        yield client


def test_all_three_remote_and_a_failure_of_each_is_resumed(folder, server, user):
    urls = dict.fromkeys(("embed_base_url", "llm_base_url", "jev_endpoint"), f"{server.url}/v1")
    with SyncMemoryClient(storage_dir=folder, **urls) as client:
        client.add("My city is Oslo.", user_id=user)
        for route, city in (("embeddings", "Graz"), ("completions", "Bern"), ("systemone", "Riga")):
            server.instead = lambda asked, route=route: route in asked.path and refusal(401, "no")
            failed = client.add(f"My city is {city}.", user_id=user)
            assert failed.pending == failed.source_ids and "401" in failed.error
            server.instead = lambda request: None
            [decision] = client.distill(user).decisions
            assert (decision.relation, decision.judge) == ("OVERRIDE", "jev:jev-1.13.0")
        [current] = client.search("my city", user_id=user).memories.profile
        assert [text.split()[-1] for text in contents(current.evolution_chain)] == [
            "Riga.",
            "Bern.",
            "Graz.",
            "Oslo.",
        ]
        with pytest.raises(EmbedderMismatchError):
            SyncMemoryClient(storage_dir=folder, embed_dim=32, **urls)


def test_cut_off_json_keeps_the_turn_tells_the_caller_and_a_retry_works(remote, server, user):
    server.script = [completion('{"facts":[{"text":"A"},{"te')]
    failed = remote.add("My locker is 214.", user_id=user, request_id="one")
    assert failed.pending == failed.source_ids and "JSON" in failed.error
    assert contents(remote.search("locker", user_id=user).hits) == ["My locker is 214."]
    again = remote.add("My locker is 214.", user_id=user, request_id="one")
    assert (again.source_ids, again.pending) == (failed.source_ids, [])
    assert contents(again.memories) == ["My locker is 214."]


def test_erasing_a_fact_spares_the_rest_of_a_loosely_quoted_turn(remote, server, user):
    said = "My gate word is quillwort and I row daily."
    facts = [fact(said, "My gate word is quillwort."), fact(said, "I row daily.")]
    server.script = [completion({"facts": facts})]
    added = remote.add(said, user_id=user)
    [secret] = [memory for memory in added.memories if "quillwort" in memory.content]
    remote.erase(secret.memory_id)
    assert remote.get(added.source_ids[0]).content.strip() == "and I row daily."


@pytest.mark.parametrize(
    ("merged", "stored"),
    [
        ("I have a beagle called Biscuit.", "I have a beagle called Biscuit."),
        ("I have an old beagle called Biscuit.", "I have a beagle. It is called Biscuit."),
    ],
)
def test_the_llm_judges_and_words_a_merge(remote, server, user, merged, stored):
    pieces = ("I have a beagle.", "It is called Biscuit.")
    server.judge.rulings[pieces] = "merge"
    server.instead = lambda asked: "statements" in asked.data and completion({"merged": merged})
    for piece in pieces:
        remote.add(piece, user_id=user)
    assert contents(remote.list(user)) == [stored]


def test_a_real_small_model_does_no_harm(remote, scripted, server, user):
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(SMALL_MODEL)
    model = transformers.AutoModelForCausalLM.from_pretrained(SMALL_MODEL, dtype="float32")
    replies = []

    def generate(request):
        prompt = tokenizer.apply_chat_template(
            request.body["messages"], add_generation_prompt=True, return_tensors="pt"
        )
        output = model.generate(**prompt, max_new_tokens=40, do_sample=False)
        new = output[0, prompt["input_ids"].shape[1] :]
        replies.append(tokenizer.decode(new, skip_special_tokens=True))
        return completion(replies[-1], "stop" if new[-1] == tokenizer.eos_token_id else "length")

    scripted.add("My locker is 214.", user_id=user)
    server.instead = generate
    result = remote.add("I live in Oslo.", user_id=user)
    print(replies, result.error)
    assert replies and all(replies)
    assert remote.get(result.source_ids[0]).content == "I live in Oslo."
    assert bool(result.pending) == bool(result.error)
    assert set(contents(remote.list(user))) - {"I live in Oslo."} == {"My locker is 214."}
    server.instead = lambda request: None
    assert not remote.distill(user).pending
