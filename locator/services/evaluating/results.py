"""What an evaluation keeps in its folder, and the reports made from it."""

import hashlib
import json
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from locator.errors import InputError
from locator.evaluation import outcomes, report
from locator.evaluation.report import Figures, View
from locator.evaluation.runs import Run
from locator.models.evaluations import Evaluation
from locator.services.kept_files import scratch_in

FORMAT = 1


class Results:
    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        self.runs = [Run.from_json(run) for run in evaluation.runs]
        self.trial_folder = evaluation.folder / "trial"

    @cached_property
    def layout(self) -> dict[str, Any]:
        file = self.trial_folder / "layout.json"
        layout = json.loads(file.read_text()) if file.exists() else {}
        if layout.get("format") != FORMAT:
            raise InputError(f"The files of “{self.evaluation}” are missing or from another version. Run it again.")
        return layout

    @cached_property
    def available(self) -> dict[str, int]:
        """The place in `runs` of each run that the test data allows."""
        return {run.name: index for index, run in enumerate(self.runs) if run.name in self.layout["available"]}

    def part_file(self, run: int, start: int) -> Path:
        return self.evaluation.folder / f"run-{run}-from-{start}.parquet"

    def scan(self, name: str) -> pl.LazyFrame:
        """The trial's photos, posts or truth."""
        return pl.scan_parquet(self.trial_folder / f"{name}.parquet", glob=False)

    def estimate(self, name: str, number: int) -> dict[str, Any]:
        start = max(start for start, _ in self.layout["parts"] if start <= number)
        part = pl.scan_parquet(self.part_file(self.available[name], start), glob=False)
        return part.slice(number - start, 1).collect().row(0, named=True)

    def gather(self) -> None:
        """Writes what reports and review pages need of the parts, uncompressed, so that they map it into memory."""
        errors, terms = self.scan("truth").collect(), {}
        with scratch_in(self.evaluation.folder) as scratch:
            for name, index in self.available.items():
                files = (self.part_file(index, start) for start, _ in self.layout["parts"])
                outcome = pl.concat(pl.read_parquet(file, columns=outcomes.REPORTED, glob=False) for file in files)
                photos, terms[name] = outcomes.summary(outcome.rechunk())
                photos.write_ipc(scratch / f"run-{index}.arrow")
                errors = errors.with_columns(photos["error_km"].alias(f"error_{index}"))
            errors.rechunk().write_ipc(scratch / "errors.arrow")
            (scratch / "terms.json").write_text(json.dumps(terms))
            for file in scratch.iterdir():
                file.replace(self.evaluation.folder / file.name)

    def errors(self) -> pl.LazyFrame:
        return pl.scan_ipc(self.evaluation.folder / "errors.arrow", glob=False)

    def error_in(self, name: str) -> pl.Expr:
        return pl.col(f"error_{self.available[name]}")

    def report(self, view: View, without: Sequence[int] = ()) -> Figures:
        """Leaves out the photos with the numbers `without`. Each report is worked out once and kept."""
        view = view.among(list(self.available))
        digest = hashlib.sha256(repr((view, sorted(without))).encode()).hexdigest()[:24]
        file = self.evaluation.folder / f"report-{digest}.json"
        if not file.exists():
            with scratch_in(self.evaluation.folder) as scratch:
                (scratch / "report").write_text(json.dumps(self._build(view, without)))
                (scratch / "report").replace(file)
        return json.loads(file.read_text())

    def _build(self, view: View, without: Sequence[int]) -> Figures:
        truth, folder = self.errors().collect(), self.evaluation.folder
        kept = ~truth["number"].is_in(without)
        if not kept.any():
            raise InputError("Every photo is flagged, so none is left to score.")
        terms = json.loads((folder / "terms.json").read_text())
        results = {}
        for name, index in self.available.items():
            photos = pl.read_ipc((folder / f"run-{index}.arrow").read_bytes())
            results[name] = outcomes.Summary(photos.filter(kept) if without else photos, terms[name])
        about = self.layout["about"]
        flagged = [{"count": len(without), "reason": "not scored: ground truth flagged as wrong"}] if without else []
        model = about["model"] | self.evaluation.model_info
        figures = report.build(truth.filter(kept), self.runs, results, view)
        return about | figures | {"excluded": about["excluded"] + flagged, "model": model}
