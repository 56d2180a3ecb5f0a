"""Why a photo is where it is."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User

from locator.models.estimates import Estimate, Status
from locator.models.library import Photo, Post
from locator.placing import estimator, text
from locator.placing.geo import distance_km
from locator.placing.results import CLUELESS_RADIUS_KM
from locator.placing.settings import Settings
from locator.services import catalog, evidence, model_store

OWN_WORDS = ("tag", "title", "album", "description", "vocabulary")
MOST_REASONS = 8
LONGEST_STRETCH = 280
HEADINGS = {
    "tag": "Its tag",
    "title": "Its title",
    "album": "Its album",
    "description": "Its description",
    "vocabulary": "Your other photos tie this word to the spot",
    "home_town": "Your profile's home town",
    "geotag": "Its own rough geotag",
    "post": "Your post",
    "post_geotag": "The position of your post",
    "photo": "The words of another photo",
    "photo_geotag": "The position of another photo",
}

# A text in pieces, each with whether it is highlighted.
Marked = list[tuple[str, bool]]


@dataclass
class Reason:
    heading: str
    weight: float
    quote: Marked
    when: datetime | None = None
    photo: Photo | None = None


def present_place(user: User, photo: Photo) -> dict[str, Any] | None:
    """The photo's row of the catalog."""
    rows = catalog.catalog(user)
    index = rows["pk"].index_of(photo.pk)
    return None if index is None else rows.row(index, named=True)


def photo_view(user: User, photo: Photo) -> dict[str, Any]:
    """What a map of one photo shows: its `place`, `estimate`, `regions` and, where it is known, the `truth`."""
    row = present_place(user, photo)
    stored = Estimate.objects.filter(owner=user, photo=photo).first()
    return _view(row, {name: getattr(stored, name) for name in evidence.SPOT} | stored.reasons if stored else None)


def alternative_view(user: User, photo: Photo, settings: Settings) -> dict[str, Any]:
    """The same for an estimate made now with other settings. Nothing is stored."""
    photos, posts = evidence.as_imported(user, catalog.workspace(user).generation)
    photos = evidence.corrected(user, photos)
    model = model_store.open_model(model_store.default_model_name())
    result = estimator.estimate(photos, posts, model, settings, only=(photos["id"] == str(photo.pk)).to_numpy())
    return _view(present_place(user, photo), result.row(0, named=True) if result.height else None)


def reasons(user: User, view: dict[str, Any]) -> list[Reason]:
    """The strongest evidence, with each post or neighbouring photo quoted once."""
    grouped: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for item in view["evidence"]:
        source = item["kind"].removesuffix("_geotag") if item["ref"] else item["kind"]
        grouped[source, item["ref"] or item["text"]].append(item)
    strongest = sorted(grouped.items(), key=lambda entry: -sum(item["weight"] for item in entry[1]))[:MOST_REASONS]
    refs = {kind: [items[0]["ref"] for (source, _), items in strongest if source == kind] for kind in ("post", "photo")}
    posts = {str(post.pk): post for post in Post.objects.of(user).filter(pk__in=filter(None, refs["post"]))}
    photos = {str(photo.pk): photo for photo in Photo.objects.of(user).filter(pk__in=filter(None, refs["photo"]))}

    found = []
    for (source, key), items in strongest:
        words = [item["text"] for item in items if item["text"]]
        reason = Reason(HEADINGS[items[0]["kind"]], sum(item["weight"] for item in items), [])
        if source == "post" and key in posts:
            reason.quote, reason.when = _excerpt(marked([posts[key].text], words)[0]), posts[key].posted
        elif source == "photo" and key in photos:
            reason.photo = photos[key]
            reason.quote, reason.when = _quote_photo(photos[key], words), photos[key].taken
        else:
            reason.quote = [(", ".join(words), True)] if words else []
        found.append(reason)
    return found


def own_words(photo: Photo, view: dict[str, Any]) -> dict[str, Any]:
    """The photo's texts with the words that counted marked, and its tags as "counted", "ignored" or neither."""
    counted = [item["text"] for item in view["evidence"] if item["kind"] in OWN_WORDS]
    albums, tags = photo.album_list, photo.tag_list
    title, description, *names = marked([str(photo), photo.description, *albums, *tags], counted)
    roles = [
        "counted" if _any_marked(as_counted) else "ignored" if all(role for _, role in as_ignored) else ""
        for as_counted, as_ignored in zip(names[len(albums) :], marked(tags, view["ignored"]), strict=True)
    ]
    return {
        "title": title,
        "description": _excerpt(description),
        "albums": list(zip(albums, names, strict=False)),
        "tags": list(zip(tags, roles, strict=True)),
        "ignored": view["ignored"],
    }


def marked(texts: list[str], words: list[str]) -> list[Marked]:
    """Each text in pieces. They are searched together, since a search has a fixed cost of some milliseconds."""
    whole = "\n".join(texts)
    spans = text.spans(whole, words) if words and whole else []
    result, position = [], 0
    for content in texts:
        pieces, stop = [], position + len(content)
        for start, end in spans:
            if position <= start < stop:
                pieces += [(whole[position:start], False), (whole[start:end], True)]
                position = end
        result.append([piece for piece in [*pieces, (whole[position:stop], False)] if piece[0]])
        position = stop + 1
    return result


def _excerpt(pieces: Marked) -> Marked:
    """Without the middle of long stretches in which nothing counted."""
    half = LONGEST_STRETCH // 2
    return [
        (f"{part[:half]} … {part[-half:]}" if len(part) > LONGEST_STRETCH + 20 else part, lit) for part, lit in pieces
    ]


def _any_marked(pieces: Marked) -> bool:
    return any(is_marked for _, is_marked in pieces)


def _quote_photo(photo: Photo, words: list[str]) -> Marked:
    """Its title, and those of its tags and albums that counted."""
    quote, *names = marked([str(photo), *photo.tag_list, *photo.album_list], words)
    for name in filter(_any_marked, names):
        quote += [(" · ", False), *name]
    return quote


def _view(row: dict[str, Any] | None, result: dict[str, Any] | None) -> dict[str, Any]:
    place = {name: row[name] for name in ("status", *evidence.SPOT)} if row else {"status": Status.WAITING.value}
    view: dict[str, Any] = {
        "place": place,
        "estimate": None,
        "truth": None,
        "regions": [],
        "evidence": [],
        "ignored": [],
    }
    if result is None:
        return view
    estimate = {name: result[name] for name in evidence.SPOT} | {"unsure": result["radius_km"] > CLUELESS_RADIUS_KM}
    view |= {"estimate": estimate} | {name: result[name] or [] for name in ("regions", "evidence", "ignored")}
    if place["status"] == Status.GEOTAG:
        error_km = float(distance_km(place["lat"], place["lon"], estimate["lat"], estimate["lon"]))
        view["truth"] = {"lat": place["lat"], "lon": place["lon"], "error_km": error_km}
    return view
