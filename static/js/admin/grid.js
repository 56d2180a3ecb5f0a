// A model's grid. Clicking a cell lists its top terms.
import { createMap } from "../map/base.js";
import { cellLayer } from "../map/cells.js";
import { textElement } from "../map/viewport.js";

const element = document.getElementById("grid-map");
const { cells: cellsUrl, terms: termsUrl } = element.dataset;
const map = createMap(element);

async function showTerms({ id, count, bounds }) {
  if (id < 0) return map.fitBounds(bounds); // several cells merged into one: look closer
  const { terms } = await fetch(`${cellsUrl}${id}/`).then((response) => response.json());
  const content = document.createElement("div");
  content.appendChild(document.createElement("b")).append(`${count.toLocaleString("en")} in this cell`);
  const list = Object.assign(content.appendChild(document.createElement("ol")), { className: "top-terms" });
  for (const [term, uses] of terms) {
    const link = Object.assign(document.createElement("a"), { textContent: term, href: `${termsUrl}?${new URLSearchParams({ word: term })}` });
    list.appendChild(document.createElement("li")).append(link, textElement(uses.toLocaleString("en")));
  }
  L.popup({ minWidth: 260 }).setLatLng(bounds.getCenter()).setContent(content).openOn(map);
}

cellLayer(cellsUrl, showTerms).addTo(map);
