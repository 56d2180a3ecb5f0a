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
        self._errors_file = evaluation.folder / "errors.arrow"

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

    def outcome(self, name: str, columns: list[str]) -> pl.DataFrame:
        files = (self.part_file(self.available[name], start) for start, _ in self.layout["parts"])
        return pl.concat(pl.read_parquet(file, columns=columns, glob=False) for file in files)

    def estimate(self, name: str, number: int) -> dict[str, Any]:
        start = max(start for start, _ in self.layout["parts"] if start <= number)
        part = pl.scan_parquet(self.part_file(self.available[name], start), glob=False)
        return part.slice(number - start, 1).collect().row(0, named=True)

    def gather_errors(self) -> None:
        """One uncompressed table of every photo's error in every run, which review pages map into memory."""
        errors = [
            self.outcome(name, ["error_km"]).to_series().alias(f"error_{index}")
            for name, index in self.available.items()
        ]
        with scratch_in(self.evaluation.folder) as scratch:
            self.scan("truth").collect().with_columns(errors).write_ipc(scratch / "errors")
            (scratch / "errors").replace(self._errors_file)

    def errors(self) -> pl.LazyFrame:
        return pl.scan_ipc(self._errors_file, glob=False)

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
        truth = self.scan("truth").collect()
        kept = ~truth["number"].is_in(without)
        if not kept.any():
            raise InputError("Every photo is flagged, so none is left to score.")
        results = {name: self.outcome(name, outcomes.REPORTED).filter(kept) for name in self.available}
        about = self.layout["about"]
        flagged = [{"count": len(without), "reason": "not scored: ground truth flagged as wrong"}] if without else []
        model = about["model"] | self.evaluation.model_info
        figures = report.build(truth.filter(kept), self.runs, results, view)
        return about | figures | {"excluded": about["excluded"] + flagged, "model": model}
