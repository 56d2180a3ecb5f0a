"""The estimator of Hauff and Houben (SIGIR 2012).

    score(R) = log P(R) + λ Σ log P(photo term | R) + (1 − λ) Σ log P(post term | R)
    P(t | R) = (n(t, R) + μ P(t)) / (len(R) + μ)

The slides give D and λ; the form of the sum is our reading.
"""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy import sparse

from locator.errors import InputError
from locator.placing import geo, results
from locator.placing.arrays import best_of_groups, covered, expand, group_starts, softmax, top_columns
from locator.placing.model import Model
from locator.placing.settings import Settings
from locator.placing.terms import Terms, photo_terms, tag_terms, word_terms
from locator.placing.timeline import DAY, Timeline, moments

_SCORES_PER_BATCH = 4_000_000
_RADIUS_STEPS_PER_DOUBLING = 4
_SMALLEST_RADIUS_KM = 0.5


def resolved(settings: Settings, model: Model) -> Settings:
    """The settings with the model's own constants filled in."""
    return replace(settings, **model.constants(settings)._asdict())


class PaperEstimator:
    def __init__(
        self, timeline: Timeline, rows: np.ndarray, model: Model, settings: Settings, prior: np.ndarray | None = None
    ) -> None:
        """It can place the photos `rows`."""
        self.timeline, self.model, self.settings = timeline, model, settings
        self.batch_size = max(1, _SCORES_PER_BATCH // len(model.grid))
        self.mu = model.constants(settings).mu
        self.log_prior = self._log_prior(prior)
        self.points = model["cell_photo"]
        lat, lon = model["photo_lat"][self.points], model["photo_lon"][self.points]
        self.vectors = geo.unit_vectors(lat, lon)
        # Of equal cells, the one with many owners and many people around wins.
        peopled = model.gazetteer["town_density"][model.gazetteer.town_near(lat, lon), :4].mean(axis=1)
        self.tie_break = 1e-9 * (peopled + 2 * np.log10(model["cell_owners"]))
        self.post_moments = moments(timeline.post("person"), timeline.post("seconds"))
        near = covered(*self._post_windows(rows), len(timeline.posts)) & (settings.posts and settings.mix < 1)
        terms = self._looked_up(word_terms(timeline.posts["text"].filter(near))).filter("kept")
        self.post_terms = terms.with_columns(row=np.flatnonzero(near)[terms["row"]])
        self.post_starts = group_starts(self.post_terms["row"].to_numpy(), len(timeline.posts))
        towns = timeline.home_towns
        home_terms = self._looked_up(tag_terms(towns["home_town"].str.split(",")) + word_terms(towns["home_town"]))
        self.home_terms = home_terms.filter("kept").select(
            "term", "number", person=towns["person"].gather(home_terms.filter("kept")["row"])
        )

    def _log_prior(self, own: np.ndarray | None) -> np.ndarray:
        cells = len(self.model.grid)
        if own is None:
            weights = np.ones(cells) if self.settings.prior == "uniform" else self.model[f"prior_{self.settings.prior}"]
        else:
            weights = np.asarray(own, float)
            if weights.shape != (cells,) or not np.isfinite(weights).all() or weights.min() < 0 or not weights.any():
                raise InputError(f"a prior needs a weight of 0 or more for each of the model's {cells} cells")
        return np.log(np.maximum(weights / weights.sum(), 1e-300))

    def _looked_up(self, terms: Terms) -> pl.DataFrame:
        frame = terms.distinct()
        number = self.model.vocabulary.find(frame["key"].to_numpy())
        return frame.with_columns(number=number, kept=self.model.passes_filter(number, self.settings))

    def _post_windows(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each photo, the range [first, end) of the posts within D days."""
        person, seconds = self.timeline.photo("person")[rows], self.timeline.photo("seconds")[rows]
        reach = round(self.settings.days * DAY)
        first = np.searchsorted(self.post_moments, moments(person, np.maximum(seconds - reach, 1)))
        end = np.searchsorted(self.post_moments, moments(person, seconds + reach), side="right")
        return first, np.where(seconds > 0, end, first)

    def _nearby_post_terms(self, rows: np.ndarray) -> pl.DataFrame:
        """Each term once for each photo, with the first post that has it."""
        # Photos of one outing share their window, so its terms are gathered once.
        windows, window = np.unique(self._post_windows(rows), axis=1, return_inverse=True)
        of_window, entry = expand(self.post_starts[windows[0]], self.post_starts[windows[1]])
        terms = self.post_terms.select("number", "term", post="row")[entry].with_columns(window=of_window)
        terms = terms.unique(["window", "number"], keep="first", maintain_order=True)
        photos = pl.DataFrame({"row": np.arange(len(rows)), "window": window})
        return photos.join(terms, on="window", maintain_order="left_right")

    def _query(self, rows: np.ndarray) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The photos' own terms, and the terms that are scored with their weights."""
        photos, mix = self.timeline.photos[rows], self.settings.mix
        own = self._looked_up(photo_terms(photos))
        columns = ["row", "number", "term"]
        parts = [
            own.filter("kept").select(*columns, kind=pl.lit("tag"), post=pl.lit(None), weight=pl.lit(mix, pl.Float64)),
            self._nearby_post_terms(rows).select(*columns, kind=pl.lit("post"), post="post", weight=pl.lit(1.0 - mix)),
        ]
        query = pl.concat(parts, how="vertical_relaxed").filter(pl.col("weight") > 0)
        wordless = photos.select("person", row=np.arange(len(rows))).join(query, on="row", how="anti")
        home = wordless.join(self.home_terms, on="person").unique(["row", "number"]).sort("row", "number")
        home = home.select(*columns, kind=pl.lit("home_town"), post=pl.lit(None), weight=pl.lit(1.0))
        return own, pl.concat([query, home], how="vertical_relaxed")

    def _scores(self, query: pl.DataFrame, count: int) -> tuple[np.ndarray, sparse.csr_array, np.ndarray]:
        """Scores of shape (photos, cells); each used term's gain in each cell; and each query entry's row of those."""
        model = self.model
        terms, column = np.unique(query["number"].to_numpy(), return_inverse=True)
        smoothing = self.mu * model["term_counts"][terms] / model.total_length
        term, entry = model.regions_of(terms)
        gain = np.log1p(model["region_counts"][entry] / smoothing[term])
        gains = sparse.csr_array((gain, (term, model["region_cell"][entry])), shape=(len(terms), len(model.grid)))
        weights = sparse.csr_array(
            (query["weight"].to_numpy(), (query["row"].to_numpy(), column)), shape=(count, len(terms))
        )
        scores = (weights @ gains).toarray()
        scores -= np.outer(weights.sum(axis=1), np.log(model["cell_length"] + self.mu))
        scores += (weights @ np.log(smoothing))[:, None]
        scores += self.log_prior
        return scores, gains, column

    def cell_scores(self, rows: np.ndarray) -> np.ndarray:
        return self._scores(self._query(rows)[1], len(rows))[0]

    def _best_photos(self, own: pl.DataFrame, cell: np.ndarray) -> np.ndarray:
        """In each photo's best cell, the training photo that best matches all its terms, or else the typical one."""
        model, mu = self.model, self.settings.point_mu
        known = own.filter(pl.col("number") >= 0)
        row, term = known["row"].to_numpy(), known["number"].to_numpy()
        entry, posting = model.postings_of(term, model.grid.starts[cell[row]], model.grid.starts[cell[row] + 1])
        smoothing = mu * model["term_counts"][term] / model.total_length
        photo_count = model.info["photos"]
        pairs, pair = np.unique(
            row[entry] * photo_count + model["postings"][posting] % photo_count, return_inverse=True
        )
        match = np.bincount(pair, np.log1p(model["posting_repeats"][posting] / smoothing[entry]), len(pairs))
        query, photo = np.divmod(pairs, photo_count)
        penalty = np.bincount(row, minlength=len(cell))[query] * np.log(model["photo_length"][photo] + mu)
        best, _ = best_of_groups(query, match - self.settings.point_length_penalty * penalty, 1)
        chosen = self.points[cell]
        chosen[query[best]] = photo[best]
        return chosen

    def _radius(self, probabilities: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> np.ndarray:
        """The distance within which the cells' probabilities reach the promised coverage."""
        squared = geo.squared_chords(geo.unit_vectors(lat, lon), self.vectors)
        squared += (self.model["cell_scatter_km"] ** 2 + _SMALLEST_RADIUS_KM**2).astype(np.float32)
        steps = np.log2(squared / _SMALLEST_RADIUS_KM**2) * (_RADIUS_STEPS_PER_DOUBLING / 2)
        step, width = np.ceil(steps).astype(np.int64), 17 * _RADIUS_STEPS_PER_DOUBLING
        step += width * np.arange(len(lat))[:, None]
        mass = np.bincount(step.ravel(), probabilities.ravel(), width * len(lat)).reshape(len(lat), width)
        reached = (mass.cumsum(axis=1) >= results.RADIUS_COVERAGE).argmax(axis=1)
        return geo.arc_km(_SMALLEST_RADIUS_KM * 2 ** (reached / _RADIUS_STEPS_PER_DOUBLING))

    def place(self, rows: np.ndarray, explain: bool) -> pl.DataFrame:
        model, count = self.model, len(rows)
        own, query = self._query(rows)
        scores, gains, column = self._scores(query, count)
        scores += self.tie_break
        probabilities = softmax(scores)
        cells = top_columns(scores, self.settings.top_k if explain else 1)
        photo = self._best_photos(own, cells[:, 0])
        lat, lon = model["photo_lat"][photo], model["photo_lon"][photo]
        radius = self._radius(probabilities, lat, lon)
        place = model.gazetteer.describe(lat, lon, radius)
        frame = pl.DataFrame({"lat": lat, "lon": lon, "radius_km": radius, "place": place})
        if not explain:
            return frame
        row = query["row"].to_numpy()
        evidence = query.select(
            "row",
            "kind",
            text="term",
            ref=self.timeline.posts["id"].gather(query["post"].cast(pl.Int64)).fill_null(""),
            weight=pl.col("weight") * (gains[column, cells[row, 0]] if len(row) else 0),
        )
        in_tags = (
            tag_terms(self.timeline.photos["tags"].gather(rows)).distinct().select("row", text="term", in_tags=True)
        )
        evidence = evidence.join(in_tags, on=["row", "text"], how="left").with_columns(
            kind=pl.when(pl.col("kind") == "tag", pl.col("in_tags").is_null()).then(pl.lit("title")).otherwise("kind")
        )
        return frame.with_columns(
            self._regions(cells, photo, probabilities),
            results.evidence_lists(evidence, count),
            *results.term_lists(own, count),
        )

    def _regions(self, cells: np.ndarray, best_photo: np.ndarray, probabilities: np.ndarray) -> pl.Series:
        model, row, cell = self.model, np.repeat(np.arange(len(cells)), cells.shape[1]), cells.ravel()
        photo = np.column_stack([best_photo, self.points[cells[:, 1:]]]).ravel()
        lat, lon = model["photo_lat"][photo], model["photo_lon"][photo]
        radius = np.hypot(model["cell_scatter_km"][cell], _SMALLEST_RADIUS_KM)
        regions = pl.DataFrame({"probability": probabilities[row, cell], "lat": lat, "lon": lon, "radius_km": radius})
        _, first, inverse = np.unique(photo, return_index=True, return_inverse=True)
        names = pl.Series(model.gazetteer.describe(lat[first], lon[first], radius[first])).gather(inverse).to_list()
        return results.region_lists(row, regions, model.grid.bounds[cell], names, len(cells))


def cell_scores(
    photos: pl.DataFrame, posts: pl.DataFrame, model: Model, settings: Settings, prior: np.ndarray | None = None
) -> np.ndarray:
    """The score of every cell for every photo, of shape (photos, cells)."""
    timeline = Timeline(photos, posts)
    rows = np.argsort(timeline.photo("index"))
    return PaperEstimator(timeline, rows, model, settings, prior).cell_scores(rows)
