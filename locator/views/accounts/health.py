from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from locator.services.jobs.status import worker_answers
from locator.services.jobs.waking import broker_answers


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        database, worker = True, worker_answers()
    except Error:
        database = worker = False
    answers = {"database": database, "broker": broker_answers(), "worker": worker}
    return JsonResponse(answers, status=200 if all(answers.values()) else 503)
