"""The charts of a report."""

from collections.abc import Sequence

from locator.evaluation.plot import Axis, Plot
from locator.evaluation.report import HOME_GROUPS, Figures
from locator.evaluation.runs import SWEEPS, setting_text
from locator.placing.geo import FARTHEST_KM
from locator.placing.results import RADIUS_COVERAGE

NEAREST_KM = 0.1
FEWEST_FOR_A_BAR = 10


def km_text(km: float | None) -> str:
    return "–" if km is None else f"{km:,.0f}" if km >= 100 else f"{km:.1f}"


def curves(report: Figures, runs: Sequence[Figures]) -> Plot:
    x = Axis.log("Error, km", NEAREST_KM, FARTHEST_KM)
    plot = Plot("Share of photos placed within each distance", x, Axis.percent("Photos within"), height=400)
    for run in runs:
        plot.line(zip(report["curve_km"], run["curve"], strict=True), plot.series(run["label"]), run["label"])
    return plot


def sweep(runs: Sequence[Figures]) -> Plot:
    key = runs[0]["sweep"]
    intervals = [run["typical_km_interval"] or [run["typical_km"]] * 2 for run in runs]
    errors = [*(run["median_km"] for run in runs), *(end for interval in intervals for end in interval)]
    x = Axis.steps(SWEEPS[key], [setting_text(run["settings"][key]) for run in runs])
    plot = Plot(f"Error for each value of {SWEEPS[key]}", x, Axis.around("Error, km", errors), height=300)
    lows, highs = (list(enumerate(ends)) for ends in zip(*intervals, strict=True))
    for figure, label in (("typical_km", "Typical error, with its 95% interval"), ("median_km", "Median error")):
        style = plot.series(label)
        if figure == "typical_km":
            plot.band(lows, highs, style)
        plot.line(enumerate(run[figure] for run in runs), style)
        for step, run in enumerate(runs):
            plot.dot((step, run[figure]), style, f"{run['name']}: {km_text(run[figure])} km")
    return plot


def by_group(title: str, groups: Sequence[Figures], runs: Sequence[Figures]) -> Plot:
    medians = [[group["median_km"][run["name"]] for group in groups] for run in runs]
    x = Axis.steps(title, [group["label"] for group in groups])
    y = Axis.log("Median error, km", min(1, max(min(map(min, medians)) / 2, NEAREST_KM)), FARTHEST_KM)
    plot = Plot(f"Median error by {title.lower()}", x, y)
    _bars(plot, runs, medians, "km")
    return plot


def calibration(runs: Sequence[Figures]) -> Plot:
    labels = [group["label"].removesuffix(" km") for group in runs[0]["calibration"]["groups"]]
    x, y = Axis.steps("Stated radius, km", labels), Axis.percent("Photos inside their radius")
    plot = Plot("Share of photos inside their stated radius", x, y)
    shares = [
        [group["covered"] if group["photos"] >= FEWEST_FOR_A_BAR else None for group in run["calibration"]["groups"]]
        for run in runs
    ]
    _bars(plot, runs, shares, "%")
    plot.line([(step, 100 * RADIUS_COVERAGE) for step in (-0.5, len(labels) - 0.5)], "guide", "The aim")
    return plot


def scatter(report: Figures, reference: Figures, compared: Figures, link: str) -> Plot:
    x, y = (Axis.log(f"{run['label']}: error, km", NEAREST_KM, FARTHEST_KM) for run in (reference, compared))
    plot = Plot("Each photo's error in the two runs", x, y, height=500)
    plot.line([(NEAREST_KM, NEAREST_KM), (FARTHEST_KM, FARTHEST_KM)], "guide", "No change")
    present = {point["home_group"] for point in report["sample"]}
    labels = {**dict(enumerate(HOME_GROUPS)), -1: "home not known"}
    plot.legend = [(f"home{group}", label) for group, label in labels.items() if group in present]
    for point in report["sample"]:
        before, after = point["reference"]["error_km"], point["compared"]["error_km"]
        tip = f"{point['id']}: {km_text(before)} km → {km_text(after)} km"
        plot.dot((before, after), f"home{point['home_group']}", tip, link.format(number=point["number"]))
    return plot


def _bars(plot: Plot, runs: Sequence[Figures], values: Sequence[Sequence[float | None]], unit: str) -> None:
    width = 0.7 / len(runs)
    for index, (run, heights) in enumerate(zip(runs, values, strict=True)):
        style = plot.series(run["label"])
        for step, height in enumerate(heights):
            if height is not None:
                start = step - 0.35 + index * width
                plot.bar(start, start + width * 0.92, height, style, f"{run['label']}: {km_text(height)} {unit}")
