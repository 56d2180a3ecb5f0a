"""Going through an evaluation photo by photo, and flagging ground truth that looks wrong."""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import polars as pl
from django.contrib.auth.models import User
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet

from locator.errors import InputError
from locator.evaluation.charts import km_text
from locator.evaluation.report import AWAY_KM, View
from locator.models.evaluations import Evaluation, TruthFlag
from locator.models.library import Photo
from locator.placing.results import CLUELESS_RADIUS_KM
from locator.services.evaluating.results import Results

POSTS_SHOWN = 20
POST_DAYS = 2
# `change` is the logarithm of how many times larger the compared run's error is.
ORDERS = {
    "-compared": "Largest error first",
    "compared": "Smallest error first",
    "-change": "Most worsened first",
    "change": "Most improved first",
    "-reference": "Largest reference error first",
    "reference": "Smallest reference error first",
    "-home_km": "Farthest from home first",
}
GROUPS = {
    "": ("All photos", pl.lit(True)),
    "better": ("Error at least halved", pl.col("change") < -1),
    "worse": ("Error at least doubled", pl.col("change") > 1),
    "away": (f"Over {AWAY_KM} km from home", pl.col("home_km") > AWAY_KM),
    "flagged": ("Flagged", pl.col("flagged")),
}


@dataclass(frozen=True)
class Selection:
    order: str = "-compared"
    group: str = ""
    text: str = ""
    min_km: float | None = None  # of the compared run's error
    max_km: float | None = None


def selected(results: Results, view: View, selection: Selection) -> pl.LazyFrame:
    """number, reference, compared, change, flagged and the truth's columns, in the chosen order."""
    before, after = results.error_in(view.reference), results.error_in(view.compared)
    rows = results.errors().with_columns(
        reference=before,
        compared=after,
        change=(after.clip(1) / before.clip(1)).log(2),
        flagged=pl.col("number").is_in(flagged_numbers(results)),
    )
    rows = rows.filter(GROUPS[selection.group][1])
    if selection.min_km is not None:
        rows = rows.filter(pl.col("compared") >= selection.min_km)
    if selection.max_km is not None:
        rows = rows.filter(pl.col("compared") <= selection.max_km)
    if selection.text:
        pattern = f"(?i){pl.escape_regex(selection.text)}"
        rows = rows.filter(pl.any_horizontal(pl.col("id", "owner", "title").str.contains(pattern)))
    return rows.sort(
        [selection.order.removeprefix("-"), "number"],
        descending=[selection.order.startswith("-"), False],
        nulls_last=True,
    )


def page(results: Results, view: View, selection: Selection, number: str | None, size: int) -> Page:
    rows = selected(results, view, selection)
    found: Page = Paginator(range(rows.select(pl.len()).collect().item()), size).get_page(number)
    shown = rows.slice((found.number - 1) * size, size).with_columns(factor=2 ** pl.col("change").abs())
    found.object_list = shown.collect().to_dicts()
    return found


def labels(results: Results, view: View) -> dict[str, str]:
    runs = {run.name: run.label for run in results.runs}
    return {"reference": runs[view.reference], "compared": runs[view.compared]}


def views(results: Results, view: View, truth: dict[str, Any]) -> list[dict[str, Any]]:
    """One photo in the two compared runs, as static/js/map/regions.js draws it."""
    found = []
    for name, label in dict(zip((view.reference, view.compared), labels(results, view).values(), strict=True)).items():
        estimate = results.estimate(name, truth["number"])
        error = {"error_km": estimate["error_km"], "error_label": f"{km_text(estimate['error_km'])} km"}
        found.append(
            {
                "label": label,
                "regions": estimate.pop("regions") or [],
                "estimate": estimate | {"unsure": estimate["radius_km"] > CLUELESS_RADIUS_KM},
                "truth": {"lat": truth["lat"], "lon": truth["lon"], **error},
            }
        )
    return found


def neighbours(rows: pl.LazyFrame, number: int) -> tuple[int | None, int | None]:
    """The photos before and after this one among the selected `rows`."""
    numbers = rows.select("number").collect().to_series()
    if (at := numbers.index_of(number)) is None:
        return None, None
    return numbers[at - 1] if at else None, numbers[at + 1] if at + 1 < len(numbers) else None


def truth_of(results: Results, number: int) -> dict[str, Any] | None:
    if number >= results.layout["parts"][-1][1]:
        return None
    return results.errors().slice(number, 1).collect().row(0, named=True)


def photo_and_posts(results: Results, truth: dict[str, Any]) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """The photo as the estimator saw it, and its owner's posts that are nearest in time."""
    photo = results.scan("photos").slice(truth["row"], 1).collect().row(0, named=True)
    if not (taken := photo["taken"]):
        return photo, []
    moment, window = pl.lit(taken), timedelta(days=POST_DAYS)
    near = pl.col("posted").is_between(moment - window, moment + window)
    posts = results.scan("posts").filter(pl.col("owner") == photo["owner"], near, pl.col("text") != "")
    nearest = posts.bottom_k(POSTS_SHOWN, by=(pl.col("posted") - moment).abs())
    return photo, nearest.sort("posted").collect().to_dicts()


def flags(evaluation: Evaluation) -> QuerySet[TruthFlag]:
    if evaluation.dataset_id:
        return TruthFlag.objects.filter(dataset=evaluation.dataset_id)
    return TruthFlag.objects.filter(photo__owner__evaluated_in=evaluation)


def flagged_numbers(results: Results) -> list[int]:
    if not (pairs := list(flags(results.evaluation).values_list("test_owner", "test_id"))):
        return []
    doubted = pl.LazyFrame(pairs, schema={"owner": pl.String, "id": pl.String}, orient="row")
    # Ids are unique among all libraries, and an account can be renamed.
    key = ["owner", "id"] if results.evaluation.dataset_id else ["id"]
    return results.errors().join(doubted, on=key, how="semi").select("number").collect().to_series().to_list()


def flag_on(evaluation: Evaluation, truth: dict[str, Any]) -> QuerySet[TruthFlag]:
    return TruthFlag.objects.filter(**_flag_key(evaluation, truth))


def set_flag(evaluation: Evaluation, truth: dict[str, Any], note: str, author: User) -> None:
    key = _flag_key(evaluation, truth)
    if "photo_id" in key and not Photo.objects.filter(pk=key["photo_id"]).exists():
        raise InputError("This photo is no longer in its owner's library.")
    TruthFlag.objects.update_or_create(**key, defaults={"note": note, "author": author})


def _flag_key(evaluation: Evaluation, truth: dict[str, Any]) -> dict[str, Any]:
    if evaluation.dataset_id:
        return {"dataset_id": evaluation.dataset_id, "test_owner": truth["owner"], "test_id": truth["id"]}
    return {"photo_id": int(truth["id"]), "test_id": truth["id"]}
