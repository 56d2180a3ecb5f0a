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
_REASONS_PER_SOURCE = 4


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
    schema = {"row": pl.Int64, "kind": pl.String, "text": pl.String, "doc": pl.Int64, "weight": pl.Float32}
    reasons, geographic = [pl.DataFrame(schema=schema)], [pl.DataFrame(schema=schema).select("row", "text")]
    for sites in all_sites:
        if sites.group in (Group.REGIONS, Group.PRIOR):
            continue
        weights = support(sites, point)
        order = np.argsort(-weights, axis=1, kind="stable")[:, :_REASONS_PER_SOURCE]
        photo, rank = np.nonzero(np.take_along_axis(weights, order, axis=1) > 0.05)
        at = photo, order[photo, rank]
        found = sites.anchors.table.select("kind", "text", "doc")[sites.row[at]]
        reasons.append(found.with_columns(row=photo, weight=weights[at]).select(*schema).cast(schema))
        if sites.group in _OWN_WORDS:
            photo, slot = np.nonzero(sites.within[..., 3:].mean(axis=2) > _GEOGRAPHIC)
            geographic.append(
                pl.DataFrame({"row": photo, "text": sites.anchors.table["text"].gather(sites.row[photo, slot])})
            )
            geographic.append(reasons[-1].select("row", "text"))
    evidence = pl.concat(reasons)
    # A photo's own words also reach it through its day and its year, and are listed once.
    evidence = evidence.filter(evidence["doc"].to_numpy() != rows[evidence["row"]])
    evidence = evidence.group_by("row", "kind", "text", "doc").agg(pl.col("weight").max())
    ref = documents.ids.gather(evidence["doc"].replace(-1, None)).fill_null("")

    used = pl.concat(geographic).unique()
    words = used.select("row", term=pl.col("text").str.split(" ")).explode("term", empty_as_null=False)
    used = pl.concat([used.select("row", term=pl.col("text").str.replace_all(" ", "", literal=True)), words]).unique()
    terms = photo_terms(documents.timeline.photos.select("tags", "title")[rows]).distinct()
    terms = terms.join(used.with_columns(kept=True), on=["row", "term"], how="left", maintain_order="left")
    terms = terms.with_columns(pl.col("kept").fill_null(False))
    return [results.evidence_lists(evidence.with_columns(ref=ref), len(rows)), *results.term_lists(terms, len(rows))]
