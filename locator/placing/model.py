"""A trained model: the grid, the vocabulary and the region models, read from a folder."""

from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from locator.placing import storage
from locator.placing.arrays import expand, find
from locator.placing.gazetteer import Gazetteer, builtin_gazetteer
from locator.placing.grid import Grid
from locator.placing.settings import Settings
from locator.placing.text import KeyIndex, fold_all, keys_of

KIND = "model"
FORMAT = 1
GAZETTEER_FOLDER = "gazetteer"


class TermReport(NamedTuple):
    term: str
    photos: int
    owners: int
    spread: float | None  # None for a term that no training photo has
    threshold: float
    kept: bool
    lat: np.ndarray
    lon: np.ndarray


class Constants(NamedTuple):
    spread: float
    min_owners: int
    mu: float


class Model:
    """`training` writes the arrays. Photos are in the grid's order, and terms in the order of their keys."""

    def __init__(self, store: storage.Store) -> None:
        self.store = store
        self.info: dict[str, Any] = store.header["info"]
        self.grid = Grid(store["cell_codes"], store["cell_depths"], store["cell_counts"])
        self.vocabulary = KeyIndex(store["term_keys"], store["term_sieve"])
        own = store.header["own_gazetteer"]
        self.gazetteer = Gazetteer.open(store.folder / GAZETTEER_FOLDER) if own else builtin_gazetteer()

    def __getitem__(self, name: str) -> np.ndarray:
        return self.store[name]

    @cached_property
    def owners(self) -> pl.Series:
        return self.store.strings("owners")

    @cached_property
    def total_length(self) -> float:
        return float(self["cell_length"].sum())

    def constants(self, settings: Settings) -> Constants:
        """The paper's constants: those chosen in the settings, else those that suit this model."""
        if self.info["builtin"]:
            suited = Constants(spread=1, min_owners=1, mu=100)
        else:
            # In a small corpus even a town's name has few photos in its fullest square, and may have one owner.
            photos = np.log(self.info["photos"])
            spread = float(np.exp(np.interp(photos, np.log([45_000, 300_000]), np.log([1, 0.1]))))
            suited = Constants(round(spread, 3), min_owners=2 if self.info["owners"] >= 20_000 else 1, mu=10_000)
        if settings.spread == np.inf:
            suited = suited._replace(min_owners=1)
        chosen = {name: getattr(settings, name) for name in Constants._fields}
        return suited._replace(**{name: value for name, value in chosen.items() if value is not None})

    def passes_filter(self, term: np.ndarray, settings: Settings) -> np.ndarray:
        """Which terms are known (not -1) and geographic."""
        spread, min_owners, _ = self.constants(settings)
        return (term >= 0) & (self["term_spread"][term] <= spread) & (self["term_owners"][term] >= min_owners)

    def regions_of(self, term: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each term's entries in the region_* arrays: the position of the term, and the entry."""
        return expand(self["region_starts"][term], self["region_starts"][term + 1])

    def postings_of(
        self, term: np.ndarray, first: np.ndarray | int, end: np.ndarray | int
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each term's postings among the photos [first, end): the position of the term, and the posting."""
        base = term * self.info["photos"]
        return expand(np.searchsorted(self["postings"], base + first), np.searchsorted(self["postings"], base + end))

    def has_photos(self, photos: pl.DataFrame) -> np.ndarray:
        """Which of the photos were trained on, going by id and position."""
        return find(self["photo_keys"], photo_keys(photos)) >= 0

    def top_terms(self, cell: int, n: int) -> list[tuple[str, int]]:
        entries = np.flatnonzero(self["region_cell"] == cell)
        entries = entries[np.argsort(-self["region_counts"][entries], kind="stable")[:n]]
        terms = self.store.strings("terms", np.searchsorted(self["region_starts"], entries, side="right") - 1)
        return list(zip(terms, self["region_counts"][entries].astype(int).tolist(), strict=True))

    def term_report(self, word: str, settings: Settings) -> TermReport:
        folded = fold_all(pl.Series([word]))
        term = self.vocabulary.find(keys_of(folded))
        known = term[term >= 0]
        photos = self["postings"][self.postings_of(known, 0, self.info["photos"])[1]] % self.info["photos"]
        return TermReport(
            term=folded.item(),
            photos=len(photos),
            owners=int(self["term_owners"][known].sum()),
            spread=float(self["term_spread"][known[0]]) if len(known) else None,
            threshold=self.constants(settings).spread,
            kept=bool(self.passes_filter(term, settings)[0]),
            lat=self["photo_lat"][photos],
            lon=self["photo_lon"][photos],
        )


def photo_keys(photos: pl.DataFrame) -> np.ndarray:
    position = pl.col("lat", "lon").mul(1000).round().cast(pl.Int64).fill_null(0)
    return keys_of(photos.select(pl.concat_str(position, "id", separator=" ")).to_series())


def load_model(folder: Path | str) -> Model:
    return Model(storage.Store(Path(folder), KIND, FORMAT))


@cache
def builtin_model() -> Model:
    """The model of the gazetteer alone, built on first use."""
    gazetteer = builtin_gazetteer()

    def build(folder: Path) -> None:
        from locator.placing.training import write_model

        write_model(folder, None, gazetteer)

    return Model(storage.cached(f"model-{FORMAT}-{gazetteer.id}", KIND, FORMAT, build))
