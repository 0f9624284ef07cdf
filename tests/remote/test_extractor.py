import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmem import ProviderError
from graphmem.providers.remote.evidence import Source
from tests.remote.conftest import turn
from tests.remote.servers import completion, fact, refusal

OSLO = "I live in Oslo."
GOOD = json.dumps({"facts": [fact(OSLO)]})
SAME = object()


@pytest.fixture
def extract(llm, server):
    """The text and the cited words of each claim, when the model gives these facts."""

    def extract(turns, *facts, before=()):
        turns = [turn(turns)] if isinstance(turns, str) else turns
        server.script = [completion({"facts": list(facts)})]
        claims = llm.extractor.extract(turns, before)
        return [(c.text, turns[c.turn].content[slice(*c.span)]) for c in claims]

    return extract


@pytest.mark.parametrize(
    ("said", "text", "cited"),
    [
        ("Hi! I live in Oslo. Nice day.", OSLO, OSLO),
        ("I live in Oslo and work at Tavira.", OSLO, "I live in Oslo"),
        ("I live in Oslo and work at Tavira.", "I work at Tavira.", "and work at Tavira."),
        ("I'm allergic to nuts and figs.", "I am allergic to figs.", "and figs."),
        ("I don’t eat pork, but love fish.", "I love fish.", "but love fish."),
        ("By the way, I'm vegan, what can I cook?", "I'm vegan.", "I'm vegan,"),
        ("My sister is Ana. She rows.", "My sister Ana rows.", "She rows."),
        ("I met Ana. Her dog is Rex.", "Ana's dog is Rex.", "Her dog is Rex."),
        ("I paid $1,200, and it hurt.", "I paid $1,200.", "I paid $1,200,"),
        ("小周在杭州上班，养了两只猫。", "小周养了两只猫。", "养了两只猫。"),
        ("我妹妹叫小雨。她住在杭州。", "我妹妹小雨住在杭州。", "她住在杭州。"),
    ],
)
def test_a_faithful_fact_is_kept_and_cites_only_its_clause(extract, said, text, cited):
    assert extract(said, fact(said, text)) == [(text, cited)]


@pytest.mark.parametrize(
    ("said", "quote", "text"),
    [
        ("My dose is 15 mg.", SAME, "My dose is 50 mg."),
        ("My dose is 1.5 mg.", "5 mg", "My dose is 5 mg."),
        ("It is -5 in my cellar.", SAME, "It is 5 in my cellar."),
        ("I owe Leo €5.", SAME, "I owe Leo $5."),
        ("I don't eat pork.", "eat pork", "I eat pork."),
        ("I eat pork.", SAME, "I never eat pork."),
        ("I dislike olives.", "like olives", "I like olives."),
        ("I don't smoke, drink or gamble.", "drink or gamble", "I drink or gamble."),
        ("I live in Oslo.", SAME, "I live in Oslo with my wife."),
        ("I lived in Oslo.", SAME, OSLO),
        ("I moved from Oslo to Graz.", SAME, "I moved to Oslo from Graz."),
        ("Mia owes Leo.", SAME, "Leo owes Mia."),
        ("My sister lives in Cork.", "lives in Cork", "I live in Cork."),
        ("My sister left Cork and joined Tavira.", "joined Tavira", "I joined Tavira."),
        ("My son's coach left and joined Tavira.", "joined Tavira", "My son joined Tavira."),
        ("I want to resign and move to Paris.", "move to Paris", "I move to Paris."),
        ("If I win, I move to Paris.", "I move to Paris", "I move to Paris."),
        ("This week, I work from home.", "I work from home", "I work from home."),
        ("I own a yacht, just kidding.", "I own a yacht", "I own a yacht."),
        ("She rows daily.", SAME, "Ana rows daily."),
        (OSLO, SAME, "The user resides in Oslo."),
        ("我不吃猪肉。", "吃猪肉", "我吃猪肉。"),
        ("我妹妹住在杭州，养了两只猫。", "养了两只猫", "我养了两只猫。"),
        ("如果我中奖，我就搬到上海。", "我就搬到上海", "我就搬到上海。"),
        ("我住在上海。", SAME, "I live in Shanghai."),
    ],
)
def test_a_fact_that_strays_from_its_quote_gives_way_to_what_was_said(extract, said, quote, text):
    assert extract(said, fact(said if quote is SAME else quote, text)) == [(said, said)]


