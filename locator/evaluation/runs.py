"""The configurations that an evaluation compares."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from typing import Any, Self

from locator.errors import InputError
from locator.placing.settings import Settings

SWEEPS = {"days": "D, in days", "mix": "λ", "spread": "Spread threshold"}
MAX_RUNS = 60


@dataclass(frozen=True)
class Run:
    name: str
    label: str
    settings: Settings | None  # None: another system made the estimates
    needs_posts: bool = False
    sweep: str = ""  # the setting that this run varies, if it is one point of a sweep

    def to_json(self) -> dict[str, Any]:
        record = asdict(self)
        if self.settings and self.settings.spread == math.inf:
            record["settings"]["spread"] = "off"
        return record

    @classmethod
    def from_json(cls, record: Mapping[str, Any]) -> Self:
        return cls(**{**record, "settings": record["settings"] and Settings().changed(record["settings"])})


FUSION = Run("fusion", "Fusion", Settings())
PAPER = Run("paper", "The paper's method", Settings(method="paper"))
_ALONE = Settings(method="paper", posts=False)
_ENRICHED = Settings(method="paper", days=2.0, mix=0.8)
SLIDES = (
    Run("baseline", "Baseline", replace(_ALONE, spread=math.inf)),
    Run("spread-filter", "Spread filter", _ALONE),
    Run("population-prior", "Population prior", replace(_ALONE, prior="population")),
    Run("climate-prior", "Climate prior", replace(_ALONE, prior="climate")),
    Run("tweets-only", "Tweets only", replace(_ENRICHED, mix=0.0), needs_posts=True),
    Run("2-days", "±2 days", _ENRICHED, needs_posts=True),
    Run("20-days", "±20 days", replace(_ENRICHED, days=20.0), needs_posts=True),
    Run("2-days-population", "±2 days, population", replace(_ENRICHED, prior="population"), needs_posts=True),
    FUSION,
)


def parse_run(line: str) -> Run:
    """`NAME: KEY=VALUE ...`, where the keys are those of `locate --set` and the name may be left out."""
    name, _, pairs = line.rpartition(":")
    changes = {}
    for pair in re.sub(r"\s*=\s*", "=", pairs).split():
        key, equals, value = pair.partition("=")
        if not equals:
            raise InputError(f"{line.strip()!r} is not a run; write it like 'wide: method=paper days=20'")
        changes[key] = value
    name = name.strip() or " ".join(pairs.split())
    if not name:
        raise InputError("a run needs a name or a setting")
    settings = Settings().changed(changes)
    if settings.method == "fusion" and replace(settings, top_k=1, posts=True, without="") != Settings(top_k=1):
        raise InputError(f"run {name!r} has settings of the paper's method, which fusion ignores; add method=paper")
    return Run(name, name, settings)


def parse_sweep(text: str) -> list[Run]:
    """`KEY=VALUE,VALUE...`: the paper's method once for each value. The threshold is swept without posts."""
    key, _, values = text.partition("=")
    key = {"d": "days", "lambda": "mix", "λ": "mix"}.get(key.strip().lower(), key.strip().lower())
    if key not in SWEEPS:
        raise InputError(f"a sweep is over {', '.join(SWEEPS)}, as in days=1,2,5; not {text!r}")
    base = _ALONE if key == "spread" else _ENRICHED
    points = {base.changed({key: value}) for value in values.replace(",", " ").split()}
    if len(points) < 2:
        raise InputError(f"a sweep over {key} needs at least two values")
    names = {point: f"{key}={setting_text(getattr(point, key))}" for point in points}
    return [
        Run(names[point], names[point], point, needs_posts=base.posts, sweep=key)
        for point in sorted(points, key=lambda point: getattr(point, key))
    ]


def plan(runs: Iterable[Run]) -> list[Run]:
    """The runs as a list, checked to be few enough and distinctly named."""
    planned = list(runs)
    if not 1 <= len(planned) <= MAX_RUNS:
        raise InputError(f"an evaluation has from 1 to {MAX_RUNS} runs, not {len(planned)}")
    name, count = Counter(run.name for run in planned).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} runs are named {name!r}; give each its own name")
    return planned


def setting_text(value: object) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    if isinstance(value, float):
        return "off" if value == math.inf else f"{value:.10g}"
    return str(value)


def describe(settings: Settings) -> str:
    """The settings as `locate --set` takes them, without those left at their default."""
    defaults = asdict(Settings()) | {"method": None}
    return " ".join(f"{key}={setting_text(value)}" for key, value in asdict(settings).items() if value != defaults[key])
