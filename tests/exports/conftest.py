import itertools
import json
import shutil
import subprocess
import zlib
from datetime import UTC, datetime

import pytest
from django.core.management import call_command
from PIL import ExifTags, Image

from locator.models.estimates import Action, Decision, Estimate
from locator.models.library import Photo
from locator.services import catalog


@pytest.fixture
def awkward_text():
    """Markup, template syntax and characters that one format or another gives a meaning."""
    return '</script><img src=x onerror="window.ran=1"> {{ 7*7 }} {% x %} ]]> $[name] Tom & "Zoë", 東京 🙂'


@pytest.fixture
def add_photo(user):
    """Adds a photo whose place has the given status."""
    numbers = itertools.count(1)

    def add(status, lat=38.7223, lon=-9.1393, radius_km=2.0, place="Lisbon, Portugal", regions=(), **fields):
        owner = fields.setdefault("owner", user)
        fields.setdefault("source_id", str(next(numbers)))
        if taken := fields.get("taken"):
            fields["taken"] = datetime.fromisoformat(taken).replace(tzinfo=UTC)
        photo = Photo.objects.create(**({"lat": lat, "lon": lon} if status == "geotag" else {}) | fields)
        spot = {"lat": lat, "lon": lon, "radius_km": radius_km, "place": place}
        if status == "estimate":
            reasons = json.dumps({"regions": regions, "evidence": [], "terms": [], "ignored": []}).encode()
            Estimate.objects.create(photo=photo, owner=owner, basis=0, packed_reasons=zlib.compress(reasons), **spot)
        elif status in ("accepted", "confirmed", "no_place"):
            action = Action.objects.create(owner=owner)
            spot = {} if status == "no_place" else spot
            Decision.objects.create(owner=owner, action=action, photo=photo, status=status, **spot)
        catalog.photos_changed(owner)
        return photo

    return add


@pytest.fixture
def mixed_library(add_photo, other_user):
    """A photo of every status, with its title as its id, and a photo of another account."""
    for title, status, *spot in (
        ("geotag", "geotag", 48.8584, 2.2945),
        ("near", "estimate", 41.1496, -8.611, 4.0, "Porto, Portugal"),
        ("far", "estimate", 40.4168, -3.7038, 22.0, "Madrid, Spain"),
        ("clueless", "estimate", 40.0, -100.0, 9000.0, ""),
        ("accepted", "accepted", -33.8688, 151.2093, 3.0, "Sydney, Australia"),
        ("confirmed", "confirmed", -23.5874, -46.6576, 0.1, "São Paulo, Brazil"),
        ("country", "accepted", 36.0, 138.0, 600.0, "Japan"),
        ("screenshot", "no_place"),
        ("waiting", "waiting"),
    ):
        album = "Iberia" if title in ("near", "far") else ""
        add_photo(status, *spot, source_id=title, title=title, file_name=f"{title}.jpg", albums=album)
    add_photo("confirmed", owner=other_user, source_id="theirs", title="theirs", file_name="theirs.jpg")


@pytest.fixture
def export(user, capsys):
    """Runs the command, and returns what it printed."""

    def run(format_key, out, *options):
        call_command("export", "--user", user.username, "--format", format_key, "--out", str(out), *map(str, options))
        return capsys.readouterr()

    return run


@pytest.fixture
def exiftool():
    """Reads a file's tags, as numbers where they are."""
    if not shutil.which("exiftool"):
        pytest.skip("exiftool is not on PATH")

    def read(*paths):
        answer = subprocess.run(["exiftool", "-json", "-n", "-G1", "-a", *paths], capture_output=True, check=True)
        found = json.loads(answer.stdout)
        return found if len(paths) > 1 else found[0]

    return read


@pytest.fixture
def originals(tmp_path):
    folder = tmp_path / "My pictures"
    folder.mkdir()
    return folder


@pytest.fixture
def add_original(originals):
    def add(name, taken=None, camera=None, geotagged=False):
        exif = Image.Exif()
        if taken:
            exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken.replace("-", ":")
        if camera:
            exif[ExifTags.Base.Model] = camera
        if geotagged:
            exif.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (10.0, 0.0, 0.0), 3: "E", 4: (20.0, 0.0, 0.0)})
        path = originals / name
        path.parent.mkdir(parents=True, exist_ok=True)
        # Most raw files are TIFF inside.
        kind = {".nef": "TIFF"}.get(path.suffix.lower())
        Image.new("RGB", (8, 8)).save(path, kind, exif=exif.tobytes())
        return path

    return add
