"""The evaluation job. Each part places some photos for one run and renames its file into place, so a job that was
killed or cancelled carries on with the parts that are missing.
"""

import json
from collections.abc import Sequence
from dataclasses import replace

from django.contrib.auth.models import User
from django.db import transaction

from locator.errors import InputError
from locator.evaluation import metrics, outcomes, report
from locator.evaluation.runs import Run, plan
from locator.evaluation.trial import ROW_GROUP, Trial, prepare
from locator.models.accounts import Account
from locator.models.evaluations import Evaluation, TrainedModel
from locator.models.library import Photo
from locator.placing.model import Model
from locator.services import jobs, model_store
from locator.services.evaluating import datasets, libraries
from locator.services.evaluating.results import FORMAT, Results
from locator.services.kept_files import put_in_place, scratch_in


@transaction.atomic
def start(
    evaluation: Evaluation,
    user: User,
    model: TrainedModel,
    runs: Sequence[Run],
    thresholds: Sequence[float] = metrics.THRESHOLDS_KM,
) -> None:
    accounts = accounts_for(evaluation.source, user)
    evaluation.name = evaluation.name or f"{evaluation.dataset or evaluation.get_source_display()}, {model}"[:120]
    evaluation.runs, evaluation.thresholds = [run.to_json() for run in plan(runs)], list(thresholds)
    evaluation.model, evaluation.model_info = model, {"name": model.name, "id": model.summary["id"]}
    evaluation.job = jobs.enqueue("evaluate", user, {"model": model.store_name, "evaluation": evaluation.key.hex})
    evaluation.save()
    evaluation.accounts.set(accounts)
    evaluation.folder.mkdir(parents=True)


def accounts_for(source: str, user: User) -> list[int]:
    if source == Evaluation.Source.DATASET:
        return []
    if source == Evaluation.Source.OWN:
        if not Photo.objects.of(user).exists():
            raise InputError("Your library has no photos yet. Upload some, or choose other test data.")
        return [user.pk]
    # Locked, so that nobody opts out between this and the evaluation that their opting out would withdraw.
    willing = Account.objects.select_for_update().filter(research_opt_in=True, user__in=libraries.opted_in())
    if not (accounts := list(willing.values_list("pk", flat=True))):
        raise InputError("No account with photos has opted in. People do that on their account page.")
    return accounts


def run(context: jobs.Context) -> jobs.Split:
    evaluation, model = _pinned(context)
    results = Results(evaluation)
    if not results.trial_folder.exists():
        context.progress(0.02, "Reading the test data…")
        _prepare(context, evaluation, model)
    parts = [
        context.params | {"run": index, "start": start, "stop": stop}
        for index in results.available.values()
        for start, stop in results.layout["parts"]
        if not results.part_file(index, start).exists()
    ]
    message = f"Placing {results.layout['parts'][-1][1]:,} photos for each of {len(results.available)} runs…"
    return jobs.Split(place_part, parts, finish, message, ends_at=0.95)


def place_part(context: jobs.Context) -> None:
    evaluation, model = _pinned(context)
    results, params = Results(evaluation), context.params
    settings = results.runs[params["run"]].settings
    assert settings, "only the evaluate command takes another system's predictions"
    outcome = outcomes.place(Trial.load(results.trial_folder), model, settings, params["start"], params["stop"])
    context.progress(0.9)
    with scratch_in(evaluation.folder) as scratch:
        outcome.write_parquet(scratch / "part", row_group_size=ROW_GROUP)
        (scratch / "part").replace(results.part_file(params["run"], params["start"]))


def finish(context: jobs.Context) -> None:
    evaluation, _ = _pinned(context)
    context.progress(0.96, "Writing the report…")
    results = Results(evaluation)
    results.gather()
    figures = results.report(report.View(tuple(evaluation.thresholds)))
    best = report.best_run(figures)
    summary = {key: figures[key] for key in ("photos", "owners")} | {"best": best["label"], "km": best["typical_km"]}
    with context.writing():
        Evaluation.objects.filter(pk=evaluation.pk).update(summary=summary)


def _pinned(context: jobs.Context) -> tuple[Evaluation, Model]:
    evaluation = Evaluation.objects.filter(key=context.params["evaluation"], withdrawn=False).first()
    if not evaluation:
        raise InputError("This evaluation was deleted, or its test data withdrawn.")
    model = model_store.open_model(context.params["model"])
    if model.info["id"] != evaluation.model_info["id"]:
        raise InputError("The model was rebuilt since this evaluation began. Start a new one.")
    return evaluation, model


def _prepare(context: jobs.Context, evaluation: Evaluation, model: Model) -> None:
    if evaluation.dataset:
        material = datasets.load(evaluation.dataset)
    else:
        material = libraries.read(evaluation.accounts.all(), model)
    trial = prepare(material.photos, material.posts, model, material.truth)
    trial = replace(trial, excluded=[*material.excluded, *trial.excluded])
    results = Results(evaluation)
    layout = {
        "format": FORMAT,
        "about": report.about(trial, model),
        "parts": trial.parts(),
        "available": [run.name for run in outcomes.available(results.runs, trial)],
    }
    with scratch_in(evaluation.folder) as scratch:
        (folder := scratch / "trial").mkdir()
        trial.save(folder)
        (folder / "layout.json").write_text(json.dumps(layout))
        with context.writing():
            put_in_place(folder, results.trial_folder)
