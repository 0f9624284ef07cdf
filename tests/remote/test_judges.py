import asyncio
import json
from types import SimpleNamespace

import pytest
import typesafe_sdk

from graphmem import ProviderError
from graphmem.ports import Pair
from graphmem.providers.local.labels import RELATIONS
from graphmem.providers.remote.relations import MEANINGS
from tests.remote.servers import Reply, completion, refusal

NEW = "My city is Graz."
PAIRS = [Pair("My city is Oslo.", NEW), Pair("I row.", NEW), Pair("My city is Bern.", NEW)]
VERDICTS = ["override", "unrelated", "override"]
TOO_LARGE = Reply({"detail": {"error_type": "max_tokens_exceeded", "message": "No."}}, 400)


def verdicts(chosen, pairs=PAIRS):
    results = chosen.judge.judge(pairs)
    assert all(sum(odds.values()) == pytest.approx(1) for odds in results)
    return [max(odds, key=odds.get) for odds in results]


def test_remote_judges_know_every_relation():
    assert set(MEANINGS) == set(RELATIONS)


def test_jev_is_asked_for_targets_first_over_shared_state(choose, server):
    assert verdicts(choose(jev_endpoint=server.url)) == VERDICTS
    first, second = (request.body for request in server.requests)
    assert [len(first["questions"]), len(second["questions"])] == [3, 2]
    assert json.dumps(first).count(NEW) == 1 and "I row." not in json.dumps(second)
    assert "Graz" not in json.dumps(first["questions"]) and first["model"] == "jev-1.13.0"


@pytest.mark.parametrize("path", ["/", "/v1", "/v1/systemone", "/gateway", "/gateway/v1/systemone"])
def test_the_endpoint_is_a_base_url_or_the_whole_one(choose, server, path):
    assert verdicts(choose(jev_endpoint=server.url + path)) == VERDICTS
    assert ("gateway" in server.requests[0].path) == ("gateway" in path)


def test_requests_keep_within_the_limits(choose, server):
    chosen = choose(jev_endpoint=server.url, jev_max_questions=8, jev_max_request_chars=5000)
    pairs = [Pair(f"{pair.earlier} {n}", NEW) for n in range(10) for pair in PAIRS]
    assert verdicts(chosen, pairs) == VERDICTS * 10
    assert max(len(request.body["questions"]) for request in server.requests) == 8
    assert max(int(request.headers["content-length"]) for request in server.requests) <= 5000
    with pytest.raises(ProviderError, match="jev_max_request_chars"):
        chosen.judge.judge([Pair("x" * 5000, NEW)])


@pytest.mark.parametrize("refused", [TOO_LARGE, Reply(b"Too big", 413)])
def test_a_request_that_is_too_large_is_split_and_not_repeated(choose, server, refused):
    server.instead = lambda request: len(request.body["questions"]) > 1 and refused
    assert verdicts(choose(jev_endpoint=server.url)) == VERDICTS
    assert len({json.dumps(request.body) for request in server.requests}) == len(server.requests)
    server.instead = lambda request: refused
    with pytest.raises(ProviderError):
        verdicts(choose(jev_endpoint=server.url))


def test_a_server_may_leave_out_confidence_and_usage(choose, server):
    answer = {"type": "choice", "choice": "none", "probabilities": {"concerns": 0.1, "none": 0.9}}
    server.script = [Reply({"answers": {"q0": answer}})]
    assert verdicts(choose(jev_endpoint=server.url), PAIRS[:1]) == ["unrelated"]


@pytest.mark.parametrize("odds", [{"other": 1}, {"none": 7}, {"none": "1"}, {"none": 0}, [1], None])
def test_probabilities_that_make_no_sense_are_an_error(choose, server, odds):
    server.script = [Reply({"answers": {"q0": {"type": "choice", "probabilities": odds}}})]
    with pytest.raises(ProviderError, match="probabilities"):
        verdicts(choose(jev_endpoint=server.url), PAIRS[:1])


def test_doubt_about_the_target_counts_against_the_relation(choose, server):
    unsure = {"probabilities": {"concerns": 0.5, "none": 0.5}}
    server.script = [Reply({"answers": {"q0": unsure}})]
    [odds] = choose(jev_endpoint=server.url).judge.judge(PAIRS[:1])
    assert odds["override"] == pytest.approx(0.475)


@pytest.mark.parametrize("make", [typesafe_sdk.TypeSafeClient, typesafe_sdk.AsyncTypeSafeClient])
def test_an_sdk_client_can_be_injected(choose, server, make):
    chosen = choose(jev=make(api_key="their-key", base_url=server.url, model="theirs"))
    assert verdicts(chosen) == VERDICTS and server.requests[0].body["model"] == "theirs"
    server.script = [refusal(400, "no use for their-key")]
    with pytest.raises(ProviderError, match=r"no use for \*\*\*"):
        verdicts(chosen)


def test_evaluate_may_be_plain_or_awaited_even_inside_a_running_loop(choose, server):
    async def choices_only(state, questions):
        answers = server.system_one(state, questions)["answers"]
        return {name: {"choice": answer["choice"]} for name, answer in answers.items()}

    async def main():
        for evaluate in (server.system_one, choices_only, lambda *both: choices_only(*both)):
            assert verdicts(choose(jev=SimpleNamespace(evaluate=evaluate))) == VERDICTS

    asyncio.run(main())


def test_an_injected_judge_has_a_deadline_too(choose, server):
    for evaluate in (lambda *_: server.closing.wait(), lambda *_: asyncio.Event().wait()):
        with pytest.raises(ProviderError, match="no answer within"):
            verdicts(choose(jev=SimpleNamespace(evaluate=evaluate), jev_timeout=0.1))


def test_an_llm_judges_in_batches(llm, server):
    assert verdicts(llm, PAIRS * 20) == VERDICTS * 20
    assert len(server.requests) == 2


@pytest.mark.parametrize(
    "given",
    [
        [],
        ["override"],
        [{"pair": 1, "relation": "override", "probability": 1}],
        [{"pair": 0, "relation": "replace", "probability": 1}],
        [{"pair": 0, "relation": "override", "probability": 90}],
        [{"pair": 0, "relation": "override"}],
        [{"pair": 0, "relation": name, "probability": 1} for name in ("unrelated", "override")],
    ],
)
def test_an_llm_must_give_one_sound_verdict_for_each_pair(llm, server, given):
    server.script = [completion({"verdicts": given})]
    with pytest.raises(ProviderError, match="one verdict for each pair"):
        verdicts(llm, PAIRS[:1])
