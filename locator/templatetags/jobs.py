from typing import Any

from django import template

from locator.models.jobs import Job
from locator.services import jobs

register = template.Library()


@register.inclusion_tag("jobs/progress.html", takes_context=True)
def job_progress(context: template.Context, job: Job, title: str = "", reload: bool = False) -> dict[str, Any]:
    """A live progress bar with Cancel, Retry and Dismiss. With `reload`, the page reloads when the job ends."""
    status = jobs.status(job)
    return {"job": status, "title": title or status["title"], "reload": reload, "csrf_token": context["csrf_token"]}
