"""Takes keys and passwords out of text that was captured without anyone choosing to save it.

A secret is known by its own shape or by the words around it, never by looking random, so order
numbers and hashes stay. Every repeat is bounded or consumes what it reads: the time is linear.
"""

import json
import re
from collections.abc import Iterable, Mapping
from typing import Any

REDACTED = "[redacted]"

# Not \b: Chinese puts no space before a key, and JSON writes a line break as a letter.
_START = r"(?:(?<![A-Za-z0-9_-])|(?<=\\[nt]))"
_KEY_FENCE = r"[A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
_PRIVATE_KEY = (
    rf"-----BEGIN {_KEY_FENCE}(?:(?:(?!-----)[\s\S])*+-----END {_KEY_FENCE}"
    r"|(?:(?:\s|\\[nr]){1,20}(?:[A-Za-z0-9+/=]{16,}|(?:Proc-Type|DEK-Info): \S+))+)"
)
_ISSUED = [
    r"(?:sk|rk|xai|gsk|tvly|pplx)[-_](?=[\w-]{0,60}[A-Z0-9])[\w-]{16,}",
    r"(?:gh[pousr]|hf|npm|r8|whsec|shpat|dop_v1)_[A-Za-z0-9]{20,}",
    r"(?:github_pat_|glpat-|pypi-AgE|GOCSPX-|AIza|ya29\.|xox[abeprs]-|xapp-|AGE-SECRET-)[\w-]{10,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}",
    r"(?:LTAI|AKID)[A-Za-z0-9]{12,}",
    r"(?:eyJ[\w-]{8,}+|SG)\.[\w-]{8,}+\.[\w-]{8,}",
    r"(?:bot)?\d{8,10}:AA[\w-]{30,}",
]
_PASSWORD = r"pass(?:word|wd|phrase|code)"
_KEY = r"(?:api|access|secret|private|account|app|auth|license|signing|encryption)[ _-]?key"
_NAME = rf"(?:{_PASSWORD}|{_KEY}|secret|token|pwd|\bpw|(?-i:_KEY)|(?<=_)pass|(?<=neo4j_)auth)"
_SPOKEN = rf"(?<![a-z])(?:{_PASSWORD}|{_KEY}|pwd|pw|pin(?: code| number)?|token|secret)(?![a-z])"
_CHINESE = r"(?:密码(?!学)|密碼|口令|密钥|密鑰|秘钥|私钥|令牌|验证码|授权码|pin ?码)"
_BECOMES = r"(?:是|为|為|改成|换成|设成|设置成|改到|[:：=])"
_QUOTED = (
    r"""(?P<quoted>\\"[^"\n]{1,500}\\"|"(?:[^"\\\n]|\\.){1,500}"|'[^'\n]{1,500}'"""
    r"|`[^`\n]{1,500}`|“[^”\n]{1,200}”|‘[^’\n]{1,200}’|「[^」\n]{1,200}」)"
)
# Printable ASCII, up to a closing quotation mark, a closing tag or an escaped line break.
_WORD = r"(?P<word>(?:(?!</|\\n)[!#-&(-_a-~]|(?<=\w)['\"](?=\w\w)){1,4000}+)"
_LONE_WORD = r"(?!(?:and|are|but|for|not|the|too|was|very|with|that|\w+(?:ed|ly))\b)[a-z]{3,20}"
_VALUE = rf"(?:{_QUOTED}|{_WORD})"

