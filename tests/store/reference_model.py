"""What the memory should believe, worked out from what was said. It knows nothing of chains.

Each attribute has the value that was last said for it. Deleting or erasing leaves a gap: the
value is gone, and the one before it does not come back. Undoing is as if it was never said.
"""

from datetime import datetime
from itertools import count

from attrs import Factory, define, field


@define(eq=False)
class Saying:
    text: str
    at: datetime
    arrived: int
    gap_since: int | None = None

    @property
    def attribute(self):
        return self.text.split()[1]


@define
class Model:
    sayings: dict[str, Saying] = Factory(dict)  # by turn id
    _clock: count = field(factory=count, repr=False)

    def say(self, turn_id, text, at):
        self.sayings[turn_id] = Saying(text, at, next(self._clock))

    def hide(self, turn_ids):
        now = next(self._clock)
        for saying in self._known(turn_ids):
            saying.gap_since = saying.gap_since or now

    def restore(self, turn_ids):
        for saying in self._known(turn_ids):
            saying.gap_since = None

    def unsay(self, turn_ids):
        for turn_id in turn_ids:
            self.sayings.pop(turn_id, None)

    def in_order(self, turn_ids):
        def place(key):
            return self.sayings[key].at, self.sayings[key].arrived

        return sorted(self.sayings.keys() & set(turn_ids), key=place)

    def answers(self, attribute, at):
        """What may be true at a time; None is "nothing is known".

        There is one answer, except that a report which comes after a gap was made, and is dated
        before it, may or may not be ended by it.
        """
        allowed, newest_gap = set(), -1
        for saying in map(self.sayings.get, reversed(self.in_order(self.sayings))):
            if saying.attribute != attribute or saying.at > at:
                continue
            if saying.gap_since is None:
                return allowed | {saying.text if saying.arrived > newest_gap else None}
            allowed.add(None)
            newest_gap = max(newest_gap, saying.gap_since)
        return {None}

    def visible_before(self, turn_id):
        """The last turn on the same attribute before this one, gaps aside."""
        saying, order = self.sayings.get(turn_id), self.in_order(self.sayings)
        for key in reversed(order[: order.index(turn_id)] if saying else []):
            other = self.sayings[key]
            if other.attribute == saying.attribute and other.gap_since is None:
                return key
        return None

    def said_since(self, turn_ids):
        """Whether anything was said about a gap's attribute after the gap was made."""
        return any(
            other.attribute == gap.attribute and other.arrived > gap.gap_since
            for gap in self._known(turn_ids)
            for other in self.sayings.values()
        )

    def _known(self, turn_ids):
        return [self.sayings[key] for key in turn_ids if key in self.sayings]
