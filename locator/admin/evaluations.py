from typing import Any

from django.contrib import admin, messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern
from django.utils.http import content_disposition_header, urlencode

from locator.admin.base import ProductAdmin, summary_column
from locator.admin.forms import EvaluationForm, FlagForm, SelectionForm, ViewForm, data_choices
from locator.evaluation.charts import km_text
from locator.evaluation.report import Figures
from locator.models.evaluations import Evaluation
from locator.services import jobs, shared_models
from locator.services.evaluating import reporting, reviewing
from locator.services.evaluating.results import Results
from locator.views.review.answers import valid

ROWS_PER_PAGE = 50


def preset_choices(request: Any) -> dict[str, Any]:
    """The context of the form that starts the slides' runs with one click."""
    if not request.user.has_perm("locator.add_evaluation"):
        return {}
    return {"data_choices": data_choices(), "models": shared_models.usable(), "default": shared_models.default()}


@admin.register(Evaluation)
class EvaluationAdmin(ProductAdmin):
    form = EvaluationForm
    change_list_template = "admin/workbench/evaluations.html"
    fieldsets = [
        (None, {"fields": ["test_data", "trained", "name"]}),
        ("Runs", {"fields": ["preset", "own_runs", "sweep_days", "sweep_mix", "sweep_spread", "limits"]}),
    ]
    list_display = ["name", "state", summary_column("photos"), summary_column("owners"), "best", "created"]
    actions = ["cancel"]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("preset/", self.preset, "locator.add_evaluation"),
            self.route("<int:pk>/report.<slug:kind>", self.download),
            self.route("<int:pk>/photos/", self.photos),
            self.route("<int:pk>/photos/<int:number>/", self.photo),
            self.route("<int:pk>/photos/<int:number>/flag/", self.flag, "locator.add_truthflag"),
            self.route("<int:pk>/photos/<int:number>/unflag/", self.unflag, "locator.delete_truthflag"),
            *super().get_urls(),
        ]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Evaluation]:
        return Evaluation.objects.visible_to(request.user).select_related("job").order_by("-pk")

    def state(self, product: Evaluation) -> str:
        return "Withdrawn" if product.withdrawn else super().state(product)

    @admin.display(description="lowest typical error")
    def best(self, evaluation: Evaluation) -> str:
        return f"{km_text(evaluation.summary['km'])} km, {evaluation.summary['best']}" if evaluation.ready else "–"

    @admin.action(description="Cancel the selected evaluations", permissions=["add"])
    def cancel(self, request: HttpRequest, evaluations: QuerySet[Evaluation]) -> None:
        for evaluation in evaluations:
            if evaluation.job:
                jobs.cancel(evaluation.job)

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(request, preset_choices(request))

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **kwargs: Any) -> Any:
        form: Any = super().get_form(request, obj, change, **kwargs)  # a new class for each request
        form.user = request.user
        return form

    def save_model(self, request: HttpRequest, obj: Evaluation, form: Any, change: bool) -> None:
        form.start()

    @transaction.atomic
    def preset(self, request: Any) -> HttpResponse:
        form = EvaluationForm(request.POST.dict() | {"preset": True})
        form.user = request.user
        valid(form).start()
        self.log_addition(request, form.instance, [{"added": {}}])
        return self.response_add(request, form.instance)

    def show(self, request: Any, product: Evaluation) -> HttpResponse:
        results, form = _chosen(request, product)
        photos, query = self.url("photos", product.pk), _pair(form)
        page = reporting.page(_report(results, form), f"{photos}{{number}}/?{query}")
        flags = len(reviewing.flagged_numbers(results))
        return self.page(request, "report", product, evaluation=product, form=form, pair=query, flags=flags, **page)

    def download(self, request: HttpRequest, evaluation: Evaluation, kind: str) -> HttpResponse:
        if kind not in reporting.CONTENT_TYPES:
            raise Http404
        return HttpResponse(
            reporting.file(_report(*_chosen(request, evaluation)), kind, evaluation.name),
            f"{reporting.CONTENT_TYPES[kind]}; charset=utf-8",
            headers={"Content-Disposition": content_disposition_header(True, f"report.{kind}")},
        )

    def photos(self, request: HttpRequest, evaluation: Evaluation) -> HttpResponse:
        results, form = _chosen(request, evaluation)
        selection = valid(SelectionForm(request.GET, label_suffix=""))
        page = reviewing.page(results, form.view(), selection.selection(), request.GET.get("page"), ROWS_PER_PAGE)
        labels = reviewing.labels(results, form.view())
        context = {"form": form, "selection": selection, "page": page, "labels": labels, "pair": _pair(form)}
        return self.page(request, "photos", evaluation, **context)

    def photo(self, request: HttpRequest, evaluation: Evaluation, number: int) -> HttpResponse:
        results, form = _chosen(request, evaluation)
        truth = _truth(results, number)
        selection = valid(SelectionForm(request.GET)).selection()
        earlier, later = reviewing.neighbours(reviewing.selected(results, form.view(), selection), number)
        photo, posts = reviewing.photo_and_posts(results, truth)
        return self.page(
            request,
            "photo",
            evaluation,
            title=photo["title"][:120] or f"Photo {photo['id']}",
            photo=photo,
            posts=posts,
            truth=truth,
            views=reviewing.views(results, form.view(), truth),
            flag=reviewing.flag_on(evaluation, truth).select_related("author").first(),
            earlier=earlier,
            later=later,
        )

    def flag(self, request: Any, evaluation: Evaluation, number: int) -> HttpResponse:
        if (form := FlagForm(request.POST)).is_valid():
            truth = _truth(Results(evaluation), number)
            reviewing.set_flag(evaluation, truth, form.cleaned_data["note"], request.user)
            messages.success(request, "Flagged. The report can now leave this photo out.")
        else:
            messages.error(
                request, "Say in the note, in at most 2,000 characters, what is wrong with the ground truth."
            )
        return self._back_to_photo(request, evaluation, number)

    def unflag(self, request: HttpRequest, evaluation: Evaluation, number: int) -> HttpResponse:
        reviewing.flag_on(evaluation, _truth(Results(evaluation), number)).delete()
        return self._back_to_photo(request, evaluation, number)

    def _back_to_photo(self, request: HttpRequest, evaluation: Evaluation, number: int) -> HttpResponse:
        return redirect(f"{self.url('photo', evaluation.pk, number)}?{request.GET.urlencode()}")


def _chosen(request: HttpRequest, evaluation: Evaluation) -> tuple[Results, ViewForm]:
    results = Results(evaluation)
    return results, valid(ViewForm(request.GET.dict(), evaluation, list(results.available)))


def _report(results: Results, form: ViewForm) -> Figures:
    return results.report(form.view(), reviewing.flagged_numbers(results) if form.cleaned_data["unflagged"] else ())


def _pair(form: ViewForm) -> str:
    return urlencode({name: form.cleaned_data[name] for name in ("reference", "compared")})


def _truth(results: Results, number: int) -> dict[str, Any]:
    if not (truth := reviewing.truth_of(results, number)):
        raise Http404
    return truth
