import csv
import subprocess
import sys
from pathlib import Path

import pytest

MANAGE = Path(__file__).parents[2] / "manage.py"


@pytest.fixture
def run(tmp_path):
    (tmp_path / "corpus.csv").write_text(
        "id,owner,lat,lon,tags\n" + "".join(f"{n},o{n},47,9.5,zqxfest\n" for n in range(9))
    )
    (tmp_path / "photos.csv").write_text("id,lat,lon,tags\nb,,,zqxfest\na,59.91,10.75,\n")
    return lambda line: subprocess.run(
        [sys.executable, MANAGE, *line.split()], cwd=tmp_path, capture_output=True, text=True
    )


def test_train_then_locate(run, data_dir):
    assert run("train corpus.csv --out model").returncode == 0
    rows = list(csv.DictReader(run("locate photos.csv --model model --method paper --set D=20").stdout.splitlines()))
    assert list(rows[0]) == ["id", "owner", "lat", "lon", "radius_km", "source", "place"]
    assert [(row["id"], float(row["lat"]), row["source"]) for row in rows] == [
        ("b", 47, "estimate"),
        ("a", 59.91, "geotag"),
    ]
    assert rows[1]["place"] == "Oslo, Norway"
    assert not list(data_dir.glob("*.sqlite3"))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("locate photos.csv --model nowhere", "nowhere"),
        ("locate photos.csv --set days", "days"),
        ("locate photos.csv --out photos.csv", "one of the files"),
        ("train missing.csv --out model", "missing.csv"),
    ],
)
def test_bad_input_gets_one_line(run, line, cause):
    result = run(line)
    assert result.returncode != 0
    assert cause in result.stderr
    assert len(result.stderr.splitlines()) == 1
