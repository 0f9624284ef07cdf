"""Replaces "she", "he" and "it" with what was just mentioned. In doubt, the pronoun stays."""

import re
from collections.abc import Sequence

from attrs import frozen

from graphmem.text.tokens import STOP_WORDS

_EITHER = "friend|boss|manager|partner|colleague|coworker|cousin|neighbou?r|doctor|teacher|roommate"
_EITHER += "|dog|cat|puppy|kitten|baby|kid|child|landlord|therapist|朋友|老板|同事|邻居|室友|老师|领导|孩子"
_PEOPLE = {
    "she": "sister|mother|mum|mom|wife|daughter|girlfriend|aunt|grandma|grandmother|niece"
    "|姐姐?|妹妹?|妈妈?|母亲|老婆|妻子|女儿|女朋友|奶奶|外婆|阿姨",
    "he": "brother|father|dad|husband|son|boyfriend|uncle|grandpa|grandfather|nephew"
    "|哥哥?|弟弟?|爸爸?|父亲|老公|丈夫|儿子|男朋友|爷爷|外公|叔叔",
}
_RELATIVE = {
    gender: re.compile(
        rf"(?i:\b(my|our|your|an?) ((?:\w+ )?(?:{nouns}|{_EITHER}))\b)|([我你])(?:的|有一?个)?({nouns}|{_EITHER})"
    )
    for gender, nouns in _PEOPLE.items()
}  # fmt: skip
_THING = re.compile(
    r"(?i:\b(my|our|your|(?:bought|got|adopted|have|own) an?) ((?:(?:new|old|used) )?[\w-]+(?: [\w-]+)?))"
    r"|([我你])(?:的|[^，。]{0,4}?[了有]一?[只辆台部条把本架])([^\W的是很在叫有了怎还]{1,6})"
)  # fmt: skip
_PRONOUN = re.compile(
    r"\b(?:(?P<she>[Ss]he|(?<![\w,] )Her)|(?P<he>[Hh]e|(?<![\w,] )His))\b(?P<is>['’]s)?"
    r"|(?:^(?P<it>[Ii]ts?)\b(?P<it_is>['’]s)?|(?<=ed |ld |ht |ve |se |ke )(?P<object>it)\b(?!['’]| (?:when|that|is|was)))"
    r"|(?<!其)(?P<han>[她他它])(?!们)"
)  # fmt: skip
_EMPTY_IT = re.compile(r"it\S* (?:\w+ ){0,3}(?:to|that|how|when|like|if|been|time|raining)\b", re.I)
_PLACE_BEFORE = re.compile(r"(?:\b(?:in|at|to|from|near|the|hey|hi|thanks),? |[在到去]|, )\Z", re.I)
_NOT_A_NOUN = re.compile(r"\w+ed|yesterday|today|last|next|broke|needs|keeps|runs|going|called|now")


@frozen
class Said:
    """An earlier sentence. `speaker` is None if the one who now speaks said it."""

    text: str
    names: Sequence[str]
    speaker: str | None


def has_pronoun(sentence: str) -> bool:
    match = _PRONOUN.search(sentence)
    return bool(match and not _EMPTY_IT.match(sentence, match.start()))


def resolve(sentence: str, earlier: Sequence[Said]) -> str:
    """The sentence with its first pronoun replaced. `earlier` runs newest first."""
    match = _PRONOUN.search(sentence)
    if not match or not has_pronoun(sentence):
        return sentence
    word = match[0].lower()
    gender = "she" if match["she"] or word == "她" else "he" if match["he"] or word == "他" else ""
    lead = sentence[: match.start()]
    pattern = _RELATIVE[gender] if gender else _THING
    if pattern.search(lead) or re.search(
        r"\w [A-Z][a-z]|^[A-Z][a-z]+ \w+(?:s|ed|id) |\w{4}，", lead
    ):
        return sentence  # it points inside its own sentence
    for said in earlier if gender else earlier[:1]:
        if referent := _referent(said, pattern, person=bool(gender)):
            if word in ("her", "his", "its"):
                referent += "'s"
            elif match["is"] or match["it_is"]:
                perfect = re.match(r" (?:been|got|had|moved)\b", sentence[match.end() :])
                referent += " has" if perfect else " is"
            if not lead:
                referent = referent[0].upper() + referent[1:]
            return lead + referent + sentence[match.end() :]
    return sentence


def _referent(said: Said, pattern: re.Pattern[str], *, person: bool) -> str | None:
    match = pattern.search(said.text)
    if not match:
        names = [
            name
            for name in said.names
            if not (person and _PLACE_BEFORE.search(said.text.partition(name)[0]))
        ]
        return names[0] if len(names) == 1 else None
    determiner, noun = match[1] or match[3], match[2] or match[4]
    first, *rest = noun.split()
    if not person:
        noun = " ".join(
            [first, *(w for w in rest if w not in STOP_WORDS and not _NOT_A_NOUN.fullmatch(w))]
        )
    following = re.sub(r"^,? ?(?:is )?(?:named |called |叫)?", "", said.text[match.end() :])
    name = next((name for name in said.names if following.startswith(name)), "")
    about_listener = determiner.lower() in ("your", "你")
    if said.speaker is None if about_listener else said.speaker == "":
        return name or None  # the assistant's, or the listener's: not the speaker's own
    if match[3]:
        return f"{'我' if about_listener or not said.speaker else said.speaker}的{noun}{name}"
    owner = "my" if about_listener or not said.speaker else f"{said.speaker}'s"
    return f"{owner} {noun} {name}".strip()
