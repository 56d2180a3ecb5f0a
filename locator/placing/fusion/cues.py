"""Words that show whether a text is about being at a place, or about going there, remembering it or reading of it."""

from functools import cache

import numpy as np
import polars as pl

from locator.placing.text import Tokens, fold_all

BEFORE = {
    "in": "in en im em na no nel nella w i v dans",
    "at": "at @ bei am au auf op på",
    "to": "to nach vers towards naar into hacia till for",
    "from": "from aus von leaving left desde depuis van goodbye bye",
    "near": "near around outside over downtown through via above between central north south east west",
    "greeting": "hello hi visiting exploring morning sunny rainy beautiful lovely",
    "of": "of de del di du da do der des",
    "article": "the a an le la el il die das",
    "comma": ", · / |",
    "hash": "#",
    "bracket": "(",
    "stop": '. ! ? : ; – — "',
}
AFTER = {
    "comma": ", · / |",
    "stop": ". ! ? ; ) – — (",
    "colon": ":",
    "street": "street st road rd ave avenue blvd boulevard lane drive way square strasse straße highway hwy",
    "building": "airport station zoo museum hotel university college cathedral castle bridge center centre hall 駅 空",
    "landscape": "beach park bay harbour harbor lake river valley island mountain falls canyon national state county",
    "town": "city downtown skyline area trip marathon festival international 市 県",
    "owning": "s",
    "now": "today tonight now this for with again で に",
    "verb": "is has was says and will",
}
ANYWHERE = {
    "here": "here arrived landed arriving welcome back home hier angekommen aquí ici llegamos arrivé",
    "now": "now today tonight morning afternoon evening just currently heute jetzt hoy ahora aujourd oggi vandaag",
    "senses": "beautiful lovely sunny rain raining snow weather view sunset walk walking enjoying lunch dinner "
    "breakfast coffee beer drinking waiting sitting hotel",
    "travel": "flight train plane airport heading headed boarding driving flying bus trip route way "
    "bound off zug vuelo",
    "plan": "tomorrow next will ll going soon wait booked tickets anyone planning hope hoping forward coming join "
    "morgen mañana demain week month",
    "memory": "last ago remember miss missing was were yesterday throwback tbt wish years gestern ayer hier latergram",
    "news": "via news breaking says said killed dead police government vote law war report study earthquake president",
    "sport": "game win wins vs beat team score match fans season",
    "self": "i im me my we our us ich wir yo je nous ik",
    "other": "you your u he she they du",
    "question": "?",
    "check-in": "@",
    "quoted": "rt mt",
}
# In a repost, "here", "tomorrow" and "we" are somebody else's.
TRUE_OF_ANY_WRITER = sum(1 << list(ANYWHERE).index(name) for name in ("news", "sport", "quoted"))


def marks(tokens: Tokens, groups: dict[str, str]) -> np.ndarray:
    """For each token, a bit for each group that holds it."""
    # Punctuation folds to nothing, so it goes by its spelling.
    forms = tokens.folded.zip_with(tokens.folded != "", tokens.spellings.str.replace("^ - $", "–"))
    bits = np.zeros(len(forms), np.uint16)
    for bit, words in enumerate(groups.values()):
        bits[forms.is_in(_forms(words)).to_numpy()] |= 1 << bit
    return bits[tokens.spelling]


@cache
def _forms(words: str) -> pl.Series:
    listed = pl.Series(words.split())
    return pl.concat([fold_all(listed), listed]).implode()


def unpacked(bits: np.ndarray, groups: dict[str, str]) -> np.ndarray:
    """Shape (n, groups)."""
    return (bits >> np.arange(len(groups), dtype=np.uint16)[:, None] & 1).T


def has(bits: np.ndarray, groups: dict[str, str], name: str) -> np.ndarray:
    return bits >> list(groups).index(name) & 1 > 0
