from typing import Any

from django.contrib import admin
from django.http import HttpResponse

from locator.admin.base import ProductAdmin, summary_column
from locator.admin.evaluations import preset_choices
from locator.admin.forms import DatasetForm
from locator.models.evaluations import Dataset
from locator.services.evaluating import datasets


@admin.register(Dataset)
class DatasetAdmin(ProductAdmin):
    form = DatasetForm
    list_display = [
        "name",
        "state",
        summary_column("known", "photos with a known place"),
        summary_column("owners"),
        summary_column("posts"),
        "created",
    ]

    def save_model(self, request: Any, obj: Dataset, form: Any, change: bool) -> None:
        datasets.start(obj, request.user, form.cleaned_data["material"], form.cleaned_data["truth"])

    def show(self, request: Any, product: Dataset) -> HttpResponse:
        evaluations = product.evaluation_set.all()[:20] if request.user.has_perm("locator.view_evaluation") else []
        return self.page(request, "dataset", product, evaluations=evaluations, **preset_choices(request))
