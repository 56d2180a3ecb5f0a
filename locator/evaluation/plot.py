"""Charts as SVG, so that a report needs no script, prints well and works as one file. Colours come from its CSS."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Self

WIDTH, LEFT, RIGHT, TOP, BOTTOM = 560, 62, 22, 12, 46
SERIES_STYLES = 10

Point = tuple[float, float]


@dataclass(frozen=True)
class Axis:
    title: str
    ticks: Sequence[tuple[float, str]]
    share: Callable[[float], float]  # from a value to how far along the axis it lies, 0 to 1

    @classmethod
    def log(cls, title: str, low: float, high: float) -> Self:
        """Values outside the range are drawn on its edge."""
        powers = range(math.ceil(math.log10(low)), math.floor(math.log10(high)) + 1)
        steps = (1,) if high / low > 200 else (1, 2, 5)
        ticks = [step * 10.0**power for power in (powers.start - 1, *powers) for step in steps]
        return cls(
            title,
            [(tick, f"{tick:,g}") for tick in ticks if low <= tick <= high],
            lambda value: math.log(min(max(value, low), high) / low) / math.log(high / low),
        )

    @classmethod
    def around(cls, title: str, values: Iterable[float]) -> Self:
        """A log axis for errors in km that leaves room on both sides of the values."""
        errors = [max(value, 0.1) for value in values]
        return cls.log(title, min(errors) / 2, max(errors) * 2)

    @classmethod
    def percent(cls, title: str) -> Self:
        return cls(title, [(value, f"{value}%") for value in range(0, 101, 20)], lambda value: value / 100)

    @classmethod
    def steps(cls, title: str, labels: Sequence[str]) -> Self:
        """Evenly spaced categories; their values are 0, 1, 2 and so on."""
        return cls(title, list(enumerate(labels)), lambda value: (value + 0.5) / len(labels))


class Plot:
    def __init__(self, description: str, x: Axis, y: Axis, height: int = 340) -> None:
        self.description, self.x, self.y, self.height = description, x, y, height
        self.legend: list[tuple[str, str]] = []
        self._marks: list[str] = []

    def series(self, label: str) -> str:
        """Adds an entry to the legend and returns its style, for the marks that belong to it."""
        self.legend.append((f"s{len(self.legend) % SERIES_STYLES}", label))
        return self.legend[-1][0]

    def line(self, points: Iterable[Point], style: str, tip: str = "") -> None:
        self._marks.append(f'<polyline class="line {style}" points="{self._path(points)}">{_tip(tip)}</polyline>')

    def band(self, lows: Sequence[Point], highs: Sequence[Point], style: str) -> None:
        self._marks.append(f'<polygon class="band {style}" points="{self._path([*lows, *reversed(highs)])}"/>')

    def dot(self, point: Point, style: str, tip: str, link: str = "") -> None:
        x, y = point
        mark = f'<circle class="dot {style}" cx="{self._x(x)}" cy="{self._y(y)}" r="3.5">{_tip(tip)}</circle>'
        # The same photos are listed in a table, so the keyboard need not walk through every dot.
        self._marks.append(f'<a href="{escape(link)}" tabindex="-1">{mark}</a>' if link else mark)

    def bar(self, start: float, stop: float, value: float, style: str, tip: str) -> None:
        left, top = self._x(start), self._y(value)
        size = f'width="{self._x(stop) - left:.1f}" height="{self.height - BOTTOM - top:.1f}"'
        self._marks.append(f'<rect class="bar {style}" x="{left}" y="{top}" {size}>{_tip(tip)}</rect>')

    def svg(self) -> str:
        bottom, right = self.height - BOTTOM, WIDTH - RIGHT
        frame = []
        for value, label in self.x.ticks:
            frame.append(f'<path class="grid" d="M{self._x(value)} {TOP}V{bottom}"/>')
            frame.append(_text(label, f'x="{self._x(value)}" y="{bottom + 17}" text-anchor="middle"'))
        for value, label in self.y.ticks:
            frame.append(f'<path class="grid" d="M{LEFT} {self._y(value)}H{right}"/>')
            frame.append(_text(label, f'x="{LEFT - 6}" y="{self._y(value)}" dy="4" text-anchor="end"'))
        frame.append(f'<path class="axis" d="M{LEFT} {TOP}V{bottom}H{right}"/>')
        frame.append(_text(self.x.title, f'x="{(LEFT + right) / 2}" y="{self.height - 6}" text-anchor="middle"'))
        frame.append(_text(self.y.title, f'transform="translate(12 {bottom / 2}) rotate(-90)" text-anchor="middle"'))
        opening = f'<svg viewBox="0 0 {WIDTH} {self.height}" role="group" aria-label="{escape(self.description)}">'
        return "".join([opening, *frame, *self._marks, "</svg>"])

    def _x(self, value: float) -> float:
        return round(LEFT + self.x.share(value) * (WIDTH - LEFT - RIGHT), 1)

    def _y(self, value: float) -> float:
        return round(TOP + (1 - self.y.share(value)) * (self.height - TOP - BOTTOM), 1)

    def _path(self, points: Iterable[Point]) -> str:
        return " ".join(f"{self._x(x)},{self._y(y)}" for x, y in points)


def _text(text: str, attributes: str) -> str:
    return f"<text {attributes}>{escape(text)}</text>"


def _tip(text: str) -> str:
    return f"<title>{escape(text)}</title>" if text else ""
