"""Lays a scope out as one disc a topic, with no overlap and no simulation. Pure."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from graphmem.explore.graph import Graph, targets
from graphmem.explore.grouping import Group

PALETTE = """#2b7bba #0f8f6b #c77c02 #a8559c #cf4a2c #3aa3b5
    #7a8f1e #6a63c7 #d0618a #8a6240 #4a6b8a #b09a1a""".split()
UNSORTED_COLOUR = "#8b95a1"
_GOLDEN_ANGLE = np.pi * (3 - 5**0.5)
_ASPECT = 1.3
Points = NDArray[np.float64]


@frozen(eq=False)
class Disc:
    """`keys` run outwards like the rings of a tree: entities, then memories, oldest first."""

    group: Group
    colour: str
    centre: Points
    radius: float
    keys: list[str]
    points: Points


def lay_out(graph: Graph, groups: Sequence[Group], *, entities: bool) -> list[Disc]:
    hubs, discs = _hubs(graph, groups) if entities else {}, dict[int, Disc]()
    for index, group in sorted(enumerate(groups), key=lambda item: -len(item[1].members)):
        keys = hubs.get(index, []) + group.members
        radius = len(keys) ** 0.5 + 0.7
        centre = _free_place(list(discs.values()), radius)
        colour = UNSORTED_COLOUR if group.is_rest else PALETTE[index % len(PALETTE)]
        discs[index] = Disc(group, colour, centre, radius, keys, centre + _sunflower(len(keys)))
    return [discs[index] for index in range(len(groups))]


def _hubs(graph: Graph, groups: Sequence[Group]) -> dict[int, list[str]]:
    """Each entity that joins memories, in the group that names it most."""
    mentions: dict[str, Counter[int]] = defaultdict(Counter)
    for index, group in enumerate(groups):
        for key in group.members:
            for entity in targets(graph, key, "ABOUT"):
                mentions[entity][index] += 1
    hubs = defaultdict(list)
    for entity, counts in sorted(mentions.items(), key=lambda item: -item[1].total()):
        if counts.total() > 1:
            hubs[counts.most_common(1)[0][0]].append(entity)
    return hubs


def _sunflower(count: int) -> Points:
    """Evenly spread, from the centre outwards. Neighbours are at least 1.5 apart."""
    steps = np.arange(count)
    reach = np.sqrt(steps + 0.5) if count > 1 else np.zeros(1)
    angles = steps * _GOLDEN_ANGLE + 1
    return np.column_stack([reach * np.cos(angles), reach * np.sin(angles)])


def _free_place(discs: Sequence[Disc], radius: float) -> Points:
    """Of the places that touch one disc and overlap none, the nearest to the middle."""
    if not discs:
        return np.zeros(2)
    centres = np.array([disc.centre for disc in discs])
    clear = np.array([disc.radius for disc in discs]) + radius + 0.4 + 0.05 * discs[0].radius
    angles = np.linspace(0, 2 * np.pi, 48, endpoint=False)
    ring = np.column_stack([np.cos(angles), np.sin(angles)])
    places = (centres[:, None] + clear[:, None, None] * ring).reshape(-1, 2)
    distances = np.linalg.norm(places[:, None] - centres, axis=2)
    free = places[(distances >= clear - 1e-9).all(axis=1)]
    return np.array(free[np.linalg.norm(free / [_ASPECT, 1], axis=1).argmin()])
