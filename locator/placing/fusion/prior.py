"""The last resort: where most of the people who write the photo's language live."""

import numpy as np
import polars as pl

from locator.placing.arrays import summed, top_columns
from locator.placing.fusion.digest import Digest
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.periods import Periods
from locator.placing.fusion.sites import Anchors, Group, Proposal
from locator.placing.gazetteer import Gazetteer

_AROUND_A_HUB = np.array([0.01, 0.08, 0.2, 0.5, 0.9], np.float32)


class Languages:
    def __init__(self, documents: Documents, periods: Periods, digest: Digest) -> None:
        self._documents = documents
        by_period = digest.periods["languages"].to_numpy()
        by_owner = summed(by_period, np.arange(len(periods)), periods.person, len(documents.timeline.owners))
        self._by_owner = by_owner / by_owner.sum(axis=1, keepdims=True)

    def of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The probability of each language, for each photo and for its owner."""
        return self._documents.languages(rows), self._by_owner[self._documents.person[rows]]


class LanguageHubs:
    group, most = Group.PRIOR, 6
    network: str | None = None

    def __init__(self, languages: Languages, gazetteer: Gazetteer) -> None:
        self._languages = languages
        hubs = gazetteer["language_hubs"]
        towns, column = np.unique(hubs, return_inverse=True)
        self._shares = np.zeros((len(hubs), len(towns)), np.float32)
        np.add.at(
            self._shares, (np.arange(len(hubs))[:, None], column.reshape(hubs.shape)), gazetteer["language_hub_shares"]
        )
        table = pl.DataFrame({"place": towns, "lat": gazetteer["lat"][towns], "lon": gazetteer["lon"][towns]})
        self._anchors = Anchors(table, gazetteer)

    def propose(self, rows: np.ndarray) -> Proposal:
        of_photo, of_owner = self._languages.of(rows)
        shares = (of_photo + of_owner) / 2 @ self._shares
        hubs = top_columns(shares, self.most)
        photo, row = np.repeat(np.arange(len(rows)), self.most), hubs.ravel()
        return Proposal(self._anchors, photo, row, shares[photo, row, None] * _AROUND_A_HUB)
