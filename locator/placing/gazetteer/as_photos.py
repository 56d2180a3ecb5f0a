"""The gazetteer as a training corpus, for the built-in model."""

import numpy as np
import polars as pl

from locator.placing.arrays import expand
from locator.placing.gazetteer.index import Gazetteer
from locator.placing.gazetteer.kinds import Kind
from locator.placing.text import fold_all, keys_of

_FAME_PER_COPY = 4.6
_MOST_COPIES = 150


def places_as_photos(gazetteer: Gazetteer) -> pl.DataFrame:
    """Famous places give many photos. Their tags are their name, state and country, less everyday words."""
    fame, kind = gazetteer["fame"], gazetteer["kind"]
    names = gazetteer.store.strings("name")
    row = gazetteer.names.find(keys_of(fold_all(names)))
    common = gazetteer["name_classes"][row, 0] | (gazetteer["name_zipf"][row, 1] > 10 * (fame - 0.5))
    names = names.zip_with(pl.Series((row >= 0) & ~(common & (fame < 5.6))), pl.Series([""]))
    copies = np.clip(np.ceil(10 ** (fame - _FAME_PER_COPY)), 1, _MOST_COPIES).astype(int)
    copies[np.isin(kind, [Kind.COUNTRY, Kind.CONTINENT, Kind.STATE, Kind.HUB])] = 0
    place, _ = expand(np.zeros_like(copies), copies)
    state = gazetteer["state"][place]
    return pl.DataFrame(
        {
            "lat": gazetteer["lat"][place],
            "lon": gazetteer["lon"][place],
            "name": names.gather(place),
            "state": names.gather(np.where(state >= 0, state, place)),
            "country": gazetteer.countries["name"].gather(gazetteer["country"][place]),
        }
    ).select(
        "lat", "lon", id=pl.lit(""), owner=pl.lit(""), title=pl.lit(""), tags=pl.concat_list("name", "state", "country")
    )