_CERTAIN = [
    re.compile(pattern, re.ASCII)
    for pattern in [
        rf"(?P<secret>{_PRIVATE_KEY})",
        rf"{_START}(?P<secret>{'|'.join(_ISSUED)})",
        r"://[^\s/:@]{0,200}:(?!\d{1,5}[?#])(?P<secret>[^\s/\"]{1,300})@",
        r"https?://(?P<secret>[\w-]{20,200})@",
        r"(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/(?P<secret>[\w/-]{20,})",
        r"(?i)authorization[\"']?: {0,3}[\"']?(?:basic|bearer|token) (?P<secret>[\w.~+/=-]{6,})",
        r"(?i)\bbearer (?=[\w.~+/-]{0,40}\d)(?P<secret>[\w.~+/=-]{12,})",
        r"(?i)\bcookie: {0,3}(?P<secret>[\w.-]{1,60}=[^\n\"']{6,})",
        r"(?i)[?&](?:sig|signature|x-amz-signature|key)=(?P<secret>[\w%.~+/=-]{16,})",
        r"\b(?:mysql\w{0,5}|mariadb)\b[^\n|;&]{0,120}? -p[\"']?(?P<secret>[^\s\"']+)",
        r"\b(?:sshpass|cypher-shell|docker login)\b[^\n|;&]{0,80}? -p [\"']?(?P<secret>[^\s\"']+)",
        r"\bcurl\b[^\n|;]{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,80}:(?P<secret>[^\s\"']+)",
        r"\bauth ?= ?\([\"'][^\"'\n]{1,80}[\"'], ?[\"'](?P<secret>[^\"'\n]{1,300})[\"']",
        rf"(?im){_PASSWORD}(?: is|:) (?P<secret>{_LONE_WORD}(?: {_LONE_WORD}){{3,23}})(?=[.,]|$)",
        r"(?m)(?:密码|口令)[是：](?P<secret>(?:(?![什啥多哪几不的了吗呢错对我你个用])[一-鿿]){3,10})"
        r"(?=[，。！]|$)",
    ]
]
# After these a plain word can be the secret, if the name is a password's.
_ANNOUNCED = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in [
        rf"(?P<name>{_NAME})(?:\\?[\"']|\*\*)?[ \t]{{0,20}}(?:=>|:=|[:=](?![:=]))(?:\*\*)?"
        rf"[ \t]{{0,20}}{_VALUE}",
        rf"--[a-z-]{{0,20}}(?P<name>{_NAME}) (?!-){_VALUE}",
        rf"(?P<name>{_SPOKEN})(?:(?: (?:for|to|of|on|at)(?: [\w.@/'-]{{1,60}}){{1,6}}?)?"
        r" (?:is|was|will be)(?: (?:now|still|just|(?:set|changed|reset) to))?|'s)"
        rf"(?::\s{{0,3}}| ){_VALUE}",
        r"\b(?:change|set|reset|update)d?(?: [\w'-]{1,30}){0,4}? "
        rf"(?P<name>{_SPOKEN})(?: (?:for|of|on|from)(?: \S{{1,60}}){{1,5}}?)? to {_VALUE}",
        rf"(?P<name>{_CHINESE}|{_SPOKEN}(?= ?[^ -~]))[^ -~\n，。；！？]{{0,10}}? ?{_BECOMES}了?"
        rf"[:：]?\s{{0,3}}{_VALUE}",
    ]
]
# Beside these, only something that is no word.
_HINTED = [
    re.compile(pattern, re.ASCII | re.IGNORECASE)
    for pattern in [
        rf"(?:{_PASSWORD}(?::\r?\n| from | )|(?-i:PIN) |(?:{_KEY}|\bpwd|\btoken|identified by) "
        rf"|{_CHINESE} ?)(?![:=]){_VALUE}",
        rf"(?<![!-~]){_VALUE} (?:is|as) (?:my|the|our|your)(?: [\w-]{{1,20}}){{0,2}} {_PASSWORD}\b",
        rf"(?<![!-~]){_VALUE} ?(?:是|作为|当作|当)[^ -~\n，。；！？]{{0,8}}{_CHINESE}",
    ]
]
_IS_PASSWORD = re.compile(rf"(?i){_PASSWORD}|pwd?|pass|密码|密碼|口令")
_IS_SECRET_FIELD = re.compile(rf"(?i)(?:{_NAME}|authorization|cookie|{_CHINESE})$")
# Code that fetches a secret, or a path to one, is worth remembering and gives nothing away.
_REFERENCE = re.compile(
    r"\[redacted|\$[{(]|\$[A-Z_]+$|\{[{\w]+\}|<[\w -]+>|[*.x]+$|%\(?\w+\)?s$|~?/[a-z]+/|\.\.?/"
    r"|[A-Za-z_][A-Za-z_.]*[(\[](?:$|[A-Za-z_\\)\]])|(?:self|os|process|settings|config|args)\."
    r"|[A-Z_]*(?:PASSWORD|TOKEN|KEY|SECRET)$|[a-z_]*(?:password|token|key|secret)$"
)
_NO_WORD = re.compile(r"\d|[A-Za-z][!#-&*+=?@^~]|[!#-&*+=?@^~][A-Za-z]|[a-z][A-Z].*[a-z][A-Z]")
_DESCRIBING = frozenset(
    """about again also always bad because been blank boolean both broken bytes case
    case-sensitive complex correct default different easy either empty enough even false fine
    forgotten from gone good hard here hidden important incorrect inside insecure invalid just
    kept known long longer lost mandatory more much necessary never none null okay only optional
    over part plain plaintext public quite rather reset right safe same secure sent short shorter
    shown simple something somewhere still stolen string strong stronger such text that their there
    this true under unique unknown unset valid very visible weak what whatever when where which with
    within written wrong your stored saved hashed encrypted expired required changed needed used
    shared leaked rotated generated managed missing being getting working expiring rejected accepted
    logged passed printed checked compromised updated protected provided undefined read""".split()
)


