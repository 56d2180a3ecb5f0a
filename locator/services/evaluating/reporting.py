"""A report as a page, and as the three files that the admin and the `evaluate` command hand out."""

import io
import json
import re
from itertools import groupby
from pathlib import Path
from typing import Any

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from locator.evaluation import charts, published
from locator.evaluation.report import AWAY_KM, MIN_OWNERS, SURE_KM, Figures, best_run, table
from locator.evaluation.runs import SWEEPS
from locator.formats.writers.spreadsheet import without_formulas
from locator.formats.writers.tables import write_table

CONTENT_TYPES = {"html": "text/html", "json": "application/json", "csv": "text/csv"}
_MAP_MODULES = ("js/map/land.js", "js/map/viewport.js", "js/admin/errors.js", "js/admin/saved-report.js")


def page(report: Figures, link: str = "") -> dict[str, Any]:
    """The context of templates/report/body.html. `link` is a photo's address, with {number} in it."""
    by_name = {run["name"]: run for run in report["runs"]}
    reference, compared = by_name[report["reference"]], by_name[report["compared"]]
    pair = [reference] if reference is compared else [reference, compared]
    best = best_run(report)
    listed = [run for run in report["runs"] if not run["sweep"] or run in (best, *pair)]
    scored = [run for run in listed if run["available"]]
    # Slides 18 and 19 set tweets alone between the two.
    bars = [reference, *(run for run in scored if run["name"] == "tweets-only" and run not in pair), *pair[1:]]
    sweeps = []
    for key, group in groupby((run for run in report["runs"] if run["sweep"]), lambda run: run["sweep"]):
        runs = list(group)
        sweeps.append({"title": SWEEPS[key], "runs": runs, "chart": runs[0]["available"] and charts.sweep(runs)})
    with_radius = [run for run in pair if run["calibration"]]
    return {
        "report": report,
        "reference": reference,
        "compared": compared,
        "listed": listed,
        "scored": scored,
        "best": best,
        "sweeps": sweeps,
        "curves": charts.curves(report, scored),
        "terms_chart": report["by_terms"] and charts.by_group("Terms left after filtering", report["by_terms"], bars),
        "home_chart": report["by_home"] and charts.by_group("Distance from home", report["by_home"], bars),
        "filtered_by": by_name.get(report["filtered_by"]),
        "scatter": len(pair) == 2 and charts.scatter(report, reference, compared, link),
        "calibration_chart": with_radius and charts.calibration(with_radius),
        "map_data": {
            "labels": {"compared": compared["label"], "reference": reference["label"]},
            "points": report["sample"],
            "link": link,
        },
        "published": published,
        "has_fusion": any(run["settings"] and run["settings"]["method"] == "fusion" for run in scored),
        "limits": {"away_km": AWAY_KM, "sure_km": SURE_KM, "min_owners": MIN_OWNERS, "bar": charts.FEWEST_FOR_A_BAR},
    }


def file(report: Figures, kind: str, title: str) -> bytes:
    """`kind`: one of CONTENT_TYPES."""
    if kind == "json":
        return json.dumps(report, ensure_ascii=False, indent=1, allow_nan=False).encode()
    if kind == "csv":
        write_table(without_formulas(table(report)), out := io.BytesIO())
        return out.getvalue()
    assets = {
        "title": title,
        "styles": _static("leaflet/leaflet.css", "css/map.css", "css/report.css"),
        "leaflet": _static("leaflet/leaflet.js"),
        "world": _static("data/world.json"),
        "script": re.sub(r"(?m)^import .*$", "", _static(*_MAP_MODULES)),
    }
    return render_to_string("report/file.html", page(report) | assets).encode()


def text(report: Figures) -> str:
    """The main figures, for a terminal."""
    width = max(len(run["name"]) for run in report["runs"])
    headings = [*(f"<={km:g} km" for km in report["thresholds_km"]), "median km", "typical km"]
    lines = [f"{'run':{width}}" + "".join(f"{heading:>12}" for heading in headings)]
    for run in report["runs"]:
        cells = ["  unavailable: needs posts"]
        if run["available"]:
            cells = [f"{share['percent']:11.1f}%" for share in run["within"]]
            cells += [f"{run[figure]:12.1f}" for figure in ("median_km", "typical_km")]
        lines.append(f"{run['name']:{width}}" + "".join(cells))
    return "\n".join(lines)


def _static(*names: str) -> str:
    return "\n".join(Path(str(finders.find(name))).read_text(encoding="utf-8") for name in names)
