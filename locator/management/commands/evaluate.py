from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser

from locator.errors import InputError
from locator.management.base import GeoPlaceCommand


class Command(GeoPlaceCommand):
    help = (
        "Scores methods against a truth table, or else blind against the photos' geotags, and writes report.html, "
        "report.json and report.csv. Uses no database."
    )
    example = "geoplace evaluate photos.csv posts.csv --truth truth.csv --preset slides --out report"

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("files", nargs="+", type=Path, metavar="FILE", help="the test photos and their owners' posts")
        add("--truth", type=Path, metavar="FILE", help="a table of id, lat and lon")
        add("--model", type=Path, metavar="DIR", help="a trained model; by default the built-in one")
        add("--preset", choices=["slides"], help="the runs of the paper's slides, and fusion")
        repeated: dict[str, Any] = {"action": "append", "default": []}
        add("--run", **repeated, metavar="'NAME: KEY=VALUE ...'", help="a run with the settings of locate --set")
        add("--sweep", **repeated, metavar="KEY=VALUE,VALUE...", help="the paper's method over days, mix or spread")
        add("--predictions", **repeated, type=Path, metavar="FILE", help="another system's table of id, lat and lon")
        add("--thresholds", default="1,10,50,1000", metavar="KM,KM...", help="default: %(default)s")
        add("--compare", nargs=2, default=("", ""), metavar="RUN", help="the reference run, and one to set against it")
        add("--out", type=Path, default=Path(), metavar="DIR", help="where the report goes; by default here")

    def handle(self, *args: Any, **options: Any) -> None:
        from locator import api
        from locator.evaluation import metrics, runs
        from locator.formats.reading import read
        from locator.services.evaluating import reporting

        chosen = [*(runs.SLIDES if options["preset"] else ()), *map(runs.parse_run, options["run"])]
        chosen += [run for sweep in options["sweep"] for run in runs.parse_sweep(sweep)]
        chosen = chosen or [runs.PAPER, runs.FUSION]
        thresholds = metrics.parse_thresholds(options["thresholds"])
        model = api.load_model(options["model"]) if options["model"] else api.builtin_model()
        truth = api.read_positions(options["truth"]) if options["truth"] else None
        names = _names(options["predictions"], taken=[run.name for run in chosen])
        predictions = {name: api.read_positions(path) for name, path in names.items()}
        outputs = {kind: options["out"] / f"report.{kind}" for kind in reporting.CONTENT_TYPES}
        # A folder of test data often holds its truth table too, which must not be read as geotagged photos.
        others = {path.resolve() for path in (options["truth"], *options["predictions"], *outputs.values()) if path}
        found = read([path for path in options["files"] if path.resolve() not in others], without=others)
        if found.photos.is_empty():  # the truth table may be the photo table itself
            found = read(options["files"])
        for skipped in found.skipped:
            self.note(f"Skipped {skipped}")
        if found.photos.is_empty():
            raise InputError(f"{options['files'][0]}: the files hold no photos")
        options["out"].mkdir(parents=True, exist_ok=True)

        report = api.evaluate(
            found.photos,
            found.posts,
            model,
            truth=truth,
            runs=chosen,
            predictions=predictions,
            thresholds=thresholds,
            compare=options["compare"],
            progress=self.note,
        )
        report["model"]["name"] = options["model"].resolve().name if options["model"] else "Built-in"
        if found.skipped:
            report["excluded"].append({"count": len(found.skipped), "reason": "records could not be read"})
        title = f"Evaluation of {', '.join(path.resolve().name for path in options['files'][:3])}"
        for kind, path in outputs.items():
            path.write_bytes(reporting.file(report, kind, title))
        for item in report["excluded"]:
            self.note(f"{item['count']:,} {item['reason']}")
        self.stdout.write(reporting.text(report))
        self.note(f"Wrote {outputs['html']}, with .json and .csv beside it")


def _names(predictions: list[Path], taken: list[str]) -> dict[str, Path]:
    """Each table's run is named after its file, or after its path where that would be ambiguous."""
    short = [path.name.partition(".")[0] for path in predictions]
    pairs = zip(short, predictions, strict=True)
    return {name if [*short, *taken].count(name) == 1 else str(path): path for name, path in pairs}
