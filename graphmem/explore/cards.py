"""Columns of cards joined by lines: a layout in which no label can cover another."""

from collections.abc import Iterable, Sequence

from attrs import frozen
from matplotlib.colors import to_rgba
from matplotlib.patches import FancyBboxPatch, PathPatch
from matplotlib.path import Path

from graphmem.explore.captions import (
    LAYER_COLOURS,
    NOTICE_COLOUR,
    RETIRED_COLOUR,
    validity,
    verdict_name,
)
from graphmem.explore.graph import Graph
from graphmem.explore.sheet import HEADER, INK, LINE, MARGIN, MUTED, Picture, Sheet, wrapped
from graphmem.model import Layer

_GUTTER, _GAP, _PAD, _HEADING, _SIZE, _NOTE = 40, 8, 7, 20, 9.5, 7.5


@frozen
class Card:
    text: str
    note: str
    colour: str


@frozen
class Column:
    """`omitted` counts the cards that did not fit."""

    heading: str
    width: float
    cards: dict[str, Card]
    omitted: int = 0

    @classmethod
    def of(cls, graph: Graph, heading: str, width: float, keys: list[str], most: int) -> "Column":
        cards = {key: card_for(graph, key) for key in keys[:most]}
        return cls(heading, width, cards, len(keys) - len(cards))


def card_for(graph: Graph, key: str) -> Card:
    node = graph.nodes[key]
    if node["type"] == "Entity":
        return Card(node["name"], "", INK)
    if node["type"] == "Verdict":
        note = "undone · " * node["undone"] + f"{node['probability']:.2f} · {node['judge']}"
        colour = RETIRED_COLOUR if node["undone"] else NOTICE_COLOUR
        return Card(verdict_name(node["action"], node["relation"]), note, colour)
    if node["layer"] == Layer.RAW:
        note = f"{node['memory_at']:%Y-%m-%d} · {node['speaker'] or node['role']}"
        return Card(node["content"], note, LAYER_COLOURS[Layer.RAW])
    when = validity(node["valid_from"], node["valid_until"])
    if node["status"] != "current":
        return Card(node["content"], f"{node['status']} · {when}", RETIRED_COLOUR)
    when = f"{node['memory_at']:%Y-%m-%d}" if node["kind"] == "event" else when
    return Card(node["content"], f"{node['kind']} · {when}", LAYER_COLOURS[node["layer"]])


def draw_columns(
    title: str, subtitle: str, columns: Sequence[Column], links: Iterable[tuple[str, str]]
) -> Picture:
    """A link whose two ends are not both drawn is left out."""
    columns = [column for column in columns if column.cards]
    cards = {key: (card, column) for column in columns for key, card in column.cards.items()}
    lines = {k: wrapped(c.text, col.width - 2 * _PAD, _SIZE, 3) for k, (c, col) in cards.items()}
    heights = {
        key: len(lines[key]) * _SIZE * LINE + bool(card.note) * _NOTE * LINE + 2 * _PAD - 2
        for key, (card, _) in cards.items()
    }
    stacks = [sum(heights[key] + _GAP for key in column.cards) for column in columns]
    width = sum(column.width + _GUTTER for column in columns) - _GUTTER + 2 * MARGIN
    sheet = Sheet(max(width, 480), HEADER + _HEADING + max(stacks) + 22, title, subtitle)
    left, sides = float(MARGIN), {}
    for column, stack in zip(columns, stacks, strict=True):
        sheet.write(left, HEADER, column.heading, column.width, 9, color=MUTED)
        top = HEADER + _HEADING + (max(stacks) - stack) / 2
        for key, card in column.cards.items():
            _card(sheet, card, lines[key], (left, top), column.width, heights[key])
            sides[key] = (left, left + column.width, top + heights[key] / 2)
            top += heights[key] + _GAP
        if column.omitted:
            sheet.write(left, top, f"and {column.omitted:,} more", column.width, 8, color=MUTED)
        left += column.width + _GUTTER
    for one, other in dict.fromkeys(links):
        if one in sides and other in sides:
            (_, x0, y0), (x1, _, y1) = sorted([sides[one], sides[other]])
            points = [(x0, y0), ((x0 + x1) / 2, y0), ((x0 + x1) / 2, y1), (x1, y1)]
            curve = Path(points, [Path.MOVETO, *[Path.CURVE4] * 3])
            sheet.axes.add_patch(PathPatch(curve, fill=False, ec=RETIRED_COLOUR, lw=0.9, zorder=0))
    return sheet.picture


def _card(
    sheet: Sheet,
    card: Card,
    lines: list[str],
    corner: tuple[float, float],
    width: float,
    height: float,
) -> None:
    for fill in ("white", to_rgba(card.colour, 0.08)):
        shape = "round,pad=0,rounding_size=4"
        sheet.axes.add_patch(FancyBboxPatch(corner, width, height, shape, fc=fill, ec=card.colour))
    x, top = corner[0] + _PAD, corner[1] + _PAD - 2
    sheet.write_lines(x, top, lines, _SIZE)
    if card.note:
        below = top + len(lines) * _SIZE * LINE + 1
        sheet.write(x, below, card.note, width - 2 * _PAD, _NOTE, color=MUTED)
