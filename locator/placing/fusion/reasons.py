"""Why a photo was put where it is: the sites that support the chosen point, and the words that played no part."""

import numpy as np
import polars as pl

from locator.placing import results
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.ranker import nearness
from locator.placing.fusion.sites import Group, Sites
from locator.placing.terms import photo_terms

_OWN_WORDS = (Group.NAMES, Group.CORPUS, Group.VOCABULARY)
_GEOGRAPHIC = 0.15
_UNSPOKEN = (Group.REGIONS, Group.PRIOR)
_REASONS = 14  # sites; several of them may be one post or one tag
_FAINT = 0.05


def support(sites: Sites, point: np.ndarray) -> np.ndarray:
    """Shape (photos, sites): how strongly each site speaks for the photo's point."""
    return np.log1p(nearness(sites, point[:, None])[0][..., 0]) * sites.within[..., 3:].mean(axis=2)


def named_place(all_sites: list[Sites], point: np.ndarray, radius_km: np.ndarray, extents_km: np.ndarray) -> np.ndarray:
    """Of the places that each photo names itself, the one that best fits its estimate in position and size, or -1."""
    for sites in all_sites:
        if sites.group == Group.NAMES:
            place = sites.anchors["place"][sites.row]
            fit = support(sites, point) / (1 + np.log(2 * (extents_km[place] + 1) / (radius_km[:, None] + 1)) ** 2)
            fit *= sites.within[..., 4] > 0.5
            return np.where(fit.max(axis=1) > 0, place[np.arange(len(fit)), fit.argmax(axis=1)], -1)
    return np.full(len(point), -1)


def reason_lists(rows: np.ndarray, all_sites: list[Sites], point: np.ndarray, documents: Documents) -> list[pl.Series]:
    """The evidence, terms and ignored columns."""
    # A photo's own words also reach it through its day and its year, and are listed once.
    weights = [
        support(sites, point) * (sites.anchors["doc"][sites.row] != rows[:, None]) * (sites.group not in _UNSPOKEN)
        for sites in all_sites
    ]
    every = np.concatenate([*weights, np.full((len(rows), _REASONS), _FAINT, np.float32)], axis=1)
    least = np.partition(every, -_REASONS, axis=1)[:, -_REASONS, None]
    reasons, used = [], []
    for sites, weight in zip(all_sites, weights, strict=True):
        counted = weight >= least
        reasons.append(_listed(sites, counted).with_columns(weight=weight[counted].astype(float)))
        if sites.group in _OWN_WORDS:
            used.append(_listed(sites, counted | (sites.within[..., 3:].mean(axis=2) > _GEOGRAPHIC)))
    evidence = pl.concat(reasons).group_by("row", "kind", "text", "doc").agg(pl.col("weight").max())
    ref = documents.ids.gather(evidence["doc"].replace(-1, None)).fill_null("")

    phrases = pl.concat(used or [reasons[0].clear()]).select("row", "text").unique()
    terms = photo_terms(documents.timeline.photos.select("tags", "title")[rows]).distinct()
    words = phrases.select("row", term=pl.col("text").str.split(" ")).explode("term", empty_as_null=False)
    squashed = phrases.select("row", term=pl.col("text").str.replace_all(" ", "", literal=True))
    kept = pl.concat([squashed, words]).unique().with_columns(kept=True)
    terms = terms.join(kept, on=["row", "term"], how="left", maintain_order="left").fill_null(False)
    return [results.evidence_lists(evidence.with_columns(ref=ref), len(rows)), *results.term_lists(terms, len(rows))]


def _listed(sites: Sites, chosen: np.ndarray) -> pl.DataFrame:
    row, table = sites.row[chosen], sites.anchors.table
    columns = {"row": np.nonzero(chosen)[0], "doc": sites.anchors["doc"][row].astype(np.int64)}
    return pl.DataFrame(columns | {name: table[name].gather(row) for name in ("kind", "text")})
