"""The queue, for operators. It leaves out parameters, results and messages, which can quote a person's files."""

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest

from locator.models.jobs import Job
from locator.services import jobs


@admin.register(Job)
class JobAdmin(admin.ModelAdmin):
    list_display = ["id", "kind", "owner", "state", "done", "interruptions", "worker", "created", "finished"]
    fields = ["kind", "owner", "state"]
    list_filter = ["state", "kind"]
    list_display_links = None
    actions = ["cancel", "retry"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Job]:
        return Job.objects.filter(parent=None).select_related("owner").order_by("-pk")

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return obj is None and super().has_change_permission(request)

    def has_delete_permission(self, request: HttpRequest, obj: Job | None = None) -> bool:
        return False

    def done(self, job: Job) -> str:
        return f"{jobs.status(job)['progress']:.0%}"

    @admin.action(description="Cancel the selected jobs", permissions=["change"])
    def cancel(self, request: HttpRequest, selected: QuerySet[Job]) -> None:
        for job in selected:
            jobs.cancel(job)

    @admin.action(description="Retry the selected jobs", permissions=["change"])
    def retry(self, request: HttpRequest, selected: QuerySet[Job]) -> None:
        for job in selected:
            jobs.retry(job)
