"""Places that the owner can pick: saved ones, recently used ones, and any in the gazetteer."""

import re
from typing import Any

from django.contrib.auth.models import User
from django.db.models import OuterRef, Subquery

from locator.models.estimates import Action, Decision, SavedPlace, Status
from locator.services import model_store
from locator.services.evidence import SPOT
from locator.services.review import Spot

MOST_FOUND = 7
MOST_RECENT = 3
ACTIONS_SEARCHED = 12
TYPED_POSITION_KM = 0.05
POSITION = re.compile(r"(-?\d+(?:\.\d+)?)\s*[, ]\s*(-?\d+(?:\.\d+)?)")


def suggestions(user: User, text: str) -> list[dict[str, Any]]:
    """Each has the fields of a `Spot`, a `kind`, and for a saved place its `id` and `name`."""
    text = text.strip()
    saved = [
        place | {"kind": "saved"}
        for place in SavedPlace.objects.filter(owner=user).values("id", "name", *SPOT)
        if text.casefold() in place["name"].casefold()
    ]
    kind, others = ("found", _search(text)) if text else ("recent", recent(user))
    known = {(place["lat"], place["lon"]) for place in saved}
    return saved + [spot._asdict() | {"kind": kind} for spot in others if (spot.lat, spot.lon) not in known]


def save(user: User, name: str, spot: Spot) -> None:
    SavedPlace.objects.update_or_create(owner=user, name=name, defaults=spot.named()._asdict())


def _search(text: str) -> list[Spot]:
    if position := POSITION.fullmatch(text):
        lat, lon = map(float, position.groups())
        return [Spot(lat, lon, TYPED_POSITION_KM).named()] if abs(lat) <= 90 and abs(lon) <= 180 else []
    gazetteer = model_store.open_model(model_store.default_model_name()).gazetteer
    return [Spot(place.lat, place.lon, place.radius_km, place.name) for place in gazetteer.search(text, MOST_FOUND)]


def recent(user: User) -> list[Spot]:
    one_decision = Decision.objects.filter(action=OuterRef("pk")).values("pk")[:1]
    actions = Action.objects.filter(owner=user).order_by("-pk").annotate(example=Subquery(one_decision))
    examples = list(actions.values_list("example", flat=True)[:ACTIONS_SEARCHED])
    confirmed = Decision.objects.filter(pk__in=examples, status=Status.CONFIRMED).order_by("-pk")
    return list(dict.fromkeys(Spot(*spot) for spot in confirmed.values_list(*SPOT)))[:MOST_RECENT]
