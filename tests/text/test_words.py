import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphmem.text.answers import with_question
from graphmem.text.pronouns import Said, resolve
from graphmem.text.sentences import CHUNK_TOKENS, blank, chunks, prose, sentences
from graphmem.text.tokens import estimate_tokens, terms


def pieces(text, spans):
    return [text[start:end] for start, end in spans]


def test_terms():
    assert terms("She went hiking in Zürich's hills") == ["go", "hike", "zurich", "hill"]
    assert terms("ZX-40917 in C++") == ["zx", "40917", "zx40917", "cplusplus"]
    assert {"评弹", "猫"} <= set(terms("看评弹，有只猫"))
    assert terms("Привет") == ["привет"]


@given(st.text())
def test_no_term_is_lucene_syntax(text):
    assert not set("".join(terms(text))) & set('+-&|!(){}[]^"~*?:\\/ \n\t')


def test_sentences():
    text = "Dr. Vale earns $3.50. i moved!! John F. Kerr left.\n我搬家了。好吗？"
    assert pieces(text, sentences(text)) == [
        "Dr. Vale earns $3.50.",
        "i moved!!",
        "John F. Kerr left.",
        "我搬家了。",
        "好吗？",
    ]


def test_code_and_logs_are_not_prose():
    text = "I use Flask.\n```\nI live in Rome.\n```\nx = 5\n"
    text += "2024-01-01 10:00:01 ERROR I am down\nKeyError: 'a'"
    assert pieces(text, prose(text)) == ["I use Flask."]


@given(
    st.lists(st.sampled_from(["word ", "很长", ". ", "\n", "x" * 900]), max_size=60).map("".join)
)
def test_chunks_keep_every_character_and_fit(text):
    assert "".join("".join(chunks(text)).split()) == "".join(text.split())
    assert all(estimate_tokens(chunk.strip()) <= 3.4 * CHUNK_TOKENS for chunk in chunks(text))
    assert len(blank(text, sentences(text))) == len(text)


@pytest.mark.parametrize(
    ("question", "answer", "statement"),
    [
        ("Where do you live?", "Lisbon.", "I live in Lisbon."),
        ("Nice, and what's your dog's name?", "Biscuit", "My dog's name is Biscuit."),
        ("Are you vegetarian?", "No.", "I am not vegetarian."),
        ("What are you allergic to?", "Sesame", "I am allergic to Sesame."),
        ("你住在哪里？", "在苏州。", "我住在苏州。"),
        ("Would you like another example?", "Yes.", None),
        ("Where do you live?", "I live in Lisbon.", None),
        ("Where do you live?", "Rather not say.", None),
    ],
)
def test_short_answers(question, answer, statement):
    assert with_question(question, answer) == statement


@pytest.mark.parametrize(
    ("earlier", "sentence", "resolved"),
    [
        (
            Said("My sister Mia called.", ["Mia"], None),
            "She's a nurse.",
            "My sister Mia is a nurse.",
        ),
        (Said("How is your brother?", [], ""), "He moved.", "My brother moved."),
        (Said("My aunt is ill.", [], "Bo"), "She lives alone.", "Bo's aunt lives alone."),
        (Said("I bought a new kayak today.", [], None), "It is red.", "My new kayak is red."),
        (Said("我姐姐来了。", [], None), "她是护士。", "我的姐姐是护士。"),
        (Said("My brother called.", [], None), "She is a nurse.", "She is a nurse."),
        (Said("I live in Oslo.", ["Oslo"], None), "He is tall.", "He is tall."),
        (Said("My bike broke.", [], None), "It is hard to say.", "It is hard to say."),
    ],
)
def test_pronouns(earlier, sentence, resolved):
    assert resolve(sentence, [earlier]) == resolved
