"""A place on its way into a photo, through a sidecar or exiftool."""

from typing import NamedTuple

from locator.formats.writers import marker


class Geotag(NamedTuple):
    """Either a position or, for a place too vague for one, names."""

    source: str
    radius_km: float
    lat: float | None = None
    lon: float | None = None
    state: str = ""
    country: str = ""
    country_code: str = ""

    @property
    def radius_m(self) -> int:
        return round(self.radius_km * 1000)

    @property
    def mark(self) -> str:
        if self.lat is None or self.lon is None:
            return f"{marker.CREATOR} {self.source}"
        return marker.mark(self.source, self.lat, self.lon)
