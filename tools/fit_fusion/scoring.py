"""Score weights on the benchmark's tracks, each on the owners that it has not seen."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import polars as pl

from locator.evaluation.metrics import typical
from locator.placing import geo
from locator.placing.fusion.digest import read
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.estimator import FusionEstimator
from locator.placing.fusion.evidence import Evidence
from locator.placing.fusion.networks import Networks
from locator.placing.fusion.periods import Periods
from locator.placing.model import Model, builtin_model
from locator.placing.settings import SOURCES
from locator.placing.timeline import Timeline
from locator.placing.training import train
from tools.fit_fusion.lessons import corpora, dev_set
from tools.fit_fusion.reshaping import NO_POSITION, NO_WORDS

_SURE_KM = 25
_FITTED_SETS = ("library", "tweets")


def held_out_owners(bench: Path, fold: int, folds: int) -> list[str]:
    """Owners are dealt out by size, so that every fold has large and small ones."""
    sizes = (pl.read_csv(bench / "dev" / name / "truth.csv").group_by("owner").len() for name in _FITTED_SETS)
    return [owner for frame in sizes for owner in frame.sort("len", "owner", descending=True)["owner"][fold::folds]]


def _tracks(bench: Path, scratch: Path) -> Iterator[tuple[str, pl.DataFrame, pl.DataFrame, Model, bool]]:
    """Name, photos, posts, model, and whether the networks were fitted on some of its owners."""
    world, parks = corpora(bench)
    yield "world-bare", *dev_set(bench, "world"), builtin_model(), False
    yield "world", *dev_set(bench, "world"), train(world, scratch / "world"), False
    yield "parks", *dev_set(bench, "parks"), train(pl.concat([world, parks]), scratch / "both"), False
    yield "library", *dev_set(bench, "library"), builtin_model(), True
    photos, posts = dev_set(bench, "tweets")
    yield "tweets-none", photos, posts.clear(), builtin_model(), True
    yield "tweets-text", photos, posts.with_columns(**NO_POSITION), builtin_model(), True
    yield "tweets-untagged", photos.with_columns(**NO_WORDS), posts.with_columns(**NO_POSITION), builtin_model(), True
    yield "tweets-geo", photos, posts, builtin_model(), True


def _errors(photos: pl.DataFrame, posts: pl.DataFrame, model: Model, networks: Networks) -> Iterator[pl.DataFrame]:
    """With everything, and then without each source."""
    timeline = Timeline(photos, posts)
    documents, periods = Documents(timeline, model.gazetteer), Periods(timeline)
    digest = read(documents, periods, networks)
    rows = np.flatnonzero(timeline.photos["true_lat"].is_not_null())
    truth = timeline.photos[rows]
    for without in ("", *SOURCES):
        evidence = Evidence(documents, periods, digest, model, rows, [without])
        found = FusionEstimator(evidence, networks).place(rows, False)
        yield found.select(
            "radius_km",
            error=geo.distance_km(found["lat"], found["lon"], truth["true_lat"], truth["true_lon"]),
            away=truth["away"] == 1 if "away" in truth else False,
            without=pl.lit(without),
        )


def report(bench: Path, scratch: Path, folds: list[Networks]) -> None:
    """Prints Markdown tables. The tracks that nothing was fitted on are scored with the first fold's weights."""
    tracks = {}
    for name, photos, posts, model, fitted in _tracks(bench, scratch):
        parts = []
        for fold, networks in enumerate(folds if fitted else folds[:1]):
            unseen = (
                photos.filter(pl.col("owner").is_in(held_out_owners(bench, fold, len(folds)))) if fitted else photos
            )
            parts += _errors(unseen, posts, model, networks)
        tracks[name] = pl.concat(parts)

    print("| Track | Typical | Away | Median | In radius | Sure | Sure and right |")
    whole = {name: errors.filter(without="") for name, errors in tracks.items()}
    for name, errors in (whole | {"all": pl.concat(whole.values())}).items():
        error, radius, away = (errors[column].to_numpy() for column in ("error", "radius_km", "away"))
        sure = radius <= _SURE_KM
        distances = [typical(error), typical(error[away]) if away.any() else np.nan, np.median(error)]
        shares = [np.mean(error <= radius), sure.mean(), np.mean(error[sure] <= _SURE_KM)]
        print("|", " | ".join([name, *(f"{km:.1f}" for km in distances), *(f"{share:.0%}" for share in shares)]), "|")
    print("\n| Without |", " | ".join(tracks), "|")
    for without in ("", *SOURCES):
        figures = (f"{typical(errors.filter(without=without)['error'].to_numpy()):.1f}" for errors in tracks.values())
        print(f"| {without or 'nothing'} |", " | ".join(figures), "|")
