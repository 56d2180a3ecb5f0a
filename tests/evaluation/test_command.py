import csv
import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command


@pytest.fixture
def evaluate(model, tmp_path):
    def run(*arguments):
        call_command(
            "evaluate", *map(str, arguments), "--model", str(model.store.folder), "--out", str(tmp_path / "out")
        )
        with (tmp_path / "out" / "report.csv").open(encoding="utf-8") as file:
            return {row["run"]: row for row in csv.DictReader(file)}

    return run


def test_the_preset_writes_three_files_with_the_same_figures(evaluate, files, tmp_path):
    rows = evaluate(files.photos, files.posts, "--truth", files.truth, "--preset", "slides", "--sweep", "mix=0,0.8,1")

    assert len(rows) == 12
    # Only a post places each owner's untagged photo, and only its tag places each of the others.
    assert float(rows["spread-filter"]["within_10km"]) == 75
    assert float(rows["2-days"]["within_10km"]) == 100
    assert [float(rows[f"mix={value}"]["within_10km"]) for value in (0, 0.8, 1)] == [50, 100, 75]
    report = json.loads((tmp_path / "out" / "report.json").read_text(encoding="utf-8"))
    assert {run["name"]: run["typical_km"] for run in report["runs"]} == {
        name: pytest.approx(float(row["typical_km"])) for name, row in rows.items()
    }
    page = (tmp_path / "out" / "report.html").read_text(encoding="utf-8")
    assert all(
        words in page for words in ("another data set", "Our reading", "Sweep: λ", "Fusion is not from the paper")
    )


def test_rows_that_need_posts_are_unavailable_without_any(evaluate, files):
    rows = evaluate(files.photos, "--truth", files.truth, "--preset", "slides", "--sweep", "days=1,2")
    unavailable = {name for name, row in rows.items() if "unavailable" in row["note"] and not row["typical_km"]}
    assert unavailable == {"tweets-only", "2-days", "20-days", "2-days-population", "days=1", "days=2"}


def test_another_systems_predictions_are_scored(evaluate, files, tmp_path):
    lines = files.truth.read_text().splitlines()
    predictions = tmp_path / "theirs.csv"
    predictions.write_text("\n".join([lines[0], *reversed(lines[7:])]))  # perfect, but 6 of 24 are missing
    rows = evaluate(files.photos, "--truth", files.truth, "--predictions", predictions, "--thresholds", "0.5")
    assert list(rows) == ["paper", "fusion", "theirs"]
    assert float(rows["theirs"]["within_0.5km"]) == 75
    assert float(rows["theirs"]["typical_km"]) == pytest.approx(20015.1**0.25, rel=1e-4)


def test_a_truth_table_inside_the_folder_is_not_read_as_geotags(evaluate, files, tmp_path):
    (folder := tmp_path / "set").mkdir()
    for file in (files.photos, files.truth):
        shutil.copy(file, folder)
    (folder / "README.md").write_text("About this set")
    separate = evaluate(files.photos, "--truth", files.truth)
    assert evaluate(folder, "--truth", folder / "truth.csv") == separate
    assert evaluate(files.photos, files.truth, "--truth", files.truth) == separate  # as `set/*` gives them


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["photos"], "none has an exact geotag"),
        (["posts"], "hold no photos"),
        (["corpus"], "trained on these photos"),
        (["photos", "--truth", "corpus"], "none is in the truth table"),
        (["photos", "--truth", "photos"], "photos.csv: .*no lat and lon"),
        (["photos", "--truth", "truth", "--compare", "paper", "nothing"], "no run named 'nothing'"),
    ],
)
def test_bad_input_gets_one_line(evaluate, files, arguments, message):
    with pytest.raises(CommandError, match=message):
        evaluate(*(getattr(files, argument, argument) for argument in arguments))


def test_the_example_in_the_docs_runs_without_django(files, tmp_path):
    root = Path(__file__).parents[2]
    example = re.search(r"```python\n(.*?)```", (root / "docs" / "api.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    shutil.copy(files.corpus, tmp_path / "corpus.csv")
    checks = """
assert figures["within_10km"] == 100
assert scores.shape == (len(test), model.info["cells"])
assert northern["lat"].min() > 0 > estimates["lat"].min()
assert "django" not in sys.modules
"""
    script = f"import sys; sys.path.insert(0, {str(root)!r})\n{example}{checks}"
    result = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, encoding="utf-8")
    assert result.returncode == 0, result.stderr
