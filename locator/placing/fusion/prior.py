"""The last resort: where most of the people who write the photo's language live."""

import numpy as np
import polars as pl

from locator.placing.arrays import top_columns
from locator.placing.fusion.documents import Documents
from locator.placing.fusion.sites import Anchors, Group, Proposal

_AROUND_A_HUB = np.array([0.01, 0.08, 0.2, 0.5, 0.9], np.float32)


class LanguageHubs:
    group, most = Group.PRIOR, 6
    network: str | None = None

    def __init__(self, documents: Documents) -> None:
        gazetteer, self._documents = documents.gazetteer, documents
        hubs = gazetteer["language_hubs"]
        towns, column = np.unique(hubs, return_inverse=True)
        self._shares = np.zeros((len(hubs), len(towns)), np.float32)
        np.add.at(
            self._shares, (np.arange(len(hubs))[:, None], column.reshape(hubs.shape)), gazetteer["language_hub_shares"]
        )
        table = pl.DataFrame({"place": towns, "lat": gazetteer["lat"][towns], "lon": gazetteer["lon"][towns]})
        self._anchors = Anchors(table, gazetteer)

    def propose(self, rows: np.ndarray) -> Proposal:
        of_photo, of_owner = self._documents.languages
        shares = (of_photo[rows] + of_owner[self._documents.person[rows]]) / 2 @ self._shares
        hubs = top_columns(shares, self.most)
        photo, row = np.repeat(np.arange(len(rows)), self.most), hubs.ravel()
        return Proposal(self._anchors, photo, row, shares[photo, row, None] * _AROUND_A_HUB)
