"""Why a photo is where it is."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.contrib.auth.models import User
from django.utils.text import Truncator

from locator.models.estimates import Estimate, Status
from locator.models.library import Photo, Post
from locator.placing import estimator, text
from locator.placing.geo import distance_km
from locator.placing.results import CLUELESS_RADIUS_KM
from locator.placing.settings import Settings
from locator.services import catalog, digests, evidence, model_store

OWN_WORDS = ("tag", "title", "album", "description", "vocabulary")
MOST_REASONS = 8
LONGEST_HEADLINE = 140
LONGEST_STRETCH = 280
HEADINGS = {
    "tag": "Its tags",
    "title": "Its title",
    "album": "Its album",
    "description": "Its description",
    "vocabulary": "Words that your geotags tie to the spot",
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
    others: int = 0  # further posts or photos that say the very same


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
    imported, model_name = catalog.workspace(user).imported, model_store.default_model_name()
    photos, posts = evidence.as_imported(user, imported)
    photos, model, digest = evidence.corrected(user, photos), model_store.open_model(model_name), None
    if settings.method == "fusion":
        digest = digests.stored(user, model) if settings.posts else digests.without_posts(user, imported, model_name)
    result = estimator.estimate(photos, posts, model, settings, only=photos["id"] == str(photo.pk), digest=digest)
    return _view(present_place(user, photo), result.row(0, named=True) if result.height else None)


def headline(photo: Photo) -> str:
    return photo.title or Truncator(photo.description).chars(LONGEST_HEADLINE) or photo.file_name or "Untitled"


def reasons(user: User, view: dict[str, Any]) -> list[Reason]:
    """The strongest evidence: one line for each kind of its own words, and for each post or neighbouring photo."""
    grouped: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for item in view["evidence"]:
        grouped[item["kind"].removesuffix("_geotag"), item["ref"]].append(item)
    refs = {kind: [ref for source, ref in grouped if source == kind and ref] for kind in ("post", "photo")}
    posts = {("post", str(post.pk)): post for post in Post.objects.of(user).filter(pk__in=refs["post"])}
    photos = {("photo", str(photo.pk)): photo for photo in Photo.objects.of(user).filter(pk__in=refs["photo"])}

    texts = {key: [post.text] for key, post in posts.items()} | {key: _texts(photo) for key, photo in photos.items()}
    named = [item["text"] for item in view["evidence"] if item["ref"] and item["text"]]
    pieces = iter(marked([content for contents in texts.values() for content in contents], named))
    quotes = {key: _quote([next(pieces) for _ in contents]) for key, contents in texts.items()}

    found: dict[tuple, Reason] = {}
    for key, items in grouped.items():
        words = dict.fromkeys(item["text"] for item in items if item["text"])
        quote = quotes.get(key) or [piece for word in words for piece in ((", ", False), (word, True))][1:]
        when = posts[key].posted if key in posts else photos[key].taken if key in photos else None
        weight = sum(item["weight"] for item in items)
        heading = HEADINGS[items[0]["kind"]]
        if same := found.get((heading, *quote)):
            same.weight, same.others = same.weight + weight, same.others + 1
        else:
            found[heading, *quote] = Reason(heading, weight, quote, when, photos.get(key))
    return sorted(found.values(), key=lambda reason: -reason.weight)[:MOST_REASONS]


def own_words(photo: Photo, view: dict[str, Any]) -> dict[str, Any]:
    """The photo's texts with the words that counted marked, and its tags as "counted", "ignored" or neither."""
    counted = [item["text"] for item in view["evidence"] if item["kind"] in OWN_WORDS]
    albums, tags = photo.album_list, photo.tag_list
    title, description, *names = marked(_texts(photo), counted)
    roles = [
        "counted" if _words(as_counted) else "ignored" if all(role for _, role in as_ignored) else ""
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


def _texts(photo: Photo) -> list[str]:
    title = headline(photo)
    return [title, "" if photo.description == title else photo.description, *photo.album_list, *photo.tag_list]


def _excerpt(pieces: Marked) -> Marked:
    """Without the middle of long stretches in which nothing counted."""
    half = LONGEST_STRETCH // 2
    return [
        (f"{part[:half]} … {part[-half:]}" if len(part) > LONGEST_STRETCH + 20 else part, lit) for part, lit in pieces
    ]


def _words(pieces: Marked) -> set[str]:
    return {part.casefold() for part, is_marked in pieces if is_marked}


def _quote(texts: list[Marked]) -> Marked:
    """A post, or a photo's title followed by those of its other texts that add a word that counted."""
    quote = _excerpt(texts[0])
    for pieces in texts[1:]:
        if _words(pieces) - _words(quote):
            quote += [(" · ", False), *_excerpt(pieces)]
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
