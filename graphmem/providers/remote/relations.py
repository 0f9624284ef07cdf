"""What each relation means, in the words that both remote judges are given."""

from typing import TypeGuard

MEANINGS = {
    "unrelated": "The new statement is about something else.",
    "supplement": (
        "Both are true: the new one is another of many values (languages, pets, allergies), or "
        "is about another person, a separate event, a wish, a plan or the past."
    ),
    "override": (
        "The new one gives a new value for the same one-valued, changeable thing (home, employer, "
        "dose, favourite), or corrects it. The earlier one is false now."
    ),
    "negate": "The new one ends, cancels or denies the earlier one, and gives no replacement.",
    "forget": "The new one asks to forget or remove the earlier one.",
    "duplicate": (
        "The new one says nothing more than the earlier one: the same, reworded, translated or "
        "vaguer."
    ),
    "merge": "The new one restates the same fact and adds detail.",
    "temporal": "The new one is an exception to the earlier one for an explicitly limited time.",
    "conflict": (
        "They disagree on something that cannot change (a birthday, a blood type), with no sign "
        "of a correction."
    ),
}
ONE_SPEAKER = 'One person said both: "I", "the user", 我 and 用户 are that person.'


def is_probability(value: object) -> TypeGuard[float]:
    return isinstance(value, int | float) and not isinstance(value, bool) and 0 <= value <= 1
