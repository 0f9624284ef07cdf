"""A page to draw on, measured in points from its top left corner."""

import io
import re
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from graphmem.explore.fonts import drawable
from graphmem.text.tokens import UNSPACED

INK, MUTED, RULE = "#1f2933", "#66707c", "#d9dee4"
MARGIN, HEADER, LINE = 16, 58, 1.35
_POINTS_PER_INCH = 72
_MAX_CHARS = 400
# A line may break after a space or an unspaced character, or anywhere in a very long word.
_PIECE = re.compile(rf"(?:[{UNSPACED}]|[^\s{UNSPACED}]{{1,16}})[，。、；：！？）]? ?")


class Picture(Figure):
    """A matplotlib figure that shows in a notebook with no pyplot and no backend."""

    def _repr_png_(self) -> bytes:
        written = io.BytesIO()
        self.savefig(written, format="png")
        return written.getvalue()


def wrapped(text: str, width: float, size: float, most: int) -> list[str]:
    """At most `most` lines, none wider than `width`. An ellipsis marks a cut."""
    plain, families = drawable(text[:_MAX_CHARS] + "…" * (len(text) > _MAX_CHARS))
    font = FontProperties(family=families, size=size)

    def fits(line: str) -> bool:
        return bool(text_to_path.get_text_width_height_descent(line, font, False)[0] <= width)

    lines = [""]
    for piece in _PIECE.findall(plain):
        if not lines[-1] or fits((lines[-1] + piece).rstrip()):
            lines[-1] += piece
        elif len(lines) < most:
            lines.append(piece)
        else:
            while lines[-1] and not fits(lines[-1].rstrip() + "…"):
                lines[-1] = lines[-1][:-1]
            lines[-1] = lines[-1].rstrip() + "…"
            break
    return [line.rstrip() for line in lines]


class Sheet:
    def __init__(self, width: float, height: float, title: str, subtitle: str) -> None:
        self.width, self.height = width, height
        inches = (width / _POINTS_PER_INCH, height / _POINTS_PER_INCH)
        self.picture = Picture(figsize=inches, dpi=100, facecolor="white")
        self.picture.set_layout_engine("none")  # whatever the user's rcParams say
        self.axes = self.picture.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self.axes.set_axis_off()
        self.write(MARGIN, 12, title, width - 2 * MARGIN, size=13)
        self.write(MARGIN, 32, subtitle, width - 2 * MARGIN, size=9, color=MUTED)

    def write(
        self, x: float, top: float, text: str, width: float, size: float = 10, **style: Any
    ) -> None:
        """One line, cut to `width`."""
        self.write_lines(x, top, wrapped(text, width, size, 1), size, **style)

    def write_lines(
        self, x: float, top: float, lines: list[str], size: float, **style: Any
    ) -> None:
        style.setdefault("color", INK)
        for index, line in enumerate(lines):
            plain, families = drawable(line)
            self.axes.text(
                x,
                top + size + index * size * LINE,
                plain,
                family=families,
                size=size,
                parse_math=False,
                usetex=False,
                va="baseline",
                **style,
            )

    def inset(self, left: float, top: float, width: float, height: float) -> Axes:
        across, down = self.width, self.height
        box = (left / across, 1 - (top + height) / down, width / across, height / down)
        return self.picture.add_axes(box, facecolor="none")
