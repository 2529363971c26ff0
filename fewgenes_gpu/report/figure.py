"""A drawing as a list of SVG shapes, with text that fits its room."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import accumulate
from typing import Any

import numpy as np

from .templating import visible

WIDTH, FONT, MARGIN = 860, 12, 14
LONGEST_NAME = 190  # in pixels, like every length here
INK, MUTED, PALE, GRID, WHITE = "#1c2430", "#5a6472", "#b4bcc6", "#e4e8ed", "#ffffff"
# Okabe and Ito's colours, which stay distinct under colour blindness.
BLUE, VERMILION = "#0072b2", "#d55e00"
COLOURS = BLUE, VERMILION, "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"


@dataclass
class Figure:
    """`title` is read out by screen readers. `caption` is printed by the report, under the figure."""

    title: str
    width: float
    height: float
    caption: str = ""
    shapes: list[tuple[str, dict[str, Any], str, str]] = field(default_factory=list)

    def add(self, tag: str, text: str = "", tooltip: str = "", **attributes: Any) -> None:
        written = {
            name.replace("_", "-"): round(float(value), 2) if isinstance(value, float) else value
            for name, value in attributes.items()
        }
        self.shapes.append((tag, written, text, tooltip))

    def box(self, x: float, y: float, width: float, height: float, fill: str, **style: Any) -> None:
        self.add("rect", x=x, y=y, width=width, height=height, fill=fill, **style)

    def line(self, xs: Iterable[float], ys: Iterable[float], stroke: str, **style: Any) -> None:
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in zip(xs, ys, strict=True))
        self.add("polyline", points=points, fill="none", stroke=stroke, **style)

    def text(self, x: float, y: float, text: str, anchor: str = "start", angle: int = 0, **style: Any) -> None:
        """`y` is the middle of the letters."""
        turn = f"rotate({angle} {x:.1f} {y:.1f})" if angle else None
        self.add("text", text, x=x, y=y, dy="0.35em", text_anchor=anchor, transform=turn, **style)

    def name(self, x: float, y: float, name: str, room: float = LONGEST_NAME, **style: Any) -> None:
        """A user's name, shortened to fit, and whole in a tooltip."""
        shown = shortened(name, room)
        self.text(x, y, shown, tooltip=name if shown != name else "", **style)

    def legend(self, x: float, y: float, entries: dict[str, str]) -> None:
        """A row of swatches, from labels and their colours."""
        for label, colour in entries.items():
            self.box(x, y - 5, 10, 10, colour)
            self.text(x + 15, y, label)
            x += text_width(label) + 30


def _letter_width(letter: str) -> float:
    """An upper estimate: the reader's font is not known."""
    if letter in "MWmw@%…" or unicodedata.east_asian_width(letter) in "WF":
        return 1.05 * FONT
    return (0.76 if letter.isupper() or not letter.isascii() or letter in "&#" else 0.6) * FONT


def text_width(text: str) -> float:
    return sum(map(_letter_width, text))


def shortened(name: str, room: float) -> str:
    """The middle gives way, as related names tend to differ at their ends."""
    name = visible(name)
    if len(name) < room and text_width(name) <= room:
        return name
    head, tail = (
        sum(width <= (room - text_width("…")) / 2 for width in accumulate(map(_letter_width, letters[: int(room)])))
        for letters in (name, name[::-1])
    )
    return f"{name[:head]}…{name[len(name) - tail :]}"


def room_for(names: Iterable[str]) -> float:
    return max(text_width(shortened(name, LONGEST_NAME)) for name in names)


def tint(colour: str, strength: float) -> str:
    """From white at 0 to the colour at 1."""
    channels = 255 - strength * (255 - np.frombuffer(bytes.fromhex(colour[1:]), np.uint8))
    return "#" + channels.round().astype(np.uint8).tobytes().hex()
