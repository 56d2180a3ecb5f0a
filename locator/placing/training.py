"""Geotagged photos in, a model folder out."""

import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from locator.errors import InputError
from locator.placing import geo, priors, storage
from locator.placing.arrays import best_of_groups, factorise, first_of_run, group_starts
from locator.placing.gazetteer import Gazetteer, builtin_gazetteer
from locator.placing.grid import Grid, default_cell_size, z_codes
from locator.placing.model import FORMAT, GAZETTEER_FOLDER, KIND, Model, load_model, photo_keys
from locator.placing.spread import spread_scores
from locator.placing.term_sites import term_sites
from locator.placing.terms import Terms, tag_terms, word_terms
from locator.placing.text import KeyIndex
from locator.records import has_exact_geotag

Progress = Callable[[float], None]


def train(
    photos: pl.DataFrame,
    out_dir: Path | str,
    *,
    landmarks: pl.DataFrame | None = None,
    cell_size: int | None = None,
    progress: Progress | None = None,
) -> Model:
    """Write a model of the photos that have an exact geotag. With only `landmarks`, it extends the built-in model."""
    folder = Path(out_dir)
    if folder.exists() and not (folder.is_dir() and (_holds_model(folder) or not any(folder.iterdir()))):
        raise InputError(f"{folder}: already exists and is not a model; choose a new folder")
    photos = photos.filter(has_exact_geotag())
    has_landmarks = landmarks is not None and not landmarks.is_empty()
    if photos.is_empty() and not has_landmarks:
        raise InputError("there is no photo with an exact geotag to train on")
    with storage.whole_or_nothing(folder) as scratch:
        gazetteer = builtin_gazetteer()
        if has_landmarks:
            from locator.placing.gazetteer.building import write_gazetteer

            write_gazetteer(scratch / GAZETTEER_FOLDER, landmarks)
            gazetteer = Gazetteer.open(scratch / GAZETTEER_FOLDER)
        write_model(scratch, None if photos.is_empty() else photos, gazetteer, cell_size, progress)
    return load_model(folder)


def _holds_model(folder: Path) -> bool:
    """Whether the folder holds nothing but a model, and so may be replaced."""
    ours = {storage.HEADER, GAZETTEER_FOLDER}
    return (folder / "term_keys.npy").exists() and all(p.suffix == ".npy" or p.name in ours for p in folder.iterdir())


def write_model(
    folder: Path,
    photos: pl.DataFrame | None,
    gazetteer: Gazetteer,
    cell_size: int | None = None,
    progress: Progress | None = None,
) -> None:
    """Without photos, the gazetteer's places stand in for them."""
    report = progress or (lambda fraction: None)
    from_gazetteer = photos is None
    if photos is None:
        from locator.placing.gazetteer.as_photos import places_as_photos

        photos = places_as_photos(gazetteer)
    columns = _fit(photos, gazetteer, cell_size or default_cell_size(len(photos)), not from_gazetteer, report)
    digest = hashlib.sha256(gazetteer.id.encode())
    for name in ("term_keys", "cell_codes", "postings", "photo_lat", "photo_lon", "term_owners"):
        digest.update(columns[name])
    info = {
        "id": digest.hexdigest()[:12],
        "photos": len(photos),
        "owners": len(columns["owners"]),
        "terms": len(columns["term_keys"]),
        "cells": len(columns["cell_codes"]),
        "builtin": from_gazetteer,
    }
    storage.write(folder, KIND, FORMAT, {"info": info, "own_gazetteer": gazetteer.folder.parent == folder}, columns)
    report(1)


