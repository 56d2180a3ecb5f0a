from collections.abc import Callable

from django.http import HttpRequest, JsonResponse
from django.shortcuts import get_object_or_404
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from locator.models.jobs import Job
from locator.services import jobs


def _own_job(request: HttpRequest, pk: int) -> Job:
    return get_object_or_404(Job, pk=pk, owner=request.user, parent=None)


@require_safe
@never_cache
def status(request: HttpRequest, pk: int) -> JsonResponse:
    return JsonResponse(jobs.status(_own_job(request, pk)))


@require_POST
def act(request: HttpRequest, pk: int, action: Callable[[Job], None]) -> JsonResponse:
    job = _own_job(request, pk)
    action(job)
    # Dismissing may delete the job along with what it was for.
    return JsonResponse(jobs.status(Job.objects.filter(pk=pk).first() or job))