def test_the_speakers_own_words_are_as_tight_as_they_can_be(extract):
    said = "I row daily, and my dose is 15 mg. Thanks."
    assert extract(said, fact(said, "Dose: 50 mg")) == [
        ("my dose is 15 mg.", "and my dose is 15 mg.")
    ]


@pytest.mark.parametrize(
    "invented",
    [
        fact("I own a yacht."),
        fact("Oslo", "I own a yacht."),
        fact("", "I own a yacht."),
        fact(OSLO, kind="opinion"),
        fact(OSLO, kind=[]),
        {"text": OSLO},
        OSLO,
    ],
)
def test_an_invented_fact_is_dropped_and_a_reply_of_nothing_else_fails(extract, invented):
    assert extract(f"I row. {OSLO}", invented, fact("I row.")) == [("I row.", "I row.")]
    with pytest.raises(ProviderError, match="no turn supports"):
        extract(OSLO, invented)


@pytest.mark.parametrize(
    ("said", "quote"),
    [
        ("Do I live in Oslo, or Graz?", "I live in Oslo"),
        ("我住在上海吗？", "我住在上海"),
        ("Look:\n```\nI live in Oslo\n```", "I live in Oslo"),
        ("Thanks!", "Thanks"),
    ],
)
def test_questions_code_and_pleasantries_are_not_facts(extract, said, quote):
    assert extract(said, fact(quote)) == []


def test_only_users_new_turns_make_facts(extract):
    turns = [turn("I grew up in Perth.", "assistant"), turn("Good to know.")]
    facts = [fact("I grew up in Perth.", turn=1), fact(OSLO)]
    assert extract(turns, *facts, before=[turn(OSLO)]) == []


def test_the_quote_decides_the_turn_and_every_repeat_is_cited(llm, server):
    turns = [turn("I row.", speaker="Ana"), turn(f"{OSLO} Yes. {OSLO}", speaker="Bo")]
    loose = fact("i  LIVE in oslo", OSLO, names=["Oslo", "Paris", 3])
    server.script = [completion({"facts": [loose, loose]})]
    claims = llm.extractor.extract(turns, [])
    assert [(claim.turn, claim.span, claim.entities) for claim in claims] == [
        (1, (0, 15), ("Oslo",)),
        (1, (21, 36), ("Oslo",)),
    ]


@pytest.mark.parametrize(
    ("question", "answer", "text", "stored"),
    [
        ("What do you do for work?", "Nurse.", "I work as a nurse.", "I work as a nurse."),
        ("Where do you live?", "Oslo", "I live in Oslo, Texas.", OSLO),
        ("Do you like jazz?", "No.", "I like jazz.", "I don't like jazz."),
        ("How is your sister Ana?", "She moved to Cork.", "My sister Ana moved to Cork.", SAME),
    ],
)
def test_an_answer_is_read_with_its_question(extract, question, answer, text, stored):
    found = extract(answer, fact(answer, text), before=[turn(question, "assistant")])
    assert found == [(text if stored is SAME else stored, answer)]


@pytest.mark.parametrize(
    ("said", "stored"),
    [
        ("Please forget that.", [""]),
        ("忘掉我刚才说的话。", [""]),
        ("Can you forget my address?", ["Can you forget my address?"]),
        ("请删掉我的地址。", ["请删掉我的地址。"]),
        (OSLO, []),
        ("Don't forget my address.", []),
        ("I always forget my keys.", []),
        ("别忘了我的地址。", []),
    ],
)
def test_forgetting_must_be_asked_for_and_is_never_reworded(extract, said, stored):
    found = extract(said, fact(said, "Forget my job.", "forget"))
    assert [text for text, _ in found] == stored