def _fit(photos: pl.DataFrame, gazetteer: Gazetteer, cell_size: int, real: bool, report: Progress) -> dict[str, Any]:
    with ThreadPoolExecutor(2) as pool:
        tags, titles = pool.submit(tag_terms, photos["tags"]), pool.submit(word_terms, photos["title"])
        # The full order makes the model the same for any order of the rows.
        where = photos.select("lat", "lon", "owner", "id", code=z_codes(photos["lat"], photos["lon"]))
        where = where.with_row_index().sort("code", "lat", "lon", "owner", "id")
        lat, lon, codes = (where[name].to_numpy() for name in ("lat", "lon", "code"))
        owners, owner = factorise(where["owner"])
        # Photos without an owner cannot be told apart, so each counts as its own.
        owner = np.where((where["owner"] == "").to_numpy(), len(owners) + np.arange(len(owner)), owner)
        grid = Grid.split(codes, cell_size)
        cell = np.repeat(np.arange(len(grid)), grid.counts)
        position = np.empty(len(where), np.int64)
        position[where["index"].to_numpy()] = np.arange(len(where))
        report(0.1)

        vocabulary, occurrences = _vocabulary(tags.result() + titles.result(), position)
        del tags, titles
        term_count = len(vocabulary["term_keys"])
        if not term_count:
            raise InputError("the geotagged photos have no tags or titles to train on")
        first = np.flatnonzero(first_of_run(occurrences))
        postings, repeats = occurrences[first], np.diff(first, append=len(occurrences))
        del occurrences, first
        term, photo = np.divmod(postings, len(where))
        report(0.4)

        spread = pool.submit(lambda: spread_scores(term, lat[photo], lon[photo], term_count))
        climate = pool.submit(lambda: priors.climate_prior(grid, lat, lon, priors.koppen_classes()))
        share, owner_share = _shares(term, owner[photo]), _shares(np.zeros_like(owner), owner)
        vectors = geo.unit_vectors(lat, lon)
        regions = pool.submit(_region_models, term, cell[photo], repeats, share, term_count)
        sites = term_sites(term, photo, share, codes, vectors, owner_share) if real else {}
        report(0.8)
        if real:
            sites["site_starts"] = group_starts(sites.pop("site_term"), term_count)
        return {
            **vocabulary,
            **regions.result(),
            **sites,
            **_cell_shapes(cell, codes, vectors, owner_share),
            "owners": owners.filter((owners != "") & real),
            "term_counts": np.bincount(term, repeats),
            "term_owners": np.rint(np.bincount(term, share)).astype(np.int32),
            "term_spread": spread.result(),
            "postings": postings,
            "posting_repeats": np.minimum(repeats, 255).astype(np.uint8),
            "photo_keys": np.sort(photo_keys(photos if real else photos.clear())),
            "photo_lat": lat,
            "photo_lon": lon,
            "photo_length": np.bincount(photo, repeats, len(where)).astype(np.int32),
            "cell_codes": grid.codes,
            "cell_depths": grid.depths,
            "cell_counts": grid.counts,
            "cell_length": np.bincount(cell[photo], repeats, len(grid)),
            "cell_owners": np.bincount(cell, owner_share),
            "prior_population": priors.population_prior(grid, *gazetteer.inhabitants()),
            "prior_climate": climate.result(),
        }


def _vocabulary(terms: Terms, position: np.ndarray) -> tuple[dict[str, Any], np.ndarray]:
    """The terms by key, and each occurrence as term × photos + photo, sorted."""
    used = np.flatnonzero(np.bincount(terms.word, minlength=len(terms.keys)))
    keys, first, inverse = np.unique(terms.keys[used], return_index=True, return_inverse=True)
    term_of_word = np.zeros(len(terms.keys), np.int64)
    term_of_word[used] = inverse
    vocabulary = {"term_keys": keys, "term_sieve": KeyIndex.sieve_for(keys), "terms": terms.words.gather(used[first])}
    return vocabulary, np.sort(term_of_word[terms.word] * len(position) + position[terms.row])


def _shares(term: np.ndarray, owner: np.ndarray) -> np.ndarray:
    """1 ÷ the number of rows with the same term and owner, so that one busy camera counts once."""
    pairs = pl.DataFrame({"pair": term << 32 | owner})
    return 1 / pairs.select(pl.len().over("pair")).to_series().to_numpy()


def _region_models(
    term: np.ndarray, cell: np.ndarray, repeats: np.ndarray, share: np.ndarray, term_count: int
) -> dict[str, np.ndarray]:
    """n(t, R) as a sparse matrix by term, in occurrences and in owners."""
    first = np.flatnonzero(first_of_run(term) | first_of_run(cell))
    return {
        "region_starts": group_starts(term[first], term_count),
        "region_cell": cell[first].astype(np.int32),
        "region_counts": np.add.reduceat(repeats, first).astype(np.float32),
        "region_owners": np.add.reduceat(share, first).astype(np.float32),
    }


def _cell_shapes(cell: np.ndarray, codes: np.ndarray, vectors: np.ndarray, share: np.ndarray) -> dict[str, np.ndarray]:
    """Each cell's most typical photo, which is central and in a busy spot, and how far its photos scatter."""
    middles = np.stack([np.bincount(cell, vectors[:, axis] * share) for axis in range(3)], axis=1)
    middles = middles / np.maximum(np.linalg.norm(middles, axis=1, keepdims=True), 1e-12)
    off_centre = geo.chord_km(vectors, middles[cell])
    scatter = np.sqrt(np.bincount(cell, off_centre**2 * share) / np.bincount(cell, share))
    spot = np.cumsum(first_of_run(codes)) - 1
    typicality = np.bincount(spot, share)[spot] / (off_centre + scatter[cell] + 0.1)
    return {"cell_photo": best_of_groups(cell, typicality, 1)[0], "cell_scatter_km": scatter}
