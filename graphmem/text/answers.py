"""Joins a short answer with the question that it answers, to make a statement."""

import re

from graphmem.text.tokens import HAS_UNSPACED, estimate_tokens
from graphmem.text.wording import FIRST_PERSON

MAX_ANSWER_TOKENS = 12
_ASKS_ABOUT_LISTENER = re.compile(r"\byour?\b|[你您]", re.IGNORECASE)
# Agreeing to an offer of help says nothing about the speaker.
_OFFER = re.compile(r"\b(?:I|me|would you like|anything else)\b|我|需要|还有", re.IGNORECASE)
_FILLER = re.compile(
    r"(?:ok(?:ay)?|thanks?|thank you|sure|hmm+|why|no idea|not sure|never mind|maybe|skip|pass"
    r"|(?:rather|prefer) not|none of)\b|好的|谢谢|不知道|算了|不告诉|保密|随便",
    re.IGNORECASE,
)
_WHOLE_SENTENCE = re.compile(
    r"(?:she|he|they|her|his|their|you|your|that|this|there|it(?!'s| is))\b|[她他它这那你]",
    re.IGNORECASE,
)
_YES = re.compile(r"(?:yes|yeah|yep|i do|i am|是的?|对的?|嗯|有)\W*", re.IGNORECASE)
_NO = re.compile(r"(?:no|nope|i don't|i'm not|不是?|没有?)\W*", re.IGNORECASE)
_SWAPS = [("are you", "am I"), ("were you", "was I"), ("you're", "I'm"), ("you are", "I am")]
_SWAPS += [("yourself", "myself"), ("yours", "mine"), ("your", "my"), ("you", "I")]
_HAN_BLANK = re.compile(
    r"什么时候|什么名字|哪[个座家所种门]..|哪[里儿]?|什么|啥|谁|多少|多大|几(?:岁|点)?"
)
_HAN_YES_NO = re.compile(r"我(.+)吗")


def is_question(sentence: str) -> bool:
    return sentence.rstrip("\"'”’)!！。").endswith(("?", "？", "吗"))


def with_question(question: str, answer: str) -> str | None:
    """None unless `answer` is a fragment that needs the question in order to be understood."""
    polar = _YES.fullmatch(answer) or _NO.fullmatch(answer)
    if (
        not is_question(question)
        or is_question(answer)
        or estimate_tokens(answer) > MAX_ANSWER_TOKENS
        or not _ASKS_ABOUT_LISTENER.search(question)
        or _FILLER.match(answer)
        or _WHOLE_SENTENCE.match(answer)
        or (_OFFER.search(question) if polar else FIRST_PERSON.search(answer))
    ):
        return None
    question = re.sub(r"^.*[,，:：—]\s*(?=.*(?:[Yy]ou|[你您]))", "", question)
    question = re.sub("^(?:and |so |请问|那)", "", question, flags=re.IGNORECASE)
    question, answer = question.rstrip("?？ "), answer.rstrip(".!。！ ")
    if HAS_UNSPACED.search(question):
        return _in_chinese(re.sub("[你您]", "我", question).rstrip("呢呀啊"), answer)
    for theirs, ours in _SWAPS:
        question = re.sub(rf"\b{theirs}\b", ours, question, flags=re.IGNORECASE)
    statement = _in_english(question, answer) or f"{question}? {answer}"
    return f"{statement[0].upper()}{statement[1:]}."


def _in_english(question: str, answer: str) -> str | None:
    def asks(pattern: str) -> re.Match[str] | None:
        return re.fullmatch(pattern, question, re.IGNORECASE)

    yes, no = _YES.fullmatch(answer), _NO.fullmatch(answer)
    if yes or no:
        if match := asks(r"(do|am) I (?:have any )?(.+)"):
            verb = {"do": ("", "don't "), "am": ("am ", "am not ")}[match[1].lower()][bool(no)]
            return f"I {verb}{'have ' if 'have any' in question else ''}{match[2]}"
        return None
    answer = re.sub(r"^(?:it's|it is|that's|that would be) ", "", answer, flags=re.IGNORECASE)
    if match := asks(r"(?:what|who|when|where)(?:'s|’s| is| (are)) (my .+)"):
        return f"{match[2]} {match[1] or 'is'} {answer}"
    if match := asks(r"where do I (live|work|study)(?: now| these days| currently)?"):
        linked = re.match(r"(?:in|at|near|on|for|from)\b", answer, re.IGNORECASE)
        word = linked[0].lower() if linked else {"live": "in"}.get(match[1], "at")
        return f"I {match[1]} {word} {answer[linked.end() if linked else 0 :].strip()}"
    if match := asks(
        r"(?:(?:what|which)(?: \w+)?|where) (?:do|(am)) I (.+ (?:to|in|at|for|from)|from)"
    ):
        return f"I {'am ' if match[1] else ''}{match[2]} {answer}"
    return None


def _in_chinese(question: str, answer: str) -> str:
    if (match := _HAN_YES_NO.fullmatch(question)) and _YES.fullmatch(answer):
        return f"我{match[1]}。"
    if (blank := _HAN_BLANK.search(question)) and not _NO.fullmatch(answer):
        head, tail = question[: blank.start()], question[blank.end() :]
        return f"{head}{answer.removeprefix(head[-1:]).removesuffix(tail)}{tail}。"
    return f"{question}？{answer}。"
