"""A scope's topics: a map of discs, and a key to it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.collections import EllipseCollection
from matplotlib.colors import to_rgba
from matplotlib.patches import Circle

from graphmem.explore.atlas import Disc, lay_out
from graphmem.explore.captions import counted
from graphmem.explore.graph import Graph
from graphmem.explore.grouping import Group
from graphmem.explore.sheet import HEADER, MARGIN, MUTED, Picture, Sheet

MAX_TOPICS = 16
_WIDTH, _MAP_WIDTH, _ROW = 800, 420, 32
_BADGE = {"ha": "center", "va": "center_baseline", "color": "white", "size": 8, "weight": "bold"}


def topic_map(graph: Graph, groups: Sequence[Group]) -> Picture:
    found = [group for group in groups if not group.is_rest]
    total = sum(len(group.members) for group in groups)
    summary = f"{counted(total, 'memory', 'memories')}, {counted(len(found), 'topic')}."
    if len(found) > MAX_TOPICS:  # a disc for all else would dwarf them
        groups, summary = found[:MAX_TOPICS], f"{summary} The {MAX_TOPICS} largest are drawn."
    discs = lay_out(graph, groups, entities=False)
    height = max(_ROW * len(discs), 240)
    sheet = Sheet(
        _WIDTH,
        HEADER + height + MARGIN,
        f"Topics of {graph.graph['user_id']}",
        f"{summary} A dot is a memory: older towards the centre, pale if no longer current.",
    )
    axes = sheet.inset(MARGIN, HEADER, _MAP_WIDTH, height)
    axes.set_axis_off()
    axes.set_aspect("equal")
    left = _MAP_WIDTH + 3 * MARGIN
    for number, disc in enumerate(discs, 1):
        x, y = disc.centre
        outline = Circle((x, y), disc.radius, fc=to_rgba(disc.colour, 0.07), ec=disc.colour, lw=0.7)
        axes.add_patch(outline)
        members = disc.group.members
        shades = [
            to_rgba(disc.colour, 0.9 if graph.nodes[key]["status"] == "current" else 0.25)
            for key in members
        ]
        size = min(1.2, 0.4 + total / 400)
        where = {"offsets": disc.points, "offset_transform": axes.transData}
        axes.add_collection(EllipseCollection(size, size, 0, units="xy", fc=shades, **where))
        badge = {"boxstyle": "circle,pad=0.25", "fc": disc.colour, "ec": "white"}
        rim = disc.centre + disc.radius * np.array([-0.707, 0.707])
        axes.text(rim[0], rim[1], str(number), bbox=badge, **_BADGE)  # type: ignore[arg-type]
        top = HEADER + (height - _ROW * len(discs)) / 2 + _ROW * (number - 1)
        sheet.axes.text(left, top + 12, str(number), bbox=badge, **_BADGE)  # type: ignore[arg-type]
        _describe(sheet, graph, disc, left + MARGIN, top)
    axes.margins(0.03)
    axes.autoscale_view()
    return sheet.picture


def _describe(sheet: Sheet, graph: Graph, disc: Disc, left: float, top: float) -> None:
    members, right = disc.group.members, _WIDTH - MARGIN
    sheet.write(left, top, disc.group.name, right - left - 50)
    sheet.write(right, top, f"{len(members):,}", 50, ha="right", color=MUTED)
    example = graph.nodes[disc.group.example]["content"]
    sheet.write(left, top + 14, example, right - left, 8, color=MUTED)
