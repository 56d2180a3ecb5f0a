"""A folium map as one HTML file that needs nothing from the network."""

import base64
import html
import json
from collections.abc import Mapping, Sequence
from typing import IO, Any, NamedTuple

import folium

# The browser itself then keeps the file, which shows where someone has been, from making any request.
_POLICY = "default-src 'none'; script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"


class Assets(NamedTuple):
    """The text of the files to inline."""

    styles: Sequence[str]
    scripts: Sequence[str]
    modules: Mapping[str, str]  # by the names under which they import each other
    entry: str  # the module whose `show(map, data)` draws


class _Verbatim(folium.Element):
    """folium runs the text of its elements through Jinja, which would execute a title such as "{{ 7*7 }}"."""

    def __init__(self, text: str) -> None:
        super().__init__()
        self.text = text

    def render(self, **kwargs: Any) -> str:
        return self.text


class _OfflineMap(folium.Map):
    default_js: list[tuple[str, str]] = []
    default_css: list[tuple[str, str]] = []
    glyphicons_css = ""


def write_map(title: str, data: Mapping[str, Any], assets: Assets, out: IO[bytes]) -> None:
    leaflet_map = _OfflineMap(
        [25, 10], zoom_start=2, tiles=None, control_scale=True, font_size="13px", minZoom=1, maxZoom=18
    )
    modules = {
        name: "data:text/javascript;base64," + base64.b64encode(text.encode()).decode()
        for name, text in assets.modules.items()
    }
    head = [
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{html.escape(title)} · GeoPlace</title>",
        '<link rel="icon" href="data:,">',
        *(f"<style>{style}</style>" for style in assets.styles),
        *(f"<script>{script}</script>" for script in assets.scripts),
        f'<script type="importmap">{_json({"imports": modules})}</script>',
    ]
    body = [
        f'<script type="application/json" id="data">{_json({"title": title, **data})}</script>',
        f'<script type="module">import {{ show }} from "{assets.entry}";',
        f'show({leaflet_map.get_name()}, JSON.parse(document.getElementById("data").textContent));</script>',
    ]
    figure = leaflet_map.get_root()
    assert isinstance(figure, folium.Figure)
    figure.header.add_child(_Verbatim("\n".join(head)))
    figure.html.add_child(_Verbatim("\n".join(body)))
    out.write(figure.render().replace("<html>", '<html lang="en">', 1).encode())


def _json(value: Any) -> str:
    """Without "<", no text can end the script element that holds it."""
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c")
