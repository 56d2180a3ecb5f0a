"""How a report writes its numbers."""

from django import template

register = template.Library()


@register.filter
def km(value: float | None) -> str:
    from locator.evaluation.charts import km_text  # Django imports every tag library at the first page

    return km_text(value)


@register.filter
def figure(value: float | str | None, spec: str = ".1f") -> str:
    return "–" if value is None or value == "" else format(value, spec).replace("-", "−")


@register.filter
def interval(ends: list[float] | None, spec: str = "") -> str:
    """Without a format, the ends are distances."""
    return " to ".join(figure(end, spec) if spec else km(end) for end in ends or ())


@register.filter
def of_run(figures: dict[str, float], run: dict) -> float:
    return figures[run["name"]]