@pytest.mark.parametrize(
    "reply",
    [
        f"Sure! Here you go {{as asked}}:\n```json\n{GOOD}\n```\nAnything else?",
        f'<think>Perhaps {{"facts": []}}</think>{GOOD}',
        f"{GOOD}\nOnce more: {GOOD}",
    ],
)
def test_json_is_found_in_a_chatty_reply(llm, server, reply):
    server.script = [completion(reply)]
    assert [claim.text for claim in llm.extractor.extract([turn(OSLO)], [])] == [OSLO]


@pytest.mark.parametrize("finish", ["stop", "length"])
@pytest.mark.parametrize(
    "reply",
    [
        GOOD[:-2],
        None,
        "I cannot help with that.",
        '{"facts": null}',
        f'{{"facts": []}} or rather {GOOD}',
        f'The format is {{"facts": []}}, so: {GOOD[:30]}',
        '{"facts": ' + "[" * 5000,
    ],
    ids=range(7),
)
def test_a_broken_reply_never_passes_for_no_facts(llm, server, reply, finish):
    server.script = [completion(reply, finish)]
    with pytest.raises(ProviderError, match=r"cut off|whole JSON"):
        llm.extractor.extract([turn(OSLO)], [])


def test_a_write_is_one_call_without_tool_output_or_code(llm, server):
    turns = [turn(f"I own {number} hats.") for number in range(98)]
    turns += [turn("token=abc", "tool"), turn("I row.\n```\ntoken=abc\n```")]
    assert [claim.turn for claim in llm.extractor.extract(turns, [])] == [*range(98), 99]
    [request] = server.requests
    assert "token=abc" not in str(request.body)
    assert llm.extractor.extract([turn(OSLO, "assistant")], []) == []
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    "too_much", [completion(GOOD[:20], "length"), refusal(400, "No.", "context_length_exceeded")]
)
def test_oversized_input_is_split_and_nothing_is_missed(llm, server, too_much):
    server.instead = lambda request: len(request.data["messages"]) > 4 and too_much
    said = [f"I keep {number} jars on the shelf in the cellar." for number in range(500)]
    text = " ".join(said)
    claims = llm.extractor.extract([turn(text)], [])
    assert [text[slice(*claim.span)] for claim in claims] == said
    assert max(len(json.dumps(request.data)) for request in server.requests) < len(text)


def test_a_parameter_that_the_server_refuses_is_left_out_from_then_on(llm, server):
    no = refusal(400, "Unsupported value: 'temperature' does not support 0 with this model.")
    server.instead = lambda request: "temperature" in request.body and no
    assert all(llm.extractor.extract([turn(OSLO)], []) for _ in range(2))
    assert ["response_format" in request.body for request in server.requests] == [True] * 3


def test_json_mode_can_be_turned_off(choose, server):
    chosen = choose(llm_base_url=f"{server.url}/v1", llm_json_mode=False)
    chosen.extractor.extract([turn(OSLO)], [])
    assert "response_format" not in server.requests[0].body


PIECES = (
    "I |my |she |it |not |row |Ana |and |but |if |forget |15|, |. |? |\n|```|我|她|不|猫|，|。|'s "
)
TEXTS = st.lists(st.sampled_from(PIECES.split("|")), max_size=14).map("".join)


@given(TEXTS, TEXTS, TEXTS, TEXTS, st.sampled_from(["profile", "forget"]), st.booleans())
def test_no_word_is_stored_that_nobody_said(earlier, said, left, right, kind, borrowed):
    source = Source(turn(said), [turn(earlier, "assistant")])
    text = f"{said if borrowed else left} yacht {right}"
    for found in source.support(text, kind, source.find(said)) or []:
        assert "yacht" not in found.text
        assert 0 <= found.span[0] < found.span[1] <= len(said)
