import csv
import dataclasses
import json

import pytest
from django.core.management import CommandError

from locator.services.exporting.formats import FORMATS
from locator.services.exporting.selection import FILTER_KEYS
from locator.services.filters import Filter


@pytest.mark.parametrize("format_key", ["csv", "estimates", "geojson", "kml", "gpx", "exiftool"])
def test_the_command_writes_what_the_browser_downloads(mixed_library, export, user_client, tmp_path, format_key):
    export(format_key, tmp_path / "new" / "out", "--within", 10)
    download = user_client.get(f"/export/{FORMATS[format_key].file_name}?limit=10")
    assert (tmp_path / "new" / "out").read_bytes() == download.content


def test_xmp_writes_a_folder_and_says_what_it_left_out(mixed_library, export, tmp_path):
    said = export("xmp", tmp_path / "out").err
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        f"{name}.jpg.xmp" for name in ("accepted", "confirmed", "country")
    }
    assert "3  new sidecar" in said
    assert "3  not exported: not reviewed" in said


def test_within_limits_the_estimates_of_a_map_and_spares_the_rest(mixed_library, export):
    features = json.loads(export("geojson", "-", "--within", 5).out)["features"]
    assert {each["properties"]["id"] for each in features} == {"geotag", "near", "accepted", "confirmed", "country"}


@pytest.mark.parametrize("query", ["album=Iberia", "http://127.0.0.1:8000/map/?album=Iberia&zoom=4#top"])
def test_the_filter_is_a_query_or_a_whole_address(mixed_library, export, query):
    rows = csv.DictReader(export("estimates", "-", "--filter", query).out.splitlines())
    assert {row["id"] for row in rows} == {"near", "far"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["csv", "--within", "far"], "number of kilometres"),
        (["csv", "--filter", "albun=Iberia"], "not 'albun'"),
        (["csv", "--filter", "from=May"], "“from”"),
        (["csv", "--originals", "."], "--originals goes with"),
        (["csv", "--user", "nobody"], "no account named"),
        (["xmp"], "sidecars need a folder"),
        (["exiftool", "--originals", "no-such-folder"], "no such folder"),
    ],
)
def test_bad_input_is_named_and_costs_no_file(mixed_library, export, tmp_path, arguments, message):
    (tmp_path / "out").write_text("earlier")
    with pytest.raises(CommandError, match=message):
        export(arguments[0], tmp_path / "out", *arguments[1:])
    assert (tmp_path / "out").read_text() == "earlier"


def test_exports_know_every_filter_of_the_workspace():
    """One that they did not know would be dropped, and the export would hold too much."""
    assert len(FILTER_KEYS) == len(dataclasses.fields(Filter))


def test_a_dry_run_writes_no_file(mixed_library, export, tmp_path):
    assert "Would write 5 of 9 photos" in export("gpx", tmp_path / "out", "--dry-run").err
    assert not (tmp_path / "out").exists()
