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
from locator.placing.arrays import best_of_groups, factorise, first_of_run
from locator.placing.gazetteer import Gazetteer, builtin_gazetteer
from locator.placing.grid import Grid, default_cell_size, z_codes
from locator.placing.model import FORMAT, GAZETTEER_FOLDER, KIND, Model, load_model, photo_keys
from locator.placing.spread import spread_scores
from locator.placing.term_sites import background_shares, term_sites
from locator.placing.terms import Terms, tag_terms, word_terms
from locator.placing.text import KeyIndex
from locator.records import has_exact_geotag

Progress = Callable[[float], None]
_POSTINGS_PER_SLICE = 400_000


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
        report(0.4)

        climate = pool.submit(lambda: priors.climate_prior(grid, lat, lon, priors.koppen_classes()))
        owner_share, vectors = _shares(np.zeros_like(owner), owner), geo.unit_vectors(lat, lon)
        background = background_shares(codes, owner_share)

        def statistics(first_term: int, end_term: int) -> dict[str, np.ndarray]:
            rows = slice(*np.searchsorted(postings, np.array([first_term, end_term]) * len(lat)))
            term, photo = np.divmod(postings[rows] - first_term * len(lat), len(lat))
            share, count = _shares(term, owner[photo]), end_term - first_term
            return {
                "term_counts": np.bincount(term, repeats[rows]),
                "term_owners": np.rint(np.bincount(term, share)).astype(np.int32),
                "term_spread": spread_scores(term, lat[photo], lon[photo], count),
                **_region_models(term, cell[photo], repeats[rows], share),
                **(term_sites(term, photo, share, codes, vectors, background) if real else {}),
            }

        # A slice of the terms at a time keeps the working memory small, and both cores busy.
        cuts = np.unique([*(postings[::_POSTINGS_PER_SLICE] // len(lat)), term_count])
        slices = list(pool.map(statistics, cuts[:-1], cuts[1:]))
        by_term = {name: np.concatenate([part.pop(name) for part in slices]) for name in list(slices[0])}
        for table in ("region", "site") if real else ("region",):
            by_term[f"{table}_starts"] = np.concatenate([[0], np.cumsum(by_term.pop(f"{table}_sizes"))])
        photo_length = np.bincount(postings % len(lat), repeats, len(lat))
        report(0.8)
        return {
            **vocabulary,
            **by_term,
            **_cell_shapes(cell, codes, vectors, owner_share),
            "owners": owners.filter((owners != "") & real),
            "postings": postings,
            "posting_repeats": np.minimum(repeats, 255).astype(np.uint8),
            "photo_keys": np.sort(photo_keys(photos if real else photos.clear())),
            "photo_lat": lat,
            "photo_lon": lon,
            "photo_length": photo_length.astype(np.int32),
            "cell_codes": grid.codes,
            "cell_depths": grid.depths,
            "cell_counts": grid.counts,
            "cell_length": np.bincount(cell, photo_length),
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


def _region_models(term: np.ndarray, cell: np.ndarray, repeats: np.ndarray, share: np.ndarray) -> dict[str, np.ndarray]:
    """n(t, R) as a sparse matrix by term, in occurrences and in owners."""
    first = np.flatnonzero(first_of_run(term) | first_of_run(cell))
    return {
        "region_sizes": np.bincount(term[first]),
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
