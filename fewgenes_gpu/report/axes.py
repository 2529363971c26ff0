"""Axes: where values fall on a figure, and the grid that shows it."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from .figure import GRID, MUTED, Figure


@dataclass(frozen=True)
class Axis:
    """The first and the last of `ticks`, which map values to labels, are the axis's ends."""

    ticks: dict[float, str]
    logarithmic: bool = False

    def share(self, values: Any) -> Any:
        """How far along the values lie, from 0 to 1."""
        scale: Any = np.log if self.logarithmic else np.asarray
        low, high = scale(min(self.ticks)), scale(max(self.ticks))
        return (scale(values) - low) / (high - low)


def percent_axis(low: float = 0, high: float = 1) -> Axis:
    """Round percentages that cover two shares."""
    low, high = round(100 * low, 6), round(100 * high, 6)
    step = next((step for step in (1, 2, 5, 10) if high - low <= 6 * step), 20)
    first = min(math.floor(low / step), 100 // step - 1)
    last = max(math.ceil(high / step), first + 1)
    return Axis({tick * step / 100: f"{tick * step}%" for tick in range(first, last + 1)})


def size_axis(low: float, high: float) -> Axis:
    """A logarithmic scale that covers two panel sizes."""
    rounds = [digit * 10**power for power in range(len(str(int(high))) + 1) for digit in (1, 2, 5)]
    first = max(size for size in rounds if size <= max(low, 1))
    last = min(size for size in rounds if size >= high and size > first)
    sizes = [size for size in rounds if first <= size <= last]
    return Axis({size: str(size) if len(sizes) <= 8 or str(size)[0] == "1" else "" for size in sizes}, True)


@dataclass(frozen=True)
class Frame:
    """A rectangle of a figure, in which values are plotted."""

    left: float
    top: float
    width: float
    height: float
    across: Axis
    up: Axis

    def x(self, values: Any) -> Any:
        return self.left + self.width * self.across.share(values)

    def y(self, values: Any) -> Any:
        return self.top + self.height * (1 - self.up.share(values))

    def draw(self, figure: Figure, x_title: str = "", y_title: str = "", y_labels: bool = True) -> None:
        right, bottom = self.left + self.width, self.top + self.height
        for value, label in self.across.ticks.items():
            figure.line([self.x(value)] * 2, [self.top, bottom], GRID)
            figure.text(self.x(value), bottom + 12, label, "middle", fill=MUTED, font_size=11)
        for value, label in self.up.ticks.items():
            figure.line([self.left, right], [self.y(value)] * 2, GRID)
            if y_labels:
                figure.text(self.left - 7, self.y(value), label, "end", fill=MUTED, font_size=11)
        if x_title:
            figure.text(self.left + self.width / 2, bottom + 32, x_title, "middle")
        if y_title:
            figure.text(self.left - 50, self.top + self.height / 2, y_title, "middle", -90)
