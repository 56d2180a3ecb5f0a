from typing import Any

from django.contrib import admin, messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.template.defaultfilters import filesizeformat
from django.urls import URLPattern

from locator.admin.base import ProductAdmin, summary_column
from locator.admin.forms import TermForm, TrainingForm
from locator.models.evaluations import TrainedModel
from locator.placing.settings import Settings
from locator.services import model_store, shared_models, training
from locator.services.filters import Area
from locator.views.review.answers import valid
from locator.views.review.forms import ViewportForm
from locator.views.review.maps import MOST_CELLS

TOP_TERMS = 20
# The examples of slide 12.
EXAMPLE_WORDS = ("bowling", "baby", "east", "british", "lakepukaki", "london", "sydney")


@admin.register(TrainedModel)
class TrainedModelAdmin(ProductAdmin):
    form = TrainingForm
    actions = None  # deleting several at once would pass over the check of each
    change_list_template = "admin/workbench/models.html"
    list_display = [
        "name",
        "state",
        *(summary_column(key) for key in ("photos", "owners", "terms", "cells", "countries")),
        "size",
        "created",
    ]

    def get_urls(self) -> list[URLPattern]:
        return [
            self.route("terms/", self.default_terms),
            self.route("<int:pk>/terms/", self.terms),
            self.route("<int:pk>/cells/", self.cells),
            self.route("<int:pk>/cells/<int:cell>/", self.cell),
            self.route("<int:pk>/default/", self.make_default, "locator.change_trainedmodel"),
            *super().get_urls(),
        ]

    def state(self, product: TrainedModel) -> str:
        return "Default" if shared_models.is_default(product) else super().state(product)

    def size(self, model: TrainedModel) -> str:
        return filesizeformat(model.summary["bytes"]) if model.ready else "–"

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        return super().changelist_view(
            request, {"default": shared_models.default(), "previous": shared_models.previous()}
        )

    def get_fields(self, request: HttpRequest, obj: Any = None) -> Any:
        has_datasets = TrainingForm.base_fields["kept_apart"].initial().exists()
        return [name for name in TrainingForm.Meta.fields if has_datasets or name != "kept_apart"]

    def save_model(self, request: Any, obj: TrainedModel, form: Any, change: bool) -> None:
        training.start(obj, request.user, form.cleaned_data["corpus"])

    def has_delete_permission(self, request: HttpRequest, obj: TrainedModel | None = None) -> bool:
        return super().has_delete_permission(request) and not (obj and shared_models.why_kept(obj))

    def delete_model(self, request: HttpRequest, obj: TrainedModel) -> None:
        shared_models.delete(obj)

    def show(self, request: Any, product: TrainedModel) -> HttpResponse:
        return self.page(
            request,
            "model",
            product,
            is_default=shared_models.is_default(product),
            country_sample=shared_models.COUNTRY_SAMPLE,
        )

    def make_default(self, request: HttpRequest, model: TrainedModel) -> HttpResponse:
        shared_models.make_default(model)
        self.log_change(request, model, "Made it the default.")
        messages.success(request, f"{model} is now the default. Libraries are being placed again; decisions stay.")
        return redirect(self.url("changelist"))

    def cells(self, request: HttpRequest, model: TrainedModel) -> HttpResponse:
        view: Area = valid(ViewportForm(request.GET)).cleaned_data["view"]
        bounds, *numbers = model_store.open_model(model.store_name).grid.in_view(*view, MOST_CELLS)
        columns = [*bounds.T, *numbers]
        return JsonResponse({"cells": list(zip(*(column.tolist() for column in columns), strict=True))})

    def cell(self, request: HttpRequest, model: TrainedModel, cell: int) -> HttpResponse:
        opened = model_store.open_model(model.store_name)
        if cell >= len(opened.grid.counts):
            raise Http404
        return JsonResponse({"terms": opened.top_terms(cell, TOP_TERMS)})

    def default_terms(self, request: HttpRequest) -> HttpResponse:
        return redirect(self.url("terms", shared_models.default().pk))

    def terms(self, request: HttpRequest, model: TrainedModel) -> HttpResponse:
        form = valid(TermForm(request.GET))
        settings = form.cleaned_data["spread"] or Settings(method="paper")
        opened = model_store.open_model(model.store_name)
        term = opened.term_report(word, settings) if (word := form.cleaned_data["word"]) else None
        return self.page(
            request,
            "terms",
            model,
            title="Term explorer",
            form=form,
            term=term,
            spots=shared_models.spots(term.lat, term.lon) if term and term.photos else [],
            examples=[opened.term_report(example, settings) for example in EXAMPLE_WORDS],
            models=shared_models.usable(),
        )
