"""Describe each candidate by every source's support for it. One network turns that into probabilities."""

import numpy as np

from locator.placing import geo
from locator.placing.fusion.candidates import Candidates
from locator.placing.fusion.evidence import Evidence
from locator.placing.fusion.networks import SCALES_KM, log_odds
from locator.placing.fusion.sites import Group, Sites
from locator.placing.gazetteer import Gazetteer
from locator.placing.gazetteer.kinds import Kind

# A site's density is measured against an even spread over about a continent.
_BAND_DENSITY = (2500 / SCALES_KM) ** 2
_SUMS = len(SCALES_KM) + 6
_MAXIMA = 2


def fitted_on() -> str:
    return (
        "Fusion's networks were fitted on the benchmark's two Flickr corpora (320,000 photos by 25,000 owners), "
        "its 15 development libraries and its 30 development Twitter archives. On those libraries and archives "
        "their figures are flattering; docs/accuracy.md gives the cross-validated ones."
    )


def nearness(sites: Sites, vectors: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The density of shape (photos, sites, points), and the summed support of shape (scales, photos, points)."""
    squared = geo.squared_chords(sites.anchors.vectors[sites.row], vectors)
    bands = np.diff(sites.within, axis=2, prepend=np.float32(0)).clip(0) * _BAND_DENSITY
    density, kernel = np.zeros_like(squared), np.empty_like(squared)
    sums = np.empty((len(SCALES_KM), len(vectors), vectors.shape[1]), np.float32)
    for scale, km in enumerate(SCALES_KM):
        np.add(squared, km * km, out=kernel)
        np.divide(km * km, kernel, out=kernel)
        kernel *= kernel
        sums[scale] = (np.ascontiguousarray(sites.within[:, None, :, scale]) @ kernel)[:, 0]
        kernel *= bands[:, :, scale, None]
        density += kernel
    return density, sums


def _support(
    sites: Sites, candidates: Candidates, vectors: np.ndarray, gazetteer: Gazetteer
) -> tuple[np.ndarray, np.ndarray]:
    """What adds up over a group's sources, and what takes their maximum; both (n, photos, candidates)."""
    density, near = nearness(sites, vectors)
    sides = np.stack([sites.earlier, ~sites.earlier], axis=1).astype(np.float32) @ density
    np.log1p(density, out=density)
    located_in = sites.anchors.located_in[sites.row]
    shared = [
        np.ascontiguousarray(sites.within[:, None, :, scale])
        @ (gazetteer[area][located_in][:, :, None] == gazetteer[area][candidates.located_in][:, None]).astype(
            np.float32
        )
        for area, scale in (("state", 3), ("country", 4))
    ]
    total = np.broadcast_to(sites.within[:, :, 3].sum(axis=1, keepdims=True), near.shape[1:])
    agreeing = np.ascontiguousarray(sites.within[:, None, :, 3]) @ density
    sums = np.concatenate([near, [shared[0][:, 0], shared[1][:, 0], total, agreeing[:, 0], sides[:, 0], sides[:, 1]]])
    surest = np.broadcast_to(sites.within[:, :, 2].max(axis=1, keepdims=True), total.shape)
    return sums, np.stack([density.max(axis=1), surest])


def features(rows: np.ndarray, all_sites: list[Sites], candidates: Candidates, evidence: Evidence) -> np.ndarray:
    """Shape (photos, candidates, features)."""
    documents, gazetteer, shape = evidence.documents, evidence.documents.gazetteer, candidates.lat.shape
    vectors = geo.unit_vectors(candidates.lat, candidates.lon)
    # The last group is that of all the evidence together.
    sums, maxima = (np.zeros((len(Group) + 1, count, *shape), np.float32) for count in (_SUMS, _MAXIMA))
    for sites in all_sites:
        added, highest = _support(sites, candidates, vectors, gazetteer)
        sums[sites.group] += added
        np.maximum(maxima[sites.group], highest, out=maxima[sites.group])
    sums[-1], maxima[-1] = sums[: Group.PRIOR].sum(axis=0), maxima[: Group.PRIOR].max(axis=0)
    sums[:, :-3] *= 20
    np.log1p(sums, out=sums)

    town, country = gazetteer["town"][candidates.located_in], gazetteer["country"][candidates.located_in]
    named = candidates.place >= 0
    kind, spoken = np.where(named, gazetteer["kind"][candidates.place], -1), gazetteer["language_shares"]
    languages = evidence.languages.of(rows)
    corpus = evidence.regions.features(rows, candidates.lat, candidates.lon) if evidence.regions else [0] * 4
    own = [
        *np.moveaxis(gazetteer["town_density"][town], -1, 0),
        *np.moveaxis(log_odds(candidates.within), -1, 0),
        gazetteer["fame"][town],
        gazetteer["fame"][candidates.place] * named,
        np.log(gazetteer["radius_km"][candidates.place] + 1) * named,
        kind == Kind.TOWN,
        kind == Kind.HUB,
        kind >= Kind.AIRPORT,
        (candidates.group >= Group.NEAR_GEOTAGS) & (candidates.group <= Group.VOCABULARY),
        np.log(gazetteer.countries["gdp_per_head"].to_numpy())[country],
        spoken[country, 0],
        *(np.log(0.01 + np.take_along_axis(shares @ spoken.T, country, axis=1)) for shares in languages),
        *(shares[:, :1] for shares in languages),
        np.log1p(np.minimum(documents.doubt[rows, None], 100)),
        *evidence.rhythm.features(rows, candidates.lon),
        *corpus,
        evidence.regions is not None,
    ]
    blocks = [
        sums.reshape(-1, *shape),
        maxima.reshape(-1, *shape),
        *(np.broadcast_to(value, (1, *shape)) for value in own),
    ]
    return np.moveaxis(np.concatenate(blocks, dtype=np.float32, casting="unsafe"), 0, -1)
