"""What the pages of models, test sets and evaluations share."""

from collections.abc import Callable
from typing import Any

from django.contrib import admin, messages
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.template.response import TemplateResponse
from django.urls import URLPattern, path, reverse
from django.views.decorators.http import require_POST

from locator.errors import InputError
from locator.models.evaluations import JobProduct
from locator.services import jobs


class ProductAdmin(admin.ModelAdmin):
    """A row is added with Django's form, built by a job, and from then on only looked at or deleted."""

    add_form_template = "admin/workbench/add.html"
    list_per_page = 50

    def show(self, request: Any, product: Any) -> HttpResponse:
        """The page of a row whose job is done."""
        raise NotImplementedError

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).select_related("job")

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> HttpResponse:
        title = str(self.opts.verbose_name_plural).capitalize()
        return super().changelist_view(request, {"title": title, **(extra_context or {})})

    def change_view(self, request: Any, object_id: str, form_url: str = "", extra_context: Any = None) -> HttpResponse:
        product = self.visible(request, object_id)
        if product.ready:
            return self.explaining(self.show)(request, product)
        job = product.job
        own_job = job if job and job.owner_id == request.user.pk and not job.dismissed else None
        return self.page(request, "waiting", product, job=own_job, state=self.state(product))

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: str | None = None) -> HttpResponse:
        return redirect(self.url("change", obj.pk))

    def visible(self, request: HttpRequest, pk: object) -> Any:
        if not self.has_view_permission(request):
            raise PermissionDenied
        if not (product := self.get_object(request, str(pk))):
            raise Http404
        return product

    def route(self, pattern: str, view: Callable[..., HttpResponse], permission: str = "") -> URLPattern:
        """A page named after `view`, which gets the row that `pk` names. One that needs a `permission` is a POST."""

        def answer(request: Any, pk: int | None = None, **arguments: Any) -> HttpResponse:
            if not self.has_view_permission(request) or (permission and not request.user.has_perm(permission)):
                raise PermissionDenied
            if pk is None:
                return self.explaining(view)(request, **arguments)
            if not (product := self.visible(request, pk)).ready:
                return redirect(self.url("change", pk))
            return self.explaining(view)(request, product, **arguments)

        guarded = self.admin_site.admin_view(require_POST(answer) if permission else answer)
        return path(pattern, guarded, name=f"locator_{self.opts.model_name}_{view.__name__}")

    def explaining(self, view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
        """An InputError becomes a message, on the same page without its query or else on the list."""

        def answer(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            try:
                return view(request, *args, **kwargs)
            except InputError as error:
                messages.error(request, str(error))
                return redirect(request.path if request.method == "GET" and request.GET else self.url("changelist"))

        return answer

    def url(self, name: str, *args: object) -> str:
        return reverse(f"admin:locator_{self.opts.model_name}_{name}", args=args)

    def page(self, request: HttpRequest, template: str, product: JobProduct, **context: Any) -> HttpResponse:
        common = {"opts": self.opts, "product": product, "title": product.name}
        common["may_delete"] = self.has_delete_permission(request, product)
        context = self.admin_site.each_context(request) | common | context
        return TemplateResponse(request, f"admin/workbench/{template}.html", context)

    def state(self, product: Any) -> str:
        if product.ready:
            return "Ready"
        if not product.job:
            return "Stopped"
        if product.job.active:
            return f"Running, {jobs.status(product.job)['progress']:.0%}" if product.job.started else "Queued"
        return product.job.get_state_display()


def summary_column(key: str, heading: str = "") -> Callable[..., str]:
    @admin.display(description=heading or key)
    def column(product: JobProduct) -> str:
        return f"{product.summary[key]:,}" if product.ready else "–"

    column.__name__ = key
    return column
