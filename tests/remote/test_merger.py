import pytest

from tests.remote.servers import completion, refusal

DOG = ["I have a dog.", "My dog is called Biscuit."]
DOSE = ["I take 15 mg of zinc.", "I take zinc 2 times a day."]
PORK = ["I don't eat pork.", "I eat fish."]


@pytest.mark.parametrize(
    ("pieces", "merged", "kept"),
    [
        (DOG, "I have a dog called Biscuit.", True),
        (DOG, "I have a brown dog called Biscuit.", False),
        (DOG, "I have a dog.", False),
        (DOG, "I had a dog called Biscuit.", False),
        (DOG, "She has a dog called Biscuit.", False),
        (DOG, "", False),
        (DOSE, "I take 15 mg of zinc 2 times a day.", True),
        (DOSE, "I take 2 mg of zinc 15 times a day.", False),
        (DOSE, "I take 1.5 mg of zinc 2 times a day.", False),
        (["I don't eat pork.", "I don't eat ham."], "I don't eat pork and ham.", True),
        (DOG, "I am a dog called Biscuit.", False),
        (PORK, "I eat pork and fish.", False),
        (PORK, "I don't eat pork and fish.", False),
        (PORK, "I don't eat pork and I don't eat fish.", False),
        (["Mia owes Leo.", "Mia owes Leo $5."], "Leo owes Mia $5.", False),
        (["我养了一只猫。", "我的猫叫团子。"], "我养了一只猫，叫团子。", True),
        (["我养了一只猫。", "我的猫叫团子。"], "我养了两只猫，叫团子。", False),
    ],
)
def test_merged_text_loses_and_invents_nothing(llm, server, pieces, merged, kept):
    server.script = [completion({"merged": merged})]
    assert llm.merger.merge(pieces) == (merged if kept else None)


@pytest.mark.parametrize("reply", [completion('{"merged": "I ha', "length"), refusal(400, "no")])
def test_a_failure_leaves_the_pieces_to_be_joined(llm, server, reply):
    server.script = [reply]
    assert llm.merger.merge(DOG) is None
    assert len(server.requests) == 1
