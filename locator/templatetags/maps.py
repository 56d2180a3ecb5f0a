"""What static/js/map/base.js needs to know from the server."""

from django import template
from django.conf import settings
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import json_script

register = template.Library()


@register.simple_tag
def map_config() -> str:
    config = {
        "world": static("data/world.json"),
        "worldDetail": static("data/world-detail.json"),
        "towns": reverse("map-towns"),
        "tiles": settings.TILE_URL,
        "tileCredit": settings.TILE_ATTRIBUTION,
    }
    return json_script(config, "map-config")
