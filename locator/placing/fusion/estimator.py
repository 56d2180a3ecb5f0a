"""Sites from every source, then candidates, then the ranker's belief, then a place with its reasons."""

from collections.abc import Callable

import numpy as np
import polars as pl

from locator.placing import geo, results
from locator.placing.fusion import ranker, reasons
from locator.placing.fusion.belief import Belief, confined, hedged
from locator.placing.fusion.candidates import Candidates, choose
from locator.placing.fusion.digest import Digest, read, updated
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.evidence import Evidence, worded
from locator.placing.fusion.networks import Networks, shipped_networks
from locator.placing.fusion.periods import Periods
from locator.placing.fusion.sites import Sites, gather
from locator.placing.model import Model
from locator.placing.settings import Settings
from locator.placing.timeline import Timeline


class FusionEstimator:
    batch_size = 1000

    def __init__(self, evidence: Evidence, networks: Networks, top_k: int = Settings.top_k) -> None:
        self.evidence, self.networks, self.top_k = evidence, networks, top_k
        self.sources, self.gazetteer = evidence.with_derived(networks), evidence.documents.gazetteer
        vague = pl.col("lat").is_not_null() & ~pl.col("exact")
        photos = evidence.documents.timeline.photos
        self._geotags = photos.select("lat", "lon", pl.col("accuracy_km").clip(1), vague=vague)

    @classmethod
    def prepare(
        cls,
        timeline: Timeline,
        rows: np.ndarray,
        model: Model,
        settings: Settings,
        earlier: Digest | None,
        keep: Callable[[Digest], None] | None,
    ) -> "FusionEstimator":
        networks, periods = shipped_networks(), Periods(timeline)
        if earlier is None:
            documents = Documents(timeline, model.gazetteer)
            digest = read(documents, periods, networks)
        else:
            documents = Documents(timeline, model.gazetteer, worded(timeline, rows))
            digest = updated(earlier, timeline, periods, model.gazetteer, networks)
        if keep and digest is not earlier:
            keep(digest)
        return cls(Evidence(documents, periods, digest, model, rows, settings.left_out), networks, settings.top_k)

    def survey(self, rows: np.ndarray) -> tuple[list[Sites], Candidates, np.ndarray]:
        """The photos' sites, candidates and the candidates' features."""
        sites = [found for source in self.sources if (found := gather(source, rows, self.networks))]
        candidates = choose(sites)
        return sites, candidates, ranker.features(rows, sites, candidates, self.evidence)

    def place(self, rows: np.ndarray, explain: bool) -> pl.DataFrame:
        sites, candidates, features = self.survey(rows)
        mixture = hedged(self.networks.mixture(features, candidates.present), candidates)
        geotags = self._geotags[rows]
        if (vague := geotags["vague"].to_numpy()).any():
            own = geotags.fill_null(1)
            narrowed = confined(
                mixture, candidates, geo.unit_vectors(own["lat"], own["lon"]), own["accuracy_km"].to_numpy()
            )
            mixture[vague] = narrowed[vague]
        belief = Belief(candidates, mixture)
        point, radius = belief.point, belief.radius_km()
        lat, lon = geo.lat_lon(point)
        named = reasons.named_place(sites, point, radius, self.gazetteer["radius_km"])
        place = self.gazetteer.describe(lat, lon, radius, named)
        frame = pl.DataFrame({"lat": lat, "lon": lon, "radius_km": radius, "place": place})
        if not explain:
            return frame
        return frame.with_columns(
            self._regions(belief), *reasons.reason_lists(rows, sites, point, self.evidence.documents)
        )

    def _regions(self, belief: Belief) -> pl.Series:
        regions, candidates = belief.regions(self.top_k), belief.candidates
        at = regions.photo, regions.candidate
        lat, lon = candidates.lat[at], candidates.lon[at]
        names = self.gazetteer.describe(lat, lon, regions.radius_km, candidates.place[at])
        frame = pl.DataFrame(
            {"probability": regions.probability, "lat": lat, "lon": lon, "radius_km": regions.radius_km}
        )
        return results.region_lists(regions.photo, frame, regions.bounds, names, len(belief.best))