def redact(text: str) -> str:
    """The text with each secret replaced by `[redacted]`."""
    for pattern in _CERTAIN:
        text = pattern.sub(lambda found: _without(found, *found.span("secret")), text)
    for pattern in (*_ANNOUNCED, *_HINTED):
        text = pattern.sub(_without_value, text)
    return text


def redact_messages(messages: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Copies of OpenAI-style messages, with their content and tool calls redacted.

    What is malformed passes through, for `add` to refuse with its own message.
    """
    said = ("content", "tool_calls", "function_call", "refusal")
    return [
        {key: _redact_value(value) if key in said else value for key, value in message.items()}
        if isinstance(message, Mapping)
        else message
        for message in messages
    ]


def _without(found: re.Match[str], start: int, end: int) -> str:
    return found.string[found.start() : start] + REDACTED + found.string[end : found.end()]


def _without_value(found: re.Match[str]) -> str:
    name = found.groupdict().get("name", "")
    if found["quoted"]:
        start, end = found.span("quoted")
        mark = 2 if found["quoted"].startswith("\\") else 1
        start, end = start + mark, end - mark
    else:
        start, end = found.span("word")
        end = start + len(found["word"].rstrip(".,;:)]}\\"))
    value = found.string[start:end]
    if _REFERENCE.match(value):
        return found[0]
    if _IS_PASSWORD.fullmatch(name):
        secret = bool(found["quoted"]) or (
            len(value) >= 4 and value.lower().rstrip("!?") not in _DESCRIBING and not _adverb(value)
        )
    else:
        long = " " not in value and len(value) >= (10 if found["quoted"] else 20)
        secret = len(value) >= 4 and bool(_NO_WORD.search(value) or (name and long))
    return _without(found, start, end) if secret else found[0]


def _adverb(word: str) -> bool:
    return word.isalpha() and word.endswith(("ally", "ely", "tly", "bly", "ready"))


def _redact_value(value: Any, field: str = "") -> Any:
    if isinstance(value, Mapping):
        return {key: _redact_value(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_redact_value(item, field) for item in value]
    if value and type(value) in (str, int) and _IS_SECRET_FIELD.search(field):
        return REDACTED
    if not isinstance(value, str):
        return value
    return _redact_arguments(value) if field == "arguments" else redact(value)


def _redact_arguments(written: str) -> str:
    """Arguments are JSON, whose escapes would hide a secret, and which must stay JSON."""
    try:
        arguments = json.loads(written)
        cleaned = _redact_value(arguments)
    except (ValueError, RecursionError):
        return redact(written)
    return written if cleaned == arguments else json.dumps(cleaned, ensure_ascii=False)
