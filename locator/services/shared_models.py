"""The models that an operator keeps: what each covers, and which one places everybody's photos."""

from typing import Any

import numpy as np
import polars as pl
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from locator.errors import InputError
from locator.models.evaluations import TrainedModel, remove_folder
from locator.models.jobs import ACTIVE, Job
from locator.models.library import Photo
from locator.placing.geo import raster_index
from locator.placing.model import Model
from locator.services import estimating, model_store

COUNTRY_SAMPLE = 20_000
TOP_COUNTRIES = 8
# Photos of a term are counted in squares, as small as leaves few enough to draw.
MOST_SPOTS = 3000
SPOT_RASTER_ROWS = (3600, 720, 180, 60, 30)


def builtin() -> TrainedModel:
    row, _ = TrainedModel.objects.get_or_create(builtin=True, defaults={"name": "Built-in"})
    model = model_store.open_model(row.store_name)
    if row.summary.get("id") != model.info["id"]:
        row.summary = summarise(model)
        row.save(update_fields=["summary"])
    return row


def usable() -> QuerySet[TrainedModel]:
    builtin()
    return TrainedModel.objects.filter(summary__has_key="id")


def is_default(model: TrainedModel) -> bool:
    return model.store_name == model_store.default_model_name()


def default() -> TrainedModel:
    return next(filter(is_default, usable()), None) or builtin()


def previous() -> TrainedModel | None:
    earlier = usable().exclude(last_default=None).order_by("-last_default")
    return next((model for model in earlier if not is_default(model)), None)


def make_default(model: TrainedModel) -> None:
    """Every library is then placed again in the background. Owners' decisions stay as they are."""
    if not model.ready:
        raise InputError(f"{model} is not trained yet.")
    model_store.open_model(model.store_name)  # refuses one that is damaged
    TrainedModel.objects.filter(pk=default().pk).update(last_default=timezone.now())
    model_store.set_default_model(model.store_name)
    for user in User.objects.filter(Exists(Photo.objects.of(OuterRef("pk"))), is_active=True):
        estimating.request_estimates(user)


def why_kept(model: TrainedModel) -> str:
    """Empty if the model may be deleted."""
    if model.builtin or is_default(model):
        return "it is built in" if model.builtin else "it is the default"
    return "a job is using it" if Job.objects.filter(state__in=ACTIVE, params__model=model.store_name).exists() else ""


def delete(model: TrainedModel) -> None:
    folder = model_store.model_folder(model.store_name)
    model.delete()
    transaction.on_commit(lambda: remove_folder(folder))


def summarise(model: Model) -> dict[str, Any]:
    lat, lon = model["photo_lat"], model["photo_lon"]
    row, column = raster_index(lat, lon, 180)
    sample = np.random.default_rng(0).permutation(len(lat))[:COUNTRY_SAMPLE]
    countries = model.gazetteer.country_near(lat[sample], lon[sample])
    counts = countries.value_counts().sort("count", "country", descending=[True, False])
    return model.info | {
        "bytes": sum(file.stat().st_size for file in model.store.folder.rglob("*")),
        "squares": len(np.unique(row * 360 + column)),
        "countries": len(counts),
        "top_countries": [(name, 100 * count / len(sample)) for name, count in counts.head(TOP_COUNTRIES).iter_rows()],
    }


def spots(lat: np.ndarray, lon: np.ndarray) -> list[tuple[float, float, int]]:
    """Latitude, longitude and count, fullest first."""
    for rows in SPOT_RASTER_ROWS:
        row, column = raster_index(lat, lon, rows)
        photos = pl.DataFrame({"square": row * 2 * rows + column, "lat": lat.astype(float), "lon": lon.astype(float)})
        if photos["square"].n_unique() <= MOST_SPOTS:
            break
    squares = photos.group_by("square").agg(pl.col("lat", "lon").mean().round(3), pl.len())
    return squares.sort("len", "square", descending=True).drop("square").rows()
