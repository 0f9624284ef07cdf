"""Short histories that the scripted providers judge predictably."""

from datetime import UTC, datetime, timedelta

MONDAY = datetime(2024, 1, 1, 18, tzinfo=UTC)


def tell(client, user, *texts, first=0, every=7, name=None, **options):
    """One turn a text, `every` days apart. Returns the new facts."""
    messages = [
        {"role": "user", "content": text, "name": name, "at": MONDAY + timedelta(first + every * i)}
        for i, text in enumerate(texts)
    ]
    return client.add(messages=messages, user_id=user, **options).memories


def about(name):
    forms = "Our neighbour {} keeps bees.|The van belongs to {}.|Nobody outruns {}.|Dinner is with {}.|The key is with {}."  # noqa: E501
    return [form.format(name) for form in forms.split("|")]


def patterns(client, user, **filters):
    return list(client.list(user, layers=["L3"], **filters))
