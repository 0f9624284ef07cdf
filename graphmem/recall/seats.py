"""Lays a pool out as it was said. Pure.

A seat is one turn together with the gathered facts that came from it, so a fact is an extra key
for its turn, and the turn's neighbours are context for the fact.
"""

from functools import cached_property

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from graphmem.recall.gather import Pool
from graphmem.store.nodes import POSITION_BITS
from graphmem.text.cues import Cue

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]
OFFSETS = (-1, 1, -2, 2)


def _either_side(gaps: NDArray[np.bool_]) -> NDArray[np.bool_]:
    either: NDArray[np.bool_] = np.append(gaps, False) | np.append(False, gaps)
    return either


@frozen
class Seats:
    """Seats in slot order. Entry i puts the pool's memory `members[i]` in the seat `seat_of[i]`."""

    slots: NDArray[np.int64]
    members: Indices
    seat_of: Indices
    starts: Indices  # each seat's first entry, which is its turn if that is in the pool
    voices: NDArray[np.int64]
    alone: NDArray[np.bool_]  # a note on its own, whose neighbours are no context for it

    @classmethod
    def of(cls, pool: Pool) -> "Seats":
        entries = sorted(
            (slot, isinstance(own, list), index)
            for index, own in enumerate(pool.slots)
            for slot in (
                (own or [-(index + 1) << POSITION_BITS]) if isinstance(own, list) else [own]
            )
        )
        slots, _, members = np.array(entries).T
        distinct, starts, seat_of = np.unique(slots, return_index=True, return_inverse=True)
        lead = members[starts]
        by_user = pool.cues[lead, 0] & Cue.USER.value
        voices = np.array([hash(pool.speakers[index]) for index in lead.tolist()]) + by_user
        adjacent = np.diff(distinct) == 1
        exchange = adjacent & (np.diff(voices) != 0)
        alone = np.where(pool.sessionless[lead], ~_either_side(exchange), ~_either_side(adjacent))
        return cls(distinct, members, seat_of, starts, voices, alone)

    def best(self, values: Floats) -> Floats:
        """By seat, the greatest of its members' values."""
        return np.maximum.reduceat(values[self.members], self.starts)

    @cached_property
    def neighbours(self) -> dict[int, Indices]:
        """By distance, the index of the seat that is there, or -1."""
        wanted = self.slots + np.array(OFFSETS)[:, None]
        found = np.minimum(np.searchsorted(self.slots, wanted), len(self.slots) - 1)
        together = (self.slots[found] == wanted) & ~self.alone & ~self.alone[found]
        return dict(zip(OFFSETS, np.where(together, found, -1), strict=True))

    @cached_property
    def _sessions(self) -> tuple[Indices, Indices]:
        """Each session's first seat, and each seat's session."""
        sessions = self.slots >> POSITION_BITS
        opens = np.append(True, (sessions[1:] != sessions[:-1]) | self.alone[:-1]) | self.alone
        return np.flatnonzero(opens), np.cumsum(opens) - 1

    def session_best(self, values: Floats) -> Floats:
        firsts, session_of = self._sessions
        best: Floats = np.maximum.reduceat(values, firsts)[session_of]
        return best
