"""Evidence from a trained model: where each of the photo's terms gathers, and which regions its terms fit together."""

import numpy as np
import polars as pl
from scipy import sparse

from locator.placing import grid
from locator.placing.arrays import expand, group_starts, softmax, top_columns
from locator.placing.fusion.documents import Documents, Field
from locator.placing.fusion.names import name_fame
from locator.placing.fusion.networks import feature_matrix, one_hot
from locator.placing.fusion.places_named import FIELD_KINDS
from locator.placing.fusion.sites import Anchors, Group, Proposal
from locator.placing.model import Model
from locator.placing.text import Case

_REGION_LIFT = 5


class CorpusTerms:
    group, most = Group.CORPUS, 20
    network: str | None = "corpus"

    def __init__(self, documents: Documents, model: Model) -> None:
        self._documents, self.model = documents, model
        tokens = documents.tokens
        phrases = tokens.phrases_in(model.vocabulary)
        of_photos = np.flatnonzero(documents.field[tokens.text[phrases.start]] < Field.POST)
        self._phrases = phrases.take(of_photos[np.argsort(phrases.start[of_photos], kind="stable")])
        self._inside = self._phrases.inside_longer(len(tokens))
        self._starts = group_starts(tokens.text[self._phrases.start], len(documents.field))
        self._word_counts = documents.per_text(tokens.is_word)

    def terms_of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each photo's known terms, once each: the photo's position, the term, and the phrase that has it."""
        photo, phrase = self._documents.items_of(rows, self._starts)
        first = np.unique(photo << 32 | self._phrases.row[phrase], return_index=True)[1]
        return photo[first], self._phrases.row[phrase[first]], phrase[first]

    def propose(self, rows: np.ndarray) -> Proposal:
        documents, model, tokens, gazetteer = self._documents, self.model, self._documents.tokens, self.model.gazetteer
        photo, term, phrase = self.terms_of(rows)
        start, length = self._phrases.start[phrase], self._phrases.length[phrase]
        text, key = tokens.text[start], model["term_keys"][term]
        name, word = gazetteer.names.find(key), gazetteer.words.find(key)
        owners = model["term_owners"][term]
        of_term = feature_matrix(
            one_hot(documents.field[text], Field.POST),
            tokens.case[start] != Case.LOWER,
            np.log(length),
            length >= self._word_counts[text],
            self._inside[phrase],
            documents.word_rows[tokens.spelling[start]] < 0,
            gazetteer["word_summary"][word] * (word >= 0)[:, None] / 10,
            gazetteer["name_classes"][name] * (name >= 0)[:, None],
            name_fame(gazetteer, name),
            np.log(np.diff(model["terms_offsets"][np.stack([term, term + 1])], axis=0)[0]),
            np.log(owners),
            np.log(model["term_counts"][term] / owners),
            np.log(model["term_spread"][term]),
        )
        pair, site = expand(model["site_starts"][term], model["site_starts"][term + 1])
        near, background = model["site_owners"][site], model["site_background"][site]
        share = near / owners[pair, None]
        features = feature_matrix(
            of_term[pair],
            np.log(near + 0.1),
            near / (owners[pair, None] + 1),
            np.log((share + 1e-4) / (background + 1e-4)),
            np.log(background[:, 1:] + 1e-4),
            np.log1p(site - model["site_starts"][term[pair]]),
        )
        table = pl.DataFrame(
            {
                "lat": model["site_lat"][site].astype(float),
                "lon": model["site_lon"][site].astype(float),
                "kind": pl.Series(FIELD_KINDS).gather(documents.field[text[pair]]),
                "text": tokens.words_at(start, length).gather(pair),
            }
        )
        return Proposal(Anchors(table, gazetteer), photo[pair], np.arange(len(site)), features)


class Regions:
    """The region models of the paper, with owners counted and each term weighed by how well it keeps to one area."""

    group, most = Group.REGIONS, 6
    network: str | None = "region"

    def __init__(self, terms: CorpusTerms) -> None:
        self._terms, self._model = terms, terms.model
        model = terms.model
        self._prior = (model["cell_owners"] / model["cell_owners"].sum()).astype(np.float32)
        point = model["cell_photo"]
        self._anchors = Anchors(
            pl.DataFrame({"lat": model["photo_lat"][point], "lon": model["photo_lon"][point]}), model.gazetteer
        )

    def lifts(self, rows: np.ndarray) -> np.ndarray:
        """Shape (photos, cells): how much better the terms fit each cell than the corpus as a whole."""
        model = self._model
        photo, term, _ = self._terms.terms_of(rows)
        terms, column = np.unique(term, return_inverse=True)
        owners, top = model["term_owners"][terms] + 1, model["site_starts"][terms]
        focus = np.maximum(model["site_owners"][top, 2] / owners - model["site_background"][top, 2], 0.02)
        of_term, entry = model.regions_of(terms)
        cell = model["region_cell"][entry]
        lift = focus[of_term] * np.log1p(
            _REGION_LIFT * model["region_owners"][entry] / (owners[of_term] * self._prior[cell])
        )
        by_term = sparse.csr_array(
            (lift.astype(np.float32), cell, group_starts(of_term, len(terms))), (len(terms), len(self._prior))
        )
        used = sparse.csr_array((np.ones(len(photo), np.float32), (photo, column)), (len(rows), len(terms)))
        return (used @ by_term).toarray()

    def propose(self, rows: np.ndarray) -> Proposal:
        lifts = self.lifts(rows)
        posterior = softmax(lifts + np.log(self._prior))
        cells = top_columns(posterior, self.most)
        photo, cell = np.repeat(np.arange(len(rows)), cells.shape[1]), cells.ravel()
        features = feature_matrix(
            np.log(posterior[photo, cell] + 1e-6),
            np.log(posterior[photo, cells[photo, 0]]),
            np.log1p(lifts[photo, cell]),
            np.log(self._prior[cell]),
            np.log(self._model["cell_scatter_km"][cell] + 0.3),
        )
        return Proposal(self._anchors, photo, cell, features)

    def features(self, rows: np.ndarray, lat: np.ndarray, lon: np.ndarray) -> list[np.ndarray]:
        """For each candidate: its cell's lift, alone and against the best, and its density of training photos."""
        model, lifts = self._model, self.lifts(rows)
        cell = model.grid.cell_of(grid.z_codes(lat, lon))
        lift = np.take_along_axis(lifts, cell, axis=1) * (cell >= 0)
        density = np.log(self._prior[cell] * 4.0 ** model.grid.depths[cell]) * (cell >= 0)
        return [
            np.log1p(lift),
            np.log1p(lifts.max(axis=1, keepdims=True) - lift),
            density,
            np.log(self._prior[cell]) * (cell >= 0),
        ]
