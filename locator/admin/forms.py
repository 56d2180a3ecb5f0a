"""The workbench's forms. What the services would refuse is shown beside the field that it concerns."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib.auth.models import User

from locator.errors import InputError
from locator.evaluation import metrics, runs
from locator.evaluation.report import View
from locator.models.evaluations import Dataset, Evaluation, TrainedModel
from locator.placing.settings import Settings
from locator.services import shared_models, training
from locator.services.evaluating import reviewing, running


class FilesInput(forms.FileInput):
    allow_multiple_selected = True


class FilesField(forms.FileField):
    widget = FilesInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        return [file for upload in data or [None] if (file := clean_one(upload, initial))]


class ParsedField(forms.CharField):
    """Text that `parse` turns into a value, or refuses with an InputError. Left empty, it is None."""

    def __init__(self, parse: Callable[[str], Any], **options: Any) -> None:
        super().__init__(**{"required": False, **options})
        self.parse = parse

    def clean(self, value: Any) -> Any:
        try:
            return self.parse(text) if (text := super().clean(value)) else None
        except InputError as error:
            raise forms.ValidationError(str(error)) from None


def read_datasets() -> Any:
    return Dataset.objects.filter(summary__has_key="photos")


def _sweep(key: str, label: str, example: str) -> ParsedField:
    hint = forms.TextInput({"placeholder": f"such as {example}"})
    return ParsedField(lambda values: runs.parse_sweep(f"{key}={values}"), label=label, widget=hint)


def _thresholds(**options: Any) -> ParsedField:
    return ParsedField(metrics.parse_thresholds, label="Thresholds, km", **options)


class TrainingForm(forms.ModelForm):
    corpus = FilesField(
        required=False, help_text="Photo tables, YFCC100M or MediaEval files, and perhaps a GeoNames dump of landmarks."
    )
    server_path = ParsedField(
        lambda text: str(training.corpus_on_server(text)),
        label="Or a server path",
        help_text="A file or folder that the workers can read. Better than an upload for a large corpus.",
    )
    kept_apart = forms.ModelMultipleChoiceField(
        read_datasets(),
        required=False,
        initial=read_datasets,
        widget=forms.CheckboxSelectMultiple,
        label="Leave out the owners of",
        help_text="An evaluation never scores the photos of an owner whom its model was trained on.",
    )
    test_percent = forms.IntegerField(
        min_value=1,
        max_value=50,
        required=False,
        label="Hold out, % of owners",
        help_text="Their photos become a new test set and are not trained on.",
    )
    cell_size = forms.IntegerField(
        min_value=1,
        max_value=10**9,
        required=False,
        help_text="A cell with more photos than this is split. Leave empty to suit the corpus.",
    )

    class Meta:
        model = TrainedModel
        fields = ["name", "corpus", "server_path", "kept_apart", "test_percent", "cell_size"]

    def clean_server_path(self) -> str:
        return self.cleaned_data["server_path"] or ""

    def clean_test_percent(self) -> int:
        return self.cleaned_data["test_percent"] or 0

    def clean(self) -> None:
        if not self.errors and not (self.cleaned_data["corpus"] or self.cleaned_data["server_path"]):
            raise forms.ValidationError("Choose a corpus to upload, or name a path on the server.")


class DatasetForm(forms.ModelForm):
    material = FilesField(label="Photos and posts", help_text="Tables or exports, in any format that GeoPlace reads.")
    truth = forms.FileField(
        required=False,
        label="Truth table",
        help_text="Columns id, lat and lon. Without one, the photos' geotags are the truth and are placed blind.",
    )

    class Meta:
        model = Dataset
        fields = ["name", "material", "truth"]


class EvaluationForm(forms.ModelForm):
    user: User

    name = forms.CharField(max_length=120, required=False, help_text="Leave empty to name it after its data and model.")
    test_data = forms.ChoiceField(label="Test data", widget=forms.RadioSelect)
    trained = forms.ModelChoiceField(TrainedModel.objects.none(), label="Model", empty_label=None)
    preset = forms.BooleanField(
        required=False,
        initial=True,
        label="The slides' runs",
        help_text=", ".join(run.label for run in runs.SLIDES) + ".",
    )
    own_runs = ParsedField(
        lambda text: [runs.parse_run(line) for line in text.splitlines() if line.strip()],
        label="More runs",
        widget=forms.Textarea({"rows": 4, "cols": 70, "placeholder": "a week: method=paper days=7 mix=0.9"}),
        help_text=f"One a line, as NAME: KEY=VALUE … The keys are {', '.join(vars(Settings()))}.",
    )
    sweep_days = _sweep("days", "Sweep D over", "0.5, 1, 2, 5, 20")
    sweep_mix = _sweep("mix", "Sweep λ over", "0, 0.5, 0.8, 0.95, 1")
    sweep_spread = _sweep("spread", "Sweep the spread threshold over", "0.03, 0.1, 0.3, 1, off")
    limits = _thresholds(initial="1, 10, 50, 1000")

    class Meta:
        model = Evaluation
        fields = ["name"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        fields: dict[str, Any] = self.fields
        fields["test_data"].choices = choices = data_choices()
        fields["test_data"].initial = choices[0][0]
        fields["trained"].queryset, fields["trained"].initial = shared_models.usable(), shared_models.default()

    def clean_test_data(self) -> str:
        data = self.cleaned_data["test_data"]
        self.instance.source = Evaluation.Source.DATASET if data.isdigit() else data
        self.instance.dataset_id = int(data) if data.isdigit() else None
        try:
            running.accounts_for(self.instance.source, self.user)
        except InputError as error:
            raise forms.ValidationError(str(error)) from None
        return data

    def clean(self) -> None:
        if self.errors:
            return
        lists = [self.cleaned_data[name] or [] for name in ("own_runs", "sweep_days", "sweep_mix", "sweep_spread")]
        try:
            self.planned = runs.plan(
                run for part in [runs.SLIDES * self.cleaned_data["preset"], *lists] for run in part
            )
        except InputError as error:
            raise forms.ValidationError(str(error)) from None

    def start(self) -> None:
        thresholds = self.cleaned_data["limits"] or metrics.THRESHOLDS_KM
        running.start(self.instance, self.user, self.cleaned_data["trained"], self.planned, thresholds)


def data_choices() -> list[tuple[str, str]]:
    libraries = [(source.value, str(source.label)) for source in (Evaluation.Source.OWN, Evaluation.Source.OPTED_IN)]
    return [*((str(dataset.pk), f"Test set: {dataset}") for dataset in read_datasets()), *libraries]


class ViewForm(forms.Form):
    """What the reader of a report chooses. It lives in the query string."""

    reference = forms.ChoiceField(required=False, label="Compare")
    compared = forms.ChoiceField(required=False, label="with")
    thresholds = _thresholds()
    unflagged = forms.BooleanField(required=False, label="Leave out flagged photos")

    def __init__(self, query: dict[str, str], evaluation: Evaluation, names: list[str]) -> None:
        default = View(reference=query.get("reference", ""), compared=query.get("compared", "")).among(names)
        shown = {"thresholds": ", ".join(f"{km:g}" for km in evaluation.thresholds)}
        shown |= {key: value for key, value in query.items() if value}
        super().__init__(shown | {"reference": default.reference, "compared": default.compared}, label_suffix="")
        fields: dict[str, Any] = self.fields
        for name in ("reference", "compared"):
            fields[name].choices = [(run["name"], run["label"]) for run in evaluation.runs if run["name"] in names]

    def view(self) -> View:
        chosen = self.cleaned_data
        return View(chosen["thresholds"] or metrics.THRESHOLDS_KM, chosen["reference"], chosen["compared"])


class SelectionForm(forms.Form):
    order = forms.ChoiceField(required=False, choices=list(reviewing.ORDERS.items()))
    group = forms.ChoiceField(
        required=False, label="Show", choices=[(key, label) for key, (label, _) in reviewing.GROUPS.items()]
    )
    min_km = forms.FloatField(required=False, min_value=0, label="Error from, km")
    max_km = forms.FloatField(required=False, min_value=0, label="to")
    text = forms.CharField(required=False, max_length=200, label="Title, id or owner")

    def selection(self) -> reviewing.Selection:
        return reviewing.Selection(
            **{key: value for key, value in self.cleaned_data.items() if value not in ("", None)}
        )


class FlagForm(forms.Form):
    note = forms.CharField(max_length=2000, label="Note")


class TermForm(forms.Form):
    word = forms.CharField(required=False, max_length=200)
    spread = ParsedField(lambda text: Settings(method="paper").changed({"spread": text}), label="Threshold")
