"""The owner's geotagged photos and posts as evidence: the nearest in time, and the usual spots of the days around."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from locator.placing import grid
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.neighbours import Link, Neighbours, OwnCamera, Photos, Track
from locator.placing.fusion.sites import Group, Source
from locator.placing.timeline import DAY, Timeline

SPOT_DEPTH = 13  # cells about 2.5 km high


def geotag_table(timeline: Timeline, *, from_posts: bool) -> pl.DataFrame:
    frame = timeline.posts if from_posts else timeline.photos
    table = frame.select(
        "lat",
        "lon",
        pl.col("accuracy_km").fill_null(0),
        doc=pl.int_range(pl.len()) + len(timeline.photos) * from_posts,
        kind=pl.lit("post_geotag" if from_posts else "photo_geotag"),
        group="person",
        day=pl.col("seconds") // DAY,
        counts=~pl.col("repost") if from_posts else True,
    ).filter(pl.col("lat").is_not_null(), "counts")
    return table.with_columns(cell=grid.first_code(grid.z_codes(table["lat"], table["lon"]), SPOT_DEPTH))


def geotag_sources(table: pl.DataFrame, documents: Documents, photos: Photos, *, from_posts: bool) -> Iterator[Source]:
    def track(rows: pl.DataFrame) -> Track:
        return Track(rows, documents, photos, from_posts=from_posts, hides_day=not from_posts)

    near, far = (Link.POST_GEOTAG, Link.POST_DAY) if from_posts else (Link.PHOTO_GEOTAG, Link.PHOTO_DAY)
    # A burst from one spot shows no more than its first and last frames.
    spot = pl.struct("group", "day", pl.col("lat").round(3), pl.col("lon").round(3)).rle_id()
    moves = table.filter((spot != spot.shift(1).fill_null(-1)) | (spot != spot.shift(-1).fill_null(-1)))
    own_camera = None
    if not from_posts:
        cameras = pl.DataFrame({"person": photos.person, "camera": photos.camera})
        several = cameras.select(pl.col("camera").n_unique().over("person") > 1).to_series().to_numpy()
        camera = np.where(several & (photos.camera > 0), photos.camera.astype(np.int64), -1)
        by_camera = table.with_columns(group=camera[table["doc"]]).filter(pl.col("group") >= 0)
        if len(by_camera):
            own_camera = OwnCamera(track(by_camera), camera, photos)
            # Another camera's frames may crowd the photo's own camera out of the nearest few.
            yield Neighbours(own_camera.track, camera, near, Group.NEAR_GEOTAGS, each_side=1, most=2)
    yield Neighbours(track(moves), photos.person, near, Group.NEAR_GEOTAGS, each_side=5, most=8, own_camera=own_camera)
    # Each day speaks with its main spots only, so that some days reach further than a busy hour.
    days = table.with_columns(count=pl.len().over("group", "day", "cell"))
    days = days.filter(pl.int_range(pl.len()).over("group", "day", "cell") == pl.col("count") // 2)
    days = days.filter(pl.col("count").rank("ordinal", descending=True).over("group", "day") <= 1 + from_posts)
    each_side = 16 if from_posts else 8
    yield Neighbours(track(days), photos.person, far, Group.FAR_GEOTAGS, each_side, most=14, own_camera=own_camera)
