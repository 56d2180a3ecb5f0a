"""Small pieces of presentation that many pages share."""

from datetime import date

from django import template
from django.templatetags.static import static
from django.utils.formats import date_format
from django.utils.html import format_html, format_html_join

register = template.Library()


@register.simple_tag
def icon(name: str) -> str:
    sprite = static("vendor/lucide/icons.svg")
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', sprite, name)


@register.filter
def distance(km: float) -> str:
    """Two significant digits: no estimate deserves more."""
    rounded = float(f"{km:.2g}")
    return f"{rounded * 1000:.0f} m" if rounded < 1 else f"{rounded:,g} km"


@register.filter
def percent(share: float) -> str:
    return "<1%" if share < 0.005 else ">99%" if share > 0.995 else f"{share:.0%}"


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, path: str, icon_name: str, label: str) -> str:
    current = "page" if context["request"].path.startswith(path) else "false"
    return format_html('<a href="{}" aria-current="{}">{}<span>{}</span></a>', path, current, icon(icon_name), label)


@register.simple_tag
def date_span(first: date, last: date) -> str:
    """Such as "3–9 May 2012"."""
    if first == last:
        return date_format(last, "j M Y")
    if (first.year, first.month) == (last.year, last.month):
        return f"{first.day}–{date_format(last, 'j M Y')}"
    return f"{date_format(first, 'j M' if first.year == last.year else 'j M Y')} – {date_format(last, 'j M Y')}"


@register.filter
def marked(pieces: list[tuple[str, bool]]) -> str:
    """Text in pieces, each with whether it is highlighted."""
    parts = ((format_html("<mark>{}</mark>", text) if lit else text,) for text, lit in pieces)
    return format_html_join("", "{}", parts)
