"""Evidence from what lies next to a photo in time: a fixed number of anchors on each side, however many there are."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
import polars as pl

from locator.placing import geo
from locator.placing.fusion.clocks import zone_offsets
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.networks import SCALES_KM, feature_matrix, log_odds, one_hot
from locator.placing.fusion.sites import Anchors, Group, Proposal
from locator.placing.timeline import DAY, EPOCH, HOUR, TIME_BITS, Timeline, moments

# Another camera is usually in the same bag, but may be a partner's: it counts as this much further off in time.
_OTHER_CAMERA_HOURS = 1
_SAME_DAY_HOURS = 24
_TOGETHER_KM, _TRAVEL_KM_PER_HOUR = 30, 120
_AGREEMENT_KM = (1.5, 20, 200)
_NO_NEIGHBOUR = 12.0


def _is_weekend(seconds: np.ndarray) -> np.ndarray:
    return ((seconds - EPOCH) // DAY + 3) % 7 >= 5  # 1970 began on a Thursday


class Link(IntEnum):
    PHOTO_GEOTAG = 0
    PHOTO_DAY = 1
    POST_GEOTAG = 2
    POST_DAY = 3
    POST_WORDS = 4
    PHOTO_WORDS = 5


class Photos:
    """What matters about the photos when they are compared in time."""

    def __init__(self, timeline: Timeline) -> None:
        self.person, self.seconds = timeline.photo("person"), timeline.photo("seconds")
        self.blind, self.doubt = timeline.photo("exact"), timeline.photo("doubt")
        offset = timeline.photos["utc_offset"]
        self.knows_utc = offset.is_not_null().to_numpy()
        self.utc = self.seconds - offset.fill_null(0).to_numpy().astype(np.int64) * 60
        self.day_first, self.day_end = timeline.day_rows
        # Numbered across owners; 0 for none.
        self.camera, self.album = (
            timeline.photos.select((pl.col(name) != "") * pl.struct("person", name).rank("dense"))
            .to_series()
            .to_numpy()
            for name in ("camera", "album")
        )


class Track:
    """Anchors from photos or from posts, sorted within groups (owners, cameras or words) to find neighbours in.

    The table needs the columns `doc` and `group`.
    """

    def __init__(
        self, table: pl.DataFrame, documents: Documents, photos: Photos, *, from_posts: bool, hides_day: bool
    ) -> None:
        self._documents, self._photos, self._from_posts, self._hides_day = documents, photos, from_posts, hides_day
        doc, group = table["doc"].to_numpy(), table["group"].to_numpy().astype(np.int64) * 2
        table = table.with_columns(seconds=documents.seconds[doc], order=moments(group, doc))
        if from_posts:
            place = Anchors(table, documents.gazetteer).located_in
            local = documents.seconds[doc] + zone_offsets(documents.gazetteer, place, documents.seconds[doc])
            clocks = [table.with_columns(seconds=local, order=moments(group, local))]
            if photos.knows_utc.any():
                clocks.append(table.with_columns(order=moments(group + 1, documents.seconds[doc])))
            table = pl.concat(clocks)
        self.anchors = Anchors(table.sort("order", maintain_order=True), documents.gazetteer)

    def _clock(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        in_utc = self._photos.knows_utc[rows] & self._from_posts
        return in_utc, np.where(in_utc, self._photos.utc[rows], self._photos.seconds[rows])

    def sides(self, rows: np.ndarray, group: np.ndarray) -> tuple[np.ndarray, ...]:
        """The ranges [first, before) and [after, end) of the anchors that each photo may see."""
        photos, order = self._photos, self.anchors["order"]
        in_utc, seconds = self._clock(rows)
        group = group.astype(np.int64) * 2 + in_utc
        low = high = seconds if self._from_posts else rows
        if self._hides_day:
            low = np.where(photos.blind[rows], photos.day_first[rows], rows)
            high = np.where(photos.blind[rows], photos.day_end[rows], rows)
        keys = group << TIME_BITS, moments(group, low), moments(group, high), group + 1 << TIME_BITS
        return tuple(np.searchsorted(order, key) for key in keys)

    def nearest(self, rows: np.ndarray, group: np.ndarray, each_side: int) -> tuple[np.ndarray, np.ndarray]:
        """Anchors of shape (photos, 2 × each_side), the earlier and then the later ones, and which of them exist."""
        first, before, after, end = (bound[:, None] for bound in self.sides(rows, group))
        steps = np.arange(each_side)
        anchor = np.concatenate([before - 1 - steps, after + steps], axis=1)
        exists = (anchor >= first) & (anchor < end)
        return anchor * exists, exists

    def links(
        self, rows: np.ndarray, anchor: np.ndarray, exists: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, list[np.ndarray]]:
        """For each existing anchor: its photo's position, its slot, and features of how it bears on that photo."""
        anchors, photos, each_side = self.anchors, self._photos, anchor.shape[1] // 2
        doc, seconds = anchors["doc"][anchor], self._clock(rows)[1][:, None]
        ahead = ((anchors["seconds"][anchor] - seconds) / HOUR).astype(np.float32)
        doubt = np.hypot(photos.doubt[rows, None], self._documents.doubt[doc]).astype(np.float32)
        hours = np.hypot(ahead, doubt) + np.float32(0.01)
        same_album = np.zeros(anchor.shape, bool)
        if not self._from_posts:
            camera, album = photos.camera[rows, None], photos.album[rows, None]
            hours += np.float32(_OTHER_CAMERA_HOURS) * (
                (photos.camera[doc] != camera) & (photos.camera[doc] > 0) & (camera > 0)
            )
            same_album = (photos.album[doc] == album) & (album > 0)
        vectors = anchors.vectors[anchor]
        squared = geo.squared_chords(vectors, vectors)
        certainty = anchors["within"][anchor, 2] if "within" in anchors.table else np.float32(1)
        votes = exists * certainty / np.sqrt(hours + 2)
        votes /= votes.sum(axis=1, keepdims=True) + np.float32(1e-9)
        agreement = [((squared < km**2).astype(np.float32) @ votes[..., None])[..., 0] for km in _AGREEMENT_KM]
        log_hours = np.where(exists, np.log(hours), np.float32(_NO_NEIGHBOUR))

        photo, slot = at = np.nonzero(exists)
        # The nearest anchor on the same side may show a move in between, and that on the other may confirm it.
        sides = [slot // each_side * each_side, (1 - slot // each_side) * each_side]
        features = [
            log_hours[at],
            np.minimum(hours[at], 30) / 10,
            ahead[at] / hours[at],
            np.log1p(np.minimum(doubt[at], 8)),
            np.log1p(slot % each_side),
            (anchors["seconds"][anchor[at]] // DAY == seconds[photo, 0] // DAY) & (hours[at] < _SAME_DAY_HOURS),
            same_album[at],
            np.cos(ahead[at] * np.float32(2 * np.pi / 24)) * (doubt[at] < 1),  # people are in one place at one hour
            (_is_weekend(anchors["seconds"][anchor[at]]) == _is_weekend(seconds[photo, 0]))
            & (doubt[at] < _SAME_DAY_HOURS),
            votes[at],
            np.log(exists.sum(axis=1)[photo]),
            *(values[at] for values in agreement),
            *(log_hours[photo, side] for side in sides),
            *(np.where(exists[photo, side], np.log1p(squared[photo, slot, side]) / 2, _NO_NEIGHBOUR) for side in sides),
        ]
        return photo, slot, features


@dataclass(frozen=True)
class OwnCamera:
    """The geotags of each camera on its own, for owners who have several."""

    track: Track
    camera: np.ndarray  # of each photo, or -1
    photos: Photos

    def rules_out(self, rows: np.ndarray, anchors: Anchors, anchor: np.ndarray) -> np.ndarray:
        """Anchors of other cameras that are too far from where the photo's own camera was at about that time."""
        own, exists = self.track.nearest(rows, self.camera[rows], 1)
        seconds = self.track.anchors["seconds"][own]
        exists &= np.abs(seconds - self.photos.seconds[rows, None]) < _SAME_DAY_HOURS * HOUR
        hours = np.abs(anchors["seconds"][anchor][..., None] - seconds[:, None]) / HOUR
        km = np.sqrt(geo.squared_chords(anchors.vectors[anchor], self.track.anchors.vectors[own]))
        apart = (exists[:, None] & (km > _TOGETHER_KM + _TRAVEL_KM_PER_HOUR * hours)).any(axis=2)
        return apart & (self.photos.camera[anchors["doc"][anchor]] != self.photos.camera[rows, None])


@dataclass
class Neighbours:
    track: Track
    groups: np.ndarray  # each photo's group in the track, or -1
    link: Link
    group: Group
    each_side: int
    most: int
    own_camera: OwnCamera | None = None
    network: str | None = "link"

    def propose(self, rows: np.ndarray, furthest: float = np.inf) -> Proposal:
        """Another photo's words count if it lies at most `furthest` rows away."""
        anchors = self.track.anchors
        anchor, exists = self.track.nearest(rows, self.groups[rows], self.each_side)
        if self.link == Link.PHOTO_WORDS:
            apart = np.abs(anchors["doc"][anchor] - rows[:, None])
            exists &= (apart > 0) & (apart <= furthest)
        if self.own_camera:
            exists &= ~self.own_camera.rules_out(rows, anchors, anchor)
        photo, slot, features = self.track.links(rows, anchor, exists)
        row = anchor[photo, slot]
        words = "within" in anchors.table
        values = feature_matrix(
            one_hot(np.full(len(row), self.link), len(Link)),
            log_odds(anchors["within"][row]) if words else np.zeros((len(row), len(SCALES_KM))),
            np.log(anchors["count"][row]) if "count" in anchors.table else np.zeros(len(row)),
            anchors["direction"][row] if words else np.zeros(len(row)),
            *features,
        )
        return Proposal(anchors, photo, row, values, slot < self.each_side)
