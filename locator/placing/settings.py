"""What a caller can choose about an estimate."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

from locator.errors import InputError

METHODS = ("fusion", "paper")
PRIORS = ("uniform", "population", "climate")
# What fusion can be told to leave out, to see what each source contributes.
SOURCES = ("gazetteer", "corpus", "post_words", "post_geotags", "photo_words", "photo_geotags", "vocabulary")


@dataclass(frozen=True)
class Settings:
    method: str = "fusion"
    top_k: int = 10
    posts: bool = True
    # Fusion only.
    without: str = ""  # comma-separated SOURCES
    # The paper's method only. None takes the value that suits the model's size.
    days: float = 2.0  # D: posts within this many days count
    mix: float = 0.8  # λ: the weight of the photo's own terms against those of the posts
    prior: str = "uniform"
    spread: float | None = None  # the spread filter's threshold; infinity turns the filter off
    min_owners: int | None = None
    mu: float | None = None
    point_mu: float = 10.0
    point_length_penalty: float = 0.1

    def __post_init__(self) -> None:
        for name, values, choices in (
            ("method", [self.method], METHODS),
            ("prior", [self.prior], PRIORS),
            ("without", self.left_out, SOURCES),
        ):
            for value in values:
                if value not in choices:
                    raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}")
        for name, (low, high) in _RANGES.items():
            number = getattr(self, name)
            if number is not None and not low <= number <= high:
                raise InputError(f"{name} must be between {low:g} and {high:g}, not {number:g}")

    @property
    def left_out(self) -> list[str]:
        return [source.strip() for source in self.without.split(",") if source.strip()]

    def changed(self, values: Mapping[str, object]) -> Self:
        """A copy with `values`, which may be text as typed after `--set`."""
        known = [field.name for field in fields(self)]
        changes: dict[str, Any] = {}
        for key, value in values.items():
            name = _PAPER_NAMES.get(key.lower(), key.lower())
            if name not in known:
                raise InputError(f"unknown setting {key!r}; there are {', '.join(known)}")
            try:
                changes[name] = _PARSERS.get(name, float)(value.strip()) if isinstance(value, str) else value
            except (ValueError, KeyError):
                raise InputError(f"{value!r} is not a value for {key}") from None
        return replace(self, **changes)


_PAPER_NAMES = {"d": "days", "lambda": "mix", "λ": "mix", "k": "top_k"}
_SWITCH = {"true": True, "on": True, "yes": True, "1": True, "false": False, "off": False, "no": False, "0": False}
_PARSERS: dict[str, Any] = {
    "method": str,
    "prior": str,
    "without": str,
    "top_k": int,
    "min_owners": int,
    "posts": lambda text: _SWITCH[text.lower()],
    "spread": lambda text: math.inf if text.lower() == "off" else float(text),
}
_RANGES = {
    "top_k": (1, 100),
    "days": (0, 3650),
    "mix": (0, 1),
    "spread": (0, math.inf),
    "min_owners": (1, math.inf),
    "mu": (1e-6, 1e12),
    "point_mu": (1e-6, 1e12),
    "point_length_penalty": (0, 100),
}
