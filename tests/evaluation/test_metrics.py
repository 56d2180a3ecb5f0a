"""Every expected value here is worked out by hand."""

import numpy as np
import polars as pl
import pytest
from pytest import approx

from locator import api
from locator.errors import InputError
from locator.evaluation import metrics, report
from locator.evaluation.metrics import Bootstrap
from locator.evaluation.outcomes import summary, with_term_keys
from locator.evaluation.runs import Run


def build(errors, owners=None, home_km=None, **columns):
    """The report of runs with the given errors; `columns` go into every run's outcome."""
    count = len(next(iter(errors.values())))
    truth = pl.DataFrame(
        {"id": [f"p{n}" for n in range(count)], "owner": owners or [f"o{n}" for n in range(count)]}
    ).with_columns(
        lat=0.0, lon=0.0, day=pl.lit(None, pl.Date), home_km=pl.Series(home_km or [None] * count, dtype=float)
    )
    outcomes = {
        name: pl.DataFrame({"error_km": np.array(values, float), "radius_km": [10.0] * count, **columns}).with_columns(
            lat=0.0, lon=0.0
        )
        for name, values in errors.items()
    }
    if "terms" in columns:
        outcomes = {name: with_term_keys(outcome) for name, outcome in outcomes.items()}
    outcomes = {name: summary(outcome) for name, outcome in outcomes.items()}
    return report.build(
        truth.with_row_index("number"), [Run(name, name, None) for name in errors], outcomes, report.View()
    )


def test_typical_error_counts_near_hits_as_one_km():
    assert metrics.typical(np.array([0.01, 10, 100, 1000])) == approx(10**1.5)  # (1 × 10 × 100 × 1000) ^ ¼


def test_a_threshold_includes_its_own_distance():
    assert metrics.percent_within(np.array([1.0, 1.1, 10, 2000]), [1, 10, 50, 1000]) == [25, 75, 75, 75]


def test_score_measures_across_the_date_line_and_punishes_a_missing_answer():
    truth = pl.DataFrame({"id": ["a", "b", "c"], "lat": [0.0, 90.0, 0.0], "lon": [179.5, 0.0, 0.0]})
    guesses = pl.DataFrame({"id": ["b", "a"], "lat": [90.0, 0.0], "lon": [120.0, -179.5]})
    figures = api.score(guesses, truth, [1, 200])
    degree = 6371 * np.pi / 180
    assert figures == approx(
        {
            "photos": 3,
            "median_km": degree,
            "typical_km": (1 * degree * 180 * degree) ** (1 / 3),
            "within_1km": 100 / 3,
            "within_200km": 200 / 3,
        }
    )


def test_the_bootstrap_draws_whole_owners():
    # Two owners give three outcomes only, however many photos they have.
    owners, hits = np.repeat([0, 1], 500), np.repeat([0.0, 1.0], 500)
    bootstrap = Bootstrap(owners)
    assert set(bootstrap.mean(hits)) == {0, 0.5, 1}
    assert bootstrap.interval(bootstrap.mean(hits)) == [0, 1]
    assert set(bootstrap.median(hits, np.argsort(hits))) == {0, 1}


@pytest.mark.parametrize("owners", [400, 10_000])
def test_intervals_have_the_width_that_theory_gives(owners):
    bootstrap, values = Bootstrap(np.arange(owners)), np.linspace(0, 1, owners)
    # For a uniform variable the mean's deviation is 1 / √(12 n), and the median's 1 / (2 √n).
    assert np.ptp(bootstrap.interval(bootstrap.mean(values))) == approx(2 * 1.96 / (12 * owners) ** 0.5, rel=0.15)
    assert np.ptp(bootstrap.interval(bootstrap.median(values, np.argsort(values)))) == approx(
        1.96 / owners**0.5, rel=0.25
    )


def test_differences_are_paired():
    before = [4, 40, 400, 4000, 8, 80]
    first, halved, mixed = build({"a": before, "b": [km / 2 for km in before], "c": before[::-1]})["runs"]
    assert halved["typical_km_interval"][1] > first["typical_km_interval"][0]  # unpaired, they overlap
    assert halved["difference"]["typical_ratio_interval"] == approx([0.5, 0.5])
    assert halved["difference"]["verdict"] == "better"
    assert halved["difference"]["median_km"] == -30  # from 60 to 30
    assert [share["points"] for share in halved["difference"]["within"]] == approx([0, 0, 100 / 6, 0])
    assert mixed["difference"]["typical_ratio"] == approx(1)
    assert mixed["difference"]["verdict"] == "unclear"


def test_one_owner_is_not_resampled_as_if_they_were_many():
    assert build({"a": [1, 2, 3]}, owners=["me"] * 3)["resampling"]["unit"] == "days"
    assert build({"a": [5]})["runs"][0]["typical_km_interval"] is None


def test_terms_groups_and_calibration():
    figures = build(
        {"a": [100, 300, 10, 2], "b": [10, 30, 10, 2]},
        home_km=[5000, 2000, 1, None],
        terms=[["sun"], [], ["sun", "oslo"], ["oslo", "bergen", "voss", "flam"]],
        ignored=[["sun"], [], ["sun"], []],
        radius_km=[200.0, 200.0, 5.0, 5.0],
    )
    run = figures["runs"][0]
    assert run["terms"] == {"before": 5, "after": 4}
    assert [(group["label"], group["photos"], group["median_km"]) for group in figures["by_terms"]] == [
        ("0", 2, {"a": 200, "b": 20}),
        ("1", 1, {"a": 10, "b": 10}),
        ("3 or more", 1, {"a": 2, "b": 2}),
    ]
    assert [(group["label"], group["typical_ratio"]) for group in figures["by_home"]] == [
        ("up to 1 km", 1),
        ("over 1,000 km", approx(0.1)),
    ]
    assert run["away_km"] == approx(30_000**0.5)
    assert [run["calibration"][key] for key in ("covered", "sure", "sure_ok")] == [50, 50, 100]
    assert figures["changes"] == {"better": 2, "worse": 0}


@pytest.mark.parametrize("text", ["", "far", "0", "-5", "nan", "inf", "1 2 3 4 5 6 7 8 9"])
def test_bad_thresholds_are_refused(text):
    with pytest.raises(InputError, match="thresholds"):
        metrics.parse_thresholds(text)
