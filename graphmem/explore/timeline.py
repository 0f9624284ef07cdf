"""An attribute's versions on a timeline."""

from datetime import datetime, timedelta
from typing import Any

from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

from graphmem.explore.captions import (
    CONFLICT_COLOUR,
    LAYER_COLOURS,
    NOTICE_COLOUR,
    RETIRED_COLOUR,
    counted,
    validity,
)
from graphmem.explore.graph import Graph, chain, oldest_first, origins, targets, turns_behind
from graphmem.explore.sheet import HEADER, INK, LINE, MARGIN, MUTED, RULE, Picture, Sheet, wrapped

MAX_ROWS = 12
_WIDTH, _LABEL_WIDTH, _ROW, _FOOT = 720, 270, 46, 30


def evolution(graph: Graph, key: str) -> Picture:
    roles = _roles(graph, key)
    every = oldest_first(graph, roles, "valid_from")
    rows = every[-MAX_ROWS:]
    if key not in rows:
        rows[0] = key
    versions = [one for one, role in roles.items() if not role]
    summary = counted(len(versions), "version")
    if len(rows) < len(every):
        summary += f"; {len(every) - len(rows):,} earlier rows are not drawn"
    height = _ROW * len(rows)
    sheet = Sheet(
        _WIDTH,
        HEADER + height + _FOOT,
        f"Evolution of “{graph.nodes[versions[-1]]['content']}”",
        f"{summary}. A bar is when it was true; a dot is when it was said.",
    )
    left = _LABEL_WIDTH + 2 * MARGIN
    axes = sheet.inset(left, HEADER, _WIDTH - left - 2 * MARGIN, height)
    said = {
        row: [graph.nodes[one]["memory_at"] for one in turns_behind(graph, row) or [row]]
        for row in rows
    }
    times = [graph.nodes[row][name] for row in rows for name in ("valid_from", "valid_until")]
    moments = {*filter(None, times), *(time for some in said.values() for time in some)}
    # One moment alone gives the axis no scale.
    end = _frame(axes, moments if len(moments) > 1 else {*moments, graph.graph["loaded_at"]})
    axes.set_ylim(len(rows) - 0.5, -0.5)
    for place, row in enumerate(rows):
        node, role = graph.nodes[row], roles[row]
        _label(sheet, HEADER + _ROW * (place + 0.5), node, role)
        _bar(axes, place, node, role, end)
        axes.plot(_days(said[row]), [place] * len(said[row]), "o", ms=5, mfc="white", mec=INK)
        for newer in set(origins(graph, row, "SUPERSEDES")) & set(rows):
            relation = graph.succ[newer][row]["SUPERSEDES"].get("relation") or ""
            _step(axes, graph.nodes[newer]["valid_from"], place, rows.index(newer), relation)
    return sheet.picture


def _roles(graph: Graph, key: str) -> dict[str, str]:
    """The chain, oldest first, with no role; then the exceptions to it and its rivals."""
    baseline = next(iter(targets(graph, key, "EXCEPTION_TO")), key)
    roles = dict.fromkeys(chain(graph, baseline), "")
    for version in list(roles):
        rivals = targets(graph, version, "CONFLICTS_WITH") + origins(
            graph, version, "CONFLICTS_WITH"
        )
        linked = dict.fromkeys(origins(graph, version, "EXCEPTION_TO"), "exception")
        for other, role in (linked | dict.fromkeys(rivals, "conflict")).items():
            if other == key or graph.nodes[other]["status"] != "archived":
                roles.setdefault(other, role)
    return roles


def _days(times: list[datetime]) -> list[float]:
    """As the wall clock in the user's zone reads, so that the axis needs no zone."""
    return [float(date2num(time.replace(tzinfo=None))) for time in times]  # type: ignore[no-untyped-call]


def _frame(axes: Axes, times: set[datetime]) -> datetime:
    """Returns where a bar with no end stops."""
    first, last = min(times), max(times)
    span = min(max(last - first, timedelta(minutes=1)), timedelta(days=365_000))
    end = last + span * 0.25
    axes.set_xlim(*_days([first - span * 0.04, end + span * 0.03]))
    locator = AutoDateLocator(minticks=3, maxticks=7)  # type: ignore[no-untyped-call]
    axes.xaxis.set_major_locator(locator)
    axes.xaxis.set_major_formatter(ConciseDateFormatter(locator, show_offset=span.days < 365))  # type: ignore[no-untyped-call]
    axes.tick_params(length=0, labelsize=8, labelcolor=MUTED)
    axes.xaxis.get_offset_text().set(size=8, color=MUTED)
    axes.set_yticks([])
    axes.grid(axis="x", color=RULE, linewidth=0.6)
    axes.set_axisbelow(True)
    axes.spines[:].set_visible(False)
    return end


def _label(sheet: Sheet, middle: float, node: dict[str, Any], role: str) -> None:
    lines = wrapped(node["content"], _LABEL_WIDTH, 10, 2)
    height = len(lines) * 10 * LINE
    top = middle - (height + 11) / 2
    sheet.write_lines(MARGIN, top, lines, 10)
    notes = [role, node["status"], validity(node["valid_from"], node["valid_until"])]
    sheet.write(MARGIN, top + height, " · ".join(filter(None, notes)), _LABEL_WIDTH, 8, color=MUTED)


def _bar(axes: Axes, place: int, node: dict[str, Any], role: str, end: datetime) -> None:
    live = LAYER_COLOURS[node["layer"]] if node["status"] == "current" else RETIRED_COLOUR
    colour = {"exception": NOTICE_COLOUR, "conflict": CONFLICT_COLOUR}.get(role, live)
    start, stop = _days([node["valid_from"], node["valid_until"] or end])
    if node["status"] == "archived":
        axes.plot([start, stop], [place, place], ":", color=RETIRED_COLOUR)
        return
    axes.barh(place, stop - start, 0.3, start, color=colour, edgecolor=colour, linewidth=1)
    if not node["valid_until"]:
        axes.plot([stop], [place], marker=9, ms=14, mew=0, color=colour, clip_on=False)


def _step(axes: Axes, time: datetime, old: int, new: int, relation: str) -> None:
    [x], towards = _days([time]), 0.16 if new > old else -0.16
    arrow = {"arrowstyle": "-|>", "color": MUTED, "linewidth": 0.8, "shrinkA": 0, "shrinkB": 0}
    axes.annotate("", (x, new - towards), (x, old + towards), arrowprops=arrow)
    beside = {"xytext": (5, 0), "textcoords": "offset points", "va": "center"}
    axes.annotate(relation, (x, new - 3 * towards), size=7, color=MUTED, **beside)  # type: ignore[arg-type]
